/* copy.c: the methods that put an array's elements into a new one.
 * https://tc39.es/ecma262/#sec-properties-of-the-array-prototype-object */
#include "builtins/array/methods.h"

static COLD Value throw_too_long(Context *cx) { return throw_type_error(cx, "Invalid array length"); }

/* IsConcatSpreadable: https://tc39.es/ecma262/#sec-isconcatspreadable */
static Maybe is_concat_spreadable(Context *cx, Value v) {
    if (!value_is_object(v)) return MAYBE_NO;
    Value answer;
    TRY_OR(MAYBE_FAILED, answer, object_get(cx, value_as_object(v), SYMBOL_KEY(isConcatSpreadable)));
    return value_is_undefined(answer) ? value_is_array(cx, v) : maybe_from_bool(value_is_truthy(answer));
}

/* Makes room in an empty `result` for what concat() is likely to put there. */
static bool reserve_for_concat(Context *cx, Object *result, const Object *first, Args args) {
    uint64_t expected = object_element_count(first);
    for (uint32_t i = 0; i < args.count; i++)
        expected +=
            value_is_kind(args.values[i], KIND_ARRAY) ? object_element_count(value_as_object(args.values[i])) : 1;
    Array *a = simple_array_of(cx, result, 0);
    return !a || expected > ELEMENTS_MAX || array_grow(cx, a, expected);
}

Value array_concat(Context *cx, Args args) {
    if (value_is_nullish(args_this(args)))
        return throw_type_error(cx, "Array.prototype.concat called on null or undefined");
    Object *first = value_to_object(cx, args_this(args)), *result;
    TRY(result, array_species_create(cx, first, 0));
    CHECK(reserve_for_concat(cx, result, first, args));
    uint64_t length = 0;
    for (uint32_t i = 0; i <= args.count; i++) {
        Value item = i == 0 ? value_from_object(first) : args.values[i - 1];
        Maybe spreads;
        uint64_t count = 1;
        TRY(spreads, is_concat_spreadable(cx, item));
        if (spreads) CHECK(length_of_array_like(cx, value_as_object(item), &count));
        if (length + count > ARRAY_LIKE_MAX_LENGTH) return throw_too_long(cx);
        if (!(spreads ? elements_copy(cx, result, length, value_as_object(item), 0, count)
                      : element_create(cx, result, length, item)))
            return VALUE_EXCEPTION;
        length += count;
    }
    CHECK(array_like_set_length(cx, result, length));
    return value_from_object(result);
}

Value array_slice(Context *cx, Args args) {
    ArrayLike items;
    uint64_t start, end;
    Object *result;
    CHECK(this_array_like(cx, args, &items));
    CHECK(value_to_relative_index(cx, args_get(args, 0), items.length, 0, &start));
    CHECK(value_to_relative_index(cx, args_get(args, 1), items.length, items.length, &end));
    uint64_t count = end > start ? end - start : 0;
    TRY(result, array_species_create(cx, items.object, count));
    CHECK(elements_copy(cx, result, 0, items.object, start, count));
    CHECK(array_like_set_length(cx, result, count));
    return value_from_object(result);
}

/* FlattenIntoArray: https://tc39.es/ecma262/#sec-flattenintoarray */
static bool flatten_into(Context *cx, ArrayLike *target, ArrayLike source, double depth, Value mapper, Value receiver) {
    CHECK_OR(false, context_check_stack(cx));
    for (uint64_t i = 0; i < source.length; i++) {
        Value element;
        TRY_OR(false, element, element_find(cx, source.object, i));
        if (value_is_hole(element)) continue;
        if (!value_is_undefined(mapper))
            TRY_OR(false, element,
                   call_function(cx, mapper, receiver,
                                 ARGS(element, value_from_index(i), value_from_object(source.object))));
        Maybe is_nested = MAYBE_NO;
        if (depth > 0) TRY_OR(false, is_nested, value_is_array(cx, element));
        if (is_nested) {
            ArrayLike inner = {.object = value_as_object(element)};
            CHECK_OR(false, length_of_array_like(cx, inner.object, &inner.length));
            CHECK_OR(false, flatten_into(cx, target, inner, depth - 1, VALUE_UNDEFINED, VALUE_UNDEFINED));
        } else {
            CHECK_OR(false, element_create(cx, target->object, target->length++, element));
        }
    }
    return true;
}

