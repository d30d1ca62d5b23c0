/* heap.h: one worker's tracing, non-moving heap. Only the worker calls these functions, unless one says otherwise. */
#pragma once

#include "base/list.h"
#include "base/safepoint.h"
#include "base/vec.h"
#include "gc/cell.h"
#include "gc/layout.h"

typedef struct Heap Heap;
typedef struct HeapPool HeapPool; /* one per runtime: the blocks and the background sweeper */
typedef struct Marker Marker;

typedef enum { GC_MINOR, GC_MAJOR } GcKind;

#define HEAP_LARGE_SIZE (2 * MIB)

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
    /* Optional. Called once, when the heap first holds HEAP_LARGE_SIZE. */
    void (*grew_large)(Heap *heap);
    /* Optional. The OS has refused `size` bytes, even after a full collection. It may wait for others to give memory
     * back, and returns whether to try again. */
    bool (*await_memory)(Heap *heap, size_t size);
    /* Optional. Between two steps of a collection that the cap has forced: may let others run, but not use the heap. */
    void (*share_time)(Heap *heap);
} HeapClient;

typedef struct HeapPoolOptions {
    bool no_concurrent_sweep;
    bool verify;     /* check the heap around every collection, and poison what is freed */
    unsigned stress; /* collect at every Nth allocation; 0 for never */
} HeapPoolOptions;

/* NULL if the OS refuses. */
HeapPool *heap_pool_new(const HeapPoolOptions *options);
void heap_pool_free(HeapPool *pool);
/* Gives back what its free pages take from `ulimit -d`, for `malloc` and stacks to use. Returns whether there was any.
 * For any thread. */
bool heap_pool_retire(HeapPool *pool);

typedef enum { HEAP_FAILURE_NONE, HEAP_FAILURE_CAP, HEAP_FAILURE_OS } HeapFailure;

/* Where cells are being bump-allocated: [cursor, limit) is zeroed, and [limit, end) is free but not yet zeroed. */
typedef struct Region {
    char *cursor, *limit, *end;
    struct Hole *holes; /* the rest of the same block's */
} Region;

struct Marker {
    Heap *heap;
    /* A cell with one of these gc_state bits needs no marking. It is 0 in a visitor, which sees every edge. */
    uint8_t live_mask;
    uint8_t colour;
    uint8_t first_traced_kind;
    bool major;
    bool overflowed;      /* a marked cell is neither armed nor queued: only a walk of the heap finds it */
    bool weak_overflowed; /* some cells have GC_STATE_WEAK */
    bool borrowed_stack;  /* `stack` is on the machine stack and cannot grow */
    size_t marked_bytes;  /* since the last collection ended, or this major one began */
    size_t work;          /* the same, with what was traced again */
    VEC(Cell *) stack;
    VEC(Cell *) dirty; /* disarmed by the barrier */
    VEC(Cell *) weak;
    VEC(struct WordRun) runs;
    struct Ephemerons *ephemerons;
    size_t ephemeron_charge; /* the part of Heap.external that stands for that table */
};

/* Called before each small allocation, and may itself allocate. The new cell is stored where it says, unless NULL. */
typedef Cell **CellWatcher(Heap *heap, uint8_t kind);

/* The client may set `stack_base`, and read `client` and `safepoint`. A heap must not move. */
struct Heap {
    Region small;
    const HeapClient *client;
    Safepoint *safepoint;
    /* The high end of the machine stack, which is scanned conservatively. NULL between jobs: collection is then exact.
     */
    const char *stack_base;

    HeapPool *pool;
    Marker marker;
    Region medium; /* for cells that would make `small` skip many holes */

    /* Each block is on one of these lists, or with the sweeper. */
    Link young;     /* allocated in since the last collection */
    Link unswept;   /* holds no young cell, so whatever is unmarked is dead */
    Link available; /* swept, with holes worth using */
    Link empty;
    Link full;
    Link huge;
    struct SweepJob *sweep_job; /* while the background sweeper has blocks of this heap */
    struct Block *doomed;       /* a queue of blocks in which destructors are to run */

