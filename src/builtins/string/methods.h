/* methods.h: the String methods that are defined outside string.c, for its tables. */
#pragma once

#include "builtins/builtin.h"

/* RequireObjectCoercible(this), with a TypeError that names the method. */
MUST_USE bool string_check_this(Context *cx, Args args);

/* The same, then ToString. */
static inline String *string_this(Context *cx, Args args) {
    if (UNLIKELY(!value_is_string(args_this(args))) && !string_check_this(cx, args)) return NULL;
    return value_to_string(cx, args_this(args));
}

/* ToIntegerOrInfinity, clamped to 0 to `length`; `fallback` if undefined. */
MUST_USE static inline bool string_clamp_position(Context *cx, Value v, uint32_t length, uint32_t fallback,
                                                  uint32_t *out) {
    double position = fallback;
    if (LIKELY(value_is_int(v)))
        position = value_as_int(v);
    else if (!value_is_undefined(v) && !value_to_integer(cx, v, &position))
        return false;
    *out = position <= 0 ? 0 : position >= length ? length : (uint32_t)position;
    return true;
}

/* search.c. The variant of string_builtin_match is its Protocol. */
enum { AFFIX_START, AFFIX_END };
enum { REPLACE_FIRST, REPLACE_ALL };
NativeCall string_builtin_index_of, string_builtin_last_index_of, string_builtin_includes, string_builtin_has_affix,
    string_builtin_match, string_builtin_replace, string_builtin_split;

/* case_mapping.c, normalize.c and collation.c */
enum { CASE_TO_LOWER = 0, CASE_TO_UPPER = 1 << 0, CASE_BY_LOCALE = 1 << 1 };
NativeCall string_builtin_change_case, string_builtin_normalize;
