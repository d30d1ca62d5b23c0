/* file_watch.c: an inotify instance with no thread: whoever wants to know reads its queue.
 *
 * A path is watched the way that the kernel resolves it: each directory on the way, for the one name that is looked up
 * in it, and through each symbolic link. The file itself is watched too, as it may be written under another name.
 *
 * No stale epoch: the queue is read and the epoch is ended under one lock, so whoever finds the queue empty also finds
 * the epoch that follows from it. Watches are removed before the epoch ends, so no later epoch relies on them. */
#include "node/modules/file_watch.h"

#include "base/thread.h"
#include "base/vec.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

enum {
    MAX_WATCHES = 4096,      /* the user's other processes draw on the same allowance */
    MAX_LINKS = 40,          /* as in the kernel */
    INTEREST_BITS = 1 << 18, /* a name that collides costs only a needless check */
    READS_PER_CATCH_UP = 16, /* so that a flood of reports cannot hold a carrier */
};
#define SELF_EVENTS (IN_ATTRIB | IN_DELETE_SELF | IN_MOVE_SELF)
#define DIRECTORY_EVENTS (SELF_EVENTS | IN_CREATE | IN_DELETE | IN_MOVED_FROM | IN_MOVED_TO | IN_ONLYDIR)
#define FILE_EVENTS (SELF_EVENTS | IN_MODIFY | IN_CLOSE_WRITE)

typedef enum { WATCHER_UNSTARTED, WATCHER_RUNNING, WATCHER_UNAVAILABLE } WatcherState;

static struct {
    Mutex lock; /* guards every write; never held across a call that looks up a script's path */
    _Atomic(WatcherState) state;
    _Atomic(uint64_t) epoch;
    int reports, mounts, sources; /* the last is an epoll of the others; constant once it is running */
    VEC(int) watches;
    uint8_t interests[INTEREST_BITS / CHAR_BIT]; /* by a hash of a watch and a name, which is "" for the thing itself */
} watcher;

static uint32_t interest_bit(int watch, const char *name) {
    uint32_t hash = (uint32_t)watch * 2654435761U;
    for (; *name; name++) hash = (hash ^ (uint8_t)*name) * 16777619U;
    return (hash ^ hash >> 15) % INTEREST_BITS;
}

static bool has_interest(int watch, const char *name) {
    uint32_t bit = interest_bit(watch, name);
    return watcher.interests[bit / CHAR_BIT] & 1U << bit % CHAR_BIT;
}

static void add_interest(int watch, const char *name) {
    uint32_t bit = interest_bit(watch, name);
    watcher.interests[bit / CHAR_BIT] |= 1U << bit % CHAR_BIT;
}

/* ---- Epochs ---- */

uint64_t file_watch_epoch(void) { return atomic_load(&watcher.epoch); }

static void end_epoch(void) {
    /* This fails, harmlessly, for a watch whose file has gone. */
    for (size_t i = 0; i < watcher.watches.count; i++)
        (void)inotify_rm_watch(watcher.reports, watcher.watches.items[i]);
    watcher.watches.count = 0;
    memset(watcher.interests, 0, sizeof watcher.interests);
    atomic_fetch_add(&watcher.epoch, 1);
}

typedef enum { NEWS_NONE, NEWS_CHANGE, NEWS_BROKEN } News;

static News read_reports(void) {
    _Alignas(struct inotify_event) char buffer[4096];
    News news = NEWS_NONE;
    for (unsigned i = 0; i < READS_PER_CATCH_UP; i++) {
        ssize_t size = read(watcher.reports, buffer, sizeof buffer);
        if (size < 0 && errno == EAGAIN) return news;
        if (size <= 0) return NEWS_BROKEN;
        for (const char *at = buffer; at < buffer + size;) {
            const struct inotify_event *event = (const struct inotify_event *)at;
            if ((event->mask & IN_Q_OVERFLOW) || has_interest(event->wd, event->len != 0 ? event->name : ""))
                news = NEWS_CHANGE;
            at += sizeof *event + event->len;
        }
    }
    return NEWS_CHANGE; /* for all we know */
}

/* With nothing to report, epoll looks at one list, where poll() would ask each source, at several times the cost. */
static News gather_news(void) {
    struct epoll_event events[2];
    int count = epoll_wait(watcher.sources, events, COUNT_OF(events), 0);
    if (count < 0) return errno == EINTR ? NEWS_CHANGE : NEWS_BROKEN;
    News news = NEWS_NONE;
    for (int i = 0; i < count && news != NEWS_BROKEN; i++) {
        News latest = events[i].data.fd == watcher.reports ? read_reports() : NEWS_CHANGE;
        if (latest != NEWS_NONE) news = latest;
    }
    return news;
}

void file_watch_catch_up(void) {
    if (atomic_load(&watcher.state) != WATCHER_RUNNING) return;
    mutex_lock(&watcher.lock);
    News news = atomic_load(&watcher.state) == WATCHER_RUNNING ? gather_news() : NEWS_NONE;
    if (news == NEWS_CHANGE) end_epoch();
    if (news == NEWS_BROKEN) { /* a script has closed our descriptors, whose numbers are no longer ours to use */
        atomic_store(&watcher.epoch, NO_EPOCH);
        atomic_store(&watcher.state, WATCHER_UNAVAILABLE);
    }
    mutex_unlock(&watcher.lock);
}

static bool add_source(int fd, uint32_t events) {
    return fd >= 0 && epoll_ctl(watcher.sources, EPOLL_CTL_ADD, fd, &(struct epoll_event){events, {.fd = fd}}) == 0;
}

