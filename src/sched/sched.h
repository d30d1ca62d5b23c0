/* sched.h: runs many tasks on a few OS threads, the carriers. Each thread is started when it is first needed. */
#pragma once

#include "base/list.h"
#include "base/safepoint.h"
#include "sched/event.h"
#include "sched/fiber.h"
#include "sched/poller.h"
#include "sched/stack.h"
#include "sched/timer.h"

typedef struct Sched Sched;
typedef struct Task Task;
typedef struct TaskGroup TaskGroup;

typedef struct SchedOptions {
    unsigned carriers;    /* 0 for one per CPU that the process may use */
    unsigned max_helpers; /* threads for blocking jobs; 0 for 64 */
    StackPoolOptions stacks;
} SchedOptions;

/* Starts no thread and maps nothing. `options` may be NULL. Returns NULL if memory runs out. */
Sched *sched_new(const SchedOptions *options);
/* Every started task has had `finished` called. Waits for those calls and for blocking jobs, and drops pending timers.
 */
void sched_free(Sched *sched);
unsigned sched_carrier_count(const Sched *sched);
/* The runtime's timers and poller, for timer.h and poller.h. */
Timers *sched_timers(Sched *sched);
Poller *sched_poller(Sched *sched);
/* For any thread. */
StackUsage sched_stack_usage(Sched *sched);
/* As stack_pool_retire(). */
bool sched_retire_stacks(Sched *sched);

/* ---- Groups. The tasks of one together get the share of the carriers that one lone task does. Any thread. ---- */

/* With one reference. NULL if memory runs out. */
TaskGroup *task_group_new(const Sched *sched);
/* Both accept NULL. */
TaskGroup *task_group_retain(TaskGroup *group);
void task_group_release(TaskGroup *group);
/* For a running task that has no group: starts one, which takes over its account. Returns false if memory runs out. */
MUST_USE bool task_found_group(Task *task);

/* ---- Tasks ---- */

typedef enum {
    TASK_IDLE, /* give up the stack, and run again after task_wake() */
    TASK_DONE,
} TaskStep;

typedef struct TaskClient {
    /* Called on a pool stack: once after task_start(), and again after any task_wake() that came since it last began.
     */
    TaskStep (*run)(Task *task);
    /* The scheduler's last use of the task, on a carrier's own small stack. It follows TASK_DONE, unless
     * `stack_failure` is set: no stack could be had and none could come free, or INTERRUPT_TERMINATE came while it
     * waited for one. */
    void (*finished)(Task *task);
} TaskClient;

/* The machine stack that stays free below Safepoint.stack_limit, for libraries and host functions. */
#define TASK_STACK_MARGIN (128 * KIB)

/* For run_queue.c. */
typedef struct Entrant {
    PairingNode node;
    bool is_group;
} Entrant;

typedef struct Account {
    uint64_t used, last_turn, active_at;
} Account;

struct Task {
    /* The client may set these while the task has no stack and is not waiting to run. */
    size_t stack_size; /* of each of its two stacks, rounded up to a power of two; 0 for STACK_DEFAULT_SIZE */
    bool pinned;       /* stays on the OS thread that first runs it */
    bool serves_all;   /* it works for every other task, so it may have as much time as they have together */
    TaskGroup *group;  /* or NULL; the client holds a reference */

    /* The client may read these. The stack bounds change each time that `run` is called, and are NULL between calls. */
    StackFailure stack_failure;
    char *stack_base;              /* the high end of the machine stack */
    char *vm_stack, *vm_stack_end; /* 16-byte aligned, with any contents; it grows upwards */
    Sched *sched;
    Safepoint *safepoint;

    const TaskClient *client;
    atomic_uint state;
    uint8_t request; /* why it last left its carrier */
    bool hosted;     /* inside sched_run_here() */
    bool has_run;
    bool rerun;        /* task_park() has taken a wake that may have been meant for `run` */
    bool lingers;      /* it went on running the last time that it woke another task */
    bool awaits_stack; /* `stack_link` may be on the scheduler's list */
    Event host_event;
    atomic_bool is_queued;
    bool is_expedited;
    uint16_t lane; /* of the run queue: that of its carrier, once a pinned task has run */
    Entrant entrant;
    Account account;
    Link stack_link;
    Fiber fiber;
    void (*hosted_function)(Task *task);

    _Atomic(uint64_t) cpu_word, cpu_budget;
    atomic_int cpu_clock;
    atomic_bool cpu_timer_armed;
    bool is_measured_exactly;
    Timer cpu_timer;
    _Atomic(uint64_t) sample_interval;
    atomic_bool sample_timer_armed;
    Timer sample_timer;
};

