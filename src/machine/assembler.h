/* assembler.h: one macro-assembler for x86-64 and aarch64, so that a compiler is written once.
 *
 *  - An operation changes only its destination and the scratch registers (registers.h). The destination may be any of
 *    the sources, or a register in one of their addresses. No condition flags live from one operation to the next.
 *  - A 32-bit operation ignores the upper halves of its sources, and clears that of its destination.
 *  - Nothing may be kept below the stack pointer, which stays a multiple of 16. As an operand it can only be the base
 *    of an address, or be moved, added to, subtracted from or compared (on the left) in 64 bits.
 *  - Code refers to itself only by distance, so its meaning does not depend on where it is put.
 *  - When memory or the size limit runs out, all later calls do nothing, and asm_finish() fails. */
#pragma once

#include "machine/code_memory.h"
#include "machine/registers.h"

typedef struct Assembler Assembler;
typedef enum { ASM_NO_LABEL } AsmLabel;
typedef enum { SECTION_HOT, SECTION_COLD } AsmSection;

/* The value is the logarithm of the size. An operation takes W32 and W64, unless it says otherwise. */
typedef enum { W8, W16, W32, W64 } AsmWidth;

/* Each is next to its opposite. BELOW and ABOVE are unsigned. */
typedef enum {
    IF_EQUAL,
    IF_NOT_EQUAL,
    IF_LESS,
    IF_GREATER_EQUAL,
    IF_GREATER,
    IF_LESS_EQUAL,
    IF_BELOW,
    IF_ABOVE_EQUAL,
    IF_ABOVE,
    IF_BELOW_EQUAL,
    IF_NONE_SET, /* (a & b) == 0 */
    IF_ANY_SET,
} Condition;

/* Each is next to its opposite. With a NaN, only UNORDERED and those with NOT hold. */
typedef enum {
    IF_DOUBLE_EQUAL,
    IF_DOUBLE_NOT_EQUAL,
    IF_DOUBLE_LESS,
    IF_DOUBLE_NOT_LESS,
    IF_DOUBLE_LESS_EQUAL,
    IF_DOUBLE_NOT_LESS_EQUAL,
    IF_DOUBLE_GREATER,
    IF_DOUBLE_NOT_GREATER,
    IF_DOUBLE_GREATER_EQUAL,
    IF_DOUBLE_NOT_GREATER_EQUAL,
    IF_DOUBLE_LESS_OR_GREATER,
    IF_DOUBLE_NOT_LESS_OR_GREATER,
    IF_DOUBLE_ORDERED,
    IF_DOUBLE_UNORDERED,
} DoubleCondition;

static inline Condition condition_opposite(Condition condition) { return (Condition)(condition ^ 1); }
static inline DoubleCondition double_condition_opposite(DoubleCondition condition) {
    return (DoubleCondition)(condition ^ 1);
}
/* What holds of (b, a) when `condition` holds of (a, b). */
Condition condition_mirrored(Condition condition);

/* base + (index << shift) + offset. All 64 bits of the index count, and `shift` is at most 3. */
typedef struct Address {
    Gpr base, index;
    uint8_t shift;
    int32_t offset;
} Address;

static inline Address address_at(Gpr base, int32_t offset) { return (Address){base, GPR_NONE, 0, offset}; }
static inline Address address_indexed(Gpr base, Gpr index, unsigned shift, int32_t offset) {
    return (Address){base, index, (uint8_t)shift, offset};
}

typedef enum { OPERAND_IS_GPR, OPERAND_IS_IMMEDIATE, OPERAND_IS_UNTRUSTED, OPERAND_IS_MEMORY } AsmOperandKind;

/* A source. An immediate is cut to the width of the operation, and memory is read at that width. */
typedef struct AsmOperand {
    AsmOperandKind kind;
    union {
        Gpr gpr;
        int64_t value;
        Address address;
    };
} AsmOperand;

static inline AsmOperand asm_reg(Gpr gpr) { return (AsmOperand){OPERAND_IS_GPR, .gpr = gpr}; }
static inline AsmOperand asm_imm(int64_t value) { return (AsmOperand){OPERAND_IS_IMMEDIATE, .value = value}; }
static inline AsmOperand asm_pointer(const void *pointer) { return asm_imm((int64_t)(uintptr_t)pointer); }
/* An immediate that a script chose. If it is large its bytes do not appear in the code, where they could be jumped to.
 */
static inline AsmOperand asm_untrusted(int64_t value) { return (AsmOperand){OPERAND_IS_UNTRUSTED, .value = value}; }
static inline AsmOperand asm_mem(Address address) { return (AsmOperand){OPERAND_IS_MEMORY, .address = address}; }
static inline AsmOperand asm_at(Gpr base, int32_t offset) { return asm_mem(address_at(base, offset)); }

/* ---- From start to finish ---- */

