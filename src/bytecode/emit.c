/* emit.c: appends instructions, with their labels, positions, liveness, constants and caches. */
#include "bytecode/compiler.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

void compiler_fail_too_large(Compiler *c, const char *message) {
    CompileError *error = &c->session->error;
    snprintf(error->message, sizeof error->message, "%s", message);
    error->start = error->end = c->position.offset;
    session_abort(c->session, COMPILE_TOO_LARGE);
}

/* Positions */

static void write_varint(Compiler *c, uint32_t value) {
    for (; value >= 0x80; value >>= 7) STACK_PUSH(c->session, &c->positions, (uint8_t)(value | 0x80));
    STACK_PUSH(c->session, &c->positions, (uint8_t)value);
}

static void write_position(Compiler *c) {
    Position *position = &c->position;
    const Position *last = &c->written_position;
    bool has_new_step = position->step_offset != last->step_offset, has_subject = position->subject_end != 0;
    if (c->position_count && !position->is_entry && !has_new_step && position->offset == last->offset &&
        position->subject_start == last->subject_start && position->subject_end == last->subject_end)
        return;
    position->pc = current_pc(c);
    write_varint(c, (position->is_breakpoint ? POSITION_BREAKPOINT : 0) |
                        (position->is_step_start ? POSITION_STEP_START : 0) |
                        (position->is_entry ? POSITION_ENTRY : 0) | (has_new_step ? POSITION_NEW_STEP : 0) |
                        (has_subject ? POSITION_SUBJECT : 0) | (position->has_second_stop ? POSITION_SECOND_STOP : 0));
    write_varint(c, position->pc - last->pc);
    write_varint(c, zigzag_encode(position->offset - last->offset));
    if (has_new_step) write_varint(c, zigzag_encode(position->step_offset - position->offset));
    if (has_subject) {
        write_varint(c, zigzag_encode(position->subject_start - position->offset));
        write_varint(c, position->subject_end - position->subject_start);
    }
    if (position->has_second_stop) write_varint(c, zigzag_encode(position->second_offset - position->offset));
    if (++c->position_count % POSITIONS_PER_CHECKPOINT == 0)
        STACK_PUSH(c->session, &c->checkpoints, (PositionCheckpoint){*position, c->positions.count});
    c->written_position = *position;
    position->is_entry = position->is_breakpoint = position->is_step_start = position->has_second_stop = false;
}

void position_set(Compiler *c, uint32_t offset) {
    c->position.offset = offset;
    c->position.subject_start = c->position.subject_end = 0;
}

void position_set_subject(Compiler *c, uint32_t offset, const Node *subject) {
    position_set(c, offset);
    if (!subject || subject->end <= subject->start) return;
    c->position.subject_start = subject->start;
    c->position.subject_end = subject->end;
}

static void flush_mark(Compiler *c) {
    if (c->position.is_entry) EMIT_BARE(c, NOP);
}

void position_mark(Compiler *c, uint32_t offset, Mark mark) {
    flush_mark(c);
    position_set(c, offset);
    c->position.step_offset = offset;
    c->position.is_entry = mark >= MARK_ENTRY;
    c->position.is_breakpoint = mark >= MARK_BREAKPOINT;
    c->position.is_step_start = mark == MARK_STEP;
    if (mark >= MARK_BREAKPOINT) c->last_breakpoint = offset;
}

void position_mark_if_free(Compiler *c, uint32_t offset) {
    bool is_repeat = offset == c->last_breakpoint;
    if (!c->position.is_entry) {
        position_mark(c, offset, is_repeat ? MARK_NONE : MARK_BREAKPOINT);
    } else if (!is_repeat) {
        c->position.has_second_stop = true;
        c->position.second_offset = offset;
    }
}

static const Node *first_evaluated_part(const Node *node) {
    switch (node->kind) {
    case NODE_ASSIGN: return node_is_pattern(node->left) ? node->right : node->left;
    case NODE_BINARY:
    case NODE_LOGICAL:
    case NODE_MEMBER:
    case NODE_INDEX:
    case NODE_PRIVATE_MEMBER: return node->left;
    case NODE_CALL: return node->call.callee;
    case NODE_CHAIN: return node->operand;
    case NODE_CONDITIONAL: return node->branch.test;
    case NODE_SEQUENCE: return node->list.first;
    default: return NULL;
    }
}

