/* bigint.c: BigInt. https://tc39.es/ecma262/#sec-bigint-objects */
#include "vm/value/bigint.h"

#include "builtins/intl/intl.h"
#include "builtins/number.h"

#include <math.h>

/* BigInt(value): https://tc39.es/ecma262/#sec-bigint-constructor-number-value */
static Value bigint_construct(Context *cx, Args args) {
    if (!value_is_undefined(args_new_target(args))) return throw_type_error(cx, "BigInt is not a constructor");
    Value primitive;
    TRY(primitive, value_to_primitive(cx, args_get(args, 0), HINT_NUMBER));
    if (!value_is_number(primitive)) return result_from_bigint(value_to_bigint(cx, primitive));
    double number = value_as_number(primitive);
    if (!isfinite(number) || trunc(number) != number)
        return throw_range_error(cx, "The number %V cannot be converted to a BigInt because it is not an integer",
                                 primitive);
    return value_from_bigint(bigint_from_double(cx, number));
}

enum { WRAP_UNSIGNED, WRAP_SIGNED };

/* BigInt.asIntN(bits, bigint) and BigInt.asUintN(bits, bigint): https://tc39.es/ecma262/#sec-bigint.asintn */
static Value bigint_builtin_wrap(Context *cx, Args args) {
    uint64_t bits;
    BigInt *b;
    CHECK(value_to_index(cx, args_get(args, 0), "value: not (convertible to) a safe integer", &bits));
    TRY(b, value_to_bigint(cx, args_get(args, 1)));
    return result_from_bigint(bigint_wrap(cx, b, bits, args_variant(args) == WRAP_SIGNED));
}

static Value bigint_value_of(Context *cx, Args args) { return this_primitive(cx, args, KIND_BIGINT_OBJECT); }

static Value bigint_builtin_to_string(Context *cx, Args args) {
    Value b;
    unsigned radix;
    TRY(b, bigint_value_of(cx, args));
    CHECK(value_to_radix(cx, args_get(args, 0), &radix));
    return result_from_string(bigint_to_string(cx, value_as_bigint(b), radix));
}

static Value bigint_to_locale_string(Context *cx, Args args) {
    Value b;
    TRY(b, bigint_value_of(cx, args));
    return intl_format_number(cx, b, args);
}

static const PropertySpec bigint_statics[] = {
    PROTOTYPE_PROPERTY(INTRINSIC_BIGINT_PROTOTYPE),
    METHOD("asUintN", 2, bigint_builtin_wrap, .variant = WRAP_UNSIGNED),
    METHOD("asIntN", 2, bigint_builtin_wrap, .variant = WRAP_SIGNED),
};

static const PropertySpec bigint_methods[] = {
    CONSTRUCTOR_PROPERTY(INTRINSIC_BIGINT),
    METHOD("toLocaleString", 0, bigint_to_locale_string),
    METHOD("toString", 0, bigint_builtin_to_string),
    METHOD("valueOf", 0, bigint_value_of),
    TO_STRING_TAG("BigInt"),
};

const IntrinsicSpec bigint_constructor_spec = {CONSTRUCTOR("BigInt", 1, bigint_construct), PROPERTIES(bigint_statics)};
const IntrinsicSpec bigint_prototype_spec = {PROPERTIES(bigint_methods)};