    size_t old_bytes;      /* marked by the last major collection, or since */
    size_t young_bytes;    /* handed to the allocator since the last collection */
    size_t empty_bytes;    /* on `empty` */
    size_t nursery_bytes;  /* `young_bytes` between minor collections */
    size_t next_step;      /* the value of `young_bytes` at which the collector next has work */
    size_t last_step;      /* its value at the last marking step */
    size_t major_at;       /* the value of `old_bytes` at which a major collection is due */
    size_t since_shrink;   /* allocated before the last collection, and after the last one that gc_shrink() ran */
    size_t external_floor; /* the least that `external` has been since the last major collection */
    size_t external_young; /* added since the last collection */
    size_t cap, cap_alarm; /* INTERRUPT_MEMORY is raised above `cap_alarm` */
    size_t finalized_count;
    unsigned stress, stress_clock;
    uint64_t total_pause; /* in nanoseconds; the client may read it */
    CellWatcher *watcher;
    uint8_t rescans;   /* of the roots, in this major collection */
    bool is_shrinking; /* gc_shrink_step() began the collection that is under way */
    bool manual;       /* no automatic collection */
    bool is_large;     /* HeapClient.grew_large has been called */
    bool refused;      /* an allocation has failed */
    bool on_reserve;   /* an allocation was served from the pool's reserve */

    /* Any thread reads these. */
    atomic_size_t used, external, held;
    _Atomic(uint64_t) minor_count, major_count, longest_pause;
    _Atomic(HeapFailure) failure;
};

/* `heap` is zeroed. Takes no memory yet, and cannot fail. */
void heap_init(Heap *heap, HeapPool *pool, const HeapClient *client, Safepoint *safepoint);
/* Waits for the sweeper, finalizes every cell that needs it, dead or alive, and returns the blocks. */
void heap_destroy(Heap *heap);

enum { GC_SMALL_LIMIT = 4096 }; /* one page of the reserve */

/* Every allocation may collect. A new cell is zeroed but for its kind, and needs no barrier until the next allocation.
 */

/* `size` is at most GC_SMALL_LIMIT. Never fails. */
static ALWAYS_INLINE Cell *gc_alloc(Heap *heap, uint8_t kind, size_t size);
/* Any size. NULL if the cap or the OS refuses, even after a full collection; INTERRUPT_MEMORY is then pending. */
Cell *gc_try_alloc(Heap *heap, uint8_t kind, size_t size);
/* As gc_alloc(), for a cell whose destructor runs exactly once, at some time after it dies. */
Cell *gc_alloc_finalized(Heap *heap, uint8_t kind, size_t size);

/* Call after storing any number of references into `owner`, before the next allocation: it will be traced again. */
static inline void gc_barrier(Heap *heap, Cell *owner);
/* Use instead for one store into an owner that is too large to trace again: keeps `target` through the next collection.
 */
static inline void gc_barrier_shade(Heap *heap, Cell *owner, Cell *target);
/* Keeps `target` through the next minor collection and any major one that is under way. */
static inline void gc_shade(Heap *heap, Cell *target);
/* Whether a store into `owner` needs a barrier at all. */
static inline bool gc_is_armed(const Cell *owner);

/* For HeapClient.trace and .trace_roots. Each accepts NULL, or a word that is 0 or no cell. */
static inline void gc_mark(Marker *marker, const Cell *cell);
static inline void gc_mark_word(Marker *marker, uint64_t word);
/* A long run may be marked later, in steps, so it must lie in a cell that has been marked, and that part of the
 * cell must never be reused for anything but words. */
static inline void gc_mark_words(Marker *marker, const uint64_t *words, size_t count);
/* The same, for the first word of each of `count` records that are `stride` words long. */
static inline void gc_mark_records(Marker *marker, const uint64_t *words, size_t count, size_t stride);
/* In a major collection: marks the cell, if there is one, that an arbitrary word points into. */
void gc_mark_address(Marker *marker, uintptr_t word);
/* Marks `value` if and when `key` is found alive. */
void gc_mark_ephemeron(Marker *marker, const Cell *key, uint64_t value);
/* Asks for HeapClient.clear_weak on the cell being traced. */
void gc_defer_weak(Marker *marker, Cell *cell);
static inline Heap *marker_heap(const Marker *marker);
/* False in a minor collection, and when the verifier or a heap walk is tracing: change no cell then. */
static inline bool marker_is_major(const Marker *marker);
/* For HeapClient.clear_weak and .marking_done. */
static inline bool gc_is_alive(const Heap *heap, const Cell *cell);

void gc_collect(Heap *heap, GcKind kind);
/* Sweeps what is left, and runs the destructors of everything found dead. */
void gc_finish_sweeping(Heap *heap);
/* Runs the destructors that the sweepers have queued. INTERRUPT_COLLECTOR asks for this. */
void gc_run_finalizers(Heap *heap);
/* Takes one step if marking has fallen far behind allocation. INTERRUPT_COLLECTOR asks for this too, and is raised
 * again if it returns false. */
