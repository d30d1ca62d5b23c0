/* internal.h: the scheduler's own state.
 *
 * Lock order: HelperPool.lock or StackWaiters.lock, then Sched.lock or one Carrier.lock, then the timers' lock. */
#pragma once

#include "base/thread.h"
#include "sched/run_queue.h"

/* Task.state. No lost wake-ups: a waker sets NOTIFIED, and queues the task if it saw exactly WAITING. The task's
 * carrier changes 0 to WAITING, and queues the task itself if that fails. All are read-modify-writes of one word, so
 * exactly one of them queues it, and a task that clears NOTIFIED sees what every waker before that wrote. */
enum { TASK_NOTIFIED = 1, TASK_WAITING = 2 };

typedef enum { REQUEST_IDLE, REQUEST_DONE, REQUEST_YIELD, REQUEST_PARK } TaskRequest;

typedef struct Carrier {
    Sched *sched;
    Thread thread;
    unsigned lane;

    /* Woken by the running task, to run in the rest of its slice. Only the carrier sets it; the tick may take it. */
    _Atomic(Task *) next;
    Task *deferred;         /* its own thread's alone: see task_run_again_soon() */
    Mutex lock;             /* guards the next three, which only the carrier writes */
    Task *current;          /* cleared before the task can wait or finish, so it is safe to use under the lock */
    uint64_t current_since; /* when `current` was taken */
    uint64_t slice_end;

    Link idle_link; /* on Sched.idle, under its lock */
    Event alarm;

    /* The carrier's own thread only. */
    uint64_t advance;        /* what the group of `current` has been charged already */
    uint64_t handed_over_at; /* when the running task first woke another while a carrier was idle, or 0 */
    _Atomic(Stack *) spare;  /* saves the pool's lock between tasks; statistics read it */
    char padding[64];        /* keeps neighbours off each other's cache lines */
} Carrier;

typedef struct StackWaiters {
    Mutex lock;
    Link tasks;
    atomic_size_t count;
    atomic_size_t stuck_holders; /* parked with no deadline and no blocking job */
    bool progressed;             /* a slot has come free since the last review */
    bool reviewing;              /* `review` is pending */
    unsigned stalls;             /* reviews in a row that found every holder stuck */
    unsigned indulgences;        /* how many waiters may yet take more than the modest share */
    Timer review, trim;
    atomic_bool trimming;
} StackWaiters;

typedef struct Helper {
    Thread thread;
    struct HelperPool *pool;
    struct Helper *next;
} Helper;

typedef struct HelperPool {
    Mutex lock; /* guards this, and the pool's fields of each job */
    Cond work;
    Link jobs;
    Helper *helpers;
    unsigned count, limit, busy, queued;
    bool stopping;
} HelperPool;

struct Sched {
    StackPool *stacks;
    Timers *timers;
    Poller *poller;
    bool spins; /* there is more than one CPU, so a short wait is better spent awake */
    unsigned carrier_count;
    atomic_uint started; /* the first so many carriers have threads */
    atomic_bool stopping;

    Mutex lock; /* guards the next three, and changes to the two after them */
    RunQueue queue;
    Link idle;                         /* the latest first */
    unsigned startable;                /* how many more threads to try for */
    atomic_uint idle_count;            /* with the carriers that have yet to be started */
    _Atomic(uint64_t) contended_since; /* when the queue was last empty, or 0 if it is */

    Timer tick;
    _Atomic(uint64_t) tick_at; /* NO_DEADLINE unless it is pending */
    StackWaiters waiters;
    HelperPool helpers;
    Carrier carriers[];
};

/* carrier.c */
/* Queues a task that the caller has made its own. It may have run and finished by the time that this returns. */
void sched_enqueue(Task *task);
/* Moves the task to the front, if it is queued and has an urgent interrupt. */
void sched_expedite(Task *task);
MUST_USE bool sched_ensure_carrier(Sched *sched);

/* task.c */
/* Runs a task that has a stack until it leaves `request`. `*now` is the time before, and becomes the time after. */
void task_resume(Task *task, uint64_t *now);
void task_give_stack(Task *task, Stack *stack);
Stack *task_take_stack(Task *task);
/* Returns false if a wake has come first. Otherwise the task is no longer the caller's. */
bool task_begin_waiting(Task *task);
/* Leaves the carrier until woken, with no deadline. */
void task_wait(Task *task);
void task_finish(Task *task);

/* stack_wait.c */
typedef enum { STACK_GRANTED, STACK_AWAITED, STACK_DENIED } StackAnswer;
void stack_waiters_init(Sched *sched);
/* STACK_AWAITED means that the task will be woken to ask again. */
StackAnswer sched_request_stack(Task *task);
void sched_return_stack(Sched *sched, Stack *stack);

/* blocking.c */
void helpers_stop(HelperPool *pool);
