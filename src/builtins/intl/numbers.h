/* numbers.h: what the services that write numbers share: their input, their rounding, and ICU's formatter. */
#pragma once

#include "builtins/intl/parts.h"

#include <unicode/unumberformatter.h>
#include <unicode/unumberrangeformatter.h>

/* ---- numeric.c ---- */

/* https://tc39.es/ecma402/#intl-mathematical-value */
typedef struct Numeric {
    double number;       /* its nearest, which tells its sign, and whether it is a number at all */
    const char *decimal; /* its exact text if a double cannot hold it, or else NULL */
} Numeric;

MUST_USE bool value_to_intl_numeric(Context *cx, Value v, Numeric *out);
/* The two ends of a range, from the first two arguments. */
MUST_USE bool args_to_numeric_range(Context *cx, Args args, Numeric range[2]);

/* Their details are a skeleton. */
extern const HandleType number_formatter_type, number_range_formatter_type;

/* The caller closes the result, which is NULL only if there is an error. */
UFormattedNumber *numeric_format(const UNumberFormatter *formatter, Numeric value, UErrorCode *error);
UFormattedNumberRange *numeric_format_range(const UNumberRangeFormatter *formatter, const Numeric range[2],
                                            UErrorCode *error);

/* The subject of number_field_name(). */
typedef struct NumberSubject {
    Numeric ends[2];      /* only the first, unless it is a range */
    bool percent_is_unit; /* the style is "unit" */
} NumberSubject;

FieldNamer number_field_name;
MUST_USE bool numeric_to_parts(Context *cx, const UNumberFormatter *formatter, const NumberSubject *subject,
                               Parts *out);

/* ---- digits.c ---- */

enum { SKELETON_SIZE = 512 };

/* https://unicode-org.github.io/icu/userguide/format_parse/numbers/skeletons.html */
typedef struct Skeleton {
    char text[SKELETON_SIZE];
    size_t length;
} Skeleton;

/* Starts a new word. */
void skeleton_add(Skeleton *skeleton, const char *word);
/* Adds to the last word. */
void skeleton_extend(Skeleton *skeleton, const char *text);
void skeleton_repeat(Skeleton *skeleton, char c, int count);

typedef enum { NOTATION_STANDARD, NOTATION_SCIENTIFIC, NOTATION_ENGINEERING, NOTATION_COMPACT } Notation;
extern const char *const notation_names[];

/* The first three are also the values of `roundingPriority`. */
typedef enum { ROUND_TO_FRACTION, ROUND_TO_MORE_PRECISE, ROUND_TO_LESS_PRECISE, ROUND_TO_SIGNIFICANT } Rounding;

typedef struct Digits {
    Notation notation;
    Width compact_display;
    Rounding rounding;
    int least_integer, least_fraction, most_fraction, least_significant, most_significant, increment;
    int mode; /* among the values of `roundingMode` */
    bool strips_if_integer;
} Digits;

void digits_read_notation(Options *options, Digits *digits);
void digits_read_compact_display(Options *options, Digits *digits);
/* SetNumberFormatDigitOptions, after the notation, with the default numbers of fraction digits. */
void digits_read(Options *options, Digits *digits, int least_fraction, int most_fraction);
void digits_add_to_skeleton(const Digits *digits, Skeleton *skeleton);
/* For resolvedOptions(), which has other properties between these. */
void digits_put_counts(Context *cx, Object *o, const Digits *digits);
void digits_put_notation(Context *cx, Object *o, const Digits *digits);
void digits_put_rounding(Context *cx, Object *o, const Digits *digits);

/* ---- number_format.c ---- */

extern const char *const sanctioned_units[];
