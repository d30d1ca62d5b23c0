/* program.h: the compiled form of a pattern: bytecode, character tables, and a plan for finding where to try it.
 *
 * Code is 32-bit words, and a target is an index into it. To fail is to pop a backtrack entry and resume at its target
 * and position. A write to a register first pushes an entry that resumes at UNDO. */
#pragma once

#include "machine/code_memory.h"
#include "regexp/trie.h"

/* A peek is PEEK_WORDS words; a set is an index into the program's sets. */
#define REGEXP_OPCODES(X)                                                                            \
    X(UNDO)      /* restores the register named by the popped entry, and fails */                    \
    X(EXHAUSTED) /* the bottom entry: no match starts here */                                        \
    X(MATCH)                                                                                         \
    X(CHAR)         /* unit */                                                                       \
    X(EITHER)       /* unit, unit */                                                                 \
    X(TEXT)         /* count, units */                                                               \
    X(SET)          /* set */                                                                        \
    X(BACK_CHAR)    /* unit */                                                                       \
    X(BACK_SET)     /* set */                                                                        \
    X(RUN)          /* set, min, max: takes all that it can and gives none back */                   \
    X(GREEDY)       /* set, min, max: the same, then goes on as the RETREAT that follows */          \
    X(RETREAT)      /* peek: gives characters back until the peek passes */                          \
    X(LAZY)         /* max: goes on as the ADVANCE that follows, with nothing taken */               \
    X(ADVANCE)      /* set, peek: takes characters until the peek passes */                          \
    X(JUMP)         /* target */                                                                     \
    X(LOOP)         /* target: a jump that polls */                                                  \
    X(FORK)         /* target: where to resume on failure */                                         \
    X(GUARD)        /* target, peek: jumps unless the peek passes */                                 \
    X(GUARDED_FORK) /* target, retry, peek: GUARD, then FORK to retry */                             \
    X(SWITCH)       /* a byte for each peek bit, which picks one of the targets that follow */       \
    X(PICK)         /* goes on as the PICK_NEXT that follows, with no alternative tried */           \
    X(PICK_NEXT)    /* PickTable: jumps to the next alternative that has a key here */               \
    X(SAVE)         /* register: stores the position */                                              \
    X(SAVE_FINAL)   /* register: the same without undo, since every match passes here once */        \
    X(CLEAR)        /* first register, end register */                                               \
    X(PROGRESS)     /* register: fails if it holds the position */                                   \
    X(COUNT_RESET)  /* counter */                                                                    \
    X(COUNT_TEST)   /* counter, min, max, body, exit: falls through if another round is optional */  \
    X(COUNT_ROUND)  /* counter, min, register or 0: PROGRESS for an optional round, then adds one */ \
    X(LOOK)         /* register: notes the stack depth there and the position in the next */         \
    X(LOOK_ACCEPT)  /* register: drops the choices made since, and goes back to the position */      \
    X(LOOK_REJECT)  /* register: undoes all that was done since, and fails */                        \
    X(REFERENCE)    /* group, CaseMode, backwards */                                                 \
    X(START)                                                                                         \
    X(END)                                                                                           \
    X(LINE_START)                                                                                    \
    X(LINE_END)                                                                                      \
    X(BOUNDARY) /* negative, folds case */

#define REGEXP_OPCODE_ENUM(name) RX_##name,
typedef enum { REGEXP_OPCODES(REGEXP_OPCODE_ENUM) } RegExpOpcode;

/* Every program starts with these. */
enum { TARGET_UNDO, TARGET_EXHAUSTED, TARGET_ENTRY };
enum { SWITCH_WORDS = (PEEK_END + 4) / 4 };

/* A Trie as it lies in the code. Its ends follow its nodes as targets, which rise with the order of alternatives. */
typedef struct PickTable {
    uint32_t case_mode; /* CaseMode */
    uint32_t is_backward;
    uint32_t node_count;
    TrieNode nodes[];
} PickTable;

/* A few units for a vector to compare with. Unused places repeat the last. */
enum { FEW = 4 };
typedef struct FewUnits {
    uint16_t units[FEW];
    bool is_usable[2]; /* the list is complete for Latin-1 and for UTF-16 subjects */
    bool is_one;       /* only in a probe: it has a single unit */
} FewUnits;

typedef struct SetTable {
    bool has_latin1[256];
    uint32_t first_range, range_count; /* those that reach beyond Latin-1 */
    bool is_by_point;                  /* under u or v, it has a surrogate or a code point that takes two */
    bool has_all_pairs;                /* it has every surrogate and every such code point */
    FewUnits stops;                    /* the units that it lacks */
} SetTable;

enum { MAX_PREFIX = 8, PREFIX_SLOTS = 512 };

static inline uint32_t prefix_slot(uint32_t unit) { return unit < 256 ? unit : 256 + unit % 256; }

/* Where matches can start. */
typedef struct SearchPlan {
    uint32_t min_length;
    uint32_t max_distance_from_end; /* UNBOUNDED unless every match ends with the subject */
    bool is_anchored;               /* every match starts at 0 */
    /* 1 + the set of an unbounded loop that opens the pattern, or 0. If no match starts at the beginning of a run of
     * that set, none starts within it. */
    uint32_t opening_set;
    uint32_t prefix_length;         /* the number of units that `excluded` describes */
    uint8_t excluded[PREFIX_SLOTS]; /* bit n: the unit is never at offset n of a match */
    struct {
        uint32_t offset;
        FewUnits allowed;
    } probes[2]; /* the two most selective offsets; both are usable for a width, or the first is not */
} SearchPlan;

typedef enum { NATIVE_COLD, NATIVE_CLAIMED, NATIVE_READY, NATIVE_REFUSED } NativeState;

/* A program's machine code for one subject width. See native/tier.c. */
typedef struct NativeForm {
    _Atomic NativeState state;
    atomic_int heat;
    CodePiece piece;
    uint8_t *tables;
} NativeForm;

/* One block, with its arrays behind it. Only `references` and `native` ever change. What every search reads comes
 * first, and `references`, which other processors write, is far from it. */
struct RegExpProgram {
    RegExpCounts counts;
    RegExpFlags flags;
    uint32_t code_length;
    NativeForm native[2]; /* for Latin-1 and for UTF-16 */
    SearchPlan plan;
    const uint32_t *code;
    const SetTable *sets;
    const CharRange *ranges;
    const Chars *names; /* by group, or NULL */
    Chars pattern;
    size_t size;
    atomic_size_t references;
};

#define PROGRAM_FLAGS (REGEXP_IGNORE_CASE | REGEXP_MULTILINE | REGEXP_DOT_ALL | REGEXP_ANY_UNICODE)

/* Fills in all but opening_set, and returns the loop that it is for, if any. */
const Term *search_plan_make(RegExpBuild *build, const Tree *tree, SearchPlan *plan);
