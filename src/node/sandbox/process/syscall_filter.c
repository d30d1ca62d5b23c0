/* syscall_filter.c: the system calls that a confined process may make. Any other fails with EPERM.
 *
 * libseccomp is loaded only here, so that the command's other uses do not wait for it. */
#include "node/sandbox/process/confine.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

/* clang-format off */
#define SECCOMP_FUNCTIONS(X) X(init) X(load) X(release) X(rule_add_array) X(syscall_resolve_name)
#define SECCOMP_POINTER(name) __typeof__(&seccomp_##name) name; /* NOLINT(bugprone-macro-parentheses) */
#define SECCOMP_LOAD(name) && (seccomp.name = dlsym(library, "seccomp_" #name))
static struct { SECCOMP_FUNCTIONS(SECCOMP_POINTER) } seccomp;

/* With any arguments. A name that this architecture does not have is passed over. */
static const char *const plain_calls[] = {
    /* memory, and the sealed file that holds machine code */
    "brk", "madvise", "membarrier", "memfd_create", "mincore", "mmap", "mprotect", "mremap", "munmap", "fallocate", "ftruncate", "pwrite64",
    /* threads, signals and time */
    "clock_getres", "clock_gettime", "clock_nanosleep", "exit", "exit_group", "futex", "getpid", "getppid", "gettid",
    "gettimeofday", "nanosleep", "restart_syscall", "rseq", "rt_sigaction", "rt_sigprocmask", "rt_sigreturn",
    "sched_getaffinity", "sched_yield", "set_robust_list", "sigaltstack", "time", "timerfd_create", "timerfd_settime",
    /* descriptors that it has */
    "close", "epoll_create1", "epoll_ctl", "epoll_pwait", "epoll_wait", "eventfd2", "getdents64", "lseek", "poll", "ppoll",
    "pread64", "pwritev2", "read", "write", "writev",
    /* what a path is, which Landlock does not govern either */
    "access", "faccessat", "faccessat2", "fstat", "getcwd", "lstat", "newfstatat", "readlink", "readlinkat", "stat", "statx",
    /* facts */
    "getegid", "geteuid", "getgid", "getrandom", "getrusage", "getuid", "sysinfo", "uname",
    NULL,
};
static const char *const network_calls[] = {
    "connect", "getpeername", "getsockname", "getsockopt", "pipe2", "recvfrom", "recvmsg", "setsockopt", "shutdown", NULL,
};
/* Their arguments lie in memory, where a filter cannot see them. Their callers fall back on calls that it can. */
static const char *const missing_calls[] = {"clone3", "openat2", NULL};
/* clang-format on */

bool syscall_filter_check(Problem *problem) {
    void *library = dlopen("libseccomp.so.2", RTLD_NOW);
    if (!(library SECCOMP_FUNCTIONS(SECCOMP_LOAD))) return problem_set(problem, "libseccomp.so.2 cannot be loaded");
    /* A kernel that has filters looks for the one that is not given here. */
    bool has_filters = prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, NULL, 0, 0) != 0 && errno == EFAULT;
    return has_filters || problem_set(problem, "seccomp filters are not available (%s)", strerrordesc_np(errno));
}

typedef struct Filter {
    scmp_filter_ctx rules;
    int error; /* the first, as libseccomp gives it; or 0 */
} Filter;

typedef struct scmp_arg_cmp Condition;

static Condition masked(unsigned argument, uint64_t mask, uint64_t value) {
    return (Condition){argument, SCMP_CMP_MASKED_EQ, mask, value};
}
/* Of an argument that the kernel takes as 32 bits. */
static Condition equals(unsigned argument, int value) { return masked(argument, UINT32_MAX, (uint32_t)value); }

static void add_rule(Filter *filter, uint32_t action, const char *name, unsigned count, const Condition *conditions) {
    int number = seccomp.syscall_resolve_name(name);
    if (number >= 0 && filter->error == 0)
        filter->error = seccomp.rule_add_array(filter->rules, action, number, count, conditions);
}

static void add_each(Filter *filter, uint32_t action, const char *const *names) {
    for (; *names; names++) add_rule(filter, action, *names, 0, NULL);
}

