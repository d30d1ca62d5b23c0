/* mf_request: limits and cancellation for one call, and the forms of its result. */
#include "fixture.h"

#include <errno.h>

#define REQUEST(...) (&(mf_request){MF_SIZED(mf_request), .name = "test.js", __VA_ARGS__})

static mf_value grant(mf_context *cx, UNUSED void *data) {
    return mf_boolean(mf_grant(cx, MF_GRANT_TIMERS | MF_GRANT_WEB));
}

static mf_worker *granted_worker(void) {
    mf_worker *worker = mf_worker_new(runtime, NULL);
    EXPECT_RESULT(mf_worker_run(worker, grant, NULL), MF_OK, "true");
    return worker;
}

/* Each would go on for ever, by a different road. */
static const char *const endless[] = {
    "for (;;);",
    "try { for (;;); } catch { globalThis.ran++ } finally { globalThis.ran++ }",
    "/(a+)+b/.test('a'.repeat(60))",
    "(async () => { for (;;) await null })()",
    "new Promise(() => setTimeout(() => { for (;;); }))",
    "new Promise(() => setImmediate(function again() { setImmediate(again) }))",
    "new Promise(() => setInterval(() => { for (let i = 0; i < 1e5; i++); }))",
    ("new Promise(() => { const { port1, port2 } = new MessageChannel();"
     "port1.onmessage = () => port2.postMessage(0); port2.postMessage(0) })"),
    "({ toString() { for (;;); } })",
    "Promise.reject({ toString() { for (;;); } })",
    "({ then() { for (;;); }, toString() { return Promise.resolve(this), '' } })",
    "new Promise(() => import('missing').catch(() => { for (;;); }))",
};

/* Nothing of the call is left: a promise that nothing could settle stalls at once. */
static void expect_quiet(mf_worker *worker) {
    EXPECT_EVAL(worker, "ran", "0");
    mf_worker_post_eval(worker, "new Promise(() => {})", NULL, NULL, NULL);
    mf_worker_finish(worker);
    EXPECT_RESULT(next_result(), MF_STALLED, NULL);
    assert_int_equal(mf_result_status(mf_worker_wait(worker)), MF_OK);
    mf_worker_free(worker);
}

static void test_a_limit_covers_all_that_a_call_starts(UNUSED void **state) {
    for (size_t i = 0; i < COUNT_OF(endless); i++) {
        for (int is_posted = 0; is_posted <= 1; is_posted++) {
            mf_worker *worker = granted_worker();
            EXPECT_EVAL(worker, "var ran = 0", "undefined");
            if (is_posted) assert_true(mf_worker_submit(worker, REQUEST(.text = endless[i], .cpu_limit_ms = 5)));
            EXPECT_RESULT(is_posted ? next_result()
                                    : mf_worker_call(worker, REQUEST(.text = endless[i], .cpu_limit_ms = 5)),
                          MF_CALL_OUT_OF_CPU, NULL);
            EXPECT_RESULT(mf_worker_call(worker, REQUEST(.text = endless[i], .timeout_ms = 5)), MF_CALL_TIMED_OUT,
                          NULL);
            expect_quiet(worker);
        }
    }
}

static void test_a_timeout_ends_a_wait(UNUSED void **state) {
    static const char *const waits[] = {"new Promise(done => setTimeout(done, 1e8))",
                                        "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)"};
    mf_worker *worker = granted_worker();
    EXPECT_EVAL(worker, "var ran = 0", "undefined");
    for (size_t i = 0; i < COUNT_OF(waits); i++)
        EXPECT_RESULT(mf_worker_call(worker, REQUEST(.text = waits[i], .timeout_ms = 5)), MF_CALL_TIMED_OUT, NULL);
    assert_true(mf_worker_submit(worker, REQUEST(.text = "new Promise(() => {})", .timeout_ms = 5)));
    EXPECT_RESULT(next_result(), MF_CALL_TIMED_OUT, NULL);
    expect_quiet(worker);
}

