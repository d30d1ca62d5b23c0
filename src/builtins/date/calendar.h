/* calendar.h: time values, which are milliseconds since 1970, and the proleptic Gregorian calendar. */
#pragma once

#include "base/common.h"

#define MS_PER_MINUTE INT64_C(60000)
#define MS_PER_HOUR (60 * MS_PER_MINUTE)
#define MS_PER_DAY (24 * MS_PER_HOUR)
#define MAX_TIME_VALUE 8.64e15

/* In the order of the Date constructor's arguments. Months count from 0, days from 1, and weekdays from Sunday. */
typedef enum {
    DATE_YEAR,
    DATE_MONTH,
    DATE_DAY,
    DATE_HOUR,
    DATE_MINUTE,
    DATE_SECOND,
    DATE_MILLISECOND,
    DATE_WEEKDAY,
} DateField;
enum { DATE_PART_COUNT = DATE_WEEKDAY }; /* the fields that fix a time */

typedef struct DateFields {
    int32_t of[DATE_WEEKDAY + 1];
} DateFields;

extern const char calendar_month_names[12][4];

DateFields calendar_split(int64_t time);
/* MakeDate(MakeDay(...), MakeTime(...)). Parts may be fractional, out of range or not finite. */
double calendar_join(const double parts[DATE_PART_COUNT]);
/* https://tc39.es/ecma262/#sec-timeclip */
double calendar_clip(double time);
