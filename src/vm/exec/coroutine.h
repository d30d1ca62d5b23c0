/* coroutine.h: generators, async functions and async generators. A suspended frame is copied into its coroutine. */
#pragma once

#include "vm/exec/frame.h"
#include "vm/exec/promise.h"

typedef enum {
    COROUTINE_START, /* suspended before its body */
    COROUTINE_YIELDED,
    COROUTINE_AWAITING,
    COROUTINE_RUNNING,
    COROUTINE_DRAINING, /* an async generator that has ended, and is awaiting the value of a return() */
    COROUTINE_DONE,
} CoroutineState;

/* KIND_GENERATOR, KIND_ASYNC_GENERATOR or, for a call of an async function, KIND_ASYNC_CALL. */
typedef struct Coroutine {
    Object object;
    Script *script; /* NULL once it is done */
    Env *env;
    Promise *promise;             /* an async function's */
    Job *requests, *last_request; /* an async generator's queue */
    Cell *debug_frames;           /* belongs to the debugger; NULL once it is done */
    Vector *registers;            /* `saved_count` of them, while it is suspended */
    uint32_t saved_count, pc, argument_count;
    CoroutineState state;
} Coroutine;

/* The `next`, `throw` and `return` of generators and of async generators. The variant is the ResumeMode. */
NativeCall generator_method, async_generator_method;

/* ---- For the interpreter. ---- */

Coroutine *coroutine_new(Context *cx, Frame *frame, CellKind kind);
/* Saves the frame, which is at a suspending instruction. */
MUST_USE bool coroutine_suspend(Context *cx, Frame *frame, CoroutineState state);

void coroutine_finish(Coroutine *coroutine);
/* Arranges for the frame's coroutine to be resumed when `value` settles. */
MUST_USE bool coroutine_await(Context *cx, Coroutine *coroutine, Value value);
/* After an async function's frame has been popped for good, with a value or VALUE_EXCEPTION.
 * Returns what the caller gets. */
Value coroutine_complete_async(Context *cx, Coroutine *coroutine, Value result);
/* For a call of generator_method(), staged as the newest frame, which this pops. Pushes the generator's frame and
 * returns a hole, perhaps with an exception pending in that frame; or returns the call's result. */
Value generator_begin_resume(Context *cx, Frame *staged);
/* Resumes from C, and returns when the frame next suspends or ends. */
Value coroutine_resume(Context *cx, Coroutine *coroutine, ResumeMode mode, Value value);
/* Carries on after an async generator's frame has been left with `result`. */
MUST_USE bool async_generator_continue(Context *cx, Coroutine *generator, Value result);
/* The coroutine that a reaction resumes, or NULL. */
Coroutine *reaction_awaiter(const Job *reaction);
/* The async call that waits for `promise` and for nothing else, or NULL. */
Coroutine *promise_awaiter(const Promise *promise);

static inline Coroutine *frame_coroutine(const Frame *frame) {
    return (Coroutine *)value_as_object(frame->registers[REG_NEW_TARGET]);
}
