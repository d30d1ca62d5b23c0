/* instructions_control.inc: part of interpret(): calls, returns, iteration and coroutines. */

/* The instruction's L operand is its last. */
#define ARGUMENT(name, index) R(LENGTH_##name + (index))

#define PUSH_FRAME(name, callee, new_target, receiver, frame_top, frame_realm, frame_script, frame_flags) \
    next->caller = frame;                                                                                 \
    next->top = (frame_top);                                                                              \
    next->realm = (frame_realm);                                                                          \
    next->script = (frame_script);                                                                        \
    next->argument_count = count;                                                                         \
    next->result_register = pc[1];                                                                        \
    next->flags = (frame_flags);                                                                          \
    next->caller_length = LENGTH_##name + count;                                                          \
    next->native = 0;                                                                                     \
    next->registers[REG_CALLEE] = (callee);                                                               \
    next->registers[REG_NEW_TARGET] = (new_target);                                                       \
    next->registers[REG_THIS] = (receiver);                                                               \
    cx->frame = next

/* Enters `function`, whose `script` is prepared, if its frame fits. Registers are set to undefined four at a time. */
#define ENTER_SCRIPT(name, callee, new_target, receiver, frame_flags)                                \
    {                                                                                                \
        Frame *next = (Frame *)frame->top;                                                           \
        uint32_t given = MIN(count, script->parameter_count);                                        \
        Value *end = next->registers + script->register_count, *top = end + (count - given);         \
        if (frame_fits(cx, top)) {                                                                   \
            Value *to = next->registers + REG_FIRST_PARAMETER;                                       \
            for (uint32_t i = 0; i < given; i++) *to++ = ARGUMENT(name, i);                          \
            do {                                                                                     \
                to[0] = to[1] = to[2] = to[3] = VALUE_UNDEFINED;                                     \
            } while ((to += 4) < end);                                                               \
            for (uint32_t i = given; UNLIKELY(i < count); i++) *end++ = ARGUMENT(name, i);           \
            PUSH_FRAME(name, callee, new_target, receiver, top, script->realm, script, frame_flags); \
            next->env = function->env;                                                               \
            frame = next;                                                                            \
            pc = script->bytecode;                                                                   \
            script->countdown--;                                                                     \
            LOAD_SCRIPT(script);                                                                     \
            DISPATCH();                                                                              \
        }                                                                                            \
    }

#define STAGE_ARGUMENTS(name, callee, new_target, receiver, frame_flags)                                 \
    SLOW(staged, frame_stage(cx, callee, new_target, receiver, count));                                  \
    for (uint32_t i = 0; i < count; i++) staged->registers[REG_FIRST_PARAMETER + i] = ARGUMENT(name, i); \
    staged->result_register = pc[1];                                                                     \
    staged->caller_length = LENGTH_##name + count;                                                       \
    staged->flags = (frame_flags);                                                                       \
    goto dispatch_staged

