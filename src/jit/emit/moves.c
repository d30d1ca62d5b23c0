/* moves.c: moving values among registers and slots, one at a time or all at once. */
#include "jit/emit/generator.h"

static AsmOperand operand_in_memory(const Node *value) {
    if (value->op == IR_HOME) return asm_at((Gpr)value->variant, (int32_t)value->constant);
    if (!node_is_constant(value)) return asm_mem(gen_machine(machine_slot_offset(value->slot)));
    if (value->rep == REP_INT32) return asm_untrusted(value->constant);
    bool is_chosen =
        value->rep == REP_DOUBLE || (value->rep == REP_TAGGED && value_is_number((Value){(uint64_t)value->constant}));
    return is_chosen ? asm_untrusted(value->constant) : asm_imm(value->constant);
}

AsmOperand gen_operand(const Node *node, uint32_t index) {
    const Node *input = node->inputs[index];
    bool is_small = node_is_constant(input) && (uint64_t)input->constant <= INT16_MAX;
    return node->locations[index] == NO_REGISTER || is_small ? operand_in_memory(input)
                                                             : asm_reg(gen_input(node, index));
}

static bool is_float(MachineRegister reg) { return reg >= FIRST_FPR && reg != NO_REGISTER; }

/* A location with neither a register nor a node is the place for breaking a cycle. */
static AsmOperand operand_of(Location location) {
    if (location.reg != NO_REGISTER) return asm_reg((Gpr)location.reg);
    return location.node ? operand_in_memory(location.node) : asm_mem(gen_machine(MACHINE_OPERAND_A));
}

void gen_move(Generator *g, Location to, Location from) {
    Assembler *as = g->as;
    AsmOperand source = operand_of(from);
    bool is_address = from.reg == NO_REGISTER && from.node && from.node->op == IR_HOME && !from.node->is_in_memory;
    if (to.reg == NO_REGISTER && is_float(from.reg))
        asm_double_store(as, operand_of(to).address, gen_fpr(from.reg));
    else if (to.reg == NO_REGISTER)
        asm_store(as, W64, operand_of(to).address, source);
    else if (is_address)
        asm_load_address(as, (Gpr)to.reg, source.address);
    else if (!is_float(to.reg))
        asm_move(as, W64, (Gpr)to.reg, source);
    else if (from.reg != NO_REGISTER)
        asm_double_move(as, gen_fpr(to.reg), gen_fpr(from.reg));
    else if (source.kind == OPERAND_IS_MEMORY)
        asm_double_load(as, gen_fpr(to.reg), source.address);
    else
        asm_double_from_bits(as, gen_fpr(to.reg), source);
}

static bool is_same_place(Location a, Location b) {
    if (a.reg != NO_REGISTER || b.reg != NO_REGISTER) return a.reg == b.reg;
    return a.node && b.node && a.node->needs_slot && b.node->needs_slot && a.node->slot == b.node->slot;
}

bool move_is_needed(Move move) { return !is_same_place(move.to, move.from); }

static bool is_read(const Move *moves, uint32_t count, Location place) {
    for (uint32_t i = 0; i < count; i++)
        if (is_same_place(moves[i].from, place)) return true;
    return false;
}

void gen_moves(Generator *g, const Move *all, uint32_t all_count) {
    Move *moves = GRAPH_ARRAY(g->graph, Move, all_count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < all_count; i++)
        if (move_is_needed(all[i])) moves[count++] = all[i];
    while (count > 0) {
        uint32_t before = count;
        for (uint32_t i = count; i-- > 0;) {
            if (is_read(moves, count, moves[i].to)) continue;
            gen_move(g, moves[i].to, moves[i].from);
            moves[i] = moves[--count];
        }
        if (count < before) continue;
        /* Only cycles are left. One is unwound completely before the place is needed again. */
        Location saved = moves[0].to, aside = {NO_REGISTER, NULL};
        gen_move(g, aside, saved);
        for (uint32_t i = 0; i < count; i++)
            if (is_same_place(moves[i].from, saved)) moves[i].from = aside;
        graph_poll(g->graph);
    }
}
