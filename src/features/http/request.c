/* request.c: the Request class. https://fetch.spec.whatwg.org/#request-class */
#include "features/http/internal.h"

#include <strings.h>

static const char ABORT_LIBRARY[] = "internal/web/abort";

/* ---- RequestInit ---- */

typedef enum { AS_IS, AS_CHOICE, AS_STRING, AS_BYTE_STRING, AS_BOOLEAN, AS_HEADERS } Conversion;

/* What a RequestInit has besides the fields of a Request. */
enum { INIT_BODY = REQUEST_FIELD_COUNT, INIT_WINDOW, INIT_COUNT };

typedef struct Member {
    const char *name;
    uint32_t field;
    Conversion conversion;
    const char *const *choices; /* the default, then any others, then NULL */
} Member;

#define CHOICES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* In the order in which Web IDL reads them. */
static const Member members[] = {
    {"body", INIT_BODY, AS_IS, NULL},
    {"cache", REQUEST_CACHE, AS_CHOICE,
     CHOICES("default", "no-store", "reload", "no-cache", "force-cache", "only-if-cached")},
    {"credentials", REQUEST_CREDENTIALS, AS_CHOICE, CHOICES("same-origin", "omit", "include")},
    {"duplex", REQUEST_DUPLEX, AS_CHOICE, CHOICES("half")},
    {"headers", MESSAGE_HEADERS, AS_HEADERS, NULL},
    {"integrity", REQUEST_INTEGRITY, AS_STRING, CHOICES("")},
    {"keepalive", REQUEST_KEEPALIVE, AS_BOOLEAN, NULL},
    {"method", REQUEST_METHOD, AS_BYTE_STRING, NULL},
    {"mode", REQUEST_MODE, AS_CHOICE, CHOICES("cors", "no-cors", "same-origin", "navigate")},
    {"priority", REQUEST_PRIORITY, AS_CHOICE, CHOICES("auto", "high", "low")},
    {"redirect", REQUEST_REDIRECT, AS_CHOICE, CHOICES("follow", "error", "manual")},
    {"referrer", REQUEST_REFERRER, AS_STRING, CHOICES("about:client")},
    {"referrerPolicy", REQUEST_REFERRER_POLICY, AS_CHOICE,
     CHOICES("", "no-referrer", "no-referrer-when-downgrade", "same-origin", "origin", "strict-origin",
             "origin-when-cross-origin", "strict-origin-when-cross-origin", "unsafe-url")},
    {"signal", REQUEST_FOLLOWED_SIGNAL, AS_IS, NULL},
    {"window", INIT_WINDOW, AS_IS, NULL},
};

/* `v` is a flat string, or undefined. */
static bool is_text(Value v, const char *text) {
    return value_is_string(v) && string_equals_ascii(value_as_string(v), text);
}

static Value convert(Context *cx, const Member *member, Value v) {
    switch (member->conversion) {
    case AS_IS: return v;
    case AS_STRING: return result_from_string(value_to_string(cx, v));
    case AS_BYTE_STRING: return result_from_string(value_to_byte_string(cx, v));
    case AS_BOOLEAN: return value_from_bool(value_is_truthy(v));
    case AS_HEADERS: {
        Instance *headers = headers_new(cx);
        return headers_fill(cx, headers, v) ? value_from_instance(headers) : VALUE_EXCEPTION;
    }
    case AS_CHOICE:
        TRY(v, result_from_string(value_to_string(cx, v)));
        for (const char *const *choice = member->choices; *choice; choice++) {
            if (is_text(v, *choice)) return v;
        }
        return throw_type_error(cx, "%Q is not a valid value for a request's %s", v, member->name);
    }
    UNREACHABLE();
}

