/* queue.c: pending timers are in a binary heap, ordered by when they are due and then by when they were set. Nothing
 * polls while it is being changed. */
#include "features/timers/queue.h"

#include "base/clock.h"
#include "host/calls.h"
#include "vm/exec/call.h"
#include "vm/value/convert.h"

static TimerQueue *open_queue(const Context *cx) { return feature_state_if_open(cx, &timers_feature); }
static Tuple *parts_of(const TimerQueue *queue) { return (Tuple *)value_as_cell(queue->parts.value); }
static Array *heap_of(const TimerQueue *queue) { return value_as_array(parts_of(queue)->items[QUEUE_HEAP]); }
static Instance *timer_at(const Array *list, uint32_t index) {
    return (Instance *)value_as_object(array_at(list, index));
}
static double field_of(const Instance *timer, uint32_t field) { return value_as_number(timer->fields[field]); }
static double now_ms(Context *cx) { return value_as_number(host_now(cx, (Args){0})); }

static bool holds_loop(const Instance *timer) {
    return timer_has(timer, TIMER_IS_PENDING) && timer_has(timer, TIMER_WANTS_REF);
}

void timer_set_flag(Context *cx, Instance *timer, TimerFlag flag, bool is_set) {
    bool holds = holds_loop(timer);
    int32_t others = value_as_int(timer->fields[TIMER_FLAGS]) & ~(int32_t)flag;
    timer->fields[TIMER_FLAGS] = value_from_int(is_set ? others | (int32_t)flag : others);
    loop_hold(&host_worker(cx)->loop, &holds, holds_loop(timer));
}

/* ---- The heap ---- */

static bool precedes(const Instance *a, const Instance *b) {
    double due = field_of(a, TIMER_DUE), other = field_of(b, TIMER_DUE);
    return due != other ? due < other : field_of(a, TIMER_SERIAL) < field_of(b, TIMER_SERIAL);
}

static void place(Context *cx, Array *heap, uint32_t index, Instance *timer) {
    object_set_element(cx, &heap->object, index, value_from_object(&timer->object));
    timer->fields[TIMER_INDEX] = value_from_int((int32_t)index);
}

/* Puts a timer where it belongs, starting from the vacant place at `index`. */
static void settle(Context *cx, Array *heap, Instance *timer, uint32_t index) {
    for (; index > 0 && precedes(timer, timer_at(heap, (index - 1) / 2)); index = (index - 1) / 2)
        place(cx, heap, index, timer_at(heap, (index - 1) / 2));
    for (uint32_t child; (child = 2 * index + 1) < heap->length; index = child) {
        if (child + 1 < heap->length && precedes(timer_at(heap, child + 1), timer_at(heap, child))) child++;
        if (!precedes(timer_at(heap, child), timer)) break;
        place(cx, heap, index, timer_at(heap, child));
    }
    place(cx, heap, index, timer);
}

static void publish_deadline(Context *cx, const Array *heap) {
    HostWorker *worker = host_worker(cx);
    worker->loop.timer_deadline =
        heap->length == 0 ? 0
                          : worker->time_origin + (uint64_t)(field_of(timer_at(heap, 0), TIMER_DUE) * NS_PER_MS) + 1;
}

static Object *id_table(const TimerQueue *queue) { return value_as_object(parts_of(queue)->items[QUEUE_BY_ID]); }

static bool remember_id(Context *cx, const TimerQueue *queue, Instance *timer) {
    if (value_is_undefined(timer->fields[TIMER_ID]) || !timer_has(timer, TIMER_IS_PENDING)) return true;
    if (!id_table(queue))
        tuple_set(cx, parts_of(queue), QUEUE_BY_ID, value_from_object(object_new_with_prototype(cx, NULL)));
    PropertyKey key = key_from_uint64(cx, (uint64_t)field_of(timer, TIMER_ID));
    return object_create_data(cx, id_table(queue), key, value_from_object(&timer->object));
}

