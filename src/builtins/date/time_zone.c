/* time_zone.c: asks ICU for the span between two changes of offset, and remembers spans per thread, so that nearly
 * every call is a few comparisons and takes no lock. If ICU runs out of memory, that one answer is UTC. */
#include "builtins/date/time_zone.h"

#include "base/thread.h"
#include "builtins/date/calendar.h"

#include <math.h>
#include <stdatomic.h>
#include <unicode/ucal.h>
#include <unicode/ustring.h>

static struct {
    Mutex lock;                    /* covers `calendar` and `id`; never held across a poll */
    UCalendar *calendar;           /* opened on first use */
    UChar id[TIME_ZONE_NAME_SIZE]; /* empty for ICU's default zone */
    atomic_uint generation;        /* counts changes of zone; written under the lock */
} zone;

typedef struct OffsetSpan {
    int64_t start, end;
    int32_t offset;
    uint32_t generation;
} OffsetSpan;

/* Call with the lock held. */
static UCalendar *calendar_at(int64_t time, UErrorCode *error) {
    if (!zone.calendar) zone.calendar = ucal_open(zone.id[0] ? zone.id : NULL, -1, "en_US", UCAL_GREGORIAN, error);
    if (zone.calendar) ucal_setMillis(zone.calendar, (UDate)time, error);
    return zone.calendar;
}

static COLD OffsetSpan look_up_span(int64_t time) {
    UErrorCode error = U_ZERO_ERROR;
    OffsetSpan span = {INT64_MIN, INT64_MAX, 0, 0};
    mutex_lock(&zone.lock);
    UCalendar *calendar = calendar_at(time, &error);
    if (calendar) {
        UDate change;
        span.offset = ucal_get(calendar, UCAL_ZONE_OFFSET, &error) + ucal_get(calendar, UCAL_DST_OFFSET, &error);
        if (ucal_getTimeZoneTransitionDate(calendar, UCAL_TZ_TRANSITION_PREVIOUS_INCLUSIVE, &change, &error))
            span.start = (int64_t)change;
        if (ucal_getTimeZoneTransitionDate(calendar, UCAL_TZ_TRANSITION_NEXT, &change, &error))
            span.end = (int64_t)change;
    }
    span.generation = atomic_load(&zone.generation);
    mutex_unlock(&zone.lock);
    return U_SUCCESS(error) ? span : (OffsetSpan){0};
}

/* Never inlined, so that no caller can keep the thread-local's address across a poll. */
NOINLINE int32_t time_zone_offset(int64_t time) {
    static _Thread_local struct {
        OffsetSpan spans[8];
        unsigned latest;
    } cache;
    uint32_t generation = atomic_load_explicit(&zone.generation, memory_order_relaxed);
    for (unsigned age = 0; age < COUNT_OF(cache.spans); age++) {
        const OffsetSpan *span = &cache.spans[(cache.latest - age) % COUNT_OF(cache.spans)];
        if (span->start <= time && time < span->end && span->generation == generation) return span->offset;
    }
    OffsetSpan span = look_up_span(time);
    cache.spans[++cache.latest % COUNT_OF(cache.spans)] = span;
    return span.offset;
}

/* A local time that is repeated or skipped takes the offset from before the change. */
double time_zone_to_utc(double local_time) {
    if (!(fabs(local_time) <= MAX_TIME_VALUE + MS_PER_DAY)) return NAN;
    int64_t local = (int64_t)local_time;
    int32_t before = time_zone_offset(local - MS_PER_DAY), after = time_zone_offset(local + MS_PER_DAY);
    bool is_after =
        before != after && time_zone_offset(local - before) != before && time_zone_offset(local - after) == after;
    return (double)(local - (is_after ? after : before));
}

uint32_t time_zone_name(int64_t time, uint16_t name[TIME_ZONE_NAME_SIZE]) {
    UErrorCode error = U_ZERO_ERROR;
    int32_t length = 0;
    mutex_lock(&zone.lock);
    UCalendar *calendar = calendar_at(time, &error);
    if (calendar) {
        UCalendarDisplayNameType type = ucal_inDaylightTime(calendar, &error) ? UCAL_DST : UCAL_STANDARD;
        length = ucal_getTimeZoneDisplayName(calendar, type, "en_US", name, TIME_ZONE_NAME_SIZE, &error);
    }
    mutex_unlock(&zone.lock);
    return U_SUCCESS(error) ? length : 0;
}

void time_zone_change(const char *name) {
    mutex_lock(&zone.lock);
    u_uastrncpy(zone.id, name ? name : "", TIME_ZONE_NAME_SIZE - 1);
    ucal_close(zone.calendar);
    zone.calendar = NULL;
    atomic_fetch_add(&zone.generation, 1);
    mutex_unlock(&zone.lock);
}
