/* linear_search.c: Crochemore and Perrin's two-way search, which needs no memory.
 *
 * The needle is cut in two at its greatest suffix. At each place the right part is compared first, and a mismatch there
 * moves on by as much as had matched. Only then is the left part compared, after which it moves on by the needle's
 * period. A search backwards reads both the text and the needle in reverse. */
#include "base/linear_search.h"

typedef struct Reader {
    Units units;
    int64_t origin, direction;
} Reader;

static inline uint16_t read_unit(const Reader *reader, int64_t index) {
    int64_t at = reader->origin + index * reader->direction;
    return reader->units.is_wide ? ((const uint16_t *)reader->units.data)[at]
                                 : ((const uint8_t *)reader->units.data)[at];
}

typedef struct Cut {
    int64_t left_length, period; /* the period is the right part's */
} Cut;

/* Finds the greatest suffix, by the order of units if `sign` is 1 and by its reverse if -1. */
static bool cut_at_greatest_suffix(const Reader *needle, int sign, Cut *cut, Safepoint *sp) {
    *cut = (Cut){0, 1};
    for (int64_t rival = 1, matched = 0; rival + matched < needle->units.length;) {
        int order = sign * (read_unit(needle, rival + matched) - read_unit(needle, cut->left_length + matched));
        if (order < 0) {
            rival += matched + 1;
            matched = 0;
            cut->period = rival - cut->left_length;
        } else if (order > 0) {
            *cut = (Cut){rival++, 1};
            matched = 0;
        } else if (++matched == cut->period) {
            rival += matched;
            matched = 0;
        }
        if (!safepoint_poll(sp)) return false;
    }
    return true;
}

/* The first index from `from` to `to` at which `a`, less `shift` units, differs from `b`; or `to`, or SEARCH_STOPPED.
 */
static int64_t first_difference(const Reader *a, int64_t shift, const Reader *b, int64_t from, int64_t to,
                                Safepoint *sp) {
    for (; from < to; from++) {
        if (!safepoint_poll(sp)) return SEARCH_STOPPED;
        if (read_unit(a, shift + from) != read_unit(b, from)) return from;
    }
    return to;
}

int64_t linear_search(Units text, Units needle, int64_t from, int32_t step, Safepoint *sp) {
    int64_t length = needle.length, direction = step < 0 ? -1 : 1, lead = step < 0 ? length - 1 : 0;
    ASSERT(length > 0 && from >= 0 && from + length <= text.length);
    Reader hay = {text, from + lead, direction}, wanted = {needle, lead, direction};
    Cut cut, other;
    if (!cut_at_greatest_suffix(&wanted, 1, &cut, sp) || !cut_at_greatest_suffix(&wanted, -1, &other, sp))
        return SEARCH_STOPPED;
    if (other.left_length > cut.left_length) cut = other;
    int64_t repeated = first_difference(&wanted, cut.period, &wanted, 0, cut.left_length, sp);
    if (repeated == SEARCH_STOPPED) return SEARCH_STOPPED;
    bool is_periodic = repeated == cut.left_length;
    if (!is_periodic) cut.period = MAX(cut.left_length, length - cut.left_length) + 1;

    int64_t known = 0; /* how much of the needle's start is already known to match at this place */
    for (int64_t place = 0, last = step < 0 ? from : text.length - length - from; place <= last;) {
        int64_t right = first_difference(&hay, place, &wanted, MAX(cut.left_length, known), length, sp);
        if (right == SEARCH_STOPPED) return SEARCH_STOPPED;
        if (right < length) {
            place += right - cut.left_length + 1;
            known = 0;
            continue;
        }
        int64_t left = first_difference(&hay, place, &wanted, known, cut.left_length, sp),
                at = from + place * direction;
        if (left == SEARCH_STOPPED) return SEARCH_STOPPED;
        if (left == cut.left_length && at % step == 0) return at;
        place += cut.period;
        known = is_periodic ? length - cut.period : 0;
    }
    return SEARCH_NOT_FOUND;
}
