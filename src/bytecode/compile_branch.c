/* compile_branch.c: expressions whose value only decides a jump, which fuses with a comparison where it can. */
#include "bytecode/compiler.h"

/* Each pair of opcodes is indexed by the outcome on which to jump. */
typedef struct Comparison {
    Opcode jumps[2], int_jumps[2];
} Comparison;

static const Comparison comparisons[] = {
    [TOKEN_EQUAL] = {{OP_JUMP_NE, OP_JUMP_EQ}, {OP_JUMP_NE_INT, OP_JUMP_EQ_INT}},
    [TOKEN_STRICT_EQUAL] = {{OP_JUMP_STRICT_NE, OP_JUMP_STRICT_EQ}, {OP_JUMP_STRICT_NE_INT, OP_JUMP_STRICT_EQ_INT}},
    [TOKEN_LESS] = {{OP_JUMP_NOT_LT, OP_JUMP_LT}, {OP_JUMP_NOT_LT_INT, OP_JUMP_LT_INT}},
    [TOKEN_GREATER] = {{OP_JUMP_NOT_GT, OP_JUMP_GT}, {OP_JUMP_NOT_GT_INT, OP_JUMP_GT_INT}},
    [TOKEN_LESS_EQUAL] = {{OP_JUMP_NOT_LE, OP_JUMP_LE}, {OP_JUMP_NOT_LE_INT, OP_JUMP_LE_INT}},
    [TOKEN_GREATER_EQUAL] = {{OP_JUMP_NOT_GE, OP_JUMP_GE}, {OP_JUMP_NOT_GE_INT, OP_JUMP_GE_INT}},
};

static bool is_equality(TokenKind op) { return op >= TOKEN_EQUAL && op <= TOKEN_STRICT_NOT_EQUAL; }
static bool is_comparison(TokenKind op) { return op >= TOKEN_EQUAL && op <= TOKEN_GREATER_EQUAL; }

static bool match_typeof(const Node *test, const Node *literal, TypeofResult *result) {
    static const char *const names[] = {
        [TYPEOF_UNDEFINED] = "undefined", [TYPEOF_OBJECT] = "object",     [TYPEOF_BOOLEAN] = "boolean",
        [TYPEOF_NUMBER] = "number",       [TYPEOF_STRING] = "string",     [TYPEOF_SYMBOL] = "symbol",
        [TYPEOF_BIGINT] = "bigint",       [TYPEOF_FUNCTION] = "function",
    };
    if (test->kind != NODE_UNARY || test->op != TOKEN_TYPEOF || literal->kind != NODE_STRING) return false;
    for (*result = 0; *result < COUNT_OF(names); ++*result)
        if (chars_equal(literal->word->text, chars_from_ascii(names[*result]))) return true;
    return false;
}

bool node_is_typeof_test(const Node *node) {
    TypeofResult result;
    return is_equality(node->op) &&
           (match_typeof(node->left, node->right, &result) || match_typeof(node->right, node->left, &result));
}

/* `op` is not a negation. */
static void compare_and_jump(Compiler *c, TokenKind op, uint32_t offset, Reg left, const Node *right, bool sense,
                             Label target) {
    bool is_undefined = node_is_undefined(c, right), is_nullish = is_undefined || right->kind == NODE_NULL;
    int32_t integer;
    if (op == TOKEN_EQUAL && is_nullish) {
        EMIT_OP(c, sense ? OP_JUMP_NULLISH : OP_JUMP_NOT_NULLISH, left, target);
    } else if (op == TOKEN_STRICT_EQUAL && is_undefined) {
        EMIT_OP(c, sense ? OP_JUMP_UNDEFINED : OP_JUMP_NOT_UNDEFINED, left, target);
    } else if (op == TOKEN_STRICT_EQUAL && is_nullish) {
        EMIT_OP(c, sense ? OP_JUMP_NULL : OP_JUMP_NOT_NULL, left, target);
    } else if (op == TOKEN_STRICT_EQUAL && right->kind == NODE_STRING) {
        EMIT_OP(c, sense ? OP_JUMP_EQ_STRING : OP_JUMP_NE_STRING, left, constant_string(c, right->word), target);
    } else {
        bool is_int = node_is_int32(right, &integer);
        uint32_t operand = is_int ? (uint32_t)integer : compile_value(c, right, NO_REG);
        if (op != TOKEN_STRICT_EQUAL) position_set(c, offset);
        EMIT_OP(c, is_int ? comparisons[op].int_jumps[sense] : comparisons[op].jumps[sense], left, operand, target);
    }
}

