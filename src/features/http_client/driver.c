/* driver.c: libcurl's multi handles, on the poller. */
#include "base/clock.h"
#include "base/fork.h"
#include "features/http_client/internal.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/timerfd.h>
#include <unistd.h>

enum { MOST_DRIVERS = 32, MOST_IDLE_CONNECTIONS = 64 };

struct Driver {
    Driver *next;
    size_t client_count; /* these two under the lock of `drivers` */
    Poller *poller;
    bool multiplexes;
    int timer_fd;
    Watch timer_watch;

    Mutex lock; /* guards the rest */
    CURLM *multi;
    uint64_t deadline, armed_deadline; /* 0 for none */
};

static struct {
    Mutex lock;
    Driver *first;
} drivers;
ZEROED_AFTER_FORK(drivers)

typedef struct Socket {
    Watch watch;
    HttpClient *client;
    Link link;    /* on its list of ready ones, under its lock, as is `events` */
    short events; /* that have come */
    short wanted;
    int fd;
    /* libcurl 7.88 closes a socket that is still connecting without calling back, and only then has it unwatched. Its
     * number may be another worker's by that time, so the poller is given a duplicate meanwhile. */
    bool is_connecting;
    int duplicate; /* -1 if none could be made */
} Socket;

/* ---- Sockets ---- */

static void socket_ready(Watch *watch, short events) {
    Socket *socket = CONTAINER_OF(watch, Socket, watch);
    HttpClient *client = socket->client;
    mutex_lock(&client->lock);
    socket->events = events;
    if (list_is_empty(&socket->link)) list_push_back(&client->ready_sockets, &socket->link);
    mutex_unlock(&client->lock);
    client_notify(client);
}

/* One that cannot be watched is reported as broken. */
static void socket_watch(const Driver *driver, Socket *socket) {
    int fd = socket->is_connecting && socket->duplicate >= 0 ? socket->duplicate : socket->fd;
    if (watch_start(driver->poller, &socket->watch, fd, socket->wanted) != 0) socket_ready(&socket->watch, POLLERR);
}

static void socket_unwatch(const Driver *driver, Socket *socket) {
    watch_cancel(driver->poller, &socket->watch);
    if (socket->is_connecting && socket->duplicate >= 0) close(socket->duplicate);
    socket->is_connecting = false;
}

static void socket_free(const Driver *driver, Socket *socket) {
    if (socket->is_connecting) client_forget_socket(socket->client, socket->fd);
    socket_unwatch(driver, socket);
    mutex_lock(&socket->client->lock);
    list_remove(&socket->link);
    mutex_unlock(&socket->client->lock);
    mem_free(socket);
}

/* Returning an error would fail every client's transfers. */
static int on_socket(CURL *easy, curl_socket_t fd, int what, void *data, void *assigned) {
    Driver *driver = data;
    Socket *socket = assigned;
    Exchange *exchange = NULL;
    curl.easy_getinfo(easy, CURLINFO_PRIVATE, &exchange);
    if (what == CURL_POLL_REMOVE) {
        if (exchange && socket && socket->is_connecting) transfer_note_attempt(exchange);
        if (socket) socket_free(driver, socket);
        return 0;
    }
    if (!socket) {
        socket = exchange ? MEM_NEW(Socket) : NULL;
        if (!socket) {
            if (exchange) exchange_lacks_memory(exchange);
            return 0;
        }
        *socket = (Socket){.watch.ready = socket_ready, .client = exchange->client, .fd = fd};
        socket->is_connecting = what == CURL_POLL_OUT;
        if (socket->is_connecting) socket->duplicate = fcntl(fd, F_DUPFD_CLOEXEC, 0);
        list_init(&socket->link);
        curl.multi_assign(driver->multi, fd, socket);
    }
    if (socket->is_connecting && what != CURL_POLL_OUT) socket_unwatch(driver, socket);
    socket->wanted = (short)((what & CURL_POLL_IN ? POLLIN : 0) | (what & CURL_POLL_OUT ? POLLOUT : 0));
    if (socket->wanted) socket_watch(driver, socket);
    return 0;
}

bool driver_serve_socket(Driver *driver, HttpClient *client) {
    mutex_lock(&client->lock);
    Link *link = list_pop_front(&client->ready_sockets);
    Socket *socket = link ? CONTAINER_OF(link, Socket, link) : NULL;
    int events = socket ? socket->events : 0;
    mutex_unlock(&client->lock);
    if (!socket) return false;
    int fd = socket->fd, running;
    /* A watch fires once. It is started before the action, which may free the socket. */
    if (socket->wanted && !(events & POLLERR)) socket_watch(driver, socket);
    curl.multi_socket_action(driver->multi, fd,
                             (events & (POLLIN | POLLHUP | POLLERR) ? CURL_CSELECT_IN : 0) |
                                 (events & (POLLOUT | POLLERR) ? CURL_CSELECT_OUT : 0),
                             &running);
    return true;
}

/* ---- Timeouts ---- */