static Value flatten(Context *cx, ArrayLike source, double depth, Value mapper, Value receiver) {
    ArrayLike target = {0};
    TRY(target.object, array_species_create(cx, source.object, 0));
    CHECK(flatten_into(cx, &target, source, depth, mapper, receiver));
    return value_from_object(target.object);
}

Value array_flat(Context *cx, Args args) {
    ArrayLike items;
    double depth = 1;
    CHECK(this_array_like(cx, args, &items));
    if (!value_is_undefined(args_get(args, 0))) CHECK(value_to_integer(cx, args.values[0], &depth));
    return flatten(cx, items, depth, VALUE_UNDEFINED, VALUE_UNDEFINED);
}

Value array_flat_map(Context *cx, Args args) {
    ArrayLike items;
    CHECK(this_array_like(cx, args, &items));
    if (!value_is_callable(args_get(args, 0))) return throw_type_error(cx, "flatMap mapper function is not callable");
    return flatten(cx, items, 1, args.values[0], args_get(args, 1));
}

/* An empty list that is going to have `length` values. */
static Array *list_for_length(Context *cx, uint64_t length) {
    if (length > ELEMENTS_MAX) return FAIL(NULL, throw_range_error(cx, "Invalid array length"));
    return array_new(cx, (uint32_t)MIN(length, 1 << 20));
}

static bool append_element(Context *cx, Array *list, Object *from, uint64_t index) {
    Value element;
    TRY_OR(false, element, element_get(cx, from, index));
    return array_push(cx, list, element);
}

Value array_to_reversed(Context *cx, Args args) {
    ArrayLike items;
    Array *result;
    CHECK(this_array_like(cx, args, &items));
    TRY(result, list_for_length(cx, items.length));
    for (uint64_t i = items.length; i > 0; i--) CHECK(append_element(cx, result, items.object, i - 1));
    return value_from_array(result);
}

bool splice_from_args(Context *cx, Args args, uint64_t length, Splice *out) {
    CHECK_OR(false, value_to_relative_index(cx, args_get(args, 0), length, 0, &out->start));
    out->removed = args.count == 0 ? 0 : length - out->start;
    out->inserted = args.count > 2 ? args.count - 2 : 0;
    if (args.count > 1) {
        uint64_t wanted;
        CHECK_OR(false, value_to_length(cx, args.values[1], &wanted));
        out->removed = MIN(out->removed, wanted);
    }
    return length - out->removed + out->inserted <= ARRAY_LIKE_MAX_LENGTH || FAIL(false, throw_too_long(cx));
}

static Value spliced_copy(Context *cx, ArrayLike items, Splice splice, const Value *values) {
    Array *result;
    TRY(result, list_for_length(cx, items.length - splice.removed + splice.inserted));
    for (uint64_t i = 0; i < splice.start; i++) CHECK(append_element(cx, result, items.object, i));
    for (uint32_t i = 0; i < splice.inserted; i++) CHECK(array_push(cx, result, values[i]));
    for (uint64_t i = splice.start + splice.removed; i < items.length; i++)
        CHECK(append_element(cx, result, items.object, i));
    return value_from_array(result);
}

Value array_to_spliced(Context *cx, Args args) {
    ArrayLike items;
    Splice splice;
    CHECK(this_array_like(cx, args, &items));
    CHECK(splice_from_args(cx, args, items.length, &splice));
    return spliced_copy(cx, items, splice, args.values + 2);
}

Value array_with(Context *cx, Args args) {
    ArrayLike items;
    double relative;
    CHECK(this_array_like(cx, args, &items));
    CHECK(value_to_integer(cx, args_get(args, 0), &relative));
    double index = relative < 0 ? relative + (double)items.length : relative;
    if (index < 0 || index >= (double)items.length) return throw_range_error(cx, "Invalid index : %f", relative);
    Value value = args_get(args, 1);
    return spliced_copy(cx, items, (Splice){.start = (uint64_t)index, .removed = 1, .inserted = 1}, &value);
}
