/* array.c: the Array constructor, its tables, and array iterators. https://tc39.es/ecma262/#sec-array-objects */
#include "builtins/array/methods.h"
#include "builtins/object.h"
#include "vm/object/buffer.h"

/* Array(...values): https://tc39.es/ecma262/#sec-array */
static Value array_construct(Context *cx, Args args) {
    Value new_target = args_new_target(args);
    Object *prototype = NULL;
    if (value_is_object(new_target) && value_as_object(new_target) != &args_callee(args)->object)
        TRY(prototype, prototype_from_constructor(cx, new_target, INTRINSIC_ARRAY_PROTOTYPE));
    if (args.count == 1 && value_is_number(args.values[0])) {
        double length = value_as_number(args.values[0]);
        if ((uint32_t)double_to_int32(length) != length) return throw_range_error(cx, "Invalid array length");
        return result_from_array(array_create(cx, (uint64_t)length, prototype));
    }
    Array *a;
    TRY(a, array_create(cx, args.count, prototype));
    CHECK(object_extend_elements(cx, &a->object, args.count, args.count));
    for (uint32_t i = 0; i < args.count; i++) object_set_element(cx, &a->object, i, args.values[i]);
    return value_from_array(a);
}

static Value array_is_array(Context *cx, Args args) { return result_from_maybe(value_is_array(cx, args_get(args, 0))); }

/* Array.of(...items): https://tc39.es/ecma262/#sec-array.of */
static Value array_of(Context *cx, Args args) {
    uint64_t length = args.count;
    Object *result;
    TRY(result, array_construct_from(cx, args_this(args), &length));
    for (uint32_t i = 0; i < args.count; i++) CHECK(element_create(cx, result, i, args.values[i]));
    CHECK(array_like_set_length(cx, result, length));
    return value_from_object(result);
}

static bool create_mapped(Context *cx, Args args, Object *result, uint64_t index, Value item) {
    if (!value_is_undefined(args_get(args, 1)))
        TRY_OR(false, item, call_function(cx, args.values[1], args_get(args, 2), ARGS(item, value_from_index(index))));
    return element_create(cx, result, index, item);
}

/* `method` is undefined for a plain array. */
static Value array_from_iterable(Context *cx, Args args, Value method) {
    Object *result;
    Iterator iterator;
    TRY(result, array_construct_from(cx, args_this(args), NULL));
    if (!(value_is_undefined(method) ? iterator_open(cx, args.values[0], &iterator)
                                     : iterator_open_with(cx, args.values[0], method, &iterator)))
        return VALUE_EXCEPTION;
    uint64_t length = 0;
    for (;; length++) {
        Value item;
        TRY(item, iterator_step(cx, &iterator));
        if (value_is_hole(item)) break;
        if (!create_mapped(cx, args, result, length, item)) return iterator_abort(cx, &iterator);
    }
    CHECK(array_like_set_length(cx, result, length));
    return value_from_object(result);
}

/* Array.from(items, mapper, thisArg): https://tc39.es/ecma262/#sec-array.from */
static Value array_from(Context *cx, Args args) {
    Value items = args_get(args, 0), method;
    if (!value_is_undefined(args_get(args, 1))) CHECK(require_callable(cx, args.values[1])); /* 3 */
    if (value_is_nullish(items))
        return throw_type_error(cx, "%s is not iterable (cannot read property Symbol(Symbol.iterator))",
                                value_is_null(items) ? "object null" : "undefined");
    if (value_is_native(args_this(args), array_construct) && iterable_is_plain_array(cx, items))
        return array_from_iterable(cx, args, VALUE_UNDEFINED);
    TRY(method, value_get_method(cx, items, SYMBOL_KEY(iterator))); /* 4 */
    if (!value_is_undefined(method)) return array_from_iterable(cx, args, method);
    Object *source = value_to_object(cx, items), *result;
    uint64_t length;
    CHECK(length_of_array_like(cx, source, &length)); /* 8 */
    TRY(result, array_construct_from(cx, args_this(args), &length));
    CHECK(array_expect_values(cx, result, length));
    for (uint64_t i = 0; i < length; i++) {
        Value item;
        TRY(item, element_get(cx, source, i));
        CHECK(create_mapped(cx, args, result, i, item));
    }
    CHECK(array_like_set_length(cx, result, length));
    return value_from_object(result);
}

