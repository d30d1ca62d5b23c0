/* relay.c: the natives of the NodeWorker domain, by which a client of the main worker has a session with every other.
 * Their output goes straight to the client, so it flows whatever the main worker is doing. targets_lock guards all. */
#include "node/inspector/internal.h"

#include "base/memory.h"
#include "node/modules/loader.h"
#include "vm/heap/wrapper.h"

#include <stdlib.h>

typedef struct WorkerWatch {
    Link link;
    Outbox *outbox; /* retained */
    Link relays;
    bool holds_new_workers;
} WorkerWatch;

/* It is freed when its session has closed. */
typedef struct Relay {
    SessionClient client;
    Link link;      /* empty once its session has been detached */
    Outbox *outbox; /* retained */
    Session *session;
    uint32_t id; /* its worker's threadId */
} Relay;

static Link watches = {&watches, &watches};

static bool event_begin(Printout *event, const Relay *relay, const char *name) {
    if (!printout_begin(event)) return FAIL(false, outbox_put(relay->outbox, NULL, 0));
    fprintf(event->file, "{\"method\":\"NodeWorker.%s\",\"params\":{\"sessionId\":\"%u\"", name, relay->id);
    return true;
}

static void event_send(Printout *event, const Relay *relay) {
    fputs("}}", event->file);
    printout_end(event);
    outbox_put(relay->outbox, event->text, event->size);
    free(event->text);
}

static void receive(SessionClient *client, const char *json, size_t size) {
    const Relay *relay = CONTAINER_OF(client, Relay, client);
    Printout event;
    if (!event_begin(&event, relay, "receivedMessageFromWorker")) return;
    fprintf(event.file, ",\"workerId\":\"%u\",\"message\":\"", relay->id);
    print_json_text(event.file, json, size);
    fputc('"', event.file);
    event_send(&event, relay);
}

static void detach(Relay *relay) {
    Printout event;
    if (list_is_empty(&relay->link)) return;
    list_remove(&relay->link);
    session_detach(relay->session);
    if (event_begin(&event, relay, "detachedFromWorker")) event_send(&event, relay);
}

static void closed(SessionClient *client) {
    Relay *relay = CONTAINER_OF(client, Relay, client);
    mutex_lock(&targets_lock);
    detach(relay);
    mutex_unlock(&targets_lock);
    outbox_release(relay->outbox);
    mem_free(relay);
}

static void attach(WorkerWatch *watch, Target *target, bool holds) {
    Relay *relay = target->node->is_main ? NULL : MEM_NEW(Relay);
    if (!relay) return;
    *relay = (Relay){.client = {.receive = receive, .closed = closed, .natives = &session_natives},
                     .id = target->node->thread_id};
    relay->session = session_attach(&target->node->worker, &relay->client);
    if (!relay->session) {
        mem_free(relay);
        return;
    }
    relay->outbox = outbox_retain(watch->outbox);
    list_push_back(&watch->relays, &relay->link);
    if (holds) target->start_wait = WAIT_WHILE_ATTACHED;
    Printout event;
    if (!event_begin(&event, relay, "attachedToWorker")) return;
    fprintf(event.file, ",\"waitingForDebugger\":%s,\"workerInfo\":{\"workerId\":\"%u\",\"type\":\"worker\",",
            holds ? "true" : "false", relay->id);
    target_print_names(event.file, target);
    fputc('}', event.file);
    event_send(&event, relay);
}

void relays_offer(Target *target) {
    LIST_FOR_EACH (link, &watches) {
        WorkerWatch *watch = CONTAINER_OF(link, WorkerWatch, link);
        attach(watch, target, watch->holds_new_workers);
    }
}

/* ---- A watch, as lib/ holds it. It ends with its session's realm, if not before. ---- */

static void end_watch(UNUSED RealmRecord *realm, void *data) {
    WorkerWatch *watch = data;
    mutex_lock(&targets_lock);
    list_remove(&watch->link);
    LIST_FOR_EACH (link, &watch->relays) detach(CONTAINER_OF(link, Relay, link));
    mutex_unlock(&targets_lock);
}

