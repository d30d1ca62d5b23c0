/* operators.c: arithmetic, and the operators that convert. */
#include "jit/build/builder.h"

#include "jit/run/helpers.h"
#include "vm/exec/call.h"
#include "vm/value/convert.h"

typedef struct Operand {
    Node *node;
    TypeSet seen, expected;
} Operand;

static Operand operand_of(Builder *b, Node *node, TypeSet seen) {
    return (Operand){node, seen, ir_expect(b, node, seen)};
}
static Operand constant_operand(Builder *b, int32_t number) { return operand_of(b, ir_int(b, number), TYPE_INT); }
static bool is_numeric(Operand operand) { return types_within(operand.expected, TYPE_NUMBER | TYPE_ODDBALL); }

static bool may_overflow(const Builder *b) {
    return (b->note->flags & NOTE_OVERFLOWED) || build_is_cautious(b, CAUTION_ALONE);
}

/* ---- On int32s ---- */

static bool is_positive_constant(const Node *node) { return node_is_constant(node) && node_int(node) > 0; }

static Node *checked(Builder *b, Opcode op, Node *left, Node *right) {
    if (node_is_constant(left) && node_is_constant(right)) {
        double x = node_int(left), y = node_int(right);
        return ir_value(b, value_from_number(op == OP_ADD ? x + y : op == OP_SUB ? x - y : x * y));
    }
    if (op != OP_MUL) return ir_integer(b, op == OP_ADD ? IR_ADD_CHECKED : IR_SUB_CHECKED, REP_INT32, left, right);
    bool may_be_minus_zero = !is_positive_constant(left) && !is_positive_constant(right) && left != right;
    Node form = {.op = IR_MUL_CHECKED, .rep = REP_INT32, .variant = may_be_minus_zero};
    return node_is_constant(left) ? ir_add(b, &form, INPUTS(right, left)) : ir_add(b, &form, INPUTS(left, right));
}

/* For a dividend that is not negative: https://gmplib.org/~tege/divcnst-pldi94.pdf */
static Node *remainder_by_constant(Builder *b, Node *dividend, uint32_t divisor) {
    if ((divisor & (divisor - 1)) == 0)
        return ir_integer(b, IR_AND, REP_INT32, dividend, ir_int(b, (int32_t)divisor - 1));
    int shift = 31 + 32 - __builtin_clz(divisor - 1);
    int64_t reciprocal = (int64_t)(((uint64_t)1 << shift) / divisor + 1);
    Node *product = ir_integer(b, IR_MUL, REP_WORD, dividend, ir_bits(b, REP_WORD, reciprocal));
    Node *quotient = ir_integer(b, IR_SHR, REP_WORD, product, ir_int(b, shift));
    return ir_integer(b, IR_SUB, REP_INT32, dividend,
                      ir_integer(b, IR_MUL, REP_INT32, quotient, ir_int(b, (int32_t)divisor)));
}

static Node *int_remainder(Builder *b, Node *left, Node *right) {
    Node *zero = ir_int(b, 0);
    build_check(b, ask_integers(b, IF_GREATER, right, zero), EXIT_OVERFLOW);
    if (!build_is_cautious(b, CAUTION_ALONE)) {
        build_check(b, ask_integers(b, IF_GREATER_EQUAL, left, zero), EXIT_OVERFLOW);
        if (is_positive_constant(right)) return remainder_by_constant(b, left, (uint32_t)node_int(right));
        return ir_integer(b, IR_REM, REP_INT32, left, right);
    }
    Node *remainder = ir_integer(b, IR_REM, REP_INT32, left, right);
    Node *sign_of_zero = ir_select(b, IF_EQUAL, remainder, zero, left, zero);
    build_check(b, ask_integers(b, IF_GREATER_EQUAL, sign_of_zero, zero), EXIT_OVERFLOW);
    return remainder;
}

