/* worker_threads.c: node:worker_threads, and binding('worker'), on which lib/internal/node/worker.js builds the Worker
 * class. */
#include "base/clock.h"
#include "features/messaging/port.h"
#include "node/environment.h"
#include "node/threads/internal.h"

static RealmSlot parent_port_slot, worker_data_slot, worker_setup_slot, worker_class_slot;

static void destroy_handle(void *data) { worker_release(data); }

const WrapperClass child_handle_class = {.name = "Worker", .destroy = destroy_handle};

static void detach_child(NodeWorker *child) {
    list_remove(&child->custody.sibling);
    root_remove(&child->custody.handle);
    loop_hold(&child->parent->base.loop, &child->custody.keeps_parent_alive, false);
}

void threads_abandon_children(NodeWorker *node) {
    LIST_FOR_EACH (link, &node->children) {
        NodeWorker *child = CONTAINER_OF(link, NodeWorker, custody.sibling);
        detach_child(child);
        worker_terminate(&child->worker);
    }
}

/* ---- Mail to the parent. Until the parent has ended, the handle keeps the child's memory. ---- */

static bool deliver_online(Worker *worker, Mail *mail) {
    NodeWorker *child = CONTAINER_OF(mail, NodeWorker, custody.online_mail);
    Value owner = child_handle(child)->values[HANDLE_OWNER];
    atomic_store(&child->capture.is_settled, true);
    worker_release(&child->worker);
    return !FAILED(call_method(&worker->cx, owner, key_from_ascii(&worker->cx, "emit"),
                               ARGS(value_from_ascii(&worker->cx, "online"))));
}

static void discard_online(Mail *mail) { worker_release(&CONTAINER_OF(mail, NodeWorker, custody.online_mail)->worker); }

/* Why it ended, if not by choice: the code and the message of an error. */
static Value describe_failure(Context *cx, const NodeWorker *child) {
    const char *code = "ERR_WORKER_OUT_OF_MEMORY";
    String *message;
    Ending ending = host_ending(&child->base);
    if (ending == ENDING_EXIT || ending == ENDING_TERMINATED) return VALUE_UNDEFINED;
    if (ending == ENDING_OUT_OF_CPU) {
        code = "ERR_WORKER_OUT_OF_CPU";
        message = string_from_ascii(cx, "Worker terminated due to reaching its CPU limit: resourceLimits.cpuMs");
    } else if (ending == ENDING_NO_STACK) {
        code = "ERR_WORKER_INIT_FAILED";
        message =
            string_format(cx, "Worker could not get a stack: %s", stack_failure_text(child->worker.task.stack_failure));
    } else {
        message = string_format(cx, "Worker terminated due to reaching memory limit: %s",
                                ending == ENDING_OVER_CAP ? "JS heap out of memory" : "the system has refused memory");
    }
    return value_from_array(
        array_from_values(cx, (Value[]){value_from_ascii(cx, code), value_from_string(message)}, 2));
}

static bool report_exit(Context *cx, NodeWorker *child) {
    const Wrapper *handle = child_handle(child);
    Value owner = handle->values[HANDLE_OWNER], error = VALUE_UNDEFINED;
    detach_child(child);
    if (child->exit.error) {
        error = clone_read(cx, child->exit.error, NULL);
        if (FAILED(error)) CHECK_OR(false, error_catch(cx, &error));
    }
    Value code = value_from_int(child->worker.cx.stop_reason == STOP_EXIT ? child->exit.code : 1),
          failure = describe_failure(cx, child);
    if (child->exit.error || !value_is_undefined(failure))
        CHECK_OR(false, loop_settle(cx, !FAILED(library_call(cx, "internal/node/worker", "onError",
                                                             ARGS(owner, error, failure)))));
    return !FAILED(library_call(cx, "internal/node/worker", "onExit", ARGS(owner, code)));
}

static void discard_exit(Mail *mail) {
    NodeWorker *child = CONTAINER_OF(mail, NodeWorker, custody.exit_mail);
    clone_release(child->exit.error);
    worker_release(&child->worker);
}

