/* data_view.c: DataView. https://tc39.es/ecma262/#sec-dataview-objects */
#include "builtins/buffer/methods.h"

#define BAD_OFFSET "Start offset %V is outside the bounds of the buffer"
#define BAD_LENGTH "Invalid DataView length %V"
#define BAD_ACCESS "Offset is outside the bounds of the DataView"

static bool check_range(Context *cx, ArrayBuffer *buffer, uint64_t offset, uint64_t length) {
    if (array_buffer_is_detached(buffer))
        return FAIL(false, throw_type_error(cx, "Cannot perform DataView constructor on a detached ArrayBuffer"));
    size_t available = array_buffer_length(buffer);
    if (offset > available) return FAIL(false, throw_range_error(cx, BAD_OFFSET, value_from_size(offset)));
    return length == TRACKS_LENGTH || length <= available - offset ||
           FAIL(false, throw_range_error(cx, BAD_LENGTH, value_from_size(length)));
}

/* https://tc39.es/ecma262/#sec-dataview-buffer-byteoffset-bytelength */
static Value data_view_construct(Context *cx, Args args) {
    CHECK(args_require_new(cx, args));
    if (!value_is_buffer(args_get(args, 0)))
        return throw_type_error(cx, "First argument to DataView constructor must be an ArrayBuffer");
    ArrayBuffer *buffer = value_as_buffer(args_get(args, 0));
    uint64_t offset, length = TRACKS_LENGTH;
    CHECK(index_from_value(cx, args_get(args, 1), BAD_OFFSET, &offset));
    CHECK(check_range(cx, buffer, offset, length));
    size_t available = array_buffer_length(buffer) - offset;
    if (!value_is_undefined(args_get(args, 2))) {
        CHECK(index_from_value(cx, args_get(args, 2), BAD_LENGTH, &length));
        if (length > available) return throw_range_error(cx, BAD_LENGTH, value_from_size(length));
    } else if (!buffer->is_resizable) {
        length = available;
    }
    Object *prototype;
    TRY(prototype, prototype_from_constructor(cx, args_new_target(args), INTRINSIC_DATA_VIEW_PROTOTYPE));
    CHECK(check_range(cx, buffer, offset, length));
    return value_from_view(view_new(cx, KIND_DATA_VIEW, ELEMENT_UINT8, prototype, buffer, offset, length));
}

static inline BufferView *this_data_view(Context *cx, Args args) {
    return LIKELY(value_is_kind(args_this(args), KIND_DATA_VIEW))
               ? value_as_view(args_this(args))
               : (BufferView *)args_this_kind(cx, args, KIND_DATA_VIEW);
}

static bool require_in_bounds(Context *cx, Args args, const BufferView *view) {
    return !view_is_out_of_bounds(view) || FAIL(false, throw_out_of_bounds(cx, args, "DataView.prototype"));
}

static Value data_view_buffer(Context *cx, Args args) {
    BufferView *view;
    TRY(view, this_data_view(cx, args));
    return value_from_object(&view->buffer->object);
}

static Value data_view_byte_length(Context *cx, Args args) {
    BufferView *view;
    TRY(view, this_data_view(cx, args));
    CHECK(require_in_bounds(cx, args, view));
    return value_from_size(view_length(view));
}

static Value data_view_byte_offset(Context *cx, Args args) {
    BufferView *view;
    TRY(view, this_data_view(cx, args));
    CHECK(require_in_bounds(cx, args, view));
    return value_from_size(view->byte_offset);
}

static inline bool offset_from_value(Context *cx, Value v, uint64_t *offset) {
    if (UNLIKELY(!value_is_int(v) || value_as_int(v) < 0)) return index_from_value(cx, v, BAD_ACCESS, offset);
    *offset = (uint64_t)value_as_int(v);
    return true;
}

static inline uint8_t *data_view_place(Context *cx, Args args, const BufferView *view, uint64_t offset, size_t size) {
    if (LIKELY(offset + size <= view_length(view))) return view_data(view) + offset;
    CHECK_OR(NULL, require_in_bounds(cx, args, view));
    return FAIL(NULL, throw_range_error(cx, BAD_ACCESS));
}

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "elements are read into the low end of a word");

static inline uint64_t order_bytes(ElementType type, uint64_t bits, Value is_little_endian) {
    return value_is_truthy(is_little_endian) ? bits : __builtin_bswap64(bits) >> (64 - 8 * element_size(type));
}

/* https://tc39.es/ecma262/#sec-getviewvalue */
static Value data_view_get(Context *cx, Args args) {
    ElementType type = args_variant(args);
    BufferView *view;
    uint64_t offset;
    uint8_t *place;
    TRY(view, this_data_view(cx, args));
    CHECK(offset_from_value(cx, args_get(args, 0), &offset));
    TRY(place, data_view_place(cx, args, view, offset, element_size(type)));
    return element_to_value(cx, type, order_bytes(type, element_read(element_shift(type), place), args_get(args, 1)));
}

/* https://tc39.es/ecma262/#sec-setviewvalue */
static Value data_view_set(Context *cx, Args args) {
    ElementType type = args_variant(args);
    BufferView *view;
    uint64_t offset, bits;
    uint8_t *place;
    TRY(view, this_data_view(cx, args));
    CHECK(offset_from_value(cx, args_get(args, 0), &offset));
    CHECK(element_from_value(cx, type, args_get(args, 1), &bits));
    TRY(place, data_view_place(cx, args, view, offset, element_size(type)));
    element_write(element_shift(type), place, order_bytes(type, bits, args_get(args, 2)));
    return VALUE_UNDEFINED;
}

#define ACCESSORS(name, type) \
    METHOD("get" name, 1, data_view_get, .variant = (type)), METHOD("set" name, 2, data_view_set, .variant = (type))

static const PropertySpec data_view_statics[] = {PROTOTYPE_PROPERTY(INTRINSIC_DATA_VIEW_PROTOTYPE)};

static const PropertySpec data_view_methods[] = {
    CONSTRUCTOR_PROPERTY(INTRINSIC_DATA_VIEW),
    GETTER("buffer", data_view_buffer),
    GETTER("byteLength", data_view_byte_length),
    GETTER("byteOffset", data_view_byte_offset),
    ACCESSORS("Int8", ELEMENT_INT8),
    ACCESSORS("Uint8", ELEMENT_UINT8),
    ACCESSORS("Int16", ELEMENT_INT16),
    ACCESSORS("Uint16", ELEMENT_UINT16),
    ACCESSORS("Int32", ELEMENT_INT32),
    ACCESSORS("Uint32", ELEMENT_UINT32),
    ACCESSORS("Float16", ELEMENT_FLOAT16),
    ACCESSORS("Float32", ELEMENT_FLOAT32),
    ACCESSORS("Float64", ELEMENT_FLOAT64),
    ACCESSORS("BigInt64", ELEMENT_BIGINT64),
    ACCESSORS("BigUint64", ELEMENT_BIGUINT64),
    TO_STRING_TAG("DataView"),
};

const IntrinsicSpec data_view_constructor_spec = {CONSTRUCTOR("DataView", 1, data_view_construct),
                                                  PROPERTIES(data_view_statics)};
const IntrinsicSpec data_view_prototype_spec = {PROPERTIES(data_view_methods)};
