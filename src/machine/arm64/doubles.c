/* doubles.c: floating point on aarch64. */
#include "machine/arm64/encoder.h"

#ifdef __aarch64__

static void unary(Assembler *as, A64Opcode opcode, Fpr dest, Fpr source) { a64_op(as, W32, opcode, dest, source, 0); }

void asm_double_move(Assembler *as, Fpr dest, Fpr source) {
    if (dest != source) unary(as, A64_FMOV, dest, source);
}

void asm_double_load(Assembler *as, Fpr dest, Address address) {
    a64_access(as, W64, A64_LOAD_FLOAT, dest, address, SCRATCH_A);
}

void asm_double_store(Assembler *as, Address address, Fpr source) {
    a64_access(as, W64, A64_STORE_FLOAT, source, address, SCRATCH_A);
}

void asm_float_load(Assembler *as, Fpr dest, Address address) {
    a64_access(as, W32, A64_LOAD_FLOAT, dest, address, SCRATCH_A);
    unary(as, A64_FCVT_TO_DOUBLE, dest, dest);
}

void asm_float_store(Assembler *as, Address address, Fpr source) {
    unary(as, A64_FCVT_TO_FLOAT, FPR_SCRATCH, source);
    a64_access(as, W32, A64_STORE_FLOAT, FPR_SCRATCH, address, SCRATCH_A);
}

void asm_double_from_bits(Assembler *as, Fpr dest, AsmOperand bits) {
    if (bits.kind == OPERAND_IS_MEMORY) {
        asm_double_load(as, dest, bits.address);
        return;
    }
    bool is_zero = operand_is_constant(bits) && bits.value == 0;
    a64_op(as, W64, A64_FMOV_FROM_GPR, dest, is_zero ? XZR : a64_in_register(as, W64, bits, SCRATCH_B), 0);
}

void asm_double_to_bits(Assembler *as, Gpr dest, Fpr source) { a64_op(as, W64, A64_FMOV_TO_GPR, dest, source, 0); }

void asm_double_add(Assembler *as, Fpr dest, Fpr a, Fpr b) { a64_op(as, W32, A64_FADD, dest, a, b); }
void asm_double_sub(Assembler *as, Fpr dest, Fpr a, Fpr b) { a64_op(as, W32, A64_FSUB, dest, a, b); }
void asm_double_mul(Assembler *as, Fpr dest, Fpr a, Fpr b) { a64_op(as, W32, A64_FMUL, dest, a, b); }
void asm_double_div(Assembler *as, Fpr dest, Fpr a, Fpr b) { a64_op(as, W32, A64_FDIV, dest, a, b); }
void asm_double_sqrt(Assembler *as, Fpr dest, Fpr source) { unary(as, A64_FSQRT, dest, source); }
void asm_double_neg(Assembler *as, Fpr dest, Fpr source) { unary(as, A64_FNEG, dest, source); }
void asm_double_abs(Assembler *as, Fpr dest, Fpr source) { unary(as, A64_FABS, dest, source); }

bool asm_can_round(UNUSED const Assembler *as) { return true; }

void asm_double_round(Assembler *as, AsmRounding rounding, Fpr dest, Fpr source) {
    static const A64Opcode opcodes[] = {
        [ASM_ROUND_NEAREST_EVEN] = A64_FRINTN,
        [ASM_ROUND_DOWN] = A64_FRINTM,
        [ASM_ROUND_UP] = A64_FRINTP,
        [ASM_ROUND_TO_ZERO] = A64_FRINTZ,
    };
    unary(as, opcodes[rounding], dest, source);
}

void asm_double_round_to_float(Assembler *as, Fpr dest, Fpr source) {
    unary(as, A64_FCVT_TO_FLOAT, dest, source);
    unary(as, A64_FCVT_TO_DOUBLE, dest, dest);
}

void asm_double_from_int(Assembler *as, AsmWidth width, Fpr dest, Gpr source) {
    a64_op(as, width, A64_SCVTF, dest, source, 0);
}

/* The conversion saturates, and gives 0 for a NaN. So "overflow" is carried along through three tests: for a NaN, for
 * the least integer, and for the greatest. */
void asm_double_truncate(Assembler *as, AsmWidth width, Gpr dest, Fpr source, AsmLabel failure) {
    a64_op(as, width, A64_FCVTZS, dest, source, 0);
    a64_op(as, W32, A64_FCMP, 0, source, source);
    a64_op(as, width, A64_CCMP_IMMEDIATE | a64_if(CC_VC), FLAG_V, dest, 1);
    a64_op(as, width, A64_CCMN_IMMEDIATE | a64_if(CC_VC), FLAG_V, dest, 1);
    a64_branch(as, CC_VS, failure);
}

void asm_double_to_int32_exact(Assembler *as, Gpr dest, Fpr source, AsmLabel failure) {
    a64_op(as, W32, A64_FCVTZS, dest, source, 0);
    asm_double_from_int(as, W32, FPR_SCRATCH, dest);
    asm_double_branch(as, IF_DOUBLE_NOT_EQUAL, source, FPR_SCRATCH, failure);
}

static A64Condition compare(Assembler *as, DoubleCondition condition, Fpr a, Fpr b) {
    static const A64Condition codes[] = {
        [IF_DOUBLE_EQUAL / 2] = CC_EQ,   [IF_DOUBLE_LESS / 2] = CC_MI,          [IF_DOUBLE_LESS_EQUAL / 2] = CC_LS,
        [IF_DOUBLE_GREATER / 2] = CC_GT, [IF_DOUBLE_GREATER_EQUAL / 2] = CC_GE, [IF_DOUBLE_LESS_OR_GREATER / 2] = CC_NE,
        [IF_DOUBLE_ORDERED / 2] = CC_VC,
    };
    a64_op(as, W32, A64_FCMP, 0, a, b);
    if (condition / 2 == IF_DOUBLE_LESS_OR_GREATER / 2) /* makes unordered count as equal */
        a64_op(as, W32, A64_FCCMP | a64_if(CC_VC), FLAG_Z, a, b);
    return (A64Condition)(codes[condition / 2] ^ (condition & 1));
}

void asm_double_branch(Assembler *as, DoubleCondition condition, Fpr a, Fpr b, AsmLabel target) {
    a64_branch(as, compare(as, condition, a, b), target);
}

void asm_double_set(Assembler *as, DoubleCondition condition, Gpr dest, Fpr a, Fpr b) {
    a64_set(as, compare(as, condition, a, b), dest);
}

#endif
