/* allocate.c: gives out registers in one pass through the blocks.
 *
 * When none is free, the value whose next use is farthest away loses its own. A value that ever loses its register is
 * stored in its slot as soon as it is made, so that losing it takes no code, and no path needs to know whether it has
 * been stored. A block that has several predecessors starts as one of them ends, and the others make moves to match. */
#include "jit/emit/allocate.h"

enum { MAX_SLOTS = 2048, SPARE_IN_LOOP = 3 };

typedef uint64_t Mask;

#define GPR_MASK ((Mask)(GPRS_ALLOCATABLE & ~GPRS_PINNED))
#define FPR_MASK ((Mask)FPRS_ALLOCATABLE << FIRST_FPR)
#define EACH_REGISTER(reg, mask) \
    for (Mask rest_ = (mask), reg; rest_ != 0 && ((reg) = (Mask)__builtin_ctzll(rest_), true); rest_ &= rest_ - 1)

typedef struct Allocator {
    Graph *graph;
    Holdings held;
    Mask used;    /* the registers that hold something */
    Mask blocked; /* those that this node needs */
    uint32_t position;
} Allocator;

static Mask bit_of(Mask reg) { return (Mask)1 << reg; }
static Mask mask_for(const Node *value) { return value->rep == REP_DOUBLE ? FPR_MASK : GPR_MASK; }

static MachineRegister register_of(const Allocator *a, const Node *value) {
    if (value->op == IR_PINNED) return value->variant;
    return value->current < MACHINE_REGISTER_COUNT && a->held.values[value->current] == value ? value->current
                                                                                              : NO_REGISTER;
}

static void hold(Allocator *a, Mask reg, Node *value) {
    a->held.values[reg] = value;
    a->used |= bit_of(reg);
    value->current = (MachineRegister)reg;
}

static void release(Allocator *a, Mask reg) {
    a->held.values[reg] = NULL;
    a->used &= ~bit_of(reg);
}

static void spill(Node *value) { value->needs_slot = !node_has(value, IR_IS_REMADE); }

static void evict(Allocator *a, Mask reg) {
    spill(a->held.values[reg]);
    release(a, reg);
}

/* Frees the registers of the values that are not used from `position` on. */
static void release_dead(Allocator *a, uint32_t position) {
    EACH_REGISTER(reg, a->used)
    if (a->held.values[reg]->last_use < position) release(a, reg);
}

static uint32_t next_use(Node *value, uint32_t position) {
    while (value->uses && value->uses->position < position) value->uses = value->uses->next;
    return value->uses ? value->uses->position : UINT32_MAX;
}

static MachineRegister take_register(Allocator *a, Mask mask, MachineRegister preferred) {
    Mask free = mask & ~a->used & ~a->blocked;
    if (preferred != NO_REGISTER && (free & bit_of(preferred))) return preferred;
    if (free) return (MachineRegister)__builtin_ctzll(free);
    MachineRegister victim = NO_REGISTER;
    uint64_t farthest = 0;
    EACH_REGISTER(reg, mask & ~a->blocked) {
        Node *value = a->held.values[reg];
        uint64_t distance = (uint64_t)next_use(value, a->position) - a->position + 1;
        if (value->needs_slot || node_has(value, IR_IS_REMADE)) distance *= 2; /* it costs no store */
        if (distance <= farthest) continue;
        farthest = distance;
        victim = (MachineRegister)reg;
    }
    evict(a, victim);
    return victim;
}

/* ---- Nodes ---- */

static void count_temporaries(const Node *node, unsigned *integers, bool *has_float) {
    *integers = 0;
    *has_float = node->op == IR_UNBOX_INT || node->op == IR_UNBOX_TRUNCATED;
    switch (node->op) {
    case IR_ANSWER:
    case IR_CHECK:
    case IR_BRANCH:
        *integers = node->variant >= ASK_TYPE && node->wanted != TYPE_OBJECT && node->wanted != TYPE_HOLE;
        break;
    case IR_ALLOCATE:
    case IR_LOOK_UP: *integers = 2; break;
    case IR_GUARD: *integers = node->guard->kind == GUARD_SHAPE; break;
    case IR_BARRIER:
    case IR_UNBOX_NUMBER:
    case IR_DOUBLE_TO_INT:
    case IR_SWITCH: *integers = 1; break;
    default: break;
    }
}

