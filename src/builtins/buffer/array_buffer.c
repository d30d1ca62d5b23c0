/* array_buffer.c: ArrayBuffer and SharedArrayBuffer. A native that serves both has the CellKind as its variant.
 * https://tc39.es/ecma262/#sec-arraybuffer-objects, https://tc39.es/ecma262/#sec-sharedarraybuffer-objects */
#include "builtins/buffer/methods.h"

Value throw_out_of_bounds(Context *cx, Args args, const char *owner) {
    const char *name = args_callee(args)->spec->name;
    bool is_getter = strncmp(name, "get ", 4) == 0;
    return throw_type_error(cx, "Cannot perform %s%s.%s on a detached or out-of-bounds ArrayBuffer",
                            is_getter ? "get " : "", owner, is_getter ? name + 4 : name);
}

bool index_from_value(Context *cx, Value v, const char *format, uint64_t *out) {
    double number;
    if (value_is_int(v))
        number = value_as_int(v);
    else
        CHECK_OR(false, value_to_integer(cx, v, &number));
    if (number < 0 || number > MAX_SAFE_INTEGER) return FAIL(false, throw_range_error(cx, format, v));
    *out = (uint64_t)number;
    return true;
}

static ArrayBuffer *this_buffer(Context *cx, Args args) {
    return (ArrayBuffer *)args_this_kind(cx, args, args_variant(args));
}

static bool require_attached(Context *cx, Args args, const ArrayBuffer *buffer) {
    return !array_buffer_is_detached(buffer) ||
           FAIL(false, throw_type_error(cx, "Cannot perform ArrayBuffer.prototype.%s on a detached ArrayBuffer",
                                        args_callee(args)->spec->name));
}

/* https://tc39.es/ecma262/#sec-arraybuffer-length */
static Value buffer_construct(Context *cx, Args args) {
    CellKind kind = args_variant(args);
    CHECK(args_require_new(cx, args)); /* 1 */
    uint64_t length, max_length = NOT_RESIZABLE;
    CHECK(value_to_index(cx, args_get(args, 0), "array buffer length", &length)); /* 2 */
    if (value_is_object(args_get(args, 1))) {                                     /* 3 */
        Value max;
        TRY(max, value_get(cx, args_get(args, 1), key_from_ascii(cx, "maxByteLength")));
        if (!value_is_undefined(max)) CHECK(value_to_index(cx, max, "array buffer max length", &max_length));
        if (length > max_length) return throw_range_error(cx, "Invalid array buffer max length");
    }
    Object *prototype;
    TRY(prototype, prototype_from_constructor(cx, args_new_target(args),
                                              kind == KIND_ARRAY_BUFFER ? INTRINSIC_ARRAY_BUFFER_PROTOTYPE
                                                                        : INTRINSIC_SHARED_ARRAY_BUFFER_PROTOTYPE));
    return result_from_object((Object *)array_buffer_create(cx, kind, prototype, length, max_length));
}

static Value buffer_is_view(UNUSED Context *cx, Args args) { return value_from_bool(value_is_view(args_get(args, 0))); }

static Value buffer_byte_length(Context *cx, Args args) {
    ArrayBuffer *buffer;
    TRY(buffer, this_buffer(cx, args));
    return value_from_size(array_buffer_length(buffer));
}

static Value buffer_max_byte_length(Context *cx, Args args) {
    ArrayBuffer *buffer;
    TRY(buffer, this_buffer(cx, args));
    return value_from_size(buffer->is_resizable && buffer->store ? buffer_store_max_length(buffer->store)
                                                                 : buffer->byte_length);
}

static Value buffer_resizable(Context *cx, Args args) {
    ArrayBuffer *buffer;
    TRY(buffer, this_buffer(cx, args));
    return value_from_bool(buffer->is_resizable);
}

static Value buffer_detached(Context *cx, Args args) {
    ArrayBuffer *buffer;
    TRY(buffer, this_buffer(cx, args));
    return value_from_bool(array_buffer_is_detached(buffer));
}

/* https://tc39.es/ecma262/#sec-arraybuffer.prototype.resize, and grow() */
static Value buffer_resize(Context *cx, Args args) {
    ArrayBuffer *buffer;
    TRY(buffer, this_buffer(cx, args));
    const char *method =
        array_buffer_is_shared(buffer) ? "SharedArrayBuffer.prototype.grow" : "ArrayBuffer.prototype.resize";
    if (!buffer->is_resizable)
        return throw_type_error(cx, "Method %s called on incompatible receiver %V", method, args_this(args));
    double length;
    CHECK(value_to_integer(cx, args_get(args, 0), &length));
    Maybe resized = MAYBE_NO;
    if (length >= 0 && length <= MAX_SAFE_INTEGER) {
        CHECK(require_attached(cx, args, buffer));
        if ((size_t)length <= buffer_store_max_length(buffer->store))
            TRY(resized, array_buffer_resize(cx, buffer, (size_t)length));
    }
    return resized ? VALUE_UNDEFINED : throw_range_error(cx, "%s: Invalid length parameter", method);
}

