/* replies.c: a service's side of a connection: taking a request's body, and framing and sending its response.
 *
 * Sending never blocks. What the socket does not take at once is kept, and the sender is told to wait, so a connection
 * holds at most a head and a piece or two. */
#include "node/http/connection.h"

#include "base/clock.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>

const char *status_name(int status) {
    /* clang-format off */
    static const char *const names[600] = {
        [200] = "OK", "Created", "Accepted", "Non-Authoritative Information", "No Content", "Reset Content",
        "Partial Content", "Multi-Status",
        [300] = "Multiple Choices", "Moved Permanently", "Found", "See Other", "Not Modified",
        [307] = "Temporary Redirect", "Permanent Redirect",
        [400] = "Bad Request", "Unauthorized", "Payment Required", "Forbidden", "Not Found", "Method Not Allowed",
        "Not Acceptable", "Proxy Authentication Required", "Request Timeout", "Conflict", "Gone", "Length Required",
        "Precondition Failed", "Content Too Large", "URI Too Long", "Unsupported Media Type", "Range Not Satisfiable",
        "Expectation Failed", "I'm a Teapot",
        [421] = "Misdirected Request", "Unprocessable Content", "Locked", "Failed Dependency", "Too Early",
        "Upgrade Required",
        [428] = "Precondition Required", "Too Many Requests",
        [431] = "Request Header Fields Too Large",
        [451] = "Unavailable For Legal Reasons",
        [500] = "Internal Server Error", "Not Implemented", "Bad Gateway", "Service Unavailable", "Gateway Timeout",
        "HTTP Version Not Supported",
    };
    /* clang-format on */
    return status >= 0 && (size_t)status < COUNT_OF(names) && names[status] ? names[status] : "";
}

/* ---- With the lock held ---- */

/* Returns how much the socket has taken. */
static size_t send_some(Connection *connection, const Span *parts, size_t count) {
    struct iovec vectors[4];
    ASSERT(count <= COUNT_OF(vectors));
    for (size_t i = 0; i < count; i++) vectors[i] = (struct iovec){(void *)parts[i].data, parts[i].size};
    ssize_t sent = sendmsg(connection->fd, &(struct msghdr){.msg_iov = vectors, .msg_iovlen = count}, MSG_NOSIGNAL);
    if (sent < 0 && errno != EAGAIN) connection_break(connection);
    return sent > 0 ? (size_t)sent : 0;
}

static void put(Connection *connection, const Span *parts, size_t count) {
    ByteBuffer *output = &connection->output;
    if (connection->state >= CONNECTION_LINGERING) return;
    size_t sent = output->count == 0 ? send_some(connection, parts, count) : 0;
    for (size_t i = 0; i < count && connection->state != CONNECTION_BROKEN; i++) {
        size_t skipped = MIN(sent, parts[i].size), rest = parts[i].size - skipped;
        sent -= skipped;
        if (rest == 0 || byte_buffer_append(output, (const char *)parts[i].data + skipped, rest)) continue;
        connection_break(connection);
    }
}

void connection_flush(Connection *connection) {
    ByteBuffer *output = &connection->output;
    if (output->count == 0 || connection->state == CONNECTION_BROKEN) return;
    size_t sent = send_some(connection, &(Span){output->items, output->count}, 1);
    if (sent == 0) return;
    output->count -= sent;
    memmove(output->items, output->items + sent, output->count);
    connection_note_progress(connection);
    if (output->count != 0) return;
    VEC_FREE(output);
    connection_notify(connection, EVENT_DRAINED);
}

static Span span_of(const char *text) { return (Span){text, strlen(text)}; }

void connection_send_continue(Connection *connection) {
    if (!connection->current->owes_continue) return;
    connection->current->owes_continue = false;
    put(connection, (Span[]){span_of("HTTP/1.1 100 Continue\r\n\r\n")}, 1);
}

