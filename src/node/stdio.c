/* stdio.c: standard output and error, and reading standard input.
 *
 * A worker writes straight to the descriptor, unless it or an ancestor has had its output captured. A write is
 * finished, in one piece, when the call returns. */
#include "base/clock.h"
#include "host/output.h"
#include "node/read_file.h"
#include "node/threads/threads.h"
#include "vm/object/buffer.h"
#include "vm/worker/interrupt.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

static int stream_fd(OutputStream stream) { return stream == STREAM_STDOUT ? STDOUT_FILENO : STDERR_FILENO; }

/* All that one writes goes to its client. */
static bool is_tenant(const Context *cx) { return host_of(cx) != node_host(); }

/* The worker whose parent is sent this one's output, or NULL. */
static NodeWorker *captured_ancestor(NodeWorker *node, OutputStream stream) {
    while (node && !atomic_load(&node->capture.is_on[stream])) node = node->parent;
    return node;
}

/* A parent may read worker.stdout straight after `new Worker()`, and a child can be quicker than that. So its first
 * write waits until the parent's turn is over. It gives up soon, since the parent may be busy making more, or waiting
 * for it. */
static bool await_parent(Context *cx, OutputStream stream) {
    enum { STEP_NS = 100 * 1000, PATIENCE_MS = 50, MAX_YOUNGER_WORKERS = 16 };
    NodeWorker *node = node_worker(cx);
    if (!node->parent || atomic_load(&node->capture.is_settled)) return true;
    uint64_t deadline = clock_monotonic() + PATIENCE_MS * NS_PER_MS;
    while (!atomic_load(&node->capture.is_settled) && !atomic_load(&node->capture.is_on[stream]) &&
           atomic_load(&node_process.last_thread_id) - node->thread_id < MAX_YOUNGER_WORKERS &&
           clock_monotonic() < deadline)
        CHECK_OR(false, context_sleep(cx, STEP_NS));
    atomic_store(&node->capture.is_settled, true);
    return true;
}

/* ---- A reader that has gone ----
 *
 * As in Node, it is an error of the main worker's stream, whoever was writing. A console overlooks it at first, so that
 * a short program whose output is cut off ends quietly: until the main worker's next round, or for so many lines. */

enum { OVERLOOKED_LINES = 100000 };

static struct BrokenPipe {
    Mail round_mail, report_mail;
    atomic_uint lost_lines;
    atomic_bool has_round_passed, is_reported;
} broken_pipes[STREAM_COUNT];

static bool report_broken_pipe(Context *cx, OutputStream stream) {
    Value error;
    throw_system_error(cx, -EPIPE, "write", NULL, NULL);
    CHECK_OR(false, error_catch(cx, &error));
    return !FAILED(
        library_call(cx, "internal/node/stdio", "onWriteError", ARGS(value_from_int(stream_fd(stream)), error)));
}

static bool deliver_report(Worker *worker, Mail *mail) {
    const struct BrokenPipe *broken = CONTAINER_OF(mail, struct BrokenPipe, report_mail);
    return report_broken_pipe(&worker->cx, (OutputStream)(broken - broken_pipes));
}

static bool deliver_round(UNUSED Worker *worker, Mail *mail) {
    CONTAINER_OF(mail, struct BrokenPipe, round_mail)->has_round_passed = true;
    return true;
}

static void keep_mail(UNUSED Mail *mail) {}

static void post_to_main(NodeWorker *node, Mail *mail, bool (*deliver)(Worker *worker, Mail *mail)) {
    while (node->parent) node = node->parent;
    *mail = (Mail){.deliver = deliver, .discard = keep_mail};
    worker_post(&node->worker, mail);
}

static bool note_broken_pipe(Context *cx, OutputStream stream, bool is_console) {
    NodeWorker *node = node_worker(cx);
    struct BrokenPipe *broken = &broken_pipes[stream];
    if (is_console && !broken->has_round_passed) {
        unsigned lost_before = broken->lost_lines++;
        if (lost_before == 0) post_to_main(node, &broken->round_mail, deliver_round);
        if (lost_before < OVERLOOKED_LINES) return true;
    }
    if (node->exit.is_under_way || atomic_exchange(&broken->is_reported, true)) return true;
    /* The main worker hears at once, since one that prints in an endless loop would never read its mail. */
    if (!node->parent) return report_broken_pipe(cx, stream) || loop_report(cx);
    post_to_main(node, &broken->report_mail, deliver_report);
    return true;
}

/* ---- Writing ---- */

