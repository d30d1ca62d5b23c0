/* connection.h: what the files of the server share.
 * Lock order: a connection's lock, then a lane's, then the scheduler's. */
#pragma once

#include "base/thread.h"
#include "node/http/server.h"

typedef struct Lane Lane;

/* What a connection is waiting for, which decides its deadline. */
typedef enum {
    WAIT_FOR_SERVICE, /* no deadline: the service has its own */
    WAIT_FOR_REQUEST,
    WAIT_FOR_HEAD, /* and for a body that is small enough to be handed over with it */
    WAIT_FOR_BODY,
    WAIT_FOR_UNWANTED_BODY,
    WAIT_FOR_READER,
    WAIT_FOR_HANG_UP,
} Wait;

typedef enum {
    CONNECTION_OPEN,
    CONNECTION_ENDING,    /* it takes no other request, and closes once its response has gone */
    CONNECTION_LINGERING, /* all has been sent. To close with input unread would have the kernel discard that. */
    CONNECTION_BROKEN,    /* its lane is to close it at once */
    CONNECTION_CLOSED,
} ConnectionState;

struct Connection {
    atomic_uint references;
    const Service *service;
    Lane *lane;
    bool is_from_proxy;
    Link link;                  /* its lane's alone, which keeps those with the latest requests last */
    bool is_adopted;            /* likewise */
    Connection *next_kicked;    /* under its lane's lock */
    atomic_bool is_kicked;      /* it is on that list, which holds a reference */
    _Atomic(uint64_t) deadline; /* written under the lock */

    Mutex lock; /* guards the rest. Only its lane reads from the socket, or closes it. */
    int fd;
    ConnectionState state;
    Wait wait;
    bool is_readable;         /* the socket may have input: epoll reports only that more has come */
    bool is_busy;             /* as ServerCounts has counted it */
    bool has_left;            /* the client has closed its side */
    bool must_linger;         /* the client may still be sending */
    bool must_reset;          /* a response has been cut short */
    Incoming *current;        /* retained */
    ByteBuffer input, output; /* not yet parsed; not yet sent. Each is freed when it is empty. */
    RequestParser parser;
};

extern ServerOptions server_options;

/* ---- lanes.c ---- */

/* Any thread. Has its lane call connection_advance(). */
void lane_kick(Connection *connection);
void server_count_refusal(const Connection *connection);
/* With its lock held. */
void lane_count_busy(Connection *connection, bool is_busy);
/* These two are for its lane alone. The second comes just before its socket is closed. */
void lane_note_request(Connection *connection);
void lane_forget(Connection *connection);

/* ---- connection.c ---- */

enum { READ_SIZE = 64 << 10, SCRATCH_SIZE = MAX_HEAD_SIZE + READ_SIZE };

/* With one reference. It takes over `fd`, unless memory runs out. */
Connection *connection_new(int fd, const Service *service, Lane *lane);
void connection_release(Connection *connection);
/* On its lane: does what it can without blocking. `events` are epoll's, or 0. Returns false if it has been closed. */
bool connection_advance(Connection *connection, uint32_t events, char scratch[SCRATCH_SIZE]);
/* On its lane. Each of these acts only in the case that it names, and is followed by connection_advance(). */
void connection_end_if_late(Connection *connection, uint64_t now);
void connection_end_if_idle(Connection *connection);
/* The same, if no service has a request of its. Returns whether it has. */
bool connection_evict(Connection *connection);

/* Returns false if memory runs out. */
MUST_USE bool byte_buffer_append(ByteBuffer *buffer, const void *bytes, size_t size);

/* With the lock held. */
void connection_notify(Connection *connection, unsigned events);
/* Has it closed at once, in a way that cannot pass for the end of a response. */
void connection_break(Connection *connection);
/* Something has been sent, so the client is still reading. */
void connection_note_progress(Connection *connection);
/* Ends it with a status, or breaks it if a response has begun. */
void connection_refuse(Connection *connection, int status);
/* After any change: lets go of a request that is over, and sets the deadline. Returns whether the lane has work. */
bool connection_settle(Connection *connection);

/* ---- replies.c. With the lock held. ---- */

void connection_flush(Connection *connection);
void connection_send_continue(Connection *connection);
/* A page that says only the status, for `connection->current` if there is one. */
void connection_send_status(Connection *connection, int status);
