/* lanes.c: the listening sockets, and the tasks that serve connections.
 *
 * Each lane has an epoll set of its own, in which a socket stays, edge-triggered, for its whole life. The runtime's
 * poller watches only that set. So a request costs no call of epoll_ctl(), and under load one wake-up serves a batch.
 * A lane does one batch in a turn, and then lets the workers that it has woken run. While all carriers are busy, it
 * looks again between their turns, and needs no wake-up at all. The first lane also accepts. */
#include "node/http/connection.h"

#include "base/clock.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    BATCH_SIZE = 128,
    EMPTY_TURNS = 8, /* after so many in a row, it leaves the watching to the poller */
    MAX_LISTENERS = 2,
    RESERVED_DESCRIPTORS = 1024, /* for files and fetch(); at most a quarter of the limit */
    EVICTION_TRIES = 64,
    /* Left alone, the kernel would take megabytes for a slow reader, and hide its progress for minutes. */
    UNSENT_IN_KERNEL = 128 << 10,
};
#define TICK (250 * NS_PER_MS)
/* A proxy may be about to reuse an idle connection. In a drain it has this long to do so, and be told to close it. */
#define DRAIN_GRACE (500 * NS_PER_MS)

struct Lane {
    Task task;
    Safepoint safepoint; /* never polled: a turn is short */
    Watch watch;
    Timer tick;
    int epoll_fd;
    atomic_size_t busy_count;

    Mutex lock;
    Connection *kicked; /* newest first */

    /* The task's alone. */
    Link connections; /* each retained */
    uint64_t tick_at; /* 0 if none is pending */
    unsigned empty_turns;
};

/* The first lane's, once it is counted. */
typedef struct Listener {
    const Service *service;
    int fd; /* -1 once it is closed */
} Listener;

ServerOptions server_options;

static struct {
    Sched *sched;
    Lane *lanes;
    unsigned lane_count, next_lane;
    Listener listeners[MAX_LISTENERS];
    atomic_uint listener_count;
    atomic_bool may_have_backlog; /* epoll reports only that more have come */
    _Atomic(uint64_t) drain_began_at;
    atomic_bool has_closed_listener, is_cut_off;
    size_t spare_count;        /* connections that may be accepted beyond the limit, before room has been made */
    atomic_size_t total, open; /* the second is as in ServerCounts */
    _Atomic(uint64_t) accepted, refused;
} server;

bool server_is_draining(void) { return atomic_load_explicit(&server.drain_began_at, memory_order_relaxed) != 0; }

ServerCounts server_counts(void) {
    ServerCounts counts = {.open = server.open, .accepted = server.accepted, .refused = server.refused};
    for (unsigned i = 0; i < server.lane_count; i++) counts.busy += server.lanes[i].busy_count;
    return counts;
}

void server_count_refusal(const Connection *connection) { server.refused += !connection->service->outlasts_drain; }

/* ---- A lane's connections ---- */

void lane_kick(Connection *connection) {
    Lane *lane = connection->lane;
    if (atomic_exchange(&connection->is_kicked, true)) return;
    connection->references++;
    mutex_lock(&lane->lock);
    connection->next_kicked = lane->kicked;
    lane->kicked = connection;
    mutex_unlock(&lane->lock);
    task_wake(&lane->task);
}

void lane_count_busy(Connection *connection, bool is_busy) {
    if (connection->is_busy == is_busy || connection->service->outlasts_drain) return;
    connection->is_busy = is_busy;
    atomic_fetch_add_explicit(&connection->lane->busy_count, is_busy ? 1 : (size_t)-1, memory_order_relaxed);
}

void lane_note_request(Connection *connection) {
    list_remove(&connection->link);
    list_push_back(&connection->lane->connections, &connection->link);
}

