/* calls.c: the code that enters a function, polls, and calls scripts and C. */
#include "jit/emit/generator.h"

#include "jit/settings.h"
#include "vm/hooks/native_hooks.h"
#include "vm/object/function.h"

static AsmOperand frame_field(size_t offset) { return asm_at(PINNED_FRAME, (int32_t)offset); }
static Address frame_register(uint32_t index) { return address_at(PINNED_FRAME, frame_register_offset(index)); }
#define ARGUMENT_COUNT frame_field(offsetof(Frame, argument_count))

/* ---- Entering. No register is in use yet. ---- */

static void write_refusal(Generator *g, UNUSED const Stub *stub) { asm_jump_to(g->as, asm_pointer(g->thunks->refuse)); }

static void write_missing_arguments(Generator *g, const Stub *stub) {
    Assembler *as = g->as;
    Gpr index = gpr_argument(0);
    asm_move(as, W32, index, ARGUMENT_COUNT);
    AsmLabel again = gen_label_here(g);
    asm_store(as, W64, address_indexed(PINNED_FRAME, index, 3, frame_register_offset(REG_FIRST_PARAMETER)),
              gen_value(VALUE_UNDEFINED));
    asm_add(as, W32, index, index, asm_imm(1));
    asm_branch(as, W32, IF_BELOW, asm_reg(index), asm_imm(g->code->profile->code->parameter_count), again);
    asm_jump(as, stub->back);
}

/* Moves them past the registers, the last one first. */
static void write_extra_arguments(Generator *g, const Stub *stub) {
    Assembler *as = g->as;
    const Code *code = g->code->profile->code;
    Gpr count = gpr_argument(0), value = gpr_argument(1);
    asm_move(as, W32, count, ARGUMENT_COUNT);
    asm_sub(as, W32, count, count, asm_imm(code->parameter_count));
    asm_branch(as, W32, IF_ABOVE, asm_reg(count), asm_imm(native_extra_room(g->code->profile)), stub->other);
    AsmLabel again = gen_label_here(g);
    asm_sub(as, W32, count, count, asm_imm(1));
    asm_load(
        as, W64, value,
        address_indexed(PINNED_FRAME, count, 3, frame_register_offset(REG_FIRST_PARAMETER + code->parameter_count)));
    asm_store(as, W64, address_indexed(PINNED_FRAME, count, 3, frame_register_offset(code->register_count)),
              asm_reg(value));
    asm_branch(as, W32, IF_NOT_EQUAL, asm_reg(count), asm_imm(0), again);
    asm_jump(as, stub->back);
}

static void write_other_count(Generator *g, const Stub *stub) {
    uint32_t parameter_count = g->code->profile->code->parameter_count;
    AsmLabel has_extras = asm_new_label(g->as);
    if (parameter_count != 0) {
        asm_branch(g->as, W32, IF_ABOVE, ARGUMENT_COUNT, asm_imm(parameter_count), has_extras);
        write_missing_arguments(g, stub);
    }
    asm_bind(g->as, has_extras);
    write_extra_arguments(g, stub);
}

static void check_call(Generator *g) {
    Assembler *as = g->as;
    const Profile *profile = g->code->profile;
    AsmLabel refuse = gen_defer(g, NULL, write_refusal)->start;
    Gpr top = gpr_argument(0);
    asm_load_address(as, top, address_at(PINNED_FRAME, (int32_t)g->graph->extent));
    asm_branch(as, W64, IF_ABOVE_EQUAL, asm_reg(top), gen_context_field(offsetof(Context, safepoint.frame_limit)),
               refuse);
    asm_branch(as, W64, IF_BELOW, asm_reg(GPR_STACK), gen_context_field(offsetof(Context, native_stack_limit)), refuse);
    if (profile->function->kind == FUNCTION_BASE_CONSTRUCTOR || profile->function->kind == FUNCTION_DERIVED_CONSTRUCTOR)
        asm_branch(as, W64, IF_EQUAL, asm_mem(frame_register(REG_NEW_TARGET)), gen_value(VALUE_UNDEFINED), refuse);
    Stub *other_count = gen_defer(g, NULL, write_other_count);
    asm_branch(as, W32, IF_NOT_EQUAL, ARGUMENT_COUNT, asm_imm(profile->code->parameter_count), other_count->start);
    other_count->other = refuse;
    other_count->back = gen_label_here(g);
}

