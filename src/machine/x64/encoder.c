/* encoder.c: the bytes of x86-64 instructions, and of links. */
#include "machine/x64/encoder.h"

#ifdef __x86_64__

#include <cpuid.h>
#include <string.h>

enum { REX = 0x40, REX_W = 8, REX_R = 4, REX_X = 2, REX_B = 1 };
enum { MOD_NO_OFFSET = 0x00, MOD_OFFSET8 = 0x40, MOD_OFFSET32 = 0x80, MOD_REGISTER = 0xC0, RM_HAS_SIB = 4 };
enum { SHORT_JUMP_SIZE = 2, LONG_JUMP_SIZE = 5, LONG_BRANCH_SIZE = 6, LABEL_ADDRESS_SIZE = 7 };

typedef struct Instruction {
    uint8_t bytes[24];
    unsigned size;
} Instruction;

static void put(Instruction *out, unsigned byte) { out->bytes[out->size++] = (uint8_t)byte; }

static void put_number(Instruction *out, AsmWidth width, int64_t value) {
    memcpy(out->bytes + out->size, &value, sizeof value);
    out->size += 1u << width;
}

static void put_address(Instruction *out, unsigned reg, Address address) {
    ASSERT(address.index != RSP && address.shift <= 3);
    unsigned base = address.base & 7;
    /* With no offset, the number of rbp and r13 means "no base". That of rsp and r12 always means "see the SIB". */
    unsigned mod = address.offset == 0 && base != RBP ? MOD_NO_OFFSET
                   : fits_int8(address.offset)        ? MOD_OFFSET8
                                                      : MOD_OFFSET32;
    bool has_index = address.index != GPR_NONE, has_sib = has_index || base == RSP;
    put(out, mod | (reg & 7) << 3 | (has_sib ? RM_HAS_SIB : base));
    if (has_sib) put(out, (has_index ? address.shift << 6 | (address.index & 7) << 3 : RSP << 3) | base);
    if (mod != MOD_NO_OFFSET) put_number(out, mod == MOD_OFFSET8 ? W8 : W32, address.offset);
}

static void put_op(Instruction *out, AsmWidth width, unsigned opcode, unsigned reg, AsmOperand rm) {
    ASSERT(!operand_is_constant(rm) && reg < GPR_COUNT);
    bool is_memory = rm.kind == OPERAND_IS_MEMORY;
    unsigned base = is_memory ? rm.address.base : rm.gpr, prefix = (opcode >> 16) & 0xFF, escape = opcode & X64_0F3A;
    ASSERT(base < GPR_COUNT);
    unsigned rex = (width == W64 ? REX_W : 0) | (reg >= R8 ? REX_R : 0) | (base >= R8 ? REX_B : 0);
    if (is_memory && rm.address.index != GPR_NONE && rm.address.index >= R8) rex |= REX_X;
    /* Without a REX prefix, byte registers 4 to 7 are ah, ch, dh and bh. */
    if (((opcode & X64_BYTE_REG) && reg >= RSP) || ((opcode & X64_BYTE_RM) && !is_memory && base >= RSP)) rex |= REX;

    if (width == W16) put(out, 0x66);
    if (prefix) put(out, prefix);
    if (rex) put(out, REX | rex);
    if (escape) put(out, 0x0F);
    if (escape > X64_0F) put(out, escape == X64_0F38 ? 0x38 : 0x3A);
    put(out, opcode);
    if (is_memory)
        put_address(out, reg, rm.address);
    else
        put(out, MOD_REGISTER | (reg & 7) << 3 | (base & 7));
}

void x64_op(Assembler *as, AsmWidth width, X64Opcode opcode, unsigned reg, AsmOperand rm) {
    Instruction out = {.size = 0};
    put_op(&out, width, width == W8 ? (opcode - 1) | X64_BYTE_REG | X64_BYTE_RM : opcode, reg, rm);
    asm_emit(as, out.bytes, out.size);
}

void x64_op_imm(Assembler *as, AsmWidth width, X64Opcode opcode, unsigned reg, AsmOperand rm, AsmWidth immediate_width,
                int32_t immediate) {
    Instruction out = {.size = 0};
    put_op(&out, width, width == W8 ? (opcode - 1) | X64_BYTE_RM : opcode, reg, rm);
    put_number(&out, immediate_width, immediate);
    asm_emit(as, out.bytes, out.size);
}

void x64_op_vex(Assembler *as, AsmWidth width, X64Opcode opcode, Gpr dest, Gpr rm, Gpr third) {
    unsigned prefix = opcode & (0xFF << 16), prefix_code = prefix == X64_66 ? 1 : prefix == X64_F3 ? 2 : 3;
    unsigned rex = (dest >= R8 ? REX_R : 0) | (rm >= R8 ? REX_B : 0);
    uint8_t bytes[] = {0xC4, (uint8_t)((~rex & 7) << 5 | (opcode & X64_0F3A) >> 8),
                       (uint8_t)((width == W64) << 7 | (15 - third) << 3 | prefix_code), (uint8_t)opcode,
                       (uint8_t)(MOD_REGISTER | (dest & 7) << 3 | (rm & 7))};
    asm_emit(as, bytes, sizeof bytes);
}

static void put_simple(Instruction *out, AsmWidth width, unsigned opcode, Gpr added) {
    unsigned rex = (width == W64 ? REX_W : 0) | (added >= R8 ? REX_B : 0);
    if (rex) put(out, REX | rex);
    put(out, opcode + (added & 7));
}

