/* normalize.c: String.prototype.normalize(), in linear time. https://www.unicode.org/reports/tr15/
 *
 * A segment is a character with the marks that follow it, and is normalised without regard to its neighbours. ICU puts
 * the marks in order by insertion, which is quadratic, so it gets only short segments. A long one is done here, a
 * character at a time, from ICU's tables. */
#include "builtins/string/unicode.h"

enum {
    LONG_SEGMENT = 32,      /* in units. Real text has none: the Stream-Safe Text Format allows 30 marks. */
    MAX_DECOMPOSITION = 32, /* in units, of one character; the longest has 18 */
    CLASS_COUNT = 256,
    CLASS_SHIFT = 24,
};

/* ---- Finding segments ---- */

static bool starts_segment(const UNormalizer2 *normalizer, Chars text, uint32_t index) {
    enum { FIRST_MARK = 0x300 };
    if (index == 0 || index == text.length || chars_at(text, index) < FIRST_MARK) return true;
    if (is_trail_surrogate(chars_at(text, index)) && is_lead_surrogate(chars_at(text, index - 1))) return false;
    return unorm2_hasBoundaryBefore(normalizer, (UChar32)chars_next_code_point(text, &index));
}

/* The end of about a piece of short segments from `start`, which begins one. It is `start` if that one is long.
 * Looking at every unit would double the cost of normalising, so a segment of up to twice LONG_SEGMENT may slip by. */
static uint32_t short_segments_end(const UNormalizer2 *normalizer, Chars text, uint32_t start) {
    uint32_t end = start;
    while (end < text.length && end - start < UNICODE_PIECE) {
        uint32_t probe = MIN(text.length, end + LONG_SEGMENT), next = probe;
        while (next - probe < LONG_SEGMENT && !starts_segment(normalizer, text, next)) next++;
        if (next - probe == LONG_SEGMENT) {
            while (!starts_segment(normalizer, text, probe)) probe--;
            return probe;
        }
        end = next;
    }
    return end;
}

Maybe unicode_has_long_segment(Context *cx, const UNormalizer2 *normalizer, Chars text) {
    for (uint32_t start = 0, end; text.is_wide && start < text.length; start = end) {
        end = short_segments_end(normalizer, text, start);
        if (end == start) return MAYBE_YES;
        CHECK_OR(MAYBE_FAILED, context_poll(cx));
    }
    return MAYBE_NO;
}

/* ---- One long segment ---- */

/* A code point, with its combining class from bit CLASS_SHIFT up. Class 0 is that of a starter. */
typedef uint32_t Classed;

static uint32_t class_of(Classed c) { return c >> CLASS_SHIFT; }
static uint32_t code_point_of(Classed c) { return c & ((1u << CLASS_SHIFT) - 1); }

/* Counts the characters of the full decomposition, and stores them too unless `out` is NULL. */
static bool decompose(Context *cx, const UNormalizer2 *normalizer, Chars segment, Classed *out, size_t *count) {
    *count = 0;
    for (uint32_t index = 0; index < segment.length;) {
        CHECK_OR(false, context_poll(cx));
        uint32_t start = index, c = chars_next_code_point(segment, &index);
        UChar units[MAX_DECOMPOSITION];
        UErrorCode error = U_ZERO_ERROR;
        int32_t length = unorm2_getDecomposition(normalizer, (UChar32)c, units, MAX_DECOMPOSITION, &error);
        ASSERT(U_SUCCESS(error));
        Chars parts = length < 0 ? chars_slice(segment, start, index) : chars_utf16(units, (uint32_t)length);
        for (uint32_t at = 0; at < parts.length; ++*count) {
            uint32_t part = chars_next_code_point(parts, &at);
            if (out) out[*count] = part | (uint32_t)unorm2_getCombiningClass(normalizer, (UChar32)part) << CLASS_SHIFT;
        }
    }
    return true;
}

/* A stable counting sort by class, from `marks` to `out`. */
static bool sort_marks(Context *cx, const Classed *marks, size_t count, Classed *out) {
    size_t starts[CLASS_COUNT + 1] = {0};
    for (size_t i = 0; i < count; i++) starts[class_of(marks[i]) + 1]++;
    for (size_t i = 1; i < CLASS_COUNT; i++) starts[i] += starts[i - 1];
    for (size_t i = 0; i < count; i++) {
        out[starts[class_of(marks[i])]++] = marks[i];
        CHECK_OR(false, context_poll(cx));
    }
    return true;
}

