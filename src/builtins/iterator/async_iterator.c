/* async_iterator.c: the prototype of all async iterators, and that of the ones which wrap an ordinary iterator.
 * https://tc39.es/ecma262/#sec-async-from-sync-iterator-objects */
#include "builtins/builtin.h"
#include "vm/exec/promise.h"

static Value after_return(Context *cx, Job *reaction) {
    Promise *promise = value_as_promise(reaction->data[0]);
    return result_from_success(reaction_is_rejection(reaction) ? promise_reject(cx, promise, reaction->argument)
                                                               : promise_resolve(cx, promise, VALUE_UNDEFINED));
}

static bool begin_dispose(Context *cx, Value iterator, Promise *promise) {
    Value method, result;
    TRY_OR(false, method, value_get_method(cx, iterator, KEY(return )));
    if (value_is_undefined(method)) return promise_resolve(cx, promise, VALUE_UNDEFINED);
    TRY_OR(false, result, call_function(cx, method, iterator, NO_ARGS));
    Job *reaction = job_new(cx, after_return);
    reaction->data[0] = value_from_promise(promise);
    return promise_await(cx, result, reaction);
}

static Value async_iterator_dispose(Context *cx, Args args) {
    Promise *promise = promise_new(cx, NULL);
    return begin_dispose(cx, args_this(args), promise) ? value_from_promise(promise)
                                                       : promise_reject_caught(cx, promise);
}

/* The data of the reaction that waits for a result's value. */
enum { UNWRAP_PROMISE, UNWRAP_DONE, UNWRAP_TO_CLOSE /* on rejection: an iterator, or undefined */ };

static Value abort_iterator(Context *cx, Value object) {
    Iterator iterator = {object, VALUE_UNDEFINED, value_from_bool(value_is_undefined(object))};
    return iterator_abort(cx, &iterator);
}

static Value unwrap(Context *cx, Job *reaction) {
    Promise *promise = value_as_promise(reaction->data[UNWRAP_PROMISE]);
    if (!reaction_is_rejection(reaction))
        return result_from_success(promise_resolve(
            cx, promise, iterator_result_new(cx, reaction->argument, value_as_bool(reaction->data[UNWRAP_DONE]))));
    throw_value(cx, reaction->argument);
    abort_iterator(cx, reaction->data[UNWRAP_TO_CLOSE]);
    return promise_reject_caught(cx, promise);
}

/* Up to the end of AsyncFromSyncIteratorContinuation. The variant is the ResumeMode. */
static bool forward_to_sync(Context *cx, Args args, Promise *promise) {
    ResumeMode mode = args_variant(args);
    const AsyncFromSyncIterator *wrapper;
    TRY_OR(false, wrapper, (AsyncFromSyncIterator *)args_this_kind(cx, args, KIND_ASYNC_FROM_SYNC_ITERATOR));
    Value method = wrapper->next, result, done, value;
    if (mode != RESUME_NEXT)
        TRY_OR(false, method,
               value_get_method(cx, wrapper->iterator, mode == RESUME_RETURN ? KEY(return ) : KEY(throw)));
    if (mode == RESUME_RETURN && value_is_undefined(method))
        return promise_resolve(cx, promise, iterator_result_new(cx, args_get(args, 0), true));
    if (mode == RESUME_THROW && value_is_undefined(method)) {
        Iterator iterator = {wrapper->iterator, wrapper->next, VALUE_FALSE};
        CHECK_OR(false, iterator_close(cx, &iterator));
        return FAIL(false, throw_type_error(cx, "The iterator does not provide a 'throw' method"));
    }
    TRY_OR(false, result, call_function(cx, method, wrapper->iterator, MIN(args.count, 1), args.values));
    if (!value_is_object(result))
        return FAIL(false, throw_type_error(cx, "Iterator result %V is not an object", result));
    TRY_OR(false, done, object_get(cx, value_as_object(result), KEY(done)));
    TRY_OR(false, value, object_get(cx, value_as_object(result), KEY(value)));
    Value to_close = mode == RESUME_RETURN || value_is_truthy(done) ? VALUE_UNDEFINED : wrapper->iterator;
    Job *reaction = job_new(cx, unwrap);
    reaction->data[UNWRAP_PROMISE] = value_from_promise(promise);
    reaction->data[UNWRAP_DONE] = value_from_bool(value_is_truthy(done));
    reaction->data[UNWRAP_TO_CLOSE] = to_close;
    return promise_await(cx, value, reaction) || FAIL(false, abort_iterator(cx, to_close));
}

static Value async_from_sync_method(Context *cx, Args args) {
    Promise *promise = promise_new(cx, NULL);
    return forward_to_sync(cx, args, promise) ? value_from_promise(promise) : promise_reject_caught(cx, promise);
}

static const PropertySpec async_iterator_methods[] = {
    METHOD("[Symbol.asyncIterator]", 0, native_return_this),
    METHOD("[Symbol.asyncDispose]", 0, async_iterator_dispose),
};

static const PropertySpec async_from_sync_methods[] = {
    METHOD("next", 1, async_from_sync_method, .variant = RESUME_NEXT),
    METHOD("return", 1, async_from_sync_method, .variant = RESUME_RETURN),
    METHOD("throw", 1, async_from_sync_method, .variant = RESUME_THROW),
};

const IntrinsicSpec async_iterator_prototype_spec = {PROPERTIES(async_iterator_methods)};
const IntrinsicSpec async_from_sync_iterator_prototype_spec = {.parent = INTRINSIC_ASYNC_ITERATOR_PROTOTYPE,
                                                               PROPERTIES(async_from_sync_methods)};