static void destroy_watch(void *data) {
    end_watch(NULL, data);
    outbox_release(((WorkerWatch *)data)->outbox);
    mem_free(data);
}

static const WrapperClass watch_class = {.name = "WorkerWatch", .clean = end_watch, .destroy = destroy_watch};

/* watchWorkers(holds): a watch, which has attached to every other worker; or undefined unless this is the main one. */
static Value watch_workers(Context *cx, UNUSED Args args) {
    SessionClient *client = inspector_current_client(cx);
    if (!client || !node_is_main(cx)) return VALUE_UNDEFINED;
    WorkerWatch *watch = MEM_NEW(WorkerWatch);
    if (!watch) return throw_out_of_memory(cx);
    Wrapper *wrapper = wrapper_new(cx, &watch_class, NULL, watch);
    if (!wrapper) return FAIL(VALUE_EXCEPTION, mem_free(watch));
    watch->outbox = outbox_retain(CONTAINER_OF(client, Outbox, client));
    watch->holds_new_workers = value_is_truthy(args_get(args, 0));
    list_init(&watch->relays);
    mutex_lock(&targets_lock);
    list_push_back(&watches, &watch->link);
    LIST_FOR_EACH (link, &targets) attach(watch, CONTAINER_OF(link, Target, link), false);
    mutex_unlock(&targets_lock);
    return value_from_object(&wrapper->object);
}

static Wrapper *args_watch(Args args) { return value_as_wrapper(args_get(args, 0), &watch_class); }

/* holdNewWorkers(watch, holds) */
static Value hold_new_workers(UNUSED Context *cx, Args args) {
    mutex_lock(&targets_lock);
    ((WorkerWatch *)args_watch(args)->data)->holds_new_workers = value_is_truthy(args_get(args, 1));
    mutex_unlock(&targets_lock);
    return VALUE_UNDEFINED;
}

static Value unwatch_workers(Context *cx, Args args) {
    wrapper_release(cx, args_watch(args));
    return VALUE_UNDEFINED;
}

/* tellWorker(watch, id, json): sends it, or without `json` detaches. False if that could not be done. */
static Value tell_worker(Context *cx, Args args) {
    WorkerWatch *watch = args_watch(args)->data;
    const char *json = NULL;
    size_t size = 0;
    double id;
    CHECK(value_to_number(cx, args_get(args, 1), &id));
    if (value_is_string(args_get(args, 2))) {
        String *text;
        TRY(text, args_string(cx, args, 2, "message"));
        TRY(json, string_to_utf8(cx, text, &size));
    }
    bool is_done = false;
    mutex_lock(&targets_lock);
    LIST_FOR_EACH (link, &watch->relays) {
        Relay *relay = CONTAINER_OF(link, Relay, link);
        if (relay->id != id) continue;
        if (!json) detach(relay);
        is_done = !json || session_send(relay->session, json, size);
    }
    mutex_unlock(&targets_lock);
    return value_from_bool(is_done);
}

/* makeRequire(): for a client's console. It belongs to the worker's first realm, and can do no more than a script. */
static Value make_require(Context *cx, UNUSED Args args) {
    realm_enter(cx, worker_realm(context_worker(cx)));
    Object *module = commonjs_module_new(cx, string_from_ascii(cx, "<inspector console>"), VALUE_UNDEFINED);
    Value require = module ? commonjs_require_new(cx, module) : VALUE_EXCEPTION;
    realm_leave(cx);
    return require;
}

static const PropertySpec properties[] = {
    METHOD("watchWorkers", 1, watch_workers),     METHOD("holdNewWorkers", 2, hold_new_workers),
    METHOD("unwatchWorkers", 1, unwatch_workers), METHOD("tellWorker", 3, tell_worker),
    METHOD("makeRequire", 0, make_require),
};
const BindingSpec session_natives = {PROPERTIES(properties)};
