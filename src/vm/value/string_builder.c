/* string_builder.c: StringBuilder. */
#include "vm/value/text_buffer.h"

static bool builder_fail(StringBuilder *builder) {
    builder->has_failed = true;
    builder->capacity = builder->length;
    return false;
}

static Chars builder_chars(const StringBuilder *builder) {
    return (Chars){.latin1 = builder->text, .length = builder->length, .is_wide = builder->is_wide};
}

bool builder_reserve(StringBuilder *builder, uint64_t extra, bool wide) {
    if (builder->has_failed) return false;
    uint64_t needed = builder->length + extra;
    wide |= builder->is_wide;
    if (needed <= builder->capacity && wide == builder->is_wide) return true;
    if (needed > STRING_MAX_LENGTH) {
        throw_string_too_long(builder->cx);
        return builder_fail(builder);
    }
    uint64_t capacity =
        needed <= builder->capacity ? builder->capacity : MAX(MAX(needed, 46), builder->capacity * (uint64_t)2);
    TextBuffer *buffer = text_buffer_new(builder->cx, MIN(capacity, STRING_MAX_LENGTH) << wide);
    if (!buffer || !text_copy(builder->cx, buffer->text, wide, builder_chars(builder))) return builder_fail(builder);
    builder->text = buffer->text;
    builder->capacity = MIN(buffer->capacity >> wide, STRING_MAX_LENGTH);
    builder->is_wide = wide;
    return true;
}

bool builder_append_chars(StringBuilder *builder, Chars chars) {
    if (chars.length == 0) return !builder->has_failed;
    bool widens = chars.is_wide && !builder->is_wide && !chars_fit_latin1(chars);
    if (widens || chars.length > builder->capacity - builder->length)
        CHECK_OR(false, builder_reserve(builder, chars.length, widens));
    uint8_t *end = builder->text + ((size_t)builder->length << builder->is_wide);
    if (!text_copy(builder->cx, end, builder->is_wide, chars)) return builder_fail(builder);
    builder->length += chars.length;
    return true;
}

bool builder_append_string(StringBuilder *builder, String *s) {
    if (builder->has_failed || !string_flatten(builder->cx, s)) return builder_fail(builder);
    return builder_append_chars(builder, string_chars(s));
}

bool builder_append_code_point(StringBuilder *builder, uint32_t code_point) {
    if (code_point <= 0xFFFF) return builder_append_unit(builder, (uint16_t)code_point);
    return builder_append_unit(builder, lead_surrogate_of(code_point)) &&
           builder_append_unit(builder, trail_surrogate_of(code_point));
}

String *builder_finish(StringBuilder *builder) {
    if (builder->has_failed) return NULL;
    Chars chars = builder_chars(builder);
    if (chars.length <= 64) return string_from_chars(builder->cx, chars);
    Context *cx = builder->cx;
    TextBuffer *buffer = CONTAINER_OF(builder->text, TextBuffer, text);
    size_t size = chars_byte_size(chars);
    /* The string would keep the spare room for as long as it lives, so much of that is worth a copy. */
    bool is_wasteful = builder->capacity - chars.length > chars.length / 8;
    if (is_wasteful && !text_buffer_try_truncate(cx, buffer, size) && gc_has_room(&cx->heap, size))
        return string_from_chars(cx, chars);
    /* The buffer's `used` stays 0, so that adding a newline to the result does not earn it room for more. */
    builder->capacity = builder->length;
    return string_new_linked(cx, &buffer->cell, chars);
}
