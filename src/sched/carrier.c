/* carrier.c: the run queues, and the threads that serve them.
 *
 * A carrier has three queues: tasks that have woken, new ones, and those whose slice has expired. It serves the queue
 * that has had the least of its time, so none starves. A queue that was empty comes back with a little credit, the
 * woken queue with most, so a task that mostly sleeps runs as soon as the present slice ends.
 *
 * Invariants:
 *  - A task is in at most one queue or `next`, and only while it is neither running nor waiting.
 *  - While a task waits behind a running one, the tick is pending. While none does, no timer of ours fires. */
#include "sched/internal.h"

#include "base/clock.h"
#include "base/machine.h"
#include "base/memory.h"

#define SLICE (2 * NS_PER_MS)
#define MIN_TICK (SLICE / 4)
/* A sender that runs on for longer than waking a thread takes had better let another carrier have the receiver. */
#define LINGERING (NS_PER_MS / 20)
enum { MAX_CARRIERS = 1024, MAX_STOLEN = 64, DEFAULT_HELPERS = 64 };

/* New tasks weigh more, so that a flood of them does not pile up half-finished ones, each with a stack and a heap. */
static const struct {
    uint64_t credit, weight;
} queue_policy[QUEUE_COUNT] = {[QUEUE_WOKEN] = {3 * SLICE, 1}, [QUEUE_NEW] = {SLICE, 3}, [QUEUE_EXPIRED] = {0, 1}};

static _Thread_local Carrier *this_carrier;

/* Not inlined, so that the thread-local's address is never kept across a switch. */
static NOINLINE Carrier *carrier_of_this_thread(const Sched *sched) {
    __asm__ volatile("" ::: "memory");
    return this_carrier && this_carrier->sched == sched ? this_carrier : NULL;
}

static Task *task_from_link(Link *link) { return CONTAINER_OF(link, Task, link); }

/* ---- Queues. The carrier's lock is held. ---- */

static bool is_urgent(const Task *task) {
    return (task->safepoint->pending & (INTERRUPT_TERMINATE | INTERRUPT_TIMEOUT)) != 0;
}

/* This sets `behind_on` and then reads the interrupts; raising one and calling task_wake() does the reverse. */
static void queue_push(Carrier *carrier, Task *task, QueueKind queue) {
    if (queue != QUEUE_WOKEN) {
        task->behind_on = carrier;
        if (is_urgent(task)) {
            task->behind_on = NULL;
            queue = QUEUE_WOKEN;
        }
    }
    list_push_back(&carrier->queues[queue], &task->link);
    carrier->queued++;
    if (!task->home) carrier->movable++;
}

static void queue_remove(Carrier *carrier, Task *task) {
    list_remove(&task->link);
    atomic_store_explicit(&task->behind_on, NULL, memory_order_relaxed);
    atomic_store_explicit(&carrier->queued, carrier->queued - 1, memory_order_relaxed);
    if (!task->home) atomic_store_explicit(&carrier->movable, carrier->movable - 1, memory_order_relaxed);
}

static void queue_next(Carrier *carrier) {
    if (carrier->next) queue_push(carrier, carrier->next, QUEUE_WOKEN);
    carrier->next = NULL;
}

/* A long queue gets a larger share, so that one spinner cannot take half the carrier from a crowd. The share is
 * bounded, so that a crowd cannot take it all. */
static void queue_charge(Carrier *carrier, uint64_t time) {
    enum { MAX_SHARE = 16 };
    const Link *queue = &carrier->queues[carrier->slice_queue];
    unsigned share = 1;
    for (const Link *link = queue->next; link != queue && share < MAX_SHARE; link = link->next) share++;
    carrier->spent[carrier->slice_queue] += time * queue_policy[carrier->slice_queue].weight / share;
}