static Node *bitwise(Builder *b, Opcode op, Operand left, Operand right) {
    static const IrOp ops[] = {IR_AND, IR_OR, IR_XOR, IR_SHL, IR_SAR, IR_SHR};
    Node *x = build_truncated(b, left.node, left.seen), *y = build_truncated(b, right.node, right.seen);
    Node *bits = ir_integer(b, ops[op - OP_AND], REP_INT32, x, y);
    if (op != OP_SHR || (node_is_constant(y) && (node_int(y) & 31) != 0)) return bits;
    if (may_overflow(b)) return ir_unary(b, IR_UINT_TO_DOUBLE, REP_DOUBLE, bits);
    build_check(b, ask_integers(b, IF_GREATER_EQUAL, bits, ir_int(b, 0)), EXIT_OVERFLOW);
    return bits;
}

/* ---- On any numbers ---- */

static Node *on_doubles(Builder *b, Opcode op, Operand left, Operand right) {
    Node *x = build_double(b, left.node, left.seen), *y = build_double(b, right.node, right.seen);
    if (op == OP_POW && build_known_int(b, y) == ir_int(b, 2)) return ir_integer(b, IR_FMUL, REP_DOUBLE, x, x);
    if (op == OP_MOD || op == OP_POW)
        return ir_call_leaf(b, (AnyFunction *)(op == OP_MOD ? leaf_remainder : number_pow), REP_DOUBLE, MEMORY_FIXED,
                            INPUTS(x, y));
    static const IrOp ops[] = {IR_FADD, IR_FSUB, IR_FMUL, IR_FDIV};
    bool swaps = op == OP_MUL && node_is_constant(x);
    return ir_integer(b, ops[op - OP_ADD], REP_DOUBLE, swaps ? y : x, swaps ? x : y);
}

static Node *add_strings(Builder *b, Operand left, Operand right) {
    if (!types_within(left.expected | right.expected, TYPE_STRING | TYPE_NUMBER | TYPE_ODDBALL)) return NULL;
    if (left.expected == TYPE_STRING) build_check_type(b, left.node, TYPE_STRING);
    if (right.expected == TYPE_STRING) build_check_type(b, right.node, TYPE_STRING);
    int strings = (left.expected == TYPE_STRING) + (right.expected == TYPE_STRING);
    return build_help(b, strings == 2 ? help_concat : help_add, strings != 0 ? TYPE_STRING : TYPE_STRING | TYPE_NUMBER,
                      left.node, right.node, NULL);
}

/* `op` is from OP_ADD to OP_SHR. NULL if there is no fast way. */
static Node *binary(Builder *b, Opcode op, Operand left, Operand right) {
    if (!is_numeric(left) || !is_numeric(right)) return op == OP_ADD ? add_strings(b, left, right) : NULL;
    if (op >= OP_AND) return bitwise(b, op, left, right);
    bool are_ints = build_expects_int(b, left.node, left.seen) && build_expects_int(b, right.node, right.seen);
    bool overflows =
        op == OP_MOD ? (b->note->flags & NOTE_OVERFLOWED) || build_is_cautious(b, CAUTION_DYNAMIC) : may_overflow(b);
    if (op == OP_MOD && !overflows && (left.seen | right.seen) == TYPE_INT) are_ints = true; /* it saves a call */
    if (!are_ints || overflows) return on_doubles(b, op, left, right);
    if (op == OP_DIV || op == OP_POW) return build_int(b, on_doubles(b, op, left, right));
    Node *x = build_int(b, left.node), *y = build_int(b, right.node);
    return op == OP_MOD ? int_remainder(b, x, y) : checked(b, op, x, y);
}

static Node *to_number(Builder *b, Operand operand) {
    if (!is_numeric(operand)) return NULL;
    bool is_int = build_expects_int(b, operand.node, operand.seen);
    return is_int ? build_int(b, operand.node) : build_double(b, operand.node, operand.seen);
}

