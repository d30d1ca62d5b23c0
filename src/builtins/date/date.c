/* date.c: Date. https://tc39.es/ecma262/#sec-date-objects */
#include "builtins/date/date.h"

#include "base/clock.h"
#include "builtins/builtin.h"
#include "builtins/date/calendar.h"
#include "builtins/date/date_parser.h"
#include "builtins/date/zone_name.h"
#include "builtins/intl/defaults.h"
#include "builtins/intl/intl.h"
#include "vm/heap/layouts.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

CHECK_LAYOUT(DateObject);

/* The variant of a getter or setter is its first DateField and these. */
enum { FIELD_MASK = 7, IN_UTC = 1 << 3, SHORT_YEAR = 1 << 4 };
enum { DATE_TEXT_SIZE = 64 };

static const char weekday_names[7][4] = {"Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"};

static double now(void) {
    uint64_t milliseconds = clock_wall() / NS_PER_MS;
    return (double)milliseconds;
}

static Object *date_with_prototype(Context *cx, Object *prototype, double time) {
    DateObject *date = OBJECT_NEW(cx, DateObject, KIND_DATE, prototype);
    date->time = calendar_clip(time);
    return &date->object;
}

Object *date_new(Context *cx, double time) {
    return date_with_prototype(cx, intrinsic(cx, INTRINSIC_DATE_PROTOTYPE), time);
}

static DateObject *date_this(Context *cx, Args args) {
    if (LIKELY(value_is_kind(args_this(args), KIND_DATE))) return (DateObject *)value_as_object(args_this(args));
    return FAIL(NULL, throw_type_error(cx, "this is not a Date object."));
}

static DateFields split_time(const Context *cx, double time, bool in_utc) {
    return calendar_split((int64_t)time + (in_utc ? 0 : time_zone_offset(default_time_zone(cx), (int64_t)time)));
}

static Value invalid_date_text(Context *cx) { return value_from_string(string_from_ascii(cx, "Invalid Date")); }

/* https://tc39.es/ecma262/#sec-todatestring */
static Value format_local(Context *cx, double time, DateParts shown) {
    if (isnan(time)) return invalid_date_text(cx);
    DateFields fields = split_time(cx, time, false);
    const int32_t *of = fields.of;
    char text[DATE_TEXT_SIZE];
    StringBuilder builder = {.cx = cx};
    if (shown & PARTS_DATE) {
        snprintf(text, sizeof text, "%.3s %.3s %02d %.4d%s", weekday_names[of[DATE_WEEKDAY]],
                 calendar_month_names[of[DATE_MONTH]], of[DATE_DAY], of[DATE_YEAR], shown & PARTS_TIME ? " " : "");
        builder_append_ascii(&builder, text);
    }
    if (shown & PARTS_TIME) {
        int minutes = (int)(time_zone_offset(default_time_zone(cx), (int64_t)time) / MS_PER_MINUTE);
        snprintf(text, sizeof text, "%02d:%02d:%02d GMT%c%02d%02d (", of[DATE_HOUR], of[DATE_MINUTE], of[DATE_SECOND],
                 minutes < 0 ? '-' : '+', abs(minutes) / 60, abs(minutes) % 60);
        uint16_t name[TIME_ZONE_NAME_SIZE];
        builder_append_ascii(&builder, text);
        builder_append_chars(&builder,
                             chars_utf16(name, zone_name_in_english(default_time_zone(cx), (int64_t)time, name)));
        builder_append_unit(&builder, ')');
    }
    return result_from_string(builder_finish(&builder));
}

static Value date_builtin_to_string(Context *cx, Args args) {
    DateObject *date;
    TRY(date, date_this(cx, args));
    return format_local(cx, date->time, args_variant(args));
}

static Value date_builtin_to_locale_string(Context *cx, Args args) {
    DateObject *date;
    TRY(date, date_this(cx, args));
    if (isnan(date->time)) return invalid_date_text(cx);
    return intl_format_date(cx, (int64_t)date->time, args_variant(args), args);
}

