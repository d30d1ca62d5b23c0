#include "node/sandbox/process/protocol.h"

#include <math.h>

static const JsonText null_id = {"null", sizeof "null" - 1}, no_params = {"{}", sizeof "{}" - 1};

static RpcCode reject(RpcCode code, Problem *problem, const char *text) {
    problem_set(problem, "%s", text);
    return code;
}

/* How much of some text a message quotes. */
static int quoted_size(JsonText text) { return (int)MIN(text.size, 100); }

typedef struct Envelope {
    JsonText version, id, method, params, result, error;
} Envelope;

/* In one pass, since `params` may be long. */
static Envelope open_envelope(JsonText object) {
    Envelope envelope = {0};
    const struct {
        const char *name;
        JsonText *place;
    } members[] = {{"jsonrpc", &envelope.version}, {"id", &envelope.id},         {"method", &envelope.method},
                   {"params", &envelope.params},   {"result", &envelope.result}, {"error", &envelope.error}};
    for (JsonText key, value; json_next_member(&object, &key, &value);) {
        for (size_t i = 0; i < COUNT_OF(members); i++) {
            if (json_is(key, members[i].name)) *members[i].place = value;
        }
    }
    return envelope;
}

RpcCode message_read(const char *line, size_t size, Message *out, Problem *problem) {
    static const char *const methods[] = {[MESSAGE_CREATE] = "create",   [MESSAGE_RUN] = "run",
                                          [MESSAGE_SESSION] = "session", [MESSAGE_CLOSE_SESSION] = "closeSession",
                                          [MESSAGE_ABORT] = "abort",     [MESSAGE_PROBE] = "probe"};
    *out = (Message){.id = null_id};
    JsonText whole = json_text_check(line, size, NULL);
    if (!whole.bytes) return reject(RPC_PARSE_ERROR, problem, "Each line must be one JSON value, in UTF-8");
    if (json_type(whole) != JSON_OBJECT)
        return reject(RPC_INVALID_REQUEST, problem, "A message must be an object; batches are not supported");
    Envelope envelope = open_envelope(whole);
    JsonType id_type = json_type(envelope.id);
    if ((id_type != JSON_ABSENT && id_type != JSON_STRING && id_type != JSON_NUMBER) || envelope.id.size > LONGEST_ID)
        return reject(RPC_INVALID_REQUEST, problem, "An id must be a string or a number, of at most 256 bytes");
    if (envelope.id.bytes) out->id = envelope.id;
    if (!json_is(envelope.version, "2.0")) return reject(RPC_INVALID_REQUEST, problem, "\"jsonrpc\" must be \"2.0\"");
    if (!envelope.method.bytes && envelope.id.bytes && !envelope.result.bytes != !envelope.error.bytes) {
        out->kind = MESSAGE_ANSWER;
        out->is_error = envelope.error.bytes != NULL;
        out->params = out->is_error ? envelope.error : envelope.result;
        return 0;
    }
    if (json_type(envelope.method) != JSON_STRING)
        return reject(RPC_INVALID_REQUEST, problem, "\"method\" must be a string");
    out->id = envelope.id;
    out->params = envelope.params.bytes ? envelope.params : no_params;
    for (out->kind = 0; out->kind < COUNT_OF(methods); out->kind++) {
        if (!json_is(envelope.method, methods[out->kind])) continue;
        return json_type(out->params) == JSON_OBJECT
                   ? 0
                   : reject(RPC_INVALID_PARAMS, problem, "\"params\" must be an object");
    }
    problem_set(problem, "There is no method %.*s", quoted_size(envelope.method), envelope.method.bytes);
    return RPC_METHOD_NOT_FOUND;
}

/* ---- Parameters ---- */

static bool expect(JsonText value, JsonType type, const char *name, Problem *problem) {
    static const char *const names[] = {[JSON_BOOLEAN] = "a boolean",
                                        [JSON_NUMBER] = "a number",
                                        [JSON_STRING] = "a string",
                                        [JSON_ARRAY] = "an array",
                                        [JSON_OBJECT] = "an object"};
    return json_type(value) == type || problem_set(problem, "%s must be %s", name, names[type]);
}

static bool refuse_key(JsonText key, Problem *problem) {
    return problem_set(problem, "There is no option %.*s", quoted_size(key), key.bytes);
}

