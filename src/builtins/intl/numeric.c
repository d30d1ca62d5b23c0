/* numeric.c: from a value to an exact number, and from that to ICU's text. */
#include "base/number_text.h"
#include "builtins/intl/numbers.h"
#include "vm/value/bigint.h"

#include <math.h>
#include <stdio.h>
#include <unicode/unum.h>
#include <unicode/ustring.h>

/* ---- Input ---- */

/* A finite double has up to 309 digits before the point, and 100 may be shown after it. */
enum { KEPT_DIGITS = 420 };

/* `text` is a decimal literal of any length, whose value is finite and not 0. Digits that no rounding can show become
 * a single 1, unless they are all 0. */
static const char *shorten_decimal(Context *cx, Chars text) {
    enum { SIZE = KEPT_DIGITS + 32 };
    char *out;
    TRY_OR(NULL, out, bytes_new(cx, SIZE));
    uint32_t at = 0, length = 0, digit_count = 0;
    int64_t exponent = 0, written_exponent = 0;
    bool is_after_point = false, has_lost_digits = false;
    for (; at < text.length && (chars_at(text, at) | 0x20) != 'e'; at++) {
        CHECK_OR(NULL, context_poll(cx));
        uint16_t unit = chars_at(text, at);
        if (unit == '-') out[length++] = '-';
        is_after_point |= unit == '.';
        if (!is_ascii_digit(unit)) continue;
        exponent -= is_after_point;
        if (digit_count == KEPT_DIGITS) {
            exponent++;
            has_lost_digits |= unit != '0';
        } else if (digit_count != 0 || unit != '0') {
            out[length++] = (char)unit;
            digit_count++;
        }
    }
    int sign = at + 1 < text.length && chars_at(text, at + 1) == '-' ? -1 : 1;
    for (; at < text.length; at++) {
        CHECK_OR(NULL, context_poll(cx));
        /* This cannot overflow: the value would not be finite. */
        if (is_ascii_digit(chars_at(text, at))) written_exponent = written_exponent * 10 + (chars_at(text, at) - '0');
    }
    snprintf(out + length, SIZE - length, "%se%lld", has_lost_digits ? "1" : "",
             (long long)(exponent - has_lost_digits + sign * written_exponent));
    return out;
}

static bool numeric_from_bigint(Context *cx, const BigInt *b, Numeric *out) {
    String *digits;
    /* One that is too large for a double must not pass for Infinity. */
    out->number = fmax(-0x1p1000, fmin(bigint_to_double(b), 0x1p1000));
    if (fabs(out->number) < 0x1p53) return true;
    TRY_OR(false, digits, bigint_to_string(cx, b, 10));
    return (out->decimal = string_to_utf8(cx, digits, NULL)) != NULL;
}

bool value_to_intl_numeric(Context *cx, Value v, Numeric *out) {
    out->decimal = NULL;
    if (value_is_object(v)) TRY_OR(false, v, value_to_primitive(cx, v, HINT_NUMBER));
    if (value_is_bigint(v)) return numeric_from_bigint(cx, value_as_bigint(v), out);
    CHECK_OR(false, value_to_number(cx, v, &out->number));
    if (isnan(out->number)) out->number = NAN; /* ICU would show a sign */
    if (!value_is_string(v) || !isfinite(out->number) || out->number == 0) return true;
    Chars text;
    CHECK_OR(false, string_flatten(cx, value_as_string(v)));
    CHECK_OR(false, string_trim_polling(cx, value_as_string(v), &text));
    bool has_radix = text.length > 2 && chars_at(text, 0) == '0' && strchr("box", chars_at(text, 1) | 0x20);
    if (!has_radix) return (out->decimal = shorten_decimal(cx, text)) != NULL;
    TRY_OR(false, v, bigint_parse(cx, text));
    return numeric_from_bigint(cx, value_as_bigint(v), out);
}

bool args_to_numeric_range(Context *cx, Args args, Numeric range[2]) {
    if (value_is_undefined(args_get(args, 0)) || value_is_undefined(args_get(args, 1)))
        return FAIL(false, throw_type_error(cx, "A range needs a start and an end"));
    for (uint32_t i = 0; i < 2; i++) CHECK_OR(false, value_to_intl_numeric(cx, args_get(args, i), &range[i]));
    if (isnan(range[0].number) || isnan(range[1].number))
        return FAIL(false, throw_range_error(cx, "A range cannot start or end at NaN"));
    return true;
}

