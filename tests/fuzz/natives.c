/* natives.c: the functions that targets call, which reach what scripts cannot. */
#include "natives.h"

#include "api/api.h"
#include "features/fetch/policy.h"
#include "json_rpc.h"
#include "syntax/snippet.h"

#include <stdio.h>

enum { POLLS_PER_MESSAGE = 5000 };

Trial trial;

static mf_value fail(mf_context *cx, const mf_call *call) {
    const char *message = mf_to_string(cx, mf_argument(call, 0), NULL);
    if (message) PANIC(message);
    return mf_failure();
}

/* Compiles every function of a text, as each kind of unit. The second pass must accept what the first has. Gives
 * whether it is a script. */
static mf_value compile_all(mf_context *context, const mf_call *call) {
    const CompileOptions kinds[] = {
        {.kind = UNIT_SCRIPT}, {.kind = UNIT_MODULE}, {.kind = UNIT_FUNCTION_BODY}, SNIPPET_OPTIONS};
    Context *cx = context_of(context);
    String *text = value_as_string(value_of(mf_argument(call, 0)));
    bool is_script = false;
    for (size_t i = 0; i < COUNT_OF(kinds) && api_ready(cx); i++) {
        CompileError error;
        Unit *unit = unit_compile(string_chars(text), &kinds[i], &cx->safepoint, &error);
        if (!unit) continue;
        is_script |= i == 0;
        for (uint32_t j = 0; j < unit->function_count; j++) {
            if (function_code_compile(&unit->functions[j], &cx->safepoint, &error)) continue;
            if (error.failure == COMPILE_SYNTAX_ERROR) PANIC(error.message);
            break;
        }
        unit_release(unit);
    }
    return api_ready(cx) ? mf_boolean(is_script) : mf_failure();
}

static mf_value strip_types(mf_context *cx, const mf_call *call) {
    return mf_strip_types(cx, mf_argument(call, 0), NULL);
}

static mf_value collect(mf_context *cx, UNUSED const mf_call *call) {
    mf_collect(cx);
    return mf_undefined();
}

/* An error that the inspector did not mean to give is a fault, unless the stack ran out. A pause ends once the
 * input's own messages have been served. */
static void check_reply(const char *json, UNUSED size_t size, UNUSED void *data) {
    const char *error = strchr(json, ','), internal[] = ",\"error\":{\"code\":-32603";
    if (error && strncmp(error, internal, strlen(internal)) == 0 && !strstr(json, "RangeError")) PANIC(json);
    const char resume[] = "{\"id\":0,\"method\":\"Debugger.resume\"}";
    if (strstr(json, "\"Debugger.paused\"")) mf_inspector_send(trial.inspector, resume, strlen(resume));
}

/* Queues a message for the worker's own inspector session. */
static mf_value inspect(mf_context *cx, const mf_call *call) {
    size_t size;
    const char *json = mf_to_string(cx, mf_argument(call, 0), &size);
    if (!json) return mf_failure();
    trial.polls_left += POLLS_PER_MESSAGE;
    if (!trial.inspector)
        trial.inspector = mf_inspector_new(
            mf_context_worker(cx), &(mf_inspector_options){MF_SIZED(mf_inspector_options), .on_message = check_reply});
    return mf_boolean(mf_inspector_send(trial.inspector, json, size));
}

/* What `mayfly serve` does with a config file's value. */
static mf_value check_config(mf_context *cx, const mf_call *call) {
    return public_value(library_call(context_of(cx), "internal/node/serve/config", "checkConfig",
                                     ARGS(value_of(mf_argument(call, 0)), value_of(mf_argument(call, 1)))));
}

static mf_value is_origin(mf_context *cx, const mf_call *call) {
    const char *text = mf_to_string(cx, mf_argument(call, 0), NULL);
    return text ? mf_boolean(origin_parse(text, &(Origin){0})) : mf_failure();
}

static mf_value discard_worker(UNUSED mf_context *cx, UNUSED const mf_call *call) {
    trial.spoils_worker = true;
    return mf_undefined();
}

static mf_value compare_tiers(mf_context *cx, const mf_call *call) {
    const char *program = mf_to_string(cx, mf_argument(call, 0), NULL);
    if (!program) return mf_failure();
    trial.program = mem_copy_string(program);
    return mf_undefined();
}

static mf_value require_library(mf_context *cx, const mf_call *call) {
    const char *name = mf_to_string(cx, mf_argument(call, 0), NULL);
    return name ? public_value(library_require(context_of(cx), name)) : mf_failure();
}

const char *read_test_file(const char *name) {
    static char text[1 << 16];
    char path[4096];
    snprintf(path, sizeof path, "%s/../%s", FUZZ_FOLDER, name);
    FILE *file = fopen(path, "r");
    if (!file) PANIC("there is no such file under tests/");
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    return text;
}

static mf_value read_test(mf_context *cx, const mf_call *call) {
    const char *name = mf_to_string(cx, mf_argument(call, 0), NULL);
    return name ? mf_string(cx, read_test_file(name)) : mf_failure();
}

static const struct {
    const char *name;
    mf_native *native;
} natives[] = {{"fail", fail},
               {"compileAll", compile_all},
               {"stripTypes", strip_types},
               {"gc", collect},
               {"discardWorker", discard_worker},
               {"compareTiers", compare_tiers},
               {"requireLibrary", require_library},
               {"readTest", read_test},
               {"inspect", inspect},
               {"checkConfig", check_config},
               {"isOrigin", is_origin},
               {"readRpcLine", read_rpc_line},
               {"readRpcValue", read_rpc_value},
               {"writeRpcValue", write_rpc_value}};

/* They are the members of one object, which is in the target's scope but not in that of an input that is run. */
mf_value natives_new(mf_context *cx) {
    mf_value object = mf_object(cx);
    for (size_t i = 0; i < COUNT_OF(natives); i++)
        mf_set(cx, object, natives[i].name, mf_function(cx, natives[i].name, 1, natives[i].native, NULL));
    return object;
}