void lane_forget(Connection *connection) {
    /* Closing it would not do that while a child that the process has forked still shares it. */
    epoll_ctl(connection->lane->epoll_fd, EPOLL_CTL_DEL, connection->fd, NULL);
    list_remove(&connection->link);
    server.total--;
    server.open -= !connection->service->outlasts_drain;
}

static void advance(Connection *connection, uint32_t events, char *scratch) {
    if (!connection_advance(connection, events, scratch)) connection_release(connection);
}

/* Closes the connection that has gone longest without a request, which may be the newest. */
static void make_room(Lane *lane, Connection *newest, char *scratch) {
    for (unsigned i = 0; i < EVICTION_TRIES; i++) {
        Connection *oldest = CONTAINER_OF(lane->connections.next, Connection, link);
        if (oldest != newest && connection_evict(oldest)) {
            advance(oldest, 0, scratch);
            return;
        }
        lane_note_request(oldest);
    }
    mutex_lock(&newest->lock);
    connection_refuse(newest, HTTP_STATUS_SERVICE_UNAVAILABLE);
    mutex_unlock(&newest->lock);
}

/* Returns the events with which to advance it. */
static uint32_t adopt(Lane *lane, Connection *connection, char *scratch) {
    struct epoll_event interest = {.events = EPOLLIN | EPOLLOUT | EPOLLRDHUP | EPOLLET, .data.ptr = connection};
    connection->is_adopted = true;
    list_push_back(&lane->connections, &connection->link);
    if (epoll_ctl(lane->epoll_fd, EPOLL_CTL_ADD, connection->fd, &interest) != 0) return EPOLLERR;
    if (server.total > server_options.connections) make_room(lane, connection, scratch);
    return 0;
}

static void serve_kicked(Lane *lane, char *scratch) {
    mutex_lock(&lane->lock);
    Connection *newest = lane->kicked, *oldest = NULL;
    lane->kicked = NULL;
    mutex_unlock(&lane->lock);
    for (Connection *older; newest; newest = older) {
        older = newest->next_kicked;
        newest->next_kicked = oldest;
        oldest = newest;
    }
    for (Connection *connection; (connection = oldest);) {
        oldest = connection->next_kicked;
        connection->is_kicked = false;
        uint32_t events = connection->is_adopted ? 0 : adopt(lane, connection, scratch);
        if (!list_is_empty(&connection->link)) advance(connection, events, scratch);
        connection_release(connection);
    }
}

static void check_deadlines(Lane *lane, uint64_t now) {
    bool ends_idle = server_is_draining() && now > server.drain_began_at + DRAIN_GRACE;
    LIST_FOR_EACH (link, &lane->connections) {
        Connection *connection = CONTAINER_OF(link, Connection, link);
        bool is_late = now >= atomic_load_explicit(&connection->deadline, memory_order_relaxed);
        bool is_drained = ends_idle && !connection->service->outlasts_drain;
        if (is_late) connection_end_if_late(connection, now);
        if (is_drained) connection_end_if_idle(connection);
        if (is_late || is_drained) lane_kick(connection);
    }
}

/* ---- Accepting ---- */

typedef enum { ACCEPTED_ALL, ACCEPTED_SOME, ACCEPTED_UNTIL_FULL } Accepted;

