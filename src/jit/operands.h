/* operands.h: which registers an instruction reads and writes, and where control goes after it. */
#pragma once

#include "bytecode/format.h"

typedef struct Operands {
    uint16_t reads[6], writes[4];
    uint8_t read_count, write_count;
    bool skips_first_write; /* when it jumps */
    uint16_t list_count;    /* it reads these too */
    const uint16_t *list;
} Operands;

/* CREATE_ARGUMENTS also reads the callee and the parameters, which are not listed. */
Operands instruction_operands(const uint16_t *pc);
bool operands_read(const Operands *operands, uint32_t reg);

bool opcode_falls_through(Opcode op);
/* How many jumps it has, and the distance of each. */
uint32_t instruction_jump_count(const uint16_t *pc);
int32_t instruction_jump(const uint16_t *pc, uint32_t index);
