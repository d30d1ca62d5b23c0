/* convert.c: type conversion. */
#include "vm/value/convert.h"

#include "base/number_text.h"
#include "vm/exec/error.h"
#include "vm/object/function.h"
#include "vm/value/bigint.h"
#include "vm/value/parse_number.h"

#include <math.h>

bool value_is_truthy_slow(Value v) {
    if (value_is_int(v)) return value_as_int(v) != 0;
    if (value_is_string(v)) return string_length(value_as_string(v)) != 0;
    if (value_is_number(v)) return fabs(value_as_double(v)) > 0;
    return !value_is_bigint(v) || !bigint_is_zero(value_as_bigint(v));
}

static COLD Value throw_no_primitive(Context *cx) {
    return throw_type_error(cx, "Cannot convert object to primitive value");
}

Value ordinary_to_primitive(Context *cx, Object *o, PrimitiveHint hint) {
    for (int attempt = 0; attempt < 2; attempt++) {
        Value method, result;
        TRY(method, object_get(cx, o, (hint == HINT_STRING) == (attempt == 0) ? KEY(toString) : KEY(valueOf)));
        if (!value_is_callable(method)) continue;
        TRY(result, call_function(cx, method, value_from_object(o), NO_ARGS));
        if (!value_is_object(result)) return result;
    }
    return throw_no_primitive(cx);
}

Value value_to_primitive(Context *cx, Value v, PrimitiveHint hint) {
    if (!value_is_object(v)) return v;
    Value method, result;
    TRY(method, value_get_method(cx, v, SYMBOL_KEY(toPrimitive)));
    if (value_is_undefined(method)) return ordinary_to_primitive(cx, value_as_object(v), hint);
    Value name = hint == HINT_STRING   ? ATOM_VALUE(string)
                 : hint == HINT_NUMBER ? ATOM_VALUE(number)
                                       : ATOM_VALUE(default);
    TRY(result, call_function(cx, method, v, ARGS(name)));
    return value_is_object(result) ? throw_no_primitive(cx) : result;
}

Value value_to_numeric(Context *cx, Value v) {
    if (value_is_number(v)) return v;
    TRY(v, value_to_primitive(cx, v, HINT_NUMBER));
    if (value_is_bigint(v)) return v;
    double number;
    CHECK(value_to_number(cx, v, &number));
    return value_from_number(number);
}

Chars chars_trim(Chars chars) {
    uint32_t start = 0, end = chars.length;
    while (start < end && is_white_space(chars_at(chars, start))) start++;
    while (end > start && is_white_space(chars_at(chars, end - 1))) end--;
    return chars_slice(chars, start, end);
}

bool string_trim_polling(Context *cx, String *s, Chars *out) {
    enum { PIECE = 1 << 16 };
    CHECK_OR(false, string_flatten(cx, s));
    Chars chars = string_chars(s);
    while (chars.length > PIECE) {
        if (chars_trim(chars_slice(chars, 0, PIECE)).length == 0)
            chars = chars_slice(chars, PIECE, chars.length);
        else if (chars_trim(chars_slice(chars, chars.length - PIECE, chars.length)).length == 0)
            chars = chars_slice(chars, 0, chars.length - PIECE);
        else
            break;
        CHECK_OR(false, context_poll(cx));
    }
    *out = chars_trim(chars);
    return true;
}

bool value_to_number_slow(Context *cx, Value v, double *out) {
    TRY_OR(false, v, value_to_primitive(cx, v, HINT_NUMBER));
    if (value_is_number(v)) {
        *out = value_as_number(v);
    } else if (value_is_string(v)) {
        Chars text;
        CHECK_OR(false, string_trim_polling(cx, value_as_string(v), &text));
        return parse_numeric_string(cx, text, out);
    } else if (value_is_cell(v)) {
        return FAIL(false, throw_type_error(cx, "Cannot convert a %s value to a number",
                                            value_is_symbol(v) ? "Symbol" : "BigInt"));
    } else {
        *out = value_is_undefined(v) ? NAN : value_is(v, VALUE_TRUE) ? 1.0 : 0.0;
    }
    return true;
}

int32_t double_to_int32_slow(double number) {
    return isfinite(number) ? (int32_t)(int64_t)fmod(number, 4294967296.0) : 0;
}

bool value_to_integer(Context *cx, Value v, double *out) {
    CHECK_OR(false, value_to_number(cx, v, out));
    if (!value_is_int(v)) *out = isnan(*out) ? 0 : trunc(*out) + 0.0; /* the sum turns -0 into 0 */
    return true;
}

bool value_to_length(Context *cx, Value v, uint64_t *out) {
    double number;
    CHECK_OR(false, value_to_integer(cx, v, &number));
    *out = number <= 0 ? 0 : (uint64_t)MIN(number, MAX_SAFE_INTEGER);
    return true;
}

bool value_to_index(Context *cx, Value v, const char *what, uint64_t *out) {
    double number;
    CHECK_OR(false, value_to_integer(cx, v, &number));
    if (number < 0 || number > MAX_SAFE_INTEGER) return FAIL(false, throw_range_error(cx, "Invalid %s", what));
    *out = (uint64_t)number;
    return true;
}

bool value_to_relative_index(Context *cx, Value v, uint64_t length, uint64_t fallback, uint64_t *out) {
    if (value_is_undefined(v)) {
        *out = fallback;
        return true;
    }
    double number;
    CHECK_OR(false, value_to_integer(cx, v, &number));
    if (number < 0) number += (double)length;
    *out = number <= 0 ? 0 : number >= (double)length ? length : (uint64_t)number;
    return true;
}

String *value_to_string_slow(Context *cx, Value v) {
    if (value_is_int(v)) return string_from_int(cx, value_as_int(v));
    TRY_OR(NULL, v, value_to_primitive(cx, v, HINT_STRING));
    if (value_is_string(v)) return string_flatten(cx, value_as_string(v));
    if (value_is_number(v)) return string_from_number(cx, value_as_number(v));
    if (value_is_bigint(v)) return bigint_to_string(cx, value_as_bigint(v), 10);
    if (value_is_symbol(v)) return FAIL(NULL, throw_type_error(cx, "Cannot convert a Symbol value to a string"));
    if (value_is_bool(v)) return value_as_bool(v) ? ATOM(true_) : ATOM(false_);
    return value_is_null(v) ? ATOM(null) : ATOM(undefined);
}

PropertyKey value_to_key(Context *cx, Value v) {
    if (value_is_string(v)) return key_from_string(cx, value_as_string(v));
    if (value_is_number(v)) {
        double number = value_as_number(v);
        if (number >= 0 && number <= MAX_ARRAY_INDEX && (uint32_t)number == number)
            return key_from_index((uint32_t)number);
    }
    TRY_OR(KEY_NONE, v, value_to_primitive(cx, v, HINT_STRING));
    if (value_is_symbol(v)) return key_from_symbol(value_as_symbol(v));
    String *s = value_to_string(cx, v);
    return s ? key_from_string(cx, s) : KEY_NONE;
}

Object *value_to_object(Context *cx, Value v) {
    if (LIKELY(value_is_object(v))) return value_as_object(v);
    if (value_is_nullish(v)) return FAIL(NULL, throw_type_error(cx, "Cannot convert undefined or null to object"));
    return object_wrap_primitive(cx, v, NULL);
}

String *typeof_name(TypeofResult type) {
    static String *const names[] = {ATOM(undefined), ATOM(object), ATOM(boolean), ATOM(number),
                                    ATOM(string),    ATOM(symbol), ATOM(bigint),  ATOM(function)};
    return names[type];
}
