/* timers.c: the event loop's part in a turn of a worker of the C API. */
#include "api/grants.h"

bool timers_run_round(Context *cx) {
    LoopState *loop = &api_grants(cx)->loop;
    CHECK_OR(false, timers_run_due(cx, loop));
    CHECK_OR(false, timers_run_immediates(cx, loop));
    if (loop->has_immediates) worker_wake(loop->worker);
    return timers_arm(cx, loop);
}

static Value loop_throw_later(Context *cx, Args args) {
    job_enqueue(cx, throwing_job_new(cx, args_get(args, 0)));
    return VALUE_UNDEFINED;
}

static const PropertySpec loop_natives[] = {LOOP_NATIVES, METHOD("throwLater", 1, loop_throw_later)};
const NodeBinding api_loop_binding = {PROPERTIES(loop_natives)};
