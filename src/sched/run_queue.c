/* run_queue.c: tasks run in the order of the CPU time that they have used lately.
 *
 * Each member of a contest has an account of the time for which it has kept others waiting. The one whose account
 * would be lowest after another turn like its last goes next. So a task with short turns waits less, but gets no more.
 * A sixteenth of the time that a member sleeps comes off its account, down to CREDIT below the contest's clock: one
 * that mostly sleeps is always near the front, and one that only pauses between long turns is not.
 *
 * The clock follows the account of whoever is chosen. It also advances by half of each member's share of the time that
 * passes, so that a crowd of sleepers cannot keep the busy waiting for ever.
 *
 * That alone is slow: behind N sleepers that fill the machine, one that starts at the clock would wait 2N times CREDIT.
 * So each turn that is paid for out of credit lowers the limit on credit, and each other turn raises it again. A crowd
 * that takes more than four fifths of the time is soon level with the clock.
 *
 * A group is one member of the scheduler's contest, however many tasks it has, and they compete among themselves. */
#include "sched/run_queue.h"

#include "base/clock.h"
#include "base/memory.h"

#define CREDIT (3 * SLICE)
/* Slices are cut down, as far as FIRST_SLICE, so that a round of tasks that have used little takes about this long. */
#define QUICK_ROUND (10 * NS_PER_MS)
#define MAX_DEBT_TO_JUMP (10 * SLICE)
enum {
    SLEEP_PER_FORGIVEN = 16,
    CREDIT_SPENT_PER_WITHHELD = 4,
    /* With this many tasks waiting that hold a stack, all get whole slices, so that short ones finish rather than each
     * taking a stack and a heap. */
    TOO_MANY_UNFINISHED = 512,
};

typedef struct GroupLane {
    Entrant entrant; /* in the queue's lane exactly while it has tasks */
    TaskGroup *group;
    PairingHeap tasks;
} GroupLane;

struct TaskGroup {
    atomic_size_t references;
    Account account;
    Contest contest;
    GroupLane lanes[];
};

TaskGroup *task_group_new(const Sched *sched) {
    unsigned lane_count = sched_carrier_count(sched) + 1;
    TaskGroup *group = mem_alloc_zeroed(sizeof *group + lane_count * sizeof(GroupLane));
    if (!group) return NULL;
    atomic_init(&group->references, 1);
    group->contest.clock = CREDIT;
    for (unsigned i = 0; i < lane_count; i++) group->lanes[i] = (GroupLane){.entrant.is_group = true, .group = group};
    return group;
}

TaskGroup *task_group_retain(TaskGroup *group) {
    if (group) group->references++;
    return group;
}

void task_group_release(TaskGroup *group) {
    if (group && --group->references == 0) mem_free(group);
}

void run_queue_init(RunQueue *queue, PairingHeap *lanes) {
    *queue = (RunQueue){.contest.clock = CREDIT, .lanes = lanes};
}

/* ---- Accounts ---- */

/* Nothing is withheld from one whose turns are far shorter than the crowd's. One that has slept for long keeps the
 * half share that it did not use. */
static uint64_t credit_limit(const Account *account, const Contest *contest, uint64_t slept) {
    if (contest->withheld == 0 || 2 * account->last_turn < contest->credited_turn) return CREDIT;
    return MAX(CREDIT - contest->withheld, MIN(slept / (2 * (contest->count + 1)), CREDIT));
}

/* Its `used` is 0 until it first competes. It then starts level with the clock: ahead of the busy, behind sleepers. */
static void account_join(Account *account, Contest *contest, uint64_t now) {
    if (contest->count == 0) contest->withheld = 0;
    if (account->used == 0) {
        account->used = contest->clock;
        account->last_turn = MAX(account->last_turn, FIRST_SLICE);
        return;
    }
    uint64_t slept = now > account->active_at ? now - account->active_at : 0;
    uint64_t lowest = contest->clock - credit_limit(account, contest, slept) + 1;
    account->used = MAX(account->used - MIN(slept / SLEEP_PER_FORGIVEN, account->used), lowest);
    account->active_at = now;
}

static uint64_t account_key(const Account *account) { return account->used + MIN(account->last_turn, SLICE); }

static void account_charge(Account *account, Contest *contest, uint64_t time) {
    if (account->used == 0) account->used = contest->clock;
    account->used += time;
    if (account->used < contest->clock) {
        uint64_t weight = MIN(time, SLICE);
        contest->credited_turn = (contest->credited_turn * (CREDIT - weight) + weight * weight) / CREDIT;
        contest->withheld = MIN(contest->withheld + time / CREDIT_SPENT_PER_WITHHELD, CREDIT);
    } else {
        contest->withheld -= MIN(time, contest->withheld);
    }
    contest->clock += time / (2 * (contest->count + 1));
}

/* The account that stands for the task in the scheduler's own contest. */
static const Account *outer_account(const Task *task) { return task->group ? &task->group->account : &task->account; }

bool run_queue_is_in_credit(const RunQueue *queue, const Task *task) {
    return outer_account(task)->used <= queue->contest.clock + SLICE;
}

void run_queue_note_wake(RunQueue *queue, Task *task, uint64_t now) {
    TaskGroup *group = task->group;
    account_join(&task->account, group ? &group->contest : &queue->contest, now);
    if (group && group->contest.count == 0) account_join(&group->account, &queue->contest, now);
}

/* ---- Adding and removing ---- */

static Task *task_of(PairingNode *node) { return CONTAINER_OF(node, Task, entrant.node); }

