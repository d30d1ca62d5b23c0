/* signals.c: the main worker's listeners for signals, work that SIGINT cuts short, and sending a signal. The handler
 * only wakes the poller, which posts mail or ends the work. */
#include "node/signals.h"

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
    Mutex lock;          /* for the rest, and for `breaks` */
    unsigned watched;    /* those that the main worker listens for */
    unsigned handled;    /* those for which note_signal() stands in for the `usual` action */
    struct sigaction usual[32];
} signals;

/* These have a descriptor of their own, since the other is not watched again until the main worker is free. */
static struct {
    int fd; /* an eventfd; 0 until the first */
    Watch watch;
    _Atomic(SigintBreak *) newest; /* the handler reads it without the lock */
} breaks;

static void note_signal(int number) {
    int saved = errno;
    bool is_break = number == SIGINT && breaks.newest;
    if (!is_break) signals.pending |= 1u << number;
    int fd = is_break ? breaks.fd : signals.fd;
    if (fd != 0) eventfd_write(fd, 1);
    errno = saved;
}

/* Called with the lock held, after a change in who wants the signal. */
static void update_handler(int number) {
    bool is_wanted = (signals.watched & 1u << number) || (number == SIGINT && breaks.newest);
    if (is_wanted == (bool)(signals.handled & 1u << number)) return;
    signals.handled ^= 1u << number;
    if (is_wanted)
        sigaction(number, &(struct sigaction){.sa_handler = note_signal, .sa_flags = SA_RESTART},
                  &signals.usual[number]);
    else
        sigaction(number, &signals.usual[number], NULL);
}

/* ---- Listeners ---- */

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
    if (is_wanted && signals.fd == 0) CHECK(open_signals(cx));
    mutex_lock(&signals.lock);
    signals.watched = is_wanted ? signals.watched | 1u << number : signals.watched & ~(1u << number);
    update_handler(number);
    mutex_unlock(&signals.lock);
    return VALUE_UNDEFINED;
}

/* ---- Work that SIGINT cuts short ---- */

static int await_break(void) {
    return watch_start(sched_poller(node_process.runtime->sched), &breaks.watch, breaks.fd, POLLIN);
}

static void break_newest(UNUSED Watch *watch, UNUSED short events) {
    eventfd_t count;
    mutex_lock(&signals.lock);
    SigintBreak *work = breaks.newest;
    if (eventfd_read(breaks.fd, &count) == 0 && work) {
        work->has_come = true;
        timeout_expire(work->scope);
    }
    UNUSED int error = await_break(); /* if this fails, the next sigint_break_begin() says so */
    mutex_unlock(&signals.lock);
}

/* Called with the lock held. Returns 0 or an errno. */
static int open_breaks(void) {
    if (breaks.fd == 0) {
        int fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
        if (fd < 0) return errno;
        breaks.fd = fd;
        breaks.watch.ready = break_newest;
    }
    return await_break();
}

bool sigint_break_begin(Context *cx, SigintBreak *work, TimeoutScope *scope) {
    CHECK_OR(false, host_check_access(cx, "signals"));
    mutex_lock(&signals.lock);
    int error = open_breaks();
    if (error == 0) {
        *work = (SigintBreak){.scope = scope, .older = breaks.newest};
        breaks.newest = work;
        update_handler(SIGINT);
    }
    mutex_unlock(&signals.lock);
    return error == 0 || FAIL(false, throw_system_error(cx, -error, "uv_signal_start", NULL, NULL));
}

bool sigint_break_end(SigintBreak *work) {
    mutex_lock(&signals.lock);
    if (breaks.newest == work) breaks.newest = work->older;
    /* Another worker's may have begun later. */
    for (SigintBreak *newer = breaks.newest; newer; newer = newer->older) {
        if (newer->older == work) newer->older = work->older;
    }
    update_handler(SIGINT);
    mutex_unlock(&signals.lock);
    return work->has_come;
}

/* ---- Sending ---- */

Value signals_send(Context *cx, Args args) {
    int32_t pid, number;
    CHECK(host_check_access(cx, "signals"));
    CHECK(value_to_int32(cx, args_get(args, 0), &pid));
    CHECK(value_to_int32(cx, args_get(args, 1), &number));
    return kill(pid, number) == 0 ? VALUE_TRUE : throw_system_error(cx, -errno, "kill", NULL, NULL);
}
