/* typed_array.c: the elements of views, and the internal methods of typed arrays.
 * https://tc39.es/ecma262/#sec-typedarray-exotic-objects */
#include "base/float16.h"
#include "base/number_text.h"
#include "vm/exec/error.h"
#include "vm/object/element_access.h"
#include "vm/realm/realm.h"
#include "vm/value/bigint.h"
#include "vm/value/parse_number.h"

const char *element_array_name(ElementType type) {
    static const char *const names[ELEMENT_TYPE_COUNT] = {
        "Int8Array",   "Uint8Array",   "Uint8ClampedArray", "Int16Array",   "Uint16Array",   "Int32Array",
        "Uint32Array", "Float16Array", "Float32Array",      "Float64Array", "BigInt64Array", "BigUint64Array"};
    return names[type];
}

typedef union FloatBits {
    uint64_t bits64;
    uint32_t bits32;
    double float64;
    float float32;
} FloatBits;

double element_to_number(ElementType type, uint64_t bits) {
    switch (type) {
    case ELEMENT_INT8: return (int8_t)bits;
    case ELEMENT_UINT8:
    case ELEMENT_UINT8_CLAMPED: return (uint8_t)bits;
    case ELEMENT_INT16: return (int16_t)bits;
    case ELEMENT_UINT16: return (uint16_t)bits;
    case ELEMENT_INT32: return (int32_t)bits;
    case ELEMENT_UINT32: return (uint32_t)bits;
    case ELEMENT_FLOAT16: return float16_to_double((uint16_t)bits);
    case ELEMENT_FLOAT32: return (FloatBits){.bits32 = (uint32_t)bits}.float32;
    default: return (FloatBits){.bits64 = bits}.float64;
    }
}

uint64_t element_from_number(ElementType type, double number) {
    switch (type) {
    case ELEMENT_UINT8_CLAMPED: return number > 0 ? (uint64_t)nearbyint(MIN(number, UINT8_MAX)) : 0;
    case ELEMENT_FLOAT16: return float16_from_double(number);
    case ELEMENT_FLOAT32: return (FloatBits){.float32 = (float)number}.bits32;
    case ELEMENT_FLOAT64: return (FloatBits){.float64 = number}.bits64;
    default: return (uint32_t)double_to_int32(number);
    }
}

Value element_to_value(Context *cx, ElementType type, uint64_t bits) {
    if (LIKELY(!element_is_bigint(type))) return value_from_number(element_to_number(type, bits));
    return value_from_bigint(type == ELEMENT_BIGINT64 ? bigint_from_int64(cx, (int64_t)bits)
                                                      : bigint_from_uint64(cx, bits));
}

bool element_from_value(Context *cx, ElementType type, Value v, uint64_t *bits) {
    if (element_is_bigint(type)) {
        BigInt *b;
        TRY_OR(false, b, value_to_bigint(cx, v));
        *bits = bigint_to_uint64(b);
        return true;
    }
    double number;
    CHECK_OR(false, value_to_number(cx, v, &number));
    *bits = element_from_number(type, number);
    return true;
}

BufferView *view_new(Context *cx, CellKind kind, ElementType type, Object *prototype, ArrayBuffer *buffer,
                     size_t byte_offset, size_t length) {
    if (!prototype)
        prototype = intrinsic(cx, kind == KIND_DATA_VIEW ? INTRINSIC_DATA_VIEW_PROTOTYPE : element_prototype_id(type));
    BufferView *view = OBJECT_NEW(cx, BufferView, kind, prototype);
    view->buffer = buffer;
    view->type = type;
    view->tracks_length = length == TRACKS_LENGTH;
    view->fixed_length = view->tracks_length ? 0 : length;
    view->byte_offset = byte_offset;
    view->byte_end = byte_offset + (view->fixed_length << element_shift(type));
    return view;
}

BufferView *typed_array_new(Context *cx, ElementType type, Object *prototype, uint64_t length) {
    if (length > (uint64_t)MAX_SAFE_INTEGER >> element_shift(type))
        return FAIL(NULL, throw_range_error(cx, "Invalid typed array length: %u", length));
    ArrayBuffer *buffer;
    TRY_OR(NULL, buffer, array_buffer_new(cx, length << element_shift(type)));
    return view_new(cx, KIND_TYPED_ARRAY, type, prototype, buffer, 0, length);
}

bool typed_array_checked_length(Context *cx, BufferView *view, size_t *length) {
    *length = view_length(view);
    if (LIKELY(*length > 0) || !view_is_out_of_bounds(view)) return true;
    return FAIL(false,
                throw_type_error(
                    cx, "Cannot perform Array Iterator.prototype.next on a detached or out-of-bounds ArrayBuffer"));
}

Value typed_array_get(Context *cx, const BufferView *view, size_t index) {
    if (index >= view_length(view)) return VALUE_UNDEFINED;
    unsigned shift = element_shift(view->type);
    return element_to_value(cx, view->type, element_read(shift, view_data(view) + (index << shift)));
}

