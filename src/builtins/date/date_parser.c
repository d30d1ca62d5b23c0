/* date_parser.c: reads the ISO format of https://tc39.es/ecma262/#sec-date-time-string-format, and otherwise the
 * loose formats that the web relies on, such as "Jan 5 2020 3:04 PM EST" and "1/5/2020 15:04 GMT+0100 (a remark)". */
#include "builtins/date/date_parser.h"

#include "builtins/date/calendar.h"
#include "builtins/date/time_zone.h"

#include <math.h>
#include <string.h>
#include <strings.h>

enum { MAX_DATE_LENGTH = 4096, HUGE_NUMBER = 999999999 };

typedef struct DateReader {
    Chars text;
    uint32_t position;
    bool is_iso;     /* the date's numbers are year, month and day, and the year is in full */
    bool has_number; /* unknown words are skipped only before the first */
    int32_t date[3], date_count;
    int32_t month; /* from 1 if given by name */
    int32_t time[4], time_count;
    enum { CLOCK_24, CLOCK_AM, CLOCK_PM } clock;
    int32_t zone_sign; /* 0 for local time */
    int64_t zone_hours, zone_minutes;
    bool wants_zone_minutes;
} DateReader;

static uint32_t peek_at(const DateReader *reader, uint32_t offset) {
    return reader->position + offset < reader->text.length ? chars_at(reader->text, reader->position + offset) : 0;
}

static uint32_t peek(const DateReader *reader) { return peek_at(reader, 0); }

static bool accept(DateReader *reader, uint32_t unit) {
    if (peek(reader) != unit) return false;
    reader->position++;
    return true;
}

static int32_t accept_sign(DateReader *reader) { return accept(reader, '+') ? 1 : -accept(reader, '-'); }
static bool is_letter(uint32_t c) { return c >= 'A' && !is_white_space(c); }

/* Whether the next word is this one lower-case letter, in either case. */
static bool is_at_letter(const DateReader *reader, uint32_t letter) {
    return (peek(reader) | 0x20) == letter && !is_letter(peek_at(reader, 1));
}

static uint32_t count_digits(const DateReader *reader) {
    uint32_t count = 0;
    while (is_ascii_digit(peek_at(reader, count))) count++;
    return count;
}

static int32_t read_number(DateReader *reader) {
    int64_t value = 0;
    for (; is_ascii_digit(peek(reader)); reader->position++) value = MIN(value * 10 + peek(reader) - '0', HUGE_NUMBER);
    return value;
}

/* Consumes nothing unless the next number has exactly this many digits and is in range. */
static bool read_fixed(DateReader *reader, uint32_t digits, int32_t min, int32_t max, int32_t *value) {
    if (count_digits(reader) != digits) return false;
    *value = read_number(reader);
    if (*value >= min && *value <= max) return true;
    reader->position -= digits;
    return false;
}

static bool read_fraction(DateReader *reader) {
    if (!is_ascii_digit(peek(reader))) return false;
    for (int32_t scale = 100; is_ascii_digit(peek(reader)); scale /= 10, reader->position++)
        reader->time[3] += scale * (peek(reader) - '0');
    reader->time_count = 4;
    return true;
}

/* After the "T", up to the end of the text. */
static bool read_iso_time(DateReader *reader) {
    int32_t *time = reader->time, hours = 0, minutes = 0;
    if (!read_fixed(reader, 2, 0, 24, &time[0]) || !accept(reader, ':') || !read_fixed(reader, 2, 0, 59, &time[1]))
        return false;
    if (accept(reader, ':') &&
        (!read_fixed(reader, 2, 0, 59, &time[2]) || (accept(reader, '.') && !read_fraction(reader))))
        return false;
    if (accept(reader, 'Z') || accept(reader, 'z')) {
        reader->zone_sign = 1;
        return !peek(reader);
    }
    reader->zone_sign = accept_sign(reader);
    if (reader->zone_sign && read_fixed(reader, 4, 0, 2359, &hours)) {
        minutes = hours % 100;
        hours /= 100;
    } else if (reader->zone_sign && !(read_fixed(reader, 2, 0, 23, &hours) && accept(reader, ':') &&
                                      read_fixed(reader, 2, 0, 59, &minutes))) {
        return false;
    }
    reader->zone_hours = hours;
    reader->zone_minutes = minutes;
    return minutes < 60 && !peek(reader);
}

