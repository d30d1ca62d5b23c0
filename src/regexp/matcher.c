/* matcher.c: the backtrack stack, and the entry to the interpreter, which is compiled once for each subject width. */
#include "base/memory.h"
#include "regexp/program.h"

typedef struct Backtrack {
    uint32_t target;
    int32_t position; /* for UNDO, the register's old value */
    int32_t extra; /* for UNDO the register, for RETREAT the lowest position, for ADVANCE the characters left, and for
                      PICK_NEXT the target that was tried last */
} Backtrack;

enum {
    INLINE_BACKTRACKS = 256,
    MAX_BACKTRACKS = 8 << 20, /* 96 MiB */
    SCAN_CHUNK = 1 << 16,     /* units between polls */
    SHORT_RUN = 16,           /* units of a run that are tested one by one before vectors are worth setting up */
};

typedef struct Matcher {
    const RegExpProgram *program;
    Safepoint *sp;
    int32_t length;
    bool is_unicode;
    RegExpStatus failure; /* why a helper gave up, or REGEXP_NO_MATCH */
    Backtrack *stack, *stack_end;
    Backtrack inline_stack[INLINE_BACKTRACKS];
} Matcher;

static bool matcher_poll(Matcher *matcher) {
    if (safepoint_poll(matcher->sp)) return true;
    matcher->failure = REGEXP_STOPPED;
    return false;
}

/* Doubles the stack, which is full, and returns its new top or NULL. */
static COLD Backtrack *matcher_grow(Matcher *matcher) {
    size_t count = matcher->stack_end - matcher->stack;
    bool is_inline = matcher->stack == matcher->inline_stack;
    size_t size = count * sizeof(Backtrack);
    Backtrack *stack = count < MAX_BACKTRACKS
                           ? mem_resize_charged(matcher->sp, is_inline ? NULL : matcher->stack, 2 * size, size)
                           : NULL;
    if (!stack) {
        matcher->failure = count < MAX_BACKTRACKS ? REGEXP_NO_MEMORY : REGEXP_TOO_COMPLEX;
        return NULL;
    }
    if (is_inline) memcpy(stack, matcher->inline_stack, sizeof matcher->inline_stack);
    matcher->stack = stack;
    matcher->stack_end = stack + 2 * count;
    return stack + count;
}

static ALWAYS_INLINE bool set_has(const RegExpProgram *program, const SetTable *set, uint32_t c) {
    if (LIKELY(c < 256)) return set->has_latin1[c];
    return char_ranges_contain(program->ranges + set->first_range, set->range_count, c);
}

static ALWAYS_INLINE bool is_word_unit(uint32_t c, bool folds_case) {
    static const bool is_ascii_word[256] = {
        ['0' ... '9'] = true, ['A' ... 'Z'] = true, ['_'] = true, ['a' ... 'z'] = true};
    return c < 256 ? is_ascii_word[c] : folds_case && (c == LONG_S || c == KELVIN_SIGN);
}

/* Of the alternatives that are still to be tried at a position. */
typedef struct Pick {
    uint32_t target; /* the first one's, or NO_PICK */
    bool has_more;
} Pick;
#define NO_PICK UINT32_MAX

/* Takes in the alternatives after the target `tried` that have the node's text as a key. */
static ALWAYS_INLINE void pick_among(Pick *pick, const PickTable *table, const TrieNode *node, uint32_t tried) {
    const uint32_t *targets = (const uint32_t *)(table->nodes + table->node_count) + node->first_end;
    uint32_t low = 0, high = node->end_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (targets[middle] <= tried)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == node->end_count) return;
    pick->has_more |= pick->target != NO_PICK || low + 1 < node->end_count;
    pick->target = MIN(pick->target, targets[low]);
}

#define WIDE 0
#define Unit uint8_t
#define NAME(name) name##_latin1
#include "regexp/matcher_loop.inc"
#undef WIDE
#undef Unit
#undef NAME

#define WIDE 1
#define Unit uint16_t
#define NAME(name) name##_utf16
#include "regexp/matcher_loop.inc"

RegExpStatus regexp_match(const RegExpProgram *program, Chars subject, uint32_t start, bool sticky, int32_t *registers,
                          Safepoint *sp) {
    ASSERT(start <= subject.length && subject.length < INT32_MAX - SCAN_CHUNK);
    Matcher matcher;
    matcher.program = program;
    matcher.sp = sp;
    matcher.length = subject.length;
    matcher.is_unicode = program->flags & REGEXP_ANY_UNICODE;
    matcher.failure = REGEXP_NO_MATCH;
    matcher.stack = matcher.inline_stack;
    matcher.stack_end = matcher.inline_stack + INLINE_BACKTRACKS;
    RegExpStatus status = subject.is_wide ? search_utf16(&matcher, subject.utf16, start, sticky, registers)
                                          : search_latin1(&matcher, subject.latin1, start, sticky, registers);
    if (matcher.stack != matcher.inline_stack) {
        safepoint_refund(sp, (matcher.stack_end - matcher.stack - INLINE_BACKTRACKS) * sizeof(Backtrack));
        mem_free(matcher.stack);
    }
    return status;
}
