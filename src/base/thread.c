#include "base/thread.h"

#include "base/clock.h"
#include "base/fault.h"
#include "base/float_mode.h"
#include "base/fork.h"

#include <link.h>
#include <linux/sched.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Scripts run on pool stacks, so these threads need little; the default of 8 MiB would count against `ulimit -d`. */
#define THREAD_STACK_SIZE (256 * KIB)

static _Thread_local const Thread *this_thread; /* NULL on a thread of the host's */

bool cond_wait_until(Cond *cond, Mutex *held, uint64_t deadline) {
    struct timespec until = {(time_t)(deadline / NS_PER_SECOND), (long)(deadline % NS_PER_SECOND)};
    return pthread_cond_clockwait(&cond->handle, &held->handle, CLOCK_MONOTONIC, &until) == 0;
}

void mutex_lock_briefly(Mutex *mutex, bool spins) {
    enum { TRIES = 100 };
    for (unsigned i = 0; spins && i < TRIES; i++, spin_pause()) {
        if (pthread_mutex_trylock(&mutex->handle) == 0) return;
    }
    mutex_lock(mutex);
}

/* Since Linux 6.12 a thread that asks for short slices preempts others when it wakes, and gets no more time for that.
 * Older kernels ignore the request, and a failure leaves the thread as it was. See sched_setattr(2). */
void thread_prefer_latency(void) {
    enum { SHORTEST_SLICE_NS = 100000 };
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t runtime, deadline, period;
    } attributes;
    if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0 || attributes.policy != SCHED_OTHER)
        return;
    attributes.runtime = SHORTEST_SLICE_NS;
    attributes.flags = SCHED_FLAG_RESET_ON_FORK; /* so that a carrier which it starts is as usual */
    syscall(SYS_sched_setattr, 0, &attributes, 0);
}

static void *thread_main(void *argument) {
    Thread *thread = argument;
    this_thread = thread;
    pthread_setname_np(pthread_self(), thread->name); /* another thread would have to go through /proc */
    float_mode_reset();
    thread->run(thread);
    return NULL;
}

static int add_thread_local_size(struct dl_phdr_info *object, UNUSED size_t info_size, void *total) {
    for (const ElfW(Phdr) *segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum; segment++) {
        if (segment->p_type == PT_TLS) *(size_t *)total += segment->p_memsz + 2 * segment->p_align;
    }
    return 0;
}

/* glibc takes the program's thread-local data out of the size that is asked for. Libraries that are loaded later have
 * theirs elsewhere, so it is added up once. */
static size_t stack_size(void) {
    static atomic_size_t known;
    size_t size = known;
    if (size != 0) return size;
    size = THREAD_STACK_SIZE;
    dl_iterate_phdr(add_thread_local_size, &size);
    known = size = align_up(size, 64 * KIB);
    return size;
}

/* The kernel kills a process that raises one of these while it is blocked, whatever handler the host has. */
static sigset_t all_but_faults(void) {
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGSYS};
    sigset_t signals;
    sigfillset(&signals);
    for (size_t i = 0; i < COUNT_OF(faults); i++) sigdelset(&signals, faults[i]);
    return signals;
}

bool thread_start(Thread *thread, const char *name, ThreadRole role, void (*run)(Thread *self)) {
    if (fault_strikes(FAULT_THREAD)) return false;
    if (this_thread)
        thread->host_blocked = this_thread->host_blocked;
    else if (pthread_sigmask(SIG_BLOCK, NULL, &thread->host_blocked) != 0)
        return false;
    sigset_t blocked = role == THREAD_RUNS_HOST_CODE ? thread->host_blocked : all_but_faults();

    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0) return false;
    thread->run = run;
    thread->name = name;
    fork_note_uninheritable(1);
    bool started = pthread_attr_setstacksize(&attributes, stack_size()) == 0 &&
                   pthread_attr_setsigmask_np(&attributes, &blocked) == 0 &&
                   pthread_create(&thread->handle, &attributes, thread_main, thread) == 0;
    pthread_attr_destroy(&attributes);
    if (!started) fork_note_uninheritable(-1);
    return started;
}

void thread_join(Thread *thread) {
    if (pthread_join(thread->handle, NULL) != 0) PANIC("a thread of the runtime waited for its own end");
    fork_note_uninheritable(-1);
}
