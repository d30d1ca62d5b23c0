#include "trial.h"

#include <capstone/capstone.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#ifdef MAYFLY_ASAN /* to save time */
enum { TRIALS_PER_VARIANT = 100, RUNS_PER_TRIAL = 24 };
#else
enum { TRIALS_PER_VARIANT = 500, RUNS_PER_TRIAL = 24 };
#endif

static uint64_t seed = 0x5EED;
static State machine; /* what the generated code reads and writes */

static uint64_t next(void) {
    seed ^= seed << 13;
    seed ^= seed >> 7;
    return seed ^= seed << 17;
}

uint64_t cut(AsmWidth width, uint64_t value) { return value & (UINT64_MAX >> (64 - (8 << width))); }
int64_t extend(AsmWidth width, uint64_t value) {
    return (int64_t)(value << (64 - (8 << width))) >> (64 - (8 << width));
}

/* Mostly near the edges of what encodings and types hold. */
static uint64_t some_integer(void) {
    uint64_t sign = next() % 3 == 0 ? UINT64_MAX : 0, run = ((uint64_t)1 << next() % 16) - 1;
    switch (next() % 8) {
    case 0: return next() % 3 ^ sign;
    case 1: return next() % 70 ^ sign;
    case 2: return (((uint64_t)1 << next() % 64) + next() % 3 - 1) ^ sign;
    case 3: return (((uint64_t)1 << ((8 << next() % 4) - next() % 2) % 64) - next() % 2) ^ sign;
    case 4: return (next() % 4096 << next() % 5 * 12) ^ sign;
    case 5: return (run << next() % 16) * (next() % 2 ? 0x0001000100010001 : 0x0000000100000001) ^ sign;
    case 6: return next() >> next() % 64 ^ sign;
    default: return next();
    }
}

static uint64_t some_double(void) {
    static const double edges[] = {0, 0.5, 1, 1.5, 2.5, 0x1p31, 0x1p63, 0x1p52 + 1, 1e300, 5e-324, INFINITY, NAN};
    double value =
        next() % 2 ? edges[next() % COUNT_OF(edges)] : (double)(int64_t)some_integer() + (double)(next() % 2) / 2;
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return next() % 8 == 0 ? next() : bits ^ (next() << 63);
}

static unsigned some_register(uint32_t set) { return gpr_in(set, next() % (unsigned)__builtin_popcount(set)); }
static Gpr some_gpr_or(Gpr other) { return next() % 4 == 0 ? other : (Gpr)some_register(GPRS_ALLOCATABLE); }
static Fpr some_fpr_or(Fpr other) { return next() % 3 == 0 ? other : (Fpr)some_register(FPRS_ALLOCATABLE); }

static Address some_address(Gpr likely, uint32_t *available) {
    bool uses_likely = (*available & REGISTER_BIT(likely)) && next() % 3 == 0;
    Gpr first = uses_likely ? likely : (Gpr)some_register(*available);
    *available &= ~REGISTER_BIT(first);
    Gpr second = (Gpr)some_register(*available);
    *available &= ~REGISTER_BIT(second);
    int32_t offset = next() % 4 == 0 ? 0 : next() % 2 ? (int32_t)(next() % 80) * 8 - 320 : (int32_t)some_integer();
    if (next() % 2) return address_at(first, offset);
    return next() % 2 ? address_indexed(first, second, next() % 4, offset)
                      : address_indexed(second, first, next() % 4, offset);
}

