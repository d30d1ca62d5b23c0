/* call.c: [[Call]] and [[Construct]] for every kind of function. */
#include "vm/exec/call.h"

#include "vm/exec/coroutine.h"
#include "vm/exec/error.h"
#include "vm/exec/names.h"
#include "vm/hooks/debug_hooks.h"
#include "vm/hooks/native_hooks.h"
#include "vm/object/array.h"
#include "vm/object/proxy.h"

/* A frame that is being staged has no script yet. */
static bool is_library_calling(const Context *cx) {
    const Frame *frame = cx->frame && !cx->frame->script ? cx->frame->caller : cx->frame;
    return frame && frame->script && frame->script->source->is_hidden;
}

bool frame_make_room(Context *cx, const Value *top) {
    CHECK_OR(false, cx->safepoint.serve(&cx->safepoint));
    const char *limit = cx->vm_stack_end - VM_STACK_RESERVE + (is_library_calling(cx) ? VM_STACK_LIBRARY_SHARE : 0);
    return (const char *)top < limit || FAIL(false, throw_stack_overflow(cx));
}

static inline Value *staged_arguments(Frame *frame) { return frame->registers + REG_FIRST_PARAMETER; }

/* Changes the number of a staged call's arguments. New ones are to be stored before anything is allocated. */
static bool resize_arguments(Context *cx, Frame *frame, uint64_t count) {
    if (count > ARGUMENTS_MAX) return FAIL(false, throw_stack_overflow(cx));
    Value *top = staged_arguments(frame) + count;
    if (!frame_fits(cx, top)) CHECK_OR(false, frame_make_room(cx, top));
    frame->top = top;
    frame->argument_count = (uint32_t)count;
    return true;
}

static bool take_arguments(Context *cx, Frame *frame, const Object *list, uint32_t count) {
    CHECK_OR(false, resize_arguments(cx, frame, count));
    for (uint32_t i = 0; i < count; i++)
        staged_arguments(frame)[i] = value_is_hole(list->elements[i]) ? VALUE_UNDEFINED : list->elements[i];
    return true;
}

Frame *frame_stage_list(Context *cx, Value callee, Value new_target, Value receiver, const Array *arguments) {
    Frame *frame;
    TRY_OR(NULL, frame, frame_stage(cx, callee, new_target, receiver, 0));
    if (take_arguments(cx, frame, &arguments->object, arguments->length)) return frame;
    cx->frame = frame->caller;
    return NULL;
}

static bool unwrap_bound(Context *cx, Frame *frame, const BoundFunction *bound) {
    if (bound->arguments) {
        uint32_t given = frame->argument_count, extra = bound->arguments->length;
        CHECK_OR(false, resize_arguments(cx, frame, (uint64_t)given + extra));
        memmove(staged_arguments(frame) + extra, staged_arguments(frame), given * sizeof(Value));
        memcpy(staged_arguments(frame), bound->arguments->object.elements, extra * sizeof(Value));
    }
    Value *registers = frame->registers;
    if (value_is(registers[REG_NEW_TARGET], registers[REG_CALLEE]))
        registers[REG_NEW_TARGET] = value_from_object(bound->target);
    registers[REG_CALLEE] = value_from_object(bound->target);
    registers[REG_THIS] = value_is_undefined(registers[REG_NEW_TARGET]) ? bound->receiver : VALUE_UNDEFINED;
    return context_poll(cx);
}

static void forward_call(Frame *frame) {
    Value *registers = frame->registers;
    registers[REG_CALLEE] = registers[REG_THIS];
    registers[REG_THIS] = VALUE_UNDEFINED;
    if (frame->argument_count == 0) return;
    frame->argument_count--;
    frame->top--;
    for (Value *to = &registers[REG_THIS]; to < frame->top; to++) to[0] = to[1];
}

/* Whether `o` is an array or an arguments object whose elements are all that apply() would read. */
static bool is_plain_list(Context *cx, Object *o) {
    if (object_kind(o) != KIND_ARRAY && object_kind(o) != KIND_ARGUMENTS) return false;
    Value length =
        object_kind(o) == KIND_ARRAY ? value_from_int64(((Array *)o)->length) : object_peek_own(cx, o, KEY(length));
    return value_is(length, value_from_int64(object_element_count(o))) && !shape_has(o->shape, SHAPE_HAS_INDEX_KEYS) &&
           object_holes_are_undefined(cx, o);
}

static bool forward_apply(Context *cx, Frame *frame) {
    Args args = {staged_arguments(frame), frame->argument_count};
    Value list = args_get(args, 1), target = args_this(args), receiver = args_get(args, 0);
    if (value_is_nullish(list)) {
        CHECK_OR(false, resize_arguments(cx, frame, 0));
    } else {
        if (!value_is_object(list) || !is_plain_list(cx, value_as_object(list)))
            TRY_OR(false, list, result_from_array(list_from_array_like(cx, list)));
        CHECK_OR(false, take_arguments(cx, frame, value_as_object(list), object_element_count(value_as_object(list))));
    }
    frame->registers[REG_CALLEE] = target;
    frame->registers[REG_THIS] = receiver;
    return true;
}

