#include "fixture.h"

#include <sched.h>
#include <unistd.h>

static void code_is_compiled_once_for_many_workers(UNUSED void **state) {
    enum { COUNT = 200 };
    const char source[] = "function sum(n) { return n ? n + sum(n - 1) : 0; } sum(100)";
    mf_result *error;
    assert_null(mf_compile(runtime, "a +\n* b", 7, "broken.js", &error));
    assert_non_null(strstr(mf_result_error_stack(error), "broken.js:2\n* b\n^\n"));
    EXPECT_RESULT(error, MF_THREW, "SyntaxError: Unexpected token '*'");

    mf_code *code = mf_compile(runtime, source, strlen(source), "sum.js", NULL);
    mf_worker *workers[COUNT];
    for (int i = 0; i < COUNT; i++) {
        workers[i] = mf_worker_new(runtime, NULL);
        assert_true(i % 2 ? mf_worker_post_code(workers[i], code, NULL, NULL)
                          : mf_worker_post_eval(workers[i], source, "sum.js", NULL, NULL));
        mf_worker_finish(workers[i]);
    }
    mf_code_free(code);
    for (int i = 0; i < COUNT; i++) EXPECT_RESULT(next_result(), MF_OK, "5050");
    for (int i = 0; i < COUNT; i++) {
        assert_int_equal(mf_result_status(mf_worker_wait(workers[i])), MF_OK);
        mf_worker_free(workers[i]);
    }
    mf_runtime_usage usage = {MF_SIZED(mf_runtime_usage)};
    mf_runtime_get_usage(runtime, &usage);
    assert_int_equal(usage.compilations, 2);
    assert_int_equal(usage.workers, 0);
    assert_int_equal(usage.heap_in_use, 0);
    assert_true(usage.stack_reserved > usage.stack_committed);
}

static void expect_exit(mf_worker_options options, const char *source, mf_status status) {
    options.size = sizeof options;
    mf_worker *worker = mf_worker_new(runtime, &options);
    assert_true(mf_worker_post_eval(worker, source, NULL, NULL, NULL));
    assert_true(mf_worker_post_eval(worker, "'too late'", NULL, NULL, NULL));
    if (status == MF_TERMINATED) mf_worker_terminate(worker);
    EXPECT_RESULT(next_result(), status, NULL);
    EXPECT_RESULT(next_result(), status, NULL);
    assert_int_equal(mf_result_status(mf_worker_wait(worker)), status);
    mf_worker_free(worker);
}

#define STUBBORN(work) \
    "const all = []; (async () => { for (;;) try { new Promise(() => { " work " }); } finally { continue; } })()"

static void no_script_can_catch_or_forge_its_end(UNUSED void **state) {
    const mf_worker_options capped = {.memory_cap = 2 * MIB};
    expect_exit(capped, STUBBORN("all.push({});"), MF_OUT_OF_MEMORY);
    expect_exit(capped, STUBBORN("all.push(new ArrayBuffer(1e5));"), MF_OUT_OF_MEMORY);
    expect_exit(capped, STUBBORN("'x'.repeat(1e8).at(0);"), MF_OUT_OF_MEMORY);
    expect_exit(capped, STUBBORN("all.push(Function('/*' + 'x'.repeat(1e4) + all.length + '*/'));"), MF_OUT_OF_MEMORY);
    expect_exit((mf_worker_options){.cpu_budget_ms = 20}, STUBBORN("for (;;);"), MF_OUT_OF_CPU);
    expect_exit((mf_worker_options){0}, STUBBORN("for (;;);"), MF_TERMINATED);

    mf_worker *worker = mf_worker_new(runtime, NULL);
    EXPECT_THROW(worker, "throw 'The worker has gone over its memory cap'", NULL);
    EXPECT_EVAL(worker, "Promise.reject(new RangeError('late')); 1", "1");
    assert_int_equal(mf_result_status(mf_worker_wait(worker)), MF_THREW);
    assert_string_equal(mf_result_text(mf_worker_wait(worker)), "RangeError: late");
    mf_worker_free(worker);
}

static void garbage_does_not_count_against_the_cap(UNUSED void **state) {
    mf_worker *worker = mf_worker_new(runtime, &(mf_worker_options){MF_SIZED(mf_worker_options), .memory_cap = MIB});
    EXPECT_EVAL(worker, "let n = 0; while (n < 300) [new ArrayBuffer(1e5), 'x'.repeat(1e5 + n++), new Array(1e4)]; n",
                "300");
    mf_worker_free(worker);
}

