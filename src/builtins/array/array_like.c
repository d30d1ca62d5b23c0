#include "builtins/array/array_like.h"

#include "builtins/ancestry.h"

bool this_array_like_slow(Context *cx, Args args, ArrayLike *out) {
    if (value_is_nullish(args_this(args)))
        return FAIL(false, throw_type_error(cx, "Array.prototype.%s called on null or undefined",
                                            args_callee(args)->spec->name));
    out->object = value_to_object(cx, args_this(args));
    return length_of_array_like(cx, out->object, &out->length);
}

Value element_find_slow(Context *cx, Object *o, uint64_t index) {
    if (object_kind(o) == KIND_ARRAY && index <= MAX_ARRAY_INDEX && !shape_has(o->shape, SHAPE_HAS_INDEX_KEYS) &&
        object_holes_are_undefined(cx, o))
        return VALUE_HOLE;
    PropertyKey key = key_from_uint64(cx, index);
    Maybe is_present;
    TRY(is_present, object_has(cx, o, key));
    return is_present ? object_get(cx, o, key) : VALUE_HOLE;
}

bool element_put(Context *cx, Object *o, uint64_t index, Value value) {
    CHECK_OR(false, context_poll(cx));
    return value_is_hole(value) ? object_delete_or_throw(cx, o, key_from_uint64(cx, index))
                                : object_set_index(cx, o, index, value);
}

bool element_create(Context *cx, Object *o, uint64_t index, Value value) {
    CHECK_OR(false, context_poll(cx));
    Array *a = (Array *)o;
    if (object_kind(o) != KIND_ARRAY || index > a->length || !array_is_simple(cx, a))
        return object_create_data(cx, o, key_from_uint64(cx, index), value);
    if (index == a->length) return array_push(cx, a, value);
    object_set_element(cx, o, (uint32_t)index, value);
    return true;
}

/* Both are simple, and `to` has nothing but holes from `start` on. */
static bool copy_simple(Context *cx, Array *to, uint32_t start, const Array *from, uint32_t from_start,
                        uint32_t count) {
    enum { PIECE = 1 << 18 };
    if (start + count > to->length) CHECK_OR(false, array_grow(cx, to, start + count - to->length));
    for (uint32_t done = 0; done < count; done += PIECE) {
        uint32_t size = MIN(PIECE, count - done);
        memcpy(to->object.elements + start + done, from->object.elements + from_start + done, size * sizeof(Value));
        to->object.cell.count = to->length = MAX(to->length, start + done + size);
        barrier(cx, &to->object.cell);
        CHECK_OR(false, context_poll(cx));
    }
    return true;
}

/* Whether copying holes and all into a range of `o` does what creating the elements one by one would. */
static bool range_is_vacant(const Context *cx, const Object *o, uint64_t start, uint64_t count) {
    const Array *a = (const Array *)o;
    if (object_kind(o) != KIND_ARRAY || !array_is_simple(cx, a) || start > a->length) return false;
    for (uint64_t i = start, end = MIN(start + count, a->length); i < end; i++) {
        if (!value_is_hole(o->elements[i])) return false;
    }
    return true;
}

bool elements_copy(Context *cx, Object *to, uint64_t start, Object *from, uint64_t from_start, uint64_t count) {
    bool is_dense = to != from && object_kind(from) == KIND_ARRAY && array_is_simple(cx, (Array *)from) &&
                    from_start + count <= object_element_count(from);
    if (is_dense) CHECK_OR(false, array_expect_values(cx, to, count));
    if (is_dense && range_is_vacant(cx, to, start, count))
        return copy_simple(cx, (Array *)to, (uint32_t)start, (Array *)from, (uint32_t)from_start, (uint32_t)count);
    for (uint64_t i = 0; i < count; i++) {
        Value element;
        TRY_OR(false, element, element_find(cx, from, from_start + i));
        if (!value_is_hole(element)) CHECK_OR(false, element_create(cx, to, start + i, element));
    }
    return true;
}

bool array_like_set_length(Context *cx, Object *o, uint64_t length) {
    return simple_array_of(cx, o, length) || object_set(cx, o, KEY(length), value_from_index(length));
}

