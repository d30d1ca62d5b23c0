#include "base/fault.h"

#include <stdatomic.h>

static atomic_uint countdown[FAULT_KIND_COUNT]; /* 0 when disarmed or spent */

void fault_arm(FaultKind kind, unsigned nth) { atomic_store(&countdown[kind], nth); }

bool fault_disarm(FaultKind kind) { return atomic_exchange(&countdown[kind], 0) == 0; }

bool fault_strikes(FaultKind kind) {
    unsigned left = atomic_load_explicit(&countdown[kind], memory_order_relaxed);
    while (UNLIKELY(left != 0)) {
        if (atomic_compare_exchange_weak(&countdown[kind], &left, left - 1)) return left == 1;
    }
    return false;
}
