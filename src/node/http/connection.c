/* connection.c: reading requests from one socket, one at a time, and deciding when to give up on it.
 *
 * Invariants:
 *  - The next request is not parsed until the last has been read to its end, answered and sent.
 *  - It buffers at most a head, one read and BODY_BUFFER_SIZE of input, however fast the client sends. */
#include "node/http/connection.h"

#include "base/clock.h"

#include <errno.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    GATHERED_BODY_SIZE = 32 << 10, /* a body with a length up to this is handed over whole */
    BODY_BUFFER_SIZE = 64 << 10,
    HEAD_READ_SIZE = 8 << 10,
    READS_PER_TURN = 4,
};
#define LINGER_TIME (2 * NS_PER_SECOND)

Connection *connection_new(int fd, const Service *service, Lane *lane) {
    Connection *connection = MEM_NEW(Connection);
    if (!connection) return NULL;
    *connection = (Connection){.references = 1, .service = service, .lane = lane, .fd = fd, .is_readable = true};
    list_init(&connection->link);
    connection->deadline = NO_DEADLINE;
    return connection;
}

void connection_release(Connection *connection) {
    if (--connection->references != 0) return;
    ASSERT(connection->state == CONNECTION_CLOSED && !connection->current);
    mem_free(connection);
}

Incoming *incoming_retain(Incoming *incoming) {
    atomic_fetch_add_explicit(&incoming->references, 1, memory_order_relaxed);
    return incoming;
}

/* The connection's lock may be held, since whoever holds that has a reference to the connection. */
void incoming_release(Incoming *incoming) {
    if (--incoming->references != 0) return;
    Connection *connection = incoming->connection;
    if (connection->service->destroy) connection->service->destroy(incoming);
    VEC_FREE(&incoming->body);
    mem_free(incoming->head);
    mem_free(incoming);
    connection_release(connection);
}

bool byte_buffer_append(ByteBuffer *buffer, const void *bytes, size_t size) {
    if (size == 0) return true;
    if (!VEC_RESERVE(buffer, size)) return false;
    memcpy(buffer->items + buffer->count, bytes, size);
    buffer->count += size;
    return true;
}

/* ---- With the lock held ---- */

void connection_notify(Connection *connection, unsigned events) {
    Incoming *current = connection->current;
    unsigned due = current ? current->awaited & events : 0;
    if (due == 0) return;
    current->awaited &= ~due;
    connection->service->changed(current, due);
}

static void let_go(Connection *connection) {
    incoming_release(connection->current);
    connection->current = NULL;
}

static void abandon_current(Connection *connection, int status) {
    Incoming *current = connection->current;
    if (!current) return;
    if (current->body_state == BODY_COMING) current->body_state = BODY_LOST;
    if (current->reply_state != REPLY_OVER || status != STATUS_CLIENT_GONE) current->refusal = status;
    current->reply_state = REPLY_OVER;
    connection_notify(connection, EVENT_BODY | EVENT_DRAINED | EVENT_LEFT);
    let_go(connection);
}

void connection_break(Connection *connection) {
    const Incoming *current = connection->current;
    connection->state = CONNECTION_BROKEN;
    /* A reset may discard what the client has yet to read, and a framed body shows by itself that it is not whole. */
    connection->must_reset = current && !current->is_chunked;
}

void connection_refuse(Connection *connection, int status) {
    const Incoming *current = connection->current;
    if (!current || !current->is_handed_over) server_count_refusal(connection);
    connection->must_linger = true;
    if (connection->state == CONNECTION_OPEN) connection->state = CONNECTION_ENDING;
    if (!current || current->reply_state == REPLY_AWAITED)
        connection_send_status(connection, status);
    else if (current->reply_state == REPLY_BEGUN)
        connection_break(connection);
    abandon_current(connection, status);
}