static bool bind_new_this(Context *cx, Frame *frame, const Script *script) {
    frame->flags |= FRAME_CONSTRUCT;
    Value *registers = frame->registers;
    if (script->kind == FUNCTION_DERIVED_CONSTRUCTOR) {
        registers[REG_THIS] = VALUE_HOLE;
        return true;
    }
    Object *instance = construct_this_quickly(cx, registers[REG_NEW_TARGET], script->realm), *prototype;
    if (!instance) {
        TRY_OR(false, prototype, prototype_from_constructor(cx, registers[REG_NEW_TARGET], INTRINSIC_OBJECT_PROTOTYPE));
        instance = object_new_with_prototype(cx, prototype);
    }
    registers[REG_THIS] = value_from_object(instance);
    return true;
}

/* Turns a staged call into a frame of `script`. */
static inline bool lay_out_frame(Context *cx, Frame *frame, Script *script, Env *env) {
    CHECK_OR(false, script_prepare(cx, script));
    uint32_t given = MIN(frame->argument_count, script->parameter_count), extra = frame->argument_count - given;
    Value *first_unset = staged_arguments(frame) + given, *end = frame->registers + script->register_count;
    if (!frame_fits(cx, end + extra)) CHECK_OR(false, frame_make_room(cx, end + extra));
    for (uint32_t i = extra; i-- > 0;) end[i] = first_unset[i];
    for (Value *unset = first_unset; unset < end; unset++) *unset = VALUE_UNDEFINED;
    frame->top = end + extra;
    frame->realm = script->realm;
    frame->script = script;
    frame->env = env;
    frame->pc = script->bytecode;
    return true;
}

static COLD Value throw_needs_new(Context *cx, Object *function) {
    String *name;
    TRY(name, function_debug_name(cx, function));
    if (string_length(name) == 0) return throw_type_error(cx, "Class constructors cannot be invoked without 'new'");
    return throw_type_error(cx, "Class constructor %S cannot be invoked without 'new'", name);
}

Value construction_result_slow(Context *cx, const Frame *frame, Value result) {
    Value instance = frame->registers[REG_THIS];
    if (value_is_object(result) || value_is_exception(result)) return result;
    const Script *script = ((Function *)value_as_object(frame->registers[REG_CALLEE]))->script;
    if (!value_is_undefined(result) && script->kind == FUNCTION_DERIVED_CONSTRUCTOR)
        return throw_type_error(cx, "Derived constructors may only return object or undefined");
    if (!value_is_object(instance)) return throw_uninitialized(cx, ATOM(this_variable));
    Value new_target = frame->registers[REG_NEW_TARGET];
    if (object_has_flag(value_as_object(instance), OBJECT_SLOTS_IN_VECTOR) &&
        value_is_kind(new_target, KIND_FUNCTION) && !function_has_stand_in((Function *)value_as_object(new_target))) {
        Script *target = ((Function *)value_as_object(new_target))->script;
        size_t needed = align_up(shape_slot_count(value_as_object(instance)->shape), 2);
        target->instance_slots = (uint8_t)MAX(target->instance_slots, MIN(needed, MAX_INSTANCE_SLOTS));
    }
    return instance;
}

/* As frame_enter_function(). */
static ALWAYS_INLINE Value enter_function(Context *cx, Frame *frame, const Function *function, bool may_be_native) {
    Script *script = function->script;
    Value result = VALUE_LAZY;
    if (UNLIKELY(script_is_class(script)) && value_is_undefined(frame->registers[REG_NEW_TARGET])) {
        result = throw_needs_new(cx, (Object *)function);
    } else if (may_be_native && --script->countdown <= 0) {
        if (cx->native)
            result = cx->native->call(cx, frame, script);
        else
            script_stay_cold(script);
    }
    if (value_is(result, VALUE_LAZY))
        result = lay_out_frame(cx, frame, script, function->env) ? VALUE_HOLE : VALUE_EXCEPTION;
    if (value_is_hole(result)) return result;
    cx->frame = frame->caller;
    return frame->flags & FRAME_CONSTRUCT ? construction_result(cx, frame, result) : result;
}

Value frame_enter_function(Context *cx, Frame *frame, bool may_be_native) {
    return enter_function(cx, frame, (Function *)value_as_object(frame->registers[REG_CALLEE]), may_be_native);
}

static COLD Value throw_not_callable(Context *cx, Value callee, const char *what) {
    String *subject = current_subject_text(cx);
    if (subject) return throw_type_error(cx, "%S is not a %s", subject, what);
    return throw_type_error(cx, "%Q is not a %s", callee, what);
}

/* Reached by a tail call, so that frame_dispatch() is off the machine stack while a built-in calls back. */
static NOINLINE Value run_native(Context *cx, Frame *frame, NativeCall *call) {
    Value result = call(cx, (Args){staged_arguments(frame), frame->argument_count});
    cx->frame = frame->caller;
    return result;
}

