/* Programs that have changed something about their process or thread before they call Mayfly. Each test runs in a child
 * process. */
#include "fixture.h"

#include <errno.h>
#include <fcntl.h>
#include <gmp.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_SKIPPED = 77 };
#define REQUIRE(condition) ((condition) ? (void)0 : PANIC("check failed: " #condition))

/* More than a whole stack of the runtime's threads, out of which glibc takes it. */
_Thread_local char large_thread_local[512 * KIB];

static int run_in_child(void (*test)(void)) {
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        alarm(240);
        test();
        _exit(0);
    }
    int status;
    return waitpid(child, &status, 0) == child && WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

static void in_child(void **test) {
    int status = run_in_child(*(void (**)(void)) * test);
    if (status == EXIT_SKIPPED) skip();
    assert_int_equal(status, 0);
}

static void require_result(mf_result *result, mf_status status, const char *text) {
    bool is_right = mf_result_status(result) == status && (!text || strcmp(mf_result_text(result), text) == 0);
    if (!is_right) fprintf(stderr, "%s: %s\n", mf_status_name(mf_result_status(result)), mf_result_text(result));
    REQUIRE(is_right);
    mf_result_free(result);
}

static void require_eval(mf_worker *worker, const char *source, const char *text) {
    require_result(mf_worker_eval(worker, source, "test.js"), MF_OK, text);
}

static mf_worker *local_worker(void) {
    return mf_worker_new(runtime ? runtime : (runtime = mf_runtime_new(NULL)), NULL);
}

static mf_worker *carried_worker(void) {
    mf_worker *worker = local_worker();
    REQUIRE(mf_worker_post_eval(worker, "", NULL, mf_result_free, NULL));
    return worker;
}

static void large_thread_local_data_leaves_room_for_carriers(void) {
    large_thread_local[0] = 1;
    require_eval(carried_worker(), "6 * 7", "42");
}

/* ---- Floating point ---- */

static void flush_denormals_and_round_up(void) {
    fesetround(FE_UPWARD);
#ifdef __x86_64__
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040);
#else
    uint64_t fpcr;
    __asm__ volatile("mrs %0, fpcr" : "=r"(fpcr));
    __asm__ volatile("msr fpcr, %0" : : "r"(fpcr | 1 << 24));
#endif
}

static mf_value change_float_mode(UNUSED mf_context *cx, UNUSED const mf_call *call) {
    flush_denormals_and_round_up();
    return mf_undefined();
}

static void numbers_ignore_the_hosts_float_mode(void) {
    flush_denormals_and_round_up();
    mf_worker *workers[] = {local_worker(), carried_worker()};
    for (size_t i = 0; i < COUNT_OF(workers); i++) {
        define_function(workers[i], "change", change_float_mode, NULL);
        require_eval(workers[i], "var f = (a, b) => [a / 100, b / 3].join(); f(1e-308, 1)",
                     "1e-310,0.3333333333333333");
        require_eval(workers[i], "change(); f(1e-308, 1)", "1e-310,0.3333333333333333");
    }
    REQUIRE(fegetround() == FE_UPWARD && !float_mode_is_default());
}

/* ---- Signals ---- */

static mf_value start_and_end_a_program(mf_context *cx, UNUSED void *data) {
    pid_t child;
    int status;
    REQUIRE(posix_spawnp(&child, "sleep", NULL, NULL, (char *[]){"sleep", "5", NULL}, environ) == 0);
    REQUIRE(kill(child, SIGTERM) == 0 && waitpid(child, &status, 0) == child);
    return mf_string(cx, WIFSIGNALED(status) ? "ended" : "deaf");
}

static void a_program_started_by_a_callback_hears_signals(void) {
    require_result(mf_worker_run(carried_worker(), start_and_end_a_program, NULL), MF_OK, "ended");
}

static mf_value is_sigterm_blocked(UNUSED mf_context *cx, UNUSED void *data) {
    sigset_t blocked;
    return mf_boolean(pthread_sigmask(SIG_BLOCK, NULL, &blocked) == 0 && sigismember(&blocked, SIGTERM));
}

static void a_signal_that_the_host_waits_for_stays_blocked(void) {
    sigset_t term;
    sigemptyset(&term);
    sigaddset(&term, SIGTERM);
    REQUIRE(pthread_sigmask(SIG_BLOCK, &term, NULL) == 0);
    require_result(mf_worker_run(carried_worker(), is_sigterm_blocked, NULL), MF_OK, "true");
}

static volatile sig_atomic_t has_trapped;
static void on_sigsys(UNUSED int number) { has_trapped = true; }

static mf_value make_trapped_call(UNUSED mf_context *cx, UNUSED void *data) {
    syscall(SYS_getppid);
    return mf_boolean(has_trapped);
}

