/* outbox.h: the process's messages to its client, one to a line on standard output, each in one piece.
 *
 * The sender writes its own message if that would not block, which saves waking a thread. What is left goes to a
 * backlog, which a thread writes out, so that a client that is slow to read holds no carrier. */
#pragma once

#include "node/sandbox/process/protocol.h"

/* Until this has been called, sending blocks, and only the first thread may send. Returns false if there is no thread.
 */
MUST_USE bool rpc_outbox_start(void);
/* For the first thread: waits until the backlog is at most `size` bytes. */
void rpc_outbox_await(size_t size);
/* Whether nobody is left to read. Messages are then dropped. */
bool rpc_outbox_is_broken(void);

/* ---- Any thread ---- */

/* Ends the process for want of memory, which a client takes as the failure of all that it has asked for. */
_Noreturn void rpc_give_up(void);

/* Starts a message, up to the value of the member `name`, which is "result", "error" or "method". */
void rpc_begin(JsonBuffer *message, JsonText id, const char *name);
/* Starts a response, up to the end of its error's `message`. */
void rpc_begin_error(JsonBuffer *message, JsonText id, RpcCode code, const char *text, size_t size);
/* Closes the outermost object, sends it and frees it. Returns false, having sent nothing, if memory has run out. */
bool rpc_send(JsonBuffer *message);
/* The same. If it returns true, `sent` is called once the message has been freed, on any thread and under no lock. */
bool rpc_send_then(JsonBuffer *message, void (*sent)(void *data), void *data);

/* These send nothing in reply to a notification. `result` is JSON. Without the memory even for an error they end the
 * process, since the client would otherwise wait for ever. */
void rpc_send_result(JsonText id, const char *result);
void rpc_send_error(JsonText id, RpcCode code, const char *text);