/* Undefined if a plain Array will do. */
static Value find_species(Context *cx, Object *original) {
    if (array_species_is_usual(cx, original)) return VALUE_UNDEFINED;
    Maybe is_array;
    Value constructor;
    TRY(is_array, value_is_array(cx, value_from_object(original))); /* 1 */
    if (!is_array) return VALUE_UNDEFINED;
    TRY(constructor, object_get(cx, original, KEY(constructor))); /* 3 */
    if (value_is_constructor(constructor)) {                      /* 4 */
        Realm *realm;
        TRY(realm, function_realm(cx, value_as_object(constructor)));
        if (realm != current_realm(cx) && value_as_object(constructor) == realm->intrinsics[INTRINSIC_ARRAY])
            return VALUE_UNDEFINED;
    }
    if (value_is_object(constructor)) { /* 5 */
        TRY(constructor, object_get(cx, value_as_object(constructor), SYMBOL_KEY(species)));
        if (value_is_null(constructor)) return VALUE_UNDEFINED;
    }
    if (value_is_undefined(constructor) || value_is_constructor(constructor)) return constructor;
    return throw_type_error(cx, "object.constructor[Symbol.species] is not a constructor");
}

/* https://tc39.es/ecma262/#sec-arrayspeciescreate */
Object *array_species_create(Context *cx, Object *original, uint64_t length) {
    Value constructor;
    TRY_OR(NULL, constructor, find_species(cx, original));
    return array_construct_from(cx, constructor, &length);
}

Object *array_construct_from(Context *cx, Value constructor, const uint64_t *length) {
    Value made = value_from_index(length ? *length : 0);
    if (!value_is_constructor(constructor) ||
        value_as_object(constructor) == current_realm(cx)->intrinsics[INTRINSIC_ARRAY])
        return (Object *)array_create(cx, length ? *length : 0, NULL);
    TRY_OR(NULL, made, call_constructor(cx, constructor, constructor, length != NULL, &made));
    return value_as_object(made);
}

/* If the elements are all Latin-1 strings, makes room for exactly the result, which saves growing it and then trimming
 * it. */
static bool reserve_for_join(StringBuilder *builder, ArrayLike items, const String *separator) {
    enum { FEW = 8 };
    if (items.length < FEW || items.length > object_element_count(items.object)) return true;
    uint64_t length = (items.length - 1) * string_length(separator);
    for (uint32_t i = 0; i < items.length; i++) {
        Value element = items.object->elements[i];
        if (!value_is_string(element) || string_is_wide(value_as_string(element))) return true;
        length += string_length(value_as_string(element));
        CHECK_OR(false, context_poll(builder->cx));
    }
    return builder_reserve(builder, length, false);
}

static inline Value join_elements(Context *cx, ArrayLike items, String *separator, const Value *locale_arguments) {
    StringBuilder builder = {.cx = cx};
    CHECK(reserve_for_join(&builder, items, separator));
    for (uint64_t i = 0; i < items.length; i++) {
        Value element;
        String *text;
        if (i > 0 && string_length(separator) == 1)
            CHECK(builder_append_unit(&builder, chars_at(string_chars(separator), 0)));
        else if (i > 0 && string_length(separator) > 1)
            CHECK(builder_append_string(&builder, separator));
        TRY(element, element_get(cx, items.object, i));
        if (value_is_nullish(element)) continue;
        if (locale_arguments) TRY(element, call_method(cx, element, KEY(toLocaleString), 2, locale_arguments));
        TRY(text, value_to_string(cx, element));
        if (items.length == 1) return value_from_string(text);
        CHECK(builder_append_string(&builder, text));
    }
    return result_from_string(builder_finish(&builder));
}

Value array_like_join(Context *cx, ArrayLike items, String *separator, const Value *locale_arguments) {
    Ancestry outermost = {0};
    if (!cx->joining) cx->joining = &outermost;
    Ancestor level;
    Value result = VALUE_EXCEPTION;
    if (ancestry_find(cx->joining, items.object)) {
        result = ATOM_VALUE(empty);
    } else if (ancestry_enter(cx, cx->joining, &level, items.object)) {
        result = join_elements(cx, items, separator, locale_arguments);
        ancestry_leave(cx->joining);
    }
    if (cx->joining == &outermost) cx->joining = NULL;
    return result;
}
