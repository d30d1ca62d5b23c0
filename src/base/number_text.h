/* number_text.h: exact conversions between doubles and decimal text, by double-conversion. */
#pragma once

#include "base/common.h"

enum { NUMBER_TEXT_SIZE = 176 };

/* ASCII with a terminating NUL, spelled as the Number method of the same name spells it. */
typedef struct NumberText {
    char text[NUMBER_TEXT_SIZE];
    uint32_t length;
} NumberText;

void number_text_shortest(NumberText *out, double number);
/* The magnitude is below 1e21, and `digits` is at most 100. */
void number_text_fixed(NumberText *out, double number, int digits);
/* `digits` is at most 100, or -1 for as many as are needed. */
void number_text_exponential(NumberText *out, double number, int digits);
/* `digits` is from 1 to 100. */
void number_text_precision(NumberText *out, double number, int digits);

/* Reads the longest prefix that is a signed decimal literal or Infinity. With none, `*used` is 0. */
double number_text_parse_latin1(const uint8_t *text, uint32_t length, uint32_t *used);
double number_text_parse_utf16(const uint16_t *text, uint32_t length, uint32_t *used);
