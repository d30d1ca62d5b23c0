/* unicode.h: case equivalence and character properties, as ECMAScript's patterns define them. */
#pragma once

#include "regexp/char_set.h"

typedef enum {
    CASE_EXACT,
    CASE_UPPER, /* the i flag alone: equal after upper-casing */
    CASE_FOLD,  /* with u or v: equal after simple case folding */
} CaseMode;

/* The two characters beyond ASCII that fold into it. */
enum { LONG_S = 0x17F, KELVIN_SIGN = 0x212A };

/* https://tc39.es/ecma262/#sec-runtime-semantics-canonicalize-ch */
uint32_t unicode_canonicalize(uint32_t c, CaseMode mode);
/* Adds whatever is equivalent to a member, and normalises. */
void unicode_close_over_case(RegExpBuild *build, CharSet *set, CaseMode mode);

bool unicode_is_name_start(uint32_t c);
bool unicode_is_name_part(uint32_t c);

typedef struct UnicodeProperty {
    enum { PROPERTY_ICU, PROPERTY_ANY, PROPERTY_ASCII, PROPERTY_ASSIGNED } kind;
    int32_t icu_property, icu_value;
    bool has_strings;
} UnicodeProperty;

/* `value` is NULL for the form without "=". */
bool unicode_find_property(const char *name, const char *value, UnicodeProperty *property);
void unicode_add_property(RegExpBuild *build, ClassSet *set, UnicodeProperty property);