/* Not inlined, so that the thread-local's address is never kept across a switch. */
static NOINLINE char *write_date(char *out) {
    static _Thread_local struct {
        time_t second;
        char line[96];
    } cache;
    time_t now = (time_t)(clock_read(CLOCK_REALTIME_COARSE) / NS_PER_SECOND);
    if (now != cache.second) {
        /* strftime() would spell the names in the process's locale. */
        static const char days[] = "SunMonTueWedThuFriSat", months[] = "JanFebMarAprMayJunJulAugSepOctNovDec";
        struct tm parts = {0};
        gmtime_r(&now, &parts);
        snprintf(cache.line, sizeof cache.line, "date: %.3s, %02d %.3s %d %02d:%02d:%02d GMT\r\n",
                 days + 3 * (size_t)parts.tm_wday, parts.tm_mday, months + 3 * (size_t)parts.tm_mon,
                 1900 + parts.tm_year, parts.tm_hour, parts.tm_min, parts.tm_sec);
        cache.second = now;
    }
    return stpcpy(out, cache.line);
}

static char *write_number(char *out, uint64_t number, unsigned base) {
    if (number >= base) out = write_number(out, number / base, base);
    *out = "0123456789abcdef"[number % base];
    return out + 1;
}

static void send_head(Connection *connection, const Reply *reply) {
    Incoming *current = connection->current;
    bool is_old = current && current->head->is_http_1_0, is_unmeasured = !reply->is_whole && reply->length == NO_LENGTH;
    bool is_last = (is_unmeasured && is_old) || (current && current->owes_continue) ||
                   (server_is_draining() && !connection->service->outlasts_drain);
    if (is_last && connection->state == CONNECTION_OPEN) connection->state = CONNECTION_ENDING;
    if (current) {
        connection->must_linger |= current->owes_continue;
        /* It is too late to say "continue", but an app that streams may be about to read. */
        if (!reply->is_whole) connection_send_continue(connection);
        current->is_chunked = is_unmeasured && !is_old;
        current->unsent = reply->length;
        current->reply_state = reply->is_whole ? REPLY_OVER : REPLY_BEGUN;
    }
    char framing[256], *end = reply->has_own_date ? framing : write_date(framing);
    if (reply->length != NO_LENGTH)
        end = stpcpy(write_number(stpcpy(end, "content-length: "), reply->length, 10), "\r\n");
    if (is_unmeasured && !is_old) end = stpcpy(end, "transfer-encoding: chunked\r\n");
    if (connection->state != CONNECTION_OPEN)
        end = stpcpy(end, "connection: close\r\n");
    else if (is_old)
        end = stpcpy(end, "connection: keep-alive\r\n");
    end = stpcpy(end, "\r\n");
    put(connection, (Span[]){reply->top, {framing, (size_t)(end - framing)}, reply->body}, 3);
}

static void send_piece(Connection *connection, Span piece) {
    Incoming *current = connection->current;
    bool is_measured = current->unsent != NO_LENGTH;
    if (is_measured && (piece.size == 0 ? current->unsent != 0 : piece.size > current->unsent)) {
        connection_break(connection);
        return;
    }
    if (is_measured) current->unsent -= piece.size;
    if (piece.size == 0) current->reply_state = REPLY_OVER;
    if (current->is_chunked) {
        char size[24], *end = stpcpy(write_number(size, piece.size, 16), "\r\n");
        put(connection, (Span[]){{size, (size_t)(end - size)}, piece, span_of("\r\n")}, 3);
    } else if (piece.size != 0) {
        put(connection, &piece, 1);
    }
}

static void send_page(Connection *connection, int status, const char *type, Span body) {
    const Incoming *current = connection->current;
    char top[256];
    snprintf(top, sizeof top, "HTTP/1.1 %d %s\r\ncontent-type: %s\r\n", status, status_name(status), type);
    Reply reply = {.top = span_of(top), .length = body.size, .is_whole = true, .body = body};
    if (current && strcmp(current->head->method, "HEAD") == 0) reply.body.size = 0;
    send_head(connection, &reply);
}

void connection_send_status(Connection *connection, int status) {
    char body[64];
    snprintf(body, sizeof body, "%s\n", status_name(status));
    send_page(connection, status, "text/plain", span_of(body));
}

/* ---- For services ---- */

/* Takes the lock. Returns whether the connection is still the request's. */
static bool enter(const Incoming *incoming) {
    Connection *connection = incoming->connection;
    mutex_lock(&connection->lock);
    return connection->current == incoming && connection->state < CONNECTION_LINGERING;
}