#define CALL_WITH(name, receiver)                                                                                     \
    CASE(name) {                                                                                                      \
        Value callee = R(2);                                                                                          \
        uint32_t count = pc[LENGTH_##name - 1];                                                                       \
        SAVE();                                                                                                       \
        if (LIKELY(value_is_kind(callee, KIND_FUNCTION))) {                                                           \
            const Function *function = (Function *)value_as_object(callee);                                           \
            Script *script = function->script;                                                                        \
            if (LIKELY(!(script->needs_general_call | script->realm->is_observed) && script->countdown > 1))          \
                ENTER_SCRIPT(name, callee, VALUE_UNDEFINED, receiver, 0)                                              \
        } else if (LIKELY(value_is_kind(callee, KIND_NATIVE_FUNCTION))) {                                             \
            const NativeFunction *native = (NativeFunction *)value_as_object(callee);                                 \
            Frame *next = (Frame *)frame->top;                                                                        \
            Value *arguments = next->registers + REG_FIRST_PARAMETER;                                                 \
            if (LIKELY(!(native->spec->forwarding | frame->realm->is_observed)) &&                                    \
                frame_fits(cx, arguments + count)) {                                                                  \
                for (uint32_t i = 0; i < count; i++) arguments[i] = ARGUMENT(name, i);                                \
                PUSH_FRAME(name, callee, VALUE_UNDEFINED, receiver, arguments + count, object_realm(&native->object), \
                           NULL, 0);                                                                                  \
                result = native->spec->call(cx, (Args){arguments, count});                                            \
                cx->frame = frame;                                                                                    \
                pc = frame->pc;                                                                                       \
                if (value_is_exception(result)) goto exception;                                                       \
                R(1) = result;                                                                                        \
                pc += LENGTH_##name + pc[LENGTH_##name - 1];                                                          \
                DISPATCH();                                                                                           \
            }                                                                                                         \
        }                                                                                                             \
        STAGE_ARGUMENTS(name, callee, VALUE_UNDEFINED, receiver, 0);                                                  \
    }
CALL_WITH(CALL, VALUE_UNDEFINED)
CALL_WITH(CALL_METHOD, R(3))

CASE(CONSTRUCT) {
    Value callee = R(2), new_target = R(3);
    uint32_t count = pc[LENGTH_CONSTRUCT - 1];
    SAVE();
    if (LIKELY(value_is_constructor(callee) && object_kind(value_as_object(callee)) == KIND_FUNCTION)) {
        const Function *function = (Function *)value_as_object(callee);
        Script *script = function->script;
        if (LIKELY(script->data && !script->realm->is_observed && script->countdown > 1)) {
            Value instance = script->kind == FUNCTION_DERIVED_CONSTRUCTOR
                                 ? VALUE_HOLE
                                 : value_from_object(construct_this_quickly(cx, new_target, script->realm));
            if (LIKELY(instance.bits)) ENTER_SCRIPT(CONSTRUCT, callee, new_target, instance, FRAME_CONSTRUCT)
        }
    }
    STAGE_ARGUMENTS(CONSTRUCT, callee, new_target, VALUE_UNDEFINED, FRAME_CONSTRUCT);
}

#define STAGE_LIST(name, new_target, receiver, frame_flags)                               \
    SLOW(staged, frame_stage_list(cx, R(2), new_target, receiver, value_as_array(R(4)))); \
    staged->result_register = pc[1];                                                      \
    staged->caller_length = LENGTH_##name;                                                \
    staged->flags = (frame_flags);                                                        \
    goto dispatch_staged

CASE(CALL_SPREAD) { STAGE_LIST(CALL_SPREAD, VALUE_UNDEFINED, R(3), 0); }
CASE(CONSTRUCT_SPREAD) { STAGE_LIST(CONSTRUCT_SPREAD, R(3), VALUE_UNDEFINED, FRAME_CONSTRUCT); }

CASE(CALL_EVAL) {
    if (value_is(R(2), value_from_object(frame->realm->intrinsics[INTRINSIC_EVAL]))) {
        const Array *arguments = value_as_array(R(4));
        SLOW_RESULT(CALL_EVAL, eval_direct(cx, arguments->length != 0 ? array_at(arguments, 0) : VALUE_UNDEFINED,
                                           frame->env, pc[5]));
    }
    STAGE_LIST(CALL_EVAL, VALUE_UNDEFINED, R(3), 0);
}

/* A function without a jump never polls, so this is the only place where a profiler can see it. */
#define RETURN_WITH(name, value)                                                                           \
    CASE(name) {                                                                                           \
        result = (value);                                                                                  \
        if (UNLIKELY(frame->flags | atomic_load_explicit(&cx->safepoint.pending, memory_order_relaxed))) { \
            SAVE();                                                                                        \
            goto leave;                                                                                    \
        }                                                                                                  \
        const Frame *callee = frame;                                                                       \
        cx->frame = frame = callee->caller;                                                                \
        frame->registers[callee->result_register] = result;                                                \
        pc = frame->pc + callee->caller_length;                                                            \
        LOAD_SCRIPT(frame->script);                                                                        \
        DISPATCH();                                                                                        \
    }
RETURN_WITH(RETURN, R(1))
RETURN_WITH(RETURN_UNDEFINED, VALUE_UNDEFINED)

CASE(RETURN_DERIVED) {
    SAVE();
    result = R(1);
    frame->registers[REG_THIS] = R(2);
    goto leave;
}

CASE(COERCE_THIS) {
    Value *receiver = &frame->registers[REG_THIS];
    if (UNLIKELY(!value_is_object(*receiver))) {
        SAVE();
        *receiver =
            value_from_object(value_is_nullish(*receiver) ? frame->realm->global : value_to_object(cx, *receiver));
    }
    NEXT(COERCE_THIS);
}

CASE(CREATE_ARGUMENTS) SLOW_RESULT(CREATE_ARGUMENTS, arguments_new(cx, frame, pc[2]));
CASE(CREATE_REST) SLOW_RESULT(CREATE_REST, rest_arguments_new(cx, frame));
CASE(THROW) THROW(throw_value(cx, R(1)));
CASE(RETHROW) THROW(throw_again(cx, R(1)));

/* ---- Iteration ---- */

#define ITERATOR(operand) ((Iterator *)&R(operand))

CASE(ITER_OPEN) {
    Iterator iterator;
    SLOW_CHECK((pc[3] == ITERATE_OPAQUE ? iterator_open
                : pc[3] == ITERATE_SYNC ? iterator_open_sync
                                        : iterator_open_async)(cx, R(2), &iterator));
    *ITERATOR(1) = iterator;
    NEXT(ITER_OPEN);
}

CASE(ITER_STEP) {
    Iterator *iterator = ITERATOR(2);
    if (value_as_bool(iterator->done)) JUMP(3);
    if (iterator_is_indexed(iterator)) {
        Value element = object_peek_element(value_as_object(iterator->object), (uint32_t)value_as_int(iterator->next));
        if (LIKELY(!value_is_hole(element))) {
            iterator->next.bits++;
            R(1) = element;
            NEXT(ITER_STEP);
        }
    } else if (value_is_kind(iterator->next, KIND_FUNCTION) || value_is_native(iterator->next, generator_method)) {
        iterator->done = VALUE_TRUE;
        SLOW(staged, frame_stage(cx, iterator->next, VALUE_UNDEFINED, iterator->object, 0));
        staged->flags = FRAME_ITER_STEP;
        goto dispatch_staged;
    }
    SLOW(result, iterator_step(cx, iterator));
}
/* `result` is the next value, or a hole. */
iterator_stepped : if (value_is_hole(result)) JUMP(3);
ITERATOR(2)->done = VALUE_FALSE;
R(1) = result;
NEXT(ITER_STEP);

CASE(ITER_CLOSE) {
    SLOW_CHECK(iterator_close(cx, ITERATOR(1)));
    NEXT(ITER_CLOSE);
}

#define STEP_OR_JUMP(name, call)            \
    CASE(name) {                            \
        SLOW(result, call);                 \
        if (value_is_hole(result)) JUMP(3); \
        R(1) = result;                      \
        NEXT(name);                         \
    }
STEP_OR_JUMP(FOR_IN_NEXT, for_in_next(cx, R(2)))
STEP_OR_JUMP(DISPOSE_STEP, disposer_step(cx, (Disposer *)value_as_cell(R(2))))

/* ---- Coroutines ---- */

CASE(START_ASYNC) {
    SLOW_CHECK(coroutine_new(cx, frame, KIND_ASYNC_CALL));
    pc += LENGTH_START_ASYNC;
    if (--frame->script->countdown <= 0) goto warm;
    DISPATCH();
}

#define SUSPEND(state, value)                        \
    result = (value);                                \
    SLOW_CHECK(coroutine_suspend(cx, frame, state)); \
    goto leave

CASE(START_GENERATOR) {
    SLOW_CHECK(coroutine_new(cx, frame, frame->script->function->is_async ? KIND_ASYNC_GENERATOR : KIND_GENERATOR));
    SUSPEND(COROUTINE_START, frame->registers[REG_NEW_TARGET]);
}

CASE(YIELD) { SUSPEND(COROUTINE_YIELDED, R(2)); }
CASE(YIELD_DELEGATED) { SUSPEND(COROUTINE_YIELDED, R(3)); }

CASE(AWAIT) {
    SLOW_CHECK(coroutine_await(cx, frame_coroutine(frame), R(2)));
    SUSPEND(COROUTINE_AWAITING, value_from_object_or_undefined((Object *)frame_coroutine(frame)->promise));
}

/* ---- The debugger ---- */

CASE(DEBUGGER) {
    if (LIKELY(!frame->realm->debuggers)) NEXT(DEBUGGER);
    SAVE();
    result = cx->debug->debugger_statement(cx, frame);
    if (value_is_hole(result)) frame->pc += LENGTH_DEBUGGER;
    goto resume_as_told;
}

CASE(TRAP) {
    SAVE();
    result = cx->debug->trap(cx, frame);
    if (!value_is_hole(result)) goto resume_as_told;
    pc = frame->pc;
    goto *tables[frame->script->code->bytecode[frame_pc(frame)]];
}
