/* zone_data.h: where time_zone.c gets its facts: POSIX rules, and the files of tzdata. */
#pragma once

#include "builtins/date/time_zone.h"

/* ---- zone_rule.c ---- */

/* Reads a string such as "CET-1CEST,M3.5.0,M10.5.0/3". */
bool zone_rule_parse(const char *text, ZoneRule *out);
ZoneOffset zone_rule_lookup(const ZoneRule *rule, int64_t seconds);

/* ---- zone_data.c ---- */

typedef struct ZoneChange {
    int64_t at; /* seconds since 1970 */
    ZoneOffset offset;
} ZoneChange;

typedef struct ZoneHistory {
    struct ZoneHistory *next; /* in the process's list */
    char id[TIME_ZONE_ID_SIZE];
    ZoneRule rule;
    bool repeats; /* in place of the rule, its last 400 years go on for ever */
    uint32_t count;
    ZoneChange changes[]; /* in order; the first is at INT64_MIN */
} ZoneHistory;

#define ZONE_CYCLE_SECONDS (INT64_C(146097) * 86400) /* 400 years, after which the calendar repeats */
#define ZONE_CYCLE_END (INT64_C(500) * 31556952)     /* in 2470 */

ZoneLookup zone_history_by_name(const char *name, const ZoneHistory **out);
/* For the process's own zone: nothing frees or remembers it. */
ZoneLookup zone_history_by_path(const char *path, const ZoneHistory **out);
