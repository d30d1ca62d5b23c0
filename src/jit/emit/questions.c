/* questions.c: the code that answers a question by jumping. value.h says how each type is told from the others. */
#include "jit/emit/generator.h"

#include "vm/value/string.h"

typedef struct Targets {
    AsmLabel yes, no, next;
} Targets;

static Targets opposite(Targets to) { return (Targets){to.no, to.yes, to.next}; }

static void go(Generator *g, AsmLabel target, AsmLabel next) {
    if (target != next) asm_jump(g->as, target);
}

static void decide(Generator *g, AsmWidth width, Condition condition, AsmOperand a, AsmOperand b, Targets to) {
    if (to.yes == to.next) {
        asm_branch(g->as, width, condition_opposite(condition), a, b, to.no);
        return;
    }
    asm_branch(g->as, width, condition, a, b, to.yes);
    go(g, to.no, to.next);
}

static AsmOperand left_operand(const Node *node) {
    return node->is_in_memory ? asm_at(gen_input(node, 0), (int32_t)node->constant) : asm_reg(gen_input(node, 0));
}

/* ---- Types ---- */

static void test_cell_tag(Generator *g, const Node *node, int tag, Targets to) {
    Gpr temporary = gen_temporary(node, 0);
    asm_sub(g->as, W64, temporary, gen_input(node, 0), asm_imm(tag));
    decide(g, W64, IF_NONE_SET, asm_reg(temporary), TAG_MASK, to);
}

static void test_object(Generator *g, const Node *node, TypeSet wanted, Targets to) {
    Gpr value = gen_input(node, 0);
    TypeSet known = node->known[0];
    if (types_within(known & TYPE_OBJECT, wanted)) {
        decide(g, W64, IF_NONE_SET, asm_reg(value), TAG_MASK, to);
        return;
    }
    if (!types_within(known, TYPE_OBJECT)) asm_branch(g->as, W64, IF_ANY_SET, asm_reg(value), TAG_MASK, to.no);
    if (wanted == TYPE_CALLABLE || wanted == TYPE_UNCALLABLE) {
        decide(g, W8, wanted == TYPE_CALLABLE ? IF_ANY_SET : IF_NONE_SET, asm_at(value, offsetof(Cell, flags)),
               asm_imm(OBJECT_CALLABLE), to);
        return;
    }
    ASSERT(wanted == TYPE_ARRAY || wanted == TYPE_TYPED_ARRAY || wanted == TYPE_FUNCTION);
    CellKind kind = wanted == TYPE_ARRAY ? KIND_ARRAY : wanted == TYPE_FUNCTION ? KIND_FUNCTION : KIND_TYPED_ARRAY;
    decide(g, W8, IF_EQUAL, asm_at(value, offsetof(Cell, kind)), asm_imm(kind), to);
}

/* The two values of a pair differ in their lowest bit. */
static void test_pair(Generator *g, const Node *node, Value odd, Targets to) {
    Gpr temporary = gen_temporary(node, 0);
    asm_or(g->as, W64, temporary, gen_input(node, 0), asm_imm(1));
    decide(g, W64, IF_EQUAL, asm_reg(temporary), gen_value(odd), to);
}

static void test_group(Generator *g, const Node *node, TypeSet group, Targets to) {
    AsmOperand value = asm_reg(gen_input(node, 0));
    switch (group) {
    case TYPE_NUMBER: decide(g, W64, IF_ANY_SET, value, INT_TAG, to); break;
    case TYPE_INT: decide(g, W64, IF_ABOVE_EQUAL, value, INT_TAG, to); break;
    case TYPE_STRING: test_cell_tag(g, node, TAG_STRING, to); break;
    case TYPE_SYMBOL: test_cell_tag(g, node, TAG_SYMBOL, to); break;
    case TYPE_BIGINT: test_cell_tag(g, node, TAG_BIGINT, to); break;
    case TYPE_NULLISH: test_pair(g, node, VALUE_UNDEFINED, to); break;
    case TYPE_BOOLEAN: test_pair(g, node, VALUE_TRUE, to); break;
    case TYPE_UNDEFINED: decide(g, W64, IF_EQUAL, value, gen_value(VALUE_UNDEFINED), to); break;
    case TYPE_NULL: decide(g, W64, IF_EQUAL, value, gen_value(VALUE_NULL), to); break;
    case TYPE_HOLE: decide(g, W64, IF_EQUAL, value, gen_value(VALUE_HOLE), to); break;
    default: test_object(g, node, group, to); break;
    }
}

/* The builder asks for some kinds of object, one group of other types, or both. */
static void test_type(Generator *g, const Node *node, Targets to) {
    TypeSet objects = node->wanted & TYPE_OBJECT, others = node->wanted & ~TYPE_OBJECT;
    if (objects && others) {
        AsmLabel is_no_object = asm_new_label(g->as);
        test_group(g, node, objects, (Targets){to.yes, is_no_object, is_no_object});
        asm_bind(g->as, is_no_object);
    }
    test_group(g, node, others ? others : objects, to);
}

