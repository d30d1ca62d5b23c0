/* carrier.c: the threads that run tasks from the run queue, and the tick that ends their slices.
 *
 * Invariants:
 *  - A task is in the queue or in one carrier's `next` or `deferred`, and only while it is neither running nor waiting.
 *  - No carrier stays on the idle list while the queue has work for it.
 *  - While a task waits behind a running one, the tick is pending. While none does, no timer of ours fires. */
#include "sched/internal.h"

#include "base/clock.h"
#include "base/machine.h"
#include "base/memory.h"

#define MIN_TICK (FIRST_SLICE / 4)
/* A sender that runs on for longer than waking a thread takes had better let another carrier have the receiver. */
#define LINGERING (NS_PER_MS / 20)
enum { MAX_CARRIERS = 1024, DEFAULT_HELPERS = 64 };

static _Thread_local Carrier *this_carrier;

/* Not inlined, so that the thread-local's address is never kept across a switch. */
static NOINLINE Carrier *carrier_of_this_thread(const Sched *sched) {
    __asm__ volatile("" ::: "memory");
    return this_carrier && this_carrier->sched == sched ? this_carrier : NULL;
}

/* ---- Idle carriers. The scheduler's lock is held. ---- */

static void carrier_main(Thread *thread);

/* The new carrier waits for its alarm. */
static bool start_carrier(Sched *sched) {
    Carrier *carrier = &sched->carriers[sched->started];
    if (!thread_start(&carrier->thread, "mayfly-carrier", THREAD_RUNS_HOST_CODE, carrier_main)) {
        if (sched->started == 0) return false;
        sched->idle_count -= sched->startable; /* the ones that we have will do */
        sched->startable = 0;
        return false;
    }
    sched->started++;
    sched->startable--;
    list_push_front(&sched->idle, &carrier->idle_link);
    return true;
}

/* Takes a carrier that serves `lane` off the idle list, if there is one. The caller must then set its alarm. */
static Carrier *claim_idle(Sched *sched, unsigned lane) {
    if (sched->idle_count == 0) return NULL;
    if (lane == ANY_CARRIER && list_is_empty(&sched->idle) && sched->startable > 0) start_carrier(sched);
    Link *link = lane == ANY_CARRIER ? sched->idle.next : &sched->carriers[lane - 1].idle_link;
    if (list_is_empty(link)) return NULL;
    list_remove(link);
    sched->idle_count--;
    return CONTAINER_OF(link, Carrier, idle_link);
}

bool sched_ensure_carrier(Sched *sched) {
    if (sched->started > 0) return true;
    if (!timers_start_thread(sched->timers)) return false;
    mutex_lock(&sched->lock);
    bool have_one = sched->started > 0 || start_carrier(sched);
    mutex_unlock(&sched->lock);
    return have_one;
}

/* ---- The queue ---- */

static void lock_queue(Sched *sched) { mutex_lock_briefly(&sched->lock, sched->spins); }

/* Publishes what those without the lock need to know. */
static void unlock_queue(Sched *sched, uint64_t now) {
    bool is_contended = sched->queue.task_count != 0;
    if (is_contended != (atomic_load_explicit(&sched->contended_since, memory_order_relaxed) != 0))
        sched->contended_since = is_contended ? now : 0;
    mutex_unlock(&sched->lock);
}

/* Has the tick come by `deadline`. Callers that race may make it late, but whoever lowers `tick_at` starts it. */
static void ensure_tick(Sched *sched, uint64_t deadline) {
    for (uint64_t due = sched->tick_at; deadline < due;) {
        if (!atomic_compare_exchange_weak(&sched->tick_at, &due, deadline)) continue;
        timer_start(sched->timers, &sched->tick, deadline);
        return;
    }
}

