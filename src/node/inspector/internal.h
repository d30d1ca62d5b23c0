/* internal.h: what the files of the inspector's server share.
 * Lock order: targets_lock, and then an Outbox's lock or those that inspector.h takes. */
#pragma once

#include "inspector/inspector.h"
#include "node/inspector/server.h"

#include <stdio.h>

/* ---- server.c. Any thread. ---- */

bool server_is_listening(void);
void server_wake(void);

/* ---- outbox.c: messages on their way from workers to one WebSocket. Any thread. ---- */

typedef struct Outgoing {
    Link link;
    size_t size;
    char json[];
} Outgoing;

typedef struct Outbox {
    SessionClient client;
    atomic_uint references;
    Mutex lock; /* guards the rest */
    Link messages;
    size_t size;
    bool is_shut; /* it takes no more: its session has closed, or a message has been lost */
} Outbox;

/* With two references: the caller's, and one that `client.closed` drops. */
Outbox *outbox_new(void);
Outbox *outbox_retain(Outbox *outbox);
void outbox_release(Outbox *outbox);
void outbox_shut(Outbox *outbox);
/* A NULL `json` stands for a message that could not be made. */
void outbox_put(Outbox *outbox, const char *json, size_t size);
/* The oldest, which the caller frees; or NULL, and then `*is_finished` says whether there will be no more. */
Outgoing *outbox_take(Outbox *outbox, bool *is_finished);

/* ---- text.c ---- */

/* Text that is being printed to memory. */
typedef struct Printout {
    FILE *file;
    char *text; /* for free() */
    size_t size;
} Printout;

MUST_USE bool printout_begin(Printout *printout);
/* Leaves `text` NULL if memory has run out. */
void printout_end(Printout *printout);
/* UTF-8, as the inside of a JSON string. */
void print_json_text(FILE *out, const char *text, size_t size);
/* As the path of a URL, which needs no more escaping in JSON. */
void print_url_path(FILE *out, const char *path);

/* ---- targets.c ---- */

struct Target {
    Link link;
    NodeWorker *node;
    StartWait start_wait; /* constant once the worker has started */
    char id[sizeof "00000000-0000-4000-8000-000000000000"];
};

extern Mutex targets_lock;
extern Link targets; /* in order of arrival */

/* `"title":"...","url":"..."` */
void target_print_names(FILE *out, const Target *target);
/* /json/list, for a client that calls this server `host`. */
void targets_print_list(FILE *out, const char *host);
/* NULL if there is no such target. */
Session *targets_attach(const char *id, SessionClient *client);

/* ---- relay.c: the NodeWorker domain ---- */

extern const BindingSpec session_natives;
/* With targets_lock, for a worker that has not started. */
void relays_offer(Target *target);

/* ---- http.c and websocket.c. The poller's thread. ---- */

typedef struct Exchange Exchange;
typedef struct WebSocket WebSocket;

/* One request and its response, on a socket that the caller owns. */
Exchange *exchange_new(int fd);
void exchange_free(Exchange *exchange);
/* Does what it can without blocking. Returns the poll() events to wait for, or 0 once it is over; `*upgraded` is then
 * what the socket has become, if anything. */
short exchange_advance(Exchange *exchange, WebSocket **upgraded);

/* Returns why the library could not be loaded, or NULL. */
const char *websocket_load_library(void);
/* A session with a target. NULL if there is no such target. */
WebSocket *websocket_new(int fd, const char *target_id);
void websocket_free(WebSocket *socket);
/* Returns the poll() events to wait for, or 0 once it is over. */
short websocket_advance(WebSocket *socket, bool is_readable);

/* ---- schema.c ---- */

/* /json/protocol */
void schema_print(FILE *out);