static Task *queue_choose(Carrier *carrier, uint64_t now) {
    QueueKind best = QUEUE_COUNT;
    for (QueueKind queue = 0; queue < QUEUE_COUNT; queue++) {
        uint64_t least = carrier->spent_floor - MIN(carrier->spent_floor, queue_policy[queue].credit);
        carrier->spent[queue] = MAX(carrier->spent[queue], least);
        if (list_is_empty(&carrier->queues[queue])) continue;
        if (best == QUEUE_COUNT || carrier->spent[queue] < carrier->spent[best]) best = queue;
    }
    if (best == QUEUE_COUNT) return NULL;
    carrier->spent_floor = MAX(carrier->spent_floor, carrier->spent[best]);
    carrier->slice_queue = best;
    carrier->slice_start = now;
    Task *task = task_from_link(carrier->queues[best].next);
    queue_remove(carrier, task);
    return task;
}

/* ---- Idle carriers ---- */

static void carrier_main(Thread *thread);

/* The idle lock is held. The new carrier waits for its alarm. */
static Carrier *start_carrier(Sched *sched) {
    Carrier *carrier = &sched->carriers[sched->started];
    if (!thread_start(&carrier->thread, "mayfly-carrier", THREAD_RUNS_HOST_CODE, carrier_main)) {
        if (sched->started == 0) return NULL;
        sched->idle_count -= sched->startable; /* the ones that we have will do */
        sched->startable = 0;
        return NULL;
    }
    sched->started++;
    sched->startable--;
    list_push_front(&sched->idle, &carrier->idle_link);
    return carrier;
}

bool sched_ensure_carrier(Sched *sched) {
    if (sched->started > 0) return true;
    if (!timers_start_thread(sched->timers)) return false;
    mutex_lock(&sched->idle_lock);
    bool have_one = sched->started > 0 || start_carrier(sched);
    mutex_unlock(&sched->idle_lock);
    return have_one;
}

/* Takes `wanted`, or any carrier if that is NULL, off the idle list. The caller must then set its alarm. */
static Carrier *claim_idle(Sched *sched, Carrier *wanted) {
    if (sched->idle_count == 0) return NULL;
    mutex_lock(&sched->idle_lock);
    if (!wanted && list_is_empty(&sched->idle) && sched->startable > 0) start_carrier(sched);
    Link *link = wanted ? &wanted->idle_link : sched->idle.next;
    bool claimed = !list_is_empty(link);
    if (claimed) {
        list_remove(link);
        sched->idle_count--;
    }
    mutex_unlock(&sched->idle_lock);
    return claimed ? CONTAINER_OF(link, Carrier, idle_link) : NULL;
}

static void rouse(Sched *sched, Carrier *wanted) {
    Carrier *carrier = claim_idle(sched, wanted);
    if (carrier) event_set(&carrier->alarm);
}

/* ---- The tick, which ends slices ---- */

static void ensure_ticking(Sched *sched) {
    if (sched->ticking || atomic_exchange(&sched->ticking, true)) return;
    timer_start(sched->timers, &sched->tick, clock_monotonic() + MIN_TICK);
}

/* Returns when to look at the carrier again, or NO_DEADLINE. */
static uint64_t tick_carrier(Carrier *carrier, uint64_t now) {
    mutex_lock(&carrier->lock);
    Task *current = carrier->current;
    uint64_t since = carrier->current_since, again = NO_DEADLINE;
    bool stranded = current && carrier->next && now > since + LINGERING && carrier->sched->idle_count > 0;
    if (stranded) queue_next(carrier);
    if (current && (carrier->queued > 0 || carrier->next)) {
        if (now >= since + SLICE && !(stranded && carrier->movable == 1))
            safepoint_raise(current->safepoint, INTERRUPT_SLICE);
        again = now < since + SLICE ? since + SLICE : now + SLICE;
    } else if (now < since + SLICE) {
        again = now + SLICE; /* it is getting through tasks: stopping the tick would only cost a restart */
    }
    mutex_unlock(&carrier->lock);
    if (stranded) rouse(carrier->sched, NULL);
    return again;
}

