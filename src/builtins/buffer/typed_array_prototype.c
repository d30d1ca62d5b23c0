/* typed_array_prototype.c: %TypedArray%.prototype, and those of its methods that only read.
 * https://tc39.es/ecma262/#sec-properties-of-the-%typedarrayprototype%-object */
#include "builtins/array/array_like.h"
#include "builtins/buffer/methods.h"
#include "vm/value/bigint.h"

static inline BufferView *getter_receiver(Context *cx, Args args) {
    if (LIKELY(value_is_kind(args_this(args), KIND_TYPED_ARRAY))) return value_as_view(args_this(args));
    return FAIL(NULL, throw_type_error(cx, "Method get TypedArray.prototype.%s called on incompatible receiver %V",
                                       args_callee(args)->spec->name + strlen("get "), args_this(args)));
}

static Value typed_buffer(Context *cx, Args args) {
    BufferView *view;
    TRY(view, getter_receiver(cx, args));
    return value_from_object(&view->buffer->object);
}

static Value typed_byte_length(Context *cx, Args args) {
    BufferView *view;
    TRY(view, getter_receiver(cx, args));
    return value_from_size(view_byte_length(view));
}

static Value typed_byte_offset(Context *cx, Args args) {
    BufferView *view;
    TRY(view, getter_receiver(cx, args));
    return value_from_size(view_is_out_of_bounds(view) ? 0 : view->byte_offset);
}

static Value typed_length(Context *cx, Args args) {
    BufferView *view;
    TRY(view, getter_receiver(cx, args));
    return value_from_size(view_length(view));
}

static Value typed_to_string_tag(Context *cx, Args args) {
    if (!value_is_kind(args_this(args), KIND_TYPED_ARRAY)) return VALUE_UNDEFINED;
    return key_to_value(cx, key_from_ascii(cx, element_array_name(value_as_view(args_this(args))->type)));
}

static Value typed_iterate(Context *cx, Args args) {
    TypedRange self;
    CHECK(this_typed_range(cx, args, &self));
    return result_from_object(array_iterator_new(cx, &self.view->object, args_variant(args)));
}

static Value typed_at(Context *cx, Args args) {
    TypedRange self;
    double index;
    CHECK(this_typed_range(cx, args, &self));
    CHECK(value_to_integer(cx, args_get(args, 0), &index));
    if (index < 0) index += (double)self.length;
    return index < 0 || index >= (double)self.length ? VALUE_UNDEFINED : typed_array_get(cx, self.view, (size_t)index);
}

/* The variant says whether it is toLocaleString(). */
static Value typed_join(Context *cx, Args args) {
    TypedRange self;
    CHECK(this_typed_range(cx, args, &self));
    String *separator = string_from_unit(cx, ',');
    if (!args_variant(args) && !value_is_undefined(args_get(args, 0)))
        TRY(separator, value_to_string(cx, args_get(args, 0)));
    return array_like_join(cx, (ArrayLike){&self.view->object, self.length}, separator,
                           args_variant(args) ? (Value[]){args_get(args, 0), args_get(args, 1)} : NULL);
}

/* ---- Searching for a value ---- */

/* The bits of an element that equals `v`, or is NaN as `v` is. Returns false if the type has no such element. */
static bool bits_for_search(Context *cx, ElementType type, Value v, uint64_t *bits) {
    if (element_is_bigint(type)) {
        if (!value_is_bigint(v)) return false;
        *bits = bigint_to_uint64(value_as_bigint(v));
        return bigint_compare(value_as_bigint(v), value_as_bigint(element_to_value(cx, type, *bits))) == 0;
    }
    if (!value_is_number(v)) return false;
    double number = value_as_number(v);
    *bits = element_from_number(type, number) & (UINT64_MAX >> (64 - 8 * element_size(type)));
    return element_to_number(type, *bits) == number || (element_is_float(type) && number != number);
}

/* The index of the first or last element from `start` to `end` that equals `v`, or -1. Only a NaN matches a NaN. */
static Value search(Context *cx, const BufferView *view, Value v, size_t start, size_t end, bool is_backwards) {
    ElementType type = view->type;
    unsigned shift = element_shift(type);
    uint64_t wanted;
    end = MIN(end, view_length(view));
    if (start >= end || !bits_for_search(cx, type, v, &wanted)) return value_from_int(-1);
    const uint8_t *data = view_data(view);
    if (shift == 0 && !is_backwards) {
        for (; start < end; start += BUFFER_CHUNK_SIZE) {
            const uint8_t *found = memchr(data + start, (int)wanted, MIN(end - start, BUFFER_CHUNK_SIZE));
            if (found) return value_from_size((size_t)(found - data));
            CHECK(context_poll(cx));
        }
        return value_from_int(-1);
    }
    bool is_float = element_is_float(type), wants_nan = is_float && value_as_number(v) != value_as_number(v);
    uint64_t magnitude = UINT64_MAX >> (65 - 8 * element_size(type));
    uint64_t mask = is_float && value_as_number(v) == 0 ? magnitude : UINT64_MAX;
    uint64_t infinity = wants_nan ? element_from_number(type, __builtin_inf()) : 0;
    for (size_t i = 0; i < end - start; i++) {
        size_t index = is_backwards ? end - 1 - i : start + i;
        uint64_t bits = element_read(shift, data + (index << shift));
        if (wants_nan ? (bits & magnitude) > infinity : ((bits ^ wanted) & mask) == 0) return value_from_size(index);
        CHECK(poll_at_element(cx, i));
    }
    return value_from_int(-1);
}

