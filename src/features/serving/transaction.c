/* transaction.c: from a received request to a Request, and from the app's Response to a head and pieces.
 *
 * A Transaction is the server's memory. Jobs, `ctx` and lib/ hold only its state, which is on the heap and leads to
 * nothing once the transaction is closed. So they may outlive it, and it must be looked up again after any script. */
#include "features/serving/transaction.h"

#include "features/http/http.h"
#include "features/streams/bytes.h"

#include <strings.h>

static const char LIBRARY[] = "internal/web/http/serving";

extern const Feature serving_feature;

enum {
    STATE_OWNER, /* bytes that hold the address of the Transaction, or undefined */
    STATE_FLOW,
    STATE_CONTROLLER, /* the AbortController behind request.signal, once that has been asked for */
    STATE_PAUSES,     /* for each Side, a promise or undefined */
    STATE_FIELD_COUNT = STATE_PAUSES + 2,
};

/* Only a tag: a state has no prototype of its own, and only lib/ sees one. */
static const ObjectSpec state_type;

static Instance *state_of(const Transaction *transaction) {
    return (Instance *)value_as_object(transaction->state.value);
}
static Transaction **owner_field(const Instance *state) {
    return (Transaction **)(value_as_cell(state->fields[STATE_OWNER]) + 1);
}

/* NULL once it is closed, or its call has been cut short and it is about to be. */
static Transaction *find_open(Value given) {
    const Instance *state = value_as_instance(given, &state_type);
    if (!state || value_is_undefined(state->fields[STATE_OWNER])) return NULL;
    return flow_is_over(value_as_flow(state->fields[STATE_FLOW])) ? NULL : *owner_field(state);
}

static Transaction *find_responding(Value state) {
    Transaction *transaction = find_open(state);
    return transaction && !transaction->is_response_over ? transaction : NULL;
}

Tuple *transaction_flow(const Transaction *transaction) {
    return value_as_flow(state_of(transaction)->fields[STATE_FLOW]);
}

bool transaction_is_malformed(Context *cx, const Transaction *transaction, Value error) {
    return !transaction->has_valid_head && value_is_object(error) &&
           value_as_object(error)->shape->prototype == intrinsic(cx, INTRINSIC_TYPE_ERROR_PROTOTYPE);
}

/* ---- Ending ---- */

static void close_transaction(Context *cx, Transaction *transaction, bool is_finished) {
    state_of(transaction)->fields[STATE_OWNER] = VALUE_UNDEFINED;
    root_remove(&transaction->state);
    transaction->state.value = (Value){0};
    list_remove(&transaction->link);
    transaction->client->closed(cx, transaction, is_finished);
}

static void note_settled(Context *cx, Value state) {
    Transaction *transaction = find_open(state);
    if (transaction && --transaction->unsettled == 0) close_transaction(cx, transaction, true);
}

static void end_response(Context *cx, Value state) {
    Transaction *transaction = find_responding(state);
    if (!transaction) return;
    transaction->is_response_over = true;
    note_settled(cx, state);
}

/* After a failure. */
static bool fail_response(Context *cx, Value state) {
    Value error;
    CHECK_OR(false, error_catch(cx, &error));
    Transaction *transaction = find_responding(state);
    if (!transaction) return true;
    transaction->is_response_over = true;
    CHECK_OR(false, transaction->client->failed(cx, transaction, error));
    note_settled(cx, state);
    return true;
}

/* ---- Pausing and abandoning ---- */

Value transaction_pause(Context *cx, Transaction *transaction, Side side) {
    Instance *state = state_of(transaction);
    if (value_is_undefined(state->fields[STATE_PAUSES + side]))
        instance_set(cx, state, STATE_PAUSES + side, value_from_promise(promise_new(cx, NULL)));
    return state->fields[STATE_PAUSES + side];
}

