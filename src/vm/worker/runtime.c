#include "vm/worker/runtime.h"

#include "base/clock.h"
#include "base/machine.h"
#include "base/memory.h"
#include "regexp/regexp.h"
#include "vm/exec/unit_cache.h"
#include "vm/realm/realm.h"

#include <pthread.h>
#include <stdlib.h>

/* Apart from the budget for functions, so that neither kind of code can crowd out the other. */
#define REGEXP_CODE_LIMIT (32 * MIB)

static void init_statics(void) {
    atoms_init();
    intrinsics_init();
}

void engine_init(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, init_statics);
}

static unsigned number_from_environment(const char *name) {
    const char *text = secure_getenv(name);
    return text ? (unsigned)strtoul(text, NULL, 10) : 0;
}

static void trim(Timer *timer) {
    Runtime *runtime = CONTAINER_OF(timer, Runtime, trim_timer);
    atomic_store(&runtime->peak_worker_count, atomic_load(&runtime->worker_count));
    /* It takes as long as there is memory to give back, which is too long for the timer thread. */
    if (!atomic_exchange(&runtime->is_trimming, true) && !sched_submit(runtime->sched, &runtime->trim_job))
        atomic_store(&runtime->is_trimming, false);
}

static void run_trim(UNUSED BlockingJob *job) { mem_trim(); }
static void trim_done(BlockingJob *job) { atomic_store(&CONTAINER_OF(job, Runtime, trim_job)->is_trimming, false); }

void runtime_count_new_worker(Runtime *runtime) {
    size_t count = atomic_fetch_add_explicit(&runtime->worker_count, 1, memory_order_relaxed) + 1;
    if (count > atomic_load_explicit(&runtime->peak_worker_count, memory_order_relaxed))
        atomic_store_explicit(&runtime->peak_worker_count, count, memory_order_relaxed);
}

void runtime_trim_soon(Runtime *runtime) {
    timer_start(sched_timers(runtime->sched), &runtime->trim_timer, clock_monotonic() + 500 * NS_PER_MS);
}

void runtime_count_ended_worker(Runtime *runtime) {
    enum { CROWD = 1024 };
    size_t count = atomic_fetch_sub_explicit(&runtime->worker_count, 1, memory_order_relaxed) - 1;
    if (count % (CROWD / 4) == 0 &&
        atomic_load_explicit(&runtime->peak_worker_count, memory_order_relaxed) >= 2 * count + CROWD)
        runtime_trim_soon(runtime);
}

Runtime *runtime_new(const RuntimeOptions *options) {
    engine_init();
    Runtime *runtime = machine_fill_standard_streams() ? MEM_NEW(Runtime) : NULL;
    if (!runtime) return NULL;
    runtime->is_jitless = options->is_jitless;
    runtime->trim_timer.fire = trim;
    runtime->trim_job = (BlockingJob){.run = run_trim, .done = trim_done};
    HeapPoolOptions heap = options->heap;
    heap.verify |= number_from_environment("MAYFLY_GC_VERIFY") != 0;
    heap.no_concurrent_sweep |= number_from_environment("MAYFLY_GC_LAZY_ONLY") != 0;
    if (heap.stress == 0) heap.stress = number_from_environment("MAYFLY_GC_STRESS");
    runtime->heap_pool = heap_pool_new(&heap);
    runtime->sched = sched_new(&options->sched);
    runtime->regexp_cache = regexp_cache_new();
    const char *jit_modes = secure_getenv("MAYFLY_JIT");
    runtime->regexp_tier = regexp_tier_new(REGEXP_CODE_LIMIT, jit_modes && strstr(jit_modes, "eager"));
    runtime->unit_cache = unit_cache_new();
    if (runtime->heap_pool && runtime->sched && runtime->regexp_cache && runtime->regexp_tier && runtime->unit_cache)
        return runtime;
    runtime_free(runtime);
    return NULL;
}

void runtime_free(Runtime *runtime) {
    if (runtime->sched) {
        timer_cancel(sched_timers(runtime->sched), &runtime->trim_timer);
        sched_free(runtime->sched);
    }
    if (runtime->heap_pool) heap_pool_free(runtime->heap_pool);
    if (runtime->regexp_cache) regexp_cache_free(runtime->regexp_cache);
    regexp_tier_release(runtime->regexp_tier);
    unit_cache_free(runtime->unit_cache);
    mem_free(runtime);
}
