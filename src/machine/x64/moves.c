/* moves.c: constants, moves, loads and stores on x86-64. */
#include "machine/x64/encoder.h"

#ifdef __x86_64__

/* An immediate has only 32 bits, so each half of a word gets its own key while it is the low half. */
static void move_blinded(Assembler *as, AsmWidth width, Gpr dest, int64_t value) {
    uint64_t key = asm_blinding_key(as);
    int64_t last_key = (int32_t)key, first_key = (int32_t)(key >> 32);
    uint64_t hidden = (uint64_t)(value ^ last_key);
    if (width == W64) {
        x64_move_immediate(as, dest, (int64_t)(hidden << 32 | hidden >> 32) ^ first_key);
        x64_alu(as, W64, ALU_XOR, asm_reg(dest), asm_imm(first_key));
        x64_shift(as, W64, SHIFT_ROR, dest, 32);
    } else {
        x64_move_immediate(as, dest, (uint32_t)hidden);
    }
    x64_alu(as, width, ALU_XOR, asm_reg(dest), asm_imm(last_key));
}

void asm_move(Assembler *as, AsmWidth width, Gpr dest, AsmOperand source) {
    ASSERT(width >= W32);
    source = operand_normalised(width, source);
    if (source.kind == OPERAND_IS_UNTRUSTED)
        move_blinded(as, width, dest, source.value);
    else if (operand_is_value(source, 0))
        x64_alu(as, W32, ALU_XOR, asm_reg(dest), asm_reg(dest));
    else if (source.kind == OPERAND_IS_IMMEDIATE)
        x64_move_immediate(as, dest, (int64_t)unsigned_in(width, source.value));
    else if (width == W32 || !operand_is_gpr(source, dest))
        x64_op(as, width, X64_LOAD, dest, source);
}

AsmOperand x64_encodable(Assembler *as, AsmWidth width, AsmOperand operand) {
    operand = operand_normalised(width, operand);
    if (!operand_is_constant(operand) || (operand.kind == OPERAND_IS_IMMEDIATE && fits_int32(operand.value)))
        return operand;
    asm_move(as, width, GPR_SCRATCH, operand);
    return asm_reg(GPR_SCRATCH);
}

void asm_swap(Assembler *as, Gpr a, Gpr b) {
    if (a != b) x64_op(as, W64, X64_XCHG, a, asm_reg(b));
}

static void zero_extend(Assembler *as, AsmWidth from, Gpr dest, AsmOperand source) {
    x64_op(as, MAX(from, W32), from == W8 ? X64_MOVZX8 : from == W16 ? X64_MOVZX16 : X64_LOAD, dest, source);
}

static void sign_extend(Assembler *as, AsmWidth from, AsmWidth to, Gpr dest, AsmOperand source) {
    ASSERT(from <= to && to >= W32);
    X64Opcode opcode = from == to ? X64_LOAD : from == W8 ? X64_MOVSX8 : from == W16 ? X64_MOVSX16 : X64_MOVSXD;
    x64_op(as, to, opcode, dest, source);
}

void asm_load(Assembler *as, AsmWidth width, Gpr dest, Address address) {
    zero_extend(as, width, dest, asm_mem(address));
}

void asm_load_signed(Assembler *as, AsmWidth from, AsmWidth to, Gpr dest, Address address) {
    sign_extend(as, from, to, dest, asm_mem(address));
}

void asm_zero_extend(Assembler *as, AsmWidth from, Gpr dest, Gpr source) {
    zero_extend(as, from, dest, asm_reg(source));
}

void asm_sign_extend(Assembler *as, AsmWidth from, AsmWidth to, Gpr dest, Gpr source) {
    sign_extend(as, from, to, dest, asm_reg(source));
}

void asm_store(Assembler *as, AsmWidth width, Address address, AsmOperand source) {
    source = x64_encodable(as, width, source);
    if (source.kind == OPERAND_IS_MEMORY) {
        asm_load(as, width, GPR_SCRATCH, source.address);
        source = asm_reg(GPR_SCRATCH);
    }
    if (source.kind == OPERAND_IS_GPR)
        x64_op(as, width, X64_STORE, source.gpr, asm_mem(address));
    else
        x64_op_imm(as, width, X64_STORE_IMM, 0, asm_mem(address), MIN(width, W32), (int32_t)source.value);
}

void asm_load_address(Assembler *as, Gpr dest, Address address) {
    if (address.index == GPR_NONE && address.offset == 0)
        asm_move(as, W64, dest, asm_reg(address.base));
    else
        x64_op(as, W64, X64_LEA, dest, asm_mem(address));
}

void asm_add_to_memory(Assembler *as, AsmWidth width, Address address, int32_t amount) {
    x64_alu(as, width, ALU_ADD, asm_mem(address), operand_normalised(width, asm_imm(amount)));
}

#endif