bool transaction_resume(Context *cx, Transaction *transaction, Side side) {
    Value *pause = &state_of(transaction)->fields[STATE_PAUSES + side], promise = *pause;
    *pause = VALUE_UNDEFINED;
    return value_is_undefined(promise) || promise_resolve(cx, value_as_promise(promise), VALUE_UNDEFINED);
}

bool transaction_abandon(Context *cx, Transaction *transaction) {
    if (transaction->is_abandoned || transaction->is_response_over) return true;
    transaction->is_abandoned = true;
    Value controller = state_of(transaction)->fields[STATE_CONTROLLER];
    return value_is_undefined(controller) || !FAILED(library_call(cx, LIBRARY, "abandon", ARGS(controller))) ||
           loop_report(cx);
}

static Value get_controller(Context *cx, Value given) {
    Instance *state = value_as_instance(given, &state_type);
    if (!value_is_undefined(state->fields[STATE_CONTROLLER])) return state->fields[STATE_CONTROLLER];
    const Transaction *transaction = find_open(given);
    Value controller;
    TRY(controller,
        library_call(cx, LIBRARY, "newController", ARGS(value_from_bool(transaction && transaction->is_abandoned))));
    instance_set(cx, state, STATE_CONTROLLER, controller);
    return controller;
}

/* ---- The response ---- */

static bool is_named(Value name, const char *wanted) {
    const String *text = value_as_string(name);
    return string_length(text) == strlen(wanted) && strncasecmp((const char *)text->text, wanted, strlen(wanted)) == 0;
}

/* How a message is framed, and what becomes of its connection, are not for an app to say. */
static bool is_servers_own(Value name) {
    return is_named(name, "content-length") || is_named(name, "transfer-encoding") || is_named(name, "connection") ||
           is_named(name, "keep-alive") || is_named(name, "upgrade") || is_named(name, "trailer");
}

static uint64_t parse_length(const String *text) {
    enum { MOST_DIGITS = 15 };
    uint64_t length = 0;
    if (string_length(text) == 0 || string_length(text) > MOST_DIGITS) return UNKNOWN_LENGTH;
    for (uint32_t i = 0; i < string_length(text); i++) {
        if (!is_ascii_digit(text->text[i])) return UNKNOWN_LENGTH;
        length = length * 10 + (text->text[i] - '0');
    }
    return length;
}

/* Sets `lines`, and `length` to what the app has declared. */
static bool choose_lines(Context *cx, const Instance *response, ResponseHead *head) {
    Array *all, *lines;
    TRY_OR(false, all, headers_to_lines(cx, message_headers(response)));
    TRY_OR(false, lines, array_new(cx, all->length));
    head->length = UNKNOWN_LENGTH;
    for (uint32_t i = 0; i < all->length; i += 2) {
        Value name = array_at(all, i), value = array_at(all, i + 1);
        CHECK_OR(false, context_poll(cx));
        if (is_named(name, "content-length")) head->length = parse_length(value_as_string(value));
        if (is_servers_own(name)) continue;
        if (!array_push(cx, lines, name) || !array_push(cx, lines, value)) return false;
    }
    head->lines = lines;
    return true;
}

/* Whether it is short, and its own UTF-8. */
static bool is_short_ascii(const String *text) {
    if (string_is_wide(text) || string_length(text) > BODY_PIECE_SIZE) return false;
    uint8_t bits = 0;
    for (uint32_t i = 0; i < string_length(text); i++) bits |= text->text[i];
    return bits < 0x80;
}

