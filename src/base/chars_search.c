/* chars_search.c: substring search that tests the needle's first and last units at a vector of positions at a time,
 * and compares the rest only where both fit. It needs no set-up, which suits the short needles that scripts use. If
 * those comparisons add up, it hands over to linear_search(). */
#include "base/chars_search.h"

#include <string.h>

enum { CHUNK = 1 << 16 }; /* positions between polls */

typedef uint8_t NarrowLanes __attribute__((vector_size(16)));
typedef uint16_t WideLanes __attribute__((vector_size(16)));

/* The first of a vector of positions from `at` that has both units, or the number of lanes. */
static ALWAYS_INLINE uint32_t first_hit(Chars text, bool is_wide, uint32_t at, uint32_t reach, uint16_t first,
                                        uint16_t last) {
    WideLanes heads, tails, hits;
    memcpy(&heads, text.latin1 + ((size_t)at << is_wide), sizeof heads);
    memcpy(&tails, text.latin1 + ((size_t)(at + reach) << is_wide), sizeof tails);
    if (is_wide)
        hits = (WideLanes)((heads == first) & (tails == last));
    else
        hits = (WideLanes)(((NarrowLanes)heads == (uint8_t)first) & ((NarrowLanes)tails == (uint8_t)last));
    uint64_t halves[2];
    memcpy(halves, &hits, sizeof halves);
    if (LIKELY(!(halves[0] | halves[1]))) return 16 >> is_wide;
    return (halves[0] ? __builtin_ctzll(halves[0]) : 64 + __builtin_ctzll(halves[1])) >> (3 + is_wide);
}

static COLD int32_t find_linearly(Chars text, Chars needle, uint32_t from, int32_t step, Safepoint *sp) {
    return (int32_t)linear_search((Units){text.latin1, text.length, text.is_wide},
                                  (Units){needle.latin1, needle.length, needle.is_wide}, from, step, sp);
}

typedef struct Progress {
    uint32_t start;
    NearMisses misses;
    bool is_complete; /* the rest of the text has been searched too, not only a chunk */
} Progress;

static ALWAYS_INLINE int32_t find_between(Chars text, bool is_wide, Chars needle, uint32_t at, uint32_t end,
                                          Progress *progress, Safepoint *sp) {
    uint32_t reach = needle.length - 1, lanes = 16 >> is_wide;
    uint16_t first = chars_at(needle, 0), last = chars_at(needle, reach);
    text.is_wide = is_wide;
    for (; at < end; at++) {
        for (uint32_t hit = lanes; hit == lanes && at + lanes < end; at += hit)
            hit = first_hit(text, is_wide, at, reach, first, last);
        if (chars_at(text, at) != first || chars_at(text, at + reach) != last) continue;
        if (reach < 2 || chars_equal(chars_slice(text, at, at + needle.length), needle)) return at;
        progress->is_complete = near_misses_are_costly(&progress->misses, needle.length, at - progress->start);
        if (progress->is_complete) return find_linearly(text, needle, at, 1, sp);
        if (!safepoint_poll(sp)) return SEARCH_STOPPED;
    }
    return SEARCH_NOT_FOUND;
}

static int32_t find_in_chunk(Chars text, Chars needle, uint32_t at, uint32_t end, Progress *progress, Safepoint *sp) {
    if (text.is_wide) return find_between(text, true, needle, at, end, progress, sp);
    if (needle.length > 1 || needle.is_wide) return find_between(text, false, needle, at, end, progress, sp);
    const uint8_t *found = memchr(text.latin1 + at, needle.latin1[0], end - at);
    return found ? found - text.latin1 : SEARCH_NOT_FOUND;
}

int32_t chars_find(Chars text, Chars needle, uint32_t start, Safepoint *sp) {
    if (needle.length == 0) return start;
    if (needle.length > text.length) return SEARCH_NOT_FOUND;
    Progress progress = {.start = start};
    for (uint32_t end = text.length - needle.length + 1; start < end; start += CHUNK) {
        int32_t found = find_in_chunk(text, needle, start, MIN(end, start + CHUNK), &progress, sp);
        if (found != SEARCH_NOT_FOUND || progress.is_complete) return found;
        if (!safepoint_poll(sp)) return SEARCH_STOPPED;
    }
    return SEARCH_NOT_FOUND;
}

int32_t chars_find_last(Chars text, Chars needle, uint32_t start, Safepoint *sp) {
    if (needle.length > text.length) return SEARCH_NOT_FOUND;
    int32_t at = MIN(start, text.length - needle.length);
    if (needle.length == 0) return at;
    NearMisses misses = {0};
    uint16_t first = chars_at(needle, 0);
    for (int32_t from = at; at >= 0; at--) {
        if (chars_at(text, at) == first) {
            if (chars_equal(chars_slice(text, at, at + needle.length), needle)) return at;
            if (near_misses_are_costly(&misses, needle.length, from - at))
                return find_linearly(text, needle, at, -1, sp);
        }
        if (!safepoint_poll(sp)) return SEARCH_STOPPED;
    }
    return SEARCH_NOT_FOUND;
}
