/* locales.c: lists of locales, and choosing among them. Every service has the same available locales, and "best fit" is
 * the same as "lookup". */
#include "builtins/intl/locales.h"

#include "builtins/intl/locale_object.h"
#include "builtins/intl/state.h"

#include <stdio.h>
#include <unicode/ucal.h>
#include <unicode/uloc.h>
#include <unicode/unumsys.h>

const char *const keyword_keys[KEYWORD_COUNT] = {"ca", "co", "hc", "kf", "kn", "nu"};
const char *const hour_cycle_names[] = {"h11", "h12", "h23", "h24", NULL};
const char *const case_first_names[] = {"upper", "lower", "false", NULL};

/* ---- Lists of tags ---- */

static Value throw_too_long(Context *cx) {
    return throw_range_error(cx, "A language tag may have at most %d characters", TAG_MAX_LENGTH);
}

bool tag_from_string(Context *cx, const String *text, LanguageTag *out) {
    char ascii[TAG_MAX_LENGTH + 1];
    if (string_to_ascii(text, ascii, sizeof ascii) && tag_parse(ascii, out)) return true;
    if (string_length(text) > TAG_MAX_LENGTH) return FAIL(false, throw_too_long(cx));
    return FAIL(false, throw_range_error(cx, "Invalid language tag: %S", text));
}

String *tag_to_string(Context *cx, const LanguageTag *tag) {
    Subtags text;
    tag_format(tag, &text);
    if (strlen(text.text) > TAG_MAX_LENGTH) return FAIL(NULL, throw_too_long(cx));
    return string_from_ascii(cx, text.text);
}

static NOINLINE String *canonicalize_tag(Context *cx, String *text) {
    String *canonical = (String *)recent_find(cx, RECENT_TAG, value_from_string(text));
    if (canonical) return canonical;
    LanguageTag tag;
    CHECK_OR(NULL, tag_from_string(cx, text, &tag));
    tag_canonicalize(&tag);
    TRY_OR(NULL, canonical, tag_to_string(cx, &tag));
    recent_keep(cx, RECENT_TAG, value_from_string(text), &canonical->cell);
    return canonical;
}

static String *tag_of_item(Context *cx, Value item) {
    String *text = locale_object_tag(item);
    if (text) return text;
    if (!value_is_string(item) && !value_is_object(item))
        return FAIL(NULL, throw_type_error(cx, "Language ID should be string or object."));
    TRY_OR(NULL, text, value_to_string(cx, item));
    return canonicalize_tag(cx, text);
}

Array *locale_list_canonicalize(Context *cx, Value locales) {
    Array *tags = array_new(cx, 1);
    String *tag;
    if (value_is_undefined(locales)) return tags;
    if (value_is_string(locales) || locale_object_tag(locales)) {
        TRY_OR(NULL, tag, tag_of_item(cx, locales));
        return array_push(cx, tags, value_from_string(tag)) ? tags : NULL;
    }
    Object *list, *seen = object_new_with_prototype(cx, NULL);
    uint64_t length;
    TRY_OR(NULL, list, value_to_object(cx, locales));
    CHECK_OR(NULL, length_of_array_like(cx, list, &length));
    for (uint64_t i = 0; i < length; i++) {
        PropertyKey key;
        Maybe is_present;
        Value item;
        CHECK_OR(NULL, context_poll(cx));
        TRY_OR(NULL, key, key_from_uint64(cx, i));
        TRY_OR(NULL, is_present, object_has(cx, list, key));
        if (!is_present) continue;
        TRY_OR(NULL, item, object_get(cx, list, key));
        TRY_OR(NULL, tag, tag_of_item(cx, item));
        TRY_OR(NULL, key, key_from_string(cx, tag));
        if (object_find_slot(cx, seen, key) != SLOT_NOT_FOUND) continue;
        CHECK_OR(NULL, object_add(cx, seen, key, VALUE_TRUE, ATTR_ALL));
        CHECK_OR(NULL, array_push(cx, tags, value_from_string(tag)));
    }
    return tags;
}

/* ---- Available locales ---- */

void locale_tag_to_icu(char *tag) {
    while ((tag = strchr(tag, '-'))) *tag = '_';
}

