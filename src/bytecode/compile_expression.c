/* compile_expression.c: the value of each kind of expression, and the operators. */
#include "bytecode/compiler.h"

#include <math.h>

Reg compile_to_new(Compiler *c, const Node *node) {
    Reg reg = register_new(c);
    compile_into(c, node, reg);
    return reg;
}

/* The identifier whose variable holds the node's value once it has run, or NULL. */
static const Node *holder_of(const Node *node) {
    if (node->kind == NODE_ASSIGN)
        node = node->left;
    else if (node->kind == NODE_UPDATE && node->is_prefix)
        node = node->operand;
    return node->kind == NODE_IDENTIFIER ? node : NULL;
}

Reg compile_operand(Compiler *c, const Node *node, uint32_t limit, Reg hint) {
    if (node == c->finished_link) {
        c->finished_link = NULL;
        return c->finished_register;
    }
    const Node *holder = holder_of(node);
    if (holder && holder->name.variable && holder->name.next_write >= limit) {
        Place place = place_of(c, holder);
        if (place.where == PLACE_REGISTER && (holder == node || place_is_writable(place))) {
            if (holder != node || place.needs_check) compile_effect(c, node);
            return place.index;
        }
    }
    if (hint == NO_REG) hint = register_new(c);
    compile_into(c, node, hint);
    return hint;
}

bool node_is_undefined(Compiler *c, const Node *node) {
    if (node->kind == NODE_UNARY) return node->op == TOKEN_VOID && node->operand->kind == NODE_NUMBER;
    return node->kind == NODE_IDENTIFIER && node->name.word->keyword == TOKEN_UNDEFINED &&
           place_of(c, node).where == PLACE_GLOBAL;
}

static NOINLINE void compile_identifier(Compiler *c, const Node *node, Reg dst) {
    Place place = place_of(c, node);
    Word *name = node->name.word;
    if (place.where == PLACE_GLOBAL && name->keyword == TOKEN_UNDEFINED) {
        EMIT(c, LOAD_UNDEFINED, dst);
    } else if (place.where == PLACE_GLOBAL && chars_equal(name->text, chars_from_ascii("NaN"))) {
        emit_number(c, dst, NAN);
    } else if (place.where == PLACE_GLOBAL && chars_equal(name->text, chars_from_ascii("Infinity"))) {
        emit_number(c, dst, INFINITY);
    } else {
        if (place.where >= PLACE_GLOBAL || place.needs_check || place.kind == BINDING_IMPORT)
            position_set(c, node->start);
        place_load(c, place, name, dst);
    }
}

/* Unary operators */

Reg compile_typeof_operand(Compiler *c, const Node *node, Reg hint) {
    Place place = node->kind == NODE_IDENTIFIER ? place_of(c, node) : (Place){.where = PLACE_REGISTER};
    if (place.where < PLACE_GLOBAL) return compile_value(c, node, hint);
    Reg reg = register_scratch(c, hint);
    position_set(c, node->start);
    if (place.where == PLACE_GLOBAL) {
        EMIT(c, GET_GLOBAL_OR_UNDEFINED, reg, cache_shared(c, OP_GET_GLOBAL_OR_UNDEFINED, node->name.word, NULL));
    } else {
        uint32_t name = constant_string(c, node->name.word);
        EMIT(c, FIND_NAME, reg, name);
        EMIT_OP(c, word_is_pseudo(node->name.word) ? OP_GET_FOUND : OP_GET_FOUND_OR_UNDEFINED, reg, reg, name);
    }
    return reg;
}

static NOINLINE void compile_unary(Compiler *c, const Node *node, Reg dst) {
    switch (node->op) {
    case TOKEN_DELETE: compile_delete(c, node->operand, dst); return;
    case TOKEN_TYPEOF: EMIT(c, TYPEOF, dst, compile_typeof_operand(c, node->operand, scratch_hint(c, dst))); return;
    case TOKEN_VOID:
        while (node->operand->kind == NODE_UNARY && node->operand->op == TOKEN_VOID) node = node->operand;
        compile_effect(c, node->operand);
        EMIT(c, LOAD_UNDEFINED, dst);
        return;
    default: break;
    }
    Reg value = compile_value(c, node->operand, scratch_hint(c, dst));
    if (node->op != TOKEN_NOT) position_set(c, node->start);
    EMIT_OP(c,
            node->op == TOKEN_NOT     ? OP_NOT
            : node->op == TOKEN_MINUS ? OP_NEGATE
            : node->op == TOKEN_PLUS  ? OP_TO_NUMBER
                                      : OP_BIT_NOT,
            dst, value);
}

