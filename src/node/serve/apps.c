/* apps.c: a tenant's workers: loading a version, making it a template, running it and ending it. */
#include "node/serve/serve.h"

#include "base/clock.h"
#include "inspector/inspector.h"
#include "node/environment.h"
#include "node/modules/loader.h"
#include "vm/worker/interrupt.h"

#include <stdio.h>

/* What loading has left running gets a request's CPU time again this often. */
#define RENEWAL_INTERVAL NS_PER_SECOND
/* With --fresh, how long what loading has left running has to end. */
#define SETTLING_TIME NS_PER_SECOND

#define SMALL_HEAP_SIZE (384 * KIB)

static RealmSlot exported_slot, env_slot;

/* ---- The call that covers a version's top level ---- */

typedef struct TopLevelCall {
    Call call;
    atomic_bool has_loaded;
} TopLevelCall;

/* A module whose background work has been dropped is not to be relied on, so the next request loads it again. */
static void top_level_cut(Call *call, CallState why, const char *stack) {
    App *version = (App *)call->worker;
    bool has_loaded = ((TopLevelCall *)call)->has_loaded;
    Trouble trouble;
    trouble_from_cut(&trouble, version->site, why, !has_loaded, stack);
    if (has_loaded)
        log_format(&version->site->log, LOG_ERROR, "Work that its top level started was stopped: %s", trouble.text);
    sites_finish_load(version, trouble.status, trouble.text);
    sites_retire(version);
}

static void top_level_dropped(UNUSED Context *cx, UNUSED Call *call) {}
static void top_level_destroy(Call *call) { mem_free(call); }

static bool enter_top_level(Context *cx, App *version) {
    static const CallClient client = {.cut = top_level_cut, .dropped = top_level_dropped, .destroy = top_level_destroy};
    const Limits *limits = &version->site->settings->limits;
    TopLevelCall *own = MEM_NEW(TopLevelCall);
    if (!own || !call_init(&own->call, &client, &version->tenant.base, limits->load_cpu, limits->load_timeout)) {
        mem_free(own);
        return FAIL(false, throw_out_of_memory(cx));
    }
    version->top_level = &own->call;
    return flow_enter(cx, flow_new(cx, &own->call));
}

static void renew_top_level(App *version, uint64_t now) {
    version->renewed_at = now;
    ((TopLevelCall *)version->top_level)->has_loaded = true;
    call_renew(version->top_level, version->site->settings->limits.cpu);
}

static void renew_if_due(App *app) {
    uint64_t now = app->renewed_at != 0 ? clock_monotonic() : 0;
    if (now > app->renewed_at + RENEWAL_INTERVAL) renew_top_level(app, now);
}

/* ---- Loading ---- */

static bool note_source(Context *cx, const char *path) {
    Sources *sources = app_of(cx)->sources;
    SourceNote note = sources_add(sources, path, false);
    if (note == SOURCE_TOO_FRESH) {
        CHECK_OR(false, context_sleep(cx, SOURCE_TICK_MS * NS_PER_MS));
        note = sources_add(sources, path, true);
    }
    return note == SOURCE_NOTED || FAIL(false, throw_out_of_memory(cx));
}

/* What the loader keeps to save time is a good part of a small tenant. */
static void forget_loading(Context *cx) {
    resolve_forget_resolver(cx);
    if (!serve_options.is_fresh) resolve_forget_answers(cx);
}

/* Cells never move, so a small tenant's pages would otherwise be half full of the holes that reading its files leaves.
 * Collecting between files lets what it keeps of the next one fill them. */
static bool reading(Context *cx, const char *path) {
    const App *app = app_of(cx);
    bool is_loading = !app->is_fork && app->loaded_at == 0;
    if (is_loading && heap_usage(&cx->heap).held < SMALL_HEAP_SIZE) {
        forget_loading(cx);
        gc_collect(&cx->heap, GC_MAJOR);
    }
    return note_source(cx, path);
}

/* After a failure. */
static bool fail_load(Context *cx, int status) {
    Value error;
    const char *cause;
    CHECK_OR(false, error_catch(cx, &error));
    TRY_OR(false, cause, describe_error(cx, error));
    sites_finish_load(app_of(cx), status, cause);
    return true;
}

static void finish_load(App *version) {
    renew_top_level(version, clock_monotonic());
    sites_finish_load(version, 0, NULL);
}

