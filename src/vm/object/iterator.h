/* iterator.h: the iteration protocol, for C code and the interpreter alike. */
#pragma once

#include "vm/object/object.h"

/* An Iterator Record, laid out as three registers. Over an unmodified array, `object` is the array and `next` an index.
 */
typedef struct Iterator {
    Value object, next, done;
} Iterator;

static inline bool iterator_is_indexed(const Iterator *iterator) { return value_is_int(iterator->next); }

/* GetIterator, for a caller that uses only the functions below. */
MUST_USE bool iterator_open(Context *cx, Value iterable, Iterator *out);
/* GetIterator, GetIteratorFromMethod and GetIteratorDirect: `object` and `next` are the real ones. */
MUST_USE bool iterator_open_sync(Context *cx, Value iterable, Iterator *out);
MUST_USE bool iterator_open_with(Context *cx, Value iterable, Value method, Iterator *out);
MUST_USE bool iterator_open_direct(Context *cx, Value iterator, Iterator *out);
/* GetIterator(async); and CreateAsyncFromSyncIterator, in place, on an iterator whose fields are the real ones. */
MUST_USE bool iterator_open_async(Context *cx, Value iterable, Iterator *out);
MUST_USE bool iterator_make_async(Context *cx, Iterator *iterator);

/* IteratorStepValue: the value, or a hole at the end. Polls. */
Value iterator_step(Context *cx, Iterator *iterator);
/* IteratorStep: MAYBE_NO at the end. The value is not read. */
Maybe iterator_skip(Context *cx, Iterator *iterator);
/* The value in a result object, or a hole if it says done. */
Value iterator_unpack(Context *cx, Value result);
/* IteratorClose after a normal completion. Does nothing if it is done. */
MUST_USE bool iterator_close(Context *cx, Iterator *iterator);
/* The same, ignoring errors. Fails only when scripts are being stopped. */
MUST_USE bool iterator_close_quietly(Context *cx, Iterator *iterator);
MUST_USE bool iterator_check_result(Context *cx, Value result);
/* IteratorClose after a failure, which it keeps. Does nothing if it is done. Returns VALUE_EXCEPTION. */
Value iterator_abort(Context *cx, Iterator *iterator);

/* Appends all that `iterable` gives to a list. */
MUST_USE bool iterable_append_to(Context *cx, Value iterable, Array *list);
/* Whether iterating `v` would just read the elements of an Array, with no script run to get the iterator. */
bool iterable_is_plain_array(Context *cx, Value v);
/* CreateIterResultObject. Does not fail. */
Value iterator_result_new(Context *cx, Value value, bool done);

typedef enum { ITERATE_KEYS, ITERATE_VALUES, ITERATE_ENTRIES } IterationKind;

typedef struct ArrayIterator {
    Object object;
    Object *target; /* NULL once it has ended */
    uint64_t index;
    IterationKind kind;
} ArrayIterator;

Object *array_iterator_new(Context *cx, Object *target, IterationKind kind);

typedef struct AsyncFromSyncIterator {
    Object object;
    Value iterator, next;
} AsyncFromSyncIterator;
