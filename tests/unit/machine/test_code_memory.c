#include "trial.h"

#include "base/fault.h"
#include "base/fork.h"
#include "base/thread.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* A function that returns `value`, in about `size` bytes; or a zeroed piece. */
static CodePiece make(int value, size_t size, CodeBudget *budget, const char *name) {
    Assembler *as = asm_new(MIB);
    asm_move(as, W32, GPR_RESULT, asm_imm(value));
    asm_return(as);
    while (asm_size(as) < size) asm_trap(as);
    CodePiece piece;
    if (!asm_finish(as, budget, name, &piece)) assert_null(piece.start);
    asm_free(as);
    return piece;
}

static int run(CodePiece piece) { return piece.start ? ((int (*)(void))piece.start)() : -1; }

/* Returns the number of the region's mappings. */
static int check_that_no_code_is_writable(void) {
    FILE *maps = fopen("/proc/self/maps", "r");
    char line[512], access[5];
    int count = 0;
    while (fgets(line, sizeof line, maps)) {
        assert_int_equal(sscanf(line, "%*s %4s", access), 1);
        bool is_region = strstr(line, "mayfly-code") != NULL;
        assert_false(access[1] == 'w' && (access[2] == 'x' || is_region));
        count += is_region;
    }
    fclose(maps);
    return count;
}

static void expect_success_of(pid_t child) {
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static void nothing_is_mapped_until_it_is_needed_and_a_refusal_is_soft(UNUSED void **state) {
    assert_int_equal(check_that_no_code_is_writable(), 0);
    pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){0, 0});
        _exit(run(make(1, 0, NULL, NULL)) == -1 && !code_memory_is_available() ? 0 : 1);
    }
    expect_success_of(child);
    fault_arm(FAULT_MMAP, 1);
    assert_false(code_memory_is_available());
    assert_true(fault_disarm(FAULT_MMAP));
    assert_true(code_memory_is_available());
}

static void no_mapping_is_writable_and_executable(UNUSED void **state) {
    CodePiece piece;
    assert_true(code_memory_allocate(&piece, 4, NULL));
    assert_int_equal(check_that_no_code_is_writable(), 1);
    assert_true(code_memory_write(&piece, "code", NULL));
    assert_int_equal(check_that_no_code_is_writable(), 1);
    assert_memory_equal(piece.start, "code", 4);
    code_memory_free(&piece);
    assert_int_equal(check_that_no_code_is_writable(), 1);
}

static void the_budget_is_kept_and_refunded(UNUSED void **state) {
    CodeBudget budget = {.limit = 1024};
    CodePiece first = make(1, 600, &budget, NULL);
    assert_int_equal(budget.used, 640);
    assert_int_equal(code_memory_bytes_in_use(), 640);
    assert_int_equal(run(make(2, 600, &budget, NULL)), -1);
    const uint8_t *place = first.start;
    code_memory_free(&first);
    CodePiece second = make(2, 600, &budget, NULL);
    assert_ptr_equal(second.start, place);
    assert_int_equal(run(second), 2);
    code_memory_free(&second);
    assert_int_equal(budget.used, 0);
    assert_int_equal(code_memory_bytes_in_use(), 0);
}

static void a_full_region_refuses_and_recovers(UNUSED void **state) {
    CodePiece pieces[64];
    size_t count = 0;
    while (code_memory_allocate(&pieces[count], 8 * MIB, NULL)) assert_true(++count < COUNT_OF(pieces));
    code_memory_free(&pieces[1]);
    code_memory_free(&pieces[2]);
    assert_true(code_memory_allocate(&pieces[1], 16 * MIB, NULL));
    while (count > 0) code_memory_free(&pieces[--count]);
}

typedef struct Churner {
    Thread thread;
    unsigned seed, wrong;
} Churner;

