/* analysis.c: works out how long each term's matches are and what they can start with. Every answer errs on the side
 * of allowing a match, since the compiler uses them only to skip work that must fail. */
#include "regexp/tree.h"

Peek peek_everything(void) {
    Peek peek;
    memset(&peek, 0xFF, sizeof peek);
    peek.words[PEEK_WORDS - 1] = 1u << PEEK_WIDE % 32 | 1u << PEEK_END % 32;
    return peek;
}

Peek peek_union(Peek a, Peek b) {
    for (int i = 0; i < PEEK_WORDS; i++) a.words[i] |= b.words[i];
    return a;
}

bool peeks_overlap(const Peek *a, const Peek *b) {
    uint32_t shared = 0;
    for (int i = 0; i < PEEK_WORDS; i++) shared |= a->words[i] & b->words[i];
    return shared;
}

static void peek_add(Peek *peek, uint32_t bit) { peek->words[bit / 32] |= 1u << bit % 32; }
static uint32_t clamp_length(uint64_t length) { return MIN(length, UNBOUNDED); }

static void analyze(RegExpBuild *build, const Tree *tree, Term *term);

static void analyze_set(const Tree *tree, Term *term) {
    term->min_length = term->max_length = 1;
    for (size_t i = 0; i < term->set.count; i++) {
        CharRange range = term->set.items[i];
        for (uint32_t c = MIN(range.first, PEEK_WIDE); c <= MIN(range.last, PEEK_WIDE); c++) peek_add(&term->first, c);
        if (range.last > 0xFFFF && tree->is_unicode) term->max_length = 2;
    }
}

static void analyze_sequence(RegExpBuild *build, const Tree *tree, Term *term) {
    term->is_transparent = true;
    for (Term *child = term->child; child; child = child->next) {
        analyze(build, tree, child);
        if (term->is_transparent) term->first = peek_union(term->first, child->first);
        term->is_transparent &= child->is_transparent;
        term->min_length = clamp_length((uint64_t)term->min_length + child->min_length);
        term->max_length = clamp_length((uint64_t)term->max_length + child->max_length);
    }
}

/* Makes a|b|[cd] into [a-d], which loops can run without backtrack entries. */
static void merge_single_characters(RegExpBuild *build, Term *choice) {
    for (const Term *child = choice->child; child; child = child->next)
        if (child->kind != TERM_CHAR && child->kind != TERM_SET) return;
    CharSet set = {0};
    for (const Term *child = choice->child; child; child = child->next) {
        if (child->kind == TERM_CHAR)
            char_set_add(build, &set, child->unit, child->unit);
        else
            char_set_add_all(build, &set, &child->set);
    }
    char_set_normalize(build, &set);
    choice->kind = TERM_SET;
    choice->set = set;
}

static void analyze_choice(RegExpBuild *build, const Tree *tree, Term *term) {
    term->min_length = UNBOUNDED;
    for (Term *child = term->child; child; child = child->next) {
        analyze(build, tree, child);
        term->first = peek_union(term->first, child->first);
        term->is_transparent |= child->is_transparent;
        term->min_length = MIN(term->min_length, child->min_length);
        term->max_length = MAX(term->max_length, child->max_length);
    }
    merge_single_characters(build, term);
}

static void analyze_repeat(RegExpBuild *build, const Tree *tree, Term *term) {
    const Term *body = term->child;
    analyze(build, tree, term->child);
    /* An optional round may not match the empty string, and required ones would all do the same. */
    if (body->max_length == 0) term->repeat.min = term->repeat.max = MIN(term->repeat.min, 1);
    term->first = body->first;
    term->is_transparent = term->repeat.min == 0 || body->is_transparent;
    term->min_length = clamp_length((uint64_t)body->min_length * term->repeat.min);
    term->max_length = clamp_length((uint64_t)body->max_length * term->repeat.max);
}

static void analyze(RegExpBuild *build, const Tree *tree, Term *term) {
    if (!build_continues(build)) return;
    switch (term->kind) {
    case TERM_CHAR:
        peek_add(&term->first, MIN(term->unit, PEEK_WIDE));
        term->min_length = term->max_length = 1;
        break;
    case TERM_SET: analyze_set(tree, term); break;
    case TERM_GROUP:
    case TERM_SEQUENCE: analyze_sequence(build, tree, term); break;
    case TERM_CHOICE: analyze_choice(build, tree, term); break;
    case TERM_REPEAT: analyze_repeat(build, tree, term); break;
    case TERM_LOOK:
        analyze(build, tree, term->child);
        term->is_transparent = term->look.is_behind || term->look.is_negative || term->child->is_transparent;
        if (!term->is_transparent) term->first = term->child->first;
        break;
    case TERM_REFERENCE:
        term->first = peek_everything();
        term->max_length = UNBOUNDED;
        break;
    case TERM_LINE_END:
        peek_add(&term->first, '\n');
        peek_add(&term->first, '\r');
        peek_add(&term->first, PEEK_WIDE);
        FALLTHROUGH;
    case TERM_END: peek_add(&term->first, PEEK_END); break;
    case TERM_START:
    case TERM_LINE_START:
    case TERM_BOUNDARY: term->is_transparent = true; break;
    }
}

void tree_analyze(RegExpBuild *build, Tree *tree) { analyze(build, tree, tree->root); }
