/* completion.c: crossing between a Debugger's code and its debuggees': calls of hooks, with their resumption values,
 * and calls that a Debugger makes, with their completion values. */
#include "debug/internal.h"

#include "vm/hooks/host.h"

#include <stdio.h>

Completion completion_from_result(Context *cx, Value result) {
    if (!FAILED(result)) return (Completion){COMPLETION_RETURN, result};
    if (error_catch(cx, &result)) return (Completion){COMPLETION_THROW, result};
    return (Completion){error_catch_termination(cx) ? COMPLETION_TERMINATE : COMPLETION_STOP, VALUE_UNDEFINED};
}

Value completion_to_result(Context *cx, Completion completion) {
    if (completion.kind == COMPLETION_NONE) return VALUE_HOLE;
    if (completion.kind == COMPLETION_STOP) return VALUE_EXCEPTION;
    cx->unwind = UNWIND_NONE;
    cx->exception = VALUE_UNDEFINED;
    if (completion.kind == COMPLETION_RETURN) return completion.value;
    return completion.kind == COMPLETION_THROW ? throw_value(cx, completion.value) : throw_termination(cx);
}

Value completion_to_value(Context *cx, Debugger *debugger, Completion completion, uint32_t compartment) {
    if (completion.kind == COMPLETION_STOP) return VALUE_EXCEPTION;
    if (completion.kind == COMPLETION_TERMINATE) return VALUE_NULL;
    Value value = debuggee_value(cx, debugger, completion.value, compartment);
    if (completion.kind == COMPLETION_RETURN) return OBJECT_OF(cx, {"return", value});
    Tuple *stack = cx->debug_state->throw_stack;
    return OBJECT_OF(cx, {"throw", value}, {"stack", stack ? saved_stack_mirror(cx, debugger, stack) : VALUE_HOLE});
}

Lock *lock_on(const Context *cx, const Realm *realm) {
    Lock *lock = cx->debug_state->lock;
    while (lock && (lock->is_open || !debugger_observes(lock->debugger, realm))) lock = lock->outer;
    return lock;
}

void debugger_watch_calls(Context *cx, const Debugger *debugger) {
    WEAK_LIST_FOR_EACH (Realm, realm, debugger->debuggees) realm->is_observed = true;
    native_withdraw(cx);
}

/* ---- Hooks ---- */

void hook_begin(Context *cx, HookCall *call, Debugger *debugger, Frame *frame) {
    DebugState *state = cx->debug_state;
    *call = (HookCall){.lock = {.outer = state->lock, .debugger = debugger},
                       .frame = frame,
                       .jobs = cx->jobs,
                       .evaluator = state->evaluator,
                       .unwind = cx->unwind,
                       .exception = cx->exception,
                       .throw_script = cx->throw_script,
                       .throw_pc = cx->throw_pc,
                       .throw_stack = state->throw_stack};
    state->lock = &call->lock;
    state->evaluator = NULL;
    cx->jobs = NULL;
    cx->unwind = UNWIND_NONE;
    cx->exception = VALUE_UNDEFINED;
    debugger_watch_calls(cx, debugger);
    realm_enter(cx, debugger_realm(debugger));
}

/* Whether `frame` can be made to return `value`. */
static bool check_forced_return(Context *cx, Frame *frame, Value value) {
    if (!frame->script) return true;
    if (frame->script->function->is_generator && !(frame->flags & FRAME_COROUTINE))
        return FAIL(false, throw_type_error(cx, "A generator cannot be made to return before its initial yield"));
    if (frame->script->kind != FUNCTION_DERIVED_CONSTRUCTOR || value_is_object(value)) return true;
    if (!value_is_undefined(value))
        return FAIL(false, throw_type_error(cx, "Derived constructors may only return object or undefined"));
    Value receiver;
    TRY_OR(false, receiver, activation_this(cx, activation_of(cx, frame, NULL)));
    if (!value_is_object(receiver))
        return FAIL(false, throw_reference_error(
                               cx, "A derived constructor cannot be made to return before it has called super()"));
    frame->registers[REG_THIS] = receiver;
    return true;
}

