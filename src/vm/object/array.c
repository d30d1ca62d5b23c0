/* array.c: Array exotic objects. https://tc39.es/ecma262/#sec-array-exotic-objects */
#include "vm/object/array.h"

#include "vm/exec/error.h"
#include "vm/object/function.h"
#include "vm/object/proxy.h"
#include "vm/realm/realm.h"
#include "vm/value/convert.h"

enum {
    OWN_ELEMENTS_LIMIT = 15, /* more would be dead weight once the array has outgrown them */
    SHORT_ARRAY = 16,        /* its elements are as quickly moved as the start of them */
};

static COLD Value throw_invalid_length(Context *cx) { return throw_range_error(cx, "Invalid array length"); }

static inline Array *array_with_shape(Context *cx, Shape *shape, uint32_t capacity) {
    uint32_t own = capacity > OWN_ELEMENTS_LIMIT ? 1 : capacity | 1;
    Array *a = (Array *)object_alloc(cx, KIND_ARRAY, shape, sizeof(Array) + own * sizeof(Value), 0);
    a->own_capacity = own;
    a->object.slots = a->object.elements = a->own_elements;
    return capacity <= own || object_reserve_elements(cx, &a->object, capacity) ? a : NULL;
}

Array *array_new(Context *cx, uint32_t capacity) {
    return array_with_shape(cx, realm_shape(cx, MEMO_ARRAY_SHAPE, INTRINSIC_ARRAY_PROTOTYPE, KIND_ARRAY),
                            capacity ? capacity : 3);
}

Array *array_create(Context *cx, uint64_t length, Object *prototype) {
    if (length > UINT32_MAX) return FAIL(NULL, throw_invalid_length(cx));
    uint32_t count = length <= PREALLOCATION_LIMIT ? (uint32_t)length : 0;
    Array *a;
    TRY_OR(NULL, a,
           prototype ? array_with_shape(cx, shape_for_prototype(cx, current_realm(cx), prototype, KIND_ARRAY), count)
                     : array_new(cx, count));
    CHECK_OR(NULL, array_resize(cx, a, count));
    a->length = (uint32_t)length;
    return a;
}

bool array_species_is_usual(Context *cx, const Object *original) {
    return object_kind(original) == KIND_ARRAY &&
           original->shape->prototype == intrinsic(cx, INTRINSIC_ARRAY_PROTOTYPE) &&
           shape_find(original->shape, KEY(constructor)) == SLOT_NOT_FOUND &&
           intrinsic_is_original(cx, INTRINSIC_ARRAY_PROTOTYPE, KEY(constructor)) &&
           intrinsic_is_original(cx, INTRINSIC_ARRAY, SYMBOL_KEY(species));
}

Array *array_from_values(Context *cx, const Value *values, uint32_t count) {
    Array *a;
    TRY_OR(NULL, a, array_new(cx, count));
    for (uint32_t i = 0; i < count; i++) a->object.elements[i] = values[i];
    a->object.cell.count = a->length = count;
    barrier(cx, &a->object.cell);
    return a;
}

bool array_grow(Context *cx, Array *a, uint64_t extra) {
    uint64_t needed = object_element_count(&a->object) + extra;
    if (needed <= object_element_capacity(&a->object)) return true;
    if (needed > ELEMENTS_MAX) return FAIL(false, throw_invalid_length(cx));
    uint64_t count = object_element_count(&a->object), roomy = count < 1024 ? count * 2 + 4 : count + count / 2;
    return object_reserve_elements(cx, &a->object, (uint32_t)MIN(MAX(needed, roomy), ELEMENTS_MAX));
}

bool array_resize(Context *cx, Array *a, uint64_t length) {
    if (length > a->length) {
        CHECK_OR(false, array_grow(cx, a, length - a->length));
        CHECK_OR(false, object_pad_elements(cx, &a->object, (uint32_t)length));
    }
    a->object.cell.count = a->length = (uint32_t)length;
    return true;
}

void array_drop_front(Context *cx, Array *a, uint32_t count) {
    Object *o = &a->object;
    if (count == 0) return;
    uint32_t left = a->length - count;
    if (left > SHORT_ARRAY && object_has_flag(o, OBJECT_ELEMENTS_IN_VECTOR)) {
        object_set_front_room(o, object_front_room(o) + count);
    } else {
        memmove(o->elements, o->elements + count, left * sizeof(Value));
        barrier(cx, &o->cell);
    }
    o->cell.count = a->length = left;
}