/* If all the conditions hold. */
#define ALLOW_IF(filter, name, ...) \
    add_rule(filter, SCMP_ACT_ALLOW, name, COUNT_OF(((Condition[]){__VA_ARGS__})), (Condition[]){__VA_ARGS__})

static void allow_own_affairs(Filter *filter) {
    const uint64_t namespaces =
        CLONE_NEWCGROUP | CLONE_NEWIPC | CLONE_NEWNET | CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWUSER | CLONE_NEWUTS;
    ALLOW_IF(filter, "clone", masked(0, CLONE_THREAD | namespaces, CLONE_THREAD));
    ALLOW_IF(filter, "tgkill", equals(0, getpid()));
    ALLOW_IF(filter, "prlimit64", equals(0, 0), masked(2, UINT64_MAX, 0));
    ALLOW_IF(filter, "sched_getattr", equals(0, 0));
    ALLOW_IF(filter, "sched_setattr", equals(0, 0));
    static const int options[] = {PR_GET_NAME, PR_SET_NAME, PR_SET_TIMERSLACK},
                     commands[] = {F_GETFD, F_SETFD, F_GETFL, F_SETFL, F_ADD_SEALS};
    for (size_t i = 0; i < COUNT_OF(options); i++) ALLOW_IF(filter, "prctl", equals(0, options[i]));
    for (size_t i = 0; i < COUNT_OF(commands); i++) ALLOW_IF(filter, "fcntl", equals(1, commands[i]));
    /* Before its third version, Landlock lets a file that can be read be truncated. */
    ALLOW_IF(filter, "openat", masked(2, O_ACCMODE | O_CREAT | O_TRUNC, O_RDONLY));
    ALLOW_IF(filter, "open", masked(1, O_ACCMODE | O_CREAT | O_TRUNC, O_RDONLY));
}

static void allow_sockets(Filter *filter, int type, int protocol) {
    static const int families[] = {AF_INET, AF_INET6};
    const Condition is_of_type = masked(1, UINT32_MAX & ~(uint64_t)(SOCK_CLOEXEC | SOCK_NONBLOCK), (uint64_t)type);
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        ALLOW_IF(filter, "socket", equals(0, families[i]), is_of_type, equals(2, 0));
        ALLOW_IF(filter, "socket", equals(0, families[i]), is_of_type, equals(2, protocol));
    }
}

/* Other protocols, and TCP's fast open, would get around Landlock's list of ports. */
static void allow_network(Filter *filter, const NetworkPolicy *network) {
    add_each(filter, SCMP_ACT_ALLOW, network_calls);
    allow_sockets(filter, SOCK_STREAM, IPPROTO_TCP);
    if (network_needs_names(network)) allow_sockets(filter, SOCK_DGRAM, IPPROTO_UDP);
    ALLOW_IF(filter, "socketpair", equals(0, AF_UNIX),
             masked(1, UINT32_MAX & ~(uint64_t)(SOCK_CLOEXEC | SOCK_NONBLOCK), SOCK_STREAM));
    ALLOW_IF(filter, "sendto", masked(3, MSG_FASTOPEN, 0));
    ALLOW_IF(filter, "sendmmsg", masked(3, MSG_FASTOPEN, 0));
    ALLOW_IF(filter, "ioctl", equals(1, FIONREAD));
}

bool syscall_filter_confine(const SandboxOptions *options, Problem *problem) {
    if (!syscall_filter_check(problem)) return false;
    Filter filter = {seccomp.init(SCMP_ACT_ERRNO(EPERM)), 0};
    if (!filter.rules) return problem_set(problem, "libseccomp cannot make a filter");
    add_each(&filter, SCMP_ACT_ALLOW, plain_calls);
    add_each(&filter, SCMP_ACT_ERRNO(ENOSYS), missing_calls);
    allow_own_affairs(&filter);
    if (network_is_granted(&options->network)) allow_network(&filter, &options->network);
    if (filter.error == 0) filter.error = seccomp.load(filter.rules);
    seccomp.release(filter.rules);
    return filter.error == 0 ||
           problem_set(problem, "seccomp has refused the filter: %s", strerrordesc_np(-filter.error));
}
