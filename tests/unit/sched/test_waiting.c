/* Timers, and calls that block. */
#include "actor.h"

#include <unistd.h>

typedef struct Alarm {
    Timer timer;
    atomic_uint fired;
} Alarm;

static atomic_uint alarms_fired;
static atomic_bool gate_reached, gate_open;
static uint64_t last_deadline;

static void ring_in_order(Timer *timer) {
    CHECK(timer->node.key >= last_deadline && timer->node.key <= clock_monotonic());
    last_deadline = timer->node.key;
    CONTAINER_OF(timer, Alarm, timer)->fired++;
    alarms_fired++;
}

static void wait_at_gate(UNUSED Timer *timer) {
    gate_reached = true;
    WAIT_UNTIL(gate_open);
}

static void timers_fire_in_order_unless_cancelled(UNUSED void **state) {
    enum { COUNT = 30000 };
    Timers *timers = timers_new();
    Timer gate = {.fire = wait_at_gate};
    assert_true(timer_start(timers, &gate, 0));
    WAIT_UNTIL(gate_reached);
    Alarm *alarms = mem_alloc_zeroed(COUNT * sizeof *alarms);
    uint64_t seed = 1, now = clock_monotonic();
    for (size_t i = 0; i < (size_t)COUNT * 2; i++) { /* the second round moves each one */
        alarms[i % COUNT].timer.fire = ring_in_order;
        timer_start(timers, &alarms[i % COUNT].timer, now + next_random(&seed) % (100 * NS_PER_MS));
    }
    for (size_t i = 0; i < COUNT; i += 3) assert_true(timer_cancel(timers, &alarms[i].timer));
    gate_open = true;
    WAIT_UNTIL(alarms_fired == COUNT / 3 * 2);
    for (size_t i = 0; i < COUNT; i++) {
        assert_false(timer_cancel(timers, &alarms[i].timer));
        assert_int_equal(alarms[i].fired, i % 3 != 0);
    }
    timers_free(timers);
    mem_free(alarms);
}

static Timers *repeating;

static void ring_slowly_and_repeat(Timer *timer) {
    CONTAINER_OF(timer, Alarm, timer)->fired++;
    sleep_ms(10);
    CONTAINER_OF(timer, Alarm, timer)->fired++;
    timer_start(repeating, timer, clock_monotonic() + NS_PER_MS);
}

static void cancelling_waits_for_a_running_callback(UNUSED void **state) {
    repeating = timers_new();
    Alarm alarm = {.timer.fire = ring_slowly_and_repeat};
    timer_start(repeating, &alarm.timer, 0);
    WAIT_UNTIL(alarm.fired % 2 == 1);
    assert_true(timer_cancel(repeating, &alarm.timer));
    unsigned fired = alarm.fired;
    assert_int_equal(fired % 2, 0);
    sleep_ms(20);
    assert_int_equal(alarm.fired, fired);
    timers_free(repeating);
}

typedef struct Read {
    BlockingJob job;
    int pipe[2];
    char byte;
    atomic_uint began, done;
} Read;

static Read reads[5];

static void read_byte(BlockingJob *job) {
    Read *call = CONTAINER_OF(job, Read, job);
    call->began++;
    CHECK(read(call->pipe[0], &call->byte, 1) == 1);
}

static void read_done(BlockingJob *job) { CONTAINER_OF(job, Read, job)->done++; }

static TaskStep await_read(Actor *self) {
    self->count = task_run_blocking(&self->task, &reads[self->seed].job);
    return TASK_DONE;
}

static void blocking_calls_free_the_carrier_and_can_be_abandoned(UNUSED void **state) {
    Sched *sched = sched_new(&(SchedOptions){.carriers = 1, .max_helpers = 2});
    Actor *actors = actors_new(sched, 3, await_read);
    for (size_t i = 0; i < COUNT_OF(reads); i++) {
        reads[i].job = (BlockingJob){.run = read_byte, .done = read_done};
        assert_int_equal(pipe(reads[i].pipe), 0);
    }
    for (size_t i = 0; i < 3; i++) {
        actors[i].seed = i;
        actors_start(&actors[i], 1);
        WAIT_UNTIL(i == 2 ? actors[i].runs : reads[i].began);
    }
    assert_true(sched_submit(sched, &reads[3].job) && sched_submit(sched, &reads[4].job));
    assert_true(sched_withdraw(sched, &reads[4].job));
    actors_terminate(actors + 2, 1);
    actors_terminate(actors + 1, 1);
    assert_true(actors[1].count == BLOCKING_ABANDONED && reads[1].done == 0);
    assert_true(actors[2].count == BLOCKING_ABANDONED && reads[2].done == 1);

    for (size_t i = 0; i < COUNT_OF(reads); i++) assert_int_equal(write(reads[i].pipe[1], "x", 1), 1);
    actors_join(actors, 1);
    assert_true(actors[0].count == BLOCKING_FINISHED && reads[0].byte == 'x');
    sched_free(sched);
    static const unsigned began[] = {1, 1, 0, 1, 0}, done[] = {0, 1, 1, 1, 0};
    for (size_t i = 0; i < COUNT_OF(reads); i++) assert_true(reads[i].began == began[i] && reads[i].done == done[i]);
    mem_free(actors);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(timers_fire_in_order_unless_cancelled),
        cmocka_unit_test(cancelling_waits_for_a_running_callback),
        cmocka_unit_test(blocking_calls_free_the_carrier_and_can_be_abandoned),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
