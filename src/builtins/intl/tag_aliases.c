/* tag_aliases.c: the changes to a language tag that need CLDR's data: aliases, and likely subtags. ICU's C API applies
 * no aliases, so they are read from its tables here. */
#include "builtins/intl/tag.h"

#include <stdio.h>
#include <unicode/uloc.h>
#include <unicode/ures.h>
#include <unicode/ustring.h>

enum { ALIAS_SIZE = 128, MAX_ROUNDS = 8 /* one replacement may allow another */ };

/* Gives the replacements for `key` in one of the tables, in lower case, with spaces between them and dashes inside. */
static bool find_alias(const char *table, const char *key, char replacement[ALIAS_SIZE]) {
    UErrorCode error = U_ZERO_ERROR;
    UResourceBundle *bundle = ures_openDirect(NULL, "metadata", &error);
    const char *const path[] = {"alias", table, key};
    for (size_t i = 0; i < COUNT_OF(path); i++) ures_getByKey(bundle, path[i], bundle, &error);
    int32_t length = 0;
    const UChar *units = ures_getStringByKey(bundle, "replacement", &length, &error);
    bool is_found = U_SUCCESS(error) && length < ALIAS_SIZE;
    for (int32_t i = 0; is_found && i < length; i++) replacement[i] = units[i] == '_' ? '-' : (char)units[i];
    ures_close(bundle);
    if (!is_found) return false;
    replacement[length] = '\0';
    ascii_lower(replacement);
    return true;
}

void language_id_change_likely(LanguageId *id, LikelySubtags change) {
    char name[ULOC_FULLNAME_CAPACITY], changed[ULOC_FULLNAME_CAPACITY];
    UErrorCode error = U_ZERO_ERROR;
    snprintf(name, sizeof name, "%s%s%s%s%s", id->language, id->script[0] ? "_" : "", id->script,
             id->region[0] ? "_" : "", id->region);
    uloc_addLikelySubtags(name, changed, sizeof changed - 1, &error);
    if (change == LIKELY_SUBTAGS_REMOVE && U_SUCCESS(error)) {
        COPY_TEXT(name, changed);
        uloc_minimizeSubtags(name, changed, sizeof changed - 1, &error);
    }
    LanguageId found;
    uloc_toLanguageTag(changed, name, sizeof name - 1, false, &error);
    if (U_FAILURE(error) || !language_id_parse(name, &found)) return;
    COPY_TEXT(id->language, found.language);
    COPY_TEXT(id->script, found.script);
    COPY_TEXT(id->region, found.region);
}

/* Applies the rule for `language`, with the region and the variant unless they are empty, if there is one. */
static bool apply_language_rule(LanguageId *id, const char *language, const char *region, const char *variant) {
    char key[32], capitals[sizeof id->region], text[ALIAS_SIZE];
    COPY_TEXT(capitals, region);
    ascii_upper(capitals);
    snprintf(key, sizeof key, "%s%s%s%s%s", language, *region ? "_" : "", capitals, *variant ? "_" : "", variant);
    LanguageTag rule;
    if (!find_alias("language", key, text) || !tag_parse(text, &rule)) return false;
    if (strcmp(rule.id.language, "und") != 0) COPY_TEXT(id->language, rule.id.language);
    if (!id->script[0]) COPY_TEXT(id->script, rule.id.script);
    if (*region || !id->region[0]) COPY_TEXT(id->region, rule.id.region);
    if (*variant) subtags_set(&id->variants, EACH_SUBTAG, variant, NULL);
    if (rule.id.variants.text[0]) subtags_set(&id->variants, EACH_SUBTAG, rule.id.variants.text, "");
    return true;
}

static bool replace_language(LanguageId *id) {
    char variant[9];
    for (const char *at = id->variants.text; subtags_next(&at, EACH_SUBTAG, variant, NULL);) {
        if (apply_language_rule(id, id->language, "", variant) || apply_language_rule(id, "und", "", variant))
            return true;
    }
    return (id->region[0] && apply_language_rule(id, id->language, id->region, "")) ||
           apply_language_rule(id, id->language, "", "");
}

