/* channel.h: the off-heap side of ports. A channel joins two endpoints, or any number under a broadcast name. Each
 * endpoint has a queue, which goes with it when it is transferred. Only an endpoint's owner calls these on it. */
#pragma once

#include "clone/clone.h"
#include "vm/exec/error.h"
#include "vm/worker/worker.h"

typedef struct Endpoint Endpoint;

/* How a worker hears that an endpoint needs it. The mail is on its way while `is_notified` is set, and holds a
 * reference. The worker clears that before it looks at the queue, so a message is either seen or followed by more mail.
 */
typedef struct Receiver {
    Mail mail;
    Worker *worker;
    atomic_uint references;
    atomic_bool is_notified;
} Receiver;

void receiver_notify(Receiver *receiver);

/* All but `transferable` and `channel` are guarded by the channel's lock. */
struct Endpoint {
    Transferable transferable; /* the owner's */
    struct Channel *channel;
    Link link; /* on the channel's list while it is connected */
    struct Message *first, *last;
    Receiver *receiver; /* NULL in transit */
    bool is_orphan;     /* the other end has gone */
    bool is_abandoned;  /* nothing can read from it, so what it is sent is dropped */
    /* These two are guarded by the lock on nesting, in channel.c. */
    struct Endpoint *holder; /* the one in whose queue it is in transit, or NULL */
    size_t held_count;
};

/* These fail only if memory runs out. */
MUST_USE bool channel_new(Endpoint *ends[2]);
Endpoint *channel_join(Chars name);
/* Sends to every other endpoint, and takes over `clone`. Every object that it transfers is an Endpoint. */
MUST_USE bool endpoint_send(Endpoint *endpoint, Clone *clone);

/* Notifies `receiver`, which may be NULL, if there is already news. */
void endpoint_set_receiver(Endpoint *endpoint, Receiver *receiver);
/* The oldest message, or NULL. `*has_more` says whether another follows it, or the closing of the other end. */
Clone *endpoint_take(Endpoint *endpoint, bool *has_more);
/* Whether the other end has gone, and all that it sent has been taken. */
bool endpoint_is_finished(Endpoint *endpoint);
/* For one whose port has been collected: drops its queue, but leaves the channel open, since no script may notice a
 * collection. Returns false if the other end has gone or been abandoned too, so that it may as well be freed. If
 * `owner` has abandoned that end as well, sets `*abandoned_peer` to its receiver, and otherwise to NULL. */
bool endpoint_abandon(Endpoint *endpoint, const Worker *owner, Receiver **abandoned_peer);
/* It will be sent nothing more, but keeps its queue. */
void endpoint_disconnect(Endpoint *endpoint);
void endpoint_free(Endpoint *endpoint);
