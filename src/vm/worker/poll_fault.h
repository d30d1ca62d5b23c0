/* poll_fault.h: interrupts a worker at its Nth poll, so that tests can walk every path by which it stops. Only one
 * worker of the process is counted at a time. */
#pragma once

#include "vm/worker/context.h"

/* On the worker, or before it has first run. `strike` is called on it, at the start of its `nth` poll from now (1 is
 * the next). With NULL, that terminates it. */
void poll_fault_arm(Context *cx, uint64_t nth, void (*strike)(Context *cx));
/* Returns whether it has struck. */
bool poll_fault_disarm(void);
/* For a poll that does not call Safepoint.serve. */
void poll_fault_count(Context *cx);
