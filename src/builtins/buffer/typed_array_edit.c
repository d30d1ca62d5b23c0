/* typed_array_edit.c: the methods of typed arrays that move elements about.
 * Converting an argument may shrink or detach the buffer, so each checks the length again before touching a byte. */
#include "builtins/buffer/methods.h"

/* Two arguments, from `first` on, as slice() takes them. `*end` is at least `*start`. */
static bool range_from_args(Context *cx, Args args, uint32_t first, size_t length, uint64_t *start, uint64_t *end) {
    CHECK_OR(false, value_to_relative_index(cx, args_get(args, first), length, 0, start));
    CHECK_OR(false, value_to_relative_index(cx, args_get(args, first + 1), length, length, end));
    *end = MAX(*start, *end);
    return true;
}

/* https://tc39.es/ecma262/#sec-%typedarray%.prototype.copywithin */
Value typed_copy_within(Context *cx, Args args) {
    TypedRange self;
    uint64_t to, from, end;
    CHECK(this_typed_range(cx, args, &self));
    CHECK(value_to_relative_index(cx, args_get(args, 0), self.length, 0, &to));
    CHECK(range_from_args(cx, args, 1, self.length, &from, &end));
    size_t count = MIN(end - from, self.length - to), furthest = MAX(to, from);
    if (count == 0) return args_this(args);
    CHECK(typed_range_refresh(cx, args, &self));
    if (furthest >= self.length) return args_this(args);
    count = MIN(count, self.length - furthest);
    CHECK(bytes_move(cx, view_element(self.view, to), view_element(self.view, from),
                     count << element_shift(self.view->type)));
    return args_this(args);
}

static ALWAYS_INLINE void fill_run(unsigned shift, uint8_t *place, size_t count, uint64_t bits) {
    for (size_t i = 0; i < count; i++) element_write(shift, place + (i << shift), bits);
}

static void fill_elements(unsigned shift, uint8_t *place, size_t count, uint64_t bits) {
    switch (bits == 0 ? 0 : shift) {
    case 0: memset(place, (uint8_t)bits, count << shift); break;
    case 1: fill_run(1, place, count, bits); break;
    case 2: fill_run(2, place, count, bits); break;
    default: fill_run(3, place, count, bits); break;
    }
}

/* https://tc39.es/ecma262/#sec-%typedarray%.prototype.fill */
Value typed_fill(Context *cx, Args args) {
    TypedRange self;
    uint64_t bits, start, end;
    CHECK(this_typed_range(cx, args, &self));
    CHECK(element_from_value(cx, self.view->type, args_get(args, 0), &bits));
    CHECK(range_from_args(cx, args, 1, self.length, &start, &end));
    CHECK(typed_range_refresh(cx, args, &self));
    for (end = MIN(end, self.length); start < end; start += ELEMENT_POLL_INTERVAL) {
        fill_elements(element_shift(self.view->type), view_element(self.view, start),
                      MIN(end - start, ELEMENT_POLL_INTERVAL), bits);
        CHECK(context_poll(cx));
    }
    return args_this(args);
}

/* `to` may be `from`. */
static Value reverse_into(Context *cx, BufferView *to, const BufferView *from, size_t length) {
    unsigned shift = element_shift(from->type);
    uint8_t *target = view_data(to);
    const uint8_t *source = view_data(from);
    for (size_t i = 0; i < (length + 1) / 2; i++) {
        size_t low = i << shift, high = (length - 1 - i) << shift;
        uint64_t low_bits = element_read(shift, source + low), high_bits = element_read(shift, source + high);
        element_write(shift, target + low, high_bits);
        element_write(shift, target + high, low_bits);
        CHECK(poll_at_element(cx, i));
    }
    return value_from_view(to);
}

Value typed_reverse(Context *cx, Args args) {
    TypedRange self;
    CHECK(this_typed_range(cx, args, &self));
    return reverse_into(cx, self.view, self.view, self.length);
}

Value typed_to_reversed(Context *cx, Args args) {
    TypedRange self;
    BufferView *result;
    CHECK(this_typed_range(cx, args, &self));
    TRY(result, typed_array_new(cx, self.view->type, NULL, self.length));
    return reverse_into(cx, result, self.view, self.length);
}

