/* defaults.h: a worker's default locale and time zone. A worker that has chosen neither has no memory for them, and
 * uses the process's. */
#pragma once

#include "builtins/date/time_zone.h"
#include "vm/worker/context.h"

enum { LOCALE_SIZE = 32 }; /* enough for the tag of any available locale */

typedef struct LocalDefaults {
    char locale[LOCALE_SIZE]; /* an available one; empty for the process's */
    bool has_zone;
    TimeZone zone;
} LocalDefaults;

static inline const TimeZone *default_time_zone(const Context *cx) {
    return cx->defaults && cx->defaults->has_zone ? &cx->defaults->zone : time_zone_of_process();
}
const char *default_locale(const Context *cx);

/* Before any worker runs: makes the process's locale that of LC_ALL, LC_MESSAGES or LANG. Otherwise it is en-US. */
void defaults_follow_environment(void);
/* The value of the first of those that `read` finds and is not empty, or NULL. */
const char *defaults_locale_variable(const char *(*read)(const void *source, const char *name), const void *source);

/* For Context.defaults, from a language tag and what time_zone_find() takes, either of which may be NULL. NULL if one
 * is not valid, or memory runs out. */
LocalDefaults *defaults_new(const char *tag, const char *zone_id);

/* These are for the worker itself, or for its maker before it runs. They throw nothing, and fail if memory runs out. */
MUST_USE bool defaults_inherit(Context *cx, const Context *parent);
MUST_USE bool defaults_set_time_zone(Context *cx, const TimeZone *zone);
/* The nearest available locale to a name such as "de_DE.UTF-8". One that means nothing is en-US. */
MUST_USE bool defaults_set_posix_locale(Context *cx, const char *name);
