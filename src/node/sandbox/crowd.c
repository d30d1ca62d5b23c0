/* crowd.c: keeps all of a sandbox's runs and sessions, taken together, within its limits.
 *
 * Runs past limits.runs wait in a queue, where they have no worker and their time does not run. The runners' caps may
 * add up to far more than limits.totalMemoryMb, since few runs come near their own. While they do, a timer measures the
 * runners, and ends the largest if they are over the total. Reserving each cap instead would never end one, but would
 * let only a few dozen runs wait for their tools at once.
 *
 * Invariant: unless a thread is in crowd_admit() or about to be, the queue is empty or there is no room. */
#include "base/clock.h"
#include "base/machine.h"
#include "node/sandbox/internal.h"

/* With this much of finished runs' values and output that the host has not taken, no more runs begin. */
#define MOST_UNDELIVERED (64 * MIB)
/* More than one CPU can fill, in bytes a nanosecond. */
#define FILLING_RATE 4
#define SHORTEST_WAIT (2 * NS_PER_MS)

static Timers *crowd_timers(void) { return sched_timers(node_process.runtime->sched); }

/* ---- Memory. The lock is held. ---- */

static Runner *runner_at(const Link *link) { return CONTAINER_OF(link, Runner, sibling); }

/* One that is ending counts as gone. */
static uint64_t memory_of(const Runner *runner) {
    HeapUsage usage = heap_usage(&runner->worker.cx.heap);
    return runner->is_evicted || runner->worker.has_ended ? 0 : usage.held + usage.external;
}

/* A heap may hold as much again as its cap counts, in gaps. The result is small enough to add up. */
static uint64_t most_memory_of(const Runner *runner) { return 2 * MIN(runner->memory_limit, machine_memory()); }

/* Returns the memory that this will free, or 0 if there is nothing to end. */
static uint64_t evict_largest(Sandbox *sandbox) {
    Runner *largest = NULL;
    uint64_t most = 0;
    LIST_FOR_EACH (link, &sandbox->runners) {
        uint64_t size = memory_of(runner_at(link));
        if (size <= most) continue;
        largest = runner_at(link);
        most = size;
    }
    if (!largest) return 0;
    largest->is_evicted = true;
    worker_terminate(&largest->worker);
    return most;
}

/* It looks again before the runners could have filled `room`, so idle sessions cost next to nothing. */
static void watch_if_needed(Sandbox *sandbox, uint64_t room) {
    bool may_exceed = sandbox->promised + sandbox->undelivered > sandbox->options.limits.total_memory;
    if (sandbox->is_watching || !may_exceed || list_is_empty(&sandbox->runners)) return;
    uint64_t wait = MAX(room / FILLING_RATE / sched_carrier_count(node_process.runtime->sched), SHORTEST_WAIT);
    sandbox->is_watching = timer_start(crowd_timers(), &sandbox->watch, clock_monotonic() + wait);
}

static void measure(Timer *timer) {
    Sandbox *sandbox = CONTAINER_OF(timer, Sandbox, watch);
    const uint64_t limit = sandbox->options.limits.total_memory;
    mutex_lock(&sandbox->lock);
    uint64_t total = sandbox->undelivered;
    LIST_FOR_EACH (link, &sandbox->runners) total += memory_of(runner_at(link));
    for (uint64_t freed; total > limit && (freed = evict_largest(sandbox)) != 0;) total -= MIN(freed, total);
    sandbox->is_watching = false;
    watch_if_needed(sandbox, limit - MIN(total, limit));
    mutex_unlock(&sandbox->lock);
}

void crowd_add_runner(Runner *runner) {
    list_push_back(&runner->sandbox->runners, &runner->sibling);
    runner->sandbox->promised += most_memory_of(runner);
    watch_if_needed(runner->sandbox, 0);
}

void crowd_remove_runner(Runner *runner) {
    list_remove(&runner->sibling);
    runner->sandbox->promised -= most_memory_of(runner);
}

/* ---- The queue ---- */

/* With the lock held. */
static bool awaits_host(const Sandbox *sandbox) {
    return sandbox->undelivered > MIN(MOST_UNDELIVERED, sandbox->options.limits.total_memory / 4);
}

/* With the lock held. The next that may begin, or NULL. */
static Run *take_from_queue(Sandbox *sandbox) {
    bool has_room = sandbox->run_count < sandbox->options.limits.runs && !awaits_host(sandbox);
    Link *link = has_room || sandbox->is_closed ? list_pop_front(&sandbox->queue) : NULL;
    if (!link) return NULL;
    Run *run = CONTAINER_OF(link, Run, place);
    run->is_admitted = true;
    sandbox->run_count++;
    return run;
}

/* One thread at a time, which keeps the order. It also keeps a run that fails at once from recursing into the next. */
void crowd_admit(Sandbox *sandbox) {
    mutex_lock(&sandbox->lock);
    for (Run *run; !sandbox->is_admitting && (run = take_from_queue(sandbox));) {
        sandbox->is_admitting = true;
        mutex_unlock(&sandbox->lock);
        run_begin_stage(run, STAGE_SNIPPET);
        mutex_lock(&sandbox->lock);
        sandbox->is_admitting = false;
    }
    mutex_unlock(&sandbox->lock);
}

void crowd_enqueue(Run *run) {
    Sandbox *sandbox = run->sandbox;
    mutex_lock(&sandbox->lock);
    list_push_back(&sandbox->queue, &run->place);
    mutex_unlock(&sandbox->lock);
    crowd_admit(sandbox);
}

void crowd_note_finished(Run *run) {
    Sandbox *sandbox = run->sandbox;
    mutex_lock(&sandbox->lock);
    sandbox->run_count -= run->is_admitted;
    run->undelivered = run->output.count + run->value_size;
    sandbox->undelivered += run->undelivered;
    watch_if_needed(sandbox, 0);
    mutex_unlock(&sandbox->lock);
}

void run_note_delivered(Run *run) {
    Sandbox *sandbox = run->sandbox;
    VEC_FREE(&run->output);
    if (run->undelivered == 0) return;
    mutex_lock(&sandbox->lock);
    bool was_holding_up = awaits_host(sandbox);
    sandbox->undelivered -= run->undelivered;
    run->undelivered = 0;
    mutex_unlock(&sandbox->lock);
    if (was_holding_up) crowd_admit(sandbox);
}

void crowd_init(Sandbox *sandbox) {
    list_init(&sandbox->runners);
    list_init(&sandbox->queue);
    sandbox->watch.fire = measure;
}

void crowd_free(Sandbox *sandbox) {
    ASSERT(sandbox->run_count == 0 && sandbox->promised == 0 && sandbox->undelivered == 0);
    timer_cancel(crowd_timers(), &sandbox->watch);
}
