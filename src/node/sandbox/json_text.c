#include "node/sandbox/json_text.h"

#include "base/chars.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unicode/utf16.h>
#include <unicode/utf8.h>

/* ---- Checking. Each skip_* gives what follows its part, or NULL if that is not there. ---- */

static const char *skip_space(const char *at, const char *end) {
    while (at < end && (*at == ' ' || *at == '\t' || *at == '\n' || *at == '\r')) at++;
    return at;
}

static const char *skip_word(const char *at, const char *end, const char *word) {
    size_t length = strlen(word);
    return (size_t)(end - at) >= length && memcmp(at, word, length) == 0 ? at + length : NULL;
}

static const char *skip_digits(const char *at, const char *end) {
    const char *start = at;
    while (at < end && *at >= '0' && *at <= '9') at++;
    return at == start ? NULL : at;
}

static const char *skip_number(const char *at, const char *end) {
    at += at < end && *at == '-';
    at = at < end && *at == '0' ? at + 1 : skip_digits(at, end);
    if (at && at < end && *at == '.') at = skip_digits(at + 1, end);
    if (!at || at == end || (*at != 'e' && *at != 'E')) return at;
    at++;
    return skip_digits(at + (at < end && (*at == '+' || *at == '-')), end);
}

/* The length of the well-formed character at `at`, which is not ASCII; or 0. */
static size_t measure_character(const char *at, const char *end) {
    int32_t length = 0, available = (int32_t)MIN(end - at, U8_MAX_LENGTH);
    UChar32 code_point;
    U8_NEXT((const uint8_t *)at, length, available, code_point);
    return code_point < 0 ? 0 : (size_t)length;
}

enum { ESCAPE_DIGITS = 4 };
static const char escape_letters[] = "\"\\/bfnrt", escaped_bytes[] = "\"\\/\b\f\n\r\t";

/* `at` follows the backslash. */
static const char *skip_escape(const char *at, const char *end) {
    if (at == end || *at == '\0') return NULL;
    if (*at != 'u') return strchr(escape_letters, *at) ? at + 1 : NULL;
    if (end - at <= ESCAPE_DIGITS) return NULL;
    for (int i = 1; i <= ESCAPE_DIGITS; i++) {
        if (digit_value((uint8_t)at[i]) >= 16) return NULL;
    }
    return at + 1 + ESCAPE_DIGITS;
}

static const char *skip_string(const char *at, const char *end) {
    if (at == end || *at++ != '"') return NULL;
    while (at && at < end) {
        uint8_t byte = (uint8_t)*at;
        if (byte == '"') return at + 1;
        size_t length = byte < ' ' ? 0 : byte < 0x80 ? 1 : measure_character(at, end);
        at = byte == '\\' ? skip_escape(at + 1, end) : length ? at + length : NULL;
    }
    return NULL;
}

static const char *skip_primitive(const char *at, const char *end) {
    switch (at == end ? '\0' : *at) {
    case '"': return skip_string(at, end);
    case 't': return skip_word(at, end, "true");
    case 'f': return skip_word(at, end, "false");
    case 'n': return skip_word(at, end, "null");
    default: return skip_number(at, end);
    }
}

static const char *skip_key(const char *at, const char *end) {
    at = skip_string(at, end);
    at = at ? skip_word(skip_space(at, end), end, ":") : NULL;
    return at ? skip_space(at, end) : NULL;
}

/* The closing bracket of each array and object that is open. Only a very deep value takes memory, and so can be
 * refused for want of it. */
typedef struct Closers {
    size_t count;
    char outer[1024];
    VEC(char) inner;
} Closers;

static bool push_closer(Closers *open, char closer) {
    size_t index = open->count++;
    if (index < sizeof open->outer) {
        open->outer[index] = closer;
        return true;
    }
    open->inner.count = index - sizeof open->outer;
    return VEC_PUSH(&open->inner, closer);
}

static char last_closer(const Closers *open) {
    size_t index = open->count - 1;
    return index < sizeof open->outer ? open->outer[index] : open->inner.items[index - sizeof open->outer];
}

static const char *skip_value(const char *at, const char *end, Closers *open, size_t *depth) {
    for (;;) {
        if (open->count != 0 && last_closer(open) == '}' && !(at = skip_key(at, end))) return NULL;
        if (at < end && (*at == '[' || *at == '{')) {
            char closer = *at == '[' ? ']' : '}';
            if (!push_closer(open, closer)) return NULL;
            *depth = MAX(*depth, open->count);
            at = skip_space(at + 1, end);
            if (at == end || *at != closer) continue;
        } else if (!(at = skip_primitive(at, end))) {
            return NULL;
        }
        for (; open->count != 0; open->count--, at++) {
            at = skip_space(at, end);
            if (at == end || *at != last_closer(open)) break;
        }
        if (open->count == 0) return at;
        if (at == end || *at != ',') return NULL;
        at = skip_space(at + 1, end);
    }
}

JsonText json_text_check(const char *bytes, size_t size, size_t *depth) {
    if (size == 0) return (JsonText){0};
    Closers open = {0};
    size_t deepest = 0;
    const char *end = bytes + size, *start = skip_space(bytes, end), *after = skip_value(start, end, &open, &deepest);
    VEC_FREE(&open.inner);
    if (depth) *depth = deepest;
    return after && skip_space(after, end) == end ? (JsonText){start, (size_t)(after - start)} : (JsonText){0};
}

/* ---- Reading ---- */

