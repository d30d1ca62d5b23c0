/* output.c: the descriptors are shared with other processes, so they are left in blocking mode. A write of at most
 * PIPE_BUF bytes does not block once poll() has allowed it, and so everything is written in such pieces.
 *
 * A short text that can go at once is written under the stream's lock. Any other writer joins the stream's queue, and
 * only the first of those writes. Lock order: a stream's, then the scheduler's. */
#include "host/output.h"

#include "base/fork.h"
#include "base/thread.h"
#include "sched/sched.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct Writer {
    Link link;
    Task *task;
    atomic_bool is_first;
} Writer;

typedef struct Stream {
    Mutex lock;
    Link queue; /* zeros until it is first used */
} Stream;

static Stream streams[STREAM_COUNT];
ZEROED_AFTER_FORK(streams)
static bool is_sigpipe_ignored;

void output_ignore_sigpipe(void) { is_sigpipe_ignored = signal(SIGPIPE, SIG_IGN) != SIG_ERR; }

static FILE *stream_file(OutputStream stream) { return stream == STREAM_STDOUT ? stdout : stderr; }
static int stream_fd(OutputStream stream) { return stream == STREAM_STDOUT ? STDOUT_FILENO : STDERR_FILENO; }

/* Returns the number written, or a negative errno. What the host has printed through stdio goes first. */
static ssize_t write_if_ready(OutputStream stream, const char *bytes, size_t size) {
    struct pollfd room = {.fd = stream_fd(stream), .events = POLLOUT};
    if (__fpending(stream_file(stream)) != 0 && poll(&room, 1, 0) > 0 && fflush(stream_file(stream)) != 0)
        return -errno;
    if (poll(&room, 1, 0) <= 0) return -EAGAIN;
    ssize_t count = write(room.fd, bytes, size);
    return count >= 0 ? count : errno == EINTR ? -EAGAIN : -errno;
}

/* Not inlined, so that the address of errno is never kept across a switch. */
static NOINLINE ssize_t write_piece(OutputStream stream, const char *bytes, size_t size) {
    if (is_sigpipe_ignored) return write_if_ready(stream, bytes, size);
    sigset_t sigpipe, usual;
    sigemptyset(&sigpipe);
    sigaddset(&sigpipe, SIGPIPE);
    int error = pthread_sigmask(SIG_BLOCK, &sigpipe, &usual);
    if (error != 0) return -error;
    ssize_t count = write_if_ready(stream, bytes, size);
    if (count == -EPIPE) sigtimedwait(&sigpipe, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    return count;
}

/* A file never waits for a reader, so its pieces need only be short enough to poll between. */
static size_t piece_size(OutputStream stream, size_t size) {
    struct stat status;
    bool is_long_to_file = size > PIPE_BUF && fstat(stream_fd(stream), &status) == 0 && S_ISREG(status.st_mode);
    return is_long_to_file ? 256 * KIB : PIPE_BUF;
}

static bool write_in_turn(Context *cx, const Writer *writer, OutputStream stream, const char *bytes, size_t size,
                          int *error) {
    while (!writer->is_first) CHECK_OR(false, task_await(cx->task));
    for (size_t piece = piece_size(stream, size); size != 0 && *error == 0;) {
        ssize_t count = write_piece(stream, bytes, MIN(size, piece));
        if (count == -EAGAIN) {
            *error = task_await_descriptor(cx->task, stream_fd(stream), POLLOUT);
            if (*error == ECANCELED) return false;
        } else if (count < 0) {
            *error = (int)-count;
        } else {
            bytes += count;
            size -= (size_t)count;
            if (size != 0) CHECK_OR(false, context_poll(cx));
        }
    }
    return true;
}

static void leave_queue(Stream *shared, Writer *writer) {
    mutex_lock(&shared->lock);
    list_remove(&writer->link);
    if (writer->is_first && !list_is_empty(&shared->queue)) {
        Writer *next = CONTAINER_OF(shared->queue.next, Writer, link);
        next->is_first = true;
        task_wake(next->task);
    }
    mutex_unlock(&shared->lock);
}

bool output_write(Context *cx, OutputStream stream, const char *bytes, size_t size, int *error) {
    Stream *shared = &streams[stream];
    Writer writer = {.task = cx->task};
    mutex_lock(&shared->lock);
    if (!shared->queue.next) list_init(&shared->queue);
    writer.is_first = list_is_empty(&shared->queue);
    ssize_t count = writer.is_first && size <= PIPE_BUF ? write_piece(stream, bytes, size) : -EAGAIN;
    size_t written = (size_t)MAX(count, 0);
    *error = count < 0 && count != -EAGAIN ? (int)-count : 0;
    bool is_over = written == size || *error != 0;
    if (!is_over) list_push_back(&shared->queue, &writer.link);
    mutex_unlock(&shared->lock);
    if (is_over) return true;
    bool goes_on = write_in_turn(cx, &writer, stream, bytes + written, size - written, error);
    leave_queue(shared, &writer);
    return goes_on;
}