/* Returns 0 or a negative error, as a Value. */
static Value write_bytes(Context *cx, OutputStream stream, const char *bytes, size_t size, bool is_console) {
    int error = 0;
    if (size == 0) return value_from_int(0);
    if (is_tenant(cx)) return host_of(cx)->print(cx, stream, bytes, size) ? value_from_int(0) : VALUE_EXCEPTION;
    CHECK(await_parent(cx, stream));
    NodeWorker *captured = captured_ancestor(node_worker(cx), stream);
    if (captured) return threads_send_output(cx, captured, stream, bytes, size) ? value_from_int(0) : VALUE_EXCEPTION;
    CHECK(output_write(cx, stream, bytes, size, &error));
    if (error != EPIPE) return value_from_int(-error);
    return note_broken_pipe(cx, stream, is_console) ? value_from_int(0) : VALUE_EXCEPTION;
}

bool stdio_print(Context *cx, OutputStream stream, const char *bytes, size_t size) {
    return !FAILED(write_bytes(cx, stream, bytes, size, true));
}

bool stdio_is_terminal(Context *cx, OutputStream stream) {
    return !captured_ancestor(node_worker(cx), stream) && isatty(stream_fd(stream));
}

/* ---- binding('stdio') ---- */

static OutputStream args_stream(Args args) {
    return value_is(args_get(args, 0), value_from_int(STDERR_FILENO)) ? STREAM_STDERR : STREAM_STDOUT;
}

/* write(fd, stringOrView, ignoresErrors) */
static Value stdio_write(Context *cx, Args args) {
    Value data = args_get(args, 1), error;
    bool ignores_errors = value_is_truthy(args_get(args, 2));
    const char *bytes;
    size_t size;
    if (value_is_string(data)) {
        TRY(bytes, string_to_utf8(cx, value_as_string(data), &size));
    } else if (value_is_view(data)) {
        size = view_byte_length(value_as_view(data));
        bytes = size ? (char *)view_data(value_as_view(data)) : NULL;
    } else {
        return throw_invalid_type(cx, "chunk", "string", data);
    }
    TRY(error, write_bytes(cx, args_stream(args), bytes, size, ignores_errors));
    return value_as_int(error) && !ignores_errors ? throw_system_error(cx, value_as_int(error), "write", NULL, NULL)
                                                  : VALUE_UNDEFINED;
}

/* isBackedUp(fd, limit): whether the parent has that much of this worker's output to read. If so, onDrain() is called
 * when it next reads some. */
static Value stdio_is_backed_up(Context *cx, Args args) {
    Capture *capture = &node_worker(cx)->capture;
    atomic_size_t *backlog = &capture->backlog[args_stream(args)];
    double limit = value_is_number(args_get(args, 1)) ? MAX(value_as_number(args.values[1]), 1) : 1;
    if ((double)atomic_load(backlog) < limit) return VALUE_FALSE;
    atomic_store(&capture->awaits_reader, true);
    return value_from_bool((double)atomic_load(backlog) >= limit);
}

/* terminalSize(fd): [columns, rows], or undefined if it is no terminal. */
static Value stdio_terminal_size(Context *cx, Args args) {
    int fd = value_is_number(args_get(args, 0)) ? double_to_int32(value_as_number(args.values[0])) : -1;
    bool is_output = fd == STDOUT_FILENO || fd == STDERR_FILENO;
    if (is_output && captured_ancestor(node_worker(cx), fd == STDOUT_FILENO ? STREAM_STDOUT : STREAM_STDERR))
        return VALUE_UNDEFINED;
    if (is_tenant(cx) || (!is_output && host_worker(cx)->is_sandboxed)) return VALUE_UNDEFINED;
    struct winsize size;
    if (ioctl(fd, TIOCGWINSZ, &size) != 0) return VALUE_UNDEFINED;
    return value_from_array(
        array_from_values(cx, (Value[]){value_from_int(size.ws_col), value_from_int(size.ws_row)}, 2));
}

/* ---- Standard input, for the main worker. One read at a time is under way. ---- */

typedef struct StandardInput {
    Watch watch;
    Mail mail;
    Worker *worker;
    Root promise;
} StandardInput;

static void input_ready(Watch *watch, UNUSED short events) {
    StandardInput *input = CONTAINER_OF(watch, StandardInput, watch);
    worker_post(input->worker, &input->mail);
}

/* A file cannot be watched, and is always ready. */
static bool watch_input(Context *cx, StandardInput *input) {
    bool is_ready = poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, 0) > 0;
    if (is_ready) return worker_post(input->worker, &input->mail);
    int error = watch_start(sched_poller(cx->runtime->sched), &input->watch, STDIN_FILENO, POLLIN);
    return error == 0 || FAIL(false, throw_system_error(cx, -error, "read", NULL, NULL));
}