/* Fills `given`, by field, with undefined for what is missing. Returns whether any member is there. */
static Maybe read_init(Context *cx, Value init, Value given[INIT_COUNT]) {
    bool has_any = false;
    for (size_t i = 0; i < INIT_COUNT; i++) given[i] = VALUE_UNDEFINED;
    CHECK_OR(MAYBE_FAILED, dictionary_check(cx, init, "init"));
    for (size_t i = 0; value_is_object(init) && i < COUNT_OF(members); i++) {
        Value v;
        TRY_OR(MAYBE_FAILED, v, dictionary_get(cx, init, members[i].name));
        if (value_is_undefined(v)) continue;
        TRY_OR(MAYBE_FAILED, given[members[i].field], convert(cx, &members[i], v));
        has_any = true;
    }
    return maybe_from_bool(has_any);
}

/* ---- The constructor ---- */

static bool matches_caselessly(const String *s, const char *text) {
    return string_length(s) == strlen(text) && strncasecmp((const char *)s->text, text, string_length(s)) == 0;
}

static Value normalize_method(Context *cx, String *method) {
    static const char *const usual[] = {"GET", "POST", "PUT", "DELETE", "HEAD", "OPTIONS"};
    static const char *const forbidden[] = {"CONNECT", "TRACE", "TRACK"};
    Maybe is_token;
    TRY(is_token, byte_string_is_token(cx, method));
    if (is_token == MAYBE_NO) return throw_type_error(cx, "'%S' is not a valid HTTP method.", method);
    for (size_t i = 0; i < COUNT_OF(usual); i++) {
        if (matches_caselessly(method, usual[i])) return value_from_ascii(cx, usual[i]);
    }
    for (size_t i = 0; i < COUNT_OF(forbidden); i++) {
        if (matches_caselessly(method, forbidden[i]))
            return throw_type_error(cx, "'%S' HTTP method is unsupported.", method);
    }
    return value_from_string(method);
}

static bool start_from_url(Context *cx, Instance *request, String *text) {
    String *url;
    Url parsed;
    CHECK_OR(false, http_parse_url(cx, text, &parsed));
    TRY_OR(false, url, url_serialize(cx, &parsed));
    if (url_has_credentials(&parsed))
        return FAIL(false, throw_type_error(cx, "Request cannot be constructed from a URL that includes credentials"));
    instance_set(cx, request, MESSAGE_URL, value_from_string(url));
    instance_set(cx, request, REQUEST_METHOD, value_from_ascii(cx, "GET"));
    if (!chars_start_with(string_chars(url), "blob:")) return true;
    Value blob;
    TRY_OR(false, blob,
           library_call(cx, "internal/web/http/blob_urls", "resolveObjectURL", ARGS(value_from_string(url))));
    instance_set(cx, request, REQUEST_BLOB, blob);
    return true;
}

/* Everything but the headers and the body. */
static bool apply_settings(Context *cx, Instance *request, Value given[INIT_COUNT]) {
    if (!value_is_nullish(given[INIT_WINDOW]))
        return FAIL(false, throw_type_error(cx, "The 'window' option must be null"));
    if (is_text(given[REQUEST_MODE], "navigate"))
        return FAIL(false, throw_type_error(cx, "A request's mode cannot be 'navigate'"));
    Value *referrer = &given[REQUEST_REFERRER], *method = &given[REQUEST_METHOD],
          signal = given[REQUEST_FOLLOWED_SIGNAL];
    if (!value_is_undefined(*referrer) && !is_text(*referrer, ""))
        TRY_OR(false, *referrer, result_from_string(http_normalize_url(cx, value_as_string(*referrer))));
    if (!value_is_undefined(*method)) TRY_OR(false, *method, normalize_method(cx, value_as_string(*method)));
    if (!value_is_nullish(signal)) CHECK_OR(false, library_call(cx, ABORT_LIBRARY, "requireSignal", ARGS(signal)));
    for (uint32_t field = MESSAGE_FIELD_COUNT; field < REQUEST_FIELD_COUNT; field++) {
        if (!value_is_undefined(given[field]))
            instance_set(cx, request, field, value_is_null(given[field]) ? VALUE_UNDEFINED : given[field]);
    }
    const Value *now = request->fields;
    if (is_text(now[REQUEST_CACHE], "only-if-cached") && !is_text(now[REQUEST_MODE], "same-origin"))
        return FAIL(false, throw_type_error(cx, "'only-if-cached' can be set only with 'same-origin' mode"));
    bool is_simple = is_text(now[REQUEST_METHOD], "GET") || is_text(now[REQUEST_METHOD], "HEAD") ||
                     is_text(now[REQUEST_METHOD], "POST");
    if (is_text(now[REQUEST_MODE], "no-cors") && !is_simple)
        return FAIL(false, throw_type_error(cx, "'%V' is unsupported in no-cors mode.", now[REQUEST_METHOD]));
    return true;
}

