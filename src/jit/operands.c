#include "jit/operands.h"

#include "vm/exec/call.h"

enum { ITERATOR_REGISTERS = 3 };

static bool only_reads(Opcode op) {
    if (op >= OP_JUMP && op <= OP_SWITCH_INT) return true;
    switch (op) {
        /* clang-format off */
    case OP_PUSH_WITH: case OP_SET_ENV: case OP_CHECK_INITIALIZED: case OP_CHECK_THIS_UNBOUND: case OP_SET_GLOBAL:
    case OP_INIT_GLOBAL: case OP_INIT_DECLARED: case OP_SET_HOISTED: case OP_SET_FOUND: case OP_BIND_FOUND_THIS:
    case OP_SET_NAMED: case OP_SET_KEYED: case OP_SET_SUPER: case OP_DEFINE_NAMED: case OP_DEFINE_KEYED:
    case OP_DEFINE_METHOD: case OP_SET_PROTO: case OP_COPY_PROPERTIES: case OP_CHECK_DESTRUCTURABLE:
    case OP_ARRAY_APPEND: case OP_ARRAY_SPREAD: case OP_SET_HOME: case OP_SET_NAME: case OP_SET_INITIALIZER:
    case OP_INIT_FIELDS: case OP_PRIVATE_METHOD: case OP_DEFINE_PRIVATE: case OP_SET_PRIVATE: case OP_RETURN:
    case OP_RETURN_DERIVED: case OP_THROW: case OP_RETHROW: case OP_CHECK_ITER_RESULT: case OP_ADD_DISPOSABLE:
    case OP_DISPOSE_ERROR: case OP_DISPOSE_END: return true;
        /* clang-format on */
    default: return false;
    }
}

static uint32_t operand_units(OperandKind kind) {
    static const uint8_t units[] = {[OPERAND_R] = UNITS_R, [OPERAND_U] = UNITS_U, [OPERAND_I] = UNITS_I,
                                    [OPERAND_Q] = UNITS_Q, [OPERAND_K] = UNITS_K, [OPERAND_C] = UNITS_C,
                                    [OPERAND_J] = UNITS_J, [OPERAND_L] = UNITS_L, [OPERAND_T] = UNITS_T};
    return units[kind];
}

static void add_read(Operands *operands, uint32_t reg) { operands->reads[operands->read_count++] = (uint16_t)reg; }
static void add_write(Operands *operands, uint32_t reg) { operands->writes[operands->write_count++] = (uint16_t)reg; }

static void add_iterator(Operands *operands, uint32_t first) {
    for (uint32_t i = 0; i < ITERATOR_REGISTERS; i++) {
        add_read(operands, first + i);
        add_write(operands, first + i);
    }
}

Operands instruction_operands(const uint16_t *pc) {
    Operands operands = {0};
    Opcode op = *pc;
    switch (op) {
    case OP_COERCE_THIS: return (Operands){{REG_THIS}, {REG_THIS}, .read_count = 1, .write_count = 1};
    case OP_ITER_OPEN: return (Operands){{pc[2]}, {pc[1], pc[1] + 1, pc[1] + 2}, .read_count = 1, .write_count = 3};
    case OP_POST_INC:
    case OP_POST_DEC: return (Operands){{pc[2]}, {pc[1], pc[2]}, .read_count = 1, .write_count = 2};
    case OP_NEW_CLASS: return (Operands){{pc[5]}, {pc[1], pc[2]}, .read_count = 1, .write_count = 2};
    case OP_YIELD_DELEGATED: return (Operands){{pc[3]}, {pc[1], pc[2]}, .read_count = 1, .write_count = 2};
    case OP_ITER_STEP:
        add_write(&operands, pc[1]);
        add_iterator(&operands, pc[2]);
        operands.skips_first_write = true;
        return operands;
    case OP_ITER_SKIP:
    case OP_ITER_CLOSE:
    case OP_ITER_ABORT: add_iterator(&operands, pc[1]); return operands;
    default: break;
    }
    operands.skips_first_write = op == OP_FOR_IN_NEXT || op == OP_DISPOSE_STEP;
    const OperandKind *kinds = opcode_formats[op].operands;
    for (uint32_t i = 0, at = 1; i < MAX_OPERANDS && kinds[i] != OPERAND__; at += operand_units(kinds[i++])) {
        if (kinds[i] == OPERAND_R) (i == 0 && !only_reads(op) ? add_write : add_read)(&operands, pc[at]);
        if (kinds[i] != OPERAND_L) continue;
        operands.list_count = pc[at];
        operands.list = pc + at + 1;
    }
    return operands;
}

bool operands_read(const Operands *operands, uint32_t reg) {
    for (uint32_t i = 0; i < operands->read_count; i++)
        if (operands->reads[i] == reg) return true;
    for (uint32_t i = 0; i < operands->list_count; i++)
        if (operands->list[i] == reg) return true;
    return false;
}

bool opcode_falls_through(Opcode op) {
    return op != OP_JUMP && op != OP_RETURN && op != OP_RETURN_UNDEFINED && op != OP_RETURN_DERIVED && op != OP_THROW &&
           op != OP_RETHROW && op != OP_THROW_ERROR;
}

uint32_t instruction_jump_count(const uint16_t *pc) {
    Opcode op = *pc;
    if (op == OP_SWITCH_INT) return pc[LENGTH_SWITCH_INT - 1];
    return (op >= OP_JUMP && op < OP_SWITCH_INT) || op == OP_ITER_STEP || op == OP_FOR_IN_NEXT ||
           op == OP_DISPOSE_STEP || op == OP_YIELD;
}

/* A J operand is always the last. */
int32_t instruction_jump(const uint16_t *pc, uint32_t index) {
    uint32_t length = opcode_formats[*pc].length;
    return (int32_t)operand_32(*pc == OP_SWITCH_INT ? pc + length + (size_t)index * UNITS_J : pc + length - UNITS_J);
}
