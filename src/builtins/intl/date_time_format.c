/* date_time_format.c: Intl.DateTimeFormat's options and methods. https://tc39.es/ecma402/#datetimeformat-objects */
#include "base/clock.h"
#include "builtins/date/calendar.h"
#include "builtins/intl/date_text.h"
#include "builtins/intl/intl.h"

#include <math.h>

static const char *const style_names[] = {"full", "long", "medium", "short", NULL}; /* by UDateFormatStyle */

/* An option that asks for one field. */
typedef struct Component {
    const char *name;
    DateParts counts_as;          /* for whether defaults are needed; 0 for neither */
    const char *letters;          /* that show it in a pattern */
    const char *const *choices;   /* NULL if it is a number of digits */
    const char *const *skeletons; /* for each choice */
} Component;

#define TEXT_WIDTHS CHOICES("narrow", "short", "long")
#define DIGIT_WIDTHS CHOICES("numeric", "2-digit")

/* clang-format off */
static const Component components[] = {
    {"weekday", PARTS_DATE, "Ece", TEXT_WIDTHS, CHOICES("EEEEE", "E", "EEEE")},
    {"era", 0, "G", TEXT_WIDTHS, CHOICES("GGGGG", "G", "GGGG")},
    {"year", PARTS_DATE, "yYurU", DIGIT_WIDTHS, CHOICES("y", "yy")},
    {"month", PARTS_DATE, "ML", CHOICES("numeric", "2-digit", "short", "long", "narrow"), CHOICES("M", "MM", "MMM", "MMMM", "MMMMM")},
    {"day", PARTS_DATE, "d", DIGIT_WIDTHS, CHOICES("d", "dd")},
    {"dayPeriod", PARTS_TIME, "Bb", TEXT_WIDTHS, CHOICES("BBBBB", "B", "BBBB")},
    {"hour", PARTS_TIME, HOUR_LETTERS, DIGIT_WIDTHS, CHOICES("j", "jj")},
    {"minute", PARTS_TIME, "m", DIGIT_WIDTHS, CHOICES("m", "mm")},
    {"second", PARTS_TIME, "s", DIGIT_WIDTHS, CHOICES("s", "ss")},
    {"fractionalSecondDigits", PARTS_TIME, "S", NULL, CHOICES("", "S", "SS", "SSS")},
    {"timeZoneName", 0, ZONE_LETTERS, CHOICES("short", "long", "shortOffset", "longOffset", "shortGeneric", "longGeneric"),
     CHOICES("z", "zzzz", "O", "OOOO", "v", "vvvv")},
};
/* clang-format on */

/* ---- Options ---- */

static void read_time_zone(Options *options, TimeZone *zone) {
    String *given = option_string(options, "timeZone");
    char id[TIME_ZONE_ID_SIZE];
    if (!given) {
        *zone = *default_time_zone(options->cx);
        return;
    }
    ZoneLookup result = string_to_ascii(given, id, sizeof id) ? time_zone_find(id, zone) : ZONE_UNKNOWN;
    if (result == ZONE_UNKNOWN) OPTIONS_FAIL(options, throw_range_error, "Invalid time zone specified: %S", given);
    if (result == ZONE_NO_MEMORY)
        OPTIONS_FAIL(options, throw_range_error, "The system has no room to read the time zone %S", given);
}

static char choose_hour_letter(const ResolvedLocale *locale, int hour12) {
    /* In CLDR, Japanese alone starts its twelve hours from 0. */
    bool is_japanese = strcmp(locale->base, "ja") == 0 || strcmp(locale->base, "ja_JP") == 0;
    int cycle = hour12 == NOT_GIVEN ? choice_find(hour_cycle_names, locale->values[KEY_HOUR_CYCLE])
                : !hour12           ? HOURS_23
                : is_japanese       ? HOURS_11
                                    : HOURS_12;
    return cycle == NOT_GIVEN ? 'j' : HOUR_LETTERS[cycle];
}

static void skeleton_append(DateRequest *request, const char *letters) {
    size_t used = strlen(request->skeleton);
    text_copy_into(request->skeleton + used, sizeof request->skeleton - used, letters);
}

/* Returns the parts of which it has asked for some field. */
static DateParts read_components(Options *options, DateRequest *request) {
    DateParts asked = 0;
    for (const Component *component = components; component < components + COUNT_OF(components); component++) {
        int choice = component->choices ? option_choice(options, component->name, component->choices, NOT_GIVEN)
                                        : option_number(options, component->name, 1, 3, NOT_GIVEN);
        if (choice == NOT_GIVEN) continue;
        skeleton_append(request, component->skeletons[choice]);
        asked |= component->counts_as;
    }
    return asked;
}

