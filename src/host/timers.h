/* timers.h: what every host's event loop has to do for lib/timers.js, which keeps the lists of timers and immediates.
 */
#pragma once

#include "host/library.h"
#include "sched/timer.h"
#include "vm/worker/worker.h"

/* The worker's alone, but for `timer`. */
struct LoopState {
    Worker *worker;
    uint32_t references; /* things that keep the loop alive */
    bool has_immediates;
    uint64_t timer_deadline, armed_deadline; /* 0 for none */
    Timer timer;
};

/* `loop` is zeroed. */
void timers_open(LoopState *loop, Worker *worker);
void timers_close(LoopState *loop);
bool timers_are_due(const LoopState *loop);
/* Each fails if the worker is to end. */
MUST_USE bool timers_run_due(Context *cx, LoopState *loop);
MUST_USE bool timers_run_immediates(Context *cx, LoopState *loop);
/* Has the worker woken when its first timer is due. */
MUST_USE bool timers_arm(Context *cx, LoopState *loop);

/* The natives that each host's binding('loop') has. It adds throwLater(error), which makes an uncaught exception. */
NativeCall timers_set_phases, timers_set_next, timers_set_has_immediates, timers_change_references;
#define LOOP_NATIVES                                                                                          \
    METHOD("now", 0, clock_elapsed), METHOD("setPhases", 2, timers_set_phases),                               \
        METHOD("setNextTimer", 1, timers_set_next), METHOD("setHasImmediates", 1, timers_set_has_immediates), \
        METHOD("ref", 0, timers_change_references, .variant = 1),                                             \
        METHOD("unref", 0, timers_change_references, .variant = -1)
