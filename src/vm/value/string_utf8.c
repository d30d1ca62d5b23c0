/* string_utf8.c: strings to and from UTF-8. */
#include "vm/exec/error.h"
#include "vm/value/text_buffer.h"

#include <unicode/ustring.h>
#include <unicode/utf8.h>

enum { REPLACEMENT_CHARACTER = 0xFFFD, PIECE = 1 << 16 /* bytes or units between polls */ };

static bool is_ascii(const uint8_t *bytes, size_t size) {
    uint8_t seen = 0;
    for (size_t i = 0; i < size; i++) seen |= bytes[i];
    return seen < 0x80;
}

/* The end of the piece from `start`, which splits no sequence. */
static size_t utf8_piece_end(const uint8_t *bytes, size_t start, size_t size) {
    if (size - start <= PIECE) return size;
    size_t end = start + PIECE;
    for (size_t back = 0; back < U8_MAX_LENGTH; back++) {
        if (!U8_IS_TRAIL(bytes[end - back])) return end - back;
    }
    return end; /* no sequence is long enough to reach this byte */
}

String *string_from_utf8(Context *cx, const char *text, size_t size) {
    const uint8_t *bytes = (const uint8_t *)text;
    if (size > INT32_MAX) return FAIL(NULL, throw_string_too_long(cx));
    size_t ascii = 0;
    for (; ascii < size && is_ascii(bytes + ascii, MIN(size - ascii, PIECE)); ascii += PIECE) {
        if (ascii > 0) CHECK_OR(NULL, context_poll(cx));
    }
    if (ascii >= size) return string_from_chars(cx, chars_latin1(bytes, (uint32_t)size));
    uint16_t *units;
    TRY_OR(NULL, units, (uint16_t *)bytes_new(cx, size * sizeof *units));
    uint32_t length = 0;
    for (size_t start = 0, end; start < size; start = end) {
        if (start > 0) CHECK_OR(NULL, context_poll(cx));
        end = utf8_piece_end(bytes, start, size);
        int32_t piece_size = (int32_t)(end - start), added = 0;
        UErrorCode status = U_ZERO_ERROR;
        u_strFromUTF8WithSub(units + length, piece_size, &added, text + start, piece_size, REPLACEMENT_CHARACTER, NULL,
                             &status);
        length += (uint32_t)added;
    }
    return string_from_chars(cx, chars_utf16(units, length));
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

/* The piece from `start`, which splits no pair of surrogates. */
static Chars piece_from(Chars chars, uint32_t start) {
    uint32_t end = MIN(chars.length, start + PIECE);
    return chars_slice(chars, start, end < chars.length && is_lead_surrogate(chars_at(chars, end - 1)) ? end - 1 : end);
}

char *string_to_utf8(Context *cx, String *s, size_t *size) {
    CHECK_OR(NULL, string_flatten(cx, s));
    Chars chars = string_chars(s), piece;
    size_t needed = 0, written = 0;
    for (uint32_t start = 0; start < chars.length; start += piece.length) {
        if (start > 0) CHECK_OR(NULL, context_poll(cx));
        piece = piece_from(chars, start);
        needed += chars_utf8_size(piece);
    }
    char *text;
    TRY_OR(NULL, text, (char *)bytes_new(cx, needed + 1));
    for (uint32_t start = 0; start < chars.length; start += piece.length) {
        if (start > 0) CHECK_OR(NULL, context_poll(cx));
        piece = piece_from(chars, start);
        written += chars_to_utf8(piece, text + written, needed - written, NULL);
    }
    if (size) *size = needed;
    return text;
}
