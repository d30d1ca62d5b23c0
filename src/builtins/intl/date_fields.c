/* date_fields.c: ICU takes a microsecond or two over the numbers in a date. So the usual patterns, which have the
 * Gregorian calendar and Western digits, are filled in here with ICU's words. Anything else is left to ICU. */
#include "builtins/intl/date_fields.h"

#include "builtins/date/calendar.h"

static void append_unit(DateText *out, UChar unit) {
    if (out->length < DATE_TEXT_SIZE) out->units[out->length++] = unit;
}

static void append_chars(DateText *out, Chars chars) {
    for (uint32_t i = 0; i < chars.length; i++) append_unit(out, chars_at(chars, i));
}

static void note_field(DateText *out, UDateFormatField field, int32_t start) {
    if (out->field_count == DATE_MAX_FIELDS) return;
    out->fields[out->field_count].field = field;
    out->fields[out->field_count].start = start;
    out->fields[out->field_count++].end = out->length;
}

/* ---- Here ---- */

static void append_number(DateText *out, int32_t number, int least_digits) {
    if (number >= 10 || least_digits > 1) append_number(out, number / 10, least_digits - 1);
    append_unit(out, (UChar)('0' + number % 10));
}

/* `widths` has the short, long and narrow symbols. */
static void append_word(DateText *out, const UDateFormat *format, const UDateFormatSymbolType *widths, int count,
                        int32_t index) {
    UErrorCode error = U_ZERO_ERROR;
    int32_t length = udat_getSymbols(format, widths[MAX(count, 3) - 3], index, out->units + out->length,
                                     DATE_TEXT_SIZE - out->length, &error);
    if (U_SUCCESS(error)) out->length += length;
}

/* Returns false if it takes ICU. */
static bool append_field(DateText *out, const UDateFormat *format, UChar letter, int count, const int32_t *of) {
    static const UDateFormatSymbolType eras[] = {UDAT_ERAS, UDAT_ERA_NAMES}, halves[] = {UDAT_AM_PMS};
    static const UDateFormatSymbolType months[] = {UDAT_SHORT_MONTHS, UDAT_MONTHS, UDAT_NARROW_MONTHS};
    static const UDateFormatSymbolType lone_months[] = {UDAT_STANDALONE_SHORT_MONTHS, UDAT_STANDALONE_MONTHS,
                                                        UDAT_STANDALONE_NARROW_MONTHS};
    static const UDateFormatSymbolType days[] = {UDAT_SHORT_WEEKDAYS, UDAT_WEEKDAYS, UDAT_NARROW_WEEKDAYS};
    int32_t start = out->length, hour = of[DATE_HOUR], year = of[DATE_YEAR] > 0 ? of[DATE_YEAR] : 1 - of[DATE_YEAR];
    if (count > (letter == 'a' ? 3 : letter == 'G' ? 4 : 5)) return false;
    UDateFormatField field;
    /* clang-format off */
    switch (letter) {
    case 'G': field = UDAT_ERA_FIELD; append_word(out, format, eras, count, of[DATE_YEAR] > 0); break;
    case 'y': field = UDAT_YEAR_FIELD; append_number(out, count == 2 ? year % 100 : year, count); break;
    case 'M':
    case 'L':
        field = UDAT_MONTH_FIELD;
        if (count <= 2) append_number(out, of[DATE_MONTH] + 1, count);
        else append_word(out, format, letter == 'M' ? months : lone_months, count, of[DATE_MONTH]);
        break;
    case 'd': field = UDAT_DATE_FIELD; append_number(out, of[DATE_DAY], count); break;
    case 'E': field = UDAT_DAY_OF_WEEK_FIELD; append_word(out, format, days, count, UCAL_SUNDAY + of[DATE_WEEKDAY]); break;
    case 'a': field = UDAT_AM_PM_FIELD; append_word(out, format, halves, count, hour >= 12); break;
    case 'K': field = UDAT_HOUR0_FIELD; append_number(out, hour % 12, count); break;
    case 'h': field = UDAT_HOUR1_FIELD; append_number(out, (hour + 11) % 12 + 1, count); break;
    case 'H': field = UDAT_HOUR_OF_DAY0_FIELD; append_number(out, hour, count); break;
    case 'k': field = UDAT_HOUR_OF_DAY1_FIELD; append_number(out, (hour + 23) % 24 + 1, count); break;
    case 'm': field = UDAT_MINUTE_FIELD; append_number(out, of[DATE_MINUTE], count); break;
    case 's': field = UDAT_SECOND_FIELD; append_number(out, of[DATE_SECOND], count); break;
    default: return false;
    }
    /* clang-format on */
    note_field(out, field, start);
    return true;
}

