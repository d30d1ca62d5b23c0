/* char_set.c: the algebra of character classes. */
#include "regexp/char_set.h"

#include <stdlib.h>

void char_set_add(RegExpBuild *build, CharSet *set, uint32_t first, uint32_t last) {
    BUILD_PUSH(build, set, (CharRange){first, last});
}

void char_set_add_all(RegExpBuild *build, CharSet *set, const CharSet *other) {
    for (size_t i = 0; i < other->count; i++) BUILD_PUSH(build, set, other->items[i]);
}

static int compare_ranges(const void *a, const void *b) {
    return (int)((const CharRange *)a)->first - (int)((const CharRange *)b)->first;
}

void char_set_normalize(CharSet *set) {
    size_t sorted = 1;
    while (sorted < set->count && set->items[sorted - 1].last + 1 < set->items[sorted].first) sorted++;
    if (sorted >= set->count) return;
    qsort(set->items, set->count, sizeof(CharRange), compare_ranges);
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
    char_set_normalize(set);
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

void class_set_normalize(ClassSet *set) {
    char_set_normalize(&set->chars);
    if (set->strings.count < 2) return;
    CodePoints *kept = set->strings.items;
    qsort(kept, set->strings.count, sizeof *kept, compare_strings);
    for (size_t i = 1; i < set->strings.count; i++)
        if (compare_strings(kept, &set->strings.items[i]) != 0) *++kept = set->strings.items[i];
    set->strings.count = kept - set->strings.items + 1;
}

void class_set_unite(RegExpBuild *build, ClassSet *set, const ClassSet *other) {
    char_set_add_all(build, &set->chars, &other->chars);
    for (size_t i = 0; i < other->strings.count; i++) BUILD_PUSH(build, &set->strings, other->strings.items[i]);
    set->may_contain_strings |= other->may_contain_strings;
}

static void filter_strings(ClassSet *set, ClassSet *other, bool keep_shared) {
    class_set_normalize(other);
    size_t kept = 0;
    for (size_t i = 0; i < set->strings.count; i++) {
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
    filter_strings(set, other, true);
    set->may_contain_strings &= other->may_contain_strings;
}

void class_set_subtract(RegExpBuild *build, ClassSet *set, ClassSet *other) {
    remove_chars(build, &set->chars, &other->chars);
    filter_strings(set, other, false);
}
