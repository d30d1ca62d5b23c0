/* time_zone.c: finds a zone by its name or by TZ, and looks up its offsets. */
#include "builtins/date/time_zone.h"

#include "base/chars.h"
#include "base/memory.h"
#include "builtins/date/calendar.h"
#include "builtins/date/zone_data.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const TimeZone utc = {.id = "UTC"};
static const char system_zone_path[] = "/etc/localtime";

static void name_by_offset(TimeZone *zone) {
    unsigned minutes = (unsigned)abs(zone->rule.standard) / 60;
    snprintf(zone->id, sizeof zone->id, "%c%02u:%02u", zone->rule.standard < 0 ? '-' : '+', minutes / 60, minutes % 60);
}

static int two_digits(const char *text) {
    return is_ascii_digit(text[0]) && is_ascii_digit(text[1]) ? (text[0] - '0') * 10 + (text[1] - '0') : -1;
}

/* A sign, and then hh, hhmm or hh:mm. */
static bool parse_offset(const char *text, TimeZone *out) {
    int hours = two_digits(text + 1), minutes = 0;
    if (hours < 0 || hours > 23) return false;
    if (text[3]) {
        const char *rest = text + 3 + (text[3] == ':');
        minutes = two_digits(rest);
        if (minutes < 0 || minutes > 59 || rest[2]) return false;
    }
    *out = (TimeZone){.rule.standard = (hours * 60 + minutes) * (text[0] == '-' ? -60 : 60)};
    name_by_offset(out);
    return true;
}

static TimeZone zone_with_history(const ZoneHistory *history) {
    TimeZone zone = {.history = history, .rule = history->rule};
    memcpy(zone.id, history->id, sizeof zone.id);
    return zone;
}

ZoneLookup time_zone_find(const char *id, TimeZone *out) {
    if (id[0] == '+' || id[0] == '-') return parse_offset(id, out) ? ZONE_FOUND : ZONE_UNKNOWN;
    if (strcmp(id, utc.id) == 0) {
        *out = utc;
        return ZONE_FOUND;
    }
    const ZoneHistory *history;
    ZoneLookup result = zone_history_by_name(id, &history);
    if (result == ZONE_FOUND) *out = zone_with_history(history);
    return result;
}

/* A file in tzdata, or a link to one, goes by its name there. */
static ZoneLookup find_by_path(const char *path, bool is_trusted, TimeZone *out) {
    static const char marker[] = "/zoneinfo/";
    char target[PATH_MAX] = "";
    bool may_read = is_trusted || strcmp(path, system_zone_path) == 0;
    const char *name = strstr(path, marker);
    if (!name && may_read && readlink(path, target, sizeof target - 1) > 0) name = strstr(target, marker);
    ZoneLookup result = name ? time_zone_find(name + strlen(marker), out) : ZONE_UNKNOWN;
    if (result != ZONE_UNKNOWN || !may_read) return result;

    static _Atomic(const ZoneHistory *) own_file; /* a script can ask for the system's again and again */
    bool is_system = strcmp(path, system_zone_path) == 0;
    const ZoneHistory *history = is_system ? own_file : NULL;
    result = history ? ZONE_FOUND : zone_history_by_path(path, &history);
    if (result != ZONE_FOUND) return result;
    if (is_system) own_file = history;
    *out = zone_with_history(history);
    return ZONE_FOUND;
}

static bool is_alias_of_utc(const char *id) {
    static const char *const aliases[] = {"UTC",  "UCT",   "Universal", "Zulu",     "GMT",
                                          "GMT0", "GMT+0", "GMT-0",     "Greenwich"};
    if (strncmp(id, "Etc/", strlen("Etc/")) == 0) id += strlen("Etc/");
    for (size_t i = 0; i < COUNT_OF(aliases); i++)
        if (strcmp(id, aliases[i]) == 0) return true;
    return false;
}

bool time_zone_from_variable(const char *value, bool is_trusted, TimeZone *out) {
    if (!value) value = system_zone_path;
    if (value[0] == ':') value++;
    ZoneLookup result = value[0] == '/' ? find_by_path(value, is_trusted, out) : time_zone_find(value, out);
    if (result == ZONE_NO_MEMORY) return false;
    if (result == ZONE_UNKNOWN) {
        *out = (TimeZone){0};
        if (!zone_rule_parse(value, &out->rule)) *out = utc;
    }
    bool is_fixed = !out->rule.has_daylight && (!out->history || out->history->count == 1);
    if (is_alias_of_utc(out->id) || (is_fixed && !out->id[0] && out->rule.standard == 0))
        *out = utc;
    else if (is_fixed && !out->id[0])
        name_by_offset(out);
    return true;
}

const TimeZone *time_zone_of_process(void) {
    static _Atomic(TimeZone *) known;
    TimeZone *zone = atomic_load_explicit(&known, memory_order_acquire), *first = NULL;
    if (LIKELY(zone)) return zone;
    zone = MEM_NEW(TimeZone);
    bool is_read = zone && time_zone_from_variable(getenv("TZ"), true, zone);
    if (is_read && atomic_compare_exchange_strong(&known, &first, zone)) return zone;
    mem_free(zone);
    return first ? first : &utc;
}

ZoneOffset time_zone_lookup(const TimeZone *zone, int64_t time) {
    int64_t seconds = time / 1000 - (time % 1000 < 0);
    const ZoneHistory *history = zone->history;
    if (history && history->repeats) {
        if (seconds >= ZONE_CYCLE_END)
            seconds -= ((seconds - ZONE_CYCLE_END) / ZONE_CYCLE_SECONDS + 1) * ZONE_CYCLE_SECONDS;
    } else if (!history || seconds >= history->changes[history->count - 1].at) {
        return zone_rule_lookup(&zone->rule, seconds);
    }
    const ZoneChange *change = history->changes;
    for (uint32_t count = history->count; count > 1; count -= count / 2)
        change += change[count / 2].at <= seconds ? count / 2 : 0;
    return change->offset;
}

/* A local time that is repeated or skipped takes the offset from before the change. */
double time_zone_to_utc(const TimeZone *zone, double local_time) {
    if (!(fabs(local_time) <= MAX_TIME_VALUE + MS_PER_DAY)) return NAN;
    int64_t local = (int64_t)local_time;
    int32_t before = time_zone_offset(zone, local - MS_PER_DAY), after = time_zone_offset(zone, local + MS_PER_DAY);
    bool is_after = before != after && time_zone_offset(zone, local - before) != before &&
                    time_zone_offset(zone, local - after) == after;
    return (double)(local - (is_after ? after : before));
}
