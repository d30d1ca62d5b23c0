#include "toy.h"

static Toy *toy_of(Heap *heap) { return CONTAINER_OF(heap, Toy, heap); }

static void trace(Marker *marker, Cell *cell) {
    Node *node = (Node *)cell;
    toy_of(marker_heap(marker))->traced++;
    if (cell->kind == TOY_EPHEMERON) gc_mark_ephemeron(marker, word_as_cell(node->words[0]), node->words[1]);
    if (cell->kind == TOY_WEAK || cell->kind == TOY_EPHEMERON)
        gc_defer_weak(marker, cell);
    else
        gc_mark_words(marker, node->words, cell->count);
}

static void trace_roots(Marker *marker) {
    for (size_t i = 0; i < TOY_ROOTS; i++) gc_mark(marker, (Cell *)toy_of(marker_heap(marker))->roots[i]);
}

static void clear_weak(Heap *heap, Cell *cell) {
    Node *node = (Node *)cell;
    if (gc_is_alive(heap, word_as_cell(node->words[0]))) return;
    for (size_t i = 0; i < cell->count; i++) node->words[i] = 0;
}

static void marking_done(Heap *heap, UNUSED GcKind kind) {
    if (!gc_is_alive(heap, (Cell *)toy_of(heap)->watched)) toy_of(heap)->watched = NULL;
}

static void finalize(Heap *heap, Cell *cell) {
    Toy *toy = toy_of(heap);
    assert_int_equal(cell->kind, TOY_WRAPPER);
    if (toy->finalized) toy->finalized[((Node *)cell)->id]++;
    toy->finalized_total++;
    gc_remove_external(heap, toy->external);
}

static const HeapClient client = {.trace = trace,
                                  .first_traced_kind = TOY_NODE,
                                  .trace_roots = trace_roots,
                                  .clear_weak = clear_weak,
                                  .marking_done = marking_done,
                                  .finalize = finalize};

void toy_init(Toy *toy, HeapPool *pool) {
    toy->pool = pool;
    heap_init(&toy->heap, pool, &client, &toy->safepoint);
}

Toy *toy_open(HeapPoolOptions options) {
    Toy *toy = MEM_NEW(Toy);
    HeapPool *pool = heap_pool_new(&options);
    assert_true(toy && pool);
    toy_init(toy, pool);
    return toy;
}

void toy_close(Toy *toy) {
    heap_destroy(&toy->heap);
    assert_int_equal(heap_pool_usage(toy->pool).in_use, 0);
    heap_pool_free(toy->pool);
    mem_free(toy);
}

Node *toy_new(Toy *toy, ToyKind kind, uint32_t count, uint64_t id) {
    size_t size = sizeof(Node) + count * sizeof(uint64_t);
    Cell *cell;
    if (kind == TOY_WRAPPER)
        cell = gc_alloc_finalized(&toy->heap, kind, size);
    else
        cell = size <= GC_SMALL_LIMIT ? gc_alloc(&toy->heap, kind, size) : gc_try_alloc(&toy->heap, kind, size);
    if (!cell) return NULL;
    cell->count = count;
    ((Node *)cell)->id = id;
    return (Node *)cell;
}

void toy_store(Toy *toy, Node *owner, size_t index, const Node *target) {
    owner->words[index] = (uintptr_t)target;
    if (owner->cell.count > GC_SHORT_RUN)
        gc_barrier_shade(&toy->heap, &owner->cell, (Cell *)target);
    else
        gc_barrier(&toy->heap, &owner->cell);
}

void toy_grow_list(Toy *toy, size_t root, size_t count) {
    for (size_t i = 0; i < count; i++) {
        Node *node = toy_new(toy, TOY_NODE, 2, toy->roots[root] ? toy->roots[root]->id + 1 : 1);
        node->words[0] = (uintptr_t)toy->roots[root];
        toy->roots[root] = node;
    }
}

void toy_check_list(const Toy *toy, size_t root, size_t count) {
    const Node *node = toy->roots[root];
    for (; node && node->id == count; node = toy_load(node, 0)) count--;
    assert_null(node);
    assert_int_equal(count, 0);
}

void toy_make_garbage(Toy *toy, size_t bytes) {
    for (size_t i = 0; i < bytes / 64; i++) toy_new(toy, TOY_BYTES, 6, UINT64_MAX)->words[5] = UINT64_MAX;
}

typedef struct Counter {
    CellVisitor visitor;
    size_t count;
} Counter;

static void count_cell(CellVisitor *visitor, UNUSED Cell *cell) { CONTAINER_OF(visitor, Counter, visitor)->count++; }

size_t toy_count_cells(Toy *toy) {
    Counter counter = {{count_cell}, 0};
    gc_visit_cells(&toy->heap, &counter.visitor);
    return counter.count;
}

bool toy_take(Toy *toy, Interrupt interrupt) {
    return (atomic_fetch_and(&toy->safepoint.pending, ~(unsigned)interrupt) & interrupt) != 0;
}

uint32_t toy_random(uint64_t *seed) {
    *seed = *seed * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(*seed >> 33);
}
