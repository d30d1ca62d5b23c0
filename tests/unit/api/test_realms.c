/* The protocol of vm/heap/wrapper.h. Under ASan and LSan these also show that nothing freed is touched, and nothing
 * leaks.
 */
#include "fixture.h"

#include "base/memory.h"
#include "vm/heap/wrapper.h"

#include <stdlib.h>

typedef struct Tenant {
    bool is_freed;
    mf_handle *global;
} Tenant;

typedef struct Native {
    Tenant *tenant;
    bool is_cleaned;
    mf_value held;
} Native;

static atomic_int made, cleaned, destroyed, mistakes;

static void clean(mf_realm *realm, void *data) {
    Native *native = data;
    mistakes += native->is_cleaned || native->tenant->is_freed || mf_realm_data(realm) != native->tenant;
    native->is_cleaned = true;
    cleaned++;
}

static void destroy(void *data) {
    mem_free(data);
    destroyed++;
}

static void trace(mf_tracer *tracer, void *data) { mf_trace(tracer, ((Native *)data)->held); }

static const mf_class thing_class = {MF_SIZED(mf_class), .name = "Thing", .clean = clean, .destroy = destroy,
                                     .trace = trace};

static mf_value make_thing(mf_context *cx, const mf_call *call) {
    Native *native = MEM_NEW(Native);
    native->tenant = call->data;
    made++;
    mf_value thing = mf_wrap(cx, &thing_class, mf_class_prototype(cx, &thing_class), native);
    return mf_store(cx, thing, &native->held, mf_argument(call, 0)) ? thing : mf_failure();
}

static mf_value read_thing(mf_context *cx, const mf_call *call) {
    const Native *native = mf_unwrap(cx, mf_argument(call, 0), &thing_class);
    return native ? native->held : mf_failure();
}

static mf_value furnish(mf_context *cx, void *tenant) {
    mf_value make = mf_function(cx, "make", 1, make_thing, tenant);
    return mf_set(cx, mf_global(cx), "make", make) ? make : mf_failure();
}

/* Gives the first realm the new one's `make`. */
static mf_value open_realm(mf_context *cx, void *data) {
    Tenant *tenant = data;
    mf_value global = mf_realm_new(cx, tenant);
    tenant->global = mf_handle_new(cx, global);
    return mf_boolean(mf_set(cx, mf_global(cx), "make", mf_realm_run(cx, global, furnish, tenant)));
}

static mf_value free_realm(mf_context *cx, void *data) {
    Tenant *tenant = data;
    tenant->is_freed = mf_realm_free(cx, mf_handle_get(cx, tenant->global));
    return mf_boolean(tenant->is_freed);
}

static mf_worker *worker;
static Tenant tenant;

static Heap *heap(void) { return &worker->worker.cx.heap; }

static int open_worker(void **state) {
    if (fixture_open(state) != 0) return -1;
    made = cleaned = destroyed = mistakes = 0;
    tenant = (Tenant){0};
    heap_pool_hold_sweeper(runtime->runtime->heap_pool, true);
    worker = mf_worker_new(runtime, NULL);
    gc_set_automatic(heap(), false);
    define_function(worker, "read", read_thing, NULL);
    EXPECT_RESULT(mf_worker_run(worker, open_realm, &tenant), MF_OK, "true");
    return 0;
}

static int close_worker(void **state) {
    mf_worker_free(worker);
    mf_handle_free(NULL, tenant.global);
    fixture_close(state);
    return destroyed == made && mistakes == 0 ? 0 : -1;
}

/* Frees the realm between two jobs, where nothing allocates, and so nothing is swept. */
static void free_realm_without_sweeping(void) {
    realm_end(&worker->worker.cx, object_realm(value_as_object(((Root *)tenant.global)->value)));
    tenant.is_freed = true;
}

