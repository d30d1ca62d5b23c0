/* internal.h: the scheduler's own state.
 *
 * Lock order: HelperPool.lock or StackWaiters.lock, then Sched.idle_lock or one Carrier.lock, then the timers' lock. */
#pragma once

#include "base/thread.h"
#include "sched/sched.h"

/* Task.state. No lost wake-ups: a waker sets NOTIFIED, and queues the task if it saw exactly WAITING. The task's
 * carrier changes 0 to WAITING, and queues the task itself if that fails. All are read-modify-writes of one word, so
 * exactly one of them queues it, and a task that clears NOTIFIED sees what every waker before that wrote. */
enum { TASK_NOTIFIED = 1, TASK_WAITING = 2 };

typedef enum { REQUEST_IDLE, REQUEST_DONE, REQUEST_YIELD, REQUEST_PARK } TaskRequest;

typedef enum { QUEUE_WOKEN, QUEUE_NEW, QUEUE_EXPIRED, QUEUE_COUNT } QueueKind;

typedef struct Carrier {
    Sched *sched;
    Thread thread;

    Mutex lock;
    Link queues[QUEUE_COUNT];
    Task *next;             /* woken by the running task, to run in the rest of its slice */
    Task *current;          /* cleared before the task can wait or finish, so it is safe to use under the lock */
    uint64_t current_since; /* when `current` was taken */
    atomic_size_t queued;   /* in `queues`; written under the lock */
    atomic_size_t movable;  /* those of them that are not pinned */

    Link idle_link; /* on Sched.idle, under its lock */
    Event alarm;

    /* The carrier's own thread only. */
    uint64_t spent[QUEUE_COUNT], spent_floor; /* the virtual time of each queue */
    QueueKind slice_queue;
    uint64_t slice_start;
    uint64_t handed_over_at; /* when the running task first woke another while a carrier was idle, or 0 */
    unsigned neighbour;
    _Atomic(Stack *) spare; /* saves the pool's lock between tasks; statistics read it */
    char padding[64];       /* keeps neighbours off each other's cache lines */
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

    /* No task is stranded. Whoever queues one raises `queued` and `movable`, then reads `idle_count`; a carrier raises
     * `idle_count`, then reads those. All are seq_cst, so at least one sees the other. */
    Mutex idle_lock;
    Link idle;              /* the latest first */
    atomic_uint idle_count; /* with the carriers that have yet to be started */
    unsigned startable;     /* how many more threads to try for */
    atomic_uint rotation;

    Timer tick;
    atomic_bool ticking;
    StackWaiters waiters;
    HelperPool helpers;
    Carrier carriers[];
};

/* carrier.c */
/* Queues a task that the caller has made its own. It may have run and finished by the time that this returns. */
void sched_enqueue(Task *task, QueueKind queue);
/* Moves the task to the woken queue, if it is in another and has an urgent interrupt. */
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
