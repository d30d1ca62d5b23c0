/* interpreter.c: the dispatch loop: entering, leaving and unwinding frames. The instructions are in the three files
 * that it includes, and the rare ones in rare_instructions.c.
 *
 * `frame`, `pc`, `caches` and `handlers` are locals. Whatever may allocate, throw or call out goes between SAVE() and a
 * reload of `pc`, because the collector reads the frame's pc, and a debugger may move the frame to its own copy of the
 * bytecode. While a script is being profiled, `handlers` is a table that sends every instruction to the observer first.
 */
#include "vm/exec/call.h"
#include "vm/exec/class.h"
#include "vm/exec/coroutine.h"
#include "vm/exec/disposer.h"
#include "vm/exec/error.h"
#include "vm/exec/eval.h"
#include "vm/exec/names.h"
#include "vm/hooks/debug_hooks.h"
#include "vm/hooks/inspector_hooks.h"
#include "vm/hooks/native_hooks.h"
#include "vm/hooks/probe.h"
#include "vm/interp/cache.h"
#include "vm/object/element_access.h"
#include "vm/object/for_in.h"
#include "vm/object/iterator.h"
#include "vm/value/operators.h"
#include "vm/worker/timeout.h"

#define R(operand) (frame->registers[pc[operand]])
#define I32(operand) ((int32_t)operand_32(pc + (operand)))
#define CACHE(operand) (caches + operand_32(pc + (operand)))

#define CASE(name) op_##name:
#define DISPATCH() goto *handlers[*pc] /* NOLINT(bugprone-macro-parentheses) */
#define NEXT(name)           \
    do {                     \
        pc += LENGTH_##name; \
        DISPATCH();          \
    } while (0)
#define JUMP(operand)                                                              \
    do {                                                                           \
        int32_t distance = I32(operand);                                           \
        pc += distance;                                                            \
        if (distance <= 0 && UNLIKELY(--frame->script->countdown <= 0)) goto warm; \
        if (safepoint_is_pending(&cx->safepoint)) goto interrupted;                \
        DISPATCH();                                                                \
    } while (0)
#define BRANCH(name, operand, condition) \
    do {                                 \
        if (condition) JUMP(operand);    \
        NEXT(name);                      \
    } while (0)

#define SAVE() (frame->pc = pc)
#define SLOW(variable, call)                  \
    do {                                      \
        SAVE();                               \
        (variable) = (call);                  \
        pc = frame->pc;                       \
        if (FAILED(variable)) goto exception; \
    } while (0)
#define SLOW_CHECK(call)                \
    do {                                \
        SAVE();                         \
        bool has_failed = FAILED(call); \
        pc = frame->pc;                 \
        if (has_failed) goto exception; \
    } while (0)
/* Ends an instruction whose first operand takes the result of a slow call. */
#define SLOW_RESULT(name, call)  \
    do {                         \
        Value slow_result;       \
        SLOW(slow_result, call); \
        R(1) = slow_result;      \
        NEXT(name);              \
    } while (0)
#define LOAD(name, value) \
    CASE(name) {          \
        R(1) = (value);   \
        NEXT(name);       \
    }
#define THROW(call)     \
    do {                \
        SAVE();         \
        (void)(call);   \
        goto exception; \
    } while (0)
#define LOAD_SCRIPT(script) (caches = (script)->caches, handlers = tables + (script)->dispatch_offset)
#define LOAD_FRAME(new_frame) (frame = (new_frame), pc = frame->pc, LOAD_SCRIPT(frame->script))

static ALWAYS_INLINE bool both_int(Value a, Value b) { return LIKELY(value_is_int((Value){a.bits & b.bits})); }

static ALWAYS_INLINE bool is_inspector_waiting(const Context *cx) {
    return UNLIKELY(atomic_load_explicit(&cx->safepoint.pending, memory_order_relaxed) & INTERRUPT_DEBUGGER);
}

static void jump_to_handler(Frame *frame, const Handler *handler) {
    Script *script = frame->script;
    while (frame->env && frame->env->script == script && env_scope(frame->env)->env_depth > handler->env_depth)
        frame->env = frame->env->parent;
    frame->pc = script->bytecode + handler->target_pc;
}

/* A timeout runs the `finally` blocks of lib/. What they then throw on turns back into it. */
static COLD bool enter_library_finally(Context *cx, Frame *frame) {
    const Code *code = frame->script->code;
    uint32_t pc = frame_pc(frame);
    for (uint32_t i = 0; frame->script->source->is_hidden && i < code->handler_count; i++) {
        const Handler *handler = &code->handlers[i];
        if (handler->kind != HANDLER_FINALLY || pc < handler->start_pc || pc >= handler->end_pc) continue;
        cx->unwind = UNWIND_NONE;
        frame->registers[handler->reg] = VALUE_UNDEFINED;
        jump_to_handler(frame, handler);
        return true;
    }
    return false;
}

