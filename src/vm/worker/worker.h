/* worker.h: a Context on a Task, with a mailbox and limits. A layer above embeds it first in its own struct.
 *
 * A worker is reference-counted, so a handle stays safe after it has ended. Only its heap goes when it ends. */
#pragma once

#include "base/thread.h"
#include "vm/worker/context.h"
#include "vm/worker/runtime.h"

typedef struct Worker Worker;

/* Something for a worker to do. It lies in `malloc` memory, and exactly one of its callbacks is called. */
typedef struct Mail {
    struct Mail *next;
    /* On the worker, in its realm. It may fail, as any VM function may. */
    bool (*deliver)(Worker *worker, struct Mail *mail);
    /* On any thread, if the worker has ended first. */
    void (*discard)(struct Mail *mail);
} Mail;

typedef struct WorkerClient {
    const HostHooks *hooks;
    /* One turn, on a pool stack with no frame pushed: first after worker_start(), and again after any worker_wake() or
     * worker_post(). Returns false to end the worker, which also ends once Context.stop_reason is set. */
    bool (*run)(Worker *worker);
    /* Optional. The last use of its heap: drop Roots and timers. No script can run. `run` may never have been called.
     */
    void (*closing)(Worker *worker);
    /* Optional. Its heap has gone, and its mail has been discarded. On a small stack; must not block. */
    void (*ended)(Worker *worker);
    /* Optional. It must run soon, in order to end, though it may never have been started. On any thread. */
    void (*must_run)(Worker *worker);
    /* Optional. Just before its memory is freed, on whichever thread dropped the last reference. */
    void (*destroy)(Worker *worker);
} WorkerClient;

#define NO_MEMORY_CAP SIZE_MAX

typedef struct WorkerLimits {
    size_t memory;     /* bytes; 0 for half of machine_memory(), or NO_MEMORY_CAP */
    uint64_t cpu;      /* nanoseconds; 0 for no budget */
    size_t stack_size; /* 0 for the default */
    TaskGroup *group;  /* NULL for a share of its own */
    bool pinned, is_jitless;
    bool is_vital; /* the process ends with it, so it is never ended to give another worker memory */
} WorkerLimits;

struct Worker {
    Context cx;
    Task task;
    const WorkerClient *client;
    Root realm; /* see worker_realm() */
    atomic_uint references;
    atomic_bool has_ended, wants_shrink;
    bool is_vital;
    struct Suspect *suspect; /* for shortage.c; NULL while it is small */
    _Atomic(Mail *) inbox;   /* newest first; any thread pushes */
    Mail *unread;            /* oldest first; the worker's alone */
    Timer idle_timer;
    bool has_idle_timer;
    size_t shrunk_size;
    unsigned turns_since_timer;
    void (*hosted_function)(Worker *worker);
};

static inline Worker *context_worker(const Context *cx) { return CONTAINER_OF(cx, Worker, cx); }

/* `size` bytes, zeroed past the Worker, with one reference. NULL if memory runs out. With NULL for `limits` it has
 * none. */
Worker *worker_new(Runtime *runtime, const WorkerClient *client, size_t size, const WorkerLimits *limits);
/* Hands it to the scheduler. If that fails, for want of a thread, end it with worker_close(). */
MUST_USE bool worker_start(Worker *worker);

/* For a worker that is never started: calls `function` on a pool stack on this thread. Calls may nest. Returns false if
 * there is no stack; Task.stack_failure says why. */
MUST_USE bool worker_run_here(Worker *worker, void (*function)(Worker *worker));
/* Ends a worker that was never started, and is not running. */
void worker_close(Worker *worker);

/* ---- Any thread, also after it has ended ---- */

Worker *worker_retain(Worker *worker);
void worker_release(Worker *worker);
void worker_wake(Worker *worker);
/* Returns false, having discarded the mail, if it has ended. Mail from one sender arrives in order. */
bool worker_post(Worker *worker, Mail *mail);
/* Asks it to stop at its next poll, and cancels any wait. Returns at once and never allocates. */
void worker_terminate(Worker *worker);

/* ---- The worker itself ---- */

/* The oldest mail, or NULL. */
Mail *worker_receive(Worker *worker);
/* Its first realm, which lives as long as it does. NULL until worker_set_realm(). */
static inline Realm *worker_realm(const Worker *worker) { return (Realm *)value_as_cell(worker->realm.value); }
static inline void worker_set_realm(Worker *worker, Realm *realm) {
    worker->realm.value = value_from_internal((Cell *)realm);
}
