/* text.h: the bytes that URLs are parsed from. Text is first made UTF-8, and is then held in Latin-1 views.
 *
 * These functions poll. Once one has failed, `cx->unwind` says so and the rest give up early with some harmless result,
 * so a parser need only check url_has_failed() before it reports its own. */
#pragma once

#include "vm/value/string.h"

typedef struct ByteSet {
    uint64_t words[4];
} ByteSet;

#define BYTE_BIT(c) ((uint64_t)1 << ((c)&63))
/* From the BYTE_BITs of the members below 64, and of those from 64 to 127. */
#define ASCII_SET(low, high) ((ByteSet){{low, high, 0, 0}})

static inline bool byte_set_has(const ByteSet *set, uint8_t c) { return (set->words[c >> 6] >> (c & 63)) & 1; }

/* https://url.spec.whatwg.org/#percent-encoded-bytes. lib/internal/web/url/percent.js has the same order. */
typedef enum {
    ESCAPE_CONTROL,
    ESCAPE_FRAGMENT,
    ESCAPE_QUERY,
    ESCAPE_SPECIAL_QUERY,
    ESCAPE_PATH,
    ESCAPE_USERINFO,
    ESCAPE_FORM, /* which also writes a space as "+" */
    ESCAPE_SET_COUNT,
} EscapeSet;

extern const ByteSet url_escape_sets[ESCAPE_SET_COUNT];

#define NO_TEXT chars_from_ascii("")

static inline bool url_has_failed(const Context *cx) { return cx->unwind != UNWIND_NONE; }
/* For loops. */
static inline bool url_goes_on(Context *cx) { return !url_has_failed(cx) && context_poll(cx); }

static inline Chars text_from(Chars text, uint32_t start) { return chars_slice(text, start, text.length); }
static inline Chars text_until(Chars text, uint32_t end) { return chars_slice(text, 0, end); }
/* -1 past the end. */
static inline int text_peek(Chars text, uint32_t index) { return index < text.length ? text.latin1[index] : -1; }
static inline bool text_is(Chars text, const char *ascii) {
    return text.length == strlen(ascii) && memcmp(text.latin1, ascii, text.length) == 0;
}
/* What a builder of bytes holds so far. */
static inline Chars text_built(const StringBuilder *builder) {
    return builder->length ? chars_latin1(builder->text, builder->length) : NO_TEXT;
}

/* As UTF-8. */
Chars text_of_string(Context *cx, String *s);
/* The same, without tabs and line breaks. */
Chars text_of_input(Context *cx, String *s);
/* The index of the first member, or else the length. */
uint32_t text_find_any(Context *cx, Chars text, const ByteSet *set);
uint32_t text_find(Context *cx, Chars text, uint8_t byte);
/* The index after the last such byte, or else 0. */
uint32_t text_after_last(Context *cx, Chars text, uint8_t byte);
/* These give `text` itself if they would not change it. */
Chars text_lower(Context *cx, Chars text);
Chars text_escape(Context *cx, Chars text, EscapeSet set);
Chars text_unescape(Context *cx, Chars text, bool plus_is_space);
void text_append_escaped(StringBuilder *builder, Chars text, EscapeSet set);