static char read_style(Options *options, const char *name) {
    int style = option_choice(options, name, style_names, NOT_GIVEN);
    return (char)(style == NOT_GIVEN ? NO_STYLE : '0' + style);
}

/* https://tc39.es/ecma402/#sec-createdatetimeformat */
static State *create(Context *cx, const Value arguments[2], DateParts required, DateParts defaults) {
    DateTimeFormat *self = STATE_NEW(cx, DateTimeFormat);
    DateRequest *shown = &self->request;
    LocaleRequest request;
    Options options = locale_request_open(cx, &request, arguments, OPTIONS_COERCED, "Intl.DateTimeFormat");
    locale_request_read(&request, &options, KEY_CALENDAR, "calendar");
    locale_request_read(&request, &options, KEY_NUMBERS, "numberingSystem");
    int hour12 = option_bool(&options, "hour12", NOT_GIVEN);
    int cycle = option_choice(&options, "hourCycle", hour_cycle_names, NOT_GIVEN);
    if (hour12 == NOT_GIVEN)
        locale_request_set(&request, KEY_HOUR_CYCLE, cycle == NOT_GIVEN ? NULL : hour_cycle_names[cycle]);
    locale_resolve(&request, &options, &self->state.locale);
    shown->hour = choose_hour_letter(&self->state.locale, hour12);
    read_time_zone(&options, &self->zone);
    DateParts asked = read_components(&options, shown);
    option_choice(&options, "formatMatcher", CHOICES("basic", "best fit"), 0);
    shown->date_style = read_style(&options, "dateStyle");
    shown->time_style = read_style(&options, "timeStyle");

    DateParts styled =
        (shown->date_style != NO_STYLE ? PARTS_DATE : 0) | (shown->time_style != NO_STYLE ? PARTS_TIME : 0);
    if (styled && shown->skeleton[0])
        OPTIONS_FAIL(&options, throw_type_error,
                     "dateStyle and timeStyle cannot be used with options for single fields");
    if (styled & ~required)
        OPTIONS_FAIL(&options, throw_type_error, "Invalid option : %s",
                     required == PARTS_DATE ? "timeStyle" : "dateStyle");
    if (!styled && !(asked & required)) {
        if (defaults & PARTS_DATE) skeleton_append(shown, "yMd");
        if (defaults & PARTS_TIME) skeleton_append(shown, "jms");
    }
    return options.has_failed ? NULL : &self->state;
}

static State *date_time_format_make(Context *cx, const Value arguments[2]) {
    return create(cx, arguments, PARTS_BOTH, PARTS_DATE);
}
static State *make_for_both(Context *cx, const Value arguments[2]) {
    return create(cx, arguments, PARTS_BOTH, PARTS_BOTH);
}
static State *make_for_date(Context *cx, const Value arguments[2]) {
    return create(cx, arguments, PARTS_DATE, PARTS_DATE);
}
static State *make_for_time(Context *cx, const Value arguments[2]) {
    return create(cx, arguments, PARTS_TIME, PARTS_TIME);
}

/* The choice that a field of the pattern amounts to. Up to three letters of a text are all short. */
static const char *choice_for_field(const Component *component, PatternField field) {
    bool has_two_widths = !component->choices[2];
    if (has_two_widths) return component->choices[field.count == 2];
    const char *choice = "short";
    for (size_t i = 0; component->skeletons[i]; i++) {
        const char *skeleton = component->skeletons[i];
        bool is_same_kind = !strchr(ZONE_LETTERS, field.letter) || skeleton[0] == field.letter;
        if (is_same_kind && strlen(skeleton) == (size_t)field.count) choice = component->choices[i];
    }
    return choice;
}

static void put_components(Context *cx, Object *o, const DateTimeFormat *self, const UChar *pattern) {
    for (const Component *component = components; component < components + COUNT_OF(components); component++) {
        PatternField field = pattern_find(pattern, component->letters);
        bool is_unasked_period = component->letters[0] == 'B' && !strchr(self->request.skeleton, 'B');
        if (!field.letter || is_unasked_period) continue;
        if (component->choices)
            put_text(cx, o, component->name, choice_for_field(component, field));
        else
            put_int(cx, o, component->name, field.count);
    }
}

