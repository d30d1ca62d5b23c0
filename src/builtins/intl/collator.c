/* collator.c: Intl.Collator, and localeCompare(). https://tc39.es/ecma402/#collator-objects */
#include "builtins/intl/collation.h"
#include "builtins/intl/intl.h"
#include "builtins/intl/state.h"

#include <stdio.h>

typedef enum { SENSITIVITY_BASE, SENSITIVITY_ACCENT, SENSITIVITY_CASE, SENSITIVITY_VARIANT } Sensitivity;
static const char *const sensitivity_names[] = {"base", "accent", "case", "variant", NULL};
static const char *const usage_names[] = {"sort", "search", NULL};

/* A handle's details have a character for each of these: a digit, or one below for the locale's default. */
enum { DETAIL_SEARCH, DETAIL_SENSITIVITY, DETAIL_IGNORES_PUNCTUATION, DETAIL_NUMERIC, DETAIL_CASE_FIRST, DETAIL_COUNT };

typedef struct Collator {
    State state;
    char details[DETAIL_COUNT + 1];
    bool orders_ascii_as_root;
} Collator;

static int detail(const char *details, int which) { return details[which] - '0'; }

static void *open_collator(UNUSED Context *cx, const char *icu_locale, const char *details, UErrorCode *error) {
    static const UColAttributeValue strengths[] = {UCOL_PRIMARY, UCOL_SECONDARY, UCOL_PRIMARY, UCOL_TERTIARY};
    static const UColAttributeValue case_orders[] = {UCOL_UPPER_FIRST, UCOL_LOWER_FIRST, UCOL_OFF};
    char name[ICU_LOCALE_SIZE];
    snprintf(name, sizeof name, "%s%s", icu_locale, detail(details, DETAIL_SEARCH) ? "@collation=search" : "");
    UCollator *handle = ucol_open(name, error);
    int sensitivity = detail(details, DETAIL_SENSITIVITY), ignores = detail(details, DETAIL_IGNORES_PUNCTUATION),
        case_first = detail(details, DETAIL_CASE_FIRST);
    ucol_setAttribute(handle, UCOL_NORMALIZATION_MODE, UCOL_ON, error);
    ucol_setAttribute(handle, UCOL_STRENGTH, strengths[sensitivity], error);
    ucol_setAttribute(handle, UCOL_CASE_LEVEL, sensitivity == SENSITIVITY_CASE ? UCOL_ON : UCOL_OFF, error);
    ucol_setAttribute(handle, UCOL_NUMERIC_COLLATION, detail(details, DETAIL_NUMERIC) ? UCOL_ON : UCOL_OFF, error);
    if (ignores != NOT_GIVEN)
        ucol_setAttribute(handle, UCOL_ALTERNATE_HANDLING, ignores ? UCOL_SHIFTED : UCOL_NON_IGNORABLE, error);
    if (case_first != NOT_GIVEN) ucol_setAttribute(handle, UCOL_CASE_FIRST, case_orders[case_first], error);
    return handle;
}

static void close_collator(void *handle) { ucol_close(handle); }

static const UCollator *get_handle(Context *cx, Collator *self) {
    static const HandleType collator_type = {open_collator, close_collator, .size = 2 * KIB};
    const UCollator *handle = state_handle(&self->state, 0);
    return handle ? handle : state_open(cx, &self->state, 0, &collator_type, self->details);
}

/* Of the commonest languages, those whose rules say nothing of ASCII. */
static bool language_orders_ascii_as_root(const char *locale) {
    static const char languages[][3] = {"en", "de", "es", "fr", "it", "nl", "pt"};
    for (size_t i = 0; i < COUNT_OF(languages); i++)
        if (memcmp(locale, languages[i], 2) == 0) return digit_value(locale[2]) == 36;
    return false;
}

