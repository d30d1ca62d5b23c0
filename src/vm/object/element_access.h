/* element_access.h: the interpreter's fast paths for indexed properties. Each declines whatever could run script. */
#pragma once

#include "vm/object/array.h"
#include "vm/object/buffer.h"
#include "vm/value/convert.h"

static ALWAYS_INLINE uint8_t *view_data_if_in_bounds(const BufferView *view, uint32_t index) {
    return LIKELY(index < view->fixed_length && view->byte_end <= view->buffer->byte_length)
               ? view->buffer->data + view->byte_offset
               : NULL;
}

static ALWAYS_INLINE Value value_from_stored_double(double number) {
    return LIKELY(number == number) ? value_from_double(number) : VALUE_NAN;
}

/* A hole if it declines. */
static ALWAYS_INLINE Value view_get_quickly(const BufferView *view, uint32_t index) {
    const uint8_t *data = view_data_if_in_bounds(view, index);
    if (!data) return VALUE_HOLE;
    switch (view->type) {
    case ELEMENT_INT8: return value_from_int(((const int8_t *)data)[index]);
    case ELEMENT_UINT8:
    case ELEMENT_UINT8_CLAMPED: return value_from_int(data[index]);
    case ELEMENT_INT16: return value_from_int(((const int16_t *)data)[index]);
    case ELEMENT_UINT16: return value_from_int(((const uint16_t *)data)[index]);
    case ELEMENT_INT32: return value_from_int(((const int32_t *)data)[index]);
    case ELEMENT_UINT32: return value_from_int64(((const uint32_t *)data)[index]);
    case ELEMENT_FLOAT32: return value_from_stored_double(((const float *)data)[index]);
    case ELEMENT_FLOAT64: return value_from_stored_double(((const double *)data)[index]);
    default: return VALUE_HOLE;
    }
}

static ALWAYS_INLINE bool view_set_quickly(const BufferView *view, uint32_t index, Value value) {
    uint8_t *data = view_data_if_in_bounds(view, index);
    if (!data || !value_is_number(value)) return false;
    if (view->type == ELEMENT_FLOAT64 || view->type == ELEMENT_FLOAT32) {
        if (view->type == ELEMENT_FLOAT64)
            ((double *)data)[index] = value_as_number(value);
        else
            ((float *)data)[index] = (float)value_as_number(value);
        return true;
    }
    int32_t bits = LIKELY(value_is_int(value)) ? value_as_int(value) : double_to_int32(value_as_double(value));
    switch (view->type) {
    case ELEMENT_INT8:
    case ELEMENT_UINT8: data[index] = (uint8_t)bits; return true;
    case ELEMENT_INT16:
    case ELEMENT_UINT16: ((uint16_t *)data)[index] = (uint16_t)bits; return true;
    case ELEMENT_INT32:
    case ELEMENT_UINT32: ((int32_t *)data)[index] = bits; return true;
    case ELEMENT_UINT8_CLAMPED:
        if (value_is_int(value)) data[index] = (uint8_t)MIN(MAX(bits, 0), UINT8_MAX);
        return value_is_int(value);
    default: return false;
    }
}

/* For an index at which `o` has no element: a hole if it declines. */
static ALWAYS_INLINE Value missing_element_get_quickly(const Context *cx, const Object *o, int32_t index) {
    if (UNLIKELY(index < 0)) return VALUE_HOLE;
    if (object_kind(o) == KIND_TYPED_ARRAY) return view_get_quickly((const BufferView *)o, (uint32_t)index);
    bool is_absent =
        object_kind(o) <= KIND_ARRAY && !shape_has(o->shape, SHAPE_HAS_INDEX_KEYS) && !cx->has_indexed_prototypes;
    return is_absent ? VALUE_UNDEFINED : VALUE_HOLE;
}

/* For an index at which `o` has no element: fills a hole, appends if there is room, or stores into a typed array. */
static ALWAYS_INLINE bool missing_element_set_quickly(Context *cx, Object *o, int32_t signed_index, Value value) {
    uint32_t index = (uint32_t)signed_index, count = object_element_count(o);
    if (object_kind(o) == KIND_TYPED_ARRAY) return signed_index >= 0 && view_set_quickly((BufferView *)o, index, value);
    if (object_kind(o) > KIND_ARRAY || index > count || object_has_flag(o, OBJECT_FIXED_LENGTH) ||
        shape_has(o->shape, SHAPE_NOT_EXTENSIBLE | SHAPE_HAS_INDEX_KEYS | SHAPE_PROTOTYPE) ||
        !object_holes_are_undefined(cx, o))
        return false;
    if (index == count) {
        if (index >= object_element_capacity(o)) return false;
        o->cell.count = index + 1;
        if (object_kind(o) == KIND_ARRAY && ((Array *)o)->length <= index) ((Array *)o)->length = index + 1;
    }
    object_set_element(cx, o, index, value);
    return true;
}

static ALWAYS_INLINE bool element_set_quickly(Context *cx, Object *o, int32_t index, Value value) {
    if (UNLIKELY(value_is_hole(object_peek_element(o, (uint32_t)index))))
        return missing_element_set_quickly(cx, o, index, value);
    if (UNLIKELY(object_has_flag(o, OBJECT_ELEMENTS_FROZEN))) return false;
    object_set_element(cx, o, (uint32_t)index, value);
    return true;
}
