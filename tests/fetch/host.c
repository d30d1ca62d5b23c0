/* fetch() through the C API. run.js starts the servers, and names them in the environment. */
#include "../unit/api/fixture.h"

#include "base/fault.h"
#include "machine/code_memory.h"
#include "vm/worker/interrupt.h"

#include <dirent.h>
#include <stdlib.h>
#include <unistd.h>

static mf_value grant_web(mf_context *cx, UNUSED void *data) {
    mf_grant(cx, MF_GRANT_WEB | MF_GRANT_TIMERS);
    mf_set(cx, mf_global(cx), "PLAIN", mf_string(cx, getenv("PLAIN")));
    return mf_boolean(mf_set(cx, mf_global(cx), "SECURE", mf_string(cx, getenv("SECURE"))));
}

static mf_value grant_servers(mf_context *cx, UNUSED void *data) {
    const char *const origins[] = {getenv("PLAIN"), getenv("SECURE"), NULL};
    return mf_boolean(mf_grant_network(
        cx, &(mf_network){MF_SIZED(mf_network), .origins = origins, .extra_ca_file = getenv("NODE_EXTRA_CA_CERTS")}));
}

static mf_worker *connected_worker(void) {
    mf_worker *worker = mf_worker_new(runtime, NULL);
    EXPECT_RESULT(mf_worker_run(worker, grant_web, NULL), MF_OK, "true");
    EXPECT_RESULT(mf_worker_run(worker, grant_servers, NULL), MF_OK, "true");
    return worker;
}

static mf_value grant_answer(mf_context *cx, UNUSED void *data) {
    mf_value answer = eval_text(cx, "(request) => new Response(new URL(request.url).pathname)");
    return mf_boolean(mf_grant_network(cx, &(mf_network){MF_SIZED(mf_network), .answer = answer}));
}

static mf_value grant_mistake(mf_context *cx, void *origin) {
    return mf_boolean(
        mf_grant_network(cx, &(mf_network){MF_SIZED(mf_network), .origins = (const char *[]){origin, NULL}}));
}

static void test_a_worker_has_no_network_until_it_is_granted(UNUSED void **state) {
    const char *source =
        "fetch(`${SECURE}/about`).then(r => r.text()).then(text => text.slice(0, 6), e => e.cause.code)";
    mf_worker *worker = mf_worker_new(runtime, NULL);
    EXPECT_RESULT(mf_worker_run(worker, grant_web, NULL), MF_OK, "true");
    EXPECT_EVAL(worker, source, "ERR_ACCESS_DENIED");
    EXPECT_RESULT(mf_worker_run(worker, grant_answer, NULL), MF_OK, "true");
    EXPECT_EVAL(worker, source, "/about");
    EXPECT_RESULT(mf_worker_run(worker, grant_servers, NULL), MF_OK, "true");
    EXPECT_EVAL(worker, source, "HTTP/2");
    static char *const mistakes[] = {"example.com", "https://example.com/path", "https://a@b",
                                     "http://a:0",  "http://a:65536",           "http://"};
    for (size_t i = 0; i < COUNT_OF(mistakes); i++)
        EXPECT_RESULT(mf_worker_run(worker, grant_mistake, mistakes[i]), MF_THREW, NULL);
    mf_worker_free(worker);
}

static void test_a_call_that_is_cut_short_drops_its_requests(UNUSED void **state) {
    mf_worker *worker = connected_worker();
    EXPECT_RESULT(mf_worker_call(worker, &(mf_request){MF_SIZED(mf_request), .text = "fetch(`${PLAIN}/silent`)",
                                                       .timeout_ms = 100}),
                  MF_CALL_TIMED_OUT, NULL);
    EXPECT_RESULT(mf_worker_eval(worker, "new Promise(() => {})", NULL), MF_STALLED, NULL);
    EXPECT_EVAL(worker, "fetch(`${PLAIN}/echo`).then(r => r.status)", "200");
    mf_worker_free(worker);
}

/* ---- Ending at every stage ---- */

static const char workload[] =
    "(async () => { const body = new Blob(['x'.repeat(1e5)]).stream();"
    "const sent = await (await fetch(`${SECURE}/echo`, { method: 'POST', body, duplex: 'half' })).json();"
    "const text = await (await fetch(`${PLAIN}/redirect?to=/gzip`)).text();"
    "await (await fetch(`${SECURE}/endless`)).body.cancel(); return sent.body.length + text.length })()";
static const char answer[] = "280000";
/* Loads what the workload uses of lib/, so that the polls that are counted are those of the requests. */
static const char warm_up[] = "fetch('data:,').then(() => new Response(new Blob(['x']).stream()).text()).then(() => 0)";

static unsigned polls_left;

static bool count_down(Safepoint *safepoint) {
    if (polls_left > 0 && --polls_left == 0) safepoint_raise(safepoint, INTERRUPT_TERMINATE);
    bool goes_on = interrupt_serve(safepoint);
    if (polls_left > 0) safepoint_raise(safepoint, INTERRUPT_COLLECTOR);
    return goes_on;
}

static size_t count_descriptors(void) {
    DIR *folder = opendir("/proc/self/fd");
    size_t count = 0;
    while (folder && readdir(folder)) count++;
    if (folder) closedir(folder);
    return count;
}

/* Returns whether the workload got to its end. */
static bool run_workload(mf_worker *worker) {
    mf_result *result = mf_worker_eval(worker, workload, "workload");
    bool is_whole = mf_result_status(result) == MF_OK;
    if (is_whole) assert_string_equal(mf_result_text(result), answer);
    mf_result_free(result);
    mf_worker_terminate(worker);
    mf_worker_wait(worker);
    mf_worker_free(worker);
    return is_whole;
}

static void test_termination_at_every_stage(UNUSED void **state) {
    enum { STRIDE = 13 };
    assert_true(run_workload(connected_worker()));
    assert_true(code_memory_is_available()); /* it keeps a descriptor, from whenever something first gets hot */
    size_t descriptors = count_descriptors();
    unsigned runs = 0;
    for (bool is_whole = false; !is_whole; runs++) {
        mf_worker *worker = connected_worker();
        EXPECT_EVAL(worker, warm_up, "0");
        polls_left = 1 + runs * STRIDE;
        worker->worker.cx.safepoint.serve = count_down;
        safepoint_raise(&worker->worker.cx.safepoint, INTERRUPT_COLLECTOR);
        is_whole = run_workload(worker);
        assert_true(is_whole || polls_left == 0);
    }
    /* A helper may still be looking up a name. */
    size_t left = count_descriptors();
    for (int tries = 0; tries < 1000 && left != descriptors; tries++, left = count_descriptors()) usleep(1000);
    assert_int_equal(left, descriptors);
    print_message("%u runs\n", runs);
    assert_true(runs > 50);
}

static void test_failed_allocations(UNUSED void **state) {
    enum { STRIDE = 3 };
    for (unsigned nth = 1, has_struck = true; has_struck; nth += STRIDE) {
        mf_worker *worker = connected_worker();
        EXPECT_EVAL(worker, warm_up, "0");
        fault_arm(FAULT_MALLOC, nth);
        bool is_whole = run_workload(worker);
        has_struck = fault_disarm(FAULT_MALLOC);
        assert_true(is_whole || has_struck);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        API_TEST(test_a_worker_has_no_network_until_it_is_granted),
        API_TEST(test_a_call_that_is_cut_short_drops_its_requests),
        API_TEST(test_termination_at_every_stage),
        API_TEST(test_failed_allocations),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
