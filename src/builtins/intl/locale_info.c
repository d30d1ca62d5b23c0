/* locale_info.c: what an Intl.Locale tells of its region's customs. https://tc39.es/proposal-intl-locale-info/ */
#include "builtins/intl/date_pattern.h"
#include "builtins/intl/locale_object.h"

#include <stdio.h>
#include <unicode/uchar.h>
#include <unicode/ures.h>
#include <unicode/uscript.h>

const char *const weekday_keywords[] = {"sun", "mon", "tue", "wed", "thu", "fri", "sat", NULL};

/* The region in a keyword such as "rg-gbzzzz" or "sd-usca". */
static bool region_from_keyword(const LanguageTag *tag, const char *key, char region[4]) {
    Subtags place;
    if (!subtags_get(&tag->keywords, TWO_LETTER_KEYS, key, &place) || strlen(place.text) < 3) return false;
    place.text[is_ascii_digit(place.text[0]) ? 3 : 2] = '\0';
    if (!subtag_is_region(place.text)) return false;
    text_copy_into(region, 4, place.text);
    return true;
}

/* A few languages tell the time otherwise than their region does, such as French in Canada. */
static bool has_own_hours(const char *name) {
    UErrorCode error = U_ZERO_ERROR;
    UResourceBundle *bundle = ures_openDirect(NULL, "supplementalData", &error);
    ures_getByKey(bundle, "timeData", bundle, &error);
    ures_getByKey(bundle, name, bundle, &error);
    ures_close(bundle);
    return U_SUCCESS(error);
}

/* ICU's name for the language with the region whose customs apply. ICU remembers for good each name that it has been
 * asked for, so a language that makes no difference is left out. */
static void name_for_customs(const LanguageTag *tag, char name[LOCALE_SIZE]) {
    LanguageId id = tag->id;
    if (!region_from_keyword(tag, "rg", id.region) && !id.region[0] && !region_from_keyword(tag, "sd", id.region))
        language_id_change_likely(&id, LIKELY_SUBTAGS_ADD);
    language_id_canonicalize(&id);
    ascii_upper(id.region);
    const char *region = id.region[0] ? id.region : "001", *no_language = "zxx";
    snprintf(name, LOCALE_SIZE, "%s_%s", id.language, region);
    if (!has_own_hours(name)) snprintf(name, LOCALE_SIZE, "%s_%s", no_language, region);
}

static const char *default_hour_cycle(Context *cx, const char *icu_locale) {
    const Resource *generator;
    TRY_OR(NULL, generator, handle_get(cx, &pattern_generator_type, icu_locale, ""));
    UErrorCode error = U_ZERO_ERROR;
    UDateFormatHourCycle cycle = udatpg_getDefaultHourCycle(generator->data, &error); /* in the order of HourCycle */
    return hour_cycle_names[U_SUCCESS(error) ? (HourCycle)cycle : HOURS_23];
}

static Value list_of_one(Context *cx, const char *text) {
    Array *list = array_new(cx, 1);
    return text && list_add_text(cx, list, text) ? value_from_array(list) : VALUE_EXCEPTION;
}

Value locale_builtin_get_values(Context *cx, Args args) {
    Keyword keyword = args_variant(args);
    LanguageTag tag;
    Subtags chosen;
    CHECK(locale_this(cx, args, &tag));
    if (subtags_get(&tag.keywords, TWO_LETTER_KEYS, keyword_keys[keyword], &chosen))
        return list_of_one(cx, chosen.text);
    ResolvedLocale locale = {0};
    if (keyword == KEY_CALENDAR || keyword == KEY_HOUR_CYCLE)
        name_for_customs(&tag, locale.base);
    else if (!locale_find_available(&tag.id, locale.base))
        COPY_TEXT(locale.base, "root");
    locale_tag_to_icu(locale.base);
    if (keyword == KEY_HOUR_CYCLE) return list_of_one(cx, default_hour_cycle(cx, locale.base));
    if (keyword == KEY_NUMBERS) return list_of_one(cx, locale_numbering_system(&locale, chosen.text));
    Array *values;
    TRY(values, keyword_values(cx, keyword, locale.base));
    return keyword == KEY_COLLATION ? list_sort_unique(cx, values) : value_from_array(values);
}

