/* unicode.c: the String methods that need Unicode's tables: case mapping, normalisation and collation.
 *
 * ASCII text is handled here. The rest goes to ICU, which cannot be interrupted, so mapping and normalising are done
 * in pieces, cut where the result does not depend on the other side. */
#include "builtins/string/methods.h"
#include "vm/text_buffer.h"

#include <unicode/uchar.h>
#include <unicode/ucol.h>
#include <unicode/uloc.h>
#include <unicode/unorm2.h>
#include <unicode/ustring.h>

enum { PIECE = 1 << 14, LOCAL_UNITS = 256, CAPITAL_SIGMA = 0x3A3 };

/* Latin-1 text is widened into `local` if it fits. */
static const UChar *to_utf16(Context *cx, Chars chars, UChar local[LOCAL_UNITS]) {
    if (chars.is_wide) return chars.utf16;
    UChar *units = chars.length <= LOCAL_UNITS ? local : bytes_new(cx, chars.length * sizeof(UChar));
    return units && text_copy(cx, (uint8_t *)units, true, chars) ? units : NULL;
}

/* A normalisation if there is a normalizer, and otherwise a case mapping. */
typedef struct Mapping {
    const UNormalizer2 *normalizer;
    const char *locale;
    bool to_upper;
} Mapping;

static bool is_case_neutral(uint16_t unit) {
    return unit != CAPITAL_SIGMA && !u_hasBinaryProperty(unit, UCHAR_CASE_IGNORABLE);
}

static bool may_cut_before(const Mapping *mapping, Chars text, uint32_t index) {
    if (is_trail_surrogate(chars_at(text, index))) return false;
    uint32_t after = index, c = chars_next_code_point(text, &after);
    if (mapping->normalizer) return unorm2_hasBoundaryBefore(mapping->normalizer, (UChar32)c);
    return c <= 0xFFFF && is_case_neutral(c) && !is_surrogate(chars_at(text, index - 1)) &&
           is_case_neutral(chars_at(text, index - 1));
}

static int32_t map_units(const Mapping *mapping, const UChar *units, int32_t length, UChar *out, int32_t capacity,
                         UErrorCode *error) {
    *error = U_ZERO_ERROR;
    if (mapping->normalizer) return unorm2_normalize(mapping->normalizer, units, length, out, capacity, error);
    return (mapping->to_upper ? u_strToUpper : u_strToLower)(out, capacity, units, length, mapping->locale, error);
}

static bool append_mapped(Context *cx, StringBuilder *builder, const Mapping *mapping, Chars piece) {
    UChar local_in[LOCAL_UNITS], local_out[LOCAL_UNITS], *out = local_out;
    const UChar *units;
    TRY_OR(false, units, to_utf16(cx, piece, local_in));
    int32_t capacity = LOCAL_UNITS, length = (int32_t)piece.length;
    UErrorCode error;
    do {
        if (length > capacity) {
            capacity = length;
            TRY_OR(false, out, bytes_new(cx, capacity * sizeof(UChar)));
        }
        length = map_units(mapping, units, (int32_t)piece.length, out, capacity, &error);
    } while (error == U_BUFFER_OVERFLOW_ERROR);
    if (U_FAILURE(error)) return FAIL(false, throw_out_of_memory(cx));
    return builder_append_chars(builder, chars_utf16(out, length));
}

static Value map_string(Context *cx, const String *s, const Mapping *mapping) {
    Chars text = string_chars(s);
    StringBuilder builder = {.cx = cx};
    for (uint32_t start = 0, end; start < text.length; start = end) {
        for (end = MIN(text.length, start + PIECE); end < text.length && !may_cut_before(mapping, text, end); end++)
            CHECK(context_poll(cx));
        CHECK(context_poll(cx));
        CHECK(append_mapped(cx, &builder, mapping, chars_slice(text, start, end)));
    }
    return result_from_string(builder_finish(&builder));
}

