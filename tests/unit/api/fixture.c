#include "fixture.h"

#include <poll.h>

mf_runtime *runtime;

int fixture_open(UNUSED void **state) {
    runtime = mf_runtime_new(&(mf_runtime_options){MF_SIZED(mf_runtime_options), .carriers = 2});
    return runtime ? 0 : -1;
}

int fixture_close(UNUSED void **state) {
    mf_runtime_free(runtime);
    return 0;
}

void expect_result_at(mf_result *result, mf_status status, const char *text, const char *file, int line) {
    if (text || mf_result_status(result) != status)
        _assert_string_equal(mf_result_text(result), text ? text : mf_status_name(status), file, line);
    _assert_int_equal(mf_result_status(result), status, file, line);
    mf_result_free(result);
}

mf_value eval_text(mf_context *cx, const char *source) { return mf_eval(cx, source, strlen(source), "test.js"); }

typedef struct Definition {
    const char *name;
    mf_native *native;
    void *data;
} Definition;

static mf_value define_task(mf_context *cx, void *data) {
    const Definition *definition = data;
    return mf_boolean(mf_set(cx, mf_global(cx), definition->name,
                             mf_function(cx, definition->name, 1, definition->native, definition->data)));
}

void define_function(mf_worker *worker, const char *name, mf_native *native, void *data) {
    EXPECT_RESULT(mf_worker_run(worker, define_task, &(Definition){name, native, data}), MF_OK, "true");
}

mf_result *next_result(void) {
    assert_int_equal(poll(&(struct pollfd){.fd = mf_runtime_fd(runtime), .events = POLLIN}, 1, 120000), 1);
    return mf_runtime_next_result(runtime);
}

void collect_exactly(mf_worker *worker) { gc_collect(&worker->worker.cx.heap, GC_MAJOR); }
