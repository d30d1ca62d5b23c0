/* server.h: an HTTP/1.1 server that knows nothing of JavaScript. A process has one.
 *
 * Connections are shared out among lanes, one for each carrier. A lane is a task that reads and parses. Whoever answers
 * a request writes to its socket directly, from any thread, so a simple request needs its lane only once. */
#pragma once

#include "base/vec.h"
#include "features/fetch/address.h"
#include "node/http/request_parser.h"
#include "sched/sched.h"

typedef struct Connection Connection;
typedef struct Incoming Incoming;
typedef VEC(char) ByteBuffer;

typedef struct Span {
    const void *data;
    size_t size;
} Span;

typedef enum {
    EVENT_BODY = 1 << 0,    /* incoming_take_body() is worth another try */
    EVENT_DRAINED = 1 << 1, /* so is sending */
    EVENT_LEFT = 1 << 2,    /* the client has closed its side, or the connection has gone */
} IncomingEvent;

/* What answers the requests at one port. */
typedef struct Service {
    size_t request_size; /* of a struct that starts with an Incoming, and is zeroed past it */
    /* On a lane, with no lock held. It gets one reference, and must see that the request is answered or failed. */
    void (*arrived)(Incoming *incoming);
    /* After incoming_listen(), on any thread, under the connection's lock. It is given a set of IncomingEvent. */
    void (*changed)(Incoming *incoming, unsigned events);
    void (*destroy)(Incoming *incoming); /* optional */
    bool outlasts_drain;
} Service;

typedef enum { BODY_COMING, BODY_COMPLETE, BODY_LOST } BodyState;
typedef enum { REPLY_AWAITED, REPLY_BEGUN, REPLY_OVER } ReplyState;

/* One request, and its response. */
struct Incoming {
    atomic_uint references;
    Connection *connection; /* retained */
    RequestHead *head;
    uint64_t arrived_at;

    /* The connection's, under its lock. */
    ByteBuffer body; /* what has come and has not been taken */
    uint64_t body_size, body_limit;
    uint64_t unsent; /* of a response whose length was declared */
    BodyState body_state;
    ReplyState reply_state;
    unsigned awaited; /* a set of IncomingEvent */
    int refusal;      /* the status with which the connection itself has ended it, or 0 */
    bool is_handed_over, owes_continue, is_body_unwanted, is_chunked;
};

/* ---- A request. Any thread. Once its connection has gone, they do nothing. ---- */

Incoming *incoming_retain(Incoming *incoming);
void incoming_release(Incoming *incoming);

/* A body that goes over this, now or later, is refused with 413. Returns false if it has already. */
bool incoming_limit_body(Incoming *incoming, uint64_t limit);

typedef struct Standing {
    bool is_gone;  /* nothing can be sent */
    bool has_left; /* as for EVENT_LEFT */
    bool has_whole_body;
} Standing;

/* Asks for EVENT_LEFT. */
Standing incoming_listen(Incoming *incoming);
/* Moves what has come of the body to `*piece`, for the caller to free. If that is nothing, and more is coming,
 * EVENT_BODY will follow. */
BodyState incoming_take_body(Incoming *incoming, ByteBuffer *piece);
/* Nothing more of it will be taken. Until then, a connection with an unfinished body takes no other request. */
void incoming_drop_body(Incoming *incoming);

#define NO_LENGTH UINT64_MAX

typedef struct Reply {
    Span top;        /* the status line and the headers, less Date, Connection and those that frame the body */
    uint64_t length; /* for Content-Length */
    bool has_own_date;
    bool is_whole; /* otherwise pieces follow */
    Span body;
} Reply;

typedef enum {
    SEND_DONE,
    SEND_BACKED_UP, /* it has been taken, but send no more until EVENT_DRAINED */
    SEND_GONE,
} SendResult;

SendResult incoming_send_head(Incoming *incoming, const Reply *reply);
/* An empty piece ends the body. */
SendResult incoming_send_piece(Incoming *incoming, Span piece);
/* A whole response. `type` is a constant. */
void incoming_send_page(Incoming *incoming, int status, const char *type, Span body);
/* Answers with that status and its name. If a response has begun, breaks the connection, so that it cannot pass for a
 * whole one. */
void incoming_fail(Incoming *incoming, int status);
/* The same, and then closes the connection. */
void incoming_refuse(Incoming *incoming, int status);
/* The status with which the connection itself has ended it, 499 if the client has gone, or otherwise 0. */
int incoming_refusal(Incoming *incoming);

enum { STATUS_CLIENT_GONE = 499 }; /* as nginx logs it */

/* Such as "Not Found"; "" for one that has no name. */
const char *status_name(int status);

/* ---- The server ---- */

typedef struct ServerOptions {
    uint64_t keep_alive; /* nanoseconds for which a connection may wait between requests */
    uint64_t stall;      /* for a whole head; and for any progress with a body, in either direction */
    size_t connections;  /* it is lowered to what the limit on descriptors allows */
    VEC(Prefix) proxies; /* the peers that are believed when they say that their client has used TLS */
} ServerOptions;

/* Once. Returns 0 or an errno. */
MUST_USE int server_open(Sched *sched, const ServerOptions *options);

enum { LONGEST_ADDRESS = 80 };
/* Returns why it could not, or NULL. `address` is set to HOST:PORT, as it was bound. */
const char *server_listen(const char *host, uint16_t port, const Service *service, char address[LONGEST_ADDRESS]);
/* Stops listening, and closes each connection once it has no request left. */
void server_drain(void);
/* In a drain: gives up on every connection that is waiting for its client. */
void server_cut_off(void);
bool server_is_draining(void);
bool server_is_drained(void);

/* Of the services that a drain ends. */
typedef struct ServerCounts {
    size_t open, busy;          /* the second have a request, or a response, that is under way */
    uint64_t accepted, refused; /* the second counts requests that no service saw */
} ServerCounts;

ServerCounts server_counts(void);