/* NULL if there is no memory. The code may take `size_limit` bytes, and at most 64 MiB. */
MUST_USE Assembler *asm_new(size_t size_limit);
void asm_free(Assembler *as);
/* For tests: uses only the instructions that every processor of this kind has. */
void asm_use_baseline(Assembler *as);
/* For a caller that wants to give up early. */
bool asm_has_failed(const Assembler *as);
/* Bytes so far, with every jump at its shortest. */
size_t asm_size(const Assembler *as);
/* Lays the code out, hot section first, and puts it in code memory. Every label that was used must be bound. */
MUST_USE bool asm_finish(Assembler *as, CodeBudget *budget, const char *name, CodePiece *piece);
/* From the start of the piece, once it is finished. Bind a label after a call to learn its return address. */
uint32_t asm_label_offset(const Assembler *as, AsmLabel label);

/* Returns the section that was in use. Each goes on where it was left; control must not run off the end of either. */
AsmSection asm_switch_section(Assembler *as, AsmSection section);
AsmLabel asm_new_label(Assembler *as);
void asm_bind(Assembler *as, AsmLabel label);
/* Pads with instructions that do nothing. `alignment` is a power of two, up to CODE_ALIGNMENT. */
void asm_align(Assembler *as, unsigned alignment);
/* Constant data, which no script may have chosen. `size` is a multiple of 4. */
void asm_data(Assembler *as, const void *bytes, size_t size);
void asm_trap(Assembler *as);

/* ---- Moves ---- */

void asm_move(Assembler *as, AsmWidth width, Gpr dest, AsmOperand source);
void asm_swap(Assembler *as, Gpr a, Gpr b);
/* Any width, extended with zeros. */
void asm_load(Assembler *as, AsmWidth width, Gpr dest, Address address);
/* Reads any width `from`, and extends its sign to `to`. */
void asm_load_signed(Assembler *as, AsmWidth from, AsmWidth to, Gpr dest, Address address);
/* Any width. The source may be memory too. */
void asm_store(Assembler *as, AsmWidth width, Address address, AsmOperand source);
void asm_load_address(Assembler *as, Gpr dest, Address address);
/* `from` is W8, W16 or W32. */
void asm_zero_extend(Assembler *as, AsmWidth from, Gpr dest, Gpr source);
void asm_sign_extend(Assembler *as, AsmWidth from, AsmWidth to, Gpr dest, Gpr source);

/* ---- Integers ---- */

void asm_add(Assembler *as, AsmWidth width, Gpr dest, Gpr a, AsmOperand b);
void asm_sub(Assembler *as, AsmWidth width, Gpr dest, Gpr a, AsmOperand b);
void asm_mul(Assembler *as, AsmWidth width, Gpr dest, Gpr a, AsmOperand b);
void asm_and(Assembler *as, AsmWidth width, Gpr dest, Gpr a, AsmOperand b);
void asm_or(Assembler *as, AsmWidth width, Gpr dest, Gpr a, AsmOperand b);
void asm_xor(Assembler *as, AsmWidth width, Gpr dest, Gpr a, AsmOperand b);
void asm_neg(Assembler *as, AsmWidth width, Gpr dest, Gpr source);
/* Of zero, it is the number of bits. */
void asm_count_leading_zeros(Assembler *as, AsmWidth width, Gpr dest, Gpr source);
/* Any width. Not atomic. */
void asm_add_to_memory(Assembler *as, AsmWidth width, Address address, int32_t amount);

/* The count is taken modulo the number of bits. */
void asm_shift_left(Assembler *as, AsmWidth width, Gpr dest, Gpr a, AsmOperand count);
void asm_shift_right(Assembler *as, AsmWidth width, Gpr dest, Gpr a, AsmOperand count);
void asm_shift_right_signed(Assembler *as, AsmWidth width, Gpr dest, Gpr a, AsmOperand count);

/* As in C: the caller rules out a divisor of 0, and the least integer divided by -1. */
void asm_rem(Assembler *as, AsmWidth width, Gpr dest, Gpr a, AsmOperand b);

/* These jump on signed overflow. The sources then still have their values (in `width` bits), even one that is also the
 * destination. A destination that is no source is then undefined. */
void asm_add_checked(Assembler *as, AsmWidth width, Gpr dest, Gpr a, AsmOperand b, AsmLabel overflow);
void asm_sub_checked(Assembler *as, AsmWidth width, Gpr dest, Gpr a, AsmOperand b, AsmLabel overflow);
void asm_mul_checked(Assembler *as, AsmWidth width, Gpr dest, Gpr a, AsmOperand b, AsmLabel overflow);

/* ---- Comparisons. `a` is a register or memory. With W8 or W16 it is memory, and `b` is not. ---- */

