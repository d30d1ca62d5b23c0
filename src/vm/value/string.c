/* string.c: making, joining, slicing and flattening strings. */
#include "vm/value/string.h"

#include "base/number_text.h"
#include "vm/exec/error.h"
#include "vm/value/atom.h"
#include "vm/value/text_buffer.h"

/* Text of up to this many bytes is copied: a rope or a slice would save little, and would keep its parts alive. */
enum { COPY_LIMIT = 28, COPY_PIECE = 1 << 19 };

/* What Context.slice_credit gains from each byte of new text, and from each slice that would rather be a copy. */
enum { CREDIT_PER_BYTE = 4, CREDIT_PER_SLICE = 256 };

Value throw_string_too_long(Context *cx) { return throw_range_error(cx, "Invalid string length"); }

String *string_new(Context *cx, uint64_t length, bool is_wide, uint8_t **text) {
    if (UNLIKELY(length > STRING_MAX_LENGTH)) return FAIL(NULL, throw_string_too_long(cx));
    String *s;
    TRY_OR(NULL, s, (String *)cell_new(cx, KIND_STRING, offsetof(String, own_text) + (length << is_wide)));
    s->cell.count = (uint32_t)length;
    s->cell.flags = is_wide ? STRING_WIDE : 0;
    s->text = *text = (uint8_t *)s + offsetof(String, own_text);
    cx->slice_credit += CREDIT_PER_BYTE * (length << is_wide);
    return s;
}

TextBuffer *text_buffer_new(Context *cx, size_t capacity) {
    size_t size = align_up(sizeof(TextBuffer) + capacity + 2, CELL_ALIGNMENT);
    TextBuffer *buffer;
    TRY_OR(NULL, buffer, (TextBuffer *)cell_new(cx, KIND_BYTES, size));
    buffer->cell.small = 1;
    cx->slice_credit += CREDIT_PER_BYTE * size;
    buffer->capacity = (uint32_t)(size - sizeof(TextBuffer) - 2);
    return buffer;
}

bool text_buffer_try_truncate(Context *cx, TextBuffer *buffer, size_t capacity) {
    if (!gc_try_truncate(&cx->heap, &buffer->cell, sizeof(TextBuffer) + capacity + 2)) return false;
    buffer->capacity = (uint32_t)capacity;
    return true;
}

String *string_new_linked(Context *cx, Cell *owner, Chars chars) {
    String *s = CELL_NEW(cx, String, KIND_LINKED_STRING);
    s->cell.count = chars.length;
    s->cell.flags = chars.is_wide ? STRING_WIDE : 0;
    s->text = chars.latin1;
    s->owner = owner;
    return s;
}

static inline void copy_piece(uint8_t *to, bool to_wide, Chars chars) {
    if (to_wide != chars.is_wide) {
        if (to_wide)
            chars_copy_to_utf16((uint16_t *)to, chars);
        else
            chars_copy_to_latin1(to, chars);
    } else if (chars_byte_size(chars) == 1) {
        *to = *chars.latin1;
    } else if (chars.length != 0) {
        memcpy(to, chars.latin1, chars_byte_size(chars));
    }
}

bool text_copy(Context *cx, uint8_t *to, bool to_wide, Chars chars) {
    while (UNLIKELY(chars.length > COPY_PIECE)) {
        copy_piece(to, to_wide, chars_slice(chars, 0, COPY_PIECE));
        to += (size_t)COPY_PIECE << to_wide;
        chars = chars_slice(chars, COPY_PIECE, chars.length);
        CHECK_OR(false, context_poll(cx));
    }
    copy_piece(to, to_wide, chars);
    return true;
}

String *string_from_chars(Context *cx, Chars chars) {
    if (chars.length == 0) return ATOM(empty);
    if (chars.length == 1 && chars_at(chars, 0) <= 0xFF) return &static_unit_atoms[chars_at(chars, 0)];
    bool is_wide = chars.is_wide && !chars_fit_latin1(chars);
    String *s;
    uint8_t *text;
    TRY_OR(NULL, s, string_new(cx, chars.length, is_wide, &text));
    return text_copy(cx, text, is_wide, chars) ? s : NULL;
}

