#include "jit/build/body.h"

#include "jit/operands.h"
#include "jit/settings.h"

enum { MAX_REGISTERS = 1024, MAX_HANDLERS = 256, MAX_SCOPE_WORK = 4 << 20, MAX_LIVENESS_ROUNDS = 32 };

#define EACH_PC(code, pc) for (uint32_t pc = 0; pc < (code)->length; pc += instruction_length((code)->bytecode + pc))

/* ---- Feedback ---- */

static uint32_t next_random(uint32_t *state) { return (*state = *state * 1664525u + 1013904223u) >> 8; }

/* For tests: some instructions get the feedback of another function's, which may be of any other opcode. */
static void scramble(Body *body, uint32_t record_count, uint32_t seed) {
    uint32_t state = seed + body->profile->id;
    Profile *other = profile_find(next_random(&state) % (body->profile->id + 1));
    if (!other) return;
    profile_lock(other);
    for (uint32_t i = 0; i < body->profile->note_count; i++) {
        if (next_random(&state) % 4 != 0) continue;
        Note foreign = other->notes[next_random(&state) % other->note_count], *note = &body->notes[i];
        note->flags = foreign.flags | NOTE_REACHED;
        note->element_types = foreign.element_types;
        memcpy(note->types, foreign.types, sizeof note->types);
    }
    for (uint32_t i = 0; i < record_count && other->records.count != 0; i++) {
        if (next_random(&state) % 4 == 0)
            body->records[i] = other->records.items[next_random(&state) % other->records.count];
    }
    profile_unlock(other);
    unit_release(other->function->unit);
}

void body_freeze(Graph *graph, Body *body) {
    Profile *profile = body->profile;
    body->function = profile->function;
    body->code = profile->code;
    body->notes = GRAPH_ARRAY(graph, Note, profile->note_count);
    /* Nothing may fail under the lock, and records may be added until it is held. */
    size_t room = 0;
    for (profile_lock(profile); profile->records.count > room; profile_lock(profile)) {
        room = profile->records.count + 8;
        profile_unlock(profile);
        body->records = GRAPH_ARRAY(graph, Record, room);
    }
    for (uint32_t i = 0; i < profile->note_count; i++) {
        Note *note = &profile->notes[i];
        if (note->flags & NOTE_SUSPECT) {
            note->flags &= ~NOTE_SUSPECT;
            note->caution += note->caution < CAUTION_GENERIC;
            note->revision++;
        }
        body->notes[i] = *note;
    }
    uint32_t record_count = (uint32_t)profile->records.count;
    if (record_count != 0) memcpy(body->records, profile->records.items, record_count * sizeof(Record));
    profile_unlock(profile);

    if (jit_settings()->scramble_seed) scramble(body, record_count, jit_settings()->scramble_seed);
    EACH_PC(body->code, pc) {
        const Note *note = &body->notes[body_index(body, pc)];
        if (note->flags & NOTE_REACHED) body->reached_length += instruction_length(body->code->bytecode + pc);
        body->most_hits = MAX(body->most_hits, note->hits);
    }
}

/* ---- Loops ---- */

/* Makes them nest: one that begins inside another also ends inside it. */
static void find_loops(Graph *graph, Body *body) {
    const Code *code = body->code;
    EACH_PC(code, pc) {
        const uint16_t *instruction = code->bytecode + pc;
        for (uint32_t i = 0; i < instruction_jump_count(instruction); i++) {
            int32_t distance = instruction_jump(instruction, i);
            if (distance > 0) continue;
            body->instructions[body_index(body, pc + distance)].loop_end = pc + instruction_length(instruction);
            body->has_loops = true;
        }
    }
    if (!body->has_loops) return;
    uint32_t **open_ends = GRAPH_ARRAY(graph, uint32_t *, body->profile->note_count), depth = 0;
    EACH_PC(code, pc) {
        uint32_t *end = &body->instructions[body_index(body, pc)].loop_end;
        if (*end == 0) continue;
        while (depth > 0 && *open_ends[depth - 1] <= pc) depth--;
        for (uint32_t i = depth; i > 0 && *open_ends[i - 1] < *end; i--) *open_ends[i - 1] = *end;
        open_ends[depth++] = end;
    }
}

bool body_find_assigned(const Body *body, uint32_t start, uint32_t end, uint64_t *set) {
    bool copies_env = false;
    for (uint32_t pc = start; pc < end; pc += instruction_length(body->code->bytecode + pc)) {
        const uint16_t *instruction = body->code->bytecode + pc;
        copies_env |= *instruction == OP_COPY_ENV;
        if (*instruction == OP_COERCE_THIS) continue; /* nothing has read it yet */
        Operands operands = instruction_operands(instruction);
        for (uint32_t i = 0; i < operands.write_count; i++) set_add(set, operands.writes[i]);
    }
    return copies_env;
}

/* ---- Liveness ---- */

static uint64_t *live_at(const Body *body, uint32_t pc) { return (uint64_t *)body_live(body, pc); }

