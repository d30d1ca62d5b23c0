/* lifetimes.c: which nodes are needed, and for how long. A value lives from its node to its last use in the order of
 * the blocks, and to the end of any loop that uses it without making it. */
#include "jit/emit/allocate.h"

InputNeed input_need(const Node *node, uint32_t index) {
    const Node *input = node->inputs[index];
    if (input->rep == REP_NONE) return NEED_NOTHING;
    bool is_operand = input->rep != REP_DOUBLE && (input->op != IR_HOME || input->is_in_memory);
    switch (node->op) {
    case IR_CALL_LEAF:
    case IR_CALL_HELPER:
    case IR_RETURN: return NEED_OPERAND;
    case IR_CALL: return node->variant == CALL_ANYTHING ? NEED_REGISTER : NEED_OPERAND;
    case IR_ENSURE:
        if (index >= 2) return NEED_ALIVE;
        break;
    case IR_ANSWER:
    case IR_CHECK:
    case IR_BRANCH: is_operand &= node->variant == ASK_INTEGERS; break;
    default: break;
    }
    return index == 1 && is_operand && node_has(node, IR_TAKES_OPERAND) ? NEED_OPERAND : NEED_REGISTER;
}

/* ---- What is needed ---- */

typedef struct Marking {
    NodeVisitor visitor;
    Node **stack;
    uint32_t count;
} Marking;

static void mark_live(NodeVisitor *visitor, Node *node) {
    Marking *marking = (Marking *)visitor;
    if (node->is_live) return;
    node->is_live = true;
    marking->stack[marking->count++] = node;
}

static Node *without_dead(Node *first) {
    for (Node **link = &first; *link;) {
        if ((*link)->is_live)
            link = &(*link)->next;
        else
            *link = (*link)->next;
    }
    return first;
}

static void remove_dead(Graph *graph) {
    Marking marking = {{mark_live}, GRAPH_ARRAY(graph, Node *, graph->node_count), 0};
    for (Block *block = graph->first_block; block; block = block->next) {
        for (Node *node = block->first; node; node = node->next)
            if (node_has(node, IR_IS_NEEDED) && !node_is_unmade(node)) mark_live(&marking.visitor, node);
        mark_live(&marking.visitor, block->end);
        while (marking.count > 0) {
            Node *node = marking.stack[--marking.count];
            for (uint32_t i = 0; i < node->input_count; i++) mark_live(&marking.visitor, node->inputs[i]);
            if (node->owner) mark_live(&marking.visitor, node->owner);
            if (node->exit) exit_visit_values(graph, node->exit, &marking.visitor);
        }
        graph_poll(graph);
    }
    for (Block *block = graph->first_block; block; block = block->next) {
        block->phis = without_dead(block->phis);
        block->first = without_dead(block->first);
    }
}

/* ---- For how long ---- */

static void number_nodes(Graph *graph) {
    uint32_t position = 0;
    for (Block *block = graph->first_block; block; block = block->next) {
        block->start = ++position;
        if (block_is_loop_header(block)) block->loop->start = position;
        for (Node *phi = block->phis; phi; phi = phi->next) phi->position = position;
        for (Node *node = block->first; node; node = node->next) {
            node->position = ++position;
            for (Loop *loop = block->loop; loop && node_has(node, IR_CLOBBERS) && !block->is_cold; loop = loop->outer)
                loop->has_calls = true;
        }
        block->end->position = ++position;
        for (Loop *loop = block->loop; loop && loop->last == block; loop = loop->outer) loop->end = position;
    }
}

typedef struct Using {
    NodeVisitor visitor;
    Graph *graph;
    const Block *block;
    uint32_t position;
} Using;

static void keep_alive(NodeVisitor *visitor, Node *value) {
    const Using *using = (Using *)visitor;
    uint32_t end = using->position;
    for (const Loop *loop = using->block->loop; loop && value->position < loop->start; loop = loop->outer)
        end = loop->end;
    value->last_use = MAX(value->last_use, end);
}

static void add_use(Graph *graph, Node *value, uint32_t position) {
    if (value->newest_use && value->newest_use->position == position) return;
    Use *use = GRAPH_NEW(graph, Use);
    use->position = position;
    *(value->newest_use ? &value->newest_use->next : &value->uses) = use;
    value->newest_use = use;
}

static void note_used_in(Graph *graph, Loop *loop, Node *value) {
    if (!loop || value->position >= loop->start || value->noted_by == loop) return;
    value->noted_by = loop;
    NodeList *entry = GRAPH_NEW(graph, NodeList);
    *entry = (NodeList){loop->used, value};
    loop->used = entry;
}

static void want_in_register(const Using *using, Node *value) {
    if (value->op == IR_PINNED || using->block->is_cold) return;
    add_use(using->graph, value, using->position);
    note_used_in(using->graph, using->block->loop, value);
}

static void use_inputs(Using *using, Node *node) {
    using->position = node->position;
    for (uint32_t i = 0; i < node->input_count; i++) {
        Node *input = node->inputs[i];
        InputNeed need = input_need(node, i);
        if (need != NEED_NOTHING) keep_alive(&using->visitor, input);
        if (need == NEED_REGISTER || (need == NEED_OPERAND && !node_is_constant(input))) want_in_register(using, input);
    }
    if (node->owner) keep_alive(&using->visitor, node->owner);
    if (node->exit) exit_visit_values(using->graph, node->exit, &using->visitor);
}

static void use_phi_inputs(Using *using, const Block *block) {
    if (block->end->op != IR_JUMP) return;
    const Block *successor = block->successors[0];
    uint32_t index = 0;
    while (successor->phis && successor->predecessors[index] != block) index++;
    for (Node *phi = successor->phis; phi; phi = phi->next) {
        Node *input = phi->inputs[index];
        keep_alive(&using->visitor, input);
        if (node_has(input, IR_IS_REMADE) || input == phi) continue;
        if (!input->feeds || successor->start <= block->start) input->feeds = phi;
        if (phi->uses) add_use(using->graph, input, using->position);
    }
}

/* What a loop wants, it wants again in its next turn. */
static void come_round(Graph *graph, const Loop *loop) {
    for (const NodeList *entry = loop->used; entry; entry = entry->next) {
        add_use(graph, entry->node, loop->end);
        note_used_in(graph, loop->outer, entry->node);
    }
}

void find_lifetimes(Graph *graph) {
    remove_dead(graph);
    number_nodes(graph);
    for (Block *block = graph->first_block; block; block = block->next) {
        Using using = {{keep_alive}, graph, block, 0};
        for (Node *node = block->first; node; node = node->next) use_inputs(&using, node);
        use_inputs(&using, block->end);
        use_phi_inputs(&using, block);
        for (const Loop *loop = block->loop; loop && loop->last == block; loop = loop->outer) come_round(graph, loop);
        graph_poll(graph);
    }
}
