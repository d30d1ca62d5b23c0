/* orders.c: one request, between its connection and the transaction in its app.
 *
 * An order has one reference from its arrival until finish(), which comes exactly once: on its app, or wherever its
 * mail is discarded or it is refused. Meanwhile its call may be cut short on the timer thread. Whoever takes the order
 * out of the call then reports that, and the connection sends only the first answer that it is given. */
#include "node/serve/serve.h"

#include "base/clock.h"
#include "features/streams/bytes.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    MAX_RESPONSE_HEAD_SIZE = 64 << 10,
    /* A worker that ends takes with it the requests that it has begun. The others go to the next one. */
    MOST_ATTEMPTS = 3,
};

/* A call lasts until its flow is collected, so it must not keep a request's memory. */
typedef struct OrderCall {
    Call call;
    _Atomic(Order *) order; /* retained, or NULL */
    bool is_cut_quietly;    /* its request had finished, and the log has not heard of it */
} OrderCall;

static Order *order_of(Transaction *transaction) { return CONTAINER_OF(transaction, Order, transaction); }

/* ---- Answering ---- */

/* The query is left out, as it may hold secrets. */
#define REQUEST_FORMAT "%s %.*s"
#define REQUEST_OF(order)                                                                      \
    (order)->incoming.head->method, (int)MIN(strcspn((order)->incoming.head->path, "?"), 256), \
        (order)->incoming.head->path

/* Before the last bytes go out, so that a client which asks again at once finds the place free. */
static void count_answer(Order *order, int status) {
    if (atomic_exchange(&order->is_answered, true)) return;
    Site *site = order->site;
    uint64_t duration = clock_monotonic() - order->incoming.arrived_at;
    if (order->is_admitted) site->unanswered--;
    metrics_count_response(site, status, duration);
    if (status == HTTP_STATUS_PAYLOAD_TOO_LARGE && order->status == 0) site->counts.overruns[OVER_BODY]++;
    if (serve_options.logs_requests)
        log_format(site ? &site->log : NULL, LOG_REQUEST, REQUEST_FORMAT " %d %.1f ms", REQUEST_OF(order), status,
                   (double)duration / NS_PER_MS);
}

/* Returns whether the connection has ended it, for the client's fault or absence. */
static bool count_if_refused(Order *order) {
    int refusal = incoming_refusal(&order->incoming);
    if (refusal == HTTP_STATUS_PAYLOAD_TOO_LARGE && !order->is_answered)
        log_format(&order->site->log, LOG_ERROR,
                   REQUEST_FORMAT " failed: its body is over the limit of %" PRIu64 " bytes", REQUEST_OF(order),
                   order->site->settings->limits.body);
    if (refusal != 0) count_answer(order, refusal);
    return refusal != 0;
}

/* `cause` is NULL if the log has it already. */
static void fail(Order *order, int status, const char *cause) {
    if (!cause && sites.is_closed && order->site) cause = "the server stopped before it had finished";
    if (cause)
        log_format(&order->site->log, LOG_ERROR, REQUEST_FORMAT " failed%s: %s", REQUEST_OF(order),
                   order->is_answered ? " after its response" : "", cause);
    if (!count_if_refused(order)) count_answer(order, status);
    incoming_fail(&order->incoming, status);
}

static void report_cut(Order *order, CallState why, const char *stack) {
    Trouble trouble;
    trouble_from_cut(&trouble, order->site, why, false, stack);
    fail(order, trouble.status, trouble.text);
}

/* Leaves its call. Returns whether that has been cut short. */
static bool end_call(Order *order) {
    OrderCall *own = order->call;
    if (!own) return false;
    order->call = NULL;
    bool is_ours = atomic_exchange(&own->order, NULL) != NULL;
    CallState state = own->call.state;
    if (is_ours && state != CALL_LIVE) report_cut(order, state, NULL);
    if (is_ours) incoming_release(&order->incoming);
    call_release(&own->call);
    return state != CALL_LIVE;
}

static void finish(Order *order) {
    end_call(order);
    incoming_drop_body(&order->incoming);
    if (order->app && order->app->is_fork) app_stop_soon(order->app);
    sites_release_order(order, true);
    incoming_release(&order->incoming);
}

