/* heap.h: one worker's tracing, non-moving heap. Only the worker calls these functions, unless one says otherwise. */
#pragma once

#include "base/safepoint.h"
#include "gc/cell.h"

typedef struct Heap Heap;
typedef struct HeapPool HeapPool; /* one per runtime: the blocks and the background sweeper */
typedef struct Marker Marker;

typedef enum { GC_MINOR, GC_MAJOR } GcKind;

/* What the heap needs to know of its cells. No callback may allocate in the heap or run script. */
typedef struct HeapClient {
    /* Marks what `cell` refers to. Not called for a cell whose kind is below `first_traced_kind`. */
    void (*trace)(Marker *marker, Cell *cell);
    uint8_t first_traced_kind;
    void (*trace_roots)(Marker *marker);
    /* Called in the last pause for each cell given to gc_defer_weak(), perhaps more than once. */
    void (*clear_weak)(Heap *heap, Cell *cell);
    /* Called in the last pause, after clear_weak, to prune weak tables outside the heap. */
    void (*marking_done)(Heap *heap, GcKind kind);
    /* The destructor of a cell from gc_alloc_finalized(). Other cells may already be gone. */
    void (*finalize)(Heap *heap, Cell *cell);
} HeapClient;

typedef struct HeapPoolOptions {
    bool no_concurrent_sweep;
    bool verify;     /* check the heap around every collection, and poison what is freed */
    unsigned stress; /* collect at every Nth allocation; 0 for never */
} HeapPoolOptions;

HeapPool *heap_pool_new(const HeapPoolOptions *options);
void heap_pool_free(HeapPool *pool);

struct Heap {
    const HeapClient *client;
    Safepoint *safepoint;
    /* The high end of the machine stack, which is scanned conservatively. NULL between jobs: collection is then exact.
     */
    const char *stack_base;
};

/* `heap` is zeroed. Takes no memory yet, and cannot fail. */
void heap_init(Heap *heap, HeapPool *pool, const HeapClient *client, Safepoint *safepoint);
/* Waits for the sweeper, finalizes every cell that needs it, dead or alive, and returns the blocks. */
void heap_destroy(Heap *heap);

enum { GC_SMALL_LIMIT = 1024 };

/* Every allocation may collect. A new cell is zeroed but for its kind, and needs no barrier until the next allocation.
 */

/* `size` is at most GC_SMALL_LIMIT. Never fails. */
Cell *gc_alloc(Heap *heap, uint8_t kind, size_t size);
/* Any size. NULL if the cap or the OS refuses, even after a full collection; INTERRUPT_MEMORY is then pending. */
Cell *gc_try_alloc(Heap *heap, uint8_t kind, size_t size);
/* As gc_alloc(), for a cell whose destructor runs exactly once, at some time after it dies. */
Cell *gc_alloc_finalized(Heap *heap, uint8_t kind, size_t size);

/* Call after storing any number of references into `owner`, before the next allocation: it will be traced again. */
void gc_barrier(Heap *heap, Cell *owner);
/* Use instead for one store into an owner that is too large to trace again: keeps `target` through the next collection.
 */
void gc_barrier_shade(Heap *heap, Cell *owner, Cell *target);
/* Keeps `target` through the next minor collection and any major one that is under way. */
void gc_shade(Heap *heap, Cell *target);
/* Whether a store into `owner` needs a barrier at all. */
bool gc_is_armed(const Cell *owner);

/* For HeapClient.trace and .trace_roots. Each accepts NULL, or a word that is 0 or no cell. */
void gc_mark(Marker *marker, const Cell *cell);
void gc_mark_word(Marker *marker, uint64_t word);
/* A long run may be marked later, in steps, so it must lie in a cell that has been marked. */
void gc_mark_words(Marker *marker, const uint64_t *words, size_t count);
/* Marks `value` if and when `key` is found alive. */
void gc_mark_ephemeron(Marker *marker, const Cell *key, uint64_t value);
/* Asks for HeapClient.clear_weak on the cell being traced. */
void gc_defer_weak(Marker *marker, Cell *cell);
Heap *marker_heap(const Marker *marker);
/* False in a minor collection, and when the verifier or a heap walk is tracing: change no cell then. */
bool marker_is_major(const Marker *marker);
/* For HeapClient.clear_weak and .marking_done. */
bool gc_is_alive(const Heap *heap, const Cell *cell);

void gc_collect(Heap *heap, GcKind kind);
/* Sweeps what is left, and runs the destructors of everything found dead. */
void gc_finish_sweeping(Heap *heap);
/* Runs the destructors that the sweepers have queued. INTERRUPT_COLLECTOR asks for this. */
void gc_run_finalizers(Heap *heap);
/* For a worker that stays idle: collects if that is worthwhile, and returns empty blocks and side tables. */
void gc_shrink(Heap *heap);

/* Off-heap memory that the heap's cells keep. It counts towards the cap, and towards the next collection. Never
 * collects. */
void gc_add_external(Heap *heap, size_t size);
/* Asks before taking `size` bytes off-heap, and adds them. May collect and run destructors; fails as gc_try_alloc()
 * does. */
MUST_USE bool gc_try_add_external(Heap *heap, size_t size);
void gc_remove_external(Heap *heap, size_t size);
/* 0 for none. */
void gc_set_cap(Heap *heap, size_t cap);
/* Serves INTERRUPT_MEMORY: collects fully, and returns false if the worker must end for want of memory. */
MUST_USE bool gc_relieve_pressure(Heap *heap);
