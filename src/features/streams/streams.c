/* streams.c: the Streams standard, which is in lib/internal/web/streams. Its natives do for it what the standard does
 * with internal slots: they settle and follow promises, and move buffers, with nothing that a script could replace.
 * Each checks its arguments, since lib/ shares its realm with scripts. */
#include "features/streams/bytes.h"
#include "host/library.h"
#include "vm/exec/promise.h"

/* ---- Promises ---- */

static Promise *args_promise(Context *cx, Args args) {
    Value v = args_get(args, 0);
    return value_is_kind(v, KIND_PROMISE) ? value_as_promise(v)
                                          : FAIL(NULL, throw_invalid_type(cx, "promise", "Promise", v));
}

static Value streams_new_promise(Context *cx, UNUSED Args args) { return value_from_promise(promise_new(cx, NULL)); }

/* resolvePromise(promise, value) and rejectPromise(promise, reason). A promise that has settled is left alone. */
static Value streams_settle(Context *cx, Args args) {
    Promise *promise;
    TRY(promise, args_promise(cx, args));
    if (promise->state != PROMISE_PENDING) return VALUE_UNDEFINED;
    return result_from_success(
        (args_variant(args) == PROMISE_REJECTED ? promise_reject : promise_resolve)(cx, promise, args_get(args, 1)));
}

static Value streams_mark_handled(Context *cx, Args args) {
    Promise *promise;
    TRY(promise, args_promise(cx, args));
    promise->is_handled = true;
    return VALUE_UNDEFINED;
}

/* upon(promise, onFulfilled, onRejected). Undefined stands for a promise that is fulfilled. */
static Value streams_upon(Context *cx, Args args) {
    if (value_is_undefined(args_get(args, 0))) {
        Job *job;
        TRY(job, callback_job_new(cx, args_get(args, 1), NULL));
        job_enqueue(cx, job);
        return VALUE_UNDEFINED;
    }
    Promise *promise;
    TRY(promise, args_promise(cx, args));
    promise_then(cx, promise, args_get(args, 1), args_get(args, 2), NULL);
    return VALUE_UNDEFINED;
}

/* follow(): the same, and gives a promise of the handler's result. */
static Value streams_follow(Context *cx, Args args) {
    Promise *promise;
    if (value_is_undefined(args_get(args, 0)))
        CHECK(promise_resolve(cx, promise = promise_new(cx, NULL), VALUE_UNDEFINED));
    else
        TRY(promise, args_promise(cx, args));
    Capability result = {value_from_promise(promise_new(cx, NULL)), VALUE_UNDEFINED, VALUE_UNDEFINED};
    promise_then(cx, promise, args_get(args, 1), args_get(args, 2), &result);
    return result.promise;
}

/* openAsyncIterator(iterable): the iterator and its `next`. */
static Value streams_open_async_iterator(Context *cx, Args args) {
    Iterator iterator;
    CHECK(iterator_open_async(cx, args_get(args, 0), &iterator));
    const Value parts[] = {iterator.object, iterator.next};
    return value_from_array(array_from_values(cx, parts, COUNT_OF(parts)));
}

/* ---- Buffers ---- */

/* A view's `type` is its ElementType, or this. */
enum { TYPE_DATA_VIEW = ELEMENT_TYPE_COUNT };

static ArrayBuffer *args_buffer(Context *cx, Args args, uint32_t index) {
    Value v = args_get(args, index);
    return value_is_buffer(v) ? value_as_buffer(v) : FAIL(NULL, throw_invalid_type(cx, "buffer", "ArrayBuffer", v));
}

/* Reads an offset, and checks that `size` bytes from there are inside the buffer. Runs no script. */
static bool read_offset(Context *cx, ArrayBuffer *buffer, Value v, Value size, size_t *offset) {
    bool is_inside = value_is_number(v) && value_is_number(size) && value_as_number(v) >= 0 &&
                     value_as_number(size) >= 0 &&
                     value_as_number(v) + value_as_number(size) <= (double)array_buffer_length(buffer);
    if (!is_inside || array_buffer_is_detached(buffer))
        return FAIL(false, throw_type_error(cx, "The buffer is detached or too short"));
    *offset = (size_t)value_as_number(v);
    return true;
}