static void load_inputs(Allocator *a, Node *node) {
    node->locations = GRAPH_ARRAY(a->graph, MachineRegister, node->input_count);
    for (uint32_t i = 0; i < node->input_count; i++) {
        MachineRegister reg = register_of(a, node->inputs[i]);
        if (reg != NO_REGISTER && input_need(node, i) >= NEED_OPERAND) a->blocked |= bit_of(reg);
    }
    for (uint32_t i = 0; i < node->input_count; i++) {
        Node *input = node->inputs[i];
        InputNeed need = input_need(node, i);
        MachineRegister reg = register_of(a, input);
        if (reg == NO_REGISTER && need == NEED_REGISTER) {
            reg = take_register(a, mask_for(input), NO_REGISTER);
            hold(a, reg, input);
            a->blocked |= bit_of(reg);
            if (!node->reloads) node->reloads = GRAPH_ARRAY(a->graph, Placement, node->input_count);
            node->reloads[node->reload_count++] = (Placement){input, reg};
        }
        node->locations[i] = need >= NEED_OPERAND ? reg : NO_REGISTER;
    }
}

static void take_temporaries(Allocator *a, Node *node, unsigned integers, bool has_float) {
    for (unsigned i = 0; i < integers; i++)
        a->blocked |= bit_of(node->temporaries[i] = take_register(a, GPR_MASK, NO_REGISTER));
    if (has_float) a->blocked |= bit_of(node->float_temporary = take_register(a, FPR_MASK, NO_REGISTER));
}

static void record_held(Allocator *a, Node *node) {
    node->held = GRAPH_ARRAY(a->graph, Placement, __builtin_popcountll(a->used));
    EACH_REGISTER(reg, a->used) node->held[node->held_count++] = (Placement){a->held.values[reg], (MachineRegister)reg};
}

/* That of the phi which it goes into, or of one after that. */
static MachineRegister preferred_register(const Node *value) {
    enum { MAX_HOPS = 4 };
    const Node *phi = value->feeds;
    for (unsigned hops = 0; phi && hops < MAX_HOPS; phi = phi->feeds, hops++)
        if (phi->has_preference) return phi->preferred;
    return NO_REGISTER;
}

static void give_register(Allocator *a, Node *value, MachineRegister reg) {
    hold(a, value->reg = reg, value);
    value->preferred = reg;
    value->has_preference = true;
    if (!value->feeds || value->feeds->has_preference) return;
    value->feeds->preferred = reg;
    value->feeds->has_preference = true;
}

static MachineRegister dying_first_input(const Node *node) {
    bool dies =
        node->input_count != 0 && node->inputs[0]->last_use == node->position && node->inputs[0]->op != IR_PINNED;
    return dies && mask_for(node->inputs[0]) == mask_for(node) ? node->locations[0] : NO_REGISTER;
}

static void spill_visited(UNUSED NodeVisitor *visitor, Node *value) { spill(value); }

static void allocate_call(Allocator *a, Node *node) {
    exit_visit_values(a->graph, node->exit, &(NodeVisitor){spill_visited});
    release_dead(a, node->position + 1);
    EACH_REGISTER(reg, a->used) evict(a, reg);
    give_register(a, node, GPR_RESULT);
}

static void allocate_node(Allocator *a, Node *node) {
    a->position = node->position;
    a->blocked = 0;
    node->reg = NO_REGISTER;
    release_dead(a, node->position);
    load_inputs(a, node);
    if (node_has(node, IR_CLOBBERS)) {
        allocate_call(a, node);
        return;
    }
    unsigned integers;
    bool has_float;
    count_temporaries(node, &integers, &has_float);
    take_temporaries(a, node, integers, has_float);
    MachineRegister reg = NO_REGISTER, reused = dying_first_input(node), preferred = preferred_register(node);
    if (node->rep != REP_NONE && !node->exit && integers == 0) {
        EACH_REGISTER(input, a->blocked & a->used)
        if (a->held.values[input]->last_use == node->position) release(a, input);
        a->blocked &= a->used;
        bool is_free = preferred != NO_REGISTER && !(a->used & bit_of(preferred));
        reg = take_register(a, mask_for(node), is_free ? preferred : reused);
    } else if (node->rep != REP_NONE) {
        bool is_free = preferred != NO_REGISTER && !((a->used | a->blocked) & bit_of(preferred));
        bool may_reuse = node_has(node, IR_OVERWRITES) && reused != NO_REGISTER && !is_free;
        reg = may_reuse ? reused : take_register(a, mask_for(node), preferred);
    }
    if (node->exit || node->op == IR_CALL_LEAF) record_held(a, node);
    if (reg != NO_REGISTER) give_register(a, node, reg);
}

