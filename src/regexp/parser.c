/* parser.c: turns a pattern into a Tree, or only checks it: https://tc39.es/ecma262/#sec-patterns with Annex B. */
#include "regexp/parser.h"

enum { MAX_GROUPS = 1 << 15 };

/* A disjunction being parsed. Groups from first_group up to alternative_group are in its earlier alternatives. */
struct OpenChoice {
    OpenChoice *outer;
    uint32_t first_group, alternative_group;
};

static RegExpFlags flag_of_letter(uint32_t letter) {
    for (unsigned i = 0; REGEXP_FLAG_LETTERS[i]; i++)
        if ((uint32_t)REGEXP_FLAG_LETTERS[i] == letter) return 1 << i;
    return 0;
}

bool regexp_parse_flags(Chars text, RegExpFlags *flags) {
    *flags = 0;
    for (uint32_t i = 0; i < text.length; i++) {
        RegExpFlags flag = flag_of_letter(chars_at(text, i));
        if (!flag || *flags & flag) return false;
        *flags |= flag;
    }
    return (*flags & REGEXP_ANY_UNICODE) != REGEXP_ANY_UNICODE;
}

static Term *new_term(PatternParser *parser, TermKind kind) {
    Term *term = parser->only_checks ? NULL : build_alloc(parser->build, sizeof(Term));
    if (!term) return &parser->scratch;
    *term = (Term){.kind = kind};
    return term;
}

static void append(Term *list, Term *term) {
    term->previous = list->last_child;
    term->next = NULL;
    *(list->last_child ? &list->last_child->next : &list->child) = term;
    list->last_child = term;
}

static Term *new_parent(PatternParser *parser, TermKind kind, Term *child) {
    Term *term = new_term(parser, kind);
    append(term, child);
    return term;
}

/* A list of one is that one. */
static Term *unwrap(Term *list) { return list->child && list->child == list->last_child ? list->child : list; }

static Term *new_unit(PatternParser *parser, uint32_t unit) {
    Term *term = new_term(parser, TERM_CHAR);
    term->unit = unit;
    return term;
}

static Term *new_set(PatternParser *parser, CharSet set) {
    if (set.count == 1 && set.items[0].first == set.items[0].last) {
        uint32_t c = set.items[0].first;
        if (c <= 0xFFFF && !(parser->tree->is_unicode && is_surrogate(c))) return new_unit(parser, c);
    }
    Term *term = new_term(parser, TERM_SET);
    term->set = set;
    return term;
}

static Term *new_literal(PatternParser *parser, uint32_t c) {
    CaseMode mode = pattern_case_mode(parser);
    if (parser->only_checks || (mode == CASE_EXACT && c < 0xD800)) return new_unit(parser, c);
    if (mode != CASE_EXACT) parser->tree->case_mode = mode;
    CharSet set = {0};
    char_set_add(parser->build, &set, c, c);
    unicode_close_over_case(parser->build, &set, mode);
    if (c <= 0xFFFF || set.count != 1 || set.items[0].first != set.items[0].last) return new_set(parser, set);
    Term *pair = new_parent(parser, TERM_SEQUENCE, new_unit(parser, lead_surrogate_of(c)));
    append(pair, new_unit(parser, trail_surrogate_of(c)));
    return pair;
}

/* A class with strings tries them longest first, then its single characters, then the empty string. */
static Term *new_class(PatternParser *parser, ClassSet set) {
    class_set_normalize(parser->build, &set);
    if (set.strings.count == 0) return new_set(parser, set.chars);
    Term *choice = new_term(parser, TERM_CHOICE);
    bool has_empty = set.strings.items[set.strings.count - 1].count == 0;
    for (size_t i = 0; i < set.strings.count - has_empty && build_continues(parser->build); i++) {
        Term *sequence = new_term(parser, TERM_SEQUENCE);
        for (size_t at = 0; at < set.strings.items[i].count && build_continues(parser->build); at++)
            append(sequence, new_literal(parser, set.strings.items[i].items[at]));
        append(choice, sequence);
    }
    append(choice, new_set(parser, set.chars));
    if (has_empty) append(choice, new_term(parser, TERM_SEQUENCE));
    return choice;
}

static Term *new_dot(PatternParser *parser) {
    CharSet set = {0};
    if (parser->only_checks) return &parser->scratch;
    if (!(parser->flags & REGEXP_DOT_ALL)) {
        char_set_add(parser->build, &set, '\n', '\n');
        char_set_add(parser->build, &set, '\r', '\r');
        char_set_add(parser->build, &set, 0x2028, 0x2029);
    }
    char_set_invert(parser->build, &set);
    return new_set(parser, set);
}

