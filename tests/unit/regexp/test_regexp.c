/* test_regexp.c: matching, syntax errors, limits, interruption and the cache. */
#include "../unit.h"
#include "regexp/regexp.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static Safepoint idle;

static Chars wide(const uint16_t *text) {
    uint32_t length = 0;
    while (text[length]) length++;
    return chars_utf16(text, length);
}

static RegExpFlags flags_of(const char *letters) {
    RegExpFlags flags;
    assert_true(regexp_parse_flags(chars_from_ascii(letters), &flags));
    return flags;
}

/* Writes the span of each group, or nothing if there is no match. */
static RegExpStatus match(Chars pattern, const char *letters, Chars subject, Safepoint *sp, char spans[128]) {
    RegExpProgram *program;
    const char *message;
    assert_int_equal(regexp_compile(pattern, flags_of(letters), &idle, &program, &message), REGEXP_OK);
    int32_t registers[32];
    assert_true(regexp_register_count(program) <= COUNT_OF(registers));
    RegExpStatus status = regexp_match(program, subject, 0, strchr(letters, 'y'), registers, sp, NULL);
    *spans = '\0';
    for (uint32_t i = 0; status == REGEXP_OK && i < regexp_group_count(program); i++)
        spans += sprintf(spans, "(%d,%d)", registers[2 * i], registers[2 * i + 1]);
    regexp_program_release(program);
    return status;
}

