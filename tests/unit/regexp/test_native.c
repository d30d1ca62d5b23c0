/* test_native.c: machine code for patterns agrees with the interpreter, keeps its limits, and gives way to it. */
#include "../unit.h"

#include "base/fault.h"
#include "base/thread.h"
#include "machine/code_memory.h"
#include "regexp/regexp.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_REGISTERS = 512, MAX_SUBJECT = 6000 };
#if defined(MAYFLY_ASAN) || defined(MAYFLY_TSAN) /* to save time */
enum { PATTERN_COUNT = 400 };
#else
enum { PATTERN_COUNT = 3000 };
#endif

static Safepoint idle;
static unsigned seed = 1;

static unsigned below(unsigned count) { return (unsigned)rand_r(&seed) % count; }
#define ONE_OF(...) ((const char *[]){__VA_ARGS__}[below(COUNT_OF(((const char *[]){__VA_ARGS__})))])

typedef struct Pattern {
    char text[1 << 16];
    size_t length;
} Pattern;

static void add(Pattern *pattern, const char *text) {
    pattern->length +=
        (size_t)snprintf(pattern->text + pattern->length, sizeof pattern->text - pattern->length, "%s", text);
    assert_true(pattern->length < sizeof pattern->text);
}

static void add_choice(Pattern *pattern, unsigned depth);

static void add_term(Pattern *pattern, unsigned depth) {
    switch (below(depth < 3 ? 14 : 9)) {
    case 0: add(pattern, ONE_OF("^", "$", "\\b", "\\B")); return;
    case 1:
        add(pattern, ONE_OF("ab", "abc", "aa", "ba", "k", "\\xe9", "\\u4e00a", "\\ud83d\\ude00", "\\ud83d", "\\ude00"));
        break;
    case 2:
    case 3: add(pattern, ONE_OF("a", "a", "b", "c", " ", "\\n", "1")); break;
    case 4:
    case 5:
        add(pattern, ONE_OF(".", "\\w", "\\W", "\\s", "\\S", "\\d", "[ab]", "[^a]", "[a-c]", "[ac]", "[^]", "[]"));
        break;
    case 6:
        add(pattern, ONE_OF("\\p{Lu}", "\\P{Ll}", "[\\xe0-\\u4e00]", "[^\\u4e00]", "[a\\u4e00]", "[\\u0100-\\uffff]"));
        break;
    case 7: add(pattern, ONE_OF("a", "b", "[^b\\n]", "[\\ud800-\\udbff]", "[a\\ud83d\\ude00]")); break;
    case 8: add(pattern, ONE_OF("a", "b", "c", "\\1", "\\2")); break;
    case 9:
        add(pattern, ONE_OF("(?=", "(?!", "(?<=", "(?<!"));
        add_choice(pattern, depth + 1);
        add(pattern, ")");
        return;
    default:
        add(pattern, ONE_OF("(", "(", "(?:", "(?:", "(?i:"));
        add_choice(pattern, depth + 1);
        add(pattern, ")");
    }
    if (below(5) >= 2) return;
    add(pattern,
        ONE_OF("*", "*", "+", "+", "?", "?", "{2}", "{0,2}", "{1,3}", "{2,}", "{5}", "{5,}", "{5,9}", "{0,2000}"));
    if (below(4) == 0) add(pattern, "?");
}

static void add_choice(Pattern *pattern, unsigned depth) {
    bool is_word_list = below(40) == 0; /* long enough for a trie */
    unsigned alternatives = is_word_list ? 40 : below(2) ? 1 : 1 + below(depth < 2 ? 5 : 2);
    for (unsigned i = 0; i < alternatives; i++) {
        if (i > 0) add(pattern, "|");
        for (unsigned n = is_word_list ? 1 + below(3) : 0; n > 0; n--) add(pattern, ONE_OF("a", "b", "c", "\\u4e00"));
        for (unsigned n = is_word_list ? below(8) == 0 : below(4) + (depth == 0); n > 0; n--) add_term(pattern, depth);
    }
}

static Chars some_subject(void) {
    static const uint16_t alphabet[] = {'a', 'a', 'a',  'b',    'b',    'c',    ' ',   '\n',   '1',
                                        'A', 'k', 0xE9, 0x4E00, 0x212A, 0x2028, 0x100, 0xD83D, 0xDE00};
    static uint16_t wide[MAX_SUBJECT];
    static uint8_t narrow[MAX_SUBJECT];
    bool is_wide = below(2);
    unsigned letters = below(2) ? 6 : is_wide ? COUNT_OF(alphabet) : 12, length = 0;
    for (unsigned parts = below(below(4) ? 10 : 40); parts > 0; parts--) {
        uint16_t unit = alphabet[below(letters)];
        unsigned repeats = below(8) ? 1 : below(60) ? below(24) : 1100;
        for (; repeats > 0 && length + 2 <= MAX_SUBJECT; repeats--) {
            wide[length++] = unit;
            if (unit == 0xD83D && below(4)) wide[length++] = 0xDE00;
        }
    }
    /* It ends where its array does, so that ASan or a wrong result shows a read beyond it. */
    if (is_wide) return chars_utf16(memmove(wide + MAX_SUBJECT - length, wide, 2 * length), length);
    chars_copy_to_latin1(narrow + MAX_SUBJECT - length, chars_utf16(wide, length));
    return chars_latin1(narrow + MAX_SUBJECT - length, length);
}

