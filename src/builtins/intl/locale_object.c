/* locale_object.c: an Intl.Locale holds only its canonical tag, and parses that again for each question.
 * https://tc39.es/ecma402/#locale-objects */
#include "builtins/intl/locale_object.h"

String *locale_object_tag(Value v) {
    const Instance *instance = value_as_instance(v, &locale_spec);
    return instance ? value_as_string(instance->fields[0]) : NULL;
}

static String *tag_of_this(Context *cx, Args args) {
    String *text = locale_object_tag(args_this(args));
    if (text) return text;
    return FAIL(NULL, throw_type_error(cx, "Method Intl.Locale.prototype.%s called on incompatible receiver %V",
                                       args_callee(args)->spec->name, args_this(args)));
}

bool locale_this(Context *cx, Args args, LanguageTag *out) {
    const String *text = tag_of_this(cx, args);
    return text && tag_from_string(cx, text, out);
}

static Value locale_new(Context *cx, Object *prototype, LanguageTag *tag) {
    String *text;
    tag_canonicalize(tag);
    TRY(text, tag_to_string(cx, tag));
    Instance *instance = instance_new(cx, &locale_spec, prototype, 1);
    instance_set(cx, instance, 0, value_from_string(text));
    return value_from_object(&instance->object);
}

/* ---- The constructor ---- */

static void read_subtag(Options *options, const char *name, bool (*is_valid)(const char *text), char *subtag,
                        size_t size) {
    String *given = option_string(options, name);
    if (given && !(string_to_ascii(given, subtag, size) && is_valid(subtag)))
        OPTIONS_FAIL(options, throw_range_error, "Invalid %s : %S", name, given);
    ascii_lower(subtag);
}

/* https://tc39.es/ecma402/#sec-updatelanguageid */
static void read_language_id(Options *options, LanguageId *id) {
    read_subtag(options, "language", subtag_is_language, id->language, sizeof id->language);
    read_subtag(options, "script", subtag_is_script, id->script, sizeof id->script);
    read_subtag(options, "region", subtag_is_region, id->region, sizeof id->region);
    char text[TAG_MAX_LENGTH];
    String *variants = option_string(options, "variants");
    if (variants && !(string_to_ascii(variants, text, sizeof text) && variants_parse(text, &id->variants)))
        OPTIONS_FAIL(options, throw_range_error, "Invalid variants : %S", variants);
}

static void read_type(Options *options, const char *name, const char *key, Subtags *keywords) {
    Subtags value;
    if (option_type(options, name, key, &value)) subtags_set(keywords, TWO_LETTER_KEYS, key, value.text);
}

static void read_choice(Options *options, const char *name, const char *key, const char *const *choices,
                        Subtags *keywords) {
    int choice = option_choice(options, name, choices, NOT_GIVEN);
    if (choice != NOT_GIVEN) subtags_set(keywords, TWO_LETTER_KEYS, key, choices[choice]);
}

/* A name, or a number in which both 0 and 7 are Sunday. */
static void read_first_day(Options *options, Subtags *keywords) {
    char text[TAG_MAX_LENGTH];
    String *given = option_string(options, "firstDayOfWeek");
    if (!given) return;
    string_to_ascii(given, text, sizeof text);
    if (text[0] >= '0' && text[0] <= '7' && !text[1]) COPY_TEXT(text, weekday_keywords[(text[0] - '0') % 7]);
    ascii_lower(text);
    if (subtags_are_type(text))
        subtags_set(keywords, TWO_LETTER_KEYS, "fw", text);
    else
        OPTIONS_FAIL(options, throw_range_error, "Invalid firstDayOfWeek : %S", given);
}

static void read_keywords(Options *options, Subtags *keywords) {
    read_type(options, "calendar", "ca", keywords);
    read_type(options, "collation", "co", keywords);
    read_first_day(options, keywords);
    read_choice(options, "hourCycle", "hc", hour_cycle_names, keywords);
    read_choice(options, "caseFirst", "kf", case_first_names, keywords);
    int numeric = option_bool(options, "numeric", NOT_GIVEN);
    if (numeric != NOT_GIVEN) subtags_set(keywords, TWO_LETTER_KEYS, "kn", numeric ? "" : "false");
    read_type(options, "numberingSystem", "nu", keywords);
}

static Value locale_construct(Context *cx, Args args) {
    Object *prototype;
    Value given = args_get(args, 0);
    CHECK(args_require_new(cx, args));
    TRY(prototype, spec_prototype_for(cx, args_new_target(args), &locale_spec));
    if (!value_is_string(given) && !value_is_object(given))
        return throw_type_error(cx, "First argument to Intl.Locale constructor can't be empty or missing");
    String *text = locale_object_tag(given);
    if (!text) TRY(text, value_to_string(cx, given));
    Options options = options_open(cx, args_get(args, 1), OPTIONS_COERCED, "Intl.Locale");
    LanguageTag tag;
    if (options.has_failed || !tag_from_string(cx, text, &tag)) return VALUE_EXCEPTION;
    tag_canonicalize(&tag);
    read_language_id(&options, &tag.id);
    read_keywords(&options, &tag.keywords);
    return options.has_failed ? VALUE_EXCEPTION : locale_new(cx, prototype, &tag);
}

