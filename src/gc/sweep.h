/* sweep.h: turns what marking left unmarked into holes. Private to the collector. None of this runs a destructor. */
#pragma once

#include "gc/pool.h"

/* A swept mixed block with a hole of `size` bytes, on no list; or NULL if the heap must grow. */
Block *sweep_find_block(Heap *heap, size_t size);
/* Sweeps up to `count` blocks. Returns true if none is left to claim. */
bool sweep_some(Heap *heap, size_t count);
/* Sweeps the blocks that the background sweeper does not have. */
void sweep_local(Heap *heap);
/* Leaves every block swept and on one of the heap's lists. */
void sweep_all(Heap *heap);
/* Gives up to about `size` bytes of empty blocks back to the pool. */
void sweep_release_empty(Heap *heap, size_t size);
/* Gives back the free pages of blocks that are partly in use. Everything is swept. */
void sweep_trim_blocks(Heap *heap);
/* Called when marking has ended: every block that may hold dead cells becomes unswept. */
void sweep_begin(Heap *heap, GcKind kind);

void sweeper_stop(HeapPool *pool);

static inline Hole hole_read(Hole *hole) {
    UNPOISON(hole, sizeof *hole);
    Hole copy = *hole;
    POISON(hole, sizeof *hole);
    return copy;
}

static inline void hole_write(Hole *hole, Hole *next, size_t size) {
    UNPOISON(hole, sizeof *hole);
    *hole = (Hole){next, size};
    POISON(hole, sizeof *hole);
}
