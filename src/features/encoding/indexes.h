/* indexes.h: the Encoding Standard's tables, from a pointer to a code point. https://encoding.spec.whatwg.org/#indexes
 * Each is read out of ICU's converters when the process first needs it, corrected where ICU differs, and then shared.
 */
#pragma once

#include "base/common.h"

#include <stdatomic.h>

enum { NO_CODE_POINT = 0 };

typedef struct Index {
    const struct IndexSource *source;
    const char *name; /* ICU's name for its converter */
    uint32_t size;
    _Atomic(uint32_t *) code_points; /* NULL until it is loaded; never freed */
} Index;

extern Index big5_index, euc_kr_index, gb18030_index, gb18030_ranges_index, jis0208_index, jis0212_index;

/* Its pointers count from the byte 0x80. NULL if that is not the name of a single-byte encoding. */
Index *index_of_single_bytes(const char *name);
/* Any thread. It takes a few milliseconds at most. */
typedef enum { INDEX_LOADED, INDEX_NOT_IN_ICU, INDEX_NO_MEMORY } IndexOutcome;
MUST_USE IndexOutcome index_load(Index *index);

/* Of an index that has been loaded. */
static inline uint32_t index_get(const Index *index, uint32_t pointer) {
    return pointer < index->size ? atomic_load_explicit(&index->code_points, memory_order_relaxed)[pointer]
                                 : NO_CODE_POINT;
}
