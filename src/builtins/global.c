/* global.c: the global object's standard properties. https://tc39.es/ecma262/#sec-global-object */
#include "builtins/builtin.h"
#include "builtins/intl/intl.h"
#include "vm/exec/eval.h"
#include "vm/value/parse_number.h"

#include <math.h>

/* isFinite(number): https://tc39.es/ecma262/#sec-isfinite-number */
static Value global_is_finite(Context *cx, Args args) {
    double number;
    CHECK(value_to_number(cx, args_get(args, 0), &number));
    return value_from_bool(isfinite(number));
}

/* isNaN(number): https://tc39.es/ecma262/#sec-isnan-number */
static Value global_is_nan(Context *cx, Args args) {
    double number;
    CHECK(value_to_number(cx, args_get(args, 0), &number));
    return value_from_bool(isnan(number));
}

/* parseFloat(string): https://tc39.es/ecma262/#sec-parsefloat-string */
static Value global_parse_float(Context *cx, Args args) {
    Value input = args_get(args, 0);
    if (value_is_number(input)) return value_as_number(input) == 0 ? value_from_int(0) : input;
    String *s;
    TRY(s, value_to_string(cx, input));
    Chars text;
    CHECK(string_trim_polling(cx, s, &text));
    ParsedNumber number;
    CHECK(parse_decimal_prefix(cx, text, &number));
    return number.length == 0 ? VALUE_NAN : value_from_number(number.value);
}

/* parseInt(string, radix): https://tc39.es/ecma262/#sec-parseint-string-radix */
static Value global_parse_int(Context *cx, Args args) {
    Value input = args_get(args, 0), radix_argument = args_get(args, 1);
    if (value_is_number(input) &&
        (value_is_undefined(radix_argument) || value_is(radix_argument, value_from_int(10)))) {
        if (value_is_int(input)) return input;
        double magnitude = fabs(value_as_double(input));
        /* These are written without an exponent. */
        if (magnitude >= 1e-6 && magnitude < 1e21) return value_from_number(trunc(value_as_double(input)));
    }
    String *s;
    int32_t radix;
    TRY(s, value_to_string(cx, input));                /* 1 */
    CHECK(value_to_int32(cx, radix_argument, &radix)); /* 6 */
    if (radix != 0 && (radix < 2 || radix > 36)) return VALUE_NAN;
    Chars text;
    CHECK(string_trim_polling(cx, s, &text));
    if (text.length == 0) return VALUE_NAN;
    bool is_negative = chars_at(text, 0) == '-';
    uint32_t start = is_negative || chars_at(text, 0) == '+';
    if ((radix == 0 || radix == 16) && start + 1 < text.length && chars_at(text, start) == '0' &&
        (chars_at(text, start + 1) | 0x20) == 'x') { /* 10 */
        start += 2;
        radix = 16;
    }
    if (radix == 0) radix = 10;
    ParsedNumber number;
    CHECK(parse_digits_prefix(cx, chars_slice(text, start, text.length), (unsigned)radix, &number));
    if (number.length == 0) return VALUE_NAN; /* 13 */
    return value_from_number(is_negative ? -number.value : number.value);
}

static Value compute_global_this(Context *cx, UNUSED const PropertySpec *spec) {
    return value_from_object(current_realm(cx)->global);
}

static Value compute_undefined(UNUSED Context *cx, UNUSED const PropertySpec *spec) { return VALUE_UNDEFINED; }

#define GLOBAL(name, id) INTRINSIC_PROPERTY(name, INTRINSIC_##id, ATTR_HIDDEN)

COMPUTE(compute_intl, value_from_object(spec_object(cx, &intl_spec)))

