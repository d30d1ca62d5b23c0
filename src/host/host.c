/* host.c: the life of a worker that has an event loop, from its realm to its end. */
#include "host/host.h"

#include "base/clock.h"
#include "base/memory.h"
#include "host/calls.h"
#include "host/library.h"
#include "host/template.h"
#include "jit/tiers.h"

bool host_run_turn(Worker *worker) {
    Context *cx = &worker->cx;
    const Host *host = host_of(cx);
    bool is_new = !worker_realm(worker);
    if (is_new && host_worker(cx)->origin) {
        CHECK_OR(false, host_become_fork(host_worker(cx)));
    } else if (is_new) {
        RealmOptions options = {.global_layout = host->grants_on_request ? NULL : host->global_layout};
        worker_set_realm(worker, realm_new(cx, options));
    }
    realm_enter(cx, worker_realm(worker));
    bool goes_on = (!is_new || !host->start || loop_settle(cx, host->start(cx))) && loop_run(cx);
    realm_leave(cx);
    return goes_on;
}

static void closing(Worker *base) {
    HostWorker *worker = (HostWorker *)base;
    calls_close(worker);
    if (worker->host->closing) worker->host->closing(worker);
    features_close(worker);
    loop_close(worker);
}

static void ended(Worker *base) {
    HostWorker *worker = (HostWorker *)base;
    features_free(worker);
    host_template_release(worker->origin);
    worker->origin = NULL;
    if (worker->host->ended) worker->host->ended(worker);
}

static void running_out(Context *cx) { host_worker(cx)->last_stack = host_describe_stack(cx); }

static void destroy(Worker *base) {
    HostWorker *worker = (HostWorker *)base;
    if (worker->host->destroy) worker->host->destroy(worker);
    mem_free(worker->last_stack);
}

void host_init(Host *host) {
    engine_init();
    uint32_t global_count = 0;
    for (const Feature *const *feature = host->features; *feature; feature++) global_count += (*feature)->global_count;
    StaticLayout *layout = global_layout_new(global_count);
    for (const Feature *const *feature = host->features; *feature; feature++) {
        static_layout_add(layout, (*feature)->globals, (*feature)->global_count);
        for (const ObjectSpec *const *spec = (*feature)->shared_objects; spec && *spec; spec++)
            object_spec_share(*spec);
    }
    host->global_layout = layout;
    library_index_modules(host);
    host->hooks.track_rejection = loop_track_rejection;
    host->hooks.running_out = running_out;
    if (!host->hooks.import_dynamically) host->hooks.import_dynamically = modules_import_from;
    host->client = (WorkerClient){.hooks = &host->hooks,
                                  .run = host_run_turn,
                                  .closing = closing,
                                  .ended = ended,
                                  .must_run = host->must_run,
                                  .destroy = destroy};
}

HostWorker *host_worker_new(Runtime *runtime, const Host *host, size_t size, const WorkerLimits *limits) {
    HostWorker *worker = (HostWorker *)worker_new(runtime, &host->client, size, limits);
    if (!worker) return NULL;
    worker->host = host;
    if (!runtime->is_jitless && !(limits && limits->is_jitless)) jit_attach(&worker->worker.cx);
    loop_open(worker);
    return worker;
}

bool host_check_access(Context *cx, const char *what) {
    return !host_worker(cx)->is_sandboxed ||
           FAIL(false, throw_coded_error(cx, "ERR_ACCESS_DENIED", "A sandboxed worker cannot use %s", what));
}

bool host_warn(Context *cx, String *message, const char *type) {
    return message && (!host_of(cx)->warn || host_of(cx)->warn(cx, message, type));
}

Value host_now(Context *cx, UNUSED Args args) {
    return value_from_double((double)(clock_monotonic() - host_worker(cx)->time_origin) / NS_PER_MS);
}
