/* parse_number.h: numbers from text of any length, with polls. */
#pragma once

#include "vm/value/string.h"

/* A number, and how many units spell it. With no number, `length` is 0. */
typedef struct ParsedNumber {
    double value;
    uint32_t length;
} ParsedNumber;

/* The digits that `text` begins with. Correctly rounded if `radix` is ten or a power of two. */
MUST_USE bool parse_digits_prefix(Context *cx, Chars text, unsigned radix, ParsedNumber *out);
/* The signed decimal literal or Infinity that `text` begins with. */
MUST_USE bool parse_decimal_prefix(Context *cx, Chars text, ParsedNumber *out);
/* The same without polls, for a text of at most a few thousand units. */
ParsedNumber parse_short_decimal_prefix(Chars text);
/* StringToNumber, of a text that has been trimmed. */
MUST_USE bool parse_numeric_string(Context *cx, Chars text, double *out);
