/* plural_rules.c: Intl.PluralRules. https://tc39.es/ecma402/#pluralrules-objects */
#include "builtins/intl/numbers.h"

#include <math.h>
#include <unicode/upluralrules.h>

static const char *const type_names[] = {"cardinal", "ordinal", NULL}; /* by UPluralType */
static const char *const category_names[] = {"zero", "one", "two", "few", "many", "other", NULL};

enum { HANDLE_RULES, HANDLE_SINGLE, HANDLE_RANGE };
enum { CATEGORY_SIZE = 8 };

typedef struct PluralRules {
    State state;
    UPluralType type;
    Digits digits;
} PluralRules;

static State *plural_rules_make(Context *cx, const Value arguments[2]) {
    PluralRules *self = STATE_NEW(cx, PluralRules);
    LocaleRequest request;
    Options options = locale_request_open(cx, &request, arguments, OPTIONS_COERCED, "Intl.PluralRules");
    locale_resolve(&request, &options, &self->state.locale);
    self->type = option_choice(&options, "type", type_names, UPLURAL_TYPE_CARDINAL);
    digits_read_notation(&options, &self->digits);
    digits_read_compact_display(&options, &self->digits);
    digits_read(&options, &self->digits, 0, 3);
    return options.has_failed ? NULL : &self->state;
}

static void *open_rules(UNUSED Context *cx, const char *icu_locale, const char *type, UErrorCode *error) {
    return uplrules_openForType(icu_locale, choice_find(type_names, type), error);
}

static void close_rules(void *handle) { uplrules_close(handle); }

static void *get_handle(Context *cx, PluralRules *self, unsigned place) {
    static const HandleType rules_type = {open_rules, close_rules, .size = 4 * KIB};
    void *handle = state_handle(&self->state, place);
    if (handle) return handle;
    if (place == HANDLE_RULES) return state_open(cx, &self->state, place, &rules_type, type_names[self->type]);
    Skeleton skeleton = {0};
    digits_add_to_skeleton(&self->digits, &skeleton);
    return state_open(cx, &self->state, place,
                      place == HANDLE_RANGE ? &number_range_formatter_type : &number_formatter_type, skeleton.text);
}

static Value category_result(Context *cx, const UChar *category, int32_t length, UErrorCode error) {
    CHECK(icu_check(cx, error));
    return value_from_string(string_from_chars(cx, chars_utf16(category, length)));
}

static Value select_one(Context *cx, PluralRules *self, Numeric value) {
    const UPluralRules *rules;
    const UNumberFormatter *formatter;
    if (!isfinite(value.number)) return value_from_string(string_from_ascii(cx, "other"));
    TRY(rules, get_handle(cx, self, HANDLE_RULES));
    TRY(formatter, get_handle(cx, self, HANDLE_SINGLE));
    UErrorCode error = U_ZERO_ERROR;
    UChar category[CATEGORY_SIZE];
    UFormattedNumber *result = numeric_format(formatter, value, &error);
    int32_t length = uplrules_selectFormatted(rules, result, category, CATEGORY_SIZE, &error);
    unumf_closeResult(result);
    return category_result(cx, category, length, error);
}

static Value plural_rules_select(Context *cx, Args args) {
    PluralRules *self;
    Numeric value;
    TRY(self, (PluralRules *)service_this(cx, args, &plural_rules_service));
    CHECK(value_to_intl_numeric(cx, args_get(args, 0), &value));
    return select_one(cx, self, value);
}

static Value plural_rules_select_range(Context *cx, Args args) {
    PluralRules *self;
    Numeric range[2];
    const UPluralRules *rules;
    const UNumberRangeFormatter *formatter;
    TRY(self, (PluralRules *)service_this(cx, args, &plural_rules_service));
    CHECK(args_to_numeric_range(cx, args, range));
    TRY(rules, get_handle(cx, self, HANDLE_RULES));
    TRY(formatter, get_handle(cx, self, HANDLE_RANGE));
    UErrorCode error = U_ZERO_ERROR;
    UChar category[CATEGORY_SIZE];
    UFormattedNumberRange *result = numeric_format_range(formatter, range, &error);
    bool is_one_number = unumrf_resultGetIdentityResult(result, &error) != UNUM_IDENTITY_RESULT_NOT_EQUAL;
    int32_t length = uplrules_selectForRange(rules, result, category, CATEGORY_SIZE, &error);
    unumrf_closeResult(result);
    return is_one_number && U_SUCCESS(error) ? select_one(cx, self, range[0])
                                             : category_result(cx, category, length, error);
}

static Value list_categories(Context *cx, const UPluralRules *rules) {
    bool is_used[COUNT_OF(category_names)] = {0};
    UErrorCode error = U_ZERO_ERROR;
    UEnumeration *keywords = uplrules_getKeywords(rules, &error);
    for (const char *name; (name = uenum_next(keywords, NULL, &error));) {
        int category = choice_find(category_names, name);
        if (category != NOT_GIVEN) is_used[category] = true;
    }
    uenum_close(keywords);
    CHECK(icu_check(cx, error));
    Array *list = array_new(cx, COUNT_OF(category_names));
    for (size_t i = 0; category_names[i]; i++)
        if (is_used[i]) CHECK(list_add_text(cx, list, category_names[i]));
    return value_from_array(list);
}

static Value plural_rules_resolved_options(Context *cx, Args args) {
    PluralRules *self;
    const UPluralRules *rules;
    Value categories;
    TRY(self, (PluralRules *)service_this(cx, args, &plural_rules_service));
    TRY(rules, get_handle(cx, self, HANDLE_RULES));
    TRY(categories, list_categories(cx, rules));
    Object *o = resolved_options_new(cx, &self->state);
    put_text(cx, o, "type", type_names[self->type]);
    digits_put_notation(cx, o, &self->digits);
    digits_put_counts(cx, o, &self->digits);
    put_value(cx, o, "pluralCategories", categories);
    digits_put_rounding(cx, o, &self->digits);
    return value_from_object(o);
}

/* clang-format off */
DEFINE_SERVICE(plural_rules_service, "PluralRules", 0, (.make = plural_rules_make),
    METHOD("resolvedOptions", 0, plural_rules_resolved_options),
    METHOD("select", 1, plural_rules_select),
    METHOD("selectRange", 2, plural_rules_select_range));
/* clang-format on */
