/* char_set.h: sets of code points, and the sets of strings that the v flag adds to them. A zeroed set is empty. */
#pragma once

#include "base/vec.h"
#include "regexp/build.h"

#define MAX_CODE_POINT 0x10FFFFu

typedef struct CharRange {
    uint32_t first, last;
} CharRange;

/* Normal form is sorted, with gaps between ranges. Adding may leave it; the other operations restore it. */
typedef VEC(CharRange) CharSet;

void char_set_add(RegExpBuild *build, CharSet *set, uint32_t first, uint32_t last);
void char_set_add_all(RegExpBuild *build, CharSet *set, const CharSet *other);
void char_set_normalize(RegExpBuild *build, CharSet *set);
void char_set_invert(RegExpBuild *build, CharSet *set);

/* The ranges are in normal form. */
static inline bool char_ranges_contain(const CharRange *ranges, size_t count, uint32_t c) {
    while (count) {
        size_t half = count / 2;
        if (c < ranges[half].first) {
            count = half;
        } else if (c > ranges[half].last) {
            ranges += half + 1;
            count -= half + 1;
        } else {
            return true;
        }
    }
    return false;
}

typedef VEC(uint32_t) CodePoints;

typedef struct ClassSet {
    CharSet chars;
    VEC(CodePoints) strings;  /* none has exactly one code point */
    bool may_contain_strings; /* by its syntax, whatever `strings` holds */
} ClassSet;

/* Also orders the strings, longest first, and drops repeats. */
void class_set_normalize(RegExpBuild *build, ClassSet *set);
void class_set_unite(RegExpBuild *build, ClassSet *set, const ClassSet *other);
/* These two use up `other`. */
void class_set_intersect(RegExpBuild *build, ClassSet *set, ClassSet *other);
void class_set_subtract(RegExpBuild *build, ClassSet *set, ClassSet *other);
