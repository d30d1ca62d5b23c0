/* uint8_text.c: Uint8Array to and from base64 and hex. https://tc39.es/ecma262/#sec-uint8array */
#include "builtins/buffer/methods.h"

typedef enum { ALPHABET_BASE64, ALPHABET_BASE64_URL } Alphabet;
typedef enum { LAST_CHUNK_LOOSE, LAST_CHUNK_STRICT, LAST_CHUNK_STOP_BEFORE_PARTIAL } LastChunk;

/* ---- Options ---- */

static bool require_options(Context *cx, Value options) {
    return value_is_undefined(options) || value_is_object(options) ||
           FAIL(false, throw_type_error(cx, "invalid_argument"));
}

static Value option_get(Context *cx, Value options, const char *name) {
    return value_is_undefined(options) ? options : value_get(cx, options, key_from_ascii(cx, name));
}

/* Which of `choices`, a list that ends with NULL and starts with the default. */
static bool option_choose(Context *cx, Value options, const char *name, const char *const *choices, unsigned *out) {
    Value v;
    TRY_OR(false, v, option_get(cx, options, name));
    *out = 0;
    if (value_is_undefined(v)) return true;
    if (value_is_string(v)) CHECK_OR(false, string_flatten(cx, value_as_string(v)));
    for (; value_is_string(v) && choices[*out]; ++*out) {
        if (string_equals_ascii(value_as_string(v), choices[*out])) return true;
    }
    return FAIL(false, throw_type_error(cx, "invalid option %V", v));
}

static bool option_alphabet(Context *cx, Value options, Alphabet *out) {
    return require_options(cx, options) &&
           option_choose(cx, options, "alphabet", (const char *const[]){"base64", "base64url", NULL}, out);
}

static BufferView *this_uint8_array(Context *cx, Args args) {
    Value v = args_this(args);
    if (value_is_kind(v, KIND_TYPED_ARRAY) && value_as_view(v)->type == ELEMENT_UINT8) return value_as_view(v);
    return FAIL(NULL, throw_type_error(cx, "Method Uint8Array.prototype.%s called on incompatible receiver %V",
                                       args_callee(args)->spec->name, v));
}

/* ---- Decoding. What came before an error has been written. ---- */

typedef struct Decoder {
    TextCodec codec;
    Alphabet alphabet;
    LastChunk last_chunk;
    Chars text;
    uint8_t *out;
    size_t capacity, written;
    uint32_t read;
} Decoder;

#define BAD_BASE64 "Found a character that cannot be part of a valid base64 string."
#define SHORT_BASE64 "The base64 input terminates with a single character, excluding padding (=)."
#define BAD_HEX "Input string must contain hex characters in even length"

static bool fail_syntax(Context *cx, const char *message) { return FAIL(false, throw_syntax_error(cx, "%s", message)); }

static bool skip_white_space(Context *cx, Chars text, uint32_t *index) {
    for (; *index < text.length; ++*index) {
        CHECK_OR(false, poll_at_element(cx, *index));
        uint16_t c = chars_at(text, *index);
        if (LIKELY(c > ' ') || (c != ' ' && c != '\t' && c != '\n' && c != '\f' && c != '\r')) break;
    }
    return true;
}

/* -1 if it is none. */
static int base64_digit(uint32_t c, Alphabet alphabet) {
    if (c - 'A' < 26) return (int)c - 'A';
    if (c - 'a' < 26) return (int)c - 'a' + 26;
    if (is_ascii_digit(c)) return (int)c - '0' + 52;
    if (c == (alphabet == ALPHABET_BASE64 ? '+' : '-')) return 62;
    return c == (alphabet == ALPHABET_BASE64 ? '/' : '_') ? 63 : -1;
}

static void emit_chunk(Decoder *d, uint32_t chunk, unsigned digits, uint32_t read) {
    chunk <<= 6 * (4 - digits);
    for (unsigned i = 1; i < digits; i++) d->out[d->written++] = (uint8_t)(chunk >> (24 - 8 * i));
    d->read = read;
}

/* `index` is just past the first "=". */
static bool decode_padding(Context *cx, Decoder *d, uint32_t chunk, unsigned digits, uint32_t index) {
    if (digits < 2) return fail_syntax(cx, BAD_BASE64);
    CHECK_OR(false, skip_white_space(cx, d->text, &index));
    if (digits == 2) {
        if (index == d->text.length)
            return d->last_chunk == LAST_CHUNK_STOP_BEFORE_PARTIAL || fail_syntax(cx, BAD_BASE64);
        if (chars_at(d->text, index) == '=') index++;
        CHECK_OR(false, skip_white_space(cx, d->text, &index));
    }
    if (index < d->text.length) return fail_syntax(cx, BAD_BASE64);
    if (d->last_chunk == LAST_CHUNK_STRICT && (chunk & (digits == 2 ? 0xF : 0x3)))
        return fail_syntax(cx, "The base64 input terminates with non-zero padding bits.");
    emit_chunk(d, chunk, digits, index);
    return true;
}