/* Moves the frame to the handler of the pending exception, if it has one. */
static COLD bool enter_handler(Context *cx, Frame *frame) {
    Script *script = frame->script;
    if (!cx->throw_script && !script->source->is_hidden) {
        cx->throw_script = script;
        cx->throw_pc = frame_pc(frame);
    }
    const Handler *handler = code_find_handler(script->code, frame_pc(frame));
    if (!handler || !error_catch(cx, &frame->registers[handler->reg])) return false;
    jump_to_handler(frame, handler);
    return true;
}

/* What the caller of a coroutine's popped frame gets. For ITER_STEP, a generator gives a bare value, or a hole at the
 * end. */
static inline Value coroutine_result(Context *cx, const Frame *frame, Value result) {
    Coroutine *coroutine = frame_coroutine(frame);
    bool has_ended = coroutine->state == COROUTINE_RUNNING, is_step = frame->flags & FRAME_ITER_STEP;
    Opcode last = frame->script->code->bytecode[frame_pc(frame)];
    if (has_ended) coroutine_finish(coroutine);
    if (object_kind(&coroutine->object) == KIND_ASYNC_CALL) {
        result = has_ended ? coroutine_complete_async(cx, coroutine, result) : result;
    } else if (object_kind(&coroutine->object) == KIND_GENERATOR && !value_is_exception(result) &&
               (has_ended ? last != OP_START_GENERATOR : last == OP_YIELD)) {
        return !is_step ? iterator_result_new(cx, result, has_ended) : has_ended ? VALUE_HOLE : result;
    }
    return is_step && !value_is_exception(result) ? iterator_unpack(cx, result) : result;
}

/* Pops a frame that has flags, and returns what its caller gets. */
static ALWAYS_INLINE Value pop_frame(Context *cx, Frame *frame, Value result) {
    if (UNLIKELY(frame->flags & FRAME_DEBUGGEE)) result = cx->debug->leave_frame(cx, frame, result);
    cx->frame = frame->caller;
    if (frame->flags & FRAME_CONSTRUCT) return construction_result(cx, frame, result);
    if (frame->flags & FRAME_COROUTINE) return coroutine_result(cx, frame, result);
    return (frame->flags & FRAME_ITER_STEP) && !value_is_exception(result) ? iterator_unpack(cx, result) : result;
}

