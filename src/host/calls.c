/* calls.c: a call has one timer, which stands for its deadline and, while it runs, for the soonest that its CPU time
 * could run out. Whoever cuts it short does so under its lock, and so sees whether it is running. If it is, the worker
 * is interrupted, and tells the client once it has left the call. If not, the timer thread tells the client, and the
 * worker hears by mail. */
#include "host/calls.h"

#include "base/clock.h"
#include "base/memory.h"

#define LEAST_CPU_CHECK (NS_PER_MS / 4)
/* Reading the CPU clock takes a system call. In a stay this short, the time that has passed is near enough. */
#define SHORT_STAY (NS_PER_MS / 20)

static Timers *call_timers(const Call *call) { return sched_timers(call->worker->worker.cx.runtime->sched); }

/* ---- With the lock held ---- */

static uint64_t cpu_left_at(const Call *call, uint64_t now) {
    if (!call->is_entered || call->cpu_left == UINT64_MAX) return call->cpu_left;
    uint64_t spent = now - call->entered_at;
    if (spent > SHORT_STAY) spent = task_cpu_time(&call->worker->worker.task) - call->cpu_at_entry;
    return call->cpu_left - MIN(call->cpu_left, spent);
}

/* Cuts it short if it has passed a limit, and otherwise starts its timer. Returns whether it is still live. */
static bool check_limits(Call *call) {
    uint64_t now = clock_monotonic(), cpu_left = cpu_left_at(call, now), next = call->deadline;
    if (call->state == CALL_LIVE && cpu_left == 0) call->state = CALL_OUT_OF_CPU;
    if (call->state == CALL_LIVE && now >= call->deadline) call->state = CALL_TIMED_OUT;
    if (call->state != CALL_LIVE) return false;
    if (call->is_entered && cpu_left != UINT64_MAX) next = MIN(next, now + MAX(cpu_left, LEAST_CPU_CHECK));
    if (next != NO_DEADLINE && !call->is_retired) timer_start(call_timers(call), &call->timer, next);
    return true;
}

/* Whether it falls to the caller to tell the client. */
static bool claim_telling(Call *call) {
    if (call->state == CALL_LIVE || call->is_entered || call->is_told) return false;
    return call->is_told = true;
}

/* ---- Any thread ---- */

static bool deliver_cut(Worker *worker, Mail *mail) {
    Call *call = CONTAINER_OF(mail, Call, mail);
    size_t pending = call->worker->loop.references;
    features_prune(&worker->cx);
    call->had_pending_work = call->worker->loop.references < pending;
    call->client->dropped(&worker->cx, call);
    call_release(call);
    return true;
}

static void discard_cut(Mail *mail) { call_release(CONTAINER_OF(mail, Call, mail)); }

/* The mail also makes the worker's host look again at what it is waiting for. */
static void tell(Call *call) {
    call->client->cut(call, call->state, call->stack);
    call->mail = (Mail){.deliver = deliver_cut, .discard = discard_cut};
    worker_post(&call->worker->worker, &call->mail);
}

/* One whose last reference has gone is only waiting for this callback to return. */
static bool try_retain(Call *call) {
    for (unsigned count = call->references; count != 0;) {
        if (atomic_compare_exchange_weak(&call->references, &count, count + 1)) return true;
    }
    return false;
}

static void timer_fired(Timer *timer) {
    Call *call = CONTAINER_OF(timer, Call, timer);
    mutex_lock(&call->lock);
    /* One that is not running has used no CPU time since it was left, and may have finished with its last drop. */
    bool is_due = call->is_entered || call->state != CALL_LIVE || clock_monotonic() >= call->deadline;
    if (!is_due && call->deadline != NO_DEADLINE && !call->is_retired)
        timer_start(call_timers(call), timer, call->deadline);
    if (is_due && !check_limits(call) && call->is_entered) timeout_expire(&call->scope);
    bool tells = claim_telling(call) && try_retain(call);
    mutex_unlock(&call->lock);
    if (tells) tell(call);
}

bool call_init(Call *call, const CallClient *client, HostWorker *worker, uint64_t cpu_limit, uint64_t timeout) {
    Timers *timers = sched_timers(worker->worker.cx.runtime->sched);
    if (!timers_start_thread(timers)) return false;
    call->client = client;
    call->worker = (HostWorker *)worker_retain(&worker->worker);
    call->references = 1;
    call->deadline = timeout ? clock_monotonic() + timeout : NO_DEADLINE;
    call->cpu_left = cpu_limit ? cpu_limit : UINT64_MAX;
    call->timer.fire = timer_fired;
    if (timeout) timer_start(timers, &call->timer, call->deadline);
    return true;
}

