/* intl.c: the Intl object. https://tc39.es/ecma402/#intl-object */
#include "builtins/intl/intl.h"

#include "builtins/intl/locale_object.h"
#include "builtins/intl/numbers.h"

#include <unicode/ucurr.h>
#include <unicode/ustring.h>

/* https://tc39.es/ecma402/#sec-transform-case */
const char *intl_case_language(Context *cx, Args args) {
    static const char *const special_languages[] = {"az", "el", "hy", "lt", "tr", NULL};
    Array *tags;
    TRY_OR(NULL, tags, locale_list_canonicalize(cx, args_get(args, 0)));
    Chars tag =
        tags->length != 0 ? string_chars(value_as_string(array_at(tags, 0))) : chars_from_ascii(default_locale(cx));
    if (tag.length > 2 && chars_at(tag, 2) != '-') return "";
    int found = choice_find(special_languages, (char[]){(char)chars_at(tag, 0), (char)chars_at(tag, 1), '\0'});
    return found == NOT_GIVEN ? "" : special_languages[found];
}

static Value intl_get_canonical_locales(Context *cx, Args args) {
    return result_from_array(locale_list_canonicalize(cx, args_get(args, 0)));
}

/* Those that have a name. */
static Array *list_currencies(Context *cx) {
    Array *list = array_new(cx, 0);
    UErrorCode error = U_ZERO_ERROR;
    UEnumeration *codes = ucurr_openISOCurrencies(UCURR_ALL, &error);
    for (const char *code; list && (code = uenum_next(codes, NULL, &error));) {
        UChar units[4];
        int32_t length;
        bool has_name = ucurr_getName(u_uastrcpy(units, code), "en", UCURR_LONG_NAME, NULL, &length, &error) != units;
        if (has_name && !list_add_text(cx, list, code)) list = NULL;
    }
    uenum_close(codes);
    return list && icu_check(cx, error) ? list : NULL;
}

static Array *list_units(Context *cx) {
    Array *list = array_new(cx, 0);
    for (const char *const *unit = sanctioned_units; *unit; unit++) CHECK_OR(NULL, list_add_text(cx, list, *unit));
    return list;
}

static Value intl_supported_values_of(Context *cx, Args args) {
    String *key;
    Array *values;
    TRY(key, value_to_string(cx, args_get(args, 0)));
    if (string_equals_ascii(key, "timeZone")) return time_zone_list(cx, NULL);
    if (string_equals_ascii(key, "calendar"))
        values = keyword_values(cx, KEY_CALENDAR, NULL);
    else if (string_equals_ascii(key, "collation"))
        values = keyword_values(cx, KEY_COLLATION, NULL);
    else if (string_equals_ascii(key, "numberingSystem"))
        values = keyword_values(cx, KEY_NUMBERS, NULL);
    else if (string_equals_ascii(key, "currency"))
        values = list_currencies(cx);
    else if (string_equals_ascii(key, "unit"))
        values = list_units(cx);
    else
        return throw_range_error(cx, "Invalid key : %S", key);
    return values ? list_sort_unique(cx, values) : VALUE_EXCEPTION;
}

static const ObjectSpec *const classes[] = {
    &date_time_format_service.spec,
    &number_format_service.spec,
    &collator_service.spec,
    &plural_rules_service.spec,
    &relative_time_format_service.spec,
    &list_format_service.spec,
    &locale_spec,
    &display_names_service.spec,
    &segmenter_service.spec,
    &duration_format_service.spec,
};

static void add_classes(Context *cx, Object *intl) {
    for (size_t i = 0; i < COUNT_OF(classes); i++) {
        Value constructor = value_from_object(spec_constructor(cx, classes[i]));
        object_put(cx, intl, key_from_ascii(cx, classes[i]->constructor->name), constructor, ATTR_HIDDEN);
    }
}

static const PropertySpec intl_properties[] = {
    METHOD("getCanonicalLocales", 1, intl_get_canonical_locales),
    METHOD("supportedValuesOf", 1, intl_supported_values_of),
    TO_STRING_TAG("Intl"),
};

const ObjectSpec intl_spec = {OBJECT_SPEC(intl_properties), .finish = add_classes};
