/* write.c: from values to a Clone. Getters may run at any step, so nothing read from an object is trusted across one.
 */
#include "builtins/date/date.h"
#include "builtins/regexp/regexp_object.h"
#include "clone/format.h"
#include "vm/object/collection.h"
#include "vm/value/bigint.h"

enum { FEW_OBJECTS = 8 };
/* What a class's `depart` gives. */
enum { DEPARTURE_STATE, DEPARTURE_FINISH, DEPARTURE_FIRST_CARRIER };

typedef struct Writer {
    Context *cx;
    const CloneHost *host;
    Clone *clone;
    uint32_t object_count;
    size_t reading_cost; /* what a reader will need that is out of proportion to the bytes */
    Object *first_objects[FEW_OBJECTS];
    Collection *later_objects; /* to their numbers */
    Collection *departures;    /* of the objects of lib/'s classes that are being transferred; NULL if there is none */
} Writer;

static bool refuse_clone(Writer *writer, const char *format, ...) {
    StringBuilder text = {.cx = writer->cx};
    va_list arguments;
    va_start(arguments, format);
    builder_format_list(&text, format, arguments);
    va_end(arguments);
    String *message = builder_finish(&text);
    return message && FAIL(false, writer->host->refuse(writer->cx, message));
}

/* ---- Bytes ---- */

static NOINLINE bool grow(Writer *writer, size_t extra) {
    Clone *clone = writer->clone;
    size_t capacity = MAX(clone->size + extra + CLONE_INLINE_SIZE, clone->capacity + clone->capacity / 2);
    if (!gc_try_add_external(&writer->cx->heap, capacity - clone->capacity))
        return FAIL(false, throw_out_of_memory(writer->cx));
    clone->charge += capacity - clone->capacity;
    bool was_inline = clone->bytes == clone->own_bytes;
    uint8_t *bytes = mem_resize(was_inline ? NULL : clone->bytes, capacity);
    if (!bytes) return FAIL(false, throw_out_of_memory(writer->cx));
    if (was_inline) memcpy(bytes, clone->own_bytes, clone->size);
    clone->bytes = bytes;
    clone->capacity = capacity;
    return true;
}

static inline bool put(Writer *writer, const void *from, size_t size) {
    Clone *clone = writer->clone;
    if (UNLIKELY(clone->capacity - clone->size < size)) CHECK_OR(false, grow(writer, size));
    uint8_t *to = clone->bytes + clone->size;
    clone->size += size;
    if (UNLIKELY(size > BUFFER_CHUNK_SIZE)) return bytes_move(writer->cx, to, from, size);
    memcpy(to, from, size);
    return true;
}

static bool put_byte(Writer *writer, uint8_t byte) { return put(writer, &byte, sizeof byte); }
static bool put_32(Writer *writer, uint32_t number) { return put(writer, &number, sizeof number); }
static bool put_64(Writer *writer, uint64_t number) { return put(writer, &number, sizeof number); }

static bool write_string(Writer *writer, String *s) {
    CHECK_OR(false, string_flatten(writer->cx, s));
    Chars text = string_chars(s);
    return put_byte(writer, text.is_wide ? CLONE_UTF16 : CLONE_LATIN1) && put_32(writer, text.length) &&
           (!text.is_wide || writer->clone->size % 2 == 0 || put_byte(writer, 0)) &&
           put(writer, text.latin1, chars_byte_size(text));
}

/* ---- Identity ---- */

/* The object's number, or a hole. */
static Value find_object(Writer *writer, const Object *o) {
    for (uint32_t i = 0; i < MIN(writer->object_count, FEW_OBJECTS); i++) {
        if (writer->first_objects[i] == o) return value_from_int((int32_t)i);
    }
    return writer->later_objects ? collection_get(writer->cx, writer->later_objects, value_from_object(o)) : VALUE_HOLE;
}

static bool number_object(Writer *writer, Object *o) {
    uint32_t number = writer->object_count++;
    if (number < FEW_OBJECTS) {
        writer->first_objects[number] = o;
        return true;
    }
    if (!writer->later_objects) writer->later_objects = collection_new(writer->cx, KIND_MAP, NULL);
    return collection_put(writer->cx, writer->later_objects, value_from_object(o), value_from_int((int32_t)number));
}

/* ---- Values ---- */

static bool write_value(Writer *writer, Value value);

static bool write_property(Writer *writer, PropertyKey key, Value value) {
    return (key_is_index(key) ? write_value(writer, value_from_int64(key_as_index(key)))
                              : write_string(writer, key_as_atom(key))) &&
           write_value(writer, value);
}

