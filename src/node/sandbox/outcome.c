/* outcome.c: a run's output, and the words for how it has failed. All of it is plain data outside the heap, and
 * bounded. */
#include "base/clock.h"
#include "node/sandbox/internal.h"

#include <math.h>
#include <stdio.h>

/* Of each part of an error, in UTF-16 units. */
enum { LONGEST_PART = 32 * 1024 };

const char *run_failure_code(RunStatus status) {
#define RUN_FAILURE_CODE(name, code) [RUN_##name] = (code),
    static const char *const codes[] = {RUN_FAILURES(RUN_FAILURE_CODE)};
    ASSERT(codes[status]);
    return codes[status];
}

static ErrorText text_of(const char *string) { return (ErrorText){string, strlen(string)}; }

ErrorText run_error_part(const Run *run, ErrorPart part) {
    /* The others are missing only if there was no memory to keep them in. */
    return run->error[part].bytes || part == ERROR_CODE ? run->error[part]
                                                        : text_of(part == ERROR_NAME ? "Error" : MEMORY_REFUSED);
}

/* One that is absent stays so. */
static ErrorText copy_text(ErrorText text) {
    char *bytes = text.bytes ? mem_alloc_zeroed(text.size + 1) : NULL;
    return bytes ? (ErrorText){memcpy(bytes, text.bytes, text.size), text.size} : (ErrorText){0};
}

void run_clear_outcome(Run *run) {
    run->status = RUN_PENDING;
    VEC_FREE(&run->output);
    for (int part = 0; part < ERROR_PART_COUNT; part++) {
        mem_free((char *)run->error[part].bytes);
        run->error[part] = (ErrorText){0};
    }
}

bool run_add_output(Context *cx, Run *run, const char *bytes, size_t size) {
    size_t fitting = MIN(size, run->limits.output - run->output.count);
    /* It ends with a whole character. */
    while (fitting != 0 && fitting < size && ((uint8_t)bytes[fitting] & 0xC0) == 0x80) fitting--;
    if (!VEC_RESERVE(&run->output, fitting)) return FAIL(false, run_fail(run, RUN_MEMORY, NULL, MEMORY_REFUSED));
    if (fitting != 0) memcpy(run->output.items + run->output.count, bytes, fitting);
    run->output.count += fitting;
    gc_add_external(&cx->heap, fitting);
    return fitting == size;
}

/* ---- Failures that the sandbox puts into words ---- */

