/* trie.c: finds the keys of a choice's alternatives, and builds their trie in time linear in the choice.
 *
 * Merging common prefixes in the tree itself would save reading a word twice. But it cannot move text out of a capture
 * group or past an assertion, and it nests the tree as deeply as the words are long. */
#include "regexp/trie.h"

enum {
    MIN_KEYED_ALTERNATIVES = 32, /* below this, guards on the first unit are as quick */
    MIN_KEYED_PER_KEYLESS = 4,   /* an alternative without a key is tried everywhere, and more slowly than by a guard */
    MAX_KEYS = 8,                /* of one alternative: /colou?r/ has two */
    MAX_CASE_VARIANTS = 4,       /* of one character */
};
_Static_assert(MAX_KEYS < MIN_KEYED_ALTERNATIVES, "no term is indexed twice, however choices nest");

/* The texts that an alternative may have matched so far, which its next term can still lengthen. */
typedef struct OpenKeys {
    uint32_t count;
    uint32_t nodes[MAX_KEYS];
} OpenKeys;

typedef struct KeyEnd {
    uint32_t node, alternative;
} KeyEnd;

typedef struct KeyWalk {
    RegExpBuild *build;
    const Tree *tree;
    Trie *trie;
    VEC(KeyEnd) ends; /* in order of alternative */
    bool is_backward;
    uint32_t alternative;
    uint32_t spare_keys; /* how many more it may have */
    bool is_keyless;     /* one of its keys is empty */
} KeyWalk;

/* Ends the keys here, since what comes next is not known. */
static void close_keys(KeyWalk *walk, OpenKeys *keys) {
    for (uint32_t i = 0; i < keys->count; i++) {
        BUILD_PUSH(walk->build, &walk->ends, (KeyEnd){keys->nodes[i], walk->alternative});
        walk->is_keyless |= keys->nodes[i] == 0;
    }
    keys->count = 0;
}

/* Whether each key may become `ways` keys. If not, closes them. */
static bool split_keys(KeyWalk *walk, OpenKeys *keys, uint32_t ways) {
    bool fits = ways >= 1 && ways <= MAX_KEYS && keys->count * (ways - 1) <= walk->spare_keys;
    if (fits)
        walk->spare_keys -= keys->count * (ways - 1);
    else
        close_keys(walk, keys);
    return fits;
}

static void join_keys(OpenKeys *keys, const OpenKeys *more) {
    ASSERT(keys->count + more->count <= MAX_KEYS);
    for (uint32_t i = 0; i < more->count; i++) keys->nodes[keys->count++] = more->nodes[i];
}

static void add_canonical(KeyWalk *walk, OpenKeys *keys, uint32_t character) {
    Trie *trie = walk->trie;
    for (uint32_t i = 0; i < keys->count; i++) {
        uint32_t child = *trie_link(trie->nodes.items, keys->nodes[i], character);
        if (!child) {
            child = trie->nodes.count;
            BUILD_PUSH(walk->build, &trie->nodes, (TrieNode){.character = character});
            if (walk->build->status != REGEXP_OK) return;
            *(uint32_t *)trie_link(trie->nodes.items, keys->nodes[i], character) = child; /* the nodes may have moved */
        }
        keys->nodes[i] = child;
    }
}

static void add_character(KeyWalk *walk, OpenKeys *keys, uint32_t c) {
    add_canonical(walk, keys, unicode_canonicalize(c, walk->tree->case_mode));
}

/* The distinct canonical forms of the set's members. Returns their number, or 0 if there are too many. */
static uint32_t list_canonical(const CharSet *set, CaseMode mode, uint32_t characters[MAX_KEYS]) {
    uint32_t count = 0;
    for (size_t i = 0; i < set->count; i++) {
        if (set->items[i].last - set->items[i].first >= MAX_KEYS * MAX_CASE_VARIANTS) return 0;
        for (uint32_t c = set->items[i].first; c <= set->items[i].last; c++) {
            uint32_t canonical = unicode_canonicalize(c, mode), at = 0;
            while (at < count && characters[at] != canonical) at++;
            if (at == MAX_KEYS) return 0;
            if (at == count) characters[count++] = canonical;
        }
    }
    return count;
}

static NOINLINE void add_set(KeyWalk *walk, OpenKeys *keys, const CharSet *set) {
    uint32_t characters[MAX_KEYS], count = list_canonical(set, walk->tree->case_mode, characters);
    if (!split_keys(walk, keys, count)) return;
    OpenKeys before = *keys;
    keys->count = 0;
    for (uint32_t i = 0; i < count; i++) {
        OpenKeys branch = before;
        add_canonical(walk, &branch, characters[i]);
        join_keys(keys, &branch);
    }
}

