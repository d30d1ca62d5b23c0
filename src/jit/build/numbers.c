/* numbers.c: changing how a value is held. A conversion needs nothing but its input, so it may leave a loop though the
 * rest of its instruction cannot. */
#include "jit/build/builder.h"

#include "vm/value/convert.h"

#include <math.h>

static double node_double(const Node *node) {
    double number;
    memcpy(&number, &node->constant, sizeof number);
    return number;
}

static Value node_value(const Node *node) {
    if (node->rep == REP_INT32) return value_from_int(node_int(node));
    return node->rep == REP_DOUBLE ? value_from_number(node_double(node)) : (Value){(uint64_t)node->constant};
}

static bool is_constant_number(const Node *node) {
    return node_is_constant(node) && node->rep != REP_WORD && value_is_number(node_value(node));
}

static Node *convert(Builder *b, Node form, Node *input) {
    uint32_t floor = b->floor;
    b->floor = 0;
    if (input->rep == REP_TAGGED) form.known[0] = ir_type(b, input);
    Node *converted = ir_add(b, &form, INPUTS(input));
    b->floor = floor;
    return converted;
}

Node *build_tagged(Builder *b, Node *value) {
    if (value->rep != REP_INT32 && value->rep != REP_DOUBLE) return value;
    if (node_is_constant(value)) return ir_value(b, node_value(value));
    bool is_int = value->rep == REP_INT32;
    Node form = {.op = is_int ? IR_BOX_INT : IR_BOX_DOUBLE, .rep = REP_TAGGED, .type = is_int ? TYPE_INT : TYPE_DOUBLE};
    return convert(b, form, value);
}

/* `expected` is how the number is likely to be held. */
static Node *unbox(Builder *b, IrOp op, Node *value, TypeSet expected) {
    value->is_unboxed = true;
    Node form = {.op = op, .rep = op == IR_UNBOX_NUMBER ? REP_DOUBLE : REP_INT32, .known = {TYPE_NONE, expected}};
    Node *number = convert(b, form, value);
    Knowledge *knowledge = ir_learn(b, value, number->block, TYPE_NUMBER);
    if (op == IR_UNBOX_INT) knowledge->as_int = number;
    return number;
}

Node *build_known_int(Builder *b, Node *value) {
    value = node_without_box(value);
    if (value->rep == REP_INT32) return value;
    if (value->op == IR_INT_TO_DOUBLE) return value->inputs[0];
    if (is_constant_number(value))
        return value_is_int(node_value(value)) ? ir_int(b, value_as_int(node_value(value))) : NULL;
    if (value->rep != REP_TAGGED) return NULL;
    for (Knowledge *known = value->knowledge; (known = ir_knowledge(b, known)); known = known->older)
        if (known->as_int) return known->as_int;
    /* Its own type makes the check vanish, so this needs no exit even where there is no instruction to go back to. */
    if (value->type != TYPE_INT) return NULL;
    return ir_add(b, &(Node){.op = IR_OR, .rep = REP_INT32}, INPUTS(value, ir_int(b, 0)));
}

static Node *to_int(Builder *b, Node *value, bool keeps_zero_sign) {
    Node *known = build_known_int(b, value);
    if (known) return known;
    value = node_without_box(value);
    if (value->rep == REP_TAGGED) return unbox(b, IR_UNBOX_INT, value, TYPE_INT);
    return convert(b, (Node){.op = IR_DOUBLE_TO_INT, .rep = REP_INT32, .variant = keeps_zero_sign}, value);
}

Node *build_int(Builder *b, Node *value) { return to_int(b, value, true); }
Node *build_index(Builder *b, Node *value) { return to_int(b, value, false); }

bool build_expects_int(Builder *b, Node *value, TypeSet seen) {
    if (build_known_int(b, value)) return true;
    value = node_without_box(value);
    return value->rep == REP_TAGGED && value->type != TYPE_DOUBLE && ir_expect(b, value, seen) == TYPE_INT;
}

static Node *replace(Builder *b, Node *value, Value from, Value to) {
    return ir_select(b, IF_EQUAL, value, ir_value(b, from), ir_value(b, to), value);
}

/* Turns the oddballs that are expected into numbers. */
static Node *without_oddballs(Builder *b, Node *value, TypeSet expected) {
    if (value->rep != REP_TAGGED) return value;
    if (value->type == TYPE_BOOLEAN) return ir_integer(b, IR_AND, REP_INT32, value, ir_int(b, 1));
    if (expected & TYPE_UNDEFINED) value = replace(b, value, VALUE_UNDEFINED, VALUE_NAN);
    if (expected & TYPE_NULL) value = replace(b, value, VALUE_NULL, value_from_int(0));
    if (expected & TYPE_BOOLEAN)
        value = replace(b, replace(b, value, VALUE_FALSE, value_from_int(0)), VALUE_TRUE, value_from_int(1));
    return value;
}

Node *build_double(Builder *b, Node *value, TypeSet seen) {
    TypeSet expected = ir_expect(b, value, seen);
    value = without_oddballs(b, node_without_box(value), expected);
    if (value->rep == REP_DOUBLE) return value;
    if (is_constant_number(value)) return ir_double(b, value_as_number(node_value(value)));
    Node *known = build_known_int(b, value);
    if (known) return convert(b, (Node){.op = IR_INT_TO_DOUBLE, .rep = REP_DOUBLE}, known);
    return unbox(b, IR_UNBOX_NUMBER, value, expected);
}

/* ---- ToInt32. A short sum of int32s is exact as a double, so it may as well wrap round as it goes. ---- */

static bool is_whole_constant(const Node *node, double limit) {
    return node_is_constant(node) && fabs(node_double(node)) <= limit && trunc(node_double(node)) == node_double(node);
}

static bool is_exact_sum(const Node *node, unsigned *budget) {
    if (*budget == 0) return false;
    --*budget;
    if (node->op == IR_INT_TO_DOUBLE || node->op == IR_UINT_TO_DOUBLE || is_whole_constant(node, 0x1p32)) return true;
    if (node->op == IR_FMUL)
        return node->inputs[0]->op == IR_INT_TO_DOUBLE && is_whole_constant(node->inputs[1], 0x1p16);
    return (node->op == IR_FADD || node->op == IR_FSUB) && is_exact_sum(node->inputs[0], budget) &&
           is_exact_sum(node->inputs[1], budget);
}

static Node *wrapping_sum(Builder *b, Node *node) {
    if (node_is_constant(node)) return ir_int(b, double_to_int32(node_double(node)));
    if (node->input_count == 1) return node->inputs[0];
    Node *left = wrapping_sum(b, node->inputs[0]), *right = wrapping_sum(b, node->inputs[1]);
    return ir_integer(b, node->op == IR_FADD ? IR_ADD : node->op == IR_FSUB ? IR_SUB : IR_MUL, REP_INT32, left, right);
}

Node *build_truncated(Builder *b, Node *value, TypeSet seen) {
    TypeSet expected = ir_expect(b, value, seen);
    value = without_oddballs(b, node_without_box(value), expected);
    Node *known = build_known_int(b, value);
    if (known) return known;
    if (is_constant_number(value)) return ir_int(b, double_to_int32(value_as_number(node_value(value))));
    if (value->rep == REP_TAGGED)
        return unbox(b, expected == TYPE_INT ? IR_UNBOX_INT : IR_UNBOX_TRUNCATED, value, expected);
    unsigned budget = 32;
    if (is_exact_sum(value, &budget)) return wrapping_sum(b, value);
    return convert(b, (Node){.op = IR_TRUNCATE, .rep = REP_INT32}, value);
}