static void a_larger_stack_goes_deeper(UNUSED void **state) {
    const char source[] =
        "let depth = 0; try { (function f() { depth++; f(); })(); } catch (e) { e instanceof RangeError ? depth : 0 }";
    mf_worker *usual = mf_worker_new(runtime, NULL),
              *deep = mf_worker_new(runtime, &(mf_worker_options){MF_SIZED(mf_worker_options), .stack_size = 8 * MIB});
    mf_result *first = mf_worker_eval(usual, source, NULL), *second = mf_worker_eval(deep, source, NULL);
    assert_true(mf_result_number(first) >= 10000);
    assert_true(mf_result_number(second) >= 3 * mf_result_number(first));
    mf_result_free(first);
    mf_result_free(second);
    mf_worker_free(usual);
    mf_worker_free(deep);
}

static void the_default_stack_recurses_through_builtins_as_deeply_as_node(UNUSED void **state) {
#if defined(MAYFLY_ASAN) || defined(MAYFLY_TSAN)
    skip(); /* their frames are much larger */
#endif
    mf_worker *worker = mf_worker_new(runtime, NULL);
    EXPECT_EVAL(worker, "let depth = 0; (function f() { if (++depth < 3900) [1].forEach(f); })(); depth", "3900");
    EXPECT_EVAL(worker, "Function('b', 'return b' + '.f()'.repeat(2000) + '.n')({ n: 7, f() { return this; } })", "7");
    mf_worker_free(worker);
}

static mf_worker *worker_in(const char *locale, const char *time_zone) {
    return mf_worker_new(runtime,
                         &(mf_worker_options){MF_SIZED(mf_worker_options), .locale = locale, .time_zone = time_zone});
}

static void each_worker_has_its_own_locale_and_time_zone(UNUSED void **state) {
    const char source[] = "`${new Date(0).getHours()} ${new Date(0).toLocaleString()} ${(1234.5).toLocaleString()}`";
    mf_worker *german = worker_in("de-DE", "asia/tokyo"), *plain = worker_in(NULL, "-03:30");
    EXPECT_EVAL(german, source, "9 1.1.1970, 09:00:00 1.234,5");
    EXPECT_EVAL(plain, source, "20 12/31/1969, 8:30:00 PM 1,234.5");
    EXPECT_EVAL(german, "Intl.DateTimeFormat().resolvedOptions().timeZone", "Asia/Tokyo");
    assert_null(worker_in("de_DE", NULL));
    assert_null(worker_in(NULL, "Mars/Olympus"));
    mf_worker_free(german);
    mf_worker_free(plain);
}

static _Atomic(mf_waker *) offered_waker;

static mf_value wait_for_host(mf_context *cx, const mf_call *call) {
    double timeout;
    mf_waker *waker = mf_to_number(cx, mf_argument(call, 0), &timeout) ? mf_waker_new(cx) : NULL;
    atomic_store(&offered_waker, waker);
    mf_value result = mf_waker_wait(cx, waker, timeout);
    mf_waker_free(waker);
    return result;
}

static mf_waker *take_waker(void) {
    mf_waker *waker;
    while (!(waker = atomic_exchange(&offered_waker, NULL))) sched_yield();
    return waker;
}

static void a_parked_worker_frees_its_carrier_and_spends_no_cpu(UNUSED void **state) {
    mf_runtime_free(runtime);
    runtime = mf_runtime_new(&(mf_runtime_options){MF_SIZED(mf_runtime_options), .carriers = 1});
    mf_worker *waiter = mf_worker_new(runtime, &(mf_worker_options){MF_SIZED(mf_worker_options), .cpu_budget_ms = 250}),
              *other = mf_worker_new(runtime, NULL);
    define_function(waiter, "wait", wait_for_host, NULL);
    assert_true(mf_worker_post_eval(waiter, "[wait(-1), wait(400)].join()", NULL, NULL, NULL));
    mf_waker *waker = take_waker();
    assert_true(mf_worker_post_eval(other, "'meanwhile'", NULL, NULL, NULL));
    EXPECT_RESULT(next_result(), MF_OK, "meanwhile");
    assert_false(mf_waker_is_cancelled(waker));
    mf_waker_wake(waker);
    mf_waker_free(waker);
    EXPECT_RESULT(next_result(), MF_OK, "true,false");
    mf_waker_free(take_waker());

    assert_true(mf_worker_post_eval(waiter, "wait(-1)", NULL, NULL, NULL));
    waker = take_waker();
    mf_worker_free(waiter);
    EXPECT_RESULT(next_result(), MF_TERMINATED, NULL);
    assert_true(mf_waker_is_cancelled(waker));
    mf_waker_wake(waker);
    mf_waker_free(waker);
    mf_worker_free(other);
}