/* ---- ICU ---- */

static void *open_formatter(UNUSED Context *cx, const char *icu_locale, const char *skeleton, UErrorCode *error) {
    UChar units[SKELETON_SIZE];
    return unumf_openForSkeletonAndLocale(u_uastrcpy(units, skeleton), -1, icu_locale, error);
}

static void *open_range_formatter(UNUSED Context *cx, const char *icu_locale, const char *skeleton, UErrorCode *error) {
    UChar units[SKELETON_SIZE];
    return unumrf_openForSkeletonWithCollapseAndIdentityFallback(
        u_uastrcpy(units, skeleton), -1, UNUM_RANGE_COLLAPSE_AUTO, UNUM_IDENTITY_FALLBACK_APPROXIMATELY, icu_locale,
        NULL, error);
}

static void close_formatter(void *handle) { unumf_close(handle); }
static void close_range_formatter(void *handle) { unumrf_close(handle); }

const HandleType number_formatter_type = {open_formatter, close_formatter, .size = 32 * KIB};
const HandleType number_range_formatter_type = {open_range_formatter, close_range_formatter, .size = 64 * KIB};

/* ICU takes a decimal's precision from its length, so that must be given. */
UFormattedNumber *numeric_format(const UNumberFormatter *formatter, Numeric value, UErrorCode *error) {
    UFormattedNumber *result = unumf_openResult(error);
    if (value.decimal)
        unumf_formatDecimal(formatter, value.decimal, (int32_t)strlen(value.decimal), result, error);
    else
        unumf_formatDouble(formatter, value.number, result, error);
    return result;
}

static const char *decimal_of(Numeric value, NumberText *buffer) {
    if (value.decimal) return value.decimal;
    number_text_shortest(buffer, value.number);
    return value.number == 0 && signbit(value.number) ? "-0" : buffer->text;
}

UFormattedNumberRange *numeric_format_range(const UNumberRangeFormatter *formatter, const Numeric range[2],
                                            UErrorCode *error) {
    UFormattedNumberRange *result = unumrf_openResult(error);
    if (!range[0].decimal && !range[1].decimal) {
        unumrf_formatDoubleRange(formatter, range[0].number, range[1].number, result, error);
        return result;
    }
    NumberText buffers[2];
    const char *start = decimal_of(range[0], &buffers[0]), *end = decimal_of(range[1], &buffers[1]);
    unumrf_formatDecimalRange(formatter, start, (int32_t)strlen(start), end, (int32_t)strlen(end), result, error);
    return result;
}

const char *number_field_name(const void *subject, int32_t category, int32_t field, RangeSource source) {
    const NumberSubject *self = subject;
    double number = self->ends[source == SOURCE_END].number;
    if (category != UFIELD_CATEGORY_NUMBER) return NULL;
    switch (field) {
    case UNUM_INTEGER_FIELD: return isnan(number) ? "nan" : isinf(number) ? "infinity" : "integer";
    case UNUM_FRACTION_FIELD: return "fraction";
    case UNUM_DECIMAL_SEPARATOR_FIELD: return "decimal";
    case UNUM_EXPONENT_SYMBOL_FIELD: return "exponentSeparator";
    case UNUM_EXPONENT_SIGN_FIELD: return "exponentMinusSign";
    case UNUM_EXPONENT_FIELD: return "exponentInteger";
    case UNUM_GROUPING_SEPARATOR_FIELD: return "group";
    case UNUM_CURRENCY_FIELD: return "currency";
    case UNUM_PERCENT_FIELD: return self->percent_is_unit ? "unit" : "percentSign";
    case UNUM_SIGN_FIELD: return signbit(number) && !isnan(number) ? "minusSign" : "plusSign";
    case UNUM_MEASURE_UNIT_FIELD: return "unit";
    case UNUM_COMPACT_FIELD: return "compact";
    case UNUM_APPROXIMATELY_SIGN_FIELD: return "approximatelySign";
    default: return NULL;
    }
}

bool numeric_to_parts(Context *cx, const UNumberFormatter *formatter, const NumberSubject *subject, Parts *out) {
    UErrorCode error = U_ZERO_ERROR;
    UFormattedNumber *result = numeric_format(formatter, subject->ends[0], &error);
    const UFormattedValue *formatted = unumf_resultAsValue(result, &error);
    bool is_done = icu_check(cx, error) && parts_from_formatted(cx, out, formatted, number_field_name, subject);
    unumf_closeResult(result);
    return is_done;
}
