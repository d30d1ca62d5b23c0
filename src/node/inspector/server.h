/* server.h: --inspect: an HTTP and WebSocket server, on the poller, for which each worker is a target. */
#pragma once

#include "node/inspector/address.h"
#include "node/worker.h"

/* Before any worker is made. If it fails it says why, and the program runs without it, as in Node. */
void inspector_server_listen(const ListenAddress *address);
/* Once the main worker has been added: prints the banner, and starts to answer. False if there is no thread. */
MUST_USE bool inspector_server_start(const NodeWorker *main_worker);
/* Sends what the sockets will take at once, and closes them. */
void inspector_server_stop(void);

/* ---- targets.c. These do nothing unless the server is listening. ---- */

/* Before the worker starts. False if memory runs out. */
MUST_USE bool target_add(NodeWorker *node);
void target_remove(NodeWorker *node);
/* Before its first script, and after its last. Each may wait for a client, and fails only if the worker is ending. */
MUST_USE bool target_begin(Context *cx);
MUST_USE bool target_finish(Context *cx);