/* This clears `ticking` and then takes each carrier's lock; whoever makes a task wait does the reverse. */
static void tick(Timer *timer) {
    Sched *sched = CONTAINER_OF(timer, Sched, tick);
    sched->ticking = false;
    uint64_t now = clock_monotonic(), again = NO_DEADLINE;
    for (unsigned i = 0; i < sched->started; i++) {
        uint64_t wanted = tick_carrier(&sched->carriers[i], now);
        again = MIN(again, wanted);
    }
    if (again == NO_DEADLINE) return;
    sched->ticking = true;
    timer_start(sched->timers, timer, MAX(again, now + MIN_TICK));
}

/* ---- Making tasks runnable ---- */

/* `carrier` is this thread's. Returns false if the receiver is better off elsewhere. */
static bool hand_over(Carrier *carrier, Task *receiver) {
    Sched *sched = carrier->sched;
    Task *sender = carrier->current;
    if (receiver->home && receiver->home != carrier) return false;
    if (sender && atomic_load_explicit(&sched->idle_count, memory_order_relaxed) > 0) {
        if (carrier->handed_over_at == 0) carrier->handed_over_at = clock_monotonic();
        if (sender->lingers) return false;
    }
    mutex_lock(&carrier->lock);
    bool displaced = carrier->next != NULL;
    queue_next(carrier);
    carrier->next = receiver;
    mutex_unlock(&carrier->lock);
    if (displaced) rouse(sched, NULL);
    if (sender) ensure_ticking(sched);
    return true;
}

void sched_enqueue(Task *task, QueueKind queue) {
    Sched *sched = task->sched;
    Carrier *here = carrier_of_this_thread(sched), *home = task->home;
    if (here && queue == QUEUE_WOKEN && hand_over(here, task)) return;

    Carrier *idle = claim_idle(sched, home), *carrier = idle ? idle : home ? home : here;
    if (!carrier) {
        carrier =
            &sched->carriers[atomic_fetch_add_explicit(&sched->rotation, 1, memory_order_relaxed) % sched->started];
    }
    mutex_lock(&carrier->lock);
    queue_push(carrier, task, queue);
    bool behind = carrier->current != NULL;
    mutex_unlock(&carrier->lock);
    if (idle)
        event_set(&idle->alarm);
    else
        rouse(sched, home);
    if (behind) ensure_ticking(sched);
}

void sched_expedite(Task *task) {
    Carrier *carrier = task->behind_on;
    if (!carrier || !is_urgent(task)) return;
    mutex_lock(&carrier->lock);
    if (task->behind_on == carrier) {
        task->behind_on = NULL;
        list_remove(&task->link);
        list_push_back(&carrier->queues[QUEUE_WOKEN], &task->link);
    }
    mutex_unlock(&carrier->lock);
}

/* ---- A carrier's thread ---- */

/* Takes up to `count` tasks, the most urgent first. Taking one at a time would bring every idle carrier back to the
 * same queue for each task of a large fan-out. */
static bool steal(Carrier *thief, Carrier *victim, size_t count) {
    Task *stolen[MAX_STOLEN];
    uint8_t queues[MAX_STOLEN];
    size_t taken = 0;
    mutex_lock(&victim->lock);
    count = MIN(MIN(count, (size_t)MAX_STOLEN), victim->movable);
    for (QueueKind queue = 0; queue < QUEUE_COUNT; queue++) {
        LIST_FOR_EACH (link, &victim->queues[queue]) {
            if (taken == count) break;
            if (task_from_link(link)->home) continue;
            queue_remove(victim, task_from_link(link));
            queues[taken] = (uint8_t)queue;
            stolen[taken++] = task_from_link(link);
        }
    }
    mutex_unlock(&victim->lock);
    mutex_lock(&thief->lock);
    for (size_t i = 0; i < taken; i++) queue_push(thief, stolen[i], queues[i]);
    mutex_unlock(&thief->lock);
    return taken > 0;
}

static Carrier *next_neighbour(Carrier *carrier) {
    Sched *sched = carrier->sched;
    return &sched->carriers[carrier->neighbour++ % sched->started];
}

static bool steal_from_any(Carrier *thief) {
    for (unsigned tries = thief->sched->started; tries > 0; tries--) {
        Carrier *victim = next_neighbour(thief);
        size_t movable = victim->movable;
        if (victim != thief && movable > 0 && steal(thief, victim, (movable + 1) / 2)) return true;
    }
    return false;
}