static atomic_int blocking_stage; /* 1 once it runs; the test sets 2 to let it return; 3 once it is abandoned */

static void block(UNUSED void *data) {
    atomic_store(&blocking_stage, 1);
    while (atomic_load(&blocking_stage) != 2) usleep(100);
}
static void abandon(UNUSED void *data) { atomic_store(&blocking_stage, 3); }
static mf_value run_blocking(mf_context *cx, UNUSED void *data) {
    return mf_boolean(mf_run_blocking(cx, block, abandon, NULL));
}

static void a_worker_ends_without_waiting_for_its_blocking_call(UNUSED void **state) {
    mf_worker *worker = mf_worker_new(runtime, NULL);
    assert_true(mf_worker_post(worker, run_blocking, NULL, NULL));
    while (atomic_load(&blocking_stage) != 1) sched_yield();
    mf_worker_free(worker);
    EXPECT_RESULT(next_result(), MF_TERMINATED, NULL);
    assert_int_equal(atomic_exchange(&blocking_stage, 2), 1);
    while (atomic_load(&blocking_stage) != 3) sched_yield();
}

static _Atomic(mf_deferred *) offered_deferred;

static mf_value later(mf_context *cx, UNUSED const mf_call *call) {
    mf_deferred *deferred;
    mf_value promise = mf_promise_new(cx, &deferred);
    atomic_store(&offered_deferred, deferred);
    return promise;
}

static atomic_int settled_after_the_end;

static mf_value settle(mf_context *cx, void *text) {
    if (!cx) settled_after_the_end++;
    return !cx ? mf_undefined() : text ? mf_string(cx, text) : mf_throw_error(cx, MF_RANGE_ERROR, "%d%%", 50);
}

static mf_deferred *take_deferred(void) {
    mf_deferred *deferred;
    while (!(deferred = atomic_exchange(&offered_deferred, NULL))) sched_yield();
    return deferred;
}

static void settle_two(UNUSED Thread *thread) {
    mf_deferred_settle(take_deferred(), settle, "yes");
    mf_deferred_settle(take_deferred(), settle, NULL);
}

static void a_promise_is_settled_from_another_thread(UNUSED void **state) {
    mf_worker *worker = mf_worker_new(runtime, NULL);
    define_function(worker, "later", later, NULL);
    Thread thread;
    assert_true(thread_start(&thread, "settler", THREAD_INTERNAL, settle_two));
    EXPECT_EVAL(worker, "(async () => await later() + await later().catch(String))()", "yesRangeError: 50%");
    thread_join(&thread);

    assert_true(mf_worker_post_eval(worker, "later()", NULL, NULL, NULL));
    mf_deferred *deferred = take_deferred();
    mf_worker_terminate(worker);
    EXPECT_RESULT(next_result(), MF_TERMINATED, NULL);
    mf_worker_wait(worker);
    mf_worker_free(worker);
    mf_deferred_settle(deferred, settle, "unheard");
    assert_int_equal(settled_after_the_end, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        API_TEST(code_is_compiled_once_for_many_workers),
        API_TEST(no_script_can_catch_or_forge_its_end),
        API_TEST(garbage_does_not_count_against_the_cap),
        API_TEST(a_larger_stack_goes_deeper),
        API_TEST(each_worker_has_its_own_locale_and_time_zone),
        API_TEST(the_default_stack_recurses_through_builtins_as_deeply_as_node),
        API_TEST(a_parked_worker_frees_its_carrier_and_spends_no_cpu),
        API_TEST(a_worker_ends_without_waiting_for_its_blocking_call),
        API_TEST(a_promise_is_settled_from_another_thread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
