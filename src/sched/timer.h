/* timer.h: callbacks at a deadline, on one thread that is started when first needed. Any thread may call these. */
#pragma once

#include "base/pairing_heap.h"

typedef struct Timers Timers;

/* Embed it, zeroed, and set `fire`. */
typedef struct Timer {
    /* Runs on the timer thread with no lock held, and must be brief. It may start, cancel or free its timer. */
    void (*fire)(struct Timer *timer);
    PairingNode node; /* its key is the deadline that it was last given */
} Timer;

/* Sets or moves a timer, to a time on clock_monotonic(). Returns false if the thread could not be started, which cannot
 * happen once it has returned true, or task_start() has. */
bool timer_start(Timers *timers, Timer *timer, uint64_t deadline);
/* Returns whether the timer was pending. Waits if `fire` is running on another thread, so hold no lock that it takes.
 */
bool timer_cancel(Timers *timers, Timer *timer);

Timers *timers_new(void);
MUST_USE bool timers_start_thread(Timers *timers);
/* After this no timer fires. */
void timers_stop(Timers *timers);
void timers_free(Timers *timers);
