#include "node/sandbox/process/outbox.h"

#include "base/list.h"
#include "base/thread.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <sys/uio.h>
#include <unistd.h>

/* A message, or the rest of one, that is waiting to be written. */
typedef struct Letter {
    Link link;
    JsonBuffer text;
    size_t written;
    void (*sent)(void *data); /* or NULL */
    void *data;
} Letter;

static struct {
    Mutex lock; /* guards the rest */
    Cond changed;
    Thread writer;
    Link waiting;
    size_t backlog; /* the bytes that are waiting, and those that the writer has taken */
    bool has_writer, is_broken;
} outbox = {.waiting = {&outbox.waiting, &outbox.waiting}};

void rpc_give_up(void) {
    fputs("mayfly sandbox: out of memory\n", stderr);
    _exit(1);
}

static struct iovec rest_of(const Letter *letter) {
    return (struct iovec){letter->text.bytes.items + letter->written, letter->text.bytes.count - letter->written};
}

static void finish_letter(Letter *letter) {
    VEC_FREE(&letter->text.bytes);
    if (letter->sent) letter->sent(letter->data);
}

/* Uses up the pieces. */
static bool write_all(struct iovec *pieces, int count) {
    while (count != 0) {
        ssize_t result = writev(STDOUT_FILENO, pieces, count);
        if (result < 0 && errno == EAGAIN) poll(&(struct pollfd){.fd = STDOUT_FILENO, .events = POLLOUT}, 1, -1);
        if (result < 0 && errno != EAGAIN && errno != EINTR) return false;
        size_t size = (size_t)MAX(result, 0);
        for (; count != 0 && size >= pieces->iov_len; pieces++, count--) size -= pieces->iov_len;
        if (count != 0) *pieces = (struct iovec){(char *)pieces->iov_base + size, pieces->iov_len - size};
    }
    return true;
}

static void write_backlog(UNUSED Thread *self) {
    enum { AT_ONCE = 64 };
    Letter *letters[AT_ONCE];
    struct iovec pieces[AT_ONCE];
    mutex_lock(&outbox.lock);
    for (;;) {
        while (list_is_empty(&outbox.waiting)) cond_wait(&outbox.changed, &outbox.lock);
        int count = 0;
        size_t size = 0;
        for (Link *link; count < AT_ONCE && (link = list_pop_front(&outbox.waiting)); count++) {
            pieces[count] = rest_of(letters[count] = CONTAINER_OF(link, Letter, link));
            size += pieces[count].iov_len;
        }
        mutex_unlock(&outbox.lock);
        bool is_written = write_all(pieces, count);
        for (int i = 0; i < count; i++) {
            finish_letter(letters[i]);
            mem_free(letters[i]);
        }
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

/* With the lock held. Returns false if it is left to the writer, which finds out for itself whatever has kept the first
 * attempt from working. */
static bool send_letter(Letter *letter) {
    struct iovec whole = rest_of(letter);
    if (!outbox.is_broken && !outbox.has_writer) outbox.is_broken = !write_all(&whole, 1);
    if (outbox.is_broken || !outbox.has_writer) return true;
    ssize_t count = outbox.backlog == 0 ? pwritev2(STDOUT_FILENO, &whole, 1, -1, RWF_NOWAIT) : 0;
    letter->written = (size_t)MAX(count, 0);
    if (letter->written == whole.iov_len) return true;
    Letter *kept = MEM_NEW(Letter);
    if (!kept)
        rpc_give_up(); /* part of a line may have gone, so the client can be told only by the end of the stream */
    *kept = *letter;
    list_push_back(&outbox.waiting, &kept->link);
    outbox.backlog += rest_of(kept).iov_len;
    cond_broadcast(&outbox.changed);
    return false;
}

void rpc_begin(JsonBuffer *message, JsonText id, const char *name) {
    json_add(message, "{\"jsonrpc\":\"2.0\",\"id\":");
    json_add_bytes(message, id.bytes, id.size);
    json_add(message, ",\"");
    json_add(message, name);
    json_add(message, "\":");
}

void rpc_begin_error(JsonBuffer *message, JsonText id, RpcCode code, const char *text, size_t size) {
    char start[64];
    snprintf(start, sizeof start, "{\"code\":%d,\"message\":", code);
    rpc_begin(message, id, "error");
    json_add(message, start);
    json_add_string(message, text, size);
}

bool rpc_send_then(JsonBuffer *message, void (*sent)(void *data), void *data) {
    json_add(message, "}\n");
    Letter letter = {.text = *message, .sent = sent, .data = data};
    *message = (JsonBuffer){0};
    if (letter.text.has_failed) return FAIL(false, VEC_FREE(&letter.text.bytes));
    mutex_lock(&outbox.lock);
    bool is_done = send_letter(&letter);
    mutex_unlock(&outbox.lock);
    if (is_done) finish_letter(&letter);
    return true;
}

bool rpc_send(JsonBuffer *message) { return rpc_send_then(message, NULL, NULL); }

void rpc_send_result(JsonText id, const char *result) {
    JsonBuffer message = {0};
    if (!id.bytes) return;
    rpc_begin(&message, id, "result");
    json_add(&message, result);
    if (!rpc_send(&message)) rpc_give_up();
}

void rpc_send_error(JsonText id, RpcCode code, const char *text) {
    JsonBuffer message = {0};
    if (!id.bytes) return;
    rpc_begin_error(&message, id, code, text, strlen(text));
    json_add(&message, "}");
    if (!rpc_send(&message)) rpc_give_up();
}