static bool take_export(Context *cx, Value namespace) {
    Value exported, handler = VALUE_UNDEFINED;
    TRY_OR(false, exported, value_get(cx, namespace, key_from_ascii(cx, "default")));
    if (value_is_object(exported)) TRY_OR(false, handler, value_get(cx, exported, key_from_ascii(cx, "fetch")));
    if (!value_is_callable(handler))
        return FAIL(false, throw_value(cx, value_from_ascii(cx, "its default export has no fetch() method")));
    slot_set(cx, &exported_slot, exported);
    return true;
}

static Value import_settled(Context *cx, Job *job) {
    if (reaction_is_rejection(job)) throw_value(cx, job->argument);
    if (reaction_is_rejection(job) || !take_export(cx, job->argument))
        return result_from_success(fail_load(cx, HTTP_STATUS_INTERNAL_SERVER_ERROR));
    if (serve_options.is_fresh && FAILED(library_call(cx, "internal/node/serve/tenant", "warmUp", NO_ARGS)))
        return result_from_success(fail_load(cx, HTTP_STATUS_INTERNAL_SERVER_ERROR));
    forget_loading(cx);
    app_of(cx)->loaded_at = clock_monotonic();
    app_of(cx)->is_settling = serve_options.is_fresh;
    if (!serve_options.is_fresh) finish_load(app_of(cx));
    return VALUE_UNDEFINED;
}

static bool make_env(Context *cx, const Settings *settings) {
    enum { SETUP_VARIABLES, SETUP_FUNCTIONS, SETUP_ENTRIES };
    Value setup;
    TRY_OR(false, setup, clone_read(cx, settings->setup, NULL));
    const Array *parts = value_as_array(setup), *names = value_as_array(array_at(parts, SETUP_FUNCTIONS));
    Value env = array_at(parts, SETUP_VARIABLES);
    for (uint32_t i = 0; i < names->length; i++) {
        PropertyKey key;
        Value tool;
        TRY_OR(false, key, value_to_key(cx, array_at(names, i)));
        TRY_OR(false, tool, tenant_tool_new(cx, value_as_string(array_at(names, i))));
        CHECK_OR(false, object_put(cx, value_as_object(env), key, tool, ATTR_ALL));
    }
    slot_set(cx, &env_slot, env);
    return environment_fill(cx, node_worker(cx)->environment, value_as_array(array_at(parts, SETUP_ENTRIES)));
}

/* No other worker has the view yet. Finding real paths may block, which is why it is not done by a lane. */
static bool open_view(Context *cx, const char *folder) {
    FileView *view = node_worker(cx)->files;
    const TextList *shared = &app_of(cx)->site->settings->folders;
    for (size_t i = 0; i <= shared->count; i++) {
        const char *path = i == 0 ? folder : shared->items[i - 1];
        int error = file_view_add_folder(view, path);
        if (error != 0) return FAIL(false, throw_system_error(cx, -error, "realpath", path, NULL));
    }
    return true;
}

/* The real path of what Node would load for `path`; undefined if that is nothing that the tenant can see. */
static Value try_entry(Context *cx, const char *path) {
    Resolved entry;
    Value text, error;
    CHECK(note_source(cx, path));
    TRY(text, value_from_utf8(cx, path));
    if (resolve_entry(cx, value_as_string(text), &entry)) return value_from_string(entry.path);
    CHECK(error_catch(cx, &error));
    Value code =
        value_is_object(error) ? object_peek_own(cx, value_as_object(error), key_from_ascii(cx, "code")) : VALUE_HOLE;
    bool is_missing = value_is_string(code) && string_equals_ascii(value_as_string(code), "MODULE_NOT_FOUND");
    return is_missing ? VALUE_UNDEFINED : throw_again(cx, error);
}

static Value find_entry(Context *cx, const char *folder) {
    /* The first stands for package.json's `main`, or index.js. */
    static const char *const names[] = {"",          "index.mjs",    "index.ts",    "index.mts",
                                        "index.cjs", "src/index.js", "src/index.ts"};
    char path[PATH_MAX + 32];
    snprintf(path, sizeof path, "%s/package.json", folder);
    CHECK(note_source(cx, path));
    if (serve_options.only_file) return try_entry(cx, serve_options.only_file);
    snprintf(path, sizeof path, "%s/index.js", folder);
    CHECK(note_source(cx, path));
    Value entry = VALUE_UNDEFINED;
    for (size_t i = 0; i < COUNT_OF(names) && value_is_undefined(entry); i++) {
        snprintf(path, sizeof path, "%s/%s", folder, names[i]);
        TRY(entry, try_entry(cx, path));
    }
    return entry;
}

