/* duration_format.c: Intl.DurationFormat. https://tc39.es/ecma402/#durationformat-objects
 *
 * A duration is written as a list of items. Each is one amount with its unit, or the clock: hours, minutes and seconds
 * as bare numbers with separators between them. */
#include "builtins/intl/list_format.h"
#include "builtins/intl/numbers.h"

#include <math.h>
#include <unicode/ures.h>

typedef enum {
    YEARS,
    MONTHS,
    WEEKS,
    DAYS,
    HOURS,
    MINUTES,
    SECONDS,
    MILLISECONDS,
    MICROSECONDS,
    NANOSECONDS,
    UNIT_COUNT
} DurationUnit;

/* clang-format off */
#define UNIT(name, nanoseconds) {name, name "s", name "sDisplay", nanoseconds}
static const struct {
    const char *singular, *plural, *display_option;
    int64_t nanoseconds; /* 0 for those of the calendar */
} units[UNIT_COUNT] = {
    UNIT("year", 0), UNIT("month", 0), UNIT("week", 0), UNIT("day", 86400000000000), UNIT("hour", 3600000000000),
    UNIT("minute", 60000000000), UNIT("second", 1000000000), UNIT("millisecond", 1000000), UNIT("microsecond", 1000),
    UNIT("nanosecond", 1)};
/* clang-format on */

/* The first three are the Widths. A fractional unit is shown as decimals of the one before it. */
typedef enum { UNIT_LONG, UNIT_SHORT, UNIT_NARROW, UNIT_NUMERIC, UNIT_TWO_DIGIT, UNIT_FRACTIONAL } UnitStyle;
static const char *const unit_style_names[] = {"long", "short", "narrow", "numeric", "2-digit", NULL};
static const char *const base_style_names[] = {"long", "short", "narrow", "digital",
                                               NULL}; /* the last is UNIT_NUMERIC */
static const char *const display_names[] = {"auto", "always", NULL};

typedef struct DurationFormat {
    State state;
    UnitStyle base_style, styles[UNIT_COUNT];
    bool shows_zero[UNIT_COUNT];
    int fractional_digits; /* or NOT_GIVEN */
    UChar separator;
} DurationFormat;

static bool is_on_clock(UnitStyle style) { return style == UNIT_NUMERIC || style == UNIT_TWO_DIGIT; }

/* ---- Options ---- */

/* From the locale's pattern, such as "h:mm:ss". */
static UChar find_separator(const char *icu_locale) {
    UErrorCode error = U_ZERO_ERROR;
    UResourceBundle *bundle = ures_open("ICUDATA-unit", icu_locale, &error);
    int32_t length = 0, at = 0;
    const UChar *pattern =
        ures_getStringByKey(ures_getByKey(bundle, "durationUnits", bundle, &error), "hms", &length, &error);
    while (U_SUCCESS(error) && at < length && (pattern[at] | 0x20) == 'h') at++;
    UChar separator = U_SUCCESS(error) && at < length ? pattern[at] : ':';
    ures_close(bundle);
    return separator;
}

/* https://tc39.es/ecma402/#sec-getdurationunitoptions */
static void read_unit(Options *options, DurationFormat *self, DurationUnit unit) {
    const char *choices[COUNT_OF(unit_style_names)] = {0};
    size_t choice_count = unit < HOURS ? UNIT_NUMERIC : unit <= SECONDS ? UNIT_FRACTIONAL : UNIT_TWO_DIGIT;
    memcpy(choices, unit_style_names, choice_count * sizeof *choices);
    UnitStyle previous = unit > HOURS ? self->styles[unit - 1] : UNIT_LONG;
    int style = option_choice(options, units[unit].plural, choices, NOT_GIVEN);
    bool shows_zero = true;
    if (style == NOT_GIVEN) {
        bool is_numeric = unit >= HOURS && (self->base_style == UNIT_NUMERIC || previous >= UNIT_NUMERIC);
        style = is_numeric ? UNIT_NUMERIC : self->base_style == UNIT_NUMERIC ? UNIT_SHORT : (int)self->base_style;
        shows_zero = is_numeric;
    }
    if (style == UNIT_NUMERIC && unit > SECONDS) style = UNIT_FRACTIONAL;
    self->shows_zero[unit] =
        option_choice(options, units[unit].display_option, display_names, shows_zero && style != UNIT_FRACTIONAL);
    bool is_allowed = style == UNIT_FRACTIONAL
                          ? !self->shows_zero[unit]
                          : previous < UNIT_NUMERIC || (previous != UNIT_FRACTIONAL && is_on_clock(style));
    if (!is_allowed)
        OPTIONS_FAIL(options, throw_range_error, "The style of %s does not go with the other options",
                     units[unit].plural);
    self->styles[unit] = is_on_clock(previous) && unit <= SECONDS ? UNIT_TWO_DIGIT : (UnitStyle)style;
}

