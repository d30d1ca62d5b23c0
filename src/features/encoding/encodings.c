/* encodings.c: the codecs of encodings.h. Each converts a piece at a time, with a poll between pieces. */
#include "features/encoding/encodings.h"

#include "host/library.h"
#include "vm/object/buffer.h"

enum { PIECE = 3 << 15 }; /* whole groups of hex and of base64 */

/* The piece that begins at `start`. It splits no surrogate pair. */
static Chars piece_at(Chars text, uint32_t start) {
    uint32_t end = MIN(text.length, start + PIECE);
    if (end < text.length && is_lead_surrogate(chars_at(text, end - 1))) end--;
    return chars_slice(text, start, end);
}

bool encoding_utf8_size(Context *cx, Chars text, size_t *size) {
    *size = 0;
    for (uint32_t at = 0; at < text.length;) {
        Chars piece = piece_at(text, at);
        *size += chars_utf8_size(piece);
        at += piece.length;
        CHECK_OR(false, context_poll(cx));
    }
    return true;
}

static bool write_utf8(Context *cx, Chars text, Bytes out, Encoded *result) {
    while (result->units_read < text.length) {
        Chars piece = piece_at(text, result->units_read);
        uint32_t read;
        result->size += chars_to_utf8(piece, (char *)out.data + result->size, out.size - result->size, &read);
        result->units_read += read;
        if (read < piece.length) break;
        CHECK_OR(false, context_poll(cx));
    }
    return true;
}

static bool write_units(Context *cx, Chars text, Bytes out, bool is_wide, Encoded *result) {
    uint32_t count = (uint32_t)MIN(text.length, out.size >> is_wide);
    result->size = (size_t)count << is_wide;
    if (is_wide == text.is_wide) return bytes_move(cx, out.data, text.latin1, result->size);
    for (uint32_t i = 0; i < count; i++) {
        if (i % PIECE == 0) CHECK_OR(false, context_poll(cx));
        element_write(is_wide, out.data + ((size_t)i << is_wide), chars_at(text, i));
    }
    return true;
}

static bool write_hex(Context *cx, Chars text, Bytes out, Encoded *result) {
    for (uint32_t i = 0; i + 1 < text.length && result->size < out.size; i += 2) {
        unsigned high = digit_value(chars_at(text, i)), low = digit_value(chars_at(text, i + 1));
        if (high > 15 || low > 15) break;
        out.data[result->size++] = (uint8_t)(high << 4 | low);
        if (i % PIECE == 0) CHECK_OR(false, context_poll(cx));
    }
    return true;
}

/* In either alphabet; -1 for what is in neither. */
static int base64_value(uint32_t c) {
    if (c - 'A' < 26) return (int)c - 'A';
    if (c - 'a' < 26) return (int)c - 'a' + 26;
    if (is_ascii_digit(c)) return (int)c - '0' + 52;
    return c == '+' || c == '-' ? 62 : c == '/' || c == '_' ? 63 : -1;
}

static bool write_base64(Context *cx, Chars text, Bytes out, Encoded *result) {
    uint32_t bits = 0, bit_count = 0;
    size_t size = 0;
    for (uint32_t i = 0; i < text.length && size < out.size && chars_at(text, i) != '='; i++) {
        if (i % PIECE == 0) CHECK_OR(false, context_poll(cx));
        int value = base64_value(chars_at(text, i));
        if (value < 0) continue;
        bits = bits << 6 | (uint32_t)value;
        bit_count += 6;
        if (bit_count < 8) continue;
        bit_count -= 8;
        out.data[size++] = (uint8_t)(bits >> bit_count);
    }
    result->size = size;
    return true;
}

bool encoding_write(Context *cx, Encoding encoding, Chars text, Bytes out, Encoded *result) {
    *result = (Encoded){0};
    if (out.size == 0) return true;
    switch (encoding) {
    case ENCODING_UTF8: return write_utf8(cx, text, out, result);
    case ENCODING_UTF16LE:
    case ENCODING_LATIN1:
    case ENCODING_ASCII: return write_units(cx, text, out, encoding == ENCODING_UTF16LE, result);
    case ENCODING_HEX: return write_hex(cx, text, out, result);
    case ENCODING_BASE64:
    case ENCODING_BASE64URL: return write_base64(cx, text, out, result);
    }
    UNREACHABLE();
}

static uint8_t *read_base64(uint8_t *to, const uint8_t *from, size_t size, bool is_url) {
    const char *digits = is_url ? "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"
                                : "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t i = 0; i < size; i += 3) {
        size_t count = MIN(size - i, 3);
        uint32_t group =
            (uint32_t)from[i] << 16 | (count > 1 ? (uint32_t)from[i + 1] << 8 : 0) | (count > 2 ? from[i + 2] : 0);
        for (size_t digit = 0; digit < 4; digit++) {
            if (digit <= count)
                *to++ = (uint8_t)digits[group >> (18 - 6 * digit) & 63];
            else if (!is_url)
                *to++ = '=';
        }
    }
    return to;
}

/* Returns the end of what it wrote. */
static uint8_t *read_piece(Encoding encoding, uint8_t *to, const uint8_t *from, size_t size) {
    switch (encoding) {
    case ENCODING_ASCII:
        for (size_t i = 0; i < size; i++) to[i] = from[i] & 0x7F;
        return to + size;
    case ENCODING_HEX:
        for (size_t i = 0; i < size; i++) {
            *to++ = (uint8_t) "0123456789abcdef"[from[i] >> 4];
            *to++ = (uint8_t) "0123456789abcdef"[from[i] & 15];
        }
        return to;
    case ENCODING_BASE64:
    case ENCODING_BASE64URL: return read_base64(to, from, size, encoding == ENCODING_BASE64URL);
    default: return (uint8_t *)memcpy(to, from, size) + size;
    }
}

/* For UTF-8, the least that it can be. */
static uint64_t decoded_length(Encoding encoding, uint64_t size) {
    switch (encoding) {
    case ENCODING_UTF8: return size / 3;
    case ENCODING_UTF16LE: return size / 2;
    case ENCODING_HEX: return size * 2;
    case ENCODING_BASE64: return (size + 2) / 3 * 4;
    case ENCODING_BASE64URL: return (size * 4 + 2) / 3;
    default: return size;
    }
}

String *encoding_read(Context *cx, Encoding encoding, Bytes bytes) {
    if (encoding == ENCODING_UTF16LE) bytes.size -= bytes.size % 2;
    if (bytes.size == 0) return ATOM(empty);
    uint64_t length = decoded_length(encoding, bytes.size);
    if (length > STRING_MAX_LENGTH)
        return FAIL(NULL, throw_coded_error(cx, "ERR_STRING_TOO_LONG",
                                            "Cannot create a string longer than 0x1fffffe8 characters"));
    if (encoding == ENCODING_UTF8) return string_from_utf8(cx, (const char *)bytes.data, bytes.size);
    String *s;
    uint8_t *to;
    TRY_OR(NULL, s, string_new(cx, length, encoding == ENCODING_UTF16LE, &to));
    for (size_t at = 0; at < bytes.size; at += PIECE) {
        to = read_piece(encoding, to, bytes.data + at, MIN(bytes.size - at, PIECE));
        CHECK_OR(NULL, context_poll(cx));
    }
    return s;
}