/* The count, or a negative error. Not inlined, so that the address of errno is never kept across a switch. */
static NOINLINE ssize_t read_if_ready(char *bytes, size_t size) {
    if (poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, 0) <= 0) return -EAGAIN;
    ssize_t count = read(STDIN_FILENO, bytes, size);
    return count >= 0 ? count : errno == EINTR ? -EAGAIN : -errno;
}

static bool deliver_input(Worker *worker, Mail *mail) {
    enum { READ_SIZE = 64 * KIB };
    Context *cx = &worker->cx;
    StandardInput *input = CONTAINER_OF(mail, StandardInput, mail);
    char *bytes;
    TRY_OR(false, bytes, (char *)bytes_new(cx, READ_SIZE));
    ssize_t count = read_if_ready(bytes, READ_SIZE);
    if (count == -EAGAIN && watch_input(cx, input)) return true;
    Value result = count == -EAGAIN ? VALUE_EXCEPTION
                   : count < 0      ? throw_system_error(cx, (int)count, "read", NULL, NULL)
                                    : bytes_to_array_buffer(cx, bytes, (size_t)count);
    Promise *promise = value_as_promise(input->promise.value);
    input->promise.value = VALUE_UNDEFINED;
    host_worker(cx)->loop.references--;
    return FAILED(result) ? !FAILED(promise_reject_caught(cx, promise)) : promise_resolve(cx, promise, result);
}

/* read(): a promise for the next ArrayBuffer from standard input, which is empty at the end. It keeps the loop alive.
 */
static Value stdio_read(Context *cx, UNUSED Args args) {
    static StandardInput input = {.watch.ready = input_ready, .mail = {.deliver = deliver_input, .discard = keep_mail}};
    NodeWorker *node = node_worker(cx);
    if (!node->is_main)
        return throw_coded_error(cx, "ERR_ACCESS_DENIED", "Only the main worker can read standard input");
    StandardInput **opened;
    TRY(opened, (StandardInput **)feature_state(cx, &stdio_feature));
    if (!*opened) {
        *opened = &input;
        input.worker = &node->worker;
        root_add(cx, &input.promise, VALUE_UNDEFINED);
    }
    if (!value_is_undefined(input.promise.value)) return input.promise.value;
    CHECK(watch_input(cx, &input));
    node->base.loop.references++;
    return input.promise.value = value_from_promise(promise_new(cx, NULL));
}

static Value stdio_is_main(Context *cx, UNUSED Args args) { return value_from_bool(node_is_main(cx)); }

/* Returns 0 or a negative error. In raw mode, keys come one by one, unechoed, and none of them sends a signal. */
static NOINLINE int set_raw_mode(bool is_wanted) {
    static struct termios original; /* only the main worker comes here */
    static bool is_raw;
    if (is_wanted == is_raw) return 0;
    if (is_wanted && tcgetattr(STDIN_FILENO, &original) != 0) return -errno;
    struct termios mode = original;
    if (is_wanted) {
        cfmakeraw(&mode);
        mode.c_oflag = original.c_oflag; /* so that a line feed still returns the carriage */
    }
    if (tcsetattr(STDIN_FILENO, TCSANOW, &mode) != 0) return -errno;
    is_raw = is_wanted;
    return 0;
}

/* setRawMode(isRaw) */
static Value stdio_set_raw_mode(Context *cx, Args args) {
    if (!node_is_main(cx))
        return throw_coded_error(cx, "ERR_ACCESS_DENIED", "Only the main worker can set the terminal's mode");
    int error = set_raw_mode(value_is_truthy(args_get(args, 0)));
    return error ? throw_system_error(cx, error, "setRawMode", NULL, NULL) : VALUE_UNDEFINED;
}

static void close_input(Context *cx, void *state) {
    watch_cancel(sched_poller(cx->runtime->sched), &(*(StandardInput **)state)->watch);
}

static const PropertySpec stdio_natives[] = {
    METHOD("write", 3, stdio_write),
    METHOD("read", 0, stdio_read),
    METHOD("isBackedUp", 2, stdio_is_backed_up),
    METHOD("isMain", 0, stdio_is_main),
    METHOD("setRawMode", 1, stdio_set_raw_mode),
    METHOD("terminalSize", 1, stdio_terminal_size),
};

const Feature stdio_feature = {
    .name = "the standard streams",
    .is_safe = true,
    .state_size = sizeof(StandardInput *),
    .close = close_input,
    MODULES(LIBRARY_MODULE("tty")),
    BINDINGS(BINDING("stdio", stdio_natives)),
};