/* A hole if it has gone. */
static Value own_value(Context *cx, Object *o, PropertyKey key) {
    Descriptor property;
    Maybe is_there;
    TRY(is_there, object_get_own(cx, o, key, &property));
    return is_there == MAYBE_NO                ? VALUE_HOLE
           : descriptor_is_accessor(&property) ? object_get(cx, o, key)
                                               : property.value;
}

/* Leaves out the elements below `first_index`. */
static bool write_properties(Writer *writer, Object *o, uint32_t first_index) {
    Context *cx = writer->cx;
    const Shape *shape = o->shape;
    Value value;
    if (object_element_count(o) <= first_index &&
        !shape_has(shape, SHAPE_UNIQUE | SHAPE_NOT_PLAIN | SHAPE_HAS_INDEX_KEYS) &&
        (object_kind(o) == KIND_OBJECT || object_kind(o) == KIND_ARRAY)) {
        for (uint32_t slot = 0; slot < shape_slot_count(shape); slot++) {
            PropertyKey key = shape_entry(shape, slot)->key;
            TRY_OR(false, value, o->shape == shape ? o->slots[slot] : own_value(cx, o, key));
            if (!value_is_hole(value)) CHECK_OR(false, write_property(writer, key, value));
        }
        return put_byte(writer, CLONE_END);
    }
    Array *keys;
    TRY_OR(false, keys, object_own_keys(cx, o, KEYS_STRINGS | KEYS_ENUMERABLE));
    for (uint32_t i = 0; i < keys->length; i++) {
        PropertyKey key;
        CHECK_OR(false, context_poll(cx));
        TRY_OR(false, key, value_to_key(cx, array_at(keys, i)));
        if (key_is_index(key) && key_as_index(key) < first_index) continue;
        TRY_OR(false, value, own_value(cx, o, key));
        if (!value_is_hole(value)) CHECK_OR(false, write_property(writer, key, value));
    }
    return put_byte(writer, CLONE_END);
}

static bool write_array(Writer *writer, Array *a) {
    uint32_t length = a->length;
    bool is_dense = object_element_count(&a->object) == length && !shape_has(a->object.shape, SHAPE_HAS_INDEX_KEYS);
    if (!put_byte(writer, is_dense ? CLONE_DENSE_ARRAY : CLONE_SPARSE_ARRAY) || !put_32(writer, length)) return false;
    for (uint32_t i = 0; is_dense && i < length; i++) {
        Value element = object_peek_element(&a->object, i);
        if (value_is_hole(element)) TRY_OR(false, element, own_value(writer->cx, &a->object, key_from_index(i)));
        CHECK_OR(false, write_value(writer, element));
    }
    return write_properties(writer, &a->object, is_dense ? length : 0);
}

static bool write_collection(Writer *writer, const Collection *live) {
    bool is_map = object_kind(&live->object) == KIND_MAP;
    const Collection *snapshot;
    TRY_OR(false, snapshot, collection_copy(writer->cx, live));
    CHECK_OR(false, put_byte(writer, is_map ? CLONE_MAP : CLONE_SET));
    CollectionCursor cursor = {0};
    for (Value key, value; collection_next(snapshot, &cursor, &key, &value);) {
        if (!write_value(writer, key) || (is_map && !write_value(writer, value))) return false;
    }
    return put_byte(writer, CLONE_END);
}

static bool write_error(Writer *writer, Object *error) {
    Context *cx = writer->cx;
    Value name, stack, message = object_peek_own(cx, error, KEY(message)),
                       cause = object_peek_own(cx, error, KEY(cause));
    TRY_OR(false, name, object_get(cx, error, KEY(name)));
    if (value_is_string(name)) CHECK_OR(false, string_flatten(cx, value_as_string(name)));
    uint8_t type = CLONE_ERROR_TYPE_COUNT - 1;
    while (type > 0 &&
           !(value_is_string(name) && string_equals_ascii(value_as_string(name), clone_error_types[type].name)))
        type--;
    if (!value_is_hole(message)) TRY_OR(false, message, result_from_string(value_to_string(cx, message)));
    TRY_OR(false, stack, object_get(cx, error, KEY(stack)));
    return put_byte(writer, CLONE_ERROR) && put_byte(writer, type) &&
           write_property(writer, KEY(stack), value_is_string(stack) ? stack : VALUE_UNDEFINED) &&
           (value_is_hole(message) || write_property(writer, KEY(message), message)) &&
           (value_is_hole(cause) || write_property(writer, KEY(cause), cause)) && put_byte(writer, CLONE_END);
}

