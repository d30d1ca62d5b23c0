/* from_async.c: Array.fromAsync, an async function written as the steps between its awaits.
 * https://tc39.es/ecma262/#sec-array.fromasync */
#include "builtins/array/methods.h"
#include "vm/exec/promise.h"

/* The items of the Tuple that a call keeps. The source is an async iterator or, if there is a length, array-like. */
enum {
    CALL_PROMISE,
    CALL_RESULT,
    CALL_SOURCE,
    CALL_NEXT,
    CALL_LENGTH,
    CALL_INDEX,
    CALL_MAPPER,
    CALL_RECEIVER,
    CALL_ERROR,
    CALL_SIZE
};

typedef enum { AWAITS_ITEM, AWAITS_MAPPED, AWAITS_CLOSE } Awaited;

static JobRun resume;

static bool await(Context *cx, Tuple *call, Value value, Awaited awaited) {
    Job *reaction = job_new(cx, resume);
    reaction->data[0] = value_from_internal(&call->cell);
    reaction->data[1] = value_from_int(awaited);
    return promise_await(cx, value, reaction);
}

static bool iterates(const Tuple *call) { return value_is_undefined(call->items[CALL_LENGTH]); }
static uint64_t current_index(const Tuple *call) { return (uint64_t)value_as_number(call->items[CALL_INDEX]); }

static bool finish(Context *cx, Tuple *call) {
    return array_like_set_length(cx, value_as_object(call->items[CALL_RESULT]), current_index(call)) &&
           promise_resolve(cx, value_as_promise(call->items[CALL_PROMISE]), call->items[CALL_RESULT]);
}

static bool request_item(Context *cx, Tuple *call) {
    Value source = call->items[CALL_SOURCE], item;
    if (!iterates(call) && value_as_number(call->items[CALL_INDEX]) >= value_as_number(call->items[CALL_LENGTH]))
        return finish(cx, call);
    TRY_OR(false, item,
           iterates(call) ? call_function(cx, call->items[CALL_NEXT], source, NO_ARGS)
                          : element_get(cx, value_as_object(source), current_index(call)));
    return await(cx, call, item, AWAITS_ITEM);
}

/* AsyncIteratorClose after a failure, which it keeps. Succeeds if it has something to wait for first. */
static bool abort_source(Context *cx, Tuple *call) {
    Value error, ignored;
    if (!iterates(call) || !error_catch(cx, &error)) return false;
    tuple_set(cx, call, CALL_ERROR, error);
    Value closing = value_get_method(cx, call->items[CALL_SOURCE], KEY(return ));
    if (!value_is_undefined(closing)) {
        if (!FAILED(closing)) closing = call_function(cx, closing, call->items[CALL_SOURCE], NO_ARGS);
        if (!FAILED(closing) && await(cx, call, closing, AWAITS_CLOSE)) return true;
        CHECK_OR(false, error_catch(cx, &ignored));
    }
    return FAIL(false, throw_value(cx, error));
}

static bool store_item(Context *cx, Tuple *call, Value item) {
    uint64_t index = current_index(call);
    if (!element_create(cx, value_as_object(call->items[CALL_RESULT]), index, item)) return abort_source(cx, call);
    call->items[CALL_INDEX] = value_from_index(index + 1);
    return request_item(cx, call);
}

static bool receive_item(Context *cx, Tuple *call, Value item) {
    if (iterates(call)) TRY_OR(false, item, iterator_unpack(cx, item));
    if (value_is_hole(item)) return finish(cx, call);
    if (value_is_undefined(call->items[CALL_MAPPER])) return store_item(cx, call, item);
    item = call_function(cx, call->items[CALL_MAPPER], call->items[CALL_RECEIVER], ARGS(item, call->items[CALL_INDEX]));
    return (!FAILED(item) && await(cx, call, item, AWAITS_MAPPED)) || abort_source(cx, call);
}

static bool continue_with(Context *cx, Tuple *call, Awaited awaited, const Job *reaction) {
    if (awaited == AWAITS_CLOSE) return FAIL(false, throw_value(cx, call->items[CALL_ERROR]));
    if (!reaction_is_rejection(reaction))
        return awaited == AWAITS_ITEM ? receive_item(cx, call, reaction->argument)
                                      : store_item(cx, call, reaction->argument);
    throw_value(cx, reaction->argument);
    return awaited == AWAITS_MAPPED && abort_source(cx, call);
}

static Value resume(Context *cx, Job *reaction) {
    Tuple *call = (Tuple *)value_as_cell(reaction->data[0]);
    if (continue_with(cx, call, value_as_int(reaction->data[1]), reaction)) return VALUE_UNDEFINED;
    return promise_reject_caught(cx, value_as_promise(call->items[CALL_PROMISE]));
}

static bool start(Context *cx, Args args, Tuple *call) {
    Value items = args_get(args, 0), method;
    Object *result;
    if (!value_is_undefined(args_get(args, 1))) CHECK_OR(false, require_callable(cx, args.values[1]));
    TRY_OR(false, method, value_get_method(cx, items, SYMBOL_KEY(asyncIterator)));
    bool is_sync = value_is_undefined(method);
    if (is_sync) TRY_OR(false, method, value_get_method(cx, items, SYMBOL_KEY(iterator)));
    if (value_is_undefined(method)) {
        Object *source = value_to_object(cx, items);
        uint64_t length;
        CHECK_OR(false, length_of_array_like(cx, source, &length));
        TRY_OR(false, result, array_construct_from(cx, args_this(args), &length));
        tuple_set(cx, call, CALL_SOURCE, value_from_object(source));
        tuple_set(cx, call, CALL_LENGTH, value_from_index(length));
    } else {
        Iterator iterator;
        TRY_OR(false, result, array_construct_from(cx, args_this(args), NULL));
        CHECK_OR(false, iterator_open_with(cx, items, method, &iterator));
        if (is_sync) CHECK_OR(false, iterator_make_async(cx, &iterator));
        tuple_set(cx, call, CALL_SOURCE, iterator.object);
        tuple_set(cx, call, CALL_NEXT, iterator.next);
        tuple_set(cx, call, CALL_LENGTH, VALUE_UNDEFINED);
    }
    tuple_set(cx, call, CALL_RESULT, value_from_object(result));
    return request_item(cx, call);
}

Value array_from_async(Context *cx, Args args) {
    Promise *promise = promise_new(cx, NULL);
    Tuple *call = tuple_new(cx, CALL_SIZE);
    tuple_set(cx, call, CALL_PROMISE, value_from_promise(promise));
    tuple_set(cx, call, CALL_INDEX, value_from_int(0));
    tuple_set(cx, call, CALL_MAPPER, args_get(args, 1));
    tuple_set(cx, call, CALL_RECEIVER, args_get(args, 2));
    return start(cx, args, call) ? value_from_promise(promise) : promise_reject_caught(cx, promise);
}
