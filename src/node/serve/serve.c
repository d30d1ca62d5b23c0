/* serve.c: binding('serve'), with which the main worker starts the server and drains it. That worker reads the config
 * file, takes the signals and runs the operator's functions. No request passes through it. */
#include "node/serve/serve.h"

#include "node/serve/stop.h"

#include <errno.h>

/* The main worker's alone, until that has ended. */
static struct {
    bool is_open, holds_loop;
    bool is_serving; /* it has listened for tenants, and has not been drained */
    Mail drained;
} command;

static bool deliver_drained(Worker *worker, UNUSED Mail *mail) {
    command.is_serving = false;
    Value is_whole = value_from_bool(keeper_join());
    return !FAILED(library_call(&worker->cx, "internal/node/serve/main", "onDrained", ARGS(is_whole)));
}
static void discard_drained(UNUSED Mail *mail) {}

void serve_stop(void) {
    if (!command.is_serving) return;
    log_format(NULL, LOG_ERROR, "The worker that runs the config file has ended");
    keeper_drain(true);
    keeper_join();
}

/* open(options) */
static Value serve_open(Context *cx, Args args) {
    Object *options;
    ASSERT(node_is_main(cx) && !command.is_open);
    TRY(options, value_to_object(cx, args_get(args, 0)));
    CHECK(settings_read(cx, options));
    int error = server_open(cx->runtime->sched, &serve_options.server);
    command.drained = (Mail){.deliver = deliver_drained, .discard = discard_drained};
    if (error == 0 &&
        !(faults_start() && log_open(serve_options.logs_json) && keeper_start(context_worker(cx), &command.drained)))
        error = EAGAIN;
    if (error != 0) return throw_system_error(cx, -error, "serve", NULL, NULL);
    command.is_open = true;
    loop_hold(&host_worker(cx)->loop, &command.holds_loop, true);
    return VALUE_UNDEFINED;
}

/* listen(host, port, isForMetrics) gives the address that it has bound. */
static Value serve_listen(Context *cx, Args args) {
    String *host;
    const char *host_text;
    int32_t port;
    char address[LONGEST_ADDRESS];
    ASSERT(command.is_open);
    TRY(host, args_string(cx, args, 0, "host"));
    TRY(host_text, string_to_utf8(cx, host, NULL));
    CHECK(value_to_int32(cx, args_get(args, 1), &port));
    const Service *service = value_is_truthy(args_get(args, 2)) ? &metrics_service : &tenant_service;
    const char *problem = server_listen(host_text, (uint16_t)port, service, address);
    if (problem) return throw_error(cx, INTRINSIC_ERROR_PROTOTYPE, "cannot listen on %S:%d: %s", host, port, problem);
    command.is_serving |= service == &tenant_service;
    return value_from_ascii(cx, address);
}

static Value serve_log(Context *cx, Args args) {
    String *text;
    const char *bytes;
    TRY(text, args_string(cx, args, 0, "text"));
    TRY(bytes, string_to_utf8(cx, text, NULL));
    log_format(NULL, value_is_truthy(args_get(args, 1)) ? LOG_ERROR : LOG_INFO, "%s", bytes);
    return VALUE_UNDEFINED;
}

/* A second call ends the drain at once. */
static Value serve_drain(UNUSED Context *cx, UNUSED Args args) {
    keeper_drain(server_is_draining());
    return VALUE_UNDEFINED;
}

static const PropertySpec natives[] = {
    METHOD("open", 1, serve_open),
    METHOD("listen", 3, serve_listen),
    METHOD("log", 2, serve_log),
    METHOD("drain", 0, serve_drain),
};

const Feature serve_feature = {.name = "the server", BINDINGS(BINDING("serve", natives))};