/* Carriers that never run dry still even out their queues, so that each task gets a like share. */
static void balance(Carrier *carrier) {
    Carrier *other = next_neighbour(carrier);
    size_t theirs = other->queued, ours = carrier->queued;
    if (other != carrier && theirs > ours + 1) steal(carrier, other, (theirs - ours) / 2);
}

static void return_spare(Carrier *carrier) {
    Stack *spare = atomic_load_explicit(&carrier->spare, memory_order_relaxed);
    if (!spare) return;
    atomic_store_explicit(&carrier->spare, NULL, memory_order_relaxed);
    sched_return_stack(carrier->sched, spare);
}

static void carrier_sleep(Carrier *carrier) {
    Sched *sched = carrier->sched;
    mutex_lock(&sched->idle_lock);
    list_push_front(&sched->idle, &carrier->idle_link);
    sched->idle_count++;
    mutex_unlock(&sched->idle_lock);
    bool has_work = carrier->queued > 0;
    for (unsigned i = 0; i < sched->started && !has_work; i++) has_work = sched->carriers[i].movable > 0;
    if (!has_work || !claim_idle(sched, carrier)) event_wait(&carrier->alarm, NO_DEADLINE, sched->spins);
}

static Task *carrier_take(Carrier *carrier, uint64_t now) {
    mutex_lock(&carrier->lock);
    Task *task = carrier->next;
    if (task && now - carrier->slice_start < SLICE) {
        carrier->next = NULL;
    } else {
        queue_next(carrier);
        task = queue_choose(carrier, now);
    }
    carrier->current = task;
    carrier->current_since = now;
    bool others_wait = carrier->queued > 0;
    mutex_unlock(&carrier->lock);
    if (others_wait) {
        if (carrier->movable > 0) rouse(carrier->sched, NULL);
        ensure_ticking(carrier->sched);
    }
    return task;
}

static StackAnswer find_stack(Carrier *carrier, Task *task) {
    atomic_exchange(&task->state, 0); /* `run` will see the cause of every wake so far */
    Stack *spare = atomic_load_explicit(&carrier->spare, memory_order_relaxed);
    if (!spare || task->awaits_stack || spare->size != stack_round_size(task->stack_size))
        return sched_request_stack(task);
    atomic_store_explicit(&carrier->spare, NULL, memory_order_relaxed);
    task_give_stack(task, spare);
    return STACK_GRANTED;
}

static void requeue(Carrier *carrier, Task *task, QueueKind queue) {
    mutex_lock(&carrier->lock);
    queue_push(carrier, task, queue);
    mutex_unlock(&carrier->lock);
}

static void carrier_run(Carrier *carrier, Task *task, uint64_t *now) {
    uint64_t started = *now;
    task->home = task->pinned ? carrier : NULL;
    StackAnswer answer = task->fiber.stack ? STACK_GRANTED : find_stack(carrier, task);
    if (answer == STACK_GRANTED) {
        /* One raised for its last turn would end this one at once. */
        if (atomic_load_explicit(&task->safepoint->pending, memory_order_relaxed) & INTERRUPT_SLICE) {
            atomic_fetch_and(&task->safepoint->pending, ~(unsigned)INTERRUPT_SLICE);
        }
        carrier->handed_over_at = 0;
        task_resume(task, now);
        if (carrier->handed_over_at != 0) task->lingers = *now - carrier->handed_over_at > LINGERING;
    } else {
        task->request = answer == STACK_DENIED ? REQUEST_DONE : REQUEST_PARK;
    }
    mutex_lock(&carrier->lock);
    queue_charge(carrier, *now - started);
    carrier->current = NULL;
    mutex_unlock(&carrier->lock);

    TaskRequest request = task->request;
    if (task->fiber.stack && (request == REQUEST_IDLE || request == REQUEST_DONE)) {
        return_spare(carrier);
        atomic_store_explicit(&carrier->spare, task_take_stack(task), memory_order_release);
    }
    if (carrier->sched->waiters.count > 0) return_spare(carrier);

    if (request == REQUEST_DONE) {
        task_finish(task);
        *now = clock_monotonic();
    } else if (request == REQUEST_YIELD) {
        requeue(carrier, task, QUEUE_EXPIRED);
        balance(carrier);
    } else if ((request == REQUEST_IDLE && task->rerun) || !task_begin_waiting(task)) {
        requeue(carrier, task, *now - started < SLICE ? QUEUE_WOKEN : QUEUE_EXPIRED);
    }
}

