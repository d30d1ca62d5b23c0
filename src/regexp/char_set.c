/* char_set.c: the algebra of character classes. */
#include "regexp/char_set.h"

#include "base/sort.h"

#include <stdlib.h>

enum { MERGE_THRESHOLD = 2048 };

void char_set_add(RegExpBuild *build, CharSet *set, uint32_t first, uint32_t last) {
    /* A class may repeat itself for as long as the pattern is. Merging before each growth keeps the set small. */
    if (set->count == set->capacity && set->count >= MERGE_THRESHOLD) {
        char_set_normalize(build, set);
        if (set->count > set->capacity / 2) set->capacity = set->count; /* or it would soon be merged again */
    }
    BUILD_PUSH(build, set, (CharRange){first, last});
}

void char_set_add_all(RegExpBuild *build, CharSet *set, const CharSet *other) {
    for (size_t i = 0; i < other->count; i++) BUILD_PUSH(build, set, other->items[i]);
}

static int compare_ranges(const void *a, const void *b) {
    return (int)((const CharRange *)a)->first - (int)((const CharRange *)b)->first;
}

static bool build_sort(RegExpBuild *build, void *items, size_t count, size_t item_size, SortOrder *order) {
    if (build->status == REGEXP_OK && !sort_polling(items, count, item_size, order, build->sp))
        build_fail(build, REGEXP_STOPPED, NULL);
    return build->status == REGEXP_OK;
}

void char_set_normalize(RegExpBuild *build, CharSet *set) {
    size_t sorted = 1;
    while (sorted < set->count && set->items[sorted - 1].last + 1 < set->items[sorted].first) sorted++;
    if (sorted >= set->count) return;
    if (!build_sort(build, set->items, set->count, sizeof(CharRange), compare_ranges)) return;
    CharRange *kept = set->items;
    for (size_t i = 1; i < set->count; i++) {
        if (set->items[i].first <= kept->last + 1)
            kept->last = MAX(kept->last, set->items[i].last);
        else
            *++kept = set->items[i];
    }
    set->count = kept - set->items + 1;
}

void char_set_invert(RegExpBuild *build, CharSet *set) {
    char_set_normalize(build, set);
    CharSet gaps = {0};
    uint32_t next = 0;
    for (size_t i = 0; i < set->count; i++) {
        if (set->items[i].first > next) char_set_add(build, &gaps, next, set->items[i].first - 1);
        next = set->items[i].last + 1;
    }
    if (next <= MAX_CODE_POINT) char_set_add(build, &gaps, next, MAX_CODE_POINT);
    *set = gaps;
}

static int compare_strings(const void *left, const void *right) {
    const CodePoints *a = left, *b = right;
    if (a->count != b->count) return a->count > b->count ? -1 : 1;
    return a->count ? memcmp(a->items, b->items, a->count * sizeof *a->items) : 0;
}

void class_set_normalize(RegExpBuild *build, ClassSet *set) {
    char_set_normalize(build, &set->chars);
    if (set->strings.count < 2) return;
    CodePoints *kept = set->strings.items;
    if (!build_sort(build, kept, set->strings.count, sizeof *kept, compare_strings)) return;
    for (size_t i = 1; i < set->strings.count; i++)
        if (compare_strings(kept, &set->strings.items[i]) != 0) *++kept = set->strings.items[i];
    set->strings.count = kept - set->strings.items + 1;
}

void class_set_unite(RegExpBuild *build, ClassSet *set, const ClassSet *other) {
    char_set_add_all(build, &set->chars, &other->chars);
    for (size_t i = 0; i < other->strings.count; i++) BUILD_PUSH(build, &set->strings, other->strings.items[i]);
    set->may_contain_strings |= other->may_contain_strings;
}

static void filter_strings(RegExpBuild *build, ClassSet *set, ClassSet *other, bool keep_shared) {
    class_set_normalize(build, other);
    size_t kept = 0;
    for (size_t i = 0; i < set->strings.count && build_continues(build); i++) {
        bool is_shared = other->strings.count && bsearch(&set->strings.items[i], other->strings.items,
                                                         other->strings.count, sizeof(CodePoints), compare_strings);
        if (is_shared == keep_shared) set->strings.items[kept++] = set->strings.items[i];
    }
    set->strings.count = kept;
}

static void remove_chars(RegExpBuild *build, CharSet *set, const CharSet *unwanted) {
    char_set_invert(build, set);
    char_set_add_all(build, set, unwanted);
    char_set_invert(build, set);
}

void class_set_intersect(RegExpBuild *build, ClassSet *set, ClassSet *other) {
    char_set_invert(build, &other->chars);
    remove_chars(build, &set->chars, &other->chars);
    filter_strings(build, set, other, true);
    set->may_contain_strings &= other->may_contain_strings;
}

void class_set_subtract(RegExpBuild *build, ClassSet *set, ClassSet *other) {
    remove_chars(build, &set->chars, &other->chars);
    filter_strings(build, set, other, false);
}