static void leave(const Incoming *incoming) {
    Connection *connection = incoming->connection;
    if (connection_settle(connection)) lane_kick(connection);
    mutex_unlock(&connection->lock);
}

static void leave_unchanged(const Incoming *incoming) { mutex_unlock(&incoming->connection->lock); }

bool incoming_limit_body(Incoming *incoming, uint64_t limit) {
    if (!request_has_body(incoming->head)) return true;
    bool is_current = enter(incoming), fits = MAX(incoming->body_size, incoming->head->content_length) <= limit;
    incoming->body_limit = limit;
    if (is_current && !fits) connection_refuse(incoming->connection, HTTP_STATUS_PAYLOAD_TOO_LARGE);
    leave(incoming);
    return fits;
}

Standing incoming_listen(Incoming *incoming) {
    bool is_gone = !enter(incoming);
    Standing standing = {.is_gone = is_gone,
                         .has_left = is_gone || incoming->connection->has_left,
                         .has_whole_body = incoming->body_state == BODY_COMPLETE};
    if (!standing.has_left) incoming->awaited |= EVENT_LEFT;
    leave_unchanged(incoming);
    return standing;
}

BodyState incoming_take_body(Incoming *incoming, ByteBuffer *piece) {
    bool is_current = enter(incoming);
    BodyState state = incoming->is_body_unwanted ? BODY_LOST : incoming->body_state;
    if (state == BODY_COMING && !is_current) state = BODY_LOST;
    *piece = incoming->body;
    incoming->body = (ByteBuffer){0};
    if (state == BODY_COMING && piece->count == 0) incoming->awaited |= EVENT_BODY;
    if (state == BODY_COMING) connection_send_continue(incoming->connection);
    leave(incoming);
    return state;
}

void incoming_drop_body(Incoming *incoming) {
    if (!request_has_body(incoming->head)) return;
    enter(incoming);
    incoming->is_body_unwanted = true;
    VEC_FREE(&incoming->body);
    leave(incoming);
}

static SendResult finish_sending(Incoming *incoming, bool was_sent) {
    const Connection *connection = incoming->connection;
    SendResult result = !was_sent || connection->state == CONNECTION_BROKEN ? SEND_GONE
                        : connection->output.count != 0                     ? SEND_BACKED_UP
                                                                            : SEND_DONE;
    if (result == SEND_BACKED_UP && incoming->reply_state == REPLY_BEGUN) incoming->awaited |= EVENT_DRAINED;
    if (result == SEND_GONE && !incoming->refusal) incoming->refusal = STATUS_CLIENT_GONE;
    leave(incoming);
    return result;
}

SendResult incoming_send_head(Incoming *incoming, const Reply *reply) {
    bool is_due = enter(incoming) && incoming->reply_state == REPLY_AWAITED;
    if (is_due) send_head(incoming->connection, reply);
    return finish_sending(incoming, is_due);
}

SendResult incoming_send_piece(Incoming *incoming, Span piece) {
    bool is_due = enter(incoming) && incoming->reply_state == REPLY_BEGUN;
    if (is_due) send_piece(incoming->connection, piece);
    return finish_sending(incoming, is_due);
}

void incoming_send_page(Incoming *incoming, int status, const char *type, Span body) {
    if (enter(incoming) && incoming->reply_state == REPLY_AWAITED) send_page(incoming->connection, status, type, body);
    leave(incoming);
}

void incoming_fail(Incoming *incoming, int status) {
    bool is_current = enter(incoming);
    if (is_current && incoming->reply_state == REPLY_AWAITED)
        connection_send_status(incoming->connection, status);
    else if (is_current && incoming->reply_state == REPLY_BEGUN)
        connection_break(incoming->connection);
    leave(incoming);
}

void incoming_refuse(Incoming *incoming, int status) {
    if (enter(incoming)) connection_refuse(incoming->connection, status);
    leave(incoming);
}

int incoming_refusal(Incoming *incoming) {
    enter(incoming);
    int refusal = incoming->refusal;
    leave_unchanged(incoming);
    return refusal;
}
