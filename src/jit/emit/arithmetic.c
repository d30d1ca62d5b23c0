/* arithmetic.c: the code for numbers, and for changing how they are held.
 *
 * A double is boxed by adding 2^49, which is the same as taking away the tag of an int. */
#include "jit/emit/generator.h"

typedef void IntegerOperation(Assembler *as, AsmWidth width, Gpr dest, Gpr a, AsmOperand b);
typedef void DoubleOperation(Assembler *as, Fpr dest, Fpr a, Fpr b);

static void multiply_checked(Generator *g, const Node *node) {
    Assembler *as = g->as;
    asm_mul_checked(as, W32, (Gpr)node->reg, gen_input(node, 0), gen_operand(node, 1), gen_exit(g, node));
    if (!node->variant) return;
    AsmLabel done = asm_new_label(as);
    asm_branch(as, W32, IF_NOT_EQUAL, asm_reg((Gpr)node->reg), asm_imm(0), done);
    asm_or(as, W32, (Gpr)node->reg, gen_input(node, 0), gen_operand(node, 1));
    asm_branch(as, W32, IF_LESS, asm_reg((Gpr)node->reg), asm_imm(0), gen_exit(g, node));
    asm_move(as, W32, (Gpr)node->reg, asm_imm(0));
    asm_bind(as, done);
}

/* ---- From doubles ---- */

static void write_slow_truncation(Generator *g, const Stub *stub) {
    const Node *node = stub->node;
    asm_double_store(g->as, gen_machine(MACHINE_OPERAND_A),
                     node->op == IR_TRUNCATE ? gen_float_input(node, 0) : gen_fpr(node->float_temporary));
    gen_quick_call(g, QUICK_TRUNCATE, GPR_NONE, GPR_NONE);
    asm_load(g->as, W32, (Gpr)node->reg, gen_machine(MACHINE_OPERAND_A));
    asm_jump(g->as, stub->back);
}

static void truncate_double(Generator *g, const Node *node, Fpr number) {
    Stub *slow = gen_defer(g, node, write_slow_truncation);
    asm_double_truncate(g->as, W64, (Gpr)node->reg, number, slow->start);
    asm_zero_extend(g->as, W32, (Gpr)node->reg, (Gpr)node->reg);
    slow->back = gen_label_here(g);
}

static void write_zero_sign_check(Generator *g, const Stub *stub) {
    Gpr bits = gen_temporary(stub->node, 0);
    asm_double_to_bits(g->as, bits, gen_float_input(stub->node, 0));
    asm_branch(g->as, W64, IF_EQUAL, asm_reg(bits), asm_imm(0), stub->back);
    asm_jump(g->as, stub->other);
}

static void double_to_int(Generator *g, const Node *node) {
    asm_double_to_int32_exact(g->as, (Gpr)node->reg, gen_float_input(node, 0), gen_exit(g, node));
    if (!node->variant) return;
    Stub *zero = gen_defer(g, node, write_zero_sign_check);
    zero->other = gen_exit(g, node);
    asm_branch(g->as, W32, IF_EQUAL, asm_reg((Gpr)node->reg), asm_imm(0), zero->start);
    zero->back = gen_label_here(g);
}

static void write_usual_nan(Generator *g, const Stub *stub) {
    asm_double_from_bits(g->as, gen_fpr(stub->node->reg), asm_imm((int64_t)(VALUE_NAN.bits - VALUE_DOUBLE_OFFSET)));
    asm_jump(g->as, stub->back);
}

static void purify(Generator *g, const Node *node) {
    Stub *nan = gen_defer(g, node, write_usual_nan);
    Fpr result = gen_fpr(node->reg);
    if (result != gen_float_input(node, 0)) asm_double_move(g->as, result, gen_float_input(node, 0));
    asm_double_branch(g->as, IF_DOUBLE_UNORDERED, result, result, nan->start);
    nan->back = gen_label_here(g);
}

/* ---- From values. The result may have the input's register, which an exit must find as it was. ---- */

static void write_unboxed_double(Generator *g, const Stub *stub) {
    Assembler *as = g->as;
    const Node *node = stub->node;
    Gpr value = gen_input(node, 0), result = (Gpr)node->reg;
    Fpr number = gen_fpr(node->float_temporary);
    asm_branch(as, W64, IF_NONE_SET, asm_reg(value), INT_TAG, stub->other);
    if (node->op == IR_UNBOX_INT)
        asm_branch(as, W64, IF_EQUAL, asm_reg(value), gen_value(value_from_double(-0.0)), stub->other);
    asm_add(as, W64, result, value, INT_TAG);
    asm_double_from_bits(as, number, asm_reg(result));
    if (node->op == IR_UNBOX_TRUNCATED) {
        truncate_double(g, node, number);
        asm_jump(as, stub->back);
        return;
    }
    AsmLabel is_no_int = result == value ? asm_new_label(as) : stub->other;
    asm_double_to_int32_exact(as, result, number, is_no_int);
    asm_jump(as, stub->back);
    if (result != value) return;
    asm_bind(as, is_no_int);
    asm_double_to_bits(as, value, number);
    asm_sub(as, W64, value, value, INT_TAG);
    asm_jump(as, stub->other);
}

