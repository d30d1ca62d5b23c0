/* disposable_stack.c: DisposableStack and AsyncDisposableStack. The variant of a method is the kind that it takes.
 * https://tc39.es/ecma262/#sec-disposablestack-objects */
#include "builtins/builtin.h"
#include "vm/exec/disposer.h"
#include "vm/exec/promise.h"
#include "vm/heap/layouts.h"

typedef struct DisposableStack {
    Object object;
    Disposer *disposer; /* NULL once it is disposed */
} DisposableStack;
CHECK_LAYOUT(DisposableStack);

static bool is_async(Args args) { return args_variant(args) == KIND_ASYNC_DISPOSABLE_STACK; }

static Value stack_new(Context *cx, Args args, Value new_target, Disposer *disposer) {
    Object *prototype;
    TRY(prototype, prototype_from_constructor(cx, new_target,
                                              is_async(args) ? INTRINSIC_ASYNC_DISPOSABLE_STACK_PROTOTYPE
                                                             : INTRINSIC_DISPOSABLE_STACK_PROTOTYPE));
    DisposableStack *stack = OBJECT_NEW(cx, DisposableStack, args_variant(args), prototype);
    stack->disposer = disposer;
    return value_from_object(&stack->object);
}

static Value stack_construct(Context *cx, Args args) {
    CHECK(args_require_new(cx, args));
    return stack_new(cx, args, args_new_target(args), disposer_new(cx));
}

static DisposableStack *this_stack(Context *cx, Args args) {
    return (DisposableStack *)args_this_kind(cx, args, args_variant(args));
}

static DisposableStack *this_open_stack(Context *cx, Args args) {
    DisposableStack *stack = this_stack(cx, args);
    if (!stack || stack->disposer) return stack;
    const char *type = kind_class_name(args_variant(args));
    return FAIL(NULL, throw_reference_error(cx, "Cannot call %s.prototype.%s on an already-disposed %s", type,
                                            args_callee(args)->spec->name, type));
}

static Disposer *take_disposer(DisposableStack *stack) {
    Disposer *disposer = stack->disposer;
    stack->disposer = NULL;
    return disposer;
}

static Value stack_is_disposed(Context *cx, Args args) {
    DisposableStack *stack;
    TRY(stack, this_stack(cx, args));
    return value_from_bool(!stack->disposer);
}

static Value stack_use(Context *cx, Args args) {
    DisposableStack *stack;
    TRY(stack, this_open_stack(cx, args));
    CHECK(disposer_add(cx, stack->disposer, args_get(args, 0), is_async(args)));
    return args_get(args, 0);
}

static Value release_adopted(Context *cx, Args args) {
    return call_function(cx, args_data(args, 1), VALUE_UNDEFINED, ARGS(args_data(args, 0)));
}

static Value stack_adopt(Context *cx, Args args) {
    static const NativeSpec release_spec = {.call = release_adopted, .name = ""};
    DisposableStack *stack;
    TRY(stack, this_open_stack(cx, args));
    CHECK(require_callable(cx, args_get(args, 1)));
    Object *release = native_closure_new(cx, &release_spec, 2, args.values);
    CHECK(disposer_add_callback(cx, stack->disposer, value_from_object(release), is_async(args)));
    return args.values[0];
}

static Value stack_defer(Context *cx, Args args) {
    DisposableStack *stack;
    TRY(stack, this_open_stack(cx, args));
    CHECK(require_callable(cx, args_get(args, 0)));
    return result_from_success(disposer_add_callback(cx, stack->disposer, args.values[0], is_async(args)));
}

static Value stack_move(Context *cx, Args args) {
    DisposableStack *stack;
    TRY(stack, this_open_stack(cx, args));
    return stack_new(cx, args, VALUE_UNDEFINED, take_disposer(stack));
}

static Value stack_dispose(Context *cx, Args args) {
    DisposableStack *stack;
    TRY(stack, this_stack(cx, args));
    Disposer *disposer = take_disposer(stack);
    if (!disposer) return VALUE_UNDEFINED;
    CHECK(disposer_step(cx, disposer));
    return value_is_hole(disposer->error) ? VALUE_UNDEFINED : throw_value(cx, disposer->error);
}

static JobRun resume_disposal;

