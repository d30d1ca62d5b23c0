/* class_parser.c: parses escapes and character classes.
 *
 * Under the i flag every operand is closed over case before it is combined or inverted, so the matcher never folds a
 * character to test a set. */
#include "regexp/parser.h"

/* What a class atom yields when it is a set. */
#define NOT_A_CHAR (END_OF_PATTERN - 1)

static bool is_one_of(uint32_t c, const char *list) { return c && c < 0x80 && strchr(list, (int)c); }

static bool parse_hex(PatternParser *parser, uint32_t digits, uint32_t *value) {
    *value = 0;
    for (uint32_t i = 0; i < digits; i++) {
        unsigned digit = digit_value(pattern_peek_at(parser, i));
        if (digit >= 16) return false;
        *value = *value * 16 + digit;
    }
    parser->position += digits;
    return true;
}

bool pattern_parse_unicode_escape(PatternParser *parser, bool is_unicode, uint32_t *code_point) {
    uint32_t start = parser->position, digit, trail;
    if (is_unicode && pattern_accept(parser, '{')) {
        *code_point = 0;
        while (*code_point <= MAX_CODE_POINT && parse_hex(parser, 1, &digit)) *code_point = *code_point * 16 + digit;
        if (parser->position > start + 1 && *code_point <= MAX_CODE_POINT && pattern_accept(parser, '}')) return true;
        parser->position = start;
        return false;
    }
    if (!parse_hex(parser, 4, code_point)) return false;
    if (is_unicode && is_lead_surrogate(*code_point) && pattern_accept(parser, '\\') && pattern_accept(parser, 'u') &&
        parse_hex(parser, 4, &trail) && is_trail_surrogate(trail))
        *code_point = surrogates_join(*code_point, trail);
    else
        parser->position = start + 4;
    return true;
}

static uint32_t parse_octal(PatternParser *parser, uint32_t value) {
    for (int digits = 1; digits < 3 && value < 32 && pattern_peek(parser) - '0' < 8; digits++)
        value = value * 8 + pattern_next(parser) - '0';
    return value;
}

static uint32_t parse_control(PatternParser *parser, bool in_class) {
    uint32_t letter = pattern_peek(parser);
    bool is_unicode = parser->tree->is_unicode;
    if ((letter | 0x20) - 'a' < 26 || (in_class && !is_unicode && (is_ascii_digit(letter) || letter == '_')))
        return pattern_next(parser) % 32;
    if (is_unicode)
        pattern_error(parser, "Invalid Unicode escape");
    else
        parser->position--; /* the backslash stands for itself, and so does the c */
    return '\\';
}

uint32_t pattern_parse_char_escape(PatternParser *parser, bool in_class) {
    bool is_unicode = parser->tree->is_unicode;
    uint32_t c = pattern_next(parser), value;
    switch (c) {
    case END_OF_PATTERN: pattern_error(parser, "\\ at end of pattern"); return 0;
    case 'b': return '\b';
    case 'f': return '\f';
    case 'n': return '\n';
    case 'r': return '\r';
    case 't': return '\t';
    case 'v': return '\v';
    case 'c': return parse_control(parser, in_class);
    case '0' ... '7':
        if (!is_unicode) return parse_octal(parser, c - '0');
        if (c != '0' || is_ascii_digit(pattern_peek(parser))) pattern_error(parser, "Invalid decimal escape");
        return 0;
    case 'x':
        if (parse_hex(parser, 2, &value)) return value;
        break;
    case 'u':
        if (pattern_parse_unicode_escape(parser, is_unicode, &value)) return value;
        if (is_unicode) pattern_error(parser, "Invalid Unicode escape");
        break;
    default: break;
    }
    bool is_valid = !is_unicode
                        ? c != 'k' || !pattern_has_names(parser)
                        : is_one_of(c, "^$\\.*+?()[]{}|/") || (in_class && c == '-') ||
                              (in_class && parser->flags & REGEXP_UNICODE_SETS && is_one_of(c, "&!#%,:;<=>@`~"));
    if (!is_valid) pattern_error(parser, "Invalid escape");
    return c;
}

static void add_range(PatternParser *parser, CharSet *set, uint32_t first, uint32_t last) {
    if (first > last)
        pattern_error(parser, "Range out of order in character class");
    else if (!parser->only_checks)
        char_set_add(parser->build, set, first, last);
}

static void invert(PatternParser *parser, CharSet *set) {
    if (!parser->only_checks) char_set_invert(parser->build, set);
}

static void close_over_case(PatternParser *parser, ClassSet *set) {
    CaseMode mode = pattern_case_mode(parser);
    unicode_close_over_case(parser->build, &set->chars, mode);
    for (size_t i = 0; i < set->strings.count; i++) {
        CodePoints *string = &set->strings.items[i];
        for (size_t at = 0; at < string->count; at++) string->items[at] = unicode_canonicalize(string->items[at], mode);
    }
}

