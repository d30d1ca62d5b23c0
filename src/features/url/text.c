/* text.c: searching, percent-encoding and percent-decoding the bytes of URLs. */
#include "features/url/text.h"

enum { BYTES_PER_POLL = 1 << 16 };

#define B BYTE_BIT
#define CONTROL_LOW (B(' ') - 1)
#define QUERY_LOW (CONTROL_LOW | B(' ') | B('"') | B('#') | B('<') | B('>'))
#define PATH_HIGH (B('^') | B('`') | B('{') | B('}'))
#define USERINFO_LOW (QUERY_LOW | B('?') | B('/') | B(':') | B(';') | B('='))
#define USERINFO_HIGH (PATH_HIGH | B('@') | B('[') | B('\\') | B(']') | B('|'))
#define FORM_LOW (USERINFO_LOW | B('$') | B('%') | B('&') | B('+') | B(',') | B('!') | B('\'') | B('(') | B(')'))
#define UPPER_CASE_HIGH ((B('Z') << 1) - B('A'))
/* clang-format off */
#define WITH_NON_ASCII(low, high) {{low, (high) | B(0x7F), UINT64_MAX, UINT64_MAX}}
/* clang-format on */

const ByteSet url_escape_sets[ESCAPE_SET_COUNT] = {
    [ESCAPE_CONTROL] = WITH_NON_ASCII(CONTROL_LOW, 0),
    [ESCAPE_FRAGMENT] = WITH_NON_ASCII(QUERY_LOW & ~B('#'), B('`')),
    [ESCAPE_QUERY] = WITH_NON_ASCII(QUERY_LOW, 0),
    [ESCAPE_SPECIAL_QUERY] = WITH_NON_ASCII(QUERY_LOW | B('\''), 0),
    [ESCAPE_PATH] = WITH_NON_ASCII(QUERY_LOW | B('?'), PATH_HIGH),
    [ESCAPE_USERINFO] = WITH_NON_ASCII(USERINFO_LOW, USERINFO_HIGH),
    [ESCAPE_FORM] = WITH_NON_ASCII(FORM_LOW, USERINFO_HIGH | B('~')),
};

uint32_t text_find_any(Context *cx, Chars text, const ByteSet *set) {
    for (uint32_t i = 0; i < text.length && url_goes_on(cx);) {
        for (uint32_t end = MIN(text.length, i + BYTES_PER_POLL); i < end; i++) {
            if (byte_set_has(set, text.latin1[i])) return i;
        }
    }
    return text.length;
}

uint32_t text_find(Context *cx, Chars text, uint8_t byte) {
    for (uint32_t i = 0; i < text.length && url_goes_on(cx); i += BYTES_PER_POLL) {
        const uint8_t *found = memchr(text.latin1 + i, byte, MIN(text.length - i, BYTES_PER_POLL));
        if (found) return (uint32_t)(found - text.latin1);
    }
    return text.length;
}

uint32_t text_after_last(Context *cx, Chars text, uint8_t byte) {
    for (uint32_t end = text.length; end > 0 && url_goes_on(cx);) {
        uint32_t size = MIN(end, BYTES_PER_POLL);
        end -= size;
        const uint8_t *found = memrchr(text.latin1 + end, byte, size);
        if (found) return (uint32_t)(found - text.latin1) + 1;
    }
    return 0;
}

static bool has_any(Context *cx, Chars text, const ByteSet *set) { return text_find_any(cx, text, set) < text.length; }

/* Whether it is its own UTF-8, and has no control character. */
static bool is_printable_ascii(Context *cx, const String *s) {
    return !string_is_wide(s) && !has_any(cx, string_chars(s), &url_escape_sets[ESCAPE_CONTROL]);
}

static Chars to_utf8(Context *cx, String *s) {
    size_t size;
    const char *bytes = url_has_failed(cx) ? NULL : string_to_utf8(cx, s, &size);
    return bytes ? chars_latin1((const uint8_t *)bytes, (uint32_t)size) : NO_TEXT;
}

Chars text_of_string(Context *cx, String *s) {
    if (!string_flatten(cx, s)) return NO_TEXT;
    return is_printable_ascii(cx, s) ? string_chars(s) : to_utf8(cx, s);
}

Chars text_of_input(Context *cx, String *s) {
    if (!string_flatten(cx, s)) return NO_TEXT;
    if (is_printable_ascii(cx, s)) return string_chars(s);
    Chars text = to_utf8(cx, s);
    StringBuilder kept = {.cx = cx};
    while (url_goes_on(cx)) {
        uint32_t end = text_find_any(cx, text, &ASCII_SET(B('\t') | B('\n') | B('\r'), 0));
        if (end == text.length && kept.length == 0) return text;
        builder_append_chars(&kept, text_until(text, end));
        if (end == text.length) break;
        text = text_from(text, end + 1);
    }
    return text_built(&kept);
}

Chars text_lower(Context *cx, Chars text) {
    if (!has_any(cx, text, &ASCII_SET(0, UPPER_CASE_HIGH))) return text;
    StringBuilder lower = {.cx = cx};
    for (uint32_t i = 0; i < text.length && url_goes_on(cx); i++) {
        uint8_t c = text.latin1[i];
        builder_append_unit(&lower, c >= 'A' && c <= 'Z' ? c | 0x20 : c);
    }
    return text_built(&lower);
}

void text_append_escaped(StringBuilder *builder, Chars text, EscapeSet set) {
    static const char digits[] = "0123456789ABCDEF";
    for (uint32_t i = 0; i < text.length && url_goes_on(builder->cx); i++) {
        uint8_t c = text.latin1[i];
        if (!byte_set_has(&url_escape_sets[set], c))
            builder_append_unit(builder, c);
        else if (c == ' ' && set == ESCAPE_FORM)
            builder_append_unit(builder, '+');
        else
            builder_append_chars(builder, chars_latin1((const uint8_t[]){'%', digits[c >> 4], digits[c & 15]}, 3));
    }
}

Chars text_escape(Context *cx, Chars text, EscapeSet set) {
    if (!has_any(cx, text, &url_escape_sets[set])) return text;
    StringBuilder escaped = {.cx = cx};
    text_append_escaped(&escaped, text, set);
    return text_built(&escaped);
}

Chars text_unescape(Context *cx, Chars text, bool plus_is_space) {
    if (!has_any(cx, text, &ASCII_SET(B('%') | (plus_is_space ? B('+') : 0), 0))) return text;
    StringBuilder plain = {.cx = cx};
    for (uint32_t i = 0; i < text.length && url_goes_on(cx); i++) {
        unsigned c = text.latin1[i];
        bool is_escape = c == '%' && i + 2 < text.length && digit_value(text.latin1[i + 1]) < 16 &&
                         digit_value(text.latin1[i + 2]) < 16;
        if (is_escape) {
            c = digit_value(text.latin1[i + 1]) * 16 + digit_value(text.latin1[i + 2]);
            i += 2;
        } else if (c == '+' && plus_is_space) {
            c = ' ';
        }
        builder_append_unit(&plain, (uint16_t)c);
    }
    return text_built(&plain);
}