/* Reads as much of an ISO date as there is, and leaves the rest for the loose reader. */
static bool read_iso(DateReader *reader) {
    int32_t sign = accept_sign(reader);
    if (!read_fixed(reader, sign ? 6 : 4, 0, 999999, &reader->date[0])) return true;
    if (sign < 0 && reader->date[0] == 0) return false;
    if (sign < 0) reader->date[0] = -reader->date[0];
    reader->date_count = 1;
    reader->has_number = true;
    for (; reader->date_count < 3 && accept(reader, '-'); reader->date_count++)
        if (!read_fixed(reader, 2, 1, reader->date_count == 1 ? 12 : 31, &reader->date[reader->date_count]))
            return true;
    reader->is_iso = !peek(reader) || is_at_letter(reader, 't');
    if (!peek(reader)) reader->zone_sign = 1;
    if (!is_at_letter(reader, 't')) return true;
    reader->position++;
    return read_iso_time(reader);
}

static bool read_loose_number(DateReader *reader) {
    int32_t number = read_number(reader);
    bool continues_time =
        reader->time_count > 0 && reader->time_count < 4 && number < (reader->time_count == 3 ? 1000 : 60);
    reader->has_number = true;
    if (accept(reader, ':')) {
        if (reader->time_count == 4) return false;
        reader->time[reader->time_count++] = number;
        if (accept(reader, ':')) return reader->time_count++ == 1;
        accept(reader, '.');
    } else if (accept(reader, '.') && continues_time) {
        reader->time[reader->time_count++] = number;
        if (reader->time_count != 3 || !read_fraction(reader)) return false;
    } else if (reader->wants_zone_minutes && number < 60) {
        reader->zone_minutes = number;
        reader->wants_zone_minutes = false;
    } else if (continues_time) {
        reader->time[reader->time_count] = number;
        reader->time_count = 4;
        uint32_t next = peek(reader);
        return !next || is_white_space(next) || next == '+' || next == '-' || is_at_letter(reader, 'z');
    } else {
        if (reader->date_count == 3) return false;
        reader->date[reader->date_count++] = number;
        accept(reader, '-');
    }
    return true;
}

static bool read_zone_name(DateReader *reader, const char *word) {
    static const struct {
        char name[4];
        int8_t hours;
    } zones[] = {{"ut", 0},   {"utc", 0},  {"z", 0},    {"gmt", 0},  {"edt", -4}, {"est", -5},
                 {"cdt", -5}, {"cst", -6}, {"mdt", -6}, {"mst", -7}, {"pdt", -7}, {"pst", -8}};
    for (size_t i = 0; i < COUNT_OF(zones); i++) {
        if (strcmp(word, zones[i].name) != 0) continue;
        reader->zone_sign = 1;
        reader->zone_hours = (int64_t)zones[i].hours;
        reader->zone_minutes = 0;
        return true;
    }
    return false;
}

static bool read_word(DateReader *reader) {
    char word[5] = {0}; /* enough of it to tell it from any name of three letters */
    for (size_t length = 0; is_letter(peek(reader)); reader->position++)
        if (length < 4) word[length++] = (char)(peek(reader) < 0x80 ? peek(reader) | 0x20 : '?');
    for (int month = 0; month < 12; month++) {
        if (strncasecmp(word, calendar_month_names[month], 3) != 0) continue;
        reader->month = month + 1;
        accept(reader, '-');
        return true;
    }
    if (reader->time_count && (strcmp(word, "am") == 0 || strcmp(word, "pm") == 0)) {
        reader->clock = word[0] == 'a' ? CLOCK_AM : CLOCK_PM;
        return true;
    }
    return reader->has_number ? read_zone_name(reader, word) : !is_ascii_digit(peek(reader));
}