/* A country that has split becomes the part where the language is likeliest, or else the first. */
static bool replace_region(LanguageId *id) {
    char key[sizeof id->region], regions[ALIAS_SIZE];
    COPY_TEXT(key, id->region);
    ascii_upper(key);
    if (!key[0] || !find_alias("territory", key, regions)) return false;
    LanguageId likely = *id;
    likely.region[0] = '\0';
    language_id_change_likely(&likely, LIKELY_SUBTAGS_ADD);
    bool is_among_them = likely.region[0] && strstr(regions, likely.region);
    *strchrnul(regions, ' ') = '\0';
    COPY_TEXT(id->region, is_among_them ? likely.region : regions);
    return true;
}

static bool replace_script(LanguageId *id) {
    char key[sizeof id->script], script[ALIAS_SIZE];
    COPY_TEXT(key, id->script);
    key[0] &= ~0x20;
    if (!key[0] || !find_alias("script", key, script)) return false;
    COPY_TEXT(id->script, script);
    return true;
}

static bool replace_variant(LanguageId *id) {
    char variant[9], replacement[ALIAS_SIZE];
    for (const char *at = id->variants.text; subtags_next(&at, EACH_SUBTAG, variant, NULL);) {
        if (!find_alias("variant", variant, replacement)) continue;
        subtags_set(&id->variants, EACH_SUBTAG, variant, NULL);
        subtags_set(&id->variants, EACH_SUBTAG, replacement, "");
        /* CLDR's one rule for two variants: the first only led up to the second. */
        if (strcmp(variant, "heploc") == 0) subtags_set(&id->variants, EACH_SUBTAG, "hepburn", NULL);
        return true;
    }
    return false;
}

void language_id_canonicalize(LanguageId *id) {
    for (int round = 0; round < MAX_ROUNDS; round++)
        if (!replace_language(id) && !replace_region(id) && !replace_script(id) && !replace_variant(id)) return;
}

static void replace_type(const char *key, Subtags *value) {
    const char *type = value->text[0] ? uloc_toUnicodeLocaleType(key, value->text) : NULL;
    if (type) COPY_TEXT(value->text, type);
    ascii_lower(value->text);
}

void keyword_canonicalize(const char *key, Subtags *value) {
    char places[ALIAS_SIZE];
    bool is_place = strcmp(key, "rg") == 0 || strcmp(key, "sd") == 0;
    if (!is_place) {
        replace_type(key, value);
    } else if (find_alias("subdivision", value->text, places)) {
        *strchrnul(places, ' ') = '\0';
        snprintf(value->text, sizeof value->text, "%s%s", places, strlen(places) == 2 ? "zzzz" : "");
    }
    if (strcmp(value->text, "true") == 0) value->text[0] = '\0';
}

static void canonicalize_groups(Subtags *groups, void (*canonicalize)(const char *key, Subtags *value)) {
    Subtags old, value;
    char key[9];
    COPY_TEXT(old.text, groups->text);
    for (const char *at = old.text; subtags_next(&at, TWO_LETTER_KEYS, key, &value);) {
        canonicalize(key, &value);
        subtags_set(groups, TWO_LETTER_KEYS, key, value.text);
    }
}

void tag_canonicalize(LanguageTag *tag) {
    language_id_canonicalize(&tag->id);
    canonicalize_groups(&tag->keywords, keyword_canonicalize);
    Subtags content, fields;
    LanguageId source;
    if (!subtags_get(&tag->extensions, SINGLETON_KEYS, "t", &content) ||
        !transform_parse(content.text, &source, &fields))
        return;
    content.text[0] = '\0';
    if (source.language[0]) {
        language_id_canonicalize(&source);
        language_id_format(&source, &content);
        ascii_lower(content.text);
    }
    canonicalize_groups(&fields, replace_type);
    subtags_append(&content, fields.text);
    subtags_set(&tag->extensions, SINGLETON_KEYS, "t", content.text);
}
