/* client.h: one worker's HTTP requests and connections. It knows nothing of JavaScript.
 *
 * All of these are for that worker. Only client_work() and client_close() call libcurl, so the others need little
 * stack, and the time that TLS takes is the worker's own. */
#pragma once

#include "features/fetch/policy.h"

typedef struct HttpClient HttpClient;
typedef struct Exchange Exchange;

enum { BODY_NONE = -2, BODY_OF_UNKNOWN_LENGTH = -1 };

/* Every text has been checked, and is copied. */
typedef struct HttpRequest {
    Origin origin;
    Reach reach;
    const char *method, *target;
    const char *headers; /* lines as libcurl takes them, each ended by '\n' */
    const char *extra_ca_file;
    int64_t body_length;
    void *owner;
} HttpRequest;

typedef VEC(uint8_t) Bytes;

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

typedef enum { READ_NOTHING_YET, READ_HEAD, READ_BODY, READ_END, READ_FAILURE } ReadResult;

/* Gives the head of the response, as lines, and then the pieces of its body. The caller frees `bytes`. */
ReadResult exchange_read(Exchange *exchange, Bytes *bytes, HttpFailure *failure);
/* Takes over the next piece of the request's body. One without items ends it. */
void exchange_write(Exchange *exchange, Bytes bytes);
/* Whether the last piece has been sent, or never will be. */
bool exchange_can_write(Exchange *exchange);
/* Has it turn up in client_take_news(). */
void exchange_remind(Exchange *exchange);