static bool deliver_exit(Worker *worker, Mail *mail) {
    NodeWorker *child = CONTAINER_OF(mail, NodeWorker, custody.exit_mail);
    bool is_attached = child_is_attached(child);
    Maybe is_flushed =
        is_attached ? port_flush(&worker->cx, value_as_object(child_handle(child)->values[HANDLE_PORT])) : MAYBE_YES;
    /* The rest of its messages come first, and in later rounds, so that they starve nothing. */
    if (is_flushed == MAYBE_NO) return worker_post(worker, mail);
    bool goes_on = is_flushed == MAYBE_YES && (!is_attached || report_exit(&worker->cx, child));
    discard_exit(mail);
    return goes_on;
}

void threads_end(NodeWorker *node) {
    thread_ids_remove(node);
    if (!node->parent) return;
    node->custody.exit_mail = (Mail){.deliver = deliver_exit, .discard = discard_exit};
    worker_retain(&node->worker);
    worker_post(&node->parent->worker, &node->custody.exit_mail);
}

static void take_network(Context *cx, Birthright *birth) {
    static const LazySpec ask = {{.call = lazy_call, .name = "fetch"}, "internal/node/network_grant", "askParent"};
    network_grant(cx, birth->network,
                  birth->asks_parent ? value_from_object(native_new(cx, &ask.native)) : VALUE_UNDEFINED);
    birth->network = NULL;
}

bool threads_begin(Context *cx) {
    NodeWorker *node = node_worker(cx);
    node->custody.online_mail = (Mail){.deliver = deliver_online, .discard = discard_online};
    worker_retain(&node->worker);
    worker_post(&node->parent->worker, &node->custody.online_mail);

    if (node->birth.network) take_network(cx, &node->birth);
    Endpoint *endpoint = node->birth.parent_endpoint;
    Object *port;
    node->birth.parent_endpoint = NULL;
    TRY_OR(false, port, port_new(cx, endpoint));
    slot_set(cx, &parent_port_slot, value_from_object(port));
    if (!node->birth.data) return true;
    Clone *clone = node->birth.data;
    Value data;
    node->birth.data = NULL;
    TRY_OR(false, data, messaging_read(cx, clone));
    if (node->birth.has_setup) {
        slot_set(cx, &worker_setup_slot, data);
        TRY_OR(false, data, value_get(cx, data, key_from_ascii(cx, "workerData")));
    }
    slot_set(cx, &worker_data_slot, data);
    return true;
}

/* ---- Starting a child ---- */

enum {
    SPAWN_OWNER,
    SPAWN_ENTRY,
    SPAWN_FLAGS,
    SPAWN_DATA,
    SPAWN_TRANSFERS,
    SPAWN_ENV,
    SPAWN_MEMORY,
    SPAWN_CPU,
    SPAWN_STACK,
    SPAWN_ORIGINS
};

/* lib/internal/node/worker.js has the same. The lowest two bits are the EntryKind. */
typedef enum {
    SPAWN_KIND_MASK = 3,
    SPAWN_HAS_SETUP = 1 << 2,
    SPAWN_SANDBOX = 1 << 3,
    SPAWN_SHARES_ENV = 1 << 4,
    SPAWN_TRACKS_FILES = 1 << 5,
    SPAWN_CAPTURES_STDOUT = 1 << 6,
    SPAWN_CAPTURES_STDERR = 1 << 7,
    SPAWN_REACHES_PUBLIC = 1 << 8,
    SPAWN_ASKS_PARENT = 1 << 9,
    SPAWN_HAS_FLAGS = 1 << 10,
} SpawnFlag;

#define SANDBOX_CAP (128 * MIB)

/* 0 if it was not given, and UINT64_MAX if it is infinite. A limit of 0 is the least there can be. */
static uint64_t args_limit(Args args, uint32_t index, uint64_t unit) {
    const double largest = 1e18;
    Value limit = args_get(args, index);
    if (!value_is_number(limit)) return 0;
    double scaled = value_as_number(limit) * (double)unit;
    return scaled < largest ? (uint64_t)MAX(scaled, 1) : UINT64_MAX;
}

static WorkerLimits args_limits(Args args, SpawnFlag flags) {
    uint64_t memory = args_limit(args, SPAWN_MEMORY, MIB), cpu = args_limit(args, SPAWN_CPU, NS_PER_MS);
    return (WorkerLimits){.memory = memory == 0 && (flags & SPAWN_SANDBOX) ? SANDBOX_CAP : memory,
                          .cpu = cpu == UINT64_MAX ? 0 : cpu,
                          .stack_size = args_limit(args, SPAWN_STACK, MIB)};
}

