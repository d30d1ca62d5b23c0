/* promise.c: Promise. https://tc39.es/ecma262/#sec-promise-objects */
#include "vm/exec/promise.h"

#include "builtins/builtin.h"
#include "vm/hooks/debug_hooks.h"

/* Promise(executor): https://tc39.es/ecma262/#sec-promise-executor */
static Value promise_construct(Context *cx, Args args) {
    Value new_target = args_new_target(args), executor = args_get(args, 0);
    if (value_is_undefined(new_target))
        return throw_type_error(cx, "Promise constructor cannot be invoked without 'new'");
    if (!value_is_callable(executor)) return throw_type_error(cx, "Promise resolver %V is not a function", executor);
    Object *prototype = NULL;
    if (value_as_object(new_target) != &args_callee(args)->object)
        TRY(prototype, prototype_from_constructor(cx, new_target, INTRINSIC_PROMISE_PROTOTYPE));
    Promise *promise = promise_new(cx, prototype);
    Capability capability = {.promise = value_from_promise(promise)};
    promise_resolving_functions(cx, promise, &capability.resolve, &capability.reject);
    if (FAILED(call_function(cx, executor, VALUE_UNDEFINED, ARGS(capability.resolve, capability.reject))))
        return capability_reject_caught(cx, &capability);
    return capability.promise;
}

static bool require_object_this(Context *cx, Args args, const char *owner) {
    return value_is_object(args_this(args)) ||
           FAIL(false, throw_type_error(cx, "%s.%s called on non-object", owner, args_callee(args)->spec->name));
}

static Value promise_builtin_resolve(Context *cx, Args args) {
    if (!value_is_object(args_this(args))) return throw_type_error(cx, "PromiseResolve called on non-object");
    return promise_coerce(cx, args_this(args), args_get(args, 0));
}

static Value promise_builtin_reject(Context *cx, Args args) {
    Capability capability;
    CHECK(require_object_this(cx, args, "Promise"));
    CHECK(capability_new(cx, args_this(args), &capability));
    if (value_is_kind(capability.promise, KIND_PROMISE))
        CHECK(promise_announce_rejection(cx, value_as_promise(capability.promise), args_get(args, 0)));
    CHECK(capability_reject(cx, &capability, args_get(args, 0)));
    return capability.promise;
}

/* Promise.try(callback, ...args): https://tc39.es/ecma262/#sec-promise.try */
static Value promise_try(Context *cx, Args args) {
    Capability capability;
    CHECK(require_object_this(cx, args, "Promise"));
    CHECK(capability_new(cx, args_this(args), &capability));
    Value result =
        call_function(cx, args_get(args, 0), VALUE_UNDEFINED, args.count ? args.count - 1 : 0, args.values + 1);
    if (FAILED(result)) return capability_reject_caught(cx, &capability);
    CHECK(capability_resolve(cx, &capability, result));
    return capability.promise;
}

static Value promise_with_resolvers(Context *cx, Args args) {
    Capability capability;
    CHECK(require_object_this(cx, args, "Promise"));
    CHECK(capability_new_with_functions(cx, args_this(args), &capability));
    Object *result = object_new(cx);
    object_add(cx, result, KEY(promise), capability.promise, ATTR_ALL);
    object_add(cx, result, KEY(resolve), capability.resolve, ATTR_ALL);
    object_add(cx, result, KEY(reject), capability.reject, ATTR_ALL);
    return value_from_object(result);
}

/* ---- Promise.prototype ---- */

/* Whether `v` is a promise of this realm with no properties of its own, whose species is Promise. */
static bool is_plain_promise(Context *cx, Value v) {
    return value_is_kind(v, KIND_PROMISE) &&
           &value_as_object(v)->shape->cell == current_realm(cx)->memos[MEMO_PROMISE_SHAPE] &&
           intrinsic_is_original(cx, INTRINSIC_PROMISE_PROTOTYPE, KEY(constructor)) &&
           intrinsic_is_original(cx, INTRINSIC_PROMISE, SYMBOL_KEY(species));
}

static Value promise_species(Context *cx, Value promise) {
    return result_from_object(is_plain_promise(cx, promise)
                                  ? intrinsic(cx, INTRINSIC_PROMISE)
                                  : species_constructor(cx, value_as_object(promise), INTRINSIC_PROMISE));
}

