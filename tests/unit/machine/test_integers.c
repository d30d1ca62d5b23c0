/* Every integer operation of the assembler, against C. */
#include "trial.h"

typedef void Binary(Assembler *as, AsmWidth width, Gpr dest, Gpr a, AsmOperand b);
enum { ADD, SUB, MUL, AND, OR, XOR, SHL, SHR, SAR, REM, BINARY_COUNT };

static void emit_binary(Assembler *as, const Trial *t) {
    static Binary *const operations[BINARY_COUNT] = {
        asm_add, asm_sub, asm_mul, asm_and, asm_or, asm_xor, asm_shift_left, asm_shift_right, asm_shift_right_signed,
        asm_rem,
    };
    operations[t->variant](as, t->width, t->dest, t->a, t->b);
}

static bool model_binary(State *state, const Trial *t) {
    uint64_t a = cut(t->width, state->gprs[t->a]), b = state_read(state, t->width, t->b), result;
    int64_t signed_a = extend(t->width, a), signed_b = extend(t->width, b);
    unsigned bits = 8u << t->width, count = b % bits;
    bool overflows = a == (uint64_t)1 << (bits - 1) && signed_b == -1;
    if (t->variant == REM && (b == 0 || overflows)) return false;
    switch (t->variant) {
    case ADD: result = a + b; break;
    case SUB: result = a - b; break;
    case MUL: result = a * b; break;
    case AND: result = a & b; break;
    case OR: result = a | b; break;
    case XOR: result = a ^ b; break;
    case SHL: result = a << count; break;
    case SHR: result = a >> count; break;
    case SAR: result = (uint64_t)(signed_a >> count); break;
    default: result = (uint64_t)(signed_a % signed_b);
    }
    state->gprs[t->dest] = cut(t->width, result);
    return true;
}

static void binary_operations(UNUSED void **state) { run_trials(BINARY_COUNT, emit_binary, model_binary); }

enum { CHECKED_COUNT = MUL + 1 };

static void emit_checked(Assembler *as, const Trial *t) {
    switch (t->variant) {
    case ADD: asm_add_checked(as, t->width, t->dest, t->a, t->b, t->label); break;
    case SUB: asm_sub_checked(as, t->width, t->dest, t->a, t->b, t->label); break;
    default: asm_mul_checked(as, t->width, t->dest, t->a, t->b, t->label);
    }
}

static bool model_checked(State *state, const Trial *t) {
    __int128 a = extend(t->width, state->gprs[t->a]), b = extend(t->width, state_read(state, t->width, t->b));
    __int128 exact = t->variant == ADD ? a + b : t->variant == SUB ? a - b : a * b;
    state->has_jumped = exact != extend(t->width, (uint64_t)exact);
    bool is_b = t->b.kind == OPERAND_IS_GPR && t->b.gpr == t->dest;
    bool is_in_b = t->b.kind == OPERAND_IS_MEMORY && (t->address.base == t->dest || t->address.index == t->dest);
    if (!state->has_jumped)
        state->gprs[t->dest] = cut(t->width, (uint64_t)exact);
    else if (t->dest != t->a && !is_b && !is_in_b)
        state->undefined_gprs = REGISTER_BIT(t->dest);
    else if (t->width == W32 && !is_in_b)
        state->upper_half_undefined_gprs = REGISTER_BIT(t->dest);
    return true;
}

static void overflow_jumps_and_keeps_the_sources(UNUSED void **state) {
    run_trials(CHECKED_COUNT, emit_checked, model_checked);
}

enum { MOVE, NEG, CLZ, ZERO_EXTEND, SIGN_EXTEND, LOAD, LOAD_SIGNED, LOAD_ADDRESS, UNARY_COUNT };

static void emit_unary(Assembler *as, const Trial *t) {
    AsmWidth from = MIN(t->any_width, W32);
    switch (t->variant) {
    case MOVE: asm_move(as, t->width, t->dest, t->b); break;
    case NEG: asm_neg(as, t->width, t->dest, t->a); break;
    case CLZ: asm_count_leading_zeros(as, t->width, t->dest, t->a); break;
    case ZERO_EXTEND: asm_zero_extend(as, from, t->dest, t->a); break;
    case SIGN_EXTEND: asm_sign_extend(as, from, t->width, t->dest, t->a); break;
    case LOAD: asm_load(as, t->any_width, t->dest, t->address); break;
    case LOAD_SIGNED: asm_load_signed(as, MIN(t->any_width, t->width), t->width, t->dest, t->address); break;
    default: asm_load_address(as, t->dest, t->address);
    }
}

