/* poller.c: epoll, and the thread that waits on it.
 *
 * An event names only a descriptor, whose watches are then looked up under the lock. So an event for a watch that has
 * been cancelled meanwhile finds nothing, or at worst wakes a newer one early. A descriptor is in the kernel's set
 * exactly while it has a pending watch. */
#include "sched/poller.h"

#include "base/thread.h"
#include "base/vec.h"

#include <errno.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

_Static_assert(POLLIN == EPOLLIN && POLLOUT == EPOLLOUT && POLLERR == EPOLLERR && POLLHUP == EPOLLHUP, "the same bits");

struct Poller {
    Mutex lock; /* guards everything here, and the private fields of every Watch; none is taken under it */
    Cond fired;
    VEC(Watch *) watches; /* by descriptor */
    const Watch *firing;
    int epoll_fd, stop_fd;
    Thread thread;
    bool is_started;
};

/* Tells the kernel what the descriptor's watches now want. Returns 0 or an errno. */
static int update_interest(Poller *poller, int fd, bool was_watched) {
    struct epoll_event interest = {.data.fd = fd};
    for (const Watch *watch = poller->watches.items[fd]; watch; watch = watch->next)
        interest.events |= (uint32_t)watch->events;
    int operation = !was_watched ? EPOLL_CTL_ADD : interest.events ? EPOLL_CTL_MOD : EPOLL_CTL_DEL;
    return epoll_ctl(poller->epoll_fd, operation, fd, &interest) == 0 ? 0 : errno;
}

static void unlink_watch(Poller *poller, Watch *watch) {
    Watch **link = &poller->watches.items[watch->fd];
    while (*link != watch) link = &(*link)->next;
    *link = watch->next;
    watch->events = 0;
}

static bool remove_watch(Poller *poller, Watch *watch) {
    if (watch->events == 0) return false;
    unlink_watch(poller, watch);
    update_interest(poller, watch->fd, true); /* it fails only if a script has closed the descriptor under us */
    return true;
}

/* Fires one watch, and drops the lock meanwhile. The kernel reports the descriptor again if others are ready too. */
static void fire_one(Poller *poller, int fd, short events) {
    Watch *oldest = NULL;
    for (Watch *watch = poller->watches.items[fd]; watch; watch = watch->next) {
        if (events & (watch->events | POLLERR | POLLHUP)) oldest = watch;
    }
    if (!oldest) return;
    remove_watch(poller, oldest);
    poller->firing = oldest;
    mutex_unlock(&poller->lock);
    oldest->ready(oldest, events);
    mutex_lock(&poller->lock);
    poller->firing = NULL;
    cond_broadcast(&poller->fired);
}

static void poller_main(Thread *thread) {
    enum { BATCH_SIZE = 64 };
    Poller *poller = CONTAINER_OF(thread, Poller, thread);
    thread_prefer_latency();
    for (bool is_stopping = false; !is_stopping;) {
        struct epoll_event batch[BATCH_SIZE];
        int count = epoll_wait(poller->epoll_fd, batch, BATCH_SIZE, -1);
        if (count < 0 && errno != EINTR) PANIC("the program has closed the poller's descriptor");
        mutex_lock(&poller->lock);
        for (int i = 0; i < count; i++) {
            if (batch[i].data.fd == poller->stop_fd)
                is_stopping = true;
            else
                fire_one(poller, batch[i].data.fd, (short)batch[i].events);
        }
        mutex_unlock(&poller->lock);
    }
}

static void close_descriptors(const Poller *poller) {
    if (poller->epoll_fd >= 0) close(poller->epoll_fd);
    if (poller->stop_fd >= 0) close(poller->stop_fd);
}

/* Returns 0 or an errno. */
static int ensure_thread(Poller *poller) {
    if (poller->is_started) return 0;
    poller->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
    poller->stop_fd = poller->epoll_fd < 0 ? -1 : eventfd(0, EFD_CLOEXEC);
    struct epoll_event stop = {.events = EPOLLIN, .data.fd = poller->stop_fd};
    int error =
        poller->stop_fd < 0 || epoll_ctl(poller->epoll_fd, EPOLL_CTL_ADD, poller->stop_fd, &stop) != 0 ? errno : 0;
    if (error == 0 && !thread_start(&poller->thread, "mayfly-poller", THREAD_INTERNAL, poller_main)) error = EAGAIN;
    poller->is_started = error == 0;
    if (error != 0) close_descriptors(poller);
    return error;
}

static int add_watch(Poller *poller, Watch *watch, int fd, short events) {
    if (fd < 0) return EBADF;
    if ((size_t)fd >= poller->watches.count) {
        size_t added = (size_t)fd + 1 - poller->watches.count;
        if (!VEC_RESERVE(&poller->watches, added)) return ENOMEM;
        memset(poller->watches.items + poller->watches.count, 0, added * sizeof(Watch *));
        poller->watches.count += added;
    }
    watch->fd = fd;
    watch->events = events;
    watch->next = poller->watches.items[fd];
    poller->watches.items[fd] = watch;
    int error = update_interest(poller, fd, watch->next != NULL);
    if (error != 0) unlink_watch(poller, watch);
    return error;
}

int watch_start(Poller *poller, Watch *watch, int fd, short events) {
    ASSERT(events != 0);
    mutex_lock(&poller->lock);
    int error = ensure_thread(poller);
    bool is_unchanged = watch->events == events && watch->fd == fd;
    if (error == 0 && !is_unchanged) {
        remove_watch(poller, watch);
        error = add_watch(poller, watch, fd, events);
    }
    mutex_unlock(&poller->lock);
    return error;
}

bool watch_cancel(Poller *poller, Watch *watch) {
    mutex_lock(&poller->lock);
    bool was_pending = remove_watch(poller, watch);
    while (poller->firing == watch && !pthread_equal(poller->thread.handle, pthread_self())) {
        cond_wait(&poller->fired, &poller->lock);
        was_pending |= remove_watch(poller, watch); /* it may have started itself again */
    }
    mutex_unlock(&poller->lock);
    return was_pending;
}

Poller *poller_new(void) { return MEM_NEW(Poller); }

void poller_free(Poller *poller) {
    if (poller->is_started) {
        if (eventfd_write(poller->stop_fd, 1) != 0) PANIC("the program has closed the poller's descriptor");
        thread_join(&poller->thread);
        close_descriptors(poller);
    }
    VEC_FREE(&poller->watches);
    mem_free(poller);
}