/* Whether the string is narrow and all ASCII, and if so whether it has a letter of the alphabet that starts at `a`. */
static Maybe scan_ascii(Context *cx, Chars text, uint8_t a, bool *has_letter) {
    if (text.is_wide) return MAYBE_NO;
    uint8_t all = 0, letters = 0;
    for (uint32_t start = 0; start < text.length && all < 0x80; start += PIECE) {
        CHECK_OR(MAYBE_FAILED, context_poll(cx));
        for (uint32_t i = start, end = MIN(text.length, start + PIECE); i < end; i++) {
            all |= text.latin1[i];
            letters |= (uint8_t)(text.latin1[i] - a) < 26;
        }
    }
    *has_letter = letters;
    return maybe_from_bool(all < 0x80);
}

static Value flip_ascii_case(Context *cx, Chars text, uint8_t a) {
    uint8_t *out;
    String *result;
    TRY(result, string_new(cx, text.length, false, &out));
    for (uint32_t start = 0; start < text.length; start += PIECE) {
        CHECK(context_poll(cx));
        for (uint32_t i = start, end = MIN(text.length, start + PIECE); i < end; i++)
            out[i] = text.latin1[i] ^ ((uint8_t)(text.latin1[i] - a) < 26) << 5;
    }
    return value_from_string(result);
}

/* ICU's name for a language tag, or for the first in an array. It is empty, for English, if there is none. */
static bool read_locale(Context *cx, Value locales, char locale[ULOC_FULLNAME_CAPACITY]) {
    locale[0] = '\0';
    if (value_is_kind(locales, KIND_ARRAY)) TRY_OR(false, locales, object_get_index(cx, value_as_object(locales), 0));
    if (!value_is_string(locales)) return true;
    size_t size;
    char *tag;
    TRY_OR(false, tag, string_to_utf8(cx, value_as_string(locales), &size));
    UErrorCode error = U_ZERO_ERROR;
    int32_t parsed = 0;
    if (size < ULOC_FULLNAME_CAPACITY) uloc_forLanguageTag(tag, locale, ULOC_FULLNAME_CAPACITY, &parsed, &error);
    if (error == U_ZERO_ERROR && size > 0 && (size_t)parsed == size) return true;
    return FAIL(false, throw_range_error(cx, "Invalid language tag: %V", locales));
}

/* https://tc39.es/ecma262/#sec-string.prototype.tolowercase, and its three siblings. */
Value string_builtin_change_case(Context *cx, Args args) {
    String *s;
    TRY(s, string_this(cx, args));
    char locale[ULOC_FULLNAME_CAPACITY];
    locale[0] = '\0';
    if (args_variant(args) & CASE_BY_LOCALE) CHECK(read_locale(cx, args_get(args, 0), locale));
    Mapping mapping = {.locale = locale, .to_upper = args_variant(args) & CASE_TO_UPPER};
    uint8_t a = mapping.to_upper ? 'a' : 'A';
    Maybe is_ascii = MAYBE_NO;
    bool changes = false;
    if (!locale[0]) TRY(is_ascii, scan_ascii(cx, string_chars(s), a, &changes));
    if (!is_ascii) return map_string(cx, s, &mapping);
    return changes ? flip_ascii_case(cx, string_chars(s), a) : value_from_string(s);
}

