/* unit.h: cmocka, after the headers that it needs. */
#pragma once

#include "base/common.h"

#include <setjmp.h>
#include <stdarg.h>
#include <sys/resource.h>

#define SourceLocation CMockaSourceLocation /* the VM has one too */
#include <cmocka.h>
#undef SourceLocation

/* Whether a test can use `ulimit -d`. A sanitizer's shadow memory counts against it, and qemu-user ignores it. */
static inline bool can_limit_data(void) {
#if defined(MAYFLY_ASAN) || defined(MAYFLY_TSAN)
    return false;
#else
    struct rlimit usual, seen;
    getrlimit(RLIMIT_DATA, &usual);
    setrlimit(RLIMIT_DATA, &(struct rlimit){usual.rlim_cur - 1, usual.rlim_max});
    getrlimit(RLIMIT_DATA, &seen);
    setrlimit(RLIMIT_DATA, &usual);
    return seen.rlim_cur != usual.rlim_cur;
#endif
}
