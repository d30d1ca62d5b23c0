/* locale_object.h: Intl.Locale. */
#pragma once

#include "builtins/intl/state.h"

extern const ObjectSpec locale_spec;

/* Its canonical tag, or NULL unless it is an Intl.Locale. */
String *locale_object_tag(Value v);
/* That of `this`, or a TypeError. */
MUST_USE bool locale_this(Context *cx, Args args, LanguageTag *out);

/* ---- locale_info.c ---- */

/* The first takes a Keyword as its variant. */
NativeCall locale_builtin_get_values, locale_builtin_get_time_zones, locale_builtin_get_text_info,
    locale_builtin_get_week_info;
/* The values of the `fw` keyword, from Sunday. */
extern const char *const weekday_keywords[];
/* A sorted array of the zones that `region` uses, or if it is NULL, of all that have an identity of their own. */
Value time_zone_list(Context *cx, const char *region);
