/* control.c: integer comparisons, jumps, calls and frames on x86-64. */
#include "machine/x64/encoder.h"

#ifdef __x86_64__

/* Tests no more bytes than the mask needs, which makes the immediate shorter. */
static void test_mask(Assembler *as, AsmWidth width, AsmOperand a, uint64_t mask) {
    unsigned low_byte = mask == 0 ? 0 : (unsigned)__builtin_ctzll(mask) / 8;
    if (a.kind == OPERAND_IS_MEMORY && mask >> 8 * low_byte <= UINT8_MAX && a.address.offset < INT32_MAX - 8) {
        a.address.offset += (int32_t)low_byte;
        mask >>= 8 * low_byte;
    }
    width = mask <= UINT8_MAX ? W8 : mask <= UINT32_MAX ? MIN(width, W32) : width;
    AsmOperand b = x64_encodable(as, width, asm_imm((int64_t)mask));
    if (b.kind == OPERAND_IS_GPR)
        x64_op(as, width, X64_TEST, b.gpr, a);
    else
        x64_op_imm(as, width, X64_UNARY, UNARY_TEST, a, MIN(width, W32), (int32_t)b.value);
}

static X64Condition compare(Assembler *as, AsmWidth width, Condition condition, AsmOperand a, AsmOperand b) {
    static const X64Condition codes[] = {
        [IF_EQUAL] = CC_E,   [IF_NOT_EQUAL] = CC_NE,   [IF_LESS] = CC_L,     [IF_GREATER_EQUAL] = CC_GE,
        [IF_GREATER] = CC_G, [IF_LESS_EQUAL] = CC_LE,  [IF_BELOW] = CC_B,    [IF_ABOVE_EQUAL] = CC_AE,
        [IF_ABOVE] = CC_A,   [IF_BELOW_EQUAL] = CC_BE, [IF_NONE_SET] = CC_E, [IF_ANY_SET] = CC_NE,
    };
    ASSERT(!operand_is_constant(a) && (width >= W32 || a.kind == OPERAND_IS_MEMORY));
    bool tests_bits = condition == IF_NONE_SET || condition == IF_ANY_SET;
    b = operand_normalised(width, b);
    if (tests_bits && b.kind == OPERAND_IS_IMMEDIATE) {
        test_mask(as, width, a, unsigned_in(width, b.value));
        return codes[condition];
    }
    b = x64_encodable(as, width, b);
    if (a.kind == OPERAND_IS_MEMORY && b.kind == OPERAND_IS_MEMORY) {
        asm_load(as, width, GPR_SCRATCH, b.address);
        b = asm_reg(GPR_SCRATCH);
    }
    if (tests_bits && b.kind == OPERAND_IS_GPR)
        x64_op(as, width, X64_TEST, b.gpr, a);
    else if (tests_bits)
        x64_op(as, width, X64_TEST, a.gpr, b);
    else if (a.kind == OPERAND_IS_GPR && operand_is_value(b, 0))
        x64_op(as, width, X64_TEST, a.gpr, a);
    else
        x64_alu(as, width, ALU_CMP, a, b);
    return codes[condition];
}

void asm_branch(Assembler *as, AsmWidth width, Condition condition, AsmOperand a, AsmOperand b, AsmLabel target) {
    x64_branch(as, compare(as, width, condition, a, b), target);
}

void asm_set(Assembler *as, AsmWidth width, Condition condition, Gpr dest, AsmOperand a, AsmOperand b) {
    bool clears_first = !operand_reads(a, dest) && !operand_reads(b, dest);
    if (clears_first) asm_move(as, W32, dest, asm_imm(0));
    x64_op(as, W32, X64_SET + compare(as, width, condition, a, b), 0, asm_reg(dest));
    if (!clears_first) asm_zero_extend(as, W8, dest, dest);
}

void asm_select(Assembler *as, AsmWidth width, Condition condition, Gpr dest, AsmOperand a, AsmOperand b, Gpr if_true,
                Gpr if_false) {
    X64Condition code = compare(as, width, condition, a, b);
    if (dest == if_true) {
        x64_op(as, W64, X64_CMOV + (code ^ 1), dest, asm_reg(if_false));
    } else {
        asm_move(as, W64, dest, asm_reg(if_false));
        x64_op(as, W64, X64_CMOV + code, dest, asm_reg(if_true));
    }
}

