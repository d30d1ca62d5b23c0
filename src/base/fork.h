/* fork.h: what a child of fork() can still use.
 *
 * It has none of its parent's threads, and any lock that they held stays locked. So a fork that leaves threads behind
 * begins a new epoch: what was made in an earlier one is refused, and the process-wide tables start again, empty. */
#pragma once

#include "base/common.h"

/* Counts a thread, or a descriptor that two processes cannot share, in (1) or out (-1). */
void fork_note_uninheritable(int change);
unsigned fork_epoch(void);
/* Whether a fork() now would. */
bool fork_would_begin_epoch(void);
/* Has a table that starts as zeros, locks included, zeroed at each new epoch. Call it from a constructor function. */
void fork_zero_in_child(void *table, size_t size);

#define ZEROED_AFTER_FORK(table)                                             \
    __attribute__((constructor)) static void table##_zero_after_fork(void) { \
        fork_zero_in_child(&(table), sizeof(table));                         \
    }