/* The Canonical Ordering Algorithm, from `text` to `out`. */
static bool put_in_order(Context *cx, const Classed *text, size_t count, Classed *out) {
    for (size_t start = 0, end; start < count; start = end) {
        CHECK_OR(false, context_poll(cx));
        end = start + 1;
        while (class_of(text[start]) != 0 && end < count && class_of(text[end]) != 0) end++;
        if (end - start == 1)
            out[start] = text[start];
        else
            CHECK_OR(false, sort_marks(cx, text + start, end - start, out + start));
    }
    return true;
}

/* The Canonical Composition Algorithm, in place. */
static bool compose(Context *cx, const UNormalizer2 *normalizer, Classed *text, size_t *count) {
    Classed *starter = NULL, *end = text;
    for (size_t i = 0; i < *count; i++) {
        CHECK_OR(false, context_poll(cx));
        Classed c = text[i];
        bool is_blocked = !starter || (end - 1 != starter && class_of(end[-1]) >= class_of(c));
        UChar32 pair = is_blocked ? -1 : unorm2_composePair(normalizer, (UChar32)*starter, (UChar32)code_point_of(c));
        if (pair >= 0) {
            *starter = (Classed)pair;
            continue;
        }
        if (class_of(c) == 0) starter = end;
        *end++ = c;
    }
    *count = (size_t)(end - text);
    return true;
}

static bool append_long_segment(StringBuilder *builder, const UNormalizer2 *normalizer, bool composes, Chars segment) {
    Context *cx = builder->cx;
    size_t count;
    Classed *decomposed;
    CHECK_OR(false, decompose(cx, normalizer, segment, NULL, &count));
    TRY_OR(false, decomposed, (Classed *)bytes_new(cx, 2 * count * sizeof(Classed)));
    Classed *ordered = decomposed + count;
    CHECK_OR(false, decompose(cx, normalizer, segment, decomposed, &count));
    CHECK_OR(false, put_in_order(cx, decomposed, count, ordered));
    if (composes) CHECK_OR(false, compose(cx, normalizer, ordered, &count));
    for (size_t i = 0; i < count; i++) {
        CHECK_OR(false, context_poll(cx));
        CHECK_OR(false, builder_append_code_point(builder, code_point_of(ordered[i])));
    }
    return true;
}

/* ---- The whole text ---- */

String *unicode_normalize(Context *cx, const UNormalizer2 *normalizer, bool composes, Chars text) {
    StringBuilder builder = {.cx = cx};
    for (uint32_t start = 0, end; start < text.length; start = end) {
        CHECK_OR(NULL, context_poll(cx));
        end = short_segments_end(normalizer, text, start);
        if (end > start) {
            Mapping mapping = {.normalizer = normalizer};
            CHECK_OR(NULL, unicode_append_mapped(&builder, &mapping, chars_slice(text, start, end)));
            continue;
        }
        for (end++; !starts_segment(normalizer, text, end); end++) CHECK_OR(NULL, context_poll(cx));
        CHECK_OR(NULL, append_long_segment(&builder, normalizer, composes, chars_slice(text, start, end)));
    }
    return builder_finish(&builder);
}

/* https://tc39.es/ecma262/#sec-string.prototype.normalize */
Value string_builtin_normalize(Context *cx, Args args) {
    static const struct {
        const char *name;
        const UNormalizer2 *(*get)(UErrorCode *error);
        bool composes;
    } forms[] = {{"NFC", unorm2_getNFCInstance, true},
                 {"NFD", unorm2_getNFDInstance, false},
                 {"NFKC", unorm2_getNFKCInstance, true},
                 {"NFKD", unorm2_getNFKDInstance, false}};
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
    TRY(is_ascii, unicode_scan_ascii(cx, string_chars(s), 'a', &has_letter));
    if (is_ascii) return value_from_string(s);
    UErrorCode error = U_ZERO_ERROR;
    const UNormalizer2 *normalizer = forms[form].get(&error);
    if (U_FAILURE(error)) return throw_out_of_memory(cx);
    return result_from_string(unicode_normalize(cx, normalizer, forms[form].composes, string_chars(s)));
}
