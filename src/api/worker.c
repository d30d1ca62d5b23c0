/* worker.c: the host's side of a worker: making it, giving it work and ending it.
 * A worker runs on the threads that call it until the first post, which hands it to the carriers for good. */
#include "api/grants.h"

#include "base/clock.h"
#include "base/fork.h"
#include "base/memory.h"
#include "vm/worker/interrupt.h"

#include <limits.h>
#include <math.h>

static void worker_ended(Worker *base) {
    mf_worker *worker = (mf_worker *)base;
    mf_runtime *runtime = worker->runtime;
    if (base->cx.stop_reason != STOP_EXIT) result_set_ended(worker->exit, base);
    if (worker->options.on_exit) worker->options.on_exit(result_copy(worker->exit));
    mutex_lock(&runtime->lock);
    list_remove(&worker->link);
    runtime->worker_count--;
    worker->exit->is_complete = true;
    if (worker->exit->is_awaited) cond_broadcast(&runtime->changed);
    mutex_unlock(&runtime->lock);
    worker_release(base); /* the runtime's */
}

static void worker_destroy(Worker *base) { mf_result_free(((mf_worker *)base)->exit); }

static void worker_must_run(Worker *base) { worker_hand_to_carriers((mf_worker *)base); }

bool worker_is_inherited(const mf_worker *worker) { return worker->epoch != fork_epoch(); }

static const char inherited_text[] = "The runtime's threads stayed in the parent of fork(); make a new runtime";

/* It only refuses, so that the first call on it can say why. */
static mf_worker *inherited_worker(void) {
    static mf_worker worker = {.epoch = UINT_MAX};
    return &worker;
}

static mf_result *refuse_inherited(mf_result *request) {
    if (request) result_set_status(request, MF_MISUSE, inherited_text);
    return request;
}

mf_worker *mf_worker_new(mf_runtime *runtime, const mf_worker_options *given) {
    static const WorkerClient client = {.hooks = &api_host.hooks,
                                        .run = worker_turn,
                                        .closing = worker_drop_work,
                                        .ended = worker_ended,
                                        .must_run = worker_must_run,
                                        .destroy = worker_destroy};
    mf_worker_options options = {0};
    if (!sized_read(&options, sizeof options, given)) return NULL;
    if (runtime && runtime_is_inherited(runtime)) return inherited_worker();
    WorkerLimits limits = {.memory = options.memory_cap,
                           .cpu = MIN(options.cpu_budget_ms, UINT64_MAX / 4 / NS_PER_MS) * NS_PER_MS,
                           .stack_size = options.stack_size,
                           .pinned = options.pinned};
    mf_result *exit = runtime ? result_new(runtime, 0) : NULL;
    mf_worker *worker = exit ? (mf_worker *)worker_new(runtime->runtime, &client, sizeof *worker, &limits) : NULL;
    if (!worker) {
        mf_result_free(exit);
        return NULL;
    }
    exit->data = options.data;
    worker->exit = exit;
    worker->runtime = runtime;
    worker->options = options;
    worker->epoch = runtime->epoch;
    list_init(&worker->running);
    list_init(&worker->settled);
    root_add(&worker->worker.cx, &worker->rejections, VALUE_UNDEFINED);
    worker_retain(&worker->worker);
    mutex_lock(&runtime->lock);
    list_push_back(&runtime->workers, &worker->link);
    runtime->worker_count++;
    mutex_unlock(&runtime->lock);
    return worker;
}

static void start(mf_worker *worker) {
    if (worker_start(&worker->worker)) return;
    context_stop(&worker->worker.cx, STOP_OUT_OF_MEMORY);
    worker_close(&worker->worker);
}

void worker_hand_to_carriers(mf_worker *worker) {
    if (atomic_fetch_or(&worker->place, PLACE_CARRIERS) == 0) start(worker);
}

static bool claim(mf_worker *worker, unsigned *place) {
    *place = 0;
    return atomic_compare_exchange_strong(&worker->place, place, PLACE_BUSY);
}

static bool is_due_to_end(mf_worker *worker) {
    return atomic_load(&worker->worker.cx.safepoint.pending) & INTERRUPT_TERMINATE;
}

void worker_end_if_due(mf_worker *worker) {
    unsigned place;
    if (is_due_to_end(worker) && claim(worker, &place)) worker_close(&worker->worker);
}

static void hosted_turn(Worker *worker) { worker_turn(worker); }

static mf_result *run_request(mf_worker *worker, mf_result *request) {
    if (!request || worker_is_inherited(worker)) return refuse_inherited(request);
    Worker *base = &worker->worker;
    request->worker = base;
    request->is_awaited = true;
    unsigned place;
    if (claim(worker, &place)) {
        worker->hosted = request;
        worker_post(base, request_mail(request));
        if (!worker_run_here(base, hosted_turn)) context_stop(&base->cx, STOP_OUT_OF_MEMORY);
        if (is_due_to_end(worker))
            worker_close(base);
        else if (atomic_fetch_and(&worker->place, ~(unsigned)PLACE_BUSY) & PLACE_CARRIERS)
            start(worker);
    } else if ((place & PLACE_CARRIERS) || atomic_load(&base->has_ended)) {
        worker_post(base, request_mail(request));
        result_wait(request);
    } else {
        result_set_status(request, MF_MISUSE, "The worker is already running, in a call that has not returned");
    }
    return request;
}

