/* operators.c: arithmetic, comparison and equality. */
#include "vm/value/operators.h"

#include "vm/exec/error.h"
#include "vm/object/function.h"
#include "vm/value/bigint.h"
#include "vm/value/text_buffer.h"

#include <math.h>

double number_pow(double base, double exponent) {
    if (isnan(exponent) || (fabs(base) == 1 && isinf(exponent))) return NAN; /* where C gives 1 */
    return exponent == 2 ? base * base : pow(base, exponent);
}

static Value number_binary(Opcode op, double a, double b) {
    switch (op) {
    case OP_ADD: return value_from_number(a + b);
    case OP_SUB: return value_from_number(a - b);
    case OP_MUL: return value_from_number(a * b);
    case OP_DIV: return value_from_number(a / b);
    case OP_MOD:
        if (a > 0 && b >= 1 && a <= MAX_SAFE_INTEGER && b <= MAX_SAFE_INTEGER && (double)(int64_t)a == a &&
            (double)(int64_t)b == b)
            return value_from_int64((int64_t)a % (int64_t)b);
        return value_from_number(fmod(a, b));
    case OP_POW: return value_from_number(number_pow(a, b));
    default: break;
    }
    int32_t x = double_to_int32(a), y = double_to_int32(b);
    switch (op) {
    case OP_AND: return value_from_int(x & y);
    case OP_OR: return value_from_int(x | y);
    case OP_XOR: return value_from_int(x ^ y);
    case OP_SHL: return value_from_int((int32_t)((uint32_t)x << (y & 31)));
    case OP_SAR: return value_from_int(x >> (y & 31));
    default: return value_from_int64((uint32_t)x >> (y & 31));
    }
}

/* Unlike value_to_string(), leaves a rope as it is. */
static String *to_string_or_rope(Context *cx, Value v) {
    return value_is_string(v) ? value_as_string(v) : value_to_string_slow(cx, v);
}

Value operator_binary(Context *cx, Opcode op, Value a, Value b) {
    if (value_is_number(a) && value_is_number(b)) return number_binary(op, value_as_number(a), value_as_number(b));
    if (op == OP_ADD) {
        TRY(a, value_to_primitive(cx, a, HINT_DEFAULT));
        TRY(b, value_to_primitive(cx, b, HINT_DEFAULT));
        if (value_is_string(a) || value_is_string(b)) {
            String *left, *right;
            TRY(left, to_string_or_rope(cx, a));
            TRY(right, to_string_or_rope(cx, b));
            return result_from_string(string_concat(cx, left, right));
        }
    }
    TRY(a, value_to_numeric(cx, a));
    TRY(b, value_to_numeric(cx, b));
    if (value_is_bigint(a) != value_is_bigint(b))
        return throw_type_error(cx, "Cannot mix BigInt and other types, use explicit conversions");
    if (value_is_bigint(a)) return result_from_bigint(bigint_binary(cx, op, value_as_bigint(a), value_as_bigint(b)));
    return number_binary(op, value_as_number(a), value_as_number(b));
}

Value operator_unary(Context *cx, Opcode op, Value a) {
    TRY(a, value_to_numeric(cx, a));
    if (value_is_bigint(a)) return result_from_bigint(bigint_unary(cx, op, value_as_bigint(a)));
    double number = value_as_number(a);
    if (op == OP_BIT_NOT) return value_from_int(~double_to_int32(number));
    return value_from_number(op == OP_NEGATE ? -number : op == OP_INC ? number + 1 : number - 1);
}

Value operator_concat(Context *cx, const Value *registers, const uint16_t *list, uint32_t count) {
    enum { COPY_LIMIT = 256 };
    uint64_t length = 0;
    bool is_wide = false, is_flat = true;
    for (uint32_t i = 0; i < count; i++) {
        const String *part = value_as_string(registers[list[i]]);
        length += string_length(part);
        is_wide |= string_is_wide(part);
        is_flat &= string_is_flat(part);
    }
    String *s = ATOM(empty);
    if (length > COPY_LIMIT || length < 2 || !is_flat) {
        for (uint32_t i = 0; i < count; i++) TRY(s, string_concat(cx, s, value_as_string(registers[list[i]])));
        return value_from_string(s);
    }
    uint8_t *text;
    TRY(s, string_new(cx, length, is_wide, &text));
    for (uint32_t i = 0; i < count; i++) {
        Chars part = string_chars(value_as_string(registers[list[i]]));
        CHECK(text_copy(cx, text, is_wide, part));
        text += part.length << is_wide;
    }
    return value_from_string(s);
}

/* The sign of a - b, or NaN. Each is a number, a BigInt or undefined. */
static double compare_numeric(Value a, Value b) {
    if (value_is_undefined(a) || value_is_undefined(b)) return NAN;
    if (value_is_bigint(a) && value_is_bigint(b)) return bigint_compare(value_as_bigint(a), value_as_bigint(b));
    if (value_is_bigint(b)) return -compare_numeric(b, a);
    double right = value_as_number(b);
    if (value_is_bigint(a)) return isnan(right) ? NAN : (double)bigint_compare_double(value_as_bigint(a), right);
    double left = value_as_number(a);
    return left < right ? -1 : left > right ? 1 : left == right ? 0 : NAN;
}

/* The primitive `v`, as it is compared with `other`. */
static Value to_comparable(Context *cx, Value v, Value other) {
    if (!value_is_string(v) || !value_is_bigint(other)) return value_to_numeric(cx, v);
    CHECK(string_flatten(cx, value_as_string(v)));
    return bigint_parse(cx, string_chars(value_as_string(v)));
}

