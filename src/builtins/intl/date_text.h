/* date_text.h: writes instants and ranges of them, for Intl.DateTimeFormat. */
#pragma once

#include "builtins/intl/date_pattern.h"
#include "builtins/intl/parts.h"

typedef struct DateTimeFormat {
    State state;
    DateRequest request;
    TimeZone zone;
} DateTimeFormat;

/* The one for single instants, which has its pattern. */
DateFormatter *date_formatter_of(Context *cx, DateTimeFormat *self);
/* Times are valid time values. */
Value date_text(Context *cx, DateTimeFormat *self, int64_t time, Output output);
Value date_range_text(Context *cx, DateTimeFormat *self, const int64_t times[2], Output output);