JsonType json_type(JsonText value) {
    switch (value.bytes ? *value.bytes : '\0') {
    case '\0': return JSON_ABSENT;
    case 'n': return JSON_NULL;
    case 't':
    case 'f': return JSON_BOOLEAN;
    case '"': return JSON_STRING;
    case '[': return JSON_ARRAY;
    case '{': return JSON_OBJECT;
    default: return JSON_NUMBER;
    }
}

static const char *pass_checked_string(const char *at) {
    for (at++; *at != '"'; at++) at += *at == '\\';
    return at + 1;
}

static const char *pass_checked_value(const char *at, const char *end) {
    if (*at != '"' && *at != '[' && *at != '{') return skip_primitive(at, end);
    size_t depth = 0;
    do {
        depth += *at == '[' || *at == '{';
        depth -= *at == ']' || *at == '}';
        at = *at == '"' ? pass_checked_string(at) : at + 1;
    } while (depth != 0);
    return at;
}

/* `*rest` starts with an opening bracket, a comma or a colon, or is the closing bracket alone. */
bool json_next_item(JsonText *rest, JsonText *item) {
    if (rest->size <= 1) return false;
    const char *end = rest->bytes + rest->size, *start = skip_space(rest->bytes + 1, end);
    if (start + 1 == end) return false;
    const char *after = pass_checked_value(start, end), *next = skip_space(after, end);
    *item = (JsonText){start, (size_t)(after - start)};
    *rest = (JsonText){next, (size_t)(end - next)};
    return true;
}

bool json_next_member(JsonText *rest, JsonText *key, JsonText *value) {
    return json_next_item(rest, key) && json_next_item(rest, value);
}

JsonText json_member(JsonText object, const char *name) {
    JsonText key, value, found = {0};
    if (json_type(object) != JSON_OBJECT) return found;
    while (json_next_member(&object, &key, &value)) {
        if (json_is(key, name)) found = value;
    }
    return found;
}

/* `*at` is at the backslash of a \u escape. */
static UChar32 read_unit(const char **at) {
    UChar32 unit = 0;
    *at += strlen("\\u");
    for (int i = 0; i < ESCAPE_DIGITS; i++) unit = unit << 4 | (UChar32)digit_value((uint8_t) * (*at)++);
    return unit;
}

bool json_read_string(JsonText value, char *out, size_t capacity) {
    if (json_type(value) != JSON_STRING) return false;
    size_t size = 0;
    for (const char *at = value.bytes + 1; *at != '"';) {
        if (size + U8_MAX_LENGTH >= capacity) return false;
        if (*at != '\\') {
            out[size++] = *at++;
        } else if (at[1] != 'u') {
            out[size++] = escaped_bytes[strchr(escape_letters, at[1]) - escape_letters];
            at += 2;
        } else {
            UChar32 code_point = read_unit(&at);
            if (U16_IS_LEAD(code_point) && at[0] == '\\' && at[1] == 'u') {
                UChar32 trail = read_unit(&at);
                if (U16_IS_TRAIL(trail)) code_point = U16_GET_SUPPLEMENTARY(code_point, trail);
            }
            if (code_point == 0 || U_IS_SURROGATE(code_point)) return false;
            U8_APPEND_UNSAFE(out, size, code_point);
        }
    }
    out[size] = '\0';
    return true;
}

bool json_is(JsonText value, const char *text) {
    char own[64];
    return json_read_string(value, own, sizeof own) && strcmp(own, text) == 0;
}

double json_read_number(JsonText value) {
    char text[64];
    if (json_type(value) != JSON_NUMBER || value.size >= sizeof text) return NAN;
    memcpy(text, value.bytes, value.size);
    text[value.size] = '\0';
    return strtod(text, NULL); /* the command never leaves the "C" locale while it serves a sandbox */
}

/* ---- Writing ---- */

void json_add_bytes(JsonBuffer *buffer, const char *bytes, size_t size) {
    buffer->has_failed = buffer->has_failed || !VEC_RESERVE(&buffer->bytes, size);
    if (buffer->has_failed || size == 0) return;
    memcpy(buffer->bytes.items + buffer->bytes.count, bytes, size);
    buffer->bytes.count += size;
}

void json_add(JsonBuffer *buffer, const char *text) { json_add_bytes(buffer, text, strlen(text)); }

static void add_escape(JsonBuffer *buffer, uint8_t byte) {
    const char *known = byte != 0 && byte < 0x80 ? strchr(escaped_bytes, byte) : NULL;
    char text[sizeof "\\uffff"];
    if (known)
        snprintf(text, sizeof text, "\\%c", escape_letters[known - escaped_bytes]);
    else
        snprintf(text, sizeof text, "\\u%04x", byte < 0x80 ? byte : 0xFFFD);
    json_add(buffer, text);
}

void json_add_string(JsonBuffer *buffer, const char *bytes, size_t size) {
    json_add(buffer, "\"");
    for (size_t done = 0, plain = 0; done < size; done = ++plain) {
        for (size_t length = 1; plain < size && length != 0; plain += length) {
            uint8_t byte = (uint8_t)bytes[plain];
            length = byte >= 0x80 ? measure_character(bytes + plain, bytes + size)
                                  : byte >= ' ' && byte != '"' && byte != '\\';
        }
        json_add_bytes(buffer, bytes + done, plain - done);
        if (plain < size) add_escape(buffer, (uint8_t)bytes[plain]);
    }
    json_add(buffer, "\"");
}
