/* locales.h: from the `locales` argument and the options to the locale that a service uses.
 * https://tc39.es/ecma402/#sec-locale-and-parameter-negotiation */
#pragma once

#include "builtins/intl/defaults.h"
#include "builtins/intl/options.h"
#include "builtins/intl/tag.h"

#include <unicode/uenum.h>

/* The -u- keywords that some service obeys, in the order of their keys. */
typedef enum {
    KEY_CALENDAR,
    KEY_COLLATION,
    KEY_HOUR_CYCLE,
    KEY_CASE_FIRST,
    KEY_NUMERIC,
    KEY_NUMBERS,
    KEYWORD_COUNT
} Keyword;
extern const char *const keyword_keys[KEYWORD_COUNT];

typedef enum { HOURS_11, HOURS_12, HOURS_23, HOURS_24 } HourCycle;
typedef enum { CASE_UPPER_FIRST, CASE_LOWER_FIRST, CASE_NEITHER_FIRST } CaseFirst;
extern const char *const hour_cycle_names[], *const case_first_names[];

enum { KEYWORD_VALUE_SIZE = 24, ICU_LOCALE_SIZE = 128 };

/* What a constructor has been asked for. */
typedef struct LocaleRequest {
    Array *tags;
    bool is_relevant[KEYWORD_COUNT];
    char options[KEYWORD_COUNT][KEYWORD_VALUE_SIZE]; /* empty where none is given */
} LocaleRequest;

typedef struct ResolvedLocale {
    char tag[LOCALE_SIZE + 64]; /* with the keywords that were asked for in the tag, and are obeyed */
    char base[LOCALE_SIZE];     /* ICU's name for it, without keywords */
    char values[KEYWORD_COUNT][KEYWORD_VALUE_SIZE]; /* empty for the locale's default */
} ResolvedLocale;

/* The first steps of every constructor: reads the locales, opens the options, and reads `localeMatcher`. */
Options locale_request_open(Context *cx, LocaleRequest *request, const Value arguments[2], OptionsRule rule,
                            const char *owner);
void option_locale_matcher(Options *options);
/* Makes a keyword relevant, with the value of its option, or NULL. */
void locale_request_set(LocaleRequest *request, Keyword keyword, const char *value);
/* The same, for an option that may name any type: a calendar, a collation or a numbering system. */
void locale_request_read(LocaleRequest *request, Options *options, Keyword keyword, const char *name);
/* Reads such an option. Returns false if it is undefined. */
bool option_type(Options *options, const char *name, const char *key, Subtags *value);
/* ResolveLocale. Does nothing once the options have failed. */
void locale_resolve(const LocaleRequest *request, Options *options, ResolvedLocale *out);
/* ICU's name for it, with its calendar, collation and numbering system. */
void locale_for_icu(const ResolvedLocale *locale, char name[ICU_LOCALE_SIZE]);
/* The value that it uses, which may be its default. Each gives `buffer`. */
const char *locale_numbering_system(const ResolvedLocale *locale, char buffer[KEYWORD_VALUE_SIZE]);
const char *locale_calendar(const ResolvedLocale *locale, char buffer[KEYWORD_VALUE_SIZE]);

/* CanonicalizeLocaleList: a new list of flat strings. */
Array *locale_list_canonicalize(Context *cx, Value locales);
/* Throws a RangeError unless it is well formed. */
MUST_USE bool tag_from_string(Context *cx, const String *text, LanguageTag *out);
String *tag_to_string(Context *cx, const LanguageTag *tag);
/* Writes the tag of the longest prefix of `id` that ICU has data for, if there is one. */
bool locale_find_available(const LanguageId *id, char tag[LOCALE_SIZE]);
/* Turns a tag without variants or extensions into ICU's name, in place. */
void locale_tag_to_icu(char *tag);
NativeCall locale_builtin_supported_locales_of;

/* ---- keyword_values.c ---- */

bool keyword_is_supported(Keyword keyword, const char *icu_locale, const char *value);
/* A new list of the calendars that a locale prefers, the likeliest first, or of its collations. For a NULL locale, all
 * that there are, of those or of the numbering systems. */
Array *keyword_values(Context *cx, Keyword keyword, const char *icu_locale);