static void add_to_queue(Task *task) {
    Sched *sched = task->sched;
    uint64_t now = clock_monotonic();
    lock_queue(sched);
    run_queue_add(&sched->queue, task, now);
    Carrier *idle = claim_idle(sched, task->lane);
    unlock_queue(sched, now);
    if (idle)
        event_set(&idle->alarm);
    else if (sched->tick_at == NO_DEADLINE)
        ensure_tick(sched, now + FIRST_SLICE);
}

/* `carrier` is this thread's. Returns false if the receiver is better off elsewhere. */
static bool hand_over(Carrier *carrier, Task *receiver) {
    Sched *sched = carrier->sched;
    Task *sender = carrier->current;
    if (receiver->lane != ANY_CARRIER && receiver->lane != carrier->lane) return false;
    if (sender && atomic_load_explicit(&sched->idle_count, memory_order_relaxed) > 0) {
        if (carrier->handed_over_at == 0) carrier->handed_over_at = clock_monotonic();
        if (sender->lingers) return false;
    }
    Task *displaced = atomic_exchange(&carrier->next, receiver);
    if (displaced) add_to_queue(displaced);
    if (sender && sched->tick_at == NO_DEADLINE) ensure_tick(sched, clock_monotonic() + SLICE / 4);
    return true;
}

void sched_enqueue(Task *task) {
    Carrier *here = task->has_run ? carrier_of_this_thread(task->sched) : NULL;
    if (!here || !hand_over(here, task)) add_to_queue(task);
}

bool task_run_again_soon(Task *task) {
    Sched *sched = task->sched;
    Carrier *here = carrier_of_this_thread(sched);
    if (!here || sched->idle_count != 0 || (sched->contended_since == 0 && !here->next)) return false;
    here->deferred = task;
    return true;
}

void sched_expedite(Task *task) {
    Sched *sched = task->sched;
    if (!(task->safepoint->pending & (INTERRUPT_TERMINATE | INTERRUPT_TIMEOUT))) return;
    lock_queue(sched);
    run_queue_expedite(&sched->queue, task);
    mutex_unlock(&sched->lock);
}

/* ---- The tick, which ends slices ---- */

/* Returns when to look at the carrier again, or NO_DEADLINE. */
static uint64_t tick_carrier(Carrier *carrier, uint64_t now) {
    Sched *sched = carrier->sched;
    mutex_lock(&carrier->lock);
    Task *current = carrier->current;
    bool has_lingered = current && now > carrier->current_since + LINGERING && sched->idle_count > 0;
    Task *stranded = has_lingered ? atomic_exchange(&carrier->next, NULL) : NULL;
    uint64_t slice_end = carrier->slice_end, again = NO_DEADLINE;
    if (current && (sched->contended_since != 0 || carrier->next)) {
        if (now >= slice_end) safepoint_raise(current->safepoint, INTERRUPT_SLICE);
        again = now < slice_end ? slice_end : now + SLICE;
    } else if (now < carrier->current_since + SLICE) {
        again = now + SLICE; /* it is getting through tasks: stopping the tick would only cost a restart */
    }
    mutex_unlock(&carrier->lock);
    if (stranded) add_to_queue(stranded);
    return again;
}

/* This clears `tick_at` and then looks for tasks that wait; whoever makes one wait does the reverse. */
static void tick(Timer *timer) {
    Sched *sched = CONTAINER_OF(timer, Sched, tick);
    sched->tick_at = NO_DEADLINE;
    uint64_t now = clock_monotonic(), again = NO_DEADLINE;
    for (unsigned i = 0; i < sched->started; i++) {
        uint64_t wanted = tick_carrier(&sched->carriers[i], now);
        again = MIN(again, wanted);
    }
    if (again != NO_DEADLINE) ensure_tick(sched, MAX(again, now + MIN_TICK));
}

/* ---- A carrier's thread ---- */

static void return_spare(Carrier *carrier) {
    Stack *spare = atomic_load_explicit(&carrier->spare, memory_order_relaxed);
    if (!spare) return;
    atomic_store_explicit(&carrier->spare, NULL, memory_order_relaxed);
    sched_return_stack(carrier->sched, spare);
}