bool gc_catch_up(Heap *heap);
/* For a worker that stays idle: collects if that is worthwhile, and returns empty blocks and side tables. */
void gc_shrink(Heap *heap);
bool gc_shrink_would_collect(const Heap *heap);
/* Does a little of that collection. Returns true if none of it is left. */
bool gc_shrink_step(Heap *heap);

/* Off-heap memory that the heap's cells keep. It counts towards the cap, and towards the next collection. Never
 * collects. */
void gc_add_external(Heap *heap, size_t size);
/* Asks before taking `size` bytes off-heap, and adds them. May collect and run destructors; fails as gc_try_alloc()
 * does. */
MUST_USE bool gc_try_add_external(Heap *heap, size_t size);
/* The same, for memory that is soon to be removed again, and so is no reason to collect unless it does not fit. */
MUST_USE bool gc_try_add_scratch(Heap *heap, size_t size);
/* Callable from any thread. */
void gc_remove_external(Heap *heap, size_t size);
/* Whether `size` more bytes fit under the cap as it is. For allocations that only save memory later, such as a smaller
 * copy of something: they are not worth ending the worker for. */
bool gc_has_room(const Heap *heap, size_t size);
/* For when the OS has refused `size` bytes off-heap: collects fully, and returns whether to try again. `*has_collected`
 * is false at the first refusal. */
MUST_USE bool gc_recover_from_refusal(Heap *heap, size_t size, bool *has_collected);
/* 0 for none. */
void gc_set_cap(Heap *heap, size_t cap);
/* Serves INTERRUPT_MEMORY: collects fully, and returns false if the worker must end for want of memory: it is
 * still over its cap, the OS still refuses, or a gc_try_ function has failed since the last call. */
MUST_USE bool gc_relieve_pressure(Heap *heap);

/* Whether an arbitrary word points into this heap's pages. */
bool gc_contains(Heap *heap, uintptr_t address);
/* The cell that starts at an address in a cell that is alive; NULL if that is further in. */
Cell *gc_cell_at(Heap *heap, uintptr_t address);
/* Whether a cell is static or lies in this heap, for telling of a mistake. It may be in another heap. */
bool gc_owns(Heap *heap, const Cell *cell);

/* The space that a cell takes, which is at least what was asked for. All of it may be used. */
size_t gc_cell_size(const Cell *cell);

/* Gives back the pages beyond the first `size` bytes of a cell that holds no reference. Returns false, having done
 * nothing, if the cell has no pages of its own, or the background sweeper may be looking at them. */
bool gc_try_truncate(Heap *heap, Cell *cell, size_t size);

/* NULL for none. While there is one, every allocation takes the slow path. */
void gc_set_watcher(Heap *heap, CellWatcher *watcher);

/* ---- Statistics, for any thread ---- */

typedef struct HeapUsage {
    size_t used; /* by cells, including those that have died since they were last examined */
    size_t external;
    size_t held; /* in blocks */
    uint64_t minor_collections, major_collections;
    uint64_t longest_pause; /* in nanoseconds */
    HeapFailure last_failure;
} HeapUsage;

typedef struct HeapPoolUsage {
    size_t reserved;                           /* address space */
    size_t committed;                          /* accessible */
    size_t in_use;                             /* held by heaps */
    size_t cached;                             /* free, and not yet given back to the kernel */
    uint64_t swept_concurrently, swept_lazily; /* in blocks */
} HeapPoolUsage;

HeapUsage heap_usage(const Heap *heap);
HeapPoolUsage heap_pool_usage(HeapPool *pool);

/* ---- Walks. Embed the visitor, and recover its owner with CONTAINER_OF. It must not allocate in the heap. ---- */

typedef struct CellVisitor {
    void (*visit)(struct CellVisitor *self, Cell *cell);
} CellVisitor;

typedef enum { EDGE_STRONG, EDGE_EPHEMERON_KEY, EDGE_EPHEMERON_VALUE } EdgeKind;

typedef struct EdgeVisitor {
    void (*visit)(struct EdgeVisitor *self, Cell *target, EdgeKind kind);
} EdgeVisitor;

typedef struct WordVisitor {
    void (*visit)(struct WordVisitor *self, uintptr_t word);
} WordVisitor;

