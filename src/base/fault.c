#include "base/fault.h"

#include <stdatomic.h>

const char *const fault_kind_names[FAULT_KIND_COUNT] = {"malloc", "mmap", "mprotect", "thread"};

static struct {
    atomic_uint countdown; /* 0 when disarmed or spent */
    atomic_bool lasts, has_struck;
} faults[FAULT_KIND_COUNT];

static void arm(FaultKind kind, unsigned nth, bool lasts) {
    atomic_store(&faults[kind].has_struck, false);
    atomic_store(&faults[kind].lasts, lasts);
    atomic_store(&faults[kind].countdown, nth);
}

void fault_arm(FaultKind kind, unsigned nth) { arm(kind, nth, false); }
void fault_arm_lasting(FaultKind kind, unsigned nth) { arm(kind, nth, true); }

bool fault_disarm(FaultKind kind) {
    atomic_store(&faults[kind].countdown, 0);
    return atomic_load(&faults[kind].has_struck);
}

bool fault_strikes(FaultKind kind) {
    unsigned left = atomic_load_explicit(&faults[kind].countdown, memory_order_relaxed);
    while (UNLIKELY(left != 0)) {
        unsigned next = left == 1 && atomic_load(&faults[kind].lasts) ? 1 : left - 1;
        if (!atomic_compare_exchange_weak(&faults[kind].countdown, &left, next)) continue;
        if (left == 1) atomic_store(&faults[kind].has_struck, true);
        return left == 1;
    }
    return false;
}