void compile_strict_equality_branch(Compiler *c, Reg left, const Node *right, bool sense, Label target) {
    Reg mark = c->next_register;
    compare_and_jump(c, TOKEN_STRICT_EQUAL, right->start, left, right, sense, target);
    c->next_register = mark;
}

static TokenKind mirrored(TokenKind op) {
    switch (op) {
    case TOKEN_LESS: return TOKEN_GREATER;
    case TOKEN_GREATER: return TOKEN_LESS;
    case TOKEN_LESS_EQUAL: return TOKEN_GREATER_EQUAL;
    case TOKEN_GREATER_EQUAL: return TOKEN_LESS_EQUAL;
    default: return op;
    }
}

static void compile_comparison(Compiler *c, const Node *node, bool sense, Label target) {
    const Node *left = node->left, *right = node->right;
    TokenKind op = node->op;
    if (op == TOKEN_NOT_EQUAL || op == TOKEN_STRICT_NOT_EQUAL) {
        op = op == TOKEN_NOT_EQUAL ? TOKEN_EQUAL : TOKEN_STRICT_EQUAL;
        sense = !sense;
    }
    if (left->kind == NODE_NUMBER || left->kind == NODE_STRING || left->kind == NODE_NULL ||
        node_is_undefined(c, left)) {
        left = node->right;
        right = node->left;
        op = mirrored(op);
    }
    TypeofResult type;
    if (is_equality(op) && match_typeof(left, right, &type))
        EMIT_OP(c, sense ? OP_JUMP_TYPEOF : OP_JUMP_NOT_TYPEOF, compile_typeof_operand(c, left->operand, NO_REG), type,
                target);
    else
        compare_and_jump(c, op, node->offset, compile_operand(c, left, node->end, NO_REG), right, sense, target);
}

static void compile_logical_branch(Compiler *c, const Node *node, bool sense, Label target) {
    bool deciding = node->op == TOKEN_OR; /* the outcome of an operand that settles the whole */
    Label settled = sense == deciding ? target : label_new(c);
    uint32_t base = c->spine.count;
    compile_branch(c, spine_push(c, node), deciding, settled);
    while (--c->spine.count > base) compile_branch(c, c->spine.items[c->spine.count]->right, deciding, settled);
    compile_branch(c, node->right, sense, target);
    if (settled != target) label_bind(c, settled);
}

void compile_branch(Compiler *c, const Node *node, bool sense, Label target) {
    session_check_stack(c->session);
    Reg mark = c->next_register;
    for (; node->kind == NODE_UNARY && node->op == TOKEN_NOT; node = node->operand) sense = !sense;
    if (node->kind == NODE_TRUE || node->kind == NODE_FALSE || node->kind == NODE_NUMBER) {
        if ((node->kind == NODE_NUMBER ? node->number != 0 : node->kind == NODE_TRUE) == sense) emit_jump(c, target);
    } else if (node->kind == NODE_LOGICAL && node->op != TOKEN_COALESCE) {
        compile_logical_branch(c, node, sense, target);
    } else if (node->kind == NODE_BINARY && is_comparison(node->op)) {
        compile_comparison(c, node, sense, target);
    } else if (node->kind == NODE_SEQUENCE) {
        const Node *item = node->list.first;
        for (; item->next; item = item->next) compile_effect(c, item);
        compile_branch(c, item, sense, target);
    } else {
        EMIT_OP(c, sense ? OP_JUMP_TRUE : OP_JUMP_FALSE, compile_value(c, node, NO_REG), target);
    }
    c->next_register = mark;
}