/* https://tc39.es/ecma262/#sec-date.prototype.toutcstring */
static Value date_builtin_to_utc_string(Context *cx, Args args) {
    DateObject *date;
    TRY(date, date_this(cx, args));
    if (isnan(date->time)) return invalid_date_text(cx);
    DateFields fields = split_time(cx, date->time, true);
    const int32_t *of = fields.of;
    char text[2 * DATE_TEXT_SIZE];
    snprintf(text, sizeof text, "%.3s, %02d %.3s %.4d %02d:%02d:%02d GMT", weekday_names[of[DATE_WEEKDAY]],
             of[DATE_DAY], calendar_month_names[of[DATE_MONTH]], of[DATE_YEAR], of[DATE_HOUR], of[DATE_MINUTE],
             of[DATE_SECOND]);
    return value_from_string(string_from_ascii(cx, text));
}

/* https://tc39.es/ecma262/#sec-date.prototype.toisostring; logs and JSON call it enough to do without snprintf(). */
static Value date_builtin_to_iso_string(Context *cx, Args args) {
    static const uint8_t field_ends[DATE_PART_COUNT] = {7, 10, 13, 16, 19, 22, 26};
    DateObject *date;
    TRY(date, date_this(cx, args));
    if (isnan(date->time)) return throw_range_error(cx, "Invalid time value");
    DateFields fields = split_time(cx, date->time, true);
    int32_t year = fields.of[DATE_YEAR];
    fields.of[DATE_MONTH]++;
    char text[] = "+000000-00-00T00:00:00.000Z";
    if (year < 0) text[0] = '-';
    for (int field = 0; field < DATE_PART_COUNT; field++)
        for (int value = abs(fields.of[field]), at = field_ends[field]; value; value /= 10)
            text[--at] = (char)('0' + value % 10);
    return value_from_string(string_from_ascii(cx, year >= 0 && year <= 9999 ? text + 3 : text));
}

/* https://tc39.es/ecma262/#sec-makefullyear */
static double full_year(double year) { return year > -1 && year < 100 ? 1900 + trunc(year) : year; }

static bool join_arguments(Context *cx, Args args, double *time) {
    double parts[DATE_PART_COUNT] = {[DATE_YEAR] = NAN, [DATE_DAY] = 1};
    for (uint32_t i = 0; i < MIN(args.count, DATE_PART_COUNT); i++)
        CHECK_OR(false, value_to_number(cx, args.values[i], &parts[i]));
    parts[DATE_YEAR] = full_year(parts[DATE_YEAR]);
    *time = calendar_join(parts);
    return true;
}

static bool time_from_value(Context *cx, Value value, double *time) {
    if (value_is_kind(value, KIND_DATE)) {
        *time = ((DateObject *)value_as_object(value))->time;
        return true;
    }
    TRY_OR(false, value, value_to_primitive(cx, value, HINT_DEFAULT));
    if (!value_is_string(value)) return value_to_number(cx, value, time);
    String *text;
    TRY_OR(false, text, value_to_string(cx, value));
    *time = date_parse(string_chars(text), default_time_zone(cx));
    return true;
}

/* Date(...values): https://tc39.es/ecma262/#sec-date */
static Value date_construct(Context *cx, Args args) {
    if (value_is_undefined(args_new_target(args))) return format_local(cx, now(), PARTS_BOTH);
    double time;
    if (args.count == 0) {
        time = now();
    } else if (args.count == 1) {
        CHECK(time_from_value(cx, args.values[0], &time));
    } else {
        CHECK(join_arguments(cx, args, &time));
        time = time_zone_to_utc(default_time_zone(cx), time);
    }
    Object *prototype;
    TRY(prototype, prototype_from_constructor(cx, args_new_target(args), INTRINSIC_DATE_PROTOTYPE));
    return value_from_object(date_with_prototype(cx, prototype, time));
}

static Value date_builtin_now(UNUSED Context *cx, UNUSED Args args) { return value_from_number(now()); }

