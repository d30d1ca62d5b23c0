#include "vm/interrupt.h"

#include "base/clock.h"
#include "sched/sched.h"
#include "vm/call.h"
#include "vm/probe.h"
#include "vm/wrapper.h"

void interrupt_reset_limit(Context *cx) {
    atomic_store(&cx->safepoint.frame_limit, (uintptr_t)cx->vm_stack_end - VM_STACK_RESERVE);
    if (atomic_load(&cx->safepoint.pending) != 0) atomic_store(&cx->safepoint.frame_limit, 0);
}

Value context_stop(Context *cx, StopReason reason) {
    if (cx->stop_reason == STOP_NONE) cx->stop_reason = reason;
    cx->unwind = UNWIND_STOP;
    cx->exception = VALUE_UNDEFINED;
    safepoint_raise(&cx->safepoint, INTERRUPT_TERMINATE); /* so that every later poll fails too */
    return VALUE_EXCEPTION;
}

static StopReason reason_to_stop(Context *cx, unsigned pending) {
    if (cx->stop_reason != STOP_NONE) return cx->stop_reason;
    if (pending & INTERRUPT_TERMINATE) return STOP_TERMINATED;
    if (pending & INTERRUPT_CPU) return STOP_OUT_OF_CPU;
    if (!(pending & INTERRUPT_MEMORY)) return STOP_NONE;
    return cx->is_out_of_memory || !gc_relieve_pressure(&cx->heap) ? STOP_OUT_OF_MEMORY : STOP_NONE;
}

static void timeout_fire(Timer *timer) {
    TimeoutScope *scope = CONTAINER_OF(timer, TimeoutScope, timer);
    atomic_store(&scope->has_expired, true);
    safepoint_raise(&scope->cx->safepoint, INTERRUPT_TIMEOUT);
    task_wake(scope->cx->task);
}

static bool has_timed_out(const Context *cx) {
    for (TimeoutScope *scope = cx->timeout; scope; scope = scope->outer) {
        if (atomic_load(&scope->has_expired)) return true;
    }
    return false;
}

bool timeout_begin(Context *cx, TimeoutScope *scope, uint64_t nanoseconds) {
    *scope = (TimeoutScope){.timer.fire = timeout_fire, .cx = cx, .outer = cx->timeout};
    if (!timer_start(sched_timers(cx->task->sched), &scope->timer, clock_monotonic() + nanoseconds))
        return !FAILED(throw_out_of_memory(cx));
    cx->timeout = scope;
    return true;
}

bool timeout_end(Context *cx, TimeoutScope *scope) {
    ASSERT(cx->timeout == scope);
    timer_cancel(sched_timers(cx->task->sched), &scope->timer);
    cx->timeout = scope->outer;
    if (cx->unwind != UNWIND_STOP || cx->stop_reason != STOP_NONE) return false;
    if (!atomic_load(&scope->has_expired) || has_timed_out(cx)) return false;
    cx->unwind = UNWIND_NONE;
    return true;
}

void standstill_begin(Context *cx, Standstill *standstill) {
    *standstill = (Standstill){.timeout = cx->timeout, .cpu_budget = cx->task->cpu_budget};
    for (TimeoutScope *scope = cx->timeout; scope; scope = scope->outer)
        timer_cancel(sched_timers(cx->task->sched), &scope->timer);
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
        else
            timer_start(sched_timers(cx->task->sched), &scope->timer,
                        scope->timer.deadline + (clock_monotonic() - standstill->began_at));
    }
    if (standstill->cpu_budget &&
        !task_set_cpu_budget(cx->task, standstill->cpu_budget + (task_cpu_time(cx->task) - standstill->cpu_time)))
        UNREACHABLE();
}

static bool unwind_to_timeout(Context *cx) {
    cx->unwind = UNWIND_STOP;
    cx->exception = VALUE_UNDEFINED;
    safepoint_raise(&cx->safepoint, INTERRUPT_TIMEOUT); /* so that later polls fail too, until the scope ends */
    return false;
}

bool interrupt_serve(Safepoint *safepoint) {
    Context *cx = CONTAINER_OF(safepoint, Context, safepoint);
    bool has_caught_up;
    do {
        atomic_store(&safepoint->frame_limit, (uintptr_t)cx->vm_stack_end - VM_STACK_RESERVE);
        unsigned pending = atomic_exchange(&safepoint->pending, 0);
        if (pending & INTERRUPT_DEBUGGER) safepoint_raise(safepoint, INTERRUPT_DEBUGGER); /* it is not for a poll */
        StopReason reason = reason_to_stop(cx, pending);
        if (reason != STOP_NONE) return !FAILED(context_stop(cx, reason));
        if (pending & INTERRUPT_SAMPLE) probes_sample(cx);
        has_caught_up = !(pending & INTERRUPT_COLLECTOR) || gc_catch_up(&cx->heap);
        if (pending & INTERRUPT_COLLECTOR) {
            realms_end_dead(cx);
            gc_run_finalizers(&cx->heap);
        }
        if (pending & INTERRUPT_SLICE) task_yield(cx->task);
        if (has_timed_out(cx)) return unwind_to_timeout(cx);
    } while (!has_caught_up || (atomic_load(&safepoint->pending) & (INTERRUPT_TERMINATE | INTERRUPT_CPU)));
    return true;
}

bool context_share_carrier(Context *cx) {
    if (!safepoint_is_pending(&cx->safepoint)) return true;
    unsigned pending = atomic_fetch_and(&cx->safepoint.pending, ~(unsigned)INTERRUPT_SLICE);
    if (pending & INTERRUPT_SLICE) task_yield(cx->task);
    return !(pending & (INTERRUPT_TERMINATE | INTERRUPT_CPU));
}

bool context_park(Context *cx, uint64_t deadline) {
    /* Serving an interrupt may itself wait, and use up the wake that the caller is waiting for. */
    if (!(atomic_load(&cx->safepoint.pending) & ~(unsigned)INTERRUPT_DEBUGGER)) task_park(cx->task, deadline);
    return context_poll(cx);
}

bool context_sleep(Context *cx, uint64_t nanoseconds) {
    for (uint64_t deadline = clock_monotonic() + nanoseconds; clock_monotonic() < deadline;)
        CHECK_OR(false, context_park(cx, deadline));
    return true;
}
