/* function.c: Function, its generator and async kin, and the prototypes of generators.
 * https://tc39.es/ecma262/#sec-function-objects */
#include "builtins/builtin.h"
#include "vm/exec/coroutine.h"
#include "vm/exec/script.h"

enum { MAKES_ASYNC = 1 << 0, MAKES_GENERATOR = 1 << 1 };

static Value function_construct(Context *cx, Args args) {
    Value new_target = args_new_target(args);
    if (value_is_undefined(new_target)) new_target = value_from_object(&args_callee(args)->object);
    return function_from_text(cx, args_variant(args) & MAKES_ASYNC, args_variant(args) & MAKES_GENERATOR, new_target,
                              args.values, args.count);
}

static Value function_do_nothing(UNUSED Context *cx, UNUSED Args args) { return VALUE_UNDEFINED; }

Value throw_cannot_forward(Context *cx, const char *method, Value target) {
    StringBuilder type = {.cx = cx};
    if (value_is_nullish(target))
        builder_format(&type, "%V", target);
    else
        builder_format(&type, "%s %S", value_is_object(target) ? "an" : "a", typeof_name(value_typeof(target)));
    return throw_type_error(cx, "Function.prototype.%s was called on %V, which is %S and not a function", method,
                            target, builder_finish(&type));
}

/* call() and apply() get here only when there is nothing to forward to. */
static Value function_refuse_forwarding(Context *cx, Args args) {
    return throw_cannot_forward(cx, args_callee(args)->spec->name, args_this(args));
}

/* Function.prototype.bind(thisArg, ...args): https://tc39.es/ecma262/#sec-function.prototype.bind */
static Value function_builtin_bind(Context *cx, Args args) {
    if (!value_is_callable(args_this(args))) return throw_type_error(cx, "Bind must be called on a function");
    return result_from_object(function_bind(cx, value_as_object(args_this(args)), args_get(args, 0), args.values + 1,
                                            args.count ? args.count - 1 : 0));
}

static Value function_to_string(Context *cx, Args args) {
    if (!value_is_callable(args_this(args)))
        return throw_type_error(cx, "Function.prototype.toString requires that 'this' be a Function");
    return result_from_string(function_source_text(cx, value_as_object(args_this(args))));
}

/* %ThrowTypeError%: https://tc39.es/ecma262/#sec-%throwtypeerror%
 * Old code reads `caller` and `arguments` of sloppy functions. They are always null, and answering here spares each
 * function two properties of its own. */
static Value thrower_call(Context *cx, Args args) {
    if (args.count == 0 && value_is_kind(args_this(args), KIND_FUNCTION)) {
        const Script *script = ((Function *)value_as_object(args_this(args)))->script;
        const FunctionCode *code = script->function;
        if (!script->is_strict && code->kind == FUNCTION_NORMAL && !code->is_async && !code->is_generator)
            return VALUE_NULL;
    }
    return throw_type_error(cx, "'caller', 'callee', and 'arguments' properties may not be accessed on strict mode "
                                "functions or the arguments objects for calls to them");
}

static void thrower_finish(Context *cx, Object *thrower) {
    if (!object_set_integrity(cx, thrower, INTEGRITY_FROZEN)) PANIC("a small allocation failed");
}

static Value compute_restricted(Context *cx, UNUSED const PropertySpec *spec) {
    Object *thrower = intrinsic(cx, INTRINSIC_THROW_TYPE_ERROR);
    return value_from_internal(&accessor_new(cx, thrower, thrower)->cell);
}

static const PropertySpec function_statics[] = {PROTOTYPE_PROPERTY(INTRINSIC_FUNCTION_PROTOTYPE)};

static const PropertySpec function_methods[] = {
    COMPUTED_PROPERTY("arguments", compute_restricted, ATTR_CONFIGURABLE | ATTR_ACCESSOR),
    COMPUTED_PROPERTY("caller", compute_restricted, ATTR_CONFIGURABLE | ATTR_ACCESSOR),
    CONSTRUCTOR_PROPERTY(INTRINSIC_FUNCTION),
    METHOD("apply", 2, function_refuse_forwarding, .forwarding = FORWARD_APPLY, .shortcut = SHORTCUT_FUNCTION_APPLY),
    METHOD("bind", 1, function_builtin_bind),
    METHOD("call", 1, function_refuse_forwarding, .forwarding = FORWARD_CALL, .shortcut = SHORTCUT_FUNCTION_CALL),
    METHOD("toString", 0, function_to_string),
    METHOD_WITH(ATTR_NONE, "[Symbol.hasInstance]", 1, function_has_instance),
};

const IntrinsicSpec function_constructor_spec = {CONSTRUCTOR("Function", 1, function_construct),
                                                 PROPERTIES(function_statics)};
const IntrinsicSpec function_prototype_spec = {NATIVE("", 0, function_do_nothing), .parent = INTRINSIC_OBJECT_PROTOTYPE,
                                               PROPERTIES(function_methods)};
