/* turn.c: a worker's side of its work: running requests and jobs, and reporting their outcomes.
 * A request is on `running` until its value has settled, and on `settled` until the jobs that it queued have run. */
#include "api/grants.h"

#include "vm/heap/weak.h"
#include "vm/heap/wrapper.h"
#include "vm/hooks/inspector_hooks.h"
#include "vm/worker/interrupt.h"

static mf_result *request_of(Link *link) { return CONTAINER_OF(link, mf_result, link); }
static mf_result **ticket_holder(Value ticket) { return (mf_result **)(value_as_cell(ticket) + 1); }

static void move_to_settled(mf_worker *worker, mf_result *request) {
    if (request->ticket.value.bits) *ticket_holder(request->ticket.value) = NULL;
    root_remove(&request->ticket);
    list_remove(&request->link);
    list_push_back(&worker->settled, &request->link);
}

static bool settle_request(Context *cx, mf_result *request, Value value) {
    CHECK_OR(false, result_capture(cx, request, value));
    move_to_settled(api_worker(cx), request);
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

void worker_track_rejection(Context *cx, Promise *promise, bool is_handled) {
    Root *list = &api_worker(cx)->rejections;
    if (is_handled) return;
    if (value_is_undefined(list->value)) list->value = value_from_array(array_new(cx, 0));
    Array *promises = value_as_array(list->value);
    /* Each time that the list has doubled, those that have got a handler since are dropped. */
    if (promises->length >= 16 && (promises->length & (promises->length - 1)) == 0) {
        Array *kept = array_new(cx, 0);
        for (uint32_t i = 0; i < promises->length; i++) {
            Value earlier = array_at(promises, i);
            if (!value_as_promise(earlier)->is_handled && !array_push(cx, kept, earlier)) return;
        }
        if (kept->length <= promises->length / 2) list->value = value_from_array(promises = kept);
    }
    if (!array_push(cx, promises, value_from_promise(promise))) return; /* the worker is ending */
}

static bool report_uncaught(Context *cx, bool is_rejection) {
    mf_worker *worker = api_worker(cx);
    Value error;
    if (error_catch(cx, &error)) {
        CHECK_OR(false, inspector_note_uncaught(cx, error, is_rejection));
        throw_again(cx, error);
    }
    if (!worker->options.on_uncaught)
        return result_capture(cx, worker->exit, VALUE_EXCEPTION) && FAIL(false, context_stop(cx, STOP_EXIT));
    mf_result *result = result_new(worker->runtime, 0);
    if (!result) return FAIL(false, throw_out_of_memory(cx));
    result->data = worker->options.data;
    bool is_captured = result_capture(cx, result, VALUE_EXCEPTION);
    (is_captured ? worker->options.on_uncaught : mf_result_free)(result);
    return is_captured;
}

bool worker_report_uncaught(Context *cx) { return report_uncaught(cx, false); }

static bool report_rejections(Context *cx) {
    Root *list = &api_worker(cx)->rejections;
    Value promises = list->value;
    list->value = VALUE_UNDEFINED;
    for (uint32_t i = 0; value_is_object(promises) && i < value_as_array(promises)->length; i++) {
        const Promise *promise = value_as_promise(array_at(value_as_array(promises), i));
        if (promise->is_handled) continue;
        throw_value(cx, promise->result);
        CHECK_OR(false, report_uncaught(cx, true));
    }
    return true;
}

static void complete_settled(mf_worker *worker) {
    for (Link *link; (link = list_pop_front(&worker->settled));) {
        if (request_of(link) == worker->hosted)
            worker->hosted = NULL;
        else
            result_complete(request_of(link));
    }
}

bool worker_run_jobs(Context *cx) {
    while ((cx->jobs && cx->jobs->first) || weak_has_cleanups(cx)) {
        if (!job_queue_drain(cx, cx->jobs) || !weak_run_cleanups(cx)) CHECK_OR(false, worker_report_uncaught(cx));
    }
    weak_clear_kept(cx);
    complete_settled(api_worker(cx));
    return report_rejections(cx);
}

static bool run_mail(Worker *worker) {
    Context *cx = &worker->cx;
    CHECK_OR(false, worker_run_jobs(cx));
    for (Mail *mail; context_poll(cx) && (mail = worker_receive(worker));) {
        if (!mail->deliver(worker, mail)) CHECK_OR(false, worker_report_uncaught(cx));
        CHECK_OR(false, worker_run_jobs(cx));
        /* Timers get a round after each batch, so that a stream of mail cannot starve them. */
        if (api_grants(cx) && (!worker->unread || timers_are_due(&api_grants(cx)->loop)))
            CHECK_OR(false, timers_run_round(cx));
    }
    return api_ready(cx) && (!api_grants(cx) || timers_run_round(cx));
}

static bool expects_mail(const mf_worker *worker) {
    return worker->deferred_count != 0 || worker->worker.cx.timed_wait_count != 0 ||
           (worker->grants && worker->grants->loop.references != 0);
}

static void stall_running(mf_worker *worker) {
    while (!list_is_empty(&worker->running)) {
        result_set_status(request_of(worker->running.next), MF_STALLED,
                          "Nothing is left that could settle the promise");
        move_to_settled(worker, request_of(worker->running.next));
    }
    complete_settled(worker);
}

bool worker_turn(Worker *base) {
    Context *cx = &base->cx;
    mf_worker *worker = api_worker(cx);
    /* Read first, so that the mail which was posted before mf_worker_finish() is seen. */
    bool is_finishing = atomic_load(&worker->is_finishing);
    if (!worker_realm(base)) worker_set_realm(base, realm_new(cx, (RealmOptions){0}));
    realm_enter(cx, worker_realm(base));
    bool goes_on = run_mail(base);
    while (goes_on && worker->hosted && expects_mail(worker)) goes_on = context_park(cx, NO_DEADLINE) && run_mail(base);
    realm_leave(cx);
    if (!goes_on || expects_mail(worker) || !(is_finishing || worker->hosted)) return goes_on;
    stall_running(worker);
    if (is_finishing) context_stop(cx, STOP_EXIT);
    return !is_finishing;
}

void worker_drop_work(Worker *base) {
    mf_worker *worker = api_worker(&base->cx);
    while (!list_is_empty(&worker->running)) move_to_settled(worker, request_of(worker->running.next));
    LIST_FOR_EACH (link, &worker->settled) result_set_ended(request_of(link), base);
    grants_free(worker);
    complete_settled(worker);
}
