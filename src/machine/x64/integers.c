/* integers.c: three-address integer arithmetic, from x86-64's instructions with two addresses or fixed registers. */
#include "machine/x64/encoder.h"

#ifdef __x86_64__

/* For an instruction that goes on to write `dest`, and so clears its upper half itself. */
static void copy(Assembler *as, AsmWidth width, Gpr dest, Gpr source) {
    if (dest != source) asm_move(as, width, dest, asm_reg(source));
}

/* Puts one operand of a commutative operation in `dest`, and returns the other. */
static AsmOperand place_either(Assembler *as, AsmWidth width, Gpr dest, Gpr a, AsmOperand b) {
    ASSERT(width >= W32);
    if (dest == a) return x64_encodable(as, width, b);
    if (b.kind == OPERAND_IS_GPR && b.gpr == dest) return asm_reg(a);
    b = operand_normalised(width, b);
    if (b.kind == OPERAND_IS_GPR || (b.kind == OPERAND_IS_IMMEDIATE && fits_int32(b.value))) {
        copy(as, width, dest, a);
        return b;
    }
    asm_move(as, width, dest, b);
    return asm_reg(a);
}

static void commutative(Assembler *as, AsmWidth width, X64Alu alu, Gpr dest, Gpr a, AsmOperand b) {
    x64_alu(as, width, alu, asm_reg(dest), place_either(as, width, dest, a, b));
}

void asm_add(Assembler *as, AsmWidth width, Gpr dest, Gpr a, AsmOperand b) {
    b = x64_encodable(as, width, b);
    if (operand_is_value(b, 0))
        asm_move(as, width, dest, asm_reg(a));
    else if (dest == a || operand_is_gpr(b, dest) || b.kind == OPERAND_IS_MEMORY)
        commutative(as, width, ALU_ADD, dest, a, b);
    else if (b.kind == OPERAND_IS_GPR)
        x64_op(as, width, X64_LEA, dest, asm_mem(address_indexed(a, b.gpr, 0, 0)));
    else
        x64_op(as, width, X64_LEA, dest, asm_at(a, (int32_t)b.value));
}

void asm_sub(Assembler *as, AsmWidth width, Gpr dest, Gpr a, AsmOperand b) {
    b = x64_encodable(as, width, b);
    if (b.kind == OPERAND_IS_IMMEDIATE && (dest != a || b.value == 0)) {
        asm_add(as, width, dest, a, asm_imm(-b.value));
        return;
    }
    if (dest != a && operand_reads(b, dest)) {
        asm_move(as, width, GPR_SCRATCH, b);
        b = asm_reg(GPR_SCRATCH);
    }
    copy(as, width, dest, a);
    x64_alu(as, width, ALU_SUB, asm_reg(dest), b);
}

/* Sets the overflow flag. `b` is encodable. */
static void multiply(Assembler *as, AsmWidth width, Gpr dest, Gpr a, AsmOperand b) {
    if (b.kind != OPERAND_IS_IMMEDIATE)
        x64_op(as, width, X64_IMUL, dest, place_either(as, width, dest, a, b));
    else if (fits_int8(b.value))
        x64_op_imm(as, width, X64_IMUL_IMM8, dest, asm_reg(a), W8, (int32_t)b.value);
    else
        x64_op_imm(as, width, X64_IMUL_IMM32, dest, asm_reg(a), W32, (int32_t)b.value);
}

void asm_mul(Assembler *as, AsmWidth width, Gpr dest, Gpr a, AsmOperand b) {
    b = operand_normalised(width, b);
    uint64_t factor = b.kind == OPERAND_IS_IMMEDIATE ? unsigned_in(width, b.value) : 0;
    if (is_power_of_two(factor))
        asm_shift_left(as, width, dest, a, asm_imm(__builtin_ctzll(factor)));
    else if (factor == 3 || factor == 5 || factor == 9)
        x64_op(as, width, X64_LEA, dest, asm_mem(address_indexed(a, a, (unsigned)__builtin_ctzll(factor - 1), 0)));
    else
        multiply(as, width, dest, a, x64_encodable(as, width, b));
}

void asm_and(Assembler *as, AsmWidth width, Gpr dest, Gpr a, AsmOperand b) {
    b = operand_normalised(width, b);
    uint64_t mask = b.kind == OPERAND_IS_IMMEDIATE ? unsigned_in(width, b.value) : UINT64_MAX;
    if (mask == UINT8_MAX || mask == UINT16_MAX || mask == UINT32_MAX)
        asm_zero_extend(as, mask == UINT8_MAX ? W8 : mask == UINT16_MAX ? W16 : W32, dest, a);
    else
        commutative(as, mask <= UINT32_MAX ? W32 : width, ALU_AND, dest, a, b);
}

