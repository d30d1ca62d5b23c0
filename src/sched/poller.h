/* poller.h: callbacks when a descriptor is ready, on one thread that is started when first needed. So waiting for one
 * holds neither a carrier nor a helper. Any thread may call these. */
#pragma once

#include "base/list.h"

#include <poll.h>

typedef struct Poller Poller;

/* Embed it, zeroed, and set `ready`. */
typedef struct Watch {
    /* Runs on the poller's thread with no lock held, once for each watch_start(), and must not block. `events` are
     * poll()'s, and may be out of date. It may start, cancel or free any watch. */
    void (*ready)(struct Watch *watch, short events);
    struct Watch *next; /* at the same descriptor */
    int fd;
    short events; /* 0 unless it is pending */
} Watch;

/* Starts or changes a watch for POLLIN, POLLOUT or both; an error or a hang-up always counts. A descriptor may have
 * several, which are cancelled before it is closed. Returns 0 or an errno, such as EPERM for a regular file, which is
 * always ready. */
MUST_USE int watch_start(Poller *poller, Watch *watch, int fd, short events);
/* Returns whether it was pending. Waits if `ready` is running on another thread, so hold no lock that it takes. */
bool watch_cancel(Poller *poller, Watch *watch);

Poller *poller_new(void);
void poller_free(Poller *poller);