void order_refuse(Order *order, int status) {
    fail(order, status, NULL);
    finish(order);
}

/* Its app has ended, and has said why unless that was the server's doing. */
static void fail_with_app(Order *order) {
    if (end_call(order)) return;
    Trouble trouble;
    trouble_from_ending(&trouble, order->app);
    fail(order, trouble.status, order->app->is_shed ? trouble.text : NULL);
}

/* ---- Its call ---- */

static void call_cut(Call *call, CallState why, const char *stack) {
    Order *order = atomic_exchange(&((OrderCall *)call)->order, NULL);
    App *app = (App *)call->worker;
    if (order) {
        report_cut(order, why, stack);
        incoming_release(&order->incoming);
    } else if (why == CALL_OUT_OF_CPU && stack) {
        Trouble trouble;
        trouble_from_cut(&trouble, app->site, why, false, stack);
        log_format(&app->site->log, LOG_ERROR, "Work that a request left running was stopped: %s", trouble.text);
    } else {
        ((OrderCall *)call)->is_cut_quietly = true;
    }
    if (app->is_fork) worker_terminate(&app->tenant.worker);
}

/* Its transaction has been pruned. */
static void call_dropped(Context *cx, Call *call) {
    if (((OrderCall *)call)->is_cut_quietly && call->had_pending_work) app_note_dropped_work(app_of(cx));
}

static void call_destroy(Call *call) { mem_free(call); }

static bool begin_call(Order *order, App *app) {
    static const CallClient client = {.cut = call_cut, .dropped = call_dropped, .destroy = call_destroy};
    const Limits *limits = &order->site->settings->limits;
    uint64_t waited = clock_monotonic() - order->incoming.arrived_at;
    uint64_t cpu = app->is_fork ? 0 : limits->cpu, timeout = limits->timeout - MIN(waited, limits->timeout - 1);
    if (!app->is_fork && app_is_debugged(app)) cpu = timeout = 0;
    OrderCall *own = MEM_NEW(OrderCall);
    if (!own) return false;
    own->order = (Order *)incoming_retain(&order->incoming);
    if (!call_init(&own->call, &client, &app->tenant.base, cpu, timeout)) UNREACHABLE(); /* see server_open() */
    order->call = own;
    return true;
}

/* ---- The client of its transaction. On its app. ---- */

static Value read_body(Context *cx, Transaction *transaction) {
    Order *order = order_of(transaction);
    ByteBuffer piece;
    BodyState state = incoming_take_body(&order->incoming, &piece);
    if (state == BODY_LOST && piece.count == 0) CHECK(transaction_abandon(cx, transaction));
    Value result = piece.count != 0         ? bytes_from_memory(cx, (Bytes){(uint8_t *)piece.items, piece.count})
                   : state == BODY_COMPLETE ? VALUE_NULL
                   : state == BODY_COMING   ? transaction_pause(cx, transaction, SIDE_REQUEST)
                                            : throw_type_error(cx, "The request's body did not arrive whole");
    VEC_FREE(&piece);
    return result;
}

static char *put_chars(char *out, Chars text) { return mempcpy(out, text.latin1, text.length); }
static Chars line_part(const ResponseHead *head, uint32_t index) {
    return string_chars(value_as_string(array_at(head->lines, index)));
}

static size_t write_top(char *top, const ResponseHead *head, bool *has_date) {
    char *out = stpcpy(top, "HTTP/1.1 ");
    for (int unit = 100; unit != 0; unit /= 10) *out++ = (char)('0' + head->status / unit % 10);
    *out++ = ' ';
    out = stpcpy(head->reason.length ? put_chars(out, head->reason) : stpcpy(out, status_name(head->status)), "\r\n");
    for (uint32_t i = 0; i < head->lines->length; i += 2) {
        Chars name = line_part(head, i);
        *has_date |= name.length == strlen("date") && strncasecmp((const char *)name.latin1, "date", name.length) == 0;
        out = stpcpy(put_chars(stpcpy(put_chars(out, name), ": "), line_part(head, i + 1)), "\r\n");
    }
    return (size_t)(out - top);
}

static Value throw_gone(Context *cx) { return throw_type_error(cx, "The client has gone"); }

