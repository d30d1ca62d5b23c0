/* Jumps, calls, frames and sections; and how the assembler fails. */
#include "trial.h"

#include "base/fault.h"

#include <stdlib.h>
#include <string.h>

typedef int64_t Function(int64_t argument);
static const RegisterSet nothing = {0};

static int64_t run_once(Assembler *as, int64_t argument) {
    CodePiece piece = finish(as);
    int64_t result = ((Function *)piece.start)(argument);
    code_memory_free(&piece);
    return result;
}

static void emit_return(Assembler *as, int64_t value) {
    asm_move(as, W64, GPR_RESULT, asm_imm(value));
    asm_return(as);
}

static void emit_traps(Assembler *as, size_t size) {
    for (size_t end = asm_size(as) + size; asm_size(as) < end;) asm_trap(as);
}

/* The distances are either side of where each short form ends, on both processors. */
static void branches_reach_any_distance_in_both_directions(UNUSED void **state) {
    static const size_t edges[] = {128, 32 * KIB, MIB};
    static const int64_t operands[] = {0, 1, 5}; /* on aarch64 these have an instruction each */
    for (size_t edge = 0; edge < COUNT_OF(edges); edge++) {
        for (size_t gap = edges[edge] - 24; gap <= edges[edge] + 4; gap += 4) {
            int64_t operand = operands[gap / 4 % COUNT_OF(operands)];
            Condition condition = operand == 1 ? IF_NONE_SET : operand == 0 ? IF_EQUAL : IF_BELOW;
            Assembler *as = asm_new(2 * MIB);
            AsmLabel ahead = asm_new_label(as), behind = asm_new_label(as);
            asm_branch(as, W64, condition, asm_reg(gpr_argument(0)), asm_imm(operand), ahead);
            emit_return(as, 1);
            asm_bind(as, behind);
            emit_return(as, 2);
            emit_traps(as, gap - 8);
            asm_bind(as, ahead);
            asm_branch(as, W64, condition, asm_reg(gpr_argument(0)), asm_imm(operand), behind);
            asm_trap(as);
            CodePiece piece = finish(as);
            assert_int_equal(((Function *)piece.start)(0), 2);
            assert_int_equal(((Function *)piece.start)(7), 1);
            code_memory_free(&piece);
        }
    }
}

enum { BLOCK_COUNT = 300 };

/* Blocks in either section, with gaps, visited in a seeded order by every kind of jump. Each adds its number to a hash.
 */
static void emit_maze(Assembler *as, unsigned seed, int64_t *expected) {
    AsmLabel labels[BLOCK_COUNT + 1];
    unsigned order[BLOCK_COUNT];
    for (unsigned i = 0; i <= BLOCK_COUNT; i++) labels[i] = asm_new_label(as);
    for (unsigned i = 0; i < BLOCK_COUNT; i++) {
        unsigned other = i - (unsigned)rand_r(&seed) % MIN(i + 1, 4);
        order[i] = i;
        order[i] = order[other];
        order[other] = i;
    }
    Gpr hash = GPR_RESULT, spare = gpr_argument(2);
    asm_move(as, W32, hash, asm_imm(0));
    asm_jump(as, labels[0]);
    uint32_t sum = 0;
    for (unsigned i = 0; i < BLOCK_COUNT; i++) {
        sum = sum * 31 + i;
        AsmLabel next = labels[order[i] + 1], around = asm_new_label(as);
        asm_switch_section(as, rand_r(&seed) % 8 ? SECTION_HOT : SECTION_COLD);
        asm_bind(as, labels[order[i]]);
        asm_mul(as, W32, hash, hash, asm_imm(31));
        if (rand_r(&seed) % 4 == 0) asm_align(as, 4u << rand_r(&seed) % 5);
        asm_add(as, W32, hash, hash, asm_imm(order[i]));
        switch (rand_r(&seed) % 6) {
        case 0: asm_branch(as, W32, IF_EQUAL, asm_reg(hash), asm_reg(hash), next); break;
        case 1:
            asm_label_address(as, spare, next);
            asm_jump_to(as, asm_reg(spare));
            break;
        case 2:
            asm_move(as, W32, spare, asm_imm(2));
            asm_jump_table(as, spare, (AsmLabel[]){around, labels[0], next, around}, 4);
            break;
        case 3: asm_branch(as, W32, IF_NOT_EQUAL, asm_reg(hash), asm_reg(hash), around); FALLTHROUGH;
        default: asm_jump(as, next);
        }
        asm_bind(as, around);
        if (rand_r(&seed) % 2) asm_data(as, (const uint32_t[16]){0}, 4 * (size_t)(rand_r(&seed) % 16));
    }
    asm_bind(as, labels[BLOCK_COUNT]);
    asm_return(as);
    *expected = sum;
}

