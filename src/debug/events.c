/* events.c: turns what the VM reports into calls of hooks. Debuggers are told in the order in which they took on the
 * debuggee, and the first resumption value counts. A hook may change any of the lists that are being walked. */
#include "debug/internal.h"

#include "vm/object/iterator.h"

static const Completion carry_on = {COMPLETION_NONE, {0}};

/* Fails if an argument is VALUE_EXCEPTION. */
static Value call_hook(Context *cx, const Object *hook, const Object *receiver, uint32_t count,
                       const Value *arguments) {
    for (uint32_t i = 0; i < count; i++) CHECK(arguments[i]);
    return call_function(cx, value_from_object(hook), value_from_object(receiver), count, arguments);
}

/* A Debugger that evaluates code with onNativeCall means to vet all that runs, so other Debuggers' hooks stay silent.
 */
static bool is_silenced(const Context *cx, const Debugger *debugger) {
    const Debugger *evaluator = cx->debug_state->evaluator;
    return evaluator && evaluator != debugger && evaluator->hooks[HOOK_NATIVE_CALL];
}

static bool wants(const Context *cx, const Debugger *debugger, HookId id, const Realm *realm) {
    return debugger->hooks[id] && debugger_observes(debugger, realm) && !is_silenced(cx, debugger);
}

/* Whether frames are unwinding because the stack ran out. Hooks do not hear of that, since the first would have no
 * stack to run on. Once a script has caught the error, throwing it again is an exception like any other. */
static bool is_overflowing(Context *cx) {
    if (cx->unwind != UNWIND_THROW || !value_is_kind(cx->exception, KIND_ERROR)) return false;
    Value message = object_peek_own(cx, value_as_object(cx->exception), KEY(message));
    String *text = value_is_string(message) ? value_as_string(message) : NULL;
    return text && string_length(text) == strlen(STACK_OVERFLOW_MESSAGE) && string_flatten(cx, text) &&
           string_equals_ascii(text, STACK_OVERFLOW_MESSAGE) &&
           value_is_hole(weak_table_get(cx->debug_state->rethrown, cx->exception));
}

/* The inspector's Debugger, whose realm is invisible, hears of more than others do. For a stack overflow, it waits for
 * a frame that has room to pause in. */
static bool is_of_inspector(const Debugger *debugger) { return debugger_realm(debugger)->is_invisible; }

/* Takes in one hook's resumption. Returns whether the other hooks are still to be called. */
static bool settle(Completion *outcome, Completion resumption) {
    if (outcome->kind == COMPLETION_NONE || resumption.kind == COMPLETION_STOP) *outcome = resumption;
    return resumption.kind != COMPLETION_STOP;
}

/* What the interpreter is to do. An async function that is ended at once must still give a promise. */
static Value resume(Context *cx, Frame *frame, Completion resumption) {
    const FunctionCode *function = frame->script->function;
    bool settles = resumption.kind == COMPLETION_RETURN || resumption.kind == COMPLETION_THROW;
    if (settles && function->is_async && !function->is_generator && !(frame->flags & FRAME_COROUTINE))
        CHECK(coroutine_new(cx, frame, KIND_ASYNC_CALL));
    return completion_to_result(cx, resumption);
}

