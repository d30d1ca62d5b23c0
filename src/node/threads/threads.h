/* threads.h: parents and children. A parent hears of a child by mail, in this order: that it is online; its messages
 * and captured output; and that it has ended. A child holds a reference to its parent, and the parent one to the child.
 */
#pragma once

#include "node/worker.h"

/* ---- worker_threads.c ---- */

/* A child's first act: makes parentPort and workerData. */
MUST_USE bool threads_begin(Context *cx);
/* As a worker closes: terminates its children. */
void threads_abandon_children(NodeWorker *node);
/* Once a worker has ended. */
void threads_end(NodeWorker *node);

/* ---- captured_output.c ---- */

/* Sends output to the parent of `captured`, which is this worker or an ancestor. This worker is charged for it. */
MUST_USE bool threads_send_output(Context *cx, NodeWorker *captured, OutputStream stream, const char *bytes,
                                  size_t size);

/* ---- thread_ids.c. Any thread. ---- */

void thread_ids_add(NodeWorker *node);
void thread_ids_remove(NodeWorker *node);
/* Retained, or NULL. */
NodeWorker *thread_ids_find(uint32_t id);
