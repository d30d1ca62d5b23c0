/* fetch() through the C API. run.js starts the servers, and names them in the environment. */
#include "grants.h"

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

int main(void) {
    const struct CMUnitTest tests[] = {
        API_TEST(test_a_worker_has_no_network_until_it_is_granted),
        API_TEST(test_a_call_that_is_cut_short_drops_its_requests),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
