#include "vm/worker/timeout.h"

#include "base/clock.h"
#include "sched/sched.h"
#include "vm/exec/error.h"
#include "vm/exec/frame.h"
#include "vm/exec/script.h"

/* lib/ has both of these to finish in. The count holds however slow the machine is, and the time lets a file call end.
 */
enum { GRACE_POLLS = 1000 };
#define GRACE_TIME (10 * NS_PER_MS)

void timeout_expire(TimeoutScope *scope) {
    atomic_store(&scope->has_expired, true);
    safepoint_raise(&scope->cx->safepoint, INTERRUPT_TIMEOUT);
    task_wake(scope->cx->task);
}

static void timeout_fire(Timer *timer) { timeout_expire(CONTAINER_OF(timer, TimeoutScope, timer)); }

static TimeoutScope *outermost_expired(const Context *cx) {
    TimeoutScope *expired = NULL;
    for (TimeoutScope *scope = cx->timeout; scope; scope = scope->outer) {
        if (atomic_load(&scope->has_expired)) expired = scope;
    }
    return expired;
}

bool timeout_begin(Context *cx, TimeoutScope *scope, uint64_t nanoseconds) {
    *scope = (TimeoutScope){
        .timer.fire = timeout_fire, .cx = cx, .outer = cx->timeout, .base = cx->frame, .has_timer = true};
    if (!timer_start(sched_timers(cx->task->sched), &scope->timer, clock_monotonic() + nanoseconds))
        return !FAILED(throw_out_of_memory(cx));
    cx->timeout = scope;
    return true;
}

void timeout_begin_at_cap(Context *cx, TimeoutScope *scope) {
    *scope = (TimeoutScope){.cx = cx, .outer = cx->timeout, .base = cx->frame, .ends_at_cap = true};
    cx->timeout = scope;
}

void timeout_begin_open(Context *cx, TimeoutScope *scope, void (*on_strike)(TimeoutScope *scope)) {
    ASSERT(!cx->timeout);
    *scope = (TimeoutScope){.cx = cx, .on_strike = on_strike};
    cx->timeout = scope;
}

bool timeout_end(Context *cx, TimeoutScope *scope) {
    ASSERT(cx->timeout == scope);
    if (scope->has_timer) timer_cancel(sched_timers(cx->task->sched), &scope->timer);
    cx->timeout = scope->outer;
    if (cx->unwind != UNWIND_STOP || cx->stop_reason != STOP_NONE) return false;
    if (!atomic_load(&scope->has_expired) || outermost_expired(cx)) return false;
    cx->unwind = UNWIND_NONE;
    return true;
}

void standstill_begin(Context *cx, Standstill *standstill) {
    *standstill = (Standstill){.timeout = cx->timeout, .cpu_budget = cx->task->cpu_budget};
    for (TimeoutScope *scope = cx->timeout; scope; scope = scope->outer) {
        if (scope->has_timer) timer_cancel(sched_timers(cx->task->sched), &scope->timer);
    }
    cx->timeout = NULL;
    if (standstill->timeout) standstill->began_at = clock_monotonic();
    if (standstill->cpu_budget && task_set_cpu_budget(cx->task, 0)) standstill->cpu_time = task_cpu_time(cx->task);
}

/* The timer thread has been started, so nothing here can fail. */
void standstill_end(Context *cx, const Standstill *standstill) {
    cx->timeout = standstill->timeout;
    for (TimeoutScope *scope = cx->timeout; scope; scope = scope->outer) {
        if (atomic_load(&scope->has_expired))
            safepoint_raise(&cx->safepoint, INTERRUPT_TIMEOUT);
        else if (scope->has_timer)
            timer_start(sched_timers(cx->task->sched), &scope->timer,
                        scope->timer.node.key + (clock_monotonic() - standstill->began_at));
    }
    if (standstill->cpu_budget &&
        !task_set_cpu_budget(cx->task, standstill->cpu_budget + (task_cpu_time(cx->task) - standstill->cpu_time)))
        UNREACHABLE();
}

/* ---- Striking ---- */

/* Whether the work's newest JavaScript is lib/'s. */
static bool is_in_library(const Context *cx, const TimeoutScope *scope) {
    for (const Frame *frame = cx->frame; frame && frame != scope->base; frame = frame->caller) {
        if (frame->script) return frame->script->source->is_hidden;
    }
    return false;
}

static bool has_grace_left(const Context *cx, TimeoutScope *scope) {
    if (cx->library_loads > 0) return true; /* which takes a bounded time, and cannot be done again by halves */
    if (scope->grace_polls == 0) scope->grace_began_at = clock_monotonic();
    if (scope->grace_polls >= GRACE_POLLS) return clock_monotonic() < scope->grace_began_at + GRACE_TIME;
    scope->grace_polls++;
    return true;
}

static void unwind(Context *cx) {
    cx->unwind = UNWIND_STOP;
    cx->exception = VALUE_UNDEFINED;
}

static void strike(Context *cx, TimeoutScope *scope) {
    if (!scope->has_struck) scope->grace_polls = 0; /* a second grace, for the `finally` blocks */
    if (!scope->has_struck && scope->on_strike) scope->on_strike(scope);
    scope->has_struck = true;
    unwind(cx);
}

bool timeouts_serve(Context *cx) {
    TimeoutScope *scope = outermost_expired(cx);
    if (!scope) return true;
    safepoint_raise(&cx->safepoint, INTERRUPT_TIMEOUT); /* so that later polls come here too, until the scope ends */
    if (cx->unwind != UNWIND_STOP && is_in_library(cx, scope) && has_grace_left(cx, scope)) return true;
    strike(cx, scope);
    return false;
}

bool timeouts_absorb_cap(Context *cx) {
    TimeoutScope *scope = cx->timeout;
    bool can_go_on = cx->stop_reason == STOP_NONE && !cx->is_out_of_memory && cx->heap.failure == HEAP_FAILURE_CAP;
    /* If it is over the cap a second time, what the work held was not the cause. */
    if (!scope || !scope->ends_at_cap || scope->has_struck || !can_go_on) return false;
    atomic_store(&scope->has_expired, true);
    cx->heap.refused = false;
    safepoint_raise(&cx->safepoint, INTERRUPT_TIMEOUT);
    strike(cx, scope);
    return true;
}

bool timeouts_are_unwinding(Context *cx) {
    const TimeoutScope *scope = outermost_expired(cx);
    if (!scope || !scope->has_struck || cx->stop_reason != STOP_NONE) return false;
    unwind(cx);
    return true;
}
