/* calendar.c: converts between days and dates. Counting years from March puts the leap day last, so that months
 * follow a linear formula, and the whole calendar repeats every era of 400 years. */
#include "builtins/date/calendar.h"

#include <math.h>

enum { DAYS_PER_ERA = 146097, DAYS_FROM_MARCH_0_TO_1970 = 719468 };
/* Keeps day counts exact, far beyond any year that other parts could bring back into range. */
#define MAX_YEAR 1e13

const char calendar_month_names[12][4] = {"Jan", "Feb", "Mar", "Apr", "May", "Jun",
                                          "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};

static int64_t floor_divide(int64_t a, int64_t b) { return a / b - (a % b < 0); }

DateFields calendar_split(int64_t time) {
    int64_t days = floor_divide(time, MS_PER_DAY), era = floor_divide(days + DAYS_FROM_MARCH_0_TO_1970, DAYS_PER_ERA);
    uint32_t in_day = time - days * MS_PER_DAY, in_era = days + DAYS_FROM_MARCH_0_TO_1970 - era * DAYS_PER_ERA;
    uint32_t year = (in_era - in_era / 1460 + in_era / 36524 - in_era / 146096) / 365;
    uint32_t in_year = in_era - (365 * year + year / 4 - year / 100), month = (5 * in_year + 2) / 153;
    return (DateFields){{
        [DATE_YEAR] = era * 400 + year + (month >= 10),
        [DATE_MONTH] = (month + 2) % 12,
        [DATE_DAY] = in_year - (153 * month + 2) / 5 + 1,
        [DATE_HOUR] = in_day / MS_PER_HOUR,
        [DATE_MINUTE] = in_day / MS_PER_MINUTE % 60,
        [DATE_SECOND] = in_day / 1000 % 60,
        [DATE_MILLISECOND] = in_day % 1000,
        [DATE_WEEKDAY] = (in_era + 3) % 7,
    }};
}

static int64_t first_day_of_month(int64_t year, int64_t month) {
    int64_t months = year * 12 + month - 2, era = floor_divide(months, 400 * 12);
    uint32_t in_era = months - era * 400 * 12, years = in_era / 12;
    return era * DAYS_PER_ERA + 365 * years + years / 4 - years / 100 + (153 * (in_era % 12) + 2) / 5 -
           DAYS_FROM_MARCH_0_TO_1970;
}

double calendar_join(const double parts[DATE_PART_COUNT]) {
    if (!(fabs(parts[DATE_YEAR]) <= MAX_YEAR && fabs(parts[DATE_MONTH]) <= MAX_YEAR)) return NAN;
    double day =
        (double)first_day_of_month((int64_t)parts[DATE_YEAR], (int64_t)parts[DATE_MONTH]) + trunc(parts[DATE_DAY]) - 1;
    double in_day = trunc(parts[DATE_HOUR]) * MS_PER_HOUR + trunc(parts[DATE_MINUTE]) * MS_PER_MINUTE +
                    trunc(parts[DATE_SECOND]) * 1000 + trunc(parts[DATE_MILLISECOND]);
    double time = day * MS_PER_DAY + in_day;
    return isfinite(time) ? time : NAN;
}

double calendar_clip(double time) { return fabs(time) <= MAX_TIME_VALUE ? (double)(int64_t)time : NAN; }