/* onEnterFrame, onDebuggerStatement or onExceptionUnwind. */
static Completion fire_frame_hook(Context *cx, Frame *frame, HookId id, int64_t shown_offset) {
    Completion outcome = carry_on;
    if (frame->script->source->is_hidden) return outcome;
    bool is_overflow = id == HOOK_EXCEPTION_UNWIND && is_overflowing(cx);
    WEAK_LIST_FOR_EACH (Debugger, debugger, realm_debuggers(frame->realm)) {
        if (!wants(cx, debugger, id, frame->realm) || (is_overflow && !is_of_inspector(debugger))) continue;
        Activation *activation = activation_of(cx, frame, NULL);
        activation->shown_offset = shown_offset;
        HookCall call;
        hook_begin(cx, &call, debugger, frame);
        Value arguments[] = {frame_mirror(cx, debugger, activation), VALUE_UNDEFINED};
        if (id == HOOK_EXCEPTION_UNWIND)
            arguments[1] = debuggee_value(cx, debugger, call.exception, frame->realm->compartment);
        Completion resumption = hook_end(
            cx, &call,
            call_hook(cx, debugger->hooks[id], &debugger->object, id == HOOK_EXCEPTION_UNWIND ? 2 : 1, arguments));
        if (!settle(&outcome, resumption)) return outcome;
    }
    return outcome;
}

/* ---- Steps and breakpoints ---- */

static Completion fire_steps(Context *cx, const Activation *activation) {
    Completion outcome = carry_on;
    WEAK_LIST_FOR_EACH (DebugFrame, mirror, activation->frames) {
        if (!mirror->on_step || !mirror->activation || is_silenced(cx, mirror->mirror.debugger)) continue;
        HookCall call;
        hook_begin(cx, &call, mirror->mirror.debugger, activation->frame);
        Completion resumption = hook_end(cx, &call, call_hook(cx, mirror->on_step, &mirror->mirror.object, NO_ARGS));
        if (!settle(&outcome, resumption)) return outcome;
    }
    return outcome;
}

static Value call_breakpoint(Context *cx, Debugger *debugger, Object *handler, Frame *frame) {
    Value hit;
    TRY(hit, object_get(cx, handler, key_from_ascii(cx, "hit")));
    if (!value_is_callable(hit)) return VALUE_UNDEFINED;
    return call_hook(cx, value_as_object(hit), handler,
                     ARGS(frame_mirror(cx, debugger, activation_of(cx, frame, NULL))));
}

static Completion fire_breakpoints(Context *cx, Frame *frame, uint32_t offset) {
    const Traps *traps = script_traps(frame->script);
    Completion outcome = carry_on;
    Array *due = NULL;
    for (const Breakpoint *breakpoint = traps ? traps->first : NULL; breakpoint; breakpoint = breakpoint->next) {
        if (breakpoint->offset != offset) continue;
        if (!due) due = array_new(cx, 1);
        if (!array_push(cx, due, value_from_internal(&breakpoint->cell))) return (Completion){.kind = COMPLETION_STOP};
    }
    for (uint32_t i = 0; due && i < due->length; i++) {
        const Breakpoint *breakpoint = (Breakpoint *)value_as_cell(array_at(due, i));
        if (!breakpoint->debugger || is_silenced(cx, breakpoint->debugger)) continue;
        HookCall call;
        hook_begin(cx, &call, breakpoint->debugger, frame);
        Completion resumption =
            hook_end(cx, &call, call_breakpoint(cx, breakpoint->debugger, breakpoint->handler, frame));
        if (!settle(&outcome, resumption)) return outcome;
    }
    return outcome;
}

/* A frame that is entered, resumed or returned to takes one step before its next instruction. */
static Completion step_in(Context *cx, Activation *activation, uint32_t offset) {
    activation->shown_offset = offset;
    Completion resumption = fire_steps(cx, activation);
    if (resumption.kind == COMPLETION_NONE && offset == ENTRY_OFFSET)
        resumption = fire_breakpoints(cx, activation->frame, offset);
    activation->shown_offset = -1;
    return resumption;
}

/* Whether a call has just returned to an instruction that belongs to something else, so that no step would show that.
 */
static bool has_just_returned(const Activation *activation, uint32_t pc) {
    const Code *code = activation->script->code;
    const uint16_t *previous = code->bytecode + activation->stepped_pc;
    if (!opcode_is_call(*previous) || activation->stepped_pc + instruction_length(previous) != pc) return false;
    Position position = code_position_at(code, pc);
    return position.pc == pc && position.is_entry;
}

