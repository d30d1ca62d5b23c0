/* file_stamp.c: a stamp rests on a file's change time, which no program can set back. */
#include "node/file_stamp.h"

#include "base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* A file system's clock moves in ticks, and a second change within the tick of the first leaves the time as it is. So a
 * stamp is reliable only if the file's last change is at least a tick old. Linux's tick is at most 10 ms. A time with
 * no fraction suggests a file system that keeps whole seconds, or even ones. */
#define FINE_TICK_MS 20
#define COARSE_TICK_MS 2020

static int64_t to_milliseconds(struct timespec time) { return time.tv_sec * 1000 + time.tv_nsec / (int64_t)NS_PER_MS; }
static bool same_time(struct timespec a, struct timespec b) { return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec; }

FileStamp file_stamp_of_descriptor(int fd) {
    struct timespec now;
    struct stat status;
    if (clock_gettime(CLOCK_REALTIME, &now) != 0 || fstat(fd, &status) != 0) return (FileStamp){0};
    int64_t age = to_milliseconds(now) - to_milliseconds(status.st_ctim);
    bool has_settled = age > (status.st_ctim.tv_nsec == 0 ? COARSE_TICK_MS : FINE_TICK_MS);
    /* The files of /proc, whose contents change unannounced, all claim to be empty. */
    bool is_stored = S_ISREG(status.st_mode) && status.st_size > 0;
    return (FileStamp){.state = has_settled && is_stored ? STAMP_RELIABLE : STAMP_UNRELIABLE,
                       .device = status.st_dev,
                       .inode = status.st_ino,
                       .size = (uint64_t)status.st_size,
                       .modified = status.st_mtim,
                       .changed = status.st_ctim};
}

bool file_stamp_still_holds(const FileStamp *stamp, const char *path) {
    if (stamp->state == STAMP_UNRELIABLE) return false;
    /* A network file system may answer stat() from its cache, but asks its server when a file is opened. */
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (fd < 0) return stamp->state == STAMP_MISSING && (errno == ENOENT || errno == ENOTDIR);
    FileStamp now = file_stamp_of_descriptor(fd);
    close(fd);
    return stamp->state == STAMP_RELIABLE && now.device == stamp->device && now.inode == stamp->inode &&
           now.size == stamp->size && same_time(now.modified, stamp->modified) &&
           same_time(now.changed, stamp->changed);
}
