/* memory.c: loads, stores and allocations. A load finds what was stored, and a cell that only this code can reach is
 * followed field by field, so that it need not be made at all. */
#include "jit/build/builder.h"

void memory_change(Builder *b, MemoryClass memory) {
    if (memory < MEMORY_CLASS_COUNT) b->memory.versions[memory] = ++b->version_count;
}

void memory_change_all(Builder *b) {
    uint32_t version = ++b->version_count;
    for (uint32_t i = 0; i < MEMORY_CLASS_COUNT; i++) b->memory.versions[i] = version;
}

static uint32_t version_of(const Builder *b, MemoryClass memory) {
    return memory == MEMORY_FIXED ? 0 : memory == MEMORY_VOLATILE ? VERSION_VOLATILE : b->memory.versions[memory];
}

static Place simplified(Place place) {
    enum { SMALL_INDEX = 4096 }; /* a larger offset would put a script's bytes in the code */
    if (place.index && node_is_constant(place.index) && (uint64_t)place.index->constant < SMALL_INDEX) {
        place.offset += node_int(place.index) << place.shift;
        place.index = NULL;
    }
    if (!place.index) place.shift = 0;
    if (place.base->op == IR_INTERIOR) {
        place.offset += (int32_t)place.base->constant;
        place.base = place.base->inputs[0];
    }
    if (place.owner == place.base) place.owner = NULL;
    return place;
}

static Node form_of(const Builder *b, IrOp op, Place place, Rep rep) {
    return (Node){.op = op,
                  .rep = rep,
                  .variant = place.kind,
                  .width = place.width,
                  .shift = place.shift,
                  .memory = version_of(b, place.memory),
                  .constant = place.offset,
                  .owner = place.owner};
}

static Rep rep_of(Place place) {
    return place.kind == ACCESS_FLOATING ? REP_DOUBLE : place.width == W64 ? REP_TAGGED : REP_INT32;
}

/* ---- Loads ---- */

/* What a cell that the graph has made is known to hold, or NULL. */
static Node *fresh_value(Builder *b, Place place) {
    const Node *cell = place.base;
    const Fresh *fresh = cell->fresh;
    if (!fresh || place.index || place.offset < 0 || place.offset >= fresh->size) return NULL;
    bool may_come_round = b->loop && cell->block->index < b->loop->loop.header->index;
    if (place.memory != MEMORY_FIXED && (fresh->has_escaped || may_come_round)) return NULL;
    for (const Field *field = fresh->fields; field; field = field->older)
        if (field->offset == place.offset) return field->width == place.width ? field->value : NULL;
    if (place.offset >= (int32_t)sizeof(Cell)) return ir_bits(b, rep_of(place), 0);
    if (place.width == W64) return NULL;
    uint64_t header = (uint64_t)cell->constant >> (8 * place.offset);
    return ir_int(b, (int32_t)(header & (((uint64_t)1 << (8 << place.width)) - 1)));
}

Node *build_load_value(Builder *b, Place place, TypeSet type) {
    place = simplified(place);
    Node *known = fresh_value(b, place);
    if (known) return known;
    Node form = form_of(b, IR_LOAD, place, rep_of(place));
    form.type = type;
    return ir_add(b, &form, (Node *[]){place.base, place.index}, place.index ? 2 : 1);
}

Node *build_load(Builder *b, Place place) { return build_load_value(b, place, TYPE_INTERNAL); }

void build_assume(Builder *b, Place place, Node *value) {
    place = simplified(place);
    Node form = form_of(b, IR_LOAD, place, rep_of(place));
    ir_remember(b, &form, (Node *[]){place.base, place.index}, place.index ? 2 : 1, value);
}

Question ask_memory(Builder *b, Place place, Condition condition, Node *value) {
    place = simplified(place);
    if (place.index || place.owner || place.base->fresh || (place.width < W32 && !node_is_constant(value)))
        return ask_integers(b, condition, build_load(b, place), value);
    Node form = {.variant = ASK_INTEGERS,
                 .condition = condition,
                 .width = place.width,
                 .is_in_memory = true,
                 .memory = version_of(b, place.memory),
                 .constant = place.offset};
    return (Question){form, place.base, value, MAYBE_FAILED};
}

/* ---- Stores ---- */

/* A store is followed only if every later use of the cell comes after it. */
static Fresh *private_cell(const Builder *b, Place place) {
    Fresh *fresh = place.base->fresh;
    bool is_private = fresh && !fresh->has_escaped && !place.index && place.base->block == b->block;
    return is_private && place.offset >= 0 && place.offset < fresh->size ? fresh : NULL;
}

void build_store(Builder *b, Place place, Node *value) {
    if (!b->block) return;
    place = simplified(place);
    Node form = form_of(b, IR_STORE, place, REP_NONE);
    Fresh *fresh = form.belongs_to = private_cell(b, place);
    Node *store = ir_add(b, &form, (Node *[]){place.base, value, place.index}, place.index ? 3 : 2);
    if (fresh) {
        Field *field = GRAPH_NEW(b->graph, Field);
        *field = (Field){fresh->fields, value, store->serial, (uint16_t)place.offset, place.width};
        fresh->fields = field;
    } else {
        memory_change(b, place.memory);
    }
    build_assume(b, place, value);
}

void build_store_value(Builder *b, Place place, Node *cell, Node *value) {
    bool may_be_cell = (ir_type(b, value) & TYPE_CELL) && !node_is_constant(value);
    value = build_tagged(b, value);
    build_store(b, place, value);
    bool is_young = cell->fresh && cell->serial >= b->last_trap && cell->block == b->block;
    if (!may_be_cell || is_young) return;
    Fresh *fresh = cell->fresh && !cell->fresh->has_escaped ? cell->fresh : NULL;
    ir_add(b, &(Node){.op = IR_BARRIER, .known = {TYPE_NONE, ir_type(b, value)}, .belongs_to = fresh},
           INPUTS(cell, value));
}

/* ---- Allocation ---- */

Node *build_allocate(Builder *b, Cell header, size_t size, TypeSet type) {
    ASSERT(size <= GC_SMALL_LIMIT);
    Fresh *fresh = GRAPH_NEW(b->graph, Fresh);
    fresh->size = (uint16_t)align_up(size, CELL_ALIGNMENT);
    Node form = {.op = IR_ALLOCATE, .rep = REP_TAGGED, .type = type, .fresh = fresh, .belongs_to = fresh};
    memcpy(&form.constant, &header, sizeof header);
    return fresh->node = ir_add(b, &form, NULL, 0);
}

Node *build_interior(Builder *b, Node *cell, int32_t offset) {
    Node form = {
        .op = IR_INTERIOR, .rep = REP_WORD, .constant = offset, .type = TYPE_INTERNAL, .belongs_to = cell->fresh};
    return ir_add(b, &form, INPUTS(cell));
}
