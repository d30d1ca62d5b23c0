/* number_format.c: Intl.NumberFormat. https://tc39.es/ecma402/#numberformat-objects */
#include "builtins/intl/intl.h"
#include "builtins/intl/numbers.h"

#include <unicode/ucurr.h>
#include <unicode/ustring.h>

typedef enum { STYLE_DECIMAL, STYLE_PERCENT, STYLE_CURRENCY, STYLE_UNIT } NumberStyle;
typedef enum { GROUPING_MIN2, GROUPING_AUTO, GROUPING_ALWAYS, GROUPING_OFF } UseGrouping;

/* Each list of words gives the skeleton for the names before it. */
static const char *const style_names[] = {"decimal", "percent", "currency", "unit", NULL};
static const char *const currency_sign_names[] = {"standard", "accounting", NULL};
static const char *const currency_display_names[] = {"symbol", "code", "narrowSymbol", "name", NULL};
static const char *const currency_display_words[] = {"unit-width-short", "unit-width-iso-code", "unit-width-narrow",
                                                     "unit-width-full-name"};
static const char *const unit_display_words[] = {"unit-width-full-name", "unit-width-short", "unit-width-narrow"};
static const char *const grouping_names[] = {"min2", "auto", "always", "true", "false", NULL};
static const char *const grouping_words[] = {"group-min2", "group-auto", "group-on-aligned", "group-off"};
static const char *const sign_names[] = {"auto", "never", "always", "exceptZero", "negative", NULL};
static const char *const sign_words[] = {"sign-auto", "sign-never", "sign-always", "sign-except-zero", "sign-negative"};
static const char *const accounting_sign_words[] = {"sign-accounting", "sign-never", "sign-accounting-always",
                                                    "sign-accounting-except-zero", "sign-accounting-negative"};

/* clang-format off */
const char *const sanctioned_units[] = {
    "acre", "bit", "byte", "celsius", "centimeter", "day", "degree", "fahrenheit", "fluid-ounce", "foot", "gallon",
    "gigabit", "gigabyte", "gram", "hectare", "hour", "inch", "kilobit", "kilobyte", "kilogram", "kilometer", "liter",
    "megabit", "megabyte", "meter", "microsecond", "mile", "mile-scandinavian", "milliliter", "millimeter",
    "millisecond", "minute", "month", "nanosecond", "ounce", "percent", "petabyte", "pound", "second", "stone",
    "terabit", "terabyte", "week", "yard", "year", NULL};
/* clang-format on */

enum { HANDLE_SINGLE, HANDLE_RANGE };

typedef struct NumberFormat {
    State state;
    NumberStyle style;
    char currency[4], unit[48];
    int currency_display, sign_display; /* among their names */
    bool is_accounting;
    Width unit_display;
    UseGrouping grouping;
    Digits digits;
} NumberFormat;

/* ---- Options ---- */

static bool is_well_formed_unit(const char *unit) {
    const char *per = strstr(unit, "-per-");
    if (!per) return choice_find(sanctioned_units, unit) != NOT_GIVEN;
    char numerator[sizeof((NumberFormat *)0)->unit];
    text_copy_into(numerator, (size_t)(per - unit) + 1, unit);
    return choice_find(sanctioned_units, numerator) != NOT_GIVEN &&
           choice_find(sanctioned_units, per + strlen("-per-")) != NOT_GIVEN;
}

/* https://tc39.es/ecma402/#sec-setnumberformatunitoptions */
static void read_unit_options(Options *options, NumberFormat *self) {
    self->style = option_choice(options, "style", style_names, STYLE_DECIMAL);
    String *currency = option_string(options, "currency");
    if (!currency && self->style == STYLE_CURRENCY)
        OPTIONS_FAIL(options, throw_type_error, "Currency code is required with currency style.");
    if (currency && !string_to_currency(currency, self->currency))
        OPTIONS_FAIL(options, throw_range_error, "Invalid currency code : %S", currency);
    self->currency_display = option_choice(options, "currencyDisplay", currency_display_names, 0);
    self->is_accounting =
        option_choice(options, "currencySign", currency_sign_names, false) && self->style == STYLE_CURRENCY;
    String *unit = option_string(options, "unit");
    if (!unit && self->style == STYLE_UNIT)
        OPTIONS_FAIL(options, throw_type_error, "Unit is required with unit style.");
    if (unit && !(string_to_ascii(unit, self->unit, sizeof self->unit) && is_well_formed_unit(self->unit)))
        OPTIONS_FAIL(options, throw_range_error, "Invalid unit argument for Intl.NumberFormat() '%S'", unit);
    self->unit_display = option_choice(options, "unitDisplay", width_names, WIDTH_SHORT);
}

