/* shortage.c: the OS's limits are the process's, so one list of large workers serves all its runtimes.
 *
 * The collector can wait while the largest worker ends. A caller of mem_alloc() cannot, since it may hold a lock. For
 * it there is a ballast: committed pages that are never touched, and are given up to let it go on meanwhile.
 *
 * Lock order: this file's lock, then the scheduler's queues. Nothing is allocated under it. */
#include "vm/heap/shortage.h"

#include "base/clock.h"
#include "base/fork.h"
#include "base/memory.h"

#define BALLAST_SIZE (8 * MIB)
/* A worker that is ending may be inside a host function, which nothing can interrupt. */
#define PATIENCE (5 * NS_PER_SECOND)

typedef struct Suspect {
    Link link;
    Worker *worker;
    uint64_t condemned_at; /* 0 until then */
} Suspect;

static struct {
    Mutex lock;    /* guards the rest, and each Suspect */
    Link suspects; /* zeros until it is first used */
    char *ballast;
} shortage;
ZEROED_AFTER_FORK(shortage)

static void lock_shortage(void) {
    mutex_lock(&shortage.lock);
    if (!shortage.suspects.next) list_init(&shortage.suspects);
}

static size_t worker_size(const Worker *worker) {
    HeapUsage usage = heap_usage(&worker->cx.heap);
    return usage.held + usage.external;
}

/* Returns a worker that is ending for this shortage: one that already was, or else the largest, if it is larger than
 * `least`. Otherwise NULL. The lock is held. */
static Worker *condemn_largest(size_t least) {
    Suspect *largest = NULL;
    uint64_t now = clock_monotonic();
    LIST_FOR_EACH (link, &shortage.suspects) {
        Suspect *suspect = CONTAINER_OF(link, Suspect, link);
        if (suspect->condemned_at && now < suspect->condemned_at + PATIENCE) return suspect->worker;
        size_t size = worker_size(suspect->worker);
        if (suspect->condemned_at || suspect->worker->is_vital || size <= least) continue;
        largest = suspect;
        least = size;
    }
    if (!largest) return NULL;
    largest->condemned_at = now;
    Context *cx = &largest->worker->cx;
    cx->heap.failure = HEAP_FAILURE_OS;
    cx->is_out_of_memory = true;
    worker_terminate(largest->worker);
    return largest->worker;
}

/* A large request is left to fail: it may well be the cause, and those that scripts can size go through the collector.
 */
static bool relieve_c_heap(size_t size) {
    if (size > BALLAST_SIZE / 8) return false;
    lock_shortage();
    char *ballast = shortage.ballast;
    shortage.ballast = NULL;
    if (ballast) {
        vmem_release(ballast, BALLAST_SIZE);
        condemn_largest(BALLAST_SIZE);
    }
    bool has_suspects = !list_is_empty(&shortage.suspects);
    mutex_unlock(&shortage.lock);
    return has_suspects; /* another thread may have given up the ballast just now */
}

/* The lock is held. */
static void take_on_ballast(void) {
    if (shortage.ballast) return;
    char *ballast = vmem_reserve(BALLAST_SIZE, 0);
    if (ballast && vmem_commit(ballast, BALLAST_SIZE))
        shortage.ballast = ballast;
    else if (ballast)
        vmem_release(ballast, BALLAST_SIZE);
}

void shortage_enrol(Heap *heap) {
    Worker *worker = context_worker(heap_context(heap));
    Suspect *suspect = worker->cx.stop_reason == STOP_NONE ? MEM_NEW(Suspect) : NULL;
    if (!suspect) {
        heap->is_large = false; /* so that it asks again */
        return;
    }
    suspect->worker = worker;
    worker->suspect = suspect;
    mem_set_relief(relieve_c_heap);
    lock_shortage();
    list_push_back(&shortage.suspects, &suspect->link);
    take_on_ballast();
    mutex_unlock(&shortage.lock);
}

/* Free pages and stacks still count against the limits of the OS. Returns whether there were any. */
static bool retire_free_memory(Runtime *runtime) {
    bool has_retired_stacks = sched_retire_stacks(runtime->sched);
    return heap_pool_retire(runtime->heap_pool) || has_retired_stacks;
}

void shortage_withdraw(Worker *worker) {
    if (!worker->suspect) return;
    bool was_refused = worker->cx.heap.failure == HEAP_FAILURE_OS;
    if (was_refused) {
        retire_free_memory(worker->cx.runtime);
        mem_trim();
    }
    lock_shortage();
    list_remove(&worker->suspect->link);
    if (was_refused) take_on_ballast();
    mutex_unlock(&shortage.lock);
    mem_free(worker->suspect);
    worker->suspect = NULL;
}

static bool is_to_end(const Context *cx) { return (cx->safepoint.pending & (INTERRUPT_TERMINATE | INTERRUPT_CPU)); }

bool shortage_await(Heap *heap, size_t size) {
    Context *cx = heap_context(heap);
    Worker *asker = context_worker(cx);
    if (is_to_end(cx)) return false;
    if (retire_free_memory(cx->runtime)) return true;
    if (!cx->task->stack_base) return false; /* it cannot wait */

    lock_shortage();
    Worker *victim = condemn_largest(worker_size(asker) + MIN(size, SIZE_MAX / 2));
    if (victim) worker_retain(victim);
    mutex_unlock(&shortage.lock);
    if (!victim) return false;
    if (victim->client->must_run) victim->client->must_run(victim);
    uint64_t deadline = clock_monotonic() + PATIENCE;
    while (!victim->has_ended && !is_to_end(cx) && clock_monotonic() < deadline)
        task_park(cx->task, clock_monotonic() + NS_PER_MS);
    worker_release(victim);
    return !is_to_end(cx);
}
