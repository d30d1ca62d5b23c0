/* Running, preempting, waking and accounting for tasks. */
#include "actor.h"
#include "base/fault.h"

#include <limits.h>
#include <sys/resource.h>
#include <unistd.h>

static Sched *open_sched(unsigned carriers) { return sched_new(&(SchedOptions){.carriers = carriers}); }

static void close_sched(Sched *sched, Actor *actors) {
    sched_free(sched);
    mem_free(actors);
}

static void count_call(Task *task) { actor_of(task)->count++; }

static void nest_and_sleep(Task *task) {
    CHECK(sched_run_here(task, count_call));
    task_yield(task);
    task_wake(task);
    CHECK(task_park(task, NO_DEADLINE));
    CHECK(!task_park(task, clock_monotonic() + 50 * NS_PER_MS));
}

static void running_here_starts_no_thread(UNUSED void **state) {
    long threads = process_status("Threads:");
    Sched *sched = open_sched(0);
    Actor *actor = actors_new(sched, 1, NULL);
    uint64_t before = clock_monotonic();
    assert_true(sched_run_here(&actor->task, nest_and_sleep));
    assert_true(task_cpu_time(&actor->task) < clock_monotonic() - before - 25 * NS_PER_MS);
    assert_int_equal(actor->count, 1);
    assert_int_equal(process_status("Threads:"), threads);
    assert_int_equal(sched_stack_usage(sched).slots_in_use, 0);
    close_sched(sched, actor);
}

static TaskStep idle_until_terminated(Actor *self) { return safepoint_poll(&self->safepoint) ? TASK_IDLE : TASK_DONE; }

static bool falls_quiet(void) {
    struct rusage before, after;
    getrusage(RUSAGE_SELF, &before);
    sleep_ms(150);
    getrusage(RUSAGE_SELF, &after);
    return after.ru_nvcsw - before.ru_nvcsw <= 3 && after.ru_nivcsw - before.ru_nivcsw <= 3;
}

static void idle_tasks_hold_no_stack_and_use_no_cpu(UNUSED void **state) {
    enum { COUNT = 2000, BATCH = 100 }; /* on a slow machine, a whole batch may be preempted with its stacks */
    Sched *sched = open_sched(2);
    Actor *actors = actors_new(sched, COUNT, idle_until_terminated);
    for (Actor *batch = actors; batch < actors + COUNT; batch += BATCH) {
        actors_start(batch, BATCH);
        for (size_t i = 0; i < BATCH; i++) WAIT_UNTIL(batch[i].runs == 1);
        WAIT_UNTIL(sched_stack_usage(sched).slots_in_use == 0);
    }
    assert_in_range(sched_stack_usage(sched).committed, 1, COUNT / 8 * 2 * STACK_DEFAULT_SIZE);
    for (unsigned tries = 0; !falls_quiet(); tries++) assert_true(tries < 20);
    actors_terminate(actors, COUNT);
    for (size_t i = 0; i < COUNT; i++) assert_in_range(actors[i].runs, 1, 2);
    task_wake(&actors[0].task);
    close_sched(sched, actors);
}

static atomic_uint turns;

static TaskStep count_turns(Actor *self) {
    do {
        turns++;
        self->count++;
        while (!safepoint_is_pending(&self->safepoint)) continue;
    } while (safepoint_poll(&self->safepoint));
    return TASK_DONE;
}

static TaskStep note_turn(Actor *self) {
    self->count = turns;
    self->inbox = 0;
    return idle_until_terminated(self);
}

static void spinners_are_preempted_and_a_sleeper_goes_ahead_of_them(UNUSED void **state) {
    enum { SPINNERS = 30, WAKES = 20 };
    Sched *sched = open_sched(1);
    Actor *actors = actors_new(sched, SPINNERS + 1, count_turns), *sleeper = &actors[SPINNERS];
    sleeper->run = note_turn;
    actors_start(actors, SPINNERS + 1);
    for (size_t i = 0; i < SPINNERS; i++) WAIT_UNTIL(actors[i].count >= 2);
    unsigned prompt = 0;
    for (size_t i = 0; i < WAKES; i++) {
        sleeper->inbox = 1;
        task_wake(&sleeper->task);
        unsigned woken_at = turns;
        WAIT_UNTIL(sleeper->inbox == 0);
        prompt += sleeper->count <= woken_at + 1;
    }
    assert_in_range(prompt, WAKES / 2, WAKES);

    /* So does a spinner that is to end, though it has just gone to the back of the queue. */
    prompt = 0;
    for (size_t i = 0; i < 6; i++) {
        unsigned before = actors[i].count;
        WAIT_UNTIL(actors[i].count > before);
        sleep_ms(4);
        before = turns;
        actors_terminate(&actors[i], 1);
        prompt += turns - before < SPINNERS / 3;
    }
    assert_in_range(prompt, 3, 6);
    actors_terminate(actors, SPINNERS + 1);
    close_sched(sched, actors);
}