static Accepted accept_some(const Listener *listener) {
    for (unsigned i = 0; i < BATCH_SIZE; i++) {
        /* The other lanes make room only as they adopt what they have been sent. */
        if (server.total >= server_options.connections + server.spare_count) return ACCEPTED_UNTIL_FULL;
        struct sockaddr_storage peer = {0};
        int fd =
            accept4(listener->fd, (struct sockaddr *)&peer, &(socklen_t){sizeof peer}, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (fd < 0 && errno == ECONNABORTED) continue;
        if (fd < 0) return errno == EAGAIN ? ACCEPTED_ALL : ACCEPTED_UNTIL_FULL;
        Lane *lane = &server.lanes[server.next_lane++ % server.lane_count];
        Connection *connection = connection_new(fd, listener->service, lane);
        if (!connection) {
            close(fd);
            return ACCEPTED_UNTIL_FULL;
        }
        connection->is_from_proxy =
            address_is_in((struct sockaddr *)&peer, server_options.proxies.items, server_options.proxies.count);
        server.total++;
        server.open += !listener->service->outlasts_drain;
        server.accepted += !listener->service->outlasts_drain;
        lane_kick(connection);
    }
    return ACCEPTED_SOME;
}

static void serve_listeners(Lane *lane) {
    server.may_have_backlog = false;
    for (unsigned i = 0; i < server.listener_count; i++) {
        Listener *listener = &server.listeners[i];
        if (listener->fd < 0) continue;
        Accepted accepted = accept_some(listener);
        if (accepted != ACCEPTED_ALL) server.may_have_backlog = true;
        if (accepted == ACCEPTED_SOME) task_wake(&lane->task);
        /* Closing it resets whatever is still in its backlog. */
        if (server_is_draining() && !listener->service->outlasts_drain && accepted != ACCEPTED_SOME) {
            close(listener->fd);
            listener->fd = -1;
            server.has_closed_listener = true;
        }
    }
}

/* ---- A lane's turn ---- */

static TaskStep run_lane(Task *task) {
    Lane *lane = CONTAINER_OF(task, Lane, task);
    char scratch[SCRATCH_SIZE];
    struct epoll_event batch[BATCH_SIZE];
    int count = epoll_wait(lane->epoll_fd, batch, BATCH_SIZE, 0);
    for (int i = 0; i < count; i++) {
        if (batch[i].data.ptr)
            advance(batch[i].data.ptr, batch[i].events, scratch);
        else
            server.may_have_backlog = true;
    }
    bool is_first = lane == server.lanes;
    if (is_first && (server.may_have_backlog || server_is_draining())) serve_listeners(lane);
    uint64_t now = clock_monotonic();
    if (lane->tick_at != 0 && now >= lane->tick_at) {
        lane->tick_at = 0;
        check_deadlines(lane, now);
    }
    if (server.is_cut_off) check_deadlines(lane, NO_DEADLINE - 1); /* as if every deadline had passed */
    serve_kicked(lane, scratch);
    lane->empty_turns = count > 0 ? 0 : MIN(lane->empty_turns + 1, (unsigned)EMPTY_TURNS);
    bool looks_again = lane->empty_turns < EMPTY_TURNS && task_run_again_soon(task);
    bool is_watched = looks_again || watch_start(sched_poller(server.sched), &lane->watch, lane->epoll_fd, POLLIN) == 0;
    bool needs_tick = !list_is_empty(&lane->connections) || (is_first && server.may_have_backlog) || !is_watched;
    if (needs_tick && lane->tick_at == 0)
        timer_start(sched_timers(server.sched), &lane->tick, lane->tick_at = now + TICK);
    return TASK_IDLE;
}

static void lane_ready(Watch *watch, UNUSED short events) { task_wake(&CONTAINER_OF(watch, Lane, watch)->task); }
static void tick_fired(Timer *timer) { task_wake(&CONTAINER_OF(timer, Lane, tick)->task); }

/* A lane never ends by itself, so it was refused a stack. It had kept none, and can start afresh. */
static void restart_lane(Task *task) {
    task->stack_failure = STACK_FAILURE_NONE;
    if (!task_start(task)) UNREACHABLE(); /* this thread is a carrier */
}

/* ---- The server ---- */

int server_open(Sched *sched, const ServerOptions *options) {
    static const TaskClient client = {.run = run_lane, .finished = restart_lane};
    struct rlimit descriptors;
    if (getrlimit(RLIMIT_NOFILE, &descriptors) != 0) return errno;
    size_t reserved = MIN(descriptors.rlim_cur / 4, (size_t)RESERVED_DESCRIPTORS);
    server_options = *options;
    server_options.connections = MIN(options->connections, descriptors.rlim_cur - reserved);
    server.spare_count = reserved / 4;
    server.sched = sched;
    /* A lane could not otherwise count on its tick. */
    if (!timers_start_thread(sched_timers(sched))) return EAGAIN;
    server.lane_count = sched_carrier_count(sched);
    if (!(server.lanes = mem_alloc_zeroed(server.lane_count * sizeof(Lane)))) return ENOMEM;
    for (Lane *lane = server.lanes; lane < server.lanes + server.lane_count; lane++) {
        if ((lane->epoll_fd = epoll_create1(EPOLL_CLOEXEC)) < 0) return errno;
        lane->watch.ready = lane_ready;
        lane->tick.fire = tick_fired;
        list_init(&lane->connections);
        task_init(&lane->task, sched, &lane->safepoint, &client);
        lane->task.serves_all = true;
    }
    for (unsigned i = 0; i < server.lane_count; i++) {
        if (!task_start(&server.lanes[i].task)) return EAGAIN;
    }
    return 0;
}

static bool set_option(int fd, int level, int name, int value) {
    return setsockopt(fd, level, name, &value, sizeof value) == 0;
}

static bool describe_address(int fd, char address[LONGEST_ADDRESS]) {
    struct sockaddr_storage bound = {0};
    socklen_t size = sizeof bound;
    char host[64], port[8];
    if (getsockname(fd, (struct sockaddr *)&bound, &size) != 0 ||
        getnameinfo((struct sockaddr *)&bound, size, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV) != 0)
        return false;
    snprintf(address, LONGEST_ADDRESS, bound.ss_family == AF_INET6 ? "[%s]:%s" : "%s:%s", host, port);
    return true;
}

const char *server_listen(const char *host, uint16_t port, const Service *service, char address[LONGEST_ADDRESS]) {
    enum { BACKLOG = 65535 }; /* the kernel lowers it to net.core.somaxconn */
    ASSERT(server.listener_count < MAX_LISTENERS);
    char port_text[sizeof "65535"];
    snprintf(port_text, sizeof port_text, "%u", port);
    struct addrinfo *found, hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    int error = getaddrinfo(host, port_text, &hints, &found);
    if (error) return gai_strerror(error);
    int fd = socket(found->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    struct epoll_event interest = {.events = EPOLLIN | EPOLLET, .data.ptr = NULL};
    /* Connections inherit these two. Without them they are only slower. */
    set_option(fd, IPPROTO_TCP, TCP_NODELAY, 1);
    set_option(fd, IPPROTO_TCP, TCP_NOTSENT_LOWAT, UNSENT_IN_KERNEL);
    bool is_open = fd >= 0 && set_option(fd, SOL_SOCKET, SO_REUSEADDR, 1) &&
                   bind(fd, found->ai_addr, found->ai_addrlen) == 0 && listen(fd, BACKLOG) == 0 &&
                   describe_address(fd, address) &&
                   epoll_ctl(server.lanes->epoll_fd, EPOLL_CTL_ADD, fd, &interest) == 0;
    const char *problem = is_open ? NULL : strerror(errno);
    freeaddrinfo(found);
    if (!is_open && fd >= 0) close(fd);
    if (!is_open) return problem;
    server.listeners[server.listener_count] = (Listener){.service = service, .fd = fd};
    server.listener_count++;
    server.may_have_backlog = true; /* the lane may have had its event before it was counted */
    task_wake(&server.lanes->task);
    return NULL;
}

void server_drain(void) {
    uint64_t never = 0;
    atomic_compare_exchange_strong(&server.drain_began_at, &never, clock_monotonic());
    task_wake(&server.lanes->task);
}

void server_cut_off(void) {
    ASSERT(server_is_draining());
    server.is_cut_off = true;
    for (unsigned i = 0; i < server.lane_count; i++) task_wake(&server.lanes[i].task);
}

bool server_is_drained(void) { return server.has_closed_listener && server.open == 0; }
