/* Sweeping, destructors, caps and the block pool. */
#include "base/fault.h"
#include "toy.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* A heap large enough for the sweeper, with one dead wrapper, that has just been marked. */
static Toy *open_unswept(HeapPoolOptions options) {
    Toy *toy = toy_open(options);
    gc_set_automatic(&toy->heap, false);
    heap_pool_hold_sweeper(toy->pool, true);
    for (size_t i = 0; i < 100; i++) {
        toy_grow_list(toy, 0, 100);
        toy_make_garbage(toy, 64 * KIB);
        if (i == 50) toy_new(toy, TOY_WRAPPER, 0, 0);
    }
    gc_collect(&toy->heap, GC_MAJOR);
    return toy;
}

static void the_sweeper_sweeps_while_the_worker_runs_and_leaves_it_the_destructors(UNUSED void **state) {
    Toy *toy = open_unswept((HeapPoolOptions){0});
    assert_int_equal(heap_pool_usage(toy->pool).swept_concurrently, 0);
    heap_pool_hold_sweeper(toy->pool, false);
    while (!toy_take(toy, INTERRUPT_COLLECTOR)) toy_check_list(toy, 0, 10000);
    while (heap_pool_usage(toy->pool).swept_concurrently < 100) toy_check_list(toy, 0, 10000);
    assert_int_equal(heap_pool_usage(toy->pool).swept_lazily, 0);
    assert_int_equal(toy->finalized_total, 0);
    gc_run_finalizers(&toy->heap);
    assert_int_equal(toy->finalized_total, 1);
    assert_int_equal(toy_count_cells(toy), 10000);
    toy_close(toy);
}

static void the_allocator_sweeps_what_it_needs_without_the_sweeper(UNUSED void **state) {
    for (int off = 0; off < 2; off++) {
        Toy *toy = open_unswept((HeapPoolOptions){.no_concurrent_sweep = off});
        heap_pool_hold_sweeper(toy->pool, !off);
        size_t held = heap_usage(&toy->heap).held;
        toy_make_garbage(toy, MIB);
        assert_in_range(heap_pool_usage(toy->pool).swept_lazily, 16, 30);
        assert_int_equal(heap_pool_usage(toy->pool).swept_concurrently, 0);
        assert_int_equal(heap_usage(&toy->heap).held, held);
        toy_make_garbage(toy, 6 * MIB);
        assert_true(toy_take(toy, INTERRUPT_COLLECTOR));
        assert_int_equal(toy->finalized_total, 0);
        toy_check_list(toy, 0, 10000);
        toy_close(toy);
    }
}

static void a_large_heap_that_turns_over_is_marked_in_steps_and_stays_bounded(UNUSED void **state) {
    enum { LISTS = 64, LENGTH = 4096 }; /* 8 MiB */
    Toy *toy = toy_open((HeapPoolOptions){0});
    size_t seen_marking = 0;
    for (size_t i = 0; i < LISTS * 8; i++) {
        toy->roots[i % LISTS] = NULL;
        toy_grow_list(toy, i % LISTS, LENGTH);
        seen_marking += gc_is_marking(&toy->heap);
        assert_in_range(heap_usage(&toy->heap).held, 0, 28 * MIB);
    }
    assert_in_range(seen_marking, 5, LISTS * 2);
    for (size_t i = 0; i < LISTS; i++) toy_check_list(toy, i, LENGTH);
    toy_close(toy);
}

static void a_huge_allocation_is_paid_for_in_steps_at_the_next_poll(UNUSED void **state) {
    enum { LENGTH = 1 << 19 }; /* 16 MiB */
    Toy *toy = toy_open((HeapPoolOptions){0});
    toy_grow_list(toy, 0, LENGTH);
    gc_collect(&toy->heap, GC_MAJOR);
    gc_start_marking(&toy->heap);
    toy->traced = 0;
    for (size_t i = 1; i <= 2; i++) assert_non_null(toy->roots[i] = toy_new(toy, TOY_BYTES, 32 * MIB / 8, 0));
    assert_in_range(toy->traced, 1, LENGTH / 2);
    for (bool has_caught_up = false; !has_caught_up;) {
        assert_true(toy_take(toy, INTERRUPT_COLLECTOR));
        toy->traced = 0;
        has_caught_up = gc_catch_up(&toy->heap);
        assert_in_range(toy->traced, 0, LENGTH / 4);
    }
    assert_false(gc_is_marking(&toy->heap));
    toy_check_list(toy, 0, LENGTH);
    toy_close(toy);
}

