/* stdio.c: standard output and error, and reading standard input.
 *
 * A worker writes straight to the descriptor, unless it or an ancestor has had its output captured. A write is
 * finished, in one piece, when the call returns; one that might block is made on a helper thread. */
#include "base/clock.h"
#include "node/read_file.h"
#include "node/threads/threads.h"
#include "vm/buffer.h"
#include "vm/interrupt.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* No write begins while a helper's is under way: a helper sets `is_busy` under `lock`, and a worker tests it and makes
 * its write, which cannot block, under `lock`. Lock order: helper_lock, lock. */
static struct {
    Mutex helper_lock, lock;
    bool is_busy;
} outputs[STREAM_COUNT];

static int stream_fd(OutputStream stream) { return stream == STREAM_STDOUT ? STDOUT_FILENO : STDERR_FILENO; }

static bool wait_until_ready(int fd, short events, int timeout) {
    return poll(&(struct pollfd){.fd = fd, .events = events}, 1, timeout) > 0;
}

/* 0, or a negative error. */
static int write_all(int fd, const char *bytes, size_t size) {
    while (size != 0) {
        ssize_t count = write(fd, bytes, size);
        if (count < 0 && errno == EAGAIN)
            wait_until_ready(fd, POLLOUT, -1);
        else if (count < 0 && errno != EINTR)
            return -errno;
        bytes += MAX(count, 0);
        size -= MAX(count, 0);
    }
    return 0;
}

static NOINLINE bool write_at_once(OutputStream stream, const char *bytes, size_t size, int *error) {
    if (size > PIPE_BUF) return false;
    mutex_lock(&outputs[stream].lock);
    bool is_ready = !outputs[stream].is_busy && wait_until_ready(stream_fd(stream), POLLOUT, 0);
    if (is_ready) *error = write_all(stream_fd(stream), bytes, size);
    mutex_unlock(&outputs[stream].lock);
    return is_ready;
}

typedef struct WriteJob {
    NodeJob job;
    OutputStream stream;
    int error;
    size_t size;
    char bytes[];
} WriteJob;

static void set_busy(OutputStream stream, bool is_busy) {
    mutex_lock(&outputs[stream].lock);
    outputs[stream].is_busy = is_busy;
    mutex_unlock(&outputs[stream].lock);
}

static void run_write(NodeJob *job) {
    WriteJob *write = (WriteJob *)job;
    mutex_lock(&outputs[write->stream].helper_lock);
    set_busy(write->stream, true);
    write->error = write_all(stream_fd(write->stream), write->bytes, write->size);
    set_busy(write->stream, false);
    mutex_unlock(&outputs[write->stream].helper_lock);
}

static Value finish_write(UNUSED Context *cx, NodeJob *job) { return value_from_int(((WriteJob *)job)->error); }

/* The worker whose parent is sent this one's output, or NULL. */
static NodeWorker *captured_ancestor(NodeWorker *node, OutputStream stream) {
    while (node && !atomic_load(&node->is_captured[stream])) node = node->parent;
    return node;
}

/* A parent may read worker.stdout straight after `new Worker()`, and a child can be quicker than that. So its first
 * write waits until the parent's turn is over. It gives up soon, since the parent may be busy making more, or waiting
 * for it. */
static bool await_parent(Context *cx, OutputStream stream) {
    enum { STEP_NS = 100 * 1000, PATIENCE_MS = 50, MAX_YOUNGER_WORKERS = 16 };
    NodeWorker *node = node_worker(cx);
    if (!node->parent || atomic_load(&node->is_output_settled)) return true;
    uint64_t deadline = clock_monotonic() + PATIENCE_MS * NS_PER_MS;
    while (!atomic_load(&node->is_output_settled) && !atomic_load(&node->is_captured[stream]) &&
           atomic_load(&node_process.last_thread_id) - node->thread_id < MAX_YOUNGER_WORKERS &&
           clock_monotonic() < deadline)
        CHECK_OR(false, context_sleep(cx, STEP_NS));
    atomic_store(&node->is_output_settled, true);
    return true;
}

/* Returns 0 or a negative error, as a Value. */
static Value write_bytes(Context *cx, OutputStream stream, const char *bytes, size_t size) {
    static const NodeJobType type = {.run = run_write, .finish = finish_write};
    int error = 0;
    if (size == 0) return value_from_int(0);
    CHECK(await_parent(cx, stream));
    NodeWorker *captured = captured_ancestor(node_worker(cx), stream);
    if (captured) return threads_send_output(cx, captured, stream, bytes, size) ? value_from_int(0) : VALUE_EXCEPTION;
    if (write_at_once(stream, bytes, size, &error)) return value_from_int(error);
    WriteJob *write;
    TRY(write, (WriteJob *)node_job_new(cx, &type, sizeof *write + size));
    write->stream = stream;
    write->size = size;
    memcpy(write->bytes, bytes, size);
    return node_job_wait(cx, &write->job);
}