bool array_add_front(Context *cx, Array *a, uint32_t count) {
    Object *o = &a->object;
    uint32_t length = a->length;
    if ((uint64_t)length + count > ELEMENTS_MAX) return FAIL(false, throw_invalid_length(cx));
    if (object_front_room(o) < count) {
        /* Room at the back is kept too, or else pushing and unshifting by turns would copy every time. */
        uint32_t spare = ELEMENTS_MAX - length - count, front = MIN(length / 2, spare / 2);
        uint32_t back = MIN(object_element_capacity(o) - length, front);
        CHECK_OR(false, object_move_elements(cx, o, count + front, length + back));
    }
    object_set_front_room(o, object_front_room(o) - count);
    for (uint32_t i = 0; i < count; i++) o->elements[i] = VALUE_HOLE;
    o->cell.count = a->length = length + count;
    return true;
}

Maybe value_is_array(Context *cx, Value v) {
    if (!value_is_object(v)) return MAYBE_NO;
    Object *o = value_as_object(v);
    while (object_kind(o) == KIND_PROXY) {
        if (!(o = ((Proxy *)o)->target))
            return FAIL(MAYBE_FAILED,
                        throw_type_error(cx, "Cannot perform 'IsArray' on a proxy that has been revoked"));
        CHECK_OR(MAYBE_FAILED, context_poll(cx));
    }
    return maybe_from_bool(object_kind(o) == KIND_ARRAY);
}

bool length_of_array_like(Context *cx, Object *o, uint64_t *length) {
    if (LIKELY(object_kind(o) == KIND_ARRAY)) {
        *length = ((Array *)o)->length;
        return true;
    }
    Value v;
    TRY_OR(false, v, object_get(cx, o, KEY(length)));
    return value_to_length(cx, v, length);
}

Array *list_from_array_like(Context *cx, Value v) {
    if (!value_is_object(v)) return FAIL(NULL, throw_type_error(cx, "CreateListFromArrayLike called on non-object"));
    uint64_t length;
    CHECK_OR(NULL, length_of_array_like(cx, value_as_object(v), &length));
    if (length > ELEMENTS_MAX) return FAIL(NULL, throw_invalid_length(cx));
    Array *list;
    TRY_OR(NULL, list, array_new(cx, (uint32_t)MIN(length, ARGUMENTS_MAX)));
    for (uint64_t i = 0; i < length; i++) {
        Value element;
        TRY_OR(NULL, element, object_get_index(cx, value_as_object(v), i));
        CHECK_OR(NULL, array_push(cx, list, element));
        CHECK_OR(NULL, context_poll(cx));
    }
    return list;
}

static Descriptor describe_length(const Array *a) {
    return descriptor_for_data(value_from_int64(a->length),
                               object_has_flag(&a->object, OBJECT_FIXED_LENGTH) ? ATTR_NONE : ATTR_WRITABLE);
}

static Maybe array_get_own(Context *cx, Object *o, PropertyKey key, Descriptor *out) {
    if (key_is_index(key)) return ordinary_get_own(cx, o, key, out);
    *out = describe_length((Array *)o);
    return MAYBE_YES;
}

/* Lists the index keys in the shape from `length` up. It looks for each index if they are fewer than the keys, so that
 * popping a sparse array takes constant time. */
static Array *sparse_keys_from(Context *cx, const Array *a, uint32_t length) {
    const Shape *shape = a->object.shape;
    bool is_by_index = a->length - length < shape_slot_count(shape);
    Array *keys = array_new(cx, 0);
    for (uint32_t i = 0; i < (is_by_index ? a->length - length : shape_slot_count(shape)); i++) {
        PropertyKey key = is_by_index ? key_from_index(length + i) : shape_entry(shape, i)->key;
        if (key_is_index(key) && key_as_index(key) >= length && shape_find(shape, key) != SLOT_NOT_FOUND)
            CHECK_OR(NULL, array_push(cx, keys, (Value){key.bits}));
        CHECK_OR(NULL, context_poll(cx));
    }
    return keys;
}