bool worker_post_to_carriers(mf_worker *worker, Mail *mail) {
    if (worker_is_inherited(worker)) return FAIL(false, mail->discard(mail));
    worker_retain(&worker->worker); /* a callback may free it */
    bool is_posted = worker_post(&worker->worker, mail);
    worker_hand_to_carriers(worker);
    worker_release(&worker->worker);
    return is_posted;
}

static bool post_request(mf_worker *worker, mf_result *request, mf_done *done, void *data) {
    if (!request) return false;
    request->worker = &worker->worker;
    request->done = done;
    request->data = data;
    if (!worker_is_inherited(worker))
        worker_post_to_carriers(worker, request_mail(request));
    else if (done)
        done(refuse_inherited(request));
    else
        return FAIL(false, mf_result_free(request));
    return true;
}

static mf_result *new_request(mf_worker *worker, mf_task *task, void *argument, size_t extra) {
    mf_result *request = worker ? result_new(worker->runtime, extra) : NULL;
    if (!request) return NULL;
    request->task = task;
    request->argument = argument;
    return request;
}

static mf_value eval_task(mf_context *cx, void *source) {
    size_t size = strlen(source);
    return mf_eval(cx, source, size, (char *)source + size + 1);
}

static mf_result *new_eval_request(mf_worker *worker, const char *text, const char *name) {
    name = name ? name : "";
    size_t text_size = strlen(text) + 1, name_size = strlen(name) + 1;
    mf_result *request = new_request(worker, eval_task, NULL, text_size + name_size);
    if (!request) return NULL;
    request->argument = memcpy(request->source, text, text_size);
    memcpy(request->source + text_size, name, name_size);
    return request;
}

static mf_value code_task(mf_context *cx, void *code) { return mf_run_code(cx, code); }

mf_result *mf_worker_run(mf_worker *worker, mf_task *task, void *data) {
    return run_request(worker, new_request(worker, task, data, 0));
}
mf_result *mf_worker_eval(mf_worker *worker, const char *text, const char *name) {
    return run_request(worker, new_eval_request(worker, text, name));
}
bool mf_worker_post(mf_worker *worker, mf_task *task, mf_done *done, void *data) {
    return post_request(worker, new_request(worker, task, data, 0), done, data);
}
bool mf_worker_post_eval(mf_worker *worker, const char *text, const char *name, mf_done *done, void *data) {
    return post_request(worker, new_eval_request(worker, text, name), done, data);
}

bool mf_worker_post_code(mf_worker *worker, mf_code *code, mf_done *done, void *data) {
    mf_result *request = code ? new_request(worker, code_task, code, 0) : NULL;
    if (!request) return false;
    atomic_fetch_add(&code->references, 1);
    request->code = code;
    return post_request(worker, request, done, data);
}

void mf_worker_finish(mf_worker *worker) {
    if (!worker || worker_is_inherited(worker)) return;
    worker_retain(&worker->worker); /* `on_exit` may free it */
    atomic_store(&worker->is_finishing, true);
    worker_wake(&worker->worker);
    worker_hand_to_carriers(worker);
    worker_release(&worker->worker);
}

void mf_worker_terminate(mf_worker *worker) {
    if (worker && !worker_is_inherited(worker) && !atomic_load(&worker->worker.has_ended))
        worker_terminate(&worker->worker);
}

const mf_result *mf_worker_wait(mf_worker *worker) {
    static const mf_result inherited = {.status = MF_MISUSE,
                                        .number = NAN,
                                        .size = sizeof inherited_text - 1,
                                        .text = inherited_text,
                                        .error_name = "",
                                        .error_message = "",
                                        .error_stack = ""};
    if (!worker) return NULL;
    if (worker_is_inherited(worker)) return &inherited;
    worker_end_if_due(worker);
    if (!atomic_load(&worker->worker.has_ended))
        worker_hand_to_carriers(worker); /* so that a later terminate() can end it */
    mutex_lock(&worker->runtime->lock);
    worker->exit->is_awaited = true;
    mutex_unlock(&worker->runtime->lock);
    result_wait(worker->exit);
    return worker->exit;
}

void mf_worker_free(mf_worker *worker) {
    if (!worker || worker_is_inherited(worker)) return;
    mf_worker_terminate(worker);
    worker_end_if_due(worker);
    worker_release(&worker->worker);
}

void mf_worker_get_usage(mf_worker *worker, mf_worker_usage *usage) {
    if (!worker) return;
    HeapUsage heap = heap_usage(&worker->worker.cx.heap);
    mf_worker_usage all = {.heap_in_use = heap.used,
                           .heap_held = heap.held,
                           .external = heap.external,
                           .cpu_ns = task_cpu_time(&worker->worker.task),
                           .collections = heap.minor_collections + heap.major_collections};
    sized_write(usage, &all, sizeof all);
}

void *mf_worker_data(const mf_worker *worker) { return worker ? worker->options.data : NULL; }
mf_worker *mf_context_worker(mf_context *cx) { return api_worker(context_of(cx)); }
