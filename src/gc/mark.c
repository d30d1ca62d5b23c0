/* mark.c: finds what is alive.
 *
 * A cell is white without the current colour, grey with it, and black once it is also armed; a leaf is never armed.
 * Invariants:
 *  - No black cell refers to a white one, except through a queued WordRun or a pending ephemeron. The barrier keeps
 *    this by making the owner grey again, or the target grey. Between collections, white means young.
 *  - Every grey cell that is no leaf is on `stack` or `dirty`, unless `overflowed` is set.
 *  - No table needs to grow for marking to be correct. */
#include "gc/mark.h"

#define KEPT_TABLE_BYTES (64 * KIB)
enum { BORROWED_STACK_SIZE = 256 };

/* ---- Ephemerons whose keys are not yet marked: a chained hash table, so each is looked at twice at most. ---- */

typedef struct Ephemeron {
    const Cell *key;
    Cell *value;
    uint32_t next; /* in the same bucket, counting from 1 */
} Ephemeron;

/* One bucket per key, so that a key with many values slows no other. */
typedef struct Ephemerons {
    VEC(Ephemeron) entries;
    uint32_t *buckets; /* open addressing; each is 0 or the latest entry of a key, counting from 1 */
    size_t bucket_count, key_count;
    size_t resolved_count; /* entries whose keys turned out to be alive */
} Ephemerons;

/* What an entry costs at most: itself, and its buckets while they are being doubled. */
#define EPHEMERON_COST (sizeof(Ephemeron) + 6 * sizeof(uint32_t))

/* The table lasts for one collection, but the next will need it again for the keys that are alive. So that much of it
 * stays charged in between, and a heap cannot fill its cap and then need as much again to be marked. */
static void ephemerons_set_charge(Marker *marker, size_t count) {
    size_t charge = count * EPHEMERON_COST;
    atomic_fetch_add_explicit(&marker->heap->external, charge - marker->ephemeron_charge, memory_order_relaxed);
    marker->ephemeron_charge = charge;
}

static uint32_t *ephemerons_bucket(const Ephemerons *table, const Cell *key) {
    size_t index = (size_t)(((uintptr_t)key * 0x9E3779B97F4A7C15u) >> 32);
    for (;; index++) {
        uint32_t *bucket = &table->buckets[index & (table->bucket_count - 1)];
        if (*bucket == 0 || table->entries.items[*bucket - 1].key == key) return bucket;
    }
}

static bool ephemerons_grow(Ephemerons *table) {
    size_t count = MAX(table->bucket_count * 2, 64);
    uint32_t *buckets = mem_alloc_zeroed(count * sizeof *buckets);
    if (!buckets) return false;
    mem_free(table->buckets);
    table->buckets = buckets;
    table->bucket_count = count;
    for (uint32_t i = 0; i < table->entries.count; i++) *ephemerons_bucket(table, table->entries.items[i].key) = i + 1;
    return true;
}

static bool ephemerons_add(Marker *marker, const Cell *key, Cell *value) {
    if (!marker->ephemerons) marker->ephemerons = MEM_NEW(Ephemerons);
    Ephemerons *table = marker->ephemerons;
    if (!table || table->entries.count == UINT32_MAX) return false;
    if (table->key_count * 2 >= table->bucket_count && !ephemerons_grow(table)) return false;
    uint32_t *bucket = ephemerons_bucket(table, key);
    if (!VEC_PUSH(&table->entries, (Ephemeron){key, value, *bucket})) return false;
    table->key_count += *bucket == 0;
    *bucket = (uint32_t)table->entries.count;
    return true;
}

static NOINLINE void ephemerons_resolve(Marker *marker, Cell *key) {
    Ephemerons *table = marker->ephemerons;
    key->gc_state &= ~GC_STATE_KEY;
    for (size_t i = *ephemerons_bucket(table, key); i != 0; i = table->entries.items[i - 1].next) {
        gc_mark(marker, table->entries.items[i - 1].value);
        table->resolved_count++;
    }
}

static void ephemerons_free(Marker *marker) {
    if (!marker->ephemerons) return;
    VEC_FREE(&marker->ephemerons->entries);
    mem_free(marker->ephemerons->buckets);
    mem_free(marker->ephemerons);
    marker->ephemerons = NULL;
}

/* ---- What the client calls ---- */

static bool marker_is_visitor(const Marker *marker) { return marker->live_mask == 0; }

static NOINLINE void report_edge(Marker *marker, const Cell *target, EdgeKind kind) {
    EdgeVisitor *visitor = CONTAINER_OF(marker, VisitingMarker, marker)->visitor;
    if (target) visitor->visit(visitor, (Cell *)target, kind);
}

