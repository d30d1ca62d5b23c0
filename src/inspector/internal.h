/* internal.h: what the files of the inspector share. */
#pragma once

#include "inspector/inspector.h"
#include "vm/heap/wrapper.h"
#include "vm/hooks/inspector_hooks.h"
#include "vm/worker/interrupt.h"

/* Something for the worker to do for a session. */
typedef struct Request {
    Link link;
    Session *session;
    size_t size;
    const char *json; /* it follows the Request; NULL in a session's `farewell` */
    bool is_urgent;   /* it may interrupt a script that its own session is running */
} Request;

/* A stretch of the inspector's own work, with any waits and scripts in it. It is a local. */
typedef struct Visit {
    struct Visit *outer;
    const Realm *realm;
    Standstill standstill;
} Visit;

/* One for each worker that has had a session. INTERRUPT_DEBUGGER is pending while it has requests that may be served.
 */
typedef struct Inspector {
    InspectorHooks hooks;
    Worker *worker;
    uint64_t number; /* unique in the process */
    Mail doorbell;   /* for a worker that is idle */

    Mutex lock; /* guards these, and what Session says; never held across a callback */
    Link sessions, requests;
    uint64_t last_serial;
    bool is_ringing, has_ended;

    /* The worker's alone. */
    Visit *visit;   /* the innermost, or NULL */
    size_t own_cap; /* the worker's memory cap while it has been raised, and otherwise 0 */
    StartWait start_wait;
    bool is_paused, wants_termination;
    bool has_held_back; /* a request was left in the queue, for its session to finish what it is running */
} Inspector;

struct Session {
    Inspector *inspector; /* whose worker is retained */
    SessionClient *client;
    uint64_t serial;        /* in order of attachment */
    atomic_uint references; /* the transport's, and the worker's */
    atomic_bool is_detached;

    /* Under the inspector's lock. */
    Link link; /* empty once it has closed */
    Request farewell;
    size_t queued_size;

    /* The worker's alone. */
    Root realm; /* 0 until its first message */
    bool is_holding;
};

static inline Inspector *context_inspector(const Context *cx) { return (Inspector *)cx->inspector; }

/* ---- session.c ---- */

/* Makes it if need be. NULL if the worker has ended without one, or memory has run out. */
Inspector *inspector_of(Worker *worker);
/* The oldest, or NULL. The caller frees it unless it is a farewell. With `interrupts`, it passes over those that have
 * to wait for an earlier one of their session, since a client that sends several at once expects them to run in order.
 */
Request *inspector_take_request(Inspector *inspector, bool interrupts);
/* The first that is open and has a greater serial, or NULL. */
Session *inspector_next_session(Inspector *inspector, uint64_t serial);
/* On the worker, once it has let go of the realm. */
void session_close(Session *session);

/* ---- serve.c ---- */

extern const InspectorHooks inspector_hooks;
bool inspector_answer_doorbell(Worker *worker, Mail *mail);
/* Serves one request, or parks until there may be one. */
MUST_USE bool inspector_serve_or_park(Context *cx);
/* Calls an export of lib/internal/inspector/session.js, unless the session has closed or has had no message. */
MUST_USE bool inspector_call_session(Context *cx, uint64_t serial, const char *function, uint32_t count,
                                     const Value *arguments);
/* `realm` is the session's, or NULL between sessions. */
void visit_begin(Context *cx, Visit *visit, const Realm *realm);
void visit_end(Context *cx, const Visit *visit);
/* Whether the session has a visit under way. */
bool session_is_busy(const Session *session);
/* Whether there is enough stack to serve messages. */
bool inspector_has_room(const Context *cx);
/* The session whose realm is current; NULL once it has closed. */
Session *current_session(const Context *cx);