static bool load(Context *cx, App *version) {
    char folder[PATH_MAX];
    const char *path;
    Value entry, promise;
    if (!site_path(version->site->name, folder)) return FAIL(false, throw_range_error(cx, "Its path is too long"));
    CHECK_OR(false, note_source(cx, folder));
    if (!site_folder_exists(version->site->name))
        return FAIL(true, sites_finish_load(version, HTTP_STATUS_NOT_FOUND, "its folder has gone"));
    CHECK_OR(false, open_view(cx, folder));
    TRY_OR(false, entry, find_entry(cx, folder));
    if (value_is_undefined(entry)) {
        sites_finish_load(version, HTTP_STATUS_NOT_FOUND,
                          serve_options.only_file
                              ? "its file has gone"
                              : "it has no index.js, index.mjs or index.ts, nor a package.json's main");
        return true;
    }
    CHECK_OR(false, make_env(cx, version->site->settings));
    CHECK_OR(false, serving_prepare(cx));
    TRY_OR(false, path, string_to_utf8(cx, value_as_string(entry), NULL));
    TRY_OR(false, promise, tenant_import(cx, path));
    promise_add_reaction(cx, value_as_promise(promise), job_new(cx, import_settled));
    return true;
}

static bool start(Context *cx) {
    App *app = app_of(cx);
    if (app->is_fork) return true;
    faults_note(cx, MOMENT_LOAD);
    if (!enter_top_level(cx, app)) return cx->stop_reason == STOP_NONE;
    return load(cx, app) || fail_load(cx, HTTP_STATUS_INTERNAL_SERVER_ERROR);
}

/* The keeper wakes a version that is loading, so one that is waiting to settle gets here again. */
static LoopStep make_template(Context *cx, App *version) {
    bool is_busy = version->tenant.base.loop.references != 0;
    if (is_busy && clock_monotonic() < version->loaded_at + SETTLING_TIME) return STEP_IDLE;
    version->is_settling = false;
    if (!(version->template = tenant_template_new(cx))) {
        /* To describe the error may run script. */
        Value error;
        CHECK_OR(STEP_END, error_catch(cx, &error));
        if (!flow_enter(cx, flow_new(cx, version->top_level))) return STEP_IDLE;
        throw_again(cx, error);
        return loop_settle(cx, fail_load(cx, HTTP_STATUS_INTERNAL_SERVER_ERROR)) ? STEP_IDLE : STEP_END;
    }
    version->template_size = heap_usage(&cx->heap).used;
    finish_load(version);
    /* Only a debugger has any more use for the worker itself. */
    if (!node_process.options.inspector) worker_terminate(&version->tenant.worker);
    return STEP_IDLE;
}

static LoopStep idle(Context *cx) {
    App *app = app_of(cx);
    renew_if_due(app);
    return app->is_settling ? make_template(cx, app) : STEP_IDLE;
}

/* ---- Running ---- */

void app_prepare(Context *cx, Value *exported, Value *env) {
    renew_if_due(app_of(cx));
    *exported = slot_get(cx, &exported_slot);
    *env = slot_get(cx, &env_slot);
}

bool app_is_debugged(App *app) {
    return node_process.options.inspector && !app->tenant.worker.has_ended &&
           inspector_is_attached(&app->tenant.worker.cx);
}

size_t app_memory(const App *app) {
    if (app == app->site->current && app->template) return app->template_size;
    HeapUsage usage = heap_usage(&app->tenant.worker.cx.heap);
    return usage.held + usage.external;
}

static bool print(Context *cx, OutputStream stream, const char *bytes, size_t size) {
    log_write(&app_of(cx)->site->log, stream == STREAM_STDOUT ? LOG_STDOUT : LOG_STDERR, bytes, size);
    return true;
}

/* Other requests are under way in the same worker, and one's mistake is no reason to fail them. */
static bool uncaught(Context *cx, Value error, Promise *promise) {
    const char *text;
    TRY_OR(false, text, describe_error(cx, error));
    log_format(&app_of(cx)->site->log, LOG_ERROR, "%s: %s", promise ? "Unhandled rejection" : "Uncaught", text);
    return true;
}

