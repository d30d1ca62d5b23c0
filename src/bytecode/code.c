/* code.c: reading the tables of compiled code. */
#include "bytecode/format.h"

#define OPCODE_FORMAT(name, a, b, c, d, e, meaning) \
    {{OPERAND_##a, OPERAND_##b, OPERAND_##c, OPERAND_##d, OPERAND_##e}, LENGTH_##name},
const OpcodeFormat opcode_formats[OP_COUNT] = {OPCODES(OPCODE_FORMAT)};

uint32_t instruction_length(const uint16_t *pc) {
    const OpcodeFormat *format = &opcode_formats[*pc];
    uint32_t length = format->length;
    for (unsigned i = 0; i < MAX_OPERANDS; i++) {
        if (format->operands[i] == OPERAND_L) return length + pc[length - 1];
        if (format->operands[i] == OPERAND_T) return length + pc[length - 1] * UNITS_J;
    }
    return length;
}

static bool has_name(const Binding *binding, const Name *name) {
    return binding->name->hash == name->hash && chars_equal(binding->name->chars, name->chars);
}

const Binding *scope_find(const Scope *scope, const Name *name) {
    if (!scope->lookup_size) {
        for (uint32_t i = 0; i < scope->binding_count; i++)
            if (has_name(&scope->bindings[i], name)) return &scope->bindings[i];
        return NULL;
    }
    /* Open addressing over indices plus one. */
    for (uint32_t probe = name->hash, entry; (entry = scope->lookup[probe & (scope->lookup_size - 1)]); probe++)
        if (has_name(&scope->bindings[entry - 1], name)) return &scope->bindings[entry - 1];
    return NULL;
}

PositionIterator code_positions(const Code *code) {
    return (PositionIterator){.next = code->positions, .end = code->positions + code->position_size};
}

static uint32_t read_varint(PositionIterator *iterator) {
    uint32_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint8_t byte = *iterator->next++;
        value |= (uint32_t)(byte & 0x7F) << shift;
        if (byte < 0x80) return value;
    }
}

bool position_iterator_next(PositionIterator *iterator) {
    if (iterator->next == iterator->end) return false;
    Position *position = &iterator->position;
    uint8_t flags = *iterator->next++;
    position->is_breakpoint = flags & POSITION_BREAKPOINT;
    position->is_step_start = flags & POSITION_STEP_START;
    position->is_entry = flags & POSITION_ENTRY;
    position->pc += read_varint(iterator);
    position->offset += zigzag_decode(read_varint(iterator));
    if (flags & POSITION_NEW_STEP) position->step_offset = position->offset + zigzag_decode(read_varint(iterator));
    position->subject_start = position->subject_end = 0;
    if (flags & POSITION_SUBJECT) {
        position->subject_start = position->offset + zigzag_decode(read_varint(iterator));
        position->subject_end = position->subject_start + read_varint(iterator);
    }
    position->has_second_stop = flags & POSITION_SECOND_STOP;
    if (position->has_second_stop) position->second_offset = position->offset + zigzag_decode(read_varint(iterator));
    return true;
}

Position code_position_at(const Code *code, uint32_t pc) {
    PositionIterator iterator = code_positions(code);
    uint32_t low = 0, high = code->checkpoint_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (code->checkpoints[middle].position.pc <= pc)
            low = middle + 1;
        else
            high = middle;
    }
    if (low > 0) {
        iterator.position = code->checkpoints[low - 1].position;
        iterator.next += code->checkpoints[low - 1].next_byte;
    }
    Position position = iterator.position;
    while (position_iterator_next(&iterator) && iterator.position.pc <= pc) position = iterator.position;
    return position;
}

uint32_t code_live_registers(const Code *code, uint32_t pc) {
    uint32_t low = 0, high = code->live_count;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        if (code->live_pcs[middle] <= pc)
            low = middle;
        else
            high = middle;
    }
    return code->live_counts[low];
}