static bool is_finished_with(const Incoming *incoming) {
    /* A client that was never told to continue may not send its body, and that connection is ending. */
    return incoming->reply_state == REPLY_OVER && (incoming->body_state != BODY_COMING || incoming->owes_continue);
}

static bool wants_input(const Connection *connection) {
    const Incoming *current = connection->current;
    if (connection->state == CONNECTION_LINGERING) return true;
    if (connection->state > CONNECTION_LINGERING) return false;
    if (current) return current->body_state == BODY_COMING && current->body.count < BODY_BUFFER_SIZE;
    return connection->state == CONNECTION_OPEN && connection->output.count == 0;
}

static Wait choose_wait(const Connection *connection) {
    const Incoming *current = connection->current;
    if (connection->state == CONNECTION_LINGERING) return WAIT_FOR_HANG_UP;
    if (connection->output.count != 0) return WAIT_FOR_READER;
    if (!current) return connection->input.count != 0 ? WAIT_FOR_HEAD : WAIT_FOR_REQUEST;
    if (!current->is_handed_over) return WAIT_FOR_HEAD;
    if (!wants_input(connection) || current->owes_continue) return WAIT_FOR_SERVICE;
    return current->is_body_unwanted ? WAIT_FOR_UNWANTED_BODY : WAIT_FOR_BODY;
}

static void restart_wait(Connection *connection, Wait wait) {
    uint64_t patience = wait == WAIT_FOR_REQUEST   ? server_options.keep_alive
                        : wait == WAIT_FOR_HANG_UP ? LINGER_TIME
                                                   : server_options.stall;
    connection->wait = wait;
    atomic_store_explicit(&connection->deadline, wait == WAIT_FOR_SERVICE ? NO_DEADLINE : clock_monotonic() + patience,
                          memory_order_relaxed);
}

void connection_note_progress(Connection *connection) {
    if (connection->wait == WAIT_FOR_READER) restart_wait(connection, WAIT_FOR_READER);
}

static bool has_said_all(const Connection *connection) {
    return connection->state == CONNECTION_ENDING && !connection->current && connection->output.count == 0;
}

bool connection_settle(Connection *connection) {
    if (connection->state == CONNECTION_CLOSED) return false;
    if (connection->current && is_finished_with(connection->current)) let_go(connection);
    Wait wait = choose_wait(connection);
    if (wait != connection->wait) restart_wait(connection, wait);
    lane_count_busy(connection, wait != WAIT_FOR_REQUEST && wait != WAIT_FOR_HANG_UP);
    if (connection->state == CONNECTION_BROKEN || has_said_all(connection)) return true;
    return wants_input(connection) && (connection->is_readable || connection->input.count != 0);
}

static void close_socket(Connection *connection) {
    if (connection->current && connection->current->reply_state == REPLY_BEGUN) connection_break(connection);
    if (connection->must_reset || connection->output.count != 0)
        setsockopt(connection->fd, SOL_SOCKET, SO_LINGER, &(struct linger){.l_onoff = 1}, sizeof(struct linger));
    connection->state = CONNECTION_CLOSED;
    abandon_current(connection, STATUS_CLIENT_GONE);
    lane_count_busy(connection, false);
    lane_forget(connection);
    close(connection->fd);
    VEC_FREE(&connection->input);
    VEC_FREE(&connection->output);
}

/* ---- Reading. On its lane, with the lock held. ---- */

static bool is_gathered(const RequestHead *head) {
    return !head->is_chunked && head->content_length <= GATHERED_BODY_SIZE;
}