String *string_from_ascii(Context *cx, const char *text) { return string_from_chars(cx, chars_from_ascii(text)); }

String *string_from_unit(Context *cx, uint16_t unit) {
    return unit <= 0xFF ? &static_unit_atoms[unit] : string_from_chars(cx, chars_utf16(&unit, 1));
}

String *string_from_code_point(Context *cx, uint32_t code_point) {
    if (code_point <= 0xFFFF) return string_from_unit(cx, (uint16_t)code_point);
    const uint16_t pair[] = {lead_surrogate_of(code_point), trail_surrogate_of(code_point)};
    return string_from_chars(cx, chars_utf16(pair, 2));
}

String *string_from_int(Context *cx, int64_t number) {
    uint8_t digits[20], *end = digits + sizeof digits, *start = end;
    uint64_t magnitude = number < 0 ? -(uint64_t)number : (uint64_t)number;
    do {
        *--start = '0' + magnitude % 10;
        magnitude /= 10;
    } while (magnitude != 0);
    if (number < 0) *--start = '-';
    return string_from_chars(cx, chars_latin1(start, (uint32_t)(end - start)));
}

String *string_from_number(Context *cx, double number) {
    if (__builtin_fabs(number) <= MAX_SAFE_INTEGER && (double)(int64_t)number == number)
        return string_from_int(cx, (int64_t)number);
    NumberText text;
    number_text_shortest(&text, number);
    return string_from_chars(cx, chars_latin1((const uint8_t *)text.text, text.length));
}

/* The bytes of text that `owner` keeps. */
static size_t owned_size(const Cell *owner) {
    return owner->kind == KIND_STRING ? chars_byte_size(string_chars((const String *)owner))
                                      : ((const TextBuffer *)owner)->capacity;
}

/* A slice that shares text keeps all of it alive, so one that is a small part of it is copied. Always doing so would
 * make a loop over `text.slice(i)` quadratic. So copies are paid for out of a credit, which keeps their total size in
 * proportion to the other work that the worker has done; a slice that cannot be paid for shares after all. */
String *string_slice(Context *cx, String *s, uint32_t start, uint32_t end) {
    enum { MOST_KEPT_PER_BYTE = 4, SMALL_OWNER = 256 };
    if (end - start == string_length(s)) return s;
    Chars chars = chars_slice(string_chars(s), start, end);
    size_t size = chars_byte_size(chars);
    if (size <= COPY_LIMIT) return string_from_chars(cx, chars);
    Cell *owner = s->cell.kind == KIND_LINKED_STRING ? s->owner : &s->cell;
    if (owned_size(owner) <= MAX(size * MOST_KEPT_PER_BYTE, SMALL_OWNER)) return string_new_linked(cx, owner, chars);
    uint64_t credit = cx->slice_credit += CREDIT_PER_SLICE;
    bool is_affordable = size <= credit && (size <= GC_SMALL_LIMIT || gc_has_room(&cx->heap, size));
    if (!is_affordable) return string_new_linked(cx, owner, chars);
    String *copy = string_from_chars(cx, chars);
    cx->slice_credit = credit - size; /* the copy itself earns nothing */
    return copy;
}

String *string_concat(Context *cx, String *a, String *b) {
    uint32_t a_length = string_length(a), length = a_length + string_length(b);
    if (a_length == 0) return b;
    if (a_length == length) return a;
    if (UNLIKELY(length > STRING_MAX_LENGTH)) return FAIL(NULL, throw_string_too_long(cx));
    bool is_wide = string_is_wide(a) || string_is_wide(b);
    if (length << is_wide <= COPY_LIMIT && string_is_flat(a) && string_is_flat(b)) {
        uint8_t *text;
        String *s;
        TRY_OR(NULL, s, string_new(cx, length, is_wide, &text));
        copy_piece(text, is_wide, string_chars(a));
        copy_piece(text + (a_length << is_wide), is_wide, string_chars(b));
        return s;
    }
    String *rope = CELL_NEW(cx, String, KIND_LINKED_STRING);
    rope->cell.count = length;
    rope->cell.flags = is_wide ? STRING_WIDE : 0;
    rope->left = a;
    rope->right = b;
    return rope;
}

