/* channel.c: channels and their queues. Lock order: names.lock, Channel.lock. No clone is released under either. */
#include "node/threads/channel.h"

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

bool endpoint_send(Endpoint *endpoint, Clone *clone) {
    Channel *channel = endpoint->channel;
    bool is_sent = true;
    mutex_lock(&channel->lock);
    LIST_FOR_EACH (link, &channel->endpoints) {
        Endpoint *other = CONTAINER_OF(link, Endpoint, link);
        if (other == endpoint) continue;
        Message *message = mem_alloc(sizeof *message);
        is_sent = message != NULL;
        if (!is_sent) break;
        *message = (Message){.clone = clone_retain(clone)};
        *(other->last ? &other->last->next : &other->first) = message;
        other->last = message;
        if (other->receiver) receiver_notify(other->receiver);
    }
    mutex_unlock(&channel->lock);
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

/* A message may hold an endpoint that holds a message, to any depth. So only the outermost call on a thread releases
 * messages, and those inside it hand theirs over. Nothing here polls, so the thread does not change. */
NOINLINE void endpoint_free(Endpoint *endpoint) {
    static _Thread_local Message *doomed;
    static _Thread_local bool is_releasing;
    endpoint_disconnect(endpoint);
    if (endpoint->last) {
        endpoint->last->next = doomed;
        doomed = endpoint->first;
    }
    channel_release(endpoint->channel);
    mem_free(endpoint);
    if (is_releasing) return;
    is_releasing = true;
    for (Message *message; (message = doomed);) {
        doomed = message->next;
        clone_release(message->clone);
        mem_free(message);
    }
    is_releasing = false;
}