static Value date_time_format_resolved_options(Context *cx, Args args) {
    DateTimeFormat *self;
    const DateFormatter *formatter;
    char calendar[KEYWORD_VALUE_SIZE];
    TRY(self, (DateTimeFormat *)service_unwrap(cx, args, &date_time_format_service));
    TRY(formatter, date_formatter_of(cx, self));
    Object *o = resolved_options_new(cx, &self->state);
    put_text(cx, o, "calendar", locale_calendar(&self->state.locale, calendar));
    put_numbering_system(cx, o, &self->state);
    put_value(cx, o, "timeZone",
              self->zone.id[0] ? value_from_string(string_from_ascii(cx, self->zone.id)) : VALUE_UNDEFINED);
    char hour = pattern_find(formatter->pattern, HOUR_LETTERS).letter;
    if (hour) {
        HourCycle cycle = strchr(HOUR_LETTERS, hour) - HOUR_LETTERS;
        put_text(cx, o, "hourCycle", hour_cycle_names[cycle]);
        put_value(cx, o, "hour12", value_from_bool(cycle <= HOURS_12));
    }
    const DateRequest *request = &self->request;
    if (request->skeleton[0]) put_components(cx, o, self, formatter->pattern);
    if (request->date_style != NO_STYLE) put_text(cx, o, "dateStyle", style_names[request->date_style - '0']);
    if (request->time_style != NO_STYLE) put_text(cx, o, "timeStyle", style_names[request->time_style - '0']);
    return value_from_object(o);
}

/* ---- Formatting ---- */

static bool clip_time(Context *cx, double number, int64_t *time) {
    number = calendar_clip(number);
    if (isnan(number)) return FAIL(false, throw_range_error(cx, "Invalid time value"));
    *time = (int64_t)number;
    return true;
}

static Value format_value(Context *cx, State *state, Value date, Output output) {
    int64_t time;
    double number;
    if (value_is_undefined(date))
        time = (int64_t)(clock_wall() / NS_PER_MS);
    else if (!value_to_number(cx, date, &number) || !clip_time(cx, number, &time))
        return VALUE_EXCEPTION;
    return date_text(cx, (DateTimeFormat *)state, time, output);
}

Value intl_format_date(Context *cx, int64_t time, DateParts parts, Args args) {
    Recent kind = parts == PARTS_BOTH ? RECENT_DATE_TIME : parts == PARTS_DATE ? RECENT_DATE : RECENT_TIME;
    State *state;
    TRY(state, state_for_call(cx, kind,
                              parts == PARTS_BOTH   ? make_for_both
                              : parts == PARTS_DATE ? make_for_date
                                                    : make_for_time,
                              args, 0));
    return date_text(cx, (DateTimeFormat *)state, time, AS_TEXT);
}

static Value bound_format(Context *cx, Args args) {
    return format_value(cx, bound_state(args), args_get(args, 0), AS_TEXT);
}

static Value date_time_format_get_format(Context *cx, Args args) {
    static const NativeSpec spec = {.call = bound_format, .name = "", .length = 1};
    return service_bound_function(cx, args, &date_time_format_service, &spec);
}

static Value date_time_format_to_parts(Context *cx, Args args) {
    State *state;
    TRY(state, service_this(cx, args, &date_time_format_service));
    return format_value(cx, state, args_get(args, 0), AS_PARTS);
}

static Value date_time_format_range(Context *cx, Args args) {
    State *state;
    double numbers[2];
    int64_t times[2];
    TRY(state, service_this(cx, args, &date_time_format_service));
    if (value_is_undefined(args_get(args, 0)) || value_is_undefined(args_get(args, 1)))
        return throw_type_error(cx, "A range needs a start and an end");
    for (uint32_t i = 0; i < 2; i++) CHECK(value_to_number(cx, args_get(args, i), &numbers[i]));
    for (uint32_t i = 0; i < 2; i++) CHECK(clip_time(cx, numbers[i], &times[i]));
    return date_range_text(cx, (DateTimeFormat *)state, times, args_variant(args));
}

/* clang-format off */
DEFINE_SERVICE(date_time_format_service, "DateTimeFormat", 0, (date_time_format_make, .is_callable = true, .has_legacy_mode = true),
    METHOD("resolvedOptions", 0, date_time_format_resolved_options),
    METHOD("formatToParts", 1, date_time_format_to_parts),
    GETTER("format", date_time_format_get_format),
    METHOD("formatRange", 2, date_time_format_range, .variant = AS_TEXT),
    METHOD("formatRangeToParts", 2, date_time_format_range, .variant = AS_PARTS));
/* clang-format on */
