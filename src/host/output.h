/* output.h: writing to the process's standard output and error, which all its workers share. */
#pragma once

#include "host/library.h"

/* The bytes go out in one piece, in the order of the calls. While the reader is behind, the worker is parked, and holds
 * no thread. Sets `*error` to 0 or an errno, and never raises SIGPIPE. Fails only if the worker is stopped. */
MUST_USE bool output_write(Context *cx, OutputStream stream, const char *bytes, size_t size, int *error);
/* For a program that ignores SIGPIPE for good, which saves two system calls for each write. */
void output_ignore_sigpipe(void);