static NOINLINE size_t settle_large(Marker *marker, const Cell *cell) {
    Block *block = block_of_large(cell);
    if (block->colour == marker->colour) return block_size(block);
    marker->marked_bytes += block_size(block);
    block->colour = marker->colour;
    return block_size(block);
}

/* Copies the cell's colour to where sweeping looks, counts it once, and returns its size. */
static ALWAYS_INLINE size_t settle(Marker *marker, const Cell *cell) {
    if (UNLIKELY(cell->gc_state & GC_STATE_LARGE)) return settle_large(marker, cell);
    uint8_t *meta = meta_of(cell), bits = __atomic_load_n(meta, __ATOMIC_RELAXED), colour = marker->colour;
    size_t size = meta_granules(meta) << GRANULE_SHIFT;
    if (bits & colour) return size; /* traced again, and perhaps in a block that the sweeper has */
    marker->marked_bytes += size;
    *meta = (bits & ~META_COLOURS) | colour;
    return size;
}

static COLD void push_on_full_stack(Marker *marker, Cell *cell) {
    if (marker->borrowed_stack || !VEC_PUSH(&marker->stack, cell)) marker->overflowed = true;
}

static ALWAYS_INLINE void push(Marker *marker, Cell *cell) {
    if (UNLIKELY(marker->stack.count == marker->stack.capacity))
        push_on_full_stack(marker, cell);
    else
        marker->stack.items[marker->stack.count++] = cell;
}

void gc_mark_slow(Marker *marker, Cell *cell) {
    if (UNLIKELY(marker_is_visitor(marker))) {
        report_edge(marker, cell, EDGE_STRONG);
        return;
    }
    uint8_t state = cell->gc_state;
    cell->gc_state = (state & ~(GC_STATE_COLOURS | GC_STATE_ARMED)) | marker->colour;
    if (cell->kind >= marker->first_traced_kind || UNLIKELY(state & GC_STATE_KEY)) {
        push(marker, cell);
    } else {
        settle(marker, cell);
        marker->work += 2 * (size_t)CELL_ALIGNMENT;
    }
}

static void mark_run_now(Marker *marker, WordRun run) {
    for (size_t i = 0; i < run.count; i++) gc_mark_word(marker, run.words[i * run.stride]);
    marker->work += run.count * run.stride * sizeof *run.words;
}

void gc_mark_long_run(Marker *marker, const uint64_t *words, size_t count, size_t stride) {
    WordRun run = {words, count, stride};
    if (marker_is_visitor(marker) || !VEC_PUSH(&marker->runs, run)) mark_run_now(marker, run);
}

void gc_mark_ephemeron(Marker *marker, const Cell *key, uint64_t value) {
    Cell *target = word_is_cell(value) ? word_as_cell(value) : NULL;
    if (!key) return;
    if (marker_is_visitor(marker)) {
        report_edge(marker, key, EDGE_EPHEMERON_KEY);
        report_edge(marker, target, EDGE_EPHEMERON_VALUE);
        return;
    }
    marker->work += 2 * sizeof value;
    if (!target || (target->gc_state & marker->live_mask)) return;
    /* Without room to wait, the value is kept: it is freed by a later collection. */
    if ((key->gc_state & marker->live_mask) || !ephemerons_add(marker, key, target))
        gc_mark_slow(marker, target);
    else
        ((Cell *)key)->gc_state |= GC_STATE_KEY;
}

void gc_defer_weak(Marker *marker, Cell *cell) {
    if (marker_is_visitor(marker) || VEC_PUSH(&marker->weak, cell)) return;
    cell->gc_state |= GC_STATE_WEAK;
    marker->weak_overflowed = true;
}

void gc_barrier_slow(Heap *heap, Cell *owner) {
    Marker *marker = &heap->marker;
    owner->gc_state &= ~GC_STATE_ARMED;
    if ((owner->gc_state & marker->colour) && !VEC_PUSH(&marker->dirty, owner)) marker->overflowed = true;
}

/* ---- Tracing ---- */

static ALWAYS_INLINE void trace_cell(Marker *marker, Cell *cell, void (*trace)(Marker *, Cell *)) {
    size_t size = settle(marker, cell);
    if (UNLIKELY(cell->gc_state & GC_STATE_KEY)) ephemerons_resolve(marker, cell);
    if (UNLIKELY(cell->kind < marker->first_traced_kind)) return;
    marker->work += size;
    cell->gc_state |= GC_STATE_ARMED;
    trace(marker, cell);
}

