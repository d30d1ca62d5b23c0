/* defaults.c: chooses and keeps them. */
#include "builtins/intl/defaults.h"

#include "base/memory.h"
#include "builtins/intl/locales.h"

#include <pthread.h>
#include <stdlib.h>

static const char fallback_locale[] = "en-US";

static struct {
    const char *variable; /* NULL unless it follows the environment, and that names one */
    pthread_once_t once;
    char locale[LOCALE_SIZE];
} process = {.once = PTHREAD_ONCE_INIT};

static bool locale_from_tag(const char *text, char locale[LOCALE_SIZE]) {
    LanguageTag tag;
    if (!tag_parse(text, &tag)) return false;
    tag_canonicalize(&tag);
    if (!locale_find_available(&tag.id, locale)) memcpy(locale, fallback_locale, sizeof fallback_locale);
    return true;
}

static void locale_from_posix(const char *name, char locale[LOCALE_SIZE]) {
    char tag[LOCALE_SIZE] = "";
    for (size_t i = 0; i < LOCALE_SIZE - 1 && name[i] && !strchr(".@", name[i]); i++)
        tag[i] = name[i] == '_' ? '-' : name[i];
    /* The commonest needs no look at ICU's data. */
    if (strcmp(tag, fallback_locale) == 0 || !locale_from_tag(tag, locale))
        memcpy(locale, fallback_locale, sizeof fallback_locale);
}

static void read_process_locale(void) { locale_from_posix(process.variable, process.locale); }

const char *default_locale(const Context *cx) {
    if (cx->defaults && cx->defaults->locale[0]) return cx->defaults->locale;
    if (!process.variable) return fallback_locale;
    pthread_once(&process.once, read_process_locale);
    return process.locale;
}

const char *defaults_locale_variable(const char *(*read)(const void *source, const char *name), const void *source) {
    static const char *const names[] = {"LC_ALL", "LC_MESSAGES", "LANG"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *value = read(source, names[i]);
        if (value && *value) return value;
    }
    return NULL;
}

static const char *read_own_variable(UNUSED const void *source, const char *name) { return getenv(name); }

void defaults_follow_environment(void) { process.variable = defaults_locale_variable(read_own_variable, NULL); }

LocalDefaults *defaults_new(const char *tag, const char *zone_id) {
    LocalDefaults *defaults = MEM_NEW(LocalDefaults);
    if (!defaults) return NULL;
    defaults->has_zone = zone_id && time_zone_find(zone_id, &defaults->zone) == ZONE_FOUND;
    if ((!zone_id || defaults->has_zone) && (!tag || locale_from_tag(tag, defaults->locale))) return defaults;
    return FAIL(NULL, mem_free(defaults));
}

static LocalDefaults *begin_change(Context *cx) {
    cx->intl = NULL; /* what it has kept was made with the old ones */
    if (!cx->defaults) cx->defaults = MEM_NEW(LocalDefaults);
    return cx->defaults;
}

bool defaults_inherit(Context *cx, const Context *parent) {
    if (!parent->defaults) return true;
    if (!begin_change(cx)) return false;
    *cx->defaults = *parent->defaults;
    return true;
}

bool defaults_set_time_zone(Context *cx, const TimeZone *zone) {
    if (!begin_change(cx)) return false;
    cx->defaults->zone = *zone;
    return cx->defaults->has_zone = true;
}

bool defaults_set_posix_locale(Context *cx, const char *name) {
    if (!begin_change(cx)) return false;
    locale_from_posix(name, cx->defaults->locale);
    return true;
}
