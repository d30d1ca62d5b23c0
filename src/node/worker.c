/* worker.c: the life of a worker, from its realm to its end, and of the process around the main one. */
#include "node/worker.h"

#include "base/clock.h"
#include "base/machine.h"
#include "builtins/intl/defaults.h"
#include "features/list.h"
#include "features/messaging/port.h"
#include "host/output.h"
#include "inspector/inspector.h"
#include "node/blocking.h"
#include "node/environment.h"
#include "node/inspector/server.h"
#include "node/modules/loader.h"
#include "node/serve/stop.h"
#include "node/threads/threads.h"
#include "vm/hooks/host.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

/* Other workers have half, since there may be a crowd of them, and a larger stack takes more page tables. */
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
    Ending ending = host_ending(&node->base);
    if (ending == ENDING_NO_STACK)
        fprintf(stderr, "mayfly: no stack to run on: %s\n", stack_failure_text(node->worker.task.stack_failure));
    if (ending == ENDING_OVER_CAP)
        fprintf(stderr, "mayfly: out of memory: over the cap of %zu MiB, which --max-old-space-size sets\n",
                node->worker.cx.heap.cap / MIB);
    if (ending == ENDING_MEMORY_REFUSED) fputs("mayfly: out of memory\n", stderr);
    bool is_out_of_memory = ending == ENDING_OVER_CAP || ending == ENDING_MEMORY_REFUSED;
    announce_exit(is_out_of_memory ? EXIT_OUT_OF_MEMORY : ending == ENDING_NO_STACK ? 1 : node->exit.code);
}

static Value run_entry(Context *cx, UNUSED Args args) {
    const NodeWorker *node = node_worker(cx);
    if (node->is_main && node_process.options.serves)
        return library_call(cx, "internal/node/serve/main", "main", NO_ARGS);
    if (!node->parent) return result_from_success(loader_run_main(cx, &node_process.options));
    String *entry;
    TRY(entry, string_from_chars(cx, node->birth.entry));
    return result_from_success(loader_run_entry(cx, node->birth.entry_kind, entry));
}

static bool start(Context *cx) {
    static const NativeSpec entry_spec = {.call = run_entry, .name = ""};
    const NodeWorker *node = node_worker(cx);
    CHECK_OR(false, target_begin(cx));
    CHECK_OR(false, cpu_prof_begin(cx));
    if (node->parent) CHECK_OR(false, threads_begin(cx));
    if (!node->birth.has_own_flags && (!node_process.options.has_preludes || node->base.is_sandboxed))
        return !FAILED(run_entry(cx, (Args){0}));
    return !FAILED(
        library_call(cx, "internal/node/startup", "prepare", ARGS(value_from_object(native_new(cx, &entry_spec)))));
}

static void closing(HostWorker *worker) {
    NodeWorker *node = (NodeWorker *)worker;
    cpu_prof_end(node);
    if (!node->parent) {
        finish_main(node);
        if (!node_process.options.waits_for_teardown) return;
    }
    threads_abandon_children(node);
    if (node->birth.parent_endpoint) endpoint_free(node->birth.parent_endpoint);
    clone_release(node->birth.data);
    network_policy_free(node->birth.network);
    environment_release(node->environment);
}

void node_worker_note_end(NodeWorker *node) {
    bool is_last = atomic_fetch_sub(&node_process.live_workers, 1) == 1;
    target_remove(node);
    if (node->is_main || node->parent) threads_end(node);
    if (is_last) announce_exit(0);
}

static void ended(HostWorker *worker) { node_worker_note_end((NodeWorker *)worker); }

static void destroy(HostWorker *worker) {
    NodeWorker *node = (NodeWorker *)worker;
    if (node->parent) worker_release(&node->parent->worker);
}

static bool rejection_handled(Context *cx, Promise *promise) {
    return process_emit(cx, "rejectionHandled", value_from_promise(promise));
}

/* The last place but one is for `gc_feature`. */
static const Feature *features[] = {COMMON_FEATURES, &inspector_feature NODE_FEATURES(FEATURE_ADDRESS), NULL, NULL};