static UseGrouping read_grouping(Options *options, UseGrouping fallback) {
    Value value = option_value(options, "useGrouping");
    if (value_is(value, VALUE_TRUE)) return GROUPING_ALWAYS;
    if (!value_is_undefined(value) && !value_is_truthy(value)) return GROUPING_OFF;
    int choice = option_choice_of(options, value, "useGrouping", grouping_names, (int)fallback);
    return choice <= GROUPING_ALWAYS ? (UseGrouping)choice : fallback; /* the strings "true" and "false" mean nothing */
}

static int currency_digits(const char *currency) {
    UChar code[4];
    UErrorCode error = U_ZERO_ERROR;
    int digits = ucurr_getDefaultFractionDigits(u_uastrcpy(code, currency), &error);
    return U_SUCCESS(error) ? digits : 2;
}

static State *number_format_make(Context *cx, const Value arguments[2]) {
    NumberFormat *self = STATE_NEW(cx, NumberFormat);
    LocaleRequest request;
    Options options = locale_request_open(cx, &request, arguments, OPTIONS_COERCED, "Intl.NumberFormat");
    locale_request_read(&request, &options, KEY_NUMBERS, "numberingSystem");
    locale_resolve(&request, &options, &self->state.locale);
    read_unit_options(&options, self);
    digits_read_notation(&options, &self->digits);
    bool is_money = self->style == STYLE_CURRENCY && self->digits.notation == NOTATION_STANDARD && !options.has_failed;
    int least_fraction = is_money ? currency_digits(self->currency) : 0;
    digits_read(&options, &self->digits, least_fraction, is_money || self->style == STYLE_PERCENT ? least_fraction : 3);
    digits_read_compact_display(&options, &self->digits);
    self->grouping = read_grouping(&options, self->digits.notation == NOTATION_COMPACT ? GROUPING_MIN2 : GROUPING_AUTO);
    self->sign_display = option_choice(&options, "signDisplay", sign_names, 0);
    return options.has_failed ? NULL : &self->state;
}

static Value number_format_resolved_options(Context *cx, Args args) {
    const NumberFormat *self;
    TRY(self, (NumberFormat *)service_unwrap(cx, args, &number_format_service));
    Object *o = resolved_options_new(cx, &self->state);
    put_numbering_system(cx, o, &self->state);
    put_text(cx, o, "style", style_names[self->style]);
    if (self->style == STYLE_CURRENCY) {
        put_text(cx, o, "currency", self->currency);
        put_text(cx, o, "currencyDisplay", currency_display_names[self->currency_display]);
        put_text(cx, o, "currencySign", currency_sign_names[self->is_accounting]);
    } else if (self->style == STYLE_UNIT) {
        put_text(cx, o, "unit", self->unit);
        put_text(cx, o, "unitDisplay", width_names[self->unit_display]);
    }
    digits_put_counts(cx, o, &self->digits);
    if (self->grouping == GROUPING_OFF)
        put_value(cx, o, "useGrouping", VALUE_FALSE);
    else
        put_text(cx, o, "useGrouping", grouping_names[self->grouping]);
    digits_put_notation(cx, o, &self->digits);
    put_text(cx, o, "signDisplay", sign_names[self->sign_display]);
    digits_put_rounding(cx, o, &self->digits);
    return value_from_object(o);
}

/* ---- Formatting ---- */