enum { MAX_PROPERTY_WORD = 64 };

static void parse_property_word(PatternParser *parser, char word[MAX_PROPERTY_WORD]) {
    size_t length = 0;
    while (length < MAX_PROPERTY_WORD - 1 && (digit_value(pattern_peek(parser)) < 36 || pattern_peek(parser) == '_'))
        word[length++] = (char)pattern_next(parser);
    word[length] = '\0';
}

static bool parse_property(PatternParser *parser, ClassSet *set, bool is_negated) {
    char name[MAX_PROPERTY_WORD], value[MAX_PROPERTY_WORD];
    if (!pattern_accept(parser, '{')) return false;
    parse_property_word(parser, name);
    bool has_value = pattern_accept(parser, '='), has_sets = parser->flags & REGEXP_UNICODE_SETS;
    if (has_value) parse_property_word(parser, value);
    UnicodeProperty property;
    if (!pattern_accept(parser, '}') || !unicode_find_property(name, has_value ? value : NULL, &property)) return false;
    if (property.has_strings && (is_negated || !has_sets)) return false;
    set->may_contain_strings = property.has_strings;
    if (parser->only_checks) return true;
    unicode_add_property(parser->build, set, property);
    /* The u flag inverts before it folds case; the v flag, after. */
    if (is_negated && !has_sets) invert(parser, &set->chars);
    close_over_case(parser, set);
    if (is_negated && has_sets) invert(parser, &set->chars);
    return true;
}

static const CharRange digit_ranges[] = {{'0', '9'}};
static const CharRange word_ranges[] = {{'0', '9'}, {'A', 'Z'}, {'_', '_'}, {'a', 'z'}};
static const CharRange space_ranges[] = {{'\t', '\r'},     {' ', ' '},       {0xA0, 0xA0},     {0x1680, 0x1680},
                                         {0x2000, 0x200A}, {0x2028, 0x2029}, {0x202F, 0x202F}, {0x205F, 0x205F},
                                         {0x3000, 0x3000}, {0xFEFF, 0xFEFF}};

static void add_ranges(PatternParser *parser, CharSet *set, const CharRange *ranges, size_t count) {
    for (size_t i = 0; i < count; i++) add_range(parser, set, ranges[i].first, ranges[i].last);
}

bool pattern_parse_class_escape(PatternParser *parser, ClassSet *set, bool in_class) {
    uint32_t letter = pattern_peek(parser);
    bool is_negated = !(letter & 0x20);
    switch (letter | 0x20) {
    case 'd': add_ranges(parser, &set->chars, digit_ranges, COUNT_OF(digit_ranges)); break;
    case 's': add_ranges(parser, &set->chars, space_ranges, COUNT_OF(space_ranges)); break;
    case 'w':
        add_ranges(parser, &set->chars, word_ranges, COUNT_OF(word_ranges));
        close_over_case(parser, set);
        break;
    case 'p':
        if (!parser->tree->is_unicode) return false;
        parser->position++;
        if (!parse_property(parser, set, is_negated))
            pattern_error(parser, in_class ? "Invalid property name in character class" : "Invalid property name");
        return true;
    default: return false;
    }
    parser->position++;
    if (is_negated) invert(parser, &set->chars);
    return true;
}

/* Returns a character, or adds a class escape to `set` and returns NOT_A_CHAR. */
static uint32_t parse_class_atom(PatternParser *parser, ClassSet *set) {
    if (!pattern_accept(parser, '\\')) return pattern_next(parser);
    ClassSet escape = {0};
    if (!pattern_parse_class_escape(parser, &escape, true)) return pattern_parse_char_escape(parser, true);
    class_set_unite(parser->build, set, &escape);
    return NOT_A_CHAR;
}

static bool class_continues(PatternParser *parser) {
    if (pattern_peek(parser) == END_OF_PATTERN) pattern_error(parser, "Unterminated character class");
    return build_continues(parser->build) && !pattern_accept(parser, ']');
}

/* The contents of a class without the v flag. */
static ClassSet parse_class_ranges(PatternParser *parser) {
    ClassSet set = {0}, literals = {0};
    while (class_continues(parser)) {
        uint32_t first = parse_class_atom(parser, &set), last = first, after_dash = pattern_peek_at(parser, 1);
        if (after_dash != ']' && after_dash != END_OF_PATTERN && pattern_accept(parser, '-')) {
            last = parse_class_atom(parser, &set);
            if (first == NOT_A_CHAR || last == NOT_A_CHAR) {
                if (parser->tree->is_unicode) pattern_error(parser, "Invalid character class");
                add_range(parser, &literals.chars, '-', '-');
                first = last = MIN(first, last);
            }
        }
        if (first != NOT_A_CHAR) add_range(parser, &literals.chars, first, last);
    }
    close_over_case(parser, &literals);
    class_set_unite(parser->build, &set, &literals);
    return set;
}