/* Promise.prototype.then(onFulfilled, onRejected): https://tc39.es/ecma262/#sec-promise.prototype.then */
static Value promise_builtin_then(Context *cx, Args args) {
    Value constructor;
    Capability capability;
    CHECK(args_this_kind(cx, args, KIND_PROMISE));
    TRY(constructor, promise_species(cx, args_this(args)));
    CHECK(capability_new(cx, constructor, &capability));
    promise_then(cx, value_as_promise(args_this(args)), args_get(args, 0), args_get(args, 1), &capability);
    return capability.promise;
}

static Value promise_catch(Context *cx, Args args) {
    return call_method(cx, args_this(args), KEY(then), ARGS(VALUE_UNDEFINED, args_get(args, 0)));
}

static Value replay_outcome(Context *cx, Args args) {
    return args_variant(args) == PROMISE_FULFILLED ? args_data(args, 0) : throw_value(cx, args_data(args, 0));
}

/* A handler that finally() attaches. It has captured the callback and the constructor. */
static Value run_finally(Context *cx, Args args) {
    static const NativeSpec returner = {.call = replay_outcome, .name = "", .variant = PROMISE_FULFILLED},
                            thrower = {.call = replay_outcome, .name = "", .variant = PROMISE_REJECTED};
    Value result;
    TRY(result, call_function(cx, args_data(args, 0), VALUE_UNDEFINED, NO_ARGS));
    TRY(result, promise_coerce(cx, args_data(args, 1), result));
    Object *replay =
        native_closure_new(cx, args_variant(args) == PROMISE_FULFILLED ? &returner : &thrower, ARGS(args_get(args, 0)));
    return call_method(cx, result, KEY(then), ARGS(value_from_object(replay)));
}

/* Promise.prototype.finally(onFinally): https://tc39.es/ecma262/#sec-promise.prototype.finally */
static Value promise_finally(Context *cx, Args args) {
    static const NativeSpec after_value = {.call = run_finally, .name = "", .length = 1, .variant = PROMISE_FULFILLED},
                            after_error = {.call = run_finally, .name = "", .length = 1, .variant = PROMISE_REJECTED};
    Value callback = args_get(args, 0), on_fulfilled = callback, on_rejected = callback, constructor;
    CHECK(require_object_this(cx, args, "Promise.prototype"));
    TRY(constructor, promise_species(cx, args_this(args)));
    if (value_is_callable(callback)) {
        on_fulfilled = value_from_object(native_closure_new(cx, &after_value, ARGS(callback, constructor)));
        on_rejected = value_from_object(native_closure_new(cx, &after_error, ARGS(callback, constructor)));
    }
    return call_method(cx, args_this(args), KEY(then), ARGS(on_fulfilled, on_rejected));
}

/* ---- all(), allSettled(), any() and race(): https://tc39.es/ecma262/#sec-promise.all ---- */

typedef enum { COMBINE_ALL, COMBINE_ALL_SETTLED, COMBINE_ANY, COMBINE_RACE } Combinator;

/* The items of the Tuple that one call keeps. The outcomes are a list with a hole for each that is still to come. */
enum { GROUP_COMBINATOR, GROUP_PROMISE, GROUP_RESOLVE, GROUP_REJECT, GROUP_OUTCOMES, GROUP_REMAINING, GROUP_SIZE };

static Combinator group_combinator(const Tuple *group) { return value_as_int(group->items[GROUP_COMBINATOR]); }

/* Whether an element that settles this way is recorded, as opposed to settling the whole. */
static bool group_records(const Tuple *group, PromiseState state) {
    Combinator combinator = group_combinator(group);
    return combinator == COMBINE_ALL_SETTLED || combinator == (state == PROMISE_FULFILLED ? COMBINE_ALL : COMBINE_ANY);
}

static Value group_settler(const Tuple *group, PromiseState state) {
    return group->items[state == PROMISE_FULFILLED ? GROUP_RESOLVE : GROUP_REJECT];
}

static int32_t group_add_remaining(Tuple *group, int32_t change) {
    group->items[GROUP_REMAINING] = value_from_int(value_as_int(group->items[GROUP_REMAINING]) + change);
    return value_as_int(group->items[GROUP_REMAINING]);
}