static void test_matches_in_both_widths(UNUSED void **state) {
    static const struct {
        const uint16_t *pattern;
        const char *flags;
        const uint16_t *subject;
        const char *spans;
    } cases[] = {
        {u"needle", "", u"a long haystack that needs a needle in it, and then some more", "(29,35)"},
        {u"b", "y", u"ab", ""},
        {u"(a|ab)(c|bcd)", "", u"abcd", "(0,4)(0,1)(1,4)"},
        {u"(?:(a)|(b))*", "", u"ab", "(0,2)(-1,-1)(1,2)"},
        {u"(a*)*", "", u"b", "(0,0)(-1,-1)"},
        {u"(a*)+", "", u"b", "(0,0)(0,0)"},
        {u"(?:ab){2,3}?c", "", u"ababababc", "(2,9)"},
        {u"<.*?>", "", u"<a><b>", "(0,3)"},
        {u"\\w+@", "", u"one two@", "(4,8)"},
        {u"\\d{2}$", "", u"12345", "(3,5)"},
        {u"^b$", "m", u"a\nb\nc", "(2,3)"},
        {u"(?=(a+))a*b\\1", "", u"baaabac", "(3,6)(3,4)"},
        {u"(?<=(\\d+)(\\d+))$", "", u"1053", "(4,4)(0,1)(1,4)"},
        {u"(?<!a)b", "", u"abb", "(2,3)"},
        {u"(?:(?<x>a)|(?<x>b))\\k<x>", "", u"abb", "(1,3)(-1,-1)(1,2)"},
        {u"a(?i:b)c", "", u"ABc aBc", "(4,7)"},
        {u"k", "i", u"\u212A", ""},
        {u"k", "iu", u"\u212A", "(0,1)"},
        {u"\u0178", "i", u"\u00FF", "(0,1)"},
        {u"^.$", "u", u"\U0001F600", "(0,2)"},
        {u"\\ude00", "u", u"\U0001F600", ""},
        {u"\\p{Script=Greek}+", "u", u"a\u03B1\u03B2", "(1,3)"},
        {u"[\\p{L}--[a-c]]", "v", u"abcd", "(3,4)"},
        {u"[\\q{ab|abc}a]", "v", u"abc", "(0,3)"},
        {u"\\p{RGI_Emoji}", "v", u"\U0001F1E7\U0001F1EA", "(0,4)"},
        {u"\\8\\101{\\c", "", u"8A{\\c", "(0,5)"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char spans[128];
        uint8_t narrow[128];
        Chars subject = wide(cases[i].subject);
        match(wide(cases[i].pattern), cases[i].flags, subject, &idle, spans);
        assert_string_equal(spans, cases[i].spans);
        if (!chars_fit_latin1(subject)) continue;
        chars_copy_to_latin1(narrow, subject);
        match(wide(cases[i].pattern), cases[i].flags, chars_latin1(narrow, subject.length), &idle, spans);
        assert_string_equal(spans, cases[i].spans);
    }
}

static void test_reports_syntax_errors(UNUSED void **state) {
    static const char *const cases[][3] = {
        {"a**", "", "Nothing to repeat"},
        {"(a", "", "Unterminated group"},
        {"[b-a]", "", "Range out of order in character class"},
        {"(?<a>.)(?<a>.)", "", "Duplicate capture group name"},
        {"\\k<a>", "u", "Invalid named capture referenced"},
        {"\\p{letter}", "u", "Invalid property name"},
        {"[^\\q{ab}]", "v", "Negated character class may contain strings"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *message;
        assert_int_equal(regexp_check(chars_from_ascii(cases[i][0]), flags_of(cases[i][1]), &idle, &message),
                         REGEXP_SYNTAX_ERROR);
        assert_string_equal(message, cases[i][2]);
    }
    RegExpFlags flags;
    assert_false(regexp_parse_flags(chars_from_ascii("uv"), &flags));
    assert_false(regexp_parse_flags(chars_from_ascii("gg"), &flags));
}

static void test_refuses_deep_nesting_and_deep_backtracking(UNUSED void **state) {
    uint32_t length = 4 << 20;
    uint8_t *text = memset(malloc(length), '[', length);
    Safepoint shallow = {.stack_limit = (uintptr_t)__builtin_frame_address(0) - 64 * KIB};
    const char *message;
    char spans[128];
    assert_int_equal(regexp_check(chars_latin1(text, length), REGEXP_UNICODE_SETS, &shallow, &message),
                     REGEXP_TOO_COMPLEX);
    assert_int_equal(match(wide(u"(.)*"), "", chars_latin1(text, length), &idle, spans), REGEXP_TOO_COMPLEX);
    assert_int_equal(match(wide(u"(.*)"), "", chars_latin1(text, length), &idle, spans), REGEXP_OK);
    free(text);
}

static unsigned polls_left;
static bool serve_until_spent(UNUSED Safepoint *sp) { return --polls_left > 0; }

static void test_a_catastrophic_match_can_be_stopped(UNUSED void **state) {
    Safepoint busy = {.pending = INTERRUPT_SLICE, .serve = serve_until_spent};
    char spans[128];
    polls_left = 10000;
    Chars subject = chars_from_ascii("aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!");
    assert_int_equal(match(wide(u"^(a+)+$"), "", subject, &busy, spans), REGEXP_STOPPED);
}

static RegExpProgram *cached(RegExpCache *cache, const char *pattern, const char *letters) {
    RegExpProgram *program;
    const char *message;
    assert_int_equal(
        regexp_cache_compile(cache, chars_from_ascii(pattern), flags_of(letters), &idle, &program, &message),
        REGEXP_OK);
    return program;
}

static void test_the_cache_shares_and_evicts(UNUSED void **state) {
    RegExpCache *cache = regexp_cache_new();
    RegExpProgram *programs[4] = {cached(cache, "a+", "")};
    programs[1] = cached(cache, "a+", "g");
    programs[2] = cached(cache, "a+", "i");
    for (int i = 0; i < 5000; i++) {
        char pattern[16];
        sprintf(pattern, "%d", i);
        regexp_program_release(cached(cache, pattern, ""));
    }
    programs[3] = cached(cache, "a+", "");
    regexp_cache_free(cache);
    assert_ptr_equal(programs[0], programs[1]);
    assert_ptr_not_equal(programs[0], programs[2]);
    assert_ptr_not_equal(programs[0], programs[3]);
    for (size_t i = 0; i < COUNT_OF(programs); i++) regexp_program_release(programs[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_matches_in_both_widths),
        cmocka_unit_test(test_reports_syntax_errors),
        cmocka_unit_test(test_refuses_deep_nesting_and_deep_backtracking),
        cmocka_unit_test(test_a_catastrophic_match_can_be_stopped),
        cmocka_unit_test(test_the_cache_shares_and_evicts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