/* `input` may be NULL. */
static bool apply_body(Context *cx, Instance *request, Instance *input, const Value given[INIT_COUNT]) {
    const Value *now = request->fields;
    bool has_own = !value_is_nullish(given[INIT_BODY]);
    if (!has_own && !(input && message_has_body(input))) return true;
    if (is_text(now[REQUEST_METHOD], "GET") || is_text(now[REQUEST_METHOD], "HEAD"))
        return FAIL(false, throw_type_error(cx, "Request with GET/HEAD method cannot have body."));
    if (has_own) CHECK_OR(false, body_extract(cx, request, given[INIT_BODY]));
    if (value_is_undefined((has_own ? request : input)->fields[MESSAGE_SOURCE])) {
        if (has_own && value_is_undefined(given[REQUEST_DUPLEX]))
            return FAIL(false, throw_type_error(cx, "RequestInit: duplex option is required when sending a body."));
        if (has_own && value_is_truthy(now[REQUEST_KEEPALIVE]))
            return FAIL(false, throw_type_error(cx, "A keepalive request cannot have a stream as its body"));
        if (is_text(now[REQUEST_MODE], "no-cors"))
            return FAIL(false, throw_type_error(cx, "A no-cors request cannot have a stream as its body"));
    }
    return has_own || body_move(cx, request, input);
}

static Value request_construct(Context *cx, Args args) {
    Instance *input = value_as_instance(args_get(args, 0), &request_spec);
    String *url = NULL;
    Value given[INIT_COUNT];
    Maybe has_init;
    Object *prototype;
    CHECK(args_require_new(cx, args));
    CHECK(args_require(cx, args, 1));
    if (!input) TRY(url, value_to_string(cx, args.values[0]));
    TRY(has_init, read_init(cx, args_get(args, 1), given));
    TRY(prototype, spec_prototype_for(cx, args_new_target(args), &request_spec));

    Instance *request = instance_new(cx, &request_spec, prototype, REQUEST_FIELD_COUNT);
    if (input) {
        instance_set(cx, request, MESSAGE_URL, input->fields[MESSAGE_URL]);
        for (uint32_t field = MESSAGE_FIELD_COUNT; field < REQUEST_FIELD_COUNT; field++)
            instance_set(cx, request, field, input->fields[field]);
        request->fields[REQUEST_SIGNAL] = VALUE_UNDEFINED;
    } else {
        CHECK(start_from_url(cx, request, url));
    }
    if (has_init == MAYBE_YES) {
        request->fields[REQUEST_REFERRER] = request->fields[REQUEST_REFERRER_POLICY] = VALUE_UNDEFINED;
        CHECK(apply_settings(cx, request, given));
    }
    Value headers = given[MESSAGE_HEADERS];
    if (value_is_undefined(headers))
        TRY(headers,
            result_from_object((Object *)(input ? headers_copy(cx, message_headers(input)) : headers_new(cx))));
    instance_set(cx, request, MESSAGE_HEADERS, headers);
    CHECK(apply_body(cx, request, input, given));
    return value_from_instance(request);
}

Instance *request_new_received(Context *cx, String *method, String *url) {
    Value normal_method;
    Instance *request = instance_new(cx, &request_spec, NULL, REQUEST_FIELD_COUNT);
    CHECK_OR(NULL, start_from_url(cx, request, url));
    TRY_OR(NULL, normal_method, normalize_method(cx, method));
    instance_set(cx, request, REQUEST_METHOD, normal_method);
    instance_set(cx, request, MESSAGE_HEADERS, value_from_instance(headers_new(cx)));
    return request;
}

