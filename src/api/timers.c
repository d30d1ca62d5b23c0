/* timers.c: binding('loop') for a worker of the C API. The lists of timers and immediates are in lib/timers.js. */
#include "api/grants.h"

#include "base/clock.h"
#include "vm/interrupt.h"

/* The function in `slot` runs one callback, and returns false once it has none left for this round. */
static bool run_phase(Context *cx, NodeSlot slot) {
    for (bool is_first = true;; is_first = false) {
        Value result = call_function(cx, node_slot(cx, slot), VALUE_UNDEFINED, ARGS(value_from_bool(is_first)));
        if (value_is(result, VALUE_FALSE)) return true;
        if (FAILED(result)) CHECK_OR(false, worker_report_uncaught(cx));
        CHECK_OR(false, worker_run_jobs(cx));
    }
}

bool timers_run_round(Context *cx) {
    Grants *grants = api_grants(cx);
    bool is_due = grants->timer_deadline && grants->timer_deadline <= clock_monotonic();
    if (is_due) CHECK_OR(false, run_phase(cx, SLOT_RUN_TIMER));
    if (grants->has_immediates) CHECK_OR(false, run_phase(cx, SLOT_RUN_IMMEDIATE));
    if (grants->has_immediates) worker_wake(grants->worker);
    if (!grants->timer_deadline || (!is_due && grants->timer_deadline == grants->armed_deadline)) return true;
    grants->armed_deadline = grants->timer_deadline;
    return timer_start(sched_timers(cx->runtime->sched), &grants->timer, grants->timer_deadline) ||
           FAIL(false, context_stop(cx, STOP_OUT_OF_MEMORY));
}

/* throwLater(error): makes it an uncaught exception. */
static Value loop_throw_later(Context *cx, Args args) {
    job_enqueue(cx, throwing_job_new(cx, args_get(args, 0)));
    return VALUE_UNDEFINED;
}

/* setNextTimer(time): when, by now(), the first timer is due; Infinity if there is none. */
static Value loop_set_next_timer(Context *cx, Args args) {
    return result_from_success(clock_to_deadline(cx, args_get(args, 0), &api_grants(cx)->timer_deadline));
}

static Value loop_set_has_immediates(Context *cx, Args args) {
    api_grants(cx)->has_immediates = value_is_truthy(args_get(args, 0));
    return VALUE_UNDEFINED;
}

static Value loop_change_references(Context *cx, Args args) {
    api_grants(cx)->references += args_variant(args);
    return VALUE_UNDEFINED;
}

static const PropertySpec loop_natives[] = {
    METHOD("now", 0, clock_elapsed),
    METHOD("throwLater", 1, loop_throw_later),
    METHOD("setPhases", 2, loop_set_phases),
    METHOD("setNextTimer", 1, loop_set_next_timer),
    METHOD("setHasImmediates", 1, loop_set_has_immediates),
    METHOD("ref", 0, loop_change_references, .variant = 1),
    METHOD("unref", 0, loop_change_references, .variant = -1),
};
const NodeBinding api_loop_binding = {PROPERTIES(loop_natives)};