/* ---- Edges ---- */

static Holdings *copy_holdings(Allocator *a) { return memcpy(GRAPH_NEW(a->graph, Holdings), &a->held, sizeof a->held); }

static void adopt(Allocator *a, const Holdings *holdings) {
    EACH_REGISTER(reg, a->used) release(a, reg);
    EACH_REGISTER(reg, GPR_MASK | FPR_MASK)
    if (holdings->values[reg]) hold(a, reg, holdings->values[reg]);
}

static Location location_in(const Holdings *holdings, Node *value) {
    EACH_REGISTER(reg, mask_for(value))
    if (holdings->values[reg] == value) return (Location){(MachineRegister)reg, value};
    spill(value);
    return (Location){NO_REGISTER, value};
}

static bool is_phi_of(const Node *value, const Block *block) { return value->op == IR_PHI && value->block == block; }

/* Makes the end of a predecessor match the start of `block`. */
static void connect(Allocator *a, Block *block, uint32_t index) {
    Block *from = block->predecessors[index];
    uint32_t most = MACHINE_REGISTER_COUNT;
    for (const Node *phi = block->phis; phi; phi = phi->next) most++;
    Move *moves = from->moves = GRAPH_ARRAY(a->graph, Move, most);
    for (Node *phi = block->phis; phi; phi = phi->next)
        moves[from->move_count++] = (Move){{phi->reg, phi}, location_in(from->at_end, phi->inputs[index])};
    EACH_REGISTER(reg, GPR_MASK | FPR_MASK) {
        Node *wanted = block->at_start->values[reg], *held = from->at_end->values[reg];
        if (wanted && wanted != held && !is_phi_of(wanted, block))
            moves[from->move_count++] = (Move){{(MachineRegister)reg, wanted}, location_in(from->at_end, wanted)};
        bool goes_on = held && held->last_use >= block->start && held->position < block->start;
        if (goes_on && held != wanted && block_dominates(held->block, block)) location_in(block->at_start, held);
    }
}

static uint32_t best_predecessor(const Block *block) {
    uint32_t best = 0, most = 0;
    for (uint32_t i = 0; i < block->predecessor_count; i++) {
        const Block *from = block->predecessors[i];
        uint32_t score = from->is_cold ? 1 : 2 * MACHINE_REGISTER_COUNT;
        EACH_REGISTER(reg, GPR_MASK | FPR_MASK) {
            const Node *value = from->at_end->values[reg];
            score += value && value->last_use >= block->start && value->uses;
        }
        if (score < most) continue;
        best = i;
        most = score;
    }
    return best;
}

/* A phi that only exits read is better off in a slot. */
static bool wants_register(const Node *phi) {
    enum { MAX_HOPS = 4 };
    for (unsigned hops = 0; phi && hops < MAX_HOPS; phi = phi->feeds, hops++)
        if (phi->newest_use) return true;
    return false;
}

static void place_phis(Allocator *a, Block *block, uint32_t index, bool may_evict) {
    const Holdings *before = block->predecessors[index]->at_end;
    for (Node *phi = block->phis; phi; phi = phi->next) {
        phi->reg = NO_REGISTER;
        Node *input = phi->inputs[index];
        bool is_there = input->current < MACHINE_REGISTER_COUNT && before->values[input->current] == input;
        if (!wants_register(phi) || !is_there || (a->used & bit_of(input->current))) continue;
        give_register(a, phi, input->current);
        a->blocked |= bit_of(phi->reg);
    }
    for (Node *phi = block->phis; phi; phi = phi->next) {
        Mask room = mask_for(phi) & ~(may_evict ? a->blocked : a->used);
        if (phi->reg != NO_REGISTER) continue;
        if (!wants_register(phi) || __builtin_popcountll(room) <= (may_evict ? SPARE_IN_LOOP : 0)) {
            spill(phi);
            continue;
        }
        give_register(a, phi, take_register(a, mask_for(phi), preferred_register(phi)));
        a->blocked |= bit_of(phi->reg);
    }
}