/* ---- Truth ---- */

static void write_truth_call(Generator *g, const Stub *stub) {
    gen_quick_call(g, QUICK_TRUTHY, gen_input(stub->node, 0), GPR_NONE);
    decide(g, W64, IF_NOT_EQUAL, asm_mem(gen_machine(MACHINE_OPERAND_A)), asm_imm(0),
           (Targets){stub->back, stub->other, ASM_NO_LABEL});
}

/* Falls through for what is no number. Without its sign, a true double's bits are from 1 up to those of infinity. */
static void test_number_truth(Generator *g, const Stub *stub) {
    Assembler *as = g->as;
    Gpr value = gen_input(stub->node, 0), bits = gen_temporary(stub->node, 0);
    AsmLabel is_no_number = asm_new_label(as);
    asm_branch(as, W64, IF_NONE_SET, asm_reg(value), INT_TAG, is_no_number);
    asm_branch(as, W64, IF_ABOVE, asm_reg(value), INT_TAG, stub->back);
    asm_branch(as, W64, IF_EQUAL, asm_reg(value), INT_TAG, stub->other);
    asm_add(as, W64, bits, value, INT_TAG);
    asm_shift_left(as, W64, bits, bits, asm_imm(1));
    asm_sub(as, W64, bits, bits, asm_imm(1));
    decide(g, W64, IF_BELOW, asm_reg(bits), asm_imm((int64_t)0xFFE0000000000000u),
           (Targets){stub->back, stub->other, ASM_NO_LABEL});
    asm_bind(as, is_no_number);
}

/* Whatever is not one of the likely types. */
static void write_other_truth(Generator *g, const Stub *stub) {
    Assembler *as = g->as;
    AsmOperand value = asm_reg(gen_input(stub->node, 0));
    asm_branch(as, W64, IF_BELOW_EQUAL, value, gen_value(VALUE_FALSE), stub->other);
    asm_branch(as, W64, IF_NONE_SET, value, TAG_MASK, stub->back);
    if (stub->node->wanted & TYPE_DOUBLE) test_number_truth(g, stub);
    write_truth_call(g, stub);
}

static void test_truth(Generator *g, const Node *node, Targets to) {
    Assembler *as = g->as;
    AsmOperand value = asm_reg(gen_input(node, 0));
    TypeSet likely = node->wanted;
    Stub *rest = gen_defer(g, node, write_other_truth);
    rest->back = to.yes;
    rest->other = to.no;
    if (likely & TYPE_OBJECT) asm_branch(as, W64, IF_NONE_SET, value, TAG_MASK, to.yes);
    if (likely & TYPE_BOOLEAN) asm_branch(as, W64, IF_EQUAL, value, gen_value(VALUE_TRUE), to.yes);
    if (!(likely & (TYPE_INT | TYPE_STRING))) {
        decide(g, W64, IF_ABOVE, value, gen_value(VALUE_FALSE), (Targets){rest->start, to.no, to.next});
        return;
    }
    if (likely & TYPE_ODDBALL) asm_branch(as, W64, IF_BELOW_EQUAL, value, gen_value(VALUE_FALSE), to.no);
    if (likely & TYPE_INT) {
        asm_branch(as, W64, IF_ABOVE, value, INT_TAG, to.yes); /* the tag itself is 0 */
        if (!(likely & TYPE_STRING)) {
            decide(g, W64, IF_NOT_EQUAL, value, INT_TAG, (Targets){rest->start, to.no, to.next});
            return;
        }
        asm_branch(as, W64, IF_EQUAL, value, INT_TAG, to.no);
    }
    AsmLabel is_string = asm_new_label(as);
    test_cell_tag(g, node, TAG_STRING, (Targets){is_string, rest->start, is_string});
    asm_bind(as, is_string);
    decide(g, W32, IF_NOT_EQUAL, asm_at(gen_temporary(node, 0), offsetof(Cell, count)), asm_imm(0), to);
}

/* ---- Strict equality ---- */

static void write_equality_call(Generator *g, const Stub *stub) {
    AsmOperand result = asm_mem(gen_machine(MACHINE_OPERAND_A));
    gen_quick_call(g, QUICK_EQUAL, gen_input(stub->node, 0), gen_input(stub->node, 1));
    asm_branch(g->as, W64, IF_EQUAL, result, gen_value(VALUE_TRUE), stub->back);
    asm_branch(g->as, W64, IF_EQUAL, result, gen_value(VALUE_FALSE), stub->other);
    asm_jump(g->as, gen_exit(g, stub->node));
}

