/* number.c: Number. https://tc39.es/ecma262/#sec-number-objects */
#include "builtins/number.h"

#include "base/number_text.h"
#include "builtins/intl/intl.h"
#include "vm/value/bigint.h"

#include <float.h>
#include <math.h>

/* Number(value): https://tc39.es/ecma262/#sec-number-constructor-number-value */
static Value number_construct(Context *cx, Args args) {
    Value n = value_from_int(0);
    if (args.count > 0) TRY(n, value_to_numeric(cx, args.values[0]));
    if (value_is_bigint(n)) n = value_from_number(bigint_to_double(value_as_bigint(n)));
    if (value_is_undefined(args_new_target(args))) return n;
    Object *prototype;
    TRY(prototype, prototype_from_constructor(cx, args_new_target(args), INTRINSIC_NUMBER_PROTOTYPE));
    return value_from_object(object_wrap_primitive(cx, n, prototype));
}

typedef enum { TEST_FINITE, TEST_INTEGER, TEST_NAN, TEST_SAFE_INTEGER } NumberTest;

static Value number_test(UNUSED Context *cx, Args args) {
    if (!value_is_number(args_get(args, 0))) return VALUE_FALSE;
    double number = value_as_number(args.values[0]);
    switch ((NumberTest)args_variant(args)) {
    case TEST_FINITE: return value_from_bool(isfinite(number));
    case TEST_INTEGER: return value_from_bool(isfinite(number) && trunc(number) == number);
    case TEST_NAN: return value_from_bool(isnan(number));
    case TEST_SAFE_INTEGER: return value_from_bool(fabs(number) <= MAX_SAFE_INTEGER && trunc(number) == number);
    }
    UNREACHABLE();
}

static Value number_value_of(Context *cx, Args args) { return this_primitive(cx, args, KIND_NUMBER_OBJECT); }

static bool this_number(Context *cx, Args args, double *number) {
    Value v;
    TRY_OR(false, v, number_value_of(cx, args));
    *number = value_as_number(v);
    return true;
}

static Value shortest_text(Context *cx, double number) { return value_from_string(string_from_number(cx, number)); }

/* Number.prototype.toExponential(fractionDigits): https://tc39.es/ecma262/#sec-number.prototype.toexponential */
static Value number_to_exponential(Context *cx, Args args) {
    double number, digits;
    CHECK(this_number(cx, args, &number));
    CHECK(value_to_integer(cx, args_get(args, 0), &digits));
    if (!isfinite(number)) return shortest_text(cx, number);
    if (digits < 0 || digits > 100) return throw_range_error(cx, "toExponential() argument must be between 0 and 100");
    NumberText text;
    number_text_exponential(&text, number, value_is_undefined(args_get(args, 0)) ? -1 : (int)digits);
    return value_from_string(string_from_ascii(cx, text.text));
}

/* Number.prototype.toFixed(fractionDigits): https://tc39.es/ecma262/#sec-number.prototype.tofixed */
static Value number_to_fixed(Context *cx, Args args) {
    double number, digits;
    CHECK(this_number(cx, args, &number));
    CHECK(value_to_integer(cx, args_get(args, 0), &digits));
    if (digits < 0 || digits > 100) return throw_range_error(cx, "toFixed() digits argument must be between 0 and 100");
    if (!(fabs(number) < 1e21)) return shortest_text(cx, number);
    NumberText text;
    number_text_fixed(&text, number, (int)digits);
    return value_from_string(string_from_ascii(cx, text.text));
}

/* Number.prototype.toPrecision(precision): https://tc39.es/ecma262/#sec-number.prototype.toprecision */
static Value number_to_precision(Context *cx, Args args) {
    double number, digits;
    CHECK(this_number(cx, args, &number));
    CHECK(value_to_integer(cx, args_get(args, 0), &digits));
    if (value_is_undefined(args_get(args, 0)) || !isfinite(number)) return shortest_text(cx, number);
    if (digits < 1 || digits > 100) return throw_range_error(cx, "toPrecision() argument must be between 1 and 100");
    NumberText text;
    number_text_precision(&text, number, (int)digits);
    return value_from_string(string_from_ascii(cx, text.text));
}

static Value number_to_locale_string(Context *cx, Args args) {
    Value number;
    TRY(number, this_primitive(cx, args, KIND_NUMBER_OBJECT));
    return intl_format_number(cx, number, args);
}

bool value_to_radix(Context *cx, Value v, unsigned *radix) {
    double number = 10;
    if (!value_is_undefined(v)) CHECK_OR(false, value_to_integer(cx, v, &number));
    if (number < 2 || number > 36)
        return FAIL(false, throw_range_error(cx, "toString() radix argument must be between 2 and 36"));
    *radix = (unsigned)number;
    return true;
}

static const char digit_names[] = "0123456789abcdefghijklmnopqrstuvwxyz";

