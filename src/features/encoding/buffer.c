/* buffer.c: binding('buffer'). lib/ has checked the arguments, but a script may have shrunk a view or lied about its
 * length since, so every range is clamped again here. */
#include "vm/object/buffer.h"
#include "base/linear_search.h"
#include "features/encoding/encodings.h"
#include "host/library.h"

#include <stdlib.h>

#include <unicode/utf8.h>

static size_t args_clamped(Args args, uint32_t index, size_t limit) {
    Value v = args_get(args, index);
    if (!value_is_number(v)) return limit;
    double number = value_as_number(v);
    return number >= (double)limit ? limit : number > 0 ? (size_t)number : 0;
}

static bool args_bytes(Context *cx, Args args, uint32_t index, Bytes *out) {
    Value v = args_get(args, index);
    if (!value_is_view(v)) return FAIL(false, throw_invalid_type(cx, "buffer", "Uint8Array", v));
    size_t size = view_byte_length(value_as_view(v));
    *out = (Bytes){size ? view_data(value_as_view(v)) : (uint8_t *)"", size};
    return true;
}

/* The arguments (view, start, end). */
static bool args_range(Context *cx, Args args, uint32_t index, Bytes *out) {
    CHECK_OR(false, args_bytes(cx, args, index, out));
    size_t end = args_clamped(args, index + 2, out->size), start = args_clamped(args, index + 1, end);
    *out = (Bytes){out->data + start, end - start};
    return true;
}

static Encoding args_encoding(Args args, uint32_t index) {
    return (Encoding)args_clamped(args, index, ENCODING_BASE64URL);
}

static Value buffer_utf8_size(Context *cx, Args args) {
    String *text;
    size_t size;
    TRY(text, args_string(cx, args, 0, "string"));
    CHECK(encoding_utf8_size(cx, string_chars(text), &size));
    return value_from_int64((int64_t)size);
}

/* decode(view, start, end, encoding) */
static Value buffer_decode(Context *cx, Args args) {
    Bytes bytes;
    CHECK(args_range(cx, args, 0, &bytes));
    return result_from_string(encoding_read(cx, args_encoding(args, 3), bytes));
}

/* encode(view, start, end, encoding, text): the bytes written, or with a variant, [units read, bytes written]. */
static Value buffer_encode(Context *cx, Args args) {
    String *text;
    Bytes bytes;
    Encoded result;
    TRY(text, args_string(cx, args, 4, "string"));
    CHECK(args_range(cx, args, 0, &bytes));
    CHECK(encoding_write(cx, args_encoding(args, 3), string_chars(text), bytes, &result));
    Value counts[] = {value_from_int64(result.units_read), value_from_int64((int64_t)result.size)};
    return args_variant(args) ? value_from_array(array_from_values(cx, counts, 2)) : counts[1];
}

static bool bytes_compare(Context *cx, const uint8_t *a, const uint8_t *b, size_t size, int *order) {
    *order = 0;
    for (size_t at = 0; at < size && *order == 0; at += BUFFER_CHUNK_SIZE) {
        *order = memcmp(a + at, b + at, MIN(size - at, BUFFER_CHUNK_SIZE));
        CHECK_OR(false, context_poll(cx));
    }
    return true;
}

/* compare(a, start, end, b, start, end) */
static Value buffer_compare(Context *cx, Args args) {
    Bytes a, b;
    int order;
    CHECK(args_range(cx, args, 0, &a));
    CHECK(args_range(cx, args, 3, &b));
    CHECK(bytes_compare(cx, a.data, b.data, MIN(a.size, b.size), &order));
    return value_from_int(order ? (order > 0) - (order < 0) : (a.size > b.size) - (a.size < b.size));
}

/* copy(from, start, end, to, start): how many bytes there was room for. */
static Value buffer_copy(Context *cx, Args args) {
    Bytes from, to;
    CHECK(args_range(cx, args, 0, &from));
    CHECK(args_range(cx, args, 3, &to));
    size_t size = MIN(from.size, to.size);
    CHECK(bytes_move(cx, to.data, from.data, size));
    return value_from_int64((int64_t)size);
}

static Value search_linearly(Context *cx, Bytes hay, Bytes needle, int64_t from, int32_t step) {
    int64_t at = linear_search((Units){hay.data, (int64_t)hay.size, false},
                               (Units){needle.data, (int64_t)needle.size, false}, from, step, &cx->safepoint);
    return at == SEARCH_STOPPED ? VALUE_EXCEPTION : value_from_int64(at);
}

/* search(view, needle, from, step): the first match at `from` plus a multiple of `step`, which may be negative; or -1.
 */
static Value buffer_search(Context *cx, Args args) {
    Bytes hay, needle;
    int32_t step;
    CHECK(value_to_int32(cx, args_get(args, 3), &step));
    CHECK(args_bytes(cx, args, 0, &hay));
    CHECK(args_bytes(cx, args, 1, &needle));
    int64_t last = (int64_t)hay.size - (int64_t)needle.size, at = (int64_t)args_clamped(args, 2, hay.size);
    if (needle.size == 0) return value_from_int64(at);
    if (step < 0) at = MIN(at, last);
    NearMisses misses = {0};
    int64_t from = at;
    for (at -= at % step; at >= 0 && at <= last; at += step) {
        CHECK(context_poll(cx));
        if (step == 1) {
            size_t span = MIN((size_t)(last - at) + 1, BUFFER_CHUNK_SIZE);
            const uint8_t *first = memchr(hay.data + at, needle.data[0], span);
            at = first ? first - hay.data : at + (int64_t)span - 1;
        }
        if (hay.data[at] != needle.data[0]) continue;
        int order;
        CHECK(bytes_compare(cx, hay.data + at, needle.data, needle.size, &order));
        if (order == 0) return value_from_int64(at);
        if (near_misses_are_costly(&misses, needle.size, (uint64_t)llabs(at - from)))
            return search_linearly(cx, hay, needle, at, step);
    }
    return value_from_int(-1);
}

/* Whether the bytes are well-formed UTF-8 for code points up to the variant. */
static Value buffer_is_valid(Context *cx, Args args) {
    Bytes bytes;
    CHECK(args_bytes(cx, args, 0, &bytes));
    for (size_t at = 0; at < bytes.size;) {
        UChar32 c;
        U8_NEXT(bytes.data, at, bytes.size, c);
        if (c < 0 || c > args_variant(args)) return VALUE_FALSE;
        CHECK(context_poll(cx));
    }
    return VALUE_TRUE;
}

static const PropertySpec buffer_natives[] = {
    METHOD("compare", 6, buffer_compare),
    METHOD("copy", 5, buffer_copy),
    METHOD("decode", 4, buffer_decode),
    METHOD("encode", 5, buffer_encode),
    METHOD("encodeCounting", 5, buffer_encode, .variant = true),
    METHOD("isAscii", 1, buffer_is_valid, .variant = 0x7F),
    METHOD("isUtf8", 1, buffer_is_valid, .variant = 0x10FFFF),
    METHOD("search", 4, buffer_search),
    METHOD("utf8Size", 1, buffer_utf8_size),
    CONSTANT("MAX_STRING_LENGTH", STRING_MAX_LENGTH),
};

DEFINE_BINDING(buffer, buffer_natives);
