/* display_names.c: Intl.DisplayNames. https://tc39.es/ecma402/#intl-displaynames-objects */
#include "builtins/intl/date_pattern.h"

#include <unicode/ucurr.h>
#include <unicode/uldnames.h>
#include <unicode/ustring.h>

typedef enum { NAMES_LANGUAGE, NAMES_REGION, NAMES_SCRIPT, NAMES_CURRENCY, NAMES_CALENDAR, NAMES_FIELD } NameType;
static const char *const type_names[] = {"language", "region", "script", "currency", "calendar", "dateTimeField", NULL};
static const char *const fallback_names[] = {"none", "code", NULL};
static const char *const language_display_names[] = {"standard", "dialect", NULL};

static const char *const field_names[] = {"era",       "year", "quarter", "month",  "weekOfYear",   "weekday", "day",
                                          "dayPeriod", "hour", "minute",  "second", "timeZoneName", NULL};
static const UDateTimePatternField fields[] = {UDATPG_ERA_FIELD,    UDATPG_YEAR_FIELD,         UDATPG_QUARTER_FIELD,
                                               UDATPG_MONTH_FIELD,  UDATPG_WEEK_OF_YEAR_FIELD, UDATPG_WEEKDAY_FIELD,
                                               UDATPG_DAY_FIELD,    UDATPG_DAYPERIOD_FIELD,    UDATPG_HOUR_FIELD,
                                               UDATPG_MINUTE_FIELD, UDATPG_SECOND_FIELD,       UDATPG_ZONE_FIELD};

enum { NAME_SIZE = 512 };

typedef struct DisplayNames {
    State state;
    Width width;
    NameType type;
    bool falls_back_to_code, names_dialects;
} DisplayNames;

static State *display_names_make(Context *cx, const Value arguments[2]) {
    DisplayNames *self = STATE_NEW(cx, DisplayNames);
    LocaleRequest request;
    Options options = locale_request_open(cx, &request, arguments, OPTIONS_STRICT, "Intl.DisplayNames");
    locale_resolve(&request, &options, &self->state.locale);
    self->width = option_choice(&options, "style", width_names, WIDTH_LONG);
    int type = option_choice(&options, "type", type_names, NOT_GIVEN);
    if (type == NOT_GIVEN) OPTIONS_FAIL(&options, throw_type_error, "Intl.DisplayNames needs the option 'type'");
    self->type = type;
    self->falls_back_to_code = option_choice(&options, "fallback", fallback_names, true);
    self->names_dialects = option_choice(&options, "languageDisplay", language_display_names, true);
    return options.has_failed ? NULL : &self->state;
}

/* https://tc39.es/ecma402/#sec-canonicalcodefordisplaynames; returns false if it is not well formed. */
static bool canonicalize_code(NameType type, const String *given, Subtags *code) {
    char *text = code->text;
    LanguageId id;
    if (type == NAMES_CURRENCY) return string_to_currency(given, text);
    if (!string_to_ascii(given, text, TAG_MAX_LENGTH)) return false;
    if (type != NAMES_FIELD) ascii_lower(text);
    switch (type) {
    case NAMES_LANGUAGE:
        if (!language_id_parse(text, &id)) return false;
        language_id_canonicalize(&id);
        language_id_format(&id, code);
        return true;
    case NAMES_REGION: ascii_upper(text); return subtag_is_region(text);
    case NAMES_SCRIPT:
        if (!subtag_is_script(text)) return false;
        text[0] &= ~0x20;
        return true;
    case NAMES_CALENDAR: return subtags_are_type(text);
    default: return choice_find(field_names, text) != NOT_GIVEN;
    }
}

/* The details are two digits: whether names are long, and whether dialects have their own. */
static void *open_names(UNUSED Context *cx, const char *icu_locale, const char *details, UErrorCode *error) {
    UDisplayContext contexts[] = {details[0] == '1' ? UDISPCTX_LENGTH_FULL : UDISPCTX_LENGTH_SHORT,
                                  details[1] == '1' ? UDISPCTX_DIALECT_NAMES : UDISPCTX_STANDARD_NAMES,
                                  UDISPCTX_NO_SUBSTITUTE};
    return uldn_openForContext(icu_locale, contexts, COUNT_OF(contexts), error);
}

static void close_names(void *handle) { uldn_close(handle); }

