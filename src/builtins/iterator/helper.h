/* helper.h: Iterator Helper objects: generators whose bodies are C functions that give one value per call.
 * https://tc39.es/ecma262/#sec-iterator-helper-objects */
#pragma once

#include "builtins/builtin.h"

typedef enum { HELPER_START, HELPER_YIELDED, HELPER_RUNNING, HELPER_DONE } HelperState;

typedef struct IteratorHelper IteratorHelper;
/* The next value, or a hole at the end. */
typedef Value HelperStep(Context *cx, IteratorHelper *helper);

/* return() closes `inner`, then `source`, then those `zipped`: each that is not done. */
struct IteratorHelper {
    Object object;
    Iterator source, inner;
    Value argument;
    Array *list, *zipped; /* the second holds Iterators, three values each */
    HelperStep *step;
    int64_t counter;
    double limit;
    int variant;
    HelperState state;
};

/* With no iterator open. */
IteratorHelper *helper_new(Context *cx, HelperStep *step);

/* GetIteratorFlattenable, for an object or a string. */
MUST_USE bool iterator_open_flattenable(Context *cx, Value v, Iterator *out);
/* `this` as an iterator that can be closed, but whose `next` has not been read. */
MUST_USE bool this_unopened_iterator(Context *cx, Args args, Iterator *out);
/* Opens `this`, or closes it and throws if the first argument is not callable. */
MUST_USE bool this_iterator_with_callback(Context *cx, Args args, Iterator *out);

/* IteratorCloseAll on a `zipped` list, after a normal completion or a failure as `succeeded` says. Gives the same. */
MUST_USE bool iterators_close_all(Context *cx, Array *zipped, bool succeeded);

/* helper.c */
NativeCall iterator_map, iterator_filter, iterator_flat_map, iterator_take, iterator_drop, iterator_chunks,
    iterator_windows, iterator_concat;
/* zip.c */
NativeCall iterator_zip, iterator_zip_keyed;
