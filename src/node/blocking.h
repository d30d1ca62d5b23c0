/* blocking.h: calls that block in the kernel. They run on a helper thread, so that they never hold a carrier. */
#pragma once

#include "node/worker.h"

/* Embed it first in a zeroed block from mem_alloc_zeroed(). `run` may outlive the worker, so the block has its own copy
 * of everything that `run` touches. */
typedef struct NodeJob {
    const struct NodeJobType *type;
    BlockingJob blocking;
    Mail mail;
    Worker *worker; /* retained; it is charged `size` until the block is freed */
    size_t size;
    uint32_t id;
} NodeJob;

typedef struct NodeJobType {
    void (*run)(NodeJob *job);                  /* on a helper thread */
    Value (*finish)(Context *cx, NodeJob *job); /* on the worker, unless it has ended: makes the result, or throws */
    void (*clean)(NodeJob *job);                /* optional; on any thread, just before the block is freed */
} NodeJobType;

/* A zeroed block of `size` bytes, which count towards the cap. Ends the worker if there is no memory. */
NodeJob *node_job_new(Context *cx, const NodeJobType *type, size_t size);
/* Both take the job over. The first parks the worker and returns what `finish` does. The second returns a promise for
 * that, and keeps the loop alive until then. */
Value node_job_wait(Context *cx, NodeJob *job);
Value node_job_start(Context *cx, NodeJob *job);

/* Descriptors that a worker has opened are closed when it ends, unless its `trackUnmanagedFds` is false. Call these
 * after opening one for a script, and before closing one. */
MUST_USE bool open_files_add(Context *cx, int fd);
MUST_USE bool open_files_remove(Context *cx, int fd);
/* They are the state of the fs feature, and this is its `close`. */
typedef VEC(int) OpenFiles;
void open_files_close(Context *cx, void *state);