static Trial some_trial(unsigned variant) {
    Trial trial = {.variant = variant};
    uint32_t available = GPRS_ALLOCATABLE;
    trial.width = next() % 2 ? W32 : W64;
    trial.any_width = (AsmWidth)(next() % 4);
    trial.dest = (Gpr)some_register(GPRS_ALLOCATABLE);
    trial.a = some_gpr_or(trial.dest);
    trial.c = some_gpr_or(trial.dest);
    trial.d = some_gpr_or(trial.dest);
    trial.address = some_address(trial.dest, &available);
    trial.other_address = some_address(trial.dest, &available);
    switch (next() % 7) {
    case 0:
    case 1: trial.b = asm_reg(some_gpr_or(trial.dest)); break;
    case 2: trial.b = asm_mem(trial.address); break;
    case 3: trial.b = asm_untrusted((int64_t)some_integer()); break;
    default: trial.b = asm_imm((int64_t)some_integer());
    }
    trial.fdest = (Fpr)some_register(FPRS_ALLOCATABLE);
    trial.fa = some_fpr_or(trial.fdest);
    trial.fb = some_fpr_or(trial.fdest);
    return trial;
}

uint64_t state_address(const State *state, Address address) {
    uint64_t index = address.index == GPR_NONE ? 0 : state->gprs[address.index];
    return state->gprs[address.base] + (index << address.shift) + (uint64_t)(int64_t)address.offset;
}

static size_t place_of(const State *state, Address address) {
    return state_address(state, address) - (uintptr_t)machine.memory;
}

uint64_t state_read(const State *state, AsmWidth width, AsmOperand operand) {
    if (operand.kind == OPERAND_IS_GPR) return cut(width, state->gprs[operand.gpr]);
    if (operand.kind != OPERAND_IS_MEMORY) return cut(width, (uint64_t)operand.value);
    uint64_t value = 0;
    memcpy(&value, state->memory + place_of(state, operand.address), (size_t)1 << width);
    return value;
}

void state_write(State *state, AsmWidth width, Address address, uint64_t value) {
    memcpy(state->memory + place_of(state, address), &value, (size_t)1 << width);
}

static void aim_at_memory(State *state, Address address) {
    uintptr_t target = (uintptr_t)machine.memory + next() % (TRIAL_MEMORY_SIZE / 8) * 8;
    state->gprs[address.base] += target - state_address(state, address);
}

static State some_state(const Trial *trial) {
    State state = {0};
    uint64_t common = trial->b.kind == OPERAND_IS_IMMEDIATE ? (uint64_t)trial->b.value : some_integer();
    for (int i = 0; i < 32; i++) {
        if (GPRS_ALLOCATABLE & REGISTER_BIT(i)) state.gprs[i] = next() % 4 ? some_integer() : common;
        if (FPRS_ALLOCATABLE & REGISTER_BIT(i)) state.fprs[i] = some_double();
    }
    for (int i = 0; i < TRIAL_MEMORY_SIZE; i += 8)
        memcpy(state.memory + i, &(uint64_t){next() % 4 ? some_integer() : common}, 8);
    aim_at_memory(&state, trial->address);
    aim_at_memory(&state, trial->other_address);
    return state;
}

static const RegisterSet all = {GPRS_ALLOCATABLE, FPRS_ALLOCATABLE}, kept = {GPRS_CALLEE_SAVED, FPRS_CALLEE_SAVED};

/* Between `machine` and where asm_push_registers() keeps all the registers. */
static void copy_registers(Assembler *as, bool to_stack) {
    Gpr base = GPR_RESULT;
    asm_move(as, W64, base, asm_pointer(&machine));
    int32_t offset = 0;
    for (int i = 0; i < 64; i++) {
        if (!((i < 32 ? all.gprs : all.fprs) & REGISTER_BIT(i % 32))) continue;
        Address stack = address_at(GPR_STACK, offset), state = address_at(base, 8 * i);
        asm_store(as, W64, to_stack ? stack : state, asm_mem(to_stack ? state : stack));
        offset += 8;
    }
}

static void emit_ending(Assembler *as, bool has_jumped) {
    asm_push_registers(as, all);
    copy_registers(as, false);
    asm_store(as, W64, address_at(GPR_RESULT, offsetof(State, has_jumped)), asm_imm(has_jumped));
    asm_leave(as, kept);
    asm_return(as);
}