static bool send_head(Context *cx, Transaction *transaction, const ResponseHead *head) {
    enum { STATUS_LINE_ROOM = 64 };
    Order *order = order_of(transaction);
    size_t room = STATUS_LINE_ROOM + head->reason.length;
    for (uint32_t i = 0; i < head->lines->length && room <= MAX_RESPONSE_HEAD_SIZE; i++)
        room += line_part(head, i).length + strlen("\r\n");
    if (room > MAX_RESPONSE_HEAD_SIZE)
        return FAIL(false, throw_range_error(cx, "The response's headers are over %d bytes", MAX_RESPONSE_HEAD_SIZE));
    char small[1024], *top = small;
    if (room > sizeof small) TRY_OR(false, top, bytes_new(cx, room));
    _Static_assert(NO_LENGTH == UNKNOWN_LENGTH, "a length is passed on as it is");
    Reply reply = {.length = head->length, .is_whole = head->is_whole, .body = {head->body.data, head->body.size}};
    reply.top = (Span){top, write_top(top, head, &reply.has_own_date)};
    bool was_refused = (order->has_streamed_body || transaction->is_abandoned) && count_if_refused(order);
    if (!was_refused) order->status = head->status;
    if (head->is_whole) count_answer(order, head->status);
    /* If the client has gone, the first piece finds that out, and a stream is then cancelled. */
    incoming_send_head(&order->incoming, &reply);
    return true;
}

static Value send_piece(Context *cx, Transaction *transaction, Bytes piece) {
    Order *order = order_of(transaction);
    if (piece.size == 0 && !count_if_refused(order)) count_answer(order, order->status);
    SendResult result = incoming_send_piece(&order->incoming, (Span){piece.data, piece.size});
    if (piece.size == 0 || result == SEND_DONE) return VALUE_UNDEFINED;
    return result == SEND_GONE ? throw_gone(cx) : transaction_pause(cx, transaction, SIDE_RESPONSE);
}

static bool transaction_failed(Context *cx, Transaction *transaction, Value error) {
    Order *order = order_of(transaction);
    if (count_if_refused(order)) return true;
    /* Neither of these is the app's doing. */
    if (transaction->is_abandoned && order->status != 0) return FAIL(true, fail(order, STATUS_CLIENT_GONE, NULL));
    if (transaction_is_malformed(cx, transaction, error)) {
        count_answer(order, HTTP_STATUS_BAD_REQUEST);
        incoming_refuse(&order->incoming, HTTP_STATUS_BAD_REQUEST);
        return true;
    }
    /* Describing it may run script, but nothing that script does can close a transaction with a response unsettled. */
    const char *cause;
    TRY_OR(false, cause, describe_error(cx, error));
    fail(order, HTTP_STATUS_INTERNAL_SERVER_ERROR, cause);
    return true;
}

/* What an order keeps outside the heap, for as long as the app makes it last. */
static size_t external_size(const Order *order) { return sizeof *order + order->incoming.head->size; }

static void transaction_closed(Context *cx, Transaction *transaction, bool is_finished) {
    Order *order = order_of(transaction);
    gc_remove_external(&cx->heap, external_size(order));
    if (!is_finished) fail_with_app(order);
    finish(order);
}

/* ---- Its mail ---- */

/* Its app has not begun it, and it has left its call. */
static void route_again(Order *order) {
    if (order->app->is_fork) app_stop_soon(order->app);
    worker_release(&order->app->tenant.worker);
    order->app = NULL;
    sites_release_order(order, false);
    sites_route(order);
}

