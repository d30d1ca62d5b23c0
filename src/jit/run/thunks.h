/* thunks.h: the few pieces of machine code that all the rest shares. They are made once, and last as long as the
 * process. */
#pragma once

#include "jit/convention.h"

/* C functions that native code calls without saving any register itself. None allocates or fails. */
typedef enum { QUICK_BARRIER, QUICK_TRUNCATE, QUICK_TRUTHY, QUICK_EQUAL, QUICK_COUNT } QuickCall;

typedef struct Thunks {
    /* From C, into `code`. */
    Value (*enter)(Context *cx, Frame *frame, LinkTable *links, const void *code);
    const void *idle;   /* the entry of a link table that is not to be run */
    const void *refuse; /* where a function jumps if it cannot start */
    const void *trap;   /* saves every register, and calls native_trap() */
    const void *quick[QUICK_COUNT];
} Thunks;

/* NULL if the system refuses executable memory. */
const Thunks *thunks_get(void);
/* Once there is native code. */
extern Thunks native_thunks;
