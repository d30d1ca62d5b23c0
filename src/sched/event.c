/* event.c: an Event is a futex. Setting it costs a system call only if the waiter is asleep. */
#include "sched/event.h"

#include "base/clock.h"
#include "base/thread.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { EVENT_CLEAR, EVENT_SET, EVENT_SLEEPING };
enum { SPIN_NS = 20000 };

void event_set(Event *event) {
    if (atomic_exchange(&event->word, EVENT_SET) == EVENT_SLEEPING) {
        syscall(SYS_futex, &event->word, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
    }
}

static void spin_until_set(const Event *event, uint64_t deadline) {
    uint64_t longest = clock_monotonic() + SPIN_NS, until = MIN(deadline, longest);
    while (atomic_load_explicit(&event->word, memory_order_relaxed) != EVENT_SET && clock_monotonic() < until)
        spin_pause();
}

bool event_wait(Event *event, uint64_t deadline, bool spin) {
    if (spin) spin_until_set(event, deadline);
    if (atomic_compare_exchange_strong(&event->word, &(unsigned){EVENT_SET}, EVENT_CLEAR)) return true;
    struct timespec until = {(time_t)(deadline / NS_PER_SECOND), (long)(deadline % NS_PER_SECOND)};
    while (atomic_exchange(&event->word, EVENT_SLEEPING) != EVENT_SET) {
        if (deadline != UINT64_MAX && clock_monotonic() >= deadline) {
            return atomic_exchange(&event->word, EVENT_CLEAR) == EVENT_SET;
        }
        syscall(SYS_futex, &event->word, FUTEX_WAIT_BITSET_PRIVATE, EVENT_SLEEPING,
                deadline == UINT64_MAX ? NULL : &until, NULL, FUTEX_BITSET_MATCH_ANY);
    }
    /* A second set may have come meanwhile: it stays, for the next wait. */
    atomic_compare_exchange_strong(&event->word, &(unsigned){EVENT_SLEEPING}, EVENT_CLEAR);
    return true;
}
