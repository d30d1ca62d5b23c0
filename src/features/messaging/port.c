/* port.c: a MessagePort is a wrapper around an endpoint.
 *
 * It is started by its first 'message' listener, and keeps the loop alive while it has one, unless unref() says
 * otherwise. While it is open and has any listener it is a root; otherwise its object may be collected. The
 * other end must not notice that, so the Port stays, abandoned, until that end goes or the worker does. */
#include "features/messaging/port.h"

#include "base/memory.h"
#include "features/events/listeners.h"
#include "host/calls.h"

enum { MESSAGES_PER_ROUND = 1000 };
#define PORT_COST (sizeof(Port) + 2 * sizeof(Endpoint))

/* All but `receiver` belongs to the owning worker. */
typedef struct Port {
    Receiver receiver;
    Endpoint *endpoint; /* NULL once it is closed or transferred */
    Root self;          /* weak unless it has listeners; undefined once it has been collected */
    Link link;          /* on its worker's list of broadcast, limited or abandoned ports */
    bool is_started, wants_ref, holds_loop;
    bool is_silent;
    bool is_closing; /* 'close' is still to be emitted */
    bool has_listeners;
    bool is_abandoned;
} Port;

/* The feature's state. */
typedef struct PortLists {
    Link broadcast, abandoned;
    Link limited; /* made or received by a call that may be cut short */
} PortLists;

enum { PORT_FLOW }; /* in Wrapper.values */

static HostWorker *port_owner(const Port *port) { return (HostWorker *)port->receiver.worker; }
static PortLists *port_lists(const Context *cx) { return feature_state_if_open(cx, &messaging_feature); }
static bool port_is_open(const Port *port) { return port->endpoint && !port->is_closing; }

static void port_release(Port *port) {
    if (atomic_fetch_sub_explicit(&port->receiver.references, 1, memory_order_acq_rel) == 1) mem_free(port);
}

static void drop_endpoint(Port *port) {
    if (port->endpoint) endpoint_free(port->endpoint);
    port->endpoint = NULL;
    list_remove(&port->link);
}

static void free_abandoned(Port *port) {
    port->is_abandoned = false;
    drop_endpoint(port);
    gc_remove_external(&port->receiver.worker->cx.heap, PORT_COST);
    port_release(port);
}

static void open_lists(UNUSED Context *cx, void *state) {
    PortLists *lists = state;
    list_init(&lists->broadcast);
    list_init(&lists->abandoned);
    list_init(&lists->limited);
}

static void close_lists(UNUSED Context *cx, void *state) {
    LIST_FOR_EACH (link, &((PortLists *)state)->abandoned) free_abandoned(CONTAINER_OF(link, Port, link));
}

static void destroy_port(void *data) {
    Port *port = data;
    HostWorker *owner = port_owner(port);
    loop_hold(&owner->loop, &port->holds_loop, false);
    root_remove(&port->self);
    port->self.value = VALUE_UNDEFINED;
    Receiver *peer = NULL;
    port->is_abandoned = port_is_open(port) && owner->worker.cx.stop_reason == STOP_NONE &&
                         endpoint_abandon(port->endpoint, &owner->worker, &peer);
    if (peer) {
        endpoint_set_receiver(port->endpoint, NULL);
        free_abandoned(CONTAINER_OF(peer, Port, receiver));
    }
    if (!port->is_abandoned) {
        drop_endpoint(port);
        port_release(port);
        return;
    }
    list_remove(&port->link);
    list_push_back(&port_lists(&owner->worker.cx)->abandoned, &port->link);
    gc_add_external(&owner->worker.cx.heap, PORT_COST);
    endpoint_set_receiver(port->endpoint, &port->receiver);
}

static void listeners_changed(Context *cx, Object *target, String *type, bool was_added);

static const TargetClass port_class = {{.name = "MessagePort", .destroy = destroy_port}, listeners_changed};