static bool model_unary(State *state, const Trial *t) {
    uint64_t a = cut(t->width, state->gprs[t->a]), loaded = state_read(state, t->any_width, asm_mem(t->address));
    uint64_t *dest = &state->gprs[t->dest];
    AsmWidth from = MIN(t->any_width, W32);
    switch (t->variant) {
    case MOVE: *dest = state_read(state, t->width, t->b); break;
    case NEG: *dest = cut(t->width, -a); break;
    case CLZ: *dest = (8u << t->width) - (a ? 64 - (unsigned)__builtin_clzll(a) : 0); break;
    case ZERO_EXTEND: *dest = cut(from, a); break;
    case SIGN_EXTEND: *dest = cut(t->width, (uint64_t)extend(from, a)); break;
    case LOAD: *dest = loaded; break;
    case LOAD_SIGNED: *dest = cut(t->width, (uint64_t)extend(t->any_width, loaded)); break;
    default: *dest = state_address(state, t->address);
    }
    return true;
}

static void moves_loads_and_unary_operations(UNUSED void **state) { run_trials(UNARY_COUNT, emit_unary, model_unary); }

enum { STORE, ADD_TO_MEMORY, SWAP, WRITE_COUNT };
static int32_t amount_of(const Trial *t) { return t->b.kind == OPERAND_IS_IMMEDIATE ? (int32_t)t->b.value : 1; }

static void emit_write(Assembler *as, const Trial *t) {
    switch (t->variant) {
    case STORE: asm_store(as, t->any_width, t->other_address, t->b); break;
    case ADD_TO_MEMORY: asm_add_to_memory(as, t->any_width, t->address, amount_of(t)); break;
    default: asm_swap(as, t->dest, t->a);
    }
}

static bool model_write(State *state, const Trial *t) {
    uint64_t a = state->gprs[t->a], loaded = state_read(state, t->any_width, asm_mem(t->address));
    switch (t->variant) {
    case STORE: state_write(state, t->any_width, t->other_address, state_read(state, t->any_width, t->b)); break;
    case ADD_TO_MEMORY: state_write(state, t->any_width, t->address, loaded + (uint64_t)amount_of(t)); break;
    default: state->gprs[t->a] = state->gprs[t->dest]; state->gprs[t->dest] = a;
    }
    return true;
}

static void stores_and_swaps(UNUSED void **state) { run_trials(WRITE_COUNT, emit_write, model_write); }

enum { BRANCH, SET, SELECT, CONDITION_COUNT = IF_ANY_SET + 1 };
static bool compares_memory(const Trial *t) { return t->fa % 2; }
static AsmOperand left_of(const Trial *t) { return compares_memory(t) ? asm_mem(t->other_address) : asm_reg(t->a); }

static AsmWidth width_of(const Trial *t) {
    return compares_memory(t) && t->b.kind != OPERAND_IS_MEMORY ? t->any_width : t->width;
}

static void emit_comparison(Assembler *as, const Trial *t) {
    Condition condition = (Condition)t->variant;
    switch (t->fdest % 3) {
    case BRANCH: asm_branch(as, width_of(t), condition, left_of(t), t->b, t->label); break;
    case SET: asm_set(as, width_of(t), condition, t->dest, left_of(t), t->b); break;
    default: asm_select(as, width_of(t), condition, t->dest, left_of(t), t->b, t->c, t->d);
    }
}

static bool holds(Condition condition, AsmWidth width, uint64_t a, uint64_t b) {
    switch (condition) {
    case IF_EQUAL: return a == b;
    case IF_LESS: return extend(width, a) < extend(width, b);
    case IF_GREATER: return extend(width, a) > extend(width, b);
    case IF_BELOW: return a < b;
    case IF_ABOVE: return a > b;
    case IF_NONE_SET: return (a & b) == 0;
    default: return !holds(condition_opposite(condition), width, a, b);
    }
}

static bool model_comparison(State *state, const Trial *t) {
    uint64_t a = state_read(state, width_of(t), left_of(t)), b = state_read(state, width_of(t), t->b);
    bool result = holds((Condition)t->variant, width_of(t), a, b);
    assert_int_equal(result, holds(condition_mirrored((Condition)t->variant), width_of(t), b, a));
    switch (t->fdest % 3) {
    case BRANCH: state->has_jumped = result; break;
    case SET: state->gprs[t->dest] = result; break;
    default: state->gprs[t->dest] = state->gprs[result ? t->c : t->d];
    }
    return true;
}

static void comparisons(UNUSED void **state) { run_trials(CONDITION_COUNT, emit_comparison, model_comparison); }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(binary_operations),
        cmocka_unit_test(overflow_jumps_and_keeps_the_sources),
        cmocka_unit_test(moves_loads_and_unary_operations),
        cmocka_unit_test(stores_and_swaps),
        cmocka_unit_test(comparisons),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
