/* convention.h: the registers and stack frames that native code, its thunks and the C around them agree on.
 *
 * A caller stages a Frame on the VM stack, with `caller`, `argument_count`, `flags`, the first three registers and the
 * arguments. It points PINNED_FRAME at that and PINNED_LINKS at the callee's table, and calls LinkTable.entry. The
 * callee keeps PINNED_CONTEXT and PINNED_FRAME, and no other register. It returns a value, leaving its frame for the
 * caller to pop; or VALUE_EXCEPTION, and then Context.frame is either the caller's, with an exception pending, or a
 * newer frame that the interpreter has yet to finish.
 *
 * While native code runs, Context.frame means nothing. It *publishes* its frames, by writing their headers, only when
 * it is about to call out. */
#pragma once

#include "machine/registers.h"
#include "vm/exec/frame.h"

#define PINNED_CONTEXT gpr_in(GPRS_CALLEE_SAVED, 1)
#define PINNED_FRAME gpr_in(GPRS_CALLEE_SAVED, 3)
#define PINNED_LINKS gpr_in(GPRS_CALLEE_SAVED, 4)
#define GPRS_PINNED (REGISTER_BIT(PINNED_CONTEXT) | REGISTER_BIT(PINNED_FRAME) | REGISTER_BIT(PINNED_LINKS))

/* From the frame pointer. Spilled values lie below these. */
enum {
    MACHINE_SITE = -8,       /* 32 bits: the Site of the call or trap that is under way */
    MACHINE_LINKS = -16,     /* once the frame is published */
    MACHINE_OPERAND_A = -24, /* for a quick thunk, which leaves its result here too */
    MACHINE_OPERAND_B = -32,
    MACHINE_FIXED_SIZE = 32,
};

static inline int32_t machine_slot_offset(uint32_t slot) { return -MACHINE_FIXED_SIZE - 8 * (int32_t)(slot + 1); }

/* Either kind of register: a Gpr, or FIRST_FPR + an Fpr. */
typedef uint8_t MachineRegister;
enum { FIRST_FPR = 32, MACHINE_REGISTER_COUNT = 64, NO_REGISTER = 0xFF };

/* What a trap saves, in the order of asm_push_registers(). */
#define TRAP_REGISTERS ((RegisterSet){GPRS_ALLOCATABLE, FPRS_ALLOCATABLE})

static inline uint64_t *saved_register(uint64_t *saved, MachineRegister reg) {
    uint64_t all = (uint64_t)FPRS_ALLOCATABLE << FIRST_FPR | GPRS_ALLOCATABLE;
    return saved + __builtin_popcountll(all & (((uint64_t)1 << reg) - 1));
}

/* Arguments beyond the parameters. Those that the function never reads are kept for a debugger. */
enum { MAX_NATIVE_EXTRAS = 16, UNREAD_NATIVE_EXTRAS = 4 };

static inline uint32_t frame_size(uint32_t register_count) { return sizeof(Frame) + register_count * sizeof(Value); }
static inline int32_t frame_register_offset(uint32_t index) { return (int32_t)frame_size(index); }

/* The registers of the frame of an array method that native code runs as a loop. It has no script. */
typedef enum {
    VISIT_CALLBACK = REG_FIRST_PARAMETER,
    VISIT_RECEIVER,
    VISIT_LENGTH,
    VISIT_INDEX,
    VISIT_TOTAL,   /* the array that it is making, or what reduce() has so far */
    VISIT_ELEMENT, /* at the index, once the callback has been called */
    VISIT_ANSWER,  /* from the callback; a hole until then */
    VISIT_REGISTER_COUNT,
} VisitRegister;