static NodeWorker *child_new(Context *cx, Args args, String *entry, SpawnFlag flags) {
    NodeWorker *parent = node_worker(cx);
    /* Each child of the main worker is a tenant, which gains nothing by starting more. */
    if (parent->parent && !cx->task->group && !task_found_group(cx->task)) return FAIL(NULL, throw_out_of_memory(cx));
    Value variables = args_get(args, SPAWN_ENV);
    Environment *environment = value_is_object(variables) || (flags & SPAWN_SANDBOX) ? environment_new_empty()
                               : flags & SPAWN_SHARES_ENV ? environment_retain(parent->environment)
                                                          : environment_copy(parent->environment);
    if (environment && value_is_kind(variables, KIND_ARRAY) &&
        !environment_fill(cx, environment, value_as_array(variables)))
        return FAIL(NULL, environment_release(environment));
    WorkerLimits limits = args_limits(args, flags);
    limits.group = cx->task->group;
    NodeWorker *child =
        node_worker_new(parent, (EntryKind)(flags & SPAWN_KIND_MASK), string_chars(entry), environment, &limits);
    if (!child) return FAIL(NULL, throw_out_of_memory(cx));
    if (value_is_object(variables) && !environment_choose_defaults(&child->worker.cx, environment)) {
        worker_close(&child->worker);
        worker_release(&child->worker);
        return FAIL(NULL, throw_out_of_memory(cx));
    }
    child->birth.has_own_flags = flags & SPAWN_HAS_FLAGS;
    child->birth.has_setup = flags & SPAWN_HAS_SETUP;
    child->base.is_sandboxed = flags & SPAWN_SANDBOX;
    child->birth.tracks_files = flags & SPAWN_TRACKS_FILES;
    atomic_init(&child->capture.is_on[STREAM_STDOUT], flags & SPAWN_CAPTURES_STDOUT);
    atomic_init(&child->capture.is_on[STREAM_STDERR], flags & SPAWN_CAPTURES_STDERR);
    return child;
}

static bool give_network(Context *cx, NodeWorker *child, Value origins, SpawnFlag flags) {
    if (value_is_undefined(origins)) return true;
    NetworkPolicy *policy = child->birth.network = MEM_NEW(NetworkPolicy);
    if (!policy) return FAIL(false, throw_out_of_memory(cx));
    policy->allows_public = flags & SPAWN_REACHES_PUBLIC;
    child->birth.asks_parent = flags & SPAWN_ASKS_PARENT;
    Array *list;
    TRY_OR(false, list, list_from_array_like(cx, origins));
    for (uint32_t i = 0; i < list->length; i++) {
        String *origin = value_to_string(cx, array_at(list, i));
        const char *text = origin ? string_to_utf8(cx, origin, NULL) : NULL;
        if (!text || !network_policy_add(cx, policy, text)) return false;
    }
    return true;
}

static Wrapper *start_child(Context *cx, NodeWorker *child, Value owner) {
    Endpoint *ends[2];
    if (!channel_new(ends)) return FAIL(NULL, throw_out_of_memory(cx));
    child->birth.parent_endpoint = ends[1];
    Object *port;
    Wrapper *handle;
    TRY_OR(NULL, port, port_new(cx, ends[0]));
    port_make_silent(port);
    TRY_OR(NULL, handle, wrapper_new(cx, &child_handle_class, NULL, child));
    worker_retain(&child->worker);
    handle->values[HANDLE_OWNER] = owner;
    STORE(cx, handle, values[HANDLE_PORT], value_from_object(port));
    wrapper_set_external_size(cx, handle, sizeof *child + chars_byte_size(child->birth.entry));
    object_put_named(cx, &handle->object, "port", value_from_object(port));
    object_put_named(cx, &handle->object, "threadId", value_from_int64(child->thread_id));
    if (!worker_start(&child->worker))
        return FAIL(NULL, throw_coded_error(cx, "ERR_WORKER_INIT_FAILED",
                                            "Worker initialization failure: the system has refused a thread"));
    root_add(cx, &child->custody.handle, value_from_object(&handle->object));
    list_push_back(&child->parent->children, &child->custody.sibling);
    loop_hold(&child->parent->base.loop, &child->custody.keeps_parent_alive, true);
    return handle;
}

