/* response.c: the Response class. https://fetch.spec.whatwg.org/#response-class */
#include "features/http/internal.h"

#include "builtins/json/json.h"

enum { STATUS_OK = 200, STATUS_FOUND = 302, STATUS_LAST = 599 };

Instance *response_new(Context *cx, Object *prototype, Instance *headers) {
    Instance *response = instance_new(cx, &response_spec, prototype, RESPONSE_FIELD_COUNT);
    instance_set(cx, response, MESSAGE_HEADERS, value_from_instance(headers));
    response->fields[RESPONSE_STATUS] = value_from_int(STATUS_OK);
    response->fields[RESPONSE_STATUS_TEXT] = ATOM_VALUE(empty);
    response->fields[RESPONSE_IS_REDIRECTED] = VALUE_FALSE;
    return response;
}

static int32_t status_of(const Instance *response) { return value_as_int(response->fields[RESPONSE_STATUS]); }

/* As an `unsigned short`. Leaves it alone if `v` is undefined. */
static bool read_status(Context *cx, Instance *response, Value v) {
    int32_t status = status_of(response);
    if (!value_is_undefined(v)) CHECK_OR(false, value_to_int32(cx, v, &status));
    response->fields[RESPONSE_STATUS] = value_from_int((uint16_t)status);
    return true;
}

static bool is_reason_byte(uint8_t byte) { return byte == '\t' || (byte >= ' ' && byte != 0x7F); }

bool response_set_status_text(Context *cx, Instance *response, Value v) {
    String *text;
    Maybe is_valid;
    TRY_OR(false, text, value_to_byte_string(cx, v));
    TRY_OR(false, is_valid, byte_string_is_all(cx, text, is_reason_byte));
    if (is_valid == MAYBE_NO) return FAIL(false, throw_type_error(cx, "Invalid statusText"));
    instance_set(cx, response, RESPONSE_STATUS_TEXT, value_from_string(text));
    return true;
}

static bool apply_init(Context *cx, Instance *response, Value init) {
    Value member;
    CHECK_OR(false, dictionary_check(cx, init, "init"));
    TRY_OR(false, member, dictionary_get(cx, init, "headers"));
    if (!value_is_undefined(member)) CHECK_OR(false, headers_fill(cx, message_headers(response), member));
    TRY_OR(false, member, dictionary_get(cx, init, "status"));
    CHECK_OR(false, read_status(cx, response, member));
    TRY_OR(false, member, dictionary_get(cx, init, "statusText"));
    if (status_of(response) < STATUS_OK || status_of(response) > STATUS_LAST)
        return FAIL(false, throw_range_error(cx, "init[\"status\"] must be in the range of 200 to 599, inclusive."));
    return value_is_undefined(member) || response_set_status_text(cx, response, member);
}

static bool check_takes_body(Context *cx, const Instance *response) {
    int32_t status = status_of(response);
    bool is_bodiless = status == 204 || status == 205 || status == 304;
    return !is_bodiless ||
           FAIL(false, throw_type_error(cx, "A response with the status %d cannot have a body", (int)status));
}

static Value response_construct(Context *cx, Args args) {
    Object *prototype;
    CHECK(args_require_new(cx, args));
    TRY(prototype, spec_prototype_for(cx, args_new_target(args), &response_spec));
    Instance *response = response_new(cx, prototype, headers_new(cx));
    CHECK(apply_init(cx, response, args_get(args, 1)));
    if (value_is_nullish(args_get(args, 0))) return value_from_instance(response);
    CHECK(check_takes_body(cx, response));
    CHECK(body_extract(cx, response, args.values[0]));
    return value_from_instance(response);
}

static Value response_json(Context *cx, Args args) {
    Value text;
    Instance *response = response_new(cx, NULL, headers_new(cx));
    CHECK(args_require(cx, args, 1));
    CHECK(apply_init(cx, response, args_get(args, 1)));
    TRY(text, json_stringify(cx, args.values[0], VALUE_UNDEFINED, VALUE_UNDEFINED));
    if (value_is_undefined(text)) return throw_type_error(cx, "Value is not JSON serializable");
    CHECK(check_takes_body(cx, response));
    instance_set(cx, response, MESSAGE_SOURCE, text);
    CHECK(body_default_type(cx, response, string_from_ascii(cx, "application/json")));
    return value_from_instance(response);
}

static Value response_error(Context *cx, UNUSED Args args) {
    Instance *response = response_new(cx, NULL, headers_new(cx));
    response->fields[RESPONSE_STATUS] = value_from_int(0);
    response->fields[RESPONSE_TYPE] = ATOM_VALUE(error);
    headers_make_immutable(cx, message_headers(response));
    return value_from_instance(response);
}

static Value response_redirect(Context *cx, Args args) {
    String *url;
    Instance *response = response_new(cx, NULL, headers_new(cx));
    response->fields[RESPONSE_STATUS] = value_from_int(STATUS_FOUND);
    CHECK(args_require(cx, args, 1));
    TRY(url, value_to_string(cx, args.values[0]));
    CHECK(read_status(cx, response, args_get(args, 1)));
    TRY(url, http_normalize_url(cx, url));
    int32_t status = status_of(response);
    bool redirects = status == 301 || status == 302 || status == 303 || status == 307 || status == 308;
    if (!redirects) return throw_range_error(cx, "Invalid status code %d", (int)status);
    CHECK(headers_append(cx, message_headers(response), string_from_ascii(cx, "location"), url));
    headers_make_immutable(cx, message_headers(response));
    return value_from_instance(response);
}

/* Its variant is the field. */
static Value response_get_field(Context *cx, Args args) {
    Instance *response;
    TRY(response, args_this_instance(cx, args, &response_spec));
    Value value = response->fields[args_variant(args)];
    if (!value_is_undefined(value)) return value;
    return args_variant(args) == RESPONSE_TYPE ? ATOM_VALUE(default) : ATOM_VALUE(empty);
}

static Value response_get_ok(Context *cx, Args args) {
    Instance *response;
    TRY(response, args_this_instance(cx, args, &response_spec));
    return value_from_bool(status_of(response) / 100 == STATUS_OK / 100);
}

static Value response_clone(Context *cx, Args args) {
    Instance *response;
    TRY(response, args_this_instance(cx, args, &response_spec));
    return result_from_object((Object *)message_clone(cx, response));
}

COMPUTE(make_constructor, value_from_object(spec_constructor(cx, &response_spec)))

#define FIELD(name, field) ATTRIBUTE(name, response_get_field, .variant = (field))

static const PropertySpec properties[] = {
    COMPUTED_PROPERTY("constructor", make_constructor, ATTR_HIDDEN),
    FIELD("type", RESPONSE_TYPE),
    FIELD("url", MESSAGE_URL),
    FIELD("redirected", RESPONSE_IS_REDIRECTED),
    FIELD("status", RESPONSE_STATUS),
    ATTRIBUTE("ok", response_get_ok),
    FIELD("statusText", RESPONSE_STATUS_TEXT),
    FIELD("headers", MESSAGE_HEADERS),
    ENUMERABLE_METHOD("clone", 0, response_clone),
    BODY_PROPERTIES,
    TO_STRING_TAG("Response"),
};

static const PropertySpec statics[] = {
    ENUMERABLE_METHOD("error", 0, response_error),
    ENUMERABLE_METHOD("json", 1, response_json),
    ENUMERABLE_METHOD("redirect", 1, response_redirect),
};

const ObjectSpec response_spec = {OBJECT_SPEC(properties), STATICS(statics),
                                  .constructor = CONSTRUCTOR("Response", 0, response_construct),
                                  .finish = http_finish_prototype};