static void carrier_sleep(Carrier *carrier) {
    Sched *sched = carrier->sched;
    lock_queue(sched);
    bool has_work = run_queue_has_work_for(&sched->queue, carrier->lane);
    if (!has_work) {
        list_push_front(&sched->idle, &carrier->idle_link);
        sched->idle_count++;
    }
    mutex_unlock(&sched->lock);
    if (!has_work) event_wait(&carrier->alarm, NO_DEADLINE, sched->spins);
}

/* `handed` may be NULL. It runs now if its sender's slice has time left, and it has not had more than its share. */
static Task *take_from_queue(Carrier *carrier, Task *handed, uint64_t now, uint64_t *slice_end) {
    Sched *sched = carrier->sched;
    Task *task = handed;
    lock_queue(sched);
    if (handed) run_queue_note_wake(&sched->queue, handed, now);
    if (!handed || now >= *slice_end || !run_queue_is_in_credit(&sched->queue, handed)) {
        uint64_t slice = 0;
        if (handed) run_queue_add(&sched->queue, handed, now);
        task = run_queue_take(&sched->queue, carrier->lane, &slice);
        carrier->advance = task && task->group ? slice : 0;
        *slice_end = now + slice;
    }
    Carrier *idle = sched->queue.movable_count != 0 ? claim_idle(sched, ANY_CARRIER) : NULL;
    unlock_queue(sched, now);
    if (idle) event_set(&idle->alarm);
    return task;
}