static bool drain_queues(Marker *marker, size_t work_limit) {
    void (*trace)(Marker *, Cell *) = marker->heap->client->trace;
    while (marker->work < work_limit) {
        if (marker->stack.count > 0) {
            trace_cell(marker, marker->stack.items[--marker->stack.count], trace);
            continue;
        }
        if (marker->runs.count == 0) return true;
        WordRun *run = &marker->runs.items[marker->runs.count - 1];
        size_t count = MIN(run->count, (size_t)GC_SHORT_RUN);
        run->count -= count;
        if (run->count == 0) marker->runs.count--;
        mark_run_now(marker, (WordRun){run->words + run->count * run->stride, count, run->stride});
    }
    return marker->stack.count == 0 && marker->runs.count == 0;
}

typedef struct MarkerWalk {
    CellVisitor visitor;
    Marker *marker;
} MarkerWalk;

static void trace_if_grey(CellVisitor *visitor, Cell *cell) {
    Marker *marker = CONTAINER_OF(visitor, MarkerWalk, visitor)->marker;
    if (!(cell->gc_state & marker->colour) || gc_is_armed(cell)) return;
    trace_cell(marker, cell, marker->heap->client->trace);
    drain_queues(marker, SIZE_MAX);
}

/* Finds the grey cells that could not be queued by walking the heap. The stack is empty. */
static COLD void recover_from_overflow(Marker *marker) {
    Cell *borrowed[BORROWED_STACK_SIZE];
    if (marker->stack.capacity == 0) {
        marker->stack.items = borrowed;
        marker->stack.capacity = COUNT_OF(borrowed);
        marker->borrowed_stack = true;
    }
    while (marker->overflowed) {
        marker->overflowed = false;
        gc_visit_cells(marker->heap, &(MarkerWalk){{trace_if_grey}, marker}.visitor);
    }
    if (marker->borrowed_stack) {
        marker->stack.items = NULL;
        marker->stack.capacity = 0;
        marker->borrowed_stack = false;
    }
}

bool mark_drain(Marker *marker, size_t budget) {
    if (!drain_queues(marker, marker->work + MIN(budget, SIZE_MAX - marker->work))) return false;
    if (marker->overflowed) recover_from_overflow(marker);
    return true;
}

void mark_flip(Marker *marker) {
    marker->colour ^= GC_STATE_COLOURS;
    marker->live_mask = marker->colour | GC_STATE_STATIC;
    marker->stack.count = marker->dirty.count = 0;
    marker->marked_bytes = marker->work = 0;
    marker->overflowed = false;
}

void mark_roots(Marker *marker) {
    mark_machine_stack(marker);
    marker->heap->client->trace_roots(marker);
    for (size_t i = 0; i < marker->dirty.count; i++) push(marker, marker->dirty.items[i]);
    marker->dirty.count = 0;
}

static void clear_if_weak(CellVisitor *visitor, Cell *cell) {
    Heap *heap = CONTAINER_OF(visitor, MarkerWalk, visitor)->marker->heap;
    if (!(cell->gc_state & GC_STATE_WEAK)) return;
    cell->gc_state &= ~GC_STATE_WEAK;
    heap->client->clear_weak(heap, cell);
}

void mark_clear_weak(Marker *marker, GcKind kind) {
    Heap *heap = marker->heap;
    size_t waited = marker->ephemerons ? marker->ephemerons->resolved_count : 0;
    bool saw_every_table = kind == GC_MAJOR;
    if (saw_every_table || waited * EPHEMERON_COST > marker->ephemeron_charge) ephemerons_set_charge(marker, waited);
    ephemerons_free(marker);
    for (size_t i = 0; i < marker->weak.count; i++) heap->client->clear_weak(heap, marker->weak.items[i]);
    marker->weak.count = 0;
    if (marker->weak_overflowed) gc_visit_cells(heap, &(MarkerWalk){{clear_if_weak}, marker}.visitor);
    marker->weak_overflowed = false;
    if (heap->client->marking_done) heap->client->marking_done(heap, kind);
    if (kind == GC_MINOR) return;
    if (marker->stack.count == 0 && marker->stack.capacity * sizeof(Cell *) > KEPT_TABLE_BYTES)
        VEC_FREE(&marker->stack);
    if (marker->dirty.count == 0 && marker->dirty.capacity * sizeof(Cell *) > KEPT_TABLE_BYTES)
        VEC_FREE(&marker->dirty);
    if (marker->weak.capacity * sizeof(Cell *) > KEPT_TABLE_BYTES) VEC_FREE(&marker->weak);
}

void marker_free_tables(Marker *marker) {
    VEC_FREE(&marker->stack);
    VEC_FREE(&marker->dirty);
    VEC_FREE(&marker->weak);
    VEC_FREE(&marker->runs);
    ephemerons_free(marker);
}