/* `task` is zeroed, and must not move. `client` may be NULL for a task that only sched_run_here() will run. */
void task_init(Task *task, Sched *sched, Safepoint *safepoint, const TaskClient *client);
/* Queues the task's first run. Returns false, and `finished` will not be called, if no thread could be started. */
MUST_USE bool task_start(Task *task);
/* Ends the task's current or next wait, and makes what the caller has written visible to it. Callable from any thread
 * and in any state, for as long as the Task's memory exists. Called by a task, it hands over the rest of its slice.
 * After INTERRUPT_TERMINATE or INTERRUPT_TIMEOUT is raised, it also moves a preempted task up the queue. */
void task_wake(Task *task);

/* Calls `function` on a pool stack on this thread, for a task that is never started. task_park() then blocks this
 * thread, and there is no time slice. Calls may nest. Returns false, with `stack_failure` set, if there is no stack. */
MUST_USE bool sched_run_here(Task *task, void (*function)(Task *task));

/* ---- For a task itself, on its stack. It may continue on another OS thread. ---- */

#define NO_DEADLINE UINT64_MAX

/* Serves INTERRUPT_SLICE: lets the tasks that are waiting run. */
void task_yield(Task *task);
/* Just before returning TASK_IDLE. If the carriers have other work, has `run` called again once another task has had a
 * turn, and returns true. To look for input then costs less than being woken by the poller's thread. */
bool task_run_again_soon(Task *task);
/* Keeps the stack and frees the carrier until task_wake() or `deadline`, which is on clock_monotonic(). It may return
 * for no reason, so call it in a loop. Returns false if the deadline has passed. */
bool task_park(Task *task, uint64_t deadline);
/* The same with no deadline, for a wait that something outside the runtime will end; and then polls. */
MUST_USE bool task_await(Task *task);
/* Parks until a descriptor has one of the poll() `events`, an error or a hang-up. Returns 0, ECANCELED if a poll has
 * failed, or why the descriptor cannot be watched. */
MUST_USE int task_await_descriptor(Task *task, int fd, short events);

/* ---- CPU time, in nanoseconds, for any thread. Time spent idle, parked or queued does not count. ---- */

/* For a task with a budget or a sample interval this is the kernel's figure. For any other it is the time spent on a
 * thread, which is cheaper to measure, but includes any time that the thread itself was not running. */
uint64_t task_cpu_time(const Task *task);
/* Raises INTERRUPT_CPU once task_cpu_time() reaches `budget`; 0 for none. A running task may set only its own. Returns
 * false if the timer thread could not be started. */
MUST_USE bool task_set_cpu_budget(Task *task, uint64_t budget);
/* For a running task: from now on task_cpu_time() leaves out time that the kernel gives to other threads, as it does
 * under a budget. */
void task_measure_exactly(Task *task);
/* Raises INTERRUPT_SAMPLE at each multiple of `interval` on clock_monotonic() at which the task is on a thread; 0 for
 * never. Who may call it, and how it fails, are as for the budget. */
MUST_USE bool task_set_sample_interval(Task *task, uint64_t interval);

/* ---- Calls that block in the kernel ---- */

/* Zero it and set the callbacks. A job may outlive the task that waits for it, so it lies in `malloc` memory, as does
 * everything that it touches. */
typedef struct BlockingJob {
    void (*run)(struct BlockingJob *job); /* on a helper thread */
    /* The pool's last use of a job that no task is waiting for. */
    void (*done)(struct BlockingJob *job);
    Link link;
    Task *waiter;
    bool finished;
} BlockingJob;

typedef enum {
    BLOCKING_FINISHED,  /* the job has run and is the caller's again; `done` is not called */
    BLOCKING_ABANDONED, /* a poll failed; `done` has been called, or will be once `run` returns */
    BLOCKING_NO_THREAD, /* nothing was called */
} BlockingResult;

/* Parks the task while a helper runs the job. It polls whenever it is woken. */
MUST_USE BlockingResult task_run_blocking(Task *task, BlockingJob *job);
/* Has a helper call `run` and then `done`. For any thread. Returns false if no helper could be started. */
MUST_USE bool sched_submit(Sched *sched, BlockingJob *job);
/* Returns true if a submitted job had not begun; neither callback will then be called. */
bool sched_withdraw(Sched *sched, BlockingJob *job);
