/* serve.c: the worker's side of its sessions: their realms, and the calls of lib/internal/inspector/session.js.
 *
 * Any of those calls may run scripts, and so serve further requests, close any session, or pause. No Session pointer is
 * used after one. Nothing that they throw reaches a script. */
#include "inspector/internal.h"

#include "base/memory.h"
#include "debug/debug.h"
#include "vm/exec/call.h"

/* What a worker may use beyond its cap while it has sessions, whose realms are in its heap. */
#define MEMORY_ALLOWANCE (128 * MIB)
/* With less of either stack than this, a running script is neither interrupted nor paused. */
#define STACK_NEEDED (48 * KIB)

static Realm *session_realm(const Session *session) { return (Realm *)value_as_cell(session->realm.value); }

Session *current_session(const Context *cx) {
    const RealmRecord *record = current_realm(cx)->record;
    return record ? record->host : NULL;
}

SessionClient *inspector_current_client(const Context *cx) {
    return current_session(cx) ? current_session(cx)->client : NULL;
}

void visit_begin(Context *cx, Visit *visit, const Realm *realm) {
    Inspector *inspector = context_inspector(cx);
    *visit = (Visit){.outer = inspector->visit, .realm = realm};
    inspector->visit = visit;
    standstill_begin(cx, &visit->standstill);
}

bool session_is_busy(const Session *session) {
    for (const Visit *visit = session->inspector->visit; visit; visit = visit->outer) {
        if (visit->realm && visit->realm == session_realm(session)) return true;
    }
    return false;
}

/* Whether any script that is running was started by a client that has gone. */
static bool is_orphaned(const Visit *visit) { return visit && visit->realm && visit->realm->is_closed; }

/* What a closed session has left on the stack is dealt with at the next boundary: its scripts, and then the cap. */
void visit_end(Context *cx, const Visit *visit) {
    standstill_end(cx, &visit->standstill);
    context_inspector(cx)->visit = visit->outer;
    bool may_free_requests = visit->realm && context_inspector(cx)->has_held_back;
    if (may_free_requests || is_orphaned(visit) || is_orphaned(visit->outer))
        safepoint_raise(&cx->safepoint, INTERRUPT_DEBUGGER);
}

bool inspector_is_attached(Context *cx) {
    InspectorHooks *hooks = cx->inspector;
    return hooks && hooks != &inspector_never_attached && inspector_next_session((Inspector *)hooks, 0);
}

static void restore_cap_if_unused(Context *cx) {
    Inspector *inspector = context_inspector(cx);
    if (!inspector->own_cap || inspector->visit || inspector_is_attached(cx)) return;
    gc_set_cap(&cx->heap, inspector->own_cap);
    inspector->own_cap = 0;
}

static bool open_realm(Context *cx, Session *session) {
    Inspector *inspector = session->inspector;
    if (!inspector->own_cap && cx->heap.cap < SIZE_MAX - MEMORY_ALLOWANCE) {
        inspector->own_cap = cx->heap.cap;
        gc_set_cap(&cx->heap, inspector->own_cap + MEMORY_ALLOWANCE);
    }
    Realm *realm = realm_new(cx, (RealmOptions){0});
    realm->is_invisible = true;
    CHECK_OR(false, realm_record(cx, realm));
    realm->record->host = session;
    root_add(cx, &session->realm, value_from_internal(&realm->cell));
    return true;
}

static void let_go_of_realm(Session *session) {
    if (!session_realm(session)) return;
    session_realm(session)->record->host = NULL;
    root_remove(&session->realm);
}

/* Fails only if the worker is ending. */
static bool call_session(Context *cx, Realm *realm, const char *function, uint32_t count, const Value *arguments) {
    Script *throw_script = cx->throw_script;
    uint32_t throw_pc = cx->throw_pc;
    Visit visit;
    Value ignored;
    visit_begin(cx, &visit, realm);
    realm_enter(cx, realm);
    bool goes_on = !FAILED(library_call(cx, "internal/inspector/session", function, count, arguments)) ||
                   error_catch(cx, &ignored) || error_catch_termination(cx);
    realm_leave(cx);
    visit_end(cx, &visit);
    cx->throw_script = throw_script;
    cx->throw_pc = throw_pc;
    return goes_on;
}

bool inspector_call_session(Context *cx, uint64_t serial, const char *function, uint32_t count,
                            const Value *arguments) {
    const Session *session = inspector_next_session(context_inspector(cx), serial - 1);
    return !session || session->serial != serial || !session_realm(session) ||
           call_session(cx, session_realm(session), function, count, arguments);
}

static bool call_each_session(Context *cx, const char *function, uint32_t count, const Value *arguments) {
    uint64_t serial = 0;
    for (Session *session; (session = inspector_next_session(context_inspector(cx), serial));) {
        serial = session->serial;
        CHECK_OR(false, inspector_call_session(cx, serial, function, count, arguments));
    }
    return true;
}

