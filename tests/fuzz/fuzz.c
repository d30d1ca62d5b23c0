/* fuzz.c: runs inputs in a capped worker, which is ended after a fixed number of polls so that runs repeat.
 *
 * A target's script gives a function of the natives, which gives a function of the input as text and as bytes. That may
 * throw, and reports a wrong result by calling fail(). One worker serves input after input, until one ends it or calls
 * discardWorker(). */
#include "fuzz.h"

#include "api/api.h"
#include "natives.h"
#include "vm/worker/interrupt.h"

#include <stdio.h>
#include <stdlib.h>

enum { POLL_BUDGET = 30000, POLLS_PER_SERVICE = 128, INPUTS_PER_CHECK = 256, PROGRAM_CPU_MS = 1000 };

typedef struct Input {
    const uint8_t *bytes;
    size_t size;
} Input;

static mf_runtime *runtime;
static mf_code *target_code;
static mf_worker *worker;  /* or NULL */
static mf_handle *checker; /* the worker's function of an input */
static unsigned input_count;

/* libFuzzer treats these as coverage. Without them it could not see into the parsers that are written in JavaScript. */
__attribute__((section("__libfuzzer_extra_counters"))) static uint8_t library_edges[1 << 13];

static void note_edge(const Frame *frame) {
    if (!frame || !frame->script || !frame->script->source->is_hidden) return;
    uint32_t place = frame->script->function->start * 0x9E3779B1u + (uint32_t)(frame->pc - frame->script->bytecode);
    library_edges[place % COUNT_OF(library_edges)] = 1;
}

/* An interrupt is kept pending, so that every poll comes here. The collector may mean it too, so it is served at times.
 */
static bool count_poll(Safepoint *safepoint) {
    note_edge(CONTAINER_OF(safepoint, Context, safepoint)->frame);
    if (trial.polls_left == 0 || --trial.polls_left == 0) safepoint_raise(safepoint, INTERRUPT_TERMINATE);
    bool is_only_ours = atomic_load_explicit(&safepoint->pending, memory_order_relaxed) == INTERRUPT_COLLECTOR;
    if (is_only_ours && trial.polls_left % POLLS_PER_SERVICE != 0) return true;
    bool goes_on = interrupt_serve(safepoint);
    safepoint_raise(safepoint, INTERRUPT_COLLECTOR);
    return goes_on;
}

static mf_value load_target(mf_context *context, UNUSED void *data) {
    context_of(context)->cannot_block = true;
    mf_grant(context, MF_GRANT_WEB);
    mf_value natives = natives_new(context);
    mf_value function = mf_call_function(context, mf_run_code(context, target_code), mf_undefined(), 1, &natives);
    if (mf_type_of(function) != MF_FUNCTION) PANIC("the target's script does not give a function");
    checker = mf_handle_new(context, function);
    return mf_undefined();
}

static mf_value run_input(mf_context *context, void *data) {
    const Input *input = data;
    Context *cx = context_of(context);
    mf_value arguments[] = {mf_string_sized(context, (const char *)input->bytes, input->size),
                            mf_bytes(context, input->bytes, input->size)};
    cx->safepoint.serve = count_poll;
    safepoint_raise(&cx->safepoint, INTERRUPT_COLLECTOR);
    mf_call_function(context, mf_handle_get(context, checker), mf_undefined(), COUNT_OF(arguments), arguments);
    mf_catch(context);
    char message[256];
    bool is_checked = input_count++ % INPUTS_PER_CHECK == 0;
    if (is_checked && !gc_verify(&cx->heap, message, sizeof message)) PANIC(message);
    return api_ready(cx) ? mf_undefined() : mf_failure();
}

static mf_worker *capped_worker(bool is_jitless) {
    return mf_worker_new(
        runtime, &(mf_worker_options){MF_SIZED(mf_worker_options), .memory_cap = 16 * MIB, .jitless = is_jitless});
}

static void end_worker(void) {
    mf_worker_terminate(worker);
    mf_worker_wait(worker);
    mf_inspector_free(trial.inspector);
    mf_handle_free(NULL, checker);
    mf_worker_free(worker);
    worker = NULL;
}

/* ---- The interpreter and native code must agree ---- */

static mf_value run_program(mf_context *cx, void *program) {
    mf_set(cx, mf_global(cx), "gc", mf_get(cx, natives_new(cx), "gc"));
    return mf_eval(cx, program, strlen(program), "program.js");
}

static mf_result *result_in_tier(char *program, bool is_jitless) {
    mf_worker *runner = capped_worker(is_jitless);
    mf_request request = {MF_SIZED(mf_request), .task = run_program, .data = program, .cpu_limit_ms = PROGRAM_CPU_MS};
    mf_result *result = mf_worker_call(runner, &request);
    mf_worker_free(runner);
    return result;
}

static bool has_finished(const mf_result *result) {
    return mf_result_status(result) == MF_OK || mf_result_status(result) == MF_THREW;
}

static void compare_tiers(char *program) {
    mf_result *expected = result_in_tier(program, true);
    mf_result *actual = has_finished(expected) ? result_in_tier(program, false) : NULL;
    if (actual && has_finished(actual) && strcmp(mf_result_text(actual), mf_result_text(expected)) != 0) {
        fprintf(stderr, "%s\n-- interpreted:\n%s\n-- native:\n%s\n", program, mf_result_text(expected),
                mf_result_text(actual));
        PANIC("the tiers disagree");
    }
    mf_result_free(actual);
    mf_result_free(expected);
}

/* ---- The entry points ---- */

void fuzz_open(const char *target) {
    if (strcmp(target, "request") == 0) return; /* it needs no worker */
    char name[256];
    snprintf(name, sizeof name, "fuzz/targets/%s.js", target);
    const char *text = read_test_file(name);
    runtime = mf_runtime_new(NULL);
    target_code = mf_compile(runtime, text, strlen(text), name, NULL);
    if (!target_code) PANIC("the target's script does not compile");
}

void fuzz_run(const uint8_t *bytes, size_t size) {
#ifdef FUZZ_REQUESTS
    if (!runtime) {
        fuzz_requests(bytes, size);
        return;
    }
#endif
    trial = (Trial){.polls_left = POLL_BUDGET};
    if (!worker) {
        /* Only the interpreter shows libFuzzer the edges of lib/, so machine code is made only if it is asked for. */
        worker = capped_worker(!getenv("MAYFLY_JIT"));
        mf_result_free(mf_worker_run(worker, load_target, NULL));
    }
    mf_result *result = mf_worker_run(worker, run_input, &(Input){bytes, size});
    if (trial.spoils_worker || trial.inspector || mf_result_status(result) != MF_OK) end_worker();
    mf_result_free(result);
    if (trial.program) compare_tiers(trial.program);
    mem_free(trial.program);
}

void fuzz_close(void) {
    if (worker) end_worker();
    mf_code_free(target_code);
    mf_runtime_free(runtime);
}
