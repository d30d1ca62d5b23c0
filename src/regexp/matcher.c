/* matcher.c: the backtrack stack, and the entry to a search. The interpreter, and the functions that native code calls,
 * are compiled once for each subject width. */
#include "base/memory.h"
#include "regexp/native/tier.h"

#ifdef __x86_64__
#include <emmintrin.h>
#endif

enum {
    MAX_BACKTRACKS = 8 << 20, /* 96 MiB */
    UNITS_PER_STEP = 4,       /* that are passed over in the time of one backtrack */
    SCAN_CHUNK = 1 << 16,     /* units between polls */
};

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

/* Of the entries from `bottom` up, keeps those that undo a write. Returns the new top. */
static Backtrack *drop_choices(Backtrack *bottom, const Backtrack *top) {
    for (const Backtrack *entry = bottom; entry < top; entry++)
        if (entry->target == TARGET_UNDO) *bottom++ = *entry;
    return bottom;
}

/* Pops them all, undoing the writes. Returns the new top. */
static Backtrack *unwind(Backtrack *bottom, const Backtrack *top, int32_t *registers) {
    while (top > bottom)
        if ((--top)->target == TARGET_UNDO) registers[top->extra] = top->position;
    return bottom;
}

#define ASSIST(name) \
    static int32_t name(Matcher *matcher, UNUSED uint32_t operand, UNUSED int32_t position, UNUSED int32_t extra)

ASSIST(assist_poll) { return matcher_poll(matcher) ? 0 : -1; }

ASSIST(assist_grow) {
    matcher->top = matcher_grow(matcher);
    return matcher->top ? 0 : -1;
}

ASSIST(assist_set_has) {
    return set_has(matcher->program, &matcher->program->sets[operand], (uint32_t)matcher->second_result) ? 0 : -1;
}

static Backtrack *look_bottom(const Matcher *matcher, uint32_t index) {
    return (Backtrack *)((char *)matcher->stack + matcher->registers[index]);
}

ASSIST(assist_look_accept) {
    matcher->top = drop_choices(look_bottom(matcher, operand), matcher->top);
    return 0;
}

ASSIST(assist_look_reject) {
    matcher->top = unwind(look_bottom(matcher, operand), matcher->top, matcher->registers);
    return 0;
}

#define WIDE 0
#define Unit uint8_t
#define NAME(name) name##_latin1
#include "regexp/matcher_loop.inc"

#include "regexp/assists.inc"
#undef WIDE
#undef Unit
#undef NAME

#define WIDE 1
#define Unit uint16_t
#define NAME(name) name##_utf16
#include "regexp/matcher_loop.inc"

#include "regexp/assists.inc"

Assist *matcher_assist(AssistKind kind, bool is_wide) { return (is_wide ? assists_utf16 : assists_latin1)[kind]; }

/* For a program that has no machine code yet. */
static NOINLINE RegExpStatus search_cold(Matcher *matcher, bool is_wide, int32_t start, RegExpTier *tier) {
    uint32_t starts = (uint32_t)(matcher->last_start - start);
    NativeSearch *native = tier ? tier_consider(matcher->program, is_wide, tier, starts) : NULL;
    if (native) return native(matcher, start);
    matcher->steps = 0;
    RegExpStatus status = is_wide ? search_utf16(matcher, start) : search_latin1(matcher, start);
    uint32_t passed = status == REGEXP_OK ? (uint32_t)(matcher->registers[1] - start) : starts;
    if (tier) tier_note_search(matcher->program, is_wide, passed + matcher->steps * UNITS_PER_STEP);
    return status;
}

RegExpStatus regexp_match(const RegExpProgram *program, Chars subject, uint32_t from, bool sticky, int32_t *registers,
                          Safepoint *sp, RegExpTier *tier) {
    ASSERT(from <= subject.length && subject.length < INT32_MAX - SCAN_CHUNK);
    const SearchPlan *plan = &program->plan;
    int32_t start = (int32_t)from, length = (int32_t)subject.length;
    Matcher matcher;
    matcher.length = length;
    matcher.is_unicode = program->flags & REGEXP_ANY_UNICODE;
    if (subject.is_wide && splits_pair_utf16(&matcher, subject.utf16, start)) start--;
    int32_t last_start = length - (int32_t)plan->min_length;
    if (plan->is_anchored) last_start = MIN(last_start, 0);
    if (sticky) last_start = MIN(last_start, start);
    if (length - start > (int32_t)plan->max_distance_from_end) start = length - (int32_t)plan->max_distance_from_end;
    if (start > last_start) return REGEXP_NO_MATCH;

    matcher.program = program;
    matcher.sp = sp;
    matcher.text = subject.latin1;
    matcher.registers = registers;
    matcher.last_start = last_start;
    matcher.failure = REGEXP_NO_MATCH;
    matcher.stack = matcher.inline_stack;
    matcher.stack_end = matcher.inline_stack + INLINE_BACKTRACKS;
    const NativeForm *form = &program->native[subject.is_wide];
    RegExpStatus status = tier && atomic_load_explicit(&form->state, memory_order_acquire) == NATIVE_READY
                              ? ((NativeSearch *)form->piece.start)(&matcher, start)
                              : search_cold(&matcher, subject.is_wide, start, tier);
    if (matcher.stack != matcher.inline_stack) {
        safepoint_refund(sp, (matcher.stack_end - matcher.stack - INLINE_BACKTRACKS) * sizeof(Backtrack));
        mem_free(matcher.stack);
    }
    return status;
}
