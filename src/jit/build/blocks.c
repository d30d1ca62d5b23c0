/* blocks.c: making blocks, and joining paths that go forward. */
#include "jit/build/builder.h"

/* The far dominators form a skew-binary list, so any ancestor is a logarithmic number of steps away. */
Block *block_new(Builder *b, Block *dominator) {
    Block *block = GRAPH_NEW(b->graph, Block);
    block->far_dominator = block;
    if (!dominator) return block;
    Block *far = dominator->far_dominator;
    block->dominator = dominator;
    block->depth = dominator->depth + 1;
    bool is_even = dominator->depth - far->depth == far->depth - far->far_dominator->depth;
    block->far_dominator = is_even ? far->far_dominator : dominator;
    return block;
}

void path_reopen(Builder *b, Path path) {
    Block *block = b->block = path.block;
    if (!block) return;
    b->memory = path.memory;
    if (block->index != 0) return;
    Graph *graph = b->graph;
    block->index = graph->last_block ? graph->last_block->index + 1 : 1;
    block->loop = b->loop ? &b->loop->loop : NULL;
    *(graph->last_block ? &graph->last_block->next : &graph->first_block) = block;
    graph->last_block = block;
}

static void set_predecessors(Builder *b, Block *block, uint32_t count) {
    block->predecessors = GRAPH_ARRAY(b->graph, Block *, count);
}

void block_jump(Builder *b, Block *target) {
    Block *block = b->block;
    block->end = ir_new(b, &(Node){.op = IR_JUMP}, NULL, 0);
    block->end->block = block;
    block->successors = GRAPH_ARRAY(b->graph, Block *, block->successor_count = 1);
    block->successors[0] = target;
    target->predecessors[target->predecessor_count++] = block;
    b->block = NULL;
}

void path_enter(Builder *b, Path path) {
    Block *left = path.block;
    bool is_behind =
        left && left->index != 0 && (left != b->graph->last_block || left->loop != (b->loop ? &b->loop->loop : NULL));
    if (is_behind) {
        path.block = block_new(b, left);
        path.block->is_cold = left->is_cold;
        set_predecessors(b, path.block, 1);
        b->block = left;
        block_jump(b, path.block);
    }
    bool is_new = path.block && path.block->index == 0;
    path_reopen(b, path);
    if (is_new) ir_rely_on(b, b->block);
}

Path path_leave(Builder *b) {
    Path path = {b->block, b->memory};
    b->block = NULL;
    return path;
}

void block_end(Builder *b, Node *end, Path *successors, uint32_t count) {
    Block *block = b->block;
    for (uint32_t i = 0; i < count; i++) successors[i] = (Path){NULL, b->memory};
    if (!block) return;
    block->end = end;
    end->block = block;
    block->successors = GRAPH_ARRAY(b->graph, Block *, block->successor_count = count);
    for (uint32_t i = 0; i < count; i++) {
        Block *successor = successors[i].block = block->successors[i] = block_new(b, block);
        successor->is_cold = block->is_cold;
        set_predecessors(b, successor, 1);
        successor->predecessors[successor->predecessor_count++] = block;
    }
    b->block = NULL;
}

/* ---- Phis ---- */

Node *phi_new(Builder *b, Block *block, Rep rep, TypeSet type, uint32_t input_count) {
    Node *phi = ir_new(b, &(Node){.op = IR_PHI, .rep = rep, .type = type}, NULL, 0);
    phi->inputs = GRAPH_ARRAY(b->graph, Node *, input_count);
    phi->block = block;
    phi->next = block->phis;
    return block->phis = phi;
}

Rep build_natural_rep(Builder *b, Node *value) {
    value = node_without_box(value);
    if (value->rep != REP_TAGGED) return value->rep;
    if (build_known_int(b, value)) return REP_INT32;
    return node_is_constant(value) && value->type == TYPE_DOUBLE ? REP_DOUBLE : REP_TAGGED;
}

