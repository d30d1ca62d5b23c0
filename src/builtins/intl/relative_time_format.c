/* relative_time_format.c: Intl.RelativeTimeFormat. https://tc39.es/ecma402/#relativetimeformat-objects */
#include "builtins/intl/numbers.h"

#include <math.h>
#include <unicode/ureldatefmt.h>

static const char *const numeric_names[] = {"always", "auto", NULL};
/* By URelativeDateTimeUnit. */
static const char *const unit_names[] = {"year", "quarter", "month", "week", "day", "hour", "minute", "second", NULL};

typedef struct RelativeTimeFormat {
    State state;
    Width width;
    bool prefers_words; /* such as "yesterday" */
} RelativeTimeFormat;

static State *relative_time_make(Context *cx, const Value arguments[2]) {
    RelativeTimeFormat *self = STATE_NEW(cx, RelativeTimeFormat);
    LocaleRequest request;
    Options options = locale_request_open(cx, &request, arguments, OPTIONS_COERCED, "Intl.RelativeTimeFormat");
    locale_request_read(&request, &options, KEY_NUMBERS, "numberingSystem");
    locale_resolve(&request, &options, &self->state.locale);
    self->width = option_choice(&options, "style", width_names, WIDTH_LONG);
    self->prefers_words = option_choice(&options, "numeric", numeric_names, false);
    return options.has_failed ? NULL : &self->state;
}

static void *open_formatter(UNUSED Context *cx, const char *icu_locale, const char *width, UErrorCode *error) {
    static const UDateRelativeDateTimeFormatterStyle styles[] = {UDAT_STYLE_LONG, UDAT_STYLE_SHORT, UDAT_STYLE_NARROW};
    UNumberFormat *numbers = unum_open(UNUM_DECIMAL, NULL, 0, icu_locale, NULL, error);
    if (U_FAILURE(*error)) return FAIL(NULL, unum_close(numbers));
    /* As Intl.NumberFormat would write them. */
    unum_setAttribute(numbers, UNUM_MINIMUM_GROUPING_DIGITS, UNUM_MINIMUM_GROUPING_DIGITS_AUTO);
    unum_setAttribute(numbers, UNUM_ROUNDING_MODE, UNUM_ROUND_HALFUP);
    return ureldatefmt_open(icu_locale, numbers, styles[choice_find(width_names, width)], UDISPCTX_CAPITALIZATION_NONE,
                            error);
}

static void close_formatter(void *handle) { ureldatefmt_close(handle); }

/* Singular or plural; NOT_GIVEN if it is neither. */
static int find_unit(const String *name) {
    char text[16];
    if (!string_to_ascii(name, text, sizeof text) || !text[0]) return NOT_GIVEN;
    if (text[strlen(text) - 1] == 's') text[strlen(text) - 1] = '\0';
    return choice_find(unit_names, text);
}

static Value list_parts(Context *cx, const UFormattedValue *formatted, const char *unit) {
    Parts parts;
    CHECK(parts_from_formatted(cx, &parts, formatted, number_field_name, &(NumberSubject){0}));
    Array *list = array_new(cx, 4);
    for (Part part = {0}; parts_next(&parts, &part);) {
        Object *added;
        TRY(added, part_add(cx, list, part.type, chars_slice(parts.text, part.start, part.end)));
        if (parts.types[part.start]) put_text(cx, added, "unit", unit);
    }
    return value_from_array(list);
}

static Value relative_time_format(Context *cx, Args args) {
    static const HandleType formatter_type = {open_formatter, close_formatter, .size = 8 * KIB};
    RelativeTimeFormat *self;
    double amount;
    String *unit_name;
    TRY(self, (RelativeTimeFormat *)service_this(cx, args, &relative_time_format_service));
    CHECK(value_to_number(cx, args_get(args, 0), &amount));
    TRY(unit_name, value_to_string(cx, args_get(args, 1)));
    if (!isfinite(amount))
        return throw_range_error(cx, "Value need to be finite number for Intl.RelativeTimeFormat.prototype.format()");
    int unit = find_unit(unit_name);
    if (unit == NOT_GIVEN) return throw_range_error(cx, "Invalid unit argument for format() '%S'", unit_name);
    const URelativeDateTimeFormatter *formatter = state_handle(&self->state, 0);
    if (!formatter) TRY(formatter, state_open(cx, &self->state, 0, &formatter_type, width_names[self->width]));

    UErrorCode error = U_ZERO_ERROR;
    UFormattedRelativeDateTime *result = ureldatefmt_openResult(&error);
    bool may_be_word = self->prefers_words && amount == trunc(amount); /* ICU would call 0.001 days "today" */
    (may_be_word ? ureldatefmt_formatToResult : ureldatefmt_formatNumericToResult)(formatter, amount, unit, result,
                                                                                   &error);
    const UFormattedValue *formatted = ureldatefmt_resultAsValue(result, &error);
    Value output = !icu_check(cx, error)           ? VALUE_EXCEPTION
                   : args_variant(args) == AS_TEXT ? formatted_to_string(cx, formatted)
                                                   : list_parts(cx, formatted, unit_names[unit]);
    ureldatefmt_closeResult(result);
    return output;
}

static Value relative_time_resolved_options(Context *cx, Args args) {
    const RelativeTimeFormat *self;
    TRY(self, (RelativeTimeFormat *)service_this(cx, args, &relative_time_format_service));
    Object *o = resolved_options_new(cx, &self->state);
    put_text(cx, o, "style", width_names[self->width]);
    put_text(cx, o, "numeric", numeric_names[self->prefers_words]);
    put_numbering_system(cx, o, &self->state);
    return value_from_object(o);
}

/* clang-format off */
DEFINE_SERVICE(relative_time_format_service, "RelativeTimeFormat", 0, (.make = relative_time_make),
    METHOD("resolvedOptions", 0, relative_time_resolved_options),
    METHOD("format", 2, relative_time_format, .variant = AS_TEXT),
    METHOD("formatToParts", 2, relative_time_format, .variant = AS_PARTS));
/* clang-format on */
