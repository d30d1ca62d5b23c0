/* server.c: the listening socket, and the connections, which the poller's thread serves without blocking. */
#include "node/inspector/internal.h"

#include "base/clock.h"
#include "base/memory.h"
#include "node/inspector/address.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum { MAX_CONNECTIONS = 4096 };
#define HTTP_PATIENCE (10 * NS_PER_SECOND)
#define TICK (500 * NS_PER_MS)

typedef struct Connection {
    Watch watch;
    Link link;
    int fd;
    Exchange *exchange; /* it is one of these two */
    WebSocket *socket;
    uint64_t deadline; /* for the exchange */
} Connection;

static struct {
    bool is_listening, is_serving; /* constant once a worker has started, like the descriptors */
    int listener, waker;
    atomic_bool is_stopping;
    Event stopped;
    Timer tick; /* pending while there is a deadline to look at, or the listener is resting */

    /* The poller's thread's alone. */
    Watch listener_watch, waker_watch;
    Link connections;
    size_t connection_count;
} server;

static Poller *poller(void) { return sched_poller(node_process.runtime->sched); }

bool server_is_listening(void) { return server.is_listening; }

/* It fails only if the counter is full, and then the server has been woken. */
void server_wake(void) { eventfd_write(server.waker, 1); }

static void tick_fired(UNUSED Timer *timer) { server_wake(); }

static void wake_soon(void) {
    timer_start(sched_timers(node_process.runtime->sched), &server.tick, clock_monotonic() + TICK);
}

/* ---- Connections ---- */

static void drop_connection(Connection *connection) {
    watch_cancel(poller(), &connection->watch);
    if (connection->exchange) exchange_free(connection->exchange);
    if (connection->socket) websocket_free(connection->socket);
    close(connection->fd);
    list_remove(&connection->link);
    server.connection_count--;
    mem_free(connection);
}

/* Returns the events to wait for, or 0 once it is over. */
static short advance(Connection *connection, short events) {
    if (connection->exchange) {
        short wanted = exchange_advance(connection->exchange, &connection->socket);
        if (!connection->socket) return wanted;
        exchange_free(connection->exchange);
        connection->exchange = NULL;
    }
    return websocket_advance(connection->socket, events & ~POLLOUT);
}

static void connection_ready(Watch *watch, short events) {
    Connection *connection = CONTAINER_OF(watch, Connection, watch);
    short wanted = advance(connection, events);
    if (!wanted || watch_start(poller(), watch, connection->fd, wanted) != 0) drop_connection(connection);
}

/* Returns false if it is no use trying again at once, for want of descriptors or memory. */
static bool accept_connection(void) {
    if (server.connection_count == MAX_CONNECTIONS) return false;
    int fd = accept4(server.listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (fd < 0) return errno == EAGAIN || errno == ECONNABORTED;
    Connection *connection = MEM_NEW(Connection);
    if (!connection) return FAIL(false, close(fd));
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)); /* without it, replies are only slower */
    *connection = (Connection){.watch.ready = connection_ready,
                               .fd = fd,
                               .exchange = exchange_new(fd),
                               .deadline = clock_monotonic() + HTTP_PATIENCE};
    list_push_back(&server.connections, &connection->link);
    server.connection_count++;
    if (!connection->exchange || watch_start(poller(), &connection->watch, fd, POLLIN) != 0)
        return FAIL(false, drop_connection(connection));
    wake_soon();
    return true;
}

static void listener_ready(Watch *watch, UNUSED short events) {
    if (!accept_connection() || watch_start(poller(), watch, server.listener, POLLIN) != 0) wake_soon();
}

/* A worker has something to send, a tick has passed, or the server is to stop. */
static void waker_ready(Watch *watch, UNUSED short events) {
    eventfd_read(server.waker, &(eventfd_t){0}); /* it fails only if there is nothing to take */
    bool is_last = server.is_stopping, needs_tick = false;
    LIST_FOR_EACH (link, &server.connections) {
        Connection *connection = CONTAINER_OF(link, Connection, link);
        if (connection->socket)
            connection_ready(&connection->watch, 0);
        else if (clock_monotonic() > connection->deadline)
            drop_connection(connection);
        else
            needs_tick = true;
    }
    if (!is_last && watch_start(poller(), watch, server.waker, POLLIN) == 0) {
        if (watch_start(poller(), &server.listener_watch, server.listener, POLLIN) != 0 || needs_tick) wake_soon();
        return;
    }
    watch_cancel(poller(), &server.listener_watch);
    LIST_FOR_EACH (link, &server.connections) drop_connection(CONTAINER_OF(link, Connection, link));
    event_set(&server.stopped);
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
    if (getsockname(server.listener, (struct sockaddr *)&bound, &(socklen_t){sizeof bound}) != 0) return false;
    address_announce(stderr, &bound, main_worker->target->id);
    list_init(&server.connections);
    server.tick.fire = tick_fired;
    server.listener_watch.ready = listener_ready;
    server.waker_watch.ready = waker_ready;
    server_wake(); /* so that it begins to listen */
    server.is_serving = timers_start_thread(sched_timers(node_process.runtime->sched)) &&
                        watch_start(poller(), &server.waker_watch, server.waker, POLLIN) == 0;
    return server.is_serving;
}

void inspector_server_stop(void) {
    if (!server.is_serving) return;
    server.is_stopping = true;
    server_wake();
    event_wait(&server.stopped, NO_DEADLINE, false);
}