static void enter_join(Allocator *a, Block *block) {
    uint32_t index = best_predecessor(block);
    adopt(a, block->predecessors[index]->at_end);
    release_dead(a, block->start);
    EACH_REGISTER(reg, a->used)
    if (!block_dominates(a->held.values[reg]->block, block)) release(a, reg);
    place_phis(a, block, index, false);
    block->at_start = copy_holdings(a);
    for (uint32_t i = 0; i < block->predecessor_count; i++) connect(a, block, i);
}

/* Whatever is in a register here is put back there at the end of each turn, so it had better be wanted. */
static void enter_loop(Allocator *a, Block *block) {
    const Loop *loop = block->loop;
    adopt(a, block->predecessors[0]->at_end);
    release_dead(a, block->start);
    EACH_REGISTER(reg, a->used)
    if (loop->has_calls || next_use(a->held.values[reg], block->start) > loop->end) evict(a, reg);
    place_phis(a, block, 0, true);
    for (const NodeList *entry = loop->used; entry && !loop->has_calls; entry = entry->next) {
        Node *value = entry->node;
        Mask free = mask_for(value) & ~a->used;
        if (register_of(a, value) == NO_REGISTER && __builtin_popcountll(free) > SPARE_IN_LOOP)
            hold(a, 63 - (Mask)__builtin_clzll(free), value);
    }
    for (Mask mask = GPR_MASK;
         __builtin_popcountll(mask & ~a->used) < SPARE_IN_LOOP && (mask & a->used & ~a->blocked);) {
        Mask blocked = a->blocked;
        a->blocked |= ~a->used;
        take_register(a, mask, NO_REGISTER);
        a->blocked = blocked;
    }
    block->at_start = copy_holdings(a);
    connect(a, block, 0);
}

static void allocate_block(Allocator *a, Block *block) {
    a->position = block->start;
    a->blocked = 0;
    if (block_is_loop_header(block))
        enter_loop(a, block);
    else if (block->predecessor_count > 1)
        enter_join(a, block);
    else if (block->predecessor_count == 1)
        adopt(a, block->predecessors[0]->at_end);
    for (Node *node = block->first; node; node = node->next) allocate_node(a, node);
    allocate_node(a, block->end);
    if (block->successor_count == 0) return;
    block->at_end = copy_holdings(a);
    Block *successor = block->successors[0];
    for (uint32_t i = 1; successor->start <= block->start && i < successor->predecessor_count; i++)
        if (successor->predecessors[i] == block) connect(a, successor, i);
}

/* ---- Slots ---- */

static void assign_slot(Graph *graph, uint32_t *busy_until, Node *value) {
    if (!value->needs_slot) return;
    uint32_t slot = 0;
    while (slot < graph->slot_count && busy_until[slot] >= value->position) slot++;
    if (slot == MAX_SLOTS) graph_give_up(graph, "it has too many values at once");
    graph->slot_count = MAX(graph->slot_count, slot + 1);
    busy_until[value->slot = slot] = MAX(value->last_use, value->position);
}

void allocate_registers(Graph *graph) {
    Allocator *a = GRAPH_NEW(graph, Allocator);
    a->graph = graph;
    for (Block *block = graph->first_block; block; block = block->next) {
        allocate_block(a, block);
        graph_poll(graph);
    }
    uint32_t *busy_until = GRAPH_ARRAY(graph, uint32_t, MAX_SLOTS);
    for (Block *block = graph->first_block; block; block = block->next) {
        for (Node *phi = block->phis; phi; phi = phi->next) assign_slot(graph, busy_until, phi);
        for (Node *node = block->first; node; node = node->next) assign_slot(graph, busy_until, node);
    }
}
