/* control.c: integer comparisons, jumps, calls and frames on aarch64. */
#include "machine/arm64/encoder.h"

#ifdef __aarch64__

#define BR 0xD61F0000u
#define BLR 0xD63F0000u
#define RET 0xD65F03C0u
#define BRK 0xD4200000u
#define STORE_PAIR 0xA9000000u
#define STORE_PAIR_PRE_INDEX 0xA9800000u
#define LOAD_PAIR_POST_INDEX 0xA8C00000u
enum { STORE_DOUBLE_PAIR = 0x6D000000, IS_LOAD = 1 << 22 };

/* A comparison of a register with something, in 32 or 64 bits. */
typedef struct Comparison {
    AsmWidth width;
    Gpr a;
    AsmOperand b;
} Comparison;

static Comparison load_operands(Assembler *as, AsmWidth width, Condition condition, AsmOperand a, AsmOperand b) {
    ASSERT(!operand_is_constant(a));
    b = operand_normalised(width, b);
    if (width >= W32) return (Comparison){width, a64_in_register(as, width, a, SCRATCH_A), b};

    ASSERT(a.kind == OPERAND_IS_MEMORY && b.kind != OPERAND_IS_MEMORY);
    bool is_signed = condition >= IF_LESS && condition <= IF_LESS_EQUAL;
    a64_access(as, width, is_signed ? A64_LOAD_SIGNED_32 : A64_LOAD, SCRATCH_A, a.address, SCRATCH_A);
    if (b.kind == OPERAND_IS_GPR) {
        a64_bitfield(as, W32, is_signed ? A64_SBFM : A64_UBFM, SCRATCH_B, b.gpr, 0, width_bits(width) - 1);
        b = asm_reg(SCRATCH_B);
    } else if (!is_signed) {
        b.value = (int64_t)unsigned_in(width, b.value);
    }
    return (Comparison){W32, SCRATCH_A, b};
}

static A64Condition set_flags(Assembler *as, Condition condition, Comparison comparison) {
    static const A64Condition codes[] = {
        [IF_EQUAL] = CC_EQ,   [IF_NOT_EQUAL] = CC_NE,   [IF_LESS] = CC_LT,     [IF_GREATER_EQUAL] = CC_GE,
        [IF_GREATER] = CC_GT, [IF_LESS_EQUAL] = CC_LE,  [IF_BELOW] = CC_LO,    [IF_ABOVE_EQUAL] = CC_HS,
        [IF_ABOVE] = CC_HI,   [IF_BELOW_EQUAL] = CC_LS, [IF_NONE_SET] = CC_EQ, [IF_ANY_SET] = CC_NE,
    };
    if (condition == IF_NONE_SET || condition == IF_ANY_SET)
        a64_logical(as, comparison.width, A64_ANDS, XZR, comparison.a, comparison.b);
    else
        a64_add(as, comparison.width, A64_SUBS, XZR, comparison.a, comparison.b);
    return codes[condition];
}

static uint32_t test_bit(Gpr gpr, unsigned bit, bool wants_set) {
    return A64_TBZ | (wants_set ? A64_IF_NOT_ZERO : 0) | (bit / 32) << 31 | (bit % 32) << 19 | gpr;
}

/* The instruction that both compares and branches, or 0 if there is none. */
static uint32_t fused_branch(Condition condition, Comparison comparison) {
    if (!operand_is_constant(comparison.b) || comparison.a == XSP) return 0;
    uint64_t value = unsigned_in(comparison.width, comparison.b.value);
    if ((condition == IF_NONE_SET || condition == IF_ANY_SET) && is_power_of_two(value))
        return test_bit(comparison.a, (unsigned)__builtin_ctzll(value), condition == IF_ANY_SET);
    if (value != 0) return 0;
    if (condition == IF_LESS || condition == IF_GREATER_EQUAL)
        return test_bit(comparison.a, width_bits(comparison.width) - 1, condition == IF_LESS);
    if (condition != IF_EQUAL && condition != IF_NOT_EQUAL) return 0;
    return A64_CBZ | (condition == IF_NOT_EQUAL ? A64_IF_NOT_ZERO : 0) | (uint32_t)(comparison.width == W64) << 31 |
           comparison.a;
}

void asm_branch(Assembler *as, AsmWidth width, Condition condition, AsmOperand a, AsmOperand b, AsmLabel target) {
    Comparison comparison = load_operands(as, width, condition, a, b);
    uint32_t fused = fused_branch(condition, comparison);
    if (fused)
        asm_emit_link(as, (Link){LINK_BRANCH, .detail = fused, .label = target});
    else
        a64_branch(as, set_flags(as, condition, comparison), target);
}

