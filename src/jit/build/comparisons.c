/* comparisons.c: the instructions that compare, and the jumps that test a value. */
#include "jit/build/builder.h"

#include "jit/run/helpers.h"
#include "vm/exec/call.h"

typedef struct Pair {
    Node *left, *right;
    TypeSet seen[2], expected[2];
} Pair;

static Pair pair_of(Builder *b, Node *left, Node *right) {
    Pair pair = {left, right, {build_seen(b, 0), build_seen(b, 1)}, {0}};
    pair.expected[0] = ir_expect(b, left, pair.seen[0]);
    pair.expected[1] = ir_expect(b, right, pair.seen[1]);
    return pair;
}

static bool both_expected(const Pair *pair, TypeSet types) {
    return types_within(pair->expected[0] | pair->expected[1], types);
}

static void check_both(Builder *b, const Pair *pair, TypeSet types) {
    build_check_type(b, pair->left, types);
    build_check_type(b, pair->right, types);
}

static Question ask_numbers(Builder *b, const Pair *pair, Condition on_ints, DoubleCondition on_doubles) {
    if (build_expects_int(b, pair->left, pair->seen[0]) && build_expects_int(b, pair->right, pair->seen[1])) {
        Node *left = build_int(b, pair->left);
        return ask_integers(b, on_ints, left, build_int(b, pair->right));
    }
    Node *left = build_double(b, pair->left, pair->seen[0]);
    return ask_doubles(on_doubles, left, build_double(b, pair->right, pair->seen[1]));
}

static Question ask_helper(Builder *b, Helper *helper, const Pair *pair, Node *third) {
    return ask_truthy(b, build_help(b, helper, TYPE_BOOLEAN, pair->left, pair->right, third), TYPE_BOOLEAN);
}

/* `op` is from OP_LT to OP_GE. */
static bool ask_order(Builder *b, Opcode op, const Pair *pair, Question *out) {
    static const Condition on_ints[] = {IF_LESS, IF_LESS_EQUAL, IF_GREATER, IF_GREATER_EQUAL};
    static const DoubleCondition on_doubles[] = {IF_DOUBLE_LESS, IF_DOUBLE_LESS_EQUAL, IF_DOUBLE_GREATER,
                                                 IF_DOUBLE_GREATER_EQUAL};
    if (both_expected(pair, TYPE_NUMBER | TYPE_ODDBALL))
        *out = ask_numbers(b, pair, on_ints[op - OP_LT], on_doubles[op - OP_LT]);
    else if (both_expected(pair, TYPE_NUMBER | TYPE_ODDBALL | TYPE_STRING))
        *out = ask_helper(b, help_order, pair, ir_int(b, op));
    else
        return false;
    return true;
}

static Question ask_strictly_equal(Builder *b, const Pair *pair) {
    if (both_expected(pair, TYPE_NUMBER)) return ask_numbers(b, pair, IF_EQUAL, IF_DOUBLE_EQUAL);
    Question question = ask_equal(b, pair->left, pair->right);
    if (!FAILED(question.answer) || question.form.variant != ASK_EQUAL) return question;
    for (int side = 0; side < 2; side++) {
        if (!types_within(pair->expected[side], TYPE_OBJECT)) continue;
        build_check_type(b, side == 0 ? pair->left : pair->right, TYPE_OBJECT);
        return ask_equal(b, pair->left, pair->right);
    }
    bool may_take_long = (b->note->flags & NOTE_IRREGULAR) || build_is_cautious(b, CAUTION_ALONE) ||
                         (pair->expected[0] & pair->expected[1] & TYPE_BIGINT);
    return may_take_long ? ask_helper(b, help_strict_equal, pair, NULL) : question;
}

static Node *null_for_undefined(Builder *b, Node *value) {
    value = build_tagged(b, value);
    if (!(ir_type(b, value) & TYPE_UNDEFINED)) return value;
    return ir_select(b, IF_EQUAL, value, ir_value(b, VALUE_UNDEFINED), ir_value(b, VALUE_NULL), value);
}

