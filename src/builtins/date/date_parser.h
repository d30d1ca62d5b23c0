/* date_parser.h: the text that Date.parse() reads. */
#pragma once

#include "base/chars.h"
#include "builtins/date/time_zone.h"

/* A time value, or NaN. Text of more than 4,096 units is no date, so this needs no polls. */
double date_parse(Chars text, const TimeZone *local_zone);
