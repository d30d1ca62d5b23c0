#include "actor.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

enum { CROWD = 200 };
static int pipes[CROWD][2];

static TaskStep read_one_byte(Actor *self) {
    int fd = pipes[self->seed][0];
    char byte;
    self->count++;
    int error = task_await_descriptor(&self->task, fd, POLLIN);
    self->inbox = error != 0 ? (unsigned)error : read(fd, &byte, 1) == 1 ? (unsigned)byte : 0;
    return TASK_DONE;
}

static void a_crowd_waits_on_one_thread_and_each_hears_its_own(UNUSED void **state) {
    Sched *sched = sched_new(&(SchedOptions){.carriers = 1});
    Actor *actors = actors_new(sched, CROWD, read_one_byte);
    for (int i = 0; i < CROWD; i++) {
        assert_int_equal(pipe(pipes[i]), 0);
        actors[i].seed = (uint64_t)i;
    }
    long threads = process_status("Threads:");
    actors_start(actors, CROWD);
    WAIT_UNTIL(actors[CROWD - 1].count == 1);
    assert_in_range(process_status("Threads:"), threads, threads + 4);
    actors_terminate(actors, CROWD / 2);
    for (int i = CROWD / 2; i < CROWD; i++) assert_int_equal(write(pipes[i][1], &(char){(char)(i % 100)}, 1), 1);
    for (int i = 0; i < CROWD; i++) {
        WAIT_UNTIL(actors[i].finished);
        assert_int_equal(actors[i].inbox, i < CROWD / 2 ? ECANCELED : i % 100);
        close(pipes[i][0]);
        close(pipes[i][1]);
    }
    sched_free(sched);
    mem_free(actors);
}

typedef struct Counter {
    Watch watch;
    atomic_uint count;
} Counter;

static void count_event(Watch *watch, UNUSED short events) { ((Counter *)watch)->count++; }

static void watches_of_one_descriptor_fire_once_each_unless_cancelled(UNUSED void **state) {
    Poller *poller = poller_new();
    Counter counters[3] = {{.watch.ready = count_event}, {.watch.ready = count_event}, {.watch.ready = count_event}};
    int ends[2], file = memfd_create("file", 0);
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(watch_start(poller, &counters[0].watch, file, POLLIN), EPERM);
    for (int i = 0; i < 3; i++) assert_int_equal(watch_start(poller, &counters[i].watch, ends[0], POLLIN), 0);
    assert_true(watch_cancel(poller, &counters[1].watch));
    close(ends[1]);
    WAIT_UNTIL(counters[0].count == 1 && counters[2].count == 1);
    assert_false(watch_cancel(poller, &counters[2].watch));
    poller_free(poller);
    assert_int_equal(counters[0].count + counters[1].count + counters[2].count, 2);
    close(ends[0]);
    close(file);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_crowd_waits_on_one_thread_and_each_hears_its_own),
        cmocka_unit_test(watches_of_one_descriptor_fire_once_each_unless_cancelled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
