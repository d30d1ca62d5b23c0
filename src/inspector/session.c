/* session.c: the queue between a session's transport, on any thread, and its worker.
 * A session's farewell is its last request, so nothing that is queued outlives its session. */
#include "inspector/internal.h"

#include "base/memory.h"

#define MAX_QUEUED_SIZE (64 * MIB)

static void ignore_doorbell(UNUSED Mail *mail) {}

Inspector *inspector_of(Worker *worker) {
    static _Atomic(uint64_t) made_count;
    InspectorHooks *known = worker->cx.inspector;
    if (!known) {
        Inspector *made = MEM_NEW(Inspector);
        if (!made) return NULL;
        made->hooks = inspector_hooks;
        made->worker = worker;
        made->number = atomic_fetch_add(&made_count, 1) + 1;
        made->doorbell = (Mail){.deliver = inspector_answer_doorbell, .discard = ignore_doorbell};
        list_init(&made->sessions);
        list_init(&made->requests);
        if (atomic_compare_exchange_strong(&worker->cx.inspector, &known, &made->hooks)) return made;
        mem_free(made);
    }
    return known == &inspector_never_attached ? NULL : (Inspector *)known;
}

Session *session_attach(Worker *worker, SessionClient *client) {
    Inspector *inspector = inspector_of(worker);
    Session *session = inspector ? MEM_NEW(Session) : NULL;
    if (!session) return NULL;
    session->inspector = inspector;
    session->client = client;
    session->farewell.session = session;
    atomic_init(&session->references, 2);
    mutex_lock(&inspector->lock);
    bool is_open = !inspector->has_ended;
    if (is_open) {
        worker_retain(worker);
        session->serial = ++inspector->last_serial;
        list_push_back(&inspector->sessions, &session->link);
    }
    mutex_unlock(&inspector->lock);
    return is_open ? session : FAIL(NULL, mem_free(session));
}

static void session_release(Session *session) {
    if (atomic_fetch_sub(&session->references, 1) != 1) return;
    worker_release(session->inspector->worker);
    mem_free(session);
}

static size_t request_weight(const Request *request) { return request->json ? sizeof *request + request->size : 0; }

static bool enqueue(Request *request) {
    Session *session = request->session;
    Inspector *inspector = session->inspector;
    /* Once the lock is released the request may be served, and the callback that it leads to may detach the session. */
    Worker *worker = worker_retain(inspector->worker);
    mutex_lock(&inspector->lock);
    bool is_queued = !inspector->has_ended && !list_is_empty(&session->link) &&
                     session->queued_size + request_weight(request) <= MAX_QUEUED_SIZE;
    bool rings = is_queued && !inspector->is_ringing;
    if (is_queued) {
        session->queued_size += request_weight(request);
        list_push_back(&inspector->requests, &request->link);
        inspector->is_ringing = true;
        safepoint_raise(&worker->cx.safepoint, INTERRUPT_DEBUGGER);
    }
    mutex_unlock(&inspector->lock);
    if (rings)
        worker_post(worker, &inspector->doorbell);
    else if (is_queued)
        worker_wake(worker);
    worker_release(worker);
    return is_queued;
}

/* Without parsing it: inside a string, the quotation marks would be escaped. */
static bool is_urgent(const char *json, size_t size) {
    static const char *const methods[] = {"\"Runtime.terminateExecution\"", "\"Debugger.pause\""};
    for (size_t i = 0; size != 0 && i < COUNT_OF(methods); i++) {
        if (memmem(json, size, methods[i], strlen(methods[i]))) return true;
    }
    return false;
}

bool session_send(Session *session, const char *json, size_t size) {
    Request *request = size <= INSPECTOR_MAX_MESSAGE ? mem_alloc(sizeof *request + size) : NULL;
    if (!request) return false;
    *request =
        (Request){.session = session, .size = size, .json = (char *)(request + 1), .is_urgent = is_urgent(json, size)};
    if (size != 0) memcpy(request + 1, json, size);
    return enqueue(request) || FAIL(false, mem_free(request));
}

void session_detach(Session *session) {
    session->is_detached = true;
    enqueue(&session->farewell);
    session_release(session);
}

/* Those of a session that has detached are only dropped, and must go before its farewell. */
static bool must_wait(const Request *request) {
    return !request->is_urgent && !request->session->is_detached && session_is_busy(request->session);
}

Request *inspector_take_request(Inspector *inspector, bool interrupts) {
    mutex_lock(&inspector->lock);
    Link *link = inspector->requests.next;
    while (interrupts && link != &inspector->requests && must_wait(CONTAINER_OF(link, Request, link)))
        link = link->next;
    Request *request = link == &inspector->requests ? NULL : CONTAINER_OF(link, Request, link);
    if (request) {
        list_remove(link);
        request->session->queued_size -= request_weight(request);
    } else {
        inspector->has_held_back = !list_is_empty(&inspector->requests);
    }
    if (!request || list_is_empty(&inspector->requests))
        atomic_fetch_and(&inspector->worker->cx.safepoint.pending, ~(unsigned)INTERRUPT_DEBUGGER);
    mutex_unlock(&inspector->lock);
    return request;
}

Session *inspector_next_session(Inspector *inspector, uint64_t serial) {
    Session *next = NULL;
    mutex_lock(&inspector->lock);
    for (Link *link = inspector->sessions.next; link != &inspector->sessions && !next; link = link->next)
        if (CONTAINER_OF(link, Session, link)->serial > serial) next = CONTAINER_OF(link, Session, link);
    mutex_unlock(&inspector->lock);
    return next;
}

void session_close(Session *session) {
    mutex_lock(&session->inspector->lock);
    list_remove(&session->link);
    mutex_unlock(&session->inspector->lock);
    session->client->closed(session->client);
    session_release(session);
}
