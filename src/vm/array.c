/* array.c: Array exotic objects. https://tc39.es/ecma262/#sec-array-exotic-objects */
#include "vm/array.h"

#include "vm/convert.h"
#include "vm/error.h"
#include "vm/function.h"
#include "vm/proxy.h"
#include "vm/realm.h"

enum {
    OWN_ELEMENTS_LIMIT = 15,       /* more would be dead weight once the array has outgrown them */
    PREALLOCATION_LIMIT = 1 << 25, /* a longer `new Array(n)` starts without elements */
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
    enum { PIECE = 1 << 16 };
    if (length > a->length) CHECK_OR(false, array_grow(cx, a, length - a->length));
    for (uint64_t start = a->length; start < length; start += PIECE) {
        for (uint64_t i = start, end = MIN(length, start + PIECE); i < end; i++) a->object.elements[i] = VALUE_HOLE;
        if (start + PIECE < length) CHECK_OR(false, context_poll(cx));
    }
    a->object.cell.count = a->length = (uint32_t)length;
    return true;
}

void array_drop_front(Context *cx, Array *a, uint32_t count) {
    Object *o = &a->object;
    if (count == 0) return;
    uint32_t left = a->length - count;
    size_t moved = object_has_flag(o, OBJECT_ELEMENTS_IN_VECTOR)
                       ? (size_t)(o->elements - object_element_vector(o)->items) + count
                       : SIZE_MAX;
    if (left > 16 && moved < 1u << 24) {
        uint64_t capacity = object_element_capacity(o) - count;
        o->elements += count;
        o->elements[-1].bits = capacity << 32 | moved << 8 | ELEMENTS_MOVED;
    } else {
        memmove(o->elements, o->elements + count, left * sizeof(Value));
        barrier(cx, &o->cell);
    }
    o->cell.count = a->length = left;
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

/* The least length, from `length` up, that keeps every property that cannot be deleted. */
static uint32_t deletable_down_to(const Object *o, uint32_t length) {
    for (uint32_t i = object_element_count(o); object_has_flag(o, OBJECT_ELEMENTS_SEALED) && i > length; i--) {
        if (!value_is_hole(o->elements[i - 1])) length = i;
    }
    for (uint32_t i = 0; shape_has(o->shape, SHAPE_HAS_INDEX_KEYS) && i < shape_slot_count(o->shape); i++) {
        const PropertyEntry *entry = shape_entry(o->shape, i);
        if (key_is_index(entry->key) && !(entry->attributes & ATTR_CONFIGURABLE))
            length = MAX(length, key_as_index(entry->key) + 1);
    }
    return length;
}

static bool truncate_to(Context *cx, Array *a, uint32_t length) {
    Object *o = &a->object;
    if (shape_has(o->shape, SHAPE_HAS_INDEX_KEYS)) {
        /* Removing a slot may move the others down, so the doomed keys are listed first. */
        Array *doomed = array_new(cx, 0);
        for (uint32_t i = 0; i < shape_slot_count(o->shape); i++) {
            PropertyKey key = shape_entry(o->shape, i)->key;
            if (key_is_index(key) && key_as_index(key) >= length)
                CHECK_OR(false, array_push(cx, doomed, (Value){key.bits}));
        }
        for (uint32_t i = 0; i < doomed->length; i++)
            CHECK_OR(false, ordinary_delete(cx, o, (PropertyKey){array_at(doomed, i).bits}));
    }
    o->cell.count = MIN(o->cell.count, length);
    a->length = length;
    if (length == 0 && object_element_capacity(o) > 1024) {
        o->cell.flags &= ~OBJECT_ELEMENTS_IN_VECTOR;
        o->elements = a->own_elements;
    }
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
    uint32_t wanted = (uint32_t)bits, length = wanted;
    if (wanted < a->length) {
        length = deletable_down_to(&a->object, wanted);
        CHECK_OR(MAYBE_FAILED, truncate_to(cx, a, length));
    } else if (wanted <= PREALLOCATION_LIMIT && array_is_simple(cx, a)) {
        CHECK_OR(MAYBE_FAILED, array_resize(cx, a, wanted));
    }
    a->length = length;
    if (change.has_writable && !change.writable) a->object.cell.flags |= OBJECT_FIXED_LENGTH;
    return length == wanted ? MAYBE_YES : refuse(cx, REFUSED_DELETION);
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
