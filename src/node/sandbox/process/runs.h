/* runs.h: the requests that are under way, as a driver of the sandbox. Each sends its own response. These calls are for
 * the thread that reads requests. */
#pragma once

#include "node/sandbox/process/protocol.h"
#include "node/sandbox/process/values.h"
#include "node/sandbox/sandbox.h"

#define TOO_MANY_REQUESTS "Out of memory: the sources and inputs of unfinished runs are over limits.totalMemoryMb"

/* `done` is called once, on any thread, after the response has been sent. */
void rpc_runs_prepare(Sandbox *sandbox, JsonText id, JsonText setup, void (*done)(bool is_ready));
/* `session` may be NULL. */
void rpc_runs_start(Sandbox *sandbox, JsonText id, const RunParams *params, Runner *session);

/* Responds to a request that has failed as a run does, though it is none. */
void rpc_send_failure(JsonText id, RunStatus status, const char *text);

/* Both ignore a run that is over. */
void rpc_runs_abort(JsonText id);
void rpc_runs_answer(const Message *answer);

/* Waits until none is under way, or until `deadline`. Returns whether none is. */
bool rpc_runs_await(uint64_t deadline);
