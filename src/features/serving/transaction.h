/* transaction.h: one HTTP request, answered by an app: an object with `fetch(request, env, ctx)`.
 *
 * The server is the client of this file, and keeps the transport. A request whose body is at hand, answered with text
 * or bytes, makes no stream and runs none of lib/. Everything here runs on the app's worker. */
#pragma once

#include "features/encoding/encodings.h"
#include "host/calls.h"
#include "vm/object/array.h"

/* No more of a body than this is handed over at once. */
enum { BODY_PIECE_SIZE = 64 << 10 };

typedef struct ReceivedRequest {
    const char *method, *url;
    const char *const *headers; /* a name and a value in Latin-1 for each line, and then NULL; or NULL */
    Bytes body;                 /* all of it, unless `is_streamed`; its data is NULL if there is none */
    bool is_streamed;           /* TransactionClient.read has it */
    bool is_abandoned;          /* already, as by transaction_abandon() */
} ReceivedRequest;

#define UNKNOWN_LENGTH UINT64_MAX

typedef struct ResponseHead {
    int status;
    Chars reason; /* Latin-1 */
    /* As from headers_to_lines(), less those that are the server's to write, such as Content-Length and Connection. */
    const Array *lines;
    /* Of the body, or for HEAD of the one that a GET would have had. UNKNOWN_LENGTH for a stream, and wherever no
     * Content-Length is to be sent. */
    uint64_t length;
    bool is_whole; /* `body` is all that is to be sent; otherwise pieces follow */
    Bytes body;
} ResponseHead;

typedef struct Transaction Transaction;

/* One that fails makes the transaction fail. */
typedef struct TransactionClient {
    /* A Uint8Array with the next piece of the request's body; null at its end; undefined to be asked again; or a
     * promise of one of those. A failure is the body's alone. */
    Value (*read)(Context *cx, Transaction *transaction);
    bool (*send_head)(Context *cx, Transaction *transaction, const ResponseHead *head);
    /* Undefined, or a promise before whose fulfilment nothing more is sent. An empty piece ends the body. */
    Value (*send_piece)(Context *cx, Transaction *transaction, Bytes piece);
    /* There will be no response, or no more of it. Fails only if scripts are being stopped. */
    bool (*failed)(Context *cx, Transaction *transaction, Value error);
    /* Once, and last, and must run no script. `is_finished` says that the response is over, and all that was given to
     * ctx.waitUntil() has settled. Otherwise its call has been cut short, or its worker is ending. */
    void (*closed)(Context *cx, Transaction *transaction, bool is_finished);
} TransactionClient;

/* Embed it, zeroed, in `malloc` memory. */
struct Transaction {
    const TransactionClient *client;
    Link link;
    Root state;            /* an Instance, which points back here until this is closed */
    uint32_t unsettled;    /* the response, and each promise of ctx.waitUntil() */
    bool wants_no_body;    /* HEAD */
    bool is_response_over; /* it has been sent, or has failed */
    bool is_abandoned;
    bool has_valid_head; /* its method, URL and headers have been accepted */
};

static inline bool transaction_is_open(const Transaction *transaction) { return transaction->state.value.bits != 0; }

/* Marks the worker as a server, as its first transaction would. See lib/internal/web/fetch/decoding.js for the effect.
 */
MUST_USE bool serving_prepare(Context *cx);
/* Calls the app, in the current flow. Whatever happens, `closed` is called, perhaps before this returns. Fails only if
 * scripts are being stopped. */
MUST_USE bool transaction_begin(Context *cx, Transaction *transaction, const TransactionClient *client, Value app,
                                Value env, const ReceivedRequest *request);

/* ---- For one that is open. Those that return bool fail only if scripts are being stopped. ---- */

/* For `failed`: whether that error lies in what was received, and not in the app or a lack of memory. */
bool transaction_is_malformed(Context *cx, const Transaction *transaction, Value error);
/* The flow in which it began. */
Tuple *transaction_flow(const Transaction *transaction);

typedef enum { SIDE_REQUEST, SIDE_RESPONSE } Side;

/* For `read` or `send_piece` to return: a promise that transaction_resume() fulfils. */
Value transaction_pause(Context *cx, Transaction *transaction, Side side);
MUST_USE bool transaction_resume(Context *cx, Transaction *transaction, Side side);
/* Whoever asked has gone: aborts request.signal, and cancels a response that is a stream. */
MUST_USE bool transaction_abandon(Context *cx, Transaction *transaction);