/* NULL for a syntax error. */
static RegExpProgram *compile(const char *pattern, const char *letters) {
    RegExpFlags flags;
    RegExpProgram *program;
    const char *message;
    assert_true(regexp_parse_flags(chars_from_ascii(letters), &flags));
    return regexp_compile(chars_from_ascii(pattern), flags, &idle, &program, &message) == REGEXP_OK ? program : NULL;
}

static unsigned polls_left;
static bool serve_until_spent(UNUSED Safepoint *sp) { return --polls_left > 0; }
static Safepoint busy = {.pending = INTERRUPT_SLICE, .serve = serve_until_spent};

static void seeded_patterns_match_as_they_do_when_interpreted(UNUSED void **state) {
    const char *wanted = getenv("REGEXP_PATTERNS");
    unsigned count = wanted ? (unsigned)atoi(wanted) : PATTERN_COUNT, matches = 0, natives = 0;
    RegExpTier *tier = regexp_tier_new(MIB, true);
    for (unsigned done = 0; done < count;) {
        static Pattern pattern;
        pattern.length = 0;
        add_choice(&pattern, 0);
        const char *flags = ONE_OF("", "", "i", "m", "s", "u", "u", "iu", "msv");
        RegExpProgram *program = compile(pattern.text, flags);
        if (!program) continue;
        for (int run = 0; run < 24 && regexp_register_count(program) <= MAX_REGISTERS; run++) {
            Chars subject = some_subject();
            uint32_t start = below(3) ? 0 : below(subject.length + 1);
            bool is_sticky = below(5) == 0;
            int32_t expected[MAX_REGISTERS], spans[MAX_REGISTERS];
            polls_left = 20000;
            RegExpStatus status = regexp_match(program, subject, start, is_sticky, expected, &busy, NULL);
            if (status == REGEXP_STOPPED) continue; /* it takes exponential time */
            polls_left = UINT32_MAX;
            memset(spans, 1, sizeof spans);
            size_t size = status == REGEXP_OK ? 2 * regexp_group_count(program) * sizeof(int32_t) : 0;
            if (regexp_match(program, subject, start, is_sticky, spans, run % 2 ? &busy : &idle, tier) != status ||
                memcmp(spans, expected, size) != 0)
                fail_msg("pattern %u, subject %d: /%s/%s", done, run, pattern.text, flags);
            matches += status == REGEXP_OK;
        }
        natives += regexp_is_native(program, false) && regexp_is_native(program, true);
        regexp_program_release(program);
        done++;
    }
    assert_true(matches > 8 * count && natives > count / 10 * 9);
    regexp_tier_release(tier);
    assert_int_equal(code_memory_bytes_in_use(), 0);
}

static RegExpStatus search(const RegExpProgram *program, Chars subject, Safepoint *sp, RegExpTier *tier) {
    int32_t registers[MAX_REGISTERS];
    return regexp_match(program, subject, 0, false, registers, sp, tier);
}

static RegExpStatus search_natively(const char *pattern, Chars subject, Safepoint *sp) {
    RegExpTier *tier = regexp_tier_new(MIB, true);
    RegExpProgram *program = compile(pattern, "");
    RegExpStatus status = search(program, subject, sp, tier);
    assert_true(regexp_is_native(program, false));
    regexp_tier_release(tier); /* before its programs, as a runtime may be freed before its templates */
    regexp_program_release(program);
    return status;
}

static Chars many_as(uint32_t length) {
    static uint8_t text[4 << 20];
    memset(text, 'a', length);
    return chars_latin1(text, length);
}

static void every_kind_of_long_search_polls(UNUSED void **state) {
    static const char *const patterns[] = {
        "^(a+)+b",
        "[b-z]",
        "b",
        "^\\w*b",
        "^[^b]*b",
        "^a*?b",
        "^(?:aa)*b",
        "\\Bb|\\b\\B",
        "(?<=^.*)b",
        "^(a{999999})\\1b",
        "^(?:a|a.{0})(?:a|a.{0})(?:a|a.{0})(?:a|a.{0})(?:a|a.{0})(?:a|a.{0})b",
    };
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        polls_left = 30;
        if (search_natively(patterns[i], many_as(4 << 20), &busy) != REGEXP_STOPPED) fail_msg("%s", patterns[i]);
    }
}

static ptrdiff_t charged, charge_limit;

