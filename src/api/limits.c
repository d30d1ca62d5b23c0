/* limits.c: requests that have limits of their own, and cancellers.
 *
 * Such a request may have to be answered while its worker still holds it. So the host gets a second result, the answer,
 * which is filled in by whichever comes first: the request's completion, or its being cut short. */
#include "api/api.h"

#include "base/clock.h"
#include "base/memory.h"

struct mf_canceller {
    atomic_uint references; /* the host's, and each call's */
    Mutex lock;             /* guards the rest; taken before a call's */
    Link calls;
    bool is_cancelled;
};

typedef struct LimitedCall {
    Call call;
    _Atomic(mf_result *) answer; /* NULL once it has been given */
    mf_result *running;          /* the request, while it is running; the worker's alone */
    mf_canceller *canceller;
    Link link; /* on that one's list */
} LimitedCall;

static LimitedCall *limited(Call *call) { return CONTAINER_OF(call, LimitedCall, call); }

/* ---- Cancellers ---- */

mf_canceller *mf_canceller_new(void) {
    mf_canceller *canceller = MEM_NEW(mf_canceller);
    if (!canceller) return NULL;
    canceller->references = 1;
    list_init(&canceller->calls);
    return canceller;
}

void mf_canceller_cancel(mf_canceller *canceller) {
    if (!canceller) return;
    mutex_lock(&canceller->lock);
    canceller->is_cancelled = true;
    LIST_FOR_EACH (link, &canceller->calls) call_cancel(&CONTAINER_OF(link, LimitedCall, link)->call);
    mutex_unlock(&canceller->lock);
}

void mf_canceller_free(mf_canceller *canceller) {
    if (canceller && --canceller->references == 0) mem_free(canceller);
}

static void join_canceller(LimitedCall *call, mf_canceller *canceller) {
    canceller->references++;
    call->canceller = canceller;
    mutex_lock(&canceller->lock);
    list_push_back(&canceller->calls, &call->link);
    if (canceller->is_cancelled) call_cancel(&call->call);
    mutex_unlock(&canceller->lock);
}

/* ---- Calls ---- */

static void answer_cut(Call *call, CallState why, const char *stack) {
    mf_result *answer = atomic_exchange(&limited(call)->answer, NULL);
    if (!answer) return;
    if (why == CALL_OUT_OF_CPU)
        result_set_stopped(answer, MF_CALL_OUT_OF_CPU, "The call has spent its CPU time", stack);
    else if (why == CALL_TIMED_OUT)
        result_set_stopped(answer, MF_CALL_TIMED_OUT, "The call has timed out", stack);
    else
        result_set_stopped(answer, MF_CALL_CANCELLED, "The call has been cancelled", stack);
    result_complete(answer);
}

static void drop_request(Context *cx, Call *call) {
    if (limited(call)->running) request_settle(api_worker(cx), limited(call)->running);
}

static void destroy_call(Call *call) {
    mf_canceller *canceller = limited(call)->canceller;
    if (canceller) {
        mutex_lock(&canceller->lock);
        list_remove(&limited(call)->link);
        mutex_unlock(&canceller->lock);
        mf_canceller_free(canceller);
    }
    mem_free(limited(call));
}

static void move_outcome(mf_result *to, mf_result *from) {
    to->status = from->status;
    to->number = from->number;
    to->size = from->size;
    to->text = from->text;
    to->error_name = from->error_name;
    to->error_message = from->error_message;
    to->error_stack = from->error_stack;
    to->message = mf_result_take_message(from);
    to->strings = from->strings;
    from->strings = NULL;
}

/* One that was cut short has no outcome of its own, and the timer thread may not have answered yet. */
static void relay(mf_result *request) {
    LimitedCall *call = request->limits;
    CallState state = call->call.state;
    mf_result *answer = state == CALL_LIVE ? atomic_exchange(&call->answer, NULL) : NULL;
    if (answer) move_outcome(answer, request);
    if (state != CALL_LIVE) answer_cut(&call->call, state, NULL);
    mf_result_free(request);
    call_release(&call->call);
    if (answer) result_complete(answer);
}

static uint64_t to_nanoseconds(uint64_t ms) { return MIN(ms, UINT64_MAX / 4 / NS_PER_MS) * NS_PER_MS; }

mf_result *limits_apply(mf_worker *worker, mf_result *request, const mf_request *options) {
    static const CallClient client = {.cut = answer_cut, .dropped = drop_request, .destroy = destroy_call};
    mf_result *answer = result_new(worker->runtime, 0);
    LimitedCall *call = answer ? MEM_NEW(LimitedCall) : NULL;
    if (call) {
        answer->data = request->data;
        answer->done = request->done;
        answer->is_awaited = request->is_awaited;
        call->answer = answer;
    }
    if (!call || !call_init(&call->call, &client, &worker->base, to_nanoseconds(options->cpu_limit_ms),
                            to_nanoseconds(options->timeout_ms))) {
        mem_free(call);
        mf_result_free(answer);
        return FAIL(NULL, mf_result_free(request));
    }
    request->limits = call;
    request->done = relay;
    if (options->canceller) join_canceller(call, options->canceller);
    return answer;
}

bool limits_begin(Context *cx, mf_result *request) {
    request->limits->running = request;
    return flow_enter(cx, flow_new(cx, &request->limits->call));
}

void limits_note_settled(mf_result *request) { request->limits->running = NULL; }

bool limits_have_cut(const mf_result *request) { return request->limits && request->limits->call.state != CALL_LIVE; }