void asm_branch(Assembler *as, AsmWidth width, Condition condition, AsmOperand a, AsmOperand b, AsmLabel target);
/* dest = 1 or 0 */
void asm_set(Assembler *as, AsmWidth width, Condition condition, Gpr dest, AsmOperand a, AsmOperand b);
/* dest = condition ? if_true : if_false, in all 64 bits. `width` is that of the comparison. */
void asm_select(Assembler *as, AsmWidth width, Condition condition, Gpr dest, AsmOperand a, AsmOperand b, Gpr if_true,
                Gpr if_false);

/* ---- Doubles ---- */

typedef enum { ASM_ROUND_NEAREST_EVEN, ASM_ROUND_DOWN, ASM_ROUND_UP, ASM_ROUND_TO_ZERO } AsmRounding;

void asm_double_move(Assembler *as, Fpr dest, Fpr source);
void asm_double_load(Assembler *as, Fpr dest, Address address);
void asm_double_store(Assembler *as, Address address, Fpr source);
/* The memory holds a float32, and the register a double. */
void asm_float_load(Assembler *as, Fpr dest, Address address);
void asm_float_store(Assembler *as, Address address, Fpr source);
/* With an immediate, this is how to load a constant. */
void asm_double_from_bits(Assembler *as, Fpr dest, AsmOperand bits);
void asm_double_to_bits(Assembler *as, Gpr dest, Fpr source);

/* A NaN that these produce may have any sign and payload of their sources', or be the processor's own: on x86-64 that
 * is 0xFFF8000000000000. */
void asm_double_add(Assembler *as, Fpr dest, Fpr a, Fpr b);
void asm_double_sub(Assembler *as, Fpr dest, Fpr a, Fpr b);
void asm_double_mul(Assembler *as, Fpr dest, Fpr a, Fpr b);
void asm_double_div(Assembler *as, Fpr dest, Fpr a, Fpr b);
void asm_double_sqrt(Assembler *as, Fpr dest, Fpr source);
void asm_double_neg(Assembler *as, Fpr dest, Fpr source);
void asm_double_abs(Assembler *as, Fpr dest, Fpr source);
/* False on an x86-64 without SSE4.1, where asm_double_round() must not be used. */
bool asm_can_round(const Assembler *as);
void asm_double_round(Assembler *as, AsmRounding rounding, Fpr dest, Fpr source);
/* To float32 and back. */
void asm_double_round_to_float(Assembler *as, Fpr dest, Fpr source);

/* The integer is signed. */
void asm_double_from_int(Assembler *as, AsmWidth width, Fpr dest, Gpr source);
/* Rounds towards zero. Jumps, with `dest` undefined, for a NaN or a result that is not strictly between the least and
 * the greatest signed integer. For those two themselves it may do either. */
void asm_double_truncate(Assembler *as, AsmWidth width, Gpr dest, Fpr source, AsmLabel failure);
/* Jumps, with `dest` undefined, unless the double equals an int32. -0 gives 0. */
void asm_double_to_int32_exact(Assembler *as, Gpr dest, Fpr source, AsmLabel failure);

void asm_double_branch(Assembler *as, DoubleCondition condition, Fpr a, Fpr b, AsmLabel target);
void asm_double_set(Assembler *as, DoubleCondition condition, Gpr dest, Fpr a, Fpr b);

/* ---- Jumps and calls ---- */

/* Takes no room if the label comes next. */
void asm_jump(Assembler *as, AsmLabel target);
/* To the address in a register or in memory, or to an immediate one. */
void asm_jump_to(Assembler *as, AsmOperand target);
/* To targets[index]. All 64 bits of `index` count, it must be less than `count`, and it is overwritten. */
void asm_jump_table(Assembler *as, Gpr index, const AsmLabel *targets, size_t count);
void asm_label_address(Assembler *as, Gpr dest, AsmLabel label);

/* Code that calls must have done asm_enter(), and so must code that is called, if it calls or uses the stack. */
void asm_call(Assembler *as, AsmOperand target);
void asm_call_label(Assembler *as, AsmLabel target);
#define ASM_CALL_C(as, function) asm_call(as, asm_imm((int64_t)(uintptr_t)(function)))
void asm_return(Assembler *as);

/* Begins a function, with a frame that debuggers and `perf` can walk:
 *
 *   GPR_FRAME + 8     the return address
 *   GPR_FRAME         the caller's frame pointer
 *   below that        `saved`, in asm_saved_size() bytes
 *   GPR_STACK         `local_bytes`, rounded up to 16 */
void asm_enter(Assembler *as, RegisterSet saved, uint32_t local_bytes);
/* Undoes that, wherever the stack pointer is. A return or a jump to another function comes next. */
void asm_leave(Assembler *as, RegisterSet saved);

/* Lowers the stack pointer by asm_saved_size() and stores there, a word each, the integer registers in rising order
 * and then the doubles. */
void asm_push_registers(Assembler *as, RegisterSet set);
void asm_pop_registers(Assembler *as, RegisterSet set);
static inline uint32_t asm_saved_size(RegisterSet set) { return (uint32_t)align_up(8 * register_set_count(set), 16); }
