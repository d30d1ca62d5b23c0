/* channel.c: channels and their queues.
 *
 * An endpoint in transit belongs to the message that holds it, and that to the queue that it is in. Invariant: no
 * endpoint is inside itself, at any depth. It could never be read again, and nothing would free it.
 *
 * Lock order: names.lock or nesting_lock, then Channel.lock. No clone is released under any. */
#include "features/messaging/channel.h"

typedef struct Message {
    struct Message *next;
    Clone *clone;
} Message;

typedef struct Channel {
    Mutex lock;
    Link endpoints;
    atomic_uint
        references; /* one for each endpoint, connected or not. A broadcast channel's change under names.lock. */
    bool is_broadcast;
    struct Channel *next_by_name;
    Chars name; /* follows it */
} Channel;

enum { NAME_BUCKETS = 1024 };

static struct {
    Mutex lock;
    Channel *buckets[NAME_BUCKETS];
} names;

static Mutex nesting_lock;

void receiver_notify(Receiver *receiver) {
    if (atomic_exchange(&receiver->is_notified, true)) return;
    atomic_fetch_add_explicit(&receiver->references, 1, memory_order_relaxed);
    worker_post(receiver->worker, &receiver->mail);
}

static Channel *channel_alloc(size_t extra) {
    Channel *channel = mem_alloc_zeroed(sizeof *channel + extra);
    if (channel) list_init(&channel->endpoints);
    return channel;
}

static void add_endpoint(Channel *channel, Endpoint *endpoint) {
    endpoint->channel = channel;
    atomic_fetch_add(&channel->references, 1);
    list_push_back(&channel->endpoints, &endpoint->link);
}

bool channel_new(Endpoint *ends[2]) {
    Channel *channel = channel_alloc(0);
    ends[0] = MEM_NEW(Endpoint);
    ends[1] = MEM_NEW(Endpoint);
    if (!channel || !ends[0] || !ends[1]) {
        mem_free(channel);
        mem_free(ends[0]);
        mem_free(ends[1]);
        return false;
    }
    add_endpoint(channel, ends[0]);
    add_endpoint(channel, ends[1]);
    return true;
}

static Channel **find_named(Chars name) {
    Channel **link = &names.buckets[chars_hash(name) % NAME_BUCKETS];
    while (*link && !chars_equal((*link)->name, name)) link = &(*link)->next_by_name;
    return link;
}

Endpoint *channel_join(Chars name) {
    Endpoint *endpoint = MEM_NEW(Endpoint);
    if (!endpoint) return NULL;
    mutex_lock(&names.lock);
    Channel **link = find_named(name), *channel = *link ? *link : channel_alloc(chars_byte_size(name));
    if (channel && !*link) {
        channel->is_broadcast = true;
        channel->name = name;
        channel->name.latin1 = memcpy(channel + 1, name.latin1, chars_byte_size(name));
        *link = channel;
    }
    if (channel) {
        mutex_lock(&channel->lock);
        add_endpoint(channel, endpoint);
        mutex_unlock(&channel->lock);
    }
    mutex_unlock(&names.lock);
    return channel ? endpoint : FAIL(NULL, mem_free(endpoint));
}

static void channel_release(Channel *channel) {
    bool is_broadcast = channel->is_broadcast;
    if (is_broadcast) mutex_lock(&names.lock);
    bool is_last = atomic_fetch_sub(&channel->references, 1) == 1;
    if (is_broadcast && is_last) *find_named(channel->name) = channel->next_by_name;
    if (is_broadcast) mutex_unlock(&names.lock);
    if (is_last) mem_free(channel);
}

static Endpoint *transferred_endpoint(const Clone *clone, uint32_t index) {
    Transferable *object = clone_transferred_object(clone, index);
    return object ? CONTAINER_OF(object, Endpoint, transferable) : NULL;
}

static bool transfers_endpoints(const Clone *clone) {
    for (uint32_t i = 0; i < clone_transfer_count(clone); i++) {
        if (transferred_endpoint(clone, i)) return true;
    }
    return false;
}

/* The lock on nesting is held. `holder` may be NULL. */
static void set_holder(const Clone *clone, Endpoint *holder) {
    for (uint32_t i = 0; i < clone_transfer_count(clone); i++) {
        Endpoint *held = transferred_endpoint(clone, i);
        if (!held) continue;
        if (held->holder) held->holder->held_count--;
        held->holder = holder;
        if (holder) holder->held_count++;
    }
}

static void take_out_of_queue(const Clone *clone) {
    if (!transfers_endpoints(clone)) return;
    mutex_lock(&nesting_lock);
    set_holder(clone, NULL);
    mutex_unlock(&nesting_lock);
}

