/* chunked_text.h: lets ICU's break iterators read a text of any length, with a poll before each chunk of it. */
#pragma once

#include "base/chars.h"
#include "vm/worker/context.h"

#include <unicode/ubrk.h>

typedef struct ChunkedText {
    Context *cx;
    Chars chars;
} ChunkedText;

/* As ubrk_setText(). `text` must last while the iterator is used. If a poll fails, ICU finishes quickly with an answer
 * that means nothing, so check `cx->unwind` after each of its calls. */
void chunked_text_give(const ChunkedText *text, UBreakIterator *iterator, UErrorCode *error);
