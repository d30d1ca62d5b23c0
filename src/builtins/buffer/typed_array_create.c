/* typed_array_create.c: %TypedArray%, the twelve constructors, and making one typed array from another.
 * https://tc39.es/ecma262/#sec-typedarray-constructors */
#include "builtins/buffer/methods.h"
#include "vm/object/element_access.h"

#define BAD_LENGTH "Invalid typed array length: %V"
#define BAD_OFFSET "Start offset %V is outside the bounds of the buffer"

static BufferView *require_typed_array(Context *cx, Value v) {
    if (LIKELY(value_is_kind(v, KIND_TYPED_ARRAY))) return value_as_view(v);
    return FAIL(NULL, throw_type_error(cx, "this is not a typed array."));
}

BufferView *this_typed_array(Context *cx, Args args) { return require_typed_array(cx, args_this(args)); }

bool typed_range_from(Context *cx, Args args, Value v, TypedRange *out) {
    TRY_OR(false, out->view, require_typed_array(cx, v));
    out->length = view_length(out->view);
    return out->length > 0 || !view_is_out_of_bounds(out->view) ||
           FAIL(false, throw_out_of_bounds(cx, args, "%TypedArray%.prototype"));
}

bool typed_array_check_content(Context *cx, ElementType a, ElementType b) {
    return element_is_bigint(a) == element_is_bigint(b) ||
           FAIL(false, throw_type_error(cx, "Cannot mix BigInt and other types, use explicit conversions"));
}

/* ---- Copying ---- */

static bool conversion_keeps_bits(ElementType to, ElementType from) {
    if (to == ELEMENT_UINT8_CLAMPED && from == ELEMENT_INT8) return false;
    return to == from || (element_shift(to) == element_shift(from) && !element_is_float(to) && !element_is_float(from));
}

bool typed_array_copy(Context *cx, BufferView *to, size_t start, BufferView *from, size_t count) {
    unsigned to_shift = element_shift(to->type), from_shift = element_shift(from->type);
    uint8_t *target = view_element(to, start);
    if (conversion_keeps_bits(to->type, from->type)) return bytes_move(cx, target, view_data(from), count << to_shift);
    if (to->buffer->store == from->buffer->store) {
        BufferView *copy;
        TRY_OR(false, copy, typed_array_new(cx, from->type, NULL, count));
        CHECK_OR(false, typed_array_copy(cx, copy, 0, from, count));
        from = copy;
    }
    for (size_t i = 0; i < count; i++) {
        double number = element_to_number(from->type, element_read(from_shift, view_data(from) + (i << from_shift)));
        element_write(to_shift, target + (i << to_shift), element_from_number(to->type, number));
        CHECK_OR(false, poll_at_element(cx, i));
    }
    return true;
}

bool typed_array_copy_object(Context *cx, BufferView *to, size_t start, Object *from, size_t count) {
    for (size_t i = 0; i < count; i++) {
        CHECK_OR(false, context_poll(cx));
        Value value = object_peek_element(from, i);
        if (value_is_hole(value)) TRY_OR(false, value, object_get_index(cx, from, i));
        if (start + i > UINT32_MAX || !view_set_quickly(to, (uint32_t)(start + i), value))
            CHECK_OR(false, typed_array_set(cx, to, start + i, value));
    }
    return true;
}

/* ---- The constructors ---- */

static bool holds_only_numbers(Context *cx, const Array *array) {
    if (object_element_count(&array->object) != array->length) return false;
    for (uint32_t i = 0; i < array->length; i++) {
        if (!value_is_number(array_at(array, i)) || !poll_at_element(cx, i)) return false;
    }
    return true;
}

