/* boolean.c: Boolean. https://tc39.es/ecma262/#sec-boolean-objects */
#include "builtins/builtin.h"

/* Boolean(value): https://tc39.es/ecma262/#sec-boolean-constructor-boolean-value */
static Value boolean_construct(Context *cx, Args args) {
    Value b = value_from_bool(value_is_truthy(args_get(args, 0))); /* 1 */
    if (value_is_undefined(args_new_target(args))) return b;       /* 2 */
    Object *prototype;
    TRY(prototype, prototype_from_constructor(cx, args_new_target(args), INTRINSIC_BOOLEAN_PROTOTYPE)); /* 3 */
    return value_from_object(object_wrap_primitive(cx, b, prototype));
}

static Value boolean_value_of(Context *cx, Args args) { return this_primitive(cx, args, KIND_BOOLEAN_OBJECT); }

static Value boolean_to_string(Context *cx, Args args) {
    Value b;
    TRY(b, boolean_value_of(cx, args));
    return value_as_bool(b) ? ATOM_VALUE(true_) : ATOM_VALUE(false_);
}

static const PropertySpec boolean_statics[] = {PROTOTYPE_PROPERTY(INTRINSIC_BOOLEAN_PROTOTYPE)};

static const PropertySpec boolean_methods[] = {
    CONSTRUCTOR_PROPERTY(INTRINSIC_BOOLEAN),
    METHOD("toString", 0, boolean_to_string),
    METHOD("valueOf", 0, boolean_value_of),
};

const IntrinsicSpec boolean_constructor_spec = {CONSTRUCTOR("Boolean", 1, boolean_construct),
                                                PROPERTIES(boolean_statics)};
const IntrinsicSpec boolean_prototype_spec = {.kind = KIND_BOOLEAN_OBJECT, PROPERTIES(boolean_methods)};
