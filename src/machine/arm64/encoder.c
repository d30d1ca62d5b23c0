/* encoder.c: the aarch64 instructions that hold immediates or addresses, and links. */
#include "machine/arm64/encoder.h"

#ifdef __aarch64__

#include <string.h>

enum { IS_SUBTRACTION = 1 << 30, OPERATION_BITS = 3 << 29, WIDE_FIELDS = 1 << 22 };
enum { MOVN = 0x12800000, MOVZ = 0x52800000, MOVK = 0x72800000, ADR = 0x10000000, B = 0x14000000 };
#define BL 0x94000000u
#define NOP 0xD503201Fu
#define IS_64_BIT 0x80000000u

static bool fits_signed(int64_t value, unsigned bits) {
    return value >= -((int64_t)1 << (bits - 1)) && value < (int64_t)1 << (bits - 1);
}

static uint32_t field(int64_t value, unsigned bits, unsigned position) {
    return ((uint32_t)value & ((1u << bits) - 1)) << position;
}

bool a64_try_add_immediate(Assembler *as, AsmWidth width, A64Opcode opcode, Gpr d, Gpr n, int64_t value) {
    enum { ADD_IMMEDIATE = 0x11000000, SHIFTED_BY_12 = 1 << 22 };
    uint64_t size = value < 0 ? -(uint64_t)value : (uint64_t)value;
    bool is_shifted = size > 0xFFF;
    if (is_shifted && (size & ~(uint64_t)0xFFF000) != 0) return false;
    uint32_t operation = (opcode & OPERATION_BITS) ^ (value < 0 ? IS_SUBTRACTION : 0);
    uint32_t immediate = is_shifted ? SHIFTED_BY_12 | (uint32_t)size >> 2 : (uint32_t)size << 10;
    a64_op(as, width, ADD_IMMEDIATE | operation | immediate, d, n, 0);
    return true;
}

/* A logical immediate is a run of ones, rotated within an element of 2 to 64 bits that is repeated. */
bool a64_try_logical_immediate(Assembler *as, AsmWidth width, A64Opcode opcode, Gpr d, Gpr n, int64_t value) {
    enum { LOGICAL_IMMEDIATE = 0x12000000 };
    uint64_t bits = width == W32 ? (uint64_t)(uint32_t)value * 0x100000001 : (uint64_t)value;
    if (bits == 0 || bits == UINT64_MAX) return false;
    unsigned size = 64;
    while (size > 2 && bits == (bits >> size / 2 | bits << (64 - size / 2))) size /= 2;
    uint64_t run_starts = bits & ~(bits << 1 | bits >> 63);
    if ((unsigned)__builtin_popcountll(run_starts) != 64 / size) return false;
    unsigned ones = (unsigned)__builtin_popcountll(bits) / (64 / size);
    unsigned rotation = (size - (unsigned)__builtin_ctzll(run_starts)) % size;
    uint32_t fields = (size == 64 ? WIDE_FIELDS : 0) | rotation << 16 | field(-2 * (int64_t)size | (ones - 1), 6, 10);
    a64_op(as, width, LOGICAL_IMMEDIATE | (opcode & OPERATION_BITS) | fields, d, n, 0);
    return true;
}

/* Starts from all zeros or all ones, whichever leaves fewer 16-bit parts to fill in. */
void a64_move_immediate(Assembler *as, AsmWidth width, Gpr dest, int64_t value) {
    uint64_t bits = unsigned_in(width, value);
    if (bits <= UINT32_MAX) width = W32;
    unsigned parts = width_bits(width) / 16, zero_parts = 0, full_parts = 0;
    for (unsigned i = 0; i < parts; i++) {
        zero_parts += (uint16_t)(bits >> 16 * i) == 0;
        full_parts += (uint16_t)(bits >> 16 * i) == UINT16_MAX;
    }
    unsigned needed = parts - MAX(zero_parts, full_parts);
    if (needed > 1 && a64_try_logical_immediate(as, width, A64_ORR, dest, XZR, value)) return;
    uint16_t background = full_parts > zero_parts ? UINT16_MAX : 0;
    A64Opcode opcode = background ? MOVN : MOVZ;
    for (unsigned i = 0; i < parts; i++) {
        uint16_t part = (uint16_t)(bits >> 16 * i);
        if (part == background && (needed > 0 || i > 0)) continue;
        a64_op(as, width, opcode | i << 21 | field(opcode == MOVN ? ~part : part, 16, 5), dest, 0, 0);
        opcode = MOVK;
    }
}

