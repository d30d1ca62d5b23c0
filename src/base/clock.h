/* clock.h: clocks, in nanoseconds. */
#pragma once

#include "base/common.h"

#include <time.h>

#define NS_PER_MS ((uint64_t)1000000)
#define NS_PER_SECOND ((uint64_t)1000000000)

static inline uint64_t clock_read(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

static inline uint64_t clock_monotonic(void) { return clock_read(CLOCK_MONOTONIC); }
/* Since the Unix epoch. */
static inline uint64_t clock_wall(void) { return clock_read(CLOCK_REALTIME); }
