/* tag.c: reads and writes language tags. */
#include "builtins/intl/tag.h"

#include "base/chars.h"

void text_copy_into(char *to, size_t size, const char *from) {
    size_t length = MIN(strlen(from), size - 1);
    memmove(to, from, length);
    to[length] = '\0';
}

void ascii_lower(char *text) {
    for (; *text; text++)
        if (*text >= 'A' && *text <= 'Z') *text |= 0x20;
}

void ascii_upper(char *text) {
    for (; *text; text++)
        if (*text >= 'a' && *text <= 'z') *text &= ~0x20;
}

/* ---- Lists of subtags ---- */

static size_t subtag_length(const char *at) { return (size_t)(strchrnul(at, '-') - at); }

static const char *after_subtag(const char *at) {
    at += subtag_length(at);
    return *at ? at + 1 : at;
}

static void append_part(Subtags *list, const char *more, size_t length) {
    size_t used = strlen(list->text);
    if (length == 0 || used + length + 2 > TAG_SIZE) return;
    if (used != 0) list->text[used++] = '-';
    *(char *)mempcpy(list->text + used, more, length) = '\0';
}

void subtags_append(Subtags *list, const char *more) { append_part(list, more, strlen(more)); }

bool subtags_next(const char **at, Grouping grouping, char key[9], Subtags *value) {
    if (!**at) return false;
    text_copy_into(key, MIN(subtag_length(*at), 8) + 1, *at);
    if (value) value->text[0] = '\0';
    for (*at = after_subtag(*at); grouping != EACH_SUBTAG && **at && subtag_length(*at) != grouping;
         *at = after_subtag(*at)) {
        if (value) append_part(value, *at, subtag_length(*at));
    }
    return true;
}

bool subtags_get(const Subtags *list, Grouping grouping, const char *key, Subtags *value) {
    char found[9];
    for (const char *at = list->text; subtags_next(&at, grouping, found, value);)
        if (strcmp(found, key) == 0) return true;
    return false;
}

void subtags_set(Subtags *list, Grouping grouping, const char *key, const char *value) {
    const char *start = list->text, *end = start; /* of its old group, which may be empty */
    char found[9];
    for (const char *next = start; subtags_next(&next, grouping, found, NULL) && strcmp(found, key) <= 0; end = next)
        if (strcmp(found, key) < 0) start = next;
    Subtags changed;
    changed.text[0] = '\0';
    size_t before = (size_t)(start - list->text);
    append_part(&changed, list->text, before - (before != 0 && start[-1] == '-'));
    if (value) {
        subtags_append(&changed, key);
        subtags_append(&changed, value);
    }
    subtags_append(&changed, end);
    COPY_TEXT(list->text, changed.text);
}

/* ---- The grammar. Each test looks at the subtag that starts at `at`. ---- */

typedef enum { LETTERS = 1 << 0, DIGITS = 1 << 1, ALPHANUMERIC = LETTERS | DIGITS } CharClass;

static bool char_is(char c, CharClass class) {
    unsigned value = digit_value((uint8_t)c);
    return value < 36 && (class & (value < 10 ? DIGITS : LETTERS));
}

static bool is_run(const char *at, CharClass class, size_t least, size_t most) {
    size_t length = 0;
    while (char_is(at[length], class)) length++;
    return length >= least && length <= most && (at[length] == '\0' || at[length] == '-');
}

static bool is_language(const char *at) { return is_run(at, LETTERS, 2, 3) || is_run(at, LETTERS, 5, 8); }
static bool is_script(const char *at) { return is_run(at, LETTERS, 4, 4); }
static bool is_region(const char *at) { return is_run(at, LETTERS, 2, 2) || is_run(at, DIGITS, 3, 3); }
static bool is_variant(const char *at) { return is_run(at, ALPHANUMERIC, char_is(at[0], DIGITS) ? 4 : 5, 8); }
static bool is_type(const char *at) { return is_run(at, ALPHANUMERIC, 3, 8); }

/* Whether it is all subtags of these lengths. */
static bool is_list(const char *text, size_t least, size_t most) {
    for (; is_run(text, ALPHANUMERIC, least, most); text++) {
        text += subtag_length(text);
        if (!*text) return true;
    }
    return false;
}

bool subtag_is_language(const char *text) { return is_language(text) && !strchr(text, '-'); }
bool subtag_is_script(const char *text) { return is_script(text) && !strchr(text, '-'); }
bool subtag_is_region(const char *text) { return is_region(text) && !strchr(text, '-'); }
bool subtags_are_type(const char *text) { return is_list(text, 3, 8); }

/* ---- Reading. Each take_ function moves `*at` past what it has read, in text that prepare() has passed. ---- */

static bool prepare(const char *text, Subtags *lowered) {
    if (strlen(text) > TAG_MAX_LENGTH || !is_list(text, 1, 8)) return false;
    COPY_TEXT(lowered->text, text);
    ascii_lower(lowered->text);
    return true;
}

