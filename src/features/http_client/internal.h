/* internal.h: what the parts of the HTTP client share.
 *
 * A multi handle takes two descriptors, so beyond a few dozen, clients share one: a Driver. Each client still has
 * connections of its own, in a share handle, and serves its own sockets. But a driver's timeouts are served by whoever
 * holds its lock, so libcurl's callbacks may run on any thread. They take the client's lock, inside the driver's. */
#pragma once

#include "features/http_client/client.h"
#include "features/http_client/libcurl.h"
#include "sched/poller.h"

typedef struct Driver Driver;
typedef struct HostName HostName;

struct HttpClient {
    Worker *worker;
    Mail *mail;
    atomic_bool is_notified;

    /* The worker's alone. */
    Driver *driver; /* these two are NULL while it has no connection */
    CURLSH *pool;
    Link exchanges, queued; /* the second are waiting for room among the active */
    size_t active_count, charged_sockets;
    size_t unread_count;  /* of the active, those that only wait for the script to read */
    uint64_t admitted_at; /* when one last left the queue */
    Link names;
    unsigned lookup_count;
    Timer timer; /* for idle connections and stalled exchanges */
    uint64_t next_review;
    bool is_idle;

    Mutex lock; /* guards the rest, and part of each exchange */
    Link chores, news, ready_sockets;
    VEC(int) sockets; /* that libcurl has open for it */
};

/* Part of a response, which the script has yet to read. */
typedef struct Received {
    Link link;
    ReadResult kind;
    ByteVector bytes;
} Received;

/* How much of a body is taken from libcurl before the script reads it. No piece is larger. */
enum { RECEIVE_AHEAD = 64 * KIB };

typedef enum { STAGE_QUEUED, STAGE_RESOLVING, STAGE_RESOLVED, STAGE_RUNNING, STAGE_OVER } Stage;

struct Exchange {
    HttpClient *client;
    HttpRequest request;            /* its texts follow the struct */
    size_t charge, response_charge; /* the second is part of the first */

    /* The worker's alone. */
    Link link, waiting_link; /* the second on `queued`, or on a name's list */
    Stage stage;
    bool is_closed, is_unread; /* the second as `unread_count` has it */
    bool has_ended_early;      /* as for READ_EARLY_END */
    uint64_t waiting_since;    /* 0 unless a read has found nothing */
    char *addresses;           /* as CURLOPT_RESOLVE takes them, or NULL */

    /* Under the driver's lock. */
    CURL *easy;
    struct curl_slist *header_list, *resolve_list;
    size_t head_size;   /* with interim responses and trailers */
    uint64_t body_size; /* that libcurl has handed over */
    bool was_refused, is_multiplexed;
    int socket_error;
    char error_text[CURL_ERROR_SIZE];

    /* Under the client's lock. */
    Link chore_link, news_link;
    ByteVector lines; /* of a head that is not complete, or of the trailers */
    Link pieces;
    size_t held;    /* by the pieces */
    size_t room;    /* how much they may hold */
    size_t backlog; /* what libcurl has had to keep, as it was reading the connection for other exchanges */
    ByteVector sending;
    size_t sent;          /* of `sending` */
    uint64_t sent_before; /* in earlier pieces */
    bool has_head, has_sent_all, is_finished;
    bool is_full, is_starved; /* libcurl has been told to stop receiving; to stop sending */
    bool must_resume;         /* one of those may be over */
    bool must_try_next;       /* an attempt to connect may have failed */
    HttpFailure failure;
};

/* ---- client.c. Any thread. ---- */

void client_notify(HttpClient *client);
/* With the client's lock held. */
void exchange_note_news(Exchange *exchange);
void exchange_note_chore(Exchange *exchange);
/* Unless it has finished already. `code` is NULL for success. */
void exchange_finish(Exchange *exchange, const char *code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void exchange_lacks_memory(Exchange *exchange);

/* ---- driver.c ---- */

/* One that `multiplexes` runs HTTP/2 requests side by side on a connection. Returns NULL, with errno set, if memory or
 * descriptors run out. */
Driver *driver_join(Poller *poller, bool multiplexes);
void driver_leave(Driver *driver);
CURLM *driver_lock(Driver *driver);
/* First serves the timeouts that are due, and finishes the exchanges that are complete. */
void driver_unlock(Driver *driver);
/* With its lock held. Returns false if none is ready. */
bool driver_serve_socket(Driver *driver, HttpClient *client);

/* ---- transfer.c. With the driver's lock held. ---- */

void transfer_start(Exchange *exchange, CURLM *multi);
void transfer_stop(Exchange *exchange, CURLM *multi);
/* libcurl before 8.4 does not try a host's next address until some timeout runs the transfer again. So whenever an
 * attempt may have failed, the first of these makes it a chore to call the second. */
void transfer_note_attempt(Exchange *exchange);
void transfer_try_next(Exchange *exchange);
/* Whether all of the response has come, of one that is not complete only because its request waits for more body. */
bool transfer_has_ended_early(Exchange *exchange);
void transfer_complete(Exchange *exchange, CURLcode result);
/* Stops counting a socket as the client's, if it is counted. */
void client_forget_socket(HttpClient *client, int fd);

/* ---- names.c ---- */

/* Brings it to STAGE_RESOLVED, or finishes it, now or later; either makes it a chore. */
void names_resolve(Exchange *exchange);
void names_close(HttpClient *client);
