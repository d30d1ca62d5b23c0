/* fuzz.c: each input gets a new, capped worker, which is ended after a fixed number of polls so that runs repeat.
 *
 * A target's script gives a function of the input as text and as bytes. It may throw. It reports a wrong result by
 * calling fail(), and has the natives that are listed below. */
#include "fuzz.h"

#include "api/api.h"
#include "features/fetch/policy.h"
#include "json_rpc.h"
#include "syntax/snippet.h"
#include "vm/worker/interrupt.h"

#include <stdlib.h>

enum { POLL_BUDGET = 30000, POLLS_PER_MESSAGE = 5000 };

typedef struct Input {
    const uint8_t *bytes;
    size_t size;
} Input;

static mf_runtime *runtime;
static mf_code *target_code;
static mf_inspector *inspector;
static unsigned polls_left;

/* libFuzzer treats these as coverage. Without them it could not see into the parsers that are written in JavaScript. */
__attribute__((section("__libfuzzer_extra_counters"))) static uint8_t library_edges[1 << 14];

static void note_edge(const Frame *frame) {
    if (!frame || !frame->script || !frame->script->source->is_hidden) return;
    uint32_t place = frame->script->function->start * 0x9E3779B1u + (uint32_t)(frame->pc - frame->script->bytecode);
    library_edges[place % COUNT_OF(library_edges)] = 1;
}

static bool count_poll(Safepoint *safepoint) {
    note_edge(CONTAINER_OF(safepoint, Context, safepoint)->frame);
    if (polls_left == 0 || --polls_left == 0) safepoint_raise(safepoint, INTERRUPT_TERMINATE);
    bool goes_on = interrupt_serve(safepoint);
    safepoint_raise(safepoint, INTERRUPT_COLLECTOR);
    return goes_on;
}

static mf_value fail(mf_context *cx, const mf_call *call) {
    const char *message = mf_to_string(cx, mf_argument(call, 0), NULL);
    if (message) PANIC(message);
    return mf_failure();
}

/* Compiles every function of a text, as each kind of unit. The second pass must accept what the first has. */
static mf_value compile_all(mf_context *context, const mf_call *call) {
    const CompileOptions kinds[] = {
        {.kind = UNIT_SCRIPT}, {.kind = UNIT_MODULE}, {.kind = UNIT_FUNCTION_BODY}, SNIPPET_OPTIONS};
    Context *cx = context_of(context);
    String *text = value_as_string(value_of(mf_argument(call, 0)));
    for (size_t i = 0; i < COUNT_OF(kinds) && api_ready(cx); i++) {
        CompileError error;
        Unit *unit = unit_compile(string_chars(text), &kinds[i], &cx->safepoint, &error);
        if (!unit) continue;
        for (uint32_t j = 0; j < unit->function_count; j++) {
            if (function_code_compile(&unit->functions[j], &cx->safepoint, &error)) continue;
            if (error.failure == COMPILE_SYNTAX_ERROR) PANIC(error.message);
            break;
        }
        unit_release(unit);
    }
    return api_ready(cx) ? mf_undefined() : mf_failure();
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
    if (strstr(json, "\"Debugger.paused\"")) mf_inspector_send(inspector, resume, strlen(resume));
}

/* Queues a message for the worker's own inspector session. */
static mf_value inspect(mf_context *cx, const mf_call *call) {
    size_t size;
    const char *json = mf_to_string(cx, mf_argument(call, 0), &size);
    if (!json) return mf_failure();
    polls_left += POLLS_PER_MESSAGE;
    if (!inspector)
        inspector = mf_inspector_new(
            mf_context_worker(cx), &(mf_inspector_options){MF_SIZED(mf_inspector_options), .on_message = check_reply});
    return mf_boolean(mf_inspector_send(inspector, json, size));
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

static const struct {
    const char *name;
    mf_native *native;
} natives[] = {{"fail", fail},
               {"compileAll", compile_all},
               {"stripTypes", strip_types},
               {"gc", collect},
               {"inspect", inspect},
               {"checkConfig", check_config},
               {"isOrigin", is_origin},
               {"readRpcLine", read_rpc_line},
               {"readRpcValue", read_rpc_value},
               {"writeRpcValue", write_rpc_value}};

static mf_value run_input(mf_context *context, void *data) {
    const Input *input = data;
    Context *cx = context_of(context);
    cx->cannot_block = true;
    mf_grant(context, MF_GRANT_WEB);
    for (size_t i = 0; i < COUNT_OF(natives); i++)
        mf_set(context, mf_global(context), natives[i].name,
               mf_function(context, natives[i].name, 1, natives[i].native, NULL));
    mf_value target = mf_run_code(context, target_code);
    if (mf_type_of(target) != MF_FUNCTION) PANIC("the target's script does not give a function");
    mf_value arguments[] = {mf_string_sized(context, (const char *)input->bytes, input->size),
                            mf_bytes(context, input->bytes, input->size)};
    polls_left = POLL_BUDGET;
    cx->safepoint.serve = count_poll;
    safepoint_raise(&cx->safepoint, INTERRUPT_COLLECTOR);
    mf_call_function(context, target, mf_undefined(), COUNT_OF(arguments), arguments);
    mf_catch(context);
    char message[256];
    if (!gc_verify(&cx->heap, message, sizeof message)) PANIC(message);
    return api_ready(cx) ? mf_undefined() : mf_failure();
}

void fuzz_open(const char *target) {
    if (strcmp(target, "request") == 0) return; /* it needs no worker */
    char path[4096], text[16384];
    snprintf(path, sizeof path, "%s/targets/%s.js", FUZZ_FOLDER, target);
    FILE *file = fopen(path, "r");
    if (!file) PANIC("there is no such target in tests/fuzz/targets");
    size_t size = fread(text, 1, sizeof text, file);
    fclose(file);
    runtime = mf_runtime_new(NULL);
    target_code = mf_compile(runtime, text, size, path, NULL);
    if (!target_code) PANIC("the target's script does not compile");
}

void fuzz_run(const uint8_t *bytes, size_t size) {
#ifdef FUZZ_REQUESTS
    if (!runtime) {
        fuzz_requests(bytes, size);
        return;
    }
#endif
    mf_worker *worker =
        mf_worker_new(runtime, &(mf_worker_options){MF_SIZED(mf_worker_options), .memory_cap = 16 * MIB});
    mf_result_free(mf_worker_run(worker, run_input, &(Input){bytes, size}));
    mf_worker_terminate(worker);
    mf_worker_wait(worker);
    mf_inspector_free(inspector);
    inspector = NULL;
    mf_worker_free(worker);
}

void fuzz_close(void) {
    mf_code_free(target_code);
    mf_runtime_free(runtime);
}