static bool add_variables(Graph *graph, Body *body) {
    const Code *code = body->code;
    uint64_t *set = GRAPH_ARRAY(graph, uint64_t, body->words);
    size_t work = 0;
    for (uint32_t index = 0; index < code->scope_count; index++) {
        const Scope *scope = &code->scopes[index];
        uint32_t next_change = 0;
        for (uint32_t pc = scope->start_pc; pc < MIN(scope->end_pc, code->length);
             pc += instruction_length(code->bytecode + pc)) {
            if (pc >= next_change) {
                memset(set, 0, body->words * sizeof *set);
                next_change = UINT32_MAX;
                for (uint32_t i = 0; i < scope->binding_count; i++) {
                    const Binding *b = &scope->bindings[i];
                    if (!b->in_env && b->ready_pc > pc) next_change = MIN(next_change, b->ready_pc);
                    if (!b->in_env && b->ready_pc <= pc && b->index < code->register_count) set_add(set, b->index);
                }
                work += scope->binding_count;
            }
            for (uint32_t i = 0; i < body->words; i++) live_at(body, pc)[i] |= set[i];
            if ((work += body->words) > MAX_SCOPE_WORK) return false;
        }
    }
    EACH_PC(code, pc) {
        for (uint32_t i = 0; i < (uint32_t)REG_FIRST_PARAMETER + code->parameter_count; i++)
            set_add(live_at(body, pc), i);
    }
    return true;
}

static void add_operands(Body *body) {
    EACH_PC(body->code, pc) {
        Operands operands = instruction_operands(body->code->bytecode + pc);
        uint64_t *live = live_at(body, pc);
        InstructionFacts *facts = &body->instructions[body_index(body, pc)];
        facts->writes_variable = operands.write_count != 0 && set_has(live, operands.writes[0]);
        facts->handler = code_find_handler(body->code, pc);
        for (uint32_t i = 0; i < operands.read_count; i++) set_add(live, operands.reads[i]);
        for (uint32_t i = 0; i < operands.list_count; i++) set_add(live, operands.list[i]);
    }
}

/* Adds what is live at `to`, but for the first `count` of `written`. Returns whether that was news. */
static bool flow_back(const Body *body, uint64_t *live, uint32_t to, const uint16_t *written, uint32_t count) {
    bool has_changed = false;
    for (uint32_t i = 0; i < body->words; i++) {
        uint64_t added = body_live(body, to)[i] & ~live[i];
        for (uint32_t j = 0; j < count; j++)
            if (written[j] / 64 == i) added &= ~((uint64_t)1 << (written[j] % 64));
        live[i] |= added;
        has_changed |= added != 0;
    }
    return has_changed;
}

static bool flow_through(const Body *body, uint32_t pc) {
    const uint16_t *instruction = body->code->bytecode + pc;
    Operands operands = instruction_operands(instruction);
    uint64_t *live = live_at(body, pc);
    uint32_t next = pc + instruction_length(instruction), skipped = operands.skips_first_write;
    bool has_changed = false;
    if (opcode_falls_through(*instruction) && next < body->code->length)
        has_changed |= flow_back(body, live, next, operands.writes, operands.write_count);
    for (uint32_t i = 0; i < instruction_jump_count(instruction); i++)
        has_changed |= flow_back(body, live, pc + instruction_jump(instruction, i), operands.writes + skipped,
                                 operands.write_count - skipped);
    /* A timeout may run a `finally` that is not the innermost handler, but an inner one leads there too. */
    const Handler *handler = body->instructions[body_index(body, pc)].handler;
    return (handler && flow_back(body, live, handler->target_pc, &handler->reg, 1)) || has_changed;
}

static bool find_liveness(Graph *graph, Body *body) {
    uint32_t count = 0, *pcs = GRAPH_ARRAY(graph, uint32_t, body->profile->note_count);
    EACH_PC(body->code, pc) pcs[count++] = pc;
    for (unsigned round = 0; round < MAX_LIVENESS_ROUNDS; round++) {
        bool has_changed = false;
        for (uint32_t i = count; i-- > 0;) has_changed |= flow_through(body, pcs[i]);
        if (!has_changed || !body->has_loops) return true;
        graph_poll(graph);
    }
    return false;
}

bool body_analyse(Graph *graph, Body *body) {
    const Code *code = body->code;
    if (body->instructions) return body->assigned != NULL;
    body->instructions = GRAPH_ARRAY(graph, InstructionFacts, body->profile->note_count);
    if (code->register_count > MAX_REGISTERS || code->handler_count > MAX_HANDLERS) return false;
    body->words = (code->register_count + 63u) / 64;
    body->live = GRAPH_ARRAY(graph, uint64_t, (size_t)body->profile->note_count * body->words);
    find_loops(graph, body);
    if (!add_variables(graph, body)) return false;
    add_operands(body);
    if (!find_liveness(graph, body)) return false;
    body->assigned = GRAPH_ARRAY(graph, uint64_t, body->words);
    body_find_assigned(body, 0, code->length, body->assigned);
    return true;
}
