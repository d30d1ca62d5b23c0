#include "builtins/iterator/helper.h"
#include "vm/heap/layouts.h"

#include <math.h>

CHECK_LAYOUT(IteratorHelper);

IteratorHelper *helper_new(Context *cx, HelperStep *step) {
    IteratorHelper *helper =
        OBJECT_NEW(cx, IteratorHelper, KIND_ITERATOR_HELPER, intrinsic(cx, INTRINSIC_ITERATOR_HELPER_PROTOTYPE));
    helper->source = helper->inner = (Iterator){VALUE_UNDEFINED, VALUE_UNDEFINED, VALUE_TRUE};
    helper->argument = VALUE_UNDEFINED;
    helper->step = step;
    return helper;
}

static bool helper_check_idle(Context *cx, const IteratorHelper *helper) {
    return helper->state != HELPER_RUNNING || FAIL(false, throw_type_error(cx, "Generator is already running"));
}

static Value helper_next(Context *cx, Object *o) {
    IteratorHelper *helper = (IteratorHelper *)o;
    if (helper->state == HELPER_DONE) return VALUE_HOLE;
    CHECK(helper_check_idle(cx, helper));
    CHECK(context_check_stack(cx));
    helper->state = HELPER_RUNNING;
    Value value = helper->step(cx, helper);
    helper->state = FAILED(value) || value_is_hole(value) ? HELPER_DONE : HELPER_YIELDED;
    return value;
}

static Value helper_return(Context *cx, Args args) {
    IteratorHelper *helper;
    TRY(helper, (IteratorHelper *)args_this_kind(cx, args, KIND_ITERATOR_HELPER));
    CHECK(helper_check_idle(cx, helper));
    if (helper->state != HELPER_DONE) {
        helper->state = helper->state == HELPER_START ? HELPER_DONE : HELPER_RUNNING;
        bool closed = iterator_close(cx, &helper->inner) ? iterator_close(cx, &helper->source)
                                                         : FAIL(false, iterator_abort(cx, &helper->source));
        if (helper->zipped) closed = iterators_close_all(cx, helper->zipped, closed);
        helper->state = HELPER_DONE;
        CHECK(closed);
    }
    return iterator_result_new(cx, VALUE_UNDEFINED, true);
}

static const PropertySpec helper_methods[] = {
    ITERATOR_NEXT(KIND_ITERATOR_HELPER, helper_next),
    METHOD("return", 0, helper_return),
    TO_STRING_TAG("Iterator Helper"),
};

const IntrinsicSpec iterator_helper_prototype_spec = {.parent = INTRINSIC_ITERATOR_PROTOTYPE,
                                                      PROPERTIES(helper_methods)};

/* ---- map(), filter() and flatMap() ---- */

/* Steps the source, and gives what the callback makes of `*value`; a hole at the end. */
static Value step_through_callback(Context *cx, IteratorHelper *helper, Value *value) {
    TRY(*value, iterator_step(cx, &helper->source));
    if (value_is_hole(*value)) return VALUE_HOLE;
    Value index = value_from_int64(helper->counter++);
    Value answer = call_function(cx, helper->argument, VALUE_UNDEFINED, ARGS(*value, index));
    return FAILED(answer) ? iterator_abort(cx, &helper->source) : answer;
}

static Value map_step(Context *cx, IteratorHelper *helper) {
    Value value;
    return step_through_callback(cx, helper, &value);
}

static Value filter_step(Context *cx, IteratorHelper *helper) {
    for (;;) {
        Value value, answer;
        TRY(answer, step_through_callback(cx, helper, &value));
        if (value_is_hole(answer) || value_is_truthy(answer)) return value;
    }
}

static Value step_inner(Context *cx, IteratorHelper *helper) {
    return value_as_bool(helper->inner.done) ? VALUE_HOLE : iterator_step(cx, &helper->inner);
}

static Value flat_map_step(Context *cx, IteratorHelper *helper) {
    for (;;) {
        Value value = step_inner(cx, helper), mapped;
        if (FAILED(value)) return iterator_abort(cx, &helper->source);
        if (!value_is_hole(value)) return value;
        TRY(mapped, step_through_callback(cx, helper, &value));
        if (value_is_hole(mapped)) return VALUE_HOLE;
        Iterator inner;
        if (!value_is_object(mapped)) throw_type_error(cx, "Iterator.prototype.flatMap called on non-object");
        if (!value_is_object(mapped) || !iterator_open_flattenable(cx, mapped, &inner))
            return iterator_abort(cx, &helper->source);
        STORE(cx, helper, inner, inner);
    }
}

static Value helper_with_callback(Context *cx, Args args, HelperStep *step) {
    Iterator source;
    CHECK(this_iterator_with_callback(cx, args, &source));
    IteratorHelper *helper = helper_new(cx, step);
    helper->source = source;
    helper->argument = args.values[0];
    return value_from_object(&helper->object);
}

Value iterator_map(Context *cx, Args args) { return helper_with_callback(cx, args, map_step); }
Value iterator_filter(Context *cx, Args args) { return helper_with_callback(cx, args, filter_step); }
Value iterator_flat_map(Context *cx, Args args) { return helper_with_callback(cx, args, flat_map_step); }

/* ---- take(), drop(), chunks() and windows() ---- */

static Value take_step(Context *cx, IteratorHelper *helper) {
    if (helper->limit == 0) return iterator_close(cx, &helper->source) ? VALUE_HOLE : VALUE_EXCEPTION;
    helper->limit--;
    return iterator_step(cx, &helper->source);
}

