/* array.h: Array objects, which also serve C code as growable lists of values. */
#pragma once

#include "vm/object/object.h"

/* Its element count is at most its length. What lies beyond the count, up to the capacity, is not traced. */
struct Array {
    Object object;
    uint32_t length;
    uint32_t own_capacity;
    Value own_elements[];
};

/* The most elements that an object holds densely. */
enum { ELEMENTS_MAX = 1 << 28 };
/* The longest array that is given elements before it has values for them. A longer one may well stay sparse. */
enum { PREALLOCATION_LIMIT = 1 << 20 };

static inline Value value_from_array(const Array *a) { return value_from_object(&a->object); }
static inline Array *value_as_array(Value v) { return (Array *)value_as_object(v); }

/* Empty, with room for `capacity` elements. Cannot fail up to 100. */
Array *array_new(Context *cx, uint32_t capacity);
/* ArrayCreate: `length` holes, or a RangeError. A NULL `prototype` means the current realm's. */
Array *array_create(Context *cx, uint64_t length, Object *prototype);
/* Cannot fail up to 100. */
Array *array_from_values(Context *cx, const Value *values, uint32_t count);

/* Whether all its indexed properties are writable elements, its holes read as undefined, and it can grow. */
static inline bool array_has_plain_elements(const Context *cx, const Array *a) {
    return object_holes_are_undefined(cx, &a->object) &&
           !object_has_flag(&a->object, OBJECT_ELEMENTS_SEALED | OBJECT_FIXED_LENGTH) &&
           !shape_has(a->object.shape, SHAPE_NOT_EXTENSIBLE | SHAPE_HAS_INDEX_KEYS | SHAPE_PROTOTYPE);
}

/* Whether, besides, its elements reach to its length: a built-in may then work on `elements` directly, and call
 * barrier() after moving them, for as long as it runs no script. */
static inline bool array_is_simple(const Context *cx, const Array *a) {
    return object_element_count(&a->object) == a->length && array_has_plain_elements(cx, a);
}

/* A hint that about `expected` values are to be stored in `o`. If it is a long array that was made without elements,
 * and they would make it dense, it becomes simple at once. */
MUST_USE static inline bool array_expect_values(Context *cx, Object *o, uint64_t expected) {
    const Array *a = (Array *)o;
    if (object_kind(o) != KIND_ARRAY || LIKELY(object_element_count(o) == a->length)) return true;
    return !array_has_plain_elements(cx, a) ||
           !FAILED(object_extend_elements(cx, o, a->length, (uint32_t)MIN(expected, ELEMENTS_MAX)));
}

/* Gives it elements up to its length, however sparse, and moves its plain indexed properties there. */
MUST_USE bool array_make_dense(Context *cx, Array *a);

MUST_USE bool array_grow(Context *cx, Array *a, uint64_t extra);
/* Appends to an array whose element count is its length: a list, or a simple array. */
MUST_USE static inline bool array_push(Context *cx, Array *a, Value value) {
    uint32_t index = a->length;
    ASSERT(index == object_element_count(&a->object));
    if (UNLIKELY(index == object_element_capacity(&a->object)) && !array_grow(cx, a, 1)) return false;
    a->object.cell.count = a->length = index + 1;
    object_set_element(cx, &a->object, index, value);
    return true;
}
static inline Value array_at(const Array *a, uint32_t index) {
    ASSERT(index < object_element_count(&a->object));
    return a->object.elements[index];
}
static inline Value array_pop(Array *a) {
    Value last = array_at(a, a->length - 1);
    a->object.cell.count = --a->length;
    return last;
}
/* Sets the length of such an array; new elements are holes. */
MUST_USE bool array_resize(Context *cx, Array *a, uint64_t length);

/* Removes its first `count` elements, in constant time if it is long. */
void array_drop_front(Context *cx, Array *a, uint32_t count);
/* Puts `count` holes before its elements, in amortised time in proportion to `count`. */
MUST_USE bool array_add_front(Context *cx, Array *a, uint32_t count);

/* Whether ArraySpeciesCreate would run no script, and make an array of the current realm. */
bool array_species_is_usual(Context *cx, const Object *original);

bool key_is_index_or_length(PropertyKey key);
Maybe value_is_array(Context *cx, Value v); /* IsArray */
MUST_USE bool length_of_array_like(Context *cx, Object *o, uint64_t *length);
/* CreateListFromArrayLike: a new array without holes. */
Array *list_from_array_like(Context *cx, Value v);
