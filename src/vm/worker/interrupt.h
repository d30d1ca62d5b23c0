/* interrupt.h: serving a worker's interrupts, and waiting. */
#pragma once

#include "vm/worker/timeout.h"

/* Stands in for a poll where nothing may be collected or thrown. Returns false if the next poll will end the worker. */
MUST_USE bool context_share_carrier(Context *cx);
/* Parks the worker, and frees its carrier, until task_wake() or `deadline` (on clock_monotonic(), or NO_DEADLINE), and
 * then polls. It may return early, so call it in a loop that tests what is waited for. */
MUST_USE bool context_park(Context *cx, uint64_t deadline);
MUST_USE bool context_sleep(Context *cx, uint64_t nanoseconds);
/* Stops all scripts, for good. Returns VALUE_EXCEPTION. */
Value context_stop(Context *cx, StopReason reason);
/* Safepoint.serve. */
bool interrupt_serve(Safepoint *safepoint);
/* After the VM stack has changed, or the interrupts have been served. */
void interrupt_reset_limit(Context *cx);
