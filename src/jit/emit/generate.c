/* generate.c: laying the blocks out, and the code that every kind of node shares. */
#include "jit/emit/generator.h"

#include "jit/settings.h"
#include "vm/hooks/native_hooks.h"

Stub *gen_defer(Generator *g, const Node *node, void (*write)(Generator *g, const Stub *stub)) {
    Stub *stub = GRAPH_NEW(g->graph, Stub);
    *stub = (Stub){.write = write, .node = node, .start = asm_new_label(g->as)};
    *(g->last_stub ? &g->last_stub->next : &g->stubs) = stub;
    return g->last_stub = stub;
}

AsmLabel gen_label_here(Generator *g) {
    AsmLabel label = asm_new_label(g->as);
    asm_bind(g->as, label);
    return label;
}

void gen_trap_here(Generator *g, uint32_t site) {
    asm_store(g->as, W32, gen_machine(MACHINE_SITE), asm_imm(site));
    asm_call(g->as, asm_pointer(g->thunks->trap));
}

static void write_trap(Generator *g, const Stub *stub) {
    gen_trap_here(g, stub->site);
    if (stub->back != ASM_NO_LABEL) asm_jump(g->as, stub->back);
}

AsmLabel gen_trap(Generator *g, uint32_t site, AsmLabel back) {
    Stub *stub = gen_defer(g, NULL, write_trap);
    stub->site = site;
    stub->back = back;
    return stub->start;
}

AsmLabel gen_exit(Generator *g, const Node *node) {
    if (g->exiting == node) return g->exit_label;
    uint32_t site;
    gen_site(g, node, SITE_EXIT, &site);
    g->exiting = node;
    return g->exit_label = gen_trap(g, site, ASM_NO_LABEL);
}

void gen_quick_call(Generator *g, QuickCall call, Gpr first, Gpr second) {
    if (first != GPR_NONE) asm_store(g->as, W64, gen_machine(MACHINE_OPERAND_A), asm_reg(first));
    if (second != GPR_NONE) asm_store(g->as, W64, gen_machine(MACHINE_OPERAND_B), asm_reg(second));
    asm_call(g->as, asm_pointer(g->thunks->quick[call]));
}

/* ---- Nodes ---- */

static void force_exit_when_due(Generator *g, const Node *node) {
    Address fuse = address_at(PINNED_LINKS, offsetof(LinkTable, fuse));
    uint32_t site;
    gen_site(g, node, SITE_EXIT, &site)->reason = EXIT_PLANNED;
    asm_add_to_memory(g->as, W32, fuse, -1);
    asm_branch(g->as, W32, IF_LESS_EQUAL, asm_mem(fuse), asm_imm(0), gen_trap(g, site, ASM_NO_LABEL));
}

static void gen_check(Generator *g, const Node *node) {
    AsmLabel holds = asm_new_label(g->as), fails;
    if (node->op == IR_CHECK) {
        fails = gen_exit(g, node);
    } else {
        ValueId first = gen_value_id(g, node->inputs[2]), second = gen_value_id(g, node->inputs[3]);
        uint32_t index;
        Site *site = gen_site(g, node, SITE_HELP, &index);
        site->helper = node->helper;
        site->operands[0] = first;
        site->operands[1] = second;
        fails = gen_trap(g, index, holds);
    }
    gen_question(g, node, holds, fails, holds);
    asm_bind(g->as, holds);
}

static void gen_reloads(Generator *g, const Node *node) {
    for (uint32_t i = 0; i < node->reload_count; i++) {
        const Placement *reload = &node->reloads[i];
        gen_move(g, (Location){reload->reg, reload->value}, (Location){NO_REGISTER, reload->value});
    }
}

static void store_if_spilled(Generator *g, Node *value) {
    if (value->needs_slot && value->reg != NO_REGISTER)
        gen_move(g, (Location){NO_REGISTER, value}, (Location){value->reg, value});
}

static void gen_node(Generator *g, Node *node) {
    gen_reloads(g, node);
    if (node->exit && node_has(node, IR_IS_PURE) && jit_settings()->exit_period != 0) force_exit_when_due(g, node);
    if (node->op == IR_CHECK || node->op == IR_ENSURE)
        gen_check(g, node);
    else if (node->op == IR_ANSWER)
        gen_answer(g, node);
    else if (!gen_arithmetic(g, node) && !gen_memory(g, node) && !gen_call(g, node))
        UNREACHABLE();
    store_if_spilled(g, node);
}

