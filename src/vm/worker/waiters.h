/* waiters.h: workers that wait at addresses in shared memory. One table serves the process, as a store may be shared
 * between runtimes. https://tc39.es/ecma262/#sec-waiterlist-records */
#pragma once

#include "vm/object/buffer.h"

typedef struct Wait {
    ArrayBuffer *buffer; /* shared */
    uint8_t *place;      /* in it, and aligned */
    bool is_64_bit;
    uint64_t expected;
    uint64_t deadline; /* on clock_monotonic(); 0 not to wait at all, or NO_DEADLINE */
} Wait;

/* Parks the worker. Gives "ok", "not-equal" or "timed-out". */
Value waiters_wait(Context *cx, const Wait *wait);
/* Gives one of the last two at once, or else a promise, which a Mail to the worker settles unless its realm has ended.
 */
Value waiters_wait_async(Context *cx, const Wait *wait);
/* Ends the `count` oldest waits at `place`, and returns how many there were. Any thread. */
size_t waiters_notify(const uint8_t *place, size_t count);