/* ---- The prototype ---- */

typedef enum { PART_BASE_NAME, PART_LANGUAGE, PART_SCRIPT, PART_REGION, PART_VARIANTS } IdPart;

static Value locale_get_part(Context *cx, Args args) {
    LanguageTag tag;
    CHECK(locale_this(cx, args, &tag));
    Subtags base_name;
    language_id_format(&tag.id, &base_name);
    tag.id.script[0] &= ~0x20;
    ascii_upper(tag.id.region);
    const char *parts[] = {base_name.text, tag.id.language, tag.id.script, tag.id.region, tag.id.variants.text},
               *part = parts[args_variant(args)];
    return *part ? result_from_string(string_from_ascii(cx, part)) : VALUE_UNDEFINED;
}

enum { KEY_FIRST_DAY = KEYWORD_COUNT }; /* which no service obeys */

static Value locale_get_keyword(Context *cx, Args args) {
    LanguageTag tag;
    Subtags value;
    CHECK(locale_this(cx, args, &tag));
    int32_t keyword = args_variant(args);
    bool is_there =
        subtags_get(&tag.keywords, TWO_LETTER_KEYS, keyword == KEY_FIRST_DAY ? "fw" : keyword_keys[keyword], &value);
    if (keyword == KEY_NUMERIC) return value_from_bool(is_there && !value.text[0]);
    return is_there ? result_from_string(string_from_ascii(cx, value.text)) : VALUE_UNDEFINED;
}

static Value locale_change_likely(Context *cx, Args args) {
    LanguageTag tag;
    CHECK(locale_this(cx, args, &tag));
    language_id_change_likely(&tag.id, args_variant(args));
    return locale_new(cx, NULL, &tag);
}

static Value locale_to_string(Context *cx, Args args) { return result_from_string(tag_of_this(cx, args)); }

COMPUTE(locale_constructor, value_from_object(spec_constructor(cx, &locale_spec)))

static const PropertySpec locale_properties[] = {
    COMPUTED_PROPERTY("constructor", locale_constructor, ATTR_HIDDEN),
    METHOD("toString", 0, locale_to_string),
    METHOD("maximize", 0, locale_change_likely, .variant = LIKELY_SUBTAGS_ADD),
    METHOD("minimize", 0, locale_change_likely, .variant = LIKELY_SUBTAGS_REMOVE),
    GETTER("language", locale_get_part, .variant = PART_LANGUAGE),
    GETTER("script", locale_get_part, .variant = PART_SCRIPT),
    GETTER("region", locale_get_part, .variant = PART_REGION),
    GETTER("variants", locale_get_part, .variant = PART_VARIANTS),
    GETTER("baseName", locale_get_part, .variant = PART_BASE_NAME),
    GETTER("calendar", locale_get_keyword, .variant = KEY_CALENDAR),
    GETTER("caseFirst", locale_get_keyword, .variant = KEY_CASE_FIRST),
    GETTER("collation", locale_get_keyword, .variant = KEY_COLLATION),
    GETTER("firstDayOfWeek", locale_get_keyword, .variant = KEY_FIRST_DAY),
    GETTER("hourCycle", locale_get_keyword, .variant = KEY_HOUR_CYCLE),
    GETTER("numeric", locale_get_keyword, .variant = KEY_NUMERIC),
    GETTER("numberingSystem", locale_get_keyword, .variant = KEY_NUMBERS),
    METHOD("getCalendars", 0, locale_builtin_get_values, .variant = KEY_CALENDAR),
    METHOD("getCollations", 0, locale_builtin_get_values, .variant = KEY_COLLATION),
    METHOD("getHourCycles", 0, locale_builtin_get_values, .variant = KEY_HOUR_CYCLE),
    METHOD("getNumberingSystems", 0, locale_builtin_get_values, .variant = KEY_NUMBERS),
    METHOD("getTextInfo", 0, locale_builtin_get_text_info),
    METHOD("getTimeZones", 0, locale_builtin_get_time_zones),
    METHOD("getWeekInfo", 0, locale_builtin_get_week_info),
    TO_STRING_TAG("Intl.Locale"),
};

const ObjectSpec locale_spec = {OBJECT_SPEC(locale_properties),
                                .constructor = CONSTRUCTOR("Locale", 1, locale_construct)};
