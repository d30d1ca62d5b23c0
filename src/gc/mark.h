/* mark.h: the steps of marking, for the code that schedules them. Private to the collector. */
#pragma once

#include "gc/pool.h"

typedef struct WordRun {
    const uint64_t *words;
    size_t count, stride;
} WordRun;

/* A Marker with no `live_mask` is the first member of one of these, and reports edges instead of marking. */
typedef struct VisitingMarker {
    Marker marker;
    EdgeVisitor *visitor;
} VisitingMarker;

/* Changes the colour, so that every cell is unmarked. Everything is swept. */
void mark_flip(Marker *marker);
/* Marks the roots and the machine stack, and queues what the barrier has disarmed. */
void mark_roots(Marker *marker);
/* Traces about `budget` bytes. Returns true if nothing is left to trace. */
bool mark_drain(Marker *marker, size_t budget);
/* Ends the last pause: everything alive is marked. */
void mark_clear_weak(Marker *marker, GcKind kind);
void marker_free_tables(Marker *marker);

/* Marks whatever the machine stack and the registers might point into. */
void mark_machine_stack(Marker *marker);
/* The allocated cell that contains `address`, if any. With `young_only`, it may miss old ones, and is safe while blocks
 * are unswept. Otherwise everything must be swept. */
Cell *heap_find_cell(Heap *heap, uintptr_t address, bool young_only);

/* Aborts with a description if gc_verify() fails, or if `after_marking` and a marked cell refers to an unmarked one. */
void verify_or_panic(Heap *heap, bool after_marking);
