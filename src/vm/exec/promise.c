#include "vm/exec/promise.h"

#include "vm/exec/error.h"
#include "vm/hooks/debug_hooks.h"
#include "vm/hooks/host.h"
#include "vm/object/function.h"
#include "vm/realm/realm.h"

Promise *promise_new(Context *cx, Object *prototype) {
    Shape *shape = prototype ? shape_for_prototype(cx, current_realm(cx), prototype, KIND_PROMISE)
                             : realm_shape(cx, MEMO_PROMISE_SHAPE, INTRINSIC_PROMISE_PROTOTYPE, KIND_PROMISE);
    Promise *promise = (Promise *)object_alloc(cx, KIND_PROMISE, shape, sizeof *promise, 1);
    promise->result = VALUE_UNDEFINED;
    if (UNLIKELY(shape->realm->debuggers)) cx->debug->promise_changed(cx, promise);
    return promise;
}

static void trigger(Context *cx, const Promise *promise, Job *reaction) {
    reaction->cell.small = promise->state;
    STORE(cx, reaction, argument, promise->result);
    job_enqueue(cx, reaction);
}

static void track_rejection(Context *cx, Promise *promise, bool is_handled) {
    if (cx->host && cx->host->track_rejection) cx->host->track_rejection(cx, promise, is_handled);
}

static bool settle(Context *cx, Promise *promise, PromiseState state, Value result) {
    if (promise->state != PROMISE_PENDING) return true;
    Job *oldest = NULL;
    for (Job *reaction = promise->reactions, *older; reaction; reaction = older) {
        older = reaction->next;
        STORE(cx, reaction, next, oldest);
        oldest = reaction;
    }
    promise->reactions = NULL;
    promise->state = state;
    STORE(cx, promise, result, result);
    if (state == PROMISE_REJECTED && !promise->is_handled) track_rejection(cx, promise, false);
    for (Job *newer; oldest; oldest = newer) {
        newer = oldest->next;
        trigger(cx, promise, oldest);
    }
    if (UNLIKELY(object_realm(&promise->object)->debuggers)) cx->debug->promise_changed(cx, promise);
    return cx->unwind == UNWIND_NONE;
}

bool promise_reject(Context *cx, Promise *promise, Value reason) {
    return settle(cx, promise, PROMISE_REJECTED, reason);
}

Value promise_reject_caught(Context *cx, Promise *promise) {
    Value reason;
    CHECK(error_catch(cx, &reason));
    CHECK(promise_reject(cx, promise, reason));
    return value_from_promise(promise);
}

/* NewPromiseResolveThenableJob: the data are the promise, the thenable and its `then`. */
static Value run_thenable(Context *cx, Job *job) {
    Value resolve, reject, reason;
    promise_resolving_functions(cx, value_as_promise(job->data[0]), &resolve, &reject);
    if (!FAILED(call_function(cx, job->data[2], job->data[1], ARGS(resolve, reject)))) return VALUE_UNDEFINED;
    CHECK(error_catch(cx, &reason));
    return call_function(cx, reject, VALUE_UNDEFINED, ARGS(reason));
}

/* https://tc39.es/ecma262/#sec-promise-resolve-functions */
bool promise_resolve(Context *cx, Promise *promise, Value resolution) {
    if (!value_is_object(resolution)) return settle(cx, promise, PROMISE_FULFILLED, resolution);
    Value then = value_is(resolution, value_from_promise(promise))
                     ? throw_type_error(cx, "Chaining cycle detected for promise #<Promise>")
                     : object_get(cx, value_as_object(resolution), KEY(then));
    if (FAILED(then)) return !FAILED(promise_reject_caught(cx, promise));
    if (!value_is_callable(then)) return settle(cx, promise, PROMISE_FULFILLED, resolution);
    Job *job = job_new(cx, run_thenable);
    job->realm = object_realm(value_as_object(then));
    job->data[0] = value_from_promise(promise);
    job->data[1] = resolution;
    job->data[2] = then;
    job_enqueue(cx, job);
    return true;
}

/* The two functions share a Tuple that holds the promise until one of them is called. */
static Value resolving_function(Context *cx, Args args) {
    Tuple *shared = (Tuple *)value_as_cell(args_data(args, 0));
    Promise *promise = value_as_promise(shared->items[0]);
    if (!promise) return VALUE_UNDEFINED;
    shared->items[0].bits = 0;
    if (args_variant(args) == PROMISE_REJECTED) CHECK(promise_announce_rejection(cx, promise, args_get(args, 0)));
    return result_from_success(
        (args_variant(args) == PROMISE_REJECTED ? promise_reject : promise_resolve)(cx, promise, args_get(args, 0)));
}