/* What to read the elements of `source` from: a list of what it yields, or itself if it is not iterable. */
static Object *collect_source(Context *cx, Value source, bool runs_callback, uint64_t *length) {
    Object *items;
    Value method;
    if (iterable_is_plain_array(cx, source)) {
        items = value_as_object(source);
        if (runs_callback || !holds_only_numbers(cx, value_as_array(source))) { /* script could edit it meanwhile */
            if (cx->unwind != UNWIND_NONE) return NULL;
            items = &array_new(cx, 0)->object;
            CHECK_OR(NULL, iterable_append_to(cx, source, (Array *)items));
        }
        return length_of_array_like(cx, items, length) ? items : NULL;
    }
    TRY_OR(NULL, method, value_get_method(cx, source, SYMBOL_KEY(iterator)));
    if (value_is_undefined(method)) {
        TRY_OR(NULL, items, value_to_object(cx, source));
        return length_of_array_like(cx, items, length) ? items : NULL;
    }
    Iterator iterator;
    CHECK_OR(NULL, iterator_open_with(cx, source, method, &iterator));
    Array *list = array_new(cx, 0);
    for (;;) {
        Value value;
        TRY_OR(NULL, value, iterator_step(cx, &iterator));
        if (value_is_hole(value)) break;
        CHECK_OR(NULL, array_push(cx, list, value));
    }
    *length = list->length;
    return &list->object;
}

/* https://tc39.es/ecma262/#sec-initializetypedarrayfromarraybuffer */
static Value construct_over_buffer(Context *cx, Args args, ElementType type, Object *prototype) {
    ArrayBuffer *buffer = value_as_buffer(args_get(args, 0));
    const char *name = element_array_name(type);
    size_t size = element_size(type);
    uint64_t offset, length = TRACKS_LENGTH;
    CHECK(index_from_value(cx, args_get(args, 1), BAD_OFFSET, &offset));
    if (offset % size != 0) return throw_range_error(cx, "start offset of %s should be a multiple of %u", name, size);
    if (!value_is_undefined(args_get(args, 2))) CHECK(index_from_value(cx, args_get(args, 2), BAD_LENGTH, &length));
    if (array_buffer_is_detached(buffer))
        return throw_type_error(cx, "Cannot perform Construct on a detached ArrayBuffer");
    size_t available = array_buffer_length(buffer);
    if (length != TRACKS_LENGTH) {
        if (offset + length * size > available) return throw_range_error(cx, BAD_LENGTH, value_from_size(length));
    } else {
        if (!buffer->is_resizable && available % size != 0)
            return throw_range_error(cx, "byte length of %s should be a multiple of %u", name, size);
        if (offset > available) return throw_range_error(cx, BAD_OFFSET, value_from_size(offset));
        if (!buffer->is_resizable) length = (available - offset) / size;
    }
    return value_from_view(view_new(cx, KIND_TYPED_ARRAY, type, prototype, buffer, offset, length));
}

/* https://tc39.es/ecma262/#sec-typedarray */
static Value typed_array_construct(Context *cx, Args args) {
    ElementType type = args_variant(args);
    Value source = args_get(args, 0);
    uint64_t length = 0;
    Object *prototype, *items;
    BufferView *result;
    CHECK(args_require_new(cx, args));
    if (!value_is_object(source)) CHECK(index_from_value(cx, source, BAD_LENGTH, &length));
    TRY(prototype, prototype_from_constructor(cx, args_new_target(args), element_prototype_id(type)));
    if (!value_is_object(source)) return result_from_view(typed_array_new(cx, type, prototype, length));
    if (value_is_buffer(source)) return construct_over_buffer(cx, args, type, prototype);
    if (value_is_kind(source, KIND_TYPED_ARRAY)) {
        BufferView *from = value_as_view(source);
        if (view_is_out_of_bounds(from))
            return throw_type_error(cx, "Cannot perform Construct on a detached or out-of-bounds ArrayBuffer");
        TRY(result, typed_array_new(cx, type, prototype, view_length(from)));
        CHECK(typed_array_check_content(cx, type, from->type));
        CHECK(typed_array_copy(cx, result, 0, from, result->fixed_length));
        return value_from_view(result);
    }
    TRY(items, collect_source(cx, source, false, &length));
    TRY(result, typed_array_new(cx, type, prototype, length));
    CHECK(typed_array_copy_object(cx, result, 0, items, length));
    return value_from_view(result);
}

