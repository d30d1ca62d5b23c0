#include "node/sandbox/process/outbox.h"

#include "base/thread.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <sys/uio.h>
#include <unistd.h>

static struct {
    Mutex lock; /* guards the rest */
    Cond changed;
    Thread writer;
    JsonBuffer waiting;
    size_t backlog; /* the bytes that are waiting, and those that the writer has taken */
    bool has_writer, is_broken;
} outbox;

static bool write_all(const char *bytes, size_t size) {
    while (size != 0) {
        ssize_t count = write(STDOUT_FILENO, bytes, size);
        if (count < 0 && errno == EAGAIN) poll(&(struct pollfd){.fd = STDOUT_FILENO, .events = POLLOUT}, 1, -1);
        if (count < 0 && errno != EAGAIN && errno != EINTR) return false;
        bytes += MAX(count, 0);
        size -= (size_t)MAX(count, 0);
    }
    return true;
}

static void write_backlog(UNUSED Thread *self) {
    mutex_lock(&outbox.lock);
    for (;;) {
        while (outbox.backlog == 0) cond_wait(&outbox.changed, &outbox.lock);
        JsonBuffer taken = outbox.waiting;
        outbox.waiting = (JsonBuffer){0};
        mutex_unlock(&outbox.lock);
        size_t size = taken.bytes.count;
        bool is_written = write_all(taken.bytes.items, size);
        VEC_FREE(&taken.bytes);
        mutex_lock(&outbox.lock);
        outbox.is_broken |= !is_written;
        outbox.backlog -= size;
        cond_broadcast(&outbox.changed);
    }
}

bool rpc_outbox_start(void) {
    return outbox.has_writer = thread_start(&outbox.writer, "mayfly-outbox", THREAD_INTERNAL, write_backlog);
}

void rpc_outbox_await(size_t size) {
    mutex_lock(&outbox.lock);
    while (outbox.backlog > size) cond_wait(&outbox.changed, &outbox.lock);
    mutex_unlock(&outbox.lock);
}

bool rpc_outbox_is_broken(void) {
    mutex_lock(&outbox.lock);
    bool is_broken = outbox.is_broken;
    mutex_unlock(&outbox.lock);
    return is_broken || poll(&(struct pollfd){.fd = STDOUT_FILENO}, 1, 0) > 0;
}

/* With the lock held. Whatever keeps the first attempt from working, the writer finds out for itself. */
static void send_line(char *bytes, size_t size) {
    if (outbox.is_broken) return;
    if (!outbox.has_writer) {
        outbox.is_broken = !write_all(bytes, size);
        return;
    }
    ssize_t count = outbox.backlog == 0 ? pwritev2(STDOUT_FILENO, &(struct iovec){bytes, size}, 1, -1, RWF_NOWAIT) : 0;
    size_t written = (size_t)MAX(count, 0);
    if (written == size) return;
    json_add_bytes(&outbox.waiting, bytes + written, size - written);
    if (outbox.waiting.has_failed) {
        /* Part of a line may have gone, so the client can be told only by the end of the stream. */
        fputs("mayfly sandbox: out of memory\n", stderr);
        _exit(1);
    }
    outbox.backlog += size - written;
    cond_broadcast(&outbox.changed);
}

void rpc_begin(JsonBuffer *message, JsonText id, const char *name) {
    json_add(message, "{\"jsonrpc\":\"2.0\",\"id\":");
    json_add_bytes(message, id.bytes, id.size);
    json_add(message, ",\"");
    json_add(message, name);
    json_add(message, "\":");
}

void rpc_begin_error(JsonBuffer *message, JsonText id, RpcCode code, const char *text) {
    char start[64];
    snprintf(start, sizeof start, "{\"code\":%d,\"message\":", code);
    rpc_begin(message, id, "error");
    json_add(message, start);
    json_add_string(message, text, strlen(text));
}

bool rpc_send(JsonBuffer *message) {
    json_add(message, "}\n");
    bool is_whole = !message->has_failed;
    mutex_lock(&outbox.lock);
    if (is_whole) send_line(message->bytes.items, message->bytes.count);
    mutex_unlock(&outbox.lock);
    VEC_FREE(&message->bytes);
    return is_whole;
}

void rpc_send_result(JsonText id, const char *result) {
    JsonBuffer message = {0};
    if (!id.bytes) return;
    rpc_begin(&message, id, "result");
    json_add(&message, result);
    rpc_send(&message);
}

void rpc_send_error(JsonText id, RpcCode code, const char *text) {
    JsonBuffer message = {0};
    if (!id.bytes) return;
    rpc_begin_error(&message, id, code, text);
    json_add(&message, "}");
    rpc_send(&message);
}