/* Takes the step, and hits the breakpoints, of the instruction's second stop, if it has one. */
static Completion stop_again(Context *cx, Frame *frame, uint32_t pc) {
    const Code *code = frame->script->code;
    Opcode opcode = code->bytecode[pc];
    if (!opcode_is_call(opcode) && opcode != OP_RETURN && opcode != OP_RETURN_DERIVED) return carry_on;
    Activation *activation = activation_find(cx, frame, NULL);
    bool is_watched = script_traps(frame->script)->first || (activation && activation_is_stepping(activation));
    if (!is_watched) return carry_on;
    Position position = code_position_at(code, pc);
    if (position.pc != pc || !position.has_second_stop) return carry_on;
    if (!activation) activation = activation_of(cx, frame, NULL);
    uint32_t offset = offset_of_second_stop(code, pc);
    activation->shown_offset = offset;
    Completion resumption = fire_steps(cx, activation);
    if (resumption.kind == COMPLETION_NONE) resumption = fire_breakpoints(cx, frame, offset);
    activation->shown_offset = -1;
    return resumption;
}

static Value on_trap(Context *cx, Frame *frame) {
    Activation *activation = activation_find(cx, frame, NULL);
    uint32_t pc = frame_pc(frame);
    Completion resumption = carry_on;
    if (activation) views_close_outside(cx, activation, pc);
    if (script_traps(frame->script)->is_counting) coverage_count(frame->script, pc);
    if (script_traps(frame->script)->is_stale) traps_rebuild(cx, frame->script);
    /* A frame that was here before has an activation: see breakpoint_add(). */
    if (!activation && pc == 0 && script_traps(frame->script)->first) {
        activation = activation_of(cx, frame, NULL);
        resumption = step_in(cx, activation, ENTRY_OFFSET);
    }
    if (activation && has_just_returned(activation, pc))
        resumption = step_in(cx, activation, offset_after_call(activation->stepped_pc));
    if (activation) activation->stepped_pc = pc;
    if (activation && resumption.kind == COMPLETION_NONE) resumption = fire_steps(cx, activation);
    if (resumption.kind == COMPLETION_NONE) resumption = fire_breakpoints(cx, frame, offset_from_pc(pc));
    if (resumption.kind == COMPLETION_NONE) resumption = stop_again(cx, frame, pc);
    return resume(cx, frame, resumption);
}

/* ---- Frames ---- */

/* Calls in a realm that is not observed take the interpreter's fast paths. */
static void stop_observing_if_idle(const Context *cx, Realm *realm) {
    WEAK_LIST_FOR_EACH (Debugger, debugger, realm_debuggers(realm))
        if (debugger->hooks[HOOK_ENTER_FRAME] || debugger->hooks[HOOK_NATIVE_CALL] || debugger->coverage) return;
    realm->is_observed = lock_on(cx, realm) != NULL;
}

static Value throw_would_run(Context *cx, const Frame *frame) {
    const Debugger *debugger = lock_on(cx, frame->realm)->debugger;
    StringBuilder message = {.cx = cx};
    builder_format(&message, "Debuggee code at %S:%d would run inside a Debugger's hook",
                   debug_source_file(frame->script->source),
                   function_start_line(frame->script->source, frame->script->function));
    String *text;
    TRY(text, builder_finish(&message));
    /* A built-in may catch it and pass it on to a script, which must not get hold of an invisible realm. */
    bool is_private = debugger_realm(debugger)->is_invisible;
    realm_enter(cx, is_private ? frame->realm : debugger_realm(debugger));
    Object *error = error_new(
        cx, is_private ? intrinsic(cx, INTRINSIC_ERROR_PROTOTYPE) : debugger_prototype(debugger, CLASS_WOULD_RUN), text,
        NULL);
    realm_leave(cx);
    return error ? throw_value(cx, value_from_object(error)) : VALUE_EXCEPTION;
}

