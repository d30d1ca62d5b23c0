/* signals.c: the main worker's listeners for signals, and sending one. The handler only sets a bit and wakes the
 * poller, which posts mail. */
#include "node/worker.h"
#include "sched/poller.h"

#include <errno.h>
#include <signal.h>
#include <sys/eventfd.h>

static struct {
    int fd; /* an eventfd; 0 until the first listener */
    Watch watch;
    Mail mail;
    Worker *worker;
    atomic_uint pending; /* a bit for each signal */
    unsigned watched;
    struct sigaction usual[32];
} signals;

static void note_signal(int number) {
    int saved = errno;
    signals.pending |= 1u << number;
    eventfd_write(signals.fd, 1);
    errno = saved;
}

static void post_signals(UNUSED Watch *watch, UNUSED short events) { worker_post(signals.worker, &signals.mail); }

static bool await_signals(Context *cx) {
    int error = watch_start(sched_poller(cx->runtime->sched), &signals.watch, signals.fd, POLLIN);
    return error == 0 || FAIL(false, throw_system_error(cx, -error, "uv_signal_start", NULL, NULL));
}

static bool deliver_signals(Worker *worker, UNUSED Mail *mail) {
    Context *cx = &worker->cx;
    eventfd_t count;
    eventfd_read(signals.fd, &count);
    unsigned pending = atomic_exchange(&signals.pending, 0);
    CHECK_OR(false, await_signals(cx));
    for (int number = 1; number < (int)COUNT_OF(signals.usual); number++) {
        if (!(pending & 1u << number)) continue;
        Value result = library_call(cx, "internal/node/process_events", "onSignal", ARGS(value_from_int(number)));
        CHECK_OR(false, loop_settle(cx, !FAILED(result)));
    }
    return true;
}

static void keep_mail(UNUSED Mail *mail) {}

static bool open_signals(Context *cx) {
    int fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (fd < 0) return FAIL(false, throw_system_error(cx, -errno, "uv_signal_start", NULL, NULL));
    signals.fd = fd;
    signals.watch.ready = post_signals;
    signals.mail = (Mail){.deliver = deliver_signals, .discard = keep_mail};
    signals.worker = worker_retain(context_worker(cx));
    return await_signals(cx);
}

/* These cannot be caught, or mean that the process cannot go on. */
static bool is_catchable(int number) {
    return number > 0 && number < (int)COUNT_OF(signals.usual) && number != SIGKILL && number != SIGSTOP &&
           number != SIGSEGV && number != SIGBUS && number != SIGFPE && number != SIGILL;
}

Value signals_watch(Context *cx, Args args) {
    int32_t number;
    CHECK(value_to_int32(cx, args_get(args, 0), &number));
    bool is_wanted = value_is_truthy(args_get(args, 1));
    if (!node_is_main(cx) || (!is_wanted && !is_catchable(number))) return VALUE_UNDEFINED;
    if (!is_catchable(number)) return throw_system_error(cx, -EINVAL, "uv_signal_start", NULL, NULL);
    if (is_wanted == (bool)(signals.watched & 1u << number)) return VALUE_UNDEFINED;
    if (signals.fd == 0) CHECK(open_signals(cx));
    signals.watched ^= 1u << number;
    if (is_wanted)
        sigaction(number, &(struct sigaction){.sa_handler = note_signal, .sa_flags = SA_RESTART},
                  &signals.usual[number]);
    else
        sigaction(number, &signals.usual[number], NULL);
    return VALUE_UNDEFINED;
}

Value signals_send(Context *cx, Args args) {
    int32_t pid, number;
    CHECK(host_check_access(cx, "signals"));
    CHECK(value_to_int32(cx, args_get(args, 0), &pid));
    CHECK(value_to_int32(cx, args_get(args, 1), &number));
    return kill(pid, number) == 0 ? VALUE_TRUE : throw_system_error(cx, -errno, "kill", NULL, NULL);
}
