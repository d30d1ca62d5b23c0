/* worker.c: the life of a worker, from its realm to its end, and of the process around the main one. */
#include "node/worker.h"

#include "base/clock.h"
#include "base/machine.h"
#include "host/output.h"
#include "inspector/inspector.h"
#include "node/blocking.h"
#include "node/environment.h"
#include "node/inspector/server.h"
#include "node/modules/loader.h"
#include "node/threads/port.h"
#include "node/threads/threads.h"
#include "vm/hooks/host.h"

#include <stdio.h>

/* Enough to recurse through built-ins as deeply as Node does. Other workers have less, since there may be a crowd of
 * them, and a larger stack takes a second page table. */
#define MAIN_STACK_SIZE (4 * MIB)

NodeProcess node_process;

/* The process's first thread sleeps on this. */
static struct {
    Mutex lock;
    Cond changed;
    bool has_exit_code;
    int exit_code;
} outcome;

static void announce_exit(int exit_code) {
    mutex_lock(&outcome.lock);
    if (!outcome.has_exit_code) outcome.exit_code = exit_code;
    outcome.has_exit_code = true;
    cond_signal(&outcome.changed);
    mutex_unlock(&outcome.lock);
}

static void finish_main(NodeWorker *node) {
    enum { EXIT_OUT_OF_MEMORY = 134 };
    if (node->worker.task.stack_failure) {
        fprintf(stderr, "mayfly: no stack to run on: %s\n", stack_failure_text(node->worker.task.stack_failure));
        announce_exit(1);
    } else if (node->worker.cx.stop_reason == STOP_OUT_OF_MEMORY) {
        bool is_over_cap = heap_usage(&node->worker.cx.heap).last_failure == HEAP_FAILURE_CAP;
        if (is_over_cap)
            fprintf(stderr, "mayfly: out of memory: over the cap of %zu MiB, which --max-old-space-size sets\n",
                    node->worker.cx.heap.cap / MIB);
        else
            fputs("mayfly: out of memory\n", stderr);
        announce_exit(EXIT_OUT_OF_MEMORY);
    } else {
        announce_exit(node->exit_code);
    }
}

static bool start(Context *cx) {
    NodeWorker *node = node_worker(cx);
    CHECK_OR(false, target_begin(cx));
    CHECK_OR(false, cpu_prof_begin(cx));
    if (!node->parent) return loader_run_main(cx, &node_process.options);
    CHECK_OR(false, threads_begin(cx));
    String *entry;
    TRY_OR(false, entry, string_from_chars(cx, node->entry));
    return loader_run_entry(cx, node->entry_kind, entry);
}

static bool run(Worker *worker) {
    Context *cx = &worker->cx;
    bool is_new = !value_is_internal(worker->realm.value);
    if (is_new) worker_set_realm(worker, realm_new(cx, (RealmOptions){.global_layout = node_process.global_layout}));
    realm_enter(cx, worker_realm(worker));
    bool goes_on = (!is_new || loop_settle(cx, start(cx))) && loop_run(cx);
    realm_leave(cx);
    return goes_on;
}

static void closing(Worker *worker) {
    NodeWorker *node = (NodeWorker *)worker;
    cpu_prof_end(node);
    if (!node->parent) {
        finish_main(node);
        if (!node_process.options.waits_for_teardown) return;
    }
    timers_close(&node->loop);
    threads_abandon_children(node);
    ports_free_abandoned(node);
    stdio_close(node);
    if (node->parent_endpoint) endpoint_free(node->parent_endpoint);
    clone_release(node->data);
    open_files_close(node);
    environment_release(node->environment);
}

static void ended(Worker *worker) {
    NodeWorker *node = (NodeWorker *)worker;
    bool is_last = atomic_fetch_sub(&node_process.live_workers, 1) == 1;
    target_remove(node);
    threads_end(node);
    if (is_last) announce_exit(0);
}

static void destroy(Worker *worker) {
    NodeWorker *node = (NodeWorker *)worker;
    if (node->parent) worker_release(&node->parent->worker);
}

static LoopState *loop_state(Context *cx) { return &node_worker(cx)->loop; }
static uint64_t time_origin(UNUSED Context *cx) { return node_process.start_time; }

