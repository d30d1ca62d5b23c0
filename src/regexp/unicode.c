/* unicode.c: case equivalence and character properties, from ICU. ASCII patterns never reach ICU. */
#include "regexp/unicode.h"

#include <pthread.h>
#include <stdlib.h>
#include <unicode/uchar.h>
#include <unicode/uscript.h>
#include <unicode/uset.h>
#include <unicode/ustring.h>

uint32_t unicode_canonicalize(uint32_t c, CaseMode mode) {
    if (mode == CASE_EXACT) return c;
    if (mode == CASE_FOLD)
        return c < 0x80 ? c + (c - 'A' < 26 ? 0x20 : 0) : (uint32_t)u_foldCase(c, U_FOLD_CASE_DEFAULT);
    if (c < 0x80) return c - (c - 'a' < 26 ? 0x20 : 0);
    if (c > 0xFFFF || (uint32_t)u_toupper(c) == c) return c;
    UChar unit = c, upper[4];
    UErrorCode error = U_ZERO_ERROR;
    return u_strToUpper(upper, COUNT_OF(upper), &unit, 1, "", &error) == 1 && upper[0] >= 0x80 ? upper[0] : c;
}

typedef struct CasePair {
    uint32_t variant, canonical;
} CasePair;

/* Every character that is not its own canonical form. Unicode has about 1,500, all in its first two planes. */
typedef struct CaseTable {
    size_t count;
    CasePair pairs[4096]; /* in order of canonical form */
} CaseTable;

/* Written once, under case_tables_once. */
static CaseTable upper_table, fold_table;
static pthread_once_t case_tables_once = PTHREAD_ONCE_INIT;

static int compare_pairs(const void *a, const void *b) {
    return (int)((const CasePair *)a)->canonical - (int)((const CasePair *)b)->canonical;
}

static void fill_case_table(CaseTable *table, CaseMode mode, uint32_t end) {
    for (uint32_t c = 0; c < end; c++) {
        uint32_t canonical = unicode_canonicalize(c, mode);
        if (canonical == c) continue;
        if (table->count == COUNT_OF(table->pairs)) PANIC("ICU has more case pairs than the table holds");
        table->pairs[table->count].variant = c;
        table->pairs[table->count++].canonical = canonical;
    }
    qsort(table->pairs, table->count, sizeof(CasePair), compare_pairs);
}

static void fill_case_tables(void) {
    fill_case_table(&upper_table, CASE_UPPER, 0x10000);
    fill_case_table(&fold_table, CASE_FOLD, 0x20000);
}

static void close_ascii(RegExpBuild *build, CharSet *set, CaseMode mode) {
    for (size_t i = 0, count = set->count; i < count; i++) {
        for (uint32_t a = 'A'; a <= 'a'; a += 0x20) {
            uint32_t first = MAX(set->items[i].first, a), last = MIN(set->items[i].last, a + 25);
            if (first <= last) char_set_add(build, set, first ^ 0x20, last ^ 0x20);
        }
    }
    char_set_normalize(build, set);
    if (mode != CASE_FOLD) return;
    if (char_ranges_contain(set->items, set->count, 's')) char_set_add(build, set, LONG_S, LONG_S);
    if (char_ranges_contain(set->items, set->count, 'k')) char_set_add(build, set, KELVIN_SIGN, KELVIN_SIGN);
}

/* Each letter of a literal comes here, so this must not scan the table. */
static void close_character(RegExpBuild *build, CharSet *set, const CaseTable *table, uint32_t canonical) {
    size_t low = 0, high = table->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (table->pairs[middle].canonical < canonical)
            low = middle + 1;
        else
            high = middle;
    }
    char_set_add(build, set, canonical, canonical);
    for (; low < table->count && table->pairs[low].canonical == canonical; low++)
        char_set_add(build, set, table->pairs[low].variant, table->pairs[low].variant);
    char_set_normalize(build, set);
}