/* Binary operators */

typedef struct Operator {
    Opcode opcode;
    Opcode with_int; /* OP_NOP if there is none */
    bool commutes;   /* with an integer literal */
} Operator;

static const Operator operators[TOKEN_COUNT] = {
    [TOKEN_PLUS] = {OP_ADD, OP_ADD_INT, false},
    [TOKEN_MINUS] = {OP_SUB, OP_SUB_INT, false},
    [TOKEN_STAR] = {OP_MUL, OP_MUL_INT, true},
    [TOKEN_BIT_AND] = {OP_AND, OP_AND_INT, true},
    [TOKEN_BIT_OR] = {OP_OR, OP_OR_INT, true},
    [TOKEN_BIT_XOR] = {OP_XOR, OP_XOR_INT, true},
    [TOKEN_SHIFT_LEFT] = {OP_SHL, OP_SHL_INT, false},
    [TOKEN_SHIFT_RIGHT] = {OP_SAR, OP_SAR_INT, false},
    [TOKEN_SHIFT_RIGHT_UNSIGNED] = {OP_SHR, OP_SHR_INT, false},
    [TOKEN_SLASH] = {.opcode = OP_DIV},
    [TOKEN_PERCENT] = {.opcode = OP_MOD},
    [TOKEN_POWER] = {.opcode = OP_POW},
    [TOKEN_LESS] = {.opcode = OP_LT},
    [TOKEN_LESS_EQUAL] = {.opcode = OP_LE},
    [TOKEN_GREATER] = {.opcode = OP_GT},
    [TOKEN_GREATER_EQUAL] = {.opcode = OP_GE},
    [TOKEN_EQUAL] = {.opcode = OP_EQ},
    [TOKEN_NOT_EQUAL] = {.opcode = OP_NE},
    [TOKEN_STRICT_EQUAL] = {.opcode = OP_STRICT_EQ},
    [TOKEN_STRICT_NOT_EQUAL] = {.opcode = OP_STRICT_NE},
    [TOKEN_IN] = {.opcode = OP_IN},
    [TOKEN_INSTANCEOF] = {.opcode = OP_INSTANCEOF},
};

void compile_operation(Compiler *c, TokenKind op, uint32_t offset, Reg dst, Reg left, const Node *right) {
    Operator form = operators[op];
    Reg mark = c->next_register;
    int32_t integer;
    if (form.with_int != OP_NOP && node_is_int32(right, &integer)) {
        position_set(c, offset);
        EMIT_OP(c, form.with_int, dst, left, (uint32_t)integer);
        return;
    }
    Reg value = compile_value(c, right, dst == left ? NO_REG : scratch_hint(c, dst));
    position_set(c, offset);
    EMIT_OP(c, form.opcode, dst, left, value, op == TOKEN_INSTANCEOF ? cache_named(c, "prototype") : 0);
    c->next_register = mark;
}

const Node *spine_push(Compiler *c, const Node *node) {
    const Node *top = node;
    for (; node->kind == top->kind && (node->kind == NODE_BINARY || node->op == top->op); node = node->left)
        STACK_PUSH(c->session, &c->spine, node);
    return node;
}

static NOINLINE void compile_boolean_by_branch(Compiler *c, const Node *node, Reg dst) {
    Reg result = register_scratch(c, dst);
    Label done = label_new(c);
    EMIT(c, LOAD_TRUE, result);
    compile_branch(c, node, true, done);
    EMIT(c, LOAD_FALSE, result);
    label_bind(c, done);
    emit_move(c, dst, result);
}

