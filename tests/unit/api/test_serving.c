/* mf_http_serve(): from a host's request to an app, and its response back. */
#include "fixture.h"

#include <stdio.h>

/* A host's side of one request. */
typedef struct Peer {
    const char *app;
    mf_http http;
    const char *const *pieces; /* for read_body */
    const char *pause;         /* source whose value on_body gives */
    char seen[512];
    size_t body_size, close_count;
} Peer;

static void see(Peer *peer, const char *text, size_t size) {
    assert_int_equal(peer->close_count, 0);
    size_t length = strlen(peer->seen);
    snprintf(peer->seen + length, sizeof peer->seen - length, "%.*s|", (int)size, text);
}

static mf_value read_body(mf_context *cx, void *data) {
    Peer *peer = data;
    const char *piece = *peer->pieces;
    peer->pieces += piece != NULL;
    return piece ? mf_bytes(cx, piece, strlen(piece)) : eval_text(cx, "Promise.resolve(null)");
}

static bool on_head(UNUSED mf_context *cx, int status, const char *reason, const char *const *headers, void *data) {
    char line[64];
    see(data, line, (size_t)snprintf(line, sizeof line, "%d %s", status, reason));
    for (; *headers; headers++) see(data, *headers, strlen(*headers));
    return true;
}

static mf_value on_body(mf_context *cx, const void *bytes, size_t size, void *data) {
    Peer *peer = data;
    assert_in_range(size, 0, 64 * KIB);
    peer->body_size += size;
    see(peer, bytes, MIN(size, (size_t)16));
    return peer->pause ? eval_text(cx, peer->pause) : mf_undefined();
}

static void on_close(void *data) { ((Peer *)data)->close_count++; }

static mf_value serve(mf_context *cx, void *data) {
    Peer *peer = data;
    mf_http *http = &peer->http;
    *http = (mf_http){MF_SIZED(mf_http),
                      .method = http->method ? http->method : "POST",
                      .url = http->url ? http->url : "http://a.example/",
                      .headers = http->headers,
                      .body = http->body,
                      .body_size = http->body_size,
                      .data = peer,
                      .read_body = peer->pieces ? read_body : NULL,
                      .on_head = on_head,
                      .on_body = on_body,
                      .on_close = on_close};
    mf_grant(cx, MF_GRANT_WEB | MF_GRANT_TIMERS);
    return mf_http_serve(cx, eval_text(cx, peer->app), mf_string(cx, "env"), http);
}

#define APP(body) "var log = []; ({ async fetch(request, env, ctx) {" body "} })"

/* Returns the worker, for more checks. */
static mf_worker *expect_served(Peer *peer, mf_status status, const char *text, const char *seen) {
    mf_worker *worker = mf_worker_new(runtime, NULL);
    EXPECT_RESULT(mf_worker_run(worker, serve, peer), status, text);
    assert_string_equal(peer->seen, seen);
    assert_int_equal(peer->close_count, 1);
    return worker;
}

static void test_a_whole_request_gets_a_whole_response(UNUSED void **state) {
    Peer peer = {APP("return new Response(request.headers.get('x') + env + await request.text(),"
                     "  { status: 201, statusText: 'Made', headers: { connection: 'close', 'content-type': 't' } })"),
                 .http = {.headers = (const char *[]){"X", "1", "x", "2", NULL}, .body = "hi", .body_size = 2}};
    mf_worker_free(expect_served(&peer, MF_OK, NULL, "201 Made|content-type|t|content-length|9|1, 2envhi||"));
}

static void test_bodies_stream_and_wait_for_the_host(UNUSED void **state) {
    Peer peer = {APP("return new Response(request.body.pipeThrough(new TransformStream("
                     "  { transform(piece, out) { log.push('piece'); out.enqueue(piece) } })))"),
                 .pieces = (const char *[]){"one", "", "two", NULL},
                 .pause = "new Promise((done) => setTimeout(() => done(log.push('sent'))))"};
    mf_worker *worker = expect_served(&peer, MF_OK, NULL, "200 |one|two||");
    EXPECT_EVAL(worker, "log.slice(0, 4)", "piece,sent,piece,sent");
    mf_worker_free(worker);
}

static void test_a_large_body_comes_in_pieces(UNUSED void **state) {
    Peer peer = {.app = APP("return new Response(new Uint8Array(150000))")};
    mf_worker_free(expect_served(&peer, MF_OK, NULL, "200 |content-length|150000|||||"));
    assert_int_equal(peer.body_size, 150000);
}

static void test_the_promise_waits_for_wait_until(UNUSED void **state) {
    Peer peer = {.app = APP("ctx.waitUntil(new Promise((done) => setTimeout(done, 1)).then(() => log.push('later')));"
                            "return new Response(null, { status: 204 })")};
    mf_worker *worker = expect_served(&peer, MF_OK, NULL, "204 ||");
    EXPECT_EVAL(worker, "log", "later");
    mf_worker_free(worker);
}

static void test_a_failure_of_the_host_cancels_the_stream(UNUSED void **state) {
    Peer peer = {APP("request.signal.onabort = () => log.push('aborted');"
                     "return new Response(new ReadableStream("
                     "  { pull: (out) => out.enqueue(new Uint8Array([65])), cancel: (why) => log.push(why) }))"),
                 .pause = "Promise.reject('gone')"};
    mf_worker *worker = expect_served(&peer, MF_THREW, "gone", "200 |A|");
    EXPECT_EVAL(worker, "log", "gone,aborted");
    mf_worker_free(worker);
}

static void test_failures_reject(UNUSED void **state) {
    Peer peers[] = {{.app = APP("throw new RangeError('no')")},
                    {.app = APP("return 'text'")},
                    {.app = "({})"},
                    {.app = "syntax error"},
                    {APP(""), .http.url = "nowhere"},
                    {APP(""), .http.headers = (const char *[]){"x", "a\nb", NULL}}};
    for (size_t i = 0; i < COUNT_OF(peers); i++) mf_worker_free(expect_served(&peers[i], MF_THREW, NULL, ""));
}

static void test_it_is_closed_when_its_call_is_cut_or_its_worker_ends(UNUSED void **state) {
    Peer spinner = {.app = APP("for (;;);")}, waiter = {.app = APP("await new Promise(() => {})")};
    mf_worker *worker = mf_worker_new(runtime, NULL);
    EXPECT_RESULT(mf_worker_call(
                      worker, &(mf_request){MF_SIZED(mf_request), .task = serve, .data = &spinner, .cpu_limit_ms = 50}),
                  MF_CALL_OUT_OF_CPU, NULL);
    EXPECT_RESULT(mf_worker_run(worker, serve, &waiter), MF_STALLED, NULL);
    assert_int_equal(spinner.close_count, 1);
    assert_int_equal(waiter.close_count, 0);
    mf_worker_terminate(worker);
    mf_worker_wait(worker);
    assert_int_equal(waiter.close_count, 1);
    mf_worker_free(worker);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        API_TEST(test_a_whole_request_gets_a_whole_response),
        API_TEST(test_bodies_stream_and_wait_for_the_host),
        API_TEST(test_a_large_body_comes_in_pieces),
        API_TEST(test_the_promise_waits_for_wait_until),
        API_TEST(test_a_failure_of_the_host_cancels_the_stream),
        API_TEST(test_failures_reject),
        API_TEST(test_it_is_closed_when_its_call_is_cut_or_its_worker_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