static Value call_tool(Context *cx, String *name, Array *arguments) {
    const Value call[] = {value_from_ascii(cx, app_of(cx)->site->name), value_from_string(name),
                          value_from_array(arguments)};
    return toolbox_call(cx, serve_options.toolbox, string_from_ascii(cx, "env"),
                        array_from_values(cx, call, COUNT_OF(call)));
}

/* ---- Ending ---- */

void app_note_dropped_work(App *app) {
    if (atomic_exchange(&app->site->has_told_of_dropped_work, true)) return;
    log_format(&app->site->log, LOG_INFO, "A timer or a call that a request had left pending was dropped, %s",
               app->is_fork ? "as its fork has ended. Give such work to ctx.waitUntil()."
                            : "as its timeoutMs is up. Start such work at the module's top level.");
}

static bool deliver_stop(Worker *worker, UNUSED Mail *mail) {
    if (host_worker(&worker->cx)->loop.references != 0) app_note_dropped_work((App *)worker);
    return FAIL(false, context_stop(&worker->cx, STOP_TERMINATED));
}
static void discard_stop(UNUSED Mail *mail) {}

void app_stop_soon(App *fork) {
    fork->stop_mail = (Mail){.deliver = deliver_stop, .discard = discard_stop};
    worker_post(&fork->tenant.worker, &fork->stop_mail);
}

static void closing(Tenant *tenant) {
    App *app = (App *)tenant;
    Site *site = app->site;
    Ending ending = host_ending(&tenant->base);
    if (app->is_fork && ending == ENDING_TERMINATED) return;
    if (ending == ENDING_OVER_CAP) site->counts.overruns[OVER_MEMORY]++;
    if (ending == ENDING_OUT_OF_CPU) site->counts.overruns[OVER_CPU]++;
    Trouble trouble;
    trouble_from_ending(&trouble, app);
    bool has_loaded = app->is_fork || app->renewed_at != 0;
    if (has_loaded && ending != ENDING_TERMINATED)
        log_format(&site->log, LOG_ERROR, "Its worker has ended: %s", trouble.text);
    if (app->is_fork) return;
    sites_finish_load(app, trouble.status, trouble.text);
    if (!app->template) sites_retire(app);
    if (app->top_level) call_release(app->top_level);
}

static void ended(Tenant *tenant) {
    App *app = (App *)tenant;
    mutex_lock(&sites_lock);
    list_remove(&app->link);
    list_remove(&app->process_link);
    app->site->app_count--;
    app->site->ended_cpu_time += task_cpu_time(&tenant->worker.task);
    mutex_unlock(&sites_lock);
}

static void destroy(Tenant *tenant) {
    App *app = (App *)tenant;
    tenant_template_release(app->template);
    sources_release(app->sources);
    site_release(app->site);
}

App *app_new(Site *site, const App *origin) {
    static const TenantClient client = {.start = start,
                                        .print = print,
                                        .uncaught = uncaught,
                                        .idle = idle,
                                        .call_tool = call_tool,
                                        .reading = reading,
                                        .closing = closing,
                                        .ended = ended,
                                        .destroy = destroy};
    const Settings *settings = site->settings;
    /* What a fork has inherited belongs to no call, so its CPU time is limited as a whole. */
    TenantOptions options = {
        .limits = {.memory = settings->limits.memory, .cpu = origin ? settings->limits.cpu : 0, .group = site->group},
        .name = origin ? NULL : site->name,
        .origin = origin ? origin->template : NULL,
        .network = &settings->network};
    Sources *sources = sites.is_closed ? NULL : origin ? sources_retain(origin->sources) : sources_new();
    App *app = sources ? (App *)tenant_new(&client, sizeof *app, &options) : NULL;
    if (!app) return FAIL(NULL, sources_release(sources));
    app->site = site_retain(site);
    app->sources = sources;
    app->is_fork = origin != NULL;
    list_push_back(&site->apps, &app->link);
    list_push_back(&sites.apps, &app->process_link);
    site->app_count++;
    return app;
}

void app_start(App *app) {
    if (!app) return;
    tenant_start(&app->tenant);
    worker_release(&app->tenant.worker);
}