static Value streams_buffer_length(Context *cx, Args args) {
    ArrayBuffer *buffer;
    TRY(buffer, args_buffer(cx, args, 0));
    return value_from_int64((int64_t)array_buffer_length(buffer));
}

static Value streams_is_detached(Context *cx, Args args) {
    ArrayBuffer *buffer;
    TRY(buffer, args_buffer(cx, args, 0));
    return value_from_bool(array_buffer_is_detached(buffer));
}

/* moveBuffer(buffer): detaches it, and gives a new one with its bytes. */
static Value streams_move_buffer(Context *cx, Args args) {
    ArrayBuffer *buffer;
    TRY(buffer, args_buffer(cx, args, 0));
    if (array_buffer_is_detached(buffer) || array_buffer_is_shared(buffer) || buffer->is_resizable || buffer->is_pinned)
        return throw_coded_type_error(cx, "ERR_INVALID_STATE",
                                      "Invalid state: The view's buffer cannot be transferred");
    BufferStore *store = array_buffer_take_store(cx, buffer);
    ArrayBuffer *moved = array_buffer_from_store(cx, store);
    buffer_store_release(store);
    return result_from_object((Object *)moved);
}

/* copyBytes(to, toOffset, from, fromOffset, size), between buffers. */
static Value streams_copy_bytes(Context *cx, Args args) {
    ArrayBuffer *to, *from;
    size_t to_offset, from_offset;
    Value size = args_get(args, 4);
    TRY(to, args_buffer(cx, args, 0));
    TRY(from, args_buffer(cx, args, 2));
    CHECK(read_offset(cx, to, args_get(args, 1), size, &to_offset));
    CHECK(read_offset(cx, from, args_get(args, 3), size, &from_offset));
    if (value_as_number(size) < 1) return VALUE_UNDEFINED;
    return result_from_success(
        bytes_move(cx, to->data + to_offset, from->data + from_offset, (size_t)value_as_number(size)));
}

static Value view_of_type(Context *cx, int32_t type, ArrayBuffer *buffer, size_t offset, size_t size) {
    if (type == TYPE_DATA_VIEW)
        return value_from_object(&view_new(cx, KIND_DATA_VIEW, ELEMENT_UINT8,
                                           intrinsic(cx, INTRINSIC_DATA_VIEW_PROTOTYPE), buffer, offset, size)
                                      ->object);
    if (type < 0 || type >= ELEMENT_TYPE_COUNT || offset % element_size(type) != 0)
        return throw_range_error(cx, "The view is not aligned");
    Object *prototype = intrinsic(cx, element_prototype_id(type));
    return value_from_object(
        &view_new(cx, KIND_TYPED_ARRAY, type, prototype, buffer, offset, size >> element_shift(type))->object);
}

/* newView(buffer, offset, size, type): a Uint8Array, unless `type` is one that describeView() gave. */
static Value streams_new_view(Context *cx, Args args) {
    ArrayBuffer *buffer;
    size_t offset;
    TRY(buffer, args_buffer(cx, args, 0));
    CHECK(read_offset(cx, buffer, args_get(args, 1), args_get(args, 2), &offset));
    int32_t type = value_is_int(args_get(args, 3)) ? value_as_int(args.values[3]) : ELEMENT_UINT8;
    return view_of_type(cx, type, buffer, offset, (size_t)value_as_number(args.values[2]));
}

/* describeView(view): its buffer, its offset and length in bytes, its elementSize and its type; or undefined. */
static Value streams_describe_view(Context *cx, Args args) {
    if (!value_is_view(args_get(args, 0))) return VALUE_UNDEFINED;
    const BufferView *view = value_as_view(args.values[0]);
    Object *parts = object_new(cx);
    object_put_named(cx, parts, "buffer", value_from_object(&view->buffer->object));
    object_put_named(cx, parts, "offset", value_from_int64((int64_t)view->byte_offset));
    object_put_named(cx, parts, "length", value_from_int64((int64_t)view_byte_length(view)));
    object_put_named(cx, parts, "elementSize", value_from_int((int32_t)element_size(view->type)));
    object_put_named(
        cx, parts, "type",
        value_from_int(object_kind(&view->object) == KIND_DATA_VIEW ? TYPE_DATA_VIEW : (int32_t)view->type));
    return value_from_object(parts);
}

