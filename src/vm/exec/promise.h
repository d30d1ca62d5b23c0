/* promise.h: promises, as far as the language itself needs them.
 * https://tc39.es/ecma262/#sec-promise-abstract-operations */
#pragma once

#include "vm/exec/job.h"
#include "vm/object/native.h"

typedef enum { PROMISE_PENDING, PROMISE_FULFILLED, PROMISE_REJECTED } PromiseState;

typedef struct Promise {
    Object object;
    Value result;
    Job *reactions; /* newest first */
    PromiseState state;
    bool is_handled;
} Promise;

/* With `resolve` undefined, `promise` is a Promise that no script can settle, and the functions were never made. */
typedef struct Capability {
    Value promise, resolve, reject;
} Capability;

static inline Value value_from_promise(const Promise *p) { return value_from_object(&p->object); }
static inline Promise *value_as_promise(Value v) { return (Promise *)value_as_object(v); }

/* A pending promise. A NULL `prototype` means the current realm's. */
Promise *promise_new(Context *cx, Object *prototype);
/* What its resolving functions do the first time. They fail only when scripts are being stopped. */
MUST_USE bool promise_resolve(Context *cx, Promise *promise, Value resolution);
MUST_USE bool promise_reject(Context *cx, Promise *promise, Value reason);
/* After a failure: rejects with the exception, and returns the promise. */
Value promise_reject_caught(Context *cx, Promise *promise);
void promise_resolving_functions(Context *cx, Promise *promise, Value *resolve, Value *reject);

/* The promise that `function` would settle, if it is a resolving function; otherwise NULL. */
Promise *promise_resolved_by(Value function);

/* NewPromiseCapability. The first may leave out the functions; the second never does. */
MUST_USE bool capability_new(Context *cx, Value constructor, Capability *out);
MUST_USE bool capability_new_with_functions(Context *cx, Value constructor, Capability *out);
MUST_USE bool capability_resolve(Context *cx, const Capability *capability, Value resolution);
MUST_USE bool capability_reject(Context *cx, const Capability *capability, Value reason);
/* IfAbruptRejectPromise: after a failure, rejects with the exception and returns the promise. */
Value capability_reject_caught(Context *cx, const Capability *capability);

/* PromiseResolve(constructor, value). */
Value promise_coerce(Context *cx, Value constructor, Value value);
/* PerformPromiseThen. `result` may be NULL. */
void promise_then(Context *cx, Promise *promise, Value on_fulfilled, Value on_rejected, const Capability *result);
/* The same for a reaction in C, made by job_new(). */
void promise_add_reaction(Context *cx, Promise *promise, Job *reaction);
/* Await for C code: runs `reaction` once `value` has settled. Fails if PromiseResolve does. */
MUST_USE bool promise_await(Context *cx, Value value, Job *reaction);
static inline bool reaction_is_rejection(const Job *reaction) { return reaction->cell.small == PROMISE_REJECTED; }
/* The job behind promise_then(): data[0] and data[1] are the handlers, and data[2] the derived promise, a Tuple holding
 * a Capability and then the realm of the `then` that asked for it, or undefined. */
JobRun promise_run_handler;
enum { CAPABILITY_REALM = sizeof(Capability) / sizeof(Value) };

/* For debuggers: marks a reaction in C as one that may settle `dependent`, which it then has in data[2]. */
enum { REACTION_HAS_DEPENDENT = 1 << 0 };
static inline void reaction_set_dependent(Job *new_reaction, Value dependent) {
    new_reaction->cell.flags |= REACTION_HAS_DEPENDENT;
    new_reaction->data[2] = dependent;
}
/* The same where the reactions are a script's: adds one that does nothing, if a debugger watches the promise. */
void promise_note_dependent(Context *cx, Promise *promise, Value dependent);
