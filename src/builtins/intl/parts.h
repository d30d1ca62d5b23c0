/* parts.h: formatted text, with the field that each of its units belongs to: what formatToParts() and its kin give. */
#pragma once

#include "builtins/intl/state.h"

#include <unicode/uformattedvalue.h>

typedef enum { SOURCE_SHARED, SOURCE_START, SOURCE_END } RangeSource;

typedef struct Part {
    const char *type;
    uint32_t start, end;
    RangeSource source;
} Part;

/* Its memory comes from bytes_new(), so it needs no freeing. */
typedef struct Parts {
    Chars text;
    const char **types; /* for each unit; NULL for a literal */
    uint8_t *sources;   /* a RangeSource for each unit */
} Parts;

/* The type of the part for one of ICU's fields; NULL if it is none. */
typedef const char *FieldNamer(const void *subject, int32_t category, int32_t field, RangeSource source);

/* Copies the text, all of it literal for now. */
MUST_USE bool parts_init(Context *cx, Parts *parts, const UChar *units, int32_t length);
void parts_mark(Parts *parts, const char *type, int32_t start, int32_t end);
MUST_USE bool parts_from_formatted(Context *cx, Parts *parts, const UFormattedValue *formatted, FieldNamer *namer,
                                   const void *subject);
/* Moves on to the next part. Start with a zeroed one. */
bool parts_next(const Parts *parts, Part *part);

/* Appends {type, value} to a list, and returns it for more properties. */
Object *part_add(Context *cx, Array *list, const char *type, Chars value);

/* The variant of a method that formats. */
typedef enum { AS_TEXT, AS_PARTS } Output;
/* A string, or an array of parts, which have a `source` each if they are of a range. */
Value parts_to_output(Context *cx, const Parts *parts, Output output, bool is_range);
Value formatted_to_string(Context *cx, const UFormattedValue *formatted);
