/* methods.h: the natives in Array's tables, by the file that defines them. */
#pragma once

#include "builtins/array/array_like.h"

/* edit.c */
NativeCall array_builtin_push, array_builtin_pop, array_shift, array_unshift, array_splice, array_reverse, array_fill,
    array_copy_within;

/* copy.c */
NativeCall array_concat, array_slice, array_flat, array_flat_map, array_to_reversed, array_to_spliced, array_with;
/* The range that splice() and toSpliced() take out, and how many arguments go in its place. */
typedef struct Splice {
    uint64_t start, removed;
    uint32_t inserted;
} Splice;
MUST_USE bool splice_from_args(Context *cx, Args args, uint64_t length, Splice *out);

/* search.c. The variant of array_find is a set of FindFlag, and that of array_reduce a Direction. */
typedef enum { FIND_INDEX = 1 << 0, FIND_LAST = 1 << 1 } FindFlag;
typedef enum { DIRECTION_UP, DIRECTION_DOWN } Direction;
NativeCall array_builtin_at, array_includes, array_index_of, array_last_index_of, array_find, array_every, array_some,
    array_for_each, array_map, array_filter, array_reduce;

/* sort.c */
NativeCall array_sort, array_to_sorted;

/* from_async.c */
NativeCall array_from_async;
