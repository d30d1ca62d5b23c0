/* http.c: Headers, Request, Response, FormData, Blob and File; and binding('http'), through which fetch() and servers
 * read a message and make a Response, whatever a script has done to the classes. */
#include "features/http/internal.h"
#include "features/streams/bytes.h"

static Instance *args_message(Context *cx, Args args) {
    Instance *message = value_as_message(args_get(args, 0));
    return message ? message : FAIL(NULL, throw_invalid_type(cx, "message", "Request", args_get(args, 0)));
}

/* describe(message) gives its `url`, and its `headers` as headers_to_lines() does. A Response has `status`,
 * `statusText` and `type` too. A Request has `method`, `redirect`, `mode`, `cache`, `integrity`, `referrer` and
 * `referrerPolicy`; the `signal` that it follows, or undefined; and for a blob: URL its `blob`, or undefined. */
static Value http_describe(Context *cx, Args args) {
    static const struct {
        const char *name;
        RequestField field;
    } parts[] = {{"method", REQUEST_METHOD},
                 {"redirect", REQUEST_REDIRECT},
                 {"mode", REQUEST_MODE},
                 {"cache", REQUEST_CACHE},
                 {"integrity", REQUEST_INTEGRITY},
                 {"referrer", REQUEST_REFERRER},
                 {"referrerPolicy", REQUEST_REFERRER_POLICY},
                 {"blob", REQUEST_BLOB}};
    Instance *message;
    Array *lines;
    TRY(message, args_message(cx, args));
    TRY(lines, headers_to_lines(cx, message_headers(message)));
    Object *result = object_new(cx);
    object_put_named(cx, result, "url", message->fields[MESSAGE_URL]);
    object_put_named(cx, result, "headers", value_from_array(lines));
    if (message->type == &request_spec) {
        Value signal;
        TRY(signal, request_followed_signal(cx, message));
        object_put_named(cx, result, "signal", signal);
        for (size_t i = 0; i < COUNT_OF(parts); i++)
            object_put_named(cx, result, parts[i].name, request_get(cx, message, parts[i].field));
    } else {
        object_put_named(cx, result, "status", message->fields[RESPONSE_STATUS]);
        object_put_named(cx, result, "statusText", message->fields[RESPONSE_STATUS_TEXT]);
        object_put_named(cx, result, "type", message->fields[RESPONSE_TYPE]);
    }
    return value_from_object(result);
}

/* takeBody(message): null, a Uint8Array that is only to be read, or a ReadableStream. See message_take_body(). */
static Value http_take_body(Context *cx, Args args) {
    Instance *message;
    Value content;
    TRY(message, args_message(cx, args));
    TRY(content, message_take_body(cx, message));
    return value_is_string(content) ? bytes_from_string(cx, value_as_string(content)) : content;
}

static Instance *headers_from_lines(Context *cx, Value given) {
    Instance *headers = headers_new(cx);
    Array *lines;
    TRY_OR(NULL, lines, list_from_array_like(cx, given));
    for (uint32_t i = 0; i + 1 < lines->length; i += 2) {
        String *name, *value;
        TRY_OR(NULL, name, value_to_string(cx, array_at(lines, i)));
        TRY_OR(NULL, value, value_to_string(cx, array_at(lines, i + 1)));
        CHECK_OR(NULL, headers_append(cx, headers, name, value));
    }
    return headers;
}

/* networkResponse({status, statusText, headers, url, redirected, type, body}): a Response with immutable headers. Give
 * every member. `headers` is a name and a value for each line, `url` has no fragment, and `body` is null, a
 * ReadableStream, or a Uint8Array that nothing will write. An invalid header or status text is a TypeError. */
static Value http_network_response(Context *cx, Args args) {
    Value parts = args_get(args, 0), part;
    Instance *headers;
    int32_t status;
    TRY(part, dictionary_get(cx, parts, "headers"));
    TRY(headers, headers_from_lines(cx, part));
    headers_make_immutable(cx, headers);
    Instance *response = response_new(cx, NULL, headers);
    TRY(part, dictionary_get(cx, parts, "status"));
    CHECK(value_to_int32(cx, part, &status));
    response->fields[RESPONSE_STATUS] = value_from_int(status);
    TRY(part, dictionary_get(cx, parts, "statusText"));
    CHECK(response_set_status_text(cx, response, part));
    TRY(part, dictionary_get(cx, parts, "url"));
    if (value_is_string(part)) instance_set(cx, response, MESSAGE_URL, part);
    TRY(part, dictionary_get(cx, parts, "type"));
    if (value_is_string(part)) instance_set(cx, response, RESPONSE_TYPE, part);
    TRY(part, dictionary_get(cx, parts, "redirected"));
    response->fields[RESPONSE_IS_REDIRECTED] = value_from_bool(value_is_truthy(part));
    TRY(part, dictionary_get(cx, parts, "body"));
    if (value_is_object(part)) instance_set(cx, response, value_is_view(part) ? MESSAGE_SOURCE : MESSAGE_STREAM, part);
    return value_from_instance(response);
}

COMPUTE(make_headers, value_from_object(spec_constructor(cx, &headers_spec)))
COMPUTE(make_request, value_from_object(spec_constructor(cx, &request_spec)))
COMPUTE(make_response, value_from_object(spec_constructor(cx, &response_spec)))

static const PropertySpec natives[] = {
    METHOD("describe", 1, http_describe),
    METHOD("takeBody", 1, http_take_body),
    METHOD("networkResponse", 1, http_network_response),
    COMPUTED_PROPERTY("Headers", make_headers, ATTR_ALL),
    COMPUTED_PROPERTY("Request", make_request, ATTR_ALL),
    COMPUTED_PROPERTY("Response", make_response, ATTR_ALL),
};

static const PropertySpec globals[] = {
    COMPUTED_PROPERTY("Headers", make_headers, ATTR_HIDDEN),
    COMPUTED_PROPERTY("Request", make_request, ATTR_HIDDEN),
    COMPUTED_PROPERTY("Response", make_response, ATTR_HIDDEN),
    LAZY_VALUE("Blob", "internal/web/http/blob", ATTR_NONE),
    LAZY_VALUE("File", "internal/web/http/blob", ATTR_NONE),
    LAZY_VALUE("FormData", "internal/web/http/form_data", ATTR_NONE),
};

const Feature http_feature = {
    .name = "requests and responses",
    .is_safe = true,
    .grants = GRANT_WEB,
    GLOBALS(globals),
    BINDINGS(BINDING("http", natives)),
};
