/* registers.h: the registers of the processor that this build is for, and their roles in its C calling convention.
 * A register's value is its number in the instruction set. */
#pragma once

#include "base/common.h"

#if defined(__x86_64__)

/* clang-format off */
typedef enum __attribute__((packed)) {
    RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15,
    GPR_COUNT, GPR_NONE = 0xFF
} Gpr;
typedef enum __attribute__((packed)) { XMM0, XMM15 = 15, FPR_COUNT, FPR_NONE = 0xFF } Fpr;
/* clang-format on */

#define GPR_STACK RSP
#define GPR_FRAME RBP
#define GPR_RESULT RAX
#define GPR_SECOND_RESULT RDX /* of a function that returns two words */
#define GPR_SCRATCH R11
#define FPR_RESULT XMM0
#define FPR_SCRATCH XMM15
#define GPRS_CALLER_SAVED 0x07C7u /* rax, rcx, rdx, rsi, rdi, r8 to r10 */
#define GPRS_CALLEE_SAVED 0xF008u /* rbx, r12 to r15 */
#define FPRS_CALLER_SAVED 0x7FFFu
#define FPRS_CALLEE_SAVED 0u
enum { GPR_ARGUMENT_COUNT = 6 };

static inline Gpr gpr_argument(unsigned index) {
    ASSERT(index < GPR_ARGUMENT_COUNT);
    return (const Gpr[]){RDI, RSI, RDX, RCX, R8, R9}[index];
}

#elif defined(__aarch64__)

/* x18 belongs to the platform. An instruction reads number 31 as either the stack pointer or zero. */
typedef enum __attribute__((packed)) { X0, X1, X16 = 16, X17, X29 = 29, X30, XSP, GPR_COUNT, GPR_NONE = 0xFF } Gpr;
typedef enum __attribute__((packed)) { D0, D31 = 31, FPR_COUNT, FPR_NONE = 0xFF } Fpr;

#define GPR_STACK XSP
#define GPR_FRAME X29
#define GPR_RESULT X0
#define GPR_SECOND_RESULT X1
#define GPR_SCRATCH X16 /* and x17 */
#define FPR_RESULT D0
#define FPR_SCRATCH D31
#define GPRS_CALLER_SAVED 0x0000FFFFu /* x0 to x15 */
#define GPRS_CALLEE_SAVED 0x1FF80000u /* x19 to x28 */
#define FPRS_CALLER_SAVED 0x7FFF00FFu
#define FPRS_CALLEE_SAVED 0x0000FF00u
enum { GPR_ARGUMENT_COUNT = 8 };

static inline Gpr gpr_argument(unsigned index) {
    ASSERT(index < GPR_ARGUMENT_COUNT);
    return (Gpr)index;
}

#else
#error "Mayfly runs on x86-64 and aarch64"
#endif

/* These leave out the stack and frame pointers, and the scratch registers, which any operation may overwrite. */
#define GPRS_ALLOCATABLE (GPRS_CALLER_SAVED | GPRS_CALLEE_SAVED)
#define FPRS_ALLOCATABLE (FPRS_CALLER_SAVED | FPRS_CALLEE_SAVED)
enum { FPR_ARGUMENT_COUNT = 8 };

static inline Fpr fpr_argument(unsigned index) {
    ASSERT(index < FPR_ARGUMENT_COUNT);
    return (Fpr)index;
}

/* Bit N stands for register N. */
typedef struct RegisterSet {
    uint32_t gprs, fprs;
} RegisterSet;

#define REGISTER_BIT(reg) ((uint32_t)1 << (reg))

/* The lowest register but `index` of a set, such as gpr_in(GPRS_CALLEE_SAVED, 0). */
static inline Gpr gpr_in(uint32_t set, unsigned index) {
    while (index--) set &= set - 1;
    ASSERT(set != 0);
    return (Gpr)__builtin_ctz(set);
}

static inline unsigned register_set_count(RegisterSet set) {
    return (unsigned)(__builtin_popcount(set.gprs) + __builtin_popcount(set.fprs));
}
