/* loop.h: the event loop. A round runs due timers, then mail, then immediates, then finalization callbacks. After each
 * callback come the ticks, then the microtasks, and then the reports of unhandled rejections. With nothing ready it
 * returns to the scheduler, so an idle worker holds no stack. */
#pragma once

#include "vm/exec/promise.h"
#include "vm/object/array.h"
#include "vm/worker/worker.h"

typedef struct HostWorker HostWorker;

typedef enum {
    STEP_ROUND,
    STEP_IDLE, /* give up the stack until there is something to do */
    STEP_PARK, /* wait for that on the stack */
    STEP_END,  /* the worker is to end */
} LoopStep;

/* The part of a round that a feature runs. Each calls loop_settle() after every callback, and fails if that does. */
typedef struct LoopPhases {
    bool (*run_timers)(Context *cx);
    bool (*run_immediates)(Context *cx);
} LoopPhases;

/* The worker's alone, but for `timer`. */
typedef struct EventLoop {
    uint32_t references; /* things that keep the loop alive */
    bool has_immediates;
    uint64_t timer_deadline, armed_deadline; /* on clock_monotonic(); 0 for none */
    Timer timer;
    const LoopPhases *phases; /* set before either of the deadline and `has_immediates` */
    Root queues;              /* of ticks and of rejections; 0, and no root, until there is one */
} EventLoop;

/* Runs rounds for as long as the host wants. Returns false once the worker is to end. */
bool loop_run(Context *cx);
/* After a callback that the loop has made: deals with its failure, if it has failed, and runs ticks and microtasks.
 * Fails only if the worker is ending. */
MUST_USE bool loop_settle(Context *cx, bool has_succeeded);
/* After a failure, at any depth: treats the exception as uncaught. Fails if scripts are being stopped. */
MUST_USE bool loop_report(Context *cx);

/* Makes `*holds` say whether something keeps the loop alive, and counts it. */
static inline void loop_hold(EventLoop *loop, bool *holds, bool should_hold) {
    loop->references += should_hold - *holds;
    *holds = should_hold;
}

/* ---- jobs.c ---- */

/* A job that calls `callback`, which is checked. `arguments` may be NULL. */
Job *callback_job_new(Context *cx, Value callback, Array *arguments);
Job *throwing_job_new(Context *cx, Value error);
void loop_enqueue_tick(Context *cx, Job *job);
NativeCall loop_next_tick, loop_queue_microtask;

/* ---- For the files of this folder ---- */

enum { QUEUE_TICKS, QUEUE_REJECTIONS, QUEUE_COUNT };
/* 0 if it is not there. */
static inline Value loop_queue(const EventLoop *loop, uint32_t which) {
    return loop->queues.value.bits ? ((Tuple *)value_as_cell(loop->queues.value))->items[which] : (Value){0};
}
void loop_set_queue(Context *cx, uint32_t which, Value queue);
void loop_open(HostWorker *worker);
void loop_close(HostWorker *worker);
/* HostHooks.track_rejection. */
void loop_track_rejection(Context *cx, Promise *promise, bool is_handled);
/* Tells the host of those that have been tracked since the last call. Fails if scripts are being stopped. */
MUST_USE bool loop_report_rejections(Context *cx);

/* A realm's observer hears of its uncaught errors before the host does. It is called with the type of the web's
 * event, the error and any promise, and returns true if it has handled the error. */
void loop_set_observer(Context *cx, Value observer);
Maybe loop_tell_observer(Context *cx, const char *type, Value error, Promise *promise);
/* Tells the observer, and unless that handles it, the inspector and the host. Fails as Host.uncaught does. */
MUST_USE bool loop_announce(Context *cx, Value error, Promise *promise);