static void every_kind_of_jump_arrives(UNUSED void **state) {
    for (unsigned seed = 1; seed <= 50; seed++) {
        Assembler *as = asm_new(MIB);
        int64_t expected;
        emit_maze(as, seed, &expected);
        assert_int_equal(run_once(as, 0), expected);
    }
}

static void a_jump_that_has_a_label_is_not_merged_with_the_branch_before_it(UNUSED void **state) {
    Assembler *as = asm_new(KIB);
    AsmLabel zero = asm_new_label(as), other = asm_new_label(as), jump = asm_new_label(as);
    asm_branch(as, W64, IF_EQUAL, asm_reg(gpr_argument(0)), asm_imm(1), jump);
    asm_branch(as, W64, IF_EQUAL, asm_reg(gpr_argument(0)), asm_imm(0), zero);
    asm_bind(as, jump);
    asm_jump(as, other);
    asm_bind(as, zero);
    emit_return(as, 10);
    asm_bind(as, other);
    emit_return(as, 20);
    assert_int_equal(run_once(as, 1), 20);
}

static void the_cold_section_comes_last_and_labels_know_their_place(UNUSED void **state) {
    Assembler *as = asm_new(KIB);
    AsmLabel cold = asm_new_label(as), aligned = asm_new_label(as);
    assert_int_equal(asm_switch_section(as, SECTION_COLD), SECTION_HOT);
    asm_bind(as, cold);
    emit_return(as, 1);
    asm_switch_section(as, SECTION_HOT);
    asm_jump(as, cold);
    asm_align(as, 32);
    asm_bind(as, aligned);
    emit_return(as, 2);
    CodePiece piece;
    assert_true(asm_finish(as, NULL, NULL, &piece));
    assert_int_equal(asm_label_offset(as, aligned), 32);
    assert_true(asm_label_offset(as, cold) > 32);
    assert_int_equal(((Function *)piece.start)(0), 1);
    assert_int_equal(((Function *)(piece.start + 32))(0), 2);
    code_memory_free(&piece);
    asm_free(as);
}

static int64_t triple(int64_t value) {
    assert_int_equal((uintptr_t)__builtin_frame_address(0) % 16, 0);
    return 3 * value;
}

static void calls_of_every_kind_return(UNUSED void **state) {
    Assembler *as = asm_new(KIB);
    Gpr kept = gpr_in(GPRS_CALLEE_SAVED, 0), argument = gpr_argument(0);
    RegisterSet saved = {.gprs = REGISTER_BIT(kept)};
    AsmLabel inner = asm_new_label(as);
    asm_enter(as, saved, 5000);
    asm_move(as, W64, kept, asm_pointer(triple));
    asm_store(as, W64, address_at(GPR_STACK, 4992), asm_reg(kept));
    AsmOperand targets[] = {asm_pointer(llabs), asm_pointer(triple), asm_reg(kept), asm_at(GPR_STACK, 4992)};
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        asm_call(as, targets[i]);
        asm_move(as, W64, argument, asm_reg(GPR_RESULT));
    }
    asm_call_label(as, inner);
    asm_move(as, W64, argument, asm_reg(GPR_RESULT));
    asm_leave(as, saved);
    asm_jump_to(as, asm_pointer(triple));

    asm_bind(as, inner);
    asm_enter(as, nothing, 0);
    asm_push_registers(as, (RegisterSet){REGISTER_BIT(argument), 7});
    ASM_CALL_C(as, triple);
    asm_add(as, W64, GPR_RESULT, GPR_RESULT, asm_at(GPR_STACK, 0));
    asm_leave(as, nothing);
    asm_return(as);
    assert_int_equal(run_once(as, -1), 27 * 4 * 3);
}