static bool send_response(Context *cx, Value state, Value answer) {
    enum { NO_CONTENT = 204, NOT_MODIFIED = 304 };
    Instance *response = value_as_instance(answer, &response_spec);
    if (!response) return FAIL(false, throw_type_error(cx, "fetch() gave %Q, which is not a Response", answer));
    ResponseHead head = {.status = value_as_int(response->fields[RESPONSE_STATUS]),
                         .reason = string_chars(value_as_string(response->fields[RESPONSE_STATUS_TEXT]))};
    if (head.status < 200) return FAIL(false, throw_type_error(cx, "fetch() gave a network error"));
    Value body;
    TRY_OR(false, body, message_take_body(cx, response));
    CHECK_OR(false, choose_lines(cx, response, &head));
    if (value_is_string(body)) {
        String *text;
        TRY_OR(false, text, string_flatten(cx, value_as_string(body)));
        head.body = (Bytes){(uint8_t *)text->text, string_length(text)};
        if (!is_short_ascii(text)) TRY_OR(false, body, bytes_from_string(cx, text));
    }
    if (value_is_view(body)) head.body = buffer_source_bytes(body);

    Transaction *transaction = find_responding(state);
    if (!transaction) return true;
    bool is_stream = value_is_object(body) && !value_is_view(body), wants_no_body = transaction->wants_no_body;
    bool keeps_declared_length = wants_no_body && (is_stream || value_is_null(body));
    if (!keeps_declared_length) head.length = is_stream ? UNKNOWN_LENGTH : head.body.size;
    if (head.status == NO_CONTENT || head.status == NOT_MODIFIED) head.length = UNKNOWN_LENGTH;
    head.is_whole = wants_no_body || (!is_stream && head.body.size <= BODY_PIECE_SIZE);
    if (wants_no_body || !head.is_whole) head.body = (Bytes){0};
    CHECK_OR(false, transaction->client->send_head(cx, transaction, &head));
    buffer_source_keep(body);

    if (head.is_whole) {
        if (is_stream) CHECK_OR(false, library_call(cx, LIBRARY, "discard", ARGS(body)));
        end_response(cx, state);
        return true;
    }
    Value controller = VALUE_UNDEFINED;
    if (is_stream) TRY_OR(false, controller, get_controller(cx, state));
    return !FAILED(library_call(cx, LIBRARY, "sendBody", ARGS(state, body, controller)));
}

/* `answer` may be a failure. */
static bool respond(Context *cx, Value state, Value answer) {
    return (!FAILED(answer) && send_response(cx, state, answer)) || fail_response(cx, state);
}

static Value answer_settled(Context *cx, Job *job) {
    Value answer = reaction_is_rejection(job) ? throw_value(cx, job->argument) : job->argument;
    return result_from_success(respond(cx, job->data[0], answer));
}

/* ---- What the app is given. The closures hold the state. ---- */

static Value task_settled(Context *cx, Job *job) {
    if (reaction_is_rejection(job)) CHECK(loop_announce(cx, job->argument, NULL));
    note_settled(cx, job->data[0]);
    return VALUE_UNDEFINED;
}

static Value wait_until(Context *cx, Args args) {
    Job *reaction = job_new(cx, task_settled);
    reaction->data[0] = args_data(args, 0);
    /* It may have been called in another request's flow, and must not be dropped with that. */
    reaction->flow = value_as_flow(value_as_instance(args_data(args, 0), &state_type)->fields[STATE_FLOW]);
    if (!find_open(args_data(args, 0)))
        return throw_type_error(cx, "ctx.waitUntil() was called after its request had finished");
    CHECK(promise_await(cx, args_get(args, 0), reaction));
    Transaction *transaction = find_open(args_data(args, 0));
    if (transaction) transaction->unsettled++;
    return VALUE_UNDEFINED;
}

static Value get_signal(Context *cx, Args args) {
    Value controller;
    TRY(controller, get_controller(cx, args_data(args, 0)));
    return library_call(cx, LIBRARY, "signalOf", ARGS(controller));
}

static String *string_from_latin1(Context *cx, const char *text) {
    return string_from_chars(cx, chars_from_ascii(text));
}

