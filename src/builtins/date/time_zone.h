/* time_zone.h: which time zones exist, and their offsets, from the system's tzdata. Date and Intl both ask here.
 *
 * A TimeZone is plain data that may be copied. What it points to is immutable and lasts as long as the process, so any
 * thread may call these. The first use of a zone reads its file. */
#pragma once

#include "base/common.h"

enum { TIME_ZONE_ID_SIZE = 48, TIME_ZONE_NAME_SIZE = 64 };

typedef struct ZoneOffset {
    int32_t seconds; /* local time less UTC */
    bool is_daylight;
} ZoneOffset;

/* A moment in each year, in one of the three forms of a POSIX TZ string. */
typedef struct RuleDate {
    enum { RULE_WEEKDAY_IN_MONTH, RULE_DAY_WITHOUT_LEAP, RULE_DAY_OF_YEAR } form;
    int32_t month, week, day;
    int32_t seconds; /* after local midnight */
} RuleDate;

typedef struct ZoneRule {
    int32_t standard, daylight; /* offsets in seconds */
    bool has_daylight;
    RuleDate start, end;
} ZoneRule;

typedef struct TimeZone {
    char id[TIME_ZONE_ID_SIZE];        /* an IANA name or "+hh:mm"; empty if it is only a rule or a file */
    const struct ZoneHistory *history; /* may be NULL */
    ZoneRule rule;                     /* for the time after its history */
} TimeZone;

typedef enum { ZONE_FOUND, ZONE_UNKNOWN, ZONE_NO_MEMORY } ZoneLookup;

/* By an IANA name in any case, or an offset such as "+05:30". */
ZoneLookup time_zone_find(const char *id, TimeZone *out);
/* By a value of the TZ variable, or for NULL the system's own. One that means nothing is UTC. Only a trusted caller may
 * name a file outside tzdata. Fails if memory runs out. */
MUST_USE bool time_zone_from_variable(const char *value, bool is_trusted, TimeZone *out);
/* What the process's TZ named when this was first called. UTC for as long as memory is refused. */
const TimeZone *time_zone_of_process(void);

/* `time` is in milliseconds since 1970. */
ZoneOffset time_zone_lookup(const TimeZone *zone, int64_t time);
/* Local time less UTC, in milliseconds. */
static inline int32_t time_zone_offset(const TimeZone *zone, int64_t time) {
    return time_zone_lookup(zone, time).seconds * 1000;
}
/* https://tc39.es/ecma262/#sec-utc-t; NaN for what is far outside the range of time values. */
double time_zone_to_utc(const TimeZone *zone, double local_time);

typedef struct ZoneVisitor {
    void (*visit)(struct ZoneVisitor *self, const char *id);
} ZoneVisitor;

/* Reports the zones that some country uses, or only those of `region` unless it is NULL, in no order.
 * Fails if memory runs out. */
MUST_USE bool time_zone_visit_inhabited(const char *region, ZoneVisitor *visitor);
