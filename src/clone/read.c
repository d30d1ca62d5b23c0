/* read.c: from a Clone to values. */
#include "builtins/date/date.h"
#include "builtins/regexp/regexp_object.h"
#include "clone/format.h"
#include "vm/object/collection.h"
#include "vm/object/regexp_literal.h"
#include "vm/value/bigint.h"

enum { FEW_OBJECTS = 8 };

typedef struct Reader {
    Context *cx;
    Clone *clone;
    const uint8_t *next;
    uint32_t object_count;
    Value first_objects[FEW_OBJECTS];
    Array *later_objects;
} Reader;

static const uint8_t *take(Reader *reader, size_t size) {
    reader->next += size;
    return reader->next - size;
}

static uint8_t take_byte(Reader *reader) { return *take(reader, 1); }

static uint32_t take_32(Reader *reader) {
    uint32_t number;
    memcpy(&number, take(reader, sizeof number), sizeof number);
    return number;
}

static uint64_t take_64(Reader *reader) {
    uint64_t number;
    memcpy(&number, take(reader, sizeof number), sizeof number);
    return number;
}

static Chars take_chars(Reader *reader, CloneTag tag) {
    Chars text = {.length = take_32(reader), .is_wide = tag == CLONE_UTF16};
    if (text.is_wide) take(reader, (reader->next - reader->clone->bytes) % 2);
    text.latin1 = take(reader, chars_byte_size(text));
    return text;
}

static bool take_end(Reader *reader) { return *reader->next == CLONE_END && take(reader, 1); }

/* Passes failure on. */
static Value number_object(Reader *reader, Value object) {
    CHECK(object);
    if (reader->object_count < FEW_OBJECTS) return reader->first_objects[reader->object_count++] = object;
    if (!reader->later_objects) reader->later_objects = array_new(reader->cx, 0);
    CHECK(array_push(reader->cx, reader->later_objects, object));
    return object;
}

static Value read_value(Reader *reader);

static Value read_properties(Reader *reader, Object *o, Attributes attributes) {
    Context *cx = reader->cx;
    while (!take_end(reader)) {
        CloneTag tag = take_byte(reader);
        PropertyKey key;
        Value value;
        TRY(key, tag == CLONE_IMMEDIATE ? key_from_index((uint32_t)value_as_number((Value){take_64(reader)}))
                                        : key_from_chars(cx, take_chars(reader, tag)));
        TRY(value, read_value(reader));
        if (key_is_index(key))
            CHECK(object_create_data(cx, o, key, value));
        else
            CHECK(object_add(cx, o, key, value, attributes));
    }
    return value_from_object(o);
}

static Value read_array(Reader *reader, bool is_dense) {
    Context *cx = reader->cx;
    uint32_t length = take_32(reader);
    Array *a;
    TRY(a, array_new(cx, is_dense ? length : 0));
    if (!is_dense) a->length = length; /* with no room for the holes, which the writer did not pay for */
    CHECK(number_object(reader, value_from_array(a)));
    for (uint32_t i = 0; is_dense && i < length; i++) {
        Value element;
        TRY(element, read_value(reader));
        CHECK(array_push(cx, a, element));
    }
    return read_properties(reader, &a->object, ATTR_ALL);
}

static Value read_collection(Reader *reader, CellKind kind) {
    Collection *collection = collection_new(reader->cx, kind, NULL);
    CHECK(number_object(reader, value_from_collection(collection)));
    while (!take_end(reader)) {
        Value key, value;
        TRY(key, read_value(reader));
        TRY(value, kind == KIND_MAP ? read_value(reader) : key);
        CHECK(collection_put(reader->cx, collection, key, value));
    }
    return value_from_collection(collection);
}

static Value read_bigint(Reader *reader) {
    bool is_negative = take_byte(reader);
    uint32_t count = take_32(reader);
    BigInt *b;
    TRY(b, (BigInt *)cell_new(reader->cx, KIND_BIGINT, sizeof *b + count * sizeof *b->limbs));
    b->cell.small = is_negative;
    b->cell.count = count;
    memcpy(b->limbs, take(reader, count * sizeof *b->limbs), count * sizeof *b->limbs);
    return value_from_bigint(b);
}

static Value read_regexp(Reader *reader) {
    Value source, flags;
    TRY(source, read_value(reader));
    TRY(flags, read_value(reader));
    /* As for a literal, compiling waits until it is used: a short pattern can make a large program. */
    return result_from_object(
        regexp_from_literal(reader->cx, value_as_string(source), value_as_string(flags), &(Value){0}));
}

/* Its state cannot refer back to it. */
static Value read_platform_object(Reader *reader) {
    Context *cx = reader->cx;
    uint32_t number = reader->object_count + (reader->later_objects ? reader->later_objects->length : 0);
    Value module, name, state, value;
    CHECK(number_object(reader, VALUE_UNDEFINED));
    TRY(module, read_value(reader));
    TRY(name, read_value(reader));
    TRY(state, read_value(reader));
    TRY(value, reader->clone->host->revive(cx, value_as_string(module), value_as_string(name), state));
    if (number < FEW_OBJECTS)
        reader->first_objects[number] = value;
    else
        object_set_element(cx, &reader->later_objects->object, number - FEW_OBJECTS, value);
    return value;
}

