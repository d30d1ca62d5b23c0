/* doubles.c: floating point on x86-64, with SSE2.
 *
 * A scalar instruction keeps the upper half of its destination, and so waits for whatever wrote that last. Those with
 * one source therefore get a destination that has just been written in full. */
#include "machine/x64/encoder.h"

#ifdef __x86_64__

/* The two kinds of register are encoded alike. */
static AsmOperand xmm(Fpr fpr) { return asm_reg((Gpr)fpr); }
static void sse(Assembler *as, X64Opcode opcode, Fpr reg, AsmOperand rm) { x64_op(as, W32, opcode, reg, rm); }

void asm_double_move(Assembler *as, Fpr dest, Fpr source) {
    if (dest != source) sse(as, X64_MOVAPS, dest, xmm(source));
}

static void unary(Assembler *as, X64Opcode opcode, Fpr dest, Fpr source) {
    asm_double_move(as, dest, source);
    sse(as, opcode, dest, xmm(dest));
}

void asm_double_load(Assembler *as, Fpr dest, Address address) { sse(as, X64_MOVSD_LOAD, dest, asm_mem(address)); }

void asm_double_store(Assembler *as, Address address, Fpr source) {
    sse(as, X64_MOVSD_STORE, source, asm_mem(address));
}

void asm_float_load(Assembler *as, Fpr dest, Address address) {
    sse(as, X64_MOVSS_LOAD, dest, asm_mem(address));
    unary(as, X64_CVTSS2SD, dest, dest);
}

void asm_float_store(Assembler *as, Address address, Fpr source) {
    unary(as, X64_CVTSD2SS, FPR_SCRATCH, source);
    sse(as, X64_MOVSS_STORE, FPR_SCRATCH, asm_mem(address));
}

void asm_double_from_bits(Assembler *as, Fpr dest, AsmOperand bits) {
    if (operand_is_constant(bits) && bits.value == 0) {
        sse(as, X64_XORPS, dest, xmm(dest));
        return;
    }
    if (operand_is_constant(bits)) asm_move(as, W64, GPR_SCRATCH, bits);
    x64_op(as, W64, X64_MOVQ_FROM_GPR, dest, operand_is_constant(bits) ? asm_reg(GPR_SCRATCH) : bits);
}

void asm_double_to_bits(Assembler *as, Gpr dest, Fpr source) {
    x64_op(as, W64, X64_MOVQ_TO_GPR, source, asm_reg(dest));
}

static void binary(Assembler *as, X64Opcode opcode, Fpr dest, Fpr a, Fpr b) {
    if (dest == b && dest != a) {
        bool commutes = opcode == X64_ADDSD || opcode == X64_MULSD;
        if (!commutes) asm_double_move(as, FPR_SCRATCH, b);
        b = commutes ? a : FPR_SCRATCH;
        if (commutes) a = dest;
    }
    asm_double_move(as, dest, a);
    sse(as, opcode, dest, xmm(b));
}

void asm_double_add(Assembler *as, Fpr dest, Fpr a, Fpr b) { binary(as, X64_ADDSD, dest, a, b); }
void asm_double_sub(Assembler *as, Fpr dest, Fpr a, Fpr b) { binary(as, X64_SUBSD, dest, a, b); }
void asm_double_mul(Assembler *as, Fpr dest, Fpr a, Fpr b) { binary(as, X64_MULSD, dest, a, b); }
void asm_double_div(Assembler *as, Fpr dest, Fpr a, Fpr b) { binary(as, X64_DIVSD, dest, a, b); }
void asm_double_sqrt(Assembler *as, Fpr dest, Fpr source) { unary(as, X64_SQRTSD, dest, source); }

/* The mask is all ones, shifted. */
static void apply_mask(Assembler *as, X64Opcode opcode, unsigned direction, int32_t count, Fpr dest, Fpr source) {
    sse(as, X64_PCMPEQD, FPR_SCRATCH, xmm(FPR_SCRATCH));
    x64_op_imm(as, W32, X64_SHIFT_QUADS, direction, xmm(FPR_SCRATCH), W8, count);
    binary(as, opcode, dest, source, FPR_SCRATCH);
}

void asm_double_neg(Assembler *as, Fpr dest, Fpr source) { apply_mask(as, X64_XORPS, QUADS_LEFT, 63, dest, source); }
void asm_double_abs(Assembler *as, Fpr dest, Fpr source) { apply_mask(as, X64_ANDPS, QUADS_RIGHT, 1, dest, source); }

