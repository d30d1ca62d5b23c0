/* digits.c: the options for notation and rounding, which NumberFormat and PluralRules share. */
#include "builtins/intl/numbers.h"

#include <stdio.h>

const char *const notation_names[] = {"standard", "scientific", "engineering", "compact", NULL};
static const char *const priority_names[] = {"auto", "morePrecision", "lessPrecision", NULL};
static const char *const trailing_zero_names[] = {"auto", "stripIfInteger", NULL};
static const char *const mode_names[] = {"halfExpand", "ceil",      "floor",     "expand",   "trunc",
                                         "halfCeil",   "halfFloor", "halfTrunc", "halfEven", NULL};
static const char *const mode_words[] = {"half-up",      "ceiling",    "floor",     "up",       "down",
                                         "half-ceiling", "half-floor", "half-down", "half-even"};

enum { MOST_FRACTION = 100, MOST_SIGNIFICANT = 21 };

void skeleton_repeat(Skeleton *skeleton, char c, int count) {
    ASSERT(skeleton->length + (size_t)count < SKELETON_SIZE);
    while (count-- > 0) skeleton->text[skeleton->length++] = c;
    skeleton->text[skeleton->length] = '\0';
}

void skeleton_extend(Skeleton *skeleton, const char *text) {
    while (*text) skeleton_repeat(skeleton, *text++, 1);
}

void skeleton_add(Skeleton *skeleton, const char *word) {
    skeleton_repeat(skeleton, ' ', skeleton->length != 0);
    skeleton_extend(skeleton, word);
}

/* ---- Reading: https://tc39.es/ecma402/#sec-setnumberformatdigitoptions ---- */

void digits_read_notation(Options *options, Digits *digits) {
    digits->notation = option_choice(options, "notation", notation_names, NOTATION_STANDARD);
}

void digits_read_compact_display(Options *options, Digits *digits) {
    digits->compact_display = option_choice(options, "compactDisplay", CHOICES("long", "short"), WIDTH_SHORT);
}

static int read_increment(Options *options) {
    static const int allowed[] = {1, 2, 5, 10, 20, 25, 50, 100, 200, 250, 500, 1000, 2000, 2500, 5000};
    int increment = option_number(options, "roundingIncrement", 1, 5000, 1);
    for (size_t i = 0; i < COUNT_OF(allowed); i++)
        if (increment == allowed[i]) return increment;
    OPTIONS_FAIL(options, throw_range_error, "roundingIncrement value is out of range.");
    return 1;
}

/* A pair of options, which are read early and converted late. */
typedef struct Bounds {
    Value least, most;
} Bounds;

static bool bounds_are_given(Bounds bounds) {
    return !value_is_undefined(bounds.least) || !value_is_undefined(bounds.most);
}

/* `digits` holds the defaults. */
static void convert_fraction(Options *options, Bounds given, Digits *digits) {
    int least = option_number_of(options, given.least, "minimumFractionDigits", 0, MOST_FRACTION, NOT_GIVEN);
    int most = option_number_of(options, given.most, "maximumFractionDigits", 0, MOST_FRACTION, NOT_GIVEN);
    if (most == NOT_GIVEN) most = MAX(digits->most_fraction, least);
    if (least == NOT_GIVEN) least = MIN(digits->least_fraction, most);
    if (least > most) OPTIONS_FAIL(options, throw_range_error, "maximumFractionDigits value is out of range.");
    digits->least_fraction = least;
    digits->most_fraction = most;
}

void digits_read(Options *options, Digits *digits, int least_fraction, int most_fraction) {
    Bounds fraction, significant;
    digits->least_integer = option_number(options, "minimumIntegerDigits", 1, MOST_SIGNIFICANT, 1);
    fraction.least = option_value(options, "minimumFractionDigits");
    fraction.most = option_value(options, "maximumFractionDigits");
    significant.least = option_value(options, "minimumSignificantDigits");
    significant.most = option_value(options, "maximumSignificantDigits");
    digits->increment = read_increment(options);
    digits->mode = option_choice(options, "roundingMode", mode_names, 0);
    digits->rounding = option_choice(options, "roundingPriority", priority_names, ROUND_TO_FRACTION);
    digits->strips_if_integer = option_choice(options, "trailingZeroDisplay", trailing_zero_names, false);

    bool is_automatic = digits->rounding == ROUND_TO_FRACTION;
    if (is_automatic && bounds_are_given(significant)) digits->rounding = ROUND_TO_SIGNIFICANT;
    digits->least_significant =
        option_number_of(options, significant.least, "minimumSignificantDigits", 1, MOST_SIGNIFICANT, 1);
    digits->most_significant = option_number_of(options, significant.most, "maximumSignificantDigits",
                                                digits->least_significant, MOST_SIGNIFICANT, MOST_SIGNIFICANT);
    digits->least_fraction = least_fraction;
    digits->most_fraction = digits->increment == 1 ? most_fraction : least_fraction;
    if (digits->rounding != ROUND_TO_SIGNIFICANT) convert_fraction(options, fraction, digits);
    if (digits->rounding == ROUND_TO_FRACTION && !bounds_are_given(fraction) && digits->notation == NOTATION_COMPACT) {
        digits->rounding = ROUND_TO_MORE_PRECISE;
        digits->least_fraction = digits->most_fraction = 0;
        digits->most_significant = 2;
    }

    if (digits->increment == 1) return;
    if (digits->rounding != ROUND_TO_FRACTION)
        OPTIONS_FAIL(options, throw_type_error, "roundingIncrement needs rounding to fraction digits");
    if (digits->least_fraction != digits->most_fraction)
        OPTIONS_FAIL(options, throw_range_error, "maximumFractionDigits value is out of range.");
}

