/* stack_wait.c: tasks that wait for a stack slot.
 *
 * A task that has never run gets only a modest share of a scarce limit, so that those under way can finish. While any
 * task waits, a review runs now and then. If no slot has come free, it lets waiters take more. If every slot has long
 * been held by a task that is parked with no deadline, none can come free, and the waiters fail. */
#include "sched/internal.h"

#include "base/clock.h"

#include <limits.h>

#define REVIEW_PERIOD (10 * NS_PER_MS)
#define TRIM_DELAY (100 * NS_PER_MS)
enum { HOPELESS_STALLS = 50 }; /* gives a thread of the host time to wake a holder */

static bool wake_first(StackWaiters *waiters) {
    Link *link = list_pop_front(&waiters->tasks);
    if (link) task_wake(CONTAINER_OF(link, Task, stack_link));
    return link != NULL;
}

static void review(Timer *timer) {
    Sched *sched = CONTAINER_OF(timer, Sched, waiters.review);
    StackWaiters *waiters = &sched->waiters;
    size_t holders = sched_stack_usage(sched).slots_in_use;
    mutex_lock(&waiters->lock);
    bool all_stuck = !waiters->progressed && waiters->stuck_holders >= holders;
    waiters->stalls = all_stuck ? waiters->stalls + 1 : 0;
    waiters->indulgences = waiters->progressed ? 0 : all_stuck ? UINT_MAX : 1;
    if (waiters->stalls == 1 || waiters->stalls >= HOPELESS_STALLS) {
        while (wake_first(waiters)) continue;
    } else {
        wake_first(waiters);
    }
    waiters->progressed = false;
    waiters->reviewing = waiters->count > 0;
    if (waiters->reviewing)
        timer_start(sched->timers, timer, clock_monotonic() + REVIEW_PERIOD);
    else
        waiters->stalls = waiters->indulgences = 0;
    mutex_unlock(&waiters->lock);
}

static void trim(Timer *timer) {
    Sched *sched = CONTAINER_OF(timer, Sched, waiters.trim);
    sched->waiters.trimming = false;
    stack_pool_trim(sched->stacks, 1);
}

void stack_waiters_init(Sched *sched) {
    list_init(&sched->waiters.tasks);
    sched->waiters.review.fire = review;
    sched->waiters.trim.fire = trim;
}

static bool try_acquire(Task *task, bool indulged) {
    StackShare share = task->has_run || indulged ? STACK_SHARE_MOST : STACK_SHARE_MODEST;
    Stack *stack = stack_acquire(task->sched->stacks, task->stack_size, share, &task->stack_failure);
    if (stack) task_give_stack(task, stack);
    return stack != NULL;
}

/* A waiter raises `count` and then tries the pool; whoever frees a slot does so and then reads `count`. */
StackAnswer sched_request_stack(Task *task) {
    bool waited = task->awaits_stack;
    if (!waited && try_acquire(task, false)) return STACK_GRANTED;

    StackWaiters *waiters = &task->sched->waiters;
    mutex_lock(&waiters->lock);
    if (!waited) waiters->count++;
    bool indulged = waited && waiters->indulgences > 0;
    waiters->indulgences -= indulged;
    StackAnswer answer = STACK_AWAITED;
    if (try_acquire(task, indulged))
        answer = STACK_GRANTED;
    else if (waited && waiters->stalls >= HOPELESS_STALLS && !waiters->progressed)
        answer = STACK_DENIED;
    else if (task->safepoint->pending & INTERRUPT_TERMINATE)
        answer = STACK_DENIED;

    task->awaits_stack = answer == STACK_AWAITED;
    if (!task->awaits_stack) {
        list_remove(&task->stack_link);
        waiters->count--;
    } else if (list_is_empty(&task->stack_link)) {
        /* Ahead go those that have waited already, and those that others may be waiting for. */
        if (waited || task->has_run)
            list_push_front(&waiters->tasks, &task->stack_link);
        else
            list_push_back(&waiters->tasks, &task->stack_link);
        if (!waiters->reviewing) timer_start(task->sched->timers, &waiters->review, clock_monotonic() + REVIEW_PERIOD);
        waiters->reviewing = true;
    }
    mutex_unlock(&waiters->lock);
    return answer;
}

void sched_return_stack(Sched *sched, Stack *stack) {
    StackWaiters *waiters = &sched->waiters;
    size_t warm = stack_release(sched->stacks, stack);
    if (waiters->count > 0) {
        mutex_lock(&waiters->lock);
        waiters->progressed = true;
        wake_first(waiters);
        mutex_unlock(&waiters->lock);
    }
    if (warm > 1 && sched->started > 0 && !waiters->trimming && !atomic_exchange(&waiters->trimming, true)) {
        timer_start(sched->timers, &waiters->trim, clock_monotonic() + TRIM_DELAY);
    }
}
