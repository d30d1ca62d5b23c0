/* date_pattern.h: ICU's date formatters, and their patterns.
 * https://unicode.org/reports/tr35/tr35-dates.html#Date_Field_Symbol_Table */
#pragma once

#include "builtins/intl/state.h"

#include <unicode/udat.h>
#include <unicode/udateintervalformat.h>
#include <unicode/udatpg.h>

enum { PATTERN_SIZE = 256, DATE_SKELETON_SIZE = 48 };

/* What a formatter is asked to show. As text, it is the details of its handles. */
typedef struct DateRequest {
    char date_style, time_style;       /* '0' + a UDateFormatStyle, or NO_STYLE */
    char hour;                         /* the letter of its hour cycle, or 'j' for the locale's */
    char skeleton[DATE_SKELETON_SIZE]; /* unless it has a style; 'j' stands for the hour */
} DateRequest;

enum { NO_STYLE = '-' };

/* Each hour cycle's letter. */
#define HOUR_LETTERS "KhHk"
#define ZONE_LETTERS "zOv"

typedef struct DateFormatter {
    UDateFormat *format;
    UCalendar *calendar; /* in UTC, except for a formatter of zones */
    bool is_simple;      /* date_fields.c can fill in its pattern without ICU */
    UChar pattern[PATTERN_SIZE];
    char zone_field[8]; /* the pattern's, such as "zzzz"; empty if it has none */
} DateFormatter;

typedef struct RangeFormatter {
    UDateIntervalFormat *format;
    UCalendar *calendars[2];
} RangeFormatter;

/* The first two take a DateRequest. The third gives a DateFormatter for a `zone_field`, and the last takes nothing. */
extern const HandleType date_formatter_type, range_formatter_type, zone_formatter_type, pattern_generator_type;

/* A run of one letter in a pattern. */
typedef struct PatternField {
    char letter; /* 0 if there is none */
    int start, count;
} PatternField;

/* The first field that has one of these letters. */
PatternField pattern_find(const UChar *pattern, const char *letters);
