/* inspector.h: the Chrome DevTools Protocol for one worker, as JSON in and out. A host supplies the transport.
 *
 * Each session runs lib/internal/inspector in a realm of its own in the inspected worker, which no script can reach.
 * Its messages are served when the worker is idle or paused, or between two instructions of a script that is running.
 * A domain's natives are a binding like any other (host/feature.h). */
#pragma once

#include "host/library.h"
#include "vm/worker/worker.h"

extern const Feature inspector_feature;

#define INSPECTOR_MAX_MESSAGE (4 * MIB)

typedef struct Session Session;

/* Embed it in the transport's own record of a session. */
typedef struct SessionClient {
    /* On the worker; it must not block. */
    void (*receive)(struct SessionClient *client, const char *json, size_t size);
    /* Exactly once, and last, on any thread: the session has been detached, or the worker has ended. */
    void (*closed)(struct SessionClient *client);
    const BindingSpec *natives; /* optional: what binding('inspector').makeHost() gives */
} SessionClient;

/* ---- Any thread ---- */

/* NULL, and nothing will be called, if the worker has ended or memory has run out. */
Session *session_attach(Worker *worker, SessionClient *client);
/* Queues a copy of one message. False if it is too long, too much is queued already, or the session has closed. */
MUST_USE bool session_send(Session *session, const char *json, size_t size);
/* Resumes the worker if this session has paused it, and gives up `session`. Also needed after `closed`. */
void session_detach(Session *session);
bool inspector_is_attached(Context *cx);

/* ---- The worker itself. Each fails only if the worker is ending. ---- */

typedef enum {
    WAIT_NONE,
    WAIT_WHILE_ATTACHED, /* it also ends once there is no session */
    WAIT_THEN_BREAK,     /* at the first statement */
} StartWait;

/* Serves sessions until one sends Runtime.runIfWaitingForDebugger. */
MUST_USE bool inspector_wait_for_start(Context *cx, StartWait wait);
/* For a native of SessionClient.natives: its own, or NULL once the session has closed. */
SessionClient *inspector_current_client(const Context *cx);
/* Tells each session that the program has finished, and serves them until all have detached. */
MUST_USE bool inspector_wait_for_detach(Context *cx);