/* ---- Requests ---- */

static bool serve_farewell(Context *cx, Session *session) {
    Realm *realm = session_realm(session);
    bool goes_on = !realm || call_session(cx, realm, "onClose", NO_ARGS);
    let_go_of_realm(session);
    if (realm) {
        debug_forget_realm(cx, realm);
        realm_end(cx, realm);
    }
    session_close(session);
    return goes_on;
}

static bool serve_request(Context *cx, Request *request) {
    Session *session = request->session;
    if (!request->json) return serve_farewell(cx, session);
    if (session->is_detached) return FAIL(true, mem_free(request));
    String *text =
        session_realm(session) || open_realm(cx, session) ? string_from_utf8(cx, request->json, request->size) : NULL;
    mem_free(request);
    return text && call_session(cx, session_realm(session), "onMessage", ARGS(value_from_string(text)));
}

static bool serve_all(Context *cx) {
    Inspector *inspector = context_inspector(cx);
    Visit visit;
    bool goes_on = true;
    visit_begin(cx, &visit, NULL);
    inspector->wants_termination = false;
    for (Request *request;
         goes_on && !inspector->wants_termination && (request = inspector_take_request(inspector, true));)
        goes_on = serve_request(cx, request);
    visit_end(cx, &visit);
    restore_cap_if_unused(cx);
    return goes_on;
}

bool inspector_serve_or_park(Context *cx) {
    Request *request = inspector_take_request(context_inspector(cx), false);
    return request ? serve_request(cx, request) : context_park(cx, NO_DEADLINE);
}

bool inspector_answer_doorbell(Worker *worker, UNUSED Mail *mail) {
    Inspector *inspector = context_inspector(&worker->cx);
    mutex_lock(&inspector->lock);
    inspector->is_ringing = false;
    mutex_unlock(&inspector->lock);
    /* No script is running that could be terminated. */
    do CHECK_OR(false, serve_all(&worker->cx));
    while (inspector->wants_termination);
    return true;
}

bool inspector_has_room(const Context *cx) {
    return (uintptr_t)__builtin_frame_address(0) > cx->safepoint.stack_limit + STACK_NEEDED &&
           (char *)cx->frame->top + STACK_NEEDED < cx->vm_stack_end - VM_STACK_RESERVE;
}

/* The library's own code, the inspector's included, is never interrupted. */
static bool at_boundary(Context *cx) {
    if (cx->frame->script->source->is_hidden || !inspector_has_room(cx)) return true;
    CHECK_OR(false, serve_all(cx));
    Inspector *inspector = context_inspector(cx);
    if (!inspector->wants_termination && !is_orphaned(inspector->visit)) return true;
    inspector->wants_termination = false;
    return FAIL(false, throw_termination(cx));
}

/* ---- What the worker reports ---- */

static bool console_called(Context *cx, const char *method, Args args) {
    if (!inspector_is_attached(cx)) return true;
    Array *arguments;
    TRY_OR(false, arguments, array_from_values(cx, args.values, args.count));
    return call_each_session(
        cx, "onConsole",
        ARGS(value_from_object(current_realm(cx)->global), value_from_ascii(cx, method), value_from_array(arguments)));
}

static bool uncaught(Context *cx, Value error, bool is_rejection) {
    return call_each_session(cx, "onUncaught", ARGS(error, value_from_bool(is_rejection)));
}

bool inspector_wait_for_start(Context *cx, StartWait wait) {
    Inspector *inspector = inspector_of(context_worker(cx));
    if (!inspector) return FAIL(false, throw_out_of_memory(cx));
    inspector->start_wait = wait;
    while (inspector->start_wait == WAIT_THEN_BREAK ||
           (inspector->start_wait != WAIT_NONE && inspector_is_attached(cx)))
        CHECK_OR(false, inspector_serve_or_park(cx));
    inspector->start_wait = WAIT_NONE;
    return true;
}

bool inspector_wait_for_detach(Context *cx) {
    CHECK_OR(false, call_each_session(cx, "onFinish", NO_ARGS));
    while (inspector_is_attached(cx)) CHECK_OR(false, inspector_serve_or_park(cx));
    return true;
}

static void closing(Context *cx) {
    Inspector *inspector = context_inspector(cx);
    mutex_lock(&inspector->lock);
    inspector->has_ended = true;
    mutex_unlock(&inspector->lock);
    for (Request *request; (request = inspector_take_request(inspector, false));)
        if (request->json) mem_free(request);
    for (Session *session; (session = inspector_next_session(inspector, 0));) {
        let_go_of_realm(session);
        session_close(session);
    }
}

const InspectorHooks inspector_hooks = {
    .at_boundary = at_boundary, .console_called = console_called, .uncaught = uncaught, .closing = closing};