static void test_equality(Generator *g, const Node *node, Targets to) {
    Assembler *as = g->as;
    Gpr a = gen_input(node, 0), b = gen_input(node, 1), temporary = gen_temporary(node, 0);
    TypeSet shared = node->known[0] & node->known[1];
    Stub *slow = gen_defer(g, node, write_equality_call);
    slow->back = to.yes;
    slow->other = to.no;
    if (shared & TYPE_NUMBER) {
        /* Two ints are as their bits say. Any other two numbers go the slow way. */
        AsmLabel are_not_ints = asm_new_label(as), is_no_number = asm_new_label(as);
        asm_and(as, W64, temporary, a, asm_reg(b));
        asm_branch(as, W64, IF_BELOW, asm_reg(temporary), INT_TAG, are_not_ints);
        decide(g, W64, IF_EQUAL, asm_reg(a), asm_reg(b), (Targets){to.yes, to.no, ASM_NO_LABEL});
        asm_bind(as, are_not_ints);
        asm_branch(as, W64, IF_NONE_SET, asm_reg(a), INT_TAG, is_no_number);
        decide(g, W64, IF_ANY_SET, asm_reg(b), INT_TAG, (Targets){slow->start, to.no, ASM_NO_LABEL});
        asm_bind(as, is_no_number);
    }
    if (!(shared & (TYPE_STRING | TYPE_BIGINT))) {
        decide(g, W64, IF_EQUAL, asm_reg(a), asm_reg(b), to);
        return;
    }
    asm_branch(as, W64, IF_EQUAL, asm_reg(a), asm_reg(b), to.yes);
    if (!types_within(node->known[0] | node->known[1], TYPE_STRING)) {
        /* Only two strings or two BigInts have the same odd tag and differ. */
        asm_xor(as, W64, temporary, a, asm_reg(b));
        asm_branch(as, W64, IF_ANY_SET, asm_reg(temporary), TAG_MASK, to.no);
        asm_branch(as, W64, IF_NONE_SET, asm_reg(a), asm_imm(TAG_STRING), to.no);
        if (shared & TYPE_BIGINT)
            asm_branch(as, W64, IF_ANY_SET, asm_reg(a), asm_imm(TAG_BIGINT ^ TAG_STRING), slow->start);
    }
    int32_t flags = (int32_t)offsetof(Cell, flags) - TAG_STRING, count = (int32_t)offsetof(Cell, count) - TAG_STRING;
    asm_load(as, W32, temporary, address_at(a, count));
    asm_branch(as, W32, IF_NOT_EQUAL, asm_reg(temporary), asm_at(b, count), to.no);
    asm_branch(as, W8, IF_NONE_SET, asm_at(a, flags), asm_imm(STRING_ATOM), slow->start);
    decide(g, W8, IF_NONE_SET, asm_at(b, flags), asm_imm(STRING_ATOM), (Targets){slow->start, to.no, to.next});
}

/* ---- Any question ---- */

void gen_question(Generator *g, const Node *node, AsmLabel yes, AsmLabel no, AsmLabel next) {
    Targets to = {yes, no, next};
    if (node->is_negated) to = opposite(to);
    switch ((AskKind)node->variant) {
    case ASK_INTEGERS: decide(g, node->width, node->condition, left_operand(node), gen_operand(node, 1), to); break;
    case ASK_DOUBLES: {
        bool flips = yes == next;
        DoubleCondition condition = flips ? double_condition_opposite(node->condition) : node->condition;
        asm_double_branch(g->as, condition, gen_float_input(node, 0), gen_float_input(node, 1), flips ? no : yes);
        if (!flips) go(g, no, next);
        break;
    }
    case ASK_TYPE: test_type(g, node, to); break;
    case ASK_TRUTHY: test_truth(g, node, to); break;
    case ASK_EQUAL: test_equality(g, node, to); break;
    }
}

void gen_answer(Generator *g, const Node *node) {
    Assembler *as = g->as;
    Gpr result = (Gpr)node->reg;
    if (node->variant == ASK_INTEGERS || node->variant == ASK_DOUBLES) {
        if (node->variant == ASK_INTEGERS)
            asm_set(as, node->width, node->condition, result, left_operand(node), gen_operand(node, 1));
        else
            asm_double_set(as, node->condition, result, gen_float_input(node, 0), gen_float_input(node, 1));
        asm_or(as, W32, result, result, gen_value(VALUE_FALSE));
        return;
    }
    AsmLabel yes = asm_new_label(as), no = asm_new_label(as), done = asm_new_label(as);
    gen_question(g, node, yes, no, no);
    asm_bind(as, no);
    asm_move(as, W32, result, gen_value(VALUE_FALSE));
    asm_jump(as, done);
    asm_bind(as, yes);
    asm_move(as, W32, result, gen_value(VALUE_TRUE));
    asm_bind(as, done);
}