static void take_if(const char **at, bool (*test)(const char *at), char *subtag) {
    subtag[0] = '\0';
    if (!test(*at)) return;
    text_copy_into(subtag, subtag_length(*at) + 1, *at);
    *at = after_subtag(*at);
}

static bool take_variants(const char **at, Subtags *variants) {
    char variant[9];
    variants->text[0] = '\0';
    while (is_variant(*at) && subtags_next(at, EACH_SUBTAG, variant, NULL)) {
        if (subtags_get(variants, EACH_SUBTAG, variant, NULL)) return false;
        subtags_set(variants, EACH_SUBTAG, variant, "");
    }
    return true;
}

static bool take_language_id(const char **at, LanguageId *id) {
    take_if(at, is_language, id->language);
    take_if(at, is_script, id->script);
    take_if(at, is_region, id->region);
    return take_variants(at, &id->variants) && id->language[0];
}

bool language_id_parse(const char *text, LanguageId *out) {
    Subtags lowered;
    const char *at = lowered.text;
    return prepare(text, &lowered) && take_language_id(&at, out) && !*at;
}

bool variants_parse(const char *text, Subtags *out) {
    Subtags lowered;
    const char *at = lowered.text;
    return prepare(text, &lowered) && take_variants(&at, out) && !*at;
}

bool transform_parse(const char *text, LanguageId *language, Subtags *fields) {
    language->language[0] = fields->text[0] = '\0';
    if (is_language(text) && !take_language_id(&text, language)) return false;
    char key[9];
    Subtags value;
    while (subtags_next(&text, TWO_LETTER_KEYS, key, &value)) {
        if (strlen(key) != 2 || !char_is(key[0], LETTERS) || !char_is(key[1], DIGITS) || !value.text[0]) return false;
        if (!subtags_get(fields, TWO_LETTER_KEYS, key, NULL)) subtags_set(fields, TWO_LETTER_KEYS, key, value.text);
    }
    return true;
}

/* Of two keywords with one key, the first counts. */
static bool parse_unicode_extension(const char *text, LanguageTag *tag) {
    char key[9];
    Subtags value;
    while (is_type(text) && subtags_next(&text, EACH_SUBTAG, key, NULL))
        subtags_set(&tag->attributes, EACH_SUBTAG, key, "");
    while (subtags_next(&text, TWO_LETTER_KEYS, key, &value)) {
        if (!char_is(key[1], LETTERS)) return false;
        if (!subtags_get(&tag->keywords, TWO_LETTER_KEYS, key, NULL))
            subtags_set(&tag->keywords, TWO_LETTER_KEYS, key, value.text);
    }
    return true;
}

static bool add_extension(LanguageTag *tag, const char *singleton, const char *content) {
    if (singleton[1] || !content[0]) return false;
    if (singleton[0] == 'u')
        return !tag->attributes.text[0] && !tag->keywords.text[0] && parse_unicode_extension(content, tag);
    LanguageId language;
    Subtags fields;
    if (subtags_get(&tag->extensions, SINGLETON_KEYS, singleton, NULL)) return false;
    subtags_set(&tag->extensions, SINGLETON_KEYS, singleton, content);
    return singleton[0] != 't' || transform_parse(content, &language, &fields);
}

bool tag_parse(const char *text, LanguageTag *out) {
    Subtags lowered, content;
    const char *at = lowered.text;
    out->attributes.text[0] = out->keywords.text[0] = out->extensions.text[0] = out->private_use.text[0] = '\0';
    if (!prepare(text, &lowered) || !take_language_id(&at, &out->id)) return false;
    char singleton[9];
    while (strncmp(at, "x-", 2) != 0 && subtags_next(&at, SINGLETON_KEYS, singleton, &content))
        if (!add_extension(out, singleton, content.text)) return false;
    subtags_append(&out->private_use, at);
    return true;
}

/* ---- Writing ---- */

void language_id_format(const LanguageId *id, Subtags *out) {
    char script[sizeof id->script], region[sizeof id->region];
    COPY_TEXT(script, id->script);
    COPY_TEXT(region, id->region);
    script[0] &= ~0x20;
    ascii_upper(region);
    COPY_TEXT(out->text, id->language);
    subtags_append(out, script);
    subtags_append(out, region);
    subtags_append(out, id->variants.text);
}

void tag_format(const LanguageTag *tag, Subtags *out) {
    Subtags extensions, unicode;
    COPY_TEXT(extensions.text, tag->extensions.text);
    COPY_TEXT(unicode.text, tag->attributes.text);
    subtags_append(&unicode, tag->keywords.text);
    if (unicode.text[0]) subtags_set(&extensions, SINGLETON_KEYS, "u", unicode.text);
    language_id_format(&tag->id, out);
    subtags_append(out, extensions.text);
    subtags_append(out, tag->private_use.text);
}