Value interpret(Context *cx) {
#define OPCODE_HANDLER(name, a, b, c, d, e, meaning) &&op_##name,
#define OPCODE_OBSERVER(name, a, b, c, d, e, meaning) &&observe,
    static const void *const tables[] = {OPCODES(OPCODE_HANDLER) OPCODES(OPCODE_OBSERVER)};
    const void *const *handlers;
    Frame *frame, *staged;
    const uint16_t *pc;
    PropertyCache *caches;
    Value result;

    /* Context.frame has just been pushed or resumed, by the general route. */
entered:
    LOAD_FRAME(cx->frame);
    if (UNLIKELY(frame->flags & FRAME_RETURNED)) goto continued;
    if (UNLIKELY(frame->realm->is_observed | (frame->flags & FRAME_DEBUGGEE))) {
        result = cx->debug->enter_frame(cx, frame);
        goto resume_as_told;
    }
    if (UNLIKELY(cx->unwind != UNWIND_NONE)) goto exception;
    if (is_inspector_waiting(cx)) goto interrupted;
    bool was_called = !(frame->flags & FRAME_COROUTINE) && frame->script->kind < FUNCTION_SCRIPT;
    if (was_called || --frame->script->countdown > 0) DISPATCH();

    /* The script's countdown has run out, somewhere other than at a call. */
warm:
    SAVE();
    if (cx->native) {
        result = cx->native->resume(cx, frame);
        if (!value_is_hole(result)) goto leave;
    } else {
        script_stay_cold(frame->script);
    }
    LOAD_FRAME(cx->frame);

    /* The frame is part of the way through. */
continued:
    frame->flags &= ~FRAME_RETURNED;
    if (UNLIKELY(cx->unwind != UNWIND_NONE)) goto exception;
    if (safepoint_is_pending(&cx->safepoint)) goto interrupted;
    DISPATCH();

observe:
    if (cx->native) SLOW_CHECK(cx->native->observe(cx, frame));
    goto *tables[*pc];

    /* `result` is a debugger's resumption. */
resume_as_told:
    pc = frame->pc;
    if (!value_is_hole(result) && !value_is_exception(result)) goto leave;
    if (cx->unwind != UNWIND_NONE) goto exception;
    if (is_inspector_waiting(cx)) goto interrupted;
    DISPATCH();

    /* `staged` is a call, with its result_register, caller_length and flags set. */
dispatch_staged : {
    uint32_t destination = staged->result_register, length = staged->caller_length, flags = staged->flags;
    result = frame_dispatch(cx, staged);
    if (value_is_hole(result)) goto entered;
    if ((flags & FRAME_ITER_STEP) && !value_is_exception(result)) result = iterator_unpack(cx, result);
    pc = frame->pc;
    if (value_is_exception(result)) goto exception;
    if (flags & FRAME_ITER_STEP) goto iterator_stepped;
    if (!(flags & FRAME_DISCARD)) frame->registers[destination] = result;
    pc += length;
    DISPATCH();
}

interrupted:
    SAVE();
    if (!cx->safepoint.serve(&cx->safepoint)) goto exception;
    if (is_inspector_waiting(cx) && !cx->inspector->at_boundary(cx)) goto exception;
    pc = frame->pc;
    DISPATCH();

    /* The frame's pc has been saved. */
exception:
    ASSERT(cx->unwind != UNWIND_NONE && cx->frame == frame);
    result = VALUE_EXCEPTION;
    script_note_throw(frame->script);
    if (UNLIKELY(cx->timeout) && timeouts_are_unwinding(cx) && enter_library_finally(cx, frame)) {
        pc = frame->pc;
        DISPATCH();
    }
    if (cx->unwind == UNWIND_THROW && UNLIKELY(frame->realm->debuggers)) {
        result = cx->debug->exception(cx, frame);
        if (value_is_hole(result)) result = VALUE_EXCEPTION;
    }
    if (cx->unwind == UNWIND_THROW && enter_handler(cx, frame)) {
        pc = frame->pc;
        DISPATCH();
    }

    /* The frame's pc has been saved, and it ends or is suspended with `result`, which may be VALUE_EXCEPTION. */
leave : {
    uint32_t destination = frame->result_register, length = frame->caller_length, flags = frame->flags;
    if (safepoint_is_pending(&cx->safepoint)) probes_sample_if_due(cx);
    result = pop_frame(cx, frame, result);
    if (flags & FRAME_ENTRY) return result;
    LOAD_FRAME(cx->frame);
    if (value_is_exception(result)) goto exception;
    if (UNLIKELY(flags & (FRAME_ITER_STEP | FRAME_DISCARD))) {
        if (flags & FRAME_ITER_STEP) goto iterator_stepped;
    } else {
        frame->registers[destination] = result;
    }
    pc += length;
    DISPATCH();
}

#include "vm/interp/instructions_control.inc"
#include "vm/interp/instructions_objects.inc"
#include "vm/interp/instructions_values.inc"

    /* clang-format off */
    CASE(POW) CASE(IN) CASE(PUSH_WITH) CASE(CHECK_THIS_UNBOUND) CASE(INIT_GLOBAL) CASE(DECLARE) CASE(INIT_DECLARED)
    CASE(SET_HOISTED) CASE(FIND_NAME) CASE(GET_FOUND) CASE(GET_FOUND_OR_UNDEFINED) CASE(SET_FOUND) CASE(BIND_FOUND_THIS)
    CASE(FOUND_RECEIVER) CASE(DELETE_NAME) CASE(DELETE) CASE(ENTER_STRICT) CASE(SET_SUPER) CASE(DEFINE_KEYED)
    CASE(DEFINE_METHOD) CASE(SET_PROTO) CASE(COPY_PROPERTIES) CASE(ARRAY_SPREAD) CASE(NEW_REGEXP) CASE(SET_HOME)
    CASE(SET_NAME) CASE(NEW_CLASS) CASE(SET_INITIALIZER) CASE(NEW_PRIVATE_NAME) CASE(PRIVATE_METHOD) CASE(HAS_PRIVATE)
    CASE(THROW_ERROR) CASE(ITER_SKIP) CASE(ITER_ABORT) CASE(CHECK_ITER_RESULT) CASE(FOR_IN_OPEN) CASE(NEW_DISPOSER)
    CASE(ADD_DISPOSABLE) CASE(DISPOSE_ERROR) CASE(DISPOSE_END) CASE(IMPORT) CASE(IMPORT_META)
        /* clang-format on */
        SLOW_CHECK(execute_rare(cx, frame));
    pc += instruction_length(frame->script->code->bytecode + frame_pc(frame));
    DISPATCH();
}