static bool write_buffer(Writer *writer, ArrayBuffer *buffer) {
    if (array_buffer_is_detached(buffer))
        return refuse_clone(writer, "An ArrayBuffer is detached and could not be cloned.");
    size_t length = array_buffer_length(buffer);
    if (!array_buffer_is_shared(buffer)) {
        writer->reading_cost += buffer_store_cost(buffer->store) - length;
        return put_byte(writer, CLONE_BUFFER) && put_64(writer, length) &&
               put_64(writer, buffer_store_max_length(buffer->store)) &&
               (length == 0 || put(writer, buffer->data, length));
    }
    Clone *clone = writer->clone;
    if (!VEC_PUSH(&clone->attachments, (Attachment){.store = buffer->store}))
        return FAIL(false, throw_out_of_memory(writer->cx));
    buffer_store_retain(buffer->store);
    return put_byte(writer, CLONE_SHARED) && put_32(writer, (uint32_t)clone->attachments.count - 1);
}

static bool write_view(Writer *writer, BufferView *view) {
    if (!array_buffer_is_detached(view->buffer) && view_is_out_of_bounds(view))
        return refuse_clone(writer, "%V could not be cloned.", value_from_object(&view->object));
    return put_byte(writer, CLONE_VIEW) && write_value(writer, value_from_object(&view->buffer->object)) &&
           number_object(writer, &view->object) && put_byte(writer, object_kind(&view->object)) &&
           put_byte(writer, view->type) && put_64(writer, view->byte_offset) &&
           put_64(writer, view->tracks_length ? TRACKS_LENGTH : view->fixed_length);
}

static bool write_regexp(Writer *writer, const RegExpObject *regexp) {
    return put_byte(writer, CLONE_REGEXP) && write_string(writer, regexp->source) &&
           write_string(writer, regexp_flags_to_string(writer->cx, regexp->flags));
}

/* The record that clone_describe_class() has left on one of its prototypes, or a hole. */
static Value find_platform_class(Context *cx, const Object *o) {
    const Object *plain = current_realm(cx)->intrinsics[INTRINSIC_OBJECT_PROTOTYPE];
    for (Object *prototype = o->shape->prototype; prototype && prototype != plain;
         prototype = prototype->shape->prototype) {
        CHECK(context_poll(cx));
        Value record = object_peek_own(cx, prototype, SYMBOL_KEY(platform));
        if (!value_is_hole(record)) return record;
    }
    return VALUE_HOLE;
}

static bool write_platform_object(Writer *writer, Value value, const Array *record) {
    Value state, departure = writer->departures ? collection_get(writer->cx, writer->departures, value) : VALUE_HOLE;
    if (!value_is_hole(departure))
        state = array_at(value_as_array(departure), DEPARTURE_STATE);
    else if (value_is_undefined(array_at(record, PLATFORM_DESCRIBE)))
        return refuse_clone(writer, "%V could not be cloned.", value);
    else
        TRY_OR(false, state,
               call_function(writer->cx, array_at(record, PLATFORM_DESCRIBE), VALUE_UNDEFINED, ARGS(value)));
    return put_byte(writer, CLONE_PLATFORM) && write_value(writer, array_at(record, PLATFORM_MODULE)) &&
           write_value(writer, array_at(record, PLATFORM_NAME)) && write_value(writer, state);
}

static bool is_uncloneable(const Object *o) {
    if (o == object_realm(o)->global) return true;
    if (!shape_has(o->shape, SHAPE_UNIQUE | SHAPE_NOT_PLAIN)) return false;
    bool is_event_target = shape_find(o->shape, SYMBOL_KEY(listeners)) != SLOT_NOT_FOUND;
    return is_event_target || shape_find(o->shape, SYMBOL_KEY(uncloneable)) != SLOT_NOT_FOUND;
}