static void a_wrapper_swept_after_its_realm_has_gone_is_not_cleaned(UNUSED void **state) {
    EXPECT_EVAL(worker, "var live = make(); for (let i = 0; i < 100; i++) make(); 0", "0");
    collect_exactly(worker);
    assert_int_equal(destroyed, 0);
    free_realm_without_sweeping();
    assert_int_equal(cleaned, 1);
    assert_int_equal(destroyed, 0);
    gc_finish_sweeping(heap());
    assert_int_equal(cleaned, 1);
    assert_int_equal(destroyed, 100);
    EXPECT_THROW(worker, "read(live)", "TypeError: The realm of this Thing has been freed");
    EXPECT_THROW(worker, "make()", "TypeError: Cannot call make: its realm has been freed");
    EXPECT_EVAL(worker, "live.note = 5; `${live} ${live.note}`", "[object Thing] 5");
}

static void a_wrapper_swept_while_its_realm_lives_is_cleaned_first(UNUSED void **state) {
    EXPECT_EVAL(worker, "var live = make(['held']); for (let i = 0; i < 100; i++) make(); 0", "0");
    collect_exactly(worker);
    gc_finish_sweeping(heap());
    assert_int_equal(cleaned, 100);
    assert_int_equal(destroyed, 100);
    EXPECT_EVAL(worker, "for (let i = 0; i < 1000; i++) [i]; read(live)[0]", "held");
}

static void wrappers_alive_at_the_end_are_cleaned_and_destroyed(UNUSED void **state) {
    EXPECT_EVAL(worker, "var all = Array.from({ length: 100 }, make); 0", "0");
    mf_worker_terminate(worker);
    mf_worker_wait(worker);
    assert_int_equal(cleaned, 100);
    assert_int_equal(destroyed, 100);
}

static void make_more(mf_context *cx, void *rounds) {
    eval_text(cx, "globalThis.late = [globalThis.late, make()]");
    if (--*(int *)rounds > 0) mf_realm_on_cleanup(cx, make_more, rounds);
}

static mf_value add_hook(mf_context *cx, void *rounds) {
    return mf_boolean(mf_realm_on_cleanup(cx, make_more, rounds));
}
static mf_value add_hook_to_tenant(mf_context *cx, void *rounds) {
    return mf_realm_run(cx, mf_handle_get(cx, tenant.global), add_hook, rounds);
}

static void what_is_made_during_cleanup_is_drained(UNUSED void **state) {
    int rounds = 3;
    EXPECT_RESULT(mf_worker_run(worker, add_hook_to_tenant, &rounds), MF_OK, "true");
    EXPECT_RESULT(mf_worker_run(worker, free_realm, &tenant), MF_OK, "true");
    assert_int_equal(rounds, 0);
    assert_int_equal(cleaned, 3);
    EXPECT_RESULT(mf_worker_run(worker, add_hook_to_tenant, &rounds), MF_THREW, "TypeError: The realm has been freed");
}

static void release_is_early_and_happens_once(UNUSED void **state) {
    EXPECT_EVAL(worker, "var kept; { using thing = (kept = make()); } kept[Symbol.dispose]()", "undefined");
    assert_int_equal(cleaned, 1);
    assert_int_equal(destroyed, 1);
    EXPECT_THROW(worker, "read(kept)", "TypeError: This Thing has been released");
    EXPECT_THROW(worker, "read(Object.create(make()))", "TypeError: #<Object> is not a Thing");
}

static void count_hook(mf_context *cx, void *count) { *(int *)count += cx ? 100 : 1; }
static mf_value add_counting_hook(mf_context *cx, void *count) {
    return mf_boolean(mf_realm_on_cleanup(cx, count_hook, count));
}
static mf_value drop_a_realm(mf_context *cx, void *count) {
    return mf_realm_run(cx, mf_realm_new(cx, NULL), add_counting_hook, count);
}