static void test_waiting_and_other_calls_spend_none_of_a_limit(UNUSED void **state) {
    mf_worker *worker = granted_worker();
    assert_true(mf_worker_submit(
        worker, REQUEST(.text = "new Promise(done => globalThis.go = done).then(() => 'first')", .cpu_limit_ms = 100)));
    EXPECT_RESULT(mf_worker_call(worker, REQUEST(.text = "for (;;);", .cpu_limit_ms = 150)), MF_CALL_OUT_OF_CPU, NULL);
    EXPECT_EVAL(worker, "go()", "undefined");
    EXPECT_RESULT(next_result(), MF_OK, "first");
    mf_worker_free(worker);
}

static void test_a_call_that_has_answered_is_still_limited(UNUSED void **state) {
    mf_worker *worker = granted_worker();
    EXPECT_RESULT(mf_worker_call(worker, REQUEST(.text = "var ran = 0; setTimeout(() => { for (;;); }, 5); 1",
                                                 .cpu_limit_ms = 100)),
                  MF_OK, "1");
    EXPECT_EVAL(worker, "new Promise(done => setTimeout(done, 10, 'other'))", "other");
    expect_quiet(worker);
}

static mf_value count_run(UNUSED mf_context *cx, void *count) { return mf_number(++*(int *)count); }

static void test_a_queued_call_is_answered_while_its_worker_is_busy(UNUSED void **state) {
    mf_worker *worker = granted_worker();
    mf_canceller *canceller = mf_canceller_new();
    int runs = 0;
    assert_true(mf_worker_submit(
        worker, REQUEST(.text = "var ran = 0; function spin() { for (;;); }\nspin()", .canceller = canceller)));
    assert_true(mf_worker_submit(worker, REQUEST(.task = count_run, .data = &runs, .timeout_ms = 50)));
    mf_result *result = next_result();
    assert_ptr_equal(mf_result_data(result), &runs);
    EXPECT_RESULT(result, MF_CALL_TIMED_OUT, NULL);
    mf_canceller_cancel(canceller);
    result = next_result();
    assert_non_null(strstr(mf_result_error_stack(result), "at spin (test.js:1:"));
    EXPECT_RESULT(result, MF_CALL_CANCELLED, NULL);
    EXPECT_RESULT(mf_worker_call(worker, REQUEST(.task = count_run, .data = &runs, .canceller = canceller)),
                  MF_CALL_CANCELLED, NULL);
    mf_canceller_free(canceller);
    expect_quiet(worker);
    assert_int_equal(runs, 0);
}

static void test_every_call_gets_one_result_whatever_comes_first(UNUSED void **state) {
    enum { ROUNDS = 200, CALLS = 8 };
    for (int round = 0; round < ROUNDS; round++) {
        mf_worker *worker = mf_worker_new(runtime, NULL);
        mf_canceller *canceller = mf_canceller_new();
        for (int i = 0; i < CALLS; i++)
            assert_true(mf_worker_submit(
                worker, REQUEST(.text = i % 3 ? "for (let i = 0; i < 2e4; i++);" : "new Promise(() => {})",
                                .timeout_ms = 1, .cpu_limit_ms = i % 2, .canceller = canceller)));
        if (round % 2) mf_canceller_cancel(canceller);
        if (round % 3) mf_worker_terminate(worker);
        mf_canceller_free(canceller);
        for (int i = 0; i < CALLS; i++) mf_result_free(next_result());
        mf_worker_terminate(worker);
        mf_worker_wait(worker);
        mf_worker_free(worker);
        assert_null(mf_runtime_next_result(runtime));
    }
}

static void test_a_worker_that_runs_out_says_where(UNUSED void **state) {
    const mf_worker_options options[] = {{MF_SIZED(mf_worker_options), .memory_cap = 4 << 20},
                                         {MF_SIZED(mf_worker_options), .cpu_budget_ms = 100}};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        mf_worker *worker = mf_worker_new(runtime, &options[i]);
        mf_result *result = mf_worker_eval(worker, "function grow(all) { for (;;) all = [all] }\n\ngrow()", "test.js");
        const char *stack = mf_result_error_stack(result);
        assert_true(strstr(stack, "    at grow (test.js:1:") == stack && strstr(stack, "\n    at test.js:3:1"));
        EXPECT_RESULT(result, i == 0 ? MF_OUT_OF_MEMORY : MF_OUT_OF_CPU, NULL);
        mf_worker_free(worker);
    }
}

