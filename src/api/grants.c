/* grants.c: mf_grant(), and what lib/ can reach in a worker of the C API. No binding here reaches the system. */
#include "api/grants.h"

#include "base/clock.h"
#include "base/memory.h"
#include "host/globals.h"
#include "inspector/inspector.h"

enum { API_PROCESS = WEB_OBJECT_COUNT };

static uint64_t time_origin(Context *cx) { return api_grants(cx)->start_time; }
static LoopState *loop_state(Context *cx) { return &api_grants(cx)->loop; }

static bool settle(Context *cx, bool has_succeeded) {
    return (has_succeeded || worker_report_uncaught(cx)) && worker_run_jobs(cx);
}

static const NamedBinding bindings[] = {{"loop", &api_loop_binding},
                                        {"stdio", &api_stdio_binding},
                                        WEB_BINDINGS(NODE_BINDING_ENTRY) INSPECTOR_BINDINGS(NODE_BINDING_ENTRY)};
static const NativeModule modules[] = {{"process", API_PROCESS}};
static const StaticLayout *layouts[MAX_OBJECT_COUNT];
static const CloneHost clone_host = {.refuse = throw_data_clone_error, .revive = messaging_revive};

const WebHost api_host = {
    .hooks = {.track_rejection = worker_track_rejection,
              .import_dynamically = module_loader_import,
              .find_module = worker_find_module},
    .bindings = bindings,
    .binding_count = COUNT_OF(bindings),
    .modules = modules,
    .module_count = COUNT_OF(modules),
    .objects = {[API_PROCESS] = &api_process_spec, WEB_OBJECT_SPECS},
    .layouts = layouts,
    .clone = &clone_host,
    .time_origin = time_origin,
    .loop = loop_state,
    .settle = settle,
    .report_uncaught = worker_report_uncaught,
    .prints_plainly = output_prints_plainly,
    .print = output_print,
};

static void init_layouts(void) {
    engine_init();
    node_objects_init(&api_host);
}

void grants_init(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, init_layouts);
}

COMPUTE(make_null, VALUE_NULL)

static const PropertySpec timer_globals[] = {TIMER_GLOBALS};
static const PropertySpec console_globals[] = {CONSOLE_GLOBALS};
static const PropertySpec web_globals[] = {WEB_GLOBALS};
static const PropertySpec messaging_globals[] = {
    NODE_METHOD("postMessage", 1, message_post),
    COMPUTED_PROPERTY("onmessage", make_null, ATTR_ALL),
};

static const struct {
    mf_grants grant;
    const PropertySpec *properties;
    uint32_t property_count;
} sets[] = {
    {MF_GRANT_TIMERS, PROPERTIES(timer_globals)},
    {MF_GRANT_CONSOLE, PROPERTIES(console_globals)},
    {MF_GRANT_WEB, PROPERTIES(web_globals)},
    {MF_GRANT_MESSAGING, PROPERTIES(messaging_globals)},
};

/* A script may have frozen the global object, so each is defined as a script would define it. */
static bool define_globals(Context *cx, const PropertySpec *properties, uint32_t count) {
    Object *made = object_new_with_prototype(cx, NULL);
    CHECK_OR(false, object_put_specs(cx, made, properties, count));
    for (uint32_t i = 0; i < count; i++) {
        PropertyKey key = key_from_ascii(cx, properties[i].name);
        Descriptor descriptor;
        CHECK_OR(false, object_get_own(cx, made, key, &descriptor));
        CHECK_OR(false, object_define_or_throw(cx, current_realm(cx)->global, key, &descriptor));
    }
    return true;
}

bool mf_grant(mf_context *context, unsigned wanted) {
    API_BEGIN(false);
    mf_worker *worker = api_worker(cx);
    if (wanted & ~(unsigned)MF_GRANT_SANDBOX)
        return FAIL(false, throw_type_error(cx, "The host asked for a grant that this version does not have"));
    if (current_realm(cx) != worker_realm(&worker->worker))
        return FAIL(false, throw_type_error(cx, "The host can make these grants only to a worker's first realm"));
    if ((wanted & MF_GRANT_MESSAGING) && !worker->options.on_message)
        return FAIL(false, throw_type_error(cx, "The host granted messaging without the on_message option"));
    if (!worker->grants) {
        worker->grants = MEM_NEW(Grants);
        if (!worker->grants) return FAIL(false, throw_out_of_memory(cx));
        *worker->grants = (Grants){.start_time = clock_monotonic()};
        timers_open(&worker->grants->loop, &worker->worker);
    }
    for (size_t i = 0; i < COUNT_OF(sets); i++) {
        if (!(wanted & ~worker->grants->granted & sets[i].grant)) continue;
        CHECK_OR(false, define_globals(cx, sets[i].properties, sets[i].property_count));
        worker->grants->granted |= sets[i].grant;
    }
    return true;
}

void grants_free(mf_worker *worker) {
    if (!worker->grants) return;
    timers_close(&worker->grants->loop);
    mem_free(worker->grants);
    worker->grants = NULL;
}
