/* translator.h: turns a program's bytecode into machine code for one subject width, in one forward pass.
 *
 * The code keeps the interpreter's backtrack stack. What makes it quick is what the pass knows at each point (Facts):
 * which entry is on top of that stack, so that to fail is a direct jump; and what the next unit can be, so that nothing
 * is tested twice. No table that a pattern chose is in executable memory. */
#pragma once

#include "base/vec.h"
#include "machine/assembler.h"
#include "regexp/matcher.h"

typedef enum { TRANSLATION_DONE, TRANSLATION_HAD_NO_ROOM, TRANSLATION_IMPOSSIBLE } Translation;

/* Fills in the form's piece and tables. It does not poll, because it refuses a program that would take long. */
Translation translate_program(const RegExpProgram *program, bool is_wide, CodeBudget *budget, NativeForm *form);

/* Numbers in registers are never negative, and use all 64 bits. */
#define R_MATCHER gpr_in(GPRS_CALLEE_SAVED, 0)
#define R_TEXT gpr_in(GPRS_CALLEE_SAVED, 1)
#define R_POSITION gpr_in(GPRS_CALLEE_SAVED, 2)
#define R_LENGTH gpr_in(GPRS_CALLEE_SAVED, 3)
#define R_TOP gpr_in(GPRS_CALLEE_SAVED, 4) /* just above the top backtrack entry */
/* An assist overwrites these three, and leaves its result in the first. */
#define R_UNIT GPR_RESULT
#define R_TEMP gpr_argument(1)
#define R_OTHER gpr_argument(2)
#define R_EXTRA gpr_argument(3)
#define R_REGISTERS gpr_argument(4)
#define R_SAFEPOINT gpr_argument(5)
#define R_TABLES spare_gpr(0)
#define R_LIMIT spare_gpr(1)

static inline Gpr spare_gpr(unsigned index) {
    uint32_t spare = GPRS_CALLER_SAVED & ~REGISTER_BIT(GPR_RESULT);
    for (unsigned i = 1; i <= 5; i++) spare &= ~REGISTER_BIT(gpr_argument(i));
    return gpr_in(spare, index);
}

#define MATCHER_FIELD(field) address_at(R_MATCHER, offsetof(Matcher, field))
static inline Address register_address(uint32_t index) { return address_at(R_REGISTERS, (int32_t)(4 * index)); }

/* A place in the code that pushes a backtrack entry: an index of Translator.sites, and the entry's `target`. */
typedef uint32_t SiteId;
enum { SITE_UNKNOWN = TARGET_UNDO, SITE_BOTTOM = TARGET_EXHAUSTED };

typedef struct Site {
    AsmLabel resume; /* pops its entry and acts on it */
    bool is_undo;    /* its entries have TARGET_UNDO, and `resume` is made only if some jump needs it */
    uint32_t undone_register;
    SiteId below;
} Site;

typedef struct Facts {
    bool is_reachable;
    SiteId top;
    Peek next; /* what can be at the position */
} Facts;

/* An instruction that is jumped to. */
typedef struct Join {
    AsmLabel label;
    Facts facts; /* what holds on all the ways in so far */
    bool is_loop_head, loop_pushes;
} Join;

typedef struct OpenLook {
    SiteId top;
    uint32_t undo_count;
} OpenLook;

/* A set of units, or of peek bits. If it has PEEK_WIDE, `ranges` may narrow down which of those units. */
typedef struct UnitClass {
    Peek peek;
    const CharRange *ranges;
    uint32_t range_count;
    uint32_t set; /* whose ranges those are, if they are many */
} UnitClass;

enum { CLASSES_PER_TABLE = 8, TABLE_SIZE = 256 };

