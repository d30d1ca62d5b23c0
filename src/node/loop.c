/* loop.c: the event loop. A round runs due timers, then mail, then immediates; ticks and microtasks follow every
 * callback. With nothing ready it returns to the scheduler, so an idle worker holds no stack. The lists of timers and
 * immediates are in lib/timers.js, which tells the loop when it next has work. */
#include "node/inspector/server.h"
#include "node/worker.h"
#include "vm/exec/stack_trace.h"
#include "vm/heap/weak.h"
#include "vm/hooks/inspector_hooks.h"
#include "vm/worker/interrupt.h"

enum { MAIL_PER_ROUND = 256, EXIT_HANDLER_FAILED = 7, EXIT_UNSETTLED_AWAIT = 13 };

/* ---- Uncaught errors ---- */

/* The source line to show above an error: where it was thrown, or if that is in lib/, where it was made. */
static String *blame(Context *cx, Value error, bool was_thrown) {
    if (!node_is_main(cx)) return ATOM(empty);
    if (was_thrown && cx->throw_script && !cx->throw_script->source->is_hidden) return throw_site_excerpt(cx);
    CallSite site;
    return value_is_object(error) && stack_trace_top(cx, value_as_object(error), &site)
               ? script_excerpt(cx, site.script, site.pc)
               : ATOM(empty);
}

static Value call_reporter(Context *cx, const char *function, Value error, Value promise) {
    String *excerpt;
    TRY(excerpt, blame(cx, error, value_is_undefined(promise)));
    return node_call(cx, "internal/node/uncaught", function, ARGS(error, value_from_string(excerpt), promise));
}

static bool report(Context *cx, const char *function, Value error, Value promise) {
    CHECK_OR(false, inspector_note_uncaught(cx, error, !value_is_undefined(promise)));
    if (!FAILED(call_reporter(cx, function, error, promise))) return true;
    /* A listener has thrown in its turn. If even that cannot be shown, the worker still has to end. */
    if (!error_catch(cx, &error)) return false;
    if (FAILED(call_reporter(cx, "onHandlerError", error, VALUE_UNDEFINED)) && !error_catch(cx, &error)) return false;
    node_worker(cx)->exit_code = EXIT_HANDLER_FAILED;
    return FAIL(false, context_stop(cx, STOP_EXIT));
}

bool loop_report(Context *cx) {
    if (error_catch_termination(cx)) return true;
    Value error;
    CHECK_OR(false, error_catch(cx, &error));
    realm_enter(cx, worker_realm(context_worker(cx)));
    bool is_handled = report(cx, "onException", error, VALUE_UNDEFINED);
    realm_leave(cx);
    return is_handled;
}

/* A promise carries this mark from being reported as unhandled until it is reported as handled. */
static bool was_reported(Context *cx, Promise *promise) {
    return value_is(object_peek_own(cx, &promise->object, SYMBOL_KEY(reported)), VALUE_TRUE);
}

void loop_track_rejection(Context *cx, Promise *promise, bool is_handled) {
    if (is_handled && !was_reported(cx, promise)) return;
    realm_enter(cx, worker_realm(context_worker(cx)));
    if (value_is_undefined(node_slot(cx, SLOT_REJECTIONS)))
        node_set_slot(cx, SLOT_REJECTIONS, value_from_array(array_new(cx, 1)));
    Array *promises = value_as_array(node_slot(cx, SLOT_REJECTIONS));
    /* The commonest case is a handler that is added at once. */
    if (promises->length != 0) {
        Promise *last = value_as_promise(array_at(promises, promises->length - 1));
        if (last->is_handled && !was_reported(cx, last)) promises->object.cell.count = --promises->length;
    }
    if (!array_push(cx, promises, value_from_promise(promise))) cx->is_out_of_memory = true;
    realm_leave(cx);
}

static bool report_rejections(Context *cx, Array *promises) {
    for (uint32_t i = 0; i < promises->length; i++) {
        CHECK_OR(false, context_poll(cx));
        Promise *promise = value_as_promise(array_at(promises, i));
        if (promise->is_handled != was_reported(cx, promise)) continue;
        CHECK_OR(false, object_put(cx, &promise->object, SYMBOL_KEY(reported), value_from_bool(!promise->is_handled),
                                   ATTR_WRITABLE));
        if (!promise->is_handled)
            CHECK_OR(false, report(cx, "onRejection", promise->result, value_from_promise(promise)));
        else if (!process_emit(cx, "rejectionHandled", value_from_promise(promise)))
            CHECK_OR(false, loop_report(cx));
    }
    return true;
}

/* ---- Ticks and microtasks ---- */

static JobQueue *tick_queue(Context *cx) {
    Value queue = node_slot(cx, SLOT_TICKS);
    return value_is_undefined(queue) ? NULL : (JobQueue *)value_as_cell(queue);
}

static void enqueue_tick(Context *cx, Job *job) {
    if (!tick_queue(cx)) node_set_slot(cx, SLOT_TICKS, value_from_internal(&job_queue_new(cx)->cell));
    JobQueue *queue = tick_queue(cx);
    if (queue->last)
        STORE(cx, queue->last, next, job);
    else
        queue->first = job;
    STORE(cx, queue, last, job);
}