Value frame_dispatch(Context *cx, Frame *frame) {
    enum { MAX_FORWARDS = 10000 };
    Value result = VALUE_EXCEPTION;
    for (unsigned forwards = 0;;) {
        Value callee = frame->registers[REG_CALLEE];
        bool constructs = !value_is_undefined(frame->registers[REG_NEW_TARGET]) || (frame->flags & FRAME_CONSTRUCT);
        if (UNLIKELY(constructs ? !value_is_constructor(callee) : !value_is_callable(callee))) {
            cx->frame = frame->caller;
            return throw_not_callable(cx, callee, constructs ? "constructor" : "function");
        }
        Object *function = value_as_object(callee);
        if (LIKELY(object_kind(function) == KIND_FUNCTION)) {
            const Script *script = function_script(cx, (Function *)function);
            frame->realm = script->realm;
            if (!value_is_undefined(frame->registers[REG_NEW_TARGET]) && !bind_new_this(cx, frame, script)) break;
            return enter_function(cx, frame, (Function *)function, true);
        }
        if (object_kind(function) == KIND_BOUND_FUNCTION) {
            if (unwrap_bound(cx, frame, (BoundFunction *)function)) continue;
            break;
        }
        if (object_kind(function) == KIND_PROXY) {
            if (context_check_stack(cx)) return run_native(cx, frame, proxy_call);
            break;
        }
        const NativeSpec *spec = ((NativeFunction *)function)->spec;
        frame->realm = object_realm(function);
        if (UNLIKELY(frame->caller->realm->is_observed)) {
            Value resumption = cx->debug->native_call(cx, frame);
            if (!value_is_hole(resumption)) {
                result = resumption;
                break;
            }
        }
        if (spec->forwarding == FORWARD_RESUME) return generator_begin_resume(cx, frame);
        if (spec->forwarding == FORWARD_NONE || !value_is_callable(frame->registers[REG_THIS]))
            return run_native(cx, frame, spec->call);
        if (spec->forwarding == FORWARD_CALL)
            forward_call(frame);
        else if (!forward_apply(cx, frame))
            break;
        /* These take no stack, but call() and apply() can be given each other, and apply() in a cycle. */
        if (UNLIKELY(++forwards > MAX_FORWARDS)) {
            throw_stack_overflow(cx);
            break;
        }
        if (!context_poll(cx)) break;
    }
    cx->frame = frame->caller;
    return result;
}

static inline Value run_staged(Context *cx, Frame *frame, FrameFlag flags) {
    frame->flags = FRAME_ENTRY | flags;
    Value result = frame_dispatch(cx, frame);
    return value_is_hole(result) ? interpret(cx) : result;
}

static inline Value call_with(Context *cx, Value callee, Value new_target, Value receiver, uint32_t count,
                              const Value *arguments, FrameFlag flags) {
    Frame *frame;
    CHECK(context_check_stack(cx));
    TRY(frame, frame_stage(cx, callee, new_target, receiver, count));
    for (uint32_t i = 0; i < count; i++) staged_arguments(frame)[i] = arguments[i];
    return run_staged(cx, frame, flags);
}

Value call_function(Context *cx, Value callee, Value receiver, uint32_t count, const Value *arguments) {
    return call_with(cx, callee, VALUE_UNDEFINED, receiver, count, arguments, 0);
}

Value call_constructor(Context *cx, Value callee, Value new_target, uint32_t count, const Value *arguments) {
    return call_with(cx, callee, new_target, VALUE_UNDEFINED, count, arguments, FRAME_CONSTRUCT);
}

static Value call_with_list(Context *cx, Value callee, Value new_target, Value receiver, const Array *arguments,
                            FrameFlag flags) {
    Frame *frame;
    CHECK(context_check_stack(cx));
    TRY(frame, frame_stage_list(cx, callee, new_target, receiver, arguments));
    return run_staged(cx, frame, flags);
}

Value call_function_list(Context *cx, Value callee, Value receiver, Array *arguments) {
    return call_with_list(cx, callee, VALUE_UNDEFINED, receiver, arguments, 0);
}

Value call_constructor_list(Context *cx, Value callee, Value new_target, Array *arguments) {
    return call_with_list(cx, callee, new_target, VALUE_UNDEFINED, arguments, FRAME_CONSTRUCT);
}

Value call_method(Context *cx, Value receiver, PropertyKey key, uint32_t count, const Value *arguments) {
    Value method;
    TRY(method, value_get(cx, receiver, key));
    return call_function(cx, method, receiver, count, arguments);
}

Value script_run(Context *cx, Script *script, Env *env) {
    Frame *frame;
    CHECK(context_check_stack(cx));
    Value receiver = script->kind == FUNCTION_MODULE ? VALUE_UNDEFINED : value_from_object(script->realm->global);
    TRY(frame, frame_stage(cx, VALUE_UNDEFINED, VALUE_UNDEFINED, receiver, 0));
    frame->flags = FRAME_ENTRY;
    if (lay_out_frame(cx, frame, script, env)) return interpret(cx);
    cx->frame = frame->caller;
    return VALUE_EXCEPTION;
}
