/* settings.c: copies the options out of the main worker's heap, for every thread to read. */
#include "node/serve/serve.h"

#include "base/clock.h"
#include "base/machine.h"
#include "features/messaging/cloning.h"

#include <stdlib.h>

ServeOptions serve_options;

/* Leaves `*out` alone if the property is undefined. */
static bool read_number(Context *cx, Object *from, const char *name, uint64_t unit, uint64_t *out) {
    Value value;
    double number;
    TRY_OR(false, value, object_get_named(cx, from, name));
    if (value_is_undefined(value)) return true;
    CHECK_OR(false, value_to_number(cx, value, &number));
    *out = (uint64_t)(number * (double)unit);
    return true;
}

static bool read_flag(Context *cx, Object *from, const char *name, bool *out) {
    Value value;
    TRY_OR(false, value, object_get_named(cx, from, name));
    *out = value_is_truthy(value);
    return true;
}

static const char *to_text(Context *cx, Value value) {
    String *text;
    TRY_OR(NULL, text, value_to_string(cx, value));
    return string_to_utf8(cx, text, NULL);
}

static bool read_text(Context *cx, Object *from, const char *name, char **out) {
    Value value;
    const char *text;
    TRY_OR(false, value, object_get_named(cx, from, name));
    if (value_is_undefined(value)) return true;
    TRY_OR(false, text, to_text(cx, value));
    return (*out = mem_copy_string(text)) || FAIL(false, throw_out_of_memory(cx));
}

static Object *read_object(Context *cx, Object *from, const char *name) {
    Value value;
    TRY_OR(NULL, value, object_get_named(cx, from, name));
    return value_to_object(cx, value);
}

static Array *read_list(Context *cx, Object *from, const char *name) {
    Value value;
    TRY_OR(NULL, value, object_get_named(cx, from, name));
    return list_from_array_like(cx, value);
}

static bool read_limits(Context *cx, Object *from, Limits *limits) {
    return read_number(cx, from, "memoryMb", MIB, &limits->memory) &&
           read_number(cx, from, "cpuMs", NS_PER_MS, &limits->cpu) &&
           read_number(cx, from, "timeoutMs", NS_PER_MS, &limits->timeout) &&
           read_number(cx, from, "bodyBytes", 1, &limits->body) &&
           read_number(cx, from, "requests", 1, &limits->requests) &&
           read_number(cx, from, "idleMs", NS_PER_MS, &limits->idle) &&
           read_number(cx, from, "loadCpuMs", NS_PER_MS, &limits->load_cpu) &&
           read_number(cx, from, "loadTimeoutMs", NS_PER_MS, &limits->load_timeout) &&
           read_number(cx, from, "logBytesPerSecond", 1, &limits->log_rate);
}

static bool read_tenant(Context *cx, Object *from, Settings *settings) {
    Object *limits, *setup;
    Array *origins, *folders;
    const char *text;
    TRY_OR(false, limits, read_object(cx, from, "limits"));
    TRY_OR(false, setup, read_object(cx, from, "setup"));
    TRY_OR(false, origins, read_list(cx, from, "origins"));
    TRY_OR(false, folders, read_list(cx, from, "folders"));
    TRY_OR(false, settings->setup, messaging_write(cx, value_from_object(setup), VALUE_UNDEFINED));
    for (uint32_t i = 0; i < origins->length; i++) {
        TRY_OR(false, text, to_text(cx, array_at(origins, i)));
        if (strcmp(text, "public") == 0)
            settings->network.allows_public = true;
        else
            CHECK_OR(false, network_policy_add(cx, &settings->network, text));
    }
    for (uint32_t i = 0; i < folders->length; i++) {
        TRY_OR(false, text, to_text(cx, array_at(folders, i)));
        if (!text_list_add(&settings->folders, text)) return FAIL(false, throw_out_of_memory(cx));
    }
    return read_text(cx, from, "name", &settings->name) && read_limits(cx, limits, &settings->limits);
}

static bool read_proxies(Context *cx, Object *from, ServerOptions *server) {
    Array *proxies;
    TRY_OR(false, proxies, read_list(cx, from, "proxies"));
    for (uint32_t i = 0; i < proxies->length; i++) {
        const char *text;
        Prefix range;
        TRY_OR(false, text, to_text(cx, array_at(proxies, i)));
        if (!address_parse_range(text, &range))
            return FAIL(false,
                        throw_type_error(
                            cx, "server.proxies[%d] must be an address, or a range such as \"10.0.0.0/8\", not \"%s\"",
                            (int)i, text));
        if (!VEC_PUSH(&server->proxies, range)) return FAIL(false, throw_out_of_memory(cx));
    }
    return true;
}

static bool read_server(Context *cx, Object *from, ServeOptions *options) {
    options->memory = machine_memory() / 4 * 3;
    uint64_t connections = 0;
    bool is_read = read_number(cx, from, "memoryMb", MIB, &options->memory) &&
                   read_number(cx, from, "drainMs", NS_PER_MS, &options->drain_time) &&
                   read_number(cx, from, "keepAliveMs", NS_PER_MS, &options->server.keep_alive) &&
                   read_number(cx, from, "stallMs", NS_PER_MS, &options->server.stall) &&
                   read_number(cx, from, "connections", 1, &connections);
    options->server.connections = connections;
    return is_read && read_proxies(cx, from, &options->server);
}

static int compare_names(const void *a, const void *b) {
    return strcmp(((const Settings *)a)->name, ((const Settings *)b)->name);
}

bool settings_read(Context *cx, Object *from) {
    ServeOptions *options = &serve_options;
    Object *server, *functions, *tenant;
    Array *tenants;
    TRY_OR(false, server, read_object(cx, from, "server"));
    TRY_OR(false, functions, read_object(cx, from, "functions"));
    TRY_OR(false, tenants, read_list(cx, from, "tenants"));
    TRY_OR(false, options->toolbox, toolbox_new(cx, functions));
    for (uint32_t i = 0; i < tenants->length; i++) {
        TRY_OR(false, tenant, value_to_object(cx, array_at(tenants, i)));
        if (!VEC_PUSH(&options->tenants, (Settings){0})) return FAIL(false, throw_out_of_memory(cx));
        CHECK_OR(false, read_tenant(cx, tenant, &options->tenants.items[i]));
    }
    ASSERT(options->tenants.count != 0 && !options->tenants.items->name);
    qsort(options->tenants.items + 1, options->tenants.count - 1, sizeof(Settings), compare_names);
    return read_server(cx, server, options) && read_text(cx, from, "root", &options->root) &&
           read_text(cx, from, "file", &options->only_file) && read_text(cx, from, "name", &options->only_name) &&
           read_flag(cx, from, "isFresh", &options->is_fresh) && read_flag(cx, from, "logsJson", &options->logs_json) &&
           read_flag(cx, from, "logsRequests", &options->logs_requests);
}

const Settings *settings_for(const char *name) {
    const Settings *all = serve_options.tenants.items;
    const Settings *own = bsearch(&(Settings){.name = (char *)name}, all + 1, serve_options.tenants.count - 1,
                                  sizeof *all, compare_names);
    return own ? own : all;
}
