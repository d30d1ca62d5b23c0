/* waiting.c: host calls that take time: parking, the helper pool, and promises settled from other threads. */
#include "api/api.h"

#include "base/clock.h"
#include "base/memory.h"
#include "vm/worker/interrupt.h"

struct mf_waker {
    Worker *worker;
    atomic_uint owners;
    atomic_bool is_woken;
};

mf_waker *mf_waker_new(mf_context *context) {
    API_BEGIN(NULL);
    mf_waker *waker = MEM_NEW(mf_waker);
    if (!waker) return FAIL(NULL, throw_out_of_memory(cx));
    waker->worker = worker_retain(context_worker(cx));
    atomic_init(&waker->owners, 2);
    return waker;
}

mf_value mf_waker_wait(mf_context *context, mf_waker *waker, double timeout_ms) {
    API_BEGIN(mf_failure());
    if (!waker || waker->worker != context_worker(cx))
        return public_value(throw_type_error(cx, "The host gave a waker that is not this worker's"));
    uint64_t deadline = timeout_ms >= 0 && timeout_ms < 1e12
                            ? clock_monotonic() + (uint64_t)(timeout_ms * (double)NS_PER_MS)
                            : NO_DEADLINE;
    while (!atomic_load(&waker->is_woken)) {
        if (clock_monotonic() >= deadline) return mf_boolean(false);
        CHECK_OR(mf_failure(), context_park(cx, deadline));
    }
    return mf_boolean(true);
}

void mf_waker_wake(mf_waker *waker) {
    atomic_store(&waker->is_woken, true);
    if (!atomic_load(&waker->worker->has_ended)) worker_wake(waker->worker);
}

bool mf_waker_is_cancelled(const mf_waker *waker) { return atomic_load(&waker->owners) < 2; }

void mf_waker_free(mf_waker *waker) {
    if (!waker || atomic_fetch_sub(&waker->owners, 1) != 1) return;
    worker_release(waker->worker);
    mem_free(waker);
}

typedef struct HostJob {
    BlockingJob job;
    void (*run)(void *data);
    void (*abandon)(void *data);
    void *data;
} HostJob;

static void run_job(BlockingJob *job) { ((HostJob *)job)->run(((HostJob *)job)->data); }

static void abandon_job(BlockingJob *job) {
    HostJob *host = (HostJob *)job;
    if (host->abandon) host->abandon(host->data);
    mem_free(host);
}

bool mf_run_blocking(mf_context *context, void (*run)(void *data), void (*abandon)(void *data), void *data) {
    Context *cx = context_of(context);
    HostJob *host = api_ready(cx) ? MEM_NEW(HostJob) : NULL;
    if (!host) {
        if (api_ready(cx)) throw_out_of_memory(cx);
        if (abandon) abandon(data);
        return false;
    }
    *host = (HostJob){{.run = run_job, .done = abandon_job}, run, abandon, data};
    switch (task_run_blocking(cx->task, &host->job)) {
    case BLOCKING_FINISHED: mem_free(host); return true;
    case BLOCKING_ABANDONED: return false;
    case BLOCKING_NO_THREAD: break;
    }
    abandon_job(&host->job);
    return FAIL(false, throw_error(cx, INTRINSIC_ERROR_PROTOTYPE, "The system refused a thread for a blocking call"));
}

struct mf_deferred {
    Mail mail;
    Root promise, flow;
    Worker *worker;
    mf_task *task;
    void *data;
};

mf_value mf_promise_new(mf_context *context, mf_deferred **out) {
    *out = NULL;
    API_BEGIN(mf_failure());
    Promise *promise = promise_new(cx, NULL);
    mf_deferred *deferred = *out = MEM_NEW(mf_deferred);
    if (!deferred) return public_value(throw_out_of_memory(cx));
    deferred->worker = worker_retain(context_worker(cx));
    root_add(cx, &deferred->promise, value_from_promise(promise));
    root_add(cx, &deferred->flow, flow_to_value(cx->flow));
    api_worker(cx)->deferred_count++;
    return public_value(value_from_promise(promise));
}

static void deferred_free(mf_deferred *deferred) {
    worker_release(deferred->worker);
    mem_free(deferred);
}

static bool settle(Context *cx, const mf_deferred *deferred) {
    if (!flow_enter(cx, value_as_flow(deferred->flow.value))) return FAIL(true, deferred->task(NULL, deferred->data));
    Promise *promise = value_as_promise(deferred->promise.value);
    realm_enter(cx, object_realm(&promise->object));
    Value value = api_call_task(cx, deferred->task, deferred->data);
    bool is_settled = FAILED(value) ? !FAILED(promise_reject_caught(cx, promise)) : promise_resolve(cx, promise, value);
    realm_leave(cx);
    return is_settled;
}

static bool deliver_settlement(Worker *worker, Mail *mail) {
    Context *cx = &worker->cx;
    mf_deferred *deferred = (mf_deferred *)mail;
    bool is_settled = settle(cx, deferred);
    root_remove(&deferred->promise);
    root_remove(&deferred->flow);
    api_worker(cx)->deferred_count--;
    deferred_free(deferred);
    return is_settled;
}

static void discard_settlement(Mail *mail) {
    mf_deferred *deferred = (mf_deferred *)mail;
    deferred->task(NULL, deferred->data);
    deferred_free(deferred);
}

void mf_deferred_settle(mf_deferred *deferred, mf_task *task, void *data) {
    if (!deferred) {
        task(NULL, data);
        return;
    }
    deferred->mail = (Mail){.deliver = deliver_settlement, .discard = discard_settlement};
    deferred->task = task;
    deferred->data = data;
    Worker *worker = worker_retain(deferred->worker);
    worker_post(worker, &deferred->mail);
    worker_release(worker);
}