static bool charge(UNUSED Safepoint *sp, ptrdiff_t size) {
    if (charged + size > charge_limit) return false;
    charged += size;
    return true;
}

static void the_backtrack_stack_is_charged_and_limited(UNUSED void **state) {
    Safepoint counting = {.charge = charge};
    charge_limit = MIB;
    assert_int_equal(search_natively("(.)*", many_as(1000), &counting), REGEXP_OK);
    assert_int_equal(search_natively("(.)*", many_as(1 << 20), &counting), REGEXP_NO_MEMORY);
    assert_int_equal(charged, 0);
    assert_int_equal(search_natively("(.)*", many_as(4 << 20), &idle), REGEXP_TOO_COMPLEX);
}

static void only_a_hot_program_gets_code(UNUSED void **state) {
    RegExpTier *tier = regexp_tier_new(MIB, false);
    RegExpProgram *often = compile("a+b", ""), *once = compile("a+b", ""), *never = compile("a+b", "");
    for (int i = 0; i < 2000; i++) {
        assert_int_equal(search(often, chars_from_ascii("xaab"), &idle, tier), REGEXP_OK);
        assert_int_equal(search(never, chars_from_ascii("xaab"), &idle, NULL), REGEXP_OK);
        if (i == 100) assert_false(regexp_is_native(often, false));
    }
    assert_int_equal(search(once, many_as(1 << 20), &idle, tier), REGEXP_NO_MATCH);
    assert_true(regexp_is_native(often, false) && regexp_is_native(once, false));
    assert_false(regexp_is_native(often, true) || regexp_is_native(never, false));
    regexp_program_release(often);
    regexp_program_release(once);
    regexp_program_release(never);
    regexp_tier_release(tier);
}

/* Returns whether it got code. */
static bool expect_a_match(const char *pattern, size_t code_limit, unsigned failing_allocation) {
    RegExpTier *tier = regexp_tier_new(code_limit, true);
    RegExpProgram *program = compile(pattern, "");
    if (failing_allocation) fault_arm(FAULT_MALLOC, failing_allocation);
    assert_int_equal(search(program, many_as(10000), &idle, tier), REGEXP_OK);
    fault_disarm(FAULT_MALLOC);
    bool is_native = regexp_is_native(program, false);
    regexp_program_release(program);
    regexp_tier_release(tier);
    assert_int_equal(code_memory_bytes_in_use(), 0);
    return is_native;
}

static void whatever_is_refused_is_interpreted(UNUSED void **state) {
    static Pattern pattern;
    assert_false(expect_a_match("a+", 64, 0));
    for (int i = 0; i < 3000; i++) add(&pattern, "\\w");
    assert_false(expect_a_match(pattern.text, MIB, 0));

    pattern.length = 0;
    add(&pattern, "(?:(?=\\w)(a)|ab){2}(?:a");
    for (const char *letter = "bcdefghijklmnopqrstuvwxyz"; *letter; letter++)
        add(&pattern, (char[]){'|', *letter, 'x', '|', *letter, 'y', 0});
    add(&pattern, ")");
    unsigned nth = 1;
    while (!expect_a_match(pattern.text, MIB, nth)) assert_true(++nth < 1000);
    assert_true(nth > 10);
}

typedef struct Searcher {
    Thread thread;
    const RegExpProgram *program;
    RegExpTier *tier;
    unsigned matches;
} Searcher;

static void search_often(Thread *self) {
    Searcher *searcher = CONTAINER_OF(self, Searcher, thread);
    for (int i = 0; i < 5000; i++)
        searcher->matches +=
            search(searcher->program, chars_from_ascii("to a_1@b"), &idle, searcher->tier) == REGEXP_OK;
}

static void threads_share_one_translation(UNUSED void **state) {
    RegExpTier *tier = regexp_tier_new(MIB, false);
    RegExpProgram *program = compile("\\w+@\\w", "");
    Searcher searchers[3];
    for (int i = 0; i < 3; i++) {
        searchers[i] = (Searcher){.program = program, .tier = tier};
        assert_true(thread_start(&searchers[i].thread, "searcher", THREAD_INTERNAL, search_often));
    }
    for (int i = 0; i < 3; i++) {
        thread_join(&searchers[i].thread);
        assert_int_equal(searchers[i].matches, 5000);
    }
    assert_true(regexp_is_native(program, false));
    regexp_program_release(program);
    regexp_tier_release(tier);
    assert_int_equal(code_memory_bytes_in_use(), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(seeded_patterns_match_as_they_do_when_interpreted),
        cmocka_unit_test(every_kind_of_long_search_polls),
        cmocka_unit_test(the_backtrack_stack_is_charged_and_limited),
        cmocka_unit_test(only_a_hot_program_gets_code),
        cmocka_unit_test(whatever_is_refused_is_interpreted),
        cmocka_unit_test(threads_share_one_translation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