static int on_timer(UNUSED CURLM *multi, long ms, void *driver) {
    ((Driver *)driver)->deadline = ms < 0 ? 0 : clock_monotonic() + (uint64_t)ms * NS_PER_MS;
    return 0;
}

static void timer_ready(Watch *watch, UNUSED short events) {
    Driver *driver = CONTAINER_OF(watch, Driver, timer_watch);
    driver_lock(driver);
    uint64_t count;
    if (read(driver->timer_fd, &count, sizeof count) > 0) driver->armed_deadline = 0;
    driver_unlock(driver);
    /* It was started once, so the poller has room for it. */
    if (watch_start(driver->poller, watch, driver->timer_fd, POLLIN) != 0) return;
}

CURLM *driver_lock(Driver *driver) {
    mutex_lock(&driver->lock);
    return driver->multi;
}

static void finish_complete(Driver *driver) {
    int count;
    for (const CURLMsg *message; (message = curl.multi_info_read(driver->multi, &count));) {
        Exchange *exchange;
        curl.easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &exchange);
        transfer_complete(exchange, message->data.result);
    }
}

void driver_unlock(Driver *driver) {
    enum { MOST_ROUNDS = 16 };
    int count;
    for (int i = 0; i < MOST_ROUNDS && driver->deadline && driver->deadline <= clock_monotonic(); i++) {
        driver->deadline = 0;
        curl.multi_socket_action(driver->multi, CURL_SOCKET_TIMEOUT, 0, &count);
        /* The callback is not called if the next timeout is the same one, which was not quite due. */
        long ms;
        if (!driver->deadline && curl.multi_timeout(driver->multi, &ms) == CURLM_OK)
            on_timer(NULL, ms == 0 ? 1 : ms, driver);
    }
    finish_complete(driver);
    if (driver->deadline && (!driver->armed_deadline || driver->deadline < driver->armed_deadline)) {
        driver->armed_deadline = driver->deadline;
        struct itimerspec when = {
            .it_value = {(time_t)(driver->deadline / NS_PER_SECOND), (long)(driver->deadline % NS_PER_SECOND)}};
        timerfd_settime(driver->timer_fd, TFD_TIMER_ABSTIME, &when, NULL);
    }
    mutex_unlock(&driver->lock);
}

/* ---- Sharing them out ---- */

static void driver_free(Driver *driver) {
    watch_cancel(driver->poller, &driver->timer_watch);
    if (driver->multi) curl.multi_cleanup(driver->multi);
    if (driver->timer_fd >= 0) close(driver->timer_fd);
    mem_free(driver);
}

static Driver *driver_new(Poller *poller, bool multiplexes) {
    Driver *driver = MEM_NEW(Driver);
    if (!driver) return FAIL(NULL, errno = ENOMEM);
    driver->poller = poller;
    driver->multiplexes = multiplexes;
    driver->timer_watch.ready = timer_ready;
    driver->timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
    int error = driver->timer_fd < 0 ? errno
                : !(driver->multi = curl.multi_init())
                    ? ENOMEM
                    : watch_start(poller, &driver->timer_watch, driver->timer_fd, POLLIN);
    if (error) {
        driver_free(driver);
        return FAIL(NULL, errno = error);
    }
    curl.multi_setopt(driver->multi, CURLMOPT_SOCKETFUNCTION, on_socket);
    curl.multi_setopt(driver->multi, CURLMOPT_SOCKETDATA, driver);
    curl.multi_setopt(driver->multi, CURLMOPT_TIMERFUNCTION, on_timer);
    curl.multi_setopt(driver->multi, CURLMOPT_TIMERDATA, driver);
    curl.multi_setopt(driver->multi, CURLMOPT_MAXCONNECTS, (long)MOST_IDLE_CONNECTIONS);
    curl.multi_setopt(driver->multi, CURLMOPT_PIPELINING, multiplexes ? CURLPIPE_MULTIPLEX : CURLPIPE_NOTHING);
    return driver;
}

Driver *driver_join(Poller *poller, bool multiplexes) {
    mutex_lock(&drivers.lock);
    Driver *chosen = NULL;
    size_t count = 0;
    for (Driver *driver = drivers.first; driver; driver = driver->next) {
        if (driver->poller != poller || driver->multiplexes != multiplexes) continue;
        count++;
        if (!chosen || driver->client_count < chosen->client_count) chosen = driver;
    }
    Driver *fresh = count < MOST_DRIVERS ? driver_new(poller, multiplexes) : NULL;
    if (fresh) {
        fresh->next = drivers.first;
        drivers.first = chosen = fresh;
    }
    if (chosen) chosen->client_count++;
    mutex_unlock(&drivers.lock);
    return chosen;
}

void driver_leave(Driver *driver) {
    mutex_lock(&drivers.lock);
    bool is_last = --driver->client_count == 0;
    Driver **place = &drivers.first;
    while (*place != driver) place = &(*place)->next;
    if (is_last) *place = driver->next;
    mutex_unlock(&drivers.lock);
    if (is_last) driver_free(driver);
}
