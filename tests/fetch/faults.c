/* Refuses each request for each resource, and stops at each poll, in fetch(), node:http and mf_http_serve().
 * Usage: fetch-faults [STEP], to try only every STEPth malloc and poll. run.js starts the servers. */
#include "grants.h"

#include "base/fault.h"
#include "host/calls.h"
#include "machine/code_memory.h"
#include "vm/worker/poll_fault.h"

#include <dirent.h>
#include <unistd.h>

typedef struct Workload {
    const char *name;
    const char *source; /* of an async function's body; or of an app's fetch() */
    const char *expected;
    enum { SCRIPT, APP, STREAMING_APP } kind;
} Workload;

static const Workload workloads[] = {
    {"fetch with an upload over HTTP/2",
     "const body = new Blob(['x'.repeat(7e4)]).stream();"
     "const sent = await (await fetch(`${SECURE}/echo`, { method: 'POST', body, duplex: 'half' })).json();"
     "await (await fetch(`${SECURE}/endless`)).body.cancel(); return sent.body.length",
     "70000", SCRIPT},
    {"fetch with a redirect, codings and trailers",
     "const text = await (await fetch(`${PLAIN}/redirect?to=/twice`)).text(), last = await fetch(`${PLAIN}/trailers`);"
     "return text.length + await last.text()",
     "180000ok", SCRIPT},
    {"fetch that is aborted or fails",
     "const controller = new AbortController(), { signal } = controller;"
     "const reader = (await fetch(`${PLAIN}/endless`, { signal })).body.getReader();"
     "await reader.read(); controller.abort('aborted');"
     "const cut = await fetch(`${PLAIN}/cutBody`), why = await reader.read().catch((reason) => reason);"
     "if (why !== 'aborted') throw why; return why + await cut.text().catch((error) => error.name)",
     "abortedTypeError", SCRIPT},
    {"node:http",
     "const { request } = await import('node:http'), { text } = await import('node:stream/consumers');"
     "return new Promise((resolve, reject) => {"
     "  const asked = request(`${PLAIN}/duplex`, { method: 'POST', headers: { expect: '100-continue' } });"
     "  asked.on('continue', () => asked.end('sent')).on('error', reject).on('response', (got) => resolve(text(got)));"
     "})",
     "sent", SCRIPT},
    {"mf_http_serve with text",
     "ctx.waitUntil(new Promise((done) => setTimeout(done)));"
     "return new Response(request.headers.get('x') + await request.text(), { headers: { y: 'z' } })",
     "1body", APP},
    {"mf_http_serve with streams",
     "request.signal; return new Response(request.body.pipeThrough(new TransformStream()))", "piecepiece",
     STREAMING_APP},
    {"mf_http_serve that relays", "return fetch(`${PLAIN}/duplex`, request)", "piecepiece", STREAMING_APP},
};

static unsigned step = 1;

/* One run. */
static struct {
    const Workload *workload;
    uint64_t last_poll; /* 0 for none */
    void (*strike)(Context *cx);
    char body[64];
    unsigned pieces_read;
    bool may_throw, has_body_ended;
    atomic_int unclosed; /* transactions */
} run;

/* ---- The host's side of mf_http_serve() ---- */

static mf_value read_body(mf_context *cx, UNUSED void *data) {
    return run.pieces_read++ < 2 ? mf_bytes(cx, "piece", strlen("piece")) : mf_null();
}

static bool on_head(UNUSED mf_context *cx, int status, UNUSED const char *reason, UNUSED const char *const *headers,
                    UNUSED void *data) {
    return status == 200;
}

static mf_value on_body(mf_context *cx, const void *bytes, size_t size, UNUSED void *data) {
    if (run.has_body_ended || strlen(run.body) + size >= sizeof run.body) PANIC("the body has gone past its end");
    strncat(run.body, bytes, size);
    run.has_body_ended = size == 0;
    return size != 0 && run.workload->kind == STREAMING_APP ? eval_text(cx, "Promise.resolve()") : mf_undefined();
}

static void on_close(UNUSED void *data) { run.unclosed--; }

/* ---- Running ---- */

static mf_value begin(mf_context *cx, UNUSED void *data) {
    const Workload *workload = run.workload;
    char source[1024];
    snprintf(source, sizeof source,
             workload->kind != SCRIPT ? "({ async fetch(request, env, ctx) {%s} })" : "(async () => {%s})()",
             workload->source);
    if (run.last_poll != 0) poll_fault_arm(context_of(cx), run.last_poll, run.strike);
    if (workload->kind == SCRIPT) return eval_text(cx, source);
    mf_http http = {MF_SIZED(mf_http),
                    .method = "POST",
                    .url = "http://a.example/",
                    .headers = (const char *[]){"x", "1", NULL},
                    .body = "body",
                    .body_size = strlen("body"),
                    .read_body = workload->kind == STREAMING_APP ? read_body : NULL,
                    .on_head = on_head,
                    .on_body = on_body,
                    .on_close = on_close};
    run.unclosed++;
    return mf_http_serve(cx, eval_text(cx, source), mf_undefined(), &http);
}