static void carrier_main(Thread *thread) {
    Carrier *carrier = CONTAINER_OF(thread, Carrier, thread);
    this_carrier = carrier;
    event_wait(&carrier->alarm, NO_DEADLINE, false);
    uint64_t now = clock_monotonic();
    while (!carrier->sched->stopping) {
        Task *task = carrier_take(carrier, now);
        if (task) {
            carrier_run(carrier, task, &now);
            continue;
        }
        if (carrier->spare) {
            return_spare(carrier); /* which may wake a task */
        } else if (!steal_from_any(carrier)) {
            carrier_sleep(carrier);
        }
        now = clock_monotonic();
    }
    return_spare(carrier);
}

/* ---- The scheduler ---- */

Sched *sched_new(const SchedOptions *options) {
    SchedOptions chosen = options ? *options : (SchedOptions){0};
    unsigned cpus = machine_cpus(), count = MIN(chosen.carriers ? chosen.carriers : cpus, (unsigned)MAX_CARRIERS);
    Sched *sched = mem_alloc_zeroed(sizeof *sched + count * sizeof(Carrier));
    if (!sched) return NULL;
    sched->spins = cpus > 1;
    sched->idle_count = sched->startable = sched->carrier_count = count;
    sched->tick.fire = tick;
    list_init(&sched->idle);
    list_init(&sched->helpers.jobs);
    sched->helpers.limit = chosen.max_helpers ? chosen.max_helpers : DEFAULT_HELPERS;
    stack_waiters_init(sched);
    for (unsigned i = 0; i < count; i++) {
        Carrier *carrier = &sched->carriers[i];
        carrier->sched = sched;
        carrier->neighbour = i + 1;
        carrier->spent_floor = queue_policy[QUEUE_WOKEN].credit;
        list_init(&carrier->idle_link);
        for (QueueKind queue = 0; queue < QUEUE_COUNT; queue++) list_init(&carrier->queues[queue]);
    }
    sched->stacks = stack_pool_new(&chosen.stacks);
    sched->timers = timers_new();
    sched->poller = poller_new();
    if (sched->stacks && sched->timers && sched->poller) return sched;
    sched_free(sched);
    return NULL;
}

void sched_free(Sched *sched) {
    helpers_stop(&sched->helpers);
    if (sched->poller) poller_free(sched->poller);
    if (sched->timers) timers_stop(sched->timers);
    mutex_lock(&sched->idle_lock);
    sched->startable = 0;
    sched->stopping = true;
    mutex_unlock(&sched->idle_lock);
    for (unsigned i = 0; i < sched->started; i++) event_set(&sched->carriers[i].alarm);
    for (unsigned i = 0; i < sched->started; i++) thread_join(&sched->carriers[i].thread);
    if (sched->timers) timers_free(sched->timers);
    if (sched->stacks) stack_pool_free(sched->stacks);
    mem_free(sched);
}

unsigned sched_carrier_count(const Sched *sched) { return sched->carrier_count; }
Timers *sched_timers(Sched *sched) { return sched->timers; }
Poller *sched_poller(Sched *sched) { return sched->poller; }
bool sched_retire_stacks(Sched *sched) { return stack_pool_retire(sched->stacks); }

StackUsage sched_stack_usage(Sched *sched) {
    StackUsage usage = stack_pool_usage(sched->stacks);
    for (unsigned i = 0; i < sched->started && usage.slots_in_use > 0; i++) {
        const Stack *spare = sched->carriers[i].spare;
        if (!spare) continue;
        usage.slots_in_use--;
        usage.warm_slots++;
        usage.in_use -= MIN(usage.in_use, 2 * spare->size);
    }
    return usage;
}
