/* jobs.c: what follows each callback of the event loop: its uncaught exception, its ticks and its microtasks. */
#include "host/calls.h"
#include "host/library.h"
#include "vm/heap/weak.h"
#include "vm/hooks/inspector_hooks.h"

/* ---- Making jobs ---- */

static Value run_callback(Context *cx, Job *job) {
    if (!job->data[1].bits) return call_function(cx, job->data[0], VALUE_UNDEFINED, NO_ARGS);
    return call_function_list(cx, job->data[0], VALUE_UNDEFINED, value_as_array(job->data[1]));
}

Job *callback_job_new(Context *cx, Value callback, Array *arguments) {
    if (!value_is_callable(callback)) return FAIL(NULL, throw_invalid_type(cx, "callback", "function", callback));
    Job *job = job_new(cx, run_callback);
    job->data[0] = callback;
    if (arguments) job->data[1] = value_from_array(arguments);
    return job;
}

static Value throw_argument(Context *cx, Job *job) { return throw_value(cx, job->argument); }

Job *throwing_job_new(Context *cx, Value error) {
    Job *job = job_new(cx, throw_argument);
    job->argument = error;
    return job;
}

void loop_set_queue(Context *cx, uint32_t which, Value queue) {
    Root *queues = &host_worker(cx)->loop.queues;
    if (!queues->value.bits) root_add(cx, queues, value_from_internal(&tuple_new(cx, QUEUE_COUNT)->cell));
    tuple_set(cx, (Tuple *)value_as_cell(queues->value), which, queue);
}

static JobQueue *tick_queue(const Context *cx) {
    return (JobQueue *)value_as_cell(loop_queue(&host_worker(cx)->loop, QUEUE_TICKS));
}

void loop_enqueue_tick(Context *cx, Job *job) {
    if (!tick_queue(cx)) loop_set_queue(cx, QUEUE_TICKS, value_from_internal(&job_queue_new(cx)->cell));
    job_queue_add(cx, tick_queue(cx), job);
}

Value loop_next_tick(Context *cx, Args args) {
    Array *arguments = NULL;
    Job *job;
    if (args.count > 1) TRY(arguments, array_from_values(cx, args.values + 1, args.count - 1));
    TRY(job, callback_job_new(cx, args_get(args, 0), arguments));
    loop_enqueue_tick(cx, job);
    return VALUE_UNDEFINED;
}

Value loop_queue_microtask(Context *cx, Args args) {
    Job *job;
    TRY(job, callback_job_new(cx, args_get(args, 0), NULL));
    job_enqueue(cx, job);
    return VALUE_UNDEFINED;
}

/* ---- Running them ---- */

static RealmSlot observer_slot;

void loop_set_observer(Context *cx, Value observer) { slot_set(cx, &observer_slot, observer); }

/* A realm that was granted nothing, such as a vm context, has no events of its own, and leaves them to the first. */
static Value observer_for(Context *cx, Realm *failed) {
    realm_enter(cx, failed);
    bool has_own_events = features_granted(cx) != 0;
    Value own = failed->is_closed ? VALUE_UNDEFINED : slot_get(cx, &observer_slot);
    realm_leave(cx);
    if (has_own_events) return own;
    realm_enter(cx, worker_realm(context_worker(cx)));
    Value first = slot_get(cx, &observer_slot);
    realm_leave(cx);
    return first;
}

static Maybe tell_observer(Context *cx, Realm *failed, const char *type, Value error, Promise *promise) {
    Value observer = observer_for(cx, promise ? object_realm(&promise->object) : failed), ignored;
    if (value_is_undefined(observer)) return MAYBE_NO;
    Value result =
        call_function(cx, observer, VALUE_UNDEFINED,
                      ARGS(value_from_ascii(cx, type), error, value_from_object_or_undefined((Object *)promise)));
    /* It catches what listeners throw. If it fails itself, the first error is still the one to report. */
    if (FAILED(result)) return error_catch(cx, &ignored) ? MAYBE_NO : MAYBE_FAILED;
    return maybe_from_bool(value_is(result, VALUE_TRUE));
}

Maybe loop_tell_observer(Context *cx, const char *type, Value error, Promise *promise) {
    return tell_observer(cx, current_realm(cx), type, error, promise);
}

static bool announce(Context *cx, Realm *failed, Value error, Promise *promise) {
    Maybe is_handled;
    TRY_OR(false, is_handled, tell_observer(cx, failed, promise ? "unhandledrejection" : "error", error, promise));
    return is_handled == MAYBE_YES ||
           (inspector_note_uncaught(cx, error, promise != NULL) && host_of(cx)->uncaught(cx, error, promise));
}

bool loop_announce(Context *cx, Value error, Promise *promise) {
    return announce(cx, current_realm(cx), error, promise);
}

/* The exception belongs to the realm of the script that threw it, or if no script did, to `running`. */
static bool report(Context *cx, Realm *running) {
    if (error_catch_termination(cx)) return true;
    Realm *failed = cx->throw_script ? cx->throw_script->realm : running;
    Value error;
    CHECK_OR(false, error_catch(cx, &error));
    realm_enter(cx, worker_realm(context_worker(cx)));
    bool goes_on = announce(cx, failed, error, NULL);
    realm_leave(cx);
    return goes_on;
}

bool loop_report(Context *cx) { return report(cx, current_realm(cx)); }

/* After a failure, straight under the loop. */
static bool recover(Context *cx) { return loop_report(cx) || flow_recover(cx); }

static bool has_jobs(const JobQueue *queue) { return queue && queue->first; }

static NOINLINE bool drain(Context *cx, JobQueue *queue) {
    while (queue->first) {
        if (UNLIKELY(!context_poll(cx))) CHECK_OR(false, recover(cx));
        Job *job = job_queue_take(cx, queue);
        bool has_failed = flow_enter(cx, job->flow) && !job_run(cx, job);
        if (has_failed && !report(cx, job->realm)) CHECK_OR(false, flow_recover(cx));
    }
    return true;
}

bool loop_settle(Context *cx, bool has_succeeded) {
    const HostWorker *worker = host_worker(cx);
    if (!has_succeeded) CHECK_OR(false, recover(cx));
    for (;;) {
        if (has_jobs(tick_queue(cx))) CHECK_OR(false, drain(cx, tick_queue(cx)));
        if (has_jobs(cx->jobs)) CHECK_OR(false, drain(cx, cx->jobs));
        if (has_jobs(tick_queue(cx))) continue;
        flow_enter(cx, NULL);
        if (worker->host->jobs_drained) worker->host->jobs_drained(cx);
        if (!loop_queue(&worker->loop, QUEUE_REJECTIONS).bits) break;
        CHECK_OR(false, loop_report_rejections(cx));
    }
    weak_clear_kept(cx);
    return true;
}