static void only_live_data_breaks_the_cap(UNUSED void **state) {
    Toy *toy = toy_open((HeapPoolOptions){0});
    gc_set_cap(&toy->heap, 2 * MIB);
    toy_grow_list(toy, 0, MIB / 32);
    for (size_t i = 0; i < 50; i++) {
        assert_non_null(toy_new(toy, TOY_BYTES, 600 * KIB / 8, 0));
        toy_make_garbage(toy, 200 * KIB);
        assert_true(!toy_take(toy, INTERRUPT_MEMORY) || gc_relieve_pressure(&toy->heap));
    }
    assert_int_equal(heap_usage(&toy->heap).last_failure, HEAP_FAILURE_NONE);
    assert_null(toy_new(toy, TOY_BYTES, 1100 * KIB / 8, 0));
    assert_true(toy_take(toy, INTERRUPT_MEMORY));
    assert_false(gc_relieve_pressure(&toy->heap));
    assert_false(gc_try_add_external(&toy->heap, 1100 * KIB));
    assert_false(gc_relieve_pressure(&toy->heap));
    assert_null(gc_try_alloc(&toy->heap, TOY_BYTES, SIZE_MAX));
    assert_false(gc_relieve_pressure(&toy->heap));
    do toy_grow_list(toy, 0, 100);
    while (!toy_take(toy, INTERRUPT_MEMORY) || gc_relieve_pressure(&toy->heap));
    assert_in_range(heap_usage(&toy->heap).used, 2 * MIB, 2 * MIB + 100 * KIB);
    assert_int_equal(heap_usage(&toy->heap).last_failure, HEAP_FAILURE_CAP);
    toy_close(toy);
}

static size_t share_count;
static void count_sharing(UNUSED Heap *heap) { share_count++; }

static void a_collection_at_the_cap_lets_others_run(UNUSED void **state) {
    enum { NODES = 250000 };
    Toy *toy = toy_open((HeapPoolOptions){0});
    HeapClient client = *toy->heap.client;
    client.share_time = count_sharing;
    toy->heap.client = &client;
    toy_grow_list(toy, 0, NODES);
    toy_grow_list(toy, 1, NODES);
    gc_start_marking(&toy->heap);
    toy->roots[1] = NULL; /* too late for the collection that is under way */
    gc_set_cap(&toy->heap, 10 * MIB);
    assert_true(toy_take(toy, INTERRUPT_MEMORY) && gc_relieve_pressure(&toy->heap));
    assert_in_range(share_count, 20, 1000);
    toy_check_list(toy, 0, NODES);
    toy_close(toy);
}

static void the_external_memory_of_dead_cells_does_not_break_the_cap(UNUSED void **state) {
    Toy *toy = toy_open((HeapPoolOptions){0});
    gc_set_cap(&toy->heap, 4 * MIB);
    assert_true(gc_try_add_external(&toy->heap, toy->external = 3 * MIB));
    toy_new(toy, TOY_WRAPPER, 0, 0);
    assert_non_null(toy->roots[0] = toy_new(toy, TOY_BYTES, 3 * MIB / 8, 0));
    assert_int_equal(toy->finalized_total, 0);
    assert_true(toy_take(toy, INTERRUPT_MEMORY) && gc_relieve_pressure(&toy->heap));
    toy_close(toy);
}

static void external_memory_forces_full_collections(UNUSED void **state) {
    for (int asks = 0; asks < 2; asks++) {
        Toy *toy = toy_open((HeapPoolOptions){0});
        toy->external = MIB;
        for (size_t i = 0; i < 2000; i++) {
            if (asks)
                assert_true(gc_try_add_external(&toy->heap, MIB));
            else
                gc_add_external(&toy->heap, MIB);
            toy->roots[i % 20] = toy_new(toy, TOY_WRAPPER, 0, 0); /* lives long enough to grow old */
            if (toy_take(toy, INTERRUPT_COLLECTOR)) gc_run_finalizers(&toy->heap);
            assert_in_range(heap_usage(&toy->heap).external, 0, 128 * MIB);
        }
        toy_close(toy);
    }
}