static bool write_here(const DateFormatter *formatter, int64_t local_time, Chars zone_name, DateText *out) {
    DateFields fields = calendar_split(local_time);
    bool is_quoted = false;
    out->length = out->field_count = 0;
    for (const UChar *at = formatter->pattern; *at; at++) {
        UChar unit = *at;
        int count = 1;
        if (unit == '\'' && at[1] != '\'') {
            is_quoted = !is_quoted;
        } else if (is_quoted || digit_value(unit) < 10 || digit_value(unit) == 36) {
            append_unit(out, unit);
            at += unit == '\''; /* two quotes stand for one */
        } else {
            for (; at[1] == unit; at++) count++;
            int32_t start = out->length;
            if (unit != formatter->zone_field[0]) {
                if (!append_field(out, formatter->format, unit, count, fields.of)) return false;
                continue;
            }
            append_chars(out, zone_name);
            note_field(out, UDAT_TIMEZONE_FIELD, start);
        }
    }
    return true;
}

/* ---- By ICU ---- */

static bool is_zone_field(int32_t field) {
    return field == UDAT_TIMEZONE_FIELD || field == UDAT_TIMEZONE_GENERIC_FIELD ||
           field == UDAT_TIMEZONE_LOCALIZED_GMT_OFFSET_FIELD;
}

static void write_by_icu(const DateFormatter *formatter, int64_t local_time, Chars zone_name, DateText *out,
                         UErrorCode *error) {
    UChar text[DATE_TEXT_SIZE];
    UFieldPositionIterator *fields = ufieldpositer_open(error);
    ucal_setMillis(formatter->calendar, (UDate)local_time, error);
    int32_t length =
        udat_formatCalendarForFields(formatter->format, formatter->calendar, text, DATE_TEXT_SIZE, fields, error);
    int32_t copied = 0, field, start, end;
    out->length = out->field_count = 0;
    while (U_SUCCESS(*error) && (field = ufieldpositer_next(fields, &start, &end)) >= 0) {
        if (start < copied) continue;
        append_chars(out, chars_utf16(text + copied, start - copied));
        int32_t own_start = out->length;
        append_chars(out, is_zone_field(field) ? zone_name : chars_utf16(text + start, end - start));
        note_field(out, is_zone_field(field) ? UDAT_TIMEZONE_FIELD : field, own_start);
        copied = end;
    }
    if (U_SUCCESS(*error)) append_chars(out, chars_utf16(text + copied, length - copied));
    ufieldpositer_close(fields);
}

void date_fields_write(const DateFormatter *formatter, int64_t local_time, Chars zone_name, DateText *out,
                       UErrorCode *error) {
    if (!formatter->is_simple || !write_here(formatter, local_time, zone_name, out))
        write_by_icu(formatter, local_time, zone_name, out, error);
}

/* The pattern does not show that a field has other digits, or Roman numerals, but a sample does. */
bool date_fields_are_simple(const DateFormatter *formatter) {
    const int64_t sample = INT64_C(1700000000000);
    UErrorCode error = U_ZERO_ERROR;
    const char *calendar = ucal_getType(formatter->calendar, &error);
    DateText ours, theirs;
    if (U_FAILURE(error) || strcmp(calendar, "gregorian") != 0 || !write_here(formatter, sample, (Chars){0}, &ours))
        return false;
    write_by_icu(formatter, sample, (Chars){0}, &theirs, &error);
    return U_SUCCESS(error) &&
           chars_equal(chars_utf16(ours.units, ours.length), chars_utf16(theirs.units, theirs.length));
}
