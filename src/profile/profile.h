/* profile.h: CPU profiles and heap snapshots of one worker, in V8's formats. docs/profiling.md says what they show.
 *
 * Their memory comes from the C heap, and has bounds of its own in place of the worker's cap. Only the worker calls
 * these functions, but it may stop and free things while it is ending. */
#pragma once

#include "vm/worker/context.h"

/* Where JSON goes, in pieces of ASCII. Embed it, and recover its owner with CONTAINER_OF. */
typedef struct JsonSink {
    /* May run scripts. Once it has returned false it is not called again. */
    bool (*write)(struct JsonSink *self, const char *text, size_t size);
} JsonSink;

/* ---- CPU profiles. Several may run at once. ---- */

typedef struct CpuProfile CpuProfile;

/* `interval` is in nanoseconds, or 0 for a millisecond. Ends the worker if the system refuses. */
CpuProfile *cpu_profile_start(Context *cx, uint64_t interval);
/* After this, any thread may write it or free it. Stopping again does nothing. */
void cpu_profile_stop(CpuProfile *profile);
/* For a stopped one. Fails only if the sink does. */
MUST_USE bool cpu_profile_write(const CpuProfile *profile, JsonSink *sink);
/* Stops it if need be. */
void cpu_profile_free(CpuProfile *profile);

/* ---- Heap snapshots ---- */

/* Gives a cell the same number in each snapshot, for as long as it lives. It keeps nothing alive. */
typedef struct HeapIds HeapIds;
typedef struct HeapSnapshot HeapSnapshot;

/* Ends the worker if memory runs out. */
HeapIds *heap_ids_new(Context *cx);
void heap_ids_free(HeapIds *ids);
/* 0 if no snapshot has had the cell. */
uint32_t heap_ids_get(const HeapIds *ids, const Cell *cell);
/* NULL if no cell that is still there has that number. */
Cell *heap_ids_find(const HeapIds *ids, uint32_t id);

/* Collects, and copies the graph. Other workers get their turns meanwhile. Throws a RangeError if memory runs out. */
HeapSnapshot *heap_snapshot_take(Context *cx, HeapIds *ids);
/* Fails only if the sink does. */
MUST_USE bool heap_snapshot_write(const HeapSnapshot *snapshot, JsonSink *sink);
void heap_snapshot_free(HeapSnapshot *snapshot);