static Value abstract_construct(Context *cx, UNUSED Args args) {
    return throw_type_error(cx, "Abstract class TypedArray not directly constructable");
}

/* ---- Through a constructor that a script may have chosen ---- */

/* https://tc39.es/ecma262/#sec-typedarraycreatefromctor */
static BufferView *create_from(Context *cx, Args args, Value constructor, size_t least_length, uint32_t count,
                               const Value *arguments) {
    Value result;
    TypedRange range;
    TRY_OR(NULL, result, call_constructor(cx, constructor, constructor, count, arguments));
    CHECK_OR(NULL, typed_range_from(cx, args, result, &range));
    if (range.length >= least_length) return range.view;
    return FAIL(NULL, throw_type_error(cx, "Derived TypedArray constructor created an array which was too small"));
}

static BufferView *require_same_content(Context *cx, BufferView *result, const BufferView *exemplar) {
    if (!result || element_is_bigint(result->type) == element_is_bigint(exemplar->type)) return result;
    return FAIL(NULL, throw_type_error(cx, "Content type mismatch"));
}

BufferView *typed_array_species_new(Context *cx, Args args, BufferView *exemplar, size_t length) {
    IntrinsicId usual = element_constructor_id(exemplar->type);
    Object *species;
    TRY_OR(NULL, species, species_constructor(cx, &exemplar->object, usual));
    if (species == intrinsic(cx, usual)) return typed_array_new(cx, exemplar->type, NULL, length);
    BufferView *result = create_from(cx, args, value_from_object(species), length, ARGS(value_from_size(length)));
    return require_same_content(cx, result, exemplar);
}

BufferView *typed_array_species_view(Context *cx, Args args, BufferView *exemplar, size_t byte_offset, size_t length) {
    IntrinsicId usual = element_constructor_id(exemplar->type);
    ArrayBuffer *buffer = exemplar->buffer;
    Object *species;
    TRY_OR(NULL, species, species_constructor(cx, &exemplar->object, usual));
    if (species == intrinsic(cx, usual) && length != TRACKS_LENGTH && !array_buffer_is_detached(buffer) &&
        byte_offset + (length << element_shift(exemplar->type)) <= buffer->byte_length)
        return view_new(cx, KIND_TYPED_ARRAY, exemplar->type, NULL, buffer, byte_offset, length);
    const Value arguments[] = {value_from_object(&buffer->object), value_from_size(byte_offset),
                               value_from_size(length)};
    BufferView *result =
        create_from(cx, args, value_from_object(species), 0, length == TRACKS_LENGTH ? 2 : 3, arguments);
    return require_same_content(cx, result, exemplar);
}

static bool require_constructor(Context *cx, Value v) {
    return value_is_constructor(v) || FAIL(false, throw_type_error(cx, "%V is not a constructor", v));
}

/* https://tc39.es/ecma262/#sec-%typedarray%.from */
static Value typed_array_from(Context *cx, Args args) {
    Value mapper = args_get(args, 1);
    bool maps = !value_is_undefined(mapper);
    CHECK(require_constructor(cx, args_this(args)));
    if (maps) CHECK(require_callable(cx, mapper));
    Object *items;
    BufferView *result;
    uint64_t length;
    bool runs_script = maps || !value_is_native(args_this(args), typed_array_construct);
    TRY(items, collect_source(cx, args_get(args, 0), runs_script, &length));
    TRY(result, create_from(cx, args, args_this(args), length, ARGS(value_from_size(length))));
    if (!maps) CHECK(typed_array_copy_object(cx, result, 0, items, length));
    for (uint64_t i = 0; maps && i < length; i++) {
        Value value;
        TRY(value, object_get_index(cx, items, i));
        TRY(value, call_function(cx, mapper, args_get(args, 2), ARGS(value, value_from_size(i))));
        CHECK(typed_array_set(cx, result, i, value));
    }
    return value_from_view(result);
}