static Value read_buffer(Reader *reader) {
    size_t length = take_64(reader), max_length = take_64(reader);
    ArrayBuffer *buffer;
    TRY(buffer, array_buffer_create(reader->cx, KIND_ARRAY_BUFFER, NULL, length, max_length));
    if (length != 0) CHECK(bytes_move(reader->cx, buffer->data, take(reader, length), length));
    return value_from_object(&buffer->object);
}

static Value read_view(Reader *reader) {
    Context *cx = reader->cx;
    Value buffer;
    TRY(buffer, read_value(reader));
    CellKind kind = take_byte(reader);
    ElementType type = take_byte(reader);
    size_t offset = take_64(reader), length = take_64(reader);
    Object *prototype =
        intrinsic(cx, kind == KIND_DATA_VIEW ? INTRINSIC_DATA_VIEW_PROTOTYPE : element_prototype_id(type));
    return value_from_object(&view_new(cx, kind, type, prototype, value_as_buffer(buffer), offset, length)->object);
}

static Value read_object(Reader *reader, CloneTag tag) {
    Context *cx = reader->cx;
    Value value;
    CHECK(context_check_stack(cx));
    switch (tag) {
    case CLONE_OBJECT:
        TRY(value, number_object(reader, value_from_object(object_new(cx))));
        return read_properties(reader, value_as_object(value), ATTR_ALL);
    case CLONE_ERROR: {
        Object *prototype = intrinsic(cx, clone_error_types[take_byte(reader)].prototype);
        TRY(value,
            number_object(reader, value_from_object(object_new_kind(cx, KIND_ERROR, prototype, sizeof(Object)))));
        return read_properties(reader, value_as_object(value), ATTR_HIDDEN);
    }
    case CLONE_DENSE_ARRAY:
    case CLONE_SPARSE_ARRAY: return read_array(reader, tag == CLONE_DENSE_ARRAY);
    case CLONE_MAP: return read_collection(reader, KIND_MAP);
    case CLONE_SET: return read_collection(reader, KIND_SET);
    case CLONE_DATE:
        TRY(value, read_value(reader));
        return number_object(reader, value_from_object(date_new(cx, value_as_number(value))));
    case CLONE_WRAPPED:
        TRY(value, read_value(reader));
        return number_object(reader, value_from_object(object_wrap_primitive(cx, value, NULL)));
    case CLONE_REGEXP: return number_object(reader, read_regexp(reader));
    case CLONE_BUFFER: return number_object(reader, read_buffer(reader));
    case CLONE_SHARED:
        return number_object(reader, result_from_object((Object *)array_buffer_from_store(
                                         cx, reader->clone->attachments.items[take_32(reader)].store)));
    case CLONE_PLATFORM: return read_platform_object(reader);
    case CLONE_VIEW: return number_object(reader, read_view(reader));
    default: UNREACHABLE();
    }
}

static Value read_value(Reader *reader) {
    CHECK(context_poll(reader->cx));
    CloneTag tag = take_byte(reader);
    switch (tag) {
    case CLONE_IMMEDIATE: return (Value){take_64(reader)};
    case CLONE_LATIN1:
    case CLONE_UTF16: return result_from_string(string_from_chars(reader->cx, take_chars(reader, tag)));
    case CLONE_BIGINT: return read_bigint(reader);
    case CLONE_REFERENCE: {
        uint32_t number = take_32(reader);
        return number < FEW_OBJECTS ? reader->first_objects[number]
                                    : array_at(reader->later_objects, number - FEW_OBJECTS);
    }
    default: return read_object(reader, tag);
    }
}

static Value adopt(Context *cx, Attachment *attachment, Array **adopted) {
    Attachment taken = *attachment;
    *attachment = (Attachment){0};
    if (taken.store) {
        ArrayBuffer *buffer = array_buffer_from_store(cx, taken.store);
        buffer_store_release(taken.store);
        return result_from_object((Object *)buffer);
    }
    Value object;
    TRY(object, taken.object->adopt(cx, taken.object));
    if (adopted && !*adopted) *adopted = array_new(cx, 1);
    if (adopted) CHECK(array_push(cx, *adopted, object));
    return object;
}

Value clone_read(Context *cx, Clone *clone, Array **adopted) {
    Reader reader = {.cx = cx, .clone = clone, .next = clone->bytes};
    for (uint32_t i = 0; i < clone->transfer_count; i++) {
        CHECK(context_poll(cx));
        CHECK(
            number_object(&reader, adopt(cx, &clone->attachments.items[i], i < clone->listed_count ? adopted : NULL)));
    }
    return read_value(&reader);
}