bool asm_can_round(const Assembler *as) { return as->features.has_rounding; }

void asm_double_round(Assembler *as, AsmRounding rounding, Fpr dest, Fpr source) {
    enum { NO_INEXACT_FLAG = 8 }; /* AsmRounding is in the order of the two bits below it */
    ASSERT(asm_can_round(as));
    asm_double_move(as, dest, source);
    x64_op_imm(as, W32, X64_ROUNDSD, dest, xmm(dest), W8, NO_INEXACT_FLAG | (int32_t)rounding);
}

void asm_double_round_to_float(Assembler *as, Fpr dest, Fpr source) {
    unary(as, X64_CVTSD2SS, dest, source);
    unary(as, X64_CVTSS2SD, dest, dest);
}

void asm_double_from_int(Assembler *as, AsmWidth width, Fpr dest, Gpr source) {
    sse(as, X64_XORPS, dest, xmm(dest));
    x64_op(as, width, X64_CVTSI2SD, dest, asm_reg(source));
}

/* What is out of range gives the least integer, the only one from which 1 cannot be subtracted. */
void asm_double_truncate(Assembler *as, AsmWidth width, Gpr dest, Fpr source, AsmLabel failure) {
    x64_op(as, width, X64_CVTTSD2SI, dest, xmm(source));
    x64_alu(as, width, ALU_CMP, asm_reg(dest), asm_imm(1));
    x64_branch(as, CC_O, failure);
}

void asm_double_to_int32_exact(Assembler *as, Gpr dest, Fpr source, AsmLabel failure) {
    x64_op(as, W32, X64_CVTTSD2SI, dest, xmm(source));
    asm_double_from_int(as, W32, FPR_SCRATCH, dest);
    asm_double_branch(as, IF_DOUBLE_NOT_EQUAL, source, FPR_SCRATCH, failure);
}

/* With a NaN, `ucomisd` says "below", "equal" and "parity" at once. So "less" is asked as "above" the other way round,
 * and only IF_DOUBLE_EQUAL and its opposite need to look at the parity as well. */
static X64Condition compare(Assembler *as, DoubleCondition condition, Fpr a, Fpr b) {
    static const struct {
        X64Condition code;
        bool swaps;
    } forms[] = {
        [IF_DOUBLE_EQUAL / 2] = {CC_E, false},          [IF_DOUBLE_LESS / 2] = {CC_A, true},
        [IF_DOUBLE_LESS_EQUAL / 2] = {CC_AE, true},     [IF_DOUBLE_GREATER / 2] = {CC_A, false},
        [IF_DOUBLE_GREATER_EQUAL / 2] = {CC_AE, false}, [IF_DOUBLE_LESS_OR_GREATER / 2] = {CC_NE, false},
        [IF_DOUBLE_ORDERED / 2] = {CC_NP, false},
    };
    bool swaps = forms[condition / 2].swaps;
    sse(as, X64_UCOMISD, swaps ? b : a, xmm(swaps ? a : b));
    return (X64Condition)(forms[condition / 2].code ^ (condition & 1));
}

void asm_double_branch(Assembler *as, DoubleCondition condition, Fpr a, Fpr b, AsmLabel target) {
    X64Condition code = compare(as, condition, a, b);
    if (condition == IF_DOUBLE_EQUAL) {
        AsmLabel unordered = asm_new_label(as);
        x64_branch(as, CC_P, unordered);
        x64_branch(as, code, target);
        asm_bind(as, unordered);
        return;
    }
    if (condition == IF_DOUBLE_NOT_EQUAL) x64_branch(as, CC_P, target);
    x64_branch(as, code, target);
}

void asm_double_set(Assembler *as, DoubleCondition condition, Gpr dest, Fpr a, Fpr b) {
    asm_move(as, W32, dest, asm_imm(0));
    x64_op(as, W32, X64_SET + compare(as, condition, a, b), 0, asm_reg(dest));
    if (condition != IF_DOUBLE_EQUAL && condition != IF_DOUBLE_NOT_EQUAL) return;
    bool wants_equal = condition == IF_DOUBLE_EQUAL;
    x64_op(as, W32, X64_SET + (wants_equal ? CC_NP : CC_P), 0, asm_reg(GPR_SCRATCH));
    x64_alu(as, W8, wants_equal ? ALU_AND : ALU_OR, asm_reg(dest), asm_reg(GPR_SCRATCH));
}

#endif