static Value date_builtin_parse(Context *cx, Args args) {
    String *text;
    TRY(text, value_to_string(cx, args_get(args, 0)));
    return value_from_number(date_parse(string_chars(text), default_time_zone(cx)));
}

static Value date_builtin_utc(Context *cx, Args args) {
    double time;
    CHECK(join_arguments(cx, args, &time));
    return value_from_number(calendar_clip(time));
}

static Value date_builtin_get_time(Context *cx, Args args) {
    DateObject *date;
    TRY(date, date_this(cx, args));
    return value_from_number(date->time);
}

static Value date_builtin_get_timezone_offset(Context *cx, Args args) {
    DateObject *date;
    TRY(date, date_this(cx, args));
    if (isnan(date->time)) return VALUE_NAN;
    return value_from_number((double)-time_zone_offset(default_time_zone(cx), (int64_t)date->time) / MS_PER_MINUTE);
}

static Value date_builtin_get_field(Context *cx, Args args) {
    DateObject *date;
    TRY(date, date_this(cx, args));
    if (isnan(date->time)) return VALUE_NAN;
    int32_t variant = args_variant(args);
    return value_from_int(split_time(cx, date->time, variant & IN_UTC).of[variant & FIELD_MASK] -
                          (variant & SHORT_YEAR ? 1900 : 0));
}

static Value date_builtin_set_time(Context *cx, Args args) {
    DateObject *date;
    double time;
    TRY(date, (DateObject *)args_this_kind(cx, args, KIND_DATE));
    CHECK(value_to_number(cx, args_get(args, 0), &time));
    date->time = calendar_clip(time);
    return value_from_number(date->time);
}

/* https://tc39.es/ecma262/#sec-date.prototype.sethours and its kin. Each takes as many fields as its length says. */
static Value date_builtin_set_fields(Context *cx, Args args) {
    DateObject *date;
    TRY(date, (DateObject *)args_this_kind(cx, args, KIND_DATE));
    int32_t variant = args_variant(args), first = variant & FIELD_MASK;
    bool was_invalid = isnan(date->time);
    DateFields fields = was_invalid ? calendar_split(0) : split_time(cx, date->time, variant & IN_UTC);
    double parts[DATE_PART_COUNT];
    for (int i = 0; i < DATE_PART_COUNT; i++) parts[i] = fields.of[i];
    for (uint32_t i = 0; i < args_callee(args)->spec->length && (i == 0 || i < args.count); i++)
        CHECK(value_to_number(cx, args_get(args, i), &parts[first + i]));
    if (was_invalid && first != DATE_YEAR) return VALUE_NAN;
    if (variant & SHORT_YEAR) parts[DATE_YEAR] = full_year(parts[DATE_YEAR]);
    double time = calendar_join(parts);
    date->time = calendar_clip(variant & IN_UTC ? time : time_zone_to_utc(default_time_zone(cx), time));
    return value_from_number(date->time);
}

/* https://tc39.es/ecma262/#sec-date.prototype.tojson */
static Value date_builtin_to_json(Context *cx, Args args) {
    Value receiver, time;
    TRY(receiver, result_from_object(value_to_object(cx, args_this(args))));
    TRY(time, value_to_primitive(cx, receiver, HINT_NUMBER));
    if (value_is_number(time) && !isfinite(value_as_number(time))) return VALUE_NULL;
    return call_method(cx, receiver, key_from_ascii(cx, "toISOString"), NO_ARGS);
}

/* https://tc39.es/ecma262/#sec-date.prototype-%symbol.toprimitive% */
static Value date_builtin_to_primitive(Context *cx, Args args) {
    Value receiver = args_this(args), hint = args_get(args, 0);
    if (!value_is_object(receiver))
        return throw_type_error(cx, "Method Date.prototype [ @@toPrimitive ] called on incompatible receiver %V",
                                receiver);
    if (value_is_string(hint)) {
        String *name;
        TRY(name, value_to_string(cx, hint));
        if (string_equals_ascii(name, "number"))
            return ordinary_to_primitive(cx, value_as_object(receiver), HINT_NUMBER);
        if (string_equals_ascii(name, "string") || string_equals_ascii(name, "default"))
            return ordinary_to_primitive(cx, value_as_object(receiver), HINT_STRING);
    }
    return throw_type_error(cx, "Invalid hint: %V", hint);
}

