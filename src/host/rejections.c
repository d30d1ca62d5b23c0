/* rejections.c: the tracker of promises that were rejected with no handler.
 *
 * It lists each such promise, and each that has been reported and then got a handler, with the flow that was running.
 * The host hears once the job queues are dry, and only of those whose state is still news. */
#include "host/calls.h"

enum { ENTRY_PROMISE, ENTRY_FLOW, ENTRY_SIZE };

static Promise *promise_at(const Array *list, uint32_t index) {
    return value_as_promise(array_at(list, index + ENTRY_PROMISE));
}

/* A promise carries this mark from being reported as unhandled until it is reported as handled. */
static bool was_reported(Context *cx, Promise *promise) {
    return value_is(object_peek_own(cx, &promise->object, SYMBOL_KEY(reported)), VALUE_TRUE);
}

static bool is_news(Context *cx, Promise *promise) { return promise->is_handled == was_reported(cx, promise); }

/* Most get a handler soon. An endless chain of jobs never lets the queues run dry, so they are dropped as it goes. */
static void drop_old_news(Context *cx, Array *list) {
    enum { LEAST_TO_SEARCH = 32 };
    Value *items = list->object.elements;
    uint32_t length = list->length, kept = 0;
    if (length != 0 && !is_news(cx, promise_at(list, length - ENTRY_SIZE))) length -= ENTRY_SIZE;
    bool has_doubled = length >= LEAST_TO_SEARCH && (length & (length - 1)) == 0;
    for (uint32_t i = 0; has_doubled && i < length; i += ENTRY_SIZE)
        kept += is_news(cx, promise_at(list, i)) ? ENTRY_SIZE : 0;
    /* With less to gain, the list would be back at this length too soon. */
    if (has_doubled && kept <= length / 4 * 3) {
        for (uint32_t from = 0, to = 0; from < length; from += ENTRY_SIZE) {
            if (!is_news(cx, promise_at(list, from))) continue;
            memmove(items + to, items + from, ENTRY_SIZE * sizeof *items);
            to += ENTRY_SIZE;
        }
        barrier(cx, &list->object.cell);
        length = kept;
    }
    list->object.cell.count = list->length = length;
}

void loop_track_rejection(Context *cx, Promise *promise, bool is_handled) {
    if (is_handled && !was_reported(cx, promise)) return;
    Array *list = value_as_array(loop_queue(&host_worker(cx)->loop, QUEUE_REJECTIONS));
    if (!list) loop_set_queue(cx, QUEUE_REJECTIONS, value_from_array(list = array_new(cx, ENTRY_SIZE)));
    drop_old_news(cx, list);
    uint32_t index = list->length;
    if (!array_push(cx, list, value_from_promise(promise)) || !array_push(cx, list, flow_to_value(cx->flow)))
        list->object.cell.count = list->length = index; /* scripts are being stopped */
}

static bool report(Context *cx, Promise *promise) {
    const Host *host = host_of(cx);
    Value mark = value_from_bool(!promise->is_handled);
    CHECK_OR(false, object_put(cx, &promise->object, SYMBOL_KEY(reported), mark, ATTR_WRITABLE));
    if (!promise->is_handled) return loop_announce(cx, promise->result, promise);
    CHECK_OR(false, loop_tell_observer(cx, "rejectionhandled", promise->result, promise));
    return !host->rejection_handled || host->rejection_handled(cx, promise) || loop_report(cx);
}

bool loop_report_rejections(Context *cx) {
    const Array *list = value_as_array(loop_queue(&host_worker(cx)->loop, QUEUE_REJECTIONS));
    loop_set_queue(cx, QUEUE_REJECTIONS, (Value){0});
    for (uint32_t i = 0; i < list->length; i += ENTRY_SIZE) {
        /* Describing the reason may run script, which the call that rejected it answers for. A call that was cut short
         * may have been about to handle it. */
        if (!is_news(cx, promise_at(list, i)) || !flow_enter(cx, value_as_flow(array_at(list, i + ENTRY_FLOW))))
            continue;
        if (!context_poll(cx) || !report(cx, promise_at(list, i))) CHECK_OR(false, flow_recover(cx));
    }
    return true;
}
