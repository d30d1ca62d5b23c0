/* worker.c: the host's side of a worker: making it, running it and ending it.
 * A worker runs on the threads that call it until the first post, which hands it to the carriers for good. */
#include "api/api.h"

#include "base/clock.h"
#include "base/fork.h"
#include "base/memory.h"
#include "builtins/intl/defaults.h"
#include "host/template.h"
#include "vm/worker/interrupt.h"

#include <limits.h>
#include <math.h>

void worker_ended(HostWorker *host) {
    mf_worker *worker = (mf_worker *)host;
    Worker *base = &worker->worker;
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

bool worker_is_inherited(const mf_worker *worker) { return worker->epoch != fork_epoch(); }

static const char inherited_text[] = "The runtime's threads stayed in the parent of fork(); make a new runtime";

/* It only refuses, so that the first call on it can say why. */
static mf_worker *inherited_worker(void) {
    static mf_worker worker = {.epoch = UINT_MAX};
    return &worker;
}

static mf_result *refuse_inherited(mf_result *request) {
    result_set_status(request, MF_MISUSE, inherited_text);
    return request;
}

mf_worker *mf_worker_new(mf_runtime *runtime, const mf_worker_options *options) {
    return api_worker_new(runtime, options, NULL);
}

mf_worker *api_worker_new(mf_runtime *runtime, const mf_worker_options *given, HostTemplate *origin) {
    mf_worker_options options = {0};
    if (!sized_read(&options, sizeof options, given)) return NULL;
    if (runtime && runtime_is_inherited(runtime)) return inherited_worker();
    WorkerLimits limits = {.memory = options.memory_cap,
                           .cpu = MIN(options.cpu_budget_ms, UINT64_MAX / 4 / NS_PER_MS) * NS_PER_MS,
                           .stack_size = options.stack_size,
                           .group = (TaskGroup *)options.group,
                           .pinned = options.pinned,
                           .is_jitless = options.jitless};
    LocalDefaults *defaults = NULL;
    if ((options.locale || options.time_zone) && !(defaults = defaults_new(options.locale, options.time_zone)))
        return NULL;
    mf_result *exit = runtime ? result_new(runtime, 0) : NULL;
    mf_worker *worker =
        exit ? (mf_worker *)host_worker_new(runtime->runtime, &api_host, sizeof *worker, &limits) : NULL;
    if (!worker) {
        mf_result_free(exit);
        mem_free(defaults);
        return NULL;
    }
    worker->worker.cx.defaults = defaults;
    if (origin) host_worker_set_origin(&worker->base, origin, options.forbids_eval);
    exit->data = options.data;
    worker->exit = exit;
    worker->runtime = runtime;
#define KEEP(name) worker->options.name = options.name;
    KEPT_OPTIONS(KEEP)
    worker->worker.cx.cannot_block = options.forbids_waiting;
    worker->epoch = runtime->epoch;
    list_init(&worker->running);
    list_init(&worker->settled);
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

static void hosted_turn(Worker *base) {
    mf_worker *worker = (mf_worker *)base;
    worker->is_hosted = true;
    host_run_turn(base);
    worker->is_hosted = false;
}

void worker_run_request(mf_worker *worker, mf_result *request) {
    Worker *base = &worker->worker;
    unsigned place;
    if (worker_is_inherited(worker)) {
        refuse_inherited(request);
    } else if (claim(worker, &place)) {
        worker->hosted = request;
        worker_post(base, request_mail(request));
        if (!worker_run_here(base, hosted_turn)) context_stop(&base->cx, STOP_OUT_OF_MEMORY);
        if (is_due_to_end(worker))
            worker_close(base);
        else if (atomic_fetch_and(&worker->place, ~(unsigned)PLACE_BUSY) & PLACE_CARRIERS)
            start(worker);
    } else if ((place & PLACE_CARRIERS) || atomic_load(&base->has_ended)) {
        bool is_relayed = request->done;
        worker_post(base, request_mail(request));
        if (!is_relayed) result_wait(request);
    } else {
        result_set_status(request, MF_MISUSE, "The worker is already running, in a call that has not returned");
        if (request->done) request->done(request);
    }
}

bool worker_post_to_carriers(mf_worker *worker, Mail *mail) {
    if (worker_is_inherited(worker)) return FAIL(false, mail->discard(mail));
    worker_retain(&worker->worker); /* a callback may free it */
    bool is_posted = worker_post(&worker->worker, mail);
    worker_hand_to_carriers(worker);
    worker_release(&worker->worker);
    return is_posted;
}

bool worker_post_request(mf_worker *worker, mf_result *request) {
    if (!worker_is_inherited(worker))
        worker_post_to_carriers(worker, request_mail(request));
    else if (request->done)
        request->done(refuse_inherited(request));
    else
        return FAIL(false, mf_result_free(request));
    return true;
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