static bool read_flag(JsonText value, const char *name, bool *out, Problem *problem) {
    *out = *value.bytes == 't';
    return expect(value, JSON_BOOLEAN, name, problem);
}

static bool read_list(JsonText list, const char *name, SandboxOptions *options, OptionAdder *add, Problem *problem) {
    enum { LONGEST_ITEM = 1000 };
    char text[LONGEST_ITEM + 24]; /* reading takes a little room to spare */
    if (!expect(list, JSON_ARRAY, name, problem)) return false;
    for (JsonText item; json_next_item(&list, &item);) {
        if (!json_read_string(item, text, sizeof text) || strlen(text) > LONGEST_ITEM)
            return problem_set(problem, "Each of %s must be a string of at most %d bytes", name, LONGEST_ITEM);
        if (!add(options, text, problem)) return false;
    }
    return true;
}

/* JSON has no Infinity, so null stands for it. */
static bool read_limits(JsonText object, RunLimits *limits, LimitsOwner owner, Problem *problem) {
    char name[64];
    if (!expect(object, JSON_OBJECT, "limits", problem)) return false;
    for (JsonText key, value; json_next_member(&object, &key, &value);) {
        if (!json_read_string(key, name, sizeof name)) return refuse_key(key, problem);
        if (!run_limits_set(limits, owner, name, json_type(value) == JSON_NULL ? INFINITY : json_read_number(value),
                            problem))
            return false;
    }
    return true;
}

static bool read_network_option(JsonText key, JsonText value, SandboxOptions *options, Problem *problem) {
    if (json_is(key, "origins"))
        return read_list(value, "network.origins", options, sandbox_options_add_origin, problem);
    if (json_is(key, "public")) return read_flag(value, "network.public", &options->network.allows_public, problem);
    return refuse_key(key, problem);
}

static bool read_network(JsonText object, SandboxOptions *options, Problem *problem) {
    bool is_read = expect(object, JSON_OBJECT, "network", problem);
    for (JsonText key, value; is_read && json_next_member(&object, &key, &value);)
        is_read = read_network_option(key, value, options, problem);
    return is_read;
}

static bool read_create_option(JsonText key, JsonText value, CreateParams *out, Problem *problem) {
    SandboxOptions *options = &out->options;
    if (json_is(key, "modules")) return read_list(value, "modules", options, sandbox_options_add_module, problem);
    if (json_is(key, "tools")) return read_list(value, "tools", options, sandbox_options_add_tool, problem);
    if (json_is(key, "network")) return read_network(value, options, problem);
    if (json_is(key, "limits")) return read_limits(value, &options->limits, LIMITS_OF_SANDBOX, problem);
    if (json_is(key, "jitless")) return read_flag(value, "jitless", &options->is_jitless, problem);
    if (json_is(key, "setup")) return expect(out->setup = value, JSON_STRING, "setup", problem);
    if (json_is(key, "cwd"))
        return json_read_string(value, out->folder, sizeof out->folder) || problem_set(problem, "cwd must be a path");
    return refuse_key(key, problem);
}

bool params_read_create(JsonText params, CreateParams *out, Problem *problem) {
    *out = (CreateParams){.folder = "."};
    sandbox_options_init(&out->options);
    for (JsonText key, value; json_next_member(&params, &key, &value);) {
        if (!read_create_option(key, value, out, problem)) return false;
    }
    return true;
}

static bool read_run_option(JsonText key, JsonText value, RunParams *out, Problem *problem) {
    if (json_is(key, "source")) return expect(out->source = value, JSON_STRING, "source", problem);
    if (json_is(key, "session")) return expect(out->session = value, JSON_NUMBER, "session", problem);
    if (json_is(key, "limits")) return read_limits(value, &out->limits, LIMITS_OF_RUN, problem);
    if (!json_is(key, "input")) return refuse_key(key, problem);
    out->input = value;
    return true;
}

bool params_read_run(JsonText params, RunParams *out, Problem *problem) {
    for (JsonText key, value; json_next_member(&params, &key, &value);) {
        if (!read_run_option(key, value, out, problem)) return false;
    }
    return expect(out->source, JSON_STRING, "source", problem);
}