static void the_stack_pointer_can_be_moved_and_compared(UNUSED void **state) {
    Assembler *as = asm_new(KIB);
    Gpr before = gpr_argument(1), is_lower = gpr_argument(2), amount = gpr_argument(0);
    asm_enter(as, nothing, 0);
    asm_move(as, W64, before, asm_reg(GPR_STACK));
    asm_sub(as, W64, GPR_STACK, GPR_STACK, asm_imm(0x12340));
    asm_sub(as, W64, GPR_STACK, GPR_STACK, asm_reg(amount));
    asm_add(as, W64, GPR_STACK, GPR_STACK, asm_imm(0x40));
    asm_set(as, W64, IF_BELOW, is_lower, asm_reg(GPR_STACK), asm_reg(before));
    asm_sub(as, W64, GPR_RESULT, GPR_STACK, asm_reg(before));
    asm_move(as, W64, GPR_STACK, asm_reg(before));
    asm_add(as, W64, GPR_RESULT, GPR_RESULT, asm_reg(is_lower));
    asm_leave(as, nothing);
    asm_return(as);
    assert_int_equal(run_once(as, 32), -0x12320 + 1);
}

static void a_large_untrusted_constant_is_not_in_the_code(UNUSED void **state) {
    const int64_t constant = 0x3C909090C3585A59;
    Assembler *as = asm_new(KIB);
    asm_xor(as, W32, GPR_RESULT, gpr_argument(0), asm_untrusted(constant));
    asm_add(as, W64, GPR_RESULT, GPR_RESULT, asm_untrusted(constant));
    asm_return(as);
    CodePiece piece = finish(as);
    assert_int_equal(((Function *)piece.start)(0), constant + (uint32_t)constant);
    for (size_t i = 0; i < sizeof constant; i += 4)
        assert_null(memmem(piece.start, piece.size, (const char *)&constant + i, 4));
    code_memory_free(&piece);
}

static void the_size_limit_fails_softly(UNUSED void **state) {
    Assembler *as = asm_new(500);
    int64_t expected;
    emit_maze(as, 1, &expected);
    assert_true(asm_has_failed(as));
    CodePiece piece;
    assert_false(asm_finish(as, NULL, NULL, &piece));
    assert_null(piece.start);
    asm_free(as);
}

static void any_failed_allocation_fails_softly(UNUSED void **state) {
    bool was_injected = true;
    for (unsigned nth = 1; was_injected; nth++) {
        fault_arm(FAULT_MALLOC, nth);
        Assembler *as = asm_new(MIB);
        int64_t expected = 0;
        CodePiece piece = {0};
        if (as) emit_maze(as, 1, &expected);
        bool is_finished = as && asm_finish(as, NULL, NULL, &piece);
        was_injected = fault_disarm(FAULT_MALLOC);
        assert_true(is_finished ? ((Function *)piece.start)(0) == expected : was_injected);
        code_memory_free(&piece);
        asm_free(as);
        assert_int_equal(code_memory_bytes_in_use(), 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_failed_allocation_fails_softly),
        cmocka_unit_test(the_size_limit_fails_softly),
        cmocka_unit_test(branches_reach_any_distance_in_both_directions),
        cmocka_unit_test(every_kind_of_jump_arrives),
        cmocka_unit_test(a_jump_that_has_a_label_is_not_merged_with_the_branch_before_it),
        cmocka_unit_test(the_cold_section_comes_last_and_labels_know_their_place),
        cmocka_unit_test(calls_of_every_kind_return),
        cmocka_unit_test(the_stack_pointer_can_be_moved_and_compared),
        cmocka_unit_test(a_large_untrusted_constant_is_not_in_the_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
