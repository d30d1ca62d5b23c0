/* walk.c: visits cells and edges without changing them, for heap scans and for the verifier. */
#include "gc/mark.h"
#include "gc/sweep.h"

#include <stdio.h>

size_t gc_cell_size(const Cell *cell) {
    ASSERT(!(cell->gc_state & GC_STATE_STATIC));
    if (cell->gc_state & GC_STATE_LARGE) return block_size(block_of_large(cell));
    return meta_granules(meta_of(cell)) << GRANULE_SHIFT;
}

static void visit_block(const Block *block, CellVisitor *visitor) {
    if (block->type != BLOCK_MIXED) {
        visitor->visit(visitor, (Cell *)block->start);
        return;
    }
    const uint8_t *meta = meta_of(block->start);
    for (size_t base = 0; base < block_size(block) >> GRANULE_SHIFT; base += 8) {
        uint64_t starts = *(const uint64_t *)(meta + base) & EACH_BYTE(META_START);
        for (; starts != 0; starts &= starts - 1) {
            size_t granule = base + (size_t)__builtin_ctzll(starts) / 8;
            if (meta[granule] & META_DOOMED) continue;
            visitor->visit(visitor, (Cell *)(block->start + (granule << GRANULE_SHIFT)));
        }
    }
}

void gc_visit_cells(Heap *heap, CellVisitor *visitor) {
    sweep_all(heap);
    Link *lists[] = {&heap->full, &heap->available, &heap->young, &heap->huge};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        LIST_FOR_EACH (link, lists[i]) visit_block(block_from_link(link), visitor);
    }
}

void gc_visit_edges(Heap *heap, Cell *cell, EdgeVisitor *visitor) {
    if (cell->kind < heap->client->first_traced_kind || (cell->gc_state & GC_STATE_STATIC)) return;
    VisitingMarker visiting = {.marker.heap = heap, .visitor = visitor};
    heap->client->trace(&visiting.marker, cell);
}

void gc_visit_roots(Heap *heap, EdgeVisitor *visitor) {
    VisitingMarker visiting = {.marker.heap = heap, .visitor = visitor};
    heap->client->trace_roots(&visiting.marker);
}

void gc_visit_machine_stack(Heap *heap, EdgeVisitor *visitor) {
    sweep_all(heap);
    VisitingMarker visiting = {.marker = {.heap = heap, .major = true}, .visitor = visitor};
    mark_machine_stack(&visiting.marker);
}

typedef struct Verifier {
    CellVisitor cells;
    EdgeVisitor edges;
    Heap *heap;
    const Cell *owner; /* NULL for the roots */
    bool after_marking, failed;
    char *message;
    size_t message_size;
} Verifier;

static void verifier_fail(Verifier *verifier, const char *fault, const Cell *target, const char *detail) {
    if (verifier->failed) return;
    verifier->failed = true;
    char owner[64] = "a root";
    if (verifier->owner) {
        snprintf(owner, sizeof owner, "cell %p of kind %u", (const void *)verifier->owner, verifier->owner->kind);
    }
    snprintf(verifier->message, verifier->message_size, "%s: %s refers to %p, %s", fault, owner, (const void *)target,
             detail);
}

static void verify_edge(EdgeVisitor *edges, Cell *target, EdgeKind kind) {
    Verifier *verifier = CONTAINER_OF(edges, Verifier, edges);
    Heap *heap = verifier->heap;
    if (heap_find_cell(heap, (uintptr_t)target, false) != target) {
        if (pool_guess_block(heap->pool, (uintptr_t)target) || target->gc_state != GC_STATE_STATIC) {
            verifier_fail(verifier, "dangling edge", target, "which is no cell of this heap");
        }
        return;
    }
    const Cell *owner = verifier->owner;
    if (!owner || !gc_is_armed(owner) || !gc_is_alive(heap, owner) || gc_is_alive(heap, target)) return;
    /* Part of the way through marking, the target may be waiting in a run, or be weak to a major collection. */
    if (verifier->after_marking ? kind != EDGE_STRONG : gc_is_marking(heap)) return;
    char detail[32];
    snprintf(detail, sizeof detail, "of kind %u and unmarked", target->kind);
    verifier_fail(verifier, "missed barrier", target, detail);
}

static void verify_cell(CellVisitor *cells, Cell *cell) {
    Verifier *verifier = CONTAINER_OF(cells, Verifier, cells);
    if (verifier->after_marking && !gc_is_alive(verifier->heap, cell)) return;
    verifier->owner = cell;
    gc_visit_edges(verifier->heap, cell, &verifier->edges);
}

static bool verify(Heap *heap, bool after_marking, char *message, size_t message_size) {
    Verifier verifier = {{verify_cell}, {verify_edge}, heap, NULL, after_marking, false, message, message_size};
    gc_visit_cells(heap, &verifier.cells);
    verifier.owner = NULL;
    gc_visit_roots(heap, &verifier.edges);
    return !verifier.failed;
}

bool gc_verify(Heap *heap, char *message, size_t message_size) { return verify(heap, false, message, message_size); }

void verify_or_panic(Heap *heap, bool after_marking) {
    char message[200];
    if (!verify(heap, after_marking, message, sizeof message)) PANIC(message);
}