static bool value_is_nan(Value v) { return value_is_number(v) && value_as_number(v) != value_as_number(v); }

/* https://tc39.es/ecma262/#sec-%typedarray%.prototype.includes */
static Value typed_includes(Context *cx, Args args) {
    TypedRange self;
    uint64_t start;
    Value index;
    CHECK(this_typed_range(cx, args, &self));
    if (self.length == 0) return VALUE_FALSE;
    CHECK(value_to_relative_index(cx, args_get(args, 1), self.length, 0, &start));
    if (value_is_undefined(args_get(args, 0))) return value_from_bool(MAX(start, view_length(self.view)) < self.length);
    TRY(index, search(cx, self.view, args_get(args, 0), start, self.length, false));
    return value_from_bool(value_as_number(index) >= 0);
}

/* https://tc39.es/ecma262/#sec-%typedarray%.prototype.indexof */
static Value typed_index_of(Context *cx, Args args) {
    TypedRange self;
    uint64_t start;
    CHECK(this_typed_range(cx, args, &self));
    if (self.length == 0) return value_from_int(-1);
    CHECK(value_to_relative_index(cx, args_get(args, 1), self.length, 0, &start));
    if (value_is_nan(args_get(args, 0))) return value_from_int(-1);
    return search(cx, self.view, args_get(args, 0), start, self.length, false);
}

/* https://tc39.es/ecma262/#sec-%typedarray%.prototype.lastindexof */
static Value typed_last_index_of(Context *cx, Args args) {
    TypedRange self;
    double last = -1;
    CHECK(this_typed_range(cx, args, &self));
    if (self.length == 0) return value_from_int(-1);
    if (args.count > 1) CHECK(value_to_integer(cx, args.values[1], &last));
    if (last < 0) last += (double)self.length;
    if (last < 0 || value_is_nan(args_get(args, 0))) return value_from_int(-1);
    return search(cx, self.view, args_get(args, 0), 0, (size_t)MIN(last + 1, (double)self.length), true);
}

/* ---- Methods that take a callback ---- */

static bool begin_visit(Context *cx, Args args, TypedRange *self) {
    return this_typed_range(cx, args, self) && require_callable(cx, args_get(args, 0));
}

static Value visit(Context *cx, Args args, Value element, size_t index) {
    return call_function(cx, args.values[0], args_get(args, 1), ARGS(element, value_from_size(index), args_this(args)));
}

typedef enum { WALK_BACKWARDS = 1 << 0, WALK_GIVES_INDEX = 1 << 1 } WalkFlag;

static size_t walk_index(Args args, size_t length, size_t step) {
    return args_variant(args) & WALK_BACKWARDS ? length - 1 - step : step;
}

static Value typed_find(Context *cx, Args args) {
    TypedRange self;
    CHECK(begin_visit(cx, args, &self));
    bool gives_index = args_variant(args) & WALK_GIVES_INDEX;
    for (size_t i = 0; i < self.length; i++) {
        size_t index = walk_index(args, self.length, i);
        Value element = typed_array_get(cx, self.view, index), verdict;
        TRY(verdict, visit(cx, args, element, index));
        if (value_is_truthy(verdict)) return gives_index ? value_from_size(index) : element;
    }
    return gives_index ? value_from_int(-1) : VALUE_UNDEFINED;
}

/* every() and some(). The variant is the verdict that ends the walk. */
static Value typed_test(Context *cx, Args args) {
    TypedRange self;
    CHECK(begin_visit(cx, args, &self));
    bool decisive = args_variant(args);
    for (size_t i = 0; i < self.length; i++) {
        Value verdict;
        TRY(verdict, visit(cx, args, typed_array_get(cx, self.view, i), i));
        if (value_is_truthy(verdict) == decisive) return value_from_bool(decisive);
    }
    return value_from_bool(!decisive);
}

static Value typed_for_each(Context *cx, Args args) {
    TypedRange self;
    CHECK(begin_visit(cx, args, &self));
    for (size_t i = 0; i < self.length; i++) CHECK(visit(cx, args, typed_array_get(cx, self.view, i), i));
    return VALUE_UNDEFINED;
}

