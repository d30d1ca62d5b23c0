/* heap_ids.c: remembers the numbers that a snapshot gave to cells, and forgets each as its cell dies. */
#include "profile/heap_graph.h"
#include "vm/exec/error.h"

static Cell *entry_cell(const struct WordEntry *entry) { return (Cell *)(uintptr_t)entry->key; }

static void forget_dead_cells(Probe *probe) {
    const HeapIds *ids = CONTAINER_OF(probe, HeapIds, probe);
    for (size_t i = 0; i < ids->by_cell.capacity; i++) {
        struct WordEntry *entry = &ids->by_cell.entries[i];
        if (entry->number != 0 && !gc_is_alive(&ids->cx->heap, entry_cell(entry))) entry->number = 0;
    }
}

HeapIds *heap_ids_new(Context *cx) {
    HeapIds *ids = MEM_NEW(HeapIds);
    if (!ids) return FAIL(NULL, throw_out_of_memory(cx));
    ids->probe.prune = forget_dead_cells;
    ids->cx = cx;
    return probe_add(cx, &ids->probe) ? ids : FAIL(NULL, mem_free(ids));
}

void heap_ids_free(HeapIds *ids) {
    probe_remove(ids->cx, &ids->probe);
    word_map_free(&ids->by_cell);
    mem_free(ids);
}

uint32_t heap_ids_get(const HeapIds *ids, const Cell *cell) { return word_map_get(&ids->by_cell, (uintptr_t)cell); }

Cell *heap_ids_find(const HeapIds *ids, uint32_t id) {
    for (size_t i = 0; id != 0 && i < ids->by_cell.capacity; i++) {
        if (ids->by_cell.entries[i].number == id) return entry_cell(&ids->by_cell.entries[i]);
    }
    return NULL;
}
