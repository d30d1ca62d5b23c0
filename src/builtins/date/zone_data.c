/* zone_data.c: reads the TZif files of the system's tzdata (RFC 9636). On a system that has none, ICU's older rules
 * stand in for them.
 *
 * A zone is read once, and then kept for the life of the process on a list that only grows, and so needs no lock. There
 * are about 600, of at most 5 KiB. A name is matched against directory entries, so it never becomes a path unchecked.
 */
#include "builtins/date/zone_data.h"

#include "base/memory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unicode/ucal.h>
#include <unicode/ustring.h>
#include <unistd.h>

#define MAX_FILE_SIZE (256 * KIB)

static _Atomic(ZoneHistory *) histories;

static const char *zone_folder(void) {
    const char *folder = getenv("TZDIR");
    return folder && *folder ? folder : "/usr/share/zoneinfo";
}

static ZoneLookup lookup_from_errno(void) {
    return errno == ENOMEM || errno == EMFILE || errno == ENFILE ? ZONE_NO_MEMORY : ZONE_UNKNOWN;
}

typedef struct File {
    char *bytes; /* with a NUL after them; the caller frees them */
    size_t size;
} File;

static ZoneLookup read_small_file(const char *path, File *file) {
    *file = (File){0};
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) return lookup_from_errno();
    struct stat status;
    ZoneLookup result = ZONE_UNKNOWN;
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && (size_t)status.st_size <= MAX_FILE_SIZE) {
        file->size = (size_t)status.st_size;
        file->bytes = mem_alloc_zeroed(file->size + 1);
        if (!file->bytes) result = ZONE_NO_MEMORY;
        if (file->bytes && read(fd, file->bytes, file->size) == status.st_size) result = ZONE_FOUND;
    }
    close(fd);
    return result;
}

/* ---- TZif ---- */

enum { HEADER_SIZE = 44, TYPE_SIZE = 6, SECONDS_PER_DAY = 86400 };

static int64_t read_signed(const char *bytes, size_t size) {
    uint64_t number = (int8_t)bytes[0] < 0 ? UINT64_MAX : 0;
    for (size_t i = 0; i < size; i++) number = number << 8 | (uint8_t)bytes[i];
    return (int64_t)number;
}

/* A header and its data. A file has one with times of 4 bytes, and since version 2 another with times of 8. */
typedef struct Section {
    size_t time_size, change_count, type_count;
    const char *times, *type_numbers, *types, *end;
} Section;

static bool find_section(const char *start, const char *limit, size_t time_size, Section *section) {
    enum { UTC_FLAGS, STANDARD_FLAGS, LEAP_SECONDS, CHANGES, TYPES, LETTERS, COUNTS };
    if (limit - start < HEADER_SIZE || memcmp(start, "TZif", 4) != 0) return false;
    size_t counts[COUNTS];
    for (size_t i = 0; i < COUNTS; i++) counts[i] = (uint32_t)read_signed(start + HEADER_SIZE - 4 * (COUNTS - i), 4);
    size_t size = HEADER_SIZE + counts[CHANGES] * (time_size + 1) + counts[TYPES] * TYPE_SIZE + counts[LETTERS] +
                  counts[LEAP_SECONDS] * (time_size + 4) + counts[STANDARD_FLAGS] + counts[UTC_FLAGS];
    if (size > (size_t)(limit - start) || counts[TYPES] == 0) return false;
    *section = (Section){time_size, counts[CHANGES], counts[TYPES], .times = start + HEADER_SIZE, .end = start + size};
    section->type_numbers = section->times + counts[CHANGES] * time_size;
    section->types = section->type_numbers + counts[CHANGES];
    return true;
}

static bool read_changes(const Section *section, ZoneHistory *history) {
    for (size_t i = 0; i <= section->change_count; i++) {
        size_t number = i == 0 ? 0 : (uint8_t)section->type_numbers[i - 1];
        if (number >= section->type_count) return false;
        const char *type = section->types + number * TYPE_SIZE;
        int64_t at =
            i == 0 ? INT64_MIN : read_signed(section->times + (i - 1) * section->time_size, section->time_size);
        int64_t seconds = read_signed(type, 4);
        if (llabs(seconds) >= SECONDS_PER_DAY) return false;
        history->changes[history->count++] = (ZoneChange){at, {(int32_t)seconds, type[4] != 0}};
    }
    return true;
}

