/* case_mapping.c: toLowerCase() and its three siblings. ASCII text is handled here, and the rest by ICU, in pieces. */
#include "builtins/intl/intl.h"
#include "builtins/string/unicode.h"

#include <unicode/uchar.h>

enum { CAPITAL_SIGMA = 0x3A3, FINAL_SIGMA = 0x3C2, SMALL_SIGMA = 0x3C3 };

static bool splits_pair(Chars text, uint32_t index) {
    return is_trail_surrogate(chars_at(text, index)) && is_lead_surrogate(chars_at(text, index - 1));
}

static uint32_t previous_code_point(Chars text, uint32_t *index) {
    --*index;
    if (*index > 0 && splits_pair(text, *index)) --*index;
    uint32_t start = *index;
    return chars_next_code_point(text, &start);
}

/* Whether the nearest character that is not case-ignorable, before or after the one at `index`, is cased. */
static Maybe has_cased_neighbour(Context *cx, Chars text, uint32_t index, bool is_after) {
    for (uint32_t at = index + is_after; is_after ? at < text.length : at > 0;) {
        UChar32 c = (UChar32)(is_after ? chars_next_code_point(text, &at) : previous_code_point(text, &at));
        if (!u_hasBinaryProperty(c, UCHAR_CASE_IGNORABLE)) return maybe_from_bool(u_hasBinaryProperty(c, UCHAR_CASED));
        CHECK_OR(MAYBE_FAILED, context_poll(cx));
    }
    return MAYBE_NO;
}

/* Which small sigma a capital one becomes depends on text at any distance, which ICU would not see in a piece. So this
 * gives the piece with those already replaced. */
static bool lower_sigmas(Context *cx, Chars text, uint32_t start, uint32_t end, Chars *piece) {
    *piece = chars_slice(text, start, end);
    uint16_t *copy = NULL;
    for (uint32_t i = start; text.is_wide && i < end; i++) {
        if (text.utf16[i] != CAPITAL_SIGMA) continue;
        if (!copy) {
            TRY_OR(false, copy, (uint16_t *)bytes_new(cx, chars_byte_size(*piece)));
            chars_copy_to_utf16(copy, *piece);
            *piece = chars_utf16(copy, end - start);
        }
        Maybe follows_letter, precedes_letter;
        TRY_OR(false, follows_letter, has_cased_neighbour(cx, text, i, false));
        TRY_OR(false, precedes_letter, has_cased_neighbour(cx, text, i, true));
        copy[i - start] = follows_letter && !precedes_letter ? FINAL_SIGMA : SMALL_SIGMA;
    }
    return true;
}

/* Lithuanian, Turkish and Greek map a letter by the marks that follow it, so a piece ends before a character that is no
 * mark. Only a run of marks that is itself as long as a piece is cut. */
static uint32_t piece_end(Chars text, uint32_t start) {
    uint32_t end = MIN(text.length, start + UNICODE_PIECE);
    if (end < text.length && splits_pair(text, end)) end++;
    for (uint32_t after = end; end < MIN(text.length, start + 2 * UNICODE_PIECE); end = after) {
        if (u_getCombiningClass((UChar32)chars_next_code_point(text, &after)) == 0) break;
    }
    return end;
}

static Value map_case(Context *cx, Chars text, const Mapping *mapping) {
    StringBuilder builder = {.cx = cx};
    for (uint32_t start = 0, end; start < text.length; start = end) {
        end = piece_end(text, start);
        Chars piece = chars_slice(text, start, end);
        if (!mapping->to_upper && piece.length < text.length) CHECK(lower_sigmas(cx, text, start, end, &piece));
        CHECK(context_poll(cx));
        CHECK(unicode_append_mapped(&builder, mapping, piece));
    }
    return result_from_string(builder_finish(&builder));
}

static Value flip_ascii_case(Context *cx, Chars text, uint8_t a) {
    uint8_t *out;
    String *result;
    TRY(result, string_new(cx, text.length, false, &out));
    for (uint32_t start = 0; start < text.length; start += UNICODE_PIECE) {
        CHECK(context_poll(cx));
        for (uint32_t i = start, end = MIN(text.length, start + UNICODE_PIECE); i < end; i++)
            out[i] = text.latin1[i] ^ ((uint8_t)(text.latin1[i] - a) < 26) << 5;
    }
    return value_from_string(result);
}

/* https://tc39.es/ecma262/#sec-string.prototype.tolowercase, and its three siblings. */
Value string_builtin_change_case(Context *cx, Args args) {
    String *s;
    TRY(s, string_this(cx, args));
    const char *locale = "";
    if (args_variant(args) & CASE_BY_LOCALE) TRY(locale, intl_case_language(cx, args));
    Mapping mapping = {.locale = locale, .to_upper = args_variant(args) & CASE_TO_UPPER};
    uint8_t a = mapping.to_upper ? 'a' : 'A';
    Maybe is_ascii = MAYBE_NO;
    bool changes = false;
    if (!locale[0]) TRY(is_ascii, unicode_scan_ascii(cx, string_chars(s), a, &changes));
    if (!is_ascii) return map_case(cx, string_chars(s), &mapping);
    return changes ? flip_ascii_case(cx, string_chars(s), a) : value_from_string(s);
}
