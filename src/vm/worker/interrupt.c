#include "vm/worker/interrupt.h"

#include "base/clock.h"
#include "sched/sched.h"
#include "vm/exec/call.h"
#include "vm/heap/wrapper.h"
#include "vm/hooks/host.h"
#include "vm/hooks/probe.h"
#include "vm/worker/poll_fault.h"

void interrupt_reset_limit(Context *cx) {
    atomic_store(&cx->safepoint.frame_limit, (uintptr_t)cx->vm_stack_end - VM_STACK_RESERVE);
    if (atomic_load(&cx->safepoint.pending) != 0) atomic_store(&cx->safepoint.frame_limit, 0);
}

Value context_stop(Context *cx, StopReason reason) {
    bool is_running_out = cx->stop_reason == STOP_NONE && (reason == STOP_OUT_OF_MEMORY || reason == STOP_OUT_OF_CPU);
    if (is_running_out && cx->host && cx->host->running_out) cx->host->running_out(cx);
    if (cx->stop_reason == STOP_NONE) cx->stop_reason = reason;
    cx->unwind = UNWIND_STOP;
    cx->exception = VALUE_UNDEFINED;
    safepoint_raise(&cx->safepoint, INTERRUPT_TERMINATE); /* so that every later poll fails too */
    return VALUE_EXCEPTION;
}

static StopReason reason_to_stop(Context *cx, unsigned pending) {
    if (cx->stop_reason != STOP_NONE) return cx->stop_reason;
    if (pending & INTERRUPT_TERMINATE) return cx->is_out_of_memory ? STOP_OUT_OF_MEMORY : STOP_TERMINATED;
    if (pending & INTERRUPT_CPU) return STOP_OUT_OF_CPU;
    if (!(pending & INTERRUPT_MEMORY)) return STOP_NONE;
    return cx->is_out_of_memory || !gc_relieve_pressure(&cx->heap) ? STOP_OUT_OF_MEMORY : STOP_NONE;
}

bool interrupt_serve(Safepoint *safepoint) {
    Context *cx = CONTAINER_OF(safepoint, Context, safepoint);
    bool has_caught_up;
    do {
        atomic_store(&safepoint->frame_limit, (uintptr_t)cx->vm_stack_end - VM_STACK_RESERVE);
        unsigned pending = atomic_exchange(&safepoint->pending, 0);
        if (pending & INTERRUPT_DEBUGGER) safepoint_raise(safepoint, INTERRUPT_DEBUGGER); /* it is not for a poll */
        StopReason reason = reason_to_stop(cx, pending);
        if (reason == STOP_OUT_OF_MEMORY && timeouts_absorb_cap(cx)) return false;
        if (reason != STOP_NONE) return !FAILED(context_stop(cx, reason));
        if (pending & INTERRUPT_SAMPLE) probes_sample(cx);
        has_caught_up = !(pending & INTERRUPT_COLLECTOR) || gc_catch_up(&cx->heap);
        if (pending & INTERRUPT_COLLECTOR) {
            realms_end_dead(cx);
            gc_run_finalizers(&cx->heap);
        }
        if (pending & INTERRUPT_SLICE) task_yield(cx->task);
        if (cx->timeout && !timeouts_serve(cx)) return false;
    } while (!has_caught_up || (atomic_load(&safepoint->pending) & (INTERRUPT_TERMINATE | INTERRUPT_CPU)));
    return true;
}

bool context_share_carrier(Context *cx) {
    if (!safepoint_is_pending(&cx->safepoint)) return true;
    if (UNLIKELY(cx->safepoint.serve != interrupt_serve)) poll_fault_count(cx);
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