static void begin_request(Connection *connection, RequestHead *head) {
    Incoming *incoming = mem_alloc_zeroed(connection->service->request_size);
    if (!incoming) {
        mem_free(head);
        connection_refuse(connection, HTTP_STATUS_SERVICE_UNAVAILABLE);
        return;
    }
    if (connection->is_from_proxy) request_believe_proxy(head);
    bool has_body = request_has_body(head);
    *incoming = (Incoming){.references = 1,
                           .connection = connection,
                           .head = head,
                           .body_limit = UINT64_MAX,
                           .body_state = has_body ? BODY_COMING : BODY_COMPLETE,
                           .owes_continue = has_body && head->expects_continue};
    connection->references++;
    connection->current = incoming;
    lane_note_request(connection);
    if (!head->keeps_alive) connection->state = CONNECTION_ENDING;
    if (is_gathered(head)) connection_send_continue(connection);
}

static void add_to_body(Connection *connection, const char *bytes, size_t size) {
    Incoming *current = connection->current;
    current->owes_continue = false;
    current->body_size += size;
    if (connection->wait == WAIT_FOR_BODY) restart_wait(connection, WAIT_FOR_BODY);
    if (current->body_size > current->body_limit) {
        connection_refuse(connection, HTTP_STATUS_PAYLOAD_TOO_LARGE);
    } else if (current->is_body_unwanted) {
        return;
    } else if (!byte_buffer_append(&current->body, bytes, size)) {
        connection_refuse(connection, HTTP_STATUS_SERVICE_UNAVAILABLE);
    } else {
        connection_notify(connection, EVENT_BODY);
    }
}

/* Returns how much it has used. */
static size_t parse(Connection *connection, const char *bytes, size_t size) {
    size_t used = 0;
    /* The end of a body is news even if its buffer is full. */
    while (wants_input(connection) || (connection->current && connection->parser.owes_end)) {
        Parsed parsed = request_parse(&connection->parser, bytes + used, size - used);
        used += parsed.used;
        switch (parsed.kind) {
        case PARSED_NOTHING: return used;
        case PARSED_REFUSAL: connection_refuse(connection, parsed.status); return size;
        case PARSED_HEAD: begin_request(connection, parsed.head); break;
        case PARSED_PIECE: add_to_body(connection, parsed.piece, parsed.piece_size); break;
        case PARSED_END:
            connection->current->body_state = BODY_COMPLETE;
            connection->current->owes_continue = false;
            connection_notify(connection, EVENT_BODY);
            if (is_finished_with(connection->current)) let_go(connection);
        }
    }
    return used;
}

/* The client has sent all that it ever will, and more is wanted. */
static void note_end_of_input(Connection *connection, bool has_unparsed) {
    if (connection->state == CONNECTION_LINGERING)
        connection->state = CONNECTION_BROKEN;
    else if (connection->current || has_unparsed)
        connection_refuse(connection, HTTP_STATUS_BAD_REQUEST);
    else
        connection->state = CONNECTION_ENDING;
    connection->must_linger = false;
}

/* Returns how much it has read. */
static size_t receive(Connection *connection, char *to, bool has_unparsed) {
    size_t room = connection->current || connection->state == CONNECTION_LINGERING ? READ_SIZE : HEAD_READ_SIZE;
    ssize_t count = recv(connection->fd, to, room, 0);
    /* A short read has emptied the socket, which saves the call that would say so. Its end may be yet to be read. */
    connection->is_readable = count > 0 && ((size_t)count == room || connection->has_left);
    if (count == 0) note_end_of_input(connection, has_unparsed);
    if (count < 0 && errno != EAGAIN) connection->state = CONNECTION_BROKEN;
    return count > 0 ? (size_t)count : 0;
}

static void keep_unparsed(Connection *connection, const char *bytes, size_t size) {
    connection->input.count = 0;
    if (size == 0) VEC_FREE(&connection->input);
    if (!byte_buffer_append(&connection->input, bytes, size)) connection->state = CONNECTION_BROKEN;
}