static Value on_native_call(Context *cx, Frame *staged);

/* A function of lib/ has no frame for a Debugger, so onNativeCall hears of it, as of any other built-in. */
static bool enters_library(const Frame *frame) {
    const Frame *caller = frame->caller;
    bool is_from_library = !caller || (caller->script && caller->script->source->is_hidden);
    return frame->script->source->is_hidden && !(frame->flags & FRAME_COROUTINE) && !is_from_library &&
           value_is_callable(frame->registers[REG_CALLEE]);
}

static Value on_enter_frame(Context *cx, Frame *frame) {
    if (enters_library(frame)) {
        Value forced = on_native_call(cx, frame);
        if (!value_is_hole(forced)) return forced;
    }
    if (frame->flags & FRAME_DEBUGGEE) CHECK(traps_cover(cx, activation_resume(cx, frame)));
    if (!frame->script->source->is_hidden && lock_on(cx, frame->realm)) {
        /* The frame's own handlers must not see the error, so it is thrown as the frame is popped. */
        cx->debug_state->refused = frame;
        frame->flags |= FRAME_DEBUGGEE;
        return throw_termination(cx);
    }
    stop_observing_if_idle(cx, frame->realm);
    CHECK(coverage_enter(cx, frame->script));
    uint32_t offset = frame->flags & FRAME_COROUTINE ? offset_from_pc(frame_coroutine(frame)->pc) : ENTRY_OFFSET;
    Completion resumption = fire_frame_hook(cx, frame, HOOK_ENTER_FRAME, offset);
    Activation *activation = activation_find(cx, frame, NULL);
    if (!activation) return VALUE_HOLE;
    if (resumption.kind == COMPLETION_NONE) resumption = step_in(cx, activation, offset);
    activation->shown_offset = -1;
    return resume(cx, frame, resumption);
}

/* How a frame that is popped with `completion` looks to onPop. A coroutine's caller does not get the bare result. */
static Value describe_pop(Context *cx, Debugger *debugger, Frame *frame, Completion completion, CoroutineState state) {
    const Coroutine *coroutine = frame->flags & FRAME_COROUTINE ? frame_coroutine(frame) : NULL;
    const uint16_t *pc = frame->script->code->bytecode + frame_pc(frame);
    uint32_t compartment = frame->realm->compartment;
    if (!coroutine || completion.kind >= COMPLETION_TERMINATE)
        return completion_to_value(cx, debugger, completion, compartment);
    if (coroutine->promise) completion = (Completion){COMPLETION_RETURN, value_from_promise(coroutine->promise)};
    if (completion.kind == COMPLETION_THROW) return completion_to_value(cx, debugger, completion, compartment);

    Value value = completion.value;
    if (!coroutine->promise && state == COROUTINE_AWAITING) {
        value = frame->registers[pc[2]];
    } else if (object_kind(&coroutine->object) == KIND_GENERATOR && (state == COROUTINE_RUNNING || *pc == OP_YIELD)) {
        realm_enter(cx, frame->realm);
        value = iterator_result_new(cx, value, state == COROUTINE_RUNNING);
        realm_leave(cx);
    }
    return OBJECT_OF(cx, {"return", debuggee_value(cx, debugger, value, compartment)},
                     {"yield", state == COROUTINE_START || state == COROUTINE_YIELDED ? VALUE_TRUE : VALUE_HOLE},
                     {"initial", state == COROUTINE_START ? VALUE_TRUE : VALUE_HOLE},
                     {"await", state == COROUTINE_AWAITING ? VALUE_TRUE : VALUE_HOLE});
}

