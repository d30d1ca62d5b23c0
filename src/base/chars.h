/* chars.h: a view of Latin-1 or UTF-16 code units, the two forms in which all script text is held. */
#pragma once

#include "base/common.h"

typedef struct Chars {
    union {
        const uint8_t *latin1;
        const uint16_t *utf16;
    };
    uint32_t length;
    bool is_wide; /* UTF-16. A wide view may still hold only Latin-1 units. */
} Chars;

static inline Chars chars_latin1(const uint8_t *units, uint32_t length) {
    return (Chars){.latin1 = units, .length = length};
}
static inline Chars chars_utf16(const uint16_t *units, uint32_t length) {
    return (Chars){.utf16 = units, .length = length, .is_wide = true};
}
static inline Chars chars_from_ascii(const char *text) {
    return chars_latin1((const uint8_t *)text, (uint32_t)__builtin_strlen(text));
}
static inline uint16_t chars_at(Chars chars, uint32_t index) {
    ASSERT(index < chars.length);
    return chars.is_wide ? chars.utf16[index] : chars.latin1[index];
}
static inline Chars chars_slice(Chars chars, uint32_t start, uint32_t end) {
    ASSERT(start <= end && end <= chars.length);
    return chars.is_wide ? chars_utf16(chars.utf16 + start, end - start)
                         : chars_latin1(chars.latin1 + start, end - start);
}
static inline size_t chars_byte_size(Chars chars) { return (size_t)chars.length << chars.is_wide; }

static inline bool is_lead_surrogate(uint32_t unit) { return (unit & ~0x3FFu) == 0xD800; }
static inline bool is_trail_surrogate(uint32_t unit) { return (unit & ~0x3FFu) == 0xDC00; }
static inline bool is_surrogate(uint32_t unit) { return (unit & ~0x7FFu) == 0xD800; }
static inline uint32_t surrogates_join(uint32_t lead, uint32_t trail) {
    return 0x10000 + ((lead - 0xD800) << 10) + (trail - 0xDC00);
}
static inline uint16_t lead_surrogate_of(uint32_t code_point) { return 0xD800 + ((code_point - 0x10000) >> 10); }
static inline uint16_t trail_surrogate_of(uint32_t code_point) { return 0xDC00 + (code_point & 0x3FF); }

/* The code point at `*index`, which moves past it. A lone surrogate is returned as it is. */
static inline uint32_t chars_next_code_point(Chars chars, uint32_t *index) {
    uint32_t unit = chars_at(chars, (*index)++);
    if (!is_lead_surrogate(unit) || *index == chars.length || !is_trail_surrogate(chars.utf16[*index])) return unit;
    return surrogates_join(unit, chars.utf16[(*index)++]);
}

static inline bool is_ascii_digit(uint32_t c) { return c - '0' < 10; }
/* 0 to 35 for a digit or an ASCII letter, otherwise 36. */
static inline unsigned digit_value(uint32_t c) {
    if (is_ascii_digit(c)) return c - '0';
    return (c | 0x20) - 'a' < 26 ? (c | 0x20) - 'a' + 10 : 36;
}
static inline bool is_line_terminator(uint32_t c) { return c == '\n' || c == '\r' || c == 0x2028 || c == 0x2029; }
/* ECMAScript's WhiteSpace or LineTerminator. */
bool is_white_space(uint32_t c);

/* Equal text gives an equal hash in either width. Never 0. */
uint32_t chars_hash(Chars chars);
bool chars_equal(Chars a, Chars b);
/* Orders by code unit. */
int chars_compare(Chars a, Chars b);
bool chars_fit_latin1(Chars chars);
void chars_copy_to_utf16(uint16_t *to, Chars chars);
/* Every unit must fit. */
void chars_copy_to_latin1(uint8_t *to, Chars chars);

enum { URL_BYTE_SIZE = 4 };
/* How the path of a file: URL spells one byte of a file's name. Returns `spelling`. */
const char *url_path_byte(uint8_t byte, char spelling[URL_BYTE_SIZE]);