/* Its usage comes before `localeMatcher`, so it cannot use locale_request_open(). */
static State *collator_make(Context *cx, const Value arguments[2]) {
    Collator *self = STATE_NEW(cx, Collator);
    const ResolvedLocale *locale = &self->state.locale;
    LocaleRequest request = {0};
    TRY_OR(NULL, request.tags, locale_list_canonicalize(cx, arguments[0]));
    Options options = options_open(cx, arguments[1], OPTIONS_COERCED, "Intl.Collator");
    int details[DETAIL_COUNT];
    details[DETAIL_SEARCH] = option_choice(&options, "usage", usage_names, false);
    option_locale_matcher(&options);
    locale_request_read(&request, &options, KEY_COLLATION, "collation");
    request.is_relevant[KEY_COLLATION] = !details[DETAIL_SEARCH]; /* for ICU, searching is itself a collation */
    int numeric = option_bool(&options, "numeric", NOT_GIVEN);
    locale_request_set(&request, KEY_NUMERIC, numeric == NOT_GIVEN ? NULL : numeric ? "true" : "false");
    int case_first = option_choice(&options, "caseFirst", case_first_names, NOT_GIVEN);
    locale_request_set(&request, KEY_CASE_FIRST, case_first == NOT_GIVEN ? NULL : case_first_names[case_first]);
    locale_resolve(&request, &options, &self->state.locale);
    details[DETAIL_NUMERIC] = strcmp(locale->values[KEY_NUMERIC], "true") == 0;
    details[DETAIL_CASE_FIRST] = choice_find(case_first_names, locale->values[KEY_CASE_FIRST]);
    details[DETAIL_SENSITIVITY] = option_choice(&options, "sensitivity", sensitivity_names, SENSITIVITY_VARIANT);
    details[DETAIL_IGNORES_PUNCTUATION] = option_bool(&options, "ignorePunctuation", NOT_GIVEN);
    if (options.has_failed) return NULL;
    for (int i = 0; i < DETAIL_COUNT; i++) self->details[i] = (char)('0' + details[i]);
    bool is_plain = !details[DETAIL_SEARCH] && !details[DETAIL_NUMERIC] &&
                    details[DETAIL_SENSITIVITY] == SENSITIVITY_VARIANT && details[DETAIL_CASE_FIRST] == NOT_GIVEN &&
                    details[DETAIL_IGNORES_PUNCTUATION] == NOT_GIVEN && !locale->values[KEY_COLLATION][0];
    self->orders_ascii_as_root = is_plain && language_orders_ascii_as_root(locale->base);
    return &self->state;
}

static Value compare(Context *cx, Collator *self, const String *a, const String *b) {
    int order;
    if (self->orders_ascii_as_root && collate_ascii(string_chars(a), string_chars(b), &order))
        return value_from_int(order);
    const UCollator *handle;
    TRY(handle, get_handle(cx, self));
    return collate(cx, handle, string_chars(a), string_chars(b));
}

Value intl_compare_strings(Context *cx, const String *a, const String *b, Args args) {
    int order;
    /* Most programs never need more than this, and so never load ICU's data. */
    if (args.count <= 1 && language_orders_ascii_as_root(default_locale(cx)) &&
        collate_ascii(string_chars(a), string_chars(b), &order))
        return value_from_int(order);
    State *state;
    TRY(state, state_for_call(cx, RECENT_COLLATOR, collator_make, args, 1));
    return compare(cx, (Collator *)state, a, b);
}

static Value bound_compare(Context *cx, Args args) {
    String *a, *b;
    TRY(a, value_to_string(cx, args_get(args, 0)));
    TRY(b, value_to_string(cx, args_get(args, 1)));
    return compare(cx, (Collator *)bound_state(args), a, b);
}

static Value collator_get_compare(Context *cx, Args args) {
    static const NativeSpec spec = {.call = bound_compare, .name = "", .length = 2};
    return service_bound_function(cx, args, &collator_service, &spec);
}

static Value collator_resolved_options(Context *cx, Args args) {
    Collator *self;
    const UCollator *handle;
    TRY(self, (Collator *)service_this(cx, args, &collator_service));
    TRY(handle, get_handle(cx, self));
    UErrorCode error = U_ZERO_ERROR;
    bool ignores_punctuation = ucol_getAttribute(handle, UCOL_ALTERNATE_HANDLING, &error) == UCOL_SHIFTED;
    UColAttributeValue first = ucol_getAttribute(handle, UCOL_CASE_FIRST, &error);
    const char *collation = self->state.locale.values[KEY_COLLATION];
    Object *o = resolved_options_new(cx, &self->state);
    put_text(cx, o, "usage", usage_names[detail(self->details, DETAIL_SEARCH)]);
    put_text(cx, o, "sensitivity", sensitivity_names[detail(self->details, DETAIL_SENSITIVITY)]);
    put_value(cx, o, "ignorePunctuation", value_from_bool(ignores_punctuation));
    put_text(cx, o, "collation", *collation ? collation : "default");
    put_value(cx, o, "numeric", value_from_bool(detail(self->details, DETAIL_NUMERIC)));
    put_text(cx, o, "caseFirst",
             case_first_names[first == UCOL_UPPER_FIRST   ? CASE_UPPER_FIRST
                              : first == UCOL_LOWER_FIRST ? CASE_LOWER_FIRST
                                                          : CASE_NEITHER_FIRST]);
    return value_from_object(o);
}

/* clang-format off */
DEFINE_SERVICE(collator_service, "Collator", 0, (collator_make, .is_callable = true),
    METHOD("resolvedOptions", 0, collator_resolved_options),
    GETTER("compare", collator_get_compare));
/* clang-format on */
