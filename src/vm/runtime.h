/* runtime.h: what all the workers of one host share. */
#pragma once

#include "gc/heap.h"

typedef struct Runtime {
    HeapPool *heap_pool;
    struct Sched *sched;
    struct RegExpCache *regexp_cache;
    struct UnitCache *unit_cache;
} Runtime;
