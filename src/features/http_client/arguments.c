/* arguments.c: from the arguments of open() to an HttpRequest. Everything that goes on the wire is checked here, since
 * a script can change what lib/ passes. */
#include "features/http_client/arguments.h"

#include "vm/object/array.h"

#include <strings.h>
#include <sys/socket.h>

enum { LARGEST_REQUEST_HEAD = 256 * KIB };

typedef enum { TEXT_TOKEN, TEXT_VISIBLE, TEXT_VALUE } TextKind;

static bool is_allowed(uint16_t unit, TextKind kind) {
    if (kind == TEXT_VALUE) return unit != '\0' && unit != '\r' && unit != '\n' && unit <= UINT8_MAX;
    return unit > ' ' && unit < 0x7F && (kind == TEXT_VISIBLE || !strchr("\"(),/:;<=>?@[\\]{}", unit));
}

/* Its bytes, with a NUL after them. */
static char *checked_text(Context *cx, Value value, TextKind kind, const char *what) {
    String *text;
    TRY_OR(NULL, text, value_is_string(value) ? string_flatten(cx, value_as_string(value)) : ATOM(empty));
    Chars chars = string_chars(text);
    if (chars.length > LARGEST_REQUEST_HEAD)
        return FAIL(NULL, throw_coded_type_error(cx, "UND_ERR_INVALID_ARG", "The %s is too long", what));
    bool is_valid = value_is_string(value) && (kind == TEXT_VALUE || chars.length != 0);
    for (uint32_t i = 0; is_valid && i < chars.length; i++) is_valid = is_allowed(chars_at(chars, i), kind);
    if (!is_valid)
        return FAIL(NULL, throw_coded_type_error(cx, "UND_ERR_INVALID_ARG", "The %s %Q is not valid", what, value));
    char *bytes;
    TRY_OR(NULL, bytes, (char *)bytes_new(cx, chars.length + 1));
    chars_copy_to_latin1((uint8_t *)bytes, chars);
    bytes[chars.length] = '\0';
    return bytes;
}

/* Whether a Host header names that origin's host, with any port. */
static bool is_host_of(const char *value, const Origin *origin) {
    size_t size = strlen(origin->host);
    return strncasecmp(value, origin->host, size) == 0 && (value[size] == '\0' || value[size] == ':');
}

/* These would change how the message is framed, or let a worker reach another site at a granted address. */
static bool is_ours_to_set(const char *name, Reach reach) {
    static const char *const names[] = {"content-length", "transfer-encoding", "upgrade", "keep-alive"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strcasecmp(name, names[i]) == 0) return true;
    }
    return reach != REACH_UNRESTRICTED && strcasecmp(name, "host") == 0;
}

/* `list` has each name followed by its value. */
static char *join_headers(Context *cx, Value list, const HttpRequest *request) {
    StringBuilder lines = {.cx = cx};
    size_t size = 0;
    if (!value_is_kind(list, KIND_ARRAY)) return FAIL(NULL, throw_invalid_type(cx, "headers", "Array", list));
    for (uint32_t i = 0; i + 1 < value_as_array(list)->length; i += 2) {
        Value item;
        const char *name, *value;
        TRY_OR(NULL, item, object_get_index(cx, value_as_object(list), i));
        TRY_OR(NULL, name, checked_text(cx, item, TEXT_TOKEN, "header name"));
        TRY_OR(NULL, item, object_get_index(cx, value_as_object(list), i + 1));
        TRY_OR(NULL, value, checked_text(cx, item, TEXT_VALUE, "header value"));
        if ((size += strlen(name) + strlen(value) + 4) > LARGEST_REQUEST_HEAD)
            return FAIL(NULL, throw_coded_type_error(cx, "UND_ERR_INVALID_ARG", "The headers are over %d KiB",
                                                     LARGEST_REQUEST_HEAD / (int)KIB));
        if (request->reach != REACH_UNRESTRICTED && strcasecmp(name, "host") == 0 &&
            !is_host_of(value, &request->origin))
            return FAIL(NULL, throw_coded_error(cx, "ERR_ACCESS_DENIED",
                                                "This worker may not send %s a Host header that names another site",
                                                request->origin.host));
        if (is_ours_to_set(name, request->reach)) continue;
        /* libcurl writes an empty value for a name that ends in a semicolon. */
        bool is_empty = value[strspn(value, " \t\v\f")] == '\0';
        builder_format(&lines, is_empty ? "%s;\n" : "%s: %V\n", name, item);
    }
    String *text;
    char *bytes;
    TRY_OR(NULL, text, builder_finish(&lines));
    TRY_OR(NULL, bytes, (char *)bytes_new(cx, string_length(text) + 1));
    chars_copy_to_latin1((uint8_t *)bytes, string_chars(text));
    bytes[string_length(text)] = '\0';
    return bytes;
}

