/* encodings.h: between strings and bytes, in the encodings that Buffer has. Every function polls. */
#pragma once

#include "vm/value/string.h"

/* lib/internal/core/encodings.js has the same numbers. */
typedef enum {
    ENCODING_UTF8,
    ENCODING_UTF16LE,
    ENCODING_LATIN1,
    ENCODING_ASCII,
    ENCODING_HEX,
    ENCODING_BASE64,
    ENCODING_BASE64URL,
} Encoding;

typedef struct Bytes {
    uint8_t *data;
    size_t size;
} Bytes;

typedef struct Encoded {
    size_t size;         /* written */
    uint32_t units_read; /* counted for UTF-8 only */
} Encoded;

MUST_USE bool encoding_utf8_size(Context *cx, Chars text, size_t *size);
/* Writes as many whole characters as fit. Hex stops at what is no digit; base64 skips it, and stops at padding. */
MUST_USE bool encoding_write(Context *cx, Encoding encoding, Chars text, Bytes out, Encoded *result);
String *encoding_read(Context *cx, Encoding encoding, Bytes bytes);