/* What "\1" and "\k" mean depends on groups that may come later. */
static void count_groups(PatternParser *parser) {
    if (parser->has_counted) return;
    parser->has_counted = true;
    uint32_t saved = parser->position, class_depth = 0;
    for (parser->position = 0; pattern_peek(parser) != END_OF_PATTERN && build_continues(parser->build);) {
        uint32_t c = pattern_next(parser);
        if (c == '\\') pattern_next(parser);
        if (c == '[' && (class_depth == 0 || parser->flags & REGEXP_UNICODE_SETS)) class_depth++;
        if (c == ']' && class_depth) class_depth--;
        if (c != '(' || class_depth) continue;
        if (pattern_accept(parser, '?')) {
            if (!pattern_accept(parser, '<') || pattern_peek(parser) == '=' || pattern_peek(parser) == '!') continue;
            parser->has_names = true;
        }
        parser->total_groups++;
    }
    parser->position = saved;
}

bool pattern_has_names(PatternParser *parser) {
    count_groups(parser);
    return parser->has_names;
}

/* After the "<". */
static Chars parse_group_name(PatternParser *parser) {
    VEC(uint16_t) name = {0};
    while (build_continues(parser->build) && !(name.count && pattern_accept(parser, '>'))) {
        uint32_t c =
            pattern_peek(parser) == END_OF_PATTERN ? 0 : chars_next_code_point(parser->pattern, &parser->position);
        if (c == '\\' && !(pattern_accept(parser, 'u') && pattern_parse_unicode_escape(parser, true, &c)))
            pattern_error(parser, "Invalid Unicode escape");
        else if (!(name.count ? unicode_is_name_part(c) : unicode_is_name_start(c)))
            pattern_error(parser, "Invalid capture group name");
        if (c > 0xFFFF) BUILD_PUSH(parser->build, &name, lead_surrogate_of(c));
        BUILD_PUSH(parser->build, &name, c > 0xFFFF ? trail_surrogate_of(c) : c);
    }
    return chars_utf16(name.items, name.count);
}

/* The first entry for `text`. If there is none, `*vacancy` is where to link it, or NULL if it would be the root. */
static GroupName *find_name(const Tree *tree, Chars text, uint32_t hash, uint32_t **vacancy) {
    *vacancy = NULL;
    GroupName *name = tree->names.count ? tree->names.items : NULL;
    for (uint32_t bits = hash; name && !(name->hash == hash && chars_equal(name->text, text)); bits >>= 1) {
        *vacancy = &name->sides[bits & 1];
        name = **vacancy ? &tree->names.items[**vacancy] : NULL;
    }
    return name;
}

/* A name may repeat only across alternatives. If the latest namesake is in another one, so are all before it. */
static void declare_name(PatternParser *parser, Chars text, uint32_t group) {
    if (parser->build->status != REGEXP_OK) return;
    Tree *tree = parser->tree;
    uint32_t hash = chars_hash(text), *vacancy;
    GroupName *first = find_name(tree, text, hash, &vacancy);
    uint32_t namesake = first ? first->last_number : 0, index = tree->names.count;
    if (namesake) {
        uint32_t other = parser->tree->names.items[namesake - 1].group;
        const OpenChoice *choice = parser->choice;
        while (choice && !(choice->first_group <= other && other < choice->alternative_group)) choice = choice->outer;
        if (!choice) pattern_error(parser, "Duplicate capture group name");
    }
    BUILD_PUSH(parser->build, &tree->names,
               (GroupName){.text = text, .group = group, .namesake = namesake, .hash = hash, .last_number = index + 1});
    if (index == 0 || parser->build->status != REGEXP_OK) return;
    /* The entries may have moved, and the new one cannot be found until it is linked. */
    first = find_name(tree, text, hash, &vacancy);
    if (first)
        first->last_number = index + 1;
    else
        *vacancy = index;
}

static Term *parse_choice(PatternParser *parser);

static Term *parse_group_body(PatternParser *parser) {
    Term *body = parse_choice(parser);
    if (!pattern_accept(parser, ')')) pattern_error(parser, "Unterminated group");
    return body;
}

static Term *parse_capture(PatternParser *parser, bool is_named) {
    uint32_t group = parser->tree->group_count++;
    if (group == MAX_GROUPS) pattern_error(parser, "Too many captures");
    if (is_named) declare_name(parser, parse_group_name(parser), group);
    Term *term = new_parent(parser, TERM_GROUP, parse_group_body(parser));
    term->group = group;
    return term;
}