void position_mark_expression(Compiler *c, const Node *node) {
    for (const Node *part; (part = first_evaluated_part(node));) node = part;
    position_mark(c, node->start, MARK_STEP);
}

/* Instructions */

static void append_wide(Compiler *c, uint32_t value) {
    memcpy(c->bytecode.items + c->bytecode.count, &value, sizeof value);
    c->bytecode.count += 2;
}

static void append_label(Compiler *c, uint32_t instruction_pc, Label label) {
    c->labels.items[label].is_used = true;
    STACK_PUSH(c->session, &c->fixups, (Fixup){current_pc(c), instruction_pc, label});
    append_wide(c, 0);
}

void emit(Compiler *c, Opcode opcode, const uint32_t *operands) {
    const OpcodeFormat *format = &opcode_formats[opcode];
    uint32_t pc = current_pc(c);
    session_poll(c->session);
    write_position(c);
    if (!pc || c->live_counts.items[c->live_counts.count - 1] != c->next_register) {
        STACK_PUSH(c->session, &c->live_pcs, pc);
        STACK_PUSH(c->session, &c->live_counts, (uint16_t)c->next_register);
    }
    STACK_RESERVE(c->session, &c->bytecode, format->length);
    c->bytecode.items[c->bytecode.count++] = opcode;
    for (unsigned i = 0; i < MAX_OPERANDS && format->operands[i] != OPERAND__; i++) {
        switch (format->operands[i]) {
        case OPERAND_J: append_label(c, pc, operands[i]); break;
        case OPERAND_Q:
            append_wide(c, operands[i]);
            append_wide(c, operands[i + 1]);
            break;
        case OPERAND_I:
        case OPERAND_K:
        case OPERAND_C: append_wide(c, operands[i]); break;
        default:
            ASSERT(format->operands[i] != OPERAND_R || operands[i] < c->next_register);
            if (operands[i] > UINT16_MAX) compiler_fail_too_large(c, "Scopes are nested too deeply");
            c->bytecode.items[c->bytecode.count++] = (uint16_t)operands[i];
        }
    }
    if (opcode == OP_JUMP || opcode == OP_THROW || opcode == OP_RETHROW || opcode == OP_RETURN ||
        opcode == OP_RETURN_UNDEFINED || opcode == OP_RETURN_DERIVED)
        c->is_reachable = false;
}

void emit_registers(Compiler *c, const Reg *registers, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        ASSERT(registers[i] < c->next_register);
        STACK_PUSH(c->session, &c->bytecode, (uint16_t)registers[i]);
    }
}

void emit_jump_table(Compiler *c, uint32_t instruction_pc, const Label *labels, uint32_t count) {
    STACK_RESERVE(c->session, &c->bytecode, count * UNITS_J);
    for (uint32_t i = 0; i < count; i++) append_label(c, instruction_pc, labels[i]);
}

void emit_move(Compiler *c, Reg to, Reg from) {
    if (to != from && to != NO_REG) EMIT(c, MOVE, to, from);
}

static bool number_is_int32(double number) {
    return number >= INT32_MIN && number <= INT32_MAX && (int32_t)number == number && !(number == 0 && signbit(number));
}

bool node_is_int32(const Node *node, int32_t *value) {
    if (node->kind != NODE_NUMBER || !number_is_int32(node->number)) return false;
    *value = (int32_t)node->number;
    return true;
}

void emit_number(Compiler *c, Reg dst, double number) {
    uint32_t halves[2];
    memcpy(halves, &number, sizeof number);
    if (number_is_int32(number))
        EMIT(c, LOAD_INT, dst, (uint32_t)(int32_t)number);
    else if (isnan(number))
        EMIT(c, LOAD_NAN, dst);
    else
        EMIT(c, LOAD_DOUBLE, dst, halves[0], halves[1]);
}

void emit_string(Compiler *c, Reg dst, Word *word) { EMIT(c, LOAD_CONST, dst, constant_string(c, word)); }