static void add_term(KeyWalk *walk, OpenKeys *keys, const Term *term);

static void add_sequence(KeyWalk *walk, OpenKeys *keys, const Term *sequence) {
    const Term *first = sequence->child;
    /* Under u or v, a surrogate is a TERM_CHAR only in the sequence of two that spells one code point. */
    if (walk->tree->is_unicode && first && first->kind == TERM_CHAR && is_lead_surrogate(first->unit)) {
        ASSERT(first->next == sequence->last_child);
        add_character(walk, keys, surrogates_join(first->unit, first->next->unit));
        return;
    }
    for (const Term *term = walk->is_backward ? sequence->last_child : first; term && keys->count;
         term = walk->is_backward ? term->previous : term->next)
        add_term(walk, keys, term);
}

static NOINLINE void add_choice(KeyWalk *walk, OpenKeys *keys, const Term *choice) {
    uint32_t ways = 0;
    for (const Term *term = choice->child; term && ways <= MAX_KEYS; term = term->next) ways++;
    if (!split_keys(walk, keys, ways)) return;
    OpenKeys before = *keys;
    keys->count = 0;
    for (const Term *term = choice->child; term; term = term->next) {
        OpenKeys branch = before;
        add_term(walk, &branch, term);
        join_keys(keys, &branch);
    }
}

static NOINLINE void add_repeat(KeyWalk *walk, OpenKeys *keys, const Term *loop) {
    if (loop->repeat.max == 0) return;
    OpenKeys skipping = {0};
    if (loop->repeat.min == 0) {
        if (!split_keys(walk, keys, 2)) return;
        skipping = *keys;
    }
    add_term(walk, keys, loop->child);
    if (loop->repeat.max > 1) close_keys(walk, keys);
    join_keys(keys, &skipping);
}

static void add_term(KeyWalk *walk, OpenKeys *keys, const Term *term) {
    if (!build_continues(walk->build)) return;
    switch (term->kind) {
    case TERM_CHAR: add_character(walk, keys, term->unit); break;
    case TERM_SET: add_set(walk, keys, &term->set); break;
    case TERM_GROUP: add_term(walk, keys, term->child); break;
    case TERM_SEQUENCE: add_sequence(walk, keys, term); break;
    case TERM_CHOICE: add_choice(walk, keys, term); break;
    case TERM_REPEAT: add_repeat(walk, keys, term); break;
    case TERM_REFERENCE: close_keys(walk, keys); break;
    case TERM_LOOK:
    case TERM_START:
    case TERM_END:
    case TERM_LINE_START:
    case TERM_LINE_END:
    case TERM_BOUNDARY: break; /* they consume nothing */
    }
}

/* A counting sort by node, which keeps the order of each node's alternatives. */
static void group_ends(KeyWalk *walk) {
    Trie *trie = walk->trie;
    trie->end_count = walk->ends.count;
    trie->ends = build_alloc(walk->build, trie->end_count * sizeof *trie->ends);
    if (!trie->ends) return;
    TrieNode *nodes = trie->nodes.items;
    for (size_t i = 0; i < walk->ends.count; i++) nodes[walk->ends.items[i].node].end_count++;
    for (uint32_t i = 0, total = 0; i < trie->nodes.count && build_continues(walk->build); i++)
        nodes[i].first_end = total += nodes[i].end_count;
    for (size_t i = walk->ends.count; i-- > 0 && build_continues(walk->build);)
        trie->ends[--nodes[walk->ends.items[i].node].first_end] = walk->ends.items[i].alternative;
}

bool trie_make(RegExpBuild *build, const Tree *tree, const Term *choice, bool is_backward, Trie *trie) {
    uint32_t count = 0, keyless_count = 0;
    for (const Term *term = choice->child; term; term = term->next) count++;
    if (count < MIN_KEYED_ALTERNATIVES) return false;

    *trie = (Trie){0};
    BUILD_PUSH(build, &trie->nodes, (TrieNode){0});
    KeyWalk walk = {.build = build, .tree = tree, .trie = trie, .is_backward = is_backward};
    for (const Term *term = choice->child; term && build_continues(build); term = term->next, walk.alternative++) {
        OpenKeys keys = {.count = 1}; /* the root */
        walk.spare_keys = MAX_KEYS - 1;
        walk.is_keyless = false;
        add_term(&walk, &keys, term);
        close_keys(&walk, &keys);
        keyless_count += walk.is_keyless;
    }
    bool gains = count - keyless_count >= MAX(MIN_KEYED_ALTERNATIVES, MIN_KEYED_PER_KEYLESS * keyless_count);
    if (!gains || build->status != REGEXP_OK) return false;
    group_ends(&walk);
    return build->status == REGEXP_OK;
}
