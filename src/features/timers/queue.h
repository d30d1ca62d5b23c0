/* queue.h: a worker's pending timers and immediates, and the phases of the event loop that run them. */
#pragma once

#include "host/host.h"

/* The fields of a timer or an immediate, which is an Instance. An immediate has only those before TIMER_DELAY. */
enum {
    TIMER_CALLBACK,  /* undefined once it has been cleared */
    TIMER_ARGUMENTS, /* an array, or undefined */
    TIMER_FLOW,
    TIMER_FLAGS,
    TIMER_DELAY, /* whole milliseconds */
    TIMER_DUE,   /* milliseconds since the time origin */
    TIMER_SERIAL,
    TIMER_INDEX, /* in the heap, while it is pending */
    TIMER_ID,    /* undefined until it is converted to a number */
    TIMER_FIELD_COUNT,
    IMMEDIATE_FIELD_COUNT = TIMER_DELAY,
};

typedef enum {
    TIMER_IS_PENDING = 1 << 0,
    TIMER_WANTS_REF = 1 << 1, /* it keeps the loop alive while it is pending */
    TIMER_REPEATS = 1 << 2,
} TimerFlag;

/* Whether it is what setTimeout(), setInterval() or setImmediate() returns. */
bool value_is_timer(Value v);

static inline bool timer_has(const Instance *timer, TimerFlag flag) {
    return value_as_int(timer->fields[TIMER_FLAGS]) & flag;
}
/* Keeps the loop's count of references up to date. */
void timer_set_flag(Context *cx, Instance *timer, TimerFlag flag, bool is_set);

/* Starts it, or starts its delay again. */
MUST_USE bool timer_schedule(Context *cx, Instance *timer);
void timer_unschedule(Context *cx, Instance *timer);
/* Gives it a number, by which timer_by_id() finds it while it is pending. */
Value timer_id(Context *cx, Instance *timer);
/* A timer or undefined. `id` is a number or a string. */
Value timer_by_id(Context *cx, Value id);

MUST_USE bool immediate_schedule(Context *cx, Instance *immediate);
void immediate_clear(Context *cx, Instance *immediate);

extern const Feature timers_feature;

/* Its state. The root holds a Tuple of these. */
enum { QUEUE_HEAP, QUEUE_IMMEDIATES, QUEUE_BY_ID, QUEUE_PART_COUNT };
typedef struct TimerQueue {
    Root parts;
    uint64_t last_serial;
} TimerQueue;

void timer_queue_open(Context *cx, void *state);
void timer_queue_prune(Context *cx, void *state);
const char *timer_queue_find_obstacle(Context *cx, const void *state);
void timer_queue_fork(void *state, const void *original);