static Port *value_as_port(Value v) {
    Wrapper *wrapper = value_as_wrapper(v, &port_class.wrapper);
    return wrapper && wrapper->node ? wrapper->data : NULL;
}

/* Call it with the port's object on the stack. */
static void update_liveness(Port *port) {
    HostWorker *owner = port_owner(port);
    bool is_referenced = port->endpoint && port->wants_ref;
    loop_hold(&owner->loop, &port->holds_loop, !port->is_silent && (port->is_closing || is_referenced));
    root_remove(&port->self);
    if (port->is_closing || is_referenced || (port->endpoint && port->has_listeners))
        root_add(&owner->worker.cx, &port->self, port->self.value);
    else
        root_add_weak(&owner->worker.cx, &port->self, port->self.value);
}

static void begin_close(Port *port) {
    port->is_closing = true;
    update_liveness(port);
    receiver_notify(&port->receiver);
}

/* ---- Delivery ---- */

static bool emit(Context *cx, Object *o, String *type, Value value, Array *ports) {
    realm_enter(cx, object_realm(o));
    bool goes_on = listeners_emit(cx, o, type, value, ports);
    realm_leave(cx);
    return goes_on;
}

static String *event_type(Context *cx, const char *name) { return key_as_atom(key_from_ascii(cx, name)); }

static Tuple *port_flow(const Object *o) { return value_as_flow(((const Wrapper *)o)->values[PORT_FLOW]); }

static void close_silently(Port *port) {
    drop_endpoint(port);
    port->is_closing = false;
    update_liveness(port);
}

static void prune_ports(UNUSED Context *cx, void *state) {
    LIST_FOR_EACH (link, &((PortLists *)state)->limited) {
        Port *port = CONTAINER_OF(link, Port, link);
        if (value_is_object(port->self.value) && flow_is_over(port_flow(value_as_object(port->self.value))))
            close_silently(port);
    }
}

static bool finish_close(Context *cx, Port *port, Object *o) {
    close_silently(port);
    return !port->has_listeners || !flow_enter(cx, port_flow(o)) ||
           emit(cx, o, event_type(cx, "close"), VALUE_UNDEFINED, NULL);
}

static bool deliver_message(Context *cx, Object *o, Clone *clone) {
    Array *ports = NULL;
    if (!flow_enter(cx, port_flow(o))) return FAIL(true, clone_release(clone));
    realm_enter(cx, object_realm(o));
    Value value = clone_read(cx, clone, &ports);
    realm_leave(cx);
    clone_release(clone);
    bool is_readable = !FAILED(value);
    if (!is_readable) CHECK_OR(false, error_catch(cx, &value));
    return emit(cx, o, is_readable ? ATOM(message) : event_type(cx, "messageerror"), value, ports) &&
           loop_settle(cx, true);
}

/* A listener that closes the port does not stop what is already queued for this round, as in Node. */
static bool deliver_news(Context *cx, Port *port) {
    size_t limit = MESSAGES_PER_ROUND;
    if (!value_is_object(port->self.value)) return true;
    Object *o = value_as_object(port->self.value);
    if (port->is_closing) return finish_close(cx, port, o);
    bool has_more = true;
    for (Clone *clone;
         has_more && port->endpoint && port->is_started && (clone = endpoint_take(port->endpoint, &has_more));) {
        CHECK_OR(false, deliver_message(cx, o, clone));
        if (--limit == 0) {
            receiver_notify(&port->receiver);
            return true;
        }
    }
    return !has_more || !port_is_open(port) || !endpoint_is_finished(port->endpoint) || finish_close(cx, port, o);
}

/* A worker's channels of one name are served in the order in which they were made. */
static bool serve_older_broadcast_ports(Context *cx, Port *port) {
    Link *ports = &port_lists(cx)->broadcast;
    for (Link *link = ports->next;
         port->endpoint && !list_is_empty(&port->link) && link != ports && link != &port->link;) {
        Port *older = CONTAINER_OF(link, Port, link);
        bool has_news = older->endpoint->channel == port->endpoint->channel && !older->is_closing &&
                        atomic_load(&older->receiver.is_notified);
        atomic_fetch_add(&older->receiver.references, 1);
        bool goes_on = !has_news || deliver_news(cx, older);
        link = list_is_empty(link) ? ports : link->next;
        port_release(older);
        CHECK_OR(false, goes_on);
    }
    return true;
}