bool timer_schedule(Context *cx, Instance *timer) {
    TimerQueue *queue;
    TRY_OR(false, queue, (TimerQueue *)feature_state(cx, &timers_feature));
    Array *heap = heap_of(queue);
    bool was_pending = timer_has(timer, TIMER_IS_PENDING);
    if (!was_pending) CHECK_OR(false, array_push(cx, heap, value_from_object(&timer->object)));
    timer->fields[TIMER_DUE] = value_from_double(now_ms(cx) + field_of(timer, TIMER_DELAY));
    timer->fields[TIMER_SERIAL] = value_from_double((double)++queue->last_serial);
    settle(cx, heap, timer, was_pending ? (uint32_t)value_as_int(timer->fields[TIMER_INDEX]) : heap->length - 1);
    timer_set_flag(cx, timer, TIMER_IS_PENDING, true);
    publish_deadline(cx, heap);
    return was_pending || remember_id(cx, queue, timer);
}

void timer_unschedule(Context *cx, Instance *timer) {
    if (!timer_has(timer, TIMER_IS_PENDING)) return;
    const TimerQueue *queue = open_queue(cx);
    Array *heap = heap_of(queue);
    Instance *last = timer_at(heap, heap->length - 1);
    heap->object.cell.count = --heap->length;
    if (last != timer) settle(cx, heap, last, (uint32_t)value_as_int(timer->fields[TIMER_INDEX]));
    timer_set_flag(cx, timer, TIMER_IS_PENDING, false);
    publish_deadline(cx, heap);
    /* If this fails, scripts are being stopped, and the next poll fails too. */
    if (id_table(queue) && !value_is_undefined(timer->fields[TIMER_ID]))
        object_delete(cx, id_table(queue), key_from_uint64(cx, (uint64_t)field_of(timer, TIMER_ID)));
}

Value timer_id(Context *cx, Instance *timer) {
    TimerQueue *queue = open_queue(cx);
    if (!value_is_undefined(timer->fields[TIMER_ID])) return timer->fields[TIMER_ID];
    timer->fields[TIMER_ID] = value_from_number((double)++queue->last_serial);
    return remember_id(cx, queue, timer) ? timer->fields[TIMER_ID] : VALUE_EXCEPTION;
}

Value timer_by_id(Context *cx, Value id) {
    const TimerQueue *queue = open_queue(cx);
    PropertyKey key;
    if (!queue || !id_table(queue)) return VALUE_UNDEFINED;
    TRY(key, value_to_key(cx, id));
    Value timer;
    TRY(timer, object_get(cx, id_table(queue), key));
    /* A number can be guessed, so it reaches only a realm's own. */
    return value_is_object(timer) && object_realm(value_as_object(timer)) == current_realm(cx) ? timer
                                                                                               : VALUE_UNDEFINED;
}

/* ---- Immediates ---- */

bool immediate_schedule(Context *cx, Instance *immediate) {
    const TimerQueue *queue;
    TRY_OR(false, queue, (TimerQueue *)feature_state(cx, &timers_feature));
    if (!parts_of(queue)->items[QUEUE_IMMEDIATES].bits)
        tuple_set(cx, parts_of(queue), QUEUE_IMMEDIATES, value_from_array(array_new(cx, 1)));
    Array *waiting = value_as_array(parts_of(queue)->items[QUEUE_IMMEDIATES]);
    CHECK_OR(false, array_push(cx, waiting, value_from_object(&immediate->object)));
    timer_set_flag(cx, immediate, TIMER_IS_PENDING, true);
    return host_worker(cx)->loop.has_immediates = true;
}

void immediate_clear(Context *cx, Instance *immediate) {
    timer_set_flag(cx, immediate, TIMER_IS_PENDING, false);
    immediate->fields[TIMER_CALLBACK] = immediate->fields[TIMER_ARGUMENTS] = immediate->fields[TIMER_FLOW] =
        VALUE_UNDEFINED;
}

/* ---- The phases ---- */

static bool can_run(const Instance *timer) {
    return !object_realm(&timer->object)->is_closed && !flow_is_over(value_as_flow(timer->fields[TIMER_FLOW]));
}

