/* buffer.h: what the two assemblers share: sections, labels, and the links between them.
 *
 * A section holds the bytes that are already known. A *link* stands between two of those bytes for something that
 * depends on the layout, such as a jump. asm_finish() gives each link its size, and then has the target write it. */
#pragma once

#include "base/vec.h"
#include "machine/assembler.h"

/* Out-of-line parts of single operations. They come last, so that an operation in the cold section can have one too. */
#define SECTION_STUBS ((AsmSection)(SECTION_COLD + 1))
enum { SECTION_COUNT = SECTION_COLD + 2 };

typedef enum __attribute__((packed)) {
    LINK_NOTHING, /* a jump that turned out not to be needed */
    LINK_ALIGN,   /* `detail` is the alignment */
    LINK_TABLE_ENTRY,
    LINK_JUMP,
    LINK_BRANCH, /* `detail` is the condition, in the target's terms */
    LINK_CALL,
    LINK_LABEL_ADDRESS, /* `detail` is the register */
} LinkKind;

typedef struct Link {
    LinkKind kind;
    uint8_t size;
    uint32_t detail;
    uint32_t position; /* among the section's bytes */
    uint32_t offset;   /* in the finished code */
    AsmLabel label;    /* the target, unless that is `address` */
    AsmLabel table;    /* what a LINK_TABLE_ENTRY counts from */
    uintptr_t address;
} Link;

typedef struct LabelPlace {
    bool is_bound;
    uint8_t section;
    uint32_t position, links_before;
} LabelPlace;

typedef struct SectionBuffer {
    VEC(uint8_t) bytes;
    VEC(Link) links;
    size_t links_before_last_label;
    uint32_t offset; /* in the finished code */
} SectionBuffer;

/* What not every x86-64 has. */
typedef struct CpuFeatures {
    bool has_rounding, has_flagless_shifts, has_leading_zero_count;
} CpuFeatures;

struct Assembler {
    SectionBuffer sections[SECTION_COUNT];
    AsmSection current;
    VEC(LabelPlace) labels; /* label N is item N - 1 */
    size_t size, size_limit;
    bool has_failed;
    CpuFeatures features;
    uint64_t blinding_state; /* 0 until a key is needed */
};

void asm_emit(Assembler *as, const void *bytes, size_t size);
void asm_emit_link(Assembler *as, Link link);
/* The table of asm_jump_table(), at `table`: 32-bit distances from there. */
void asm_emit_table(Assembler *as, AsmLabel table, const AsmLabel *targets, size_t count);
/* Whether a LINK_CALL or LINK_JUMP can reach it. */
bool asm_can_link_to(uintptr_t address);

/* ---- operands.c ---- */

static inline unsigned width_bits(AsmWidth width) { return 8u << width; }
static inline bool operand_is_constant(AsmOperand operand) {
    return operand.kind == OPERAND_IS_IMMEDIATE || operand.kind == OPERAND_IS_UNTRUSTED;
}
static inline bool operand_is_gpr(AsmOperand operand, Gpr gpr) {
    return operand.kind == OPERAND_IS_GPR && operand.gpr == gpr;
}
static inline bool operand_is_value(AsmOperand operand, int64_t value) {
    return operand.kind == OPERAND_IS_IMMEDIATE && operand.value == value;
}
static inline bool is_power_of_two(uint64_t value) { return value != 0 && (value & (value - 1)) == 0; }
static inline uint64_t unsigned_in(AsmWidth width, int64_t value) {
    return (uint64_t)value & (UINT64_MAX >> (64 - width_bits(width)));
}

/* Whether its value depends on the register. */
bool operand_reads(AsmOperand operand, Gpr gpr);
/* Extends a constant's sign from `width`, and leaves it untrusted only if it has to be blinded. */
AsmOperand operand_normalised(AsmWidth width, AsmOperand operand);
uint64_t asm_blinding_key(Assembler *as);

/* ---- What each target defines, besides the operations ---- */

extern const size_t target_link_reach;
CpuFeatures target_features(void);
/* The size that a link needs, if its target is `distance` bytes from its start. It never falls as the distance grows.
 */
unsigned target_link_size(const Link *link, int64_t distance);
/* Writes `link->size` bytes. */
void target_write_link(uint8_t *out, const Link *link, int64_t distance);
void target_write_padding(uint8_t *out, size_t size);
uint32_t target_opposite_branch(uint32_t detail);
