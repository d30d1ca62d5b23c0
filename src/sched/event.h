/* event.h: a flag that one thread waits for and another sets. A zeroed one is clear. */
#pragma once

#include "base/common.h"

#include <stdatomic.h>

typedef struct Event {
    atomic_uint word;
} Event;

/* The waiter may free the event as soon as its wait has ended. */
void event_set(Event *event);
/* Waits until the flag is set, and clears it. Returns false at `deadline`, on clock_monotonic(); UINT64_MAX is never.
 * With `spin`, it first watches the flag for about as long as sleeping and waking would take. */
bool event_wait(Event *event, uint64_t deadline, bool spin);
