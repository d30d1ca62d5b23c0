/* search.c: the methods that look through an array, or call a function on each element.
 * https://tc39.es/ecma262/#sec-properties-of-the-array-prototype-object */
#include "builtins/array/methods.h"

#include <math.h>

Value array_builtin_at(Context *cx, Args args) {
    ArrayLike items;
    double index;
    CHECK(this_array_like(cx, args, &items));
    CHECK(value_to_integer(cx, args_get(args, 0), &index));
    if (index < 0) index += (double)items.length;
    return index >= 0 && index < (double)items.length ? element_get(cx, items.object, (uint64_t)index)
                                                      : VALUE_UNDEFINED;
}

/* ---- Searching a simple array ---- */

enum { BLOCK = 8, PIECE = 1 << 14 }; /* elements that are ruled out together, and between polls */

typedef uint32_t Halves __attribute__((vector_size(2 * sizeof(Value))));
typedef uint64_t Words __attribute__((vector_size(2 * sizeof(Value))));

/* A word with which every value that is === `wanted` shares its low or its high half. Comparing halves takes one
 * instruction on any processor, and catches a whole number as both an int and a double. */
static uint64_t filter_for(Value wanted) {
    const uint64_t low_half = UINT32_MAX;
    if (!value_is_number(wanted)) return wanted.bits ^ ~low_half; /* most cells have the same high half */
    double number = value_as_number(wanted);
    /* Both zeros have the low half of the int 0. */
    uint64_t usual = value_from_number(number + 0.0).bits, as_double = value_from_double(number).bits;
    return (as_double & ~low_half) | (usual & low_half);
}

static inline bool block_may_match(const Value *elements, uint64_t filter) {
    Halves pattern = (Halves)(Words){filter, filter}, matches = {0};
    for (uint32_t i = 0; i < BLOCK; i += 2) {
        Halves pair;
        memcpy(&pair, elements + i, sizeof pair);
        matches |= (Halves)(pair == pattern);
    }
    return (((Words)matches)[0] | ((Words)matches)[1]) != 0;
}

/* For a string or a BigInt. `element` may be a hole. */
static inline Maybe has_same_content(Context *cx, Value element, Value wanted) {
    bool may_be_same = value_is_string(wanted) ? value_is_string(element) && string_length(value_as_string(element)) ==
                                                                                 string_length(value_as_string(wanted))
                                               : value_is_bigint(element);
    if (!may_be_same) return MAYBE_NO;
    CHECK_OR(MAYBE_FAILED, context_poll(cx));
    return value_is_string(wanted) ? string_equal(cx, value_as_string(element), value_as_string(wanted))
                                   : value_strict_equal(cx, element, wanted);
}

/* For anything else. */
static inline bool is_same_word(Value element, Value wanted) {
    if (!value_is_number(wanted)) return value_is(element, wanted);
    return value_is_number(element) && value_as_number(element) == value_as_number(wanted);
}

/* The index of the first or the last element from `start` to before `end` that is === `wanted`, or -1. */
static ALWAYS_INLINE Value find_in_simple(Context *cx, const Array *a, uint32_t start, uint32_t end, Value wanted,
                                          Direction direction) {
    const Value *elements = a->object.elements;
    bool is_up = direction == DIRECTION_UP, has_content = value_is_string(wanted) || value_is_bigint(wanted);
    uint64_t filter = filter_for(wanted);
    for (uint32_t left = end - start; left > 0;) {
        uint32_t pause = left > PIECE ? left - PIECE : 0;
        for (; has_content && left > pause; left--) {
            uint32_t index = is_up ? end - left : start + left - 1;
            Maybe is_same;
            TRY(is_same, has_same_content(cx, elements[index], wanted));
            if (is_same) return value_from_int((int32_t)index);
        }
        while (left >= pause + BLOCK &&
               !block_may_match(elements + (is_up ? end - left : start + left - BLOCK), filter))
            left -= BLOCK;
        for (uint32_t stop = left - MIN(left - pause, BLOCK); left > stop; left--) {
            uint32_t index = is_up ? end - left : start + left - 1;
            if (is_same_word(elements[index], wanted)) return value_from_int((int32_t)index);
        }
        CHECK(context_poll(cx));
    }
    return value_from_int(-1);
}

static Value find_first_in_simple(Context *cx, const Array *a, uint32_t start, Value wanted) {
    return find_in_simple(cx, a, start, a->length, wanted, DIRECTION_UP);
}

/* ---- Searching anything ---- */

static Maybe element_equals(Context *cx, Object *o, uint64_t index, Value wanted) {
    Value element;
    TRY_OR(MAYBE_FAILED, element, element_find(cx, o, index));
    return value_is_hole(element) ? MAYBE_NO : value_strict_equal(cx, element, wanted);
}

Value array_index_of(Context *cx, Args args) {
    ArrayLike items;
    uint64_t start = 0;
    CHECK(this_array_like(cx, args, &items));
    if (items.length > 0 && args.count > 1) CHECK(value_to_relative_index(cx, args.values[1], items.length, 0, &start));
    const Array *a = simple_array_of(cx, items.object, items.length);
    if (a) return find_first_in_simple(cx, a, (uint32_t)start, args_get(args, 0));
    for (uint64_t i = start; i < items.length; i++) {
        Maybe is_equal;
        TRY(is_equal, element_equals(cx, items.object, i, args_get(args, 0)));
        if (is_equal) return value_from_index(i);
    }
    return value_from_int(-1);
}

