/* timer.c: a heap of timers, and the thread that sleeps until the first is due. */
#include "sched/timer.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/thread.h"

struct Timers {
    Mutex lock; /* guards everything here, and the links of every Timer; the last lock in any order */
    Cond changed, fired;
    PairingHeap heap;
    const Timer *firing;
    uint64_t sleeping_until; /* 0 while the thread is awake */
    Thread thread;
    pthread_t thread_id;
    bool started, stopping;
};

static bool remove_timer(Timers *timers, Timer *timer) { return pairing_remove(&timers->heap, &timer->node); }

static void timers_main(Thread *thread) {
    Timers *timers = CONTAINER_OF(thread, Timers, thread);
    thread_prefer_latency();
    mutex_lock(&timers->lock);
    timers->thread_id = pthread_self();
    while (!timers->stopping) {
        PairingNode *first = pairing_first(&timers->heap);
        if (!first || first->key > clock_monotonic()) {
            timers->sleeping_until = first ? first->key : UINT64_MAX;
            if (first)
                cond_wait_until(&timers->changed, &timers->lock, first->key);
            else
                cond_wait(&timers->changed, &timers->lock);
            timers->sleeping_until = 0;
            continue;
        }
        Timer *timer = CONTAINER_OF(first, Timer, node);
        remove_timer(timers, timer);
        timers->firing = timer;
        mutex_unlock(&timers->lock);
        timer->fire(timer);
        mutex_lock(&timers->lock);
        timers->firing = NULL;
        cond_broadcast(&timers->fired);
    }
    mutex_unlock(&timers->lock);
}

static bool ensure_thread(Timers *timers) {
    if (!timers->started && !timers->stopping)
        timers->started = thread_start(&timers->thread, "mayfly-timers", THREAD_INTERNAL, timers_main);
    return timers->started;
}

bool timers_start_thread(Timers *timers) {
    mutex_lock(&timers->lock);
    bool started = ensure_thread(timers);
    mutex_unlock(&timers->lock);
    return started;
}

bool timer_start(Timers *timers, Timer *timer, uint64_t deadline) {
    mutex_lock(&timers->lock);
    bool started = ensure_thread(timers);
    if (started) {
        pairing_add(&timers->heap, &timer->node, deadline);
        if (deadline < timers->sleeping_until) {
            timers->sleeping_until = 0;
            cond_signal(&timers->changed);
        }
    }
    mutex_unlock(&timers->lock);
    return started;
}

bool timer_cancel(Timers *timers, Timer *timer) {
    mutex_lock(&timers->lock);
    bool was_pending = remove_timer(timers, timer);
    while (timers->firing == timer && !pthread_equal(timers->thread_id, pthread_self())) {
        cond_wait(&timers->fired, &timers->lock);
        was_pending |= remove_timer(timers, timer); /* it may have started itself again */
    }
    mutex_unlock(&timers->lock);
    return was_pending;
}

Timers *timers_new(void) { return MEM_NEW(Timers); }

void timers_stop(Timers *timers) {
    mutex_lock(&timers->lock);
    bool running = timers->started && !timers->stopping;
    timers->stopping = true;
    cond_signal(&timers->changed);
    mutex_unlock(&timers->lock);
    if (running) thread_join(&timers->thread);
}

void timers_free(Timers *timers) {
    timers_stop(timers);
    mem_free(timers);
}
