/* timeout.h: work that can be cut short while its worker goes on.
 *
 * The JavaScript of lib/ keeps state that outlives the work, such as the heap of timers, and must not be left half
 * changed. So a scope that expires while lib/ is running waits for it to return or to call a script, and strikes there.
 * Only a long operation is cut inside lib/, and then its `finally` blocks run. No script's do. */
#pragma once

#include "sched/timer.h"
#include "vm/worker/context.h"

/* Scopes nest. From the moment that one strikes until it ends, every poll and wait of a script fails with UNWIND_STOP,
 * and no stop_reason. */
struct TimeoutScope {
    Timer timer;
    Context *cx;
    TimeoutScope *outer;
    const Frame *base;       /* the frames above this one are the work's */
    atomic_bool has_expired; /* any thread sets it, and then raises INTERRUPT_TIMEOUT */
    bool has_timer;
    bool ends_at_cap; /* going over the memory cap expires it, rather than ending the worker */
    bool has_struck;
    uint32_t grace_polls;
    uint64_t grace_began_at;
    void (*on_strike)(TimeoutScope *scope); /* optional; called once, before the frames unwind */
};

/* A scope that expires after a time. */
MUST_USE bool timeout_begin(Context *cx, TimeoutScope *scope, uint64_t nanoseconds);
/* A scope that expires instead of the worker going over its cap. */
void timeout_begin_at_cap(Context *cx, TimeoutScope *scope);
/* An outermost scope, which expires only by timeout_expire(). */
void timeout_begin_open(Context *cx, TimeoutScope *scope, void (*on_strike)(TimeoutScope *scope));
/* Any thread, while the scope cannot end. */
void timeout_expire(TimeoutScope *scope);
/* Returns true, having ended the unwinding, if the work was cut short and nothing further out wants it stopped too. */
bool timeout_end(Context *cx, TimeoutScope *scope);

/* A stretch that counts towards neither the timeouts that are running nor the CPU budget. They nest as those do. */
typedef struct Standstill {
    TimeoutScope *timeout;
    uint64_t began_at, cpu_budget, cpu_time;
} Standstill;

void standstill_begin(Context *cx, Standstill *standstill);
void standstill_end(Context *cx, const Standstill *standstill);

/* ---- For polls and the interpreter ---- */

/* Returns false, having begun to unwind, if a scope strikes now. */
MUST_USE bool timeouts_serve(Context *cx);
/* The worker has gone over its cap. Returns true, having begun to unwind, if a scope ends instead of the worker. */
MUST_USE bool timeouts_absorb_cap(Context *cx);
/* Whether a scope has struck. Any exception that is pending then turns into its unwinding. */
bool timeouts_are_unwinding(Context *cx);