void emit_jump(Compiler *c, Label label) {
    if (c->is_reachable || c->position.is_entry) EMIT(c, JUMP, label);
}

void emit_strictness(Compiler *c) {
    if (c->is_strict && !c->target->is_strict) EMIT_BARE(c, ENTER_STRICT);
}

/* Labels and registers */

Label label_new(Compiler *c) {
    STACK_PUSH(c->session, &c->labels, (LabelDraft){0});
    return c->labels.count - 1;
}

void label_bind(Compiler *c, Label label) {
    if (c->labels.items[label].is_used) {
        flush_mark(c);
        c->is_reachable = true;
    }
    c->labels.items[label].pc = current_pc(c);
}

Label label_here(Compiler *c) {
    Label label = label_new(c);
    c->labels.items[label].is_used = true;
    label_bind(c, label);
    return label;
}

Reg register_new(Compiler *c) {
    if (c->next_register >= UINT16_MAX)
        compiler_fail_too_large(c, "Too many variables and temporaries in one function");
    c->register_count = MAX(c->register_count, c->next_register + 1);
    return c->next_register++;
}

/* Constants and caches */

WordUse *word_use(Session *session, Word *word) {
    if (!word->use) word->use = TREE_NEW(session, WordUse);
    return word->use;
}

uint32_t name_index(Compiler *c, Word *word) {
    WordUse *use = word_use(c->session, word);
    if (!use->name) {
        STACK_PUSH(c->session, &c->names, word);
        use->name = c->names.count;
    }
    return use->name - 1;
}

static uint32_t constant_add(Compiler *c, ConstantDraft constant) {
    STACK_PUSH(c->session, &c->constants, constant);
    return c->constants.count - 1;
}

uint32_t constant_string(Compiler *c, Word *word) {
    WordUse *use = word_use(c->session, word);
    if (!use->constant) use->constant = constant_add(c, (ConstantDraft){CONSTANT_STRING, 0, name_index(c, word)}) + 1;
    return use->constant - 1;
}

uint32_t constant_bigint(Compiler *c, Word *digits) {
    return constant_add(c, (ConstantDraft){CONSTANT_BIGINT, 0, name_index(c, digits)});
}

uint32_t constant_compound(Compiler *c, ConstantKind kind, Word *const *words, uint32_t count) {
    uint32_t first = c->parts.count;
    for (uint32_t i = 0; i < count; i++)
        STACK_PUSH(c->session, &c->parts, words[i] ? constant_string(c, words[i]) : NO_CONSTANT);
    return constant_add(c, (ConstantDraft){kind, count, first});
}

uint32_t cache_new(Compiler *c, uint32_t key) {
    STACK_PUSH(c->session, &c->cache_keys, key);
    return c->cache_keys.count - 1;
}

uint32_t cache_named(Compiler *c, const char *key) {
    return cache_new(c, constant_string(c, word_from_ascii(c->session, key)));
}

uint32_t cache_shared(Compiler *c, Opcode opcode, Word *key, const Node *object) {
    enum { MAX_SEARCH = 8 };
    uint32_t constant = constant_string(c, key);
    if (object && object->kind != NODE_IDENTIFIER) return cache_new(c, constant);
    const void *base = !object ? NULL : object->name.variable ? (const void *)object->name.variable : object->name.word;
    SharedCache *cache = key->use->caches;
    for (unsigned i = 0; cache && i < MAX_SEARCH; i++, cache = cache->next)
        if (cache->base == base && cache->opcode == opcode) return cache->index;
    cache = TREE_NEW(c->session, SharedCache);
    *cache = (SharedCache){key->use->caches, base, cache_new(c, constant), opcode};
    key->use->caches = cache;
    return cache->index;
}

bool word_is_array_index(const Word *word) {
    Chars text = word->text;
    if (text.length == 0 || text.length > 10 || (text.length > 1 && chars_at(text, 0) == '0')) return false;
    uint64_t value = 0;
    for (uint32_t i = 0; i < text.length; i++) {
        if (!is_ascii_digit(chars_at(text, i))) return false;
        value = value * 10 + (chars_at(text, i) - '0');
    }
    return value < UINT32_MAX;
}