static bool write_object(Writer *writer, Object *o) {
    Context *cx = writer->cx;
    Value value = value_from_object(o), number = find_object(writer, o);
    if (!value_is_hole(number))
        return put_byte(writer, CLONE_REFERENCE) && put_32(writer, (uint32_t)value_as_int(number));
    CHECK_OR(false, context_check_stack(cx));
    if (value_is_view(value)) return write_view(writer, value_as_view(value));
    CHECK_OR(false, number_object(writer, o));
    if (object_kind(o) == KIND_OBJECT || object_kind(o) == KIND_ERROR) {
        Value record;
        TRY_OR(false, record, find_platform_class(cx, o));
        if (!value_is_hole(record)) return write_platform_object(writer, value, value_as_array(record));
    }
    switch (object_kind(o)) {
    case KIND_OBJECT:
    case KIND_ARGUMENTS:
    case KIND_MAPPED_ARGUMENTS:
    case KIND_HOST_EXOTIC:
        if (is_uncloneable(o)) break;
        return put_byte(writer, CLONE_OBJECT) && write_properties(writer, o, 0);
    case KIND_ARRAY: return write_array(writer, (Array *)o);
    case KIND_MAP:
    case KIND_SET: return write_collection(writer, (Collection *)o);
    case KIND_DATE:
        return put_byte(writer, CLONE_DATE) && write_value(writer, value_from_number(((DateObject *)o)->time));
    case KIND_REGEXP: return write_regexp(writer, (RegExpObject *)o);
    case KIND_ERROR: return write_error(writer, o);
    case KIND_BOOLEAN_OBJECT:
    case KIND_NUMBER_OBJECT:
    case KIND_STRING_OBJECT:
    case KIND_BIGINT_OBJECT:
        return put_byte(writer, CLONE_WRAPPED) && write_value(writer, ((PrimitiveObject *)o)->value);
    case KIND_ARRAY_BUFFER:
    case KIND_SHARED_ARRAY_BUFFER: return write_buffer(writer, (ArrayBuffer *)o);
    default:
        if (writer->host->transferable_name && writer->host->transferable_name(o))
            return refuse_clone(writer,
                                "Object that needs transfer was found in message but not listed in transferList");
    }
    return refuse_clone(writer, "%V could not be cloned.", value);
}

static bool write_value(Writer *writer, Value value) {
    CHECK_OR(false, context_poll(writer->cx));
    if (!value_is_cell(value)) return put_byte(writer, CLONE_IMMEDIATE) && put_64(writer, value.bits);
    if (value_is_string(value)) return write_string(writer, value_as_string(value));
    if (value_is_object(value)) return write_object(writer, value_as_object(value));
    if (!value_is_bigint(value)) return refuse_clone(writer, "%V could not be cloned.", value);
    const BigInt *b = value_as_bigint(value);
    return put_byte(writer, CLONE_BIGINT) && put_byte(writer, bigint_is_negative(b)) && put_32(writer, b->cell.count) &&
           put(writer, b->limbs, b->cell.count * sizeof *b->limbs);
}

/* ---- Transfers ---- */

static const char *transferable_name(const Writer *writer, Object *o) {
    return object_kind(o) == KIND_ARRAY_BUFFER ? "ArrayBuffer"
           : writer->host->transferable_name   ? writer->host->transferable_name(o)
                                               : NULL;
}

static bool check_transfer(Writer *writer, Object *o) {
    if (clone_is_transfer_forbidden(writer->cx, o))
        return refuse_clone(writer, "Cannot transfer object of unsupported type.");
    bool is_detached =
        object_kind(o) == KIND_ARRAY_BUFFER ? array_buffer_is_detached((ArrayBuffer *)o) : writer->host->is_detached(o);
    return !is_detached ||
           refuse_clone(writer, "%s in transfer list is already detached", transferable_name(writer, o));
}

/* MAYBE_NO unless it is of one of lib/'s classes that can be transferred. */
static Maybe begin_departure(Writer *writer, Value item, Array *carriers) {
    Context *cx = writer->cx;
    Value record, given;
    Array *departure;
    if (!value_is_kind(item, KIND_OBJECT) || clone_is_transfer_forbidden(cx, value_as_object(item))) return MAYBE_NO;
    TRY_OR(MAYBE_FAILED, record, find_platform_class(cx, value_as_object(item)));
    if (value_is_hole(record) || value_is_undefined(array_at(value_as_array(record), PLATFORM_DEPART))) return MAYBE_NO;
    if (!writer->departures) writer->departures = collection_new(cx, KIND_MAP, NULL);
    if (!value_is_hole(collection_get(cx, writer->departures, item)))
        return FAIL(MAYBE_FAILED, refuse_clone(writer, "Transfer list contains duplicate %V", item));
    TRY_OR(MAYBE_FAILED, given,
           call_function(cx, array_at(value_as_array(record), PLATFORM_DEPART), VALUE_UNDEFINED, ARGS(item)));
    TRY_OR(MAYBE_FAILED, departure, list_from_array_like(cx, given));
    if (departure->length < DEPARTURE_FIRST_CARRIER) return MAYBE_NO;
    for (uint32_t i = DEPARTURE_FIRST_CARRIER; i < departure->length; i++)
        CHECK_OR(MAYBE_FAILED, array_push(cx, carriers, array_at(departure, i)));
    return collection_put(cx, writer->departures, item, value_from_array(departure)) ? MAYBE_YES : MAYBE_FAILED;
}

