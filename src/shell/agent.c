/* agent.c: test262's $262.agent, in which each agent is a worker, and $262.detachArrayBuffer.
 * An agent runs until it fails or its parent's run ends, and keeps a reference to the parent until then. */
#include "shell/shell.h"

#include "base/clock.h"
#include "base/memory.h"
#include "builtins/builtin.h"
#include "vm/object/buffer.h"
#include "vm/worker/interrupt.h"

typedef struct Agent {
    Shell shell;
    Shell *parent;
    struct Agent *next; /* the parent's alone */
    Root receiver;      /* of broadcasts */
    atomic_bool has_started;
    size_t source_size;
    char source[];
} Agent;

typedef struct Report {
    Link link;
    size_t size;
    char text[];
} Report;

typedef struct Broadcast {
    Mail mail;
    Shell *sender;
    BufferStore *store;
    uint64_t bits; /* of the number that goes with it */
    bool is_bigint;
} Broadcast;

static char *utf8_from_value(Context *cx, Value v, size_t *size) {
    String *text = value_to_string(cx, v);
    return text ? string_to_utf8(cx, text, size) : NULL;
}

/* ---- An agent's life ---- */

static bool agent_begin(Context *cx) {
    Agent *agent = (Agent *)context_worker(cx);
    root_add(cx, &agent->receiver, VALUE_UNDEFINED);
    shell_begin(cx);
    atomic_store(&agent->has_started, true);
    worker_wake(&agent->parent->worker);
    String *source = string_from_utf8(cx, agent->source, agent->source_size);
    return source && !FAILED(shell_run_text(cx, source, ATOM(empty)));
}

static void agent_ended(HostWorker *worker) {
    Worker *parent = &((Agent *)worker)->parent->worker;
    worker_wake(parent);
    worker_release(parent);
}

Host agent_host = {.start = agent_begin,
                   .next_step = shell_next_step,
                   .uncaught = shell_uncaught,
                   .find_module = shell_find_module,
                   .ended = agent_ended};

static Agent *this_agent(Context *cx) {
    if (host_of(cx) == &agent_host) return (Agent *)context_worker(cx);
    return FAIL(NULL, throw_type_error(cx, "Only an agent can do this"));
}

static Value agent_start(Context *cx, Args args) {
    Shell *parent = context_shell(cx);
    if (host_of(cx) == &agent_host) return throw_type_error(cx, "An agent cannot start another");
    char *source;
    size_t size;
    TRY(source, utf8_from_value(cx, args_get(args, 0), &size));
    Agent *agent = (Agent *)host_worker_new(cx->runtime, &agent_host, sizeof *agent + size, NULL);
    if (!agent) return throw_out_of_memory(cx);
    agent->shell.errors = parent->errors;
    agent->shell.awaits_mail = true;
    agent->parent = (Shell *)worker_retain(&parent->worker);
    agent->source_size = size;
    memcpy(agent->source, source, size);
    agent->next = parent->agents;
    parent->agents = agent;
    if (!worker_start(&agent->shell.worker)) worker_close(&agent->shell.worker);
    while (!atomic_load(&agent->has_started)) {
        if (atomic_load(&agent->shell.worker.has_ended)) return throw_range_error(cx, "The agent could not be started");
        CHECK(context_park(cx, NO_DEADLINE));
    }
    return VALUE_UNDEFINED;
}

void shell_end_agents(Shell *shell) {
    for (Agent *agent = shell->agents; agent; agent = agent->next) worker_terminate(&agent->shell.worker);
    while (shell->agents) {
        Worker *worker = &shell->agents->shell.worker;
        while (!atomic_load(&worker->has_ended)) task_park(&shell->worker.task, NO_DEADLINE);
        shell->agents = shell->agents->next;
        worker_release(worker);
    }
    for (Link *link; (link = list_pop_front(&shell->reports));) mem_free(CONTAINER_OF(link, Report, link));
}

/* ---- Broadcasts ---- */

static void broadcast_finish(Mail *mail) {
    Broadcast *broadcast = (Broadcast *)mail;
    atomic_fetch_sub(&broadcast->sender->unread_broadcasts, 1);
    worker_wake(&broadcast->sender->worker);
    buffer_store_release(broadcast->store);
    mem_free(broadcast);
}

