/* sources.h: the files from which one version of a tenant was loaded, and whether they have changed since.
 *
 * They are polled. Watching ten thousand tenants' folders would take more of the kernel's watches than a user gets, and
 * would miss changes on a network file system. Any thread; each call may block on the file system. */
#pragma once

#include "base/common.h"

#include <stdatomic.h>

/* It only grows, so it is read without a lock. */
typedef struct Sources {
    atomic_uint references;
    _Atomic(struct SourceFile *) newest;
} Sources;

/* With one reference. NULL if memory runs out. */
Sources *sources_new(void);
/* Both accept NULL. */
Sources *sources_retain(Sources *sources);
void sources_release(Sources *sources);

typedef enum {
    SOURCE_NOTED,
    SOURCE_TOO_FRESH, /* another change could come within the same tick of its clock: wait SOURCE_TICK, and insist */
    SOURCE_NO_MEMORY,
} SourceNote;

#define SOURCE_TICK_MS 20

/* Before it is read. It need not exist. Of a folder, only its identity counts, and not what it holds. */
MUST_USE SourceNote sources_add(Sources *sources, const char *path, bool insists);
/* False also while a change is so recent that more are likely to follow. Adds the files looked at to `*cost`. */
bool sources_have_changed(const Sources *sources, size_t *cost);
/* Of a file, or of a folder's list of files, in nanoseconds; 0 if that is not known. */
uint64_t time_since_change(const char *path);
