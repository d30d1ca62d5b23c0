/* What the stack pool asks of the kernel, with guard markers and without. */
#include "actor.h"
#include "base/fault.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct Mapped {
    size_t mappings, writable, inaccessible;
} Mapped;

static Mapped read_maps(const char *start, size_t size) {
    Mapped mapped = {0};
    FILE *file = fopen("/proc/self/maps", "r");
    for (char line[1024], *rest; fgets(line, sizeof line, file);) {
        uintptr_t from = strtoull(line, &rest, 16), to = strtoull(rest + 1, &rest, 16);
        from = MAX(from, (uintptr_t)start);
        to = MIN(to, (uintptr_t)start + size);
        if (from >= to) continue;
        mapped.mappings++;
        if (strncmp(rest, " rw-p", 5) == 0) mapped.writable += to - from;
        if (strncmp(rest, " ---p", 5) == 0) mapped.inaccessible += to - from;
    }
    fclose(file);
    return mapped;
}

static size_t resident_pages(const Stack *stack) {
    unsigned char pages[2 * STACK_DEFAULT_SIZE / 4096] = {0};
    assert_int_equal(mincore(stack->low, (size_t)(stack->high - stack->low), pages), 0);
    size_t count = 0;
    for (size_t i = 0; i < sizeof pages; i++) count += pages[i] & 1;
    return count;
}

static int wait_for(pid_t child) {
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    return status;
}

static bool faults(volatile char *address) {
    pid_t child = fork();
    if (child == 0) {
        signal(SIGSEGV, SIG_DFL);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        *address = 1;
        _exit(0);
    }
    int status = wait_for(child);
    return WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV;
}

static Stack *acquire(StackPool *pool) {
    StackFailure failure;
    Stack *stack = stack_acquire(pool, 0, STACK_SHARE_MOST, &failure);
    assert_non_null(stack);
    return stack;
}

static void check_guards(const Stack *stack) {
    assert_true(faults(stack->start) && faults(stack->low - 1) && faults(stack->high));
    assert_false(faults(stack->low) || faults(stack->high - 1));
}

static void only_used_slots_are_accessible(void **state) {
    enum { USED = 20 };
    StackPool *pool = stack_pool_new(*state);
    Stack *stacks[USED];
    for (size_t i = 0; i < USED; i++) *(stacks[i] = acquire(pool))->origin = 1;
    StackUsage usage = stack_pool_usage(pool);
    assert_false(usage.guard_markers && ((StackPoolOptions *)*state)->mprotect_guards);
    assert_int_equal(usage.reserved, STACK_CHUNK_SIZE);
    assert_int_equal(usage.committed, USED * (2 * STACK_DEFAULT_SIZE));
    assert_int_equal(usage.in_use, usage.committed);

    char *chunk = stacks[0]->low - 2 * MIB; /* default slots are staggered */
    Mapped mapped = read_maps(chunk, STACK_CHUNK_SIZE);
    assert_int_equal(mapped.writable, USED * (usage.guard_markers ? 2 * STACK_DEFAULT_SIZE
                                                                  : (size_t)(stacks[0]->high - stacks[0]->low)));
    assert_int_equal(mapped.inaccessible, STACK_CHUNK_SIZE - mapped.writable);
    assert_int_equal(mapped.mappings, usage.guard_markers ? 3 : 2 * USED + 1);
    check_guards(stacks[3]);
    assert_true(faults(stacks[USED - 1]->origin + 2 * MIB) && faults(chunk + STACK_CHUNK_SIZE - MIB));
    for (size_t i = 0; i < USED; i++) stack_release(pool, stacks[i]);
    stack_pool_free(pool);
}

