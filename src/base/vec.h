/* vec.h: a growable array on the C heap. A zeroed one is empty. */
#pragma once

#include "base/memory.h"

#define VEC(Type)               \
    struct {                    \
        Type *items;            \
        size_t count, capacity; \
    }

/* Both yield false, leaving the array as it was, when memory runs out. */
#define VEC_RESERVE(vec, extra)                   \
    ((vec)->capacity - (vec)->count >= (extra) || \
     vec_grow((void **)&(vec)->items, &(vec)->capacity, (vec)->count + (extra), sizeof *(vec)->items))
#define VEC_PUSH(vec, ...) (VEC_RESERVE(vec, 1) ? ((vec)->items[(vec)->count++] = (__VA_ARGS__), true) : false)
#define VEC_FREE(vec) (mem_free((vec)->items), (vec)->items = NULL, (vec)->count = (vec)->capacity = 0)

MUST_USE bool vec_grow(void **items, size_t *capacity, size_t needed, size_t item_size);