void asm_or(Assembler *as, AsmWidth width, Gpr dest, Gpr a, AsmOperand b) {
    commutative(as, width, ALU_OR, dest, a, b);
}

void asm_xor(Assembler *as, AsmWidth width, Gpr dest, Gpr a, AsmOperand b) {
    commutative(as, width, ALU_XOR, dest, a, b);
}

void asm_neg(Assembler *as, AsmWidth width, Gpr dest, Gpr source) {
    copy(as, width, dest, source);
    x64_op(as, width, X64_UNARY, UNARY_NEG, asm_reg(dest));
}

void asm_count_leading_zeros(Assembler *as, AsmWidth width, Gpr dest, Gpr source) {
    if (as->features.has_leading_zero_count) {
        x64_op(as, width, X64_LZCNT, dest, asm_reg(source));
        return;
    }
    /* The count is (bits - 1) ^ the index of the highest bit. For zero, take an index that makes it `bits`. */
    unsigned bits = width_bits(width);
    x64_op(as, width, X64_BSR, GPR_SCRATCH, asm_reg(source));
    x64_move_immediate(as, dest, 2 * bits - 1);
    x64_op(as, W32, X64_CMOV + CC_NE, dest, asm_reg(GPR_SCRATCH));
    x64_alu(as, W32, ALU_XOR, asm_reg(dest), asm_imm(bits - 1));
}

/* ---- Shifts ---- */

static void shift_by_cl(Assembler *as, AsmWidth width, X64Shift kind, Gpr dest, Gpr a, AsmOperand count) {
    if (dest == RCX) {
        asm_move(as, width, GPR_SCRATCH, asm_reg(a));
        asm_move(as, W32, RCX, count);
        x64_op(as, width, X64_SHIFT_CL, kind, asm_reg(GPR_SCRATCH));
        asm_move(as, width, RCX, asm_reg(GPR_SCRATCH));
        return;
    }
    bool borrows_rcx = !operand_is_gpr(count, RCX);
    if (borrows_rcx) asm_move(as, W32, GPR_SCRATCH, count);
    asm_move(as, width, dest, asm_reg(a));
    if (borrows_rcx) asm_swap(as, RCX, GPR_SCRATCH);
    x64_op(as, width, X64_SHIFT_CL, kind, asm_reg(dest));
    if (borrows_rcx) asm_move(as, W64, RCX, asm_reg(GPR_SCRATCH));
}

static void shift(Assembler *as, AsmWidth width, X64Shift kind, Gpr dest, Gpr a, AsmOperand count) {
    ASSERT(width >= W32);
    if (operand_is_constant(count)) {
        unsigned bits = (unsigned)count.value & (width_bits(width) - 1);
        if (bits == 0) {
            asm_move(as, width, dest, asm_reg(a));
        } else if (bits == 1 && kind == SHIFT_SHL) {
            asm_add(as, width, dest, a, asm_reg(a));
        } else {
            copy(as, width, dest, a);
            x64_shift(as, width, kind, dest, bits);
        }
    } else if (as->features.has_flagless_shifts) {
        if (count.kind == OPERAND_IS_MEMORY) asm_move(as, W32, GPR_SCRATCH, count);
        X64Opcode opcode = kind == SHIFT_SHL ? X64_SHLX : kind == SHIFT_SHR ? X64_SHRX : X64_SARX;
        x64_op_vex(as, width, opcode, dest, a, count.kind == OPERAND_IS_GPR ? count.gpr : GPR_SCRATCH);
    } else {
        shift_by_cl(as, width, kind, dest, a, count);
    }
}

void asm_shift_left(Assembler *as, AsmWidth width, Gpr dest, Gpr a, AsmOperand count) {
    shift(as, width, SHIFT_SHL, dest, a, count);
}

void asm_shift_right(Assembler *as, AsmWidth width, Gpr dest, Gpr a, AsmOperand count) {
    shift(as, width, SHIFT_SHR, dest, a, count);
}

void asm_shift_right_signed(Assembler *as, AsmWidth width, Gpr dest, Gpr a, AsmOperand count) {
    shift(as, width, SHIFT_SAR, dest, a, count);
}

/* ---- Division ---- */