/* ---- As text ---- */

static Value array_join(Context *cx, Args args) {
    ArrayLike items;
    String *separator = string_from_unit(cx, ',');
    CHECK(this_array_like(cx, args, &items));
    if (!value_is_undefined(args_get(args, 0))) TRY(separator, value_to_string(cx, args.values[0]));
    return array_like_join(cx, items, separator, NULL);
}

static Value array_to_locale_string(Context *cx, Args args) {
    ArrayLike items;
    CHECK(this_array_like(cx, args, &items));
    return array_like_join(cx, items, string_from_unit(cx, ','), (Value[]){args_get(args, 0), args_get(args, 1)});
}

/* Array.prototype.toString(): https://tc39.es/ecma262/#sec-array.prototype.tostring */
static Value array_to_string(Context *cx, Args args) {
    Object *o;
    Value join;
    TRY(o, value_to_object(cx, args_this(args)));
    TRY(join, object_get(cx, o, KEY(join)));
    return value_is_callable(join) ? call_function(cx, join, value_from_object(o), NO_ARGS)
                                   : object_prototype_to_string(cx, value_from_object(o));
}

/* ---- Iterators: https://tc39.es/ecma262/#sec-array-iterator-objects ---- */

static Value array_iterate(Context *cx, Args args) {
    Object *o;
    TRY(o, value_to_object(cx, args_this(args)));
    return value_from_object(array_iterator_new(cx, o, args_variant(args)));
}

static Value array_iterator_step(Context *cx, Object *o) {
    ArrayIterator *iterator = (ArrayIterator *)o;
    Object *target = iterator->target;
    if (!target) return VALUE_HOLE;
    uint64_t index = iterator->index, length;
    if (!(object_kind(target) == KIND_TYPED_ARRAY ? typed_array_checked_length(cx, (BufferView *)target, &length)
                                                  : length_of_array_like(cx, target, &length)))
        return VALUE_EXCEPTION;
    if (index >= length) {
        iterator->target = NULL;
        return VALUE_HOLE;
    }
    iterator->index = index + 1;
    if (iterator->kind == ITERATE_KEYS) return value_from_index(index);
    Value element;
    TRY(element, object_get_index(cx, target, index));
    return iterator->kind == ITERATE_VALUES
               ? element
               : value_from_array(array_from_values(cx, (Value[]){value_from_index(index), element}, 2));
}

static const PropertySpec array_statics[] = {
    PROTOTYPE_PROPERTY(INTRINSIC_ARRAY_PROTOTYPE),
    METHOD("isArray", 1, array_is_array, .shortcut = SHORTCUT_ARRAY_IS_ARRAY),
    METHOD("from", 1, array_from),
    METHOD("fromAsync", 1, array_from_async),
    METHOD("of", 0, array_of),
    SPECIES_GETTER,
};