static bool deliver_mail(Worker *worker, Mail *mail) {
    Port *port = CONTAINER_OF(mail, Port, receiver.mail);
    atomic_store(&port->receiver.is_notified, false);
    if (port->is_abandoned && endpoint_is_finished(port->endpoint)) free_abandoned(port);
    bool goes_on = !value_is_object(port->self.value) ||
                   (serve_older_broadcast_ports(&worker->cx, port) && deliver_news(&worker->cx, port));
    port_release(port);
    return goes_on;
}

static void discard_mail(Mail *mail) { port_release(CONTAINER_OF(mail, Port, receiver.mail)); }

Maybe port_flush(Context *cx, Object *o) {
    Port *port = value_as_port(value_from_object(o));
    CHECK_OR(MAYBE_FAILED, deliver_news(cx, port));
    return maybe_from_bool(!port_is_open(port) || !port->is_started || !atomic_load(&port->receiver.is_notified));
}

static void start_port(Port *port) {
    if (port->is_started || !port_is_open(port)) return;
    port->is_started = true;
    endpoint_set_receiver(port->endpoint, &port->receiver);
}

static void listeners_changed(Context *cx, Object *target, String *type, bool was_added) {
    Port *port = value_as_port(value_from_object(target));
    if (!port) return;
    port->has_listeners = listeners_exist(cx, target);
    if (type == ATOM(message) && listeners_count(cx, target, type) == was_added) {
        port->wants_ref = was_added;
        if (was_added)
            start_port(port);
        else
            port->is_started = false;
    }
    /* One that has never been listened to has not been asking for news. */
    if (was_added && !port->is_started && port_is_open(port)) endpoint_set_receiver(port->endpoint, &port->receiver);
    update_liveness(port);
}

Object *port_new(Context *cx, Endpoint *endpoint) {
    PortLists *lists = feature_state(cx, &messaging_feature);
    Port *port = lists ? MEM_NEW(Port) : NULL;
    Wrapper *wrapper = port ? wrapper_new(cx, &port_class.wrapper, spec_object(cx, &message_port_spec), port)
                            : FAIL(NULL, throw_out_of_memory(cx));
    if (!wrapper) {
        mem_free(port);
        return FAIL(NULL, endpoint_free(endpoint));
    }
    port->receiver.mail = (Mail){.deliver = deliver_mail, .discard = discard_mail};
    port->receiver.worker = context_worker(cx);
    atomic_init(&port->receiver.references, 1);
    port->endpoint = endpoint;
    list_init(&port->link);
    if (flow_is_limited(cx->flow)) list_push_back(&lists->limited, &port->link);
    STORE(cx, wrapper, values[PORT_FLOW], flow_to_value(cx->flow));
    root_add_weak(cx, &port->self, value_from_object(&wrapper->object));
    wrapper_set_external_size(cx, wrapper, PORT_COST);
    listeners_init(cx, &wrapper->object);
    return &wrapper->object;
}

void port_make_silent(Object *port) { value_as_port(value_from_object(port))->is_silent = true; }

/* ---- Cloning ---- */

static Value adopt_endpoint(Context *cx, Transferable *transferable) {
    return result_from_object(port_new(cx, CONTAINER_OF(transferable, Endpoint, transferable)));
}
static void discard_endpoint(Transferable *transferable) {
    endpoint_free(CONTAINER_OF(transferable, Endpoint, transferable));
}
static const char *transferable_name(Object *o) { return value_as_port(value_from_object(o)) ? "MessagePort" : NULL; }
static bool is_detached(Object *o) { return !port_is_open(value_as_port(value_from_object(o))); }