/* viewBytes(source): a plain Uint8Array over the same memory; undefined if it is no BufferSource, or is shared. */
static Value streams_view_bytes(Context *cx, Args args) {
    Value source = args_get(args, 0);
    if (!value_is_buffer_source(source)) return VALUE_UNDEFINED;
    ArrayBuffer *buffer = value_is_view(source) ? value_as_view(source)->buffer : value_as_buffer(source);
    size_t size = buffer_source_bytes(source).size;
    if (array_buffer_is_shared(buffer)) return VALUE_UNDEFINED;
    if (size == 0) return buffer_source_copy(cx, source);
    return view_of_type(cx, ELEMENT_UINT8, buffer, value_is_view(source) ? value_as_view(source)->byte_offset : 0,
                        size);
}

/* copyView(source): a new Uint8Array; undefined if it is no BufferSource. */
static Value streams_copy_view(Context *cx, Args args) {
    return value_is_buffer_source(args_get(args, 0)) ? buffer_source_copy(cx, args.values[0]) : VALUE_UNDEFINED;
}

static Value streams_encode_utf8(Context *cx, Args args) {
    String *text;
    TRY(text, args_string(cx, args, 0, "text"));
    return bytes_from_string(cx, text);
}

static const PropertySpec natives[] = {
    METHOD("newPromise", 0, streams_new_promise),
    METHOD("resolvePromise", 2, streams_settle, .variant = PROMISE_FULFILLED),
    METHOD("rejectPromise", 2, streams_settle, .variant = PROMISE_REJECTED),
    METHOD("markHandled", 1, streams_mark_handled),
    METHOD("upon", 3, streams_upon),
    METHOD("follow", 3, streams_follow),
    METHOD("openAsyncIterator", 1, streams_open_async_iterator),
    METHOD("bufferLength", 1, streams_buffer_length),
    METHOD("isDetached", 1, streams_is_detached),
    METHOD("moveBuffer", 1, streams_move_buffer),
    METHOD("copyBytes", 5, streams_copy_bytes),
    METHOD("newView", 4, streams_new_view),
    METHOD("describeView", 1, streams_describe_view),
    METHOD("viewBytes", 1, streams_view_bytes),
    METHOD("copyView", 1, streams_copy_view),
    METHOD("encodeUtf8", 1, streams_encode_utf8),
};

#define STREAM_CLASS(name, file) LAZY_VALUE(name, "internal/web/streams/" file, ATTR_NONE)

static const PropertySpec globals[] = {
    STREAM_CLASS("ReadableStream", "readable"),
    STREAM_CLASS("ReadableStreamDefaultReader", "readable"),
    STREAM_CLASS("ReadableStreamDefaultController", "readable"),
    STREAM_CLASS("ReadableStreamBYOBReader", "byte_classes"),
    STREAM_CLASS("ReadableStreamBYOBRequest", "byte_classes"),
    STREAM_CLASS("ReadableByteStreamController", "byte_classes"),
    STREAM_CLASS("WritableStream", "writable"),
    STREAM_CLASS("WritableStreamDefaultWriter", "writable"),
    STREAM_CLASS("WritableStreamDefaultController", "writable"),
    STREAM_CLASS("TransformStream", "transform"),
    STREAM_CLASS("TransformStreamDefaultController", "transform"),
    STREAM_CLASS("ByteLengthQueuingStrategy", "strategies"),
    STREAM_CLASS("CountQueuingStrategy", "strategies"),
    STREAM_CLASS("TextEncoderStream", "text"),
    STREAM_CLASS("TextDecoderStream", "text"),
};

const Feature streams_feature = {
    .name = "streams",
    .is_safe = true,
    .grants = GRANT_WEB,
    GLOBALS(globals),
    MODULES(LIBRARY_MODULE("readline"), LIBRARY_MODULE("readline/promises"), LIBRARY_MODULE("stream"),
            LIBRARY_MODULE("stream/consumers"), LIBRARY_MODULE("stream/promises"), LIBRARY_MODULE("stream/web")),
    BINDINGS(BINDING("streams", natives)),
};