void promise_resolving_functions(Context *cx, Promise *promise, Value *resolve, Value *reject) {
    static const NativeSpec resolve_spec = {
        .call = resolving_function, .name = "", .length = 1, .variant = PROMISE_FULFILLED};
    static const NativeSpec reject_spec = {
        .call = resolving_function, .name = "", .length = 1, .variant = PROMISE_REJECTED};
    Tuple *shared = tuple_new(cx, 1);
    shared->items[0] = value_from_promise(promise);
    *resolve = value_from_object(native_closure_new(cx, &resolve_spec, ARGS(value_from_internal(&shared->cell))));
    *reject = value_from_object(native_closure_new(cx, &reject_spec, ARGS(value_from_internal(&shared->cell))));
}

Promise *promise_resolved_by(Value function) {
    if (!value_is_native(function, resolving_function)) return NULL;
    return value_as_promise(((Tuple *)value_as_cell(((NativeFunction *)value_as_object(function))->data[0]))->items[0]);
}

static Value capability_executor(Context *cx, Args args) {
    NativeFunction *self = args_callee(args);
    if (!value_is_undefined(self->data[0]) || !value_is_undefined(self->data[1]))
        return throw_type_error(cx, "Promise executor has already been invoked with non-undefined arguments");
    self->data[0] = args_get(args, 0);
    STORE(cx, self, data[1], args_get(args, 1));
    return VALUE_UNDEFINED;
}

static bool is_own_constructor(Context *cx, Value constructor) {
    return value_is(constructor, value_from_object(current_realm(cx)->intrinsics[INTRINSIC_PROMISE]));
}

bool capability_new_with_functions(Context *cx, Value constructor, Capability *out) {
    static const NativeSpec executor_spec = {.call = capability_executor, .name = "", .length = 2};
    if (is_own_constructor(cx, constructor)) {
        out->promise = value_from_promise(promise_new(cx, NULL));
        promise_resolving_functions(cx, value_as_promise(out->promise), &out->resolve, &out->reject);
        return true;
    }
    if (!value_is_constructor(constructor))
        return FAIL(false, throw_type_error(cx, "%Q is not a constructor", constructor));
    NativeFunction *executor =
        (NativeFunction *)native_closure_new(cx, &executor_spec, ARGS(VALUE_UNDEFINED, VALUE_UNDEFINED));
    TRY_OR(false, out->promise,
           call_constructor(cx, constructor, constructor, ARGS(value_from_object(&executor->object))));
    out->resolve = executor->data[0];
    out->reject = executor->data[1];
    return (value_is_callable(out->resolve) && value_is_callable(out->reject)) ||
           FAIL(false, throw_type_error(cx, "Promise resolve or reject function is not callable"));
}

bool capability_new(Context *cx, Value constructor, Capability *out) {
    if (!is_own_constructor(cx, constructor)) return capability_new_with_functions(cx, constructor, out);
    *out = (Capability){value_from_promise(promise_new(cx, NULL)), VALUE_UNDEFINED, VALUE_UNDEFINED};
    return true;
}

bool capability_resolve(Context *cx, const Capability *capability, Value resolution) {
    if (value_is_undefined(capability->resolve))
        return promise_resolve(cx, value_as_promise(capability->promise), resolution);
    return !FAILED(call_function(cx, capability->resolve, VALUE_UNDEFINED, ARGS(resolution)));
}

bool capability_reject(Context *cx, const Capability *capability, Value reason) {
    if (value_is_undefined(capability->resolve))
        return promise_reject(cx, value_as_promise(capability->promise), reason);
    return !FAILED(call_function(cx, capability->reject, VALUE_UNDEFINED, ARGS(reason)));
}

Value capability_reject_caught(Context *cx, const Capability *capability) {
    Value reason;
    CHECK(error_catch(cx, &reason));
    CHECK(capability_reject(cx, capability, reason));
    return capability->promise;
}

/* A promise of this realm whose `constructor` needs no lookup. */
static bool is_plain_promise(Context *cx, Value v) {
    return value_is_kind(v, KIND_PROMISE) &&
           &value_as_object(v)->shape->cell == current_realm(cx)->memos[MEMO_PROMISE_SHAPE] &&
           intrinsic_is_original(cx, INTRINSIC_PROMISE_PROTOTYPE, KEY(constructor));
}