void asm_set(Assembler *as, AsmWidth width, Condition condition, Gpr dest, AsmOperand a, AsmOperand b) {
    a64_set(as, set_flags(as, condition, load_operands(as, width, condition, a, b)), dest);
}

void asm_select(Assembler *as, AsmWidth width, Condition condition, Gpr dest, AsmOperand a, AsmOperand b, Gpr if_true,
                Gpr if_false) {
    A64Condition code = set_flags(as, condition, load_operands(as, width, condition, a, b));
    a64_op(as, W64, A64_CSEL | a64_if(code), dest, if_true, if_false);
}

/* ---- Jumps and calls ---- */

/* C code that is built with branch protection accepts a jump through x16 or x17, and through no other register. */
static void transfer(Assembler *as, LinkKind kind, AsmOperand target) {
    if (operand_is_constant(target) && asm_can_link_to((uintptr_t)target.value))
        asm_emit_link(as, (Link){kind, .address = (uintptr_t)target.value});
    else
        a64_op(as, W32, kind == LINK_CALL ? BLR : BR, 0, a64_in_register(as, W64, target, SCRATCH_A), 0);
}

void asm_jump_to(Assembler *as, AsmOperand target) { transfer(as, LINK_JUMP, target); }
void asm_call(Assembler *as, AsmOperand target) { transfer(as, LINK_CALL, target); }
void asm_return(Assembler *as) { a64_emit(as, RET); }
void asm_trap(Assembler *as) { a64_emit(as, BRK); }

void asm_jump_table(Assembler *as, Gpr index, const AsmLabel *targets, size_t count) {
    AsmLabel table = asm_new_label(as);
    asm_label_address(as, SCRATCH_A, table);
    asm_load_signed(as, W32, W64, index, address_indexed(SCRATCH_A, index, 2, 0));
    asm_add(as, W64, index, index, asm_reg(SCRATCH_A));
    asm_jump_to(as, asm_reg(index));
    asm_emit_table(as, table, targets, count);
}

/* ---- Frames ---- */

static void access_pair(Assembler *as, A64Opcode opcode, unsigned first, unsigned second, Address address) {
    ASSERT(address.offset >= -512 && address.offset < 512);
    a64_op(as, W32, opcode | ((uint32_t)(address.offset / 8) & 0x7F) << 15 | second << 10, first, address.base, 0);
}

/* Registers of one kind, two at a time. Returns the address after them. */
static Address access_each(Assembler *as, A64Opcode pair, A64Opcode single, uint32_t set, Address address) {
    for (; set & (set - 1); set &= set - 1, set &= set - 1, address.offset += 16)
        access_pair(as, pair, gpr_in(set, 0), gpr_in(set, 1), address);
    if (set == 0) return address;
    a64_access(as, W64, single, gpr_in(set, 0), address, SCRATCH_A);
    return address_at(address.base, address.offset + 8);
}

static void load_registers(Assembler *as, RegisterSet set, Address address) {
    address = access_each(as, STORE_PAIR | IS_LOAD, A64_LOAD, set.gprs, address);
    access_each(as, STORE_DOUBLE_PAIR | IS_LOAD, A64_LOAD_FLOAT, set.fprs, address);
}

void asm_push_registers(Assembler *as, RegisterSet set) {
    asm_sub(as, W64, XSP, XSP, asm_imm(asm_saved_size(set)));
    Address address = access_each(as, STORE_PAIR, A64_STORE, set.gprs, address_at(XSP, 0));
    access_each(as, STORE_DOUBLE_PAIR, A64_STORE_FLOAT, set.fprs, address);
}

void asm_pop_registers(Assembler *as, RegisterSet set) {
    load_registers(as, set, address_at(XSP, 0));
    asm_add(as, W64, XSP, XSP, asm_imm(asm_saved_size(set)));
}

void asm_enter(Assembler *as, RegisterSet saved, uint32_t local_bytes) {
    access_pair(as, STORE_PAIR_PRE_INDEX, X29, X30, address_at(XSP, -16));
    asm_move(as, W64, X29, asm_reg(XSP));
    asm_push_registers(as, saved);
    asm_sub(as, W64, XSP, XSP, asm_imm((int64_t)align_up(local_bytes, 16)));
}

void asm_leave(Assembler *as, RegisterSet saved) {
    load_registers(as, saved, address_at(X29, -(int32_t)asm_saved_size(saved)));
    asm_move(as, W64, XSP, asm_reg(X29));
    access_pair(as, LOAD_PAIR_POST_INDEX, X29, X30, address_at(XSP, 16));
}

#endif