/* spawn(), with the arguments listed above: returns a handle, which has `port` and `threadId`. */
static Value worker_spawn(Context *cx, Args args) {
    String *entry;
    Clone *data = NULL;
    CHECK(host_check_access(cx, "child workers"));
    TRY(entry, args_string(cx, args, SPAWN_ENTRY, "filename"));
    if (!value_is_undefined(args_get(args, SPAWN_DATA)) || !value_is_undefined(args_get(args, SPAWN_TRANSFERS)))
        TRY(data, messaging_write(cx, args_get(args, SPAWN_DATA), args_get(args, SPAWN_TRANSFERS)));
    SpawnFlag flags = (SpawnFlag)value_as_int(args_get(args, SPAWN_FLAGS));
    NodeWorker *child = child_new(cx, args, entry, flags);
    if (!child) return FAIL(VALUE_EXCEPTION, clone_release(data));
    child->birth.data = data;
    Wrapper *handle = give_network(cx, child, args_get(args, SPAWN_ORIGINS), flags)
                          ? start_child(cx, child, args_get(args, SPAWN_OWNER))
                          : NULL;
    if (!handle) worker_close(&child->worker);
    worker_release(&child->worker);
    return result_from_object((Object *)handle);
}

/* ---- Working with a handle ---- */

static Value worker_stop(UNUSED Context *cx, Args args) {
    worker_terminate(&args_child(args)->worker);
    return VALUE_UNDEFINED;
}

/* setRef(handle, keepsAlive) */
static Value worker_set_ref(Context *cx, Args args) {
    NodeWorker *child = args_child(args);
    if (child_is_attached(child))
        loop_hold(&host_worker(cx)->loop, &child->custody.keeps_parent_alive, value_is_truthy(args_get(args, 1)));
    return VALUE_UNDEFINED;
}

/* usage(handle): [milliseconds of CPU, bytes charged]. */
static Value worker_usage(Context *cx, Args args) {
    const Worker *child = &args_child(args)->worker;
    HeapUsage heap = heap_usage(&child->cx.heap);
    const Value parts[] = {value_from_number((double)task_cpu_time(&child->task) / NS_PER_MS),
                           value_from_number((double)(heap.used + heap.external))};
    return value_from_array(array_from_values(cx, parts, COUNT_OF(parts)));
}

/* ---- For a child ---- */

/* setError(description): what the parent's 'error' event is made from. */
static Value worker_set_error(Context *cx, Args args) {
    Clone *error;
    TRY(error, messaging_write(cx, args_get(args, 0), VALUE_UNDEFINED));
    if (node_worker(cx)->exit.error)
        clone_release(error);
    else
        node_worker(cx)->exit.error = error;
    return VALUE_UNDEFINED;
}

/* ---- The tables ---- */

static Value mark_as_uncloneable(Context *cx, Args args) {
    return result_from_success(!value_is_object(args_get(args, 0)) ||
                               clone_forbid_copy(cx, value_as_object(args.values[0])));
}
static Value mark_as_untransferable(Context *cx, Args args) {
    return result_from_success(!value_is_object(args_get(args, 0)) ||
                               clone_forbid_transfer(cx, value_as_object(args.values[0])));
}
static Value is_marked_as_untransferable(Context *cx, Args args) {
    return value_from_bool(value_is_object(args_get(args, 0)) &&
                           clone_is_transfer_forbidden(cx, value_as_object(args.values[0])));
}

static Value worker_construct(Context *cx, Args args) {
    if (value_is_undefined(args_new_target(args)))
        return throw_type_error(cx, "Class constructor Worker cannot be invoked without 'new'");
    Value exports, implementation, new_target = args_new_target(args);
    TRY(exports, library_require(cx, "internal/node/worker"));
    TRY(implementation, value_get(cx, exports, key_from_ascii(cx, "Worker")));
    if (value_as_object(new_target) == &args_callee(args)->object) new_target = implementation;
    return call_constructor(cx, implementation, new_target, args.count, args.values);
}

/* One file often serves as both parent and child, and names Worker in each. So scripts get this stand-in for the class
 * in lib/, which is loaded only once it is constructed or its prototype is read. */
