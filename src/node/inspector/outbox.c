/* outbox.c: a worker never waits for a socket. A client that falls too far behind loses its connection instead. */
#include "node/inspector/internal.h"

#include "base/memory.h"

#define MAX_UNSENT (512 * MIB)

static void receive(SessionClient *client, const char *json, size_t size) {
    outbox_put(CONTAINER_OF(client, Outbox, client), json, size);
}

void outbox_shut(Outbox *outbox) {
    mutex_lock(&outbox->lock);
    outbox->is_shut = true;
    mutex_unlock(&outbox->lock);
    server_wake();
}

static void closed(SessionClient *client) {
    outbox_shut(CONTAINER_OF(client, Outbox, client));
    outbox_release(CONTAINER_OF(client, Outbox, client));
}

Outbox *outbox_new(void) {
    Outbox *outbox = MEM_NEW(Outbox);
    if (!outbox) return NULL;
    outbox->client = (SessionClient){.receive = receive, .closed = closed, .natives = &session_natives};
    atomic_init(&outbox->references, 2);
    list_init(&outbox->messages);
    return outbox;
}

Outbox *outbox_retain(Outbox *outbox) {
    atomic_fetch_add(&outbox->references, 1);
    return outbox;
}

static void drop_messages(Outbox *outbox) {
    LIST_FOR_EACH (link, &outbox->messages) mem_free(CONTAINER_OF(link, Outgoing, link));
    list_init(&outbox->messages);
    outbox->size = 0;
}

void outbox_release(Outbox *outbox) {
    if (atomic_fetch_sub(&outbox->references, 1) != 1) return;
    drop_messages(outbox);
    mem_free(outbox);
}

void outbox_put(Outbox *outbox, const char *json, size_t size) {
    Outgoing *message = json ? mem_alloc(sizeof *message + size) : NULL;
    if (message) memcpy(message->json, json, message->size = size);
    mutex_lock(&outbox->lock);
    bool was_empty = list_is_empty(&outbox->messages), is_lost = !message || outbox->size + size > MAX_UNSENT;
    if (is_lost) {
        drop_messages(outbox);
        outbox->is_shut = true;
    }
    if (outbox->is_shut) {
        mem_free(message);
    } else {
        outbox->size += size;
        list_push_back(&outbox->messages, &message->link);
    }
    mutex_unlock(&outbox->lock);
    if (was_empty || is_lost) server_wake();
}

Outgoing *outbox_take(Outbox *outbox, bool *is_finished) {
    mutex_lock(&outbox->lock);
    Link *link = list_pop_front(&outbox->messages);
    Outgoing *message = link ? CONTAINER_OF(link, Outgoing, link) : NULL;
    if (message) outbox->size -= message->size;
    *is_finished = !message && outbox->is_shut;
    mutex_unlock(&outbox->lock);
    return message;
}
