/* parse_number.c: numbers from text of any length. */
#include "vm/value/parse_number.h"

#include "base/number_text.h"
#include "vm/worker/context.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* No point halfway between two doubles has more than 768 significant digits. Later ones only break a tie. */
enum { DECISIVE_DIGITS = 800, SHORT_TEXT = 4096 };

/* Text that is read from left to right. */
typedef struct Reader {
    Chars text;
    uint32_t position;
} Reader;

/* The value is 0.DIGITS times ten to the exponent. */
typedef struct Decimal {
    char digits[DECISIVE_DIGITS + 1];
    uint32_t count;
    int64_t exponent;
} Decimal;

static uint16_t peek(const Reader *reader) {
    return reader->position < reader->text.length ? chars_at(reader->text, reader->position) : 0;
}

static bool accept(Reader *reader, char unit) {
    bool is_there = peek(reader) == unit;
    reader->position += is_there;
    return is_there;
}

/* Returns whether it is a minus. */
static bool accept_sign(Reader *reader) { return !accept(reader, '+') && accept(reader, '-'); }

typedef enum DecimalPart { PART_INTEGER, PART_FRACTION } DecimalPart;

static bool read_significand(Context *cx, Reader *reader, DecimalPart part, Decimal *decimal) {
    for (uint16_t digit; is_ascii_digit(digit = peek(reader)); reader->position++) {
        CHECK_OR(false, context_poll(cx));
        if (decimal->count == 0 && digit == '0') {
            decimal->exponent -= part == PART_FRACTION;
            continue;
        }
        decimal->exponent += part == PART_INTEGER;
        if (decimal->count < DECISIVE_DIGITS || (decimal->count == DECISIVE_DIGITS && digit != '0'))
            decimal->digits[decimal->count++] = (char)digit;
    }
    return true;
}

static bool read_exponent(Context *cx, Reader *reader, Decimal *decimal) {
    Reader rest = *reader;
    if (!accept(&rest, 'e') && !accept(&rest, 'E')) return true;
    bool is_negative = accept_sign(&rest);
    if (!is_ascii_digit(peek(&rest))) return true;
    int64_t magnitude = 0;
    for (uint16_t digit; is_ascii_digit(digit = peek(&rest)); rest.position++) {
        CHECK_OR(false, context_poll(cx));
        if (magnitude < UINT32_MAX) magnitude = magnitude * 10 + (digit - '0'); /* no text is long enough to undo it */
    }
    decimal->exponent += is_negative ? -magnitude : magnitude;
    *reader = rest;
    return true;
}

/* The library cannot be interrupted, so it is given a short literal that rounds to the same double. */
static NOINLINE bool parse_long_decimal_prefix(Context *cx, Chars text, ParsedNumber *out) {
    Reader reader = {text, 0};
    Decimal decimal = {.count = 0};
    bool is_negative = accept_sign(&reader);
    CHECK_OR(false, read_significand(cx, &reader, PART_INTEGER, &decimal));
    if (accept(&reader, '.')) CHECK_OR(false, read_significand(cx, &reader, PART_FRACTION, &decimal));
    CHECK_OR(false, read_exponent(cx, &reader, &decimal));
    char literal[DECISIVE_DIGITS + 32];
    int length =
        snprintf(literal, sizeof literal, "0.%.*se%" PRId64, (int)decimal.count, decimal.digits, decimal.exponent);
    double magnitude = number_text_parse_latin1((const uint8_t *)literal, (uint32_t)length, &out->length);
    *out = (ParsedNumber){is_negative ? -magnitude : magnitude, reader.position};
    return true;
}

ParsedNumber parse_short_decimal_prefix(Chars text) {
    ParsedNumber number;
    number.value = text.is_wide ? number_text_parse_utf16(text.utf16, text.length, &number.length)
                                : number_text_parse_latin1(text.latin1, text.length, &number.length);
    return number;
}

bool parse_decimal_prefix(Context *cx, Chars text, ParsedNumber *out) {
    *out = parse_short_decimal_prefix(chars_slice(text, 0, MIN(text.length, (uint32_t)SHORT_TEXT)));
    /* A literal that is cut just after the "e+" of its exponent seems to end before it. */
    return out->length < SHORT_TEXT - 2 || parse_long_decimal_prefix(cx, text, out);
}

bool parse_digits_prefix(Context *cx, Chars text, unsigned radix, ParsedNumber *out) {
    /* Exact while it fits. After that the low bit stands for any digits that are dropped, which rounds correctly. */
    uint64_t leading = 0;
    uint32_t dropped = 0;
    Reader reader = {text, 0};
    for (unsigned digit; (digit = digit_value(peek(&reader))) < radix; reader.position++) {
        CHECK_OR(false, context_poll(cx));
        if (leading < (uint64_t)1 << 58) {
            leading = leading * radix + digit;
        } else {
            leading |= digit != 0;
            dropped++;
        }
    }
    if (dropped > 0 && radix == 10) return parse_decimal_prefix(cx, chars_slice(text, 0, reader.position), out);
    *out = (ParsedNumber){dropped > 0 ? (double)leading * pow(radix, dropped) : (double)leading, reader.position};
    return true;
}

bool parse_numeric_string(Context *cx, Chars text, double *out) {
    unsigned radix = 10;
    if (text.length > 2 && chars_at(text, 0) == '0') {
        uint16_t letter = chars_at(text, 1) | 0x20;
        radix = letter == 'x' ? 16 : letter == 'o' ? 8 : letter == 'b' ? 2 : 10;
    }
    if (radix != 10) text = chars_slice(text, 2, text.length);
    ParsedNumber number;
    CHECK_OR(false, parse_digits_prefix(cx, text, radix, &number));
    if (radix == 10 && number.length < text.length) CHECK_OR(false, parse_decimal_prefix(cx, text, &number));
    *out = number.length == text.length ? number.value : NAN;
    return true;
}