static State *duration_format_make(Context *cx, const Value arguments[2]) {
    DurationFormat *self = STATE_NEW(cx, DurationFormat);
    LocaleRequest request;
    Options options = locale_request_open(cx, &request, arguments, OPTIONS_STRICT, "Intl.DurationFormat");
    locale_request_read(&request, &options, KEY_NUMBERS, "numberingSystem");
    locale_resolve(&request, &options, &self->state.locale);
    self->base_style = option_choice(&options, "style", base_style_names, UNIT_SHORT);
    for (DurationUnit unit = 0; unit < UNIT_COUNT; unit++) read_unit(&options, self, unit);
    self->fractional_digits = option_number(&options, "fractionalDigits", 0, 9, NOT_GIVEN);
    if (options.has_failed) return NULL;
    if (is_on_clock(self->styles[MINUTES])) self->separator = find_separator(self->state.locale.base);
    return &self->state;
}

static Value duration_format_resolved_options(Context *cx, Args args) {
    const DurationFormat *self;
    TRY(self, (DurationFormat *)service_this(cx, args, &duration_format_service));
    Object *o = resolved_options_new(cx, &self->state);
    put_numbering_system(cx, o, &self->state);
    put_text(cx, o, "style", base_style_names[self->base_style]);
    for (DurationUnit unit = 0; unit < UNIT_COUNT; unit++) {
        UnitStyle style = self->styles[unit];
        put_text(cx, o, units[unit].plural, unit_style_names[style == UNIT_FRACTIONAL ? UNIT_NUMERIC : style]);
        put_text(cx, o, units[unit].display_option, display_names[self->shows_zero[unit]]);
    }
    if (self->fractional_digits != NOT_GIVEN) put_int(cx, o, "fractionalDigits", self->fractional_digits);
    return value_from_object(o);
}

/* ---- Durations ---- */

/* A valid duration has fewer than 2^53 seconds, which is 83 bits of nanoseconds. */
typedef unsigned __int128 Magnitude;

typedef struct Duration {
    Magnitude amounts[UNIT_COUNT];
    bool is_negative;
} Duration;

/* https://tc39.es/ecma402/#sec-isvalidduration */
static bool duration_from_numbers(const double numbers[UNIT_COUNT], Duration *out) {
    bool is_positive = false;
    Magnitude total = 0;
    out->is_negative = false;
    for (DurationUnit unit = 0; unit < UNIT_COUNT; unit++) {
        double size = fabs(numbers[unit]);
        if (unit < DAYS ? size >= 0x1p32 : size * (double)units[unit].nanoseconds >= 0x1p90) return false;
        is_positive |= numbers[unit] > 0;
        out->is_negative |= numbers[unit] < 0;
        out->amounts[unit] = (Magnitude)size;
        total += out->amounts[unit] * (Magnitude)units[unit].nanoseconds;
    }
    return !(is_positive && out->is_negative) && total < (Magnitude)units[SECONDS].nanoseconds << 53;
}

