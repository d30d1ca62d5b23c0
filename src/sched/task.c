/* task.c: a task's own side of scheduling: waking, parking, running on the host's thread, and CPU time. */
#include "sched/internal.h"

#include "base/clock.h"

#include <errno.h>

enum { MIN_CPU_CHECK_NS = 200000 };

/* ---- CPU time ----
 *
 * `cpu_word` is twice the total while the task is off a thread. While it is on one, it is one more than twice the total
 * less the reading of `cpu_clock` at the start, so that any thread can add that clock's present reading. */

uint64_t task_cpu_time(const Task *task) {
    for (;;) {
        uint64_t word = task->cpu_word;
        if (!(word & 1)) return word / 2;
        struct timespec now = {0};
        clock_gettime(task->cpu_clock, &now); /* fails only if the thread has gone, and then the word has changed */
        if (task->cpu_word == word)
            return (word + 2 * ((uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec)) / 2;
    }
}

/* CPU time passes no faster than real time, so the budget cannot run out before this timer fires. */
static void watch_budget(Task *task) {
    uint64_t spent = task_cpu_time(task), budget = task->cpu_budget;
    if (budget == 0) return;
    if (spent >= budget) {
        safepoint_raise(task->safepoint, INTERRUPT_CPU);
    } else if ((task->cpu_word & 1) && !atomic_exchange(&task->cpu_timer_armed, true)) {
        uint64_t wait = MIN(MAX(budget - spent, (uint64_t)MIN_CPU_CHECK_NS), 3600 * NS_PER_SECOND);
        timer_start(task->sched->timers, &task->cpu_timer, clock_monotonic() + wait);
    }
}

/* This clears `cpu_timer_armed` and then reads `cpu_word`; cpu_begin() does the reverse. One of them restarts the
 * timer. */
static void cpu_timer_fired(Timer *timer) {
    Task *task = CONTAINER_OF(timer, Task, cpu_timer);
    task->cpu_timer_armed = false;
    watch_budget(task);
}

/* The ticks do not depend on when a turn began, so turns that are shorter than the interval get their share. */
static void watch_for_sample(Task *task) {
    uint64_t interval = task->sample_interval;
    if (interval != 0 && (task->cpu_word & 1) && !atomic_exchange(&task->sample_timer_armed, true))
        timer_start(task->sched->timers, &task->sample_timer, (clock_monotonic() / interval + 1) * interval);
}

/* It races with cpu_begin() as cpu_timer_fired() does. */
static void sample_timer_fired(Timer *timer) {
    Task *task = CONTAINER_OF(timer, Task, sample_timer);
    task->sample_timer_armed = false;
    if (task->cpu_word & 1) safepoint_raise(task->safepoint, INTERRUPT_SAMPLE);
    watch_for_sample(task);
}

static bool is_metered(const Task *task) {
    return (atomic_load_explicit(&task->cpu_budget, memory_order_relaxed) |
            atomic_load_explicit(&task->sample_interval, memory_order_relaxed)) != 0;
}

static void cpu_begin(Task *task, uint64_t now) {
    uint64_t total = atomic_load_explicit(&task->cpu_word, memory_order_relaxed);
    if (LIKELY(!is_metered(task) && !task->is_measured_exactly)) {
        atomic_store_explicit(&task->cpu_clock, CLOCK_MONOTONIC, memory_order_release);
        atomic_store_explicit(&task->cpu_word, total - 2 * now + 1, memory_order_release);
        return;
    }
    clockid_t clock;
    if (pthread_getcpuclockid(pthread_self(), &clock) != 0) UNREACHABLE(); /* only a thread that has ended has none */
    task->cpu_clock = clock;
    task->cpu_word = total - 2 * clock_read(clock) + 1;
    if (!task->cpu_timer_armed || total / 2 >= task->cpu_budget) watch_budget(task);
    watch_for_sample(task);
}

static void cpu_end(Task *task, uint64_t now) {
    clockid_t clock = atomic_load_explicit(&task->cpu_clock, memory_order_relaxed);
    uint64_t reading = clock == CLOCK_MONOTONIC ? now : clock_read(clock);
    uint64_t word = atomic_load_explicit(&task->cpu_word, memory_order_relaxed);
    atomic_store_explicit(&task->cpu_word, word - 1 + 2 * reading, memory_order_release);
}

static void cpu_timers_stop(Task *task) {
    if (!is_metered(task)) return;
    timer_cancel(task->sched->timers, &task->cpu_timer);
    timer_cancel(task->sched->timers, &task->sample_timer);
    task->cpu_timer_armed = task->sample_timer_armed = false;
}

static void change_clock(Task *task) {
    if (!(task->cpu_word & 1)) return;
    uint64_t now = clock_monotonic();
    cpu_end(task, now);
    cpu_begin(task, now);
}

static bool set_meter(Task *task, _Atomic(uint64_t) *meter, uint64_t value) {
    if (value != 0 && !timers_start_thread(task->sched->timers)) return false;
    cpu_timers_stop(task);
    *meter = value;
    change_clock(task);
    return true;
}

void task_measure_exactly(Task *task) {
    if (task->is_measured_exactly) return;
    task->is_measured_exactly = true;
    change_clock(task);
}

bool task_set_cpu_budget(Task *task, uint64_t budget) { return set_meter(task, &task->cpu_budget, budget); }
bool task_set_sample_interval(Task *task, uint64_t interval) {
    return set_meter(task, &task->sample_interval, interval);
}

/* ---- Running ---- */

void task_init(Task *task, Sched *sched, Safepoint *safepoint, const TaskClient *client) {
    task->sched = sched;
    task->safepoint = safepoint;
    task->client = client;
    task->cpu_timer.fire = cpu_timer_fired;
    task->sample_timer.fire = sample_timer_fired;
    list_init(&task->stack_link);
}

bool task_start(Task *task) {
    if (!sched_ensure_carrier(task->sched)) return false;
    sched_enqueue(task);
    return true;
}

bool task_found_group(Task *task) {
    TaskGroup *group = task_group_new(task->sched);
    if (!group) return false;
    mutex_lock(&task->sched->lock);
    run_queue_found_group(task, group);
    mutex_unlock(&task->sched->lock);
    return true;
}

static void task_main(Fiber *fiber) {
    Task *task = CONTAINER_OF(fiber, Task, fiber);
    TaskStep step = TASK_IDLE;
    if (task->hosted)
        task->hosted_function(task);
    else
        step = task->client->run(task);
    task->request = step == TASK_DONE ? REQUEST_DONE : REQUEST_IDLE;
}

void task_give_stack(Task *task, Stack *stack) {
    task->stack_base = task->vm_stack = stack->origin;
    task->vm_stack_end = stack->high;
    task->safepoint->stack_limit = (uintptr_t)stack->low + TASK_STACK_MARGIN;
    task->has_run = true;
    task->rerun = false;
    fiber_prepare(&task->fiber, stack, task_main);
}

Stack *task_take_stack(Task *task) {
    Stack *stack = task->fiber.stack;
    task->fiber.stack = NULL;
    task->stack_base = task->vm_stack = task->vm_stack_end = NULL;
    return stack;
}

void task_resume(Task *task, uint64_t *now) {
    cpu_begin(task, *now);
    fiber_resume(&task->fiber);
    *now = clock_monotonic();
    cpu_end(task, *now);
}

void task_finish(Task *task) {
    cpu_timers_stop(task);
    task->client->finished(task);
}

bool sched_run_here(Task *task, void (*function)(Task *task)) {
    if (task->fiber.stack) {
        ASSERT(task->hosted);
        function(task);
        return true;
    }
    Stack *stack = stack_acquire(task->sched->stacks, task->stack_size, STACK_SHARE_MOST, &task->stack_failure);
    if (!stack) return false;
    task->hosted = true;
    task->hosted_function = function;
    task_give_stack(task, stack);
    uint64_t now = clock_monotonic();
    task_resume(task, &now);
    cpu_timers_stop(task);
    task->hosted = false;
    sched_return_stack(task->sched, task_take_stack(task));
    return true;
}

/* ---- Waiting ---- */

/* Returns whether the caller has ended a wait, and so must get the task running. */
static bool notify(Task *task) { return atomic_fetch_or(&task->state, TASK_NOTIFIED) == TASK_WAITING; }

void task_wake(Task *task) {
    if (task->is_queued) sched_expedite(task);
    if (!notify(task)) return;
    if (task->hosted)
        event_set(&task->host_event);
    else
        sched_enqueue(task);
}

bool task_begin_waiting(Task *task) {
    return atomic_compare_exchange_strong(&task->state, &(unsigned){0}, TASK_WAITING);
}

void task_yield(Task *task) {
    if (task->hosted) return;
    task->request = REQUEST_YIELD;
    fiber_suspend(&task->fiber);
}

static void block_host_thread(Task *task, uint64_t deadline) {
    if (!task_begin_waiting(task)) return;
    cpu_end(task, clock_monotonic());
    bool spin = task->sched->spins && task->sched->started > 0;
    /* If a waker has beaten the deadline, it must be done with the event before the task goes on. */
    if (!event_wait(&task->host_event, deadline, spin) && !notify(task))
        event_wait(&task->host_event, NO_DEADLINE, spin);
    cpu_begin(task, clock_monotonic());
}

static void take_wake(Task *task) {
    atomic_exchange(&task->state, 0);
    task->rerun = true;
}

void task_wait(Task *task) {
    if (task->hosted) {
        block_host_thread(task, NO_DEADLINE);
    } else if (task->state == 0) {
        task->request = REQUEST_PARK;
        fiber_suspend(&task->fiber);
    }
    take_wake(task);
}

typedef struct ParkTimer {
    Timer timer;
    Task *task;
} ParkTimer;

static void park_timer_fired(Timer *timer) { task_wake(CONTAINER_OF(timer, ParkTimer, timer)->task); }

bool task_park(Task *task, uint64_t deadline) {
    Sched *sched = task->sched;
    if (deadline == NO_DEADLINE) {
        atomic_fetch_add_explicit(&sched->waiters.stuck_holders, 1, memory_order_relaxed);
        task_wait(task);
        atomic_fetch_sub_explicit(&sched->waiters.stuck_holders, 1, memory_order_relaxed);
        return true;
    }
    if (clock_monotonic() >= deadline) return false;
    if (task->hosted) {
        block_host_thread(task, deadline);
        take_wake(task);
    } else {
        ParkTimer alarm = {{.fire = park_timer_fired}, task};
        timer_start(sched->timers, &alarm.timer, deadline);
        task_wait(task);
        timer_cancel(sched->timers, &alarm.timer);
    }
    return clock_monotonic() < deadline;
}

bool task_await(Task *task) {
    /* Serving an interrupt may itself wait, and use up the wake that the caller is waiting for. */
    if (!(task->safepoint->pending & ~(unsigned)INTERRUPT_DEBUGGER)) task_wait(task);
    return safepoint_poll(task->safepoint);
}

typedef struct TaskWatch {
    Watch watch;
    Task *task;
    atomic_bool is_ready;
} TaskWatch;

static void descriptor_ready(Watch *watch, UNUSED short events) {
    TaskWatch *waiter = CONTAINER_OF(watch, TaskWatch, watch);
    waiter->is_ready = true;
    task_wake(waiter->task);
}

int task_await_descriptor(Task *task, int fd, short events) {
    TaskWatch waiter = {.watch.ready = descriptor_ready, .task = task};
    int error = watch_start(task->sched->poller, &waiter.watch, fd, events);
    while (error == 0 && !waiter.is_ready) error = task_await(task) ? 0 : ECANCELED;
    watch_cancel(task->sched->poller, &waiter.watch);
    return error;
}
