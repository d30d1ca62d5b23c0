/* internal.h: what the files of this folder share. */
#pragma once

#include "features/http/http.h"
#include "features/url/url.h"

/* clang-format off */
/* The web's attributes are enumerable. */
#define ATTRIBUTE(name, ...) {name, SPEC_ACCESSOR, ATTR_CONFIGURABLE | ATTR_ENUMERABLE, {.getter = NATIVE("get " name, 0, __VA_ARGS__)}}

typedef enum { READ_ARRAY_BUFFER, READ_BLOB, READ_BYTES, READ_FORM_DATA, READ_JSON, READ_TEXT } BodyReading;
NativeCall body_get_stream, body_get_used, body_read;
#define BODY_PROPERTIES \
    ATTRIBUTE("body", body_get_stream), \
    ATTRIBUTE("bodyUsed", body_get_used), \
    ENUMERABLE_METHOD("arrayBuffer", 0, body_read, .variant = READ_ARRAY_BUFFER), \
    ENUMERABLE_METHOD("blob", 0, body_read, .variant = READ_BLOB), \
    ENUMERABLE_METHOD("bytes", 0, body_read, .variant = READ_BYTES), \
    ENUMERABLE_METHOD("formData", 0, body_read, .variant = READ_FORM_DATA), \
    ENUMERABLE_METHOD("json", 0, body_read, .variant = READ_JSON), \
    ENUMERABLE_METHOD("text", 0, body_read, .variant = READ_TEXT)
/* clang-format on */

/* Gives a message the body that a BodyInit stands for, and its Content-Type if it has none. `init` is not nullish. */
MUST_USE bool body_extract(Context *cx, Instance *message, Value init);
/* Gives it a Content-Type, unless it has one. */
MUST_USE bool body_default_type(Context *cx, Instance *message, String *type);
/* Both fail if the body is unusable. The first leaves it so. */
MUST_USE bool body_move(Context *cx, Instance *to, Instance *from);
/* A copy of a message, with its headers and its body. */
Instance *message_clone(Context *cx, Instance *message);

/* ---- conversions.c ---- */

static inline Value value_from_instance(const Instance *instance) { return value_from_object(&instance->object); }
/* `this`, or ERR_INVALID_THIS. */
Instance *args_this_instance(Context *cx, Args args, const ObjectSpec *type);
MUST_USE bool args_require(Context *cx, Args args, uint32_t count);
/* Checks that it can be converted to a dictionary. */
MUST_USE bool dictionary_check(Context *cx, Value dictionary, const char *name);
Value dictionary_get(Context *cx, Value dictionary, const char *member);
/* Web IDL's ByteString, flat and narrow. */
String *value_to_byte_string(Context *cx, Value v);
/* Whether every byte of such a string passes. */
Maybe byte_string_is_all(Context *cx, const String *s, bool (*passes)(uint8_t byte));
Maybe byte_string_is_token(Context *cx, const String *s);
/* A TypeError unless it is an absolute URL. The second gives it as it is serialised. */
MUST_USE bool http_parse_url(Context *cx, String *text, Url *url);
String *http_normalize_url(Context *cx, String *text);
/* ObjectSpec.finish, which has util.inspect() show the object's contents. */
void http_finish_prototype(Context *cx, Object *prototype);

/* The prototype of the iterators over Headers, and the natives that make them, with an IterationKind as their variant.
 */
NativeCall headers_iterate, headers_for_each;
/* The names in lower case, in order, each followed by its value as an iterator gives it. The caller leaves it as it is.
 */
Array *headers_sorted(Context *cx, Instance *headers);
/* A Response with no body, with `headers`. */
Instance *response_new(Context *cx, Object *prototype, Instance *headers);
/* A TypeError if it is no reason phrase. */
MUST_USE bool response_set_status_text(Context *cx, Instance *response, Value text);