/* Whether `target` is in the message, at any depth. The lock on nesting is held. */
static bool contains_endpoint(const Clone *clone, const Endpoint *target) {
    bool has_depth = false;
    for (uint32_t i = 0; i < clone_transfer_count(clone); i++)
        has_depth |= transferred_endpoint(clone, i) && transferred_endpoint(clone, i)->held_count != 0;
    while (has_depth && target->holder) target = target->holder;
    for (uint32_t i = 0; i < clone_transfer_count(clone); i++) {
        if (transferred_endpoint(clone, i) == target) return true;
    }
    return false;
}

bool endpoint_send(Endpoint *endpoint, Clone *clone) {
    Channel *channel = endpoint->channel;
    bool is_sent = true, has_endpoints = transfers_endpoints(clone);
    if (has_endpoints) mutex_lock(&nesting_lock);
    mutex_lock(&channel->lock);
    LIST_FOR_EACH (link, &channel->endpoints) {
        Endpoint *other = CONTAINER_OF(link, Endpoint, link);
        if (other == endpoint || other->is_abandoned || (has_endpoints && contains_endpoint(clone, other))) continue;
        Message *message = mem_alloc(sizeof *message);
        is_sent = message != NULL;
        if (!is_sent) break;
        if (has_endpoints) set_holder(clone, other);
        *message = (Message){.clone = clone_retain(clone)};
        *(other->last ? &other->last->next : &other->first) = message;
        other->last = message;
        if (other->receiver) receiver_notify(other->receiver);
    }
    mutex_unlock(&channel->lock);
    if (has_endpoints) mutex_unlock(&nesting_lock);
    clone_release(clone);
    return is_sent;
}

void endpoint_set_receiver(Endpoint *endpoint, Receiver *receiver) {
    mutex_lock(&endpoint->channel->lock);
    endpoint->receiver = receiver;
    if (receiver && (endpoint->first || endpoint->is_orphan)) receiver_notify(receiver);
    mutex_unlock(&endpoint->channel->lock);
}

Clone *endpoint_take(Endpoint *endpoint, bool *has_more) {
    mutex_lock(&endpoint->channel->lock);
    Message *message = endpoint->first;
    if (message) endpoint->first = message->next;
    if (!endpoint->first) endpoint->last = NULL;
    *has_more = endpoint->first || endpoint->is_orphan;
    mutex_unlock(&endpoint->channel->lock);
    Clone *clone = message ? message->clone : NULL;
    mem_free(message);
    if (clone) take_out_of_queue(clone);
    return clone;
}

bool endpoint_is_finished(Endpoint *endpoint) {
    mutex_lock(&endpoint->channel->lock);
    bool is_finished = endpoint->is_orphan && !endpoint->first;
    mutex_unlock(&endpoint->channel->lock);
    return is_finished;
}

void endpoint_disconnect(Endpoint *endpoint) {
    Channel *channel = endpoint->channel;
    mutex_lock(&channel->lock);
    bool was_connected = !list_is_empty(&endpoint->link);
    list_remove(&endpoint->link);
    if (was_connected && !channel->is_broadcast && !list_is_empty(&channel->endpoints)) {
        Endpoint *other = CONTAINER_OF(channel->endpoints.next, Endpoint, link);
        other->is_orphan = true;
        if (other->receiver) receiver_notify(other->receiver);
    }
    mutex_unlock(&channel->lock);
}

/* Releases the queue of an endpoint that will be sent nothing more.
 *
 * A message may hold an endpoint that holds a message, to any depth. So only the outermost call on a thread releases
 * messages, and those inside it hand theirs over. Nothing here polls, so the thread does not change. */
static NOINLINE void drop_queue(Endpoint *endpoint) {
    static _Thread_local Message *doomed;
    static _Thread_local bool is_releasing;
    if (!endpoint->first) return;
    for (const Message *message = endpoint->first; message; message = message->next) take_out_of_queue(message->clone);
    endpoint->last->next = doomed;
    doomed = endpoint->first;
    endpoint->first = endpoint->last = NULL;
    if (is_releasing) return;
    is_releasing = true;
    for (Message *message; (message = doomed);) {
        doomed = message->next;
        clone_release(message->clone);
        mem_free(message);
    }
    is_releasing = false;
}

bool endpoint_abandon(Endpoint *endpoint, const Worker *owner, Receiver **abandoned_peer) {
    Channel *channel = endpoint->channel;
    bool has_peer = false;
    *abandoned_peer = NULL;
    mutex_lock(&channel->lock);
    endpoint->is_abandoned = true;
    LIST_FOR_EACH (link, &channel->endpoints) {
        const Endpoint *other = CONTAINER_OF(link, Endpoint, link);
        if (channel->is_broadcast) break;
        has_peer |= !other->is_abandoned;
        if (other != endpoint && other->is_abandoned && other->receiver && other->receiver->worker == owner)
            *abandoned_peer = other->receiver;
    }
    mutex_unlock(&channel->lock);
    drop_queue(endpoint);
    return has_peer;
}

void endpoint_free(Endpoint *endpoint) {
    endpoint_disconnect(endpoint);
    drop_queue(endpoint);
    channel_release(endpoint->channel);
    mem_free(endpoint);
}