static Transferable *detach(UNUSED Context *cx, Object *o) {
    Port *port = value_as_port(value_from_object(o));
    Endpoint *endpoint = port->endpoint;
    endpoint_set_receiver(endpoint, NULL);
    endpoint->transferable = (Transferable){adopt_endpoint, discard_endpoint};
    port->endpoint = NULL;
    if (port->has_listeners)
        begin_close(port);
    else
        update_liveness(port);
    return &endpoint->transferable;
}

const CloneHost port_clone_host = {throw_data_clone_error, messaging_revive, transferable_name, is_detached, detach};

/* ---- MessagePort ---- */

static Port *args_port(Context *cx, Args args) {
    Port *port = value_as_port(args_this(args));
    return port ? port : FAIL(NULL, throw_invalid_this(cx, "MessagePort"));
}

static Value port_post_message(Context *cx, Args args) {
    Port *port;
    Array *transfers;
    Clone *clone;
    TRY(port, args_port(cx, args));
    if (args.count == 0)
        return throw_coded_type_error(cx, "ERR_MISSING_ARGS", "Not enough arguments to MessagePort.postMessage");
    CHECK(messaging_read_transfers(cx, args_get(args, 1), &transfers));
    bool sends_target = false;
    for (uint32_t i = 0; transfers && i < transfers->length; i++) {
        CHECK(context_poll(cx));
        const Port *other = value_as_port(array_at(transfers, i));
        if (other == port)
            return throw_data_clone_error(cx, string_from_ascii(cx, "Transfer list contains source port"));
        sends_target |=
            other && other->endpoint && port->endpoint && other->endpoint->channel == port->endpoint->channel;
    }
    TRY(clone, clone_write(cx, args.values[0], transfers, &port_clone_host));
    if (!port_is_open(port) || sends_target)
        clone_release(clone);
    else if (!endpoint_send(port->endpoint, clone))
        return throw_out_of_memory(cx);
    return result_from_success(
        !sends_target ||
        host_warn(cx,
                  string_from_ascii(cx, "The target port was posted to itself, and the communication channel was lost"),
                  "Warning"));
}

static Value port_start(Context *cx, Args args) {
    Port *port;
    TRY(port, args_port(cx, args));
    start_port(port);
    return VALUE_UNDEFINED;
}

static Value port_close(Context *cx, Args args) {
    Port *port;
    TRY(port, args_port(cx, args));
    if (value_is_callable(args_get(args, 0)))
        CHECK(call_method(cx, args_this(args), key_from_ascii(cx, "once"),
                          ARGS(value_from_ascii(cx, "close"), args.values[0])));
    if (!port_is_open(port)) return VALUE_UNDEFINED;
    endpoint_disconnect(port->endpoint);
    begin_close(port);
    return VALUE_UNDEFINED;
}

static Value port_set_ref(Context *cx, Args args) {
    Port *port;
    TRY(port, args_port(cx, args));
    port->wants_ref = args_variant(args);
    if (port->wants_ref && port_is_open(port)) endpoint_set_receiver(port->endpoint, &port->receiver);
    update_liveness(port);
    return VALUE_UNDEFINED;
}

static Value port_has_ref(Context *cx, Args args) {
    const Port *port;
    TRY(port, args_port(cx, args));
    return value_from_bool(port->endpoint && port->wants_ref);
}

/* A registered symbol cannot be in a static table, and EventTarget's is the smallest table that a port inherits from.
 */
static void add_inspector(Context *cx, UNUSED Object *prototype) {
    static const LazySpec inspect = {
        {.name = "[nodejs.util.inspect.custom]", .length = 2, .call = lazy_call}, "internal/web/ports", "inspectPort"};
    Symbol *symbol = symbol_for(cx, string_from_ascii(cx, "nodejs.util.inspect.custom"));
    if (symbol)
        object_put(cx, spec_object(cx, &event_target_spec), key_from_symbol(symbol),
                   value_from_object(native_new(cx, &inspect.native)), ATTR_HIDDEN);
}

