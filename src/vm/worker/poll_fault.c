/* poll_fault.c: a poll is only a load unless an interrupt is pending, so a harmless one is kept pending meanwhile. */
#include "vm/worker/poll_fault.h"

#include "vm/worker/interrupt.h"

static struct {
    _Atomic(Context *) victim; /* NULL once it has been struck. The rest are set before it, and are then its own. */
    uint64_t polls_left;
    void (*strike)(Context *cx);
} fault;

void poll_fault_count(Context *cx) {
    if (fault.victim != cx || --fault.polls_left != 0) return;
    void (*strike)(Context * cx) = fault.strike;
    fault.victim = NULL;
    if (strike)
        strike(cx);
    else
        safepoint_raise(&cx->safepoint, INTERRUPT_TERMINATE);
}

static bool serve_counting(Safepoint *safepoint) {
    Context *cx = CONTAINER_OF(safepoint, Context, safepoint);
    poll_fault_count(cx);
    bool goes_on = interrupt_serve(safepoint);
    if (fault.victim == cx) safepoint_raise(safepoint, INTERRUPT_COLLECTOR);
    return goes_on;
}

void poll_fault_arm(Context *cx, uint64_t nth, void (*strike)(Context *cx)) {
    fault.polls_left = nth;
    fault.strike = strike;
    fault.victim = cx;
    cx->safepoint.serve = serve_counting;
    safepoint_raise(&cx->safepoint, INTERRUPT_COLLECTOR);
}

bool poll_fault_disarm(void) { return atomic_exchange(&fault.victim, NULL) == NULL; }
