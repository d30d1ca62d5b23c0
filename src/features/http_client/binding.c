/* binding.c: binding('http_client'), on which lib/ builds fetch() and node:http. An exchange is an object whose reads
 * and writes give promises. */
#include "features/http_client/arguments.h"
#include "host/calls.h"
#include "vm/heap/wrapper.h"
#include "vm/object/buffer.h"

enum { LARGEST_PIECE = 256 * KIB };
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
    bool is_writing = value_is_object(wrapper->values[PENDING_WRITE]);
    WriteState state = is_writing ? exchange_write_state(handle->exchange) : WRITE_BUSY;
    if (state != WRITE_BUSY) CHECK_OR(false, settle(cx, wrapper, PENDING_WRITE, value_from_bool(state == WRITE_READY)));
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

/* ---- The natives ---- */

/* open(origin, method, path, headers, bodyLength, extras): the length is -1 if it is unknown, and undefined for no
 * body. */
static Value open_exchange(Context *cx, Args args) {
    HttpRequest request;
    HttpState *state;
    CHECK(args_http_request(cx, args, &request));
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

/* write(handle, view): a promise that is fulfilled when the next may follow, with whether that would be sent. Without a
 * view it ends the body. */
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
