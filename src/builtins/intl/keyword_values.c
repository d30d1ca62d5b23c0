/* keyword_values.c: which calendars, collations and numbering systems there are. */
#include "builtins/intl/locales.h"
#include "builtins/intl/state.h"

#include <unicode/ucal.h>
#include <unicode/ucol.h>
#include <unicode/uloc.h>
#include <unicode/unumsys.h>

static bool is_simple_numbering_system(const char *name) {
    UErrorCode error = U_ZERO_ERROR;
    UNumberingSystem *system = unumsys_openByName(name, &error);
    bool is_simple = U_SUCCESS(error) && !unumsys_isAlgorithmic(system);
    unumsys_close(system);
    return is_simple;
}

static UEnumeration *open_values(Keyword keyword, const char *icu_locale, UErrorCode *error) {
    if (keyword == KEY_NUMBERS) return unumsys_openAvailableNames(error);
    if (keyword == KEY_CALENDAR)
        return ucal_getKeywordValuesForLocale("calendar", icu_locale ? icu_locale : "und", icu_locale != NULL, error);
    return icu_locale ? ucol_getKeywordValuesForLocale("collation", icu_locale, false, error)
                      : ucol_getKeywordValues("collation", error);
}

/* By its name in tags, leaving out those that a script cannot ask for. */
static const char *next_value(Keyword keyword, UEnumeration *values, UErrorCode *error) {
    for (const char *name; (name = uenum_next(values, NULL, error));) {
        const char *type = uloc_toUnicodeLocaleType(keyword_keys[keyword], name);
        if (!type || strcmp(type, "standard") == 0 || strcmp(type, "search") == 0) continue;
        if (keyword != KEY_NUMBERS || is_simple_numbering_system(type)) return type;
    }
    return NULL;
}

bool keyword_is_supported(Keyword keyword, const char *icu_locale, const char *value) {
    switch (keyword) {
    case KEY_HOUR_CYCLE: return choice_find(hour_cycle_names, value) != NOT_GIVEN;
    case KEY_CASE_FIRST: return choice_find(case_first_names, value) != NOT_GIVEN;
    case KEY_NUMERIC: return strcmp(value, "true") == 0 || strcmp(value, "false") == 0;
    case KEY_NUMBERS: return is_simple_numbering_system(value);
    default: break;
    }
    UErrorCode error = U_ZERO_ERROR;
    UEnumeration *values = open_values(keyword, keyword == KEY_CALENDAR ? NULL : icu_locale, &error);
    const char *type;
    while ((type = next_value(keyword, values, &error)) && strcmp(type, value) != 0) continue;
    uenum_close(values);
    return type != NULL;
}

Array *keyword_values(Context *cx, Keyword keyword, const char *icu_locale) {
    UErrorCode error = U_ZERO_ERROR;
    Array *list = array_new(cx, 0);
    UEnumeration *values = open_values(keyword, icu_locale, &error);
    for (const char *type; list && (type = next_value(keyword, values, &error));)
        if (!list_add_text(cx, list, type)) list = NULL;
    uenum_close(values);
    return list && icu_check(cx, error) ? list : NULL;
}