/* https://tc39.es/ecma262/#sec-string.prototype.normalize */
Value string_builtin_normalize(Context *cx, Args args) {
    static const struct {
        const char *name;
        const UNormalizer2 *(*get)(UErrorCode *error);
    } forms[] = {{"NFC", unorm2_getNFCInstance},
                 {"NFD", unorm2_getNFDInstance},
                 {"NFKC", unorm2_getNFKCInstance},
                 {"NFKD", unorm2_getNFKDInstance}};
    String *s, *name;
    TRY(s, string_this(cx, args));
    size_t form = 0;
    if (!value_is_undefined(args_get(args, 0))) {
        TRY(name, value_to_string(cx, args_get(args, 0)));
        while (form < COUNT_OF(forms) && !string_equals_ascii(name, forms[form].name)) form++;
        if (form == COUNT_OF(forms))
            return throw_range_error(cx, "The normalization form should be one of NFC, NFD, NFKC, NFKD.");
    }
    Maybe is_ascii;
    bool has_letter;
    TRY(is_ascii, scan_ascii(cx, string_chars(s), 'a', &has_letter));
    if (is_ascii) return value_from_string(s);
    UErrorCode error = U_ZERO_ERROR;
    Mapping mapping = {.normalizer = forms[form].get(&error)};
    return U_SUCCESS(error) ? map_string(cx, s, &mapping) : throw_out_of_memory(cx);
}

/* The place of a printable ASCII character in the root collation, whatever its case; 0 for anything else. */
static uint32_t ascii_weight(uint16_t unit) {
    static const char punctuation[] = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$";
    if (digit_value(unit) < 36) return sizeof punctuation + digit_value(unit);
    return unit >= ' ' && unit <= '~' ? strchr(punctuation, unit) - punctuation + 1 : 0;
}

/* Letters decide first, then length, then lower case before upper. Returns false if it takes ICU to tell. */
static bool collate_ascii(Chars a, Chars b, int *order) {
    uint32_t shared = MIN(a.length, b.length);
    *order = 0;
    for (uint32_t i = 0; i < shared; i++) {
        uint16_t x = chars_at(a, i), y = chars_at(b, i);
        uint32_t x_weight = ascii_weight(x), y_weight = ascii_weight(y);
        if (!x_weight || !y_weight || i == PIECE) return false;
        if (x_weight != y_weight) {
            *order = x_weight < y_weight ? -1 : 1;
            return true;
        }
        if (*order == 0) *order = (x < y) - (x > y);
    }
    if (a.length == b.length) return true;
    *order = a.length < b.length ? -1 : 1;
    return ascii_weight(chars_at(a.length < b.length ? b : a, shared));
}

/* Those of Intl.Collator's options that affect the order. UCOL_DEFAULT leaves one to the locale. */
typedef struct Collation {
    char locale[ULOC_FULLNAME_CAPACITY];
    UColAttributeValue numeric, case_first, strength, case_level, alternate;
} Collation;

/* 1 + the index of the option's value among `choices`, which end with NULL, or 0 if it is undefined. */
static bool read_choice(Context *cx, Object *options, const char *name, const char *const *choices, int *choice) {
    Value value;
    String *text;
    *choice = 0;
    TRY_OR(false, value, object_get(cx, options, key_from_ascii(cx, name)));
    if (value_is_undefined(value)) return true;
    TRY_OR(false, text, value_to_string(cx, value));
    while (choices[*choice])
        if (string_equals_ascii(text, choices[(*choice)++])) return true;
    return FAIL(false,
                throw_range_error(cx, "Value %S out of range for String.prototype.localeCompare options property %s",
                                  text, name));
}

static bool read_collation(Context *cx, Value options_value, Collation *collation) {
    static const UColAttributeValue case_orders[] = {UCOL_DEFAULT, UCOL_UPPER_FIRST, UCOL_LOWER_FIRST, UCOL_OFF};
    static const UColAttributeValue strengths[] = {UCOL_DEFAULT, UCOL_PRIMARY, UCOL_SECONDARY, UCOL_PRIMARY,
                                                   UCOL_TERTIARY};
    Object *options;
    Value flag;
    int choice;
    TRY_OR(false, options, value_to_object(cx, options_value));
    TRY_OR(false, flag, object_get(cx, options, key_from_ascii(cx, "numeric")));
    if (value_is_truthy(flag)) collation->numeric = UCOL_ON;
    CHECK_OR(false,
             read_choice(cx, options, "caseFirst", (const char *const[]){"upper", "lower", "false", NULL}, &choice));
    collation->case_first = case_orders[choice];
    CHECK_OR(false, read_choice(cx, options, "sensitivity",
                                (const char *const[]){"base", "accent", "case", "variant", NULL}, &choice));
    collation->strength = strengths[choice];
    if (choice == 3) collation->case_level = UCOL_ON;
    TRY_OR(false, flag, object_get(cx, options, key_from_ascii(cx, "ignorePunctuation")));
    if (value_is_truthy(flag)) collation->alternate = UCOL_SHIFTED;
    return true;
}