static bool is_power(const Node *node) { return node->kind == NODE_BINARY && node->op == TOKEN_POWER; }

/* `a ** b ** c` leans right: its bases are evaluated first, and then raised from the last to the first. */
static NOINLINE void compile_powers(Compiler *c, const Node *node, Reg dst) {
    uint32_t first = c->spine.count;
    for (const Node *step = node; is_power(step); step = step->right) STACK_PUSH(c->session, &c->spine, step);
    uint32_t count = c->spine.count - first;
    Reg *bases = TREE_ARRAY(c->session, Reg, count), exponent = register_scratch(c, dst);
    for (uint32_t i = 0; i < count; i++)
        bases[i] = compile_operand(c, c->spine.items[first + i]->left, node->end, NO_REG);
    compile_into(c, c->spine.items[c->spine.count - 1]->right, exponent);
    while (count-- > 0) {
        position_set(c, c->spine.items[--c->spine.count]->offset);
        EMIT(c, POW, count == 0 ? dst : exponent, bases[count], exponent);
    }
}

static NOINLINE void compile_binary(Compiler *c, const Node *node, Reg dst) {
    if (is_power(node) && is_power(node->right)) {
        compile_powers(c, node, dst);
        return;
    }
    if (node_is_typeof_test(node)) {
        compile_boolean_by_branch(c, node, dst);
        return;
    }
    uint32_t base = c->spine.count;
    const Node *leftmost = spine_push(c, node), *first = c->spine.items[c->spine.count - 1];
    Reg sum = first == node ? scratch_hint(c, dst) : register_scratch(c, dst);
    int32_t integer;
    bool swaps = operators[first->op].commutes && node_is_int32(leftmost, &integer);
    Reg left = swaps ? compile_value(c, first->right, sum) : compile_operand(c, leftmost, first->end, sum);
    while (c->spine.count > base) {
        const Node *step = c->spine.items[--c->spine.count];
        compile_operation(c, step->op, step->offset, step == node ? dst : sum, left,
                          step == first && swaps ? leftmost : step->right);
        left = sum;
    }
}

Opcode short_circuit_jump(TokenKind op) {
    return op == TOKEN_AND ? OP_JUMP_FALSE : op == TOKEN_OR ? OP_JUMP_TRUE : OP_JUMP_NOT_NULLISH;
}

static NOINLINE void compile_logical(Compiler *c, const Node *node, Reg dst) {
    Reg result = register_scratch(c, dst);
    Label done = label_new(c);
    uint32_t base = c->spine.count;
    compile_into(c, spine_push(c, node), result);
    while (c->spine.count > base) {
        EMIT_OP(c, short_circuit_jump(node->op), result, done);
        compile_into(c, c->spine.items[--c->spine.count]->right, result);
    }
    label_bind(c, done);
    emit_move(c, dst, result);
}

static void compile_into_or_discard(Compiler *c, const Node *node, Reg dst) {
    if (dst == NO_REG)
        compile_effect(c, node);
    else
        compile_into(c, node, dst);
}

static NOINLINE void compile_conditional(Compiler *c, const Node *node, Reg dst) {
    Label done = label_new(c);
    for (; node->kind == NODE_CONDITIONAL; node = node->branch.otherwise) {
        Label otherwise = label_new(c);
        compile_branch(c, node->branch.test, false, otherwise);
        compile_into_or_discard(c, node->branch.then, dst);
        emit_jump(c, done);
        label_bind(c, otherwise);
    }
    compile_into_or_discard(c, node, dst);
    label_bind(c, done);
}

static NOINLINE void compile_sequence(Compiler *c, const Node *node, Reg dst) {
    for (const Node *item = node->list.first; item; item = item->next)
        compile_into_or_discard(c, item, item->next ? NO_REG : dst);
}

static NOINLINE void compile_private_in(Compiler *c, const Node *node, Reg dst) {
    Reg object = compile_value(c, node->right, scratch_hint(c, dst)), name = compile_value(c, node->left, NO_REG);
    position_set(c, node->offset);
    EMIT(c, HAS_PRIVATE, dst, name, object);
}

