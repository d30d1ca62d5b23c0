/* server.c: the listening socket, and the thread that serves every connection without blocking. */
#include "node/inspector/internal.h"

#include "base/clock.h"
#include "base/memory.h"
#include "node/inspector/address.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum { MAX_CONNECTIONS = 4096, TICK_MS = 500 };
#define HTTP_PATIENCE (10 * NS_PER_SECOND)

typedef struct Connection {
    Exchange *exchange; /* it is one of these two */
    WebSocket *socket;
    uint64_t deadline; /* for the exchange */
} Connection;

enum { POLL_WAKER, POLL_LISTENER, POLL_FIRST_CONNECTION };

static struct {
    bool is_listening, has_thread; /* constant once a worker has started, like the descriptors */
    int listener, waker;
    atomic_bool is_stopping;
    Thread thread;

    /* The thread's alone. The two arrays match from POLL_FIRST_CONNECTION on. */
    VEC(struct pollfd) polls;
    VEC(Connection) connections;
} server;

bool server_is_listening(void) { return server.is_listening; }
void server_wake(void) { eventfd_write(server.waker, 1); }

/* ---- Connections ---- */

/* Returns false if it is no use trying again at once, for want of descriptors or memory. */
static bool accept_connection(void) {
    if (server.connections.count == MAX_CONNECTIONS || !VEC_RESERVE(&server.polls, 1) ||
        !VEC_RESERVE(&server.connections, 1))
        return false;
    int fd = accept4(server.listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (fd < 0) return errno == EAGAIN || errno == ECONNABORTED;
    Exchange *exchange = exchange_new(fd);
    if (!exchange) return FAIL(false, close(fd));
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    server.polls.items[server.polls.count++] = (struct pollfd){.fd = fd, .events = POLLIN};
    server.connections.items[server.connections.count++] =
        (Connection){.exchange = exchange, .deadline = clock_monotonic() + HTTP_PATIENCE};
    return true;
}

/* The last takes its place. */
static void drop_connection(size_t index) {
    Connection *connection = &server.connections.items[index];
    struct pollfd *entry = &server.polls.items[POLL_FIRST_CONNECTION + index];
    if (connection->exchange) exchange_free(connection->exchange);
    if (connection->socket) websocket_free(connection->socket);
    close(entry->fd);
    *connection = server.connections.items[--server.connections.count];
    *entry = server.polls.items[--server.polls.count];
}

/* Returns the events to wait for, or 0 once it is over. */
static short advance(Connection *connection, const struct pollfd *entry) {
    if (connection->exchange) {
        if (clock_monotonic() > connection->deadline) return 0;
        if (!entry->revents) return entry->events;
        short events = exchange_advance(connection->exchange, &connection->socket);
        if (!connection->socket) return events;
        exchange_free(connection->exchange);
        connection->exchange = NULL;
    }
    return websocket_advance(connection->socket, entry->revents & ~POLLOUT);
}

/* Returns whether any has a deadline. */
static bool advance_all(void) {
    bool has_deadline = false;
    for (size_t i = server.connections.count; i-- > 0;) {
        struct pollfd *entry = &server.polls.items[POLL_FIRST_CONNECTION + i];
        entry->events = advance(&server.connections.items[i], entry);
        has_deadline |= server.connections.items[i].exchange != NULL;
        if (!entry->events) drop_connection(i);
    }
    return has_deadline;
}

static void serve(UNUSED Thread *thread) {
    for (bool ticks = false, is_last = false; !is_last;) {
        poll(server.polls.items, server.polls.count, ticks ? TICK_MS : -1);
        if (server.polls.items[POLL_WAKER].revents) eventfd_read(server.waker, &(eventfd_t){0});
        is_last = server.is_stopping;
        ticks = advance_all();
        bool rests = server.polls.items[POLL_LISTENER].revents && !accept_connection();
        server.polls.items[POLL_LISTENER].events = rests ? 0 : POLLIN;
        ticks |= server.polls.items[POLL_LISTENER].revents != 0;
    }
    while (server.connections.count != 0) drop_connection(0);
}

/* ---- Starting and stopping ---- */

/* Returns why it could not, or NULL. */
static const char *open_sockets(const ListenAddress *address) {
    struct addrinfo *found, hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    int error = getaddrinfo(address->host, address->port, &hints, &found);
    if (error) return gai_strerror(error);
    int fd = server.listener = socket(found->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    bool is_open = fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
                   bind(fd, found->ai_addr, found->ai_addrlen) == 0 && listen(fd, SOMAXCONN) == 0 &&
                   (server.waker = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC)) >= 0;
    const char *problem = is_open ? NULL : strerror(errno);
    if (!is_open && fd >= 0) close(fd);
    freeaddrinfo(found);
    return problem;
}

void inspector_server_listen(const ListenAddress *address) {
    const char *problem = websocket_load_library();
    if (!problem) problem = open_sockets(address);
    if (problem) fprintf(stderr, "Starting inspector on %s:%s failed: %s\n", address->host, address->port, problem);
    server.is_listening = !problem;
}

bool inspector_server_start(const NodeWorker *main_worker) {
    if (!server.is_listening) return true;
    struct sockaddr_storage bound = {0};
    getsockname(server.listener, (struct sockaddr *)&bound, &(socklen_t){sizeof bound});
    address_announce(stderr, &bound, main_worker->target->id);
    server.has_thread = VEC_PUSH(&server.polls, (struct pollfd){.fd = server.waker, .events = POLLIN}) &&
                        VEC_PUSH(&server.polls, (struct pollfd){.fd = server.listener, .events = POLLIN}) &&
                        thread_start(&server.thread, "mf-inspector", serve);
    return server.has_thread;
}

void inspector_server_stop(void) {
    if (!server.has_thread) return;
    server.is_stopping = true;
    server_wake();
    thread_join(&server.thread);
}
