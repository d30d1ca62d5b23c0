/* What collections keep and what they free. */
#include "base/fault.h"
#include "toy.h"

#include <string.h>

static const HeapPoolOptions verified = {.verify = true};

static void cells_of_every_size_are_zeroed_and_know_their_size(UNUSED void **state) {
    Toy *toy = toy_open(verified);
    for (size_t size = 8; size < 40 * MIB; size += size / 4 + 8) {
        uint8_t *bytes = (uint8_t *)gc_try_alloc(&toy->heap, TOY_BYTES, size);
        assert_in_range(gc_cell_size((Cell *)bytes), size, size + (size > 16 * KIB ? 4095 : 15));
        assert_int_equal((uintptr_t)bytes % CELL_ALIGNMENT, 0);
        uint8_t seen = 0;
        for (size_t i = 2; i < size; i += 1 + size / 5000) seen |= bytes[i];
        assert_int_equal(seen, 0);
        memset(bytes + 2, 0xFF, MIN(size, MIB) - 2);
    }
    gc_collect(&toy->heap, GC_MAJOR);
    assert_int_equal(toy_count_cells(toy), 0);
    toy_close(toy);
}

static void a_minor_collection_traces_only_the_young_and_the_written(UNUSED void **state) {
    Toy *toy = toy_open((HeapPoolOptions){0});
    toy_grow_list(toy, 0, 1000);
    gc_collect(&toy->heap, GC_MINOR);
    Node *old = toy_load(toy->roots[0], 0);
    assert_true(gc_is_armed(&old->cell));
    toy_store(toy, old, 1, toy_new(toy, TOY_NODE, 0, 77));
    assert_false(gc_is_armed(&old->cell));
    toy_make_garbage(toy, 4 * KIB);
    toy->traced = 0;
    gc_collect(&toy->heap, GC_MINOR);
    assert_int_equal(toy->traced, 2);
    assert_int_equal(toy_count_cells(toy), 1001);
    assert_int_equal(heap_usage(&toy->heap).used, 1000 * 32 + 16);
    toy->roots[0] = NULL;
    gc_collect(&toy->heap, GC_MINOR);
    assert_int_equal(toy_count_cells(toy), 1001);
    gc_collect(&toy->heap, GC_MAJOR);
    assert_int_equal(toy_count_cells(toy), 0);
    toy_close(toy);
}

static void the_verifier_names_the_owner_of_a_bad_edge(UNUSED void **state) {
    Toy *toy = toy_open((HeapPoolOptions){0});
    char message[200];
    static _Alignas(CELL_ALIGNMENT) const Cell constant = {.kind = TOY_NODE, .gc_state = GC_STATE_STATIC};
    Node *old = toy->roots[0] = toy_new(toy, TOY_NODE, 2, 1);
    old->words[1] = (uintptr_t)&constant;
    gc_collect(&toy->heap, GC_MINOR);
    assert_true(gc_verify(&toy->heap, message, sizeof message));
    old->words[0] = (uintptr_t)toy_new(toy, TOY_BYTES, 0, 2);
    assert_false(gc_verify(&toy->heap, message, sizeof message));
    assert_true(strstr(message, "missed barrier") && strstr(message, "of kind 2 refers"));
#ifdef MAYFLY_ASAN /* which would itself report the read of a freed cell */
    old->words[0] += CELL_ALIGNMENT;
#else
    gc_collect(&toy->heap, GC_MINOR);
#endif
    assert_false(gc_verify(&toy->heap, message, sizeof message));
    assert_true(strstr(message, "dangling edge") && strstr(message, "of kind 2 refers"));
    toy_close(toy);
}

static void a_cell_moved_behind_the_incremental_marker_survives(UNUSED void **state) {
    for (uint32_t owner_size = 2; owner_size <= 2000; owner_size *= 1000) {
        Toy *toy = toy_open(verified);
        gc_set_automatic(&toy->heap, false);
        toy_grow_list(toy, 0, 1);
        Node *tail = toy->roots[0];
        toy_store(toy, tail, 1, toy->watched = toy_new(toy, TOY_NODE, 0, 5));
        toy_grow_list(toy, 0, 10000);
        Node *owner = toy->roots[1] = toy_new(toy, TOY_NODE, owner_size, 0);
        gc_start_marking(&toy->heap);
        assert_false(gc_step_marking(&toy->heap, 20000));
        assert_true(gc_is_alive(&toy->heap, &owner->cell) && !gc_is_alive(&toy->heap, &tail->cell));
        toy_store(toy, owner, 1, toy_load(tail, 1));
        toy_store(toy, tail, 1, NULL);
        gc_finish_marking(&toy->heap);
        assert_non_null(toy->watched);
        toy_close(toy);
    }
}

