/* parser.h: the state shared by the two halves of the pattern parser: terms in parser.c, and characters and classes
 * in class_parser.c. A syntax error moves the position to the end, which unwinds every loop. */
#pragma once

#include "regexp/tree.h"

#define END_OF_PATTERN UINT32_MAX

typedef struct OpenChoice OpenChoice;

typedef struct PatternParser {
    RegExpBuild *build;
    Tree *tree;
    Chars pattern;
    uint32_t position;
    RegExpFlags flags; /* as changed by the enclosing modifiers */
    bool only_checks;  /* builds no terms and no sets */
    bool has_counted;  /* the next two are known */
    bool has_names;
    uint32_t total_groups;
    OpenChoice *choice;
    VEC(Term *) named_references;
    Term scratch; /* stands for every term when checking, and after a failure */
} PatternParser;

static inline uint32_t pattern_peek_at(const PatternParser *parser, uint32_t offset) {
    uint32_t index = parser->position + offset;
    return index < parser->pattern.length ? chars_at(parser->pattern, index) : END_OF_PATTERN;
}
static inline uint32_t pattern_peek(const PatternParser *parser) { return pattern_peek_at(parser, 0); }

static inline bool pattern_accept(PatternParser *parser, uint32_t unit) {
    if (pattern_peek(parser) != unit) return false;
    parser->position++;
    return true;
}

/* Consumes a code point under u or v, otherwise a unit. */
static inline uint32_t pattern_next(PatternParser *parser) {
    if (parser->position >= parser->pattern.length) return END_OF_PATTERN;
    if (parser->tree->is_unicode) return chars_next_code_point(parser->pattern, &parser->position);
    return chars_at(parser->pattern, parser->position++);
}

static inline void pattern_error(PatternParser *parser, const char *message) {
    build_fail(parser->build, REGEXP_SYNTAX_ERROR, message);
    parser->position = parser->pattern.length;
}

static inline CaseMode pattern_case_mode(const PatternParser *parser) {
    if (!(parser->flags & REGEXP_IGNORE_CASE)) return CASE_EXACT;
    return parser->tree->is_unicode ? CASE_FOLD : CASE_UPPER;
}

/* Whether the pattern has a named group anywhere. */
bool pattern_has_names(PatternParser *parser);

/* The rest start after the backslash, the "\u" and the bracket. */
uint32_t pattern_parse_char_escape(PatternParser *parser, bool in_class);
/* Returns false, having consumed nothing, unless the escape is one of dDsSwWpP. `set` starts empty. */
bool pattern_parse_class_escape(PatternParser *parser, ClassSet *set, bool in_class);
/* Consumes nothing on failure. */
bool pattern_parse_unicode_escape(PatternParser *parser, bool is_unicode, uint32_t *code_point);
ClassSet pattern_parse_class(PatternParser *parser);