static NOINLINE void compile_import(Compiler *c, const Node *node, Reg dst) {
    Reg specifier = compile_operand(c, node->left, node->end, scratch_hint(c, dst)), options = register_new(c);
    if (node->right)
        compile_into(c, node->right, options);
    else
        EMIT(c, LOAD_UNDEFINED, options);
    position_set(c, node->start);
    EMIT(c, IMPORT, dst, specifier, options);
}

static NOINLINE void compile_await(Compiler *c, const Node *node, Reg dst) {
    Reg value = compile_value(c, node->operand, scratch_hint(c, dst));
    position_set(c, node->start);
    EMIT(c, AWAIT, dst, value);
}

static NOINLINE void compile_function_expression(Compiler *c, const Node *node, Reg dst) {
    position_set(c, node->start);
    emit_closure(c, dst, node->function.outline);
}

static NOINLINE void compile_bigint(Compiler *c, const Node *node, Reg dst) {
    EMIT(c, LOAD_CONST, dst, constant_bigint(c, node->word));
}

static NOINLINE void emit_load(Compiler *c, Opcode opcode, Reg dst) { EMIT_OP(c, opcode, dst); }

static NOINLINE void compile_regexp(Compiler *c, const Node *node, Reg dst) {
    position_set(c, node->start);
    EMIT(c, NEW_REGEXP, dst,
         constant_compound(c, CONSTANT_REGEXP, (Word *[]){node->texts.first, node->texts.second}, 2));
}

static NOINLINE void compile_member_value(Compiler *c, const Node *node, Reg dst) {
    compile_member(c, node, &dst, node->end, scratch_hint(c, dst), false);
}

/* Each case is a tail call that is kept out of line, so that a level of nesting takes only the stack that it needs. */
static NOINLINE void compile_node(Compiler *c, const Node *node, Reg dst) {
    switch (node->kind) {
    case NODE_NUMBER: emit_number(c, dst, node->number); break;
    case NODE_STRING: emit_string(c, dst, node->word); break;
    case NODE_BIGINT: compile_bigint(c, node, dst); break;
    case NODE_NULL: emit_load(c, OP_LOAD_NULL, dst); break;
    case NODE_TRUE: emit_load(c, OP_LOAD_TRUE, dst); break;
    case NODE_FALSE: emit_load(c, OP_LOAD_FALSE, dst); break;
    case NODE_ELISION: emit_load(c, OP_LOAD_HOLE, dst); break;
    case NODE_REGEXP: compile_regexp(c, node, dst); break;
    case NODE_TEMPLATE: compile_template(c, node, dst); break;
    case NODE_TEMPLATE_OBJECT: compile_template_object(c, node, dst); break;
    case NODE_IDENTIFIER: compile_identifier(c, node, dst); break;
    case NODE_IMPORT_META: emit_load(c, OP_IMPORT_META, dst); break;
    case NODE_ARRAY: compile_elements(c, node->list.first, dst, node->start); break;
    case NODE_OBJECT: compile_object(c, node, dst); break;
    case NODE_FUNCTION: compile_function_expression(c, node, dst); break;
    case NODE_CLASS: compile_class(c, node, dst, NO_REG); break;
    case NODE_MEMBER:
    case NODE_INDEX:
    case NODE_PRIVATE_MEMBER:
    case NODE_SUPER_MEMBER: compile_member_value(c, node, dst); break;
    case NODE_SUPER_CALL: compile_super_call(c, node, dst); break;
    case NODE_CALL: compile_call(c, node, dst); break;
    case NODE_NEW: compile_new(c, node, dst); break;
    case NODE_CHAIN: compile_chain(c, node, dst); break;
    case NODE_IMPORT: compile_import(c, node, dst); break;
    case NODE_UNARY: compile_unary(c, node, dst); break;
    case NODE_UPDATE: compile_update(c, node, dst); break;
    case NODE_BINARY: compile_binary(c, node, dst); break;
    case NODE_LOGICAL: compile_logical(c, node, dst); break;
    case NODE_PRIVATE_IN: compile_private_in(c, node, dst); break;
    case NODE_CONDITIONAL: compile_conditional(c, node, dst); break;
    case NODE_ASSIGN: compile_assignment(c, node, dst); break;
    case NODE_SEQUENCE: compile_sequence(c, node, dst); break;
    case NODE_YIELD: compile_yield(c, node, dst); break;
    case NODE_YIELD_STAR: compile_yield_star(c, node, dst); break;
    case NODE_AWAIT: compile_await(c, node, dst); break;
    default: UNREACHABLE();
    }
}

