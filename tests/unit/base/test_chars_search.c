/* test_chars_search.c: the vectorised search agrees with a plain one, at every alignment and pair of widths. */
#include "../unit.h"
#include "base/chars_search.h"

#include <stdlib.h>
#include <string.h>

static Chars random_text(unsigned *seed, uint16_t *units, uint32_t length) {
    bool is_wide = rand_r(seed) % 2;
    for (uint32_t i = 0; i < length; i++) {
        uint16_t unit = 'a' + rand_r(seed) % 3;
        if (is_wide)
            units[i] = unit + (rand_r(seed) % 8 ? 0 : 0x100);
        else
            ((uint8_t *)units)[i] = unit;
    }
    return (Chars){.utf16 = units, .length = length, .is_wide = is_wide};
}

static void test_search_agrees_with_a_plain_loop(UNUSED void **state) {
    Safepoint idle = {0};
    unsigned seed = 1;
    for (int round = 0; round < 20000; round++) {
        uint16_t text_units[80], needle_units[6];
        Chars text = random_text(&seed, text_units, rand_r(&seed) % 80);
        Chars needle = random_text(&seed, needle_units, rand_r(&seed) % 6);
        uint32_t start = rand_r(&seed) % (text.length + 1);
        int32_t first = SEARCH_NOT_FOUND, last = SEARCH_NOT_FOUND;
        for (uint32_t at = 0; at + needle.length <= text.length; at++) {
            if (!chars_equal(chars_slice(text, at, at + needle.length), needle)) continue;
            if (at >= start && first < 0) first = at;
            if (at <= start) last = at;
        }
        assert_int_equal(chars_find(text, needle, start, &idle), first);
        assert_int_equal(chars_find_last(text, needle, start, &idle), last);
    }
}

static void test_the_linear_search_agrees_on_repetitive_text(UNUSED void **state) {
    Safepoint idle = {0};
    unsigned seed = 2;
    for (int round = 0; round < 50000; round++) {
        uint8_t text[64], needle[12];
        int period = 1 + rand_r(&seed) % 4, length = 1 + rand_r(&seed) % 12, pattern = rand_r(&seed);
        for (int i = 0; i < 64; i++) text[i] = rand_r(&seed) % 12 ? pattern >> i % period & 1 : rand_r(&seed) % 3;
        memcpy(needle, text + rand_r(&seed) % 50, length);
        if (round % 2) needle[rand_r(&seed) % length] ^= 1;
        int from = rand_r(&seed) % (65 - length), step = (int[]){1, -1, 2, -2}[rand_r(&seed) % 4], at = from;
        while (at >= 0 && at + length <= 64 && (at % step != 0 || memcmp(text + at, needle, length) != 0))
            at += step < 0 ? -1 : 1;
        assert_int_equal(linear_search((Units){text, 64, false}, (Units){needle, length, false}, from, step, &idle),
                         at >= 0 && at + length <= 64 ? at : SEARCH_NOT_FOUND);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_search_agrees_with_a_plain_loop),
                                       cmocka_unit_test(test_the_linear_search_agrees_on_repetitive_text)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