/* After "(?", for "(?:" and "(?ims-ims:". */
static Term *parse_modified_group(PatternParser *parser) {
    RegExpFlags outer = parser->flags, seen = 0;
    bool removes = false;
    while (parser->build->status == REGEXP_OK && !pattern_accept(parser, ':')) {
        uint32_t c = pattern_next(parser);
        RegExpFlags flag = flag_of_letter(c) & (REGEXP_IGNORE_CASE | REGEXP_MULTILINE | REGEXP_DOT_ALL);
        if (c == '-' && removes)
            pattern_error(parser, "Multiple dashes in flag group");
        else if (c == '-')
            removes = true;
        else if (!flag)
            pattern_error(parser, "Invalid group");
        else if (seen & flag)
            pattern_error(parser, "Repeated flag in flag group");
        seen |= flag;
        parser->flags = removes ? parser->flags & ~flag : parser->flags | flag;
    }
    if (removes && !seen) pattern_error(parser, "Invalid flag group");
    Term *body = parse_group_body(parser);
    parser->flags = outer;
    return body;
}

static Term *parse_group(PatternParser *parser, bool *may_repeat) {
    if (!pattern_accept(parser, '?')) return parse_capture(parser, false);
    bool is_behind = pattern_accept(parser, '<'), is_negative = pattern_accept(parser, '!');
    if (!is_negative && !pattern_accept(parser, '='))
        return is_behind ? parse_capture(parser, true) : parse_modified_group(parser);
    Term *term = new_parent(parser, TERM_LOOK, parse_group_body(parser));
    term->look.is_behind = is_behind;
    term->look.is_negative = is_negative;
    *may_repeat = !is_behind && !parser->tree->is_unicode;
    return term;
}

/* Saturates at UNBOUNDED. */
static uint32_t parse_decimal(PatternParser *parser) {
    uint64_t value = 0;
    while (is_ascii_digit(pattern_peek(parser))) {
        value = value * 10 + pattern_next(parser) - '0';
        value = MIN(value, UNBOUNDED);
    }
    return value;
}

static Term *new_reference(PatternParser *parser, uint32_t group) {
    Term *term = new_term(parser, TERM_REFERENCE);
    term->reference.group = group;
    term->reference.case_mode = pattern_case_mode(parser);
    parser->tree->has_references = true;
    return term;
}

/* After the "k". The term is real even when checking, since its name is looked up at the end. */
static Term *parse_named_reference(PatternParser *parser) {
    if (!pattern_accept(parser, '<')) pattern_error(parser, "Invalid named reference");
    Term *term = build_alloc(parser->build, sizeof(Term));
    if (!term) return &parser->scratch;
    *term = *new_reference(parser, 0);
    term->reference.name = parse_group_name(parser);
    BUILD_PUSH(parser->build, &parser->named_references, term);
    return term;
}

static Term *parse_atom_escape(PatternParser *parser) {
    uint32_t c = pattern_peek(parser), start = parser->position;
    if (c >= '1' && c <= '9') {
        uint32_t group = parse_decimal(parser);
        count_groups(parser);
        if (group <= parser->total_groups) return new_reference(parser, group);
        parser->position = start;
        if (parser->tree->is_unicode) pattern_error(parser, "Invalid escape");
    } else if (c == 'k' && (parser->tree->is_unicode || pattern_has_names(parser))) {
        parser->position++;
        return parse_named_reference(parser);
    }
    ClassSet set = {0};
    if (pattern_parse_class_escape(parser, &set, false)) return new_class(parser, set);
    return new_literal(parser, pattern_parse_char_escape(parser, false));
}

/* Consumes nothing unless a whole {n}, {n,} or {n,m} is next. */
static bool parse_braces(PatternParser *parser, uint32_t *min, uint32_t *max) {
    uint32_t start = parser->position;
    if (pattern_accept(parser, '{') && is_ascii_digit(pattern_peek(parser))) {
        *min = *max = parse_decimal(parser);
        if (pattern_accept(parser, ','))
            *max = is_ascii_digit(pattern_peek(parser)) ? parse_decimal(parser) : UNBOUNDED;
        if (pattern_accept(parser, '}')) return true;
    }
    parser->position = start;
    return false;
}

static bool parse_quantifier(PatternParser *parser, uint32_t *min, uint32_t *max) {
    uint32_t c = pattern_peek(parser);
    if (c == '*' || c == '+' || c == '?') {
        parser->position++;
        *min = c == '+';
        *max = c == '?' ? 1 : UNBOUNDED;
        return true;
    }
    return c == '{' && parse_braces(parser, min, max);
}