static bool ask_loosely_equal(Builder *b, const Pair *pair, Question *out) {
    static const TypeSet alike[] = {TYPE_STRING, TYPE_OBJECT, TYPE_BOOLEAN};
    for (size_t i = 0; i < COUNT_OF(alike); i++) {
        if (!both_expected(pair, alike[i])) continue;
        check_both(b, pair, alike[i]);
        *out = ask_strictly_equal(b, pair);
        return true;
    }
    if (ir_is(b, pair->left, TYPE_NULLISH) || ir_is(b, pair->right, TYPE_NULLISH)) {
        *out = ask_type(b, ir_is(b, pair->left, TYPE_NULLISH) ? pair->right : pair->left, TYPE_NULLISH);
    } else if (both_expected(pair, TYPE_NUMBER | TYPE_BOOLEAN)) {
        *out = ask_numbers(b, pair, IF_EQUAL, IF_DOUBLE_EQUAL);
    } else if (both_expected(pair, TYPE_OBJECT | TYPE_NULLISH)) {
        check_both(b, pair, TYPE_OBJECT | TYPE_NULLISH);
        Node *left = null_for_undefined(b, pair->left);
        *out = ask_integers(b, IF_EQUAL, left, null_for_undefined(b, pair->right));
    } else if (both_expected(pair, TYPE_NUMBER | TYPE_ODDBALL | TYPE_STRING)) {
        *out = ask_helper(b, help_loose_equal, pair, NULL);
    } else {
        return false;
    }
    return true;
}

/* `op` is from OP_LT to OP_STRICT_NE. */
static bool ask_comparison(Builder *b, Opcode op, Node *left, Node *right, Question *out) {
    Pair pair = pair_of(b, left, right);
    if (op <= OP_GE) return ask_order(b, op, &pair, out);
    if (op >= OP_STRICT_EQ)
        *out = ask_strictly_equal(b, &pair);
    else if (!ask_loosely_equal(b, &pair, out))
        return false;
    if (op == OP_NE || op == OP_STRICT_NE) *out = question_not(*out);
    return true;
}

static bool ask_jump_comparison(Builder *b, Opcode op, Question *out) {
    bool has_constant = op >= OP_JUMP_LT_INT;
    Node *right = has_constant ? ir_int(b, (int32_t)operand_32(b->instruction + 2)) : build_operand(b, 2);
    if (has_constant) op -= OP_JUMP_LT_INT - OP_JUMP_LT;
    bool is_negated = op >= OP_JUMP_NOT_LT && op <= OP_JUMP_NOT_GE;
    Opcode plain = op <= OP_JUMP_GE ? op - OP_JUMP_LT + OP_LT : op - OP_JUMP_NOT_LT + OP_LT;
    if (!ask_comparison(b, plain, build_operand(b, 1), right, out)) return false;
    if (is_negated) *out = question_not(*out);
    return true;
}

static TypeSet types_named(TypeofResult name) {
    static const TypeSet types[] = {[TYPEOF_UNDEFINED] = TYPE_UNDEFINED, [TYPEOF_OBJECT] = TYPE_UNCALLABLE | TYPE_NULL,
                                    [TYPEOF_BOOLEAN] = TYPE_BOOLEAN,     [TYPEOF_NUMBER] = TYPE_NUMBER,
                                    [TYPEOF_STRING] = TYPE_STRING,       [TYPEOF_SYMBOL] = TYPE_SYMBOL,
                                    [TYPEOF_BIGINT] = TYPE_BIGINT,       [TYPEOF_FUNCTION] = TYPE_CALLABLE};
    return types[name];
}

/* The question of the first of a pair of jumps, of which the second is its opposite. */
static Question ask_test(Builder *b, Opcode op) {
    Node *value = build_operand(b, 1);
    switch (op) {
    case OP_JUMP_TRUE: return ask_truthy(b, value, build_seen(b, 0));
    case OP_JUMP_NULLISH: return ask_type(b, value, TYPE_NULLISH);
    case OP_JUMP_UNDEFINED: return ask_type(b, value, TYPE_UNDEFINED);
    case OP_JUMP_NULL: return ask_type(b, value, TYPE_NULL);
    case OP_JUMP_TYPEOF: return ask_type(b, value, types_named(OPERAND(b, 2)));
    default: {
        const Name *text = b->activation->body->code->constants[operand_32(b->instruction + 2)].name;
        Pair pair = pair_of(b, value, build_string_constant(b, text));
        return ask_strictly_equal(b, &pair);
    }
    }
}

bool build_comparison(Builder *b) {
    Opcode op = *b->instruction;
    Question question;
    if (op >= OP_LT && op <= OP_STRICT_NE) {
        if (!ask_comparison(b, op, build_operand(b, 2), build_operand(b, 3), &question)) return false;
        build_result(b, build_answer(b, question));
        return true;
    }
    if (op <= OP_JUMP || op >= OP_SWITCH_INT) return false;
    if (op >= OP_JUMP_LT && op <= OP_JUMP_STRICT_NE_INT) {
        if (!ask_jump_comparison(b, op, &question)) return false;
    } else {
        uint32_t is_opposite = (op - (op < OP_JUMP_LT ? OP_JUMP_TRUE : OP_JUMP_EQ_STRING)) & 1;
        question = ask_test(b, op - is_opposite);
        if (is_opposite) question = question_not(question);
    }
    build_jump_if(b, question);
    return true;
}