/* https://tc39.es/ecma402/#sec-todurationrecord */
static bool value_to_duration(Context *cx, Value v, Duration *out) {
    static const DurationUnit alphabetical[] = {DAYS,   HOURS,       MICROSECONDS, MILLISECONDS, MINUTES,
                                                MONTHS, NANOSECONDS, SECONDS,      WEEKS,        YEARS};
    if (value_is_string(v)) return FAIL(false, throw_range_error(cx, "A duration must be an object, not a string"));
    if (!value_is_object(v)) return FAIL(false, throw_type_error(cx, "A duration must be an object"));
    double numbers[UNIT_COUNT] = {0};
    bool has_any = false;
    for (size_t i = 0; i < UNIT_COUNT; i++) {
        const char *name = units[alphabetical[i]].plural;
        double *number = &numbers[alphabetical[i]];
        Value amount;
        TRY_OR(false, amount, object_get(cx, value_as_object(v), key_from_ascii(cx, name)));
        if (value_is_undefined(amount)) continue;
        has_any = true;
        CHECK_OR(false, value_to_number(cx, amount, number));
        if (!isfinite(*number) || *number != trunc(*number))
            return FAIL(false, throw_range_error(cx, "The %s of a duration must be an integer", name));
    }
    if (!has_any) return FAIL(false, throw_type_error(cx, "A duration must have at least one unit"));
    return duration_from_numbers(numbers, out) ||
           FAIL(false, throw_range_error(cx, "The duration is too large, or has mixed signs"));
}

/* ---- Formatting ---- */

typedef struct Piece {
    DurationUnit unit;
    bool follows_separator; /* and so continues an item */
    Parts parts;
} Piece;

enum { DECIMAL_SIZE = 48 };

/* Takes into `amount` the fractional units that follow `unit`. Returns how many decimals that gives it. */
static int add_fraction(const DurationFormat *self, const Duration *duration, DurationUnit unit, Magnitude *amount) {
    int decimals = 0;
    for (unit++; unit < UNIT_COUNT && self->styles[unit] == UNIT_FRACTIONAL; unit++, decimals += 3)
        *amount = *amount * 1000 + duration->amounts[unit];
    return decimals;
}

static Numeric numeric_from_amount(Magnitude amount, int decimals, bool is_negative, char text[DECIMAL_SIZE]) {
    char *start = text + DECIMAL_SIZE - sizeof "e-0";
    memcpy(start, (char[]){'e', '-', (char)('0' + decimals), '\0'}, sizeof "e-0");
    do *--start = (char)('0' + amount % 10);
    while ((amount /= 10) != 0);
    if (is_negative) *--start = '-';
    return (Numeric){is_negative ? -1 : 1, start};
}

static bool format_piece(Context *cx, const DurationFormat *self, Numeric amount, bool has_fraction, Piece *piece) {
    static const char *const width_words[] = {" unit-width-full-name", " unit-width-short", " unit-width-narrow"};
    UnitStyle style = self->styles[piece->unit];
    Skeleton skeleton = {0};
    skeleton_add(&skeleton, "rounding-mode-down .");
    bool is_fixed = self->fractional_digits != NOT_GIVEN;
    if (has_fraction) skeleton_repeat(&skeleton, is_fixed ? '0' : '#', is_fixed ? self->fractional_digits : 9);
    if (is_on_clock(style)) {
        skeleton_add(&skeleton, style == UNIT_TWO_DIGIT ? "group-off integer-width/*00" : "group-off");
    } else {
        skeleton_add(&skeleton, "unit/");
        skeleton_extend(&skeleton, units[piece->unit].singular);
        skeleton_extend(&skeleton, width_words[style]);
    }
    char icu_locale[ICU_LOCALE_SIZE];
    locale_for_icu(&self->state.locale, icu_locale);
    const Resource *formatter;
    TRY_OR(false, formatter, handle_get(cx, &number_formatter_type, icu_locale, skeleton.text));
    return numeric_to_parts(cx, formatter->data, &(NumberSubject){.ends = {amount}}, &piece->parts);
}

static bool is_shown(const DurationFormat *self, const Duration *duration, DurationUnit unit) {
    Magnitude amount = duration->amounts[unit];
    add_fraction(self, duration, unit, &amount);
    return amount != 0 || self->shows_zero[unit];
}

