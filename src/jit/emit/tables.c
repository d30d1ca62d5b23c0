/* tables.c: writing down what the code's guards stand for, and where its values are at each site. */
#include "jit/emit/generator.h"

#include "vm/hooks/native_hooks.h"

#define ADD(g, table, ...)                                                           \
    (VEC_PUSH(&(g)->code->table, __VA_ARGS__) ? (uint32_t)(g)->code->table.count - 1 \
                                              : (graph_run_short((g)->graph, "there is no memory"), 0))

/* ---- Guards ---- */

static void add_fact(Generator *g, const Fact *fact) {
    LinkFact record = {.kind = fact->kind,
                       .slot = fact->slot,
                       .detail = fact->detail,
                       .base = fact->base ? fact->base->number + 1 : 0,
                       .static_key = fact->key.fixed};
    if (fact->kind == FACT_CALLEE) record.serial = fact->serial;
    if (fact->key.name) {
        Chars text = fact->key.name->chars;
        size_t size = align_up(chars_byte_size(text), 2);
        if (!VEC_RESERVE(&g->code->text, size + 2)) graph_run_short(g->graph, "there is no memory");
        memcpy(g->code->text.items + g->code->text.count, text.latin1, chars_byte_size(text));
        record.text = (uint32_t)g->code->text.count;
        record.length = text.length;
        record.is_wide = text.is_wide;
        record.hash = fact->key.name->hash;
        g->code->text.count += MAX(size, 2);
    }
    ADD(g, facts, record);
}

void gen_lay_out_links(Generator *g) {
    enum { MAX_WORDS = 30000 };
    uint32_t words = 0, details = 0;
    for (const Block *block = g->graph->first_block; block; block = block->next) {
        for (const Node *node = block->first; node; node = node->next) {
            Guard *guard = node->op == IR_GUARD ? node->guard : NULL;
            if (!guard || guard->record != 0) continue;
            LinkGuard record = {guard->kind,
                                guard->ways,
                                (uint16_t)words,
                                (uint16_t)details,
                                guard->detail_count,
                                guard->fact_count,
                                (uint32_t)g->code->facts.count,
                                guard->argument};
            guard->record = 1 + ADD(g, guards, record);
            for (const Fact *fact = guard->first; fact; fact = fact->next) add_fact(g, fact);
            words += guard->ways;
            details += guard->ways * guard->detail_count;
            if (words + details > MAX_WORDS) graph_give_up(g->graph, "its link table is too large");
        }
    }
    for (size_t i = 0; i < g->code->guards.count; i++) g->code->guards.items[i].detail += words;
    g->code->guard_words = (uint16_t)words;
    g->code->word_count = (uint16_t)(words + details);
    ADD(g, values, (ValueRecord){.place = PLACE_CONSTANT, .rep = REP_TAGGED, .bits = VALUE_UNDEFINED.bits});
}

const LinkGuard *gen_link_guard(const Generator *g, const Guard *guard) {
    return &g->code->guards.items[guard->record - 1];
}

/* ---- Values ---- */

/* One that no exit can see may have been dropped. */
static ValueId field_value_id(Generator *g, const Field *field) {
    Node *value = node_without_box(field->value);
    return value->is_live || node_has(value, IR_IS_REMADE) || node_is_unmade(value) ? gen_value_id(g, value) : 0;
}

static void add_fields(Generator *g, const Node *cell) {
    for (const Field *field = cell->fresh->fields; field; field = field->older) field_value_id(g, field);
    uint32_t first = (uint32_t)g->code->fields.count;
    for (const Field *field = cell->fresh->fields; field; field = field->older)
        ADD(g, fields, (FieldRecord){field->offset, field_value_id(g, field), field->serial, field->width != W64});
    g->code->values.items[cell->id].first_field = first;
    g->code->values.items[cell->id].field_count = (uint32_t)g->code->fields.count - first;
}

ValueId gen_value_id(Generator *g, Node *value) {
    if (value->id != 0) return value->id;
    ValueRecord record = {.rep = value->rep, .offset = (int32_t)value->constant, .bits = (uint64_t)value->constant};
    bool is_unmade_cell = node_is_unmade(value) && value->fresh;
    if (is_unmade_cell) {
        record.place = PLACE_CELL;
        record.number = g->unmade_count++;
        record.offset = value->fresh->size;
    } else if (node_is_unmade(value)) {
        record.place = PLACE_INTERIOR;
        record.owner = gen_value_id(g, value->inputs[0]);
        if (value->id != 0) return value->id; /* its cell holds it */
    } else if (value->op == IR_ARGUMENTS) {
        record.place = PLACE_ARGUMENTS;
        record.offset = value->variant;
    } else if (value->op == IR_HOME) {
        record.place = value->variant == PINNED_LINKS ? PLACE_SCRIPT : PLACE_HOME;
    } else if (node_is_constant(value)) {
        record.place = PLACE_CONSTANT;
    } else if (value->needs_slot) {
        record.place = PLACE_SLOT;
        record.offset = machine_slot_offset(value->slot);
    }
    value->id = (ValueId)ADD(g, values, record);
    if (is_unmade_cell) add_fields(g, value);
    return value->id;
}

/* ---- Sites ---- */

static uint32_t frame_record(Generator *g, State *state) {
    if (state->record != 0) return state->record - 1;
    const Activation *activation = state->activation;
    uint32_t count = state->count - 1;
    FrameRecord record = {.caller = activation->caller ? frame_record(g, activation->caller) : NO_FRAME,
                          .offset = activation->offset,
                          .size = activation->size,
                          .pc = state->pc,
                          .delivery = activation->delivery,
                          .argument_count = (uint16_t)activation->argument_count,
                          .is_visit = !activation->body,
                          .env = state->values[count] ? gen_value_id(g, state->values[count]) : 0};
    while (count > 0 && !state->values[count - 1]) count--;
    record.register_count = (uint16_t)count;
    record.first_register = (uint32_t)g->code->ids.count;
    for (uint32_t i = 0; i < count; i++) {
        ValueId id = state->values[i] ? gen_value_id(g, state->values[i]) : 0;
        ADD(g, ids, id);
    }
    state->record = 1 + ADD(g, frames, record);
    return state->record - 1;
}

Site *gen_site(Generator *g, const Node *node, SiteKind kind, uint32_t *index) {
    enum { MAX_TABLE_ITEMS = 2 << 20 };
    const Exit *exit = node->exit;
    Site site = {.kind = kind,
                 .reason = exit->reason,
                 .result = node->reg,
                 .frame = frame_record(g, exit->state),
                 .serial = exit->state->serial,
                 .blame = exit->blame,
                 .first_held = (uint32_t)g->code->held.count};
    for (uint32_t i = 0; i < node->held_count; i++) {
        const Placement *held = &node->held[i];
        if (held->value->needs_slot || node_has(held->value, IR_IS_REMADE)) continue;
        Held record = {gen_value_id(g, held->value), held->reg};
        ADD(g, held, record);
        site.held_count++;
    }
    if (g->code->ids.count > MAX_TABLE_ITEMS) graph_give_up(g->graph, "its tables are too large");
    *index = ADD(g, sites, site);
    return &g->code->sites.items[*index];
}
