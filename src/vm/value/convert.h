/* convert.h: type conversion and comparison. https://tc39.es/ecma262/#sec-type-conversion */
#pragma once

#include "bytecode/opcodes.h"
#include "vm/object/object.h"

typedef enum { HINT_DEFAULT, HINT_NUMBER, HINT_STRING } PrimitiveHint;

bool value_is_truthy_slow(Value v);
static inline bool value_is_truthy(Value v) {
    if (value_is_bool(v)) return value_as_bool(v);
    return value_is_object(v) || (!value_is_nullish(v) && value_is_truthy_slow(v));
}

Value value_to_primitive(Context *cx, Value v, PrimitiveHint hint);
Value ordinary_to_primitive(Context *cx, Object *o, PrimitiveHint hint);
Value value_to_numeric(Context *cx, Value v);
MUST_USE bool value_to_number_slow(Context *cx, Value v, double *out);
MUST_USE static inline bool value_to_number(Context *cx, Value v, double *out) {
    if (UNLIKELY(!value_is_number(v))) return value_to_number_slow(cx, v, out);
    *out = value_as_number(v);
    return true;
}

int32_t double_to_int32_slow(double number);
static inline int32_t double_to_int32(double number) {
    return LIKELY(__builtin_fabs(number) < 9e18) ? (int32_t)(int64_t)number : double_to_int32_slow(number);
}
/* ToInt32; cast the result for ToUint32, ToUint16 and the rest. */
MUST_USE static inline bool value_to_int32(Context *cx, Value v, int32_t *out) {
    double number;
    if (LIKELY(value_is_int(v)))
        *out = value_as_int(v);
    else if (value_to_number(cx, v, &number))
        *out = double_to_int32(number);
    else
        return false;
    return true;
}
MUST_USE bool value_to_integer(Context *cx, Value v, double *out); /* ToIntegerOrInfinity */
MUST_USE bool value_to_length(Context *cx, Value v, uint64_t *out);
/* ToIndex. Its RangeError reads "Invalid `what`". */
MUST_USE bool value_to_index(Context *cx, Value v, const char *what, uint64_t *out);
/* An index as slice() takes it: from the end if negative, clamped to `length`, and `fallback` if undefined. */
MUST_USE bool value_to_relative_index(Context *cx, Value v, uint64_t length, uint64_t fallback, uint64_t *out);

String *value_to_string_slow(Context *cx, Value v);
/* Gives a flat string. */
static inline String *value_to_string(Context *cx, Value v) {
    return LIKELY(value_is_string(v)) ? string_flatten(cx, value_as_string(v)) : value_to_string_slow(cx, v);
}
PropertyKey value_to_key(Context *cx, Value v);
Object *value_to_object(Context *cx, Value v);
/* Without white space at either end. */
Chars chars_trim(Chars chars);
MUST_USE bool string_trim_polling(Context *cx, String *s, Chars *out);

static inline TypeofResult value_typeof(Value v) {
    if (value_is_number(v)) return TYPEOF_NUMBER;
    if (value_is_object(v))
        return object_has_flag(value_as_object(v), OBJECT_CALLABLE) ? TYPEOF_FUNCTION : TYPEOF_OBJECT;
    if (value_is_cell(v)) return (TypeofResult)(TYPEOF_STRING + (v.bits & 7) - TAG_STRING);
    return value_is_bool(v) ? TYPEOF_BOOLEAN : value_is_null(v) ? TYPEOF_OBJECT : TYPEOF_UNDEFINED;
}
String *typeof_name(TypeofResult type);

/* These fail only when a rope cannot be flattened. */
Maybe value_strict_equal(Context *cx, Value a, Value b);
Maybe value_same(Context *cx, Value a, Value b);
Maybe value_same_zero(Context *cx, Value a, Value b);

Maybe value_loose_equal(Context *cx, Value a, Value b);
Maybe value_instance_of(Context *cx, Value v, Value target);
Maybe ordinary_has_instance(Context *cx, Value constructor, Value v);
/* Number::exponentiate. */
double number_pow(double base, double exponent);