/* Runs to the next await, or to the end. Fails only when scripts are being stopped. */
static bool continue_disposal(Context *cx, Disposer *disposer, Promise *promise) {
    for (;;) {
        Value awaited, error;
        TRY_OR(false, awaited, disposer_step(cx, disposer));
        if (value_is_hole(awaited)) break;
        Job *reaction = job_new(cx, resume_disposal);
        reaction->data[0] = value_from_internal(&disposer->cell);
        reaction->data[1] = value_from_promise(promise);
        if (promise_await(cx, awaited, reaction)) return true;
        CHECK_OR(false, error_catch(cx, &error));
        CHECK_OR(false, disposer_record_error(cx, disposer, error));
    }
    return value_is_hole(disposer->error) ? promise_resolve(cx, promise, VALUE_UNDEFINED)
                                          : promise_reject(cx, promise, disposer->error);
}

static Value resume_disposal(Context *cx, Job *reaction) {
    Disposer *disposer = (Disposer *)value_as_cell(reaction->data[0]);
    if (reaction_is_rejection(reaction)) CHECK(disposer_record_error(cx, disposer, reaction->argument));
    return result_from_success(continue_disposal(cx, disposer, value_as_promise(reaction->data[1])));
}

static Value stack_dispose_async(Context *cx, Args args) {
    Promise *promise = promise_new(cx, NULL);
    DisposableStack *stack = this_stack(cx, args);
    if (!stack) return promise_reject_caught(cx, promise);
    Disposer *disposer = take_disposer(stack);
    if (!(disposer ? continue_disposal(cx, disposer, promise) : promise_resolve(cx, promise, VALUE_UNDEFINED)))
        return VALUE_EXCEPTION;
    return value_from_promise(promise);
}

#define STACK_METHODS(kind)                                                                                   \
    METHOD("use", 1, stack_use, .variant = (kind)), METHOD("adopt", 2, stack_adopt, .variant = (kind)),       \
        METHOD("defer", 1, stack_defer, .variant = (kind)), METHOD("move", 0, stack_move, .variant = (kind)), \
        GETTER("disposed", stack_is_disposed, .variant = (kind))

static const PropertySpec sync_statics[] = {PROTOTYPE_PROPERTY(INTRINSIC_DISPOSABLE_STACK_PROTOTYPE)};

static const PropertySpec sync_methods[] = {
    CONSTRUCTOR_PROPERTY(INTRINSIC_DISPOSABLE_STACK),
    STACK_METHODS(KIND_DISPOSABLE_STACK),
    INTRINSIC_PROPERTY("dispose", INTRINSIC_STACK_DISPOSE, ATTR_HIDDEN),
    INTRINSIC_PROPERTY("[Symbol.dispose]", INTRINSIC_STACK_DISPOSE, ATTR_HIDDEN),
    TO_STRING_TAG("DisposableStack"),
};

static const PropertySpec async_statics[] = {PROTOTYPE_PROPERTY(INTRINSIC_ASYNC_DISPOSABLE_STACK_PROTOTYPE)};

static const PropertySpec async_methods[] = {
    CONSTRUCTOR_PROPERTY(INTRINSIC_ASYNC_DISPOSABLE_STACK),
    STACK_METHODS(KIND_ASYNC_DISPOSABLE_STACK),
    INTRINSIC_PROPERTY("disposeAsync", INTRINSIC_STACK_DISPOSE_ASYNC, ATTR_HIDDEN),
    INTRINSIC_PROPERTY("[Symbol.asyncDispose]", INTRINSIC_STACK_DISPOSE_ASYNC, ATTR_HIDDEN),
    TO_STRING_TAG("AsyncDisposableStack"),
};

const IntrinsicSpec disposable_stack_constructor_spec = {
    CONSTRUCTOR("DisposableStack", 0, stack_construct, .variant = KIND_DISPOSABLE_STACK), PROPERTIES(sync_statics)};
const IntrinsicSpec disposable_stack_prototype_spec = {PROPERTIES(sync_methods)};
const IntrinsicSpec stack_dispose_spec = {.function =
                                              NATIVE("dispose", 0, stack_dispose, .variant = KIND_DISPOSABLE_STACK)};
const IntrinsicSpec async_disposable_stack_constructor_spec = {
    CONSTRUCTOR("AsyncDisposableStack", 0, stack_construct, .variant = KIND_ASYNC_DISPOSABLE_STACK),
    PROPERTIES(async_statics)};
const IntrinsicSpec async_disposable_stack_prototype_spec = {PROPERTIES(async_methods)};
const IntrinsicSpec stack_dispose_async_spec = {
    .function = NATIVE("disposeAsync", 0, stack_dispose_async, .variant = KIND_ASYNC_DISPOSABLE_STACK)};