/* 0 unless it is a positive number. */
static size_t to_size(Value value, size_t most) {
    double number = value_is_number(value) ? value_as_number(value) : 0;
    return number > 0 ? (size_t)MIN(number, (double)most) : 0;
}

/* What node:http asks for besides. It speaks only HTTP/1.1, as in Node: servers differ in what they make of Expect and
 * Connection in HTTP/2. */
static bool read_extras(Context *cx, Value extras, HttpRequest *request) {
    enum { IP_V4 = 4, IP_V6 = 6 };
    Value limit = VALUE_UNDEFINED, family = VALUE_UNDEFINED, has_own_connection = VALUE_FALSE;
    if (value_is_object(extras)) {
        TRY_OR(false, limit, object_get_named(cx, value_as_object(extras), "headLimit"));
        TRY_OR(false, family, object_get_named(cx, value_as_object(extras), "family"));
        TRY_OR(false, has_own_connection, object_get_named(cx, value_as_object(extras), "hasOwnConnection"));
    }
    size_t head_limit = to_size(limit, LARGEST_HEAD_LIMIT), version = to_size(family, IP_V6);
    request->head_limit = head_limit != 0 ? head_limit : USUAL_HEAD_LIMIT;
    request->family = version == IP_V4 ? AF_INET : version == IP_V6 ? AF_INET6 : AF_UNSPEC;
    request->has_own_connection = value_is_truthy(has_own_connection);
    request->avoids_http_2 = value_is_object(extras);
    return true;
}

bool args_http_request(Context *cx, Args args, HttpRequest *request) {
    const char *origin;
    TRY_OR(false, origin, checked_text(cx, args_get(args, 0), TEXT_VISIBLE, "origin"));
    if (!origin_parse(origin, &request->origin))
        return FAIL(false, throw_coded_type_error(cx, "ERR_INVALID_URL", "Cannot connect to %s", origin));
    request->reach = network_reach(cx, &request->origin);
    if (request->reach == REACH_NONE)
        return FAIL(false, throw_coded_error(cx, "ERR_ACCESS_DENIED", "This worker has not been granted the origin %s",
                                             origin));
    TRY_OR(false, request->method, checked_text(cx, args_get(args, 1), TEXT_TOKEN, "method"));
    TRY_OR(false, request->target, checked_text(cx, args_get(args, 2), TEXT_VISIBLE, "path"));
    /* Anything else would ask the server to act as a proxy. */
    if ((request->target[0] != '/' && strcmp(request->target, "*") != 0) || strcasecmp(request->method, "CONNECT") == 0)
        return FAIL(false, throw_coded_type_error(cx, "UND_ERR_INVALID_ARG", "Cannot send %s %s", request->method,
                                                  request->target));
    TRY_OR(false, request->headers, join_headers(cx, args_get(args, 3), request));
    double length = value_is_number(args_get(args, 4)) ? value_as_number(args.values[4]) : BODY_NONE;
    request->body_length = length >= BODY_OF_UNKNOWN_LENGTH && length < (double)INT64_MAX ? (int64_t)length : BODY_NONE;
    CHECK_OR(false, read_extras(cx, args_get(args, 5), request));
    request->extra_ca_file = network_extra_ca_file(cx);
    return true;
}
