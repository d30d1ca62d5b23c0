/* websocket.c: carries one session over a socket that has been upgraded.
 *
 * Debian has wslay only as a shared library, and each one that is linked slows every start of the command. So it is
 * loaded when the server is. */
#include "node/inspector/internal.h"

#include "base/memory.h"

#include <dlfcn.h>
#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <wslay/wslay.h>

/* clang-format off */
#define WSLAY_FUNCTIONS(X) \
    X(config_set_max_recv_msg_length) X(context_free) X(context_server_init) X(get_queued_msg_count) \
    X(queue_close) X(queue_msg) X(recv) X(send) X(set_error) X(shutdown_read) X(want_read) X(want_write)
#define WSLAY_POINTER(name) __typeof__(&wslay_event_##name) name; /* NOLINT(bugprone-macro-parentheses) */
#define WSLAY_LOAD(name) if (!(wslay.name = dlsym(library, "wslay_event_" #name))) return dlerror();
static struct { WSLAY_FUNCTIONS(WSLAY_POINTER) } wslay;
/* clang-format on */

const char *websocket_load_library(void) {
    void *library = dlopen("libwslay.so.1", RTLD_NOW);
    if (!library) return dlerror();
    WSLAY_FUNCTIONS(WSLAY_LOAD)
    return NULL;
}

/* How much is read from one socket before the others have their turn. */
#define READ_SHARE (256 * KIB)
enum { MAX_QUEUED_FRAMES = 64 };

struct WebSocket {
    int fd;
    wslay_event_context_ptr frames;
    Outbox *outbox;
    Session *session;
    size_t read_share;
};

static ssize_t outcome(wslay_event_context_ptr frames, ssize_t count) {
    if (count > 0) return count;
    wslay.set_error(frames, count < 0 && errno == EAGAIN ? WSLAY_ERR_WOULDBLOCK : WSLAY_ERR_CALLBACK_FAILURE);
    return -1;
}

static ssize_t read_bytes(wslay_event_context_ptr frames, uint8_t *bytes, size_t size, UNUSED int flags, void *data) {
    WebSocket *socket = data;
    errno = EAGAIN;
    ssize_t count = socket->read_share ? recv(socket->fd, bytes, MIN(size, socket->read_share), 0) : -1;
    if (count > 0) socket->read_share -= (size_t)count;
    return outcome(frames, count);
}

static ssize_t write_bytes(wslay_event_context_ptr frames, const uint8_t *bytes, size_t size, int flags, void *data) {
    return outcome(frames,
                   send(((WebSocket *)data)->fd, bytes, size, MSG_NOSIGNAL | (flags & WSLAY_MSG_MORE ? MSG_MORE : 0)));
}

static void begin_closing(WebSocket *socket, uint16_t status) {
    wslay.queue_close(socket->frames, status, NULL, 0);
    wslay.shutdown_read(socket->frames);
}

static void on_message(UNUSED wslay_event_context_ptr frames, const struct wslay_event_on_msg_recv_arg *message,
                       void *data) {
    WebSocket *socket = data;
    if (message->opcode == WSLAY_BINARY_FRAME) begin_closing(socket, WSLAY_CODE_UNSUPPORTED_DATA);
    /* If the session has closed, what it has sent is still to be delivered. */
    if (message->opcode == WSLAY_TEXT_FRAME &&
        !session_send(socket->session, (const char *)message->msg, message->msg_length))
        outbox_shut(socket->outbox);
}

WebSocket *websocket_new(int fd, const char *target_id) {
    static const struct wslay_event_callbacks callbacks = {
        .recv_callback = read_bytes, .send_callback = write_bytes, .on_msg_recv_callback = on_message};
    WebSocket *socket = MEM_NEW(WebSocket);
    if (!socket) return NULL;
    if (wslay.context_server_init(&socket->frames, &callbacks, socket) != 0) return FAIL(NULL, mem_free(socket));
    wslay.config_set_max_recv_msg_length(socket->frames, INSPECTOR_MAX_MESSAGE);
    socket->fd = fd;
    socket->outbox = outbox_new();
    if (socket->outbox) socket->session = targets_attach(target_id, &socket->outbox->client);
    if (socket->session) return socket;
    if (socket->outbox) outbox_release(socket->outbox); /* the session's */
    return FAIL(NULL, websocket_free(socket));
}

void websocket_free(WebSocket *socket) {
    if (socket->session) session_detach(socket->session);
    if (socket->outbox) outbox_release(socket->outbox);
    wslay.context_free(socket->frames);
    mem_free(socket);
}

/* Returns whether there was anything to give to wslay. */
static bool queue_next(WebSocket *socket) {
    bool is_finished = false;
    Outgoing *next = outbox_take(socket->outbox, &is_finished);
    if (is_finished) begin_closing(socket, WSLAY_CODE_GOING_AWAY);
    if (!next) return is_finished;
    struct wslay_event_msg message = {WSLAY_TEXT_FRAME, (uint8_t *)next->json, next->size};
    if (wslay.queue_msg(socket->frames, &message) != 0) begin_closing(socket, WSLAY_CODE_INTERNAL_SERVER_ERROR);
    mem_free(next);
    return true;
}

short websocket_advance(WebSocket *socket, bool is_readable) {
    socket->read_share = READ_SHARE;
    if (is_readable && wslay.recv(socket->frames) != 0) return 0;
    do {
        if (wslay.send(socket->frames) != 0) return 0;
        if (!wslay.want_write(socket->frames)) continue;
        /* wslay keeps a reply to every ping, so a client that does not read must not be able to pile them up. */
        bool reads = wslay.want_read(socket->frames) && wslay.get_queued_msg_count(socket->frames) < MAX_QUEUED_FRAMES;
        return reads ? POLLIN | POLLOUT : POLLOUT;
    } while (wslay.want_read(socket->frames) && queue_next(socket));
    return wslay.want_read(socket->frames) ? POLLIN : 0;
}