/* Writes all of `s` at `to`, but for a leaf whose text is there already. Recursing only into the shorter side bounds
 * the depth by the logarithm of the length. */
static bool write_rope(Context *cx, uint8_t *to, bool wide, const String *s) {
    while (!string_is_flat(s)) {
        const String *left = s->left, *right = s->right;
        uint8_t *middle = to + ((size_t)string_length(left) << wide);
        if (string_length(left) < string_length(right)) {
            CHECK_OR(false, write_rope(cx, to, wide, left));
            to = middle;
            s = right;
        } else {
            if (string_is_flat(right) && string_length(right) <= COPY_PIECE)
                copy_piece(middle, wide, string_chars(right));
            else
                CHECK_OR(false, write_rope(cx, middle, wide, right));
            s = left;
        }
        CHECK_OR(false, context_poll(cx));
    }
    return s->text == to || text_copy(cx, to, wide, string_chars(s));
}

/* The buffer whose used text ends where the flat string `s` does, if there is one. */
static TextBuffer *buffer_ending_with(const String *s) {
    if (s->cell.kind != KIND_LINKED_STRING || s->owner->kind != KIND_BYTES || s->owner->small != 1) return NULL;
    TextBuffer *buffer = (TextBuffer *)s->owner;
    return s->text + chars_byte_size(string_chars(s)) == buffer->text + buffer->used ? buffer : NULL;
}

String *string_flatten_rope(Context *cx, String *rope) {
    bool wide = string_is_wide(rope);
    size_t size = (size_t)string_length(rope) << wide;
    const String *first = rope;
    while (!string_is_flat(first)) first = first->left;

    TextBuffer *buffer = string_is_wide(first) == wide ? buffer_ending_with(first) : NULL;
    size_t start = buffer ? (size_t)(first->text - buffer->text) : 0;
    if (!buffer || start + size > buffer->capacity) {
        /* Only a string that is being appended to for the second time gets spare room. */
        TRY_OR(NULL, buffer, text_buffer_new(cx, buffer ? size + size / 2 : size));
        start = 0;
    }
    buffer->used = (uint32_t)(start + size);
    CHECK_OR(NULL, write_rope(cx, buffer->text + start, wide, rope));
    rope->text = buffer->text + start;
    rope->left = NULL; /* and so the hash */
    STORE(cx, rope, owner, &buffer->cell);
    return rope;
}

bool string_compare(Context *cx, String *a, String *b, int *order) {
    if (!string_flatten(cx, a) || !string_flatten(cx, b)) return false;
    Chars left = string_chars(a), right = string_chars(b);
    while (UNLIKELY(left.length > COPY_PIECE && right.length > COPY_PIECE) &&
           chars_equal(chars_slice(left, 0, COPY_PIECE), chars_slice(right, 0, COPY_PIECE))) {
        left = chars_slice(left, COPY_PIECE, left.length);
        right = chars_slice(right, COPY_PIECE, right.length);
        CHECK_OR(false, context_poll(cx));
    }
    *order = chars_compare(left, right);
    return true;
}

Maybe string_equal(Context *cx, String *a, String *b) {
    if (a == b) return MAYBE_YES;
    if (string_length(a) != string_length(b) || (string_is_atom(a) && string_is_atom(b))) return MAYBE_NO;
    CHECK_OR(MAYBE_FAILED, string_flatten(cx, a));
    CHECK_OR(MAYBE_FAILED, string_flatten(cx, b));
    if (a->hash != b->hash && a->hash != 0 && b->hash != 0) return MAYBE_NO;
    if (LIKELY(string_length(a) <= COPY_PIECE)) return maybe_from_bool(chars_equal(string_chars(a), string_chars(b)));
    int order;
    return string_compare(cx, a, b, &order) ? maybe_from_bool(order == 0) : MAYBE_FAILED;
}