/* With the operation alone, for a failure's message; or with all that it takes to run it. */
static CodePiece assemble(Trial *trial, TrialEmit *emit, bool is_baseline, bool is_whole) {
    Assembler *as = asm_new(MIB);
    if (is_baseline) asm_use_baseline(as);
    trial->label = asm_new_label(as);
    trial->can_round = asm_can_round(as);
    if (is_whole) {
        asm_enter(as, kept, asm_saved_size(all));
        copy_registers(as, true);
        asm_pop_registers(as, all);
    }
    emit(as, trial);
    if (is_whole) emit_ending(as, false);
    asm_switch_section(as, SECTION_COLD);
    asm_bind(as, trial->label);
    if (is_whole) emit_ending(as, true);
    asm_trap(as);
    return finish(as);
}

static bool is_nan(uint64_t bits) { return bits << 1 > (uint64_t)0x7FF << 53; }

static bool agrees(const State *expected) {
    for (int i = 0; i < 32; i++) {
        uint64_t difference = expected->gprs[i] ^ machine.gprs[i];
        if (expected->upper_half_undefined_gprs & REGISTER_BIT(i)) difference = (uint32_t)difference;
        if (difference != 0 && !(expected->undefined_gprs & REGISTER_BIT(i))) return false;
        bool are_nans =
            (expected->any_nan_fprs & REGISTER_BIT(i)) && is_nan(expected->fprs[i]) && is_nan(machine.fprs[i]);
        if (expected->fprs[i] != machine.fprs[i] && !are_nans) return false;
    }
    return expected->has_jumped == machine.has_jumped &&
           memcmp(expected->memory, machine.memory, TRIAL_MEMORY_SIZE) == 0;
}

void run_trials(unsigned variants, TrialEmit *emit, TrialModel *model) {
    for (unsigned variant = 0; variant < variants; variant++) {
        unsigned runs = 0;
        for (unsigned i = 0; i < TRIALS_PER_VARIANT; i++) {
            Trial trial = some_trial(variant);
            bool is_baseline = i % 2;
            CodePiece alone = assemble(&trial, emit, is_baseline, false),
                      whole = assemble(&trial, emit, is_baseline, true);
            const char *text = disassemble(&alone);
            for (int run = 0; run < RUNS_PER_TRIAL; run++) {
                State before = some_state(&trial), expected = before;
                if (!model(&expected, &trial)) continue;
                machine = before;
                ((void (*)(void))whole.start)();
                runs++;
                if (agrees(&expected)) continue;
                fail_msg("variant %u, trial %u: %s\nwith %lx and %lx, expected %lx and got %lx", variant, i, text,
                         before.gprs[trial.a], state_read(&before, W64, trial.b), expected.gprs[trial.dest],
                         machine.gprs[trial.dest]);
            }
            code_memory_free(&alone);
            code_memory_free(&whole);
        }
        assert_true(runs > TRIALS_PER_VARIANT);
    }
}

CodePiece finish(Assembler *as) {
    CodePiece piece;
    assert_true(asm_finish(as, NULL, NULL, &piece));
    asm_free(as);
    return piece;
}

const char *disassemble(const CodePiece *piece) {
    static csh capstone;
    static char text[4096];
#ifdef __x86_64__
    if (!capstone) assert_int_equal(cs_open(CS_ARCH_X86, CS_MODE_64, &capstone), CS_ERR_OK);
#else
    if (!capstone) assert_int_equal(cs_open(CS_ARCH_ARM64, CS_MODE_ARM, &capstone), CS_ERR_OK);
#endif
    cs_insn *instructions;
    size_t count = cs_disasm(capstone, piece->start, piece->size, 0, 0, &instructions), size = 0, length = 0;
    for (const cs_insn *at = instructions; at < instructions + count; at++) {
        length += (size_t)snprintf(text + length, sizeof text - length, "%s%s%s%s", size ? "; " : "", at->mnemonic,
                                   at->op_str[0] ? " " : "", at->op_str);
        assert_true(length < sizeof text);
        size += at->size;
    }
    cs_free(instructions, count);
    if (size != piece->size) fail_msg("an invalid instruction after: %.*s", (int)length, text);
    return text;
}