static const PropertySpec date_statics[] = {
    PROTOTYPE_PROPERTY(INTRINSIC_DATE_PROTOTYPE),
    METHOD("now", 0, date_builtin_now),
    METHOD("parse", 1, date_builtin_parse),
    METHOD("UTC", 7, date_builtin_utc),
};

/* clang-format off */
#define FIELD_METHODS(name, field, length)                                          \
    METHOD("get" name, 0, date_builtin_get_field, .variant = (field)),              \
    METHOD("set" name, length, date_builtin_set_fields, .variant = (field)),        \
    METHOD("getUTC" name, 0, date_builtin_get_field, .variant = (field) | IN_UTC),  \
    METHOD("setUTC" name, length, date_builtin_set_fields, .variant = (field) | IN_UTC)
/* clang-format on */

static const PropertySpec date_methods[] = {
    CONSTRUCTOR_PROPERTY(INTRINSIC_DATE),
    METHOD("toString", 0, date_builtin_to_string, .variant = PARTS_BOTH),
    METHOD("toDateString", 0, date_builtin_to_string, .variant = PARTS_DATE),
    METHOD("toTimeString", 0, date_builtin_to_string, .variant = PARTS_TIME),
    METHOD("toISOString", 0, date_builtin_to_iso_string),
    INTRINSIC_PROPERTY("toUTCString", INTRINSIC_DATE_TO_UTC_STRING, ATTR_HIDDEN),
    INTRINSIC_PROPERTY("toGMTString", INTRINSIC_DATE_TO_UTC_STRING, ATTR_HIDDEN),
    FIELD_METHODS("FullYear", DATE_YEAR, 3),
    FIELD_METHODS("Month", DATE_MONTH, 2),
    FIELD_METHODS("Date", DATE_DAY, 1),
    FIELD_METHODS("Hours", DATE_HOUR, 4),
    FIELD_METHODS("Minutes", DATE_MINUTE, 3),
    FIELD_METHODS("Seconds", DATE_SECOND, 2),
    FIELD_METHODS("Milliseconds", DATE_MILLISECOND, 1),
    METHOD("getDay", 0, date_builtin_get_field, .variant = DATE_WEEKDAY),
    METHOD("getUTCDay", 0, date_builtin_get_field, .variant = DATE_WEEKDAY | IN_UTC),
    METHOD("getYear", 0, date_builtin_get_field, .variant = DATE_YEAR | SHORT_YEAR),
    METHOD("setYear", 1, date_builtin_set_fields, .variant = DATE_YEAR | SHORT_YEAR),
    METHOD("getTime", 0, date_builtin_get_time),
    METHOD("setTime", 1, date_builtin_set_time),
    METHOD("getTimezoneOffset", 0, date_builtin_get_timezone_offset),
    METHOD("valueOf", 0, date_builtin_get_time),
    METHOD("toJSON", 1, date_builtin_to_json),
    METHOD("toLocaleString", 0, date_builtin_to_locale_string, .variant = PARTS_BOTH),
    METHOD("toLocaleDateString", 0, date_builtin_to_locale_string, .variant = PARTS_DATE),
    METHOD("toLocaleTimeString", 0, date_builtin_to_locale_string, .variant = PARTS_TIME),
    METHOD_WITH(ATTR_CONFIGURABLE, "[Symbol.toPrimitive]", 1, date_builtin_to_primitive),
};

const IntrinsicSpec date_constructor_spec = {CONSTRUCTOR("Date", 7, date_construct), PROPERTIES(date_statics)};
const IntrinsicSpec date_prototype_spec = {PROPERTIES(date_methods)};
const IntrinsicSpec date_to_utc_string_spec = {.function = NATIVE("toUTCString", 0, date_builtin_to_utc_string)};
