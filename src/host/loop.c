/* loop.c: the rounds of the event loop. */
#include "host/host.h"

#include "base/clock.h"
#include "host/calls.h"
#include "vm/heap/weak.h"
#include "vm/worker/interrupt.h"

enum { MAIL_PER_ROUND = 256 };

static void wake(Timer *timer) { worker_wake(&CONTAINER_OF(timer, HostWorker, loop.timer)->worker); }

void loop_open(HostWorker *worker) { worker->loop.timer.fire = wake; }

void loop_close(HostWorker *worker) {
    if (worker->loop.armed_deadline) timer_cancel(sched_timers(worker->worker.cx.runtime->sched), &worker->loop.timer);
}

static bool timers_are_due(const EventLoop *loop) {
    return loop->timer_deadline && loop->timer_deadline <= clock_monotonic();
}

/* Has the worker woken when its first timer is due. */
static bool arm_timer(Context *cx, EventLoop *loop) {
    if (!loop->timer_deadline) return true;
    if (loop->timer_deadline == loop->armed_deadline && loop->armed_deadline > clock_monotonic()) return true;
    loop->armed_deadline = loop->timer_deadline;
    return timer_start(sched_timers(cx->runtime->sched), &loop->timer, loop->timer_deadline) ||
           FAIL(false, throw_out_of_memory(cx));
}

static bool run_mail(Context *cx, const EventLoop *loop) {
    Worker *worker = context_worker(cx);
    Mail *mail;
    for (unsigned i = 0; i < MAIL_PER_ROUND && (mail = worker_receive(worker)); i++) {
        CHECK_OR(false, loop_settle(cx, mail->deliver(worker, mail)));
        /* What has come since belongs to the next round, and so does the rest of a backlog once a timer is due. */
        if (!worker->unread || timers_are_due(loop)) break;
        CHECK_OR(false, context_poll(cx));
    }
    return true;
}

static bool run_cleanups(Context *cx) {
    for (Job *job; weak_has_cleanups(cx);) {
        CHECK_OR(false, weak_take_cleanup(cx, &job));
        if (job && flow_enter(cx, job->flow)) CHECK_OR(false, loop_settle(cx, job_run(cx, job)));
    }
    return true;
}

static bool run_round(Context *cx, EventLoop *loop) {
    return context_poll(cx) && (!timers_are_due(loop) || loop->phases->run_timers(cx)) && run_mail(cx, loop) &&
           (!loop->has_immediates || loop->phases->run_immediates(cx)) && run_cleanups(cx);
}

static bool has_work_at_once(const Worker *worker, const EventLoop *loop) {
    return loop->has_immediates || worker->unread || atomic_load_explicit(&worker->inbox, memory_order_relaxed);
}

bool loop_run(Context *cx) {
    Worker *worker = context_worker(cx);
    EventLoop *loop = &host_worker(cx)->loop;
    for (bool has_work = true;;) {
        switch (host_of(cx)->next_step(cx, has_work)) {
        case STEP_ROUND:
            CHECK_OR(false, run_round(cx, loop));
            has_work = has_work_at_once(worker, loop);
            break;
        case STEP_PARK:
            CHECK_OR(false, arm_timer(cx, loop));
            CHECK_OR(false, context_park(cx, NO_DEADLINE));
            has_work = true;
            break;
        case STEP_IDLE:
            if (has_work) worker_wake(worker);
            return arm_timer(cx, loop);
        case STEP_END: return false;
        }
    }
}