Value loop_next_tick(Context *cx, Args args) {
    Array *arguments = NULL;
    Job *job;
    if (args.count > 1) TRY(arguments, array_from_values(cx, args.values + 1, args.count - 1));
    TRY(job, callback_job_new(cx, args_get(args, 0), arguments));
    enqueue_tick(cx, job);
    return VALUE_UNDEFINED;
}

/* throwLater(error): makes it an uncaught exception in the next tick. For any realm. */
static Value loop_throw_later(Context *cx, Args args) {
    realm_enter(cx, worker_realm(context_worker(cx)));
    enqueue_tick(cx, throwing_job_new(cx, args_get(args, 0)));
    realm_leave(cx);
    return VALUE_UNDEFINED;
}

static bool has_jobs(const JobQueue *queue) { return queue && queue->first; }

static bool drain(Context *cx, JobQueue *queue) {
    while (has_jobs(queue) && !job_queue_drain(cx, queue)) CHECK_OR(false, loop_report(cx));
    return true;
}

static bool run_jobs(Context *cx) {
    for (;;) {
        CHECK_OR(false, drain(cx, tick_queue(cx)));
        CHECK_OR(false, drain(cx, cx->jobs));
        if (has_jobs(tick_queue(cx))) continue;
        Value rejections = node_slot(cx, SLOT_REJECTIONS);
        if (value_is_undefined(rejections)) break;
        node_set_slot(cx, SLOT_REJECTIONS, VALUE_UNDEFINED);
        CHECK_OR(false, report_rejections(cx, value_as_array(rejections)));
    }
    weak_clear_kept(cx);
    return true;
}

bool loop_settle(Context *cx, bool has_succeeded) { return (has_succeeded || loop_report(cx)) && run_jobs(cx); }

/* ---- Rounds ---- */

static bool run_cleanups(Context *cx) {
    while (weak_has_cleanups(cx)) CHECK_OR(false, loop_settle(cx, weak_run_cleanups(cx)));
    return true;
}

/* MAYBE_YES if there may be more to do at once. */
static Maybe run_round(Context *cx) {
    NodeWorker *node = node_worker(cx);
    CHECK_OR(MAYBE_FAILED, context_poll(cx));
    CHECK_OR(MAYBE_FAILED, timers_run_due(cx, &node->loop));
    Mail *mail = NULL;
    for (unsigned i = 0; i < MAIL_PER_ROUND && (mail = worker_receive(&node->worker)); i++) {
        CHECK_OR(MAYBE_FAILED, loop_settle(cx, mail->deliver(&node->worker, mail)));
        /* What has come since belongs to the next round, and so does the rest of a backlog once a timer is due. */
        if (!node->worker.unread || timers_are_due(&node->loop)) break;
    }
    CHECK_OR(MAYBE_FAILED, timers_run_immediates(cx, &node->loop));
    CHECK_OR(MAYBE_FAILED, run_cleanups(cx));
    return maybe_from_bool(node->loop.has_immediates || node->worker.unread ||
                           atomic_load_explicit(&node->worker.inbox, memory_order_relaxed));
}

Value loop_exit(Context *cx) {
    NodeWorker *node = node_worker(cx);
    if (!node->is_exiting) {
        node->is_exiting = true;
        CHECK(process_emit(cx, "exit", value_from_int(node->exit_code)));
    }
    CHECK(target_finish(cx));
    return context_stop(cx, STOP_EXIT);
}

bool loop_run(Context *cx) {
    NodeWorker *node = node_worker(cx);
    do {
        while (node->loop.references != 0) {
            Maybe has_more;
            TRY_OR(false, has_more, run_round(cx));
            if (has_more == MAYBE_YES || node->loop.references == 0) continue;
            CHECK_OR(false, timers_arm(cx, &node->loop));
            /* The main worker keeps its stack while it has children, lest they take every one and it be unable to hear
             * of their failure. */
            if (node->parent || list_is_empty(&node->children)) return true;
            CHECK_OR(false, context_park(cx, NO_DEADLINE));
        }
        CHECK_OR(false, loop_settle(cx, process_emit(cx, "beforeExit", value_from_int(node->exit_code))));
    } while (node->loop.references != 0);

    if (node->awaits_entry && !node->has_exit_code) {
        node->exit_code = EXIT_UNSETTLED_AWAIT;
        if (!node->parent)
            CHECK_OR(false,
                     loop_settle(cx, !FAILED(node_call(cx, "internal/node/uncaught", "onUnsettledAwait", NO_ARGS))));
    }
    loop_exit(cx);
    if (loop_report(cx)) context_stop(cx, STOP_EXIT);
    return false;
}

/* ---- binding('loop') ---- */

static const PropertySpec loop_natives[] = {
    LOOP_NATIVES,
    METHOD("nextTick", 1, loop_next_tick),
    METHOD("throwLater", 1, loop_throw_later),
};
const NodeBinding loop_binding = {PROPERTIES(loop_natives)};