typedef struct Translator {
    Assembler *as;
    const RegExpProgram *program;
    bool is_wide, has_pairs; /* the second: under u or v as well */
    Translation outcome;

    Facts facts;
    /* The position is R_POSITION + `ahead`, and the subject is known to have `available` units from there. */
    uint32_t ahead, available;
    bool is_in_or_after_loop; /* until then, the stack is no deeper than there are sites */
    uint32_t undo_count;

    uint32_t *join_numbers; /* by word of bytecode: 1 + an index of `joins`, or 0 */
    VEC(Join) joins;
    VEC(Site) sites;
    VEC(OpenLook) looks;
    VEC(Peek) classes; /* number N is bit N % 8 in each byte of table N / 8 */
    AsmLabel assists[ASSIST_COUNT];
    AsmLabel give_up; /* returns Matcher.failure */
} Translator;

#define TRANSLATOR_PUSH(t, vec, ...) \
    (VEC_PUSH(&(t)->vec, __VA_ARGS__) || ((t)->outcome = TRANSLATION_HAD_NO_ROOM, false))

/* ---- backtracking.c ---- */

/* Where to jump to fail, if `top` made the top entry. */
AsmLabel failure_under(Translator *t, SiteId top);
static inline AsmLabel failure(Translator *t) { return failure_under(t, t->facts.top); }
void emit_failure(Translator *t);

typedef enum { PUSH_POSITION, PUSH_POSITION_AND_EXTRA } ChoiceContents;
/* Pushes an entry. When that is popped, those registers get their values back and the code goes on at `retry`. */
void emit_push_choice(Translator *t, ChoiceContents contents, AsmLabel retry);
/* Makes the coming write to a register one that failing undoes. Overwrites R_TEMP. */
void emit_push_undo(Translator *t, uint32_t index);
void emit_poll(Translator *t);
/* Leaves the result in R_UNIT, and jumps if it is -1: to `none`, or out of the search after a failure. */
void emit_assist(Translator *t, AssistKind kind, uint32_t operand, AsmLabel none);
/* What all of the above jump to and call. */
void emit_shared_parts(Translator *t);

/* ---- units.c ---- */

UnitClass class_of_set(const Translator *t, uint32_t set);
UnitClass class_of_peek(const uint32_t *words);
UnitClass class_of_ranges(const CharRange *ranges, uint32_t count);
Peek peek_intersection(Peek a, Peek b);
Peek peek_difference(Peek a, Peek b);
bool peek_is_empty(const Translator *t, Peek peek);

/* Loads R_UNIT from `offset` units after the position. */
void emit_load_unit(Translator *t, int32_t offset);
/* Jumps if whether the class has R_UNIT is `is_member`. Keeps R_OTHER, unless the class has many ranges. */
void emit_branch_on_unit(Translator *t, const UnitClass *class, bool is_member, AsmLabel target);
/* The same for what is at the position, which may be the end. It uses the facts, and leaves them as they are. */
void emit_branch_on_next(Translator *t, const UnitClass *class, bool is_member, AsmLabel target);
void emit_branch_if_pair_is_split(Translator *t, AsmLabel target);
/* Adds `ahead` to R_POSITION. */
void emit_catch_up(Translator *t);
/* Fails unless the subject has `count` more units. */
void emit_require(Translator *t, uint32_t count);
void note_units_taken(Translator *t, uint32_t count);
/* Takes one unit, or one character of a set, or else jumps. */
void emit_take_unit(Translator *t, const UnitClass *class, AsmLabel otherwise);
void emit_take_character(Translator *t, uint32_t set, AsmLabel otherwise);
void emit_take_text(Translator *t, const uint32_t *units, uint32_t count);
/* Takes all the characters of a set that come next. */
void emit_take_all(Translator *t, uint32_t set);
/* A RUN or GREEDY. Leaves the lowest position in R_EXTRA. */
void emit_run(Translator *t, const uint32_t *pc);

static inline bool is_by_point(const Translator *t, uint32_t set) {
    return t->has_pairs && t->program->sets[set].is_by_point;
}

/* ---- instructions.c ---- */

/* Finds the loops. False if the program is too long. */
bool survey_instructions(Translator *t);
void emit_instructions(Translator *t);

/* ---- search.c ---- */

void emit_return(Translator *t, AsmOperand status);