static void remainder_by_dividing(Assembler *as, AsmWidth width, Gpr dest, Gpr a, AsmOperand b) {
    asm_move(as, width, GPR_SCRATCH, b);
    if (dest != RAX) x64_simple(as, W32, X64_PUSH, RAX);
    if (dest != RDX) x64_simple(as, W32, X64_PUSH, RDX);
    copy(as, width, RAX, a);
    x64_simple(as, width, X64_CDQ, RAX);
    x64_op(as, width, X64_UNARY, UNARY_IDIV, asm_reg(GPR_SCRATCH));
    copy(as, width, dest, RDX);
    if (dest != RDX) x64_simple(as, W32, X64_POP, RDX);
    if (dest != RAX) x64_simple(as, W32, X64_POP, RAX);
}

/* For an int32 `a` and a divisor over 1, a / divisor is ((a + (a * multiplier >> 32)) >> shift) + (a < 0). See Granlund
 * and Montgomery, "Division by invariant integers using multiplication". */
typedef struct Reciprocal {
    int32_t multiplier;
    unsigned shift;
} Reciprocal;

static Reciprocal reciprocal_of(int32_t divisor) {
    ASSERT(divisor > 1);
    unsigned bits = 32 - (unsigned)__builtin_clz((uint32_t)divisor - 1);
    uint64_t multiplier = ((uint64_t)1 << (31 + bits)) / (uint32_t)divisor + 1;
    return (Reciprocal){(int32_t)(uint32_t)multiplier, bits - 1};
}

void asm_rem(Assembler *as, AsmWidth width, Gpr dest, Gpr a, AsmOperand b) {
    b = operand_normalised(width, b);
    if (width != W32 || b.kind != OPERAND_IS_IMMEDIATE || b.value <= 1) {
        remainder_by_dividing(as, width, dest, a, b);
        return;
    }
    Reciprocal reciprocal = reciprocal_of((int32_t)b.value);
    AsmOperand quotient = asm_reg(GPR_SCRATCH);
    asm_sign_extend(as, W32, W64, GPR_SCRATCH, a);
    multiply(as, W64, GPR_SCRATCH, GPR_SCRATCH, asm_imm(reciprocal.multiplier));
    x64_shift(as, W64, SHIFT_SAR, GPR_SCRATCH, 32);
    x64_alu(as, W32, ALU_ADD, quotient, asm_reg(a));
    if (reciprocal.shift > 0) x64_shift(as, W32, SHIFT_SAR, GPR_SCRATCH, reciprocal.shift);
    x64_alu(as, W32, ALU_CMP, asm_reg(a), asm_imm(INT32_MIN)); /* borrows unless `a` is negative */
    x64_alu(as, W32, ALU_SBB, quotient, asm_imm(-1));
    asm_mul(as, W32, GPR_SCRATCH, GPR_SCRATCH, b);
    asm_sub(as, W32, dest, a, quotient);
}

/* ---- With a check for overflow ---- */

static void add_or_sub_checked(Assembler *as, AsmWidth width, X64Alu alu, Gpr dest, Gpr a, AsmOperand b,
                               AsmLabel overflow) {
    b = x64_encodable(as, width, b);
    if (dest == a && !operand_reads(b, dest)) { /* in place, and undone out of line */
        AsmLabel undo = asm_new_label(as);
        x64_alu(as, width, alu, asm_reg(dest), b);
        x64_branch(as, CC_O, undo);
        AsmSection section = asm_switch_section(as, SECTION_STUBS);
        asm_bind(as, undo);
        x64_alu(as, width, alu == ALU_ADD ? ALU_SUB : ALU_ADD, asm_reg(dest), b);
        asm_jump(as, overflow);
        asm_switch_section(as, section);
        return;
    }
    Gpr result = operand_reads(b, dest) ? GPR_SCRATCH : dest;
    copy(as, width, result, a);
    x64_alu(as, width, alu, asm_reg(result), b);
    x64_branch(as, CC_O, overflow);
    copy(as, width, dest, result);
}

void asm_add_checked(Assembler *as, AsmWidth width, Gpr dest, Gpr a, AsmOperand b, AsmLabel overflow) {
    bool swaps = operand_is_gpr(b, dest);
    add_or_sub_checked(as, width, ALU_ADD, dest, swaps ? dest : a, swaps ? asm_reg(a) : b, overflow);
}

void asm_sub_checked(Assembler *as, AsmWidth width, Gpr dest, Gpr a, AsmOperand b, AsmLabel overflow) {
    add_or_sub_checked(as, width, ALU_SUB, dest, a, b, overflow);
}

void asm_mul_checked(Assembler *as, AsmWidth width, Gpr dest, Gpr a, AsmOperand b, AsmLabel overflow) {
    b = x64_encodable(as, width, b);
    Gpr result = dest == a || operand_reads(b, dest) ? GPR_SCRATCH : dest;
    multiply(as, width, result, a, b);
    x64_branch(as, CC_O, overflow);
    copy(as, width, dest, result);
}

#endif
