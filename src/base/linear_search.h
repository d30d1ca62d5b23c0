/* linear_search.h: finds one run of units in another in linear time, whatever they hold. It has some set-up, so the
 * searches of strings and buffers turn to it only once a needle has nearly matched many times. */
#pragma once

#include "base/safepoint.h"

enum { SEARCH_NOT_FOUND = -1, SEARCH_STOPPED = -2 /* a poll failed */ };

/* Bytes, or 16-bit units. Unlike Chars, it may be as long as a buffer. */
typedef struct Units {
    const void *data;
    int64_t length;
    bool is_wide;
} Units;

/* Tells a search that compares the whole needle at each likely place when that has stopped paying. */
typedef struct NearMisses {
    uint64_t count;
} NearMisses;

/* Notes one, after the search has moved `distance` places in all. Returns whether it is time for linear_search(). */
static inline bool near_misses_are_costly(NearMisses *misses, uint64_t needle_length, uint64_t distance) {
    enum { UNITS_PER_PLACE = 32 /* about what a comparison reads in the time of one linear step */, ALLOWED = 8 };
    return ++misses->count * needle_length > UNITS_PER_PLACE * distance + ALLOWED * needle_length;
}

/* The first match at a multiple of `step`, going from `from` in the direction of its sign. The needle is not empty, and
 * would fit in the text at `from`. */
int64_t linear_search(Units text, Units needle, int64_t from, int32_t step, Safepoint *sp);
