/* binding.c: binding('http_client'), on which lib/ builds fetch() and node:http. An exchange is an object whose reads
 * and writes give promises. Everything that goes on the wire is checked here, since a script can change what lib/
 * passes. */
#include "features/http_client/client.h"
#include "host/calls.h"
#include "vm/heap/wrapper.h"
#include "vm/object/buffer.h"

#include <strings.h>
#include <sys/socket.h>

enum { LARGEST_REQUEST_HEAD = 256 * KIB, LARGEST_PIECE = 256 * KIB };
enum { PENDING_READ, PENDING_WRITE }; /* in Wrapper.values: a promise, or undefined */

/* The feature's state. */
typedef struct HttpState {
    HttpClient *client; /* NULL until the first request, and once the worker has closed */
    Mail mail;
    Link handles;
} HttpState;

extern const Feature http_client_feature;

/* It is a root, and keeps the loop alive, only while a promise is pending. So a response that nothing reads is closed
 * when it is collected. */
typedef struct Handle {
    Exchange *exchange; /* NULL once it is closed */
    HostWorker *worker;
    Link link;
    Root self, flow;
    int64_t unsent; /* of the length that its body was declared to have, or -1 */
    bool holds_loop, is_unreferenced;
} Handle;

static void close_handle(Handle *handle) {
    if (handle->exchange) exchange_close(handle->exchange);
    handle->exchange = NULL;
    loop_hold(&handle->worker->loop, &handle->holds_loop, false);
    list_remove(&handle->link);
    root_remove(&handle->self);
    root_remove(&handle->flow);
}

static void clean_handle(UNUSED RealmRecord *realm, void *handle) { close_handle(handle); }

static void destroy_handle(void *handle) {
    close_handle(handle);
    mem_free(handle);
}

static const WrapperClass handle_class = {.name = "HttpExchange", .clean = clean_handle, .destroy = destroy_handle};

static void update_liveness(Context *cx, Wrapper *wrapper) {
    Handle *handle = wrapper->data;
    bool is_awaited = handle->exchange && (value_is_object(wrapper->values[PENDING_READ]) ||
                                           value_is_object(wrapper->values[PENDING_WRITE]));
    root_remove(&handle->self);
    handle->self.value = VALUE_UNDEFINED;
    if (is_awaited) root_add(cx, &handle->self, value_from_object(&wrapper->object));
    loop_hold(&handle->worker->loop, &handle->holds_loop, is_awaited && !handle->is_unreferenced);
}

/* ---- Settling ---- */

static bool settle(Context *cx, Wrapper *wrapper, int which, Value outcome) {
    Promise *promise = value_as_promise(wrapper->values[which]);
    wrapper->values[which] = VALUE_UNDEFINED;
    update_liveness(cx, wrapper);
    return FAILED(outcome) ? !FAILED(promise_reject_caught(cx, promise)) : promise_resolve(cx, promise, outcome);
}

static Value make_chunk(Context *cx, const ByteVector *bytes) {
    BufferView *view;
    TRY(view, typed_array_new(cx, ELEMENT_UINT8, NULL, bytes->count));
    if (bytes->count != 0) memcpy(view_data(view), bytes->items, bytes->count);
    return value_from_object(&view->object);
}

static bool settle_read(Context *cx, Wrapper *wrapper) {
    ByteVector bytes = {0};
    HttpFailure failure;
    Value outcome = VALUE_NULL;
    switch (exchange_read(((Handle *)wrapper->data)->exchange, &bytes, &failure)) {
    case READ_NOTHING_YET: return true;
    case READ_LINES:
        outcome = result_from_string(string_from_chars(cx, chars_latin1(bytes.items, (uint32_t)bytes.count)));
        break;
    case READ_BODY: outcome = make_chunk(cx, &bytes); break;
    case READ_FAILURE: outcome = throw_coded_error(cx, failure.code, "%s", failure.message); break;
    case READ_EARLY_END: outcome = VALUE_FALSE; break;
    case READ_END: break;
    }
    VEC_FREE(&bytes);
    return settle(cx, wrapper, PENDING_READ, outcome);
}

