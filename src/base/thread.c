#include "base/thread.h"

#include "base/clock.h"
#include "base/fault.h"

#include <signal.h>

/* Scripts run on pool stacks, so these threads need little; the default of 8 MiB would count against `ulimit -d`. */
#define THREAD_STACK_SIZE (256 * KIB)

bool cond_wait_until(Cond *cond, Mutex *held, uint64_t deadline) {
    struct timespec until = {(time_t)(deadline / NS_PER_SECOND), (long)(deadline % NS_PER_SECOND)};
    return pthread_cond_clockwait(&cond->handle, &held->handle, CLOCK_MONOTONIC, &until) == 0;
}

static void *thread_main(void *argument) {
    Thread *thread = argument;
    thread->run(thread);
    return NULL;
}

bool thread_start(Thread *thread, const char *name, void (*run)(Thread *self)) {
    if (fault_strikes(FAULT_THREAD)) return false;
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT};
    sigset_t blocked;
    sigfillset(&blocked);
    for (size_t i = 0; i < COUNT_OF(faults); i++) sigdelset(&blocked, faults[i]);

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_STACK_SIZE);
    thread->run = run;
    bool started = pthread_attr_setsigmask_np(&attributes, &blocked) == 0 &&
                   pthread_create(&thread->handle, &attributes, thread_main, thread) == 0;
    pthread_attr_destroy(&attributes);
    if (started) pthread_setname_np(thread->handle, name);
    return started;
}

void thread_join(Thread *thread) { pthread_join(thread->handle, NULL); }
