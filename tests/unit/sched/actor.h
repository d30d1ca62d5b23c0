/* actor.h: a minimal owner of a Task, for the scheduler's tests. Only the main thread may use cmocka's assertions. */
#pragma once

#include "../unit.h"
#include "base/clock.h"
#include "base/memory.h"
#include "sched/sched.h"

#define CHECK(condition) ((condition) ? (void)0 : PANIC("check failed: " #condition))

typedef struct Actor {
    Task task;
    Safepoint safepoint;
    TaskStep (*run)(struct Actor *self);
    struct Actor *peer;
    atomic_uint runs, inbox, count;
    atomic_bool finished;
    uint64_t seed;
} Actor;

/* A poll yields at the end of a slice, and fails for any other interrupt, which stays pending. */
void actor_init(Actor *actor, Sched *sched, TaskStep (*run)(Actor *self));
Actor *actors_new(Sched *sched, size_t count, TaskStep (*run)(Actor *self));
void actors_start(Actor *actors, size_t count);
void actors_terminate(Actor *actors, size_t count);
void actors_join(Actor *actors, size_t count);
static inline Actor *actor_of(Task *task) { return CONTAINER_OF(task, Actor, task); }

/* Both count their turns in `count`, and end when a poll fails. */
TaskStep actor_spin(Actor *self);
TaskStep actor_park(Actor *self);

void sleep_ms(unsigned milliseconds);
/* Fails the test after a minute. */
#define WAIT_UNTIL(condition) \
    for (unsigned waited = 0; !(condition); waited++, sleep_ms(1)) CHECK(waited < 60000)
/* The number after `name` in /proc/self/status. */
long process_status(const char *name);
uint32_t next_random(uint64_t *seed);
