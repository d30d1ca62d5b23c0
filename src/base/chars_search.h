/* chars_search.h: finds one text in another, of either width. */
#pragma once

#include "base/chars.h"
#include "base/linear_search.h"

/* The lowest index from `start` on, which is at most the text's length. */
int32_t chars_find(Chars text, Chars needle, uint32_t start, Safepoint *sp);
/* The highest index up to `start`. */
int32_t chars_find_last(Chars text, Chars needle, uint32_t start, Safepoint *sp);