/* Returns the resumption that replaces `completion`, if any. */
static Completion fire_pops(Context *cx, const Activation *activation, Completion completion, CoroutineState state,
                            bool is_overflow) {
    Frame *frame = activation->frame;
    bool has_promise = (frame->flags & FRAME_COROUTINE) && frame_coroutine(frame)->promise;
    Completion last = carry_on;
    WEAK_LIST_FOR_EACH (DebugFrame, mirror, activation->frames) {
        if (!mirror->on_pop || !mirror->activation || is_silenced(cx, mirror->mirror.debugger)) continue;
        if (is_overflow && !is_of_inspector(mirror->mirror.debugger)) continue;
        HookCall call;
        hook_begin(cx, &call, mirror->mirror.debugger, frame);
        Value described = describe_pop(cx, mirror->mirror.debugger, frame, completion, state);
        Completion resumption =
            hook_end(cx, &call, call_hook(cx, mirror->on_pop, &mirror->mirror.object, ARGS(described)));
        if (resumption.kind == COMPLETION_STOP) return resumption;
        /* An async function has settled its promise by its end. */
        bool is_too_late = has_promise && state == COROUTINE_RUNNING && completion.kind != COMPLETION_TERMINATE;
        if (resumption.kind != COMPLETION_NONE && !(resumption.kind == COMPLETION_RETURN && is_too_late))
            last = resumption;
    }
    return last;
}

static Value on_leave_frame(Context *cx, Frame *frame, Value result) {
    Activation *activation = activation_find(cx, frame, NULL);
    if (cx->debug_state->refused == frame) {
        cx->debug_state->refused = NULL;
        if (activation) CHECK(activation_leave(cx, activation, false));
        return error_catch_termination(cx) ? throw_would_run(cx, frame) : VALUE_EXCEPTION;
    }
    /* No hook may resume the coroutine while its frame is still on the stack. */
    Coroutine *coroutine = frame->flags & FRAME_COROUTINE ? frame_coroutine(frame) : NULL;
    CoroutineState state = coroutine ? coroutine->state : COROUTINE_RUNNING;
    /* To the hooks, a generator whose frame has ended is closed already. */
    bool is_closed = coroutine && object_kind(&coroutine->object) == KIND_GENERATOR && state == COROUTINE_RUNNING;
    if (coroutine) coroutine->state = is_closed ? COROUTINE_DONE : COROUTINE_RUNNING;

    bool is_overflow = is_overflowing(cx);
    Completion completion = completion_from_result(cx, result), resumption = carry_on;
    if (completion.kind != COMPLETION_STOP) resumption = fire_pops(cx, activation, completion, state, is_overflow);
    if (coroutine) coroutine->state = COROUTINE_RUNNING; /* which tells the interpreter that it has just ended */
    if (resumption.kind != COMPLETION_NONE)
        result = resume(cx, frame, resumption);
    else if (completion.kind == COMPLETION_THROW)
        throw_again(cx, completion.value);
    else
        result = completion_to_result(cx, completion);

    /* Suspending again saves what the hooks have assigned. */
    bool suspends = state != COROUTINE_RUNNING && resumption.kind == COMPLETION_NONE;
    if (suspends && !coroutine_suspend(cx, frame, state)) result = VALUE_EXCEPTION;
    return activation_leave(cx, activation, suspends) ? result : VALUE_EXCEPTION;
}

static Value on_debugger_statement(Context *cx, Frame *frame) {
    return resume(cx, frame, fire_frame_hook(cx, frame, HOOK_DEBUGGER_STATEMENT, -1));
}

/* ---- Exceptions ---- */

/* Whether the frame is throwing again what it caught only in order to close an iterator. */
static bool is_after_cleanup(const Frame *frame) {
    const Code *code = frame->script->code;
    for (uint32_t i = 0; i < code->handler_count; i++) {
        uint32_t target = code->handlers[i].target_pc;
        if (code->bytecode[target] == OP_ITER_ABORT && target + LENGTH_ITER_ABORT == frame_pc(frame)) return true;
    }
    return false;
}