Node *build_as(Builder *b, Node *value, Rep rep) {
    if (value->op == IR_ARGUMENTS) {
        build_escape_arguments(b);
        value = ir_value(b, VALUE_UNDEFINED);
    }
    ir_escape(value);
    if (rep == REP_INT32) return build_int(b, value);
    if (rep == REP_DOUBLE) return build_double(b, value, TYPE_NUMBER);
    return rep == REP_TAGGED ? build_tagged(b, value) : value;
}

/* ---- Joins ---- */

void join_add(Builder *b, Join *join, Path path, Node *const *values) {
    if (!path.block) return;
    Edge *edge = graph_alloc(b->graph, sizeof *edge + join->width * sizeof(Node *));
    edge->path = path;
    if (join->width != 0) memcpy(edge->values, values, join->width * sizeof(Node *));
    *(join->last ? &join->last->next : &join->first) = edge;
    join->last = edge;
    join->count++;
}

static Node *edge_value(Builder *b, const Edge *edge, uint32_t index) {
    return edge->values[index] ? edge->values[index] : ir_value(b, VALUE_UNDEFINED);
}

static Node *join_values(Builder *b, const Join *join, Block *block, uint32_t index) {
    bool differ = false;
    for (const Edge *edge = join->first; edge; edge = edge->next)
        differ |= edge->values[index] != join->first->values[index];
    if (!differ) return join->first->values[index];

    Rep rep = REP_NONE;
    for (const Edge *edge = join->first; edge; edge = edge->next) {
        path_reopen(b, edge->path);
        Rep natural = build_natural_rep(b, edge_value(b, edge, index));
        bool are_numbers = (rep == REP_INT32 || rep == REP_DOUBLE) && (natural == REP_INT32 || natural == REP_DOUBLE);
        rep = rep == REP_NONE || rep == natural ? natural : are_numbers ? REP_DOUBLE : REP_TAGGED;
    }
    Node *phi = phi_new(b, block, rep, TYPE_NONE, join->count);
    for (const Edge *edge = join->first; edge; edge = edge->next) {
        path_reopen(b, edge->path);
        Node *input = phi->inputs[phi->input_count++] = build_as(b, edge_value(b, edge, index), rep);
        phi->type |= ir_type(b, input);
    }
    return phi;
}

static Block *common_dominator(const Join *join) {
    Block *common = join->first->path.block;
    for (const Edge *edge = join->first; edge; edge = edge->next)
        while (!block_dominates(common, edge->path.block)) common = common->dominator;
    return common;
}

static Memory join_memory(Builder *b, const Join *join) {
    Memory memory = join->first->path.memory;
    uint32_t version = ++b->version_count;
    for (const Edge *edge = join->first->next; edge; edge = edge->next) {
        for (uint32_t i = 0; i < MEMORY_CLASS_COUNT; i++)
            if (edge->path.memory.versions[i] != memory.versions[i]) memory.versions[i] = version;
    }
    return memory;
}

void join_finish(Builder *b, Join *join, Node **values) {
    ASSERT(!b->block);
    if (join->count == 0) return;
    Block *dominator = common_dominator(join);
    if (b->loop && !block_dominates(b->loop->loop.header, dominator)) graph_give_up(b->graph, "a loop has two ways in");
    if (join->count == 1) {
        path_enter(b, join->first->path);
        if (join->width != 0) memcpy(values, join->first->values, join->width * sizeof(Node *));
    } else {
        Block *block = block_new(b, dominator);
        set_predecessors(b, block, join->count);
        block->is_cold = true;
        for (const Edge *edge = join->first; edge; edge = edge->next) {
            path_reopen(b, edge->path);
            block->is_cold &= edge->path.block->is_cold;
        }
        for (uint32_t i = 0; i < join->width; i++) values[i] = join_values(b, join, block, i);
        for (const Edge *edge = join->first; edge; edge = edge->next) {
            b->block = edge->path.block;
            block_jump(b, block);
        }
        path_enter(b, (Path){block, join_memory(b, join)});
    }
    *join = (Join){.width = join->width};
}
