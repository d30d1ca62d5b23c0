/* frame.c: Debugger.Frame, the mirror of an Activation. */
#include "debug/internal.h"
#include "vm/heap/layouts.h"

#define THIS_LIVE()                                                                 \
    THIS(DebugFrame, KIND_DEBUG_FRAME);                                             \
    if (!activation_is_live(self->activation))                                      \
        return throw_plain_error(cx, "The frame is not on the stack or suspended"); \
    Activation *activation = self->activation

static bool is_on_stack(const DebugFrame *self) { return self->activation && self->activation->frame; }
static Value throw_not_on_stack(Context *cx) { return throw_plain_error(cx, "The frame is not on the stack"); }

static Value frame_value(Context *cx, const DebugFrame *self, Value v) {
    return debuggee_value(cx, self->mirror.debugger, v, self->activation->script->realm->compartment);
}

static Value get_on_stack(Context *cx, Args args) {
    THIS(DebugFrame, KIND_DEBUG_FRAME);
    return value_from_bool(is_on_stack(self));
}

static Value get_terminated(Context *cx, Args args) {
    THIS(DebugFrame, KIND_DEBUG_FRAME);
    return value_from_bool(!activation_is_live(self->activation));
}

static Value get_type(Context *cx, Args args) {
    THIS_LIVE();
    FunctionKind kind = activation->script->kind;
    return text_value(cx, kind == FUNCTION_SCRIPT   ? "global"
                          : kind == FUNCTION_EVAL   ? "eval"
                          : kind == FUNCTION_MODULE ? "module"
                                                    : "call");
}

static Value get_implementation(Context *cx, Args args) {
    THIS(DebugFrame, KIND_DEBUG_FRAME);
    return is_on_stack(self) ? text_value(cx, "interpreter") : throw_not_on_stack(cx);
}

static Value get_script(Context *cx, Args args) {
    THIS_LIVE();
    return script_mirror(cx, self->mirror.debugger, activation->script);
}

static Value get_offset(Context *cx, Args args) {
    THIS_LIVE();
    return value_from_int64(activation->shown_offset >= 0 ? activation->shown_offset
                                                          : offset_from_pc(activation_pc(activation)));
}

static Value get_older(Context *cx, Args args) {
    THIS_LIVE();
    return activation->frame ? frame_mirror_from(cx, self->mirror.debugger, activation->frame->caller, activation)
                             : VALUE_NULL;
}

static Value get_callee(Context *cx, Args args) {
    THIS_LIVE();
    return script_is_function(activation->script) ? frame_value(cx, self, activation_registers(activation)[REG_CALLEE])
                                                  : VALUE_NULL;
}

static Value get_constructing(Context *cx, Args args) {
    THIS_LIVE();
    return value_from_bool(activation->frame && (activation->frame->flags & FRAME_CONSTRUCT));
}

static Value get_this(Context *cx, Args args) {
    THIS_LIVE();
    return frame_value(cx, self, activation_this(cx, activation));
}

static Value get_environment(Context *cx, Args args) {
    THIS_LIVE();
    return environment_mirror_of_frame(cx, self->mirror.debugger, activation);
}

/* NULL if it has none, or none yet. */
static const Coroutine *coroutine_of(const Activation *activation) {
    const Frame *frame = activation->frame;
    return frame && (frame->flags & FRAME_COROUTINE) ? frame_coroutine(frame) : activation->coroutine;
}

/* The stack that called an async function, which is known if the Debugger saw the function's promise made. */
static Value get_older_saved_frame(Context *cx, Args args) {
    THIS_LIVE();
    Value older, saved;
    TRY(older, get_older(cx, args));
    const Coroutine *coroutine = coroutine_of(activation);
    if (!value_is_null(older) || !coroutine || !coroutine->promise) return VALUE_NULL;
    TRY(saved, saved_stack_mirror(cx, self->mirror.debugger,
                                  promise_allocation_stack(self->mirror.debugger, coroutine->promise)));
    return value_is_null(saved) ? saved : option_get(cx, saved, "parent"); /* the first is this very frame */
}

static Value get_async_promise(Context *cx, Args args) {
    THIS_LIVE();
    if (!activation->script->function->is_async) return VALUE_UNDEFINED;
    const Coroutine *coroutine = coroutine_of(activation);
    if (coroutine && coroutine->promise) return frame_value(cx, self, value_from_promise(coroutine->promise));
    return coroutine && coroutine->requests ? frame_value(cx, self, coroutine->requests->data[0]) : VALUE_NULL;
}