/* Chains. A link is a node that starts by evaluating one operand, and whose own value can then replace it in the same
 * register: `a.b`, `a[b]`, `a(b)`, `a.b(c)`, `new a`, `-a`, `await a`. */

/* That operand, or NULL if the node is no link. */
static ALWAYS_INLINE const Node *link_operand(const Node *node) {
    switch (node->kind) {
    case NODE_MEMBER:
    case NODE_INDEX:
    case NODE_PRIVATE_MEMBER: return node->left;
    case NODE_CALL: {
        const Node *callee = node->call.callee;
        bool is_method = callee->kind >= NODE_MEMBER && callee->kind <= NODE_PRIVATE_MEMBER;
        return is_method ? callee->left : callee;
    }
    case NODE_NEW: return node->call.callee;
    case NODE_UNARY: return node->op == TOKEN_DELETE || node->op == TOKEN_VOID ? NULL : node->operand;
    case NODE_AWAIT: return node->operand;
    /* It takes a register before its operand does, so only a run of them is worth a second one. */
    case NODE_YIELD: return node->operand && node->operand->kind == NODE_YIELD ? node->operand : NULL;
    default: return NULL;
    }
}

/* Compiles `link` and the links below it, innermost first, so that a chain of any length takes no machine stack. Each
 * finds its operand in `finished_link`, as will the node above `link`. */
static NOINLINE void compile_links(Compiler *c, const Node *link, Reg dst) {
    Reg value = register_scratch(c, dst), mark = c->next_register;
    uint32_t base = c->spine.count;
    for (const Node *operand; (operand = link_operand(link)); link = operand) STACK_PUSH(c->session, &c->spine, link);
    while (c->spine.count > base) {
        link = c->spine.items[--c->spine.count];
        compile_node(c, link, value);
        ASSERT(!c->finished_link);
        c->next_register = mark;
        c->finished_link = link;
        c->finished_register = value;
    }
}

void compile_into(Compiler *c, const Node *node, Reg dst) {
    session_check_stack(c->session);
    Reg mark = c->next_register;
    const Node *operand = link_operand(node);
    if (operand && link_operand(operand)) compile_links(c, operand, dst);
    compile_node(c, node, dst);
    c->next_register = mark;
}

static NOINLINE void compile_logical_effect(Compiler *c, const Node *node) {
    Label done = label_new(c);
    if (node->op == TOKEN_COALESCE)
        EMIT(c, JUMP_NOT_NULLISH, compile_value(c, node->left, NO_REG), done);
    else
        compile_branch(c, node->left, node->op == TOKEN_OR, done);
    compile_effect(c, node->right);
    label_bind(c, done);
}

void compile_effect(Compiler *c, const Node *node) {
    session_check_stack(c->session);
    Reg mark = c->next_register;
    switch (node->kind) {
    case NODE_NUMBER:
    case NODE_STRING:
    case NODE_NULL:
    case NODE_TRUE:
    case NODE_FALSE: break;
    case NODE_IDENTIFIER:
        compile_identifier(c, node, place_of(c, node).where == PLACE_REGISTER ? NO_REG : register_new(c));
        break;
    case NODE_ASSIGN: compile_assignment(c, node, NO_REG); break;
    case NODE_UPDATE: compile_update(c, node, NO_REG); break;
    case NODE_SEQUENCE: compile_sequence(c, node, NO_REG); break;
    case NODE_CONDITIONAL: compile_conditional(c, node, NO_REG); break;
    case NODE_LOGICAL: compile_logical_effect(c, node); break;
    default: compile_to_new(c, node);
    }
    c->next_register = mark;
}
