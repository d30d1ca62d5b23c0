/* log.h: the server's log, on standard output. Any thread may write to it, and never waits for its reader.
 *
 * Every line that goes out starts with a time and says whose it is, whatever the text holds. */
#pragma once

#include "base/common.h"

#include <stdatomic.h>

typedef enum {
    LOG_STDOUT, /* these two are a tenant's own words */
    LOG_STDERR,
    LOG_INFO,
    LOG_ERROR,
    LOG_REQUEST,
} LogKind;

/* How much may still be written. Zeroed, it is full. The log's lock guards it. */
typedef struct Allowance {
    uint64_t paid_until; /* the time by which what has been written is covered by the rate */
    uint64_t untold;     /* entries dropped since that was last said */
} Allowance;

/* One tenant, as the log sees it. What the server says of it has an allowance of its own, so no flood hides a cause. */
typedef struct LogSource {
    const char *name; /* needs no escaping */
    uint64_t bytes_per_second;
    Allowance own, about;
    _Atomic(uint64_t) dropped;
} LogSource;

/* Once. Returns false if its thread cannot be started. */
MUST_USE bool log_open(bool as_json);
/* `source` is NULL for the server itself. `text` is UTF-8, or is made so. */
void log_write(LogSource *source, LogKind kind, const char *text, size_t size);
PRINTF_LIKE(3, 4) void log_format(LogSource *source, LogKind kind, const char *format, ...);
/* Each says how many entries have been dropped, unless a later entry has: the first if that is due, and the second at
 * once, as it is the last chance. */
void log_catch_up(LogSource *source);
void log_conclude(LogSource *source);

typedef enum { FLUSH_DONE, FLUSH_UNDER_WAY, FLUSH_STUCK } Flush;

/* Waits until all has been written, or the deadline on clock_monotonic(). It is stuck if the reader has taken nothing.
 */
Flush log_flush(uint64_t deadline);
/* Says on standard error, if that can be done at once, that the end of the log is lost. */
void log_give_up(void);
