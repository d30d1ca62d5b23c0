/* fuzz.c: a libFuzzer target that hands its input, as a string, to one of Mayfly's parsers. MAYFLY_FUZZ names which.
 * Each input gets a new, capped worker, which is ended after a fixed number of polls, so that runs are repeatable. */
#include "api/api.h"

#include "vm/interrupt.h"

#include <stdlib.h>

enum { POLL_BUDGET = 20000 };

static const struct {
    const char *name, *function;
} targets[] = {
    {"script", "eval"},
    {"regexp",
     "(text) => { const [pattern, flags, subject = pattern] = text.split('\\n'), re = RegExp(pattern, flags);"
     " return [re.exec(subject), subject.replace(re, '$1$<a>$`'), subject.split(re), RegExp(re.source, flags)]; }"},
    {"json", "(text) => JSON.stringify(JSON.parse(text), null, 1) + JSON.parse(text, (key, value) => value)"},
    {"clone", "(text) => structuredClone((0, eval)(text))"},
    {"url", "(text) => { const url = new URL(...text.split('\\n')); url.host = url.pathname = text; return "
            "[...url.searchParams, url.href]; }"},
};

typedef struct Input {
    const char *text;
    size_t size;
} Input;

static mf_runtime *runtime;
static const char *function;
static unsigned polls_left;

static bool count_poll(Safepoint *safepoint) {
    if (polls_left == 0 || --polls_left == 0) safepoint_raise(safepoint, INTERRUPT_TERMINATE);
    bool goes_on = interrupt_serve(safepoint);
    safepoint_raise(safepoint, INTERRUPT_COLLECTOR);
    return goes_on;
}

static mf_value run_input(mf_context *cx, void *data) {
    const Input *input = data;
    mf_grant(cx, MF_GRANT_WEB);
    context_of(cx)->cannot_block = true;
    mf_value callee = mf_eval(cx, function, strlen(function), "target"),
             text = mf_string_sized(cx, input->text, input->size);
    polls_left = POLL_BUDGET;
    context_of(cx)->safepoint.serve = count_poll;
    safepoint_raise(&context_of(cx)->safepoint, INTERRUPT_COLLECTOR);
    mf_call_function(cx, callee, mf_undefined(), 1, &text);
    return mf_type_of(mf_catch(cx)) == MF_FAILURE ? mf_failure() : mf_undefined();
}

int LLVMFuzzerInitialize(UNUSED int *argc, UNUSED char ***argv) {
    const char *name = getenv("MAYFLY_FUZZ");
    for (size_t i = 0; name && i < COUNT_OF(targets); i++) {
        if (strcmp(name, targets[i].name) == 0) function = targets[i].function;
    }
    if (!function) PANIC("MAYFLY_FUZZ must be script, regexp, json, clone or url");
    runtime = mf_runtime_new(NULL);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    mf_worker *worker =
        mf_worker_new(runtime, &(mf_worker_options){MF_SIZED(mf_worker_options), .memory_cap = 16 * MIB});
    mf_result_free(mf_worker_run(worker, run_input, &(Input){(const char *)bytes, size}));
    mf_worker_free(worker);
    return 0;
}
