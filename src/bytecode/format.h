/* format.h: the encodings that the compiler writes and the rest of this layer reads. */
#pragma once

#include "bytecode/code.h"

typedef enum __attribute__((packed)) {
    OPERAND__,
    OPERAND_R,
    OPERAND_U,
    OPERAND_I,
    OPERAND_Q,
    OPERAND_K,
    OPERAND_C,
    OPERAND_J,
    OPERAND_L,
    OPERAND_T,
} OperandKind;

enum { MAX_OPERANDS = 5 };

typedef struct OpcodeFormat {
    OperandKind operands[MAX_OPERANDS];
    uint8_t length; /* less the items of a list */
} OpcodeFormat;

extern const OpcodeFormat opcode_formats[OP_COUNT];

/* A position is a byte of these flags and then varints: the change in pc, the signed change in offset, and, as the
 * flags say, the step offset and the subject's start (both signed, from the offset) the subject's length, and the
 * second stop (signed, from the offset). */
enum {
    POSITION_BREAKPOINT = 1 << 0,
    POSITION_STEP_START = 1 << 1,
    POSITION_ENTRY = 1 << 2,
    POSITION_NEW_STEP = 1 << 3,
    POSITION_SUBJECT = 1 << 4,
    POSITION_SECOND_STOP = 1 << 5,
};

enum { POSITIONS_PER_CHECKPOINT = 64 };

/* A decoded position, so that a search need not start from the beginning. */
typedef struct PositionCheckpoint {
    Position position;
    uint32_t next_byte;
} PositionCheckpoint;

static inline uint32_t zigzag_encode(uint32_t difference) { return difference << 1 ^ (0u - (difference >> 31)); }
static inline uint32_t zigzag_decode(uint32_t value) { return value >> 1 ^ (0u - (value & 1)); }