static const PropertySpec global_properties[] = {
    GLOBAL("Object", OBJECT),
    GLOBAL("Function", FUNCTION),
    GLOBAL("Array", ARRAY),
    GLOBAL("Number", NUMBER),
    GLOBAL("parseFloat", PARSE_FLOAT),
    GLOBAL("parseInt", PARSE_INT),
    GLOBAL("Boolean", BOOLEAN),
    GLOBAL("String", STRING),
    GLOBAL("Symbol", SYMBOL),
    GLOBAL("Date", DATE),
    GLOBAL("Promise", PROMISE),
    GLOBAL("RegExp", REGEXP),
    GLOBAL("Error", ERROR),
    GLOBAL("AggregateError", AGGREGATE_ERROR),
    GLOBAL("EvalError", EVAL_ERROR),
    GLOBAL("RangeError", RANGE_ERROR),
    GLOBAL("ReferenceError", REFERENCE_ERROR),
    GLOBAL("SyntaxError", SYNTAX_ERROR),
    GLOBAL("TypeError", TYPE_ERROR),
    GLOBAL("URIError", URI_ERROR),
    GLOBAL("SuppressedError", SUPPRESSED_ERROR),
    GLOBAL("JSON", JSON),
    GLOBAL("Math", MATH),
    COMPUTED_PROPERTY("Intl", compute_intl, ATTR_HIDDEN),
    GLOBAL("ArrayBuffer", ARRAY_BUFFER),
    GLOBAL("SharedArrayBuffer", SHARED_ARRAY_BUFFER),
    GLOBAL("Atomics", ATOMICS),
    GLOBAL("Uint8Array", UINT8_ARRAY),
    GLOBAL("Int8Array", INT8_ARRAY),
    GLOBAL("Uint16Array", UINT16_ARRAY),
    GLOBAL("Int16Array", INT16_ARRAY),
    GLOBAL("Uint32Array", UINT32_ARRAY),
    GLOBAL("Int32Array", INT32_ARRAY),
    GLOBAL("BigUint64Array", BIGUINT64_ARRAY),
    GLOBAL("BigInt64Array", BIGINT64_ARRAY),
    GLOBAL("Uint8ClampedArray", UINT8_CLAMPED_ARRAY),
    GLOBAL("Float16Array", FLOAT16_ARRAY),
    GLOBAL("Float32Array", FLOAT32_ARRAY),
    GLOBAL("Float64Array", FLOAT64_ARRAY),
    GLOBAL("DataView", DATA_VIEW),
    GLOBAL("Map", MAP),
    GLOBAL("BigInt", BIGINT),
    GLOBAL("Set", SET),
    GLOBAL("Iterator", ITERATOR),
    GLOBAL("WeakMap", WEAK_MAP),
    GLOBAL("WeakSet", WEAK_SET),
    GLOBAL("Proxy", PROXY),
    GLOBAL("Reflect", REFLECT),
    GLOBAL("FinalizationRegistry", FINALIZATION_REGISTRY),
    GLOBAL("WeakRef", WEAK_REF),
    GLOBAL("DisposableStack", DISPOSABLE_STACK),
    GLOBAL("AsyncDisposableStack", ASYNC_DISPOSABLE_STACK),
    GLOBAL("decodeURI", DECODE_URI),
    GLOBAL("decodeURIComponent", DECODE_URI_COMPONENT),
    GLOBAL("encodeURI", ENCODE_URI),
    GLOBAL("encodeURIComponent", ENCODE_URI_COMPONENT),
    GLOBAL("escape", ESCAPE),
    GLOBAL("unescape", UNESCAPE),
    GLOBAL("eval", EVAL),
    METHOD("isFinite", 1, global_is_finite),
    METHOD("isNaN", 1, global_is_nan),
    CONSTANT("Infinity", INFINITY),
    CONSTANT("NaN", NAN),
    COMPUTED_PROPERTY("undefined", compute_undefined, ATTR_NONE),
    COMPUTED_PROPERTY("globalThis", compute_global_this, ATTR_HIDDEN),
};

const IntrinsicSpec global_spec = {PROPERTIES(global_properties)};
const IntrinsicSpec eval_spec = {.function = NATIVE("eval", 1, eval_indirect)};
const IntrinsicSpec parse_int_spec = {.function = NATIVE("parseInt", 2, global_parse_int)};
const IntrinsicSpec parse_float_spec = {.function = NATIVE("parseFloat", 1, global_parse_float)};
