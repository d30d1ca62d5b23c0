/* tree.h: a parsed pattern. Flags are resolved by the parser: sets are already closed over case, and each assertion
 * says which kind it is. */
#pragma once

#include "regexp/unicode.h"

#define UNBOUNDED INT32_MAX

/* What may come next in the subject: a bit for each Latin-1 unit, one for all other units, one for the end. */
enum { PEEK_WIDE = 256, PEEK_END = 257, PEEK_WORDS = 9 };
typedef struct Peek {
    uint32_t words[PEEK_WORDS];
} Peek;

static inline bool peek_has(const uint32_t *words, uint32_t bit) { return words[bit / 32] >> (bit % 32) & 1; }

typedef enum {
    TERM_CHAR, /* one unit, which under u or v is no lone surrogate */
    TERM_SET,
    TERM_SEQUENCE,
    TERM_CHOICE,
    TERM_GROUP,
    TERM_REPEAT,
    TERM_LOOK,
    TERM_REFERENCE,
    TERM_START,
    TERM_END,
    TERM_LINE_START,
    TERM_LINE_END,
    TERM_BOUNDARY,
} TermKind;

typedef struct Term {
    TermKind kind;
    struct Term *previous, *next;
    struct Term *child, *last_child; /* a list in a sequence or choice, otherwise the body */
    union {
        uint32_t unit;
        CharSet set; /* in normal form */
        uint32_t group;
        struct {
            uint32_t min, max;
            uint32_t first_group, end_group; /* those in the body */
            bool is_lazy;
        } repeat;
        struct {
            bool is_behind, is_negative;
        } look;
        struct {
            uint32_t group;       /* unless it has a name */
            uint32_t name_number; /* 1 + the index of the last GroupName that has it */
            CaseMode case_mode;
            Chars name;
        } reference;
        struct {
            bool is_negative, folds_case;
        } boundary;
    };

    /* From tree_analyze(). Matching forwards, the term can succeed only if `first` has what comes next, or, when it
     * is transparent, by consuming nothing. */
    Peek first;
    bool is_transparent;
    uint32_t min_length, max_length; /* in units, at most UNBOUNDED */
    Peek follow;                     /* what the rest of the pattern needs next; set while emitting code */
} Term;

typedef struct GroupName {
    Chars text;
    uint32_t group;
    uint32_t namesake; /* 1 + the index of the previous entry with this text, or 0 */
    /* The first entries for each text form a digital search tree by hash, from entry 0. Links are indices, or 0. */
    uint32_t hash, sides[2];
    uint32_t last_number; /* in such an entry: 1 + the index of the last one with its text */
} GroupName;

typedef struct Tree {
    Term *root;
    uint32_t group_count; /* with group 0 */
    VEC(GroupName) names; /* in group order */
    CaseMode case_mode;   /* CASE_EXACT unless some literal ignores case */
    bool is_unicode, has_references;
} Tree;

void tree_parse(RegExpBuild *build, Chars pattern, RegExpFlags flags, Tree *tree);
/* Simplifies the tree and fills in what each term can match. */
void tree_analyze(RegExpBuild *build, Tree *tree);

Peek peek_everything(void);
Peek peek_union(Peek a, Peek b);
bool peeks_overlap(const Peek *a, const Peek *b);
/* What must come next for `term`, and then whatever needs `follow`, to succeed. */
static inline Peek term_entry(const Term *term, Peek follow) {
    return term->is_transparent ? peek_union(term->first, follow) : term->first;
}