void a64_bitfield(Assembler *as, AsmWidth width, A64Opcode opcode, Gpr d, Gpr n, unsigned rotation, unsigned top_bit) {
    a64_op(as, width, opcode | (width == W64 ? WIDE_FIELDS : 0) | rotation << 16 | top_bit << 10, d, n, 0);
}

static bool is_scaled_offset(AsmWidth width, int32_t offset) {
    return offset >= 0 && offset % (1 << width) == 0 && offset >> width <= 0xFFF;
}

void a64_access(Assembler *as, AsmWidth width, A64Opcode opcode, unsigned reg, Address address, Gpr scratch) {
    enum { SCALED_OFFSET = 1 << 24, REGISTER_OFFSET = 0x206800, SCALED_INDEX = 1 << 12 };
    opcode |= (uint32_t)width << 30;
    if (!is_scaled_offset(width, address.offset) && !fits_signed(address.offset, 9)) {
        a64_move_immediate(as, W64, scratch, address.offset);
        if (address.index != GPR_NONE)
            a64_op(as, W64, A64_ADD | a64_lsl(address.shift), scratch, scratch, address.index);
        address = address_indexed(address.base, scratch, 0, 0);
    }
    if (address.index != GPR_NONE) {
        if (address.offset == 0 && (address.shift == 0 || address.shift == width)) {
            a64_op(as, W32, opcode | REGISTER_OFFSET | (address.shift ? SCALED_INDEX : 0), reg, address.base,
                   address.index);
            return;
        }
        asm_load_address(as, scratch, address_indexed(address.base, address.index, address.shift, 0));
        address.base = scratch;
    }
    opcode |= is_scaled_offset(width, address.offset) ? SCALED_OFFSET | field(address.offset >> width, 12, 10)
                                                      : field(address.offset, 9, 12);
    a64_op(as, W32, opcode, reg, address.base, 0);
}

/* ---- Links ---- */

const size_t target_link_reach = 127 * MIB;

/* How many bits a branch has for its distance in instructions. */
static unsigned distance_bits(uint32_t branch) { return (branch & 0x7E000000) == A64_TBZ ? 14 : 19; }

uint32_t target_opposite_branch(uint32_t detail) {
    return detail ^ ((detail & 0xFF000000) == A64_B_COND ? 1 : A64_IF_NOT_ZERO);
}

unsigned target_link_size(const Link *link, int64_t distance) {
    if (link->kind == LINK_BRANCH) return fits_signed(distance / 4, distance_bits(link->detail)) ? 4 : 8;
    if (link->kind == LINK_LABEL_ADDRESS) return fits_signed(distance, 21) ? 4 : 16;
    return 4;
}

void target_write_link(uint8_t *out, const Link *link, int64_t distance) {
    uint32_t code[4], detail = link->detail;
    if (link->kind == LINK_JUMP || link->kind == LINK_CALL) {
        ASSERT(fits_signed(distance / 4, 26));
        code[0] = (link->kind == LINK_JUMP ? B : BL) | field(distance / 4, 26, 0);
    } else if (link->kind == LINK_BRANCH && link->size == 4) {
        code[0] = detail | field(distance / 4, distance_bits(detail), 5);
    } else if (link->kind == LINK_BRANCH) {
        code[0] = target_opposite_branch(detail) | field(2, 14, 5);
        code[1] = B | field(distance / 4 - 1, 26, 0);
    } else if (link->size == 4) {
        code[0] = ADR | field(distance / 4, 19, 5) | detail;
    } else {
        code[0] = ADR | detail;
        code[1] = MOVZ | field(distance, 16, 5) | SCRATCH_B;
        code[2] = MOVK | 1 << 21 | field(distance >> 16, 16, 5) | SCRATCH_B;
        code[3] = IS_64_BIT | A64_ADD | A64_EXTEND_SXTW | SCRATCH_B << 16 | detail << 5 | detail;
    }
    memcpy(out, code, link->size);
}

void target_write_padding(uint8_t *out, size_t size) {
    for (size_t done = 0; done < size; done += 4) memcpy(out + done, &(uint32_t){NOP}, 4);
}

CpuFeatures target_features(void) { return (CpuFeatures){0}; }

#endif