static WatcherState start(void) {
    watcher.sources = epoll_create1(EPOLL_CLOEXEC);
    watcher.reports = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    watcher.mounts = open("/proc/self/mounts", O_RDONLY | O_CLOEXEC);
    if (add_source(watcher.reports, EPOLLIN) && add_source(watcher.mounts, EPOLLPRI)) {
        atomic_store(&watcher.epoch, NO_EPOCH + 1);
        return WATCHER_RUNNING;
    }
    const int opened[] = {watcher.sources, watcher.reports, watcher.mounts};
    for (size_t i = 0; i < COUNT_OF(opened); i++) {
        if (opened[i] >= 0) close(opened[i]);
    }
    return WATCHER_UNAVAILABLE;
}

uint64_t file_watch_begin(void) {
    mutex_lock(&watcher.lock);
    if (atomic_load(&watcher.state) == WATCHER_UNSTARTED) atomic_store(&watcher.state, start());
    mutex_unlock(&watcher.lock);
    return file_watch_epoch();
}

/* ---- Adding paths ---- */

/* Whether every change goes through this kernel, as it does not on a network or FUSE file system, or in /proc. */
static bool is_on_local_storage(const char *path) {
    enum { ZFS_MAGIC = 0x2FC12FC1 };
    static const uint32_t local_types[] = {EXT4_SUPER_MAGIC,      XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC, F2FS_SUPER_MAGIC,
                                           OVERLAYFS_SUPER_MAGIC, TMPFS_MAGIC,     RAMFS_MAGIC,       SQUASHFS_MAGIC,
                                           EROFS_SUPER_MAGIC_V1,  ZFS_MAGIC};
    struct statfs system;
    if (statfs(path, &system) != 0) return false;
    for (size_t i = 0; i < COUNT_OF(local_types); i++) {
        if ((uint32_t)system.f_type == local_types[i]) return true;
    }
    return false;
}

/* Called with the lock held. Most are asked for again and again, as every path starts at the root. */
static bool remember_watch(int watch) {
    if (atomic_load(&watcher.state) != WATCHER_RUNNING) return false;
    for (size_t i = 0; i < watcher.watches.count; i++) {
        if (watcher.watches.items[i] == watch) return true;
    }
    if (watcher.watches.count < MAX_WATCHES && VEC_PUSH(&watcher.watches, watch)) return true;
    (void)inotify_rm_watch(watcher.reports, watch);
    end_epoch();
    return false;
}

/* Watches `path` itself, and `name` in it. */
static bool watch(const char *path, uint32_t events, const char *name) {
    if (!is_on_local_storage(path)) return false;
    int id = inotify_add_watch(watcher.reports, path, events | IN_DONT_FOLLOW | IN_MASK_ADD);
    if (id < 0) return false;
    mutex_lock(&watcher.lock);
    bool is_watched = remember_watch(id);
    if (is_watched) {
        add_interest(id, "");
        add_interest(id, name);
    }
    mutex_unlock(&watcher.lock);
    return is_watched;
}

/* A path that is being resolved. */
typedef struct Walk {
    char done[PATH_MAX]; /* a real path, which is empty for the root */
    size_t done_size;
    unsigned links_left;
} Walk;

typedef enum { STEP_GOES_ON, STEP_ENDS, STEP_UNWATCHABLE } Step;

static Step walk_path(Walk *walk, const char *path);

static void walk_up(Walk *walk) {
    while (walk->done_size > 0 && walk->done[--walk->done_size] != '/') {
    }
    walk->done[walk->done_size] = '\0';
}

static Step walk_link(Walk *walk) {
    if (walk->links_left-- == 0) return STEP_UNWATCHABLE;
    char *target = mem_alloc(PATH_MAX); /* a helper thread's stack is small */
    ssize_t size = target ? readlink(walk->done, target, PATH_MAX - 1) : -1;
    Step step = STEP_UNWATCHABLE;
    if (size > 0) {
        target[size] = '\0';
        walk_up(walk);
        step = walk_path(walk, target);
    }
    mem_free(target);
    return step;
}

static Step walk_name(Walk *walk, const char *name) {
    if (strcmp(name, "..") == 0) walk_up(walk);
    if (strcmp(name, "..") == 0 || strcmp(name, ".") == 0) return STEP_GOES_ON;
    if (!watch(walk->done_size == 0 ? "/" : walk->done, DIRECTORY_EVENTS, name)) return STEP_UNWATCHABLE;
    size_t room = sizeof walk->done - walk->done_size;
    size_t added = (size_t)snprintf(walk->done + walk->done_size, room, "/%s", name);
    if (added >= room) return STEP_UNWATCHABLE;
    walk->done_size += added;
    struct stat status;
    if (lstat(walk->done, &status) != 0) return errno == ENOENT ? STEP_ENDS : STEP_UNWATCHABLE;
    if (S_ISLNK(status.st_mode)) return walk_link(walk);
    if (S_ISDIR(status.st_mode)) return STEP_GOES_ON;
    return S_ISREG(status.st_mode) && watch(walk->done, FILE_EVENTS, "") ? STEP_ENDS : STEP_UNWATCHABLE;
}

static Step walk_path(Walk *walk, const char *path) {
    if (path[0] == '/') walk->done[walk->done_size = 0] = '\0';
    Step step = STEP_GOES_ON;
    for (path += strspn(path, "/"); *path && step == STEP_GOES_ON; path += strspn(path, "/")) {
        char name[NAME_MAX + 1] = {0};
        size_t size = strcspn(path, "/");
        if (size > NAME_MAX) return STEP_UNWATCHABLE;
        memcpy(name, path, size);
        path += size;
        step = walk_name(walk, name);
    }
    return step;
}

bool file_watch_add(const char *path) {
    Walk walk = {.links_left = MAX_LINKS};
    return path[0] == '/' && walk_path(&walk, path) != STEP_UNWATCHABLE;
}