/* Not inlined, so that the loop's frame keeps no timer alive. */
static NOINLINE bool run_callback(Context *cx, Instance *timer, bool is_immediate) {
    Value self = value_from_object(&timer->object), callback = timer->fields[TIMER_CALLBACK];
    Value arguments = timer->fields[TIMER_ARGUMENTS];
    bool runs = can_run(timer) && flow_enter(cx, value_as_flow(timer->fields[TIMER_FLOW]));
    if (is_immediate)
        immediate_clear(cx, timer);
    else if (runs && timer_has(timer, TIMER_REPEATS))
        CHECK_OR(false, timer_schedule(cx, timer));
    else
        timer_unschedule(cx, timer);
    if (cx->unwind != UNWIND_NONE || !runs) return cx->unwind == UNWIND_NONE;
    return !FAILED(value_is_undefined(arguments) ? call_function(cx, callback, self, NO_ARGS)
                                                 : call_function_list(cx, callback, self, value_as_array(arguments)));
}

static bool run_timers(Context *cx) {
    const TimerQueue *queue = open_queue(cx);
    const Array *heap = heap_of(queue);
    double round_time = now_ms(cx), round_serial = (double)queue->last_serial;
    while (heap->length != 0 && field_of(timer_at(heap, 0), TIMER_DUE) <= round_time &&
           field_of(timer_at(heap, 0), TIMER_SERIAL) <= round_serial) {
        CHECK_OR(false, loop_settle(cx, run_callback(cx, timer_at(heap, 0), false)));
        CHECK_OR(false, context_poll(cx));
    }
    /* A burst must not leave its storage behind. */
    if (object_element_capacity(&heap->object) / 4 <= heap->length + 4) return true;
    Array *smaller;
    TRY_OR(false, smaller, array_from_values(cx, heap->object.elements, heap->length));
    tuple_set(cx, parts_of(queue), QUEUE_HEAP, value_from_array(smaller));
    return true;
}

static bool run_immediates(Context *cx) {
    Tuple *parts = parts_of(open_queue(cx));
    Array *running = value_as_array(parts->items[QUEUE_IMMEDIATES]);
    parts->items[QUEUE_IMMEDIATES] = (Value){0};
    host_worker(cx)->loop.has_immediates = false;
    for (uint32_t i = 0; i < running->length; i++) {
        Instance *immediate = timer_at(running, i);
        running->object.elements[i] = VALUE_UNDEFINED;
        if (timer_has(immediate, TIMER_IS_PENDING)) CHECK_OR(false, loop_settle(cx, run_callback(cx, immediate, true)));
        CHECK_OR(false, context_poll(cx));
    }
    return true;
}

void timer_queue_open(Context *cx, void *state) {
    static const LoopPhases phases = {run_timers, run_immediates};
    TimerQueue *queue = state;
    root_add(cx, &queue->parts, value_from_internal(&tuple_new(cx, QUEUE_PART_COUNT)->cell));
    tuple_set(cx, parts_of(queue), QUEUE_HEAP, value_from_array(array_new(cx, 1)));
    host_worker(cx)->loop.phases = &phases;
}

/* Removing one moves the last into its place, or above it, and that has been looked at already. What it pushes down
 * into the place has not. */
void timer_queue_prune(Context *cx, void *state) {
    const Array *heap = heap_of(state);
    for (uint32_t i = heap->length; i-- > 0;) {
        while (i < heap->length && !can_run(timer_at(heap, i))) timer_unschedule(cx, timer_at(heap, i));
    }
}

const char *timer_queue_find_obstacle(Context *cx, const void *state) {
    if (heap_of(state)->length != 0) return "a pending timer";
    const Array *immediates = value_as_array(parts_of(state)->items[QUEUE_IMMEDIATES]);
    for (uint32_t i = 0; host_worker(cx)->loop.has_immediates && i < immediates->length; i++) {
        if (timer_has(timer_at(immediates, i), TIMER_IS_PENDING)) return "a pending immediate";
    }
    return NULL;
}

/* So that the number of a timer that has ended is not given to another. */
void timer_queue_fork(void *state, const void *original) {
    ((TimerQueue *)state)->last_serial = ((const TimerQueue *)original)->last_serial;
}
