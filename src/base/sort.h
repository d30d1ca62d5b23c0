/* sort.h: qsort() for arrays whose length a script chooses. */
#pragma once

#include "base/safepoint.h"

typedef int SortOrder(const void *a, const void *b);

/* Not stable. If a poll fails, so does this, and the items are left in no particular order. */
MUST_USE bool sort_polling(void *items, size_t count, size_t item_size, SortOrder *order, Safepoint *sp);
