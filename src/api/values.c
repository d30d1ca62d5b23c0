/* values.c: making, testing and converting values. */
#include "api/loans.h"

#include "builtins/json/json.h"
#include "vm/object/buffer.h"
#include "vm/template/template.h"
#include "vm/value/bigint.h"

#include <math.h>

Value api_accept(Context *cx, mf_value given) {
    Value v = value_of(given);
    if (!api_ready(cx)) return VALUE_EXCEPTION;
    if (value_is_number(v) || value_is_nullish(v) || value_is_bool(v)) return v;
    if (value_is_exception(v)) return throw_type_error(cx, "The host gave mf_failure() with no exception pending");
    if (v.bits == 0 || !value_is_cell(v) || value_is_internal(v))
        return throw_type_error(cx, "The host gave an mf_value that was never set");
    return gc_owns(&cx->heap, value_as_cell(v)) && !template_cell_is_foreign(cx, value_as_cell(v))
               ? v
               : throw_type_error(cx, "The host gave a value that belongs to another worker");
}

Object *api_accept_object(Context *cx, mf_value given) {
    Value v;
    TRY_OR(NULL, v, api_accept(cx, given));
    return value_is_object(v) ? value_as_object(v) : FAIL(NULL, throw_type_error(cx, "%Q is not an object", v));
}

mf_value mf_failure(void) { return public_value(VALUE_EXCEPTION); }
mf_value mf_undefined(void) { return public_value(VALUE_UNDEFINED); }
mf_value mf_null(void) { return public_value(VALUE_NULL); }
mf_value mf_boolean(bool value) { return public_value(value_from_bool(value)); }
mf_value mf_number(double value) { return public_value(value_from_number(value)); }

mf_value mf_bigint(mf_context *context, int64_t value) {
    API_BEGIN(mf_failure());
    return public_value(value_from_bigint(bigint_from_int64(cx, value)));
}

mf_value mf_string_sized(mf_context *context, const char *text, size_t size) {
    API_BEGIN(mf_failure());
    return public_value(result_from_string(string_from_utf8(cx, text, size)));
}

mf_value mf_string(mf_context *cx, const char *text) {
    return text ? mf_string_sized(cx, text, strlen(text))
                : mf_throw_error(cx, MF_TYPE_ERROR, "The host gave NULL for a string");
}

mf_value mf_object(mf_context *context) {
    API_BEGIN(mf_failure());
    return public_value(value_from_object(object_new(cx)));
}

mf_value mf_array(mf_context *context, size_t count, const mf_value *items) {
    API_BEGIN(mf_failure());
    if (count > ELEMENTS_MAX) return public_value(throw_range_error(cx, "Invalid array length"));
    for (size_t i = 0; i < count; i++) CHECK_OR(mf_failure(), api_accept(cx, items[i]));
    return public_value(result_from_array(array_from_values(cx, (const Value *)items, (uint32_t)count)));
}

mf_value mf_global(mf_context *context) {
    API_BEGIN(mf_failure());
    return public_value(value_from_object(current_realm(cx)->global));
}

mf_type mf_type_of(mf_value value) {
    static const mf_type types[] = {
        [TYPEOF_UNDEFINED] = MF_UNDEFINED, [TYPEOF_OBJECT] = MF_OBJECT,    [TYPEOF_BOOLEAN] = MF_BOOLEAN,
        [TYPEOF_NUMBER] = MF_NUMBER,       [TYPEOF_STRING] = MF_STRING,    [TYPEOF_SYMBOL] = MF_SYMBOL,
        [TYPEOF_BIGINT] = MF_BIGINT,       [TYPEOF_FUNCTION] = MF_FUNCTION};
    Value v = value_of(value);
    return v.bits == 0 || value_is_exception(v) ? MF_FAILURE : value_is_null(v) ? MF_NULL : types[value_typeof(v)];
}

bool mf_is_truthy(mf_value value) { return mf_type_of(value) != MF_FAILURE && value_is_truthy(value_of(value)); }

bool mf_to_number(mf_context *context, mf_value value, double *out) {
    API_BEGIN(false, value);
    return value_to_number(cx, value_of(value), out);
}