static NOINLINE void *open_handle(Context *cx, NumberFormat *self, unsigned place) {
    Skeleton skeleton = {0};
    if (self->style == STYLE_PERCENT) {
        skeleton_add(&skeleton, "percent scale/100");
    } else if (self->style == STYLE_CURRENCY) {
        skeleton_add(&skeleton, "currency/");
        skeleton_extend(&skeleton, self->currency);
        skeleton_add(&skeleton, currency_display_words[self->currency_display]);
    } else if (self->style == STYLE_UNIT) {
        skeleton_add(&skeleton, "unit/");
        skeleton_extend(&skeleton, self->unit);
        skeleton_add(&skeleton, unit_display_words[self->unit_display]);
    }
    digits_add_to_skeleton(&self->digits, &skeleton);
    skeleton_add(&skeleton, grouping_words[self->grouping]);
    skeleton_add(&skeleton, (self->is_accounting ? accounting_sign_words : sign_words)[self->sign_display]);
    return state_open(cx, &self->state, place,
                      place == HANDLE_RANGE ? &number_range_formatter_type : &number_formatter_type, skeleton.text);
}

static void *get_handle(Context *cx, NumberFormat *self, unsigned place) {
    void *handle = state_handle(&self->state, place);
    return handle ? handle : open_handle(cx, self, place);
}

static Value format_to_string(Context *cx, NumberFormat *self, Value v) {
    Numeric value;
    const UNumberFormatter *formatter;
    CHECK(value_to_intl_numeric(cx, v, &value));
    TRY(formatter, get_handle(cx, self, HANDLE_SINGLE));
    UErrorCode error = U_ZERO_ERROR;
    UFormattedNumber *result = numeric_format(formatter, value, &error);
    const UFormattedValue *formatted = unumf_resultAsValue(result, &error);
    Value text = icu_check(cx, error) ? formatted_to_string(cx, formatted) : VALUE_EXCEPTION;
    unumf_closeResult(result);
    return text;
}

Value intl_format_number(Context *cx, Value number, Args args) {
    State *state;
    TRY(state, state_for_call(cx, RECENT_NUMBER, number_format_make, args, 0));
    return format_to_string(cx, (NumberFormat *)state, number);
}

static Value bound_format(Context *cx, Args args) {
    return format_to_string(cx, (NumberFormat *)bound_state(args), args_get(args, 0));
}

static Value number_format_get_format(Context *cx, Args args) {
    static const NativeSpec spec = {.call = bound_format, .name = "", .length = 1};
    return service_bound_function(cx, args, &number_format_service, &spec);
}

static Value number_format_to_parts(Context *cx, Args args) {
    NumberFormat *self;
    TRY(self, (NumberFormat *)service_this(cx, args, &number_format_service));
    NumberSubject subject = {.percent_is_unit = self->style == STYLE_UNIT};
    const UNumberFormatter *formatter;
    Parts parts;
    CHECK(value_to_intl_numeric(cx, args_get(args, 0), &subject.ends[0]));
    TRY(formatter, get_handle(cx, self, HANDLE_SINGLE));
    CHECK(numeric_to_parts(cx, formatter, &subject, &parts));
    return parts_to_output(cx, &parts, AS_PARTS, false);
}

static Value number_format_range(Context *cx, Args args) {
    NumberFormat *self;
    TRY(self, (NumberFormat *)service_this(cx, args, &number_format_service));
    NumberSubject subject = {.percent_is_unit = self->style == STYLE_UNIT};
    const UNumberRangeFormatter *formatter;
    CHECK(args_to_numeric_range(cx, args, subject.ends));
    TRY(formatter, get_handle(cx, self, HANDLE_RANGE));
    UErrorCode error = U_ZERO_ERROR;
    UFormattedNumberRange *result = numeric_format_range(formatter, subject.ends, &error);
    const UFormattedValue *formatted = unumrf_resultAsValue(result, &error);
    Parts parts;
    bool is_done = icu_check(cx, error) && parts_from_formatted(cx, &parts, formatted, number_field_name, &subject);
    unumrf_closeResult(result);
    return is_done ? parts_to_output(cx, &parts, args_variant(args), true) : VALUE_EXCEPTION;
}

/* clang-format off */
DEFINE_SERVICE(number_format_service, "NumberFormat", 0, (number_format_make, .is_callable = true, .has_legacy_mode = true),
    METHOD("resolvedOptions", 0, number_format_resolved_options),
    METHOD("formatToParts", 1, number_format_to_parts),
    GETTER("format", number_format_get_format),
    METHOD("formatRange", 2, number_format_range, .variant = AS_TEXT),
    METHOD("formatRangeToParts", 2, number_format_range, .variant = AS_PARTS));
/* clang-format on */