static bool is_available(const char *tag) {
    char name[LOCALE_SIZE];
    COPY_TEXT(name, tag);
    locale_tag_to_icu(name);
    for (int32_t low = 0, high = uloc_countAvailable(); low < high;) {
        int32_t middle = low + (high - low) / 2;
        int order = strcmp(name, uloc_getAvailable(middle));
        if (order == 0) return true;
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    /* Those that leave out a script, such as zh_TW. */
    UErrorCode error = U_ZERO_ERROR;
    UEnumeration *aliases = uloc_openAvailableByType(ULOC_AVAILABLE_ONLY_LEGACY_ALIASES, &error);
    const char *alias;
    while ((alias = uenum_next(aliases, NULL, &error)) && strcmp(alias, name) != 0) continue;
    uenum_close(aliases);
    return alias != NULL;
}

bool locale_find_available(const LanguageId *id, char tag[LOCALE_SIZE]) {
    LanguageId plain = {0}; /* no locale with a variant is available */
    memcpy(&plain, id, offsetof(LanguageId, variants));
    Subtags text;
    language_id_format(&plain, &text);
    text_copy_into(tag, LOCALE_SIZE, text.text);
    for (char *dash; !is_available(tag); *dash = '\0')
        if (!(dash = strrchr(tag, '-'))) return false;
    return true;
}

/* Finds the next of the tags, from `*index`, that is available. MAYBE_NO at the end. */
static Maybe next_available(Context *cx, const Array *tags, uint32_t *index, LanguageTag *tag,
                            char found[LOCALE_SIZE]) {
    while (*index < tags->length) {
        CHECK_OR(MAYBE_FAILED, context_poll(cx));
        CHECK_OR(MAYBE_FAILED, tag_from_string(cx, value_as_string(array_at(tags, (*index)++)), tag));
        if (locale_find_available(&tag->id, found)) return MAYBE_YES;
    }
    return MAYBE_NO;
}

/* https://tc39.es/ecma402/#sec-filterlocales */
Value locale_builtin_supported_locales_of(Context *cx, Args args) {
    LocaleRequest request;
    Options options = locale_request_open(cx, &request, (Value[]){args_get(args, 0), args_get(args, 1)},
                                          OPTIONS_COERCED, "supportedLocalesOf");
    if (options.has_failed) return VALUE_EXCEPTION;
    Array *supported = array_new(cx, 0);
    LanguageTag tag;
    char found[LOCALE_SIZE];
    for (uint32_t index = 0;;) {
        Maybe has_more;
        TRY(has_more, next_available(cx, request.tags, &index, &tag, found));
        if (!has_more) return value_from_array(supported);
        CHECK(array_push(cx, supported, array_at(request.tags, index - 1)));
    }
}

/* ---- Requests ---- */

void option_locale_matcher(Options *options) {
    option_choice(options, "localeMatcher", CHOICES("lookup", "best fit"), 0);
}

Options locale_request_open(Context *cx, LocaleRequest *request, const Value arguments[2], OptionsRule rule,
                            const char *owner) {
    *request = (LocaleRequest){.tags = locale_list_canonicalize(cx, arguments[0])};
    if (!request->tags) return (Options){.cx = cx, .has_failed = true};
    Options options = options_open(cx, arguments[1], rule, owner);
    option_locale_matcher(&options);
    return options;
}

void locale_request_set(LocaleRequest *request, Keyword keyword, const char *value) {
    request->is_relevant[keyword] = true;
    COPY_TEXT(request->options[keyword], value ? value : "");
}

bool option_type(Options *options, const char *name, const char *key, Subtags *value) {
    String *given = option_string(options, name);
    if (!given) return false;
    if (!string_to_ascii(given, value->text, TAG_MAX_LENGTH) || !subtags_are_type(value->text)) {
        OPTIONS_FAIL(options, throw_range_error, "Invalid %s : %S", name, given);
        return false;
    }
    ascii_lower(value->text);
    keyword_canonicalize(key, value);
    return true;
}

void locale_request_read(LocaleRequest *request, Options *options, Keyword keyword, const char *name) {
    Subtags value;
    locale_request_set(request, keyword, option_type(options, name, keyword_keys[keyword], &value) ? value.text : NULL);
}

/* Adds the keyword to `obeyed` if its value comes from the tag. */
static void resolve_keyword(Keyword keyword, const char *option, const Subtags *in_tag, ResolvedLocale *out,
                            Subtags *obeyed) {
    Subtags asked;
    const char *key = keyword_keys[keyword];
    bool is_asked = subtags_get(in_tag, TWO_LETTER_KEYS, key, &asked);
    const char *value = !is_asked ? "" : asked.text[0] ? asked.text : "true";
    if (is_asked && !keyword_is_supported(keyword, out->base, value)) value = "";
    if (*option && strcmp(option, value) != 0 && keyword_is_supported(keyword, out->base, option))
        value = option;
    else if (*value)
        subtags_set(obeyed, TWO_LETTER_KEYS, key, asked.text);
    COPY_TEXT(out->values[keyword], value);
}

NOINLINE void locale_resolve(const LocaleRequest *request, Options *options, ResolvedLocale *out) {
    if (options->has_failed) return;
    LanguageTag tag;
    uint32_t index = 0;
    Maybe is_found = next_available(options->cx, request->tags, &index, &tag, out->base);
    if ((options->has_failed = FAILED(is_found))) return;
    if (!is_found) {
        COPY_TEXT(out->base, default_locale(options->cx));
        tag.keywords.text[0] = '\0';
    }
    Subtags text, obeyed;
    obeyed.text[0] = '\0';
    COPY_TEXT(text.text, out->base);
    locale_tag_to_icu(out->base);
    for (Keyword keyword = 0; keyword < KEYWORD_COUNT; keyword++) {
        if (request->is_relevant[keyword])
            resolve_keyword(keyword, request->options[keyword], &tag.keywords, out, &obeyed);
    }
    if (obeyed.text[0]) subtags_append(&text, "u");
    subtags_append(&text, obeyed.text);
    COPY_TEXT(out->tag, text.text);
}

void locale_for_icu(const ResolvedLocale *locale, char name[ICU_LOCALE_SIZE]) {
    static const Keyword passed_on[] = {KEY_CALENDAR, KEY_COLLATION, KEY_NUMBERS};
    text_copy_into(name, ICU_LOCALE_SIZE, locale->base);
    for (size_t i = 0; i < COUNT_OF(passed_on); i++) {
        const char *key = keyword_keys[passed_on[i]], *value = locale->values[passed_on[i]];
        const char *old_key = *value ? uloc_toLegacyKey(key) : NULL,
                   *old_value = *value ? uloc_toLegacyType(key, value) : NULL;
        size_t used = strlen(name);
        if (old_key && old_value)
            snprintf(name + used, ICU_LOCALE_SIZE - used, "%c%s=%s", strchr(name, '@') ? ';' : '@', old_key, old_value);
    }
}

const char *locale_numbering_system(const ResolvedLocale *locale, char buffer[KEYWORD_VALUE_SIZE]) {
    text_copy_into(buffer, KEYWORD_VALUE_SIZE, locale->values[KEY_NUMBERS]);
    if (buffer[0]) return buffer;
    UErrorCode error = U_ZERO_ERROR;
    UNumberingSystem *system = unumsys_open(locale->base, &error);
    text_copy_into(buffer, KEYWORD_VALUE_SIZE, U_SUCCESS(error) ? unumsys_getName(system) : "latn");
    unumsys_close(system);
    return buffer;
}

const char *locale_calendar(const ResolvedLocale *locale, char buffer[KEYWORD_VALUE_SIZE]) {
    text_copy_into(buffer, KEYWORD_VALUE_SIZE, locale->values[KEY_CALENDAR]);
    if (buffer[0]) return buffer;
    UErrorCode error = U_ZERO_ERROR;
    UEnumeration *preferred = ucal_getKeywordValuesForLocale("calendar", locale->base, true, &error);
    const char *first = uenum_next(preferred, NULL, &error),
               *type = first ? uloc_toUnicodeLocaleType("ca", first) : NULL;
    text_copy_into(buffer, KEYWORD_VALUE_SIZE, type ? type : "gregory");
    uenum_close(preferred);
    return buffer;
}
