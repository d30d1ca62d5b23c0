/* uri.c: the URI functions, escape and unescape. https://tc39.es/ecma262/#sec-uri-handling-functions */
#include "builtins/builtin.h"

enum { URI_COMPONENT, URI_WHOLE };

static bool is_one_of(uint32_t c, const char *list) { return c && c < 0x80 && strchr(list, (int)c); }
static bool is_reserved(uint32_t c) { return is_one_of(c, ";/?:@&=+$,#"); }
static Value throw_malformed(Context *cx) { return throw_error(cx, INTRINSIC_URI_ERROR_PROTOTYPE, "URI malformed"); }

static void append_escape(StringBuilder *builder, uint32_t value, int digits) {
    builder_append_unit(builder, '%');
    if (digits == 4) builder_append_unit(builder, 'u');
    while (digits--) builder_append_unit(builder, "0123456789ABCDEF"[value >> 4 * digits & 15]);
}

/* -1 unless there are that many hexadecimal digits at `index`. */
static int32_t read_hex(Chars text, uint32_t index, uint32_t digits) {
    if (index + digits > text.length) return -1;
    int32_t value = 0;
    for (uint32_t i = 0; i < digits; i++) {
        unsigned digit = digit_value(chars_at(text, index + i));
        if (digit >= 16) return -1;
        value = value * 16 + (int32_t)digit;
    }
    return value;
}

/* The builder has `s` up to `copied`, rewritten. If nothing needed that, `s` itself is the result. */
static Value finish_rewrite(StringBuilder *builder, String *s, uint32_t copied) {
    if (copied == 0) return value_from_string(s);
    builder_append_chars(builder, chars_slice(string_chars(s), copied, string_length(s)));
    return result_from_string(builder_finish(builder));
}

/* https://tc39.es/ecma262/#sec-encode */
static Value uri_encode(Context *cx, Args args) {
    String *s;
    TRY(s, value_to_string(cx, args_get(args, 0)));
    Chars text = string_chars(s);
    StringBuilder builder = {.cx = cx};
    uint32_t copied = 0;
    for (uint32_t i = 0; i < text.length;) {
        CHECK(context_poll(cx));
        uint32_t start = i, c = chars_next_code_point(text, &i);
        if (digit_value(c) < 36 || is_one_of(c, "-_.!~*'()") || (args_variant(args) == URI_WHOLE && is_reserved(c)))
            continue;
        if (builder.has_failed) return VALUE_EXCEPTION;
        if (is_surrogate(c)) return throw_malformed(cx);
        builder_append_chars(&builder, chars_slice(text, copied, start));
        char bytes[4];
        size_t size = chars_to_utf8(chars_slice(text, start, i), bytes, sizeof bytes, NULL);
        for (size_t at = 0; at < size; at++) append_escape(&builder, (uint8_t)bytes[at], 2);
        copied = i;
    }
    return finish_rewrite(&builder, s, copied);
}

static int32_t read_escaped_byte(Chars text, uint32_t *index) {
    *index += 3;
    return *index <= text.length && chars_at(text, *index - 3) == '%' ? read_hex(text, *index - 2, 2) : -1;
}

/* One escaped UTF-8 sequence, or -1 if it is ill-formed. */
static int32_t read_escaped_code_point(Chars text, uint32_t *index) {
    static const int32_t smallest[] = {0, 0x80, 0x800, 0x10000};
    int32_t c = read_escaped_byte(text, index);
    if (c < 0x80) return c;
    if (c < 0xC0 || c >= 0xF8) return -1;
    int trailing = c < 0xE0 ? 1 : c < 0xF0 ? 2 : 3;
    c &= 0x3F >> trailing;
    for (int i = 0; i < trailing; i++) {
        int32_t byte = read_escaped_byte(text, index);
        if (byte < 0x80 || byte >= 0xC0) return -1;
        c = c << 6 | (byte & 0x3F);
    }
    return c < smallest[trailing] || c > 0x10FFFF || is_surrogate(c) ? -1 : c;
}

/* https://tc39.es/ecma262/#sec-decode */
static Value uri_decode(Context *cx, Args args) {
    String *s;
    TRY(s, value_to_string(cx, args_get(args, 0)));
    Chars text = string_chars(s);
    StringBuilder builder = {.cx = cx};
    uint32_t copied = 0;
    for (uint32_t i = 0; i < text.length;) {
        CHECK(context_poll(cx));
        if (chars_at(text, i) != '%') {
            i++;
            continue;
        }
        uint32_t start = i;
        int32_t c = read_escaped_code_point(text, &i);
        if (c < 0) return throw_malformed(cx);
        if (args_variant(args) == URI_WHOLE && is_reserved(c)) continue;
        CHECK(builder_append_chars(&builder, chars_slice(text, copied, start)));
        CHECK(builder_append_code_point(&builder, c));
        copied = i;
    }
    return finish_rewrite(&builder, s, copied);
}

/* https://tc39.es/ecma262/#sec-escape-string */
static Value uri_escape(Context *cx, Args args) {
    String *s;
    TRY(s, value_to_string(cx, args_get(args, 0)));
    Chars text = string_chars(s);
    StringBuilder builder = {.cx = cx};
    uint32_t copied = 0;
    for (uint32_t i = 0; i < text.length; i++) {
        CHECK(context_poll(cx));
        uint16_t unit = chars_at(text, i);
        if (digit_value(unit) < 36 || is_one_of(unit, "@*_+-./")) continue;
        builder_append_chars(&builder, chars_slice(text, copied, i));
        append_escape(&builder, unit, unit > 0xFF ? 4 : 2);
        if (builder.has_failed) return VALUE_EXCEPTION;
        copied = i + 1;
    }
    return finish_rewrite(&builder, s, copied);
}

/* https://tc39.es/ecma262/#sec-unescape-string */
static Value uri_unescape(Context *cx, Args args) {
    String *s;
    TRY(s, value_to_string(cx, args_get(args, 0)));
    Chars text = string_chars(s);
    StringBuilder builder = {.cx = cx};
    uint32_t copied = 0;
    for (uint32_t i = 0; i + 2 < text.length; i++) {
        CHECK(context_poll(cx));
        if (chars_at(text, i) != '%') continue;
        bool is_long = chars_at(text, i + 1) == 'u';
        int32_t unit = is_long ? read_hex(text, i + 2, 4) : read_hex(text, i + 1, 2);
        if (unit < 0) continue;
        CHECK(builder_append_chars(&builder, chars_slice(text, copied, i)));
        CHECK(builder_append_unit(&builder, unit));
        copied = i + (is_long ? 6 : 3);
    }
    return finish_rewrite(&builder, s, copied);
}

const IntrinsicSpec decode_uri_spec = {.function = NATIVE("decodeURI", 1, uri_decode, .variant = URI_WHOLE)};
const IntrinsicSpec decode_uri_component_spec = {
    .function = NATIVE("decodeURIComponent", 1, uri_decode, .variant = URI_COMPONENT)};
const IntrinsicSpec encode_uri_spec = {.function = NATIVE("encodeURI", 1, uri_encode, .variant = URI_WHOLE)};
const IntrinsicSpec encode_uri_component_spec = {
    .function = NATIVE("encodeURIComponent", 1, uri_encode, .variant = URI_COMPONENT)};
const IntrinsicSpec escape_spec = {.function = NATIVE("escape", 1, uri_escape)};
const IntrinsicSpec unescape_spec = {.function = NATIVE("unescape", 1, uri_unescape)};
