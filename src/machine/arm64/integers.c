/* integers.c: integer arithmetic on aarch64. */
#include "machine/arm64/encoder.h"

#ifdef __aarch64__

void a64_add(Assembler *as, AsmWidth width, A64Opcode opcode, Gpr dest, Gpr a, AsmOperand b) {
    b = operand_normalised(width, b);
    if (operand_is_constant(b) && a64_try_add_immediate(as, width, opcode, dest, a, b.value)) return;
    bool sets_flags = opcode == A64_ADDS || opcode == A64_SUBS; /* then 31 as the destination is the zero register */
    bool uses_stack = a == XSP || (dest == XSP && !sets_flags);
    a64_op(as, width, opcode | (uses_stack ? A64_EXTEND_UXTX : 0), dest, a, a64_in_register(as, width, b, SCRATCH_B));
}

static void add_or_move(Assembler *as, AsmWidth width, A64Opcode opcode, Gpr dest, Gpr a, AsmOperand b) {
    if (operand_is_constant(b) && b.value == 0)
        asm_move(as, width, dest, asm_reg(a));
    else
        a64_add(as, width, opcode, dest, a, b);
}

void asm_add(Assembler *as, AsmWidth width, Gpr dest, Gpr a, AsmOperand b) {
    add_or_move(as, width, A64_ADD, dest, a, b);
}

void asm_sub(Assembler *as, AsmWidth width, Gpr dest, Gpr a, AsmOperand b) {
    add_or_move(as, width, A64_SUB, dest, a, b);
}

void a64_logical(Assembler *as, AsmWidth width, A64Opcode opcode, Gpr dest, Gpr a, AsmOperand b) {
    if (operand_is_constant(b) && a64_try_logical_immediate(as, width, opcode, dest, a, b.value)) return;
    a64_op(as, width, opcode, dest, a, a64_in_register(as, width, b, SCRATCH_B));
}

void asm_and(Assembler *as, AsmWidth width, Gpr dest, Gpr a, AsmOperand b) {
    a64_logical(as, width, A64_AND, dest, a, b);
}

void asm_or(Assembler *as, AsmWidth width, Gpr dest, Gpr a, AsmOperand b) {
    a64_logical(as, width, A64_ORR, dest, a, b);
}

void asm_xor(Assembler *as, AsmWidth width, Gpr dest, Gpr a, AsmOperand b) {
    a64_logical(as, width, A64_EOR, dest, a, b);
}

static bool is_constant_power_of_two(AsmWidth width, AsmOperand operand) {
    return operand_is_constant(operand) && is_power_of_two(unsigned_in(width, operand.value));
}

static void binary(Assembler *as, AsmWidth width, A64Opcode opcode, Gpr dest, Gpr a, AsmOperand b) {
    a64_op(as, width, opcode, dest, a, a64_in_register(as, width, b, SCRATCH_B));
}

void asm_mul(Assembler *as, AsmWidth width, Gpr dest, Gpr a, AsmOperand b) {
    if (is_constant_power_of_two(width, b))
        asm_shift_left(as, width, dest, a, asm_imm(__builtin_ctzll((uint64_t)b.value)));
    else
        binary(as, width, A64_MUL, dest, a, b);
}

void asm_neg(Assembler *as, AsmWidth width, Gpr dest, Gpr source) { a64_op(as, width, A64_SUB, dest, XZR, source); }

void asm_count_leading_zeros(Assembler *as, AsmWidth width, Gpr dest, Gpr source) {
    a64_op(as, width, A64_CLZ, dest, source, 0);
}

static void shift(Assembler *as, AsmWidth width, A64Opcode opcode, Gpr dest, Gpr a, AsmOperand count) {
    if (!operand_is_constant(count)) {
        binary(as, width, opcode, dest, a, count);
        return;
    }
    unsigned top = width_bits(width) - 1, bits = (unsigned)count.value & top;
    if (opcode == A64_LSLV)
        a64_bitfield(as, width, A64_UBFM, dest, a, -bits & top, top - bits);
    else
        a64_bitfield(as, width, opcode == A64_LSRV ? A64_UBFM : A64_SBFM, dest, a, bits, top);
}

void asm_shift_left(Assembler *as, AsmWidth width, Gpr dest, Gpr a, AsmOperand count) {
    shift(as, width, A64_LSLV, dest, a, count);
}

void asm_shift_right(Assembler *as, AsmWidth width, Gpr dest, Gpr a, AsmOperand count) {
    shift(as, width, A64_LSRV, dest, a, count);
}

void asm_shift_right_signed(Assembler *as, AsmWidth width, Gpr dest, Gpr a, AsmOperand count) {
    shift(as, width, A64_ASRV, dest, a, count);
}

/* ---- Division ---- */

void asm_rem(Assembler *as, AsmWidth width, Gpr dest, Gpr a, AsmOperand b) {
    Gpr divisor = a64_in_register(as, width, b, SCRATCH_B);
    a64_op(as, width, A64_SDIV, SCRATCH_A, a, divisor);
    a64_op(as, width, A64_MSUB | a64_third(a), dest, SCRATCH_A, divisor);
}

/* ---- With a check for overflow ---- */

static void add_or_sub_checked(Assembler *as, AsmWidth width, A64Opcode opcode, Gpr dest, Gpr a, AsmOperand b,
                               AsmLabel overflow) {
    Gpr result = dest == a || operand_reads(b, dest) ? SCRATCH_A : dest;
    a64_add(as, width, opcode, result, a, b);
    a64_branch(as, CC_VS, overflow);
    asm_move(as, W64, dest, asm_reg(result));
}

void asm_add_checked(Assembler *as, AsmWidth width, Gpr dest, Gpr a, AsmOperand b, AsmLabel overflow) {
    add_or_sub_checked(as, width, A64_ADDS, dest, a, b, overflow);
}

void asm_sub_checked(Assembler *as, AsmWidth width, Gpr dest, Gpr a, AsmOperand b, AsmLabel overflow) {
    add_or_sub_checked(as, width, A64_SUBS, dest, a, b, overflow);
}

/* The product fits if its upper half only repeats the sign of the lower. */
void asm_mul_checked(Assembler *as, AsmWidth width, Gpr dest, Gpr a, AsmOperand b, AsmLabel overflow) {
    Gpr factor = a64_in_register(as, width, b, SCRATCH_B), product = SCRATCH_B;
    if (width == W32) {
        a64_op(as, W64, A64_SMULL, product, a, factor);
        a64_op(as, W64, A64_SUBS | A64_EXTEND_SXTW, XZR, product, product);
    } else {
        a64_op(as, W64, A64_SMULH, SCRATCH_A, a, factor);
        a64_op(as, W64, A64_MUL, product, a, factor);
        a64_op(as, W64, A64_SUBS | a64_asr(63), XZR, SCRATCH_A, product);
    }
    a64_branch(as, CC_NE, overflow);
    asm_move(as, width, dest, asm_reg(product));
}

#endif