static bool settle_both(Context *cx, Wrapper *wrapper) {
    const Handle *handle = wrapper->data;
    if (value_is_object(wrapper->values[PENDING_WRITE]) && exchange_can_write(handle->exchange))
        CHECK_OR(false, settle(cx, wrapper, PENDING_WRITE, VALUE_UNDEFINED));
    return !handle->exchange || !value_is_object(wrapper->values[PENDING_READ]) || settle_read(cx, wrapper);
}

static bool deliver_news(Worker *worker, Mail *mail) {
    enum { MOST_PER_ROUND = 64 };
    Context *cx = &worker->cx;
    HttpClient *client = CONTAINER_OF(mail, HttpState, mail)->client;
    client_work(client);
    const Handle *handle;
    for (int count = 0; (handle = client_take_news(client)); count++) {
        if (count == MOST_PER_ROUND) return FAIL(true, exchange_remind(handle->exchange));
        if (!value_is_object(handle->self.value) || !flow_enter(cx, value_as_flow(handle->flow.value))) continue;
        Wrapper *wrapper = (Wrapper *)value_as_object(handle->self.value);
        realm_enter(cx, object_realm(&wrapper->object));
        bool has_succeeded = settle_both(cx, wrapper);
        realm_leave(cx);
        CHECK_OR(false, loop_settle(cx, has_succeeded));
    }
    return true;
}

static void discard_news(UNUSED Mail *mail) {}

static void open_state(UNUSED Context *cx, void *state) {
    ((HttpState *)state)->mail = (Mail){.deliver = deliver_news, .discard = discard_news};
    list_init(&((HttpState *)state)->handles);
}

static void close_state(UNUSED Context *cx, void *state) {
    HttpState *http = state;
    LIST_FOR_EACH (link, &http->handles) close_handle(CONTAINER_OF(link, Handle, link));
    if (http->client) client_close(http->client);
    http->client = NULL;
}

static void prune_handles(UNUSED Context *cx, void *state) {
    LIST_FOR_EACH (link, &((HttpState *)state)->handles) {
        Handle *handle = CONTAINER_OF(link, Handle, link);
        if (flow_is_over(value_as_flow(handle->flow.value))) close_handle(handle);
    }
}

/* ---- Checking a request ---- */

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