void x64_simple(Assembler *as, AsmWidth width, X64Simple opcode, Gpr added) {
    Instruction out = {.size = 0};
    put_simple(&out, width, opcode, added);
    asm_emit(as, out.bytes, out.size);
}

void x64_alu(Assembler *as, AsmWidth width, X64Alu alu, AsmOperand dest, AsmOperand source) {
    enum { TO_RM = 1, TO_REG = 3, FULL_IMMEDIATE = 0x81, BYTE_IMMEDIATE = 0x83 };
    if (source.kind == OPERAND_IS_GPR) {
        x64_op(as, width, (X64Opcode)(alu << 3 | TO_RM), source.gpr, dest);
    } else if (source.kind == OPERAND_IS_MEMORY) {
        ASSERT(dest.kind == OPERAND_IS_GPR);
        x64_op(as, width, (X64Opcode)(alu << 3 | TO_REG), dest.gpr, source);
    } else {
        ASSERT(source.kind == OPERAND_IS_IMMEDIATE && fits_int32(source.value));
        bool is_short = width != W8 && fits_int8(source.value);
        x64_op_imm(as, width, (X64Opcode)(is_short ? BYTE_IMMEDIATE : FULL_IMMEDIATE), alu, dest,
                   is_short ? W8 : MIN(width, W32), (int32_t)source.value);
    }
}

void x64_shift(Assembler *as, AsmWidth width, X64Shift shift, Gpr dest, unsigned count) {
    x64_op_imm(as, width, X64_SHIFT_IMM, shift, asm_reg(dest), W8, (int32_t)count);
}

void x64_move_immediate(Assembler *as, Gpr dest, int64_t value) {
    enum { MOVE_IMMEDIATE = 0xB8 };
    AsmWidth width = value == (uint32_t)value ? W32 : W64;
    if (width == W64 && fits_int32(value)) {
        x64_op_imm(as, W64, X64_STORE_IMM, 0, asm_reg(dest), W32, (int32_t)value);
        return;
    }
    Instruction out = {.size = 0};
    put_simple(&out, width, MOVE_IMMEDIATE, dest);
    put_number(&out, width, value);
    asm_emit(as, out.bytes, out.size);
}

/* ---- Links ---- */

const size_t target_link_reach = 2047 * MIB;

unsigned target_link_size(const Link *link, int64_t distance) {
    if (link->kind == LINK_LABEL_ADDRESS) return LABEL_ADDRESS_SIZE;
    if (link->kind == LINK_CALL || link->address != 0) return LONG_JUMP_SIZE;
    if (fits_int8(distance - SHORT_JUMP_SIZE)) return SHORT_JUMP_SIZE;
    return link->kind == LINK_JUMP ? LONG_JUMP_SIZE : LONG_BRANCH_SIZE;
}

void target_write_link(uint8_t *to, const Link *link, int64_t distance) {
    Instruction out = {.size = 0};
    bool is_short = link->size == SHORT_JUMP_SIZE;
    switch (link->kind) {
    case LINK_JUMP: put(&out, is_short ? 0xEB : 0xE9); break;
    case LINK_CALL: put(&out, 0xE8); break;
    case LINK_BRANCH:
        if (!is_short) put(&out, 0x0F);
        put(&out, (is_short ? 0x70 : 0x80) + link->detail);
        break;
    case LINK_LABEL_ADDRESS:
        put(&out, REX | REX_W | (link->detail >= R8 ? REX_R : 0));
        put(&out, X64_LEA);
        put(&out, MOD_NO_OFFSET | (link->detail & 7) << 3 | RBP); /* relative to rip */
        break;
    default: UNREACHABLE();
    }
    ASSERT(is_short ? fits_int8(distance - link->size) : fits_int32(distance - link->size));
    put_number(&out, is_short ? W8 : W32, distance - link->size);
    memcpy(to, out.bytes, link->size);
}

void target_write_padding(uint8_t *out, size_t size) {
    enum { LONGEST = 8 };
    static const uint8_t nops[LONGEST][LONGEST] = {
        {0x90},
        {0x66, 0x90},
        {0x0F, 0x1F, 0x00},
        {0x0F, 0x1F, 0x40},
        {0x0F, 0x1F, 0x44},
        {0x66, 0x0F, 0x1F, 0x44},
        {0x0F, 0x1F, 0x80},
        {0x0F, 0x1F, 0x84},
    };
    for (size_t done = 0; done < size; done += LONGEST) {
        size_t part = MIN(size - done, LONGEST);
        memcpy(out + done, nops[part - 1], part);
    }
}

uint32_t target_opposite_branch(uint32_t detail) { return detail ^ 1; }

/* Asked once, because a virtual machine takes tens of microseconds over each `cpuid`. */
CpuFeatures target_features(void) {
    enum { KNOWN = 1, SSE41 = 2, BMI2 = 4, LZCNT = 8 };
    static atomic_uint cached;
    unsigned bits = cached, a, b, c, d;
    if (bits == 0) {
        bits = KNOWN;
        if (__get_cpuid(1, &a, &b, &c, &d) && (c & bit_SSE4_1)) bits |= SSE41;
        if (__get_cpuid_count(7, 0, &a, &b, &c, &d) && (b & bit_BMI2)) bits |= BMI2;
        if (__get_cpuid(0x80000001, &a, &b, &c, &d) && (c & bit_LZCNT)) bits |= LZCNT;
        cached = bits;
    }
    return (CpuFeatures){bits & SSE41, bits & BMI2, bits & LZCNT};
}

#endif
