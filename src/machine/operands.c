/* operands.c: what both assemblers need to know about operands and constants. */
#include "machine/buffer.h"

#include <sys/random.h>

Condition condition_mirrored(Condition condition) {
    switch (condition) {
    case IF_LESS: return IF_GREATER;
    case IF_GREATER: return IF_LESS;
    case IF_LESS_EQUAL: return IF_GREATER_EQUAL;
    case IF_GREATER_EQUAL: return IF_LESS_EQUAL;
    case IF_BELOW: return IF_ABOVE;
    case IF_ABOVE: return IF_BELOW;
    case IF_BELOW_EQUAL: return IF_ABOVE_EQUAL;
    case IF_ABOVE_EQUAL: return IF_BELOW_EQUAL;
    default: return condition;
    }
}

bool operand_reads(AsmOperand operand, Gpr gpr) {
    if (operand.kind == OPERAND_IS_MEMORY) return operand.address.base == gpr || operand.address.index == gpr;
    return operand_is_gpr(operand, gpr);
}

/* Two chosen bytes turn up in any code anyway, as offsets. This lets small numbers, masks and round doubles through. */
static bool could_hide_an_instruction(uint64_t bits) {
    unsigned chosen_bytes = 0;
    for (; bits != 0; bits >>= 8) chosen_bytes += (uint8_t)bits != 0 && (uint8_t)bits != 0xFF;
    return chosen_bytes > 2;
}

AsmOperand operand_normalised(AsmWidth width, AsmOperand operand) {
    if (!operand_is_constant(operand)) return operand;
    unsigned unused_bits = 64 - width_bits(width);
    operand.value = (int64_t)((uint64_t)operand.value << unused_bits) >> unused_bits;
    if (!could_hide_an_instruction((uint64_t)operand.value)) operand.kind = OPERAND_IS_IMMEDIATE;
    return operand;
}

/* SplitMix64, seeded by the kernel for each piece of code. No script sees any of its output. */
uint64_t asm_blinding_key(Assembler *as) {
    uint64_t *state = &as->blinding_state;
    if (*state == 0 && getrandom(state, sizeof *state, GRND_NONBLOCK) != sizeof *state) as->has_failed = true;
    uint64_t key = *state += 0x9E3779B97F4A7C15;
    key = (key ^ (key >> 30)) * 0xBF58476D1CE4E5B9;
    key = (key ^ (key >> 27)) * 0x94D049BB133111EB;
    return key ^ (key >> 31);
}
