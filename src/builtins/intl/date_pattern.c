/* date_pattern.c: chooses a locale's pattern for a request, and opens formatters for it. */
#include "builtins/intl/date_pattern.h"

#include "base/memory.h"
#include "builtins/date/calendar.h"
#include "builtins/intl/date_fields.h"

#include <stdio.h>
#include <unicode/ustring.h>

static const UChar utc[] = u"UTC";

PatternField pattern_find(const UChar *pattern, const char *letters) {
    bool is_quoted = false;
    for (int at = 0; pattern[at]; at++) {
        is_quoted ^= pattern[at] == '\'';
        if (is_quoted || pattern[at] >= 0x80 || !strchr(letters, pattern[at])) continue;
        PatternField field = {(char)pattern[at], at, 1};
        while (pattern[at + field.count] == pattern[at]) field.count++;
        return field;
    }
    return (PatternField){0};
}

static void change_letter(UChar *pattern, const char *letters, char letter) {
    PatternField field = pattern_find(pattern, letters);
    u_memset(pattern + field.start, letter, field.count);
}

static void remove_field(UChar *skeleton, const char *letters) {
    PatternField field = pattern_find(skeleton, letters);
    const UChar *rest = skeleton + field.start + field.count;
    u_memmove(skeleton + field.start, rest, u_strlen(rest) + 1);
}

static bool is_twelve_hour(char letter) { return letter == 'h' || letter == 'K'; }

/* ---- Patterns. ICU is told of one unit less than there is, so that they always end with a NUL. ---- */

static void *open_generator(UNUSED Context *cx, const char *icu_locale, UNUSED const char *details, UErrorCode *error) {
    return udatpg_open(icu_locale, error);
}

static void close_generator(void *handle) { udatpg_close(handle); }

const HandleType pattern_generator_type = {open_generator, close_generator, .size = 40 * KIB};

static void pattern_for_skeleton(Context *cx, const char *icu_locale, UChar *skeleton, char hour,
                                 UChar pattern[PATTERN_SIZE], UErrorCode *error) {
    const Resource *generator = U_SUCCESS(*error) ? handle_get(cx, &pattern_generator_type, icu_locale, "") : NULL;
    if (!generator) {
        if (U_SUCCESS(*error)) *error = U_INTERNAL_PROGRAM_ERROR;
        return;
    }
    /* A 'j' would bring its own "AM", in place of the day period that has been asked for. */
    if (hour == 'j' && pattern_find(skeleton, "B").letter)
        hour = HOUR_LETTERS[udatpg_getDefaultHourCycle(generator->data, error)];
    if (hour != 'j') change_letter(skeleton, "j" HOUR_LETTERS, is_twelve_hour(hour) ? 'h' : 'H');
    udatpg_getBestPatternWithOptions(generator->data, skeleton, -1, UDATPG_MATCH_HOUR_FIELD_LENGTH, pattern,
                                     PATTERN_SIZE - 1, error);
}

static UDateFormatStyle style_of(char style) { return style == NO_STYLE ? UDAT_NONE : style - '0'; }

/* Returns NULL, unless the pattern is that of a style as it stands: such a formatter knows more than its pattern says,
 * such as that a year is written in Hebrew numerals. */
static UDateFormat *choose_pattern(Context *cx, const char *icu_locale, const DateRequest *request,
                                   UChar pattern[PATTERN_SIZE], UErrorCode *error) {
    UChar skeleton[PATTERN_SIZE] = {0};
    if (request->skeleton[0]) {
        u_uastrcpy(skeleton, request->skeleton);
    } else {
        UDateFormat *styled = udat_open(style_of(request->time_style), style_of(request->date_style), icu_locale, utc,
                                        -1, NULL, 0, error);
        udat_toPattern(styled, false, pattern, PATTERN_SIZE - 1, error);
        char hour = pattern_find(pattern, HOUR_LETTERS).letter;
        if (U_FAILURE(*error) || !hour || request->hour == 'j' || request->hour == hour) return styled;
        udat_close(styled);
        if (is_twelve_hour(hour) != is_twelve_hour(request->hour))
            udatpg_getSkeleton(NULL, pattern, -1, skeleton, PATTERN_SIZE - 1, error);
        remove_field(skeleton, "abB");
    }
    if (skeleton[0]) pattern_for_skeleton(cx, icu_locale, skeleton, request->hour, pattern, error);
    if (request->hour != 'j') change_letter(pattern, HOUR_LETTERS, request->hour);
    return NULL;
}