static Value typed_map(Context *cx, Args args) {
    TypedRange self;
    BufferView *result;
    CHECK(begin_visit(cx, args, &self));
    TRY(result, typed_array_species_new(cx, args, self.view, self.length));
    for (size_t i = 0; i < self.length; i++) {
        Value mapped;
        TRY(mapped, visit(cx, args, typed_array_get(cx, self.view, i), i));
        CHECK(typed_array_set(cx, result, i, mapped));
    }
    return value_from_view(result);
}

static Value typed_filter(Context *cx, Args args) {
    TypedRange self;
    CHECK(begin_visit(cx, args, &self));
    Array *kept = array_new(cx, 0);
    for (size_t i = 0; i < self.length; i++) {
        Value element = typed_array_get(cx, self.view, i), verdict;
        TRY(verdict, visit(cx, args, element, i));
        if (value_is_truthy(verdict)) CHECK(array_push(cx, kept, element));
    }
    BufferView *result;
    TRY(result, typed_array_species_new(cx, args, self.view, kept->length));
    CHECK(typed_array_copy_object(cx, result, 0, &kept->object, kept->length));
    return value_from_view(result);
}

static Value typed_reduce(Context *cx, Args args) {
    TypedRange self;
    CHECK(begin_visit(cx, args, &self));
    if (self.length == 0 && args.count < 2) return throw_type_error(cx, "Reduce of empty array with no initial value");
    size_t i = 0;
    Value total = args.count > 1 ? args.values[1] : typed_array_get(cx, self.view, walk_index(args, self.length, i++));
    for (; i < self.length; i++) {
        size_t index = walk_index(args, self.length, i);
        Value element = typed_array_get(cx, self.view, index);
        TRY(total, call_function(cx, args.values[0], VALUE_UNDEFINED,
                                 ARGS(total, element, value_from_size(index), args_this(args))));
    }
    return total;
}

static const PropertySpec typed_array_prototype_properties[] = {
    CONSTRUCTOR_PROPERTY(INTRINSIC_TYPED_ARRAY),
    GETTER("buffer", typed_buffer),
    GETTER("byteLength", typed_byte_length),
    GETTER("byteOffset", typed_byte_offset),
    GETTER("length", typed_length, .shortcut = SHORTCUT_TYPED_ARRAY_LENGTH),
    METHOD("entries", 0, typed_iterate, .variant = ITERATE_ENTRIES),
    METHOD("keys", 0, typed_iterate, .variant = ITERATE_KEYS),
    INTRINSIC_PROPERTY("values", INTRINSIC_TYPED_ARRAY_VALUES, ATTR_HIDDEN),
    METHOD("at", 1, typed_at),
    METHOD("copyWithin", 2, typed_copy_within),
    METHOD("every", 1, typed_test, .variant = false),
    METHOD("fill", 1, typed_fill),
    METHOD("find", 1, typed_find),
    METHOD("findIndex", 1, typed_find, .variant = WALK_GIVES_INDEX),
    METHOD("findLast", 1, typed_find, .variant = WALK_BACKWARDS),
    METHOD("findLastIndex", 1, typed_find, .variant = WALK_BACKWARDS | WALK_GIVES_INDEX),
    METHOD("includes", 1, typed_includes),
    METHOD("indexOf", 1, typed_index_of),
    METHOD("join", 1, typed_join),
    METHOD("lastIndexOf", 1, typed_last_index_of),
    METHOD("reverse", 0, typed_reverse),
    METHOD("set", 1, typed_set),
    METHOD("slice", 2, typed_slice),
    METHOD("some", 1, typed_test, .variant = true),
    METHOD("sort", 1, typed_sort),
    METHOD("subarray", 2, typed_subarray),
    METHOD("toReversed", 0, typed_to_reversed),
    METHOD("toSorted", 1, typed_to_sorted),
    METHOD("with", 2, typed_with),
    METHOD("filter", 1, typed_filter),
    METHOD("forEach", 1, typed_for_each),
    METHOD("map", 1, typed_map),
    METHOD("reduce", 1, typed_reduce),
    METHOD("reduceRight", 1, typed_reduce, .variant = WALK_BACKWARDS),
    METHOD("toLocaleString", 0, typed_join, .variant = true),
    INTRINSIC_PROPERTY("toString", INTRINSIC_ARRAY_TO_STRING, ATTR_HIDDEN),
    GETTER("[Symbol.toStringTag]", typed_to_string_tag),
    INTRINSIC_PROPERTY("[Symbol.iterator]", INTRINSIC_TYPED_ARRAY_VALUES, ATTR_HIDDEN),
};

const IntrinsicSpec typed_array_prototype_spec = {PROPERTIES(typed_array_prototype_properties)};
const IntrinsicSpec typed_array_values_spec = {.function =
                                                   NATIVE("values", 0, typed_iterate, .variant = ITERATE_VALUES)};
