/* Every floating-point operation of the assembler, against C. */
#include "trial.h"

#include <math.h>

typedef union Double {
    uint64_t bits;
    double value;
} Double;

typedef union Float {
    uint32_t bits;
    float value;
} Float;

static double double_in(const State *state, Fpr fpr) { return (Double){state->fprs[fpr]}.value; }

enum { ADD, SUB, MUL, DIV, SQRT, TO_FLOAT, FROM_INT, LOAD_FLOAT, NEAREST, DOWN, UP, TO_ZERO, ARITHMETIC_COUNT };

static void emit_arithmetic(Assembler *as, const Trial *t) {
    switch (t->variant) {
    case ADD: asm_double_add(as, t->fdest, t->fa, t->fb); break;
    case SUB: asm_double_sub(as, t->fdest, t->fa, t->fb); break;
    case MUL: asm_double_mul(as, t->fdest, t->fa, t->fb); break;
    case DIV: asm_double_div(as, t->fdest, t->fa, t->fb); break;
    case SQRT: asm_double_sqrt(as, t->fdest, t->fa); break;
    case TO_FLOAT: asm_double_round_to_float(as, t->fdest, t->fa); break;
    case FROM_INT: asm_double_from_int(as, t->width, t->fdest, t->a); break;
    case LOAD_FLOAT: asm_float_load(as, t->fdest, t->address); break;
    default:
        if (asm_can_round(as))
            asm_double_round(as, (AsmRounding)(t->variant - NEAREST), t->fdest, t->fa);
        else
            asm_jump(as, t->label);
    }
}

static bool model_arithmetic(State *state, const Trial *t) {
    double a = double_in(state, t->fa), b = double_in(state, t->fb), result;
    switch (t->variant) {
    case ADD: result = a + b; break;
    case SUB: result = a - b; break;
    case MUL: result = a * b; break;
    case DIV: result = a / b; break;
    case SQRT: result = sqrt(a); break;
    case TO_FLOAT: result = (float)a; break;
    case FROM_INT: result = (double)extend(t->width, state->gprs[t->a]); break;
    case LOAD_FLOAT: result = (Float){(uint32_t)state_read(state, W32, asm_mem(t->address))}.value; break;
    case NEAREST: result = nearbyint(a); break;
    case DOWN: result = floor(a); break;
    case UP: result = ceil(a); break;
    default: result = trunc(a);
    }
    state->fprs[t->fdest] = (Double){.value = result}.bits;
    state->any_nan_fprs = REGISTER_BIT(t->fdest);
    return t->variant < NEAREST || t->can_round;
}

static void arithmetic(UNUSED void **state) { run_trials(ARITHMETIC_COUNT, emit_arithmetic, model_arithmetic); }

enum { MOVE, NEG, ABS, LOAD, STORE, STORE_FLOAT, FROM_BITS, TO_BITS, MOVE_COUNT };

static void emit_move(Assembler *as, const Trial *t) {
    switch (t->variant) {
    case MOVE: asm_double_move(as, t->fdest, t->fa); break;
    case NEG: asm_double_neg(as, t->fdest, t->fa); break;
    case ABS: asm_double_abs(as, t->fdest, t->fa); break;
    case LOAD: asm_double_load(as, t->fdest, t->address); break;
    case STORE: asm_double_store(as, t->address, t->fa); break;
    case STORE_FLOAT: asm_float_store(as, t->address, t->fa); break;
    case FROM_BITS: asm_double_from_bits(as, t->fdest, t->b); break;
    default: asm_double_to_bits(as, t->dest, t->fa);
    }
}

static bool model_move(State *state, const Trial *t) {
    uint64_t a = state->fprs[t->fa], *dest = &state->fprs[t->fdest], sign = (uint64_t)1 << 63;
    switch (t->variant) {
    case MOVE: *dest = a; break;
    case NEG: *dest = a ^ sign; break;
    case ABS: *dest = a & ~sign; break;
    case LOAD: *dest = state_read(state, W64, asm_mem(t->address)); break;
    case STORE: state_write(state, W64, t->address, a); break;
    case STORE_FLOAT: state_write(state, W32, t->address, (Float){.value = (float)double_in(state, t->fa)}.bits); break;
    case FROM_BITS: *dest = state_read(state, W64, t->b); break;
    default: state->gprs[t->dest] = a;
    }
    return true;
}

static void moves_keep_every_bit(UNUSED void **state) { run_trials(MOVE_COUNT, emit_move, model_move); }

enum { TRUNCATE, EXACT, CONVERSION_COUNT };

static void emit_conversion(Assembler *as, const Trial *t) {
    if (t->variant == TRUNCATE) asm_double_truncate(as, t->width, t->dest, t->fa, t->label);
    if (t->variant == EXACT) asm_double_to_int32_exact(as, t->dest, t->fa, t->label);
}

static bool model_conversion(State *state, const Trial *t) {
    AsmWidth width = t->variant == EXACT ? W32 : t->width;
    double a = double_in(state, t->fa), whole = trunc(a), limit = width == W32 ? 0x1p31 : 0x1p63;
    if (t->variant == TRUNCATE && (whole == -limit || whole == INT32_MAX)) return false;
    state->has_jumped = !(whole >= -limit && whole < limit) || (t->variant == EXACT && whole != a);
    if (state->has_jumped)
        state->undefined_gprs = REGISTER_BIT(t->dest);
    else
        state->gprs[t->dest] = cut(width, (uint64_t)(int64_t)whole);
    return true;
}

static void conversions_jump_when_they_fail(UNUSED void **state) {
    run_trials(CONVERSION_COUNT, emit_conversion, model_conversion);
}

static void emit_comparison(Assembler *as, const Trial *t) {
    if (t->width == W32) asm_double_branch(as, (DoubleCondition)t->variant, t->fa, t->fb, t->label);
    if (t->width == W64) asm_double_set(as, (DoubleCondition)t->variant, t->dest, t->fa, t->fb);
}

static bool holds(DoubleCondition condition, double a, double b) {
    switch (condition) {
    case IF_DOUBLE_EQUAL: return a == b;
    case IF_DOUBLE_LESS: return a < b;
    case IF_DOUBLE_LESS_EQUAL: return a <= b;
    case IF_DOUBLE_GREATER: return a > b;
    case IF_DOUBLE_GREATER_EQUAL: return a >= b;
    case IF_DOUBLE_LESS_OR_GREATER: return a < b || a > b;
    case IF_DOUBLE_ORDERED: return !isunordered(a, b);
    default: return !holds(double_condition_opposite(condition), a, b);
    }
}

static bool model_comparison(State *state, const Trial *t) {
    bool result = holds((DoubleCondition)t->variant, double_in(state, t->fa), double_in(state, t->fb));
    *(t->width == W32 ? &state->has_jumped : &state->gprs[t->dest]) = result;
    return true;
}

static void comparisons(UNUSED void **state) { run_trials(IF_DOUBLE_UNORDERED + 1, emit_comparison, model_comparison); }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arithmetic),
        cmocka_unit_test(moves_keep_every_bit),
        cmocka_unit_test(conversions_jump_when_they_fail),
        cmocka_unit_test(comparisons),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