static void read_input(Connection *connection, char scratch[SCRATCH_SIZE]) {
    size_t size = connection->input.count;
    if (size != 0) memcpy(scratch, connection->input.items, size);
    for (unsigned reads = 0;; reads++) {
        size_t used = connection->state == CONNECTION_LINGERING ? size : size ? parse(connection, scratch, size) : 0;
        size -= used;
        if (size != 0) memmove(scratch, scratch + used, size);
        if (!wants_input(connection) || !connection->is_readable) break;
        if (reads == READS_PER_TURN) {
            lane_kick(connection);
            break;
        }
        ASSERT(size <= MAX_HEAD_SIZE);
        size += receive(connection, scratch + size, size != 0);
    }
    keep_unparsed(connection, scratch, size);
}

/* The request that the service is now to be given, or NULL. */
static Incoming *hand_over(Connection *connection) {
    Incoming *current = connection->current;
    if (!current || current->is_handed_over) return NULL;
    if (is_gathered(current->head) && current->body_state == BODY_COMING) return NULL;
    current->is_handed_over = true;
    current->arrived_at = clock_monotonic();
    return incoming_retain(current);
}

static void finish_sending(Connection *connection) {
    bool may_have_input = connection->must_linger || connection->input.count != 0 || connection->is_readable;
    bool lingers = may_have_input && !connection->has_left && shutdown(connection->fd, SHUT_WR) == 0;
    connection->state = lingers ? CONNECTION_LINGERING : CONNECTION_BROKEN;
    /* To close it with input unread would be to reset it. */
    if (may_have_input && connection->has_left) recv(connection->fd, NULL, SIZE_MAX / 2, MSG_TRUNC);
    if (lingers && connection->is_readable) lane_kick(connection);
}

bool connection_advance(Connection *connection, uint32_t events, char scratch[SCRATCH_SIZE]) {
    mutex_lock(&connection->lock);
    ASSERT(connection->state != CONNECTION_CLOSED);
    connection->is_readable |= (events & (EPOLLIN | EPOLLRDHUP | EPOLLHUP)) != 0;
    connection->has_left |= (events & (EPOLLRDHUP | EPOLLHUP)) != 0;
    if (events & EPOLLERR) connection->state = CONNECTION_BROKEN;
    if (events & EPOLLOUT) connection_flush(connection);
    if (wants_input(connection)) read_input(connection, scratch);
    if (connection->has_left) connection_notify(connection, EVENT_LEFT);
    Incoming *arrival = connection->state == CONNECTION_BROKEN ? NULL : hand_over(connection);
    connection_settle(connection);
    if (has_said_all(connection)) {
        finish_sending(connection);
        connection_settle(connection);
    }
    bool is_open = connection->state != CONNECTION_BROKEN;
    if (!is_open) close_socket(connection);
    mutex_unlock(&connection->lock);
    if (arrival) connection->service->arrived(arrival);
    return is_open;
}

/* ---- Giving up ---- */

void connection_end_if_late(Connection *connection, uint64_t now) {
    mutex_lock(&connection->lock);
    bool is_owed_a_status = connection->wait == WAIT_FOR_HEAD || connection->wait == WAIT_FOR_BODY;
    if (now >= connection->deadline && is_owed_a_status)
        connection_refuse(connection, HTTP_STATUS_REQUEST_TIMEOUT);
    else if (now >= connection->deadline)
        connection->state = CONNECTION_BROKEN;
    mutex_unlock(&connection->lock);
}

void connection_end_if_idle(Connection *connection) {
    mutex_lock(&connection->lock);
    if (connection->wait == WAIT_FOR_REQUEST) connection->state = CONNECTION_BROKEN;
    mutex_unlock(&connection->lock);
}

bool connection_evict(Connection *connection) {
    mutex_lock(&connection->lock);
    Wait wait = connection->wait;
    bool is_evicted = wait == WAIT_FOR_REQUEST || wait == WAIT_FOR_HEAD || wait == WAIT_FOR_HANG_UP;
    if (is_evicted) connection->state = CONNECTION_BROKEN;
    mutex_unlock(&connection->lock);
    return is_evicted;
}