/* https://tc39.es/ecma402/#sec-partitiondurationformatpattern */
static bool format_pieces(Context *cx, const DurationFormat *self, const Duration *duration, Piece pieces[UNIT_COUNT],
                          uint32_t *count) {
    bool has_clock = false;
    *count = 0;
    for (DurationUnit unit = 0; unit < UNIT_COUNT && self->styles[unit] != UNIT_FRACTIONAL; unit++) {
        bool fills_gap = unit == MINUTES && has_clock && is_shown(self, duration, SECONDS);
        if (!is_shown(self, duration, unit) && !fills_gap) continue;
        char text[DECIMAL_SIZE];
        Magnitude amount = duration->amounts[unit];
        int decimals = add_fraction(self, duration, unit, &amount);
        Numeric numeric = numeric_from_amount(amount, decimals, duration->is_negative && *count == 0, text);
        Piece *piece = &pieces[(*count)++];
        *piece = (Piece){unit, .follows_separator = has_clock};
        CHECK_OR(false, format_piece(cx, self, numeric, decimals != 0, piece));
        has_clock |= is_on_clock(self->styles[unit]);
    }
    return true;
}

static Array *join_items(Context *cx, const DurationFormat *self, const Piece *pieces, uint32_t count) {
    Array *items = array_new(cx, UNIT_COUNT);
    for (uint32_t i = 0; i < count;) {
        StringBuilder builder = {.cx = cx};
        do {
            if (pieces[i].follows_separator) builder_append_unit(&builder, self->separator);
            builder_append_chars(&builder, pieces[i].parts.text);
        } while (++i < count && pieces[i].follows_separator);
        String *item;
        TRY_OR(NULL, item, builder_finish(&builder));
        CHECK_OR(NULL, array_push(cx, items, value_from_string(item)));
    }
    return items;
}

static Value list_parts(Context *cx, const DurationFormat *self, const Piece *pieces, uint32_t count,
                        const ListLiterals *literals) {
    Array *list = array_new(cx, 8);
    uint32_t item = 0;
    for (const Piece *piece = pieces; piece < pieces + count; piece++) {
        if (piece->follows_separator)
            CHECK(part_add(cx, list, "literal", chars_utf16(&self->separator, 1)));
        else
            CHECK(list_add_literal(cx, list, literals, item++));
        for (Part part = {0}; parts_next(&piece->parts, &part);) {
            Object *added;
            TRY(added, part_add(cx, list, part.type, chars_slice(piece->parts.text, part.start, part.end)));
            put_text(cx, added, "unit", units[piece->unit].singular);
        }
    }
    CHECK(list_add_literal(cx, list, literals, item));
    return value_from_array(list);
}

static Value duration_format_format(Context *cx, Args args) {
    const DurationFormat *self;
    Duration duration;
    Piece pieces[UNIT_COUNT];
    uint32_t count;
    Array *items;
    TRY(self, (DurationFormat *)service_this(cx, args, &duration_format_service));
    CHECK(value_to_duration(cx, args_get(args, 0), &duration));
    CHECK(format_pieces(cx, self, &duration, pieces, &count));
    TRY(items, join_items(cx, self, pieces, count));
    if (count == 0) return args_variant(args) == AS_TEXT ? ATOM_VALUE(empty) : value_from_array(items);
    ListLiterals literals;
    Width width = self->base_style == UNIT_NUMERIC ? WIDTH_SHORT : (Width)self->base_style;
    Chars last = string_chars(value_as_string(array_at(items, items->length - 1)));
    CHECK(list_literals_find(cx, &self->state, ULISTFMT_TYPE_UNITS, width, items->length, last, &literals));
    return args_variant(args) == AS_TEXT ? list_join(cx, &literals, items)
                                         : list_parts(cx, self, pieces, count, &literals);
}

/* clang-format off */
DEFINE_SERVICE(duration_format_service, "DurationFormat", 0, (.make = duration_format_make),
    METHOD("resolvedOptions", 0, duration_format_resolved_options),
    METHOD("format", 1, duration_format_format, .variant = AS_TEXT),
    METHOD("formatToParts", 1, duration_format_format, .variant = AS_PARTS));
/* clang-format on */