static TaskStep note_spinners_time(Actor *self) {
    uint64_t total = 0;
    for (const Actor *spinner = self->peer; spinner < self; spinner++) total += task_cpu_time(&spinner->task);
    self->count = (unsigned)(total / NS_PER_MS) + 1;
    return TASK_DONE;
}

static void a_new_task_does_not_wait_for_whole_slices_of_new_spinners(UNUSED void **state) {
    enum { SPINNERS = 100, TRIES = 5 };
    unsigned least_ms = UINT_MAX; /* a busy machine may make the tick late */
    for (int i = 0; i < TRIES; i++) {
        Sched *sched = open_sched(1);
        Actor *actors = actors_new(sched, SPINNERS + 1, actor_spin), *fresh = &actors[SPINNERS];
        for (size_t j = 0; j < SPINNERS; j++) assert_true(task_set_cpu_budget(&actors[j].task, 3600 * NS_PER_SECOND));
        fresh->run = note_spinners_time;
        fresh->peer = actors;
        actors_start(actors, SPINNERS + 1);
        actors_join(fresh, 1);
        least_ms = MIN(least_ms, fresh->count);
        actors_terminate(actors, SPINNERS);
        close_sched(sched, actors);
    }
    assert_in_range(least_ms, 1, SPINNERS); /* whole slices would take twice that */
}

static TaskStep bounce(Actor *self) {
    if (atomic_exchange(&self->inbox, 0)) {
        self->peer->inbox = 1;
        task_wake(&self->peer->task);
    }
    return idle_until_terminated(self);
}

static void a_pair_that_hands_over_starves_no_one(UNUSED void **state) {
    Sched *sched = open_sched(1);
    Actor *actors = actors_new(sched, 3, bounce);
    actors[0].peer = &actors[1];
    actors[1].peer = &actors[0];
    actors[0].inbox = 1;
    actors[2].run = count_turns;
    actors_start(actors, 2);
    WAIT_UNTIL(actors[0].runs > 100);
    actors_start(actors + 2, 1);
    WAIT_UNTIL(actors[2].count > 5);
    unsigned runs = actors[0].runs;
    WAIT_UNTIL(actors[0].runs > runs + 100);
    actors_terminate(actors, 3);
    close_sched(sched, actors);
}

static TaskStep note_thread(Actor *self) {
    self->count = (unsigned)gettid();
    return self->runs == 1 ? TASK_IDLE : TASK_DONE;
}

/* Holds its carrier, without polling, until other carriers have done the work that it queued there. */
static TaskStep queue_work_and_block(Actor *self) {
    Actor *work = self + 2;
    actors_start(work, 50);
    self[1].inbox = 1;
    for (size_t i = 0; i < 50; i++) WAIT_UNTIL(work[i].count != 0);
    sleep_ms(5);
    for (size_t i = 0; i < 50; i++) task_wake(&work[i].task);
    actors_join(work, 50);
    self->count = (unsigned)gettid();
    return TASK_DONE;
}

static TaskStep block_until_told(Actor *self) {
    WAIT_UNTIL(self->inbox);
    return TASK_DONE;
}

static void an_idle_carrier_takes_what_a_busy_one_has_queued(UNUSED void **state) {
    Sched *sched = open_sched(2);
    Actor *actors = actors_new(sched, 52, note_thread);
    actors[0].run = queue_work_and_block;
    actors[1].run = block_until_told;
    actors_start(actors + 1, 1);
    WAIT_UNTIL(actors[1].runs);
    actors_start(actors, 1);
    actors_join(actors, 52);
    for (size_t i = 2; i < 52; i++) assert_int_not_equal(actors[i].count, actors[0].count);
    close_sched(sched, actors);
}

static TaskStep spin_for_budget(Actor *self) {
    uint64_t deadline = clock_monotonic() + 60 * NS_PER_MS;
    while (task_park(&self->task, deadline)) continue;
    CHECK(safepoint_poll(&self->safepoint));
    return actor_spin(self);
}

static void spin_here(Task *task) { spin_for_budget(actor_of(task)); }