static Value port_construct(Context *cx, UNUSED Args args) {
    return throw_coded_type_error(cx, "ERR_CONSTRUCT_CALL_INVALID", "Illegal constructor");
}

COMPUTE(make_port_constructor, value_from_object(spec_constructor(cx, &message_port_spec)))

static const PropertySpec port_properties[] = {
    COMPUTED_PROPERTY("constructor", make_port_constructor, ATTR_HIDDEN),
    ENUMERABLE_METHOD("postMessage", 1, port_post_message),
    ENUMERABLE_METHOD("start", 0, port_start),
    ENUMERABLE_METHOD("close", 0, port_close),
    ENUMERABLE_METHOD("ref", 0, port_set_ref, .variant = true),
    ENUMERABLE_METHOD("unref", 0, port_set_ref, .variant = false),
    ENUMERABLE_METHOD("hasRef", 0, port_has_ref),
    ENUMERABLE_METHOD("on", 2, listeners_on),
    ENUMERABLE_METHOD("addListener", 2, listeners_on),
    ENUMERABLE_METHOD("once", 2, listeners_on, .variant = LISTENER_ONCE),
    ENUMERABLE_METHOD("off", 2, listeners_off),
    ENUMERABLE_METHOD("removeListener", 2, listeners_off),
    LAZY_METHOD("emit", 2, "internal/web/event_target"),
    LAZY_METHOD("removeAllListeners", 1, "internal/web/event_target"),
    LAZY_METHOD("listenerCount", 1, "internal/web/event_target"),
    LAZY_METHOD("eventNames", 0, "internal/web/event_target"),
    LAZY_METHOD("setMaxListeners", 1, "internal/web/event_target"),
    LAZY_METHOD("getMaxListeners", 0, "internal/web/event_target"),
    LAZY_ACCESSOR("onmessage", "internal/web/event_handler", "getOnMessage", "setOnMessage"),
    LAZY_ACCESSOR("onmessageerror", "internal/web/event_handler", "getOnMessageError", "setOnMessageError"),
};
const ObjectSpec message_port_spec = {OBJECT_SPEC(port_properties), .parent = &event_target_spec,
                                      .constructor = CONSTRUCTOR("MessagePort", 0, port_construct),
                                      .finish = add_inspector};

/* ---- MessageChannel ---- */

Value message_channel_new(Context *cx, Object *prototype) {
    Endpoint *ends[2];
    if (!channel_new(ends)) return throw_out_of_memory(cx);
    Object *first = port_new(cx, ends[0]), *second;
    if (!first) return FAIL(VALUE_EXCEPTION, endpoint_free(ends[1]));
    TRY(second, port_new(cx, ends[1]));
    Object *channel = object_new_with_prototype(cx, prototype ? prototype : spec_object(cx, &message_channel_spec));
    object_put_named(cx, channel, "port1", value_from_object(first));
    object_put_named(cx, channel, "port2", value_from_object(second));
    return value_from_object(channel);
}

static Value channel_construct(Context *cx, Args args) {
    if (value_is_undefined(args_new_target(args)))
        return throw_coded_type_error(cx, "ERR_CONSTRUCT_CALL_REQUIRED", "Cannot call constructor without `new`");
    Object *prototype;
    TRY(prototype, spec_prototype_for(cx, args_new_target(args), &message_channel_spec));
    return message_channel_new(cx, prototype);
}

COMPUTE(make_channel_constructor, value_from_object(spec_constructor(cx, &message_channel_spec)))

static const PropertySpec channel_properties[] = {
    COMPUTED_PROPERTY("constructor", make_channel_constructor, ATTR_HIDDEN)};
const ObjectSpec message_channel_spec = {OBJECT_SPEC(channel_properties),
                                         .constructor = CONSTRUCTOR("MessageChannel", 0, channel_construct)};

