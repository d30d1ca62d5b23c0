/* encoder.h: single aarch64 instructions, as Arm's manual gives them.
 *
 * Of the two scratch registers, an operation's second source (and its address) goes in SCRATCH_B, and all else in
 * SCRATCH_A. No constant is blinded: it is spread over whole instructions, and nothing can jump into the middle of one.
 */
#pragma once

#include "machine/buffer.h"

#ifdef __aarch64__

#define SCRATCH_A X16
#define SCRATCH_B X17
#define XZR XSP

/* Each instruction in its 32-bit form, with every field zero. */
typedef uint32_t A64Opcode;
enum {
    A64_ADD = 0x0B000000,
    A64_ADDS = 0x2B000000,
    A64_SUB = 0x4B000000,
    A64_SUBS = 0x6B000000,
    A64_AND = 0x0A000000,
    A64_ORR = 0x2A000000,
    A64_EOR = 0x4A000000,
    A64_ANDS = 0x6A000000,
    A64_SBFM = 0x13000000,
    A64_UBFM = 0x53000000,
    A64_SDIV = 0x1AC00C00,
    A64_LSLV = 0x1AC02000,
    A64_LSRV = 0x1AC02400,
    A64_ASRV = 0x1AC02800,
    A64_CLZ = 0x5AC01000,
    A64_MUL = 0x1B007C00,
    A64_MSUB = 0x1B008000,
    A64_SMULL = 0x1B207C00, /* these two have only the 64-bit form */
    A64_SMULH = 0x1B407C00,
    A64_CSEL = 0x1A800000,
    A64_CSINC = 0x1A800400,
    A64_CCMN_IMMEDIATE = 0x3A400800,
    A64_CCMP_IMMEDIATE = 0x7A400800,
    A64_B_COND = 0x54000000,
    A64_CBZ = 0x34000000,
    A64_TBZ = 0x36000000,
    A64_IF_NOT_ZERO = 1 << 24, /* added to those two */

    A64_STORE = 0x38000000,
    A64_LOAD = 0x38400000,
    A64_LOAD_SIGNED_64 = 0x38800000,
    A64_LOAD_SIGNED_32 = 0x38C00000,
    A64_STORE_FLOAT = 0x3C000000,
    A64_LOAD_FLOAT = 0x3C400000,

    A64_FMOV = 0x1E604000,
    A64_FABS = 0x1E60C000,
    A64_FNEG = 0x1E614000,
    A64_FSQRT = 0x1E61C000,
    A64_FCVT_TO_FLOAT = 0x1E624000,
    A64_FCVT_TO_DOUBLE = 0x1E22C000,
    A64_FRINTN = 0x1E644000,
    A64_FRINTP = 0x1E64C000,
    A64_FRINTM = 0x1E654000,
    A64_FRINTZ = 0x1E65C000,
    A64_FMUL = 0x1E600800,
    A64_FDIV = 0x1E601800,
    A64_FADD = 0x1E602800,
    A64_FSUB = 0x1E603800,
    A64_FCMP = 0x1E602000,
    A64_FCCMP = 0x1E600400,
    A64_SCVTF = 0x1E620000,
    A64_FCVTZS = 0x1E780000,
    A64_FMOV_TO_GPR = 0x1E660000,
    A64_FMOV_FROM_GPR = 0x1E670000,
};

/* Each is next to its opposite. */
/* clang-format off */
typedef enum {
    CC_EQ, CC_NE, CC_HS, CC_LO, CC_MI, CC_PL, CC_VS, CC_VC, CC_HI, CC_LS, CC_GE, CC_LT, CC_GT, CC_LE
} A64Condition;
/* clang-format on */
enum { FLAG_V = 1, FLAG_Z = 4 };

/* Fields that are added to an opcode. */
static inline uint32_t a64_if(A64Condition condition) { return (uint32_t)condition << 12; }
static inline uint32_t a64_lsl(unsigned count) { return count << 10; }
static inline uint32_t a64_asr(unsigned count) { return 2u << 22 | count << 10; }
static inline uint32_t a64_third(Gpr gpr) { return (uint32_t)gpr << 10; }
enum { A64_EXTEND_UXTX = 0x206000, A64_EXTEND_SXTW = 0x20C000 }; /* in these forms, `n` may be the stack pointer */

static inline void a64_emit(Assembler *as, uint32_t instruction) { asm_emit(as, &instruction, sizeof instruction); }

/* Any instruction with fields Rd, Rn and Rm in their usual places. */
static inline void a64_op(Assembler *as, AsmWidth width, A64Opcode opcode, unsigned d, unsigned n, unsigned m) {
    ASSERT(width >= W32 && d < 32 && n < 32 && m < 32);
    a64_emit(as, (uint32_t)(width == W64) << 31 | opcode | m << 16 | n << 5 | d);
}

static inline void a64_branch(Assembler *as, A64Condition condition, AsmLabel target) {
    asm_emit_link(as, (Link){LINK_BRANCH, .detail = A64_B_COND | condition, .label = target});
}

/* These two emit nothing, and return false, if the instruction has no room for the value. */
bool a64_try_add_immediate(Assembler *as, AsmWidth width, A64Opcode opcode, Gpr d, Gpr n, int64_t value);
bool a64_try_logical_immediate(Assembler *as, AsmWidth width, A64Opcode opcode, Gpr d, Gpr n, int64_t value);
void a64_move_immediate(Assembler *as, AsmWidth width, Gpr dest, int64_t value);
void a64_bitfield(Assembler *as, AsmWidth width, A64Opcode opcode, Gpr d, Gpr n, unsigned rotation, unsigned top_bit);
/* A load or store of register `reg`. An address that takes more than one instruction is put together in `scratch`. */
void a64_access(Assembler *as, AsmWidth width, A64Opcode opcode, unsigned reg, Address address, Gpr scratch);

/* moves.c: the operand's own register, or `scratch` with its value. Memory is extended with zeros. */
Gpr a64_in_register(Assembler *as, AsmWidth width, AsmOperand operand, Gpr scratch);
/* integers.c: `opcode` is one of the four that add and subtract, or of the four logical ones. */
void a64_add(Assembler *as, AsmWidth width, A64Opcode opcode, Gpr dest, Gpr a, AsmOperand b);
void a64_logical(Assembler *as, AsmWidth width, A64Opcode opcode, Gpr dest, Gpr a, AsmOperand b);

static inline void a64_set(Assembler *as, A64Condition condition, Gpr dest) {
    a64_op(as, W32, A64_CSINC | a64_if(condition ^ 1), dest, XZR, XZR);
}

#endif