static void a_seccomp_trap_reaches_the_hosts_handler(void) {
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_getppid, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    signal(SIGSYS, on_sigsys);
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){COUNT_OF(filter), filter}) != 0)
        _exit(EXIT_SKIPPED);
    require_result(mf_worker_run(carried_worker(), make_trapped_call, NULL), MF_OK, "true");
}

/* ---- Standard streams ---- */

static mf_value log_a_line(mf_context *cx, UNUSED void *data) {
    mf_grant(cx, MF_GRANT_CONSOLE);
    return eval_text(cx, "console.log('tenant'); console.log('x'.repeat(10000)); 'logged'");
}

static void logging_to_a_broken_pipe_raises_no_signal(void) {
    int ends[2];
    REQUIRE(pipe(ends) == 0 && dup2(ends[1], STDOUT_FILENO) >= 0 && close(ends[0]) == 0);
    require_result(mf_worker_run(local_worker(), log_a_line, NULL), MF_OK, "logged");
    require_result(mf_worker_run(carried_worker(), log_a_line, NULL), MF_OK, "logged");
}

static void a_closed_standard_output_is_not_the_next_file(void) {
    close(STDOUT_FILENO);
    mf_worker *worker = local_worker();
    int file = memfd_create("data", 0);
    require_result(mf_worker_run(worker, log_a_line, NULL), MF_OK, "logged");
    REQUIRE(lseek(file, 0, SEEK_END) == 0);
}

static void do_nothing(UNUSED void *data) {}
static mf_value use_a_helper(mf_context *cx, UNUSED void *data) {
    return mf_boolean(mf_run_blocking(cx, do_nothing, NULL, NULL));
}

static mf_value log_for_ever(mf_context *cx, UNUSED void *data) {
    mf_grant(cx, MF_GRANT_CONSOLE);
    return eval_text(cx, "for (;;) console.log('x'.repeat(1000))");
}

static void a_full_pipe_takes_no_helper(void) {
    int ends[2];
    REQUIRE(pipe(ends) == 0 && dup2(ends[1], STDOUT_FILENO) >= 0);
    runtime = mf_runtime_new(&(mf_runtime_options){MF_SIZED(mf_runtime_options), .carriers = 1, .helpers = 1});
    for (int i = 0; i < 4; i++) mf_worker_post(local_worker(), log_for_ever, mf_result_free, NULL);
    while (poll(&(struct pollfd){.fd = STDOUT_FILENO, .events = POLLOUT}, 1, 0) != 0) usleep(1000);
    require_result(mf_worker_run(carried_worker(), use_a_helper, NULL), MF_OK, "true");
    mf_runtime_free(runtime);
}

/* ---- Locked memory ---- */

static void lock_memory(void) {
    if (!can_limit_data() || geteuid() != 0 || mlockall(MCL_CURRENT | MCL_FUTURE | MCL_ONFAULT) != 0)
        _exit(EXIT_SKIPPED);
}

static void a_host_that_has_locked_its_memory_can_run_scripts(void) {
    lock_memory();
    require_eval(local_worker(), "function f() { f() } try { f() } catch (e) { e.name }", "RangeError");
    require_eval(carried_worker(), "6 * 7", "42");
}

static void locked_pages_are_still_zeroed_for_their_next_user(void) {
    mf_worker *worker = local_worker();
    require_eval(worker, "1", "1");
    lock_memory();
    require_eval(worker,
                 "const b = new ArrayBuffer(1 << 20, { maxByteLength: 1 << 20 }), u = new Uint8Array(b).fill(7);"
                 "b.resize(0); b.resize(1 << 20); u.includes(7)",
                 "false");
    require_eval(worker, "var a = []; for (let i = 0; i < 600; i++) a.push('A'.repeat(1e5).toLowerCase()); 0", "0");
    mf_worker_free(worker);
    require_eval(carried_worker(),
                 "var a = []; for (let i = 0; i < 600; i++) a.push(1n << 800000n); a.some((x) => x >> 400000n & 255n)",
                 "false");
}

/* ---- Limits of the OS ---- */

static void limit_data(size_t size) {
    if (!can_limit_data()) _exit(EXIT_SKIPPED);
    REQUIRE(setrlimit(RLIMIT_DATA, &(struct rlimit){size, size}) == 0);
}

static void free_stacks_of_one_size_make_room_for_another(void) {
    limit_data(1024 * MIB);
    runtime = mf_runtime_new(NULL);
    for (size_t size = 64 * MIB; size >= MIB; size /= 4) {
        mf_worker *workers[6];
        for (size_t i = 0; i < COUNT_OF(workers); i++) {
            workers[i] = mf_worker_new(runtime, &(mf_worker_options){MF_SIZED(mf_worker_options), .stack_size = size});
            mf_worker_post_eval(workers[i], "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 200)", NULL,
                                NULL, NULL);
        }
        for (size_t i = 0; i < COUNT_OF(workers); i++) require_result(next_result(), MF_OK, "timed-out");
    }
}

