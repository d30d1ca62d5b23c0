/* safepoint.h: how long-running code, at any layer, learns that it must yield or stop.
 *
 * Each worker has one Safepoint. Any thread may raise an interrupt; only the worker serves it. Every loop whose length
 * a script controls calls safepoint_poll(), and every recursive function calls safepoint_has_stack(). A poll may move
 * the caller to another OS thread, so no lock and no thread-local address is held across it. It runs no script. */
#pragma once

#include "base/common.h"

#include <stdatomic.h>

typedef enum {
    INTERRUPT_SLICE = 1 << 0,     /* the time slice is used up */
    INTERRUPT_TERMINATE = 1 << 1, /* the worker is to end */
    INTERRUPT_TIMEOUT = 1 << 2,   /* a timeout scope has expired */
    INTERRUPT_MEMORY = 1 << 3,    /* the heap has crossed its cap, or the OS has refused it memory */
    INTERRUPT_CPU = 1 << 4,       /* the CPU budget is spent */
    INTERRUPT_COLLECTOR = 1 << 5, /* dead wrappers await their destructors, or marking has fallen behind */
    INTERRUPT_DEBUGGER = 1 << 6,  /* a debugger wants the worker at the next bytecode boundary */
    INTERRUPT_SAMPLE = 1 << 7,    /* a profiler wants to know what the worker is running */
} Interrupt;

typedef struct Safepoint {
    /* The end of the VM stack, or 0 while an interrupt is pending: function entry tests both with one comparison.
     * A raiser sets `pending`, then clears this. The worker restores this, then takes `pending`. All four accesses are
     * seq_cst, so a raise is either taken or leaves the limit at 0. */
    _Atomic(uintptr_t) frame_limit;
    atomic_uint pending;   /* a set of Interrupt */
    uintptr_t stack_limit; /* the lowest address that a checked function may use on the machine stack */
    /* Acts on `pending`. Returns false if the caller must give up and return failure to its own caller. */
    bool (*serve)(struct Safepoint *safepoint);
    /* Adds to the worker's memory, or takes from it. Only adding can fail. NULL if no one is counting. */
    bool (*charge)(struct Safepoint *safepoint, ptrdiff_t size);
} Safepoint;

static inline void safepoint_raise(Safepoint *safepoint, Interrupt interrupt) {
    atomic_fetch_or(&safepoint->pending, interrupt);
    atomic_store(&safepoint->frame_limit, 0);
}

static inline bool safepoint_is_pending(const Safepoint *safepoint) {
    return UNLIKELY(atomic_load_explicit(&safepoint->pending, memory_order_relaxed) != 0);
}

MUST_USE static inline bool safepoint_poll(Safepoint *safepoint) {
    return !safepoint_is_pending(safepoint) || safepoint->serve(safepoint);
}

/* Asks before taking memory that one call needs and then frees. It may collect, as a poll may. A refusal is to be
 * reported as memory running out. */
MUST_USE static inline bool safepoint_charge(Safepoint *safepoint, size_t size) {
    return !safepoint || !safepoint->charge || safepoint->charge(safepoint, (ptrdiff_t)size);
}

static inline void safepoint_refund(Safepoint *safepoint, size_t size) {
    if (size != 0 && safepoint && safepoint->charge) safepoint->charge(safepoint, -(ptrdiff_t)size);
}

MUST_USE static ALWAYS_INLINE bool safepoint_has_stack(const Safepoint *safepoint) {
    return LIKELY((uintptr_t)__builtin_frame_address(0) > safepoint->stack_limit);
}
