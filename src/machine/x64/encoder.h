/* encoder.h: single x86-64 instructions, as Intel's manual gives them. */
#pragma once

#include "machine/buffer.h"

#ifdef __x86_64__

/* The opcode byte, then its escape, its mandatory prefix, and which of its registers are bytes. */
typedef enum {
    X64_0F = 1 << 8,
    X64_0F38 = 2 << 8,
    X64_0F3A = 3 << 8,
    X64_66 = 0x66 << 16,
    X64_F2 = 0xF2 << 16,
    X64_F3 = 0xF3 << 16,
    X64_BYTE_REG = 1 << 24,
    X64_BYTE_RM = 1 << 25,

    X64_MOVSXD = 0x63,
    X64_IMUL_IMM32 = 0x69,
    X64_IMUL_IMM8 = 0x6B,
    X64_TEST = 0x85,
    X64_XCHG = 0x87,
    X64_STORE = 0x89,
    X64_LOAD = 0x8B,
    X64_LEA = 0x8D,
    X64_SHIFT_IMM = 0xC1,
    X64_STORE_IMM = 0xC7,
    X64_SHIFT_CL = 0xD3,
    X64_UNARY = 0xF7,
    X64_INDIRECT = 0xFF,
    X64_CMOV = X64_0F | 0x40, /* plus a condition */
    X64_SET = X64_0F | X64_BYTE_RM | 0x90,
    X64_IMUL = X64_0F | 0xAF,
    X64_MOVZX8 = X64_0F | X64_BYTE_RM | 0xB6,
    X64_MOVZX16 = X64_0F | 0xB7,
    X64_BSR = X64_0F | 0xBD,
    X64_LZCNT = X64_F3 | X64_0F | 0xBD,
    X64_MOVSX8 = X64_0F | X64_BYTE_RM | 0xBE,
    X64_MOVSX16 = X64_0F | 0xBF,
    X64_SHLX = X64_66 | X64_0F38 | 0xF7,
    X64_SHRX = X64_F2 | X64_0F38 | 0xF7,
    X64_SARX = X64_F3 | X64_0F38 | 0xF7,

    X64_MOVSD_LOAD = X64_F2 | X64_0F | 0x10,
    X64_MOVSD_STORE = X64_F2 | X64_0F | 0x11,
    X64_MOVSS_LOAD = X64_F3 | X64_0F | 0x10,
    X64_MOVSS_STORE = X64_F3 | X64_0F | 0x11,
    X64_MOVAPS = X64_0F | 0x28,
    X64_CVTSI2SD = X64_F2 | X64_0F | 0x2A,
    X64_CVTTSD2SI = X64_F2 | X64_0F | 0x2C,
    X64_UCOMISD = X64_66 | X64_0F | 0x2E,
    X64_SQRTSD = X64_F2 | X64_0F | 0x51,
    X64_ANDPS = X64_0F | 0x54,
    X64_XORPS = X64_0F | 0x57,
    X64_ADDSD = X64_F2 | X64_0F | 0x58,
    X64_MULSD = X64_F2 | X64_0F | 0x59,
    X64_CVTSD2SS = X64_F2 | X64_0F | 0x5A,
    X64_CVTSS2SD = X64_F3 | X64_0F | 0x5A,
    X64_SUBSD = X64_F2 | X64_0F | 0x5C,
    X64_DIVSD = X64_F2 | X64_0F | 0x5E,
    X64_MOVQ_FROM_GPR = X64_66 | X64_0F | 0x6E,
    X64_SHIFT_QUADS = X64_66 | X64_0F | 0x73,
    X64_PCMPEQD = X64_66 | X64_0F | 0x76,
    X64_MOVQ_TO_GPR = X64_66 | X64_0F | 0x7E,
    X64_ROUNDSD = X64_66 | X64_0F3A | 0x0B,
} X64Opcode;

/* Some opcodes stand for a group of instructions, and take one of these in place of a register. */
typedef enum { ALU_ADD, ALU_OR, ALU_ADC, ALU_SBB, ALU_AND, ALU_SUB, ALU_XOR, ALU_CMP } X64Alu;
typedef enum { SHIFT_ROR = 1, SHIFT_SHL = 4, SHIFT_SHR = 5, SHIFT_SAR = 7 } X64Shift;
enum { UNARY_TEST = 0, UNARY_NEG = 3, UNARY_IDIV = 7 };
enum { INDIRECT_CALL = 2, INDIRECT_JUMP = 4 };
enum { QUADS_RIGHT = 2, QUADS_LEFT = 6 };

/* Whole instructions of one byte. The first two have a register added. */
typedef enum { X64_PUSH = 0x50, X64_POP = 0x58, X64_CDQ = 0x99, X64_RET = 0xC3, X64_LEAVE = 0xC9 } X64Simple;

/* Each is next to its opposite. */
/* clang-format off */
typedef enum {
    CC_O, CC_NO, CC_B, CC_AE, CC_E, CC_NE, CC_BE, CC_A, CC_S, CC_NS, CC_P, CC_NP, CC_L, CC_GE, CC_LE, CC_G
} X64Condition;
/* clang-format on */

static inline bool fits_int8(int64_t value) { return value == (int8_t)value; }
static inline bool fits_int32(int64_t value) { return value == (int32_t)value; }

/* An instruction with a ModRM byte. `reg` is a register of either kind or a member of a group, and `rm` is a register
 * or memory. With W8 the opcode must be one that has a byte form just before it, and `reg` a register. */
void x64_op(Assembler *as, AsmWidth width, X64Opcode opcode, unsigned reg, AsmOperand rm);
/* The same with an immediate after it. With W8, `reg` is a member of a group. */
void x64_op_imm(Assembler *as, AsmWidth width, X64Opcode opcode, unsigned reg, AsmOperand rm, AsmWidth immediate_width,
                int32_t immediate);
/* The VEX form, which has a third register. */
void x64_op_vex(Assembler *as, AsmWidth width, X64Opcode opcode, Gpr dest, Gpr rm, Gpr third);
void x64_simple(Assembler *as, AsmWidth width, X64Simple opcode, Gpr added);
/* `source` is a register, memory or an immediate of 32 bits; but only one operand is memory. */
void x64_alu(Assembler *as, AsmWidth width, X64Alu alu, AsmOperand dest, AsmOperand source);
void x64_shift(Assembler *as, AsmWidth width, X64Shift shift, Gpr dest, unsigned count);
/* The shortest form that leaves the flags alone. */
void x64_move_immediate(Assembler *as, Gpr dest, int64_t value);

static inline void x64_branch(Assembler *as, X64Condition condition, AsmLabel target) {
    asm_emit_link(as, (Link){LINK_BRANCH, .detail = condition, .label = target});
}

/* moves.c: returns an operand that an instruction can take, having put it in the scratch register if need be. */
AsmOperand x64_encodable(Assembler *as, AsmWidth width, AsmOperand operand);

#endif
