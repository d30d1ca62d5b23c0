/* typed_array_sort.c: sort() and toSorted(). https://tc39.es/ecma262/#sec-%typedarray%.prototype.sort
 *
 * Without a comparator, elements become unsigned keys that have the same order, and those are sorted by radix. The keys
 * are a private copy, so another worker's writes cannot upset the counts. */
#include "builtins/array/array_like.h"
#include "builtins/buffer/methods.h"

#include <math.h>

enum { INSERTION_LIMIT = 96, RADIX = 256 };

typedef struct KeyCodec {
    uint64_t sign;     /* the sign bit; 0 in an unsigned type */
    uint64_t mask;     /* all of an element's bits */
    uint64_t infinity; /* 0 in an integer type */
} KeyCodec;

static KeyCodec key_codec_for(ElementType type) {
    uint64_t mask = UINT64_MAX >> (64 - 8 * element_size(type));
    bool is_signed = element_is_float(type) || type == ELEMENT_INT8 || type == ELEMENT_INT16 || type == ELEMENT_INT32 ||
                     type == ELEMENT_BIGINT64;
    return (KeyCodec){is_signed ? mask ^ (mask >> 1) : 0, mask,
                      element_is_float(type) ? element_from_number(type, INFINITY) : 0};
}

/* A NaN loses its sign, and so comes last. */
static inline uint64_t key_encode(KeyCodec codec, uint64_t bits) {
    if (!codec.infinity) return bits ^ codec.sign;
    return (bits & codec.sign) && (bits ^ codec.sign) <= codec.infinity ? bits ^ codec.mask : bits | codec.sign;
}

static inline uint64_t key_decode(KeyCodec codec, uint64_t key) {
    return key ^ (codec.infinity && !(key & codec.sign) ? codec.mask : codec.sign);
}

static void sort_by_insertion(const BufferView *view, size_t length) {
    KeyCodec codec = key_codec_for(view->type);
    unsigned shift = element_shift(view->type);
    uint64_t keys[INSERTION_LIMIT];
    for (size_t i = 0; i < length; i++) {
        uint64_t key = key_encode(codec, element_read(shift, view_element(view, i)));
        size_t at = i;
        for (; at > 0 && keys[at - 1] > key; at--) keys[at] = keys[at - 1];
        keys[at] = key;
    }
    for (size_t i = 0; i < length; i++) element_write(shift, view_element(view, i), key_decode(codec, keys[i]));
}

/* `scratch` has room for twice the elements. */
static ALWAYS_INLINE bool sort_by_radix(Context *cx, const BufferView *view, size_t length, unsigned shift,
                                        uint8_t *scratch) {
    KeyCodec codec = key_codec_for(view->type);
    uint8_t *data = view_data(view), *keys = scratch, *spare = scratch + (length << shift);
    unsigned digit_count = 1u << shift;
    size_t counts[sizeof(uint64_t)][RADIX];
    memset(counts, 0, digit_count * sizeof *counts);
    for (size_t i = 0; i < length; i++) {
        uint64_t key = key_encode(codec, element_read(shift, data + (i << shift)));
        element_write(shift, keys + (i << shift), key);
        for (unsigned digit = 0; digit < digit_count; digit++) counts[digit][(uint8_t)(key >> (8 * digit))]++;
        CHECK_OR(false, poll_at_element(cx, i));
    }
    for (unsigned digit = 0; digit < digit_count; digit++) {
        size_t *places = counts[digit];
        if (places[keys[digit]] == length) continue; /* all keys agree here */
        for (size_t i = 0, total = 0; i < RADIX; i++) {
            size_t count = places[i];
            places[i] = total;
            total += count;
        }
        for (size_t i = 0; i < length; i++) {
            uint64_t key = element_read(shift, keys + (i << shift));
            element_write(shift, spare + (places[(uint8_t)(key >> (8 * digit))]++ << shift), key);
            CHECK_OR(false, poll_at_element(cx, i));
        }
        uint8_t *sorted = spare;
        spare = keys;
        keys = sorted;
    }
    for (size_t i = 0; i < length; i++) {
        element_write(shift, data + (i << shift), key_decode(codec, element_read(shift, keys + (i << shift))));
        CHECK_OR(false, poll_at_element(cx, i));
    }
    return true;
}

/* Not inlined, or its 16 KiB of counts would also be on the stack while a comparator runs. */
static NOINLINE bool sort_by_value(Context *cx, const BufferView *view, size_t length) {
    if (length <= INSERTION_LIMIT) {
        sort_by_insertion(view, length);
        return true;
    }
    unsigned shift = element_shift(view->type);
    ArrayBuffer *scratch;
    TRY_OR(false, scratch, array_buffer_new(cx, 2 * length << shift));
    bool sorted;
    switch (shift) {
    case 0: sorted = sort_by_radix(cx, view, length, 0, scratch->data); break;
    case 1: sorted = sort_by_radix(cx, view, length, 1, scratch->data); break;
    case 2: sorted = sort_by_radix(cx, view, length, 2, scratch->data); break;
    default: sorted = sort_by_radix(cx, view, length, 3, scratch->data); break;
    }
    array_buffer_detach(cx, scratch);
    return sorted;
}

static bool sort_view(Context *cx, BufferView *view, size_t length, Value comparator) {
    if (value_is_undefined(comparator)) return sort_by_value(cx, view, length);
    if (length > ELEMENTS_MAX)
        return FAIL(false, throw_type_error(cx, "Custom comparefn not supported for huge TypedArrays"));
    Array *list;
    TRY_OR(false, list, array_new(cx, (uint32_t)length));
    for (size_t i = 0; i < length; i++) {
        CHECK_OR(false, array_push(cx, list, typed_array_get(cx, view, i)));
        CHECK_OR(false, context_poll(cx));
    }
    return list_sort(cx, list, comparator) && typed_array_copy_object(cx, view, 0, &list->object, length);
}

static bool require_comparator(Context *cx, Value v) {
    return value_is_undefined(v) || value_is_callable(v) ||
           FAIL(false, throw_type_error(cx, "The comparison function must be either a function or undefined: %V", v));
}

Value typed_sort(Context *cx, Args args) {
    TypedRange self;
    CHECK(require_comparator(cx, args_get(args, 0)));
    CHECK(this_typed_range(cx, args, &self));
    CHECK(sort_view(cx, self.view, self.length, args_get(args, 0)));
    return args_this(args);
}

Value typed_to_sorted(Context *cx, Args args) {
    TypedRange self;
    BufferView *result;
    CHECK(require_comparator(cx, args_get(args, 0)));
    CHECK(this_typed_range(cx, args, &self));
    TRY(result, typed_array_new(cx, self.view->type, NULL, self.length));
    CHECK(typed_array_copy(cx, result, 0, self.view, self.length));
    CHECK(sort_view(cx, result, self.length, args_get(args, 0)));
    return value_from_view(result);
}
