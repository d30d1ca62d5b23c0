/* thread.h: OS threads, locks and condition variables. A zeroed Mutex or Cond is ready for use. */
#pragma once

#include "base/common.h"

#include <pthread.h>
#include <signal.h>

typedef struct Mutex {
    pthread_mutex_t handle;
} Mutex;

typedef struct Cond {
    pthread_cond_t handle;
} Cond;

typedef struct Thread {
    pthread_t handle;
    void (*run)(struct Thread *self); /* embed the Thread, and recover its owner with CONTAINER_OF */
    const char *name;
    sigset_t host_blocked; /* the signal mask of the host's thread that it descends from */
} Thread;

typedef enum {
    THREAD_INTERNAL, /* it takes no asynchronous signal */
    /* It has the mask that a thread of the host's own would have, and so do the programs that the host starts on it. */
    THREAD_RUNS_HOST_CODE,
} ThreadRole;

static inline void mutex_lock(Mutex *mutex) { pthread_mutex_lock(&mutex->handle); }
/* For a lock that is only ever held briefly. With `spins`, it waits awake at first, which is quicker than sleeping. */
void mutex_lock_briefly(Mutex *mutex, bool spins);
static inline void spin_pause(void) {
#ifdef __x86_64__
    __builtin_ia32_pause();
#else
    __asm__ volatile("yield");
#endif
}
static inline void mutex_unlock(Mutex *mutex) { pthread_mutex_unlock(&mutex->handle); }
static inline void cond_signal(Cond *cond) { pthread_cond_signal(&cond->handle); }
static inline void cond_broadcast(Cond *cond) { pthread_cond_broadcast(&cond->handle); }
static inline void cond_wait(Cond *cond, Mutex *held) { pthread_cond_wait(&cond->handle, &held->handle); }
/* `deadline` is on clock_monotonic(). Returns false once it has passed. */
bool cond_wait_until(Cond *cond, Mutex *held, uint64_t deadline);

/* Starts a thread with a small stack. `name` is static, and has at most 15 characters. */
MUST_USE bool thread_start(Thread *thread, const char *name, ThreadRole role, void (*run)(Thread *self));
void thread_join(Thread *thread);
/* For a thread that does little each time that it wakes, but must do it at once, though every CPU is busy. */
void thread_prefer_latency(void);