static Value group_error(Context *cx, const Tuple *group) {
    Object *error;
    TRY(error, error_new(cx, intrinsic(cx, INTRINSIC_AGGREGATE_ERROR_PROTOTYPE),
                         string_from_ascii(cx, "All promises were rejected"), NULL));
    object_add(cx, error, KEY(errors), group->items[GROUP_OUTCOMES], ATTR_HIDDEN);
    return value_from_object(error);
}

static Value group_complete(Context *cx, const Tuple *group) {
    bool rejects = group_combinator(group) == COMBINE_ANY;
    Value result;
    TRY(result, rejects ? group_error(cx, group) : group->items[GROUP_OUTCOMES]);
    return call_function(cx, group->items[rejects ? GROUP_REJECT : GROUP_RESOLVE], VALUE_UNDEFINED, ARGS(result));
}

static Value describe_outcome(Context *cx, PromiseState state, Value value) {
    Object *record = object_new(cx);
    object_add(cx, record, KEY(status), state == PROMISE_FULFILLED ? ATOM_VALUE(fulfilled) : ATOM_VALUE(rejected),
               ATTR_ALL);
    object_add(cx, record, state == PROMISE_FULFILLED ? KEY(value) : KEY(reason), value, ATTR_ALL);
    return value_from_object(record);
}

/* `element` holds the group and an index. */
static Value element_settle(Context *cx, const Value element[2], PromiseState state, Value value) {
    Tuple *group = (Tuple *)value_as_cell(element[0]);
    if (!group_records(group, state))
        return call_function(cx, group_settler(group, state), VALUE_UNDEFINED, ARGS(value));
    Array *outcomes = value_as_array(group->items[GROUP_OUTCOMES]);
    uint32_t index = (uint32_t)value_as_int(element[1]);
    /* Once none remains, the list belongs to the script. */
    if (value_as_int(group->items[GROUP_REMAINING]) == 0 || !value_is_hole(array_at(outcomes, index)))
        return VALUE_UNDEFINED;
    if (group_combinator(group) == COMBINE_ALL_SETTLED) value = describe_outcome(cx, state, value);
    object_set_element(cx, &outcomes->object, index, value);
    return group_add_remaining(group, -1) == 0 ? group_complete(cx, group) : VALUE_UNDEFINED;
}

static Value element_call(Context *cx, Args args) {
    return element_settle(cx, args_callee(args)->data, args_variant(args), args_get(args, 0));
}

static Value element_react(Context *cx, Job *reaction) {
    return element_settle(cx, reaction->data, reaction_is_rejection(reaction) ? PROMISE_REJECTED : PROMISE_FULFILLED,
                          reaction->argument);
}

static Value element_handler(Context *cx, Tuple *group, Value index, PromiseState state) {
    static const NativeSpec fulfiller = {.call = element_call, .name = "", .length = 1, .variant = PROMISE_FULFILLED},
                            rejecter = {.call = element_call, .name = "", .length = 1, .variant = PROMISE_REJECTED};
    if (!group_records(group, state)) return group_settler(group, state);
    return value_from_object(native_closure_new(cx, state == PROMISE_FULFILLED ? &fulfiller : &rejecter,
                                                ARGS(value_from_internal(&group->cell), index)));
}

