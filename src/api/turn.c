/* turn.c: a worker's side of its work: running requests, and reporting their outcomes.
 * A request is on `running` until its value has settled, and on `settled` until the jobs that it queued have run. */
#include "api/api.h"

#include "vm/worker/interrupt.h"

static mf_result *request_of(Link *link) { return CONTAINER_OF(link, mf_result, link); }
static mf_result **ticket_holder(Value ticket) { return (mf_result **)(value_as_cell(ticket) + 1); }

void request_settle(mf_worker *worker, mf_result *request) {
    if (request->ticket.value.bits) *ticket_holder(request->ticket.value) = NULL;
    root_remove(&request->ticket);
    if (request->limits) limits_note_settled(request);
    list_remove(&request->link);
    list_push_back(&worker->settled, &request->link);
}

static bool settle_request(Context *cx, mf_result *request, Value value) {
    CHECK_OR(false, result_capture(cx, request, value));
    request_settle(api_worker(cx), request);
    return true;
}

static Value promise_settled(Context *cx, Job *job) {
    mf_result *request = *ticket_holder(job->data[0]);
    return result_from_success(
        !request ||
        settle_request(cx, request, reaction_is_rejection(job) ? throw_value(cx, job->argument) : job->argument));
}

static bool deliver_request(Worker *worker, Mail *mail) {
    Context *cx = &worker->cx;
    mf_result *request = CONTAINER_OF(mail, mf_result, mail);
    list_push_back(&api_worker(cx)->running, &request->link);
    if (request->limits && !limits_begin(cx, request)) return FAIL(true, request_settle(api_worker(cx), request));
    Value value = api_call_task(cx, request->task, request->argument);
    if (!value_is_kind(value, KIND_PROMISE)) return settle_request(cx, request, value);
    Cell *ticket = gc_alloc(&cx->heap, KIND_BYTES, sizeof(Cell) + sizeof(mf_result *));
    root_add(cx, &request->ticket, value_from_internal(ticket));
    *ticket_holder(request->ticket.value) = request;
    Job *reaction = job_new(cx, promise_settled);
    reaction->data[0] = request->ticket.value;
    promise_add_reaction(cx, value_as_promise(value), reaction);
    return true;
}

static void discard_request(Mail *mail) {
    mf_result *request = CONTAINER_OF(mail, mf_result, mail);
    result_set_ended(request, request->worker);
    result_complete(request);
}

Mail *request_mail(mf_result *request) {
    request->mail = (Mail){.deliver = deliver_request, .discard = discard_request};
    return &request->mail;
}

bool turn_start(Context *cx) {
    current_realm(cx)->forbids_eval = api_worker(cx)->options.forbids_eval;
    return true;
}

bool turn_report_uncaught(Context *cx, Value error, UNUSED Promise *promise) {
    mf_worker *worker = api_worker(cx);
    throw_again(cx, error);
    if (!worker->options.on_uncaught)
        return result_capture(cx, worker->exit, VALUE_EXCEPTION) && FAIL(false, context_stop(cx, STOP_EXIT));
    mf_result *result = result_new(worker->runtime, 0);
    if (!result) return FAIL(false, throw_out_of_memory(cx));
    result->data = worker->options.data;
    bool is_captured = result_capture(cx, result, VALUE_EXCEPTION);
    (is_captured ? worker->options.on_uncaught : mf_result_free)(result);
    return is_captured;
}

void turn_complete_settled(Context *cx) {
    mf_worker *worker = api_worker(cx);
    for (Link *link; (link = list_pop_front(&worker->settled));) {
        mf_result *request = request_of(link);
        bool is_hosted = request == worker->hosted;
        if (is_hosted) worker->hosted = NULL;
        if (!is_hosted || request->done) result_complete(request);
    }
}

static bool expects_mail(const mf_worker *worker) {
    return worker->deferred_count != 0 || worker->worker.cx.timed_wait_count != 0 || worker->base.loop.references != 0;
}

static void stall_running(mf_worker *worker) {
    while (!list_is_empty(&worker->running)) {
        result_set_status(request_of(worker->running.next), MF_STALLED,
                          "Nothing is left that could settle the promise");
        request_settle(worker, request_of(worker->running.next));
    }
    turn_complete_settled(&worker->worker.cx);
}

LoopStep turn_next_step(Context *cx, bool has_work) {
    mf_worker *worker = api_worker(cx);
    /* Read first, so that the mail which was posted before mf_worker_finish() is seen. */
    bool is_finishing = atomic_load(&worker->is_finishing);
    if (worker->is_hosted && !worker->hosted) return STEP_IDLE;
    if (has_work || atomic_load(&worker->worker.inbox)) return STEP_ROUND;
    if (expects_mail(worker)) return worker->hosted ? STEP_PARK : STEP_IDLE;
    if (is_finishing || worker->hosted) stall_running(worker);
    if (is_finishing) context_stop(cx, STOP_EXIT);
    return is_finishing ? STEP_END : STEP_IDLE;
}

void turn_drop_work(HostWorker *base) {
    mf_worker *worker = (mf_worker *)base;
    while (!list_is_empty(&worker->running)) request_settle(worker, request_of(worker->running.next));
    LIST_FOR_EACH (link, &worker->settled) result_set_ended(request_of(link), &worker->worker);
    turn_complete_settled(&worker->worker.cx);
}