/* Reports each word of the machine stack, and each register, that might be an address. */
void gc_visit_stack_words(Heap *heap, WordVisitor *visitor);
/* Visits every cell not yet found dead. Collect first to see only the reachable ones. */
void gc_visit_cells(Heap *heap, CellVisitor *visitor);
/* Reports what HeapClient.trace marks, static cells included. */
void gc_visit_edges(Heap *heap, Cell *cell, EdgeVisitor *visitor);
/* Reports what HeapClient.trace_roots marks. */
void gc_visit_roots(Heap *heap, EdgeVisitor *visitor);
/* Reports each cell that a word of the machine stack might point into. */
void gc_visit_machine_stack(Heap *heap, EdgeVisitor *visitor);

/* ---- Hooks for tests ---- */

/* Looks for dangling edges and missed barriers. Returns false, and describes the first in `message`, if it finds one.
 */
MUST_USE bool gc_verify(Heap *heap, char *message, size_t message_size);
/* While held, the background sweeper claims nothing. Any thread may call this; holding waits for claimed blocks. */
void heap_pool_hold_sweeper(HeapPool *pool, bool held);
/* When off, allocation collects only if the cap or the OS would otherwise refuse it. */
void gc_set_automatic(Heap *heap, bool automatic);
/* Begins an incremental major collection, unless one is under way. */
void gc_start_marking(Heap *heap);
/* Marks about `bytes` of cells. Returns true if no collection is under way any more. */
bool gc_step_marking(Heap *heap, size_t bytes);
void gc_finish_marking(Heap *heap);
static inline bool gc_is_marking(const Heap *heap) { return heap->marker.major; }

/* ---- The fast paths ---- */

Cell *gc_alloc_slow(Heap *heap, uint8_t kind, size_t size);
void gc_barrier_slow(Heap *heap, Cell *owner);
void gc_mark_slow(Marker *marker, Cell *cell);
void gc_mark_long_run(Marker *marker, const uint64_t *words, size_t count, size_t stride);

enum { GC_SHORT_RUN = 256 };

static ALWAYS_INLINE Cell *gc_alloc(Heap *heap, uint8_t kind, size_t size) {
    ASSERT(size != 0 && size <= GC_SMALL_LIMIT);
    size = align_up(size, CELL_ALIGNMENT);
    char *address = heap->small.cursor;
    if (UNLIKELY((uintptr_t)address + size > (uintptr_t)heap->small.limit)) return gc_alloc_slow(heap, kind, size);
    heap->small.cursor = address + size;
    return cell_place(address, kind, size);
}

static inline bool gc_is_armed(const Cell *owner) { return (owner->gc_state & GC_STATE_ARMED) != 0; }

static inline void gc_barrier(Heap *heap, Cell *owner) {
    if (UNLIKELY(gc_is_armed(owner))) gc_barrier_slow(heap, owner);
}

static inline void gc_mark(Marker *marker, const Cell *cell) {
    if (cell && !(cell->gc_state & marker->live_mask)) gc_mark_slow(marker, (Cell *)cell);
}

static inline void gc_mark_word(Marker *marker, uint64_t word) {
    if (word_is_cell(word)) gc_mark(marker, word_as_cell(word));
}

static inline void gc_mark_records(Marker *marker, const uint64_t *words, size_t count, size_t stride) {
    if (UNLIKELY(count > GC_SHORT_RUN)) {
        gc_mark_long_run(marker, words, count, stride);
        return;
    }
    for (size_t i = 0; i < count; i++) gc_mark_word(marker, words[i * stride]);
}

static inline void gc_mark_words(Marker *marker, const uint64_t *words, size_t count) {
    gc_mark_records(marker, words, count, 1);
}

static inline void gc_shade(Heap *heap, Cell *target) { gc_mark(&heap->marker, target); }

static inline void gc_barrier_shade(Heap *heap, Cell *owner, Cell *target) {
    /* An owner that still has the last major collection's colour will be traced in full, if it is alive. */
    if (gc_is_armed(owner) && (owner->gc_state & heap->marker.colour)) gc_shade(heap, target);
}

static inline Heap *marker_heap(const Marker *marker) { return marker->heap; }
static inline bool marker_is_major(const Marker *marker) { return marker->major; }

static inline bool gc_is_alive(const Heap *heap, const Cell *cell) {
    return cell && (cell->gc_state & heap->marker.live_mask) != 0;
}