static void churn(Thread *self) {
    Churner *churner = CONTAINER_OF(self, Churner, thread);
    CodePiece pieces[16] = {0};
    int values[16];
    for (int round = 0; round < 500; round++) {
        int i = rand_r(&churner->seed) % 16;
        churner->wrong += pieces[i].start && run(pieces[i]) != values[i];
        code_memory_free(&pieces[i]);
        values[i] = rand_r(&churner->seed);
        pieces[i] = make(values[i], (size_t)rand_r(&churner->seed) % 6000, NULL, NULL);
        churner->wrong += run(pieces[i]) != values[i];
    }
    for (int i = 0; i < 16; i++) code_memory_free(&pieces[i]);
}

static void threads_do_not_disturb_each_others_code(UNUSED void **state) {
    Churner churners[3] = {{.seed = 1}, {.seed = 2}, {.seed = 3}};
    for (int i = 0; i < 3; i++) assert_true(thread_start(&churners[i].thread, "churner", THREAD_INTERNAL, churn));
    for (int i = 0; i < 3; i++) thread_join(&churners[i].thread);
    for (int i = 0; i < 3; i++) assert_int_equal(churners[i].wrong, 0);
    assert_int_equal(code_memory_bytes_in_use(), 0);
}

/* Each process replaces one of two pieces, and then looks at the one that the other has replaced. */
static void check_fork(bool child_keeps_code) {
    CodePiece first = make(1, 0, NULL, NULL), second = make(2, 0, NULL, NULL);
    int parent_is_done[2];
    assert_int_equal(pipe(parent_is_done), 0);
    pid_t child = fork();
    if (child == 0) {
        bool is_right = read(parent_is_done[0], &(char){0}, 1) == 1 && (!child_keeps_code || run(first) == 1);
        code_memory_free(&second);
        is_right &= run(make(20, 0, NULL, NULL)) == 20 && run(make(30, 0, NULL, NULL)) == 30;
        _exit(is_right ? 0 : 1);
    }
    code_memory_free(&first);
    first = make(10, 0, NULL, NULL);
    assert_int_equal(write(parent_is_done[1], "", 1), 1);
    expect_success_of(child);
    assert_int_equal(run(first), 10);
    assert_memory_not_equal(first.start, second.start, first.size);
    assert_int_equal(run(second), 2);
    code_memory_free(&first);
    code_memory_free(&second);
    close(parent_is_done[0]);
    close(parent_is_done[1]);
}

static void after_fork_each_process_has_its_own_code(UNUSED void **state) {
    check_fork(true);
    fork_note_uninheritable(1);
    check_fork(false);
    fork_note_uninheritable(-1);
}

static void a_file_that_takes_over_the_descriptor_is_not_written_to(UNUSED void **state) {
    pid_t child = fork();
    if (child == 0) {
        int file = memfd_create("the host's", 0);
        for (int fd = 3; fd < 64; fd++) dup2(file, fd);
        _exit(run(make(1, 0, NULL, NULL)) == -1 && lseek(file, 0, SEEK_END) == 0 ? 0 : 1);
    }
    expect_success_of(child);
}

static void the_perf_map_names_each_piece_on_one_line(UNUSED void **state) {
    char path[40], expected[80], text[80] = "";
    sprintf(path, "/tmp/perf-%d.map", (int)getpid());
    unlink(path);
    CodePiece unlisted = make(1, 0, NULL, "too early");
    code_memory_enable_perf_map();
    CodePiece piece = make(1, 0, NULL, "two\nlines");
    int fd = open(path, O_RDONLY);
    assert_true(read(fd, text, sizeof text - 1) > 0);
    close(fd);
    unlink(path);
    sprintf(expected, "%lx %x two lines\n", (unsigned long)piece.start, piece.size);
    assert_string_equal(text, expected);
    code_memory_free(&piece);
    code_memory_free(&unlisted);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_is_mapped_until_it_is_needed_and_a_refusal_is_soft),
        cmocka_unit_test(no_mapping_is_writable_and_executable),
        cmocka_unit_test(the_budget_is_kept_and_refunded),
        cmocka_unit_test(a_full_region_refuses_and_recovers),
        cmocka_unit_test(after_fork_each_process_has_its_own_code),
        cmocka_unit_test(a_file_that_takes_over_the_descriptor_is_not_written_to),
        cmocka_unit_test(threads_do_not_disturb_each_others_code),
        cmocka_unit_test(the_perf_map_names_each_piece_on_one_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