/* Each value is the next key, and the order is the worst for a marker that iterates to a fixpoint. */
static void a_chain_of_ephemerons_is_traced_once(UNUSED void **state) {
    enum { COUNT = 50000 };
    Toy *toy = toy_open((HeapPoolOptions){0});
    gc_set_automatic(&toy->heap, false);
    Node *table = toy->roots[1] = toy_new(toy, TOY_NODE, COUNT, 0);
    Node *key = toy->roots[0] = toy_new(toy, TOY_BYTES, 0, 0);
    for (size_t i = 0; i < COUNT; i++) {
        Node *entry = toy_new(toy, TOY_EPHEMERON, 2, 0);
        entry->words[0] = (uintptr_t)key;
        key = toy_new(toy, TOY_BYTES, 0, 0);
        entry->words[1] = (uintptr_t)key;
        table->words[i * 7919 % COUNT] = (uintptr_t)entry;
    }
    toy->watched = key;
    gc_collect(&toy->heap, GC_MAJOR);
    assert_non_null(toy->watched);
    assert_int_equal(toy->traced, COUNT + 1);
    toy->roots[0] = NULL;
    gc_collect(&toy->heap, GC_MAJOR);
    assert_null(toy->watched);
    assert_int_equal(toy_count_cells(toy), COUNT + 1);
    toy_close(toy);
}

static void marking_is_correct_when_any_table_cannot_grow(UNUSED void **state) {
    enum { COUNT = 600 };
    bool injected = true;
    for (unsigned nth = 1; injected; nth++) {
        Toy *toy = toy_open(verified);
        Node *table = toy->roots[0] = toy_new(toy, TOY_NODE, COUNT, 0);
        Node *key = toy_new(toy, TOY_NODE, 0, 0);
        table->words[0] = (uintptr_t)key;
        for (size_t i = 1; i < COUNT; i++) {
            Node *node = toy_new(toy, i % 2 ? TOY_WEAK : TOY_EPHEMERON, i % 2 ? 1 : 2, 0);
            node->words[0] = (uintptr_t)key;
            node->words[node->cell.count - 1] = (uintptr_t)toy_new(toy, TOY_NODE, 0, 0);
            table->words[i] = (uintptr_t)node;
        }
        fault_arm(FAULT_MALLOC, nth);
        gc_collect(&toy->heap, GC_MINOR);
        injected = fault_disarm(FAULT_MALLOC);
        assert_true(injected || nth > 5);
        assert_int_equal(toy_count_cells(toy), 1 + COUNT + (COUNT - 1) / 2);
        for (size_t i = 1; i < COUNT; i++) assert_int_equal(toy_load(table, i)->words[0] == 0, i % 2);

        toy_store(toy, toy_load(table, 2), 1, toy->watched = toy_new(toy, TOY_NODE, 0, 0));
        gc_collect(&toy->heap, GC_MINOR);
        assert_non_null(toy->watched);
        toy_close(toy);
    }
}

static void a_barrier_that_cannot_queue_its_owner_still_works(UNUSED void **state) {
    Toy *toy = toy_open(verified);
    toy_grow_list(toy, 0, 1);
    gc_collect(&toy->heap, GC_MINOR);
    toy->watched = toy_new(toy, TOY_NODE, 0, 0);
    fault_arm(FAULT_MALLOC, 1);
    toy_store(toy, toy->roots[0], 1, toy->watched);
    assert_true(fault_disarm(FAULT_MALLOC));
    gc_collect(&toy->heap, GC_MINOR);
    assert_non_null(toy->watched);
    toy_close(toy);
}

static NOINLINE void hide_cell(Toy *toy, volatile uintptr_t *word, uint32_t count, size_t offset) {
    toy->watched = toy_new(toy, TOY_BYTES, count, 0);
    *word = (uintptr_t)toy->watched + offset;
}

/* Overwrites the stale words that earlier calls left below the caller's frame. */
static NOINLINE __attribute__((no_sanitize("address"))) void wipe_stack(void) {
    volatile char area[8 * KIB];
    for (size_t i = 0; i < sizeof area; i++) area[i] = 0;
}

static NOINLINE void collect_with_stack_word(Toy *toy, GcKind kind, uint32_t count, size_t offset) {
    volatile uintptr_t word;
    hide_cell(toy, &word, count, offset);
    wipe_stack();
    gc_collect(&toy->heap, kind);
    assert_int_not_equal(word, 0);
}