/* Whatever looks like a whole result must be the right one. */
static mf_status run_on(mf_worker *worker, const Workload *workload, uint64_t last_poll, void (*strike)(Context *cx)) {
    enum { PATIENCE_MS = 60000 };
    run.workload = workload;
    run.last_poll = last_poll;
    run.strike = strike;
    run.body[0] = '\0';
    run.pieces_read = 0;
    run.has_body_ended = false;
    /* mf_worker_call() would spin while it waits, as a poll is always pending. */
    const mf_request request = {MF_SIZED(mf_request), .task = begin, .timeout_ms = PATIENCE_MS};
    if (!mf_worker_submit(worker, &request)) return MF_OUT_OF_MEMORY;
    mf_result *result = next_result();
    mf_status status = mf_result_status(result);
    if (status == MF_CALL_TIMED_OUT || status == MF_STALLED) fail_msg("%s has hung", workload->name);
    if (status == MF_THREW && !run.may_throw) fail_msg("%s threw %s", workload->name, mf_result_text(result));
    if (status == MF_OK || run.has_body_ended)
        assert_string_equal(workload->kind != SCRIPT ? run.body : mf_result_text(result), workload->expected);
    mf_result_free(result);
    return status;
}

static void end_worker(mf_worker *worker) {
    mf_worker_terminate(worker);
    mf_worker_wait(worker);
    mf_worker_free(worker);
    assert_int_equal(run.unclosed, 0);
}

static size_t count_descriptors(void) {
    DIR *folder = opendir("/proc/self/fd");
    size_t count = 0;
    while (folder && readdir(folder)) count++;
    if (folder) closedir(folder);
    return count;
}

/* ---- Each of these makes one run with a fault, and returns whether that has struck. ---- */

static bool terminate_at(const Workload *workload, unsigned nth) {
    mf_worker *worker = connected_worker();
    mf_status status = run_on(worker, workload, nth, NULL);
    end_worker(worker);
    bool has_struck = poll_fault_disarm();
    assert_true(status == MF_OK || (has_struck && status == MF_TERMINATED));
    return has_struck;
}

static void cut_call(Context *cx) {
    if (host_worker(cx)->call) call_cancel_here(cx, host_worker(cx)->call);
}

static mf_value disarm(mf_context *cx, void *has_struck) {
    *(bool *)has_struck = poll_fault_disarm();
    return eval_text(cx, "0");
}

/* The worker goes on, and must be able to do the same work again. */
static bool cut_call_at(const Workload *workload, unsigned nth) {
    mf_worker *worker = connected_worker();
    bool has_struck;
    mf_status status = run_on(worker, workload, nth, cut_call);
    EXPECT_RESULT(mf_worker_run(worker, disarm, &has_struck), MF_OK, "0");
    assert_true(status == MF_OK || (has_struck && status == MF_CALL_CANCELLED));
    assert_int_equal(run_on(worker, workload, 0, NULL), MF_OK);
    end_worker(worker);
    return has_struck;
}

static bool refuse_at(const Workload *workload, unsigned nth, FaultKind kind,
                      void (*arm)(FaultKind kind, unsigned nth)) {
    mf_worker *worker = connected_worker();
    arm(kind, nth);
    run.may_throw = true;
    mf_status status = run_on(worker, workload, 0, NULL);
    end_worker(worker);
    run.may_throw = false;
    bool has_struck = fault_disarm(kind);
    assert_true(status == MF_OK || (has_struck && (status == MF_THREW || status == MF_OUT_OF_MEMORY)));
    return has_struck;
}

/* ---- The sweeps ---- */

static unsigned sweep_polls(const Workload *workload, bool (*stop_at)(const Workload *workload, unsigned nth)) {
    unsigned count = 0;
    while (stop_at(workload, 1 + count * step)) count++;
    assert_true(count > 0);
    return count;
}

static unsigned sweep_resources(const Workload *workload, void (*arm)(FaultKind kind, unsigned nth)) {
    unsigned count = 0;
    for (FaultKind kind = 0; kind < FAULT_KIND_COUNT; kind++) {
        /* There are far fewer mallocs than polls. */
        unsigned stride = kind == FAULT_MALLOC ? 1 + step / 100 : 1;
        for (unsigned nth = 1; refuse_at(workload, nth, kind, arm); nth += stride) count++;
    }
    return count;
}

/* Makes the process load and compile what it will keep, so that the same polls and descriptors come in each run. */
static void warm_up(const Workload *workload) {
    mf_worker *worker = connected_worker();
    assert_int_equal(run_on(worker, workload, 0, NULL), MF_OK);
    end_worker(worker);
}

static void test_every_fault_leaves_nothing_behind(UNUSED void **state) {
    assert_true(code_memory_is_available());
    for (size_t i = 0; i < COUNT_OF(workloads); i++) warm_up(&workloads[i]);
    size_t descriptors = count_descriptors();
    for (const Workload *each = workloads; each < workloads + COUNT_OF(workloads); each++) {
        unsigned refused = sweep_resources(each, fault_arm) + sweep_resources(each, fault_arm_lasting);
        unsigned terminated = sweep_polls(each, terminate_at), cut = sweep_polls(each, cut_call_at);
        print_message("%s: %u refused, %u terminated, %u cut short\n", each->name, refused, terminated, cut);
    }
    /* A helper may still be looking up a name. */
    for (int tries = 0; tries < 10000 && count_descriptors() > descriptors; tries++) usleep(1000);
    assert_true(count_descriptors() <= descriptors);
}

int main(int argc, char **argv) {
    if (argc > 1) step = (unsigned)strtoul(argv[1], NULL, 10);
    const struct CMUnitTest tests[] = {API_TEST(test_every_fault_leaves_nothing_behind)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