/* Puts a group's lane where it now belongs in the queue. */
static void place_group(RunQueue *queue, TaskGroup *group, unsigned lane) {
    PairingNode *own = &group->lanes[lane].entrant.node, *first = pairing_first(&group->lanes[lane].tasks);
    queue->contest.count -= pairing_remove(&queue->lanes[lane], own);
    if (!first) return;
    pairing_add(&queue->lanes[lane], own, group->account.used + MIN(task_of(first)->account.last_turn, SLICE));
    queue->contest.count++;
}

/* A task that is to end, or to time out, need not wait for a round of its neighbours. Timeouts are a script's to
 * choose, so they do not excuse a large debt. */
static bool is_urgent(const RunQueue *queue, const Task *task) {
    unsigned pending = task->safepoint->pending;
    bool is_in_debt = outer_account(task)->used > queue->contest.clock + MAX_DEBT_TO_JUMP;
    return (pending & INTERRUPT_TERMINATE) || ((pending & INTERRUPT_TIMEOUT) && !is_in_debt);
}

static void count_task(RunQueue *queue, const Task *task, int change) {
    queue->task_count += (size_t)change;
    if (task->lane == ANY_CARRIER) queue->movable_count += (size_t)change;
    if (task->fiber.stack) queue->unfinished_count += (size_t)change;
}

static void remove_task(RunQueue *queue, Task *task) {
    TaskGroup *group = task->is_expedited ? NULL : task->group;
    pairing_remove(group ? &group->lanes[task->lane].tasks : &queue->lanes[task->lane], &task->entrant.node);
    (group ? &group->contest : &queue->contest)->count--;
    if (group) place_group(queue, group, task->lane);
}

static void add_at_front(RunQueue *queue, Task *task) {
    task->is_expedited = true;
    pairing_add(&queue->lanes[task->lane], &task->entrant.node, 0);
    queue->contest.count++;
}

/* This sets `is_queued` and then reads the interrupts; raising one and calling task_wake() does the reverse. */
void run_queue_add(RunQueue *queue, Task *task, uint64_t now) {
    TaskGroup *group = task->group;
    task->is_queued = true;
    task->is_expedited = false;
    count_task(queue, task, 1);
    run_queue_note_wake(queue, task, now);
    if (is_urgent(queue, task)) {
        add_at_front(queue, task);
    } else if (group) {
        pairing_add(&group->lanes[task->lane].tasks, &task->entrant.node, account_key(&task->account));
        group->contest.count++;
        if (pairing_first(&group->lanes[task->lane].tasks) == &task->entrant.node)
            place_group(queue, group, task->lane);
    } else {
        pairing_add(&queue->lanes[task->lane], &task->entrant.node, account_key(&task->account));
        queue->contest.count++;
    }
}

void run_queue_expedite(RunQueue *queue, Task *task) {
    if (!task->is_queued || task->is_expedited || !is_urgent(queue, task)) return;
    remove_task(queue, task);
    add_at_front(queue, task);
}

bool run_queue_has_work_for(const RunQueue *queue, unsigned lane) {
    return queue->movable_count != 0 || pairing_first(&queue->lanes[lane]);
}

/* ---- Turns ---- */

static uint64_t choose_slice(const RunQueue *queue, const Task *task) {
    if (task->is_expedited) return FIRST_SLICE;
    if (queue->unfinished_count >= TOO_MANY_UNFINISHED) return SLICE;
    uint64_t earned = task->has_run ? 2 * task->account.last_turn : 0;
    return MIN(MAX(MAX(earned, QUICK_ROUND / (queue->task_count + 1)), FIRST_SLICE), SLICE);
}

Task *run_queue_take(RunQueue *queue, unsigned lane, uint64_t *slice) {
    PairingNode *first = pairing_first(&queue->lanes[ANY_CARRIER]), *pinned = pairing_first(&queue->lanes[lane]);
    if (pinned && (!first || pinned->key <= first->key)) first = pinned;
    if (!first) return NULL;
    if (CONTAINER_OF(first, Entrant, node)->is_group)
        first = pairing_first(&CONTAINER_OF(first, GroupLane, entrant.node)->tasks);
    Task *task = task_of(first);
    TaskGroup *group = task->group;
    if (!task->is_expedited) {
        queue->contest.clock = MAX(queue->contest.clock, outer_account(task)->used);
        if (group) group->contest.clock = MAX(group->contest.clock, task->account.used);
    }
    count_task(queue, task, -1);
    *slice = choose_slice(queue, task);
    if (group) group->account.used += *slice;
    remove_task(queue, task);
    atomic_store_explicit(&task->is_queued, false, memory_order_relaxed);
    return task;
}

void run_queue_charge(RunQueue *queue, Task *task, uint64_t time, uint64_t advance, uint64_t now) {
    TaskGroup *group = task->group;
    if (task->serves_all) time /= MAX(queue->contest.count, (size_t)1);
    account_charge(&task->account, group ? &group->contest : &queue->contest, time);
    if (!group) return;
    group->account.used -= MIN(advance, group->account.used - 1);
    account_charge(&group->account, &queue->contest, time);
    group->account.last_turn = task->account.last_turn;
    group->account.active_at = now;
    place_group(queue, group, ANY_CARRIER);
    if (task->lane != ANY_CARRIER) place_group(queue, group, task->lane);
}

void run_queue_found_group(Task *task, TaskGroup *group) {
    group->account = task->account;
    task->account.used = 0;
    task->group = group;
}
