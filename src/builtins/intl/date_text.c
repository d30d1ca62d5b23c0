/* date_text.c: offsets come from tzdata and not from ICU, so a formatter is given the local time as if it were UTC, and
 * the zone's name is written apart and put in. */
#include "builtins/intl/date_text.h"

#include "builtins/date/zone_name.h"
#include "builtins/intl/date_fields.h"

enum { HANDLE_SINGLE, HANDLE_RANGE, HANDLE_ZONE };

static const char zone_part[] = "timeZoneName";

static const char *date_field_name(UNUSED const void *subject, int32_t category, int32_t field,
                                   UNUSED RangeSource source) {
    if (category != UFIELD_CATEGORY_DATE) return NULL;
    /* clang-format off */
    switch (field) {
    case UDAT_ERA_FIELD: return "era";
    case UDAT_YEAR_FIELD: case UDAT_YEAR_WOY_FIELD: case UDAT_EXTENDED_YEAR_FIELD: return "year";
    case UDAT_YEAR_NAME_FIELD: return "yearName";
    case UDAT_RELATED_YEAR_FIELD: return "relatedYear";
    case UDAT_MONTH_FIELD: case UDAT_STANDALONE_MONTH_FIELD: return "month";
    case UDAT_DATE_FIELD: return "day";
    case UDAT_DAY_OF_WEEK_FIELD: case UDAT_DOW_LOCAL_FIELD: case UDAT_STANDALONE_DAY_FIELD: return "weekday";
    case UDAT_AM_PM_FIELD: case UDAT_AM_PM_MIDNIGHT_NOON_FIELD: case UDAT_FLEXIBLE_DAY_PERIOD_FIELD: return "dayPeriod";
    case UDAT_HOUR_OF_DAY0_FIELD: case UDAT_HOUR_OF_DAY1_FIELD: case UDAT_HOUR0_FIELD: case UDAT_HOUR1_FIELD: return "hour";
    case UDAT_MINUTE_FIELD: return "minute";
    case UDAT_SECOND_FIELD: return "second";
    case UDAT_FRACTIONAL_SECOND_FIELD: return "fractionalSecond";
    case UDAT_TIMEZONE_FIELD: case UDAT_TIMEZONE_GENERIC_FIELD: case UDAT_TIMEZONE_LOCALIZED_GMT_OFFSET_FIELD: return zone_part;
    default: return NULL;
    }
    /* clang-format on */
}

static void *get_handle(Context *cx, DateTimeFormat *self, unsigned place, const HandleType *type,
                        const char *details) {
    void *handle = state_handle(&self->state, place);
    return handle ? handle : state_open(cx, &self->state, place, type, details);
}

DateFormatter *date_formatter_of(Context *cx, DateTimeFormat *self) {
    return get_handle(cx, self, HANDLE_SINGLE, &date_formatter_type, (const char *)&self->request);
}

/* CLDR has a narrow no-break space before "PM". Browsers and Node write a plain one, which programs have come to parse.
 */
static Chars with_plain_spaces(UChar *units, int32_t length) {
    for (int32_t i = 0; i < length; i++)
        if (units[i] == 0x202F) units[i] = ' ';
    return chars_utf16(units, length);
}

/* Replaces one part with other text of the same type and source. */
static bool replace_part(Context *cx, Parts *parts, Part *part, const UChar *units, int32_t length) {
    Parts old = *parts;
    uint32_t end = part->start + length, rest = old.text.length - part->end;
    UChar *text;
    TRY_OR(false, text, bytes_new(cx, (end + rest) * sizeof *text));
    memcpy(mempcpy(mempcpy(text, old.text.utf16, part->start * sizeof *text), units, length * sizeof *text),
           old.text.utf16 + part->end, rest * sizeof *text);
    CHECK_OR(false, parts_init(cx, parts, text, (int32_t)(end + rest)));
    for (uint32_t i = 0; i < end + rest; i++) {
        uint32_t from = i < end ? MIN(i, part->start) : i - end + part->end;
        parts->types[i] = old.types[from];
        parts->sources[i] = old.sources[from];
    }
    part->end = end;
    return true;
}