static Value evaluate(Context *cx, Args args) {
    THIS(DebugFrame, KIND_DEBUG_FRAME);
    if (!is_on_stack(self)) return throw_not_on_stack(cx);
    return debug_evaluate(cx, self->mirror.debugger, self->activation->script->realm, self->activation, args);
}

/* ---- arguments: an object with a getter for each ---- */

typedef struct DebugArguments {
    Object object;
    DebugFrame *frame;
} DebugArguments;
CHECK_LAYOUT(DebugArguments);

static Value get_argument(Context *cx, Args args) {
    THIS(DebugArguments, KIND_DEBUG_ARGUMENTS);
    if (!is_on_stack(self->frame)) return throw_not_on_stack(cx);
    Activation *activation = self->frame->activation;
    uint32_t index = (uint32_t)value_as_int(args_data(args, 0));
    return index < activation->frame->argument_count
               ? frame_value(cx, self->frame, activation_argument(cx, activation, index))
               : VALUE_UNDEFINED;
}

static Value get_arguments(Context *cx, Args args) {
    static const NativeSpec getter_spec = {.call = get_argument, .name = "get argument"};
    THIS(DebugFrame, KIND_DEBUG_FRAME);
    if (!is_on_stack(self)) return throw_not_on_stack(cx);
    if (self->arguments || !script_is_function(self->activation->script))
        return value_from_object_or_null(self->arguments);
    DebugArguments *arguments =
        OBJECT_NEW(cx, DebugArguments, KIND_DEBUG_ARGUMENTS, intrinsic(cx, INTRINSIC_ARRAY_PROTOTYPE));
    arguments->frame = self;
    uint32_t count = self->activation->frame->argument_count;
    CHECK(object_add(cx, &arguments->object, KEY(length), value_from_int64(count), ATTR_NONE));
    for (uint32_t i = 0; i < count; i++) {
        Descriptor descriptor = descriptor_for_accessor(native_closure_new(cx, &getter_spec, ARGS(value_from_int64(i))),
                                                        NULL, ATTR_ENUMERABLE);
        CHECK(object_define_or_throw(cx, &arguments->object, key_from_index(i), &descriptor));
        CHECK(context_poll(cx));
    }
    STORE(cx, self, arguments, &arguments->object);
    return value_from_object(self->arguments);
}

/* ---- Hooks ---- */

enum { ON_STEP, ON_POP };

static Value get_hook(Context *cx, Args args) {
    THIS(DebugFrame, KIND_DEBUG_FRAME);
    return value_from_object_or_undefined(args_variant(args) == ON_STEP ? self->on_step : self->on_pop);
}

static Value set_hook(Context *cx, Args args) {
    THIS(DebugFrame, KIND_DEBUG_FRAME);
    Object *hook;
    CHECK(hook_argument(cx, args, VALUE_UNDEFINED, &hook));
    *(args_variant(args) == ON_STEP ? &self->on_step : &self->on_pop) = hook;
    barrier(cx, (Cell *)self);
    if (!activation_is_live(self->activation)) return VALUE_UNDEFINED;
    barrier(cx, &self->activation->frames->cell);
    self->activation->stepped_pc = activation_pc(self->activation);
    if (!hook) traps_release(self->activation->script);
    return result_from_success(traps_cover(cx, self->activation));
}

static const PropertySpec properties[] = {
    GETTER("onStack", get_on_stack),
    GETTER("terminated", get_terminated),
    GETTER("type", get_type),
    GETTER("implementation", get_implementation),
    GETTER("script", get_script),
    GETTER("offset", get_offset),
    GETTER("older", get_older),
    GETTER("olderSavedFrame", get_older_saved_frame),
    GETTER("callee", get_callee),
    GETTER("constructing", get_constructing),
    GETTER("this", get_this),
    GETTER("environment", get_environment),
    GETTER("asyncPromise", get_async_promise),
    GETTER("arguments", get_arguments),
    ACCESSOR_OF("onStep", get_hook, set_hook, ON_STEP),
    ACCESSOR_OF("onPop", get_hook, set_hook, ON_POP),
    METHOD("eval", 1, evaluate),
    METHOD("evalWithBindings", 1, evaluate, .variant = true),
};
const ClassSpec frame_class = {PROPERTIES(properties)};