/* https://tc39.es/ecma262/#sec-frombase64 */
static bool decode_base64(Context *cx, Decoder *d) {
    uint32_t index = 0, chunk = 0;
    unsigned digits = 0;
    while (d->written < d->capacity) {
        CHECK_OR(false, skip_white_space(cx, d->text, &index));
        if (index == d->text.length) {
            if (digits > 0 && d->last_chunk == LAST_CHUNK_STOP_BEFORE_PARTIAL) return true;
            if (digits == 1 || (digits > 0 && d->last_chunk == LAST_CHUNK_STRICT)) return fail_syntax(cx, SHORT_BASE64);
            emit_chunk(d, chunk, digits, index);
            return true;
        }
        uint16_t c = chars_at(d->text, index++);
        if (c == '=') return decode_padding(cx, d, chunk, digits, index);
        int digit = base64_digit(c, d->alphabet);
        if (digit < 0) return fail_syntax(cx, BAD_BASE64);
        if (digits > d->capacity - d->written) return true;
        chunk = chunk << 6 | (uint32_t)digit;
        if (++digits < 4) continue;
        emit_chunk(d, chunk, digits, index);
        chunk = digits = 0;
    }
    return true;
}

/* https://tc39.es/ecma262/#sec-fromhex */
static bool decode_hex(Context *cx, Decoder *d) {
    if (d->text.length % 2 != 0) return fail_syntax(cx, BAD_HEX);
    for (; d->read < d->text.length && d->written < d->capacity; d->read += 2) {
        unsigned high = digit_value(chars_at(d->text, d->read)), low = digit_value(chars_at(d->text, d->read + 1));
        if ((high | low) >= 16) return fail_syntax(cx, BAD_HEX);
        CHECK_OR(false, poll_at_element(cx, d->written));
        d->out[d->written++] = (uint8_t)(high << 4 | low);
    }
    return true;
}

static bool decoder_from_args(Context *cx, Args args, Decoder *d) {
    static const char *const handlings[] = {"loose", "strict", "stop-before-partial", NULL};
    if (!value_is_string(args_get(args, 0)))
        return FAIL(false, throw_type_error(cx, "input argument must be a string"));
    String *text;
    TRY_OR(false, text, value_to_string(cx, args_get(args, 0)));
    *d = (Decoder){.codec = args_variant(args), .text = string_chars(text)};
    return d->codec == CODEC_HEX ||
           (option_alphabet(cx, args_get(args, 1), &d->alphabet) &&
            option_choose(cx, args_get(args, 1), "lastChunkHandling", handlings, &d->last_chunk));
}

static bool decode(Context *cx, Decoder *d) { return d->codec == CODEC_HEX ? decode_hex(cx, d) : decode_base64(cx, d); }

Value uint8_from_text(Context *cx, Args args) {
    Decoder d;
    CHECK(decoder_from_args(cx, args, &d));
    d.capacity = (size_t)d.text.length / 4 * 3 + 3; /* more than either codec can fill */
    TRY(d.out, (uint8_t *)bytes_new(cx, d.capacity));
    CHECK(decode(cx, &d));
    BufferView *result;
    TRY(result, typed_array_new(cx, ELEMENT_UINT8, NULL, d.written));
    CHECK(bytes_move(cx, view_data(result), d.out, d.written));
    return value_from_view(result);
}

Value uint8_set_from_text(Context *cx, Args args) {
    TypedRange self;
    Decoder d;
    TRY(self.view, this_uint8_array(cx, args));
    CHECK(decoder_from_args(cx, args, &d));
    CHECK(typed_range_refresh(cx, args, &self));
    d.out = view_data(self.view);
    d.capacity = self.length;
    CHECK(decode(cx, &d));
    Object *result = object_new(cx);
    object_add(cx, result, key_from_ascii(cx, "read"), value_from_size(d.read), ATTR_ALL);
    object_add(cx, result, key_from_ascii(cx, "written"), value_from_size(d.written), ATTR_ALL);
    return value_from_object(result);
}

/* ---- Encoding ---- */

Value uint8_to_base64(Context *cx, Args args) {
    TypedRange self;
    Alphabet alphabet;
    Value omits_padding;
    TRY(self.view, this_uint8_array(cx, args));
    CHECK(option_alphabet(cx, args_get(args, 0), &alphabet));
    TRY(omits_padding, option_get(cx, args_get(args, 0), "omitPadding"));
    CHECK(typed_range_refresh(cx, args, &self));
    const char *digits = alphabet == ALPHABET_BASE64
                             ? "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
                             : "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    size_t digit_count = (self.length * 4 + 2) / 3;
    size_t length = value_is_truthy(omits_padding) ? digit_count : align_up(digit_count, 4);
    String *result;
    uint8_t *out;
    TRY(result, string_new(cx, length, false, &out));
    const uint8_t *bytes = view_data(self.view);
    for (size_t group = 0; group * 3 < self.length; group++) {
        size_t count = MIN(self.length - group * 3, 3);
        uint32_t chunk = 0;
        for (size_t i = 0; i < count; i++) chunk |= (uint32_t)bytes[group * 3 + i] << (16 - 8 * i);
        for (size_t i = 0; i <= count; i++) out[group * 4 + i] = (uint8_t)digits[(chunk >> (18 - 6 * i)) & 63];
        CHECK(poll_at_element(cx, group));
    }
    memset(out + digit_count, '=', length - digit_count);
    return value_from_string(result);
}

Value uint8_to_hex(Context *cx, Args args) {
    static const uint8_t digits[] = "0123456789abcdef";
    TypedRange self;
    TRY(self.view, this_uint8_array(cx, args));
    CHECK(typed_range_refresh(cx, args, &self));
    String *result;
    uint8_t *out;
    TRY(result, string_new(cx, self.length * 2, false, &out));
    for (size_t i = 0; i < self.length; i++) {
        uint8_t byte = view_data(self.view)[i];
        out[2 * i] = digits[byte >> 4];
        out[2 * i + 1] = digits[byte & 15];
        CHECK(poll_at_element(cx, i));
    }
    return value_from_string(result);
}