/* Gives an empty name if the pattern has no zone. */
static bool name_zone(Context *cx, DateTimeFormat *self, int64_t time, UChar buffer[DATE_TEXT_SIZE], Chars *name) {
    const DateFormatter *single, *namer;
    *name = chars_utf16(buffer, 0);
    TRY_OR(false, single, date_formatter_of(cx, self));
    if (!single->zone_field[0]) return true;
    TRY_OR(false, namer, get_handle(cx, self, HANDLE_ZONE, &zone_formatter_type, single->zone_field));
    UErrorCode error = U_ZERO_ERROR;
    zone_name_aim(namer->calendar, &self->zone, time, &error);
    name->length = udat_formatCalendar(namer->format, namer->calendar, buffer, DATE_TEXT_SIZE, NULL, &error);
    return icu_check(cx, error);
}

static Value write_instant(Context *cx, DateTimeFormat *self, int64_t time, Output output, bool is_range) {
    UChar buffer[DATE_TEXT_SIZE];
    Chars zone_name;
    DateText text;
    UErrorCode error = U_ZERO_ERROR;
    CHECK(name_zone(cx, self, time, buffer, &zone_name));
    date_fields_write(state_handle(&self->state, HANDLE_SINGLE), time + time_zone_offset(&self->zone, time), zone_name,
                      &text, &error);
    CHECK(icu_check(cx, error));
    Parts parts = {.text = with_plain_spaces(text.units, text.length)};
    if (output == AS_PARTS) CHECK(parts_init(cx, &parts, text.units, text.length));
    for (int32_t i = 0; output == AS_PARTS && i < text.field_count; i++) {
        const char *type = date_field_name(NULL, UFIELD_CATEGORY_DATE, text.fields[i].field, SOURCE_SHARED);
        parts_mark(&parts, type, text.fields[i].start, text.fields[i].end);
    }
    return parts_to_output(cx, &parts, output, is_range);
}

Value date_text(Context *cx, DateTimeFormat *self, int64_t time, Output output) {
    return write_instant(cx, self, time, output, false);
}

Value date_range_text(Context *cx, DateTimeFormat *self, const int64_t times[2], Output output) {
    const RangeFormatter *formatter;
    TRY(formatter, get_handle(cx, self, HANDLE_RANGE, &range_formatter_type, (const char *)&self->request));
    UErrorCode error = U_ZERO_ERROR;
    UFormattedDateInterval *result = udtitvfmt_openResult(&error);
    for (size_t i = 0; i < 2; i++)
        ucal_setMillis(formatter->calendars[i], (UDate)(times[i] + time_zone_offset(&self->zone, times[i])), &error);
    udtitvfmt_formatCalendarToResult(formatter->format, formatter->calendars[0], formatter->calendars[1], result,
                                     &error);
    const UFormattedValue *formatted = udtitvfmt_resultAsValue(result, &error);
    Parts parts;
    bool is_done = icu_check(cx, error) && parts_from_formatted(cx, &parts, formatted, date_field_name, NULL);
    udtitvfmt_closeResult(result);
    CHECK(is_done);
    bool ends_look_alike = !memchr(parts.sources, SOURCE_END, parts.text.length);
    if (ends_look_alike) return write_instant(cx, self, times[0], output, true);

    for (Part part = {0}; parts_next(&parts, &part);) {
        if (part.type != zone_part) continue;
        UChar buffer[DATE_TEXT_SIZE];
        Chars name;
        CHECK(name_zone(cx, self, times[part.source == SOURCE_END], buffer, &name));
        CHECK(replace_part(cx, &parts, &part, name.utf16, (int32_t)name.length));
    }
    with_plain_spaces((UChar *)parts.text.utf16, (int32_t)parts.text.length);
    return parts_to_output(cx, &parts, output, true);
}