static void the_cpu_budget_counts_running_and_not_waiting(UNUSED void **state) {
    Sched *sched = open_sched(1);
    Actor *actors = actors_new(sched, 3, spin_for_budget);
    for (size_t i = 0; i < 3; i++) assert_true(task_set_cpu_budget(&actors[i].task, 30 * NS_PER_MS));
    actors_start(actors, 2);
    assert_true(sched_run_here(&actors[2].task, spin_here));
    actors_join(actors, 2);
    for (size_t i = 0; i < 3; i++) {
        assert_true(actors[i].safepoint.pending & INTERRUPT_CPU);
        assert_true(task_cpu_time(&actors[i].task) >= 30 * NS_PER_MS);
    }
    close_sched(sched, actors);
}

static void a_refused_thread_is_reported_or_done_without(UNUSED void **state) {
    for (unsigned nth = 1; nth <= 3; nth++) {
        Sched *sched = open_sched(2);
        Actor *actors = actors_new(sched, 2, actor_spin);
        fault_arm(FAULT_THREAD, nth);
        if (nth < 3) assert_false(task_start(&actors[0].task));
        actors_start(actors, 2);
        WAIT_UNTIL(actors[0].count && actors[1].count);
        assert_true(fault_disarm(FAULT_THREAD));
        actors_terminate(actors, 2);
        close_sched(sched, actors);
    }
}

enum { RING = 24, TOKENS = 8, HOPS = 40000 };
static Actor *ring;
static atomic_int hops_left;
static atomic_uint tokens_retired;

/* A lost wake-up strands a token, and the test never ends. */
static TaskStep pass_tokens(Actor *self) {
    pid_t thread = gettid();
    CHECK(!self->task.pinned || self->count == 0 || self->count == (unsigned)thread);
    self->count = (unsigned)thread;
    while (safepoint_poll(&self->safepoint)) {
        for (unsigned tokens = atomic_exchange(&self->inbox, 0); tokens > 0; tokens--) {
            Actor *next = &ring[next_random(&self->seed) % RING];
            if (hops_left-- > 0)
                next->inbox++;
            else
                tokens_retired++;
            task_wake(&next->task);
        }
        switch (next_random(&self->seed) % 8) {
        case 0: task_yield(&self->task); break;
        case 1: task_park(&self->task, clock_monotonic() + next_random(&self->seed) % 100000); break;
        case 2: task_park(&self->task, NO_DEADLINE); return TASK_IDLE; /* the scheduler must run it again */
        case 3:
        case 4: task_park(&self->task, NO_DEADLINE); break;
        default: return TASK_IDLE;
        }
        CHECK(!self->task.pinned || thread == gettid());
    }
    return TASK_DONE;
}

static void pass_tokens_here(Task *task) {
    while (tokens_retired < TOKENS) {
        for (unsigned tokens = atomic_exchange(&actor_of(task)->inbox, 0); tokens > 0; tokens--) {
            Actor *next = &ring[1 + next_random(&actor_of(task)->seed) % (RING - 1)];
            next->inbox++;
            task_wake(&next->task);
        }
        task_park(task, clock_monotonic() + 200000);
    }
}

static void no_wake_is_lost(UNUSED void **state) {
    for (unsigned carriers = 1; carriers <= 4; carriers++) {
        Sched *sched = open_sched(carriers);
        ring = actors_new(sched, RING, pass_tokens);
        hops_left = HOPS / 4;
        tokens_retired = 0;
        for (size_t i = 0; i < RING; i++) {
            ring[i].seed = i * carriers;
            ring[i].task.pinned = i % 5 == 1;
        }
        ring[0].inbox = TOKENS;
        actors_start(ring + 1, RING - 1);
        assert_true(sched_run_here(&ring[0].task, pass_tokens_here));
        assert_int_equal(hops_left, -TOKENS);
        actors_terminate(ring + 1, RING - 1);
        close_sched(sched, ring);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(running_here_starts_no_thread),
        cmocka_unit_test(idle_tasks_hold_no_stack_and_use_no_cpu),
        cmocka_unit_test(spinners_are_preempted_and_a_sleeper_goes_ahead_of_them),
        cmocka_unit_test(a_new_task_does_not_wait_for_whole_slices_of_new_spinners),
        cmocka_unit_test(a_pair_that_hands_over_starves_no_one),
        cmocka_unit_test(an_idle_carrier_takes_what_a_busy_one_has_queued),
        cmocka_unit_test(the_cpu_budget_counts_running_and_not_waiting),
        cmocka_unit_test(a_refused_thread_is_reported_or_done_without),
        cmocka_unit_test(no_wake_is_lost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