/* https://tc39.es/ecma262/#sec-%typedarray%.prototype.set */
Value typed_set(Context *cx, Args args) {
    TypedRange self;
    double offset = 0;
    TRY(self.view, this_typed_array(cx, args));
    if (args.count > 1) CHECK(value_to_integer(cx, args.values[1], &offset));
    if (offset < 0) return throw_range_error(cx, "offset is out of bounds");
    CHECK(typed_range_refresh(cx, args, &self));
    if (value_is_kind(args_get(args, 0), KIND_TYPED_ARRAY)) {
        TypedRange source;
        CHECK(typed_range_from(cx, args, args_get(args, 0), &source));
        CHECK(typed_array_check_content(cx, self.view->type, source.view->type));
        if (offset + (double)source.length > (double)self.length)
            return throw_range_error(cx, "offset is out of bounds");
        return result_from_success(typed_array_copy(cx, self.view, (size_t)offset, source.view, source.length));
    }
    Object *source;
    uint64_t length;
    TRY(source, value_to_object(cx, args_get(args, 0)));
    CHECK(length_of_array_like(cx, source, &length));
    if (offset + (double)length > (double)self.length) return throw_range_error(cx, "offset is out of bounds");
    return result_from_success(typed_array_copy_object(cx, self.view, (size_t)offset, source, length));
}

/* https://tc39.es/ecma262/#sec-%typedarray%.prototype.slice */
Value typed_slice(Context *cx, Args args) {
    TypedRange self;
    BufferView *result;
    uint64_t start, end;
    CHECK(this_typed_range(cx, args, &self));
    CHECK(range_from_args(cx, args, 0, self.length, &start, &end));
    TRY(result, typed_array_species_new(cx, args, self.view, end - start));
    if (start == end) return value_from_view(result);
    CHECK(typed_range_refresh(cx, args, &self));
    size_t count = start < self.length ? MIN(end, self.length) - start : 0;
    if (result->type != self.view->type) {
        for (size_t i = 0; i < count; i++) {
            CHECK(typed_array_set(cx, result, i, typed_array_get(cx, self.view, start + i)));
            CHECK(context_poll(cx));
        }
    } else if (count > 0) {
        size_t size = MIN(count, view_length(result)) << element_shift(result->type);
        uint8_t *to = view_data(result), *from = view_element(self.view, start);
        if (result->buffer->store != self.view->buffer->store)
            return bytes_move(cx, to, from, size) ? value_from_view(result) : VALUE_EXCEPTION;
        for (size_t i = 0; i < size; i++) { /* upwards, even where that reads what it has written */
            to[i] = from[i];
            CHECK(poll_at_element(cx, i));
        }
    }
    return value_from_view(result);
}

/* https://tc39.es/ecma262/#sec-%typedarray%.prototype.subarray */
Value typed_subarray(Context *cx, Args args) {
    BufferView *view;
    uint64_t start, end;
    TRY(view, this_typed_array(cx, args));
    CHECK(range_from_args(cx, args, 0, view_length(view), &start, &end));
    size_t length = view->tracks_length && value_is_undefined(args_get(args, 1)) ? TRACKS_LENGTH : end - start;
    size_t byte_offset = view->byte_offset + (start << element_shift(view->type));
    return result_from_view(typed_array_species_view(cx, args, view, byte_offset, length));
}

/* https://tc39.es/ecma262/#sec-%typedarray%.prototype.with */
Value typed_with(Context *cx, Args args) {
    TypedRange self;
    double index;
    uint64_t bits;
    CHECK(this_typed_range(cx, args, &self));
    ElementType type = self.view->type;
    CHECK(value_to_integer(cx, args_get(args, 0), &index));
    if (index < 0) index += (double)self.length;
    CHECK(element_from_value(cx, type, args_get(args, 1), &bits));
    size_t left = view_length(self.view);
    if (index < 0 || index >= (double)left) return throw_range_error(cx, "Invalid typed array index");
    BufferView *result;
    TRY(result, typed_array_new(cx, type, NULL, self.length));
    CHECK(typed_array_copy(cx, result, 0, self.view, MIN(left, self.length)));
    for (size_t i = left; i < self.length; i++) {
        CHECK(typed_array_set(cx, result, i, VALUE_UNDEFINED));
        CHECK(poll_at_element(cx, i));
    }
    if ((size_t)index < self.length) element_write(element_shift(type), view_element(result, (size_t)index), bits);
    return value_from_view(result);
}