void run_fail(Run *run, RunStatus status, const char *frames, const char *format, ...) {
    if (run->status != RUN_PENDING) return;
    run->status = status;
    const char *name = status == RUN_ABORTED ? "AbortError" : "Error";
    char message[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    run->error[ERROR_NAME] = copy_text(text_of(name));
    run->error[ERROR_MESSAGE] = copy_text(text_of(message));
    size_t size = strlen(name) + strlen(message) + (frames ? strlen(frames) : 0) + sizeof ": \n";
    char *stack = mem_alloc(size);
    if (!stack) return;
    snprintf(stack, size, "%s: %s%s%s", name, message, frames ? "\n" : "", frames ? frames : "");
    run->error[ERROR_STACK] = text_of(stack);
}

void run_fail_as_aborted(Run *run, const char *frames) { run_fail(run, RUN_ABORTED, frames, "The run was aborted"); }

static void fail_by_time(Run *run, RunStatus status, const char *frames, const char *remark) {
    bool is_cpu = status == RUN_CPU, is_setup = run->stage != STAGE_SNIPPET;
    run_fail(run, status, frames, "The %s has %s %.10g ms%s (limits.%s)%s", is_setup ? "setup" : "run",
             is_cpu ? "used up its" : "timed out after",
             (double)(is_cpu ? run->limits.cpu : run->limits.timeout) / NS_PER_MS, is_cpu ? " of CPU time" : "",
             is_setup ? "setupMs"
             : is_cpu ? "cpuMs"
                      : "timeoutMs",
             remark);
}

/* For a run that was idle when its time ran out. */
static const char *const remarks[] = {
    [AWAITS_NOTHING_YET] = "",
    [AWAITS_ANSWER] = ", waiting for a timer, a request or a tool",
    [AWAITS_LEFTOVERS] = ": its source had finished, but a timer, a request or a tool had not",
    [AWAITS_IN_VAIN] = ", awaiting a promise that nothing was left to settle",
};

void run_fail_as_cut(Run *run, const Runner *runner) {
    const Call *call = runner->call;
    if (call->state == CALL_OUT_OF_CPU) fail_by_time(run, RUN_CPU, call->stack, "");
    if (call->state == CALL_TIMED_OUT)
        fail_by_time(run, RUN_TIMEOUT, call->stack, call->stack ? "" : remarks[runner->awaited]);
    if (call->state == CALL_CANCELLED) run_fail_as_aborted(run, call->stack);
}

static void settle_as_exit(Run *run, int32_t code) {
    if (run->status == RUN_PENDING && code == 0 && run->stage == STAGE_SNIPPET) run->status = RUN_SUCCEEDED;
    run_fail(run, RUN_THREW, NULL, "The %s has called process.exit(%d)", run->stage == STAGE_SNIPPET ? "run" : "setup",
             code);
}

void run_settle_as_ended(Run *run, const Runner *runner) {
    const HostWorker *worker = &runner->tenant.base;
    bool is_current = run == runner->current;
    if (is_current) run_fail_as_cut(run, runner);
    if (run->is_aborted) run_fail_as_aborted(run, NULL);
    if (runner->is_session && !is_current)
        run_fail(run, RUN_CLOSED, NULL, "The session has ended: %s", runner->why_ended);
    if (runner->is_evicted)
        run_fail(run, RUN_MEMORY, NULL,
                 "Out of memory: the sandbox was over its limit of %.10g MiB (limits.totalMemoryMb), and this was its "
                 "largest run. "
                 "To have fewer runs at once, lower limits.runs.",
                 (double)run->sandbox->options.limits.total_memory / MIB);
    if (run->status != RUN_PENDING) return;
    switch (host_ending(worker)) {
    case ENDING_EXIT: settle_as_exit(run, runner->tenant.node.exit.code); break;
    case ENDING_TERMINATED:
        run_fail(run, RUN_CLOSED, NULL, "The %s has been closed", runner->is_session ? "session" : "sandbox");
        break;
    case ENDING_OUT_OF_CPU:
        fail_by_time(run, run->limits.cpu <= run->limits.timeout ? RUN_CPU : RUN_TIMEOUT, worker->last_stack, "");
        break;
    case ENDING_OVER_CAP:
        run_fail(run, RUN_MEMORY, worker->last_stack, "Out of memory: over the limit of %.10g MiB (limits.memoryMb)",
                 (double)runner->memory_limit / MIB);
        break;
    case ENDING_MEMORY_REFUSED:
    case ENDING_NO_STACK: run_fail(run, RUN_MEMORY, worker->last_stack, MEMORY_REFUSED); break;
    }
}

/* ---- What a snippet has thrown, which may be anything, with getters that throw in their turn ---- */

/* Turns an exception into undefined. */
static Value ignore_exception(Context *cx, Value value) {
    return FAILED(value) && error_catch(cx, &value) ? VALUE_UNDEFINED : value;
}

static Value property_of(Context *cx, Value value, const char *name) {
    return value_is_object(value) ? ignore_exception(cx, object_get_named(cx, value_as_object(value), name))
                                  : VALUE_UNDEFINED;
}

static Value cut_short(Context *cx, Value text) {
    if (!value_is_string(text) || string_length(value_as_string(text)) <= LONGEST_PART) return text;
    String *start;
    TRY(start, string_flatten(cx, value_as_string(text)));
    TRY(start, string_slice(cx, start, 0, LONGEST_PART));
    return result_from_string(string_format(cx, "%S... (cut short)", start));
}

static Value show(Context *cx, Value value) {
    if (value_is_string(value)) return value;
    Value text;
    TRY(text, ignore_exception(cx, library_call(cx, "util", "inspect", ARGS(value))));
    return value_is_string(text) ? text : result_from_string(string_format(cx, "%V", value));
}

/* What has no stack of its own gets the place of the latest `throw`, unless that was in lib/. */
static Value make_stack(Context *cx, const Value parts[ERROR_PART_COUNT], const Script *script, uint32_t pc) {
    StringBuilder stack = {.cx = cx};
    builder_format(&stack, "%V: %V", parts[ERROR_NAME], parts[ERROR_MESSAGE]);
    if (script && !script->source->is_hidden) {
        SourceLocation place = source_location(script->source, code_position_at(script->code, pc).offset);
        builder_format(&stack, "\n    at %S:%d:%d", script->source->name, place.line, place.column);
    }
    return result_from_string(builder_finish(&stack));
}

static bool describe(Context *cx, Value error, const char *preface, Value parts[ERROR_PART_COUNT]) {
    static const char *const names[] = {
        [ERROR_NAME] = "name", [ERROR_MESSAGE] = "message", [ERROR_STACK] = "stack", [ERROR_CODE] = "code"};
    const Script *script = cx->throw_script;
    uint32_t pc = cx->throw_pc;
    for (int part = 0; part < ERROR_PART_COUNT; part++) TRY_OR(false, parts[part], property_of(cx, error, names[part]));
    bool is_like_error = value_is_string(parts[ERROR_MESSAGE]);
    if (!is_like_error || !value_is_string(parts[ERROR_NAME])) parts[ERROR_NAME] = value_from_ascii(cx, "Error");
    if (!is_like_error) TRY_OR(false, parts[ERROR_MESSAGE], show(cx, error));
    for (int part = 0; part < ERROR_PART_COUNT; part++) TRY_OR(false, parts[part], cut_short(cx, parts[part]));
    TRY_OR(false, parts[ERROR_MESSAGE], result_from_string(string_format(cx, "%s%V", preface, parts[ERROR_MESSAGE])));
    if (*preface || !value_is_string(parts[ERROR_STACK]))
        TRY_OR(false, parts[ERROR_STACK], make_stack(cx, parts, *preface ? NULL : script, pc));
    return true;
}

/* A refusal by fetch() is the cause of its TypeError. Returns undefined if there is none, true if it is the error
 * itself, and otherwise its message. */
static Value find_refusal(Context *cx, Value error) {
    enum { MOST_CAUSES = 4 };
    for (int i = 0; i < MOST_CAUSES && value_is_object(error); i++) {
        Value code;
        TRY(code, property_of(cx, error, "code"));
        if (value_is_string(code)) CHECK(string_flatten(cx, value_as_string(code)));
        if (value_is_string(code) && string_equals_ascii(value_as_string(code), "ERR_ACCESS_DENIED"))
            return i == 0 ? VALUE_TRUE : property_of(cx, error, "message");
        TRY(error, property_of(cx, error, "cause"));
    }
    return VALUE_UNDEFINED;
}

/* Without it, "fetch failed" would say nothing of why. */
static bool add_cause(Context *cx, Value error, Value *stack) {
    Value cause, message;
    TRY_OR(false, cause, property_of(cx, error, "cause"));
    TRY_OR(false, message, property_of(cx, cause, "message"));
    TRY_OR(false, message, cut_short(cx, message));
    return !value_is_string(message) ||
           !FAILED(*stack = result_from_string(string_format(cx, "%V\nCaused by: %V", *stack, message)));
}

bool run_fail_with_error(Context *cx, Run *run, RunStatus status, const char *preface, Value error) {
    if (run->status != RUN_PENDING) return true;
    Value parts[ERROR_PART_COUNT], refusal;
    CHECK_OR(false, describe(cx, error, preface, parts));
    TRY_OR(false, refusal, find_refusal(cx, error));
    TRY_OR(false, refusal, cut_short(cx, refusal));
    if (value_is_string(refusal))
        TRY_OR(false, parts[ERROR_MESSAGE],
               result_from_string(string_format(cx, "%V: %V", parts[ERROR_MESSAGE], refusal)));
    else
        CHECK_OR(false, add_cause(cx, error, &parts[ERROR_STACK]));
    bool has_numeric_code = value_is_number(parts[ERROR_CODE]) && isfinite(value_as_number(parts[ERROR_CODE]));
    if (has_numeric_code) TRY_OR(false, parts[ERROR_CODE], result_from_string(value_to_string(cx, parts[ERROR_CODE])));
    ErrorText texts[ERROR_PART_COUNT] = {0};
    for (int part = 0; part < ERROR_PART_COUNT; part++) {
        if (value_is_string(parts[part]))
            TRY_OR(false, texts[part].bytes, string_to_utf8(cx, value_as_string(parts[part]), &texts[part].size));
    }
    if (run->status != RUN_PENDING) return true; /* a getter has printed too much */
    run->status = value_is_undefined(refusal) ? status : RUN_DENIED;
    run->has_numeric_code = has_numeric_code;
    for (int part = 0; part < ERROR_PART_COUNT; part++) run->error[part] = copy_text(texts[part]);
    return true;
}