static Value on_exception(Context *cx, Frame *frame) {
    DebugState *state = cx->debug_state;
    if (!cx->throw_script) STORE(cx, state, throw_stack, state->stack || state->evaluator ? saved_stack_new(cx) : NULL);
    if (cx->unwind != UNWIND_THROW) return VALUE_EXCEPTION;
    if (frame->script->code->bytecode[frame_pc(frame)] == OP_THROW && is_overflowing(cx))
        CHECK(weak_table_set(cx, state->rethrown, cx->exception, VALUE_TRUE));
    Completion resumption = is_after_cleanup(frame) ? carry_on : fire_frame_hook(cx, frame, HOOK_EXCEPTION_UNWIND, -1);
    /* The handler's register may be that of a variable whose scope the exception leaves. */
    Activation *activation = activation_find(cx, frame, NULL);
    const Handler *handler = activation ? code_find_handler(frame->script->code, frame_pc(frame)) : NULL;
    if (handler && (resumption.kind == COMPLETION_NONE || resumption.kind == COMPLETION_THROW))
        views_close_outside(cx, activation, handler->target_pc);
    return resume(cx, frame, resumption);
}

/* Tells the inspector, as onExceptionUnwind(frame, reason, promise), if a script has made the call itself. Through
 * onPromiseSettled it would have to be called for every promise, and would find the reactions gone. */
static bool on_reject_called(Context *cx, Promise *promise, Value reason) {
    Frame *frame = cx->frame->caller;
    if (!frame || !frame->script || frame->script->source->is_hidden) return true;
    WEAK_LIST_FOR_EACH (Debugger, debugger, realm_debuggers(frame->realm)) {
        if (!is_of_inspector(debugger) || !wants(cx, debugger, HOOK_EXCEPTION_UNWIND, frame->realm)) continue;
        uint32_t compartment = frame->realm->compartment;
        HookCall call;
        hook_begin(cx, &call, debugger, frame);
        const Value arguments[] = {frame_mirror(cx, debugger, activation_of(cx, frame, NULL)),
                                   debuggee_value(cx, debugger, reason, compartment),
                                   debuggee_value(cx, debugger, value_from_promise(promise), compartment)};
        Completion resumption = hook_end(
            cx, &call,
            call_hook(cx, debugger->hooks[HOOK_EXCEPTION_UNWIND], &debugger->object, COUNT_OF(arguments), arguments));
        if (resumption.kind != COMPLETION_NONE) return !FAILED(completion_to_result(cx, resumption));
    }
    return true;
}

/* ---- Natives ---- */

static const char *native_call_reason(const Frame *caller) {
    switch (caller->script ? caller->script->code->bytecode[frame_pc(caller)] : OP_CALL) {
    case OP_GET_NAMED:
    case OP_GET_METHOD:
    case OP_GET_LENGTH:
    case OP_GET_KEYED:
    case OP_GET_INDEX:
    case OP_GET_SUPER:
    case OP_GET_PRIVATE:
    case OP_GET_GLOBAL:
    case OP_GET_GLOBAL_OR_UNDEFINED:
    case OP_GET_FOUND:
    case OP_GET_FOUND_OR_UNDEFINED: return "get";
    case OP_SET_NAMED:
    case OP_SET_KEYED:
    case OP_SET_SUPER:
    case OP_SET_PRIVATE:
    case OP_SET_GLOBAL:
    case OP_SET_FOUND: return "set";
    default: return "call";
    }
}