static bool group_add(Context *cx, Tuple *group, Value constructor, Value resolver, Value item) {
    Array *outcomes = value_as_array(group->items[GROUP_OUTCOMES]);
    Value index = value_from_int((int32_t)outcomes->length), promise;
    CHECK_OR(false, array_push(cx, outcomes, VALUE_HOLE));
    bool is_standard = value_as_object(constructor) == current_realm(cx)->intrinsics[INTRINSIC_PROMISE];
    TRY_OR(false, promise,
           is_standard && value_is_native(resolver, promise_builtin_resolve)
               ? promise_coerce(cx, constructor, item)
               : call_function(cx, resolver, constructor, ARGS(item)));
    if (group_combinator(group) != COMBINE_RACE) group_add_remaining(group, 1);
    if (is_standard && is_plain_promise(cx, promise) &&
        intrinsic_is_original(cx, INTRINSIC_PROMISE_PROTOTYPE, KEY(then))) {
        /* No script could get hold of the handlers or of the derived promise, so they are not made. */
        Job *reaction = job_new(cx, element_react);
        reaction->data[0] = value_from_internal(&group->cell);
        reaction->data[1] = index;
        reaction_set_dependent(reaction, group->items[GROUP_PROMISE]);
        promise_add_reaction(cx, value_as_promise(promise), reaction);
        return true;
    }
    Value on_fulfilled = element_handler(cx, group, index, PROMISE_FULFILLED);
    Value on_rejected = element_handler(cx, group, index, PROMISE_REJECTED);
    CHECK_OR(false, call_method(cx, promise, KEY(then), ARGS(on_fulfilled, on_rejected)));
    if (value_is_kind(promise, KIND_PROMISE))
        promise_note_dependent(cx, value_as_promise(promise), group->items[GROUP_PROMISE]);
    return true;
}

static Value group_fill(Context *cx, Tuple *group, Value constructor, Value iterable) {
    Value resolver, item;
    Iterator iterator;
    TRY(resolver, object_get(cx, value_as_object(constructor), KEY(resolve)));
    if (!value_is_callable(resolver)) return throw_type_error(cx, "Promise resolve or reject function is not callable");
    CHECK(iterator_open(cx, iterable, &iterator));
    for (;;) {
        TRY(item, iterator_step(cx, &iterator));
        if (value_is_hole(item)) break;
        if (!group_add(cx, group, constructor, resolver, item)) return iterator_abort(cx, &iterator);
    }
    if (group_combinator(group) == COMBINE_RACE || group_add_remaining(group, -1) > 0) return VALUE_UNDEFINED;
    if (group_combinator(group) != COMBINE_ANY) return group_complete(cx, group);
    TRY(item, group_error(cx, group));
    return throw_value(cx, item);
}

static Value promise_combine(Context *cx, Args args) {
    Capability capability;
    CHECK(require_object_this(cx, args, "Promise"));
    CHECK(capability_new_with_functions(cx, args_this(args), &capability));
    Tuple *group = tuple_new(cx, GROUP_SIZE);
    tuple_set(cx, group, GROUP_COMBINATOR, value_from_int(args_variant(args)));
    tuple_set(cx, group, GROUP_PROMISE, capability.promise);
    tuple_set(cx, group, GROUP_RESOLVE, capability.resolve);
    tuple_set(cx, group, GROUP_REJECT, capability.reject);
    tuple_set(cx, group, GROUP_OUTCOMES, value_from_array(array_new(cx, 0)));
    tuple_set(cx, group, GROUP_REMAINING, value_from_int(1));
    return FAILED(group_fill(cx, group, args_this(args), args_get(args, 0))) ? capability_reject_caught(cx, &capability)
                                                                             : capability.promise;
}

static const PropertySpec promise_statics[] = {
    PROTOTYPE_PROPERTY(INTRINSIC_PROMISE_PROTOTYPE),
    METHOD("all", 1, promise_combine, .variant = COMBINE_ALL),
    METHOD("allSettled", 1, promise_combine, .variant = COMBINE_ALL_SETTLED),
    METHOD("any", 1, promise_combine, .variant = COMBINE_ANY),
    METHOD("resolve", 1, promise_builtin_resolve),
    METHOD("withResolvers", 0, promise_with_resolvers),
    METHOD("race", 1, promise_combine, .variant = COMBINE_RACE),
    METHOD("reject", 1, promise_builtin_reject),
    METHOD("try", 1, promise_try),
    SPECIES_GETTER,
};

static const PropertySpec promise_methods[] = {
    CONSTRUCTOR_PROPERTY(INTRINSIC_PROMISE),
    METHOD("then", 2, promise_builtin_then),
    METHOD("catch", 1, promise_catch),
    METHOD("finally", 1, promise_finally),
    TO_STRING_TAG("Promise"),
};

const IntrinsicSpec promise_constructor_spec = {CONSTRUCTOR("Promise", 1, promise_construct),
                                                PROPERTIES(promise_statics)};
const IntrinsicSpec promise_prototype_spec = {PROPERTIES(promise_methods)};