static void unbox_int(Generator *g, const Node *node) {
    Stub *other = NULL;
    if (node->known[0] != TYPE_INT) {
        other = gen_defer(g, node, write_unboxed_double);
        other->other = gen_exit(g, node);
        asm_branch(g->as, W64, IF_BELOW, asm_reg(gen_input(node, 0)), INT_TAG, other->start);
    }
    asm_zero_extend(g->as, W32, (Gpr)node->reg, gen_input(node, 0));
    if (other) other->back = gen_label_here(g);
}

static void number_from(Generator *g, const Node *node, bool is_int, AsmLabel exit) {
    Gpr value = gen_input(node, 0);
    if (is_int) {
        asm_double_from_int(g->as, W32, gen_fpr(node->reg), value);
        return;
    }
    if (!types_within(node->known[0], TYPE_NUMBER)) asm_branch(g->as, W64, IF_NONE_SET, asm_reg(value), INT_TAG, exit);
    asm_add(g->as, W64, gen_temporary(node, 0), value, INT_TAG);
    asm_double_from_bits(g->as, gen_fpr(node->reg), asm_reg(gen_temporary(node, 0)));
}

static void write_other_number(Generator *g, const Stub *stub) {
    number_from(g, stub->node, stub->node->known[1] != TYPE_INT, stub->other);
    asm_jump(g->as, stub->back);
}

static void unbox_number(Generator *g, const Node *node) {
    bool is_likely_int = node->known[1] == TYPE_INT;
    Stub *other = gen_defer(g, node, write_other_number);
    if (!types_within(node->known[0], TYPE_NUMBER)) other->other = gen_exit(g, node);
    asm_branch(g->as, W64, is_likely_int ? IF_BELOW : IF_ABOVE_EQUAL, asm_reg(gen_input(node, 0)), INT_TAG,
               other->start);
    number_from(g, node, is_likely_int, other->other);
    other->back = gen_label_here(g);
}

bool gen_arithmetic(Generator *g, const Node *node) {
    static IntegerOperation *const on_integers[] = {asm_add,         asm_sub, asm_mul,        asm_and,
                                                    asm_or,          asm_xor, asm_shift_left, asm_shift_right_signed,
                                                    asm_shift_right, asm_rem};
    static DoubleOperation *const on_doubles[] = {asm_double_add, asm_double_sub, asm_double_mul, asm_double_div};
    Assembler *as = g->as;
    Gpr result = (Gpr)node->reg;
    Fpr float_result = gen_fpr(node->reg);
    if (node->op == IR_OR && node_is_constant(node->inputs[1]) && node->inputs[1]->constant == 0 &&
        node->rep == REP_INT32) {
        asm_zero_extend(as, W32, result, gen_input(node, 0));
        return true;
    }
    if (node->op >= IR_ADD && node->op <= IR_REM) {
        on_integers[node->op - IR_ADD](as, node->rep == REP_INT32 ? W32 : W64, result, gen_input(node, 0),
                                       gen_operand(node, 1));
        return true;
    }
    if (node->op >= IR_FADD && node->op <= IR_FDIV) {
        on_doubles[node->op - IR_FADD](as, float_result, gen_float_input(node, 0), gen_float_input(node, 1));
        return true;
    }
    switch (node->op) {
    case IR_CLZ: asm_count_leading_zeros(as, W32, result, gen_input(node, 0)); break;
    case IR_SELECT:
        asm_select(as, node->width, node->condition, result, asm_reg(gen_input(node, 0)), gen_operand(node, 1),
                   gen_input(node, 2), gen_input(node, 3));
        break;
    case IR_ADD_CHECKED:
        asm_add_checked(as, W32, result, gen_input(node, 0), gen_operand(node, 1), gen_exit(g, node));
        break;
    case IR_SUB_CHECKED:
        asm_sub_checked(as, W32, result, gen_input(node, 0), gen_operand(node, 1), gen_exit(g, node));
        break;
    case IR_MUL_CHECKED: multiply_checked(g, node); break;
    case IR_FNEG: asm_double_neg(as, float_result, gen_float_input(node, 0)); break;
    case IR_FABS: asm_double_abs(as, float_result, gen_float_input(node, 0)); break;
    case IR_FSQRT: asm_double_sqrt(as, float_result, gen_float_input(node, 0)); break;
    case IR_FROUND: asm_double_round(as, node->variant, float_result, gen_float_input(node, 0)); break;
    case IR_FSINGLE: asm_double_round_to_float(as, float_result, gen_float_input(node, 0)); break;
    case IR_PURIFY: purify(g, node); break;
    case IR_BOX_INT: asm_or(as, W64, result, gen_input(node, 0), INT_TAG); break;
    case IR_BOX_DOUBLE:
        asm_double_to_bits(as, result, gen_float_input(node, 0));
        asm_sub(as, W64, result, result, INT_TAG);
        break;
    case IR_INT_TO_DOUBLE: asm_double_from_int(as, W32, float_result, gen_input(node, 0)); break;
    case IR_UINT_TO_DOUBLE: asm_double_from_int(as, W64, float_result, gen_input(node, 0)); break;
    case IR_TRUNCATE: truncate_double(g, node, gen_float_input(node, 0)); break;
    case IR_DOUBLE_TO_INT: double_to_int(g, node); break;
    case IR_UNBOX_INT:
    case IR_UNBOX_TRUNCATED: unbox_int(g, node); break;
    case IR_UNBOX_NUMBER: unbox_number(g, node); break;
    default: return false;
    }
    return true;
}