void gen_prologue(Generator *g) {
    Assembler *as = g->as;
    bool is_called = g->code->entry->pc == ENTRY_AT_CALL;
    if (is_called) check_call(g);
    asm_enter(as, (RegisterSet){0}, MACHINE_FIXED_SIZE + 8 * g->graph->slot_count);
    if (is_called) return;
    Gpr mark = gpr_argument(0);
    asm_add(as, W32, mark, GPR_FRAME, asm_imm(NATIVE_OUTERMOST));
    asm_store(as, W32, frame_field(offsetof(Frame, native)).address, asm_reg(mark));
    asm_store(as, W64, gen_machine(MACHINE_LINKS), asm_reg(PINNED_LINKS));
}

static void poll(Generator *g, const Node *node) {
    AsmLabel done = asm_new_label(g->as);
    uint32_t site;
    gen_site(g, node, SITE_POLL, &site);
    AsmLabel trap = gen_trap(g, site, done);
    if (jit_settings()->flushes_at_poll) asm_jump(g->as, trap);
    asm_branch(g->as, W32, IF_NOT_EQUAL, gen_context_field(offsetof(Context, safepoint.pending)), asm_imm(0), trap);
    asm_bind(g->as, done);
}

/* ---- C functions, around which the registers are saved ---- */

static RegisterSet registers_to_save(const Node *node) {
    RegisterSet set = {0};
    for (uint32_t i = 0; i < node->held_count; i++) {
        const Placement *held = &node->held[i];
        if (held->reg == node->reg || (!node->exit && held->value->last_use <= node->position)) continue;
        *(held->reg < FIRST_FPR ? &set.gprs : &set.fprs) |= REGISTER_BIT(held->reg % FIRST_FPR);
    }
    return (RegisterSet){set.gprs & GPRS_CALLER_SAVED, set.fprs & FPRS_CALLER_SAVED};
}

static void call_c(Generator *g, const Node *node) {
    enum { MAX_ARGUMENTS = 4 };
    Assembler *as = g->as;
    Move moves[MAX_ARGUMENTS];
    unsigned count = 0, integers = 0, floats = 0;
    if (node->op == IR_CALL_HELPER) moves[count++] = (Move){{gpr_argument(integers++), NULL}, {PINNED_CONTEXT, NULL}};
    for (uint32_t i = 0; i < node->input_count; i++) {
        MachineRegister reg =
            node->inputs[i]->rep == REP_DOUBLE ? FIRST_FPR + fpr_argument(floats++) : gpr_argument(integers++);
        moves[count++] = (Move){{reg, NULL}, {node->locations[i], node->inputs[i]}};
    }
    RegisterSet saved = registers_to_save(node);
    asm_push_registers(as, saved);
    gen_moves(g, moves, count);
    ASM_CALL_C(as, node->function);
    if (node->rep == REP_DOUBLE)
        asm_double_move(as, gen_fpr(node->reg), FPR_RESULT);
    else if (node->rep == REP_INT32)
        asm_zero_extend(as, W32, (Gpr)node->reg, GPR_RESULT);
    else
        asm_move(as, W64, (Gpr)node->reg, asm_reg(GPR_RESULT));
    asm_pop_registers(as, saved);
    if (node->op != IR_CALL_HELPER) return;
    asm_branch(as, W64, IF_EQUAL, asm_reg((Gpr)node->reg), gen_value(VALUE_HOLE), gen_exit(g, node));
    asm_branch(as, W64, IF_EQUAL, asm_reg((Gpr)node->reg), gen_value(VALUE_EXCEPTION), gen_exit(g, node));
}