static Term *parse_assertion(PatternParser *parser) {
    bool is_multiline = parser->flags & REGEXP_MULTILINE;
    if (pattern_accept(parser, '^')) return new_term(parser, is_multiline ? TERM_LINE_START : TERM_START);
    if (pattern_accept(parser, '$')) return new_term(parser, is_multiline ? TERM_LINE_END : TERM_END);
    uint32_t letter = pattern_peek_at(parser, 1);
    if (pattern_peek(parser) != '\\' || (letter | 0x20) != 'b') return NULL;
    parser->position += 2;
    Term *term = new_term(parser, TERM_BOUNDARY);
    term->boundary.is_negative = letter == 'B';
    term->boundary.folds_case = pattern_case_mode(parser) == CASE_FOLD;
    return term;
}

static Term *parse_atom(PatternParser *parser, bool *may_repeat) {
    uint32_t min, max;
    if (parse_quantifier(parser, &min, &max)) pattern_error(parser, "Nothing to repeat");
    uint32_t c = pattern_next(parser);
    switch (c) {
    case END_OF_PATTERN: return &parser->scratch;
    case '(': return parse_group(parser, may_repeat);
    case '[': return new_class(parser, pattern_parse_class(parser));
    case '.': return new_dot(parser);
    case '\\': return parse_atom_escape(parser);
    case '{':
    case '}':
    case ']':
        if (parser->tree->is_unicode) pattern_error(parser, "Lone quantifier brackets");
        FALLTHROUGH;
    default: return new_literal(parser, c);
    }
}

static Term *parse_term(PatternParser *parser) {
    Term *atom = parse_assertion(parser);
    if (atom) return atom;
    uint32_t first_group = parser->tree->group_count, min, max;
    bool may_repeat = true;
    atom = parse_atom(parser, &may_repeat);
    if (!parse_quantifier(parser, &min, &max)) {
        if (parser->tree->is_unicode && pattern_peek(parser) == '{') pattern_error(parser, "Incomplete quantifier");
        return atom;
    }
    if (min > max) pattern_error(parser, "numbers out of order in {} quantifier");
    if (!may_repeat) pattern_error(parser, "Invalid quantifier");
    Term *term = new_parent(parser, TERM_REPEAT, atom);
    term->repeat.min = min;
    term->repeat.max = max;
    term->repeat.first_group = first_group;
    term->repeat.end_group = parser->tree->group_count;
    term->repeat.is_lazy = pattern_accept(parser, '?');
    return term;
}

static Term *parse_sequence(PatternParser *parser) {
    Term *sequence = new_term(parser, TERM_SEQUENCE);
    while (build_continues(parser->build)) {
        uint32_t c = pattern_peek(parser);
        if (c == END_OF_PATTERN || c == '|' || c == ')') break;
        append(sequence, parse_term(parser));
    }
    return unwrap(sequence);
}

static Term *parse_choice(PatternParser *parser) {
    OpenChoice open = {.outer = parser->choice, .first_group = parser->tree->group_count};
    parser->choice = &open;
    Term *choice = new_term(parser, TERM_CHOICE);
    do {
        open.alternative_group = parser->tree->group_count;
        append(choice, parse_sequence(parser));
    } while (pattern_accept(parser, '|'));
    parser->choice = open.outer;
    return unwrap(choice);
}

static void parse_pattern(RegExpBuild *build, Chars pattern, RegExpFlags flags, bool only_checks, Tree *tree) {
    *tree = (Tree){.group_count = 1, .is_unicode = flags & REGEXP_ANY_UNICODE};
    PatternParser parser = {
        .build = build, .tree = tree, .pattern = pattern, .flags = flags, .only_checks = only_checks};
    Term *root = parse_choice(&parser);
    if (pattern_peek(&parser) == ')') pattern_error(&parser, "Unmatched ')'");
    for (size_t i = 0; i < parser.named_references.count && build_continues(build); i++) {
        Term *term = parser.named_references.items[i];
        uint32_t *vacancy;
        const GroupName *first = find_name(tree, term->reference.name, chars_hash(term->reference.name), &vacancy);
        if (first)
            term->reference.name_number = first->last_number;
        else
            pattern_error(&parser, "Invalid named capture referenced");
    }
    if (!only_checks && build->status == REGEXP_OK) tree->root = root;
}

void tree_parse(RegExpBuild *build, Chars pattern, RegExpFlags flags, Tree *tree) {
    parse_pattern(build, pattern, flags, false, tree);
}

RegExpStatus regexp_check(Chars pattern, RegExpFlags flags, Safepoint *sp, const char **message) {
    RegExpBuild build = {.arena.payer = sp, .sp = sp};
    Tree tree;
    parse_pattern(&build, pattern, flags, true, &tree);
    arena_free(&build.arena);
    *message = build.message;
    return build.status;
}