static void tagged_and_interior_pointers_on_the_stack_are_roots(UNUSED void **state) {
    static const uint32_t counts[] = {0, 1, 100, 2000, 10000, 3000000};
    Toy *toy = toy_open(verified);
    toy->heap.stack_base = __builtin_frame_address(0);
    for (size_t i = 0; i < COUNT_OF(counts) * 4; i++) {
        uint32_t count = counts[i / 4];
        collect_with_stack_word(toy, i & 1 ? GC_MAJOR : GC_MINOR, count, i & 2 ? 5 : sizeof(Node) + count * 8 - 1);
        assert_non_null(toy->watched);
    }
    toy_close(toy);
}

static NOINLINE void collect_holding(Toy *toy, GcKind kind, const Node *node) {
    const Node *volatile held = node;
    toy->heap.stack_base = __builtin_frame_address(0);
#ifdef __aarch64__
    toy->heap.stack_base += 256; /* locals lie above the frame record */
#endif
    gc_collect(&toy->heap, kind);
    toy->heap.stack_base = NULL;
    assert_ptr_equal(held, node);
}

static void a_stack_word_does_not_revive_a_dead_unswept_cell(UNUSED void **state) {
    for (int i = 0; i < 8; i++) {
        Toy *toy = toy_open((HeapPoolOptions){0});
        Node *dead = toy_new(toy, i & 4 ? TOY_WRAPPER : TOY_NODE, 0, 0);
        gc_collect(&toy->heap, i & 1 ? GC_MAJOR : GC_MINOR);
        assert_int_equal(heap_pool_usage(toy->pool).swept_lazily, 0);
        collect_holding(toy, i & 2 ? GC_MAJOR : GC_MINOR, dead);
        assert_int_equal(toy->traced, 0);
        assert_int_equal(toy_count_cells(toy), 0);
        collect_holding(toy, GC_MINOR, toy_new(toy, TOY_NODE, 0, 0));
        assert_int_equal(toy->traced, 1);
        toy_close(toy);
    }
}

static void a_stack_word_does_not_mark_another_heap(UNUSED void **state) {
    Toy *toy = toy_open((HeapPoolOptions){0}), other = {0};
    toy_init(&other, toy->pool);
    Node *foreign = toy_new(&other, TOY_NODE, 0, 0);
    collect_holding(toy, GC_MAJOR, foreign);
    assert_int_equal(foreign->cell.gc_state, 0);
    heap_destroy(&other.heap);
    toy_close(toy);
}

typedef struct EdgeSum {
    EdgeVisitor visitor;
    uint64_t ids[3];
} EdgeSum;

static void sum_edge(EdgeVisitor *visitor, Cell *target, EdgeKind kind) {
    CONTAINER_OF(visitor, EdgeSum, visitor)->ids[kind] += ((Node *)target)->id;
}

static void a_visitor_sees_every_edge_and_marks_nothing(UNUSED void **state) {
    Toy *toy = toy_open(verified);
    Node *table = toy->roots[3] = toy_new(toy, TOY_NODE, 1000, 1), *entry = toy_new(toy, TOY_EPHEMERON, 2, 20);
    table->words[999] = entry->words[0] = (uintptr_t)toy_new(toy, TOY_BYTES, 0, 300) | 3;
    table->words[0] = entry->words[1] = (uintptr_t)entry;
    table->words[1] = WORD_NOT_CELL_MASK;
    EdgeSum sum = {{sum_edge}, {0}};
    gc_visit_roots(&toy->heap, &sum.visitor);
    gc_visit_edges(&toy->heap, &table->cell, &sum.visitor);
    gc_visit_edges(&toy->heap, &entry->cell, &sum.visitor);
    assert_memory_equal(sum.ids, ((uint64_t[]){321, 300, 20}), sizeof sum.ids);
    assert_int_equal(entry->cell.gc_state, 0);
    toy_close(toy);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cells_of_every_size_are_zeroed_and_know_their_size),
        cmocka_unit_test(a_minor_collection_traces_only_the_young_and_the_written),
        cmocka_unit_test(the_verifier_names_the_owner_of_a_bad_edge),
        cmocka_unit_test(a_cell_moved_behind_the_incremental_marker_survives),
        cmocka_unit_test(a_chain_of_ephemerons_is_traced_once),
        cmocka_unit_test(marking_is_correct_when_any_table_cannot_grow),
        cmocka_unit_test(a_barrier_that_cannot_queue_its_owner_still_works),
        cmocka_unit_test(tagged_and_interior_pointers_on_the_stack_are_roots),
        cmocka_unit_test(a_stack_word_does_not_revive_a_dead_unswept_cell),
        cmocka_unit_test(a_stack_word_does_not_mark_another_heap),
        cmocka_unit_test(a_visitor_sees_every_edge_and_marks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
