/* float_mode.h: a thread's floating-point mode. JavaScript's numbers need the default: round to nearest, keep denormals
 * and trap nothing. A host may have another, as any program has that was linked with -ffast-math. */
#pragma once

#include "base/common.h"

#include <fenv.h>

static inline bool float_mode_is_default(void) {
#ifdef __x86_64__
    enum { STATUS_FLAGS = 0x3F, DEFAULT_CONTROL = 0x1F80 };
    uint32_t mxcsr;
    __asm__ volatile("stmxcsr %0" : "=m"(mxcsr));
    return (mxcsr & ~(uint32_t)STATUS_FLAGS) == DEFAULT_CONTROL;
#else
    uint64_t fpcr;
    __asm__ volatile("mrs %0, fpcr" : "=r"(fpcr));
    return fpcr == 0;
#endif
}

static inline void float_mode_reset(void) {
    if (UNLIKELY(!float_mode_is_default())) fesetenv(FE_DFL_ENV);
}