static Host host = {
    .features = features,
    .has_network = true,
    .start = start,
    .next_step = exit_next_step,
    .uncaught = exit_on_uncaught,
    .rejection_handled = rejection_handled,
    .print = stdio_print,
    .is_terminal = stdio_is_terminal,
    .warn = process_warn,
    .find_module = esm_find_module,
    .hooks = {.import_dynamically = esm_import_dynamically,
              .init_import_meta = esm_init_import_meta,
              .map_place = loader_map_place},
    .closing = closing,
    .ended = ended,
    .destroy = destroy,
};

const Host *node_host(void) { return &host; }

NodeWorker *node_worker_alloc(const Host *its_host, size_t size, Chars entry, Environment *environment,
                              const WorkerLimits *limits) {
    if (!environment) return NULL;
    NodeWorker *node =
        (NodeWorker *)host_worker_new(node_process.runtime, its_host, size + chars_byte_size(entry), limits);
    if (!node) return FAIL(NULL, environment_release(environment));
    node->birth.entry = entry;
    node->birth.entry.latin1 = memcpy((char *)node + size, entry.latin1, chars_byte_size(entry));
    node->environment = environment;
    node->base.time_origin = node_process.start_time;
    list_init(&node->children);
    list_init(&node->custody.sibling);
    atomic_fetch_add(&node_process.live_workers, 1);
    return node;
}

NodeWorker *node_worker_new(NodeWorker *parent, EntryKind kind, Chars entry, Environment *environment,
                            const WorkerLimits *limits) {
    NodeWorker *node = node_worker_alloc(&host, sizeof *node, entry, environment, limits);
    if (!node) return NULL;
    node->is_main = !parent;
    if (parent) {
        node->parent = (NodeWorker *)worker_retain(&parent->worker);
        node->thread_id = atomic_fetch_add(&node_process.last_thread_id, 1) + 1;
    }
    node->birth.entry_kind = kind;
    thread_ids_add(node);
    bool has_defaults = !parent || defaults_inherit(&node->worker.cx, &parent->worker.cx);
    if (has_defaults && target_add(node)) return node;
    worker_close(&node->worker);
    worker_release(&node->worker);
    return NULL;
}

/* As Node does, since each connection takes one. */
static void allow_all_descriptors(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur == limit.rlim_max) return;
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

static bool refuse_to_start(const char *what) {
    fprintf(stderr, "mayfly: cannot start: the system has refused %s\n", what);
    return false;
}

bool node_process_init(const NodeOptions *options) {
    node_process.options = *options;
    node_process.start_time = clock_monotonic();
    if (!machine_fill_standard_streams()) return false;
    output_ignore_sigpipe();
    allow_all_descriptors();
    if (!cpu_prof_init()) return false;
    if (options->exposes_gc) features[COUNT_OF(features) - 2] = &gc_feature;
    const char *extra_ca_file = getenv("NODE_EXTRA_CA_CERTS");
    if (extra_ca_file && *extra_ca_file) host.extra_ca_file = extra_ca_file;
    defaults_follow_environment();
    host_init(&host);
    loader_init(&host);
    if (options->inspector) inspector_server_listen(options->inspector);
    node_process.runtime = runtime_new(&options->runtime);
    return node_process.runtime || refuse_to_start("memory");
}

int node_main(const NodeOptions *options) {
    if (!node_process_init(options)) return 1;
    WorkerLimits limits = {.memory = options->memory_cap, .stack_size = MAIN_STACK_SIZE, .is_vital = true};
    NodeWorker *node = node_worker_new(NULL, ENTRY_FILE, chars_from_ascii(""), environment_of_process(), &limits);
    if (!node || !inspector_server_start(node) || !worker_start(&node->worker)) {
        refuse_to_start(node ? "a thread" : "memory");
        return 1;
    }
    mutex_lock(&outcome.lock);
    while (!outcome.has_exit_code) cond_wait(&outcome.changed, &outcome.lock);
    mutex_unlock(&outcome.lock);
    serve_stop();
    mutex_lock(&outcome.lock);
    while (options->waits_for_teardown && atomic_load(&node_process.live_workers) != 0)
        cond_wait(&outcome.changed, &outcome.lock);
    mutex_unlock(&outcome.lock);
    cpu_prof_raise_signal();
    inspector_server_stop();
    worker_release(&node->worker);
    return outcome.exit_code;
}