/* ---- Formatters ---- */

static UCalendar *open_calendar(const char *icu_locale, UErrorCode *error) {
    UCalendar *calendar = ucal_open(utc, -1, icu_locale, UCAL_DEFAULT, error);
    UErrorCode ignored = *error; /* other calendars have no Julian part to remove */
    ucal_setGregorianChange(calendar, -2 * MAX_TIME_VALUE, &ignored);
    return calendar;
}

static DateFormatter *finish_formatter(DateFormatter *self, const char *icu_locale, UErrorCode *error) {
    if (!self->format)
        self->format = udat_open(UDAT_PATTERN, UDAT_PATTERN, icu_locale, utc, -1, self->pattern, -1, error);
    self->calendar = open_calendar(icu_locale, error);
    PatternField zone = pattern_find(self->pattern, ZONE_LETTERS);
    memset(self->zone_field, zone.letter, MIN((size_t)zone.count, sizeof self->zone_field - 1));
    return self;
}

static DateRequest request_from_details(const char *details) {
    DateRequest request;
    text_copy_into((char *)&request, sizeof request, details);
    return request;
}

static void *open_date_formatter(Context *cx, const char *icu_locale, const char *details, UErrorCode *error) {
    DateFormatter *self = MEM_NEW(DateFormatter);
    if (!self) return NULL;
    DateRequest request = request_from_details(details);
    self->format = choose_pattern(cx, icu_locale, &request, self->pattern, error);
    finish_formatter(self, icu_locale, error);
    self->is_simple = U_SUCCESS(*error) && date_fields_are_simple(self);
    return self;
}

static void *open_zone_formatter(UNUSED Context *cx, const char *icu_locale, const char *field, UErrorCode *error) {
    DateFormatter *self = MEM_NEW(DateFormatter);
    if (!self) return NULL;
    u_uastrcpy(self->pattern, field);
    return finish_formatter(self, icu_locale, error);
}

static void close_date_formatter(void *handle) {
    DateFormatter *self = handle;
    udat_close(self->format);
    ucal_close(self->calendar);
    mem_free(self);
}

static void *open_range_formatter(Context *cx, const char *icu_locale, const char *details, UErrorCode *error) {
    RangeFormatter *self = MEM_NEW(RangeFormatter);
    if (!self) return NULL;
    UChar pattern[PATTERN_SIZE] = {0}, skeleton[PATTERN_SIZE] = {0};
    DateRequest request = request_from_details(details);
    udat_close(choose_pattern(cx, icu_locale, &request, pattern, error));
    udatpg_getSkeleton(NULL, pattern, -1, skeleton, PATTERN_SIZE - 1, error);
    change_letter(skeleton, "O", 'z'); /* which ranges do not know; the name is replaced in any case */
    char name[ICU_LOCALE_SIZE + 16], hour = pattern_find(pattern, HOUR_LETTERS).letter;
    snprintf(name, sizeof name, "%s", icu_locale);
    if (hour)
        uloc_setKeywordValue("hours", hour_cycle_names[strchr(HOUR_LETTERS, hour) - HOUR_LETTERS], name, sizeof name,
                             error);
    self->format = udtitvfmt_open(name, skeleton, -1, utc, -1, error);
    for (size_t i = 0; i < COUNT_OF(self->calendars); i++) self->calendars[i] = open_calendar(icu_locale, error);
    return self;
}

static void close_range_formatter(void *handle) {
    RangeFormatter *self = handle;
    udtitvfmt_close(self->format);
    for (size_t i = 0; i < COUNT_OF(self->calendars); i++) ucal_close(self->calendars[i]);
    mem_free(self);
}

const HandleType date_formatter_type = {open_date_formatter, close_date_formatter, .size = 56 * KIB,
                                        .calendar_size = 56 * KIB};
const HandleType zone_formatter_type = {open_zone_formatter, close_date_formatter, .size = 64 * KIB};
const HandleType range_formatter_type = {open_range_formatter, close_range_formatter, .size = 96 * KIB,
                                         .calendar_size = 56 * KIB};