static Node *negate(Builder *b, Operand operand) {
    if (!is_numeric(operand)) return NULL;
    if (build_expects_int(b, operand.node, operand.seen) && !may_overflow(b))
        return checked(b, OP_MUL, build_int(b, operand.node), ir_int(b, -1));
    return ir_unary(b, IR_FNEG, REP_DOUBLE, build_double(b, operand.node, operand.seen));
}

static Node *step_by_one(Builder *b, Opcode op, Operand operand) {
    if (!is_numeric(operand)) return NULL;
    Node *before = to_number(b, operand);
    Node *after = binary(b, op == OP_INC || op == OP_POST_INC ? OP_ADD : OP_SUB, operand_of(b, before, TYPE_NUMBER),
                         constant_operand(b, 1));
    if (op == OP_INC || op == OP_DEC) return after;
    if (b->block) b->registers[OPERAND(b, 2)] = after;
    return before;
}

/* ---- Conversions ---- */

static Node *to_string(Builder *b, Operand operand) {
    if (operand.expected == TYPE_STRING) {
        build_check_type(b, operand.node, TYPE_STRING);
        return operand.node;
    }
    if (!types_within(operand.expected, TYPE_STRING | TYPE_NUMBER | TYPE_ODDBALL)) return NULL;
    return build_help(b, help_to_string, TYPE_STRING, operand.node, NULL, NULL);
}

static Node *to_key(Builder *b, Operand key) {
    if (key.expected & TYPE_OBJECT) return NULL;
    if (build_expects_int(b, key.node, key.seen)) return build_int(b, key.node);
    build_check(b, question_not(ask_type(b, key.node, TYPE_OBJECT)), EXIT_CHECK);
    return key.node;
}

static Node *type_name(Builder *b, Node *value) {
    Node form = {.op = IR_CALL_LEAF, .rep = REP_TAGGED, .function = (AnyFunction *)leaf_typeof, .type = TYPE_STRING};
    return ir_add(b, &form, INPUTS(build_tagged(b, value)));
}

static Node *operate(Builder *b, Opcode op) {
    Operand first = operand_of(b, build_operand(b, 2), build_seen(b, 0));
    if (op <= OP_SHR) return binary(b, op, first, operand_of(b, build_operand(b, 3), build_seen(b, 1)));
    if (op <= OP_SHR_INT) {
        Opcode general = op <= OP_MUL_INT ? op - OP_ADD_INT + OP_ADD : op - OP_AND_INT + OP_AND;
        return binary(b, general, first, constant_operand(b, (int32_t)operand_32(b->instruction + 3)));
    }
    switch (op) {
    case OP_NOT: return build_answer(b, question_not(ask_truthy(b, first.node, first.seen)));
    case OP_NEGATE: return negate(b, first);
    case OP_BIT_NOT: return is_numeric(first) ? bitwise(b, OP_XOR, first, constant_operand(b, -1)) : NULL;
    case OP_TYPEOF: return type_name(b, first.node);
    case OP_TO_NUMBER: return to_number(b, first);
    case OP_TO_STRING: return to_string(b, first);
    case OP_TO_KEY: return to_key(b, first);
    case OP_TO_KEY_OF:
        if (types_within(first.expected, TYPE_OBJECT))
            build_check_type(b, first.node, TYPE_OBJECT);
        else
            build_check(b, question_not(ask_type(b, first.node, TYPE_NULLISH)), EXIT_CHECK);
        return to_key(b, operand_of(b, build_operand(b, 3), build_seen(b, 1)));
    default: return step_by_one(b, op, first);
    }
}

bool build_operator(Builder *b) {
    Opcode op = *b->instruction;
    Node *result = NULL;
    if ((op >= OP_ADD && op <= OP_SHR_INT) || (op >= OP_NOT && op <= OP_TO_KEY) || op == OP_TO_KEY_OF)
        result = operate(b, op);
    else if (op == OP_CONCAT && OPERAND(b, 2) == 2)
        result = build_help(b, help_concat, TYPE_STRING, build_operand(b, 3), build_operand(b, 4), NULL);
    if (result) build_result(b, result);
    return result != NULL;
}