static void small_allocations_survive_a_refusal_until_the_next_poll(UNUSED void **state) {
    Toy *toy = toy_open((HeapPoolOptions){0});
    size_t length = 0;
    for (; !toy_take(toy, INTERRUPT_MEMORY); length++) {
        fault_arm(FAULT_MPROTECT, 1);
        toy_grow_list(toy, 0, 1);
        /* The allocator asks again at once, so one refusal must not disturb the worker. */
        if (fault_disarm(FAULT_MPROTECT)) break;
    }
    assert_false(toy_take(toy, INTERRUPT_MEMORY));
    toy_check_list(toy, 0, length + 1);
    toy_close(toy);
    if (!can_limit_data()) return;
    pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_DATA, &(struct rlimit){32 * MIB, 32 * MIB});
        toy = toy_open((HeapPoolOptions){0});
        do toy_grow_list(toy, 0, 10000);
        while (!toy_take(toy, INTERRUPT_MEMORY) || gc_relieve_pressure(&toy->heap));
        HeapUsage usage = heap_usage(&toy->heap);
        heap_destroy(&toy->heap);
        Toy next = {0};
        toy_init(&next, toy->pool);
        toy_grow_list(&next, 0, 300000);
        _exit(usage.last_failure != HEAP_FAILURE_OS || usage.used < 16 * MIB || toy_take(&next, INTERRUPT_MEMORY));
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static bool is_resident(const void *address) {
    unsigned char resident;
    assert_int_equal(mincore((void *)((uintptr_t)address & ~(vmem_page_size() - 1)), 1, &resident), 0);
    return resident & 1;
}

static void small_heaps_take_a_page_and_their_memory_is_returned(UNUSED void **state) {
    enum { HEAPS = 12000 };
    HeapPool *pool = heap_pool_new(NULL);
    Toy *toys = mem_alloc_zeroed(HEAPS * sizeof *toys);
    for (size_t i = 0; i < HEAPS; i++) {
        toy_init(&toys[i], pool);
        toy_grow_list(&toys[i], 0, 10);
    }
    assert_int_equal(heap_pool_usage(pool).in_use, HEAPS * 4 * KIB);
    for (size_t i = 0; i < HEAPS; i++) heap_destroy(&toys[i * 7 % HEAPS].heap);
    size_t resident = 0;
    for (size_t i = 0; i < HEAPS; i++) resident += is_resident(toys[i].roots[0]);
    assert_in_range(resident * 4 * KIB, 0, vmem_page_size() == 4 * KIB ? 17 * MIB : SIZE_MAX);

    size_t committed = heap_pool_usage(pool).committed;
    for (size_t i = 0; i < 200; i++) {
        Toy toy = {0};
        toy_init(&toy, pool);
        toy_make_garbage(&toy, 200 * KIB);
        heap_destroy(&toy.heap);
    }
    assert_int_equal(heap_pool_usage(pool).committed, committed);
    mem_free(toys);
    heap_pool_free(pool);
}

static void an_idle_heap_shrinks_to_the_pages_that_it_uses(UNUSED void **state) {
    Toy *toy = toy_open((HeapPoolOptions){.verify = true});
    for (size_t i = 0; i < 3; i++) {
        toy_make_garbage(toy, 50 * KIB);
        toy_grow_list(toy, 0, 1);
    }
    gc_shrink(&toy->heap);
    assert_int_equal(heap_usage(&toy->heap).held, 3 * (4 * KIB));
    toy_make_garbage(toy, MIB);
    toy_check_list(toy, 0, 3);
    toy_close(toy);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sweeper_sweeps_while_the_worker_runs_and_leaves_it_the_destructors),
        cmocka_unit_test(the_allocator_sweeps_what_it_needs_without_the_sweeper),
        cmocka_unit_test(a_large_heap_that_turns_over_is_marked_in_steps_and_stays_bounded),
        cmocka_unit_test(a_huge_allocation_is_paid_for_in_steps_at_the_next_poll),
        cmocka_unit_test(only_live_data_breaks_the_cap),
        cmocka_unit_test(a_collection_at_the_cap_lets_others_run),
        cmocka_unit_test(the_external_memory_of_dead_cells_does_not_break_the_cap),
        cmocka_unit_test(external_memory_forces_full_collections),
        cmocka_unit_test(small_allocations_survive_a_refusal_until_the_next_poll),
        cmocka_unit_test(small_heaps_take_a_page_and_their_memory_is_returned),
        cmocka_unit_test(an_idle_heap_shrinks_to_the_pages_that_it_uses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
