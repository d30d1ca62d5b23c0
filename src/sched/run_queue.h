/* run_queue.h: which runnable task goes next, and for how long. Private to the scheduler, whose lock guards all of it.
 */
#pragma once

#include "sched/sched.h"

#define SLICE (2 * NS_PER_MS)
#define FIRST_SLICE (NS_PER_MS / 5)

/* Those that compete with each other: the groups and lone tasks of a scheduler, or the tasks of a group. */
typedef struct Contest {
    uint64_t clock;         /* how far a member that always wants to run has got */
    uint64_t withheld;      /* of the credit that a sleeper may have, while sleepers crowd out the rest */
    uint64_t credited_turn; /* the usual length of the latest turns that were paid for out of credit */
    size_t count;           /* of members that are queued */
} Contest;

typedef struct RunQueue {
    Contest contest;
    PairingHeap *lanes; /* of Entrant: first those that any carrier may run, and then each carrier's pinned ones */
    size_t task_count, movable_count;
    size_t unfinished_count; /* of the tasks, those that hold a stack */
} RunQueue;

enum { ANY_CARRIER = 0 }; /* as a lane; a carrier's own is its index plus one */

void run_queue_init(RunQueue *queue, PairingHeap *lanes);
/* Adds a task to its lane. */
void run_queue_add(RunQueue *queue, Task *task, uint64_t now);
/* Moves a queued task to the front if it has an urgent interrupt. */
void run_queue_expedite(RunQueue *queue, Task *task);
bool run_queue_has_work_for(const RunQueue *queue, unsigned lane);
/* Takes the next task for the carrier with that lane, and says how long it may keep others waiting. NULL if there is
 * none. Its group is charged `*slice` in advance, so that other carriers take account of it. */
Task *run_queue_take(RunQueue *queue, unsigned lane, uint64_t *slice);
/* After a turn: charges for the time during which it has kept others waiting, less the `advance`. */
void run_queue_charge(RunQueue *queue, Task *task, uint64_t time, uint64_t advance, uint64_t now);
/* Gives a running task that has no group this new one. */
void run_queue_found_group(Task *task, TaskGroup *group);
/* For a task that is woken, and may run without being queued: credits it with its sleep. */
void run_queue_note_wake(RunQueue *queue, Task *task, uint64_t now);
/* Whether it has used so little lately that it may run out of turn, in the slice of the task that woke it. */
bool run_queue_is_in_credit(const RunQueue *queue, const Task *task);
