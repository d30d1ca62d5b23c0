/* body.h: what the compiler knows of one function before it starts: a frozen copy of its feedback, its loops, and
 * which registers are live where. */
#pragma once

#include "jit/ir.h"

typedef struct InstructionFacts {
    uint32_t loop_end;    /* if a loop starts here, the pc after its last jump back; otherwise 0 */
    bool writes_variable; /* its first written register holds a variable that is in scope */
    const Handler *handler;
} InstructionFacts;

typedef struct Body {
    struct Body *next;
    Profile *profile; /* its unit is retained */
    const FunctionCode *function;
    const Code *code;
    Note *notes;
    Record *records;
    uint32_t reached_length; /* in units */
    uint32_t most_hits;
    bool has_loops;

    /* From body_analyse() */
    InstructionFacts *instructions;
    uint32_t words; /* in a set of registers */
    uint64_t *live; /* before each instruction. A variable is live throughout its scope, for a debugger's sake. */
    uint64_t *assigned;
} Body;

/* Fills all but the analysis. */
void body_freeze(Graph *graph, Body *body);
/* Returns false if the function is too large for it. */
bool body_analyse(Graph *graph, Body *body);
/* Adds the registers that the instructions from `start` to `end` write. Returns whether one copies the environment. */
bool body_find_assigned(const Body *body, uint32_t start, uint32_t end, uint64_t *set);

static inline uint32_t body_index(const Body *body, uint32_t pc) { return body->profile->note_index[pc]; }
static inline const uint64_t *body_live(const Body *body, uint32_t pc) {
    return body->live + (size_t)body_index(body, pc) * body->words;
}
static inline bool set_has(const uint64_t *set, uint32_t index) { return set[index / 64] >> (index % 64) & 1; }
static inline void set_add(uint64_t *set, uint32_t index) { set[index / 64] |= (uint64_t)1 << (index % 64); }