static bool give_body(Context *cx, Instance *request, Value state, const ReceivedRequest *received) {
    const String *method = value_as_string(request->fields[REQUEST_METHOD]);
    if (string_equals_ascii(method, "GET") || string_equals_ascii(method, "HEAD")) return true;
    Value body = VALUE_UNDEFINED;
    if (received->is_streamed)
        TRY_OR(false, body, library_call(cx, LIBRARY, "receiveBody", ARGS(state)));
    else if (received->body.data)
        TRY_OR(false, body, bytes_from_memory(cx, received->body));
    instance_set(cx, request, received->is_streamed ? MESSAGE_STREAM : MESSAGE_SOURCE, body);
    return true;
}

static Instance *make_request(Context *cx, Value state, const ReceivedRequest *received) {
    static const NativeSpec signal_spec = {.call = get_signal, .name = ""};
    Instance *request;
    String *method, *url, *name, *value;
    TRY_OR(NULL, method, string_from_latin1(cx, received->method));
    TRY_OR(NULL, url, string_from_utf8(cx, received->url, strlen(received->url)));
    TRY_OR(NULL, request, request_new_received(cx, method, url));
    for (const char *const *line = received->headers; line && *line; line += 2) {
        TRY_OR(NULL, name, string_from_latin1(cx, line[0]));
        TRY_OR(NULL, value, string_from_latin1(cx, line[1]));
        CHECK_OR(NULL, headers_append(cx, message_headers(request), name, value));
    }
    instance_set(cx, request, REQUEST_FOLLOWED_SIGNAL,
                 value_from_object(native_closure_new(cx, &signal_spec, 1, &state)));
    /* An app that passes it on to fetch() is a proxy, and its own client is to see any redirect. */
    instance_set(cx, request, REQUEST_REDIRECT, value_from_ascii(cx, "manual"));
    (*owner_field(value_as_instance(state, &state_type)))->has_valid_head = true;
    return give_body(cx, request, state, received) ? request : NULL;
}

static Value call_app(Context *cx, Value state, Value app, Value env, const ReceivedRequest *received) {
    static const NativeSpec wait_spec = {.call = wait_until, .name = "waitUntil", .length = 1};
    Instance *request;
    Value handler = VALUE_UNDEFINED;
    TRY(request, make_request(cx, state, received));
    Object *context = object_new(cx);
    object_put_named(cx, context, "waitUntil", value_from_object(native_closure_new(cx, &wait_spec, 1, &state)));
    if (value_is_object(app)) TRY(handler, object_get_named(cx, value_as_object(app), "fetch"));
    if (!value_is_callable(handler)) return throw_type_error(cx, "The app has no fetch() method");
    return call_function(cx, handler, app, ARGS(value_from_object(&request->object), env, value_from_object(context)));
}

bool transaction_begin(Context *cx, Transaction *transaction, const TransactionClient *client, Value app, Value env,
                       const ReceivedRequest *request) {
    Link *open = feature_state(cx, &serving_feature);
    if (!open) return FAIL(false, client->closed(cx, transaction, false));
    Instance *instance = instance_new(
        cx, &state_type, realm_intrinsic(cx, current_realm(cx), INTRINSIC_OBJECT_PROTOTYPE), STATE_FIELD_COUNT);
    Cell *owner = gc_alloc(&cx->heap, KIND_BYTES, sizeof(Cell) + sizeof(Transaction *));
    instance_set(cx, instance, STATE_OWNER, value_from_internal(owner));
    instance_set(cx, instance, STATE_FLOW, flow_to_value(cx->flow));
    *owner_field(instance) = transaction;
    Value state = value_from_object(&instance->object);
    *transaction = (Transaction){.client = client,
                                 .unsettled = 1,
                                 .is_abandoned = request->is_abandoned,
                                 .wants_no_body = strcasecmp(request->method, "HEAD") == 0};
    root_add(cx, &transaction->state, state);
    list_push_back(open, &transaction->link);

    Value answer = call_app(cx, state, app, env, request);
    if (FAILED(answer) || value_as_instance(answer, &response_spec)) return respond(cx, state, answer);
    Job *reaction = job_new(cx, answer_settled);
    reaction->data[0] = state;
    return promise_await(cx, answer, reaction) || fail_response(cx, state);
}