typedef struct ZoneCollector {
    ZoneVisitor visitor;
    Context *cx;
    Array *list;
    bool has_failed;
} ZoneCollector;

static void collect_zone(ZoneVisitor *visitor, const char *id) {
    ZoneCollector *self = CONTAINER_OF(visitor, ZoneCollector, visitor);
    self->has_failed = self->has_failed || !list_add_text(self->cx, self->list, id);
}

Value time_zone_list(Context *cx, const char *region) {
    enum { MOST_AHEAD = 14, MOST_BEHIND = 12 };
    ZoneCollector collector = {{collect_zone}, cx, array_new(cx, 0), false};
    if (!time_zone_visit_inhabited(region, &collector.visitor)) return throw_out_of_memory(cx);
    for (int hours = -MOST_AHEAD; !region && hours <= MOST_BEHIND; hours++) {
        char id[TIME_ZONE_ID_SIZE];
        snprintf(id, sizeof id, "Etc/GMT%+d", hours);
        collect_zone(&collector.visitor, hours == 0 ? "UTC" : id);
    }
    return collector.has_failed ? VALUE_EXCEPTION : list_sort_unique(cx, collector.list);
}

Value locale_builtin_get_time_zones(Context *cx, Args args) {
    LanguageTag tag;
    CHECK(locale_this(cx, args, &tag));
    ascii_upper(tag.id.region);
    return tag.id.region[0] ? time_zone_list(cx, tag.id.region) : VALUE_UNDEFINED;
}

Value locale_builtin_get_text_info(Context *cx, Args args) {
    LanguageTag tag;
    CHECK(locale_this(cx, args, &tag));
    if (!tag.id.script[0]) language_id_change_likely(&tag.id, LIKELY_SUBTAGS_ADD);
    UScriptCode script = u_getPropertyValueEnum(UCHAR_SCRIPT, tag.id.script);
    Object *info = object_new(cx);
    if (script == USCRIPT_INVALID_CODE)
        put_value(cx, info, "direction", VALUE_UNDEFINED);
    else
        put_text(cx, info, "direction", uscript_isRightToLeft(script) ? "rtl" : "ltr");
    return value_from_object(info);
}

/* Its days count from 1 for Monday, and ICU's from 1 for Sunday. */
Value locale_builtin_get_week_info(Context *cx, Args args) {
    LanguageTag tag;
    char name[LOCALE_SIZE];
    CHECK(locale_this(cx, args, &tag));
    name_for_customs(&tag, name);
    UErrorCode error = U_ZERO_ERROR;
    UCalendar *calendar = ucal_open(u"UTC", -1, name, UCAL_GREGORIAN, &error);
    CHECK(icu_check(cx, error));
    int after_sunday = ucal_getAttribute(calendar, UCAL_FIRST_DAY_OF_WEEK) - UCAL_SUNDAY;
    Value weekend[7];
    uint32_t weekend_count = 0;
    for (int day = 1; day <= 7; day++)
        if (ucal_getDayOfWeekType(calendar, UCAL_SUNDAY + day % 7, &error) != UCAL_WEEKDAY)
            weekend[weekend_count++] = value_from_int(day);
    ucal_close(calendar);
    Subtags first;
    if (subtags_get(&tag.keywords, TWO_LETTER_KEYS, "fw", &first) &&
        choice_find(weekday_keywords, first.text) != NOT_GIVEN)
        after_sunday = choice_find(weekday_keywords, first.text);
    Object *info = object_new(cx);
    put_int(cx, info, "firstDay", after_sunday == 0 ? 7 : after_sunday);
    put_value(cx, info, "weekend", value_from_array(array_from_values(cx, weekend, weekend_count)));
    return value_from_object(info);
}