/* ---- For ICU ---- */

static void add_increment(const Digits *digits, Skeleton *skeleton) {
    char text[MOST_FRACTION + 8];
    int length = snprintf(text, sizeof text, "%0*d", digits->most_fraction + 1, digits->increment);
    skeleton_add(skeleton, "precision-increment/");
    for (int i = 0; i < length; i++) {
        skeleton_repeat(skeleton, '.', i == length - digits->most_fraction);
        skeleton_repeat(skeleton, text[i], 1);
    }
}

static void add_precision(const Digits *digits, Skeleton *skeleton) {
    bool has_both = digits->rounding == ROUND_TO_MORE_PRECISE || digits->rounding == ROUND_TO_LESS_PRECISE;
    skeleton_add(skeleton, "");
    if (digits->rounding != ROUND_TO_SIGNIFICANT) {
        skeleton_extend(skeleton, ".");
        skeleton_repeat(skeleton, '0', digits->least_fraction);
        skeleton_repeat(skeleton, '#', digits->most_fraction - digits->least_fraction);
    }
    if (has_both) skeleton_extend(skeleton, "/");
    if (digits->rounding != ROUND_TO_FRACTION) {
        skeleton_repeat(skeleton, '@', digits->least_significant);
        skeleton_repeat(skeleton, '#', digits->most_significant - digits->least_significant);
    }
    if (has_both) skeleton_extend(skeleton, digits->rounding == ROUND_TO_MORE_PRECISE ? "r" : "s");
}

void digits_add_to_skeleton(const Digits *digits, Skeleton *skeleton) {
    (digits->increment == 1 ? add_precision : add_increment)(digits, skeleton);
    if (digits->strips_if_integer) skeleton_extend(skeleton, "/w");
    skeleton_add(skeleton, "rounding-mode-");
    skeleton_extend(skeleton, mode_words[digits->mode]);
    if (digits->least_integer > 1) {
        skeleton_add(skeleton, "integer-width/*");
        skeleton_repeat(skeleton, '0', digits->least_integer);
    }
    if (digits->notation == NOTATION_COMPACT)
        skeleton_add(skeleton, digits->compact_display == WIDTH_LONG ? "compact-long" : "compact-short");
    else if (digits->notation != NOTATION_STANDARD)
        skeleton_add(skeleton, notation_names[digits->notation]);
}

/* ---- For resolvedOptions() ---- */

void digits_put_counts(Context *cx, Object *o, const Digits *digits) {
    put_int(cx, o, "minimumIntegerDigits", digits->least_integer);
    if (digits->rounding != ROUND_TO_SIGNIFICANT) {
        put_int(cx, o, "minimumFractionDigits", digits->least_fraction);
        put_int(cx, o, "maximumFractionDigits", digits->most_fraction);
    }
    if (digits->rounding != ROUND_TO_FRACTION) {
        put_int(cx, o, "minimumSignificantDigits", digits->least_significant);
        put_int(cx, o, "maximumSignificantDigits", digits->most_significant);
    }
}

void digits_put_notation(Context *cx, Object *o, const Digits *digits) {
    put_text(cx, o, "notation", notation_names[digits->notation]);
    if (digits->notation == NOTATION_COMPACT) put_text(cx, o, "compactDisplay", width_names[digits->compact_display]);
}

void digits_put_rounding(Context *cx, Object *o, const Digits *digits) {
    put_int(cx, o, "roundingIncrement", digits->increment);
    put_text(cx, o, "roundingMode", mode_names[digits->mode]);
    put_text(cx, o, "roundingPriority",
             digits->rounding == ROUND_TO_SIGNIFICANT ? "auto" : priority_names[digits->rounding]);
    put_text(cx, o, "trailingZeroDisplay", trailing_zero_names[digits->strips_if_integer]);
}
