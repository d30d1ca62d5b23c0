#include "vm/runtime.h"

#include "base/memory.h"
#include "regexp/regexp.h"
#include "vm/realm.h"
#include "vm/unit_cache.h"

#include <pthread.h>
#include <stdlib.h>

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

Runtime *runtime_new(const RuntimeOptions *options) {
    engine_init();
    Runtime *runtime = MEM_NEW(Runtime);
    if (!runtime) return NULL;
    HeapPoolOptions heap = options->heap;
    heap.verify |= number_from_environment("MAYFLY_GC_VERIFY") != 0;
    heap.no_concurrent_sweep |= number_from_environment("MAYFLY_GC_LAZY_ONLY") != 0;
    if (heap.stress == 0) heap.stress = number_from_environment("MAYFLY_GC_STRESS");
    runtime->heap_pool = heap_pool_new(&heap);
    runtime->sched = sched_new(&options->sched);
    runtime->regexp_cache = regexp_cache_new();
    runtime->unit_cache = unit_cache_new();
    if (runtime->heap_pool && runtime->sched && runtime->regexp_cache && runtime->unit_cache) return runtime;
    runtime_free(runtime);
    return NULL;
}

void runtime_free(Runtime *runtime) {
    if (runtime->sched) sched_free(runtime->sched);
    if (runtime->heap_pool) heap_pool_free(runtime->heap_pool);
    if (runtime->regexp_cache) regexp_cache_free(runtime->regexp_cache);
    unit_cache_free(runtime->unit_cache);
    mem_free(runtime);
}
