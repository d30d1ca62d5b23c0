/* interrupt.h: serving a worker's interrupts, and waiting. */
#pragma once

#include "sched/timer.h"
#include "vm/context.h"

/* Stands in for a poll where nothing may be collected or thrown. Returns false if the next poll will end the worker. */
MUST_USE bool context_share_carrier(Context *cx);
/* Parks the worker, and frees its carrier, until task_wake() or `deadline` (on clock_monotonic(), or NO_DEADLINE), and
 * then polls. It may return early, so call it in a loop that tests what is waited for. */
MUST_USE bool context_park(Context *cx, uint64_t deadline);
MUST_USE bool context_sleep(Context *cx, uint64_t nanoseconds);
/* Stops all scripts, for good. Returns VALUE_EXCEPTION. */
Value context_stop(Context *cx, StopReason reason);
/* Safepoint.serve. */
bool interrupt_serve(Safepoint *safepoint);
/* After the VM stack has changed, or the interrupts have been served. */
void interrupt_reset_limit(Context *cx);

/* A stretch of work with a deadline. It is a local of the function that begins and ends it, and scopes nest. From the
 * moment that one expires until it ends, every poll and wait fails with UNWIND_STOP, and no stop_reason. */
struct TimeoutScope {
    Timer timer;
    Context *cx;
    TimeoutScope *outer;
    atomic_bool has_expired; /* the timer thread sets it, and then raises INTERRUPT_TIMEOUT */
};

MUST_USE bool timeout_begin(Context *cx, TimeoutScope *scope, uint64_t nanoseconds);
/* Returns true, having ended the unwinding, if the work was cut short and nothing further out wants it stopped too. */
bool timeout_end(Context *cx, TimeoutScope *scope);

/* A stretch that counts towards neither the timeouts that are running nor the CPU budget. They nest as those do. */
typedef struct Standstill {
    TimeoutScope *timeout;
    uint64_t began_at, cpu_budget, cpu_time;
} Standstill;

void standstill_begin(Context *cx, Standstill *standstill);
void standstill_end(Context *cx, const Standstill *standstill);
