/* matcher.h: the state of one search, which the interpreter and native code have in common. */
#pragma once

#include "regexp/program.h"

typedef struct Backtrack {
    uint32_t target;  /* native code has its own numbers for these, but for TARGET_UNDO and TARGET_EXHAUSTED */
    int32_t position; /* for UNDO, the register's old value */
    int32_t extra; /* for UNDO the register, for RETREAT the lowest position, for ADVANCE the characters left, and for
                      PICK_NEXT the target that was tried last */
} Backtrack;

enum {
    INLINE_BACKTRACKS = 256,
    SHORT_RUN = 16, /* units of a run that are tested one by one before vectors are worth setting up */
};

typedef struct Matcher {
    const RegExpProgram *program;
    Safepoint *sp;
    const void *text;
    int32_t *registers;
    int32_t length, last_start;
    bool is_unicode;
    RegExpStatus failure; /* why a helper gave up, or REGEXP_NO_MATCH */
    Backtrack *stack, *stack_end;
    Backtrack *top;        /* only while an Assist runs, which may change it */
    uint32_t steps;        /* roughly, of the interpreter; it may wrap */
    int32_t second_result; /* of an Assist */
    Backtrack inline_stack[INLINE_BACKTRACKS];
} Matcher;

/* What native code leaves to C. Each gives a position unless it says otherwise; or -1, both for no match and for a
 * failure, which it records in the Matcher. */
typedef enum {
    ASSIST_POLL,       /* gives 0 */
    ASSIST_GROW,       /* the backtrack stack; gives 0 */
    ASSIST_FIND_START, /* by the search plan */
    ASSIST_SET_HAS,    /* operand: a set. Gives 0 if it has the unit in Matcher.second_result. */
    ASSIST_STEP,       /* operand: a set */
    ASSIST_STEP_BACK,  /* operand: a set */
    ASSIST_FINISH_RUN, /* operand: a set */
    ASSIST_RUN,        /* operand: a RUN or GREEDY. The second result is the lowest position. */
    ASSIST_REFERENCE,  /* operand: a REFERENCE */
    ASSIST_PICK, /* operand: a PICK_NEXT. Gives a target after `extra`; the second result says if there are more. */
    ASSIST_LOOK_ACCEPT, /* operand: the register that has the depth; gives 0 */
    ASSIST_LOOK_REJECT, /* likewise */
    ASSIST_COUNT
} AssistKind;

typedef int32_t Assist(Matcher *matcher, uint32_t operand, int32_t position, int32_t extra);
Assist *matcher_assist(AssistKind kind, bool is_wide);
