/* list_format.h: the text that a locale puts around and between the items of a list. */
#pragma once

#include "builtins/intl/parts.h"

#include <unicode/ulistformatter.h>

enum { LIST_SAMPLE_ITEMS = 4, LIST_SAMPLE_SIZE = 256 };

typedef struct ListLiterals {
    UChar sample[LIST_SAMPLE_SIZE];
    Chars before[LIST_SAMPLE_ITEMS + 1]; /* each item of the sample, and its end; these point into `sample` */
    uint32_t count;                      /* of the real list */
} ListLiterals;

/* For a list of `count` items, which is not 0. Some languages choose their "and" by how the last item begins. */
MUST_USE bool list_literals_find(Context *cx, const State *state, UListFormatterType type, Width width, uint32_t count,
                                 Chars last, ListLiterals *out);
/* What comes before the item at `index`, or at the end if that is the count. */
Chars list_literal_before(const ListLiterals *literals, uint32_t index);
/* Joins a list of flat strings. */
Value list_join(Context *cx, const ListLiterals *literals, const Array *items);
/* Appends that literal as a part, unless it is empty. */
MUST_USE bool list_add_literal(Context *cx, Array *parts, const ListLiterals *literals, uint32_t index);