static Value on_native_call(Context *cx, Frame *staged) {
    Debugger *debugger = cx->debug_state->evaluator;
    const Frame *caller = staged->caller;
    stop_observing_if_idle(cx, caller->realm);
    if (!debugger || !wants(cx, debugger, HOOK_NATIVE_CALL, caller->realm)) return VALUE_HOLE;
    HookCall call;
    hook_begin(cx, &call, debugger, staged);
    Value callee = debuggee_value(cx, debugger, staged->registers[REG_CALLEE], caller->realm->compartment);
    Value result = call_hook(cx, debugger->hooks[HOOK_NATIVE_CALL], &debugger->object,
                             ARGS(callee, text_value(cx, native_call_reason(caller))));
    Completion resumption = hook_end(cx, &call, result);
    if (resumption.kind == COMPLETION_RETURN && !value_is_object(resumption.value) &&
        !value_is_undefined(staged->registers[REG_NEW_TARGET]))
        return throw_plain_error(cx, "A native constructor must be made to return an object");
    return completion_to_result(cx, resumption);
}

/* ---- Hooks that only notify ---- */

/* Fails only if scripts are being stopped. */
static bool notify(Context *cx, Debugger *debugger, HookId id, uint32_t count, const Value *arguments) {
    for (uint32_t i = 0; i < count; i++) CHECK_OR(false, arguments[i]);
    HookCall call;
    hook_begin(cx, &call, debugger, NULL);
    Value result = call_hook(cx, debugger->hooks[id], &debugger->object, count, arguments);
    return hook_end(cx, &call, id == HOOK_NEW_SCRIPT && !FAILED(result) ? VALUE_UNDEFINED : result).kind !=
           COMPLETION_STOP;
}

static bool on_new_script(Context *cx, Script *script) {
    if (script->source->is_hidden) return true;
    WEAK_LIST_FOR_EACH (Debugger, debugger, realm_debuggers(script->realm)) {
        if (wants(cx, debugger, HOOK_NEW_SCRIPT, script->realm))
            CHECK_OR(false,
                     notify(cx, debugger, HOOK_NEW_SCRIPT,
                            ARGS(script_mirror(cx, debugger, script), global_mirror(cx, debugger, script->realm))));
    }
    return true;
}

static bool on_new_realm(Context *cx, Realm *realm) {
    if (realm->is_invisible) return true;
    WEAK_LIST_FOR_EACH (Debugger, debugger, cx->debug_state->realm_watchers) {
        if (debugger->hooks[HOOK_NEW_GLOBAL] && !is_silenced(cx, debugger))
            CHECK_OR(false, notify(cx, debugger, HOOK_NEW_GLOBAL, ARGS(global_mirror(cx, debugger, realm))));
    }
    return true;
}

static bool announce_promise(Context *cx, Promise *promise) {
    const Realm *realm = object_realm(&promise->object);
    HookId id = promise->state == PROMISE_PENDING ? HOOK_NEW_PROMISE : HOOK_PROMISE_SETTLED;
    WEAK_LIST_FOR_EACH (Debugger, debugger, realm_debuggers(realm)) {
        if (debugger->hooks[HOOK_NEW_PROMISE] || debugger->hooks[HOOK_PROMISE_SETTLED] ||
            (debugger->memory && debugger->memory->is_tracking))
            CHECK_OR(false, promise_note(cx, debugger, promise));
        if (wants(cx, debugger, id, realm))
            CHECK_OR(false,
                     notify(cx, debugger, id,
                            ARGS(debuggee_value(cx, debugger, value_from_promise(promise), realm->compartment))));
    }
    return true;
}

static void on_promise_changed(Context *cx, Promise *promise) {
    Unwind unwind = cx->unwind;
    if (unwind != UNWIND_STOP && !announce_promise(cx, promise))
        cx->unwind = unwind; /* what stopped it fails the next poll too */
}

const DebugHooks debug_hooks = {
    .enter_frame = on_enter_frame,
    .leave_frame = on_leave_frame,
    .trap = on_trap,
    .debugger_statement = on_debugger_statement,
    .exception = on_exception,
    .new_script = on_new_script,
    .promise_changed = on_promise_changed,
    .reject_called = on_reject_called,
    .native_call = on_native_call,
    .new_realm = on_new_realm,
    .trace = debug_trace,
    .visit_fields = debug_visit_fields,
    .clear_weak = debug_clear_weak,
};