Value array_last_index_of(Context *cx, Args args) {
    ArrayLike items;
    double from = -1;
    CHECK(this_array_like(cx, args, &items));
    if (items.length > 0 && args.count > 1) CHECK(value_to_integer(cx, args.values[1], &from));
    double length = (double)items.length;
    int64_t last = (int64_t)(from < 0 ? fmax(from + length, -1) : fmin(from, length - 1));
    const Array *a = simple_array_of(cx, items.object, items.length);
    if (a) return find_in_simple(cx, a, 0, (uint32_t)(last + 1), args_get(args, 0), DIRECTION_DOWN);
    for (int64_t i = last; i >= 0; i--) {
        Maybe is_equal;
        TRY(is_equal, element_equals(cx, items.object, (uint64_t)i, args_get(args, 0)));
        if (is_equal) return value_from_int64(i);
    }
    return value_from_int(-1);
}

Value array_includes(Context *cx, Args args) {
    ArrayLike items;
    uint64_t start = 0;
    CHECK(this_array_like(cx, args, &items));
    if (items.length > 0 && args.count > 1) CHECK(value_to_relative_index(cx, args.values[1], items.length, 0, &start));
    Value wanted = args_get(args, 0), found;
    const Array *a = simple_array_of(cx, items.object, items.length);
    if (a && !value_is_undefined(wanted) && !(value_is_number(wanted) && isnan(value_as_number(wanted)))) {
        TRY(found, find_first_in_simple(cx, a, (uint32_t)start, wanted));
        return value_from_bool(value_as_int(found) >= 0);
    }
    for (uint64_t i = start; i < items.length; i++) {
        Maybe is_same;
        TRY(found, element_get(cx, items.object, i));
        TRY(is_same, value_same_zero(cx, found, wanted));
        if (is_same) return VALUE_TRUE;
    }
    return VALUE_FALSE;
}

/* ---- With a callback, which is the first argument ---- */

static inline bool begin_visit(Context *cx, Args args, ArrayLike *items) {
    return this_array_like(cx, args, items) && require_callable(cx, args_get(args, 0));
}

static inline Value call_visitor(Context *cx, Args args, ArrayLike items, uint64_t index, Value element) {
    return call_function(cx, args.values[0], args_get(args, 1),
                         ARGS(element, value_from_index(index), value_from_object(items.object)));
}

/* FindViaPredicate: https://tc39.es/ecma262/#sec-findviapredicate */
Value array_find(Context *cx, Args args) {
    FindFlag flags = args_variant(args);
    ArrayLike items;
    CHECK(begin_visit(cx, args, &items));
    for (uint64_t step = 0; step < items.length; step++) {
        uint64_t i = flags & FIND_LAST ? items.length - 1 - step : step;
        Value element, answer;
        TRY(element, element_get(cx, items.object, i));
        TRY(answer, call_visitor(cx, args, items, i, element));
        if (value_is_truthy(answer)) return flags & FIND_INDEX ? value_from_index(i) : element;
    }
    return flags & FIND_INDEX ? value_from_int(-1) : VALUE_UNDEFINED;
}

typedef enum { VISIT_FOR_EACH, VISIT_EVERY, VISIT_SOME, VISIT_MAP, VISIT_FILTER } Visit;

static ALWAYS_INLINE Value visit_elements(Context *cx, Args args, Visit visit) {
    ArrayLike items;
    Object *result = NULL;
    uint64_t kept = 0;
    CHECK(begin_visit(cx, args, &items));
    if (visit == VISIT_MAP || visit == VISIT_FILTER)
        TRY(result, array_species_create(cx, items.object, visit == VISIT_MAP ? items.length : 0));
    if (visit == VISIT_MAP) CHECK(array_expect_values(cx, result, object_element_count(items.object)));
    for (uint64_t i = 0; i < items.length; i++) {
        Value element, answer;
        TRY(element, element_find(cx, items.object, i));
        if (value_is_hole(element)) continue;
        TRY(answer, call_visitor(cx, args, items, i, element));
        if (visit == VISIT_EVERY && !value_is_truthy(answer)) return VALUE_FALSE;
        if (visit == VISIT_SOME && value_is_truthy(answer)) return VALUE_TRUE;
        if (visit == VISIT_MAP) CHECK(element_create(cx, result, i, answer));
        if (visit == VISIT_FILTER && value_is_truthy(answer)) CHECK(element_create(cx, result, kept++, element));
    }
    return visit == VISIT_EVERY  ? VALUE_TRUE
           : visit == VISIT_SOME ? VALUE_FALSE
                                 : value_from_object_or_undefined(result);
}

Value array_for_each(Context *cx, Args args) { return visit_elements(cx, args, VISIT_FOR_EACH); }
Value array_every(Context *cx, Args args) { return visit_elements(cx, args, VISIT_EVERY); }
Value array_some(Context *cx, Args args) { return visit_elements(cx, args, VISIT_SOME); }
Value array_map(Context *cx, Args args) { return visit_elements(cx, args, VISIT_MAP); }
Value array_filter(Context *cx, Args args) { return visit_elements(cx, args, VISIT_FILTER); }

/* reduce() and reduceRight(): https://tc39.es/ecma262/#sec-array.prototype.reduce */
Value array_reduce(Context *cx, Args args) {
    Direction direction = args_variant(args);
    ArrayLike items;
    CHECK(begin_visit(cx, args, &items));
    Value total = args.count > 1 ? args.values[1] : VALUE_HOLE;
    for (uint64_t step = 0; step < items.length; step++) {
        uint64_t i = direction == DIRECTION_UP ? step : items.length - 1 - step;
        Value element;
        TRY(element, element_find(cx, items.object, i));
        if (value_is_hole(total))
            total = element;
        else if (!value_is_hole(element))
            TRY(total, call_function(cx, args.values[0], VALUE_UNDEFINED,
                                     ARGS(total, element, value_from_index(i), value_from_object(items.object))));
    }
    return value_is_hole(total) ? throw_type_error(cx, "Reduce of empty array with no initial value") : total;
}