static ZoneLookup parse_history(File *file, ZoneHistory **out) {
    Section section;
    char *limit = file->bytes + file->size;
    if (!find_section(file->bytes, limit, 4, &section)) return ZONE_UNKNOWN;
    bool is_version_1 = file->bytes[4] == 0;
    if (!is_version_1 && !find_section(section.end, limit, 8, &section)) return ZONE_UNKNOWN;
    ZoneHistory *history = mem_alloc_zeroed(sizeof *history + (section.change_count + 1) * sizeof(ZoneChange));
    if (!history) return ZONE_NO_MEMORY;
    if (!read_changes(&section, history)) {
        mem_free(history);
        return ZONE_UNKNOWN;
    }
    limit[-1] = '\0'; /* the rule is between two newlines */
    if (section.end == limit || !zone_rule_parse(section.end + 1, &history->rule))
        history->rule = (ZoneRule){.standard = history->changes[history->count - 1].offset.seconds};
    *out = history;
    return ZONE_FOUND;
}

static ZoneLookup load_file(const char *path, ZoneHistory **out) {
    File file;
    ZoneLookup result = read_small_file(path, &file);
    if (result == ZONE_FOUND) result = parse_history(&file, out);
    mem_free(file.bytes);
    return result;
}

ZoneLookup zone_history_by_path(const char *path, const ZoneHistory **out) {
    return load_file(path, (ZoneHistory **)out);
}

/* ---- Names ---- */

/* strncasecmp() would follow the host's locale. */
static bool is_same_name(const char *name, const char *other, size_t other_length) {
    for (size_t i = 0; i < other_length; i++) {
        bool is_letter = (unsigned)((other[i] | 0x20) - 'a') < 26;
        if ((name[i] | (is_letter ? 0x20 : 0)) != (other[i] | (is_letter ? 0x20 : 0))) return false;
    }
    return name[other_length] == '\0';
}

/* Other files in tzdata's folder start in lower case, such as posix/, right/ and localtime. */
static bool names_zones(const char *entry) {
    return entry[0] >= 'A' && entry[0] <= 'Z' && strcmp(entry, "Factory") != 0;
}

/* Appends a slash and the entry of the folder `path` that has this name in any case. */
static ZoneLookup descend(char path[PATH_MAX], const char *name, size_t length) {
    DIR *folder = opendir(path);
    if (!folder) return lookup_from_errno();
    const struct dirent *entry;
    while ((entry = readdir(folder)) && !(names_zones(entry->d_name) && is_same_name(entry->d_name, name, length)))
        continue;
    size_t used = strlen(path);
    bool fits = entry && (size_t)snprintf(path + used, PATH_MAX - used, "/%s", entry->d_name) < PATH_MAX - used;
    closedir(folder);
    return fits ? ZONE_FOUND : ZONE_UNKNOWN;
}

static ZoneLookup load_from_system(const char *name, ZoneHistory **out) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", zone_folder());
    const char *id = path + strlen(path) + 1;
    ZoneLookup result;
    do {
        size_t length = strcspn(name, "/");
        result = descend(path, name, length);
        name += length;
    } while (result == ZONE_FOUND && *name++);
    if (result == ZONE_FOUND) result = load_file(path, out);
    if (result == ZONE_FOUND) memcpy((*out)->id, id, strlen(id) + 1);
    return result;
}

/* ---- Without tzdata ---- */

static bool system_has_tzdata(void) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/Etc/UTC", zone_folder());
    return access(path, R_OK) == 0;
}

