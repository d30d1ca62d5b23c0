/* intl.h: what the rest of the built-ins use of Intl: the namespace, and the work of the toLocale methods. Each takes
 * the `args` of such a method, and finds its `locales` and `options` there. */
#pragma once

#include "vm/realm/slots.h"

extern const ObjectSpec intl_spec;

typedef enum { PARTS_DATE = 1 << 0, PARTS_TIME = 1 << 1, PARTS_BOTH = PARTS_DATE | PARTS_TIME } DateParts;

/* `number` is a Number or a BigInt. */
Value intl_format_number(Context *cx, Value number, Args args);
Value intl_format_date(Context *cx, int64_t time, DateParts parts, Args args);
/* The strings are flat. */
Value intl_compare_strings(Context *cx, const String *a, const String *b, Args args);
/* ICU's name for the language whose rules of case apply, which is empty if they are the usual ones. */
const char *intl_case_language(Context *cx, Args args);