#define NODE_OBJECT_SPEC(ID, name) [NODE_##ID] = &node_##name##_spec,
static const NamedBinding bindings[] = {WEB_BINDINGS(NODE_BINDING_ENTRY) INSPECTOR_BINDINGS(NODE_BINDING_ENTRY)
                                            NODE_BINDINGS(NODE_BINDING_ENTRY)};
static const NativeModule modules[] = {
    {"worker_threads", NODE_WORKER_THREADS}, {"process", NODE_PROCESS}, {"console", NODE_CONSOLE}};
static const StaticLayout *layouts[MAX_OBJECT_COUNT];
static const WebHost host = {
    .hooks = {.track_rejection = loop_track_rejection,
              .import_dynamically = esm_import_dynamically,
              .init_import_meta = esm_init_import_meta},
    .bindings = bindings,
    .binding_count = COUNT_OF(bindings),
    .modules = modules,
    .module_count = COUNT_OF(modules),
    .objects = {WEB_OBJECT_SPECS NODE_OBJECTS(NODE_OBJECT_SPEC)},
    .layouts = layouts,
    .clone = &port_clone_host,
    .time_origin = time_origin,
    .loop = loop_state,
    .settle = loop_settle,
    .report_uncaught = loop_report,
    .prints_plainly = stdio_prints_plainly,
    .print = stdio_print,
    .check_access = node_check_access,
    .listeners_changed = port_listeners_changed,
    .finish_event_target = port_add_inspector,
};
static const WorkerClient client = {
    .hooks = &host.hooks, .run = run, .closing = closing, .ended = ended, .destroy = destroy};

NodeWorker *node_worker_new(NodeWorker *parent, EntryKind kind, Chars entry, Environment *environment,
                            const WorkerLimits *limits) {
    if (!environment) return NULL;
    NodeWorker *node =
        (NodeWorker *)worker_new(node_process.runtime, &client, sizeof *node + chars_byte_size(entry), limits);
    if (!node) return FAIL(NULL, environment_release(environment));
    if (parent) {
        node->parent = (NodeWorker *)worker_retain(&parent->worker);
        node->thread_id = atomic_fetch_add(&node_process.last_thread_id, 1) + 1;
    }
    node->entry_kind = kind;
    node->entry = entry;
    node->entry.latin1 = memcpy(node + 1, entry.latin1, chars_byte_size(entry));
    node->environment = environment;
    timers_open(&node->loop, &node->worker);
    list_init(&node->children);
    list_init(&node->broadcast_ports);
    list_init(&node->abandoned_ports);
    list_init(&node->sibling);
    atomic_fetch_add(&node_process.live_workers, 1);
    thread_ids_add(node);
    if (target_add(node)) return node;
    worker_close(&node->worker);
    worker_release(&node->worker);
    return NULL;
}

int node_main(const NodeOptions *options) {
    node_process.options = *options;
    node_process.start_time = clock_monotonic();
    if (!machine_fill_standard_streams()) return 1;
    output_ignore_sigpipe();
    if (!cpu_prof_init()) return 1;
    engine_init();
    node_objects_init(&host);
    loader_init(&host);
    node_process.global_layout = globals_layout_new(options->exposes_gc);
    if (options->inspector) inspector_server_listen(options->inspector);
    node_process.runtime = runtime_new(&options->runtime);
    WorkerLimits limits = {.memory = options->memory_cap, .stack_size = MAIN_STACK_SIZE, .is_vital = true};
    NodeWorker *node = node_process.runtime
                           ? node_worker_new(NULL, ENTRY_FILE, chars_from_ascii(""), environment_of_process(), &limits)
                           : NULL;
    if (!node || !inspector_server_start(node) || !worker_start(&node->worker)) {
        fprintf(stderr, "mayfly: cannot start: the system has refused %s\n", node ? "a thread" : "memory");
        return 1;
    }
    mutex_lock(&outcome.lock);
    while (!outcome.has_exit_code || (options->waits_for_teardown && atomic_load(&node_process.live_workers) != 0))
        cond_wait(&outcome.changed, &outcome.lock);
    mutex_unlock(&outcome.lock);
    inspector_server_stop();
    worker_release(&node->worker);
    return outcome.exit_code;
}
