/* zone_name.c: finds ICU a zone and a time that agree with tzdata. */
#include "builtins/date/zone_name.h"

#include "builtins/date/calendar.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unicode/ustring.h>

/* Changing a calendar's zone is slow, and it is nearly always the one that it had. Returns whether ICU knows the zone.
 */
static bool set_zone(UCalendar *calendar, const char *id, UErrorCode *error) {
    UChar wanted[TIME_ZONE_ID_SIZE], present[TIME_ZONE_ID_SIZE] = {0};
    u_uastrcpy(wanted, id);
    ucal_getTimeZoneID(calendar, present, TIME_ZONE_ID_SIZE - 1, error);
    if (u_strcmp(wanted, present) == 0) return true;
    ucal_setTimeZone(calendar, wanted, -1, error);
    ucal_getTimeZoneID(calendar, present, TIME_ZONE_ID_SIZE - 1, error);
    return u_strcmp(wanted, present) == 0;
}

static bool find_same_offset(UCalendar *calendar, ZoneOffset offset, int64_t time, UErrorCode *error) {
    static const int64_t days_away[] = {0, -91, 91, -182, 182, -273, 273};
    for (size_t i = 0; i < COUNT_OF(days_away); i++) {
        ucal_setMillis(calendar, (UDate)(time + days_away[i] * MS_PER_DAY), error);
        int32_t daylight = ucal_get(calendar, UCAL_DST_OFFSET, error);
        bool has_offset = ucal_get(calendar, UCAL_ZONE_OFFSET, error) + daylight == offset.seconds * 1000;
        /* Where both have the offset at once, they may still differ in what they call summer, as for Ireland. */
        if (has_offset && (i == 0 || offset.is_daylight == (daylight != 0))) return true;
    }
    return false;
}

void zone_name_aim(UCalendar *calendar, const TimeZone *zone, int64_t time, UErrorCode *error) {
    ZoneOffset offset = time_zone_lookup(zone, time);
    bool has_name = zone->id[0] >= 'A';
    if (has_name && set_zone(calendar, zone->id, error) && find_same_offset(calendar, offset, time, error)) return;
    char id[TIME_ZONE_ID_SIZE];
    int seconds = abs(offset.seconds);
    snprintf(id, sizeof id, "GMT%c%02d:%02d", offset.seconds < 0 ? '-' : '+', seconds / 3600, seconds / 60 % 60);
    if (seconds % 60 != 0) snprintf(id + strlen(id), sizeof id - strlen(id), ":%02d", seconds % 60);
    set_zone(calendar, id, error);
    ucal_setMillis(calendar, (UDate)time, error);
}

typedef struct KnownName {
    char id[TIME_ZONE_ID_SIZE];
    ZoneOffset offset;
    int64_t month;   /* roughly. One offset can have had several names over the years. */
    uint32_t length; /* 0 if there is none yet */
    uint16_t units[TIME_ZONE_NAME_SIZE];
} KnownName;

static void look_up_name(const TimeZone *zone, int64_t time, KnownName *known) {
    UErrorCode error = U_ZERO_ERROR;
    UCalendar *calendar = ucal_open(u"UTC", -1, "en_US", UCAL_GREGORIAN, &error);
    known->length = 0;
    if (!calendar) return;
    zone_name_aim(calendar, zone, time, &error);
    UCalendarDisplayNameType type = ucal_inDaylightTime(calendar, &error) ? UCAL_DST : UCAL_STANDARD;
    int32_t length = ucal_getTimeZoneDisplayName(calendar, type, "en_US", known->units, TIME_ZONE_NAME_SIZE, &error);
    ucal_close(calendar);
    if (U_SUCCESS(error)) known->length = (uint32_t)length;
}

/* Never inlined, so that no caller can keep the thread-local's address across a poll. */
NOINLINE uint32_t zone_name_in_english(const TimeZone *zone, int64_t time, uint16_t name[TIME_ZONE_NAME_SIZE]) {
    static _Thread_local KnownName latest[2]; /* of standard and of daylight time */
    ZoneOffset offset = time_zone_lookup(zone, time);
    KnownName *known = &latest[offset.is_daylight];
    int64_t month = time / (30 * MS_PER_DAY);
    if (known->length == 0 || known->month != month || known->offset.seconds != offset.seconds ||
        strcmp(known->id, zone->id) != 0) {
        memcpy(known->id, zone->id, sizeof known->id);
        known->offset = offset;
        known->month = month;
        look_up_name(zone, time, known);
    }
    memcpy(name, known->units, known->length * sizeof *name);
    return known->length;
}