static bool parse_resumption(Context *cx, const HookCall *call, Value v, Completion *out) {
    *out = (Completion){value_is_null(v) ? COMPLETION_TERMINATE : COMPLETION_NONE, VALUE_UNDEFINED};
    CHECK_OR(false, v);
    if (value_is_undefined(v)) return true;
    if (!call->frame) return FAIL(false, throw_type_error(cx, "A resumption value is disallowed for this hook"));
    if (value_is_null(v)) return true;
    Maybe returns = MAYBE_NO, throws = MAYBE_NO;
    if (value_is_object(v)) {
        TRY_OR(false, returns, object_has(cx, value_as_object(v), KEY(return )));
        TRY_OR(false, throws, object_has(cx, value_as_object(v), KEY(throw)));
    }
    if (returns == throws)
        return FAIL(false, throw_type_error(
                               cx, "A resumption value must be undefined, null, {return: value} or {throw: value}"));
    out->kind = returns ? COMPLETION_RETURN : COMPLETION_THROW;
    TRY_OR(false, v, object_get(cx, value_as_object(v), returns ? KEY(return ) : KEY(throw)));
    TRY_OR(false, out->value, debuggee_value_unwrap(cx, call->lock.debugger, v));
    return throws || check_forced_return(cx, call->frame, out->value);
}

static void report_exception(Context *cx) {
    if (cx->host && cx->host->report_exception) {
        cx->host->report_exception(cx);
        return;
    }
    Value exception, shown;
    if (!error_catch(cx, &exception)) return;
    shown = value_is_kind(exception, KIND_ERROR) ? object_get(cx, value_as_object(exception), KEY(stack)) : exception;
    if (FAILED(shown) && !error_catch(cx, &shown)) return;
    StringBuilder report = {.cx = cx};
    builder_format(&report, "Uncaught exception in a Debugger hook: %V\n", shown);
    String *text = builder_finish(&report);
    const char *bytes = text ? string_to_utf8(cx, text, NULL) : NULL;
    if (bytes) fputs(bytes, stderr);
}

/* After a failure that nothing handles. The debuggee goes on, unless scripts are being stopped. */
static Completion give_up(Context *cx) {
    if (cx->unwind == UNWIND_THROW) report_exception(cx);
    Completion rest = completion_from_result(cx, cx->unwind == UNWIND_NONE ? VALUE_UNDEFINED : VALUE_EXCEPTION);
    return rest.kind >= COMPLETION_TERMINATE ? rest : (Completion){COMPLETION_NONE, VALUE_UNDEFINED};
}

static Completion resumption_from_result(Context *cx, const HookCall *call, Value result) {
    Completion resumption;
    if (parse_resumption(cx, call, result, &resumption)) return resumption;
    const Debugger *debugger = call->lock.debugger;
    Value exception;
    if (!debugger->uncaught_hook || !error_catch(cx, &exception)) return give_up(cx);
    result = call_function(cx, value_from_object(debugger->uncaught_hook), value_from_object(&debugger->object),
                           ARGS(exception));
    if (!call->frame && !FAILED(result)) result = VALUE_UNDEFINED;
    return parse_resumption(cx, call, result, &resumption) ? resumption : give_up(cx);
}

Completion hook_end(Context *cx, HookCall *call, Value result) {
    DebugState *state = cx->debug_state;
    Completion resumption = resumption_from_result(cx, call, result);
    state->lock = call->lock.outer;
    while (resumption.kind != COMPLETION_STOP && !job_queue_drain(cx, cx->jobs))
        if (give_up(cx).kind == COMPLETION_STOP) resumption.kind = COMPLETION_STOP;
    realm_leave(cx);
    cx->jobs = call->jobs;
    state->evaluator = call->evaluator;
    if (resumption.kind == COMPLETION_STOP) return resumption;
    cx->unwind = call->unwind;
    cx->exception = call->exception;
    cx->throw_script = call->throw_script;
    cx->throw_pc = call->throw_pc;
    STORE(cx, state, throw_stack, call->throw_stack);
    return resumption;
}

/* ---- Calls into a debuggee ---- */

Invocation invocation_begin(Context *cx, Debugger *debugger, Realm *realm) {
    DebugState *state = cx->debug_state;
    Invocation invocation = {debugger, state->evaluator, lock_on(cx, realm)};
    if (invocation.opened) invocation.opened->is_open = true;
    state->evaluator = debugger;
    state->throw_stack = NULL;
    realm_enter(cx, realm);
    return invocation;
}

Value invocation_end(Context *cx, Invocation invocation, Value result, uint32_t compartment) {
    realm_leave(cx);
    cx->debug_state->evaluator = invocation.outer_evaluator;
    if (invocation.opened) {
        invocation.opened->is_open = false;
        debugger_watch_calls(cx, invocation.opened->debugger);
    }
    return completion_to_value(cx, invocation.debugger, completion_from_result(cx, result), compartment);
}
