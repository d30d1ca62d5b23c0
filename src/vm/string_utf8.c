/* string_utf8.c: strings to and from UTF-8. */
#include "vm/error.h"
#include "vm/text_buffer.h"

#include <unicode/ustring.h>
#include <unicode/utf8.h>

enum { REPLACEMENT_CHARACTER = 0xFFFD };

static bool is_ascii(const uint8_t *bytes, size_t size) {
    uint8_t seen = 0;
    for (size_t i = 0; i < size; i++) seen |= bytes[i];
    return seen < 0x80;
}

String *string_from_utf8(Context *cx, const char *bytes, size_t size) {
    if (size > INT32_MAX) return FAIL(NULL, throw_string_too_long(cx));
    if (is_ascii((const uint8_t *)bytes, size))
        return string_from_chars(cx, chars_latin1((const uint8_t *)bytes, (uint32_t)size));
    uint16_t *units;
    TRY_OR(NULL, units, (uint16_t *)bytes_new(cx, size * sizeof *units));
    int32_t length = 0;
    UErrorCode status = U_ZERO_ERROR;
    u_strFromUTF8WithSub(units, (int32_t)size, &length, bytes, (int32_t)size, REPLACEMENT_CHARACTER, NULL, &status);
    return string_from_chars(cx, chars_utf16(units, (uint32_t)length));
}

static inline uint32_t next_scalar(Chars chars, uint32_t *index) {
    uint32_t code_point = chars_next_code_point(chars, index);
    return is_surrogate(code_point) ? REPLACEMENT_CHARACTER : code_point;
}

size_t chars_utf8_size(Chars chars) {
    size_t size = 0;
    if (!chars.is_wide) {
        for (uint32_t i = 0; i < chars.length; i++) size += 1 + (chars.latin1[i] >> 7);
        return size;
    }
    for (uint32_t i = 0; i < chars.length;) {
        uint32_t code_point = next_scalar(chars, &i);
        size += U8_LENGTH(code_point);
    }
    return size;
}

size_t chars_to_utf8(Chars chars, char *out, size_t capacity, uint32_t *units_read) {
    size_t size = 0;
    uint32_t index = 0;
    if (!chars.is_wide && chars.length != 0 && chars.length <= capacity && is_ascii(chars.latin1, chars.length)) {
        memcpy(out, chars.latin1, chars.length);
        size = index = chars.length;
    }
    while (index < chars.length) {
        uint32_t after = index, code_point = next_scalar(chars, &after);
        if ((size_t)U8_LENGTH(code_point) > capacity - size) break;
        U8_APPEND_UNSAFE(out, size, code_point);
        index = after;
    }
    if (units_read) *units_read = index;
    return size;
}

char *string_to_utf8(Context *cx, String *s, size_t *size) {
    CHECK_OR(NULL, string_flatten(cx, s));
    size_t needed = chars_utf8_size(string_chars(s));
    char *text;
    TRY_OR(NULL, text, (char *)bytes_new(cx, needed + 1));
    chars_to_utf8(string_chars(s), text, needed, NULL);
    if (size) *size = needed;
    return text;
}
