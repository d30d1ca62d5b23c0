#include "actor.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool serve(Safepoint *safepoint) {
    if (atomic_fetch_and(&safepoint->pending, ~(unsigned)INTERRUPT_SLICE) & INTERRUPT_SLICE) {
        task_yield(&CONTAINER_OF(safepoint, Actor, safepoint)->task);
    }
    return (safepoint->pending & ~(unsigned)INTERRUPT_SLICE) == 0;
}

static TaskStep run_actor(Task *task) {
    actor_of(task)->runs++;
    return actor_of(task)->run(actor_of(task));
}

static void finish_actor(Task *task) {
    CHECK(!task->stack_base);
    CHECK(!atomic_exchange(&actor_of(task)->finished, true));
}

void actor_init(Actor *actor, Sched *sched, TaskStep (*run)(Actor *self)) {
    static const TaskClient client = {run_actor, finish_actor};
    actor->safepoint.serve = serve;
    actor->run = run;
    task_init(&actor->task, sched, &actor->safepoint, &client);
}

Actor *actors_new(Sched *sched, size_t count, TaskStep (*run)(Actor *self)) {
    Actor *actors = mem_alloc_zeroed(count * sizeof *actors);
    for (size_t i = 0; i < count; i++) actor_init(&actors[i], sched, run);
    return actors;
}

void actors_start(Actor *actors, size_t count) {
    for (size_t i = 0; i < count; i++) CHECK(task_start(&actors[i].task));
}

void actors_terminate(Actor *actors, size_t count) {
    for (size_t i = 0; i < count; i++) {
        safepoint_raise(&actors[i].safepoint, INTERRUPT_TERMINATE);
        task_wake(&actors[i].task);
    }
    actors_join(actors, count);
}

void actors_join(Actor *actors, size_t count) {
    for (size_t i = 0; i < count; i++) WAIT_UNTIL(actors[i].finished);
}

TaskStep actor_spin(Actor *self) {
    while (safepoint_poll(&self->safepoint))
        atomic_store_explicit(&self->count, self->count % 1000000 + 1, memory_order_relaxed);
    return TASK_DONE;
}

TaskStep actor_park(Actor *self) {
    for (self->count++; safepoint_poll(&self->safepoint); self->count++) task_park(&self->task, NO_DEADLINE);
    return TASK_DONE;
}

void sleep_ms(unsigned milliseconds) { usleep(milliseconds * 1000); }

long process_status(const char *name) {
    FILE *file = fopen("/proc/self/status", "r");
    char line[256];
    long value = -1;
    while (fgets(line, sizeof line, file)) {
        if (strncmp(line, name, strlen(name)) == 0) value = strtol(line + strlen(name), NULL, 10);
    }
    fclose(file);
    return value;
}

uint32_t next_random(uint64_t *seed) {
    *seed = *seed * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(*seed >> 33);
}
