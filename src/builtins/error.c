/* error.c: Error and the errors derived from it. https://tc39.es/ecma262/#sec-error-objects */
#include "builtins/builtin.h"
#include "vm/exec/stack_trace.h"

/* The steps that all the constructors start with. The variant is the usual prototype. */
static Object *error_from_message(Context *cx, Args args, Value message) {
    Value new_target = args_new_target(args);
    Object *prototype;
    String *text = NULL;
    TRY_OR(NULL, prototype, prototype_from_constructor(cx, new_target, args_variant(args)));
    if (!value_is_undefined(message)) TRY_OR(NULL, text, value_to_string(cx, message));
    return error_new(cx, prototype, text,
                     value_is_object(new_target) ? value_as_object(new_target) : &args_callee(args)->object);
}

/* InstallErrorCause: https://tc39.es/ecma262/#sec-installerrorcause */
static bool install_cause(Context *cx, Object *error, Value options) {
    if (!value_is_object(options)) return true;
    Maybe has_cause;
    Value cause;
    TRY_OR(false, has_cause, object_has(cx, value_as_object(options), KEY(cause)));
    if (!has_cause) return true;
    TRY_OR(false, cause, object_get(cx, value_as_object(options), KEY(cause)));
    return object_put(cx, error, KEY(cause), cause, ATTR_HIDDEN);
}

/* Error(message, options): https://tc39.es/ecma262/#sec-error-message */
static Value error_construct(Context *cx, Args args) {
    Object *error;
    TRY(error, error_from_message(cx, args, args_get(args, 0)));
    CHECK(install_cause(cx, error, args_get(args, 1)));
    return value_from_object(error);
}

/* AggregateError(errors, message, options): https://tc39.es/ecma262/#sec-aggregate-error */
static Value aggregate_error_construct(Context *cx, Args args) {
    Object *error;
    TRY(error, error_from_message(cx, args, args_get(args, 1)));
    CHECK(install_cause(cx, error, args_get(args, 2)));
    Array *errors = array_new(cx, 0);
    CHECK(iterable_append_to(cx, args_get(args, 0), errors));
    CHECK(object_put(cx, error, KEY(errors), value_from_array(errors), ATTR_HIDDEN));
    return value_from_object(error);
}

/* SuppressedError(error, suppressed, message): https://tc39.es/ecma262/#sec-suppressederror */
static Value suppressed_error_construct(Context *cx, Args args) {
    Object *error;
    TRY(error, error_from_message(cx, args, args_get(args, 2)));
    CHECK(object_put(cx, error, KEY(error), args_get(args, 0), ATTR_HIDDEN));
    CHECK(object_put(cx, error, KEY(suppressed), args_get(args, 1), ATTR_HIDDEN));
    return value_from_object(error);
}

static Value error_is_error(UNUSED Context *cx, Args args) {
    return value_from_bool(value_is_kind(args_get(args, 0), KIND_ERROR));
}

/* Error.captureStackTrace(object, skipUntil): https://v8.dev/docs/stack-trace-api */
static Value error_capture_stack_trace(Context *cx, Args args) {
    Value target = args_get(args, 0), skip_until = args_get(args, 1);
    if (!value_is_object(target) || value_is_kind(target, KIND_PROXY))
        return throw_type_error(cx, "Invalid argument %V", target);
    Object *o = value_as_object(target);
    Descriptor current;
    Maybe found;
    TRY(found, object_get_own(cx, o, KEY(stack), &current));
    if (found && !current.configurable) return throw_type_error(cx, "Cannot redefine property: stack");
    if (shape_has(o->shape, SHAPE_NOT_EXTENSIBLE))
        return throw_type_error(cx, "Cannot define property stack, object is not extensible");
    bool is_findable = value_is_kind(skip_until, KIND_FUNCTION) || value_is_kind(skip_until, KIND_NATIVE_FUNCTION);
    return result_from_success(
        stack_trace_capture(cx, o, is_findable ? value_as_object(skip_until) : &args_callee(args)->object));
}

static Value error_builtin_to_string(Context *cx, Args args) {
    if (!value_is_object(args_this(args)))
        return throw_type_error(cx, "Method Error.prototype.toString called on incompatible receiver %V",
                                args_this(args));
    return result_from_string(error_to_string(cx, value_as_object(args_this(args))));
}

static const PropertySpec error_statics[] = {
    PROTOTYPE_PROPERTY(INTRINSIC_ERROR_PROTOTYPE),
    METHOD("captureStackTrace", 2, error_capture_stack_trace),
    METHOD("isError", 1, error_is_error),
    METHOD("prepareStackTrace", 2, stack_trace_prepare),
    {"stackTraceLimit", SPEC_NUMBER, ATTR_ALL, {.number = 10}},
};

static const PropertySpec error_methods[] = {
    CONSTRUCTOR_PROPERTY(INTRINSIC_ERROR),
    STRING_PROPERTY("name", "Error", ATTR_HIDDEN),
    STRING_PROPERTY("message", "", ATTR_HIDDEN),
    METHOD("toString", 0, error_builtin_to_string),
};

const IntrinsicSpec error_constructor_spec = {
    CONSTRUCTOR("Error", 1, error_construct, .variant = INTRINSIC_ERROR_PROTOTYPE), PROPERTIES(error_statics)};
const IntrinsicSpec error_prototype_spec = {PROPERTIES(error_methods)};

#define DERIVED_ERROR(ID, id, title, arity, construct)                                                          \
    static const PropertySpec id##_statics[] = {PROTOTYPE_PROPERTY(INTRINSIC_##ID##_PROTOTYPE)};                \
    static const PropertySpec id##_properties[] = {                                                             \
        CONSTRUCTOR_PROPERTY(INTRINSIC_##ID),                                                                   \
        STRING_PROPERTY("name", title, ATTR_HIDDEN),                                                            \
        STRING_PROPERTY("message", "", ATTR_HIDDEN),                                                            \
    };                                                                                                          \
    const IntrinsicSpec id##_constructor_spec = {                                                               \
        CONSTRUCTOR(title, arity, construct, .variant = INTRINSIC_##ID##_PROTOTYPE), .parent = INTRINSIC_ERROR, \
        PROPERTIES(id##_statics)};                                                                              \
    const IntrinsicSpec id##_prototype_spec = {.parent = INTRINSIC_ERROR_PROTOTYPE, PROPERTIES(id##_properties)}

DERIVED_ERROR(EVAL_ERROR, eval_error, "EvalError", 1, error_construct);
DERIVED_ERROR(RANGE_ERROR, range_error, "RangeError", 1, error_construct);
DERIVED_ERROR(REFERENCE_ERROR, reference_error, "ReferenceError", 1, error_construct);
DERIVED_ERROR(SYNTAX_ERROR, syntax_error, "SyntaxError", 1, error_construct);
DERIVED_ERROR(TYPE_ERROR, type_error, "TypeError", 1, error_construct);
DERIVED_ERROR(URI_ERROR, uri_error, "URIError", 1, error_construct);
DERIVED_ERROR(AGGREGATE_ERROR, aggregate_error, "AggregateError", 2, aggregate_error_construct);
DERIVED_ERROR(SUPPRESSED_ERROR, suppressed_error, "SuppressedError", 3, suppressed_error_construct);