/* Text that polls as ICU reads it, and seems to end if the worker is to stop. ICU holds no lock while it compares. */
typedef struct PolledText {
    UCharIterator iterator;
    Context *cx;
    UCharIteratorNext *next;
} PolledText;

static UChar32 polled_text_next(UCharIterator *iterator) {
    PolledText *text = (PolledText *)iterator;
    if (text->cx->unwind != UNWIND_NONE || !context_poll(text->cx)) iterator->index = iterator->limit;
    return text->next(iterator);
}

static void polled_text_init(PolledText *text, Context *cx, const UChar *units, uint32_t length) {
    uiter_setString(&text->iterator, units, (int32_t)length);
    text->cx = cx;
    text->next = text->iterator.next;
    text->iterator.next = polled_text_next;
}

/* Opens a collator for each call, so none is shared between carriers. ICU caches the tables behind it. */
static Value collate(Context *cx, const Collation *collation, Chars a, Chars b) {
    UChar local_a[LOCAL_UNITS], local_b[LOCAL_UNITS];
    const UChar *a_units, *b_units;
    TRY(a_units, to_utf16(cx, a, local_a));
    TRY(b_units, to_utf16(cx, b, local_b));
    UErrorCode error = U_ZERO_ERROR;
    UCollator *collator = ucol_open(collation->locale, &error);
    if (error == U_MEMORY_ALLOCATION_ERROR) return throw_out_of_memory(cx);
    if (U_FAILURE(error)) return throw_range_error(cx, "Incorrect locale information provided");
    ucol_setAttribute(collator, UCOL_NORMALIZATION_MODE, UCOL_ON, &error);
    ucol_setAttribute(collator, UCOL_NUMERIC_COLLATION, collation->numeric, &error);
    ucol_setAttribute(collator, UCOL_CASE_FIRST, collation->case_first, &error);
    ucol_setAttribute(collator, UCOL_STRENGTH, collation->strength, &error);
    ucol_setAttribute(collator, UCOL_CASE_LEVEL, collation->case_level, &error);
    ucol_setAttribute(collator, UCOL_ALTERNATE_HANDLING, collation->alternate, &error);
    PolledText left, right;
    polled_text_init(&left, cx, a_units, a.length);
    polled_text_init(&right, cx, b_units, b.length);
    int order = ucol_strcollIter(collator, &left.iterator, &right.iterator, &error);
    ucol_close(collator);
    if (cx->unwind != UNWIND_NONE) return VALUE_EXCEPTION;
    return U_SUCCESS(error) ? value_from_int(order) : throw_out_of_memory(cx);
}

/* https://tc39.es/ecma262/#sec-string.prototype.localecompare */
Value string_builtin_locale_compare(Context *cx, Args args) {
    String *a, *b;
    TRY(a, string_this(cx, args));
    TRY(b, value_to_string(cx, args_get(args, 0)));
    Value locales = args_get(args, 1), options = args_get(args, 2);
    int order;
    if (value_is_undefined(locales) && value_is_undefined(options) &&
        collate_ascii(string_chars(a), string_chars(b), &order))
        return value_from_int(order);
    Collation collation = {"", UCOL_DEFAULT, UCOL_DEFAULT, UCOL_DEFAULT, UCOL_DEFAULT, UCOL_DEFAULT};
    CHECK(read_locale(cx, locales, collation.locale));
    if (!value_is_undefined(options)) CHECK(read_collation(cx, options, &collation));
    return collate(cx, &collation, string_chars(a), string_chars(b));
}
