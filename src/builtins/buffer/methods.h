/* methods.h: what the files of ArrayBuffer, DataView, the typed arrays and Atomics share. */
#pragma once

#include "builtins/builtin.h"
#include "vm/object/buffer.h"

/* How many elements a loop that runs no script handles between polls. */
enum { ELEMENT_POLL_INTERVAL = 1 << 15 };

MUST_USE static inline bool poll_at_element(Context *cx, size_t index) {
    return LIKELY(index % ELEMENT_POLL_INTERVAL != ELEMENT_POLL_INTERVAL - 1) || context_poll(cx);
}
static inline Value value_from_size(size_t size) { return value_from_int64((int64_t)size); }
static inline Value value_from_view(const BufferView *view) { return value_from_object(&view->object); }
static inline Value result_from_view(const BufferView *view) { return result_from_object((const Object *)view); }
static inline uint8_t *view_element(const BufferView *view, size_t index) {
    return view_data(view) + (index << element_shift(view->type));
}

/* ---- array_buffer.c ---- */

/* For a view that is detached or out of bounds. The message names the running native, as a property of `owner`. */
COLD Value throw_out_of_bounds(Context *cx, Args args, const char *owner);
/* ToIndex. Its RangeError reads `format`, with the value for a %V. */
MUST_USE bool index_from_value(Context *cx, Value v, const char *format, uint64_t *out);

/* ---- typed_array_create.c ---- */

/* A typed array, and its length when it was last checked. */
typedef struct TypedRange {
    BufferView *view;
    size_t length;
} TypedRange;

BufferView *this_typed_array(Context *cx, Args args);
/* ValidateTypedArray, on behalf of the native that `args` belongs to. */
MUST_USE bool typed_range_from(Context *cx, Args args, Value v, TypedRange *out);
MUST_USE static inline bool this_typed_range(Context *cx, Args args, TypedRange *out) {
    return typed_range_from(cx, args, args_this(args), out);
}
/* Checks it again after script has run. */
MUST_USE static inline bool typed_range_refresh(Context *cx, Args args, TypedRange *range) {
    return typed_range_from(cx, args, value_from_view(range->view), range);
}
/* TypedArraySpeciesCreate: with a length, or over the exemplar's buffer. */
BufferView *typed_array_species_new(Context *cx, Args args, BufferView *exemplar, size_t length);
BufferView *typed_array_species_view(Context *cx, Args args, BufferView *exemplar, size_t byte_offset, size_t length);
/* Copies, converting, `count` elements from the start of `from`. Both ranges are in bounds, and may overlap. */
MUST_USE bool typed_array_copy(Context *cx, BufferView *to, size_t start, BufferView *from, size_t count);
/* Gets and sets the first `count` elements of any object. */
MUST_USE bool typed_array_copy_object(Context *cx, BufferView *to, size_t start, Object *from, size_t count);
MUST_USE bool typed_array_check_content(Context *cx, ElementType a, ElementType b);

/* ---- The natives in the prototypes' tables ---- */

/* typed_array_edit.c */
NativeCall typed_copy_within, typed_fill, typed_reverse, typed_to_reversed, typed_set, typed_slice, typed_subarray,
    typed_with;

/* typed_array_sort.c */
NativeCall typed_sort, typed_to_sorted;

/* uint8_text.c. The variant is the TextCodec. */
typedef enum { CODEC_BASE64, CODEC_HEX } TextCodec;
NativeCall uint8_from_text, uint8_set_from_text, uint8_to_base64, uint8_to_hex;