static bool deliver_order(Worker *worker, Mail *mail) {
    static const TransactionClient client = {.read = read_body,
                                             .send_head = send_head,
                                             .send_piece = send_piece,
                                             .failed = transaction_failed,
                                             .closed = transaction_closed};
    Context *cx = &worker->cx;
    Order *order = CONTAINER_OF(mail, Order, mail);
    if (version_is_outdated(order->version, order->incoming.arrived_at)) {
        if (end_call(order))
            finish(order);
        else
            route_again(order);
        return true;
    }
    faults_note(cx, MOMENT_REQUEST);
    Value exported, env;
    app_prepare(cx, &exported, &env);
    Standing standing = incoming_listen(&order->incoming);
    if (standing.is_gone && !end_call(order)) fail(order, STATUS_CLIENT_GONE, NULL);
    if (standing.is_gone || !flow_enter(cx, flow_new(cx, &order->call->call))) return FAIL(true, finish(order));

    const RequestHead *head = order->incoming.head;
    ByteBuffer body = {0};
    if (request_has_body(head) && standing.has_whole_body) incoming_take_body(&order->incoming, &body);
    order->has_streamed_body = !standing.has_whole_body;
    ReceivedRequest request = {.method = head->method,
                               .url = head->url,
                               .headers = head->headers,
                               .body = {(uint8_t *)body.items, body.count},
                               .is_streamed = order->has_streamed_body,
                               .is_abandoned = standing.has_left};
    gc_add_external(&cx->heap, external_size(order));
    bool goes_on = transaction_begin(cx, &order->transaction, &client, exported, env, &request);
    VEC_FREE(&body);
    return goes_on;
}

static void discard_order(Mail *mail) {
    Order *order = CONTAINER_OF(mail, Order, mail);
    if (end_call(order)) {
        finish(order);
    } else if (order->app->is_fork || order->attempts >= MOST_ATTEMPTS) {
        fail_with_app(order);
        finish(order);
    } else {
        route_again(order);
    }
}

void order_start(Order *order, App *version) {
    App *app = version;
    if (version->template && !app_is_debugged(version)) {
        mutex_lock(&sites_lock);
        app = app_new(order->site, version);
        mutex_unlock(&sites_lock);
    }
    App *fork = app != version ? app : NULL;
    if (app) order->app = (App *)worker_retain(&app->tenant.worker);
    order->attempts++;
    order->mail = (Mail){.deliver = deliver_order, .discard = discard_order};
    /* The order may be finished, and free its app, before the post has returned. */
    if (app && begin_call(order, app)) {
        worker_retain(&app->tenant.worker);
        worker_post(&app->tenant.worker, &order->mail);
        worker_release(&app->tenant.worker);
    } else {
        fail(order, HTTP_STATUS_SERVICE_UNAVAILABLE, sites.is_closed ? NULL : "the system refused memory");
        finish(order);
    }
    app_start(fork);
}

static bool pass_events_on(Context *cx, Transaction *transaction, unsigned events) {
    if (!transaction_is_open(transaction) || !flow_enter(cx, transaction_flow(transaction))) return true;
    return (!(events & EVENT_BODY) || transaction_resume(cx, transaction, SIDE_REQUEST)) &&
           (!(events & EVENT_DRAINED) || transaction_resume(cx, transaction, SIDE_RESPONSE)) &&
           (!(events & EVENT_LEFT) || transaction_abandon(cx, transaction));
}

static bool deliver_events(Worker *worker, Mail *mail) {
    Order *order = CONTAINER_OF(mail, Order, event_mail);
    bool goes_on = pass_events_on(&worker->cx, &order->transaction, atomic_exchange(&order->events, 0));
    incoming_release(&order->incoming);
    return goes_on;
}

static void discard_events(Mail *mail) { incoming_release(&CONTAINER_OF(mail, Order, event_mail)->incoming); }

/* ---- The service ---- */

static void changed(Incoming *incoming, unsigned events) {
    Order *order = (Order *)incoming;
    if (atomic_fetch_or(&order->events, events) != 0) return;
    incoming_retain(incoming);
    order->event_mail = (Mail){.deliver = deliver_events, .discard = discard_events};
    worker_post(&order->app->tenant.worker, &order->event_mail);
}

static void arrived(Incoming *incoming) {
    Order *order = (Order *)incoming;
    int refusal = sites_admit(order);
    uint64_t body_limit = order->site ? order->site->settings->limits.body : UINT64_MAX;
    if (!incoming_limit_body(incoming, body_limit)) refusal = HTTP_STATUS_PAYLOAD_TOO_LARGE;
    if (refusal != 0)
        order_refuse(order, refusal);
    else
        sites_route(order);
}

static void destroy(Incoming *incoming) {
    Order *order = (Order *)incoming;
    if (order->app) worker_release(&order->app->tenant.worker);
    if (order->site) site_release(order->site);
}

const Service tenant_service = {
    .request_size = sizeof(Order), .arrived = arrived, .changed = changed, .destroy = destroy};