/* Writes digits of `fraction` until they tell it from the doubles that lie `gap` away, and returns how many. */
static uint32_t write_fraction(uint8_t *digits, double fraction, double gap, unsigned radix) {
    double tolerance = fmax(gap / 2, DBL_TRUE_MIN);
    uint32_t count = 0;
    while (fraction >= tolerance) {
        fraction *= radix;
        tolerance *= radix;
        uint8_t digit = (uint8_t)fraction;
        fraction -= digit;
        digits[count++] = digit;
        bool next_is_nearer = fraction > 0.5 || (fraction == 0.5 && digit % 2);
        if (next_is_nearer && fraction + tolerance > 1) {
            /* A carry into the whole part would need a number within half a gap of a whole one. */
            while (count > 1 && digits[count - 1] + 1u == radix) count--;
            if (digits[count - 1] + 1u < radix) digits[count - 1]++;
            break;
        }
    }
    for (uint32_t i = 0; i < count; i++) digits[i] = (uint8_t)digit_names[digits[i]];
    return count;
}

static String *number_in_radix(Context *cx, double number, unsigned radix) {
    enum { WHOLE_MAX = 65, FRACTION_MAX = 1080 };
    double magnitude = fabs(number);
    if (magnitude >= 0x1p64) return bigint_to_string(cx, bigint_from_double(cx, number), radix);
    uint8_t text[WHOLE_MAX + 1 + FRACTION_MAX], *point = text + WHOLE_MAX, *start = point;
    uint64_t whole = (uint64_t)magnitude;
    double fraction = magnitude - (double)whole;
    do {
        *--start = (uint8_t)digit_names[whole % radix];
        whole /= radix;
    } while (whole != 0);
    if (number < 0) *--start = '-';
    uint32_t length = (uint32_t)(point - start);
    if (fraction != 0) {
        *point = '.';
        length += 1 + write_fraction(point + 1, fraction, nextafter(magnitude, INFINITY) - magnitude, radix);
    }
    return string_from_chars(cx, chars_latin1(start, length));
}

/* Number.prototype.toString(radix): https://tc39.es/ecma262/#sec-number.prototype.tostring */
static Value number_to_string(Context *cx, Args args) {
    double number;
    unsigned radix;
    CHECK(this_number(cx, args, &number));
    CHECK(value_to_radix(cx, args_get(args, 0), &radix));
    return radix == 10 || !isfinite(number) ? shortest_text(cx, number)
                                            : result_from_string(number_in_radix(cx, number, radix));
}

static const PropertySpec number_statics[] = {
    PROTOTYPE_PROPERTY(INTRINSIC_NUMBER_PROTOTYPE),
    METHOD("isFinite", 1, number_test, .variant = TEST_FINITE, .shortcut = SHORTCUT_QUIET),
    METHOD("isInteger", 1, number_test, .variant = TEST_INTEGER, .shortcut = SHORTCUT_QUIET),
    METHOD("isNaN", 1, number_test, .variant = TEST_NAN, .shortcut = SHORTCUT_QUIET),
    METHOD("isSafeInteger", 1, number_test, .variant = TEST_SAFE_INTEGER, .shortcut = SHORTCUT_QUIET),
    INTRINSIC_PROPERTY("parseFloat", INTRINSIC_PARSE_FLOAT, ATTR_HIDDEN),
    INTRINSIC_PROPERTY("parseInt", INTRINSIC_PARSE_INT, ATTR_HIDDEN),
    CONSTANT("MAX_VALUE", DBL_MAX),
    CONSTANT("MIN_VALUE", DBL_TRUE_MIN),
    CONSTANT("NaN", NAN),
    CONSTANT("NEGATIVE_INFINITY", -INFINITY),
    CONSTANT("POSITIVE_INFINITY", INFINITY),
    CONSTANT("MAX_SAFE_INTEGER", MAX_SAFE_INTEGER),
    CONSTANT("MIN_SAFE_INTEGER", -MAX_SAFE_INTEGER),
    CONSTANT("EPSILON", DBL_EPSILON),
};

static const PropertySpec number_methods[] = {
    CONSTRUCTOR_PROPERTY(INTRINSIC_NUMBER),
    METHOD("toExponential", 1, number_to_exponential),
    METHOD("toFixed", 1, number_to_fixed, .shortcut = SHORTCUT_QUIET_PRIMITIVES),
    METHOD("toPrecision", 1, number_to_precision),
    METHOD("toString", 1, number_to_string, .shortcut = SHORTCUT_QUIET_PRIMITIVES),
    METHOD("valueOf", 0, number_value_of),
    METHOD("toLocaleString", 0, number_to_locale_string),
};

const IntrinsicSpec number_constructor_spec = {CONSTRUCTOR("Number", 1, number_construct), PROPERTIES(number_statics)};
const IntrinsicSpec number_prototype_spec = {.kind = KIND_NUMBER_OBJECT, PROPERTIES(number_methods)};