void call_release(Call *call) {
    if (--call->references != 0) return;
    mutex_lock(&call->lock);
    call->is_retired = true;
    mutex_unlock(&call->lock);
    timer_cancel(call_timers(call), &call->timer);
    Worker *worker = &call->worker->worker;
    mem_free(call->stack);
    call->client->destroy(call);
    worker_release(worker);
}

void call_cancel(Call *call) {
    mutex_lock(&call->lock);
    if (call->state == CALL_LIVE && !call->is_retired) {
        call->state = CALL_CANCELLED;
        timer_start(call_timers(call), &call->timer, 0);
    }
    mutex_unlock(&call->lock);
}

/* ---- The worker ---- */

static void start_metering(Call *call) {
    call->cpu_at_entry = task_cpu_time(&call->worker->worker.task);
    call->entered_at = clock_monotonic();
}

void call_renew(Call *call, uint64_t cpu_limit) {
    mutex_lock(&call->lock);
    call->deadline = NO_DEADLINE;
    call->cpu_left = cpu_limit;
    if (call->is_entered) start_metering(call);
    if (call->is_entered) check_limits(call);
    mutex_unlock(&call->lock);
}

void call_cancel_here(Context *cx, Call *call) {
    call_cancel(call);
    if (host_worker(cx)->call == call) timeout_expire(&call->scope);
}

bool call_lift(Call *call) {
    mutex_lock(&call->lock);
    call->deadline = NO_DEADLINE;
    call->cpu_left = UINT64_MAX;
    bool is_live = call->state == CALL_LIVE;
    mutex_unlock(&call->lock);
    return is_live;
}

static void note_stack(TimeoutScope *scope) {
    CONTAINER_OF(scope, Call, scope)->stack = host_describe_stack(scope->cx);
}

static bool enter_call(Context *cx, Call *call) {
    /* Time that the kernel gives to other threads must not count. */
    if (call->cpu_left != UINT64_MAX) task_measure_exactly(cx->task);
    mutex_lock(&call->lock);
    if (call->cpu_left != UINT64_MAX) start_metering(call);
    call->is_entered = true;
    call->is_entered = check_limits(call);
    if (call->is_entered) timeout_begin_open(cx, &call->scope, note_stack);
    bool is_entered = call->is_entered, tells = claim_telling(call);
    mutex_unlock(&call->lock);
    if (is_entered || tells) call->references++;
    if (is_entered) host_worker(cx)->call = call;
    if (tells) tell(call);
    return is_entered;
}

/* Returns whether it was unwinding. */
static bool leave_call(Context *cx) {
    Call *call = host_worker(cx)->call;
    host_worker(cx)->call = NULL;
    mutex_lock(&call->lock);
    if (call->cpu_left != UINT64_MAX) call->cpu_left = cpu_left_at(call, clock_monotonic());
    call->is_entered = false;
    bool tells = claim_telling(call);
    mutex_unlock(&call->lock);
    bool was_unwinding = timeout_end(cx, &call->scope);
    if (tells)
        tell(call);
    else
        call_release(call);
    return was_unwinding;
}

static Call *flow_call(const Tuple *flow) {
    const Resource *holder = flow ? (Resource *)value_as_cell(flow->items[FLOW_CALL]) : NULL;
    return holder ? holder->data : NULL;
}

static void release_held_call(void *call) { call_release(call); }

Tuple *flow_new(Context *cx, Call *call) {
    Resource *holder = resource_new(cx, call, release_held_call, sizeof *call, RESOURCE_OF_CALL);
    call->references++;
    Tuple *flow = tuple_new(cx, FLOW_SIZE);
    flow->items[FLOW_CALL] = value_from_internal(&holder->cell);
    return flow;
}

bool flow_switch(Context *cx, Tuple *flow) {
    Call *call = flow_call(flow), *entered = host_worker(cx)->call;
    if (entered && entered != call) leave_call(cx);
    bool is_live = !call || call == entered || enter_call(cx, call);
    cx->flow = is_live ? flow : NULL;
    return is_live;
}

bool flow_recover(Context *cx) {
    cx->flow = NULL;
    return host_worker(cx)->call && cx->stop_reason == STOP_NONE && leave_call(cx);
}

bool flow_is_limited(const Tuple *flow) { return flow_call(flow) != NULL; }
bool flow_is_over(const Tuple *flow) { return flow_call(flow) && flow_call(flow)->state != CALL_LIVE; }

void calls_close(HostWorker *worker) {
    if (worker->call) leave_call(&worker->worker.cx);
}