static void *get_handle(Context *cx, DisplayNames *self) {
    static const HandleType names_type = {open_names, close_names, .size = 2 * KIB};
    void *handle = state_handle(&self->state, 0);
    if (handle) return handle;
    if (self->type == NAMES_FIELD) return state_open(cx, &self->state, 0, &pattern_generator_type, "");
    return state_open(cx, &self->state, 0, &names_type,
                      (char[]){self->width == WIDTH_LONG ? '1' : '0', self->names_dialects ? '1' : '0', '\0'});
}

static int32_t name_currency(const DisplayNames *self, const char *code, UChar name[NAME_SIZE], UErrorCode *error) {
    static const UCurrNameStyle styles[] = {UCURR_LONG_NAME, UCURR_SYMBOL_NAME, UCURR_NARROW_SYMBOL_NAME};
    UChar units[4];
    int32_t length = 0;
    const UChar *found =
        ucurr_getName(u_uastrcpy(units, code), self->state.locale.base, styles[self->width], NULL, &length, error);
    if (U_FAILURE(*error) || found == units) return 0; /* for want of a name, it gives back the code */
    u_memcpy(name, found, MIN(length, NAME_SIZE));
    return MIN(length, NAME_SIZE);
}

/* Returns its length. If there is no name, that is 0 or there is an error. */
static int32_t find_name(const DisplayNames *self, void *handle, const char *code, UChar name[NAME_SIZE],
                         UErrorCode *error) {
    static const UDateTimePGDisplayWidth widths[] = {UDATPG_WIDE, UDATPG_ABBREVIATED, UDATPG_NARROW};
    char id[ULOC_FULLNAME_CAPACITY];
    switch (self->type) {
    case NAMES_LANGUAGE:
        uloc_forLanguageTag(code, id, sizeof id - 1, NULL, error);
        id[sizeof id - 1] = '\0';
        return uldn_localeDisplayName(handle, id, name, NAME_SIZE, error);
    case NAMES_REGION: return uldn_regionDisplayName(handle, code, name, NAME_SIZE, error);
    case NAMES_SCRIPT: return uldn_scriptDisplayName(handle, code, name, NAME_SIZE, error);
    case NAMES_CURRENCY: return name_currency(self, code, name, error);
    case NAMES_CALENDAR:
        return uldn_keyValueDisplayName(handle, "calendar", uloc_toLegacyType("ca", code), name, NAME_SIZE, error);
    default:
        return udatpg_getFieldDisplayName(handle, fields[choice_find(field_names, code)], widths[self->width], name,
                                          NAME_SIZE, error);
    }
}

static Value display_names_of(Context *cx, Args args) {
    DisplayNames *self;
    String *given;
    Subtags code;
    void *handle;
    TRY(self, (DisplayNames *)service_this(cx, args, &display_names_service));
    TRY(given, value_to_string(cx, args_get(args, 0)));
    if (!canonicalize_code(self->type, given, &code))
        return throw_range_error(cx, "Invalid %s code: %S", type_names[self->type], given);
    TRY(handle, get_handle(cx, self));
    UErrorCode error = U_ZERO_ERROR;
    UChar name[NAME_SIZE];
    int32_t length = find_name(self, handle, code.text, name, &error);
    if (error == U_MEMORY_ALLOCATION_ERROR) return throw_out_of_memory(cx);
    if (U_SUCCESS(error) && length != 0) return result_from_string(string_from_chars(cx, chars_utf16(name, length)));
    return self->falls_back_to_code ? result_from_string(string_from_ascii(cx, code.text)) : VALUE_UNDEFINED;
}

static Value display_names_resolved_options(Context *cx, Args args) {
    const DisplayNames *self;
    TRY(self, (DisplayNames *)service_this(cx, args, &display_names_service));
    Object *o = resolved_options_new(cx, &self->state);
    put_text(cx, o, "style", width_names[self->width]);
    put_text(cx, o, "type", type_names[self->type]);
    put_text(cx, o, "fallback", fallback_names[self->falls_back_to_code]);
    if (self->type == NAMES_LANGUAGE) put_text(cx, o, "languageDisplay", language_display_names[self->names_dialects]);
    return value_from_object(o);
}

/* clang-format off */
DEFINE_SERVICE(display_names_service, "DisplayNames", 2, (.make = display_names_make),
    METHOD("resolvedOptions", 0, display_names_resolved_options),
    METHOD("of", 1, display_names_of));
/* clang-format on */