bool typed_array_set(Context *cx, const BufferView *view, size_t index, Value value) {
    uint64_t bits;
    CHECK_OR(false, element_from_value(cx, view->type, value, &bits));
    unsigned shift = element_shift(view->type);
    if (index < view_length(view)) element_write(shift, view_data(view) + (index << shift), bits);
    return true;
}

/* ---- The internal methods, which see only numeric keys ---- */

/* CanonicalNumericIndexString. */
static bool key_is_numeric(PropertyKey key) {
    if (!key_is_atom(key)) return key_is_index(key);
    Chars name = string_chars(key_as_atom(key));
    uint16_t first = name.length > 0 ? chars_at(name, 0) : 0;
    if (LIKELY(!is_ascii_digit(first) && first != '-' && first != 'I' && first != 'N')) return false;
    if (name.length >= NUMBER_TEXT_SIZE) return false;
    if (string_equals_ascii(key_as_atom(key), "-0")) return true;
    NumberText canonical;
    number_text_shortest(&canonical, parse_short_decimal_prefix(name).value);
    return string_equals_ascii(key_as_atom(key), canonical.text);
}

/* SIZE_MAX, which is beyond every array, for a number that is no index. */
static size_t key_to_element_index(PropertyKey key) {
    if (LIKELY(key_is_index(key))) return key_as_index(key);
    double number = parse_short_decimal_prefix(string_chars(key_as_atom(key))).value;
    return number > MAX_ARRAY_INDEX && number <= MAX_SAFE_INTEGER && number == trunc(number) ? (size_t)number
                                                                                             : SIZE_MAX;
}

static bool has_element(const Object *o, PropertyKey key) {
    return key_to_element_index(key) < view_length((const BufferView *)o);
}

static Value element_get(Context *cx, Object *o, PropertyKey key, UNUSED Value receiver) {
    return typed_array_get(cx, (BufferView *)o, key_to_element_index(key));
}

static Maybe element_has(UNUSED Context *cx, Object *o, PropertyKey key) {
    return maybe_from_bool(has_element(o, key));
}

static Maybe element_get_own(Context *cx, Object *o, PropertyKey key, Descriptor *out) {
    if (!has_element(o, key)) return MAYBE_NO;
    *out = descriptor_for_data(element_get(cx, o, key, VALUE_UNDEFINED), ATTR_ALL);
    return MAYBE_YES;
}

static Maybe element_set(Context *cx, Object *o, PropertyKey key, Value value, Value receiver) {
    if (value_is(receiver, value_from_object(o)))
        return typed_array_set(cx, (BufferView *)o, key_to_element_index(key), value) ? MAYBE_YES : MAYBE_FAILED;
    return has_element(o, key) ? ordinary_set(cx, o, key, value, receiver) : MAYBE_YES;
}

static Maybe element_define(Context *cx, Object *o, PropertyKey key, const Descriptor *change) {
    if (!has_element(o, key)) return refuse(cx, REFUSED_NOT_EXTENSIBLE);
    if ((change->has_configurable && !change->configurable) || (change->has_enumerable && !change->enumerable) ||
        (change->has_writable && !change->writable) || descriptor_is_accessor(change))
        return refuse(cx, REFUSED_REDEFINITION);
    return change->has_value ? element_set(cx, o, key, change->value, value_from_object(o)) : MAYBE_YES;
}

static Maybe element_remove(Context *cx, Object *o, PropertyKey key) {
    return has_element(o, key) ? refuse(cx, REFUSED_DELETION) : MAYBE_YES;
}

static Array *typed_array_own_keys(Context *cx, Object *o) {
    size_t length = view_length((BufferView *)o);
    if (length > ELEMENTS_MAX) return FAIL(NULL, throw_range_error(cx, "Invalid array length"));
    Array *keys, *others;
    TRY_OR(NULL, keys, array_new(cx, (uint32_t)length));
    for (size_t i = 0; i < length; i++) {
        CHECK_OR(NULL, array_push(cx, keys, value_from_string(string_from_int(cx, (int64_t)i))));
        CHECK_OR(NULL, context_poll(cx));
    }
    TRY_OR(NULL, others, ordinary_own_keys(cx, o, KEYS_ALL));
    for (uint32_t i = 0; i < others->length; i++) {
        CHECK_OR(NULL, array_push(cx, keys, array_at(others, i)));
        CHECK_OR(NULL, context_poll(cx));
    }
    return keys;
}

static Maybe typed_array_prevent_extensions(Context *cx, Object *o) {
    const BufferView *view = (BufferView *)o;
    if (view->tracks_length || (view->buffer->is_resizable && !array_buffer_is_shared(view->buffer)))
        return refuse(cx, REFUSED_REDEFINITION);
    return ordinary_prevent_extensions(cx, o);
}

const ExoticMethods typed_array_methods = {.prevent_extensions = typed_array_prevent_extensions,
                                           .get_own = element_get_own,
                                           .define = element_define,
                                           .has = element_has,
                                           .get = element_get,
                                           .set = element_set,
                                           .remove = element_remove,
                                           .own_keys = typed_array_own_keys,
                                           .intercepts = key_is_numeric};