bool serving_prepare(Context *cx) { return feature_state(cx, &serving_feature) != NULL; }

/* ---- binding('serving'). Each but the first takes a state. ---- */

static Value serving_is_server(Context *cx, UNUSED Args args) {
    return value_from_bool(feature_state_if_open(cx, &serving_feature) != NULL);
}

static Value serving_read(Context *cx, Args args) {
    Transaction *transaction = find_open(args_get(args, 0));
    if (!transaction) return throw_type_error(cx, "The request finished before its body was read");
    return transaction->client->read(cx, transaction);
}

/* write(state, bytes, offset) sends one piece from there, and gives what TransactionClient.send_piece does. */
static Value serving_write(Context *cx, Args args) {
    Transaction *transaction = find_responding(args_get(args, 0));
    Value view = args_get(args, 1), offset = args_get(args, 2);
    if (!transaction) return throw_type_error(cx, "The response has ended");
    /* A script that has changed how promises work could otherwise pile pieces up in the server. */
    if (!value_is_undefined(state_of(transaction)->fields[STATE_PAUSES + SIDE_RESPONSE]))
        return throw_type_error(cx, "The last piece of the response has not been sent yet");
    Bytes all = value_is_view(view) ? buffer_source_bytes(view) : (Bytes){0};
    double start = value_is_number(offset) ? value_as_number(offset) : -1;
    if (!(start >= 0 && start < (double)all.size))
        return throw_type_error(cx, "A chunk of the response was detached or shrunk while it was being sent");
    Bytes piece = {all.data + (size_t)start, MIN(all.size - (size_t)start, (size_t)BODY_PIECE_SIZE)};
    Value result = transaction->client->send_piece(cx, transaction, piece);
    buffer_source_keep(view);
    return result;
}

static Value serving_end(Context *cx, Args args) {
    Transaction *transaction = find_responding(args_get(args, 0));
    if (transaction) CHECK(transaction->client->send_piece(cx, transaction, (Bytes){0}));
    end_response(cx, args_get(args, 0));
    return VALUE_UNDEFINED;
}

/* fail(state, error) */
static Value serving_fail(Context *cx, Args args) {
    throw_value(cx, args_get(args, 1));
    return result_from_success(fail_response(cx, args_get(args, 0)));
}

static const PropertySpec natives[] = {
    METHOD("isServer", 0, serving_is_server), METHOD("read", 1, serving_read),
    METHOD("write", 3, serving_write),        METHOD("end", 1, serving_end),
    METHOD("fail", 2, serving_fail),          CONSTANT("PIECE_SIZE", BODY_PIECE_SIZE),
};

/* ---- The feature, whose state is the list of open transactions ---- */

static void open_list(UNUSED Context *cx, void *list) { list_init(list); }

static void close_all(Context *cx, void *list) {
    LIST_FOR_EACH (link, (Link *)list) close_transaction(cx, CONTAINER_OF(link, Transaction, link), false);
}

static void prune(Context *cx, void *list) {
    LIST_FOR_EACH (link, (Link *)list) {
        Transaction *transaction = CONTAINER_OF(link, Transaction, link);
        if (flow_is_over(transaction_flow(transaction))) close_transaction(cx, transaction, false);
    }
}

static const char *find_obstacle(UNUSED Context *cx, const void *list) {
    return list_is_empty(list) ? NULL : "a request that is being answered";
}

const Feature serving_feature = {
    .name = "serving requests",
    .is_safe = true,
    BINDINGS(BINDING("serving", natives)),
    .state_size = sizeof(Link),
    .open = open_list,
    .close = close_all,
    .prune = prune,
    .can_fork = true,
    .find_obstacle = find_obstacle,
};
