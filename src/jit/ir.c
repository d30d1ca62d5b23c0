#include "jit/ir.h"

#include "vm/worker/interrupt.h"

#define IR_OP_FLAGS(name, flags, meaning) flags,
const uint8_t ir_op_flags[IR_OP_COUNT] = {IR_OPS(IR_OP_FLAGS)};

#define MAX_COMPILER_MEMORY (48 * MIB)

static _Noreturn void escape(Graph *graph, CompilerRefusal refusal) {
    graph->refusal = refusal;
    longjmp(graph->escape, 1);
}

void graph_give_up(Graph *graph, const char *why) { escape(graph, (CompilerRefusal){OBSTACLE_FUNCTION, why, 0}); }
void graph_run_short(Graph *graph, const char *why) { escape(graph, (CompilerRefusal){OBSTACLE_SHORTAGE, why, 0}); }

/* The worker allocates nothing while it compiles, so to fit in the room that it has is as good as a charge. Unlike a
 * charge, it neither collects nor ends the worker. */
static void check_room(Graph *graph, size_t more) {
    size_t memory = graph->arena.total_size + graph->other_arena->total_size + more;
    if (memory > MAX_COMPILER_MEMORY) graph_give_up(graph, "it is too large");
    if (!gc_has_room(&graph->cx->heap, memory))
        escape(graph, (CompilerRefusal){OBSTACLE_CAP, "the worker's cap leaves no room to compile it", memory});
}

void *graph_alloc(Graph *graph, size_t size) {
    bool needs_chunk = size >= (size_t)(graph->arena.end - graph->arena.next);
    if (needs_chunk) check_room(graph, size);
    void *block = arena_alloc(&graph->arena, size);
    if (!block) graph_run_short(graph, "there is no memory");
    return memset(block, 0, size);
}

void graph_poll(Graph *graph) {
    if (!context_share_carrier(graph->cx)) escape(graph, (CompilerRefusal){.obstacle = OBSTACLE_TURN});
}

bool block_dominates(const Block *a, const Block *b) {
    while (b->depth > a->depth) b = b->far_dominator->depth >= a->depth ? b->far_dominator : b->dominator;
    return a == b;
}

bool field_is_hidden(const Fresh *fresh, const Field *field, uint32_t serial) {
    for (const Field *newer = fresh->fields; newer != field; newer = newer->older)
        if (newer->offset == field->offset && newer->serial < serial) return true;
    return false;
}

static void visit_value(Graph *graph, Node *value, uint32_t serial, NodeVisitor *visitor) {
    if (!node_is_unmade(value)) {
        if (!node_has(value, IR_IS_REMADE)) visitor->visit(visitor, value);
        return;
    }
    Fresh *fresh = value->belongs_to;
    if (fresh->visited == graph->visit_clock) return;
    fresh->visited = graph->visit_clock;
    for (const Field *field = fresh->fields; field; field = field->older) {
        if (field->serial < serial && !field_is_hidden(fresh, field, serial))
            visit_value(graph, node_without_box(field->value), serial, visitor);
    }
}

void exit_visit_values(Graph *graph, const Exit *exit, NodeVisitor *visitor) {
    graph->visit_clock++;
    for (const State *state = exit->state; state; state = state->activation->caller) {
        for (uint32_t i = 0; i < state->count; i++)
            if (state->values[i]) visit_value(graph, state->values[i], exit->state->serial, visitor);
    }
}