/* The list without the objects of lib/'s classes, and with their carriers at its end. */
static Array *begin_departures(Writer *writer, const Array *transfers) {
    Context *cx = writer->cx;
    Array *list = array_new(cx, 1), *carriers = array_new(cx, 0);
    for (uint32_t i = 0; i < transfers->length; i++) {
        Maybe departs;
        CHECK_OR(NULL, context_poll(cx));
        TRY_OR(NULL, departs, begin_departure(writer, array_at(transfers, i), carriers));
        if (departs == MAYBE_NO) CHECK_OR(NULL, array_push(cx, list, array_at(transfers, i)));
    }
    writer->clone->listed_count = list->length;
    for (uint32_t i = 0; i < carriers->length; i++) CHECK_OR(NULL, array_push(cx, list, array_at(carriers, i)));
    return list;
}

static bool finish_departures(Writer *writer) {
    CollectionCursor cursor = {0};
    for (Value item, departure; writer->departures && collection_next(writer->departures, &cursor, &item, &departure);)
        CHECK_OR(false, call_function(writer->cx, array_at(value_as_array(departure), DEPARTURE_FINISH),
                                      VALUE_UNDEFINED, NO_ARGS));
    return true;
}

static bool list_transfers(Writer *writer, const Array *transfers) {
    for (uint32_t i = 0; i < transfers->length; i++) {
        CHECK_OR(false, context_poll(writer->cx));
        Value item = array_at(transfers, i);
        const char *name = value_is_object(item) ? transferable_name(writer, value_as_object(item)) : NULL;
        if (!name) return refuse_clone(writer, "Found invalid object in transferList.");
        if (!value_is_hole(find_object(writer, value_as_object(item))))
            return refuse_clone(writer, "Transfer list contains duplicate %s", name);
        if (!check_transfer(writer, value_as_object(item)) || !number_object(writer, value_as_object(item)))
            return false;
        if (!VEC_PUSH(&writer->clone->attachments, (Attachment){0}))
            return FAIL(false, throw_out_of_memory(writer->cx));
    }
    writer->clone->transfer_count = transfers->length;
    return true;
}

static bool detach_transfers(Writer *writer, const Array *transfers) {
    for (uint32_t i = 0; i < transfers->length; i++) {
        if (!context_poll(writer->cx) || !check_transfer(writer, value_as_object(array_at(transfers, i)))) return false;
    }
    for (uint32_t i = 0; i < transfers->length; i++) {
        CHECK_OR(false, context_poll(writer->cx));
        Object *o = value_as_object(array_at(transfers, i));
        Attachment *attachment = &writer->clone->attachments.items[i];
        if (object_kind(o) == KIND_ARRAY_BUFFER)
            attachment->store = array_buffer_take_store(writer->cx, (ArrayBuffer *)o);
        else
            attachment->object = writer->host->detach(writer->cx, o);
    }
    return true;
}

Clone *clone_write(Context *cx, Value value, Array *transfers, const CloneHost *host) {
    enum { ATTACHMENT_OVERHEAD = 256, OBJECT_OVERHEAD = 16, QUEUE_OVERHEAD = 64 };
    Clone *clone = mem_alloc(sizeof *clone);
    if (!clone) return FAIL(NULL, throw_out_of_memory(cx));
    memset(clone, 0, offsetof(Clone, own_bytes));
    atomic_init(&clone->references, 1);
    clone->payer = worker_retain(context_worker(cx));
    clone->host = host;
    clone->bytes = clone->own_bytes;
    clone->capacity = sizeof clone->own_bytes;
    Writer writer = {.cx = cx, .host = host, .clone = clone};
    if (transfers && !(transfers = begin_departures(&writer, transfers))) return FAIL(NULL, clone_release(clone));
    if ((transfers && !list_transfers(&writer, transfers)) || !write_value(&writer, value) ||
        !finish_departures(&writer) || (transfers && !detach_transfers(&writer, transfers)))
        return FAIL(NULL, clone_release(clone));
    size_t held = sizeof *clone + QUEUE_OVERHEAD + (size_t)writer.object_count * OBJECT_OVERHEAD + writer.reading_cost;
    for (size_t i = 0; i < clone->attachments.count; i++) {
        const BufferStore *store = clone->attachments.items[i].store;
        /* A shared store that the sender drops would otherwise be charged to nobody. */
        held += ATTACHMENT_OVERHEAD + (store ? buffer_store_cost(store) : 0);
    }
    /* It is refused here, and not at the next poll, since by then it would have been sent. */
    if (!gc_try_add_scratch(&cx->heap, held)) {
        clone_release(clone);
        return FAIL(NULL, throw_out_of_memory(cx));
    }
    clone->charge += held;
    return clone;
}
