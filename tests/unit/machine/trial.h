/* trial.h: runs one generated operation with every register and some memory set, and compares all of them afterwards
 * with what C says. */
#pragma once

#include "../unit.h"

#include "machine/assembler.h"

enum { TRIAL_MEMORY_SIZE = 64 };

typedef struct State {
    uint64_t gprs[32], fprs[32];
    uint8_t memory[TRIAL_MEMORY_SIZE];
    uint64_t has_jumped;
    /* Only in what is expected: where the operation's contract leaves things open. */
    uint32_t undefined_gprs, upper_half_undefined_gprs, any_nan_fprs;
} State;

/* Seeded operands, of which an operation uses those that it needs. Registers are often the same one. */
typedef struct Trial {
    unsigned variant;
    AsmWidth width, any_width; /* the first is W32 or W64 */
    Gpr dest, a, c, d;
    AsmOperand b; /* if it is memory, that is at `address` */
    Address address, other_address;
    Fpr fdest, fa, fb;
    AsmLabel label; /* to jump there sets `has_jumped` */
    bool can_round;
} Trial;

typedef void TrialEmit(Assembler *as, const Trial *trial);
/* Does the operation on `state`. Returns false if the operands are outside its contract. */
typedef bool TrialModel(State *state, const Trial *trial);
/* `trial->variant` takes each value below `variants`. */
void run_trials(unsigned variants, TrialEmit *emit, TrialModel *model);

uint64_t cut(AsmWidth width, uint64_t value);
int64_t extend(AsmWidth width, uint64_t value);
uint64_t state_read(const State *state, AsmWidth width, AsmOperand operand);
void state_write(State *state, AsmWidth width, Address address, uint64_t value);
uint64_t state_address(const State *state, Address address);

/* Finishes and frees the assembler. */
CodePiece finish(Assembler *as);
/* What capstone makes of the code, with "; " between instructions. Fails the test at one that is not valid. The text
 * lasts until the next call. */
const char *disassemble(const CodePiece *piece);