void unicode_close_over_case(RegExpBuild *build, CharSet *set, CaseMode mode) {
    char_set_normalize(build, set);
    if (mode == CASE_EXACT || set->count == 0) return;
    if (set->items[set->count - 1].last < 0x80) {
        close_ascii(build, set, mode);
        return;
    }
    pthread_once(&case_tables_once, fill_case_tables);
    const CaseTable *table = mode == CASE_FOLD ? &fold_table : &upper_table;
    if (set->count == 1 && set->items[0].first == set->items[0].last) {
        close_character(build, set, table, unicode_canonicalize(set->items[0].first, mode));
        return;
    }
    for (int pass = 0; pass < 2; pass++) { /* first the canonical forms, then all their variants */
        size_t count = set->count;
        for (size_t i = 0; i < table->count; i++) {
            uint32_t from = pass ? table->pairs[i].canonical : table->pairs[i].variant;
            uint32_t to = pass ? table->pairs[i].variant : table->pairs[i].canonical;
            if (char_ranges_contain(set->items, count, from) && !char_ranges_contain(set->items, count, to))
                char_set_add(build, set, to, to);
        }
        char_set_normalize(build, set);
    }
}

bool unicode_is_name_start(uint32_t c) {
    if (c < 0x80) return (c | 0x20) - 'a' < 26 || c == '$' || c == '_';
    return u_hasBinaryProperty(c, UCHAR_ID_START);
}

bool unicode_is_name_part(uint32_t c) {
    if (c < 0x80) return unicode_is_name_start(c) || is_ascii_digit(c);
    return c == 0x200C || c == 0x200D || u_hasBinaryProperty(c, UCHAR_ID_CONTINUE);
}

/* https://tc39.es/ecma262/#table-binary-unicode-properties */
static const UProperty binary_properties[] = {UCHAR_ASCII_HEX_DIGIT,
                                              UCHAR_ALPHABETIC,
                                              UCHAR_BIDI_CONTROL,
                                              UCHAR_BIDI_MIRRORED,
                                              UCHAR_CASE_IGNORABLE,
                                              UCHAR_CASED,
                                              UCHAR_CHANGES_WHEN_CASEFOLDED,
                                              UCHAR_CHANGES_WHEN_CASEMAPPED,
                                              UCHAR_CHANGES_WHEN_LOWERCASED,
                                              UCHAR_CHANGES_WHEN_NFKC_CASEFOLDED,
                                              UCHAR_CHANGES_WHEN_TITLECASED,
                                              UCHAR_CHANGES_WHEN_UPPERCASED,
                                              UCHAR_DASH,
                                              UCHAR_DEFAULT_IGNORABLE_CODE_POINT,
                                              UCHAR_DEPRECATED,
                                              UCHAR_DIACRITIC,
                                              UCHAR_EMOJI,
                                              UCHAR_EMOJI_COMPONENT,
                                              UCHAR_EMOJI_MODIFIER,
                                              UCHAR_EMOJI_MODIFIER_BASE,
                                              UCHAR_EMOJI_PRESENTATION,
                                              UCHAR_EXTENDED_PICTOGRAPHIC,
                                              UCHAR_EXTENDER,
                                              UCHAR_GRAPHEME_BASE,
                                              UCHAR_GRAPHEME_EXTEND,
                                              UCHAR_HEX_DIGIT,
                                              UCHAR_IDS_BINARY_OPERATOR,
                                              UCHAR_IDS_TRINARY_OPERATOR,
                                              UCHAR_ID_CONTINUE,
                                              UCHAR_ID_START,
                                              UCHAR_IDEOGRAPHIC,
                                              UCHAR_JOIN_CONTROL,
                                              UCHAR_LOGICAL_ORDER_EXCEPTION,
                                              UCHAR_LOWERCASE,
                                              UCHAR_MATH,
                                              UCHAR_NONCHARACTER_CODE_POINT,
                                              UCHAR_PATTERN_SYNTAX,
                                              UCHAR_PATTERN_WHITE_SPACE,
                                              UCHAR_QUOTATION_MARK,
                                              UCHAR_RADICAL,
                                              UCHAR_REGIONAL_INDICATOR,
                                              UCHAR_S_TERM,
                                              UCHAR_SOFT_DOTTED,
                                              UCHAR_TERMINAL_PUNCTUATION,
                                              UCHAR_UNIFIED_IDEOGRAPH,
                                              UCHAR_UPPERCASE,
                                              UCHAR_VARIATION_SELECTOR,
                                              UCHAR_WHITE_SPACE,
                                              UCHAR_XID_CONTINUE,
                                              UCHAR_XID_START};

/* ICU's look-ups ignore case and underscores, so each hit is compared with the exact spellings. */
enum { MAX_ALIASES = 4 };

static UProperty find_exact_property(const char *name) {
    UProperty property = u_getPropertyEnum(name);
    for (int choice = 0; property != UCHAR_INVALID_CODE && choice < MAX_ALIASES; choice++) {
        const char *alias = u_getPropertyName(property, (UPropertyNameChoice)choice);
        if (alias && strcmp(alias, name) == 0) return property;
    }
    return UCHAR_INVALID_CODE;
}

