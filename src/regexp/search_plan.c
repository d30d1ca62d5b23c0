/* search_plan.c: derives from a pattern the tests that rule out start positions without running it. */
#include "regexp/program.h"

/* A set of offsets from the start of a match, one bit each. Those from MAX_PREFIX on drop out. */
typedef uint8_t Offsets;

typedef struct PrefixWalk {
    RegExpBuild *build;
    Offsets allowed[PREFIX_SLOTS];
    uint32_t steps_left; /* nested loops would take exponential time */
} PrefixWalk;

static void allow_range(PrefixWalk *walk, uint32_t first, uint32_t last, Offsets at) {
    for (uint32_t c = first; c <= last && c < MAX(first, 256) + 256; c++) walk->allowed[prefix_slot(c)] |= at;
}

static Offsets walk_set(PrefixWalk *walk, const Term *term, Offsets at) {
    if (term->max_length == 2) {
        allow_range(walk, 256, 0xFFFF, at | at << 1);
    }
    for (size_t i = 0; i < term->set.count; i++)
        allow_range(walk, term->set.items[i].first, term->set.items[i].last, at);
    return term->max_length == 2 ? at << 1 | at << 2 : at << 1;
}

static Offsets walk_anything(PrefixWalk *walk, Offsets at) {
    Offsets onwards = at | -at;
    allow_range(walk, 0, 0xFFFF, onwards);
    return onwards;
}

/* Records the units that `term` can consume when it starts at one of `at`, and returns where it can end. */
static Offsets walk_term(PrefixWalk *walk, const Term *term, Offsets at) {
    if (!at || term->max_length == 0 || !build_continues(walk->build)) return at;
    if (walk->steps_left == 0) return walk_anything(walk, at);
    walk->steps_left--;
    Offsets ends = 0;
    switch (term->kind) {
    case TERM_CHAR: walk->allowed[prefix_slot(term->unit)] |= at; return at << 1;
    case TERM_SET: return walk_set(walk, term, at);
    case TERM_GROUP:
    case TERM_SEQUENCE:
        for (const Term *child = term->child; child && at; child = child->next) at = walk_term(walk, child, at);
        return at;
    case TERM_CHOICE:
        for (const Term *child = term->child; child; child = child->next) {
            if (walk->steps_left == 0) return walk_anything(walk, at); /* once is enough for all the rest */
            ends |= walk_term(walk, child, at);
        }
        return ends;
    case TERM_REPEAT:
        for (uint32_t round = 0; round < MIN(term->repeat.max, MAX_PREFIX); round++) {
            if (round >= term->repeat.min) ends |= at;
            at = walk_term(walk, term->child, at);
        }
        return ends | at;
    default: return walk_anything(walk, at);
    }
}

/* A rough share of ordinary text. */
static uint32_t unit_frequency(uint32_t unit) {
    if (unit == ' ' || (unit && strchr("etaoinsr", (int)unit))) return 8;
    return unit - 'a' < 26 ? 3 : 1;
}

/* Returns how often the probe is likely to pass, or UINT32_MAX if too many units are allowed at `offset`. */
static uint32_t make_probe(const SearchPlan *plan, uint32_t offset, FewUnits *few) {
    uint32_t count = 0, frequency = 0;
    *few = (FewUnits){.is_usable = {true, true}};
    for (uint32_t slot = 0; slot < PREFIX_SLOTS; slot++) {
        if (plan->excluded[slot] >> offset & 1) continue;
        if (slot >= 256) {
            few->is_usable[1] = false;
            break;
        }
        if (count == FEW) return UINT32_MAX;
        for (uint32_t i = count++; i < FEW; i++) few->units[i] = slot;
        frequency += unit_frequency(slot);
    }
    few->is_one = count == 1;
    return frequency;
}

static void choose_probes(SearchPlan *plan) {
    uint32_t best[2] = {UINT32_MAX, UINT32_MAX};
    for (uint32_t offset = 0; offset < plan->prefix_length; offset++) {
        FewUnits few;
        uint32_t frequency = make_probe(plan, offset, &few);
        if (frequency >= best[1]) continue;
        int rank = frequency >= best[0];
        plan->probes[1] = plan->probes[0];
        best[1] = best[0];
        plan->probes[rank].offset = offset;
        plan->probes[rank].allowed = few;
        best[rank] = frequency;
    }
    if (best[1] == UINT32_MAX) plan->probes[1] = plan->probes[0];
    plan->probes[0].allowed.is_usable[1] &= plan->probes[1].allowed.is_usable[1];
}

/* Whether every match starts with TERM_START, or ends with TERM_END. */
static bool is_anchored(RegExpBuild *build, const Term *term, TermKind anchor) {
    if (!term || !build_continues(build)) return false;
    if (term->kind == TERM_GROUP || term->kind == TERM_SEQUENCE)
        return is_anchored(build, anchor == TERM_START ? term->child : term->last_child, anchor);
    if (term->kind != TERM_CHOICE) return term->kind == anchor;
    for (const Term *child = term->child; child; child = child->next)
        if (!is_anchored(build, child, anchor)) return false;
    return true;
}

static const Term *find_opening_loop(const Tree *tree) {
    const Term *term = tree->root;
    while (term && (term->kind == TERM_GROUP || term->kind == TERM_SEQUENCE)) term = term->child;
    if (!term || tree->has_references || term->kind != TERM_REPEAT || term->repeat.max != UNBOUNDED) return NULL;
    return term->child->kind == TERM_SET || term->child->kind == TERM_CHAR ? term : NULL;
}

const Term *search_plan_make(RegExpBuild *build, const Tree *tree, SearchPlan *plan) {
    const Term *root = tree->root;
    *plan = (SearchPlan){
        .min_length = root->min_length,
        .max_distance_from_end = is_anchored(build, root, TERM_END) ? root->max_length : UNBOUNDED,
        .is_anchored = is_anchored(build, root, TERM_START),
    };
    if (plan->is_anchored) return NULL;
    plan->prefix_length = MIN(root->min_length, MAX_PREFIX);
    if (plan->prefix_length) {
        PrefixWalk walk = {.build = build, .steps_left = 8192};
        walk_term(&walk, root, 1);
        for (int slot = 0; slot < PREFIX_SLOTS; slot++) plan->excluded[slot] = ~walk.allowed[slot];
        choose_probes(plan);
    }
    return find_opening_loop(tree);
}
