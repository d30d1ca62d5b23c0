/* calls.h: limits for one piece of work, which follow it through the jobs and timers that it starts.
 *
 * Each job and timer remembers the flow that was current when it was made, and the loop enters that flow to run it. A
 * flow may belong to a call. When the call is cut short, what it is running unwinds as at a timeout, and whatever else
 * it has started is dropped. The worker goes on. */
#pragma once

#include "base/thread.h"
#include "host/host.h"
#include "vm/worker/timeout.h"

typedef enum { CALL_LIVE, CALL_OUT_OF_CPU, CALL_TIMED_OUT, CALL_CANCELLED } CallState;

typedef struct Call Call;

typedef struct CallClient {
    /* Once, when it has been cut short and is not running: on its worker, or on the timer thread if the worker is busy
     * with something else. `stack` is where it was, or NULL. */
    void (*cut)(Call *call, CallState why, const char *stack);
    /* After that, on its worker, unless that has ended. */
    void (*dropped)(Context *cx, Call *call);
    /* When its last reference has gone, on any thread. */
    void (*destroy)(Call *call);
} CallClient;

/* Embed it, zeroed, in `malloc` memory. */
struct Call {
    const CallClient *client;
    HostWorker *worker; /* retained */
    atomic_uint references;
    uint64_t deadline; /* on clock_monotonic(), or NO_DEADLINE */
    Timer timer;
    Mail mail;
    bool had_pending_work; /* for `dropped`: something that kept the loop alive has gone with it */

    Mutex lock; /* guards the rest, which only the worker changes but for `state`; taken before the timers' lock */
    _Atomic(CallState) state;
    bool is_entered, is_told;
    bool is_retired;   /* its timer must not be started again */
    uint64_t cpu_left; /* nanoseconds, when it was last entered or left; UINT64_MAX for no limit */
    uint64_t cpu_at_entry, entered_at;
    TimeoutScope scope;
    char *stack;
};

/* Any thread. The limits are in nanoseconds, and 0 for none; the time runs from now. Gives the caller one reference.
 * Returns false, and the call is unused, if the timer thread cannot be started. */
MUST_USE bool call_init(Call *call, const CallClient *client, HostWorker *worker, uint64_t cpu_limit, uint64_t timeout);
void call_release(Call *call);
/* On its worker: from now on it has no deadline, and `cpu_limit` more nanoseconds. */
void call_renew(Call *call, uint64_t cpu_limit);
/* Any thread, while the worker has not ended. Calls nothing back on this one. */
void call_cancel(Call *call);
/* On its worker: the same, and if it is running, the next poll cuts it short. */
void call_cancel_here(Context *cx, Call *call);
/* On its worker, once its work is done: takes its limits off, so that what it has left behind is never dropped. Returns
 * false if it has been cut short already. */
bool call_lift(Call *call);

/* ---- Flows: Context.flow, which may be NULL ---- */

enum {
    FLOW_CALL,    /* a Resource that holds a reference to its Call, or 0 */
    FLOW_STORAGE, /* for AsyncLocalStorage */
    FLOW_SIZE,
};

/* A flow for that call. */
Tuple *flow_new(Context *cx, Call *call);
bool flow_switch(Context *cx, Tuple *flow);
/* Straight under the loop: makes it the current one. Returns false if its call has been cut short. */
static inline bool flow_enter(Context *cx, Tuple *flow) { return LIKELY(flow == cx->flow) || flow_switch(cx, flow); }
/* Straight under the loop, after a failure: returns true, having ended the unwinding, if a call has been cut short. */
MUST_USE bool flow_recover(Context *cx);
/* Whether it belongs to a call, and whether that has been cut short. */
bool flow_is_limited(const Tuple *flow);
bool flow_is_over(const Tuple *flow);

/* To keep one among values that no script sees. */
static inline Value flow_to_value(const Tuple *flow) {
    return flow ? value_from_internal(&flow->cell) : VALUE_UNDEFINED;
}
static inline Tuple *value_as_flow(Value v) { return value_is_undefined(v) ? NULL : (Tuple *)value_as_cell(v); }

/* As a worker closes. */
void calls_close(HostWorker *worker);