static const PropertySpec array_prototype_methods[] = {
    CONSTRUCTOR_PROPERTY(INTRINSIC_ARRAY),
    METHOD("at", 1, array_builtin_at),
    METHOD("concat", 1, array_concat),
    METHOD("copyWithin", 2, array_copy_within),
    METHOD("fill", 1, array_fill),
    METHOD("find", 1, array_find, .shortcut = SHORTCUT_ARRAY_FIND),
    METHOD("findIndex", 1, array_find, .variant = FIND_INDEX, .shortcut = SHORTCUT_ARRAY_FIND_INDEX),
    METHOD("findLast", 1, array_find, .variant = FIND_LAST),
    METHOD("findLastIndex", 1, array_find, .variant = FIND_LAST | FIND_INDEX),
    METHOD("lastIndexOf", 1, array_last_index_of),
    METHOD("pop", 0, array_builtin_pop, .shortcut = SHORTCUT_ARRAY_POP),
    METHOD("push", 1, array_builtin_push, .shortcut = SHORTCUT_ARRAY_PUSH),
    METHOD("reverse", 0, array_reverse),
    METHOD("shift", 0, array_shift),
    METHOD("unshift", 1, array_unshift),
    METHOD("slice", 2, array_slice),
    METHOD("sort", 1, array_sort),
    METHOD("splice", 2, array_splice),
    METHOD("includes", 1, array_includes),
    METHOD("indexOf", 1, array_index_of),
    METHOD("join", 1, array_join),
    METHOD("keys", 0, array_iterate, .variant = ITERATE_KEYS),
    METHOD("entries", 0, array_iterate, .variant = ITERATE_ENTRIES),
    INTRINSIC_PROPERTY("values", INTRINSIC_ARRAY_VALUES, ATTR_HIDDEN),
    METHOD("forEach", 1, array_for_each, .shortcut = SHORTCUT_ARRAY_FOR_EACH),
    METHOD("filter", 1, array_filter, .shortcut = SHORTCUT_ARRAY_FILTER),
    METHOD("flat", 0, array_flat),
    METHOD("flatMap", 1, array_flat_map),
    METHOD("map", 1, array_map, .shortcut = SHORTCUT_ARRAY_MAP),
    METHOD("every", 1, array_every, .shortcut = SHORTCUT_ARRAY_EVERY),
    METHOD("some", 1, array_some, .shortcut = SHORTCUT_ARRAY_SOME),
    METHOD("reduce", 1, array_reduce, .variant = DIRECTION_UP, .shortcut = SHORTCUT_ARRAY_REDUCE),
    METHOD("reduceRight", 1, array_reduce, .variant = DIRECTION_DOWN),
    METHOD("toReversed", 0, array_to_reversed),
    METHOD("toSorted", 1, array_to_sorted),
    METHOD("toSpliced", 2, array_to_spliced),
    METHOD("with", 2, array_with),
    METHOD("toLocaleString", 0, array_to_locale_string),
    INTRINSIC_PROPERTY("toString", INTRINSIC_ARRAY_TO_STRING, ATTR_HIDDEN),
    INTRINSIC_PROPERTY("[Symbol.iterator]", INTRINSIC_ARRAY_VALUES, ATTR_HIDDEN),
    INTRINSIC_PROPERTY("[Symbol.unscopables]", INTRINSIC_ARRAY_UNSCOPABLES, ATTR_CONFIGURABLE),
};

static Value compute_true(UNUSED Context *cx, UNUSED const PropertySpec *spec) { return VALUE_TRUE; }
#define UNSCOPABLE(name) COMPUTED_PROPERTY(name, compute_true, ATTR_ALL)

static const PropertySpec array_unscopables[] = {
    UNSCOPABLE("at"),         UNSCOPABLE("copyWithin"), UNSCOPABLE("entries"),   UNSCOPABLE("fill"),
    UNSCOPABLE("find"),       UNSCOPABLE("findIndex"),  UNSCOPABLE("findLast"),  UNSCOPABLE("findLastIndex"),
    UNSCOPABLE("flat"),       UNSCOPABLE("flatMap"),    UNSCOPABLE("includes"),  UNSCOPABLE("keys"),
    UNSCOPABLE("toReversed"), UNSCOPABLE("toSorted"),   UNSCOPABLE("toSpliced"), UNSCOPABLE("values"),
};

static const PropertySpec array_iterator_methods[] = {
    METHOD("next", 0, native_iterator_next, .variant = KIND_ARRAY_ITERATOR, .step = array_iterator_step,
           .shortcut = SHORTCUT_ARRAY_ITERATOR_NEXT),
    TO_STRING_TAG("Array Iterator"),
};

const IntrinsicSpec array_constructor_spec = {
    CONSTRUCTOR("Array", 1, array_construct, .shortcut = SHORTCUT_ARRAY_CONSTRUCTOR), PROPERTIES(array_statics)};
const IntrinsicSpec array_prototype_spec = {.kind = KIND_ARRAY, PROPERTIES(array_prototype_methods)};
const IntrinsicSpec array_values_spec = {
    .function = NATIVE("values", 0, array_iterate, .variant = ITERATE_VALUES, .shortcut = SHORTCUT_ARRAY_VALUES)};
const IntrinsicSpec array_to_string_spec = {.function = NATIVE("toString", 0, array_to_string)};
const IntrinsicSpec array_unscopables_spec = {.parent = INTRINSIC_NULL, PROPERTIES(array_unscopables)};
const IntrinsicSpec array_iterator_prototype_spec = {.parent = INTRINSIC_ITERATOR_PROTOTYPE,
                                                     PROPERTIES(array_iterator_methods)};