const IntrinsicSpec throw_type_error_spec = {NATIVE("", 0, thrower_call), .finish = thrower_finish};

/* ---- https://tc39.es/ecma262/#sec-generatorfunction-objects ---- */

static const PropertySpec generator_function_statics[] = {PROTOTYPE_PROPERTY(INTRINSIC_GENERATOR_FUNCTION_PROTOTYPE)};

static const PropertySpec generator_function_properties[] = {
    INTRINSIC_PROPERTY("prototype", INTRINSIC_GENERATOR_PROTOTYPE, ATTR_CONFIGURABLE),
    INTRINSIC_PROPERTY("constructor", INTRINSIC_GENERATOR_FUNCTION, ATTR_CONFIGURABLE),
    TO_STRING_TAG("GeneratorFunction"),
};

static const PropertySpec generator_methods[] = {
    INTRINSIC_PROPERTY("constructor", INTRINSIC_GENERATOR_FUNCTION_PROTOTYPE, ATTR_CONFIGURABLE),
    METHOD("next", 1, generator_method, .variant = RESUME_NEXT, .forwarding = FORWARD_RESUME),
    METHOD("return", 1, generator_method, .variant = RESUME_RETURN, .forwarding = FORWARD_RESUME),
    METHOD("throw", 1, generator_method, .variant = RESUME_THROW, .forwarding = FORWARD_RESUME),
    TO_STRING_TAG("Generator"),
};

const IntrinsicSpec generator_function_constructor_spec = {
    CONSTRUCTOR("GeneratorFunction", 1, function_construct, .variant = MAKES_GENERATOR), .parent = INTRINSIC_FUNCTION,
    PROPERTIES(generator_function_statics)};
const IntrinsicSpec generator_function_prototype_spec = {.parent = INTRINSIC_FUNCTION_PROTOTYPE,
                                                         PROPERTIES(generator_function_properties)};
const IntrinsicSpec generator_prototype_spec = {.parent = INTRINSIC_ITERATOR_PROTOTYPE, PROPERTIES(generator_methods)};

/* ---- https://tc39.es/ecma262/#sec-async-function-objects ---- */

static const PropertySpec async_function_statics[] = {PROTOTYPE_PROPERTY(INTRINSIC_ASYNC_FUNCTION_PROTOTYPE)};

static const PropertySpec async_function_properties[] = {
    INTRINSIC_PROPERTY("constructor", INTRINSIC_ASYNC_FUNCTION, ATTR_CONFIGURABLE),
    TO_STRING_TAG("AsyncFunction"),
};

const IntrinsicSpec async_function_constructor_spec = {
    CONSTRUCTOR("AsyncFunction", 1, function_construct, .variant = MAKES_ASYNC), .parent = INTRINSIC_FUNCTION,
    PROPERTIES(async_function_statics)};
const IntrinsicSpec async_function_prototype_spec = {.parent = INTRINSIC_FUNCTION_PROTOTYPE,
                                                     PROPERTIES(async_function_properties)};

/* ---- https://tc39.es/ecma262/#sec-asyncgeneratorfunction-objects ---- */

static const PropertySpec async_generator_function_statics[] = {
    PROTOTYPE_PROPERTY(INTRINSIC_ASYNC_GENERATOR_FUNCTION_PROTOTYPE)};

static const PropertySpec async_generator_function_properties[] = {
    INTRINSIC_PROPERTY("prototype", INTRINSIC_ASYNC_GENERATOR_PROTOTYPE, ATTR_CONFIGURABLE),
    INTRINSIC_PROPERTY("constructor", INTRINSIC_ASYNC_GENERATOR_FUNCTION, ATTR_CONFIGURABLE),
    TO_STRING_TAG("AsyncGeneratorFunction"),
};

static const PropertySpec async_generator_methods[] = {
    INTRINSIC_PROPERTY("constructor", INTRINSIC_ASYNC_GENERATOR_FUNCTION_PROTOTYPE, ATTR_CONFIGURABLE),
    METHOD("next", 1, async_generator_method, .variant = RESUME_NEXT),
    METHOD("return", 1, async_generator_method, .variant = RESUME_RETURN),
    METHOD("throw", 1, async_generator_method, .variant = RESUME_THROW),
    TO_STRING_TAG("AsyncGenerator"),
};

const IntrinsicSpec async_generator_function_constructor_spec = {
    CONSTRUCTOR("AsyncGeneratorFunction", 1, function_construct, .variant = MAKES_ASYNC | MAKES_GENERATOR),
    .parent = INTRINSIC_FUNCTION, PROPERTIES(async_generator_function_statics)};
const IntrinsicSpec async_generator_function_prototype_spec = {.parent = INTRINSIC_FUNCTION_PROTOTYPE,
                                                               PROPERTIES(async_generator_function_properties)};
const IntrinsicSpec async_generator_prototype_spec = {.parent = INTRINSIC_ASYNC_ITERATOR_PROTOTYPE,
                                                      PROPERTIES(async_generator_methods)};
