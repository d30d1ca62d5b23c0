/* string.h: immutable Latin-1 and UTF-16 strings.
 *
 * A string holds its own text, points into another cell's (a slice, or a flattened rope), or is a rope: two strings
 * whose concatenation has not been needed yet. All but a rope are flat. A flat string's text never moves. */
#pragma once

#include "base/chars.h"
#include "vm/worker/context.h"

enum { STRING_MAX_LENGTH = (1 << 29) - 24 };

typedef enum {
    STRING_WIDE = 1 << 0,
    STRING_ATOM = 1 << 1,  /* the worker's one string with this text that may be a property key */
    STRING_INDEX = 1 << 2, /* an atom that spells an array index */
} StringFlag;

struct String {
    _Alignas(CELL_ALIGNMENT) Cell cell; /* count is the length */
    const uint8_t *text;                /* NULL in a rope */
    union {
        struct {
            uint32_t hash;       /* 0 until needed */
            uint8_t own_text[4]; /* continues past the end */
            Cell *owner;         /* KIND_LINKED_STRING: what holds the text */
        };
        struct {
            String *left, *right;
        };
    };
};

static inline uint32_t string_length(const String *s) { return s->cell.count; }
static inline bool string_is_wide(const String *s) { return s->cell.flags & STRING_WIDE; }
static inline bool string_is_atom(const String *s) { return s->cell.flags & STRING_ATOM; }
static inline bool string_is_flat(const String *s) { return s->text != NULL; }

/* The text of a flat string. The view keeps it alive. */
static inline Chars string_chars(const String *s) {
    ASSERT(string_is_flat(s));
    return (Chars){.latin1 = s->text, .length = string_length(s), .is_wide = string_is_wide(s)};
}

String *string_flatten_rope(Context *cx, String *rope);
/* Makes `s` flat in place, and returns it. */
static inline String *string_flatten(Context *cx, String *s) {
    return LIKELY(string_is_flat(s)) ? s : string_flatten_rope(cx, s);
}

/* These give flat strings. They fail only on text longer than a few hundred units. */
String *string_from_chars(Context *cx, Chars chars); /* as narrow as it can be */
String *string_from_ascii(Context *cx, const char *text);
String *string_from_utf8(Context *cx, const char *bytes, size_t size); /* U+FFFD for what is ill-formed */
String *string_from_unit(Context *cx, uint16_t unit);
String *string_from_code_point(Context *cx, uint32_t code_point);
String *string_from_int(Context *cx, int64_t number);
String *string_from_number(Context *cx, double number);
/* The caller fills `*text`, with bytes or 16-bit units, before anything else sees the string. RangeError if too long.
 */
String *string_new(Context *cx, uint64_t length, bool is_wide, uint8_t **text);
/* `s` is flat. The result may be a copy. */
String *string_slice(Context *cx, String *s, uint32_t start, uint32_t end);
/* May give a rope. */
String *string_concat(Context *cx, String *a, String *b);

/* Orders by code unit. */
MUST_USE bool string_compare(Context *cx, String *a, String *b, int *order);
Maybe string_equal(Context *cx, String *a, String *b);
/* `s` is flat. */
static inline uint32_t string_hash(String *s) {
    if (UNLIKELY(s->hash == 0)) s->hash = chars_hash(string_chars(s));
    return s->hash;
}
static inline bool string_equals_ascii(const String *s, const char *text) {
    return chars_equal(string_chars(s), chars_from_ascii(text));
}

/* Lone surrogates count, and are written, as U+FFFD. */
size_t chars_utf8_size(Chars chars);
/* Writes as many whole characters as fit. Returns the bytes written, and in `*units_read`, if not NULL, the units. */
size_t chars_to_utf8(Chars chars, char *out, size_t capacity, uint32_t *units_read);
/* NUL-terminated, in memory from bytes_new(). `size` may be NULL. */
char *string_to_utf8(Context *cx, String *s, size_t *size);

/* Collects text on the heap, so it needs no cleanup. Start with {.cx = cx}. An append that fails (too long, no memory)
 * makes later ones do nothing and builder_finish() fail, so only a loop, or code about to run script, need check. */
typedef struct StringBuilder {
    Context *cx;
    uint8_t *text;
    uint32_t length, capacity;
    bool is_wide, has_failed;
} StringBuilder;

/* Makes room for `extra` more units, wide ones if `wide`. */
bool builder_reserve(StringBuilder *builder, uint64_t extra, bool wide);
bool builder_append_chars(StringBuilder *builder, Chars chars);
bool builder_append_string(StringBuilder *builder, String *s);
bool builder_append_code_point(StringBuilder *builder, uint32_t code_point);
static inline bool builder_append_ascii(StringBuilder *builder, const char *text) {
    return builder_append_chars(builder, chars_from_ascii(text));
}
static inline bool builder_append_unit(StringBuilder *builder, uint16_t unit) {
    if (UNLIKELY(builder->length == builder->capacity || (unit > 0xFF && !builder->is_wide)) &&
        !builder_reserve(builder, 1, unit > 0xFF))
        return false;
    if (builder->is_wide)
        ((uint16_t *)builder->text)[builder->length++] = unit;
    else
        builder->text[builder->length++] = (uint8_t)unit;
    return true;
}
/* Appends by a format as throw_type_error() takes it. */
bool builder_format(StringBuilder *builder, const char *format, ...);
/* Gives a flat string. */
String *builder_finish(StringBuilder *builder);
