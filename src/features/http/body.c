/* body.c: the bodies of Requests and Responses. https://fetch.spec.whatwg.org/#body-mixin
 * Text and bytes are handled here. Whatever involves a stream, a Blob or a form goes to lib/. */
#include "features/http/internal.h"

#include "builtins/json/json.h"
#include "features/streams/bytes.h"
#include "vm/exec/promise.h"

static const char LIBRARY[] = "internal/web/http/body";

Instance *value_as_message(Value v) {
    Instance *request = value_as_instance(v, &request_spec);
    return request ? request : value_as_instance(v, &response_spec);
}

static Instance *args_this_message(Context *cx, Args args) {
    Instance *message = value_as_message(args_this(args));
    return message ? message : FAIL(NULL, throw_invalid_this(cx, "Request or Response"));
}

static bool has_stream(const Instance *message) { return !value_is_undefined(message->fields[MESSAGE_STREAM]); }

/* Calls a function of the library with the message's stream. */
static Value with_stream(Context *cx, const Instance *message, const char *function) {
    ASSERT(has_stream(message));
    return library_call(cx, LIBRARY, function, ARGS(message->fields[MESSAGE_STREAM]));
}

static bool check_usable(Context *cx, const Instance *message) {
    Value is_unusable = message->fields[MESSAGE_IS_USED];
    if (has_stream(message)) TRY_OR(false, is_unusable, with_stream(cx, message, "isUnusable"));
    return !value_is_truthy(is_unusable) ||
           FAIL(false, throw_type_error(cx, "Body is unusable: Body has already been read"));
}

/* ---- Giving a message a body ---- */

bool body_default_type(Context *cx, Instance *message, String *type) {
    Value old;
    TRY_OR(false, old, headers_get(cx, message_headers(message), "content-type"));
    return !value_is_null(old) ||
           headers_append(cx, message_headers(message), string_from_ascii(cx, "content-type"), type);
}

bool body_extract(Context *cx, Instance *message, Value init) {
    Value source, type = VALUE_UNDEFINED;
    if (value_is_buffer_source(init)) {
        TRY_OR(false, source, buffer_source_copy(cx, init));
    } else if (!value_is_object(init)) {
        TRY_OR(false, source, result_from_string(value_to_string(cx, init)));
        type = value_from_ascii(cx, "text/plain;charset=UTF-8");
    } else {
        Value body;
        TRY_OR(false, body, library_call(cx, LIBRARY, "extractBody", ARGS(init)));
        TRY_OR(false, source, dictionary_get(cx, body, "content"));
        TRY_OR(false, type, dictionary_get(cx, body, "type"));
    }
    instance_set(cx, message, value_is_string(source) || value_is_view(source) ? MESSAGE_SOURCE : MESSAGE_STREAM,
                 source);
    return !value_is_string(type) || body_default_type(cx, message, value_as_string(type));
}

Value message_take_body(Context *cx, Instance *message) {
    if (!message_has_body(message)) return VALUE_NULL;
    CHECK(check_usable(cx, message));
    if (value_is_undefined(message->fields[MESSAGE_SOURCE])) return message->fields[MESSAGE_STREAM];
    if (has_stream(message)) CHECK(with_stream(cx, message, "useUp"));
    message->fields[MESSAGE_IS_USED] = VALUE_TRUE;
    return message->fields[MESSAGE_SOURCE];
}

bool body_move(Context *cx, Instance *to, Instance *from) {
    Value content;
    TRY_OR(false, content, message_take_body(cx, from));
    bool is_stream = has_stream(from) && value_is(content, from->fields[MESSAGE_STREAM]);
    if (is_stream) TRY_OR(false, content, with_stream(cx, from, "proxyStream"));
    if (!value_is_null(content)) instance_set(cx, to, is_stream ? MESSAGE_STREAM : MESSAGE_SOURCE, content);
    return true;
}

Instance *message_clone(Context *cx, Instance *message) {
    Instance *headers, *copy = instance_new(cx, message->type, NULL, message->count);
    CHECK_OR(NULL, check_usable(cx, message));
    for (uint32_t i = 0; i < message->count; i++) instance_set(cx, copy, i, message->fields[i]);
    TRY_OR(NULL, headers, headers_copy(cx, message_headers(message)));
    if (headers_are_immutable(message_headers(message))) headers_make_immutable(cx, headers);
    instance_set(cx, copy, MESSAGE_HEADERS, value_from_instance(headers));
    if (!has_stream(message)) return copy;
    Value branches, first, second;
    TRY_OR(NULL, branches, with_stream(cx, message, "teeStream"));
    TRY_OR(NULL, first, dictionary_get(cx, branches, "first"));
    TRY_OR(NULL, second, dictionary_get(cx, branches, "second"));
    instance_set(cx, message, MESSAGE_STREAM, first);
    instance_set(cx, copy, MESSAGE_STREAM, second);
    return copy;
}

