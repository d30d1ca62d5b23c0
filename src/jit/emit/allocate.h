/* allocate.h: from a finished graph to one in which every value has a place. */
#pragma once

#include "jit/ir.h"

/* Drops what nothing needs, numbers the nodes, and finds where each value is used. */
void find_lifetimes(Graph *graph);
void allocate_registers(Graph *graph);

typedef enum {
    NEED_NOTHING, /* it is only a dependency */
    NEED_ALIVE,   /* it must be somewhere */
    NEED_OPERAND, /* in a register, in memory or as an immediate */
    NEED_REGISTER,
} InputNeed;

InputNeed input_need(const Node *node, uint32_t index);