static Value drop_step(Context *cx, IteratorHelper *helper) {
    while (helper->limit > 0) {
        Maybe has_more;
        helper->limit--;
        TRY(has_more, iterator_skip(cx, &helper->source));
        if (!has_more) return VALUE_HOLE;
        CHECK(context_poll(cx));
    }
    return iterator_step(cx, &helper->source);
}

/* Appends until the list has `limit` values or the source is done. */
static bool fill_list(Context *cx, IteratorHelper *helper, Array *list) {
    while (list->length < helper->limit && !value_as_bool(helper->source.done)) {
        Value value;
        TRY_OR(false, value, iterator_step(cx, &helper->source));
        if (!value_is_hole(value)) CHECK_OR(false, array_push(cx, list, value));
    }
    return true;
}

static Value chunks_step(Context *cx, IteratorHelper *helper) {
    Array *chunk = array_new(cx, 0);
    CHECK(fill_list(cx, helper, chunk));
    return chunk->length > 0 ? value_from_array(chunk) : VALUE_HOLE;
}

enum { WINDOWS_ONLY_FULL, WINDOWS_ALLOW_PARTIAL };

static Value windows_step(Context *cx, IteratorHelper *helper) {
    bool is_first = !helper->list;
    if (is_first)
        STORE(cx, helper, list, array_new(cx, 0));
    else
        array_drop_front(cx, helper->list, 1);
    Array *window = helper->list;
    CHECK(fill_list(cx, helper, window));
    if (window->length < helper->limit && !(is_first && helper->variant == WINDOWS_ALLOW_PARTIAL && window->length > 0))
        return VALUE_HOLE;
    return result_from_array(array_from_values(cx, window->object.elements, window->length));
}

static bool read_count(Context *cx, Args args, IteratorHelper *helper) {
    double number;
    CHECK_OR(false, value_to_number(cx, args_get(args, 0), &number));
    helper->limit = trunc(number);
    if (!(helper->limit >= 0)) return FAIL(false, throw_range_error(cx, "%f must be positive", number));
    return number <= MAX_SAFE_INTEGER || isinf(number) || FAIL(false, throw_range_error(cx, "%f is too large", number));
}

static bool read_size(Context *cx, Args args, IteratorHelper *helper) {
    Value size = args_get(args, 0);
    helper->limit = value_is_number(size) ? value_as_number(size) : NAN;
    if (!isfinite(helper->limit) || trunc(helper->limit) != helper->limit)
        return FAIL(false, throw_type_error(cx, "%Q is not an integer", size));
    return (helper->limit >= 1 && helper->limit <= UINT32_MAX) ||
           FAIL(false, throw_range_error(cx, "Invalid size: %V", size));
}

static bool read_window(Context *cx, Args args, IteratorHelper *helper) {
    CHECK_OR(false, read_size(cx, args, helper));
    Value undersized = args_get(args, 1);
    if (value_is_undefined(undersized)) return true;
    if (value_is_string(undersized)) {
        CHECK_OR(false, string_flatten(cx, value_as_string(undersized)));
        if (string_equals_ascii(value_as_string(undersized), "only-full")) return true;
        helper->variant = WINDOWS_ALLOW_PARTIAL;
        if (string_equals_ascii(value_as_string(undersized), "allow-partial")) return true;
    }
    return FAIL(false, throw_type_error(cx, "%Q is neither \"only-full\" nor \"allow-partial\"", undersized));
}

static Value helper_with_limit(Context *cx, Args args, HelperStep *step,
                               bool (*read_arguments)(Context *, Args, IteratorHelper *)) {
    Iterator source;
    CHECK(this_unopened_iterator(cx, args, &source));
    IteratorHelper *helper = helper_new(cx, step);
    if (!read_arguments(cx, args, helper)) return iterator_abort(cx, &source);
    CHECK(iterator_open_direct(cx, args_this(args), &source));
    STORE(cx, helper, source, source);
    return value_from_object(&helper->object);
}

Value iterator_take(Context *cx, Args args) { return helper_with_limit(cx, args, take_step, read_count); }
Value iterator_drop(Context *cx, Args args) { return helper_with_limit(cx, args, drop_step, read_count); }
Value iterator_chunks(Context *cx, Args args) { return helper_with_limit(cx, args, chunks_step, read_size); }
Value iterator_windows(Context *cx, Args args) { return helper_with_limit(cx, args, windows_step, read_window); }

/* ---- Iterator.concat(...items). The list holds each iterable, then its method. ---- */

static Value concat_step(Context *cx, IteratorHelper *helper) {
    for (;;) {
        Value value = step_inner(cx, helper);
        uint32_t index = (uint32_t)helper->counter * 2;
        if (!value_is_hole(value) || index == helper->list->length) return value;
        Iterator inner;
        helper->counter++;
        CHECK(iterator_open_with(cx, array_at(helper->list, index), array_at(helper->list, index + 1), &inner));
        STORE(cx, helper, inner, inner);
    }
}

Value iterator_concat(Context *cx, Args args) {
    Array *list = array_new(cx, 0);
    for (uint32_t i = 0; i < args.count; i++) {
        Value item = args.values[i], method;
        if (!value_is_object(item)) return throw_type_error(cx, "Iterator.concat called on non-object");
        TRY(method, value_get_method(cx, item, SYMBOL_KEY(iterator)));
        if (value_is_undefined(method)) return throw_type_error(cx, "%V is not iterable", item);
        CHECK(array_push(cx, list, item));
        CHECK(array_push(cx, list, method));
    }
    IteratorHelper *helper = helper_new(cx, concat_step);
    helper->list = list;
    return value_from_object(&helper->object);
}