/* ---- Jumps and calls ---- */

static void transfer(Assembler *as, LinkKind kind, AsmOperand target) {
    if (operand_is_constant(target)) {
        if (asm_can_link_to((uintptr_t)target.value)) {
            asm_emit_link(as, (Link){kind, .address = (uintptr_t)target.value});
            return;
        }
        asm_move(as, W64, GPR_SCRATCH, target);
        target = asm_reg(GPR_SCRATCH);
    }
    x64_op(as, W32, X64_INDIRECT, kind == LINK_CALL ? INDIRECT_CALL : INDIRECT_JUMP, target);
}

void asm_jump_to(Assembler *as, AsmOperand target) { transfer(as, LINK_JUMP, target); }
void asm_call(Assembler *as, AsmOperand target) { transfer(as, LINK_CALL, target); }
void asm_return(Assembler *as) { x64_simple(as, W32, X64_RET, RAX); }
void asm_trap(Assembler *as) { asm_emit(as, (const uint8_t[]){0x0F, 0x0B}, 2); } /* ud2 */

void asm_jump_table(Assembler *as, Gpr index, const AsmLabel *targets, size_t count) {
    AsmLabel table = asm_new_label(as);
    asm_label_address(as, GPR_SCRATCH, table);
    asm_load_signed(as, W32, W64, index, address_indexed(GPR_SCRATCH, index, 2, 0));
    asm_add(as, W64, index, index, asm_reg(GPR_SCRATCH));
    asm_jump_to(as, asm_reg(index));
    asm_emit_table(as, table, targets, count);
}

/* ---- Frames ---- */

static int32_t size_above_gprs(RegisterSet set) {
    return (int32_t)asm_saved_size(set) - 8 * __builtin_popcount(set.gprs);
}

static void load_doubles(Assembler *as, uint32_t fprs, Address address) {
    for (; fprs != 0; fprs &= fprs - 1, address.offset += 8) asm_double_load(as, (Fpr)__builtin_ctz(fprs), address);
}

void asm_push_registers(Assembler *as, RegisterSet set) {
    asm_sub(as, W64, RSP, RSP, asm_imm(size_above_gprs(set)));
    int32_t offset = 0;
    for (uint32_t rest = set.fprs; rest != 0; rest &= rest - 1, offset += 8)
        asm_double_store(as, address_at(RSP, offset), (Fpr)__builtin_ctz(rest));
    for (int gpr = GPR_COUNT - 1; gpr >= 0; gpr--)
        if (set.gprs & REGISTER_BIT(gpr)) x64_simple(as, W32, X64_PUSH, (Gpr)gpr);
}

void asm_pop_registers(Assembler *as, RegisterSet set) {
    for (uint32_t rest = set.gprs; rest != 0; rest &= rest - 1) x64_simple(as, W32, X64_POP, gpr_in(rest, 0));
    load_doubles(as, set.fprs, address_at(RSP, 0));
    asm_add(as, W64, RSP, RSP, asm_imm(size_above_gprs(set)));
}

void asm_enter(Assembler *as, RegisterSet saved, uint32_t local_bytes) {
    x64_simple(as, W32, X64_PUSH, RBP);
    asm_move(as, W64, RBP, asm_reg(RSP));
    asm_push_registers(as, saved);
    asm_sub(as, W64, RSP, RSP, asm_imm((int64_t)align_up(local_bytes, 16)));
}

void asm_leave(Assembler *as, RegisterSet saved) {
    Address address = address_at(RBP, -(int32_t)asm_saved_size(saved));
    for (uint32_t rest = saved.gprs; rest != 0; rest &= rest - 1, address.offset += 8)
        asm_load(as, W64, gpr_in(rest, 0), address);
    load_doubles(as, saved.fprs, address);
    x64_simple(as, W32, X64_LEAVE, RAX);
}

#endif
