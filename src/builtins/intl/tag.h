/* tag.h: language tags, such as "sr-Latn-RS-u-nu-latn": https://unicode.org/reports/tr35/#Unicode_locale_identifier
 *
 * ICU's own parser takes a wider grammar and drops what it does not like, so only its data are used. Nothing here
 * touches a worker. */
#pragma once

#include "base/common.h"

#include <string.h>

enum { TAG_MAX_LENGTH = 512, TAG_SIZE = 2 * TAG_MAX_LENGTH /* aliases and options can lengthen one */ };

/* Subtags in lower case, with dashes between them. Most are lists of groups, sorted by the first subtag of each, its
 * key. What does not fit is left off. */
typedef struct Subtags {
    char text[TAG_SIZE];
} Subtags;

/* What begins a group. */
typedef enum { EACH_SUBTAG = 0, SINGLETON_KEYS = 1, TWO_LETTER_KEYS = 2 } Grouping;

/* Copies the subtags after `key` in its group, which may be none. `value` may be NULL. */
bool subtags_get(const Subtags *list, Grouping grouping, const char *key, Subtags *value);
/* Adds or replaces a group, or removes it if `value` is NULL. */
void subtags_set(Subtags *list, Grouping grouping, const char *key, const char *value);
/* Copies the group at `*at`, and moves past it. Returns false at the end. */
bool subtags_next(const char **at, Grouping grouping, char key[9], Subtags *value);
void subtags_append(Subtags *list, const char *more);

/* Each part may be empty, and is in lower case. */
typedef struct LanguageId {
    char language[9], script[5], region[4];
    Subtags variants;
} LanguageId;

typedef struct LanguageTag {
    LanguageId id;
    Subtags attributes, keywords; /* of its -u- extension */
    Subtags extensions;           /* the others, by singleton */
    Subtags private_use;
} LanguageTag;

/* Tests of one subtag, or for the last of several, in either case. */
bool subtag_is_language(const char *text);
bool subtag_is_script(const char *text);
bool subtag_is_region(const char *text);
bool subtags_are_type(const char *text);

void ascii_lower(char *text);
void ascii_upper(char *text);
/* Cuts it short if need be. */
void text_copy_into(char *to, size_t size, const char *from);
#define COPY_TEXT(array, from) text_copy_into(array, sizeof(array), from)

/* Each returns false unless all the text is well formed. */
bool tag_parse(const char *text, LanguageTag *out);
bool language_id_parse(const char *text, LanguageId *out);
bool variants_parse(const char *text, Subtags *out);
/* Reads a -t- extension's content: a language, which is empty if there is none, and fields. */
bool transform_parse(const char *text, LanguageId *language, Subtags *fields);

/* With the usual capitals. */
void language_id_format(const LanguageId *id, Subtags *out);
void tag_format(const LanguageTag *tag, Subtags *out);

/* ---- tag_aliases.c ---- */

/* Replaces what CLDR has deprecated: https://unicode.org/reports/tr35/#Canonical_Unicode_Locale_Identifiers */
void tag_canonicalize(LanguageTag *tag);
void language_id_canonicalize(LanguageId *id);
/* For the value of a -u- keyword. "true" becomes empty. */
void keyword_canonicalize(const char *key, Subtags *value);

typedef enum { LIKELY_SUBTAGS_ADD, LIKELY_SUBTAGS_REMOVE } LikelySubtags;
void language_id_change_likely(LanguageId *id, LikelySubtags change);
