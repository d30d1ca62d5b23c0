/* text_buffer.h: text with room to grow, shared by the strings that point into it. Text below `used` never changes, so
 * whoever ends at `used` may append in place: that makes `s += x` with a read between amortised linear. In a
 * StringBuilder's, `used` is 0 and no string ends there. */
#pragma once

#include "vm/value/string.h"

typedef struct TextBuffer {
    Cell cell;               /* KIND_BYTES, with small set to 1 */
    uint32_t used, capacity; /* in bytes */
    uint8_t text[];
} TextBuffer;

TextBuffer *text_buffer_new(Context *cx, size_t capacity);
/* Gives back all but `capacity` bytes, if that can be done in place. */
bool text_buffer_try_truncate(Context *cx, TextBuffer *buffer, size_t capacity);
/* A string whose text lies in `owner`. */
String *string_new_linked(Context *cx, Cell *owner, Chars chars);
/* Copies units in pieces, polling between them. */
MUST_USE bool text_copy(Context *cx, uint8_t *to, bool to_wide, Chars chars);
COLD Value throw_string_too_long(Context *cx);
