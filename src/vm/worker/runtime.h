/* runtime.h: what all the workers of one host share. */
#pragma once

#include "gc/heap.h"
#include "sched/sched.h"

typedef struct RuntimeOptions {
    SchedOptions sched;
    HeapPoolOptions heap;
    bool is_jitless; /* every worker only interprets */
} RuntimeOptions;

typedef struct Runtime {
    HeapPool *heap_pool;
    Sched *sched;
    struct RegExpCache *regexp_cache;
    struct RegExpTier *regexp_tier;
    struct UnitCache *unit_cache;
    atomic_size_t worker_count, peak_worker_count; /* the peak since the C heap was last trimmed */
    Timer trim_timer;
    BlockingJob trim_job;
    atomic_bool is_trimming;
    bool is_jitless;
} Runtime;

/* Prepares the static atoms and the built-ins' tables. Any thread, any number of times; runtime_new() calls it. */
void engine_init(void);
/* NULL if memory runs out. MAYFLY_GC_VERIFY=1 and MAYFLY_GC_STRESS=N in the environment turn those modes on. */
Runtime *runtime_new(const RuntimeOptions *options);
/* Any thread. Once most of a crowd of workers has ended, the C heap's free pages go back to the OS. */
void runtime_count_new_worker(Runtime *runtime);
void runtime_count_ended_worker(Runtime *runtime);
void runtime_trim_soon(Runtime *runtime);
/* Every worker has ended. */
void runtime_free(Runtime *runtime);
