#include "../unit.h"

#include "base/chars.h"

static void equal_text_hashes_alike_in_either_width(UNUSED void **state) {
    uint8_t narrow[13];
    uint16_t wide[13];
    for (uint32_t length = 0; length < COUNT_OF(narrow); length++) {
        assert_int_equal(chars_hash(chars_latin1(narrow, length)), chars_hash(chars_utf16(wide, length)));
        assert_true(chars_equal(chars_latin1(narrow, length), chars_utf16(wide, length)));
        wide[length] = narrow[length] = (uint8_t)(0xF0 - 17 * length);
    }
}

static void a_lone_surrogate_is_its_own_code_point(UNUSED void **state) {
    const uint16_t units[] = {0xD83D, 0xDE00, 0xD83D};
    uint32_t index = 0;
    assert_int_equal(chars_next_code_point(chars_utf16(units, 3), &index), 0x1F600);
    assert_int_equal(chars_next_code_point(chars_utf16(units, 3), &index), 0xD83D);
    assert_int_equal(index, 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_text_hashes_alike_in_either_width),
        cmocka_unit_test(a_lone_surrogate_is_its_own_code_point),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