bool mf_to_int64(mf_context *context, mf_value value, int64_t *out) {
    API_BEGIN(false, value);
    Value v;
    TRY_OR(false, v, value_to_numeric(cx, value_of(value)));
    if (!value_is_bigint(v) &&
        !(fabs(value_as_number(v)) <= MAX_SAFE_INTEGER && trunc(value_as_number(v)) == value_as_number(v)))
        return FAIL(false, throw_range_error(cx, "%V is not a safe integer", v));
    *out = value_is_bigint(v) ? (int64_t)bigint_to_uint64(value_as_bigint(v)) : (int64_t)value_as_number(v);
    return true;
}

const char *mf_to_string(mf_context *context, mf_value value, size_t *size) {
    API_BEGIN(NULL, value);
    String *text = value_to_string(cx, value_of(value));
    return text ? string_to_utf8(cx, text, size) : NULL;
}

mf_value mf_strict_equal(mf_context *context, mf_value a, mf_value b) {
    API_BEGIN(mf_failure(), a, b);
    return public_value(result_from_maybe(value_strict_equal(cx, value_of(a), value_of(b))));
}

mf_value mf_instance_of(mf_context *context, mf_value value, mf_value constructor) {
    API_BEGIN(mf_failure(), value, constructor);
    return public_value(result_from_maybe(value_instance_of(cx, value_of(value), value_of(constructor))));
}

mf_value mf_is_array(mf_context *context, mf_value value) {
    API_BEGIN(mf_failure(), value);
    return public_value(result_from_maybe(value_is_array(cx, value_of(value))));
}

mf_value mf_json_parse(mf_context *context, const char *text, size_t size) {
    API_BEGIN(mf_failure());
    String *s = string_from_utf8(cx, text, size);
    return s ? public_value(json_parse(cx, s, NULL)) : mf_failure();
}

mf_value mf_json_stringify(mf_context *context, mf_value value) {
    API_BEGIN(mf_failure(), value);
    return public_value(json_stringify(cx, value_of(value), VALUE_UNDEFINED, VALUE_UNDEFINED));
}

mf_value mf_bytes(mf_context *context, const void *bytes, size_t size) {
    API_BEGIN(mf_failure());
    BufferView *view;
    TRY_OR(mf_failure(), view, typed_array_new(cx, ELEMENT_UINT8, NULL, size));
    if (bytes && size != 0) CHECK_OR(mf_failure(), bytes_move(cx, view_data(view), bytes, size));
    return public_value(value_from_object(&view->object));
}

mf_value mf_external_buffer(mf_context *context, void *bytes, size_t size, void (*release)(void *bytes, void *data),
                            void *data) {
    Context *cx = context_of(context);
    if (api_ready(cx) && ((uintptr_t)bytes % sizeof(uint64_t) != 0 || (!bytes && size != 0)))
        throw_type_error(cx, "The host gave memory for a buffer that is NULL, or not aligned to 8 bytes");
    BufferStore *store = api_ready(cx) ? buffer_store_wrap(bytes, size, false, release, data) : NULL;
    if (!store) {
        if (api_ready(cx)) throw_out_of_memory(cx);
        if (release) release(bytes, data);
        return mf_failure();
    }
    ArrayBuffer *buffer = array_buffer_from_store(cx, store);
    buffer_store_release(store);
    return public_value(result_from_object((Object *)buffer));
}

void *mf_bytes_data(mf_context *context, mf_value value, size_t *size) {
    API_BEGIN(NULL, value);
    static uint8_t nothing;
    Value v = value_of(value);
    if (!value_is_buffer(v) && !value_is_view(v))
        return FAIL(NULL, throw_type_error(cx, "%Q is neither an ArrayBuffer nor a view of one", v));
    *size = value_is_view(v) ? view_byte_length(value_as_view(v)) : array_buffer_length(value_as_buffer(v));
    if (*size == 0) return &nothing;
    CHECK_OR(NULL, lend_buffer(cx, value_is_view(v) ? value_as_view(v)->buffer : value_as_buffer(v)));
    return value_is_view(v) ? view_data(value_as_view(v)) : value_as_buffer(v)->data;
}