/* Deletes the index keys in the shape from `*length` up, having first raised that above any that cannot be deleted. */
static bool truncate_sparse(Context *cx, Array *a, uint32_t *length) {
    Object *o = &a->object;
    Array *keys; /* removing a slot may move the others down, so they are listed first */
    TRY_OR(false, keys, sparse_keys_from(cx, a, *length));
    for (uint32_t i = 0; i < keys->length; i++) {
        PropertyKey key = {array_at(keys, i).bits};
        if (!(shape_entry(o->shape, (uint32_t)shape_find(o->shape, key))->attributes & ATTR_CONFIGURABLE))
            *length = MAX(*length, key_as_index(key) + 1);
        CHECK_OR(false, context_poll(cx));
    }
    for (uint32_t i = 0; i < keys->length; i++) {
        PropertyKey key = {array_at(keys, i).bits};
        if (key_as_index(key) >= *length) CHECK_OR(false, ordinary_delete(cx, o, key));
        CHECK_OR(false, context_poll(cx));
    }
    return true;
}

/* Shortens it to `length`, or as nearly as the properties that cannot be deleted allow. */
static bool truncate_towards(Context *cx, Array *a, uint32_t length) {
    Object *o = &a->object;
    for (uint32_t i = object_element_count(o); object_has_flag(o, OBJECT_ELEMENTS_SEALED) && i > length; i--) {
        if (!value_is_hole(o->elements[i - 1])) length = i;
    }
    if (shape_has(o->shape, SHAPE_HAS_INDEX_KEYS)) CHECK_OR(false, truncate_sparse(cx, a, &length));
    o->cell.count = MIN(o->cell.count, length);
    a->length = length;
    return object_trim_elements(cx, o);
}

/* A simple array stays so unless that would be mostly holes. */
static bool lengthen(Context *cx, Array *a, uint32_t length) {
    if (array_is_simple(cx, a) && length <= PREALLOCATION_LIMIT) return array_resize(cx, a, length);
    if (array_is_simple(cx, a)) CHECK_OR(false, object_extend_elements(cx, &a->object, length, 0));
    a->length = length;
    return true;
}

/* ArraySetLength: https://tc39.es/ecma262/#sec-arraysetlength */
static Maybe define_length(Context *cx, Array *a, Descriptor change) {
    int32_t bits = (int32_t)a->length;
    if (change.has_value) {
        double number;
        CHECK_OR(MAYBE_FAILED, value_to_int32(cx, change.value, &bits));    /* 3 */
        CHECK_OR(MAYBE_FAILED, value_to_number(cx, change.value, &number)); /* 4 */
        if (number != (uint32_t)bits) return FAIL(MAYBE_FAILED, throw_invalid_length(cx));
        change.value = value_from_int64((uint32_t)bits);
    }
    Descriptor current = describe_length(a);
    if (descriptor_is_compatible(cx, &change, &current) != MAYBE_YES) return refuse(cx, REFUSED_REDEFINITION);
    uint32_t wanted = (uint32_t)bits;
    CHECK_OR(MAYBE_FAILED, (wanted < a->length ? truncate_towards : lengthen)(cx, a, wanted));
    if (change.has_writable && !change.writable) a->object.cell.flags |= OBJECT_FIXED_LENGTH;
    return a->length == wanted ? MAYBE_YES : refuse(cx, REFUSED_DELETION);
}

static Maybe array_define(Context *cx, Object *o, PropertyKey key, const Descriptor *change) {
    Array *a = (Array *)o;
    if (!key_is_index(key)) return define_length(cx, a, *change);
    bool extends = key_as_index(key) >= a->length;
    if (extends && object_has_flag(o, OBJECT_FIXED_LENGTH)) return refuse(cx, REFUSED_NOT_EXTENSIBLE);
    Maybe defined = ordinary_define(cx, o, key, change);
    if (defined == MAYBE_YES && extends) a->length = key_as_index(key) + 1;
    return defined;
}

bool key_is_index_or_length(PropertyKey key) { return key_is_index(key) || key_is(key, KEY(length)); }

const ExoticMethods array_methods = {
    .get_own = array_get_own, .define = array_define, .intercepts = key_is_index_or_length};
