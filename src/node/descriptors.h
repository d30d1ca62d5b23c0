/* descriptors.h: closing files that a script has left open, without harming anyone else's.
 *
 * The kernel hands a closed descriptor's number to the next open(), in any worker. So a descriptor is not closed for a
 * script while a call that names it is queued or running, nor once a script has closed it by its number. Any thread. */
#pragma once

#include "base/common.h"

/* One opening of a file, as opposed to a later one that has the same number. */
typedef struct Opening {
    int fd;
    uint64_t serial;
} Opening;

/* Brackets a call that names `fd`. The first fails for want of memory. */
MUST_USE bool descriptor_hold(int fd);
void descriptor_release(int fd);
/* Closes it, as soon as no call holds it. */
void descriptor_abandon(int fd);

/* For a descriptor that has just been opened. Fails for want of memory. */
MUST_USE bool opening_begin(int fd, Opening *out);
/* Returns whether it was still open, and so is the caller's to close. */
MUST_USE bool opening_end(Opening opening);
/* Ends whichever opening has this number, before a script closes it. */
void opening_end_by_number(int fd);