Value stdio_write_string(Context *cx, OutputStream stream, String *text) {
    size_t size;
    const char *bytes;
    TRY(bytes, string_to_utf8(cx, text, &size));
    return write_bytes(cx, stream, bytes, size);
}

static bool is_terminal(Context *cx, OutputStream stream) {
    return !captured_ancestor(node_worker(cx), stream) && isatty(stream_fd(stream));
}

bool stdio_prints_plainly(Context *cx, OutputStream stream, bool has_numbers) {
    return !node_worker(cx)->has_custom_console && !(has_numbers && is_terminal(cx, stream));
}

/* ---- binding('stdio') ---- */

static OutputStream args_stream(Args args) {
    return value_is(args_get(args, 0), value_from_int(STDERR_FILENO)) ? STREAM_STDERR : STREAM_STDOUT;
}

/* write(fd, stringOrView, ignoresErrors) */
static Value stdio_write(Context *cx, Args args) {
    Value data = args_get(args, 1), error;
    if (value_is_string(data)) {
        TRY(error, stdio_write_string(cx, args_stream(args), value_as_string(data)));
    } else if (value_is_view(data)) {
        const BufferView *view = (BufferView *)value_as_object(data);
        size_t size = view_byte_length(view);
        TRY(error, write_bytes(cx, args_stream(args), size ? (char *)view_data(view) : NULL, size));
    } else {
        return throw_invalid_type(cx, "chunk", "string", data);
    }
    return value_as_int(error) && !value_is_truthy(args_get(args, 2))
               ? throw_system_error(cx, value_as_int(error), "write", NULL, NULL)
               : VALUE_UNDEFINED;
}

/* terminalSize(fd): [columns, rows], or undefined if it is no terminal. */
static Value stdio_terminal_size(Context *cx, Args args) {
    bool is_input = value_is(args_get(args, 0), value_from_int(STDIN_FILENO));
    struct winsize size;
    if ((!is_input && !is_terminal(cx, args_stream(args))) ||
        ioctl(is_input ? STDIN_FILENO : stream_fd(args_stream(args)), TIOCGWINSZ, &size) != 0)
        return VALUE_UNDEFINED;
    return value_from_array(
        array_from_values(cx, (Value[]){value_from_int(size.ws_col), value_from_int(size.ws_row)}, 2));
}

static Value stdio_customize_console(Context *cx, UNUSED Args args) {
    node_worker(cx)->has_custom_console = true;
    return VALUE_UNDEFINED;
}

typedef struct InputJob {
    NodeJob job;
    ssize_t count; /* or a negative error */
    char bytes[64 * KIB];
} InputJob;

static void run_input(NodeJob *job) {
    InputJob *input = (InputJob *)job;
    do {
        wait_until_ready(STDIN_FILENO, POLLIN, -1);
        input->count = read(STDIN_FILENO, input->bytes, sizeof input->bytes);
    } while (input->count < 0 && (errno == EAGAIN || errno == EINTR));
    if (input->count < 0) input->count = -errno;
}

static Value finish_input(Context *cx, NodeJob *job) {
    InputJob *input = (InputJob *)job;
    return input->count < 0 ? throw_system_error(cx, (int)input->count, "read", NULL, NULL)
                            : bytes_to_array_buffer(cx, input->bytes, input->count);
}

/* read(): a promise for the next ArrayBuffer from standard input, which is empty at the end. For the main worker. */
static Value stdio_read(Context *cx, UNUSED Args args) {
    static const NodeJobType type = {.run = run_input, .finish = finish_input};
    NodeJob *job;
    CHECK(node_check_access(cx, "standard input"));
    TRY(job, node_job_new(cx, &type, sizeof(InputJob)));
    return node_job_start(cx, job);
}

static const PropertySpec stdio_natives[] = {
    METHOD("write", 3, stdio_write),
    METHOD("read", 0, stdio_read),
    METHOD("terminalSize", 1, stdio_terminal_size),
    METHOD("customizeConsole", 0, stdio_customize_console),
};
const NodeBinding stdio_binding = {PROPERTIES(stdio_natives)};