static void an_unreachable_realm_ends(UNUSED void **state) {
    int count = 0;
    EXPECT_RESULT(mf_worker_run(worker, drop_a_realm, &count), MF_OK, "true");
    collect_exactly(worker);
    EXPECT_EVAL(worker, "0", "0");
    assert_int_equal(count, 1);
}

static mf_value make_heavy(mf_context *cx, const mf_call *call) {
    mf_value thing = make_thing(cx, call);
    return mf_set_external_size(cx, thing, 16 * MIB) ? thing : mf_failure();
}

static void external_memory_forces_collections(UNUSED void **state) {
    gc_set_automatic(heap(), true);
    worker->options.data = &tenant;
    define_function(worker, "heavy", make_heavy, &tenant);
    EXPECT_EVAL(worker, "for (let i = 0; i < 200; i++) heavy(); 0", "0");
    assert_true(destroyed > 150);
}

static void disturb_the_collector(unsigned *seed) {
    switch (rand_r(seed) % 7) {
    case 0: gc_collect(heap(), GC_MINOR); break;
    case 1: gc_collect(heap(), GC_MAJOR); break;
    case 2: gc_start_marking(heap()); break;
    case 3: gc_step_marking(heap(), (size_t)rand_r(seed) % 4096); break;
    case 4: gc_finish_sweeping(heap()); break;
    case 5: heap_pool_hold_sweeper(runtime->runtime->heap_pool, rand_r(seed) % 2); break;
    default:
        EXPECT_EVAL(worker, "try { all[Math.min(all.length, 5)] = make(make()); make(all); } catch {} 0", "0");
        break;
    }
}

static void realms_and_workers_end_at_any_point_of_a_collection(UNUSED void **state) {
    enum { ROUNDS = 10000, LARGE_EVERY = 100 };
    unsigned seed = 1;
    for (int round = 0; round < ROUNDS; round++) {
        /* Only a large heap is swept in the background. */
        EXPECT_EVAL(worker,
                    round % LARGE_EVERY ? "var all = []; 0"
                                        : "var all = []; for (let i = 0; i < 12000; i++) all.push(i % 20 ? Array(120) "
                                          ": make()); all.length = 6000; 0",
                    "0");
        if (round % LARGE_EVERY == 0) heap_pool_hold_sweeper(runtime->runtime->heap_pool, false);
        if (round % LARGE_EVERY == 0) collect_exactly(worker);
        for (int step = rand_r(&seed) % 8; step > 0; step--) disturb_the_collector(&seed);
        if (rand_r(&seed) % 3 != 0) free_realm_without_sweeping();
        for (int step = rand_r(&seed) % 4; step > 0; step--) disturb_the_collector(&seed);
        mf_worker_free(worker);
        mf_handle_free(NULL, tenant.global);
        assert_int_equal(destroyed, made);
        assert_int_equal(mistakes, 0);

        tenant = (Tenant){0};
        worker = mf_worker_new(runtime, NULL);
        EXPECT_RESULT(mf_worker_run(worker, open_realm, &tenant), MF_OK, "true");
    }
    assert_true(cleaned > 0 && cleaned < made);
    assert_true(heap_pool_usage(runtime->runtime->heap_pool).swept_concurrently > 0);
}

#define REALM_TEST(name) cmocka_unit_test_setup_teardown(name, open_worker, close_worker)

int main(void) {
    const struct CMUnitTest tests[] = {
        REALM_TEST(a_wrapper_swept_after_its_realm_has_gone_is_not_cleaned),
        REALM_TEST(a_wrapper_swept_while_its_realm_lives_is_cleaned_first),
        REALM_TEST(wrappers_alive_at_the_end_are_cleaned_and_destroyed),
        REALM_TEST(what_is_made_during_cleanup_is_drained),
        REALM_TEST(release_is_early_and_happens_once),
        REALM_TEST(an_unreachable_realm_ends),
        REALM_TEST(external_memory_forces_collections),
        REALM_TEST(realms_and_workers_end_at_any_point_of_a_collection),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
