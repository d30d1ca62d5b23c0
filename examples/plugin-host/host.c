/* A plugin host. Each tenant is a capped worker that has a log file (a wrapped FILE *) and a slow host call. One
 * behaves, one throws, one hoards memory, one spins, and one is killed while it waits. */
#include <mayfly.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* ---- A wrapped FILE * ---- */

static void log_destroy(void *file) { fclose(file); }

static const mf_class log_class = {MF_SIZED(mf_class), .name = "Log", .destroy = log_destroy};

static mf_value log_write(mf_context *cx, const mf_call *call) {
    FILE *file = mf_unwrap(cx, call->receiver, &log_class);
    const char *text = file ? mf_to_string(cx, mf_argument(call, 0), NULL) : NULL;
    if (!text) return mf_failure();
    fputs(text, file);
    return mf_number((double)ftell(file));
}

static mf_value open_log(mf_context *cx, const mf_call *call) {
    FILE *file = tmpfile();
    if (!file) return mf_throw_error(cx, MF_ERROR, "cannot open a log");
    mf_value log = mf_wrap(cx, &log_class, mf_get(cx, call->callee, "prototype"), file);
    mf_set_external_size(cx, log, BUFSIZ);
    return log;
}

/* ---- A slow call, which looks synchronous to the script and holds no carrier ---- */

typedef struct {
    double milliseconds;
} Lookup;

static void lookup_run(void *lookup) { usleep((useconds_t)(((Lookup *)lookup)->milliseconds * 1000)); }

static mf_value slow_lookup(mf_context *cx, const mf_call *call) {
    double milliseconds;
    if (!mf_to_number(cx, mf_argument(call, 0), &milliseconds)) return mf_failure();
    if (!(milliseconds >= 0 && milliseconds <= 1000))
        return mf_throw_error(cx, MF_RANGE_ERROR, "a lookup takes 0 to 1000 ms");
    Lookup *lookup = malloc(sizeof *lookup);
    if (!lookup) return mf_throw_error(cx, MF_ERROR, "out of memory");
    lookup->milliseconds = milliseconds;
    if (!mf_run_blocking(cx, lookup_run, free, lookup)) return mf_failure(); /* `lookup` has been handed to free() */
    free(lookup);
    return mf_string(cx, "found");
}

/* A failure passes through every call that takes it, so only the last result needs checking. */
static mf_value grant(mf_context *cx, void *unused) {
    (void)unused;
    mf_value prototype = mf_class_prototype(cx, &log_class), open = mf_function(cx, "openLog", 0, open_log, NULL);
    mf_set(cx, prototype, "write", mf_function(cx, "write", 1, log_write, NULL));
    mf_set(cx, open, "prototype", prototype);
    mf_set(cx, mf_global(cx), "openLog", open);
    return mf_set(cx, mf_global(cx), "lookup", mf_function(cx, "lookup", 1, slow_lookup, NULL)) ? mf_undefined()
                                                                                                : mf_failure();
}

/* ---- The tenants ---- */

typedef struct {
    const char *name, *script;
    mf_status expected;
    mf_worker *worker;
} Tenant;

static Tenant tenants[] = {
    {"polite", "{ using log = openLog(); `${log.write(lookup(20))} bytes` }", MF_OK, NULL},
    {"clumsy", "openLog().write.call({}, 'x')", MF_THREW, NULL},
    {"greedy", "const hoard = []; for (;;) try { hoard.push([hoard.length]); } catch {}", MF_OUT_OF_MEMORY, NULL},
    {"busy", "for (;;) try { /(a+)+b/.test('a'.repeat(64)); } catch {}", MF_OUT_OF_CPU, NULL},
    {"stuck", "const log = openLog(); for (;;) lookup(300);", MF_TERMINATED, NULL},
};
enum { TENANT_COUNT = sizeof tenants / sizeof *tenants };

int main(void) {
    mf_runtime *runtime = mf_runtime_new(NULL);
    mf_worker_options limits = {MF_SIZED(mf_worker_options), .memory_cap = 4 << 20, .cpu_budget_ms = 300};
    for (Tenant *tenant = tenants; tenant < tenants + TENANT_COUNT; tenant++) {
        tenant->worker = mf_worker_new(runtime, &limits);
        mf_result_free(mf_worker_run(tenant->worker, grant, NULL));
        if (!mf_worker_post_eval(tenant->worker, tenant->script, tenant->name, NULL, tenant)) return EXIT_FAILURE;
    }

    /* The host's own event loop. */
    int status = EXIT_SUCCESS;
    struct pollfd results = {.fd = mf_runtime_fd(runtime), .events = POLLIN};
    for (int left = TENANT_COUNT; left > 0 && poll(&results, 1, -1) > 0;) {
        for (mf_result *result; (result = mf_runtime_next_result(runtime)); mf_result_free(result)) {
            const Tenant *tenant = mf_result_data(result);
            printf("%-6s %s: %s\n", tenant->name, mf_status_name(mf_result_status(result)), mf_result_text(result));
            if (mf_result_status(result) != tenant->expected) status = EXIT_FAILURE;
            if (--left == 1) mf_worker_terminate(tenants[TENANT_COUNT - 1].worker);
        }
    }
    for (Tenant *tenant = tenants; tenant < tenants + TENANT_COUNT; tenant++) mf_worker_free(tenant->worker);
    mf_runtime_free(runtime);
    return status;
}