/* ---- Reading it ---- */

Value body_get_stream(Context *cx, Args args) {
    Instance *message;
    TRY(message, args_this_message(cx, args));
    if (!message_has_body(message)) return VALUE_NULL;
    if (!has_stream(message)) {
        Value stream;
        TRY(stream, library_call(cx, LIBRARY, "streamOfSource",
                                 ARGS(message->fields[MESSAGE_SOURCE], message->fields[MESSAGE_IS_USED])));
        instance_set(cx, message, MESSAGE_STREAM, stream);
    }
    return message->fields[MESSAGE_STREAM];
}

Value body_get_used(Context *cx, Args args) {
    Instance *message;
    TRY(message, args_this_message(cx, args));
    return has_stream(message) ? with_stream(cx, message, "isDisturbed")
                               : value_from_bool(value_is_truthy(message->fields[MESSAGE_IS_USED]));
}

static Value content_to_bytes(Context *cx, Value content) {
    return value_is_string(content) ? bytes_from_string(cx, value_as_string(content)) : content;
}

/* As the Encoding standard's "UTF-8 decode". */
static String *content_to_text(Context *cx, Value content) {
    static const uint8_t mark[] = {0xEF, 0xBB, 0xBF};
    if (value_is_string(content)) {
        /* Only wide text can have a byte-order mark or a lone surrogate. */
        CHECK_OR(NULL, string_flatten(cx, value_as_string(content)));
        if (!string_is_wide(value_as_string(content))) return value_as_string(content);
    }
    TRY_OR(NULL, content, content_to_bytes(cx, content));
    Bytes bytes = buffer_source_bytes(content);
    if (bytes.size >= sizeof mark && memcmp(bytes.data, mark, sizeof mark) == 0)
        bytes = (Bytes){bytes.data + sizeof mark, bytes.size - sizeof mark};
    String *text = bytes.size == 0 ? ATOM(empty) : encoding_read(cx, ENCODING_UTF8, bytes);
    buffer_source_keep(content);
    return text;
}

/* `content` is a string or a Uint8Array, which is the whole of its buffer unless it is the message's source. */
static Value package(Context *cx, const Instance *message, BodyReading reading, Value content) {
    String *text;
    Value type;
    switch (reading) {
    case READ_TEXT: return result_from_string(content_to_text(cx, content));
    case READ_JSON: TRY(text, content_to_text(cx, content)); return json_parse(cx, text, NULL);
    case READ_BYTES:
    case READ_ARRAY_BUFFER: {
        bool is_private = value_is_view(content) && value_is(content, message->fields[MESSAGE_SOURCE]);
        TRY(content, is_private ? buffer_source_copy(cx, content) : content_to_bytes(cx, content));
        return reading == READ_BYTES ? content : value_from_object(&value_as_view(content)->buffer->object);
    }
    case READ_BLOB:
    case READ_FORM_DATA:
        TRY(content, content_to_bytes(cx, content));
        TRY(type, headers_get(cx, message_headers(message), "content-type"));
        return library_call(cx, LIBRARY, reading == READ_BLOB ? "toBlob" : "toFormData", ARGS(content, type));
    }
    UNREACHABLE();
}

/* A closure over the message and the BodyReading, which is given all that the stream held. */
static Value package_streamed(Context *cx, Args args) {
    if (!value_is_view(args_get(args, 0))) return throw_invalid_type(cx, "bytes", "Uint8Array", args_get(args, 0));
    return package(cx, value_as_message(args_data(args, 0)), value_as_int(args_data(args, 1)), args.values[0]);
}

/* The result, or a promise of it. */
static Value read_whole(Context *cx, Args args, bool *is_promise) {
    static const NativeSpec package_spec = {.call = package_streamed, .name = "", .length = 1};
    Instance *message;
    Value content;
    TRY(message, args_this_message(cx, args));
    TRY(content, message_take_body(cx, message));
    *is_promise = has_stream(message) && value_is(content, message->fields[MESSAGE_STREAM]);
    if (!*is_promise)
        return package(cx, message, args_variant(args), value_is_null(content) ? ATOM_VALUE(empty) : content);
    const Value data[] = {args_this(args), value_from_int(args_variant(args))};
    return library_call(cx, LIBRARY, "readAll",
                        ARGS(content, value_from_object(native_closure_new(cx, &package_spec, COUNT_OF(data), data))));
}

Value body_read(Context *cx, Args args) {
    bool is_promise = false;
    Promise *promise = promise_new(cx, NULL);
    Value result = read_whole(cx, args, &is_promise);
    if (FAILED(result)) return promise_reject_caught(cx, promise);
    if (is_promise) return result;
    CHECK(promise_resolve(cx, promise, result));
    return value_from_promise(promise);
}