static bool read_request(Context *cx, Args args, HttpRequest *request) {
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

/* ---- The natives ---- */

/* open(origin, method, path, headers, bodyLength, extras): the length is -1 if it is unknown, and undefined for no
 * body. */
static Value open_exchange(Context *cx, Args args) {
    HttpRequest request;
    HttpState *state;
    CHECK(read_request(cx, args, &request));
    TRY(state, (HttpState *)feature_state(cx, &http_client_feature));
    if (!state->client) state->client = client_new(context_worker(cx), &state->mail);
    Handle *handle = request.owner = state->client ? MEM_NEW(Handle) : NULL;
    if (!handle) return throw_out_of_memory(cx);
    *handle = (Handle){.worker = host_worker(cx),
                       .self.value = VALUE_UNDEFINED,
                       .unsent = MAX(request.body_length, BODY_OF_UNKNOWN_LENGTH)};
    list_init(&handle->self.link);
    list_push_back(&state->handles, &handle->link);
    root_add(cx, &handle->flow, flow_to_value(cx->flow));
    handle->exchange = exchange_open(state->client, &request);
    Wrapper *wrapper =
        handle->exchange ? wrapper_new(cx, &handle_class, NULL, handle) : FAIL(NULL, throw_out_of_memory(cx));
    return wrapper ? value_from_object(&wrapper->object) : FAIL(VALUE_EXCEPTION, destroy_handle(handle));
}

static Wrapper *args_open_handle(Context *cx, Args args, int which) {
    Wrapper *wrapper = value_as_wrapper(args_get(args, 0), &handle_class);
    if (wrapper && wrapper->node && ((Handle *)wrapper->data)->exchange && !value_is_object(wrapper->values[which]))
        return wrapper;
    return FAIL(NULL, throw_coded_error(cx, "ERR_INVALID_STATE", "The request has been closed"));
}

static Value await_news(Context *cx, Wrapper *wrapper, int which) {
    Value promise = value_from_promise(promise_new(cx, NULL));
    STORE(cx, wrapper, values[which], promise);
    update_liveness(cx, wrapper);
    if (((Handle *)wrapper->data)->exchange) exchange_remind(((Handle *)wrapper->data)->exchange);
    return promise;
}

/* read(handle): a promise for what exchange_read() gives, with lines as a string and the body as Uint8Arrays, and
 * then for null; or for false, at READ_EARLY_END. One at a time. */
static Value read_exchange(Context *cx, Args args) {
    Wrapper *wrapper;
    TRY(wrapper, args_open_handle(cx, args, PENDING_READ));
    return await_news(cx, wrapper, PENDING_READ);
}

/* write(handle, view): a promise that is fulfilled when the next may follow. Without a view it ends the body. */
static Value write_exchange(Context *cx, Args args) {
    Wrapper *wrapper;
    TRY(wrapper, args_open_handle(cx, args, PENDING_WRITE));
    Handle *handle = wrapper->data;
    bool is_end = !value_is_view(args_get(args, 1));
    size_t size = is_end ? 0 : view_byte_length(value_as_view(args.values[1]));
    if (size > LARGEST_PIECE)
        return throw_range_error(cx, "A body is written in pieces of at most %d bytes", LARGEST_PIECE);
    /* More than was declared would be read as the start of another request. */
    if (handle->unsent >= 0 && (is_end ? handle->unsent != 0 : (int64_t)size > handle->unsent))
        return throw_coded_error(cx, "UND_ERR_REQ_CONTENT_LENGTH_MISMATCH",
                                 "The body of the request does not have the length that was declared");
    if (handle->unsent >= 0) handle->unsent -= (int64_t)size;
    ByteVector bytes = {0};
    if (size != 0 && !VEC_RESERVE(&bytes, size)) return throw_out_of_memory(cx);
    if (size != 0) memcpy(bytes.items, view_data(value_as_view(args.values[1])), bytes.count = size);
    if (size != 0 || is_end) exchange_write(handle->exchange, bytes);
    return await_news(cx, wrapper, PENDING_WRITE);
}

/* close(handle): a pending read gives null, and a pending write is fulfilled. */
static Value close_exchange(Context *cx, Args args) {
    Wrapper *wrapper = value_as_wrapper(args_get(args, 0), &handle_class);
    if (!wrapper || !wrapper->node) return VALUE_UNDEFINED;
    close_handle(wrapper->data);
    for (int which = PENDING_READ; which <= PENDING_WRITE; which++) {
        if (value_is_object(wrapper->values[which])) CHECK(settle(cx, wrapper, which, VALUE_NULL));
    }
    return VALUE_UNDEFINED;
}

/* refer(handle, keepsLoopAlive) */
static Value refer_exchange(Context *cx, Args args) {
    Wrapper *wrapper = value_as_wrapper(args_get(args, 0), &handle_class);
    if (!wrapper || !wrapper->node) return VALUE_UNDEFINED;
    ((Handle *)wrapper->data)->is_unreferenced = !value_is_truthy(args_get(args, 1));
    update_liveness(cx, wrapper);
    return VALUE_UNDEFINED;
}

static const PropertySpec natives[] = {
    METHOD("open", 6, open_exchange),   METHOD("refer", 2, refer_exchange), METHOD("read", 1, read_exchange),
    METHOD("write", 2, write_exchange), METHOD("close", 1, close_exchange),
};

const Feature http_client_feature = {
    .name = "the network",
    .is_safe = true, /* as it obeys network_reach() */
    BINDINGS(BINDING("http_client", natives)),
    .state_size = sizeof(HttpState),
    .open = open_state,
    .close = close_state,
    .prune = prune_handles,
    .can_fork = true, /* an exchange is refused as a wrapper */
};