/* ---- Its members ---- */

Value request_followed_signal(Context *cx, const Instance *request) {
    Value given = request->fields[REQUEST_FOLLOWED_SIGNAL];
    return value_is_callable(given) ? call_function(cx, given, VALUE_UNDEFINED, NO_ARGS) : given;
}

Value request_get(Context *cx, const Instance *request, uint32_t field) {
    if (!value_is_undefined(request->fields[field])) return request->fields[field];
    for (size_t i = 0; i < COUNT_OF(members); i++) {
        if (members[i].field == field && members[i].choices) return value_from_ascii(cx, members[i].choices[0]);
    }
    return field == REQUEST_KEEPALIVE ? VALUE_FALSE : VALUE_UNDEFINED;
}

/* Its variant is the field. */
static Value request_get_field(Context *cx, Args args) {
    Instance *request;
    TRY(request, args_this_instance(cx, args, &request_spec));
    return request_get(cx, request, (uint32_t)args_variant(args));
}

/* What only a browser's own requests have. */
static Value request_get_destination(Context *cx, Args args) {
    return args_this_instance(cx, args, &request_spec) ? ATOM_VALUE(empty) : VALUE_EXCEPTION;
}
static Value request_is_navigation(Context *cx, Args args) {
    return args_this_instance(cx, args, &request_spec) ? VALUE_FALSE : VALUE_EXCEPTION;
}

static Value request_get_signal(Context *cx, Args args) {
    Instance *request;
    TRY(request, args_this_instance(cx, args, &request_spec));
    if (value_is_undefined(request->fields[REQUEST_SIGNAL])) {
        Value signal;
        TRY(signal, request_followed_signal(cx, request));
        TRY(signal, library_call(cx, ABORT_LIBRARY, "followSignal", ARGS(signal)));
        instance_set(cx, request, REQUEST_SIGNAL, signal);
    }
    return request->fields[REQUEST_SIGNAL];
}

static Value request_clone(Context *cx, Args args) {
    Instance *request, *copy;
    TRY(request, args_this_instance(cx, args, &request_spec));
    TRY(copy, message_clone(cx, request));
    copy->fields[REQUEST_SIGNAL] = VALUE_UNDEFINED;
    return value_from_instance(copy);
}

COMPUTE(make_constructor, value_from_object(spec_constructor(cx, &request_spec)))

#define FIELD(name, field) ATTRIBUTE(name, request_get_field, .variant = (field))

static const PropertySpec properties[] = {
    COMPUTED_PROPERTY("constructor", make_constructor, ATTR_HIDDEN),
    FIELD("method", REQUEST_METHOD),
    FIELD("url", MESSAGE_URL),
    FIELD("headers", MESSAGE_HEADERS),
    ATTRIBUTE("destination", request_get_destination),
    FIELD("referrer", REQUEST_REFERRER),
    FIELD("referrerPolicy", REQUEST_REFERRER_POLICY),
    FIELD("mode", REQUEST_MODE),
    FIELD("credentials", REQUEST_CREDENTIALS),
    FIELD("cache", REQUEST_CACHE),
    FIELD("redirect", REQUEST_REDIRECT),
    FIELD("integrity", REQUEST_INTEGRITY),
    FIELD("keepalive", REQUEST_KEEPALIVE),
    ATTRIBUTE("isReloadNavigation", request_is_navigation),
    ATTRIBUTE("isHistoryNavigation", request_is_navigation),
    ATTRIBUTE("signal", request_get_signal),
    FIELD("duplex", REQUEST_DUPLEX),
    ENUMERABLE_METHOD("clone", 0, request_clone),
    BODY_PROPERTIES,
    TO_STRING_TAG("Request"),
};

const ObjectSpec request_spec = {OBJECT_SPEC(properties), .constructor = CONSTRUCTOR("Request", 1, request_construct),
                                 .finish = http_finish_prototype};
