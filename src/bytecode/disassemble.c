/* disassemble.c: compiled code as text, for people. */
#include "bytecode/compile.h"
#include "bytecode/format.h"

#include <string.h>

#define OPCODE_NAME(name, ...) #name,
static const char *const opcode_names[OP_COUNT] = {OPCODES(OPCODE_NAME)};

const char *opcode_name(Opcode op) { return opcode_names[op]; }

static void print_name(const Name *name, FILE *out) {
    for (uint32_t i = 0; i < name->chars.length; i++) {
        uint16_t unit = chars_at(name->chars, i);
        if (unit >= ' ' && unit <= '~')
            fputc(unit, out);
        else
            fprintf(out, "\\u%04x", unit);
    }
}

static void print_constant(const Code *code, uint32_t index, FILE *out) {
    if (index == NO_CONSTANT) {
        fputc('-', out);
        return;
    }
    const Constant *constant = &code->constants[index];
    if (constant->kind == CONSTANT_STRING || constant->kind == CONSTANT_BIGINT) {
        if (constant->kind == CONSTANT_STRING) fputc('"', out);
        print_name(constant->name, out);
        fputc(constant->kind == CONSTANT_STRING ? '"' : 'n', out);
        return;
    }
    fputc('(', out);
    for (uint32_t i = 0; i < constant->count; i++) {
        if (i) fputc(' ', out);
        print_constant(code, constant->parts[i], out);
    }
    fputc(')', out);
}

static uint32_t read_wide(const uint16_t **operand) {
    uint32_t value;
    memcpy(&value, *operand, sizeof value);
    *operand += 2;
    return value;
}

static void print_operand(const Code *code, uint32_t pc, OperandKind kind, const uint16_t **operand, FILE *out) {
    switch (kind) {
    case OPERAND_R: fprintf(out, "r%u", *(*operand)++); break;
    case OPERAND_U: fprintf(out, "%u", *(*operand)++); break;
    case OPERAND_I: fprintf(out, "%d", (int32_t)read_wide(operand)); break;
    case OPERAND_J: fprintf(out, "->%u", pc + read_wide(operand)); break;
    case OPERAND_K: print_constant(code, read_wide(operand), out); break;
    case OPERAND_C: {
        uint32_t cache = read_wide(operand);
        fprintf(out, "c%u:", cache);
        print_constant(code, code->cache_keys[cache], out);
        break;
    }
    case OPERAND_Q: {
        double number;
        memcpy(&number, *operand, sizeof number);
        *operand += UNITS_Q;
        fprintf(out, "%.17g", number);
        break;
    }
    default:
        fputc('[', out);
        for (uint32_t i = 0, count = *(*operand)++; i < count; i++) {
            if (i) fputc(' ', out);
            print_operand(code, pc, kind == OPERAND_L ? OPERAND_R : OPERAND_J, operand, out);
        }
        fputc(']', out);
    }
}

static void print_instruction(const Code *code, uint32_t pc, FILE *out) {
    const uint16_t *operand = code->bytecode + pc;
    Opcode opcode = *operand++;
    Position position = code_position_at(code, pc);
    const char *mark = position.pc != pc        ? " "
                       : position.is_step_start ? "S"
                       : position.is_breakpoint ? "B"
                       : position.is_entry      ? "e"
                                                : " ";
    fprintf(out, "%5u %s %s", pc, mark, opcode_names[opcode]);
    for (unsigned i = 0; i < MAX_OPERANDS && opcode_formats[opcode].operands[i] != OPERAND__; i++) {
        fputs(i ? ", " : " ", out);
        print_operand(code, pc, opcode_formats[opcode].operands[i], &operand, out);
    }
    fputc('\n', out);
}

void code_disassemble(const Code *code, FILE *out) {
    fprintf(out, "%u registers, %u parameters\n", code->register_count, code->parameter_count);
    for (uint32_t pc = 0; pc < code->length; pc += instruction_length(code->bytecode + pc))
        print_instruction(code, pc, out);
    for (uint32_t i = 0; i < code->handler_count; i++) {
        const Handler *handler = &code->handlers[i];
        fprintf(out, "handler %u..%u ->%u, r%u, depth %u\n", handler->start_pc, handler->end_pc, handler->target_pc,
                handler->reg, handler->env_depth);
    }
    for (uint32_t i = 0; i < code->scope_count; i++) {
        const Scope *scope = &code->scopes[i];
        fprintf(out, "scope %u, %u..%u:", i, scope->start_pc, scope->end_pc);
        for (uint32_t j = 0; j < scope->binding_count; j++) {
            fputc(' ', out);
            print_name(scope->bindings[j].name, out);
            fprintf(out, "=%s%u", scope->bindings[j].in_env ? "slot" : "r", scope->bindings[j].index);
        }
        fputc('\n', out);
    }
}