static bool read_loose_offset(DateReader *reader) {
    reader->zone_sign = accept_sign(reader);
    uint32_t digits = count_digits(reader);
    int32_t number = read_number(reader);
    reader->wants_zone_minutes = peek(reader) == ':';
    bool is_hours = reader->wants_zone_minutes || digits <= 2;
    reader->zone_hours = is_hours ? number : number / 100;
    reader->zone_minutes = is_hours ? 0 : number % 100;
    return reader->wants_zone_minutes || (digits >= 1 && digits <= 4);
}

static void skip_remark(DateReader *reader) {
    uint32_t depth = 0;
    do {
        depth += (peek(reader) == '(') - (peek(reader) == ')');
        reader->position++;
    } while (depth && peek(reader));
}

static bool read_loose(DateReader *reader) {
    for (uint32_t c = peek(reader); c; c = peek(reader)) {
        bool is_sign = c == '+' || c == '-', is_utc = reader->zone_sign && !reader->zone_hours && !reader->zone_minutes;
        bool is_valid = true;
        if (is_ascii_digit(c))
            is_valid = read_loose_number(reader);
        else if (is_letter(c))
            is_valid = read_word(reader);
        else if (is_sign && (is_utc || reader->time_count))
            is_valid = read_loose_offset(reader);
        else if (is_sign || c == ')')
            is_valid = !reader->has_number && accept(reader, c);
        else if (c == '(')
            skip_remark(reader);
        else
            reader->position++;
        if (!is_valid) return false;
    }
    return true;
}

static bool is_day(int32_t number) { return number >= 1 && number <= 31; }

/* A missing number counts as 1, which makes the default year 2001. */
static bool resolve_date(DateReader *reader, double *parts) {
    if (reader->date_count == 0) return false;
    int32_t *numbers = reader->date;
    for (int i = reader->date_count; i < 3; i++) numbers[i] = 1;
    bool year_is_first = reader->is_iso || !is_day(numbers[0]);
    int32_t year = numbers[year_is_first ? 0 : reader->month ? 1 : 2];
    int32_t month = reader->month ? reader->month : numbers[year_is_first];
    int32_t day = numbers[year_is_first + !reader->month];
    if (!reader->is_iso && year >= 0 && year < 100) year += year < 50 ? 2000 : 1900;
    parts[DATE_YEAR] = year;
    parts[DATE_MONTH] = month - 1;
    parts[DATE_DAY] = day;
    return month >= 1 && month <= 12 && is_day(day);
}

static bool resolve_time(DateReader *reader, double *parts) {
    int32_t *time = reader->time;
    if (reader->clock != CLOCK_24) {
        if (time[0] > 12) return false;
        time[0] = time[0] % 12 + (reader->clock == CLOCK_PM ? 12 : 0);
    }
    for (int i = 0; i < 4; i++) parts[DATE_HOUR + i] = time[i];
    if (time[0] == 24) return !time[1] && !time[2] && !time[3];
    return time[0] < 24 && time[1] < 60 && time[2] < 60 && time[3] < 1000;
}

double date_parse(Chars text, const TimeZone *local_zone) {
    DateReader reader = {.text = text};
    double parts[DATE_PART_COUNT];
    if (text.length > MAX_DATE_LENGTH || !read_iso(&reader) || !read_loose(&reader)) return NAN;
    if (!resolve_date(&reader, parts) || !resolve_time(&reader, parts)) return NAN;
    double time = calendar_join(parts);
    if (!reader.zone_sign) return calendar_clip(time_zone_to_utc(local_zone, time));
    return calendar_clip(time -
                         (double)(reader.zone_sign * (reader.zone_hours * 60 + reader.zone_minutes) * MS_PER_MINUTE));
}
