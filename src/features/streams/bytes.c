/* bytes.c: see bytes.h. */
#include "features/streams/bytes.h"

Bytes buffer_source_bytes(Value source) {
    if (value_is_buffer(source))
        return (Bytes){value_as_buffer(source)->data, array_buffer_length(value_as_buffer(source))};
    const BufferView *view = value_as_view(source);
    return view_is_out_of_bounds(view) ? (Bytes){0} : (Bytes){view_data(view), view_byte_length(view)};
}

Value bytes_from_memory(Context *cx, Bytes bytes) {
    BufferView *copy;
    TRY(copy, typed_array_new(cx, ELEMENT_UINT8, NULL, bytes.size));
    if (bytes.size != 0) CHECK(bytes_move(cx, view_data(copy), bytes.data, bytes.size));
    return value_from_object(&copy->object);
}

Value buffer_source_copy(Context *cx, Value source) {
    Value copy = bytes_from_memory(cx, buffer_source_bytes(source));
    buffer_source_keep(source);
    return copy;
}

Value bytes_from_string(Context *cx, String *text) {
    size_t size;
    BufferView *bytes;
    CHECK(string_flatten(cx, text));
    CHECK(encoding_utf8_size(cx, string_chars(text), &size));
    TRY(bytes, typed_array_new(cx, ELEMENT_UINT8, NULL, size));
    CHECK(encoding_write(cx, ENCODING_UTF8, string_chars(text), (Bytes){view_data(bytes), size}, &(Encoded){0}));
    return value_from_object(&bytes->object);
}
