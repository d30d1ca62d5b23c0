/* math.c: the functions of Math, in line. */
#include "jit/build/builder.h"

#include "jit/run/helpers.h"
#include "vm/value/convert.h"

#include <math.h>

static Node *double_argument(Builder *b, const Call *call, uint32_t index) {
    return build_double(b, call_argument(b, call, index), call_expects(b, call, index + 1));
}

static Node *truncated_argument(Builder *b, const Call *call, uint32_t index) {
    return build_truncated(b, call_argument(b, call, index), call_expects(b, call, index + 1));
}

static bool is_int_argument(Builder *b, const Call *call, uint32_t index) {
    return build_expects_int(b, call_argument(b, call, index), call_expects(b, call, index + 1));
}

static Node *round_half_up(Builder *b, Node *number) {
    Node *above = ir_add(b, &(Node){.op = IR_FROUND, .rep = REP_DOUBLE, .variant = ASM_ROUND_UP}, INPUTS(number));
    Node *middle = ir_integer(b, IR_FSUB, REP_DOUBLE, above, ir_double(b, 0.5));
    Node *goes_down = build_answer(b, ask_doubles(IF_DOUBLE_GREATER, middle, number));
    Node *step = ir_integer(b, IR_AND, REP_INT32, goes_down, ir_int(b, 1));
    /* Taking 0 from -0 leaves it so. */
    return ir_integer(b, IR_FSUB, REP_DOUBLE, above, ir_unary(b, IR_INT_TO_DOUBLE, REP_DOUBLE, step));
}

static Node *round_to_whole(Builder *b, Shortcut shortcut, const Call *call) {
    if (is_int_argument(b, call, 0)) return build_int(b, call_argument(b, call, 0));
    if (!b->graph->can_round) return NULL;
    Node *number = double_argument(b, call, 0);
    AsmRounding rounding = shortcut == SHORTCUT_MATH_FLOOR  ? ASM_ROUND_DOWN
                           : shortcut == SHORTCUT_MATH_CEIL ? ASM_ROUND_UP
                                                            : ASM_ROUND_TO_ZERO;
    Node *whole = shortcut == SHORTCUT_MATH_ROUND
                      ? round_half_up(b, number)
                      : ir_add(b, &(Node){.op = IR_FROUND, .rep = REP_DOUBLE, .variant = rounding}, INPUTS(number));
    return build_is_cautious(b, CAUTION_ALONE) ? whole : build_int(b, whole);
}

static Node *absolute(Builder *b, const Call *call) {
    if (!is_int_argument(b, call, 0) || build_is_cautious(b, CAUTION_ALONE))
        return ir_unary(b, IR_FABS, REP_DOUBLE, double_argument(b, call, 0));
    Node *number = build_int(b, call_argument(b, call, 0)), *zero = ir_int(b, 0);
    return ir_select(b, IF_LESS, number, zero, ir_integer(b, IR_SUB_CHECKED, REP_INT32, zero, number), number);
}

static Node *extreme(Builder *b, bool is_max, const Call *call) {
    if (call->count != 2) return NULL;
    if (is_int_argument(b, call, 0) && is_int_argument(b, call, 1)) {
        Node *x = build_int(b, call->arguments[0]), *y = build_int(b, call->arguments[1]);
        return ir_select(b, is_max ? IF_GREATER : IF_LESS, x, y, x, y);
    }
    Node *x = double_argument(b, call, 0), *y = double_argument(b, call, 1);
    Join join = {.width = 1};
    for (int side = 0; side < 2; side++) {
        Path other = build_if(b, ask_doubles(is_max ? IF_DOUBLE_GREATER : IF_DOUBLE_LESS, side ? y : x, side ? x : y));
        join_value(b, &join, side ? y : x);
        if (side && other.block) other.block->is_cold = true;
        path_enter(b, other);
    }
    join_value(b, &join,
               ir_call_leaf(b, (AnyFunction *)(is_max ? leaf_max_of_tied : leaf_min_of_tied), REP_DOUBLE, MEMORY_FIXED,
                            INPUTS(x, y)));
    return join_result(b, &join);
}

static Node *call_of_one(Builder *b, double (*function)(double), const Call *call) {
    return ir_call_leaf(b, (AnyFunction *)function, REP_DOUBLE, MEMORY_FIXED, INPUTS(double_argument(b, call, 0)));
}

static Node *call_of_two(Builder *b, double (*function)(double, double), const Call *call) {
    Node *first = double_argument(b, call, 0);
    return ir_call_leaf(b, (AnyFunction *)function, REP_DOUBLE, MEMORY_FIXED,
                        INPUTS(first, double_argument(b, call, 1)));
}

Node *build_math(Builder *b, Shortcut shortcut, const Call *call) {
    if (call->count > 2) return NULL;
    for (uint32_t i = 1; i <= call->count; i++)
        if (!types_within(call_expects(b, call, i), TYPE_NUMBER | TYPE_ODDBALL)) return NULL;
    switch (shortcut) {
    case SHORTCUT_MATH_ABS: return absolute(b, call);
    case SHORTCUT_MATH_ATAN2: return call_of_two(b, atan2, call);
    case SHORTCUT_MATH_CLZ32: return ir_unary(b, IR_CLZ, REP_INT32, truncated_argument(b, call, 0));
    case SHORTCUT_MATH_COS: return call_of_one(b, cos, call);
    case SHORTCUT_MATH_EXP: return call_of_one(b, exp, call);
    case SHORTCUT_MATH_FROUND: return ir_unary(b, IR_FSINGLE, REP_DOUBLE, double_argument(b, call, 0));
    case SHORTCUT_MATH_IMUL: {
        Node *first = truncated_argument(b, call, 0);
        return ir_integer(b, IR_MUL, REP_INT32, first, truncated_argument(b, call, 1));
    }
    case SHORTCUT_MATH_LOG: return call_of_one(b, log, call);
    case SHORTCUT_MATH_MAX:
    case SHORTCUT_MATH_MIN: return extreme(b, shortcut == SHORTCUT_MATH_MAX, call);
    case SHORTCUT_MATH_POW: return call_of_two(b, number_pow, call);
    case SHORTCUT_MATH_SIN: return call_of_one(b, sin, call);
    case SHORTCUT_MATH_SQRT: return ir_unary(b, IR_FSQRT, REP_DOUBLE, double_argument(b, call, 0));
    default: return round_to_whole(b, shortcut, call);
    }
}