static bool broadcast_deliver(Worker *worker, Mail *mail) {
    Context *cx = &worker->cx;
    const Broadcast *broadcast = (Broadcast *)mail;
    Value receiver = ((Agent *)worker)->receiver.value;
    Value number = element_to_value(cx, broadcast->is_bigint ? ELEMENT_BIGINT64 : ELEMENT_INT32, broadcast->bits);
    ArrayBuffer *buffer = array_buffer_from_store(cx, broadcast->store);
    broadcast_finish(mail);
    if (!buffer || value_is_undefined(receiver)) return buffer != NULL;
    return !FAILED(call_function(cx, receiver, VALUE_UNDEFINED, ARGS(value_from_object(&buffer->object), number)));
}

static Value agent_broadcast(Context *cx, Args args) {
    Shell *shell = context_shell(cx);
    if (!value_is_kind(args_get(args, 0), KIND_SHARED_ARRAY_BUFFER))
        return throw_type_error(cx, "%V is not a SharedArrayBuffer", args_get(args, 0));
    Broadcast model = {.mail = {.deliver = broadcast_deliver, .discard = broadcast_finish},
                       .sender = shell,
                       .store = value_as_buffer(args.values[0])->store,
                       .is_bigint = value_is_bigint(args_get(args, 1))};
    CHECK(element_from_value(cx, model.is_bigint ? ELEMENT_BIGINT64 : ELEMENT_INT32, args_get(args, 1), &model.bits));
    for (Agent *agent = shell->agents; agent; agent = agent->next) {
        Broadcast *broadcast = MEM_NEW(Broadcast);
        if (!broadcast) return throw_out_of_memory(cx);
        *broadcast = model;
        buffer_store_retain(model.store);
        atomic_fetch_add(&shell->unread_broadcasts, 1);
        worker_post(&agent->shell.worker, &broadcast->mail);
    }
    while (atomic_load(&shell->unread_broadcasts) > 0) CHECK(context_park(cx, NO_DEADLINE));
    return VALUE_UNDEFINED;
}

static Value agent_receive_broadcast(Context *cx, Args args) {
    Agent *agent;
    TRY(agent, this_agent(cx));
    CHECK(require_callable(cx, args_get(args, 0)));
    agent->receiver.value = args.values[0];
    return VALUE_UNDEFINED;
}

/* ---- Reports, and the rest ---- */

static Value agent_report(Context *cx, Args args) {
    Agent *agent;
    char *text;
    size_t size;
    TRY(agent, this_agent(cx));
    TRY(text, utf8_from_value(cx, args_get(args, 0), &size));
    Report *report = mem_alloc(sizeof *report + size);
    if (!report) return throw_out_of_memory(cx);
    report->size = size;
    memcpy(report->text, text, size);
    mutex_lock(&agent->parent->reports_lock);
    list_push_back(&agent->parent->reports, &report->link);
    mutex_unlock(&agent->parent->reports_lock);
    return VALUE_UNDEFINED;
}

static Value agent_get_report(Context *cx, UNUSED Args args) {
    Shell *shell = context_shell(cx);
    mutex_lock(&shell->reports_lock);
    Link *link = list_pop_front(&shell->reports);
    mutex_unlock(&shell->reports_lock);
    if (!link) return VALUE_NULL;
    Report *report = CONTAINER_OF(link, Report, link);
    String *text = string_from_utf8(cx, report->text, report->size);
    mem_free(report);
    return result_from_string(text);
}

static Value agent_leaving(Context *cx, UNUSED Args args) {
    context_shell(cx)->awaits_mail = false;
    return VALUE_UNDEFINED;
}

static Value agent_sleep(Context *cx, Args args) {
    int32_t milliseconds;
    CHECK(value_to_int32(cx, args_get(args, 0), &milliseconds));
    return result_from_success(context_sleep(cx, (uint64_t)MAX(milliseconds, 0) * NS_PER_MS));
}

static const PropertySpec agent_properties[] = {
    METHOD("start", 1, agent_start),
    METHOD("broadcast", 2, agent_broadcast),
    METHOD("receiveBroadcast", 1, agent_receive_broadcast),
    METHOD("report", 1, agent_report),
    METHOD("getReport", 0, agent_get_report),
    METHOD("leaving", 0, agent_leaving),
    METHOD("sleep", 1, agent_sleep),
    METHOD("monotonicNow", 0, shell_now),
};

Value shell_make_agent(Context *cx, UNUSED const PropertySpec *spec) {
    return shell_make_object(cx, agent_properties, COUNT_OF(agent_properties));
}

Value shell_detach_array_buffer(Context *cx, Args args) {
    if (!value_is_kind(args_get(args, 0), KIND_ARRAY_BUFFER))
        return throw_type_error(cx, "%V is not an ArrayBuffer", args_get(args, 0));
    array_buffer_detach(cx, value_as_buffer(args.values[0]));
    return VALUE_NULL;
}
