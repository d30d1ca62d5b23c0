/* timers.c: the phases of an event loop that run timers and immediates. */
#include "host/timers.h"

#include "base/clock.h"
#include "vm/worker/interrupt.h"

static void wake(Timer *timer) { worker_wake(CONTAINER_OF(timer, LoopState, timer)->worker); }

void timers_open(LoopState *loop, Worker *worker) {
    loop->worker = worker;
    loop->timer.fire = wake;
}

void timers_close(LoopState *loop) {
    if (loop->armed_deadline) timer_cancel(sched_timers(loop->worker->cx.runtime->sched), &loop->timer);
}

bool timers_arm(Context *cx, LoopState *loop) {
    if (!loop->timer_deadline) return true;
    if (loop->timer_deadline == loop->armed_deadline && loop->armed_deadline > clock_monotonic()) return true;
    loop->armed_deadline = loop->timer_deadline;
    return timer_start(sched_timers(cx->runtime->sched), &loop->timer, loop->timer_deadline) ||
           FAIL(false, throw_out_of_memory(cx));
}

/* The function in `slot` runs one callback, and returns false once it has none left for this round. It is told whether
 * the round has just begun. */
static bool run_phase(Context *cx, NodeSlot slot) {
    for (bool is_first = true;; is_first = false) {
        Value result = call_function(cx, node_slot(cx, slot), VALUE_UNDEFINED, ARGS(value_from_bool(is_first)));
        if (value_is(result, VALUE_FALSE)) return true;
        CHECK_OR(false, web_host(cx)->settle(cx, !FAILED(result)));
    }
}

bool timers_are_due(const LoopState *loop) { return loop->timer_deadline && loop->timer_deadline <= clock_monotonic(); }

bool timers_run_due(Context *cx, LoopState *loop) { return !timers_are_due(loop) || run_phase(cx, SLOT_RUN_TIMER); }

bool timers_run_immediates(Context *cx, LoopState *loop) {
    return !loop->has_immediates || run_phase(cx, SLOT_RUN_IMMEDIATE);
}

/* setPhases(runTimer, runImmediate) */
Value timers_set_phases(Context *cx, Args args) {
    node_set_slot(cx, SLOT_RUN_TIMER, args_get(args, 0));
    node_set_slot(cx, SLOT_RUN_IMMEDIATE, args_get(args, 1));
    return VALUE_UNDEFINED;
}

/* setNextTimer(time): when, by now(), the first timer is due; Infinity if there is none. */
Value timers_set_next(Context *cx, Args args) {
    return result_from_success(clock_to_deadline(cx, args_get(args, 0), &web_host(cx)->loop(cx)->timer_deadline));
}

Value timers_set_has_immediates(Context *cx, Args args) {
    web_host(cx)->loop(cx)->has_immediates = value_is_truthy(args_get(args, 0));
    return VALUE_UNDEFINED;
}

/* ref() and unref(), in pairs, keep the loop alive. */
Value timers_change_references(Context *cx, Args args) {
    web_host(cx)->loop(cx)->references += args_variant(args);
    return VALUE_UNDEFINED;
}