static Value make_worker_class(Context *cx, UNUSED const PropertySpec *spec) {
    static const NativeSpec constructor = {
        .call = worker_construct, .name = "Worker", .length = 1, .is_constructor = true};
    static const LazySpec prototype = {
        {.call = lazy_get, .name = "get prototype"}, "internal/node/worker", "prototype"};
    if (!value_is_undefined(slot_get(cx, &worker_class_slot))) return slot_get(cx, &worker_class_slot);
    Object *function = native_new(cx, &constructor);
    function_reify(cx, function);
    object_add(cx, function, KEY(prototype),
               value_from_internal(&accessor_new(cx, native_new(cx, &prototype.native), NULL)->cell),
               ATTR_ACCESSOR | ATTR_CONFIGURABLE);
    slot_set(cx, &worker_class_slot, value_from_object(function));
    return value_from_object(function);
}

COMPUTE(make_is_main, value_from_bool(node_is_main(cx)))
COMPUTE(make_false, VALUE_FALSE)
COMPUTE(make_thread_id, value_from_int64(node_worker(cx)->thread_id))
COMPUTE(make_parent_port, !node_worker(cx)->parent ? VALUE_NULL : slot_get(cx, &parent_port_slot))
COMPUTE(make_worker_data, !node_worker(cx)->parent ? VALUE_NULL : slot_get(cx, &worker_data_slot))
COMPUTE(make_setup, slot_get(cx, &worker_setup_slot))
COMPUTE(make_message_port, value_from_object(spec_constructor(cx, &message_port_spec)))
COMPUTE(make_message_channel, value_from_object(spec_constructor(cx, &message_channel_spec)))

static const PropertySpec module_properties[] = {
    COMPUTED_PROPERTY("isMainThread", make_is_main, ATTR_ALL),
    COMPUTED_PROPERTY("isInternalThread", make_false, ATTR_ALL),
    COMPUTED_PROPERTY("threadId", make_thread_id, ATTR_ALL),
    COMPUTED_PROPERTY("parentPort", make_parent_port, ATTR_ALL),
    COMPUTED_PROPERTY("workerData", make_worker_data, ATTR_ALL),
    COMPUTED_PROPERTY("MessagePort", make_message_port, ATTR_ALL),
    COMPUTED_PROPERTY("MessageChannel", make_message_channel, ATTR_ALL),
    ENUMERABLE_METHOD("receiveMessageOnPort", 1, messaging_receive),
    ENUMERABLE_METHOD("markAsUncloneable", 1, mark_as_uncloneable),
    ENUMERABLE_METHOD("markAsUntransferable", 1, mark_as_untransferable),
    ENUMERABLE_METHOD("isMarkedAsUntransferable", 1, is_marked_as_untransferable),
    LAZY_METHOD("moveMessagePortToContext", 2, "internal/node/messaging"),
    LAZY_METHOD("postMessageToThread", 4, "internal/node/messaging"),
    LAZY_METHOD("getEnvironmentData", 1, "internal/node/worker_setup"),
    LAZY_METHOD("setEnvironmentData", 2, "internal/node/worker_setup"),
    LAZY_VALUE("threadName", "internal/node/worker_setup", ATTR_ENUMERABLE),
    LAZY_VALUE("resourceLimits", "internal/node/worker_setup", ATTR_ENUMERABLE),
    LAZY_VALUE("SHARE_ENV", "internal/node/worker_setup", ATTR_ENUMERABLE),
    LAZY_VALUE("BroadcastChannel", "internal/node/messaging", ATTR_ENUMERABLE),
    COMPUTED_PROPERTY("Worker", make_worker_class, ATTR_ALL),
};
static const ObjectSpec worker_threads_spec = {OBJECT_SPEC(module_properties)};

static const PropertySpec worker_natives[] = {
    METHOD("spawn", 9, worker_spawn),
    METHOD("stop", 1, worker_stop),
    METHOD("setRef", 2, worker_set_ref),
    METHOD("capture", 2, worker_capture),
    METHOD("outputRead", 2, worker_output_read),
    METHOD("usage", 1, worker_usage),
    METHOD("setError", 1, worker_set_error),
    METHOD("sendDirect", 3, worker_send_direct),
    COMPUTED_PROPERTY("setup", make_setup, ATTR_ALL),
    COMPUTED_PROPERTY("standIn", make_worker_class, ATTR_ALL),
};

static const PropertySpec globals[] = {LAZY_VALUE("BroadcastChannel", "internal/node/messaging", ATTR_NONE)};

const Feature threads_feature = {
    .name = "child workers",
    .is_safe = true,
    GLOBALS(globals),
    MODULES({"worker_threads", &worker_threads_spec}),
    BINDINGS(BINDING("worker", worker_natives)),
    SHARED_OBJECTS(&worker_threads_spec),
};