Value promise_coerce(Context *cx, Value constructor, Value value) {
    if (value_is_kind(value, KIND_PROMISE)) {
        if (is_own_constructor(cx, constructor) && is_plain_promise(cx, value)) return value;
        Value its_constructor;
        TRY(its_constructor, object_get(cx, value_as_object(value), KEY(constructor)));
        if (value_is(its_constructor, constructor)) return value;
    }
    Capability capability;
    CHECK(capability_new(cx, constructor, &capability));
    CHECK(capability_resolve(cx, &capability, value));
    return capability.promise;
}

void promise_add_reaction(Context *cx, Promise *promise, Job *reaction) {
    if (promise->state == PROMISE_PENDING) {
        STORE(cx, reaction, next, promise->reactions);
        STORE(cx, promise, reactions, reaction);
    } else {
        if (promise->state == PROMISE_REJECTED && !promise->is_handled) track_rejection(cx, promise, true);
        trigger(cx, promise, reaction);
    }
    promise->is_handled = true;
}

static Value do_nothing(UNUSED Context *cx, UNUSED Job *job) { return VALUE_UNDEFINED; }

void promise_note_dependent(Context *cx, Promise *promise, Value dependent) {
    if (LIKELY(!object_realm(&promise->object)->debuggers) || promise->state != PROMISE_PENDING) return;
    Job *reaction = job_new(cx, do_nothing);
    reaction_set_dependent(reaction, dependent);
    reaction->next = promise->reactions; /* but the promise does not count as handled */
    STORE(cx, promise, reactions, reaction);
}

bool promise_await(Context *cx, Value value, Job *reaction) {
    if (!value_is_object(value)) {
        trigger(cx, &(Promise){.result = value, .state = PROMISE_FULFILLED}, reaction);
        return true;
    }
    if (!is_plain_promise(cx, value))
        TRY_OR(false, value, promise_coerce(cx, value_from_object(intrinsic(cx, INTRINSIC_PROMISE)), value));
    promise_add_reaction(cx, value_as_promise(value), reaction);
    return true;
}

/* NewPromiseReactionJob: https://tc39.es/ecma262/#sec-newpromisereactionjob */
Value promise_run_handler(Context *cx, Job *job) {
    Value handler = job->data[reaction_is_rejection(job)], result = job->argument;
    bool has_failed = reaction_is_rejection(job);
    if (!value_is_undefined(handler)) {
        const Job *outer = cx->reaction;
        cx->reaction = job;
        result = call_function(cx, handler, VALUE_UNDEFINED, ARGS(job->argument));
        cx->reaction = outer;
        has_failed = FAILED(result);
        if (value_is_undefined(job->data[2])) return result;
        if (has_failed) CHECK(error_catch(cx, &result));
    }
    Value derived = job->data[2];
    if (value_is_undefined(derived)) return VALUE_UNDEFINED;
    Capability capability = {derived, VALUE_UNDEFINED, VALUE_UNDEFINED};
    if (value_is_internal(derived)) memcpy(&capability, ((Tuple *)value_as_cell(derived))->items, sizeof capability);
    return result_from_success((has_failed ? capability_reject : capability_resolve)(cx, &capability, result));
}

void promise_then(Context *cx, Promise *promise, Value on_fulfilled, Value on_rejected, const Capability *result) {
    Value derived = result ? result->promise : VALUE_UNDEFINED;
    if (result && !value_is_undefined(result->resolve)) {
        Tuple *saved = tuple_new(cx, CAPABILITY_REALM + 1);
        memcpy(saved->items, result, sizeof *result);
        saved->items[CAPABILITY_REALM] = value_from_internal(&current_realm(cx)->cell);
        derived = value_from_internal(&saved->cell);
    }
    Job *reaction = job_new(cx, promise_run_handler);
    reaction->data[0] = value_is_callable(on_fulfilled) ? on_fulfilled : VALUE_UNDEFINED;
    reaction->data[1] = value_is_callable(on_rejected) ? on_rejected : VALUE_UNDEFINED;
    reaction->data[2] = derived;
    /* It goes on the queue of the handler's realm. */
    Value handler = value_is_undefined(reaction->data[0]) ? reaction->data[1] : reaction->data[0];
    if (value_is_object(handler)) reaction->realm = object_realm(value_as_object(handler));
    promise_add_reaction(cx, promise, reaction);
}
