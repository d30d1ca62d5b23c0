/* client.h: one worker's HTTP requests and connections. It knows nothing of JavaScript.
 *
 * All of these are for that worker. Only client_work() and client_close() call libcurl, so the others need little
 * stack, and the time that TLS takes is the worker's own. */
#pragma once

#include "features/fetch/policy.h"

typedef struct HttpClient HttpClient;
typedef struct Exchange Exchange;

enum { BODY_NONE = -2, BODY_OF_UNKNOWN_LENGTH = -1 };
/* For all the heads and trailers of one response. libcurl itself refuses a little more than the second. */
enum { USUAL_HEAD_LIMIT = 64 * KIB, LARGEST_HEAD_LIMIT = 256 * KIB };

/* Every text has been checked, and is copied. */
typedef struct HttpRequest {
    Origin origin;
    Reach reach;
    const char *method, *target;
    const char *headers; /* lines as libcurl takes them, each ended by '\n' */
    const char *extra_ca_file;
    int64_t body_length;
    size_t head_limit;
    int family;              /* of the addresses that a name may stand for, or AF_UNSPEC */
    bool has_own_connection; /* it takes a new one, and closes it */
    bool avoids_http_2;
    void *owner;
} HttpRequest;

typedef VEC(uint8_t) ByteVector;

typedef struct HttpFailure {
    const char *code; /* as Node names it; NULL if there has been none */
    char message[256];
} HttpFailure;

/* `mail` is posted to the worker when there is work or news, and not again until client_work() has begun. Returns NULL
 * if memory runs out. */
HttpClient *client_new(Worker *worker, Mail *mail);
/* Straight under the event loop. Takes a short time, and asks to be called again if there is more. */
void client_work(HttpClient *client);
/* The `owner` of an exchange that may have something new to give or take, or NULL. */
void *client_take_news(HttpClient *client);
/* Frees it and its exchanges, and closes its connections. */
void client_close(HttpClient *client);

/* NULL if memory runs out. It is charged to the worker until it is closed. */
Exchange *exchange_open(HttpClient *client, const HttpRequest *request);
void exchange_close(Exchange *exchange);

typedef enum {
    READ_NOTHING_YET,
    READ_LINES,
    READ_BODY,
    READ_END,
    READ_EARLY_END, /* the response is whole, though the request's body is still being sent */
    READ_FAILURE,
} ReadResult;

/* Gives the lines of each interim head, then those of the final one, the pieces of the body, and the lines of any
 * trailers. The caller frees `bytes`. */
ReadResult exchange_read(Exchange *exchange, ByteVector *bytes, HttpFailure *failure);
/* Takes over the next piece of the request's body. One without items ends it. */
void exchange_write(Exchange *exchange, ByteVector bytes);

typedef enum {
    WRITE_BUSY, /* the last piece is still being sent */
    WRITE_READY,
    WRITE_USELESS, /* nothing more will be sent */
} WriteState;

WriteState exchange_write_state(Exchange *exchange);
/* Has it turn up in client_take_news(). */
void exchange_remind(Exchange *exchange);