static uint32_t parse_set_character(PatternParser *parser) {
    uint32_t c = pattern_next(parser);
    if (c == '\\') return pattern_parse_char_escape(parser, true);
    if (c == END_OF_PATTERN)
        pattern_error(parser, "Unterminated character class");
    else if (is_one_of(c, "()[]{}/-|"))
        pattern_error(parser, "Invalid character in character class");
    else if (c == pattern_peek(parser) && is_one_of(c, "&!#$%*+,.:;<=>?@^`~"))
        pattern_error(parser, "Invalid set operation in character class");
    else
        return c;
    return 0;
}

/* After "\q{". */
static void parse_class_strings(PatternParser *parser, ClassSet *set) {
    do {
        CodePoints string = {0};
        while (build_continues(parser->build) && pattern_peek(parser) != '|' && pattern_peek(parser) != '}') {
            uint32_t c = parse_set_character(parser);
            BUILD_PUSH(parser->build, &string, c);
        }
        if (string.count == 1) {
            add_range(parser, &set->chars, string.items[0], string.items[0]);
        } else {
            set->may_contain_strings = true;
            BUILD_PUSH(parser->build, &set->strings, string);
        }
    } while (pattern_next(parser) == '|');
    close_over_case(parser, set);
}

/* Returns a character, or fills the empty `set` and returns NOT_A_CHAR. */
static uint32_t parse_set_atom(PatternParser *parser, ClassSet *set) {
    if (pattern_accept(parser, '[')) {
        *set = pattern_parse_class(parser);
    } else if (!pattern_accept(parser, '\\')) {
        return parse_set_character(parser);
    } else if (pattern_peek(parser) == 'q' && pattern_peek_at(parser, 1) == '{') {
        parser->position += 2;
        parse_class_strings(parser, set);
    } else if (!pattern_parse_class_escape(parser, set, true)) {
        return pattern_parse_char_escape(parser, true);
    }
    return NOT_A_CHAR;
}

/* '&' or '-' if one of them comes twice, otherwise 0. */
static uint32_t peek_set_operator(const PatternParser *parser) {
    uint32_t c = pattern_peek(parser);
    return (c == '&' || c == '-') && pattern_peek_at(parser, 1) == c ? c : 0;
}

static ClassSet parse_set_operand(PatternParser *parser, bool *is_range) {
    ClassSet set = {0};
    uint32_t first = parse_set_atom(parser, &set), last = first;
    *is_range = !peek_set_operator(parser) && pattern_accept(parser, '-');
    if (*is_range) {
        ClassSet ignored = {0};
        last = parse_set_atom(parser, &ignored);
        if (first == NOT_A_CHAR || last == NOT_A_CHAR) pattern_error(parser, "Invalid character class");
    }
    if (first != NOT_A_CHAR && last != NOT_A_CHAR) {
        add_range(parser, &set.chars, first, last);
        close_over_case(parser, &set);
    }
    return set;
}

/* The contents of a class under the v flag: a union, a chain of && or a chain of --. */
static ClassSet parse_class_expression(PatternParser *parser) {
    if (!class_continues(parser)) return (ClassSet){0};
    bool is_range;
    ClassSet set = parse_set_operand(parser, &is_range);
    uint32_t operation = is_range ? 0 : peek_set_operator(parser);
    while (class_continues(parser)) {
        if (peek_set_operator(parser) != operation)
            pattern_error(parser, "Invalid set operation in character class");
        else if (operation)
            parser->position += 2;
        if (operation == '&' && pattern_peek(parser) == '&')
            pattern_error(parser, "Invalid character in character class");
        ClassSet operand = parse_set_operand(parser, &is_range);
        if (!operation)
            class_set_unite(parser->build, &set, &operand);
        else if (is_range)
            pattern_error(parser, "Invalid set operation in character class");
        else if (operation == '&')
            class_set_intersect(parser->build, &set, &operand);
        else
            class_set_subtract(parser->build, &set, &operand);
    }
    return set;
}

ClassSet pattern_parse_class(PatternParser *parser) {
    bool is_negated = pattern_accept(parser, '^');
    ClassSet set = parser->flags & REGEXP_UNICODE_SETS ? parse_class_expression(parser) : parse_class_ranges(parser);
    if (is_negated && set.may_contain_strings) pattern_error(parser, "Negated character class may contain strings");
    if (is_negated) invert(parser, &set.chars);
    return set;
}