static void test_a_result_as_bytes(UNUSED void **state) {
    mf_worker *worker = granted_worker();
    mf_result *result =
        mf_worker_call(worker, REQUEST(.text = "Uint8Array.of(9, 1, 0, 255).subarray(1)", .form = MF_AS_BYTES));
    assert_int_equal(mf_result_size(result), 3);
    assert_memory_equal(mf_result_text(result), "\1\0\377", 3);
    mf_result_free(result);
    EXPECT_RESULT(mf_worker_call(worker, REQUEST(.text = "Promise.resolve({ a: ['é\"'] })", .form = MF_AS_BYTES)),
                  MF_OK, "{\"a\":[\"é\\\"\"]}");
    EXPECT_RESULT(mf_worker_call(worker, REQUEST(.text = "throw { code: 42 }", .form = MF_AS_BYTES)), MF_THREW,
                  "{\"code\":42}");
    EXPECT_RESULT(mf_worker_call(worker, REQUEST(.text = "throw new RangeError('no')", .form = MF_AS_BYTES)), MF_THREW,
                  "RangeError: no");
    EXPECT_RESULT(mf_worker_call(worker, REQUEST(.text = "1n", .form = MF_AS_BYTES)), MF_THREW, NULL);
    mf_worker_free(worker);
}

static mf_value read_as_json(mf_context *cx, void *message) {
    return mf_json_stringify(cx, mf_message_read(cx, message));
}

static void test_a_result_as_a_message(UNUSED void **state) {
    static const char *const sources[] = {"({ code: 42 })", "throw { code: 42 }"};
    mf_worker *worker = granted_worker(), *reader = mf_worker_new(runtime, NULL);
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        mf_result *result =
            mf_worker_call(worker, REQUEST(.text = sources[i], .form = MF_AS_MESSAGE, .timeout_ms = 100000));
        mf_message *message = mf_result_take_message(result);
        assert_null(mf_result_take_message(result));
        EXPECT_RESULT(result, i == 0 ? MF_OK : MF_THREW, NULL);
        EXPECT_RESULT(mf_worker_run(reader, read_as_json, message), MF_OK, "{\"code\":42}");
        mf_message_free(message);
    }
    mf_result *result = mf_worker_call(worker, REQUEST(.text = "() => {}", .form = MF_AS_MESSAGE));
    assert_non_null(strstr(mf_result_text(result), "DataCloneError"));
    EXPECT_RESULT(result, MF_THREW, NULL);
    mf_worker_free(worker);
    mf_worker_free(reader);
}

static void test_a_mistaken_request_is_refused(UNUSED void **state) {
    mf_worker *worker = mf_worker_new(runtime, NULL);
    const mf_request *mistakes[] = {NULL, &(mf_request){.text = "1"}, REQUEST(.data = worker),
                                    REQUEST(.text = "1", .task = grant), REQUEST(.text = "1", .form = 9)};
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        EXPECT_RESULT(mf_worker_call(worker, mistakes[i]), MF_MISUSE, NULL);
        errno = 0;
        assert_false(mf_worker_submit(worker, mistakes[i]));
        assert_int_equal(errno, EINVAL);
    }
    mf_worker_free(worker);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        API_TEST(test_a_limit_covers_all_that_a_call_starts),
        API_TEST(test_a_timeout_ends_a_wait),
        API_TEST(test_waiting_and_other_calls_spend_none_of_a_limit),
        API_TEST(test_a_call_that_has_answered_is_still_limited),
        API_TEST(test_a_queued_call_is_answered_while_its_worker_is_busy),
        API_TEST(test_every_call_gets_one_result_whatever_comes_first),
        API_TEST(test_a_worker_that_runs_out_says_where),
        API_TEST(test_a_result_as_bytes),
        API_TEST(test_a_result_as_a_message),
        API_TEST(test_a_mistaken_request_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