/* ---- Blocks ---- */

static bool only_jumps(const Block *block) {
    if (block->first || block->end->op != IR_JUMP || !block->dominator) return false;
    for (const Node *phi = block->phis; phi; phi = phi->next)
        if (phi->needs_slot && phi->reg != NO_REGISTER) return false;
    for (uint32_t i = 0; i < block->move_count; i++)
        if (move_is_needed(block->moves[i])) return false;
    return true;
}

/* A loop has a poll, so this ends. */
static Block *destination(Block *block) {
    while (block->is_skipped) block = block->successors[0];
    return block;
}

static void gen_switch(Generator *g, const Block *block) {
    AsmLabel *labels = GRAPH_ARRAY(g->graph, AsmLabel, block->successor_count);
    for (uint32_t i = 0; i < block->successor_count; i++) labels[i] = destination(block->successors[i])->label;
    Gpr index = gen_temporary(block->end, 0);
    asm_move(g->as, W32, index, asm_reg(gen_input(block->end, 0)));
    asm_jump_table(g->as, index, labels, block->successor_count);
}

static void gen_end(Generator *g, const Block *block, AsmLabel next) {
    const Node *end = block->end;
    uint32_t site;
    gen_reloads(g, end);
    switch (end->op) {
    case IR_JUMP:
        gen_moves(g, block->moves, block->move_count);
        asm_jump(g->as, destination(block->successors[0])->label);
        break;
    case IR_BRANCH:
        gen_question(g, end, destination(block->successors[0])->label, destination(block->successors[1])->label, next);
        break;
    case IR_SWITCH: gen_switch(g, block); break;
    case IR_RETURN:
        if (end->locations[0] != GPR_RESULT)
            gen_move(g, (Location){GPR_RESULT, NULL}, (Location){end->locations[0], end->inputs[0]});
        asm_leave(g->as, (RegisterSet){0});
        asm_return(g->as);
        break;
    default:
        gen_site(g, end, SITE_EXIT, &site);
        gen_trap_here(g, site);
        break;
    }
}

/* The moves of an edge would make the block before it jump over them. */
static bool is_in_the_way(Block *block, Block *previous) {
    if (!previous || previous->end->op != IR_JUMP || block->end->op != IR_JUMP || block->predecessor_count != 1)
        return false;
    const Block *target = destination(block->successors[0]);
    bool is_short = !block->first || !block->first->next;
    return is_short && target->index > block->index && target == destination(previous->successors[0]);
}

static void choose_sections(Generator *g) {
    for (Block *block = g->graph->first_block; block; block = block->next) {
        block->label = asm_new_label(g->as);
        block->is_skipped = only_jumps(block);
    }
    Block *previous = NULL;
    for (Block *block = g->graph->first_block; block; block = block->next) {
        if (block->is_skipped) continue;
        block->is_cold = previous && (block->is_cold || is_in_the_way(block, previous));
        if (!block->is_cold) previous = block;
    }
}

static void gen_section(Generator *g, bool is_cold) {
    enum { LOOP_ALIGNMENT = 16 };
    asm_switch_section(g->as, is_cold ? SECTION_COLD : SECTION_HOT);
    for (Block *block = g->graph->first_block, *next; block; block = next) {
        for (next = block->next; next && (next->is_skipped || next->is_cold != is_cold);) next = next->next;
        if (block->is_skipped || block->is_cold != is_cold) continue;
        if (block_is_loop_header(block) && !block->loop->has_calls) asm_align(g->as, LOOP_ALIGNMENT);
        asm_bind(g->as, block->label);
        for (Node *phi = block->phis; phi; phi = phi->next) store_if_spilled(g, phi);
        for (Node *node = block->first; node; node = node->next) gen_node(g, node);
        gen_end(g, block, next ? next->label : ASM_NO_LABEL);
        graph_poll(g->graph);
    }
}

void generate_code(Graph *graph, Assembler *as, NativeCode *code, const Thunks *thunks) {
    Generator g = {.graph = graph, .as = as, .thunks = thunks, .code = code};
    code->extent = graph->extent;
    gen_lay_out_links(&g);
    choose_sections(&g);
    gen_prologue(&g);
    gen_section(&g, false);
    gen_section(&g, true);
    for (const Stub *stub = g.stubs; stub; stub = stub->next) {
        asm_bind(as, stub->start);
        stub->write(&g, stub);
    }
}
