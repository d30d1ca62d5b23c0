/* moves.c: constants, moves, loads and stores on aarch64. */
#include "machine/arm64/encoder.h"

#ifdef __aarch64__

void asm_move(Assembler *as, AsmWidth width, Gpr dest, AsmOperand source) {
    if (dest == XSP) source = asm_reg(a64_in_register(as, W64, source, SCRATCH_B));
    if (operand_is_constant(source))
        a64_move_immediate(as, width, dest, source.value);
    else if (source.kind == OPERAND_IS_MEMORY)
        asm_load(as, width, dest, source.address);
    else if (width == W64 && source.gpr == dest)
        return;
    else if (dest == XSP || source.gpr == XSP)
        a64_try_add_immediate(as, W64, A64_ADD, dest, source.gpr, 0);
    else
        a64_op(as, width, A64_ORR, dest, XZR, source.gpr);
}

Gpr a64_in_register(Assembler *as, AsmWidth width, AsmOperand operand, Gpr scratch) {
    if (operand.kind == OPERAND_IS_GPR) return operand.gpr;
    if (operand.kind == OPERAND_IS_MEMORY)
        a64_access(as, width, A64_LOAD, scratch, operand.address, scratch);
    else
        a64_move_immediate(as, width, scratch, operand.value);
    return scratch;
}

void asm_swap(Assembler *as, Gpr a, Gpr b) {
    asm_move(as, W64, SCRATCH_A, asm_reg(a));
    asm_move(as, W64, a, asm_reg(b));
    asm_move(as, W64, b, asm_reg(SCRATCH_A));
}

void asm_load(Assembler *as, AsmWidth width, Gpr dest, Address address) {
    a64_access(as, width, A64_LOAD, dest, address, SCRATCH_A);
}

void asm_load_signed(Assembler *as, AsmWidth from, AsmWidth to, Gpr dest, Address address) {
    ASSERT(from <= to && to >= W32);
    A64Opcode opcode = from == to ? A64_LOAD : to == W32 ? A64_LOAD_SIGNED_32 : A64_LOAD_SIGNED_64;
    a64_access(as, from, opcode, dest, address, SCRATCH_A);
}

void asm_store(Assembler *as, AsmWidth width, Address address, AsmOperand source) {
    Gpr value = SCRATCH_B;
    if (operand_is_gpr(source, XSP))
        asm_move(as, W64, value, source);
    else if (operand_is_constant(source) && source.value == 0)
        value = XZR;
    else
        value = a64_in_register(as, width, source, SCRATCH_B);
    a64_access(as, width, A64_STORE, value, address, SCRATCH_A);
}

void asm_load_address(Assembler *as, Gpr dest, Address address) {
    if (address.index == GPR_NONE) {
        asm_add(as, W64, dest, address.base, asm_imm(address.offset));
        return;
    }
    A64Opcode opcode = A64_ADD | (address.base == XSP ? A64_EXTEND_UXTX : 0) | a64_lsl(address.shift);
    a64_op(as, W64, opcode, dest, address.base, address.index);
    if (address.offset != 0) asm_add(as, W64, dest, dest, asm_imm(address.offset));
}

void asm_zero_extend(Assembler *as, AsmWidth from, Gpr dest, Gpr source) {
    if (from == W32)
        asm_move(as, W32, dest, asm_reg(source));
    else
        a64_bitfield(as, W32, A64_UBFM, dest, source, 0, width_bits(from) - 1);
}

void asm_sign_extend(Assembler *as, AsmWidth from, AsmWidth to, Gpr dest, Gpr source) {
    a64_bitfield(as, to, A64_SBFM, dest, source, 0, width_bits(from) - 1);
}

void asm_add_to_memory(Assembler *as, AsmWidth width, Address address, int32_t amount) {
    a64_access(as, width, A64_LOAD, SCRATCH_A, address, SCRATCH_A);
    asm_add(as, MAX(width, W32), SCRATCH_A, SCRATCH_A, asm_imm(amount));
    a64_access(as, width, A64_STORE, SCRATCH_A, address, SCRATCH_B);
}

#endif
