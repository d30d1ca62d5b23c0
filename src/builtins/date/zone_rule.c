/* zone_rule.c: the rules of POSIX's TZ variable, with the wider times of RFC 9636. One ends each file of tzdata. */
#include "base/chars.h"
#include "builtins/date/calendar.h"
#include "builtins/date/zone_data.h"

#include <string.h>

enum { SECONDS_PER_HOUR = 3600, SECONDS_PER_DAY = 86400 };

/* Each of these moves `*at` past what it has read. */

static bool take(const char **at, char wanted) { return **at == wanted && ++*at; }

static bool take_number(const char **at, int32_t least, int32_t most, int32_t *out) {
    if (!is_ascii_digit(**at)) return false;
    for (*out = 0; is_ascii_digit(**at) && *out <= most; ++*at) *out = *out * 10 + (**at - '0');
    return *out >= least && *out <= most;
}

static bool take_abbreviation(const char **at) {
    const char *start = *at;
    if (take(at, '<')) {
        *at += strcspn(*at, ">");
        return take(at, '>');
    }
    while (digit_value((uint8_t) * *at) >= 10 && digit_value((uint8_t) * *at) < 36) ++*at;
    return *at - start >= 3;
}

static bool take_time(const char **at, int32_t most_hours, int32_t *out) {
    bool is_negative = !take(at, '+') && take(at, '-');
    int32_t hours, minutes = 0, seconds = 0;
    if (!take_number(at, 0, most_hours, &hours)) return false;
    if (take(at, ':') && !take_number(at, 0, 59, &minutes)) return false;
    if (take(at, ':') && !take_number(at, 0, 59, &seconds)) return false;
    *out = (hours * SECONDS_PER_HOUR + minutes * 60 + seconds) * (is_negative ? -1 : 1);
    return true;
}

/* POSIX counts westwards. */
static bool take_offset(const char **at, int32_t *out) {
    if (!take_time(at, 23, out)) return false;
    *out = -*out;
    return true;
}

static bool take_date(const char **at, RuleDate *date) {
    if (!take(at, ',')) return false;
    date->form = take(at, 'M') ? RULE_WEEKDAY_IN_MONTH : take(at, 'J') ? RULE_DAY_WITHOUT_LEAP : RULE_DAY_OF_YEAR;
    date->seconds = 2 * SECONDS_PER_HOUR;
    bool has_day = date->form == RULE_WEEKDAY_IN_MONTH
                       ? take_number(at, 1, 12, &date->month) && take(at, '.') && take_number(at, 1, 5, &date->week) &&
                             take(at, '.') && take_number(at, 0, 6, &date->day)
                       : take_number(at, date->form == RULE_DAY_WITHOUT_LEAP, 365, &date->day);
    return has_day && (!take(at, '/') || take_time(at, 167, &date->seconds));
}

bool zone_rule_parse(const char *text, ZoneRule *out) {
    *out = (ZoneRule){0};
    if (!take_abbreviation(&text) || !take_offset(&text, &out->standard)) return false;
    if (!*text) return true;
    out->has_daylight = true;
    out->daylight = out->standard + SECONDS_PER_HOUR;
    if (!take_abbreviation(&text) || (*text && *text != ',' && !take_offset(&text, &out->daylight))) return false;
    if (!*text) text = ",M3.2.0,M11.1.0"; /* the C library's default */
    return take_date(&text, &out->start) && take_date(&text, &out->end) && !*text;
}

/* In days since 1970. `month` counts from 1, and may be 13. */
static int64_t first_of_month(int32_t year, int32_t month) {
    return (int64_t)calendar_join((const double[DATE_PART_COUNT]){year, month - 1, 1}) / MS_PER_DAY;
}

static int64_t day_in_year(const RuleDate *date, int32_t year) {
    enum { THURSDAY = 4, LAST_OF_FEBRUARY = 59 };
    if (date->form == RULE_DAY_OF_YEAR) return first_of_month(year, 1) + date->day;
    if (date->form == RULE_DAY_WITHOUT_LEAP) {
        return date->day <= LAST_OF_FEBRUARY ? first_of_month(year, 1) + date->day - 1
                                             : first_of_month(year, 3) + date->day - LAST_OF_FEBRUARY - 1;
    }
    int64_t first = first_of_month(year, date->month);
    int64_t day = first + ((date->day - THURSDAY - first) % 7 + 7) % 7 + (int64_t)(date->week - 1) * 7;
    return date->week == 5 && day >= first_of_month(year, date->month + 1) ? day - 7 : day;
}

ZoneOffset zone_rule_lookup(const ZoneRule *rule, int64_t seconds) {
    if (!rule->has_daylight) return (ZoneOffset){rule->standard, false};
    seconds %= ZONE_CYCLE_SECONDS; /* which keeps the years small */
    int32_t year = calendar_split((seconds + rule->standard) * 1000).of[DATE_YEAR];
    int64_t start = day_in_year(&rule->start, year) * SECONDS_PER_DAY + rule->start.seconds - rule->standard;
    int64_t end = day_in_year(&rule->end, year) * SECONDS_PER_DAY + rule->end.seconds - rule->daylight;
    bool is_daylight = start < end ? seconds >= start && seconds < end : seconds >= start || seconds < end;
    return (ZoneOffset){is_daylight ? rule->daylight : rule->standard, is_daylight};
}
