/* http.h: Headers, Request and Response, as C sees them. https://fetch.spec.whatwg.org/#fetch-api
 *
 * They are Instances, so that a handler which reads a URL and a header and returns JSON runs none of lib/. The
 * JavaScript of lib/ reaches them through binding('http'), which http.c documents. */
#pragma once

#include "host/library.h"

extern const ObjectSpec headers_spec, request_spec, response_spec;

/* ---- Headers. Every name in one is a token, and every value is Latin-1 without a NUL, CR or LF. ---- */

Instance *headers_new(Context *cx);
/* A mutable copy. */
Instance *headers_copy(Context *cx, const Instance *headers);
/* From a HeadersInit, which may run script. */
MUST_USE bool headers_fill(Context *cx, Instance *headers, Value init);
/* Trims the value. A TypeError if either is invalid. */
MUST_USE bool headers_append(Context *cx, Instance *headers, String *name, String *value);
/* Its values joined, or null. `name` is in lower case. */
Value headers_get(Context *cx, const Instance *headers, const char *name);
/* A name and a value for each line that is to be sent, in the order and case in which the names were first given. The
 * values of one name are joined, except Set-Cookie's. */
Array *headers_to_lines(Context *cx, const Instance *headers);
void headers_make_immutable(Context *cx, Instance *headers);
bool headers_are_immutable(const Instance *headers);

/* ---- A message is a Request or a Response. ---- */

typedef enum {
    MESSAGE_HEADERS,
    MESSAGE_URL, /* serialised; undefined in a Response that has none */
    /* A body has either of these, or both. The source is a string, or a Uint8Array that is never written or handed to a
     * script. It becomes a stream only when `body` is read. */
    MESSAGE_SOURCE,
    MESSAGE_STREAM,
    MESSAGE_IS_USED, /* true once the source has been taken with no stream made */
    MESSAGE_FIELD_COUNT,
} MessageField;

typedef enum {
    REQUEST_METHOD = MESSAGE_FIELD_COUNT,
    REQUEST_FOLLOWED_SIGNAL, /* the AbortSignal that it was given, a function that gives one, or undefined */
    REQUEST_SIGNAL,          /* made when it is first read */
    REQUEST_BLOB,            /* what its blob: URL stood for when it was made, or undefined */
    /* Each of these is undefined until it is given. */
    REQUEST_CACHE,
    REQUEST_CREDENTIALS,
    REQUEST_DUPLEX,
    REQUEST_INTEGRITY,
    REQUEST_KEEPALIVE,
    REQUEST_MODE,
    REQUEST_PRIORITY,
    REQUEST_REDIRECT,
    REQUEST_REFERRER,
    REQUEST_REFERRER_POLICY,
    REQUEST_FIELD_COUNT,
} RequestField;

typedef enum {
    RESPONSE_STATUS = MESSAGE_FIELD_COUNT, /* an int */
    RESPONSE_STATUS_TEXT,                  /* Latin-1 without control characters, tabs apart */
    RESPONSE_TYPE,                         /* undefined for "default" */
    RESPONSE_IS_REDIRECTED,
    RESPONSE_FIELD_COUNT,
} ResponseField;

/* NULL unless `v` is one. */
Instance *value_as_message(Value v);
static inline Instance *message_headers(const Instance *message) {
    return (Instance *)value_as_object(message->fields[MESSAGE_HEADERS]);
}
static inline bool message_has_body(const Instance *message) {
    return !value_is_undefined(message->fields[MESSAGE_SOURCE]) || !value_is_undefined(message->fields[MESSAGE_STREAM]);
}
/* For whoever is to send it. Gives null if it has no body; otherwise its source, which it marks as used; or failing
 * that its ReadableStream, which the caller is to lock. A TypeError if the body is unusable. */
Value message_take_body(Context *cx, Instance *message);
/* A MessageField or a RequestField, or its default. Does not fail. */
Value request_get(Context *cx, const Instance *request, uint32_t field);
/* The AbortSignal that it follows, or undefined. */
Value request_followed_signal(Context *cx, const Instance *request);
/* One that a server has received, with no headers or body yet. A TypeError if the method or the URL is invalid. */
Instance *request_new_received(Context *cx, String *method, String *url);
