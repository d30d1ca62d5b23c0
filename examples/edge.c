/* An edge function: the host makes a Request, and a worker's handler answers it with a Response. */
#include <mayfly.h>
#include <stdio.h>
#include <string.h>

static const char HANDLER[] = "globalThis.handle = async (request) => {\n"
                              "  const { name } = await request.json();\n"
                              "  const path = new URL(request.url).pathname;\n"
                              "  return Response.json({ hello: name, path }, { status: 201 });\n"
                              "};";
/* The host's own glue: it calls the handler, and reads the Response into what a server would send. */
static const char GLUE[] =
    "(async (request) => {\n"
    "  const response = await handle(request);\n"
    "  return `${response.status} ${response.headers.get('content-type')} ${await response.text()}`;\n"
    "})";

typedef struct Incoming {
    const char *method, *url, *body;
} Incoming;

static mf_value load(mf_context *cx, void *unused) {
    (void)unused;
    return mf_grant(cx, MF_GRANT_WEB) ? mf_eval(cx, HANDLER, strlen(HANDLER), "handler.js") : mf_failure();
}

/* A call that is given a failed value fails too, so one check at the end is enough. */
static mf_value answer(mf_context *cx, void *data) {
    const Incoming *incoming = data;
    mf_value init = mf_object(cx);
    if (!mf_set(cx, init, "method", mf_string(cx, incoming->method)) ||
        !mf_set(cx, init, "body", mf_bytes(cx, incoming->body, strlen(incoming->body))))
        return mf_failure();
    mf_value arguments[] = {mf_string(cx, incoming->url), init};
    mf_value request = mf_construct(cx, mf_get(cx, mf_global(cx), "Request"), 2, arguments);
    return mf_call_function(cx, mf_eval(cx, GLUE, strlen(GLUE), "glue.js"), mf_undefined(), 1, &request);
}

int main(void) {
    mf_runtime *runtime = mf_runtime_new(NULL);
    mf_worker *worker = mf_worker_new(runtime, NULL);
    mf_result_free(mf_worker_run(worker, load, NULL));

    Incoming incoming = {"POST", "https://example.com/greet", "{\"name\": \"Ada\"}"};
    mf_request request = {MF_SIZED(mf_request), .task = answer, .data = &incoming, .timeout_ms = 10000};
    mf_result *result = mf_worker_call(worker, &request); /* waits for the promise */
    bool is_ok = mf_result_status(result) == MF_OK;
    puts(mf_result_text(result));

    mf_result_free(result);
    mf_worker_free(worker);
    mf_runtime_free(runtime);
    return !is_ok;
}