static void the_worker_that_took_the_memory_ends_for_it(void) {
    limit_data(400 * MIB);
    const char *hoards[] = {"for (let i = 0; i < 280; i++) all.push(new Array(1 << 17).fill(0))",
                            "try { for (;;) all.push(new ArrayBuffer(1 << 20)) } catch {}"};
    const char *needs[] = {"new ArrayBuffer(120 << 20); 'done'",
                           "for (var list, i = 0; i < 3e6; i++) list = { list }; 'done'"};
    for (size_t i = 0; i < COUNT_OF(hoards) * COUNT_OF(needs); i++) {
        mf_worker *hoarder = local_worker(), *asker = local_worker();
        require_eval(hoarder, "var all = []; 0", "0");
        require_result(mf_worker_eval(hoarder, hoards[i % 2], NULL), MF_OK, NULL);
        require_eval(asker, needs[i / 2], "done");
        REQUIRE(mf_result_status(mf_worker_wait(hoarder)) == MF_OUT_OF_MEMORY);
        mf_worker_free(hoarder);
        mf_worker_free(asker);
    }
}

/* ---- GMP ---- */

static unsigned host_allocations;
static void *host_allocate(size_t size) {
    host_allocations++;
    return malloc(size);
}
static void host_free(void *block, UNUSED size_t size) { free(block); }

static void gmp_works_in_memory_that_was_secured_first(void) {
    mp_set_memory_functions(host_allocate, NULL, host_free);
    require_eval(local_worker(),
                 "for (let bits = 90n; bits < 1000000n; bits += bits / 2n) {"
                 "  const a = (1n << bits) / 3n, b = (1n << bits * 2n / 5n) / 7n, half = a >> bits / 2n;"
                 "  if (a / b * b + a % b !== a || BigInt(`${a}`) !== a || half * half !== half ** 2n) throw bits;"
                 "} 'right'",
                 "right");
    REQUIRE(host_allocations == 0);
    mpz_t own;
    mpz_init_set_ui(own, 1);
    mpz_clear(own);
    REQUIRE(host_allocations == 1);
}

/* ---- fork() ---- */

static mf_worker *inherited;

static void use_inherited_worker(void) {
    require_eval(inherited, "x", "1");
    REQUIRE(mf_worker_post_eval(inherited, "x + 1", NULL, NULL, NULL));
    require_result(next_result(), MF_OK, "2");
}

static void a_runtime_without_threads_works_after_fork(void) {
    require_eval(inherited = local_worker(), "var x = 1; x", "1");
    REQUIRE(run_in_child(use_inherited_worker) == 0);
}

static void be_refused_and_start_again(void) {
    require_result(mf_worker_eval(inherited, "1", NULL), MF_MISUSE, NULL);
    REQUIRE(strstr(mf_result_text(mf_worker_eval(local_worker(), "1", NULL)), "fork()"));
    REQUIRE(!mf_worker_post_eval(inherited, "1", NULL, NULL, NULL) && mf_runtime_fd(runtime) < 0);
    REQUIRE(mf_result_status(mf_worker_wait(inherited)) == MF_MISUSE);
    mf_worker_free(inherited);
    mf_runtime_free(runtime);
    runtime = NULL;
    require_eval(local_worker(), "6 * 7", "42");
#ifndef MAYFLY_TSAN /* which allows no new thread here */
    require_eval(carried_worker(), "6 * 7", "42");
#endif
}

static void a_runtime_with_threads_is_refused_after_fork(void) {
    require_eval(inherited = carried_worker(), "1", "1");
    REQUIRE(run_in_child(be_refused_and_start_again) == 0);
    require_eval(inherited, "2", "2");
}

#define HOST_TEST(function)                                                                       \
    {                                                                                             \
        .name = #function, .test_func = in_child, .initial_state = &(void (*)(void)) { function } \
    }

int main(void) {
    const struct CMUnitTest tests[] = {
        HOST_TEST(large_thread_local_data_leaves_room_for_carriers),
        HOST_TEST(numbers_ignore_the_hosts_float_mode),
        HOST_TEST(a_program_started_by_a_callback_hears_signals),
        HOST_TEST(a_signal_that_the_host_waits_for_stays_blocked),
        HOST_TEST(a_seccomp_trap_reaches_the_hosts_handler),
        HOST_TEST(logging_to_a_broken_pipe_raises_no_signal),
        HOST_TEST(a_closed_standard_output_is_not_the_next_file),
        HOST_TEST(a_full_pipe_takes_no_helper),
        HOST_TEST(a_host_that_has_locked_its_memory_can_run_scripts),
        HOST_TEST(locked_pages_are_still_zeroed_for_their_next_user),
        HOST_TEST(free_stacks_of_one_size_make_room_for_another),
        HOST_TEST(the_worker_that_took_the_memory_ends_for_it),
        HOST_TEST(gmp_works_in_memory_that_was_secured_first),
        HOST_TEST(a_runtime_without_threads_works_after_fork),
        HOST_TEST(a_runtime_with_threads_is_refused_after_fork),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
