/* time_zone.h: the process's local time zone, from TZ or the system. Any thread may call these. */
#pragma once

#include "base/common.h"

enum { TIME_ZONE_NAME_SIZE = 64 };

/* Local time less UTC at the instant `time`, in milliseconds. */
int32_t time_zone_offset(int64_t time);
/* https://tc39.es/ecma262/#sec-utc-t; NaN for what is far outside the range of time values. */
double time_zone_to_utc(double local_time);
/* Writes the English name, such as "Pacific Daylight Time", and returns its length. */
uint32_t time_zone_name(int64_t time, uint16_t name[TIME_ZONE_NAME_SIZE]);
/* Switches the process to the zone with this IANA name, or to the system's for NULL. */
void time_zone_change(const char *name);