/* ---- Calls that may run script ---- */

static void write_interpreted_call(Generator *g, const Stub *stub) {
    asm_call(g->as, asm_pointer(g->thunks->idle));
    asm_jump(g->as, stub->back);
}

static void call_script(Generator *g, const Node *node) {
    Assembler *as = g->as;
    Gpr callee = gen_input(node, 0);
    Stub *other = gen_defer(g, node, write_interpreted_call);
    asm_add(as, W64, PINNED_FRAME, PINNED_FRAME, asm_imm(node->constant));
    if (!types_within(node->known[0], TYPE_OBJECT))
        asm_branch(as, W64, IF_ANY_SET, asm_reg(callee), TAG_MASK, other->start);
    if (node->known[0] != TYPE_FUNCTION)
        asm_branch(as, W8, IF_NOT_EQUAL, asm_at(callee, offsetof(Cell, kind)), asm_imm(KIND_FUNCTION), other->start);
    asm_load(as, W64, PINNED_LINKS, address_at(callee, offsetof(Function, script)));
    asm_load(as, W64, PINNED_LINKS, address_at(PINNED_LINKS, offsetof(Script, links)));
    asm_branch(as, W64, IF_EQUAL, asm_reg(PINNED_LINKS), asm_imm(0), other->start);
    asm_call(as, asm_at(PINNED_LINKS, offsetof(LinkTable, entry)));
    other->back = gen_label_here(g);
    asm_sub(as, W64, PINNED_FRAME, PINNED_FRAME, asm_imm(node->constant));
    asm_load(as, W64, PINNED_LINKS, gen_machine(MACHINE_LINKS));
}

static void call_with_frame(Generator *g, const Node *node) {
    Assembler *as = g->as;
    bool is_native = node->variant == CALL_NATIVE;
    if (is_native) {
        gen_move(g, (Location){gpr_argument(3), NULL}, (Location){node->locations[0], node->inputs[0]});
        asm_move(as, W32, gpr_argument(2), asm_imm(node->inputs[1]->constant));
    }
    asm_move(as, W64, gpr_argument(0), asm_reg(PINNED_CONTEXT));
    int32_t offset = (int32_t)node->constant + (is_native ? frame_register_offset(REG_FIRST_PARAMETER) : 0);
    asm_load_address(as, gpr_argument(1), address_at(PINNED_FRAME, offset));
    if (is_native)
        asm_call(as, asm_reg(gpr_argument(3)));
    else
        ASM_CALL_C(as, node->function);
}

static void call(Generator *g, const Node *node) {
    Assembler *as = g->as;
    SiteKind kind = node->variant == CALL_STEP     ? SITE_STEP
                    : node->variant == CALL_NATIVE ? SITE_NATIVE_CALL
                                                   : SITE_CALL;
    uint32_t site;
    gen_site(g, node, kind, &site)->delivery = node->exit->delivery;
    asm_store(as, W32, gen_machine(MACHINE_SITE), asm_imm(site));
    (node->variant == CALL_ANYTHING ? call_script : call_with_frame)(g, node);
    AsmLabel done = asm_new_label(as), trap = gen_trap(g, site, done);
    asm_branch(as, W64, IF_EQUAL, asm_reg(GPR_RESULT), gen_value(VALUE_EXCEPTION), trap);
    asm_branch(as, W32, IF_EQUAL, frame_field(offsetof(Frame, native)), asm_imm(0), trap);
    asm_bind(as, done);
}

bool gen_call(Generator *g, const Node *node) {
    switch (node->op) {
    case IR_POLL: poll(g, node); break;
    case IR_CALL_LEAF:
    case IR_CALL_HELPER: call_c(g, node); break;
    case IR_CALL: call(g, node); break;
    default: return false;
    }
    return true;
}