static ZoneLookup copy_from_icu(const char *id, ZoneHistory **out) {
    enum { MAX_CHANGES = 1400 }; /* two a year, from 1800 to ZONE_CYCLE_END */
    UChar units[TIME_ZONE_ID_SIZE];
    UErrorCode error = U_ZERO_ERROR;
    UCalendar *calendar = ucal_open(u_uastrcpy(units, id), -1, "en", UCAL_GREGORIAN, &error);
    ZoneHistory *history = mem_alloc_zeroed(sizeof *history + MAX_CHANGES * sizeof(ZoneChange));
    UDate time = -1000.0 * ZONE_CYCLE_SECONDS;
    for (bool goes_on = history && U_SUCCESS(error); goes_on;) {
        ucal_setMillis(calendar, time, &error);
        int32_t daylight = ucal_get(calendar, UCAL_DST_OFFSET, &error);
        ZoneOffset offset = {(ucal_get(calendar, UCAL_ZONE_OFFSET, &error) + daylight) / 1000, daylight != 0};
        history->changes[history->count] = (ZoneChange){history->count ? (int64_t)time / 1000 : INT64_MIN, offset};
        history->rule.standard = offset.seconds;
        bool has_more = ucal_getTimeZoneTransitionDate(calendar, UCAL_TZ_TRANSITION_NEXT, &time, &error);
        history->repeats = has_more;
        goes_on = ++history->count < MAX_CHANGES && has_more && time < 1000.0 * ZONE_CYCLE_END;
    }
    ucal_close(calendar);
    if (!history || U_FAILURE(error)) {
        mem_free(history);
        return ZONE_NO_MEMORY;
    }
    memcpy(history->id, id, strlen(id) + 1);
    *out = history;
    return ZONE_FOUND;
}

static ZoneLookup load_from_icu(const char *name, ZoneHistory **out) {
    UErrorCode error = U_ZERO_ERROR;
    UEnumeration *ids = ucal_openTimeZones(&error);
    const char *id;
    while ((id = uenum_next(ids, NULL, &error)) && !is_same_name(id, name, strlen(name))) continue;
    ZoneLookup result = id ? copy_from_icu(id, out) : U_FAILURE(error) ? ZONE_NO_MEMORY : ZONE_UNKNOWN;
    uenum_close(ids);
    return result;
}

static bool visit_icu_zones(const char *region, ZoneVisitor *visitor) {
    UErrorCode error = U_ZERO_ERROR;
    UEnumeration *ids = ucal_openTimeZoneIDEnumeration(UCAL_ZONE_TYPE_CANONICAL_LOCATION, region, NULL, &error);
    for (const char *id; (id = uenum_next(ids, NULL, &error));) visitor->visit(visitor, id);
    uenum_close(ids);
    return U_SUCCESS(error);
}

/* ---- What time_zone.c asks ---- */

ZoneLookup zone_history_by_name(const char *name, const ZoneHistory **out) {
    size_t length = strlen(name);
    if (length >= TIME_ZONE_ID_SIZE) return ZONE_UNKNOWN;
    for (*out = histories; *out; *out = (*out)->next) {
        if (is_same_name((*out)->id, name, length)) return ZONE_FOUND;
    }
    ZoneHistory *history;
    ZoneLookup result = system_has_tzdata() ? load_from_system(name, &history) : load_from_icu(name, &history);
    if (result != ZONE_FOUND) return result;
    history->next = histories; /* two threads may each add the same zone, which does no harm */
    while (!atomic_compare_exchange_weak(&histories, &history->next, history)) continue;
    *out = history;
    return ZONE_FOUND;
}

bool time_zone_visit_inhabited(const char *region, ZoneVisitor *visitor) {
    char path[PATH_MAX], *rest, country[3], id[TIME_ZONE_ID_SIZE];
    snprintf(path, sizeof path, "%s/zone.tab", zone_folder());
    File file;
    ZoneLookup result = read_small_file(path, &file);
    /* Each line has a country, coordinates and a zone. */
    for (const char *line = result == ZONE_FOUND ? strtok_r(file.bytes, "\n", &rest) : NULL; line;
         line = strtok_r(NULL, "\n", &rest)) {
        bool is_entry = line[0] != '#' && sscanf(line, "%2s %*s %47s", country, id) == 2;
        if (is_entry && (!region || strcmp(region, country) == 0)) visitor->visit(visitor, id);
    }
    mem_free(file.bytes);
    return result == ZONE_UNKNOWN ? visit_icu_zones(region, visitor) : result == ZONE_FOUND;
}