static Task *carrier_take(Carrier *carrier, uint64_t now) {
    Sched *sched = carrier->sched;
    Task *task =
        atomic_load_explicit(&carrier->next, memory_order_relaxed) ? atomic_exchange(&carrier->next, NULL) : NULL;
    uint64_t slice_end = carrier->slice_end;
    carrier->advance = 0;
    if (!task || sched->contended_since != 0)
        task = take_from_queue(carrier, task, now, &slice_end);
    else if (now >= slice_end)
        slice_end = now + SLICE;
    if (!task) return NULL;
    /* One raised for its last turn would end this one at once. */
    if (atomic_load_explicit(&task->safepoint->pending, memory_order_relaxed) & INTERRUPT_SLICE)
        atomic_fetch_and(&task->safepoint->pending, ~(unsigned)INTERRUPT_SLICE);
    mutex_lock(&carrier->lock);
    carrier->current = task;
    carrier->current_since = now;
    carrier->slice_end = slice_end;
    mutex_unlock(&carrier->lock);
    if (sched->contended_since != 0) ensure_tick(sched, slice_end);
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

/* The two differ for a task that is measured by its thread's CPU clock. A sleeper would lose all its credit to one
 * preemption by the kernel, so most of the difference is forgiven. Not all is, as the task may have blocked the thread.
 */
static uint64_t turn_length(uint64_t elapsed, uint64_t cpu_time) { return MIN(elapsed, MAX(cpu_time, elapsed / 4)); }

/* Time that nothing else wanted is free, apart from one slice: otherwise a task that had run alone for a minute would
 * have to wait for as long. */
static void charge_turn(Carrier *carrier, Task *task, uint64_t length, uint64_t now) {
    Sched *sched = carrier->sched;
    uint64_t since = sched->contended_since;
    task->account.last_turn = length;
    task->account.active_at = now;
    bool is_contended = since != 0 || task->request == REQUEST_YIELD;
    if (!is_contended && carrier->advance == 0) return;
    uint64_t contended_for = since != 0 && since < now ? now - since : 0;
    lock_queue(sched);
    run_queue_charge(&sched->queue, task, is_contended ? MIN(length, contended_for + SLICE) : 0, carrier->advance, now);
    mutex_unlock(&sched->lock);
}

/* This carrier is about to look at the queue, so no other is woken for it. */
static void requeue(Carrier *carrier, Task *task, uint64_t now) {
    lock_queue(carrier->sched);
    run_queue_add(&carrier->sched->queue, task, now);
    unlock_queue(carrier->sched, now);
}

static void carrier_run(Carrier *carrier, Task *task, uint64_t *now) {
    uint64_t started = *now, cpu_before = task_cpu_time(task);
    task->lane = task->pinned ? carrier->lane : ANY_CARRIER;
    StackAnswer answer = task->fiber.stack ? STACK_GRANTED : find_stack(carrier, task);
    if (answer == STACK_GRANTED) {
        carrier->handed_over_at = 0;
        task_resume(task, now);
        if (carrier->handed_over_at != 0) task->lingers = *now - carrier->handed_over_at > LINGERING;
    } else {
        task->request = answer == STACK_DENIED ? REQUEST_DONE : REQUEST_PARK;
    }
    mutex_lock(&carrier->lock);
    carrier->current = NULL;
    mutex_unlock(&carrier->lock);
    charge_turn(carrier, task, turn_length(*now - started, task_cpu_time(task) - cpu_before), *now);

    TaskRequest request = task->request;
    if (task->fiber.stack && (request == REQUEST_IDLE || request == REQUEST_DONE)) {
        return_spare(carrier);
        atomic_store_explicit(&carrier->spare, task_take_stack(task), memory_order_release);
    }
    if (carrier->sched->waiters.count > 0) return_spare(carrier);

    if (request == REQUEST_DONE) {
        task_finish(task);
        *now = clock_monotonic();
    } else if (task == carrier->deferred) {
        ASSERT(request == REQUEST_IDLE);
    } else if (request == REQUEST_YIELD || (request == REQUEST_IDLE && task->rerun) || !task_begin_waiting(task)) {
        requeue(carrier, task, *now);
    }
}

static void carrier_main(Thread *thread) {
    Carrier *carrier = CONTAINER_OF(thread, Carrier, thread);
    this_carrier = carrier;
    event_wait(&carrier->alarm, NO_DEADLINE, false);
    uint64_t now = clock_monotonic();
    while (!carrier->sched->stopping) {
        Task *task = carrier_take(carrier, now);
        if (carrier->deferred) add_to_queue(carrier->deferred);
        carrier->deferred = NULL;
        if (task) {
            carrier_run(carrier, task, &now);
            continue;
        }
        if (carrier->spare)
            return_spare(carrier); /* which may wake a task */
        else
            carrier_sleep(carrier);
        now = clock_monotonic();
    }
    return_spare(carrier);
}

/* ---- The scheduler ---- */

Sched *sched_new(const SchedOptions *options) {
    SchedOptions chosen = options ? *options : (SchedOptions){0};
    unsigned cpus = machine_cpus(), count = MIN(chosen.carriers ? chosen.carriers : cpus, (unsigned)MAX_CARRIERS);
    Sched *sched = mem_alloc_zeroed(sizeof *sched + count * sizeof(Carrier) + (count + 1) * sizeof(PairingHeap));
    if (!sched) return NULL;
    sched->spins = cpus > 1;
    sched->idle_count = sched->startable = sched->carrier_count = count;
    sched->tick.fire = tick;
    sched->tick_at = NO_DEADLINE;
    run_queue_init(&sched->queue, (PairingHeap *)&sched->carriers[count]);
    list_init(&sched->idle);
    list_init(&sched->helpers.jobs);
    sched->helpers.limit = chosen.max_helpers ? chosen.max_helpers : DEFAULT_HELPERS;
    stack_waiters_init(sched);
    for (unsigned i = 0; i < count; i++) {
        sched->carriers[i].sched = sched;
        sched->carriers[i].lane = i + 1;
        list_init(&sched->carriers[i].idle_link);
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
    mutex_lock(&sched->lock);
    sched->startable = 0;
    sched->stopping = true;
    mutex_unlock(&sched->lock);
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