/* ---- Functions of node:worker_threads, and binding('messaging') ---- */

static Value throw_not_a_port(Context *cx) {
    return throw_coded_type_error(cx, "ERR_INVALID_ARG_TYPE", "The \"port\" argument must be a MessagePort instance");
}

Value messaging_receive(Context *cx, Args args) {
    Value target = args_get(args, 0), message;
    if (value_is_object(target) && !value_as_port(target))
        TRY(target, library_call(cx, "internal/node/messaging", "portOfBroadcastChannel", ARGS(target)));
    Port *port = value_as_port(target);
    if (!port) return throw_not_a_port(cx);
    bool has_more;
    Clone *clone = port_is_open(port) ? endpoint_take(port->endpoint, &has_more) : NULL;
    if (!clone) return VALUE_UNDEFINED;
    if (has_more && port->has_listeners) receiver_notify(&port->receiver);
    TRY(message, messaging_read(cx, clone));
    Object *result = object_new(cx);
    object_add(cx, result, KEY(message), message, ATTR_ALL);
    return value_from_object(result);
}

/* moveToRealm(port, object): a port of the object's realm. With no object, it only checks the port. */
static Value messaging_move_to_realm(Context *cx, Args args) {
    const Port *port = value_as_port(args_get(args, 0));
    if (!port) return throw_not_a_port(cx);
    if (!port_is_open(port))
        return throw_coded_error(cx, "ERR_CLOSED_MESSAGE_PORT", "Cannot send data on closed MessagePort");
    if (!value_is_object(args_get(args, 1))) return VALUE_UNDEFINED;
    Transferable *endpoint = detach(cx, value_as_object(args.values[0]));
    realm_enter(cx, object_realm(value_as_object(args.values[1])));
    Value moved = endpoint->adopt(cx, endpoint);
    realm_leave(cx);
    return moved;
}

/* joinBroadcast(name): a port that reaches every other one of that name. */
static Value messaging_join_broadcast(Context *cx, Args args) {
    String *name;
    Object *o;
    CHECK(host_check_access(cx, "BroadcastChannel"));
    TRY(name, args_string(cx, args, 0, "name"));
    Endpoint *endpoint = channel_join(string_chars(name));
    if (!endpoint) return throw_out_of_memory(cx);
    TRY(o, port_new(cx, endpoint));
    Link *link = &value_as_port(value_from_object(o))->link;
    list_remove(link);
    list_push_back(&port_lists(cx)->broadcast, link);
    return value_from_object(o);
}

/* isActive(value): undefined unless it is a port. */
static Value messaging_is_active(UNUSED Context *cx, Args args) {
    const Port *port = value_as_port(args_get(args, 0));
    return port ? value_from_bool(port_is_open(port)) : VALUE_UNDEFINED;
}

static const PropertySpec messaging_natives[] = {
    METHOD("moveToRealm", 2, messaging_move_to_realm),
    METHOD("joinBroadcast", 1, messaging_join_broadcast),
    METHOD("isActive", 1, messaging_is_active),
    COMPUTED_PROPERTY("MessageChannel", make_channel_constructor, ATTR_ALL),
};

static const PropertySpec globals[] = {
    ENUMERABLE_METHOD("structuredClone", 1, messaging_structured_clone),
    COMPUTED_PROPERTY("MessagePort", make_port_constructor, ATTR_HIDDEN),
    COMPUTED_PROPERTY("MessageChannel", make_channel_constructor, ATTR_HIDDEN),
};

const Feature messaging_feature = {
    .name = "messages",
    .is_safe = true,
    .grants = GRANT_WEB,
    GLOBALS(globals),
    BINDINGS(BINDING("messaging", messaging_natives), &cloning_binding),
    SHARED_OBJECTS(&message_port_spec),
    .state_size = sizeof(PortLists),
    .open = open_lists,
    .close = close_lists,
    .prune = prune_ports,
    .can_fork = true, /* a port is refused as a wrapper */
};