static bool find_exact_value(UProperty property, const char *name, int32_t *value) {
    *value = u_getPropertyValueEnum(property, name);
    for (int choice = 0; *value != UCHAR_INVALID_CODE && choice < MAX_ALIASES; choice++) {
        const char *alias = u_getPropertyValueName(property, *value, (UPropertyNameChoice)choice);
        if (alias && strcmp(alias, name) == 0) return true;
    }
    return false;
}

/* ICU also names ISO 15924 scripts that no character has. */
static bool script_has_characters(UScriptCode script) {
    UChar sample[4];
    UErrorCode error = U_ZERO_ERROR;
    uint32_t length = uscript_getSampleString(script, sample, COUNT_OF(sample), &error), index = 0;
    return length && uscript_getScript(chars_next_code_point(chars_utf16(sample, length), &index), &error) == script;
}

static bool find_lone_property(const char *name, UnicodeProperty *property) {
    if (strcmp(name, "Any") == 0) property->kind = PROPERTY_ANY;
    if (strcmp(name, "ASCII") == 0) property->kind = PROPERTY_ASCII;
    if (strcmp(name, "Assigned") == 0) property->kind = PROPERTY_ASSIGNED;
    if (property->kind != PROPERTY_ICU) return true;
    if (find_exact_value(UCHAR_GENERAL_CATEGORY_MASK, name, &property->icu_value)) return true;
    UProperty found = find_exact_property(name);
    property->icu_property = found;
    property->icu_value = true;
    property->has_strings = found >= UCHAR_BASIC_EMOJI && found <= UCHAR_RGI_EMOJI;
    for (size_t i = 0; i < COUNT_OF(binary_properties); i++)
        if (binary_properties[i] == found) return true;
    return property->has_strings;
}

bool unicode_find_property(const char *name, const char *value, UnicodeProperty *property) {
    *property = (UnicodeProperty){.kind = PROPERTY_ICU, .icu_property = UCHAR_GENERAL_CATEGORY_MASK};
    if (!value) return find_lone_property(name, property);
    UProperty found = find_exact_property(name);
    if (found == UCHAR_GENERAL_CATEGORY)
        return find_exact_value(UCHAR_GENERAL_CATEGORY_MASK, value, &property->icu_value);
    property->icu_property = found;
    return (found == UCHAR_SCRIPT || found == UCHAR_SCRIPT_EXTENSIONS) &&
           find_exact_value(UCHAR_SCRIPT, value, &property->icu_value) &&
           script_has_characters((UScriptCode)property->icu_value);
}

static void add_icu_set(RegExpBuild *build, ClassSet *set, const USet *members, UErrorCode *error) {
    int32_t range_count = uset_getRangeCount(members), item_count = uset_getItemCount(members);
    for (int32_t i = 0; i < item_count && U_SUCCESS(*error); i++) {
        UChar32 first, last;
        UChar text[64];
        uint32_t length = uset_getItem(members, i, &first, &last, text, COUNT_OF(text), error);
        if (i < range_count) {
            char_set_add(build, &set->chars, first, last);
        } else if (U_SUCCESS(*error)) {
            CodePoints string = {0};
            for (uint32_t at = 0; at < length;) {
                uint32_t c = chars_next_code_point(chars_utf16(text, length), &at);
                BUILD_PUSH(build, &string, c);
                if (build->status != REGEXP_OK) return;
            }
            BUILD_PUSH(build, &set->strings, string);
        }
    }
}

void unicode_add_property(RegExpBuild *build, ClassSet *set, UnicodeProperty property) {
    if (property.kind == PROPERTY_ANY || property.kind == PROPERTY_ASCII) {
        char_set_add(build, &set->chars, 0, property.kind == PROPERTY_ANY ? MAX_CODE_POINT : 0x7F);
        return;
    }
    if (property.kind == PROPERTY_ASSIGNED) property.icu_value = ~U_GC_CN_MASK;
    UErrorCode error = U_MEMORY_ALLOCATION_ERROR;
    USet *members = uset_openEmpty();
    if (members) {
        error = U_ZERO_ERROR;
        uset_applyIntPropertyValue(members, (UProperty)property.icu_property, property.icu_value, &error);
        add_icu_set(build, set, members, &error);
        uset_close(members);
    }
    if (U_FAILURE(error)) build_fail(build, REGEXP_NO_MEMORY, NULL);
}
