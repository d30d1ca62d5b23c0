/* zone_name.h: what people call a time zone. The names are ICU's, whose rules may be years older than the system's. */
#pragma once

#include "builtins/date/time_zone.h"

#include <unicode/ucal.h>

/* Sets `calendar` to a zone and a time whose name is right for `zone` at `time`: that zone, at a nearby time when ICU
 * gives it the same offset; or failing that, the bare offset. */
void zone_name_aim(UCalendar *calendar, const TimeZone *zone, int64_t time, UErrorCode *error);
/* Writes the English name, such as "Pacific Daylight Time", and returns its length, which is 0 if memory runs out. */
uint32_t zone_name_in_english(const TimeZone *zone, int64_t time, uint16_t name[TIME_ZONE_NAME_SIZE]);
