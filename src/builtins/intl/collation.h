/* collation.h: puts two texts in order. */
#pragma once

#include "vm/value/string.h"

#include <unicode/ucol.h>

/* By the root collation, with no options. Returns false if it takes ICU to tell. */
bool collate_ascii(Chars a, Chars b, int *order);
/* -1, 0 or 1. Polls, and charges the worker for ICU's working memory. */
Value collate(Context *cx, const UCollator *handle, Chars a, Chars b);
