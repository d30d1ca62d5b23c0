/* file_watch.h: learning with one system call that none of many paths has changed.
 *
 * Time is divided into epochs. One ends when a path that was added during it may have come to mean something else: a
 * name on the way to it was made, removed or moved, its file was written, or something was mounted. The kernel queues
 * its report before the call that makes the change returns, so there is no delay to allow for. Any thread. */
#pragma once

#include "base/common.h"

enum { NO_EPOCH = 0 };

/* Starts the watcher if need be, and returns the epoch: NO_EPOCH if the system refuses. Call it before adding paths. */
uint64_t file_watch_begin(void);
/* `path` is absolute, and need not exist. Returns false if its changes might go unreported. May block. */
MUST_USE bool file_watch_add(const char *path);

/* Takes in what has been reported so far. Never blocks, and costs nothing until the watcher has been started. */
void file_watch_catch_up(void);
/* As of the latest catching up. */
uint64_t file_watch_epoch(void);
