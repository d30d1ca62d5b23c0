/* timer.c: a pairing heap of timers, and the thread that sleeps until the first is due.
 *
 * Starting a timer takes constant time, cancelling and firing take amortised logarithmic time, and none allocates.
 * `before` is a timer's previous sibling, or its parent if it is the first child. The root is the child of `anchor`. */
#include "sched/timer.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/thread.h"

struct Timers {
    Mutex lock; /* guards everything here, and the links of every Timer; the last lock in any order */
    Cond changed, fired;
    Timer anchor;
    const Timer *firing;
    uint64_t sleeping_until; /* 0 while the thread is awake */
    Thread thread;
    pthread_t thread_id;
    bool started, stopping;
};

/* Both are roots, or NULL. Leaves the result's `before` and `sibling` to the caller. */
static Timer *meld(Timer *first, Timer *second) {
    if (!first || !second) return first ? first : second;
    Timer *parent = second->deadline < first->deadline ? second : first, *child = parent == first ? second : first;
    child->sibling = parent->child;
    if (child->sibling) child->sibling->before = child;
    child->before = parent;
    parent->child = child;
    return parent;
}

static Timer *meld_siblings(Timer *next) {
    Timer *pairs = NULL, *root = NULL;
    while (next) {
        Timer *first = next, *second = first->sibling;
        next = second ? second->sibling : NULL;
        Timer *pair = meld(first, second);
        pair->sibling = pairs;
        pairs = pair;
    }
    for (; pairs; pairs = next) {
        next = pairs->sibling;
        root = meld(root, pairs);
    }
    return root;
}

static void add_tree(Timers *timers, Timer *tree) {
    Timer *root = timers->anchor.child = meld(timers->anchor.child, tree);
    if (!root) return;
    root->before = &timers->anchor;
    root->sibling = NULL;
}

static bool remove_timer(Timers *timers, Timer *timer) {
    Timer *before = timer->before;
    if (!before) return false;
    if (before->child == timer)
        before->child = timer->sibling;
    else
        before->sibling = timer->sibling;
    if (timer->sibling) timer->sibling->before = before;
    add_tree(timers, meld_siblings(timer->child));
    timer->child = timer->sibling = timer->before = NULL;
    return true;
}

static void timers_main(Thread *thread) {
    Timers *timers = CONTAINER_OF(thread, Timers, thread);
    mutex_lock(&timers->lock);
    timers->thread_id = pthread_self();
    while (!timers->stopping) {
        Timer *timer = timers->anchor.child;
        if (!timer || timer->deadline > clock_monotonic()) {
            timers->sleeping_until = timer ? timer->deadline : UINT64_MAX;
            if (timer)
                cond_wait_until(&timers->changed, &timers->lock, timer->deadline);
            else
                cond_wait(&timers->changed, &timers->lock);
            timers->sleeping_until = 0;
            continue;
        }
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
        remove_timer(timers, timer);
        timer->deadline = deadline;
        add_tree(timers, timer);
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
