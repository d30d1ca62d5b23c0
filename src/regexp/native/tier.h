/* tier.h: when a program gets machine code. */
#pragma once

#include "regexp/matcher.h"

/* Searches from `start`, which is at most Matcher.last_start. */
typedef RegExpStatus NativeSearch(Matcher *matcher, int32_t start);

/* Returns the machine code if there is some, or if this search is worth making it for. */
NativeSearch *tier_consider(const RegExpProgram *program, bool is_wide, RegExpTier *tier, uint32_t units_to_search);
/* Counts a search that was interpreted. `work` is in units of what it takes to pass over one character. */
void tier_note_search(const RegExpProgram *program, bool is_wide, uint32_t work);
void tier_free_code(RegExpProgram *program);
