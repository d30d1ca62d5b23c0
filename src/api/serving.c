/* serving.c: mf_http_serve(), a client of features/serving whose transport is the host's callbacks. */
#include "api/loans.h"

#include "base/memory.h"
#include "features/serving/transaction.h"
#include "features/streams/bytes.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct HostTransaction {
    Transaction transaction;
    mf_http http;
    /* A callback may run script, which may finish the transaction. The host's data must outlast the callback. */
    unsigned references;
    Root promise; /* the one that the host was given */
} HostTransaction;

static HostTransaction *host_transaction(Transaction *transaction) {
    return CONTAINER_OF(transaction, HostTransaction, transaction);
}

static void release(HostTransaction *own) {
    if (--own->references != 0) return;
    if (own->http.on_close) own->http.on_close(own->http.data);
    root_remove(&own->promise);
    mem_free(own);
}

static void enter_host(Context *cx, HostTransaction *own, Borrower *borrower) {
    own->references++;
    borrower_enter(cx, borrower);
}

static Value leave_host(Context *cx, HostTransaction *own, Borrower *borrower, mf_value result) {
    borrower_leave(cx, borrower);
    release(own);
    return api_accept(cx, result);
}

/* The stream takes over the buffer of what it is given, and the host may still be using its own. */
static Value copy_piece(Context *cx, Args args) {
    Value piece = args_get(args, 0);
    if (value_is_buffer_source(piece)) return buffer_source_copy(cx, piece);
    return value_is_null(piece) ? piece : throw_type_error(cx, "The host's read_body gave neither bytes nor null");
}

static Value read_body(Context *cx, Transaction *transaction) {
    static const NativeSpec copy_spec = {.call = copy_piece, .name = "", .length = 1};
    HostTransaction *own = host_transaction(transaction);
    Borrower borrower;
    Value piece;
    enter_host(cx, own, &borrower);
    TRY(piece, leave_host(cx, own, &borrower, own->http.read_body(public_context(cx), own->http.data)));
    Promise *given = promise_new(cx, NULL);
    CHECK(promise_resolve(cx, given, piece));
    Capability copied = {value_from_promise(promise_new(cx, NULL)), VALUE_UNDEFINED, VALUE_UNDEFINED};
    promise_then(cx, given, value_from_object(native_new(cx, &copy_spec)), VALUE_UNDEFINED, &copied);
    return copied.promise;
}

static Value send_piece(Context *cx, Transaction *transaction, Bytes piece) {
    HostTransaction *own = host_transaction(transaction);
    Borrower borrower;
    enter_host(cx, own, &borrower);
    const void *bytes = piece.size != 0 ? (const void *)piece.data : "";
    return leave_host(cx, own, &borrower, own->http.on_body(public_context(cx), bytes, piece.size, own->http.data));
}

/* Copies it to `*cursor`, with a NUL. */
static const char *put_text(char **cursor, Chars text) {
    const char *start = memcpy(*cursor, text.latin1, text.length);
    *cursor += text.length + 1;
    return start;
}

/* The strings follow the list, in one block of the heap, with the reason first. */
static const char **list_headers(Context *cx, const ResponseHead *head, const char **reason) {
    enum { LENGTH_ROOM = 24, EXTRA_ENTRIES = 3 };
    const Array *lines = head->lines;
    size_t text_size = head->reason.length + 1 + LENGTH_ROOM;
    for (uint32_t i = 0; i < lines->length; i++) text_size += string_length(value_as_string(array_at(lines, i))) + 1;
    const char **headers;
    TRY_OR(NULL, headers, bytes_new(cx, (lines->length + EXTRA_ENTRIES) * sizeof *headers + text_size));
    char *cursor = (char *)(headers + lines->length + EXTRA_ENTRIES);
    *reason = put_text(&cursor, head->reason);
    for (uint32_t i = 0; i < lines->length; i++) {
        CHECK_OR(NULL, context_poll(cx));
        headers[i] = put_text(&cursor, string_chars(value_as_string(array_at(lines, i))));
    }
    if (head->length == UNKNOWN_LENGTH) return headers;
    snprintf(cursor, LENGTH_ROOM, "%" PRIu64, head->length);
    headers[lines->length] = "content-length";
    headers[lines->length + 1] = cursor;
    return headers;
}

static bool send_head(Context *cx, Transaction *transaction, const ResponseHead *head) {
    HostTransaction *own = host_transaction(transaction);
    const char **headers, *reason;
    TRY_OR(false, headers, list_headers(cx, head, &reason));
    Borrower borrower;
    enter_host(cx, own, &borrower);
    bool is_taken = own->http.on_head(public_context(cx), head->status, reason, headers, own->http.data);
    if (!is_taken && api_ready(cx)) throw_type_error(cx, "The host refused the response");
    if (head->body.size != 0 && api_ready(cx)) send_piece(cx, transaction, head->body);
    if (head->is_whole && api_ready(cx)) send_piece(cx, transaction, (Bytes){0});
    return !FAILED(leave_host(cx, own, &borrower, mf_undefined()));
}

static bool failed(Context *cx, Transaction *transaction, Value error) {
    return promise_reject(cx, value_as_promise(host_transaction(transaction)->promise.value), error);
}

static Value fulfil(Context *cx, Job *job) {
    return result_from_success(promise_resolve(cx, value_as_promise(job->data[0]), VALUE_UNDEFINED));
}

static void closed(Context *cx, Transaction *transaction, bool is_finished) {
    HostTransaction *own = host_transaction(transaction);
    if (is_finished && value_as_promise(own->promise.value)->state == PROMISE_PENDING) {
        Job *job = job_new(cx, fulfil);
        job->data[0] = own->promise.value;
        job_enqueue(cx, job);
    }
    release(own);
}

static bool check_arguments(Context *cx, mf_value app, mf_value env, const mf_http *http, bool is_understood) {
    CHECK_OR(false, api_accept_all(cx, 2, (const mf_value[]){app, env}));
    if (is_understood && http->method && http->url && http->on_head && http->on_body) return true;
    return FAIL(false, throw_type_error(cx, "An mf_http needs MF_SIZED, a method, a URL, on_head and on_body"));
}

mf_value mf_http_serve(mf_context *context, mf_value app, mf_value env, const mf_http *given) {
    static const TransactionClient client = {
        .read = read_body, .send_head = send_head, .send_piece = send_piece, .failed = failed, .closed = closed};
    Context *cx = context_of(context);
    mf_http http = {0};
    bool is_understood = sized_read(&http, sizeof http, given);
    HostTransaction *own = check_arguments(cx, app, env, &http, is_understood) ? MEM_NEW(HostTransaction) : NULL;
    if (!own) {
        if (api_ready(cx)) throw_out_of_memory(cx);
        if (http.on_close) http.on_close(http.data);
        return mf_failure();
    }
    Value promise = value_from_promise(promise_new(cx, NULL));
    *own = (HostTransaction){.http = http, .references = 1};
    root_add(cx, &own->promise, promise);
    ReceivedRequest request = {.method = http.method,
                               .url = http.url,
                               .headers = http.headers,
                               .body = {(uint8_t *)http.body, http.body_size},
                               .is_streamed = http.read_body != NULL};
    bool goes_on = transaction_begin(cx, &own->transaction, &client, value_of(app), value_of(env), &request);
    return goes_on ? public_value(promise) : mf_failure();
}
