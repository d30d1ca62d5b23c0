/* array_like.h: reading, writing and making objects that have a length, and the algorithms that typed arrays can share.
 * Each access to an element polls, so the loops around them need not. */
#pragma once

#include "builtins/builtin.h"

#define ARRAY_LIKE_MAX_LENGTH (((uint64_t)1 << 53) - 1)

typedef struct ArrayLike {
    Object *object;
    uint64_t length; /* as it was first read */
} ArrayLike;

static inline Value value_from_index(uint64_t index) { return value_from_int64((int64_t)index); }

/* `o` if it is a simple array that still has this length; otherwise NULL. */
static inline Array *simple_array_of(const Context *cx, Object *o, uint64_t length) {
    Array *a = (Array *)o;
    return object_kind(o) == KIND_ARRAY && a->length == length && array_is_simple(cx, a) ? a : NULL;
}

MUST_USE bool this_array_like_slow(Context *cx, Args args, ArrayLike *out);
/* ToObject and LengthOfArrayLike, of `this`. */
MUST_USE static inline bool this_array_like(Context *cx, Args args, ArrayLike *out) {
    if (UNLIKELY(!value_is_kind(args_this(args), KIND_ARRAY))) return this_array_like_slow(cx, args, out);
    *out = (ArrayLike){value_as_object(args_this(args)), value_as_array(args_this(args))->length};
    return true;
}

Value element_find_slow(Context *cx, Object *o, uint64_t index);
/* HasProperty, then Get: a hole if it is absent. */
static inline Value element_find(Context *cx, Object *o, uint64_t index) {
    CHECK(context_poll(cx));
    Value element = object_peek_element(o, index);
    return LIKELY(!value_is_hole(element)) ? element : element_find_slow(cx, o, index);
}

static inline Value element_get(Context *cx, Object *o, uint64_t index) {
    CHECK(context_poll(cx));
    Value element = object_peek_element(o, index);
    return LIKELY(!value_is_hole(element)) ? element : object_get_index(cx, o, index);
}

/* Set, or DeletePropertyOrThrow for a hole. */
MUST_USE bool element_put(Context *cx, Object *o, uint64_t index, Value value);
/* CreateDataPropertyOrThrow. */
MUST_USE bool element_create(Context *cx, Object *o, uint64_t index, Value value);
/* Creates elements of `to`, from `start` on, for those that `from` has in a range. */
MUST_USE bool elements_copy(Context *cx, Object *to, uint64_t start, Object *from, uint64_t from_start, uint64_t count);
MUST_USE bool array_like_set_length(Context *cx, Object *o, uint64_t length);
/* ArraySpeciesCreate. */
Object *array_species_create(Context *cx, Object *original, uint64_t length);
/* What `from` and `of` fill: a new `constructor`, or an Array if that is none. `length` is NULL if it is not known. */
Object *array_construct_from(Context *cx, Value constructor, const uint64_t *length);

/* join(), or with two `locale_arguments`, toLocaleString(). One that is already being joined gives the empty string. */
Value array_like_join(Context *cx, ArrayLike items, String *separator, const Value *locale_arguments);
/* Sorts a list that has no holes and that no script can reach, stably. `comparator` is callable or undefined. */
MUST_USE bool list_sort(Context *cx, Array *list, Value comparator);