/* https://tc39.es/ecma262/#sec-%typedarray%.of */
static Value typed_array_of(Context *cx, Args args) {
    CHECK(require_constructor(cx, args_this(args)));
    BufferView *result;
    TRY(result, create_from(cx, args, args_this(args), args.count, ARGS(value_from_size(args.count))));
    for (uint32_t i = 0; i < args.count; i++) {
        CHECK(typed_array_set(cx, result, i, args.values[i]));
        CHECK(context_poll(cx));
    }
    return value_from_view(result);
}

static const PropertySpec typed_array_statics[] = {
    PROTOTYPE_PROPERTY(INTRINSIC_TYPED_ARRAY_PROTOTYPE),
    METHOD("of", 0, typed_array_of),
    METHOD("from", 1, typed_array_from),
    SPECIES_GETTER,
};

const IntrinsicSpec typed_array_constructor_spec = {CONSTRUCTOR("TypedArray", 0, abstract_construct),
                                                    PROPERTIES(typed_array_statics)};

/* clang-format off */
#define STATICS(ID, size) PROTOTYPE_PROPERTY(INTRINSIC_##ID##_ARRAY_PROTOTYPE), CONSTANT("BYTES_PER_ELEMENT", size)
#define METHODS(ID, size) CONSTRUCTOR_PROPERTY(INTRINSIC_##ID##_ARRAY), CONSTANT("BYTES_PER_ELEMENT", size)
#define SPECS(ID, name, text)                                                                        \
    const IntrinsicSpec name##_array_constructor_spec = {                                            \
        CONSTRUCTOR(text, 3, typed_array_construct, .variant = ELEMENT_##ID),                        \
        .parent = INTRINSIC_TYPED_ARRAY, PROPERTIES(name##_statics)};                                \
    const IntrinsicSpec name##_array_prototype_spec = {.parent = INTRINSIC_TYPED_ARRAY_PROTOTYPE, PROPERTIES(name##_methods)}
#define TYPED_ARRAY(ID, name, text, size)                                                            \
    static const PropertySpec name##_statics[] = {STATICS(ID, size)}, name##_methods[] = {METHODS(ID, size)}; \
    SPECS(ID, name, text)
/* clang-format on */

TYPED_ARRAY(INT8, int8, "Int8Array", 1);
TYPED_ARRAY(UINT8_CLAMPED, uint8_clamped, "Uint8ClampedArray", 1);
TYPED_ARRAY(INT16, int16, "Int16Array", 2);
TYPED_ARRAY(UINT16, uint16, "Uint16Array", 2);
TYPED_ARRAY(INT32, int32, "Int32Array", 4);
TYPED_ARRAY(UINT32, uint32, "Uint32Array", 4);
TYPED_ARRAY(FLOAT16, float16, "Float16Array", 2);
TYPED_ARRAY(FLOAT32, float32, "Float32Array", 4);
TYPED_ARRAY(FLOAT64, float64, "Float64Array", 8);
TYPED_ARRAY(BIGINT64, bigint64, "BigInt64Array", 8);
TYPED_ARRAY(BIGUINT64, biguint64, "BigUint64Array", 8);

static const PropertySpec uint8_statics[] = {
    STATICS(UINT8, 1),
    METHOD("fromBase64", 1, uint8_from_text, .variant = CODEC_BASE64),
    METHOD("fromHex", 1, uint8_from_text, .variant = CODEC_HEX),
};

static const PropertySpec uint8_methods[] = {
    METHODS(UINT8, 1),
    METHOD("toBase64", 0, uint8_to_base64),
    METHOD("setFromBase64", 1, uint8_set_from_text, .variant = CODEC_BASE64),
    METHOD("toHex", 0, uint8_to_hex),
    METHOD("setFromHex", 1, uint8_set_from_text, .variant = CODEC_HEX),
};

SPECS(UINT8, uint8, "Uint8Array");