static void a_freed_slot_keeps_its_mapping_loses_its_pages_and_is_reused(void **state) {
    enum { USED = 100 };
    StackPool *pool = stack_pool_new(*state);
    Stack *stacks[USED];
    for (size_t i = 0; i < USED; i++) memset((stacks[i] = acquire(pool))->origin, 1, 64 * KIB);
    Mapped before = read_maps(stacks[0]->start, STACK_CHUNK_SIZE);
    for (size_t i = 0; i < USED; i++) stack_release(pool, stacks[i]);
    Mapped after = read_maps(stacks[0]->start, STACK_CHUNK_SIZE);
    assert_memory_equal(&before, &after, sizeof before);
    assert_int_equal(resident_pages(stacks[0]), 0);
    assert_int_not_equal(resident_pages(stacks[USED - 1]), 0);
    assert_ptr_equal(acquire(pool), stacks[USED - 1]);

    stack_pool_trim(pool, 0);
    assert_int_equal(resident_pages(stacks[USED - 2]), 0);
    Stack *reused = acquire(pool);
    assert_ptr_equal(reused, stacks[USED - 2]);
    assert_int_equal(*reused->origin, 0);
    check_guards(reused);
    assert_int_equal(stack_pool_usage(pool).committed, USED * (2 * STACK_DEFAULT_SIZE));
    stack_release(pool, reused);
    stack_release(pool, stacks[USED - 1]);
    stack_pool_free(pool);
}

static void a_shallow_task_shares_its_only_page_table_with_one_guard(void **state) {
    StackPool *pool = stack_pool_new(*state);
    Stack *stack = acquire(pool), *next = acquire(pool);
    uintptr_t table = (uintptr_t)stack->origin / (2 * MIB);
    assert_int_equal((uintptr_t)(stack->origin - 32 * KIB) / (2 * MIB), table);
    assert_int_equal((uintptr_t)stack->high / (2 * MIB), table);
    assert_int_equal((uintptr_t)(next->low - 1) / (2 * MIB), table);

    /* One that goes cold leaves its neighbour's words and guards alone. */
    *stack->origin = 1;
    stack_release(pool, next);
    stack_pool_trim(pool, 0);
    assert_int_equal(*stack->origin, 1);
    check_guards(stack);
    stack_release(pool, stack);
    stack_pool_free(pool);
}

static TaskStep sleep_briefly(Actor *self) {
    uint64_t deadline = clock_monotonic() + 2 * NS_PER_MS;
    while (task_park(&self->task, deadline)) continue;
    return TASK_DONE;
}

static void tasks_run_under_a_small_data_limit(UNUSED void **state) {
    if (!can_limit_data()) skip();
    pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_DATA, &(struct rlimit){128 * MIB, 128 * MIB});
        CHECK(mmap(NULL, STACK_CHUNK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1,
                   0) == MAP_FAILED);
        Sched *sched = sched_new(&(SchedOptions){.carriers = 2, .stacks = *(StackPoolOptions *)*state});
        Actor *sleepers = actors_new(sched, 300, sleep_briefly), *parkers = actors_new(sched, 100, actor_park);
        actors_start(sleepers, 300);
        actors_join(sleepers, 300);
        for (size_t i = 0; i < 300; i++) CHECK(sleepers[i].runs == 1);

        actors_start(parkers, 100);
        size_t parked = 0;
        for (size_t i = 0; i < 100; i++) {
            WAIT_UNTIL(parkers[i].count > 0 || parkers[i].finished);
            parked += parkers[i].count > 0;
            CHECK(parkers[i].count > 0 || strstr(stack_failure_text(parkers[i].task.stack_failure), "ulimit -d"));
        }
        CHECK(parked == 24 && mem_alloc(16 * MIB) != NULL);
        _exit(0);
    }
    assert_int_equal(wait_for(child), 0);
}

static NOINLINE size_t recurse(const Safepoint *safepoint) {
    volatile char frame[200] = {1};
    return safepoint_has_stack(safepoint) ? recurse(safepoint) + (size_t)frame[0] : 0;
}