static bool compare_primitives(Context *cx, Value a, Value b, double *order) {
    Value left, right;
    TRY_OR(false, left, to_comparable(cx, a, b));
    TRY_OR(false, right, to_comparable(cx, b, a));
    *order = compare_numeric(left, right);
    return true;
}

Maybe operator_relational(Context *cx, Opcode op, Value a, Value b) {
    TRY_OR(MAYBE_FAILED, a, value_to_primitive(cx, a, HINT_NUMBER));
    TRY_OR(MAYBE_FAILED, b, value_to_primitive(cx, b, HINT_NUMBER));
    double order;
    if (value_is_string(a) && value_is_string(b)) {
        int sign;
        CHECK_OR(MAYBE_FAILED, string_compare(cx, value_as_string(a), value_as_string(b), &sign));
        order = sign;
    } else {
        CHECK_OR(MAYBE_FAILED, compare_primitives(cx, a, b, &order));
    }
    return maybe_from_bool(op == OP_LT ? order < 0 : op == OP_LE ? order <= 0 : op == OP_GT ? order > 0 : order >= 0);
}

Maybe value_strict_equal(Context *cx, Value a, Value b) {
    if (value_is_number(a)) return maybe_from_bool(value_is_number(b) && value_as_number(a) == value_as_number(b));
    if (value_is(a, b)) return MAYBE_YES;
    if (value_is_string(a) && value_is_string(b)) return string_equal(cx, value_as_string(a), value_as_string(b));
    return maybe_from_bool(value_is_bigint(a) && value_is_bigint(b) &&
                           bigint_compare(value_as_bigint(a), value_as_bigint(b)) == 0);
}

Maybe value_same_zero(Context *cx, Value a, Value b) {
    if (value_is_number(a) && value_is_number(b) && isnan(value_as_number(a)))
        return maybe_from_bool(isnan(value_as_number(b)));
    return value_strict_equal(cx, a, b);
}

Maybe value_same(Context *cx, Value a, Value b) {
    if (value_is_number(a) && value_is_number(b) && value_as_number(a) == 0 &&
        !signbit(value_as_number(a)) != !signbit(value_as_number(b)))
        return MAYBE_NO;
    return value_same_zero(cx, a, b);
}

Maybe value_loose_equal(Context *cx, Value a, Value b) {
    if (value_is_nullish(a) || value_is_nullish(b)) return maybe_from_bool(value_is_nullish(a) && value_is_nullish(b));
    if (value_is_object(a) && value_is_object(b)) return maybe_from_bool(value_is(a, b));
    TRY_OR(MAYBE_FAILED, a, value_to_primitive(cx, a, HINT_DEFAULT));
    TRY_OR(MAYBE_FAILED, b, value_to_primitive(cx, b, HINT_DEFAULT));
    if (value_is_nullish(a) || value_is_nullish(b)) return MAYBE_NO;
    if (value_typeof(a) == value_typeof(b) || value_is_symbol(a) || value_is_symbol(b))
        return value_strict_equal(cx, a, b);
    double order;
    CHECK_OR(MAYBE_FAILED, compare_primitives(cx, a, b, &order));
    return maybe_from_bool(order == 0);
}

Maybe operator_in(Context *cx, Value key, Value target) {
    if (!value_is_object(target))
        return FAIL(MAYBE_FAILED,
                    throw_type_error(cx, "Cannot use 'in' operator to search for '%V' in %V", key, target));
    PropertyKey property;
    TRY_OR(MAYBE_FAILED, property, value_to_key(cx, key));
    return object_has(cx, value_as_object(target), property);
}

Maybe ordinary_has_instance(Context *cx, Value constructor, Value v) {
    if (!value_is_callable(constructor)) return MAYBE_NO;
    if (value_is_kind(constructor, KIND_BOUND_FUNCTION)) {
        CHECK_OR(MAYBE_FAILED, context_check_stack(cx));
        return value_instance_of(cx, v, value_from_object(((BoundFunction *)value_as_object(constructor))->target));
    }
    if (!value_is_object(v)) return MAYBE_NO;
    Value prototype;
    TRY_OR(MAYBE_FAILED, prototype, object_get(cx, value_as_object(constructor), KEY(prototype)));
    if (!value_is_object(prototype))
        return FAIL(MAYBE_FAILED,
                    throw_type_error(cx, "Function has non-object prototype '%V' in instanceof check", prototype));
    do {
        TRY_OR(MAYBE_FAILED, v, object_get_prototype(cx, value_as_object(v)));
        CHECK_OR(MAYBE_FAILED, context_poll(cx));
    } while (!value_is_null(v) && !value_is(v, prototype));
    return maybe_from_bool(!value_is_null(v));
}

Value function_has_instance(Context *cx, Args args) {
    return result_from_maybe(ordinary_has_instance(cx, args_this(args), args_get(args, 0)));
}

Maybe value_instance_of(Context *cx, Value v, Value target) {
    if (!value_is_object(target))
        return FAIL(MAYBE_FAILED, throw_type_error(cx, "Right-hand side of 'instanceof' is not an object"));
    Value method, result;
    TRY_OR(MAYBE_FAILED, method, value_get_method(cx, target, SYMBOL_KEY(hasInstance)));
    if (value_is_undefined(method)) {
        if (!value_is_callable(target))
            return FAIL(MAYBE_FAILED, throw_type_error(cx, "Right-hand side of 'instanceof' is not callable"));
        return ordinary_has_instance(cx, target, v);
    }
    TRY_OR(MAYBE_FAILED, result, call_function(cx, method, target, ARGS(v)));
    return maybe_from_bool(value_is_truthy(result));
}
