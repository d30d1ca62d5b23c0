/* requests.c: the ways in which a host gives a worker work. */
#include "api/api.h"

#include <errno.h>

static mf_value eval_task(mf_context *cx, void *source) {
    size_t size = strlen(source);
    return mf_eval(cx, source, size, (char *)source + size + 1);
}

static mf_value code_task(mf_context *cx, void *code) { return mf_run_code(cx, code); }

static mf_result *request_new(mf_worker *worker, const mf_request *options) {
    const char *name = options->name ? options->name : "";
    size_t text_size = options->text ? strlen(options->text) + 1 : 0, name_size = options->text ? strlen(name) + 1 : 0;
    mf_result *request = worker ? result_new(worker->runtime, text_size + name_size) : NULL;
    if (!request) return NULL;
    request->worker = &worker->worker;
    request->form = options->form;
    request->data = request->argument = options->data;
    request->task = options->task;
    if (options->text) {
        request->task = eval_task;
        request->argument = memcpy(request->source, options->text, text_size);
        memcpy(request->source + text_size, name, name_size);
    } else if (options->code) {
        atomic_fetch_add(&options->code->references, 1);
        request->task = code_task;
        request->argument = request->code = options->code;
    }
    return request;
}

static bool has_limits(const mf_worker *worker, const mf_request *options) {
    return (options->cpu_limit_ms || options->timeout_ms || options->canceller) && !worker_is_inherited(worker);
}

static mf_result *call(mf_worker *worker, const mf_request *options) {
    mf_result *request = request_new(worker, options), *answer = request;
    if (!request) return NULL;
    request->is_awaited = true;
    if (has_limits(worker, options) && !(answer = limits_apply(worker, request, options))) return NULL;
    bool is_relayed = answer != request;
    worker_run_request(worker, request);
    if (is_relayed) result_wait(answer);
    return answer;
}

static bool submit(mf_worker *worker, const mf_request *options) {
    mf_result *request = request_new(worker, options);
    if (!request) return false;
    request->done = options->done;
    /* A limit may pass at once, and its callback may free the worker. */
    if (!has_limits(worker, options)) return worker_post_request(worker, request);
    worker_retain(&worker->worker);
    bool is_posted = limits_apply(worker, request, options) && worker_post_request(worker, request);
    worker_release(&worker->worker);
    return is_posted;
}

static bool read_request(mf_request *options, const mf_request *given) {
    bool is_understood = sized_read(options, sizeof *options, given) &&
                         !!options->task + !!options->text + !!options->code == 1 && options->form <= MF_AS_MESSAGE;
    return is_understood || FAIL(false, errno = EINVAL);
}

mf_result *mf_worker_call(mf_worker *worker, const mf_request *request) {
    mf_request options = {0};
    if (read_request(&options, request)) return call(worker, &options);
    mf_result *refusal = result_new(NULL, 0);
    if (refusal)
        result_set_status(refusal, MF_MISUSE, "A request needs MF_SIZED, a known form, and one task, text or code");
    return refusal;
}

bool mf_worker_submit(mf_worker *worker, const mf_request *request) {
    mf_request options = {0};
    return read_request(&options, request) && submit(worker, &options);
}

mf_result *mf_worker_run(mf_worker *worker, mf_task *task, void *data) {
    return call(worker, &(mf_request){.task = task, .data = data});
}
mf_result *mf_worker_eval(mf_worker *worker, const char *text, const char *name) {
    return call(worker, &(mf_request){.text = text, .name = name});
}
bool mf_worker_post(mf_worker *worker, mf_task *task, mf_done *done, void *data) {
    return submit(worker, &(mf_request){.task = task, .done = done, .data = data});
}
bool mf_worker_post_eval(mf_worker *worker, const char *text, const char *name, mf_done *done, void *data) {
    return submit(worker, &(mf_request){.text = text, .name = name, .done = done, .data = data});
}
bool mf_worker_post_code(mf_worker *worker, mf_code *code, mf_done *done, void *data) {
    return code && submit(worker, &(mf_request){.code = code, .done = done, .data = data});
}