static void use_both_stacks(Task *task) {
    size_t size = stack_round_size(task->stack_size);
    CHECK((size_t)(task->stack_base - (char *)__builtin_frame_address(0)) < 4 * KIB);
    CHECK(task->safepoint->stack_limit - (uintptr_t)task->fiber.stack->low == TASK_STACK_MARGIN);
    CHECK((size_t)(task->vm_stack_end - task->vm_stack) >= size - 128 * KIB);
    task->vm_stack[0] = task->vm_stack_end[-1] = 1;
    actor_of(task)->count = (unsigned)recurse(task->safepoint);
}

static void a_task_chooses_its_stack_size(UNUSED void **state) {
    Sched *sched = sched_new(NULL);
    Actor actor = {0};
    actor_init(&actor, sched, NULL);
    assert_true(sched_run_here(&actor.task, use_both_stacks));
    unsigned depth = actor.count;
    actor.task.stack_size = 3 * MIB;
    assert_true(sched_run_here(&actor.task, use_both_stacks));
    assert_in_range(actor.count, depth * 3 / 2, depth * 5 / 2);
    sched_free(sched);
}

static void a_refusal_is_reported_and_the_next_request_works(UNUSED void **state) {
    static const struct {
        FaultKind fault;
        StackFailure failure;
    } cases[] = {{FAULT_MALLOC, STACK_FAILURE_MEMORY},
                 {FAULT_MMAP, STACK_FAILURE_ADDRESS_SPACE},
                 {FAULT_MPROTECT, STACK_FAILURE_MEMORY}};
    Sched *sched = sched_new(NULL);
    Actor actor = {0};
    actor_init(&actor, sched, NULL);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        fault_arm(cases[i].fault, 1);
        assert_false(sched_run_here(&actor.task, use_both_stacks));
        assert_true(fault_disarm(cases[i].fault));
        assert_int_equal(actor.task.stack_failure, cases[i].failure);
    }
    assert_true(sched_run_here(&actor.task, use_both_stacks));
    sched_free(sched);
}

static void a_wait_for_a_slot_ends_when_one_is_freed_or_on_termination(UNUSED void **state) {
    Sched *sched = sched_new(&(SchedOptions){.carriers = 2, .stacks.max_slots = 1});
    Actor *actors = actors_new(sched, 3, actor_spin);
    actors_start(actors, 1);
    WAIT_UNTIL(actors[0].runs);
    actors_start(actors + 1, 2);
    sleep_ms(30);
    actors_terminate(actors + 1, 1);
    assert_int_equal(actors[1].runs + actors[2].runs, 0);
    assert_int_equal(actors[1].task.stack_failure, STACK_FAILURE_MAX_SLOTS);
    actors_terminate(actors, 1);
    WAIT_UNTIL(actors[2].runs);
    actors_terminate(actors + 2, 1);
    assert_int_equal(actors[2].task.stack_failure, STACK_FAILURE_NONE);
    sched_free(sched);
    mem_free(actors);
}

#define BOTH_WAYS(test) \
    {#test, test, NULL, NULL, &markers}, { #test " (mprotect)", test, NULL, NULL, &no_markers }

int main(void) {
    StackPoolOptions markers = {0}, no_markers = {.mprotect_guards = true};
    const struct CMUnitTest tests[] = {
        BOTH_WAYS(only_used_slots_are_accessible),
        BOTH_WAYS(a_shallow_task_shares_its_only_page_table_with_one_guard),
        BOTH_WAYS(a_freed_slot_keeps_its_mapping_loses_its_pages_and_is_reused),
        BOTH_WAYS(tasks_run_under_a_small_data_limit),
        cmocka_unit_test(a_task_chooses_its_stack_size),
        cmocka_unit_test(a_refusal_is_reported_and_the_next_request_works),
        cmocka_unit_test(a_wait_for_a_slot_ends_when_one_is_freed_or_on_termination),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