/* https://tc39.es/ecma262/#sec-arraybuffer.prototype.slice */
static Value buffer_slice(Context *cx, Args args) {
    ArrayBuffer *buffer;
    TRY(buffer, this_buffer(cx, args));
    CHECK(require_attached(cx, args, buffer));
    CellKind kind = args_variant(args);
    const char *name = kind_class_name(kind);
    uint64_t length = array_buffer_length(buffer), start, end;
    CHECK(value_to_relative_index(cx, args_get(args, 0), length, 0, &start));
    CHECK(value_to_relative_index(cx, args_get(args, 1), length, length, &end));
    size_t count = end > start ? end - start : 0;
    Object *species;
    TRY(species,
        species_constructor(cx, &buffer->object,
                            kind == KIND_ARRAY_BUFFER ? INTRINSIC_ARRAY_BUFFER : INTRINSIC_SHARED_ARRAY_BUFFER));
    Value result, constructor = value_from_object(species);
    TRY(result, call_constructor(cx, constructor, constructor, ARGS(value_from_size(count))));
    if (!value_is_kind(result, kind))
        return throw_type_error(cx, "Method %s.prototype.slice called on incompatible receiver %V", name, result);
    ArrayBuffer *copy = value_as_buffer(result);
    CHECK(require_attached(cx, args, copy));
    if (copy->store == buffer->store)
        return throw_type_error(cx, "%s subclass returned this from species constructor", name);
    if (array_buffer_length(copy) < count) return throw_type_error(cx, "%s subclass returned too short buffer", name);
    CHECK(require_attached(cx, args, buffer));
    length = array_buffer_length(buffer);
    if (start < length) CHECK(bytes_move(cx, copy->data, buffer->data + start, MIN(count, length - start)));
    return result;
}

/* https://tc39.es/ecma262/#sec-arraybuffercopyanddetach */
static Value buffer_copy_and_detach(Context *cx, Args args, bool stays_resizable) {
    ArrayBuffer *buffer, *result;
    TRY(buffer, this_buffer(cx, args));
    uint64_t length = buffer->byte_length;
    if (!value_is_undefined(args_get(args, 0)))
        CHECK(value_to_index(cx, args_get(args, 0), "array buffer length", &length));
    CHECK(require_attached(cx, args, buffer));
    if (buffer->is_pinned) return throw_type_error(cx, "ArrayBuffer is not detachable and could not be cloned.");
    size_t old_max = buffer_store_max_length(buffer->store), max_length = stays_resizable ? old_max : NOT_RESIZABLE;
    if (length > max_length) return throw_range_error(cx, "Invalid array buffer length");
    if (max_length == old_max && (buffer->is_resizable || length == buffer->byte_length)) {
        if (buffer->is_resizable) CHECK(array_buffer_resize(cx, buffer, length));
        BufferStore *store = array_buffer_take_store(cx, buffer);
        result = array_buffer_from_store(cx, store);
        buffer_store_release(store);
        return result_from_object((Object *)result);
    }
    TRY(result, array_buffer_new(cx, length));
    CHECK(bytes_move(cx, result->data, buffer->data, MIN(length, buffer->byte_length)));
    array_buffer_detach(cx, buffer);
    return value_from_object(&result->object);
}

static Value buffer_transfer(Context *cx, Args args) { return buffer_copy_and_detach(cx, args, true); }
static Value buffer_transfer_fixed(Context *cx, Args args) { return buffer_copy_and_detach(cx, args, false); }

static const PropertySpec buffer_statics[] = {
    PROTOTYPE_PROPERTY(INTRINSIC_ARRAY_BUFFER_PROTOTYPE),
    METHOD("isView", 1, buffer_is_view),
    SPECIES_GETTER,
};

static const PropertySpec buffer_methods[] = {
    CONSTRUCTOR_PROPERTY(INTRINSIC_ARRAY_BUFFER),
    GETTER("byteLength", buffer_byte_length, .variant = KIND_ARRAY_BUFFER),
    METHOD("slice", 2, buffer_slice, .variant = KIND_ARRAY_BUFFER),
    GETTER("maxByteLength", buffer_max_byte_length, .variant = KIND_ARRAY_BUFFER),
    GETTER("resizable", buffer_resizable, .variant = KIND_ARRAY_BUFFER),
    METHOD("resize", 1, buffer_resize, .variant = KIND_ARRAY_BUFFER),
    METHOD("transfer", 0, buffer_transfer, .variant = KIND_ARRAY_BUFFER),
    METHOD("transferToFixedLength", 0, buffer_transfer_fixed, .variant = KIND_ARRAY_BUFFER),
    GETTER("detached", buffer_detached, .variant = KIND_ARRAY_BUFFER),
    TO_STRING_TAG("ArrayBuffer"),
};

static const PropertySpec shared_statics[] = {PROTOTYPE_PROPERTY(INTRINSIC_SHARED_ARRAY_BUFFER_PROTOTYPE),
                                              SPECIES_GETTER};

static const PropertySpec shared_methods[] = {
    CONSTRUCTOR_PROPERTY(INTRINSIC_SHARED_ARRAY_BUFFER),
    GETTER("byteLength", buffer_byte_length, .variant = KIND_SHARED_ARRAY_BUFFER),
    METHOD("slice", 2, buffer_slice, .variant = KIND_SHARED_ARRAY_BUFFER),
    GETTER("maxByteLength", buffer_max_byte_length, .variant = KIND_SHARED_ARRAY_BUFFER),
    GETTER("growable", buffer_resizable, .variant = KIND_SHARED_ARRAY_BUFFER),
    METHOD("grow", 1, buffer_resize, .variant = KIND_SHARED_ARRAY_BUFFER),
    TO_STRING_TAG("SharedArrayBuffer"),
};

const IntrinsicSpec array_buffer_constructor_spec = {
    CONSTRUCTOR("ArrayBuffer", 1, buffer_construct, .variant = KIND_ARRAY_BUFFER), PROPERTIES(buffer_statics)};
const IntrinsicSpec array_buffer_prototype_spec = {PROPERTIES(buffer_methods)};
const IntrinsicSpec shared_array_buffer_constructor_spec = {
    CONSTRUCTOR("SharedArrayBuffer", 1, buffer_construct, .variant = KIND_SHARED_ARRAY_BUFFER),
    PROPERTIES(shared_statics)};
const IntrinsicSpec shared_array_buffer_prototype_spec = {PROPERTIES(shared_methods)};
