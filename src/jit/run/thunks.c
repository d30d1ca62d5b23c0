#include "jit/run/thunks.h"

#include "base/thread.h"
#include "jit/feedback/observe.h"
#include "jit/run/entering.h"
#include "jit/run/traps.h"
#include "machine/assembler.h"
#include "vm/value/bigint.h"
#include "vm/value/convert.h"

Thunks native_thunks;

/* ---- Quick calls ---- */

typedef uint64_t QuickFunction(Context *cx, Value a, Value b);

static uint64_t quick_barrier(Context *cx, Value owner, Value value) {
    Cell *cell = value_as_cell(owner);
    uint32_t size =
        cell->kind == KIND_ENV ? env_size((Env *)cell) : shape_slot_count(((Object *)cell)->shape) + cell->count;
    barrier_for(cx, cell, size, value);
    return 0;
}

static uint64_t quick_truncate(UNUSED Context *cx, Value bits, UNUSED Value unused) {
    double number;
    memcpy(&number, &bits, sizeof number);
    return (uint32_t)double_to_int32(number);
}

static uint64_t quick_truthy(UNUSED Context *cx, Value value, UNUSED Value unused) { return value_is_truthy(value); }

/* Of two numbers, two BigInts, or two strings of one length. A hole if it would take long. */
static uint64_t quick_equal(UNUSED Context *cx, Value a, Value b) {
    if (value_is_number(a)) return value_from_bool(value_as_number(a) == value_as_number(b)).bits;
    if (!value_is_string(a)) return VALUE_HOLE.bits;
    const String *left = value_as_string(a), *right = value_as_string(b);
    if (!string_is_flat(left) || !string_is_flat(right) || string_length(left) > QUICK_STRING_LIMIT)
        return VALUE_HOLE.bits;
    return value_from_bool(chars_equal(string_chars(left), string_chars(right))).bits;
}

/* ---- The code ---- */

static void write_enter(Assembler *as) {
    RegisterSet saved = {GPRS_CALLEE_SAVED, FPRS_CALLEE_SAVED};
    asm_enter(as, saved, 0);
    asm_move(as, W64, PINNED_CONTEXT, asm_reg(gpr_argument(0)));
    asm_move(as, W64, PINNED_FRAME, asm_reg(gpr_argument(1)));
    asm_move(as, W64, PINNED_LINKS, asm_reg(gpr_argument(2)));
    asm_call(as, asm_reg(gpr_argument(3)));
    asm_leave(as, saved);
    asm_return(as);
}

static void write_jump_with_frame(Assembler *as, Value (*function)(Context *cx, Frame *frame)) {
    asm_move(as, W64, gpr_argument(0), asm_reg(PINNED_CONTEXT));
    asm_move(as, W64, gpr_argument(1), asm_reg(PINNED_FRAME));
    asm_jump_to(as, asm_imm((int64_t)(uintptr_t)function));
}

/* If the trap cannot resume, this returns from the function that trapped as well. */
static void write_trap(Assembler *as) {
    AsmLabel leave = asm_new_label(as);
    asm_enter(as, (RegisterSet){0}, 0);
    asm_push_registers(as, TRAP_REGISTERS);
    asm_move(as, W64, gpr_argument(0), asm_reg(GPR_STACK));
    asm_load(as, W64, gpr_argument(1), address_at(GPR_FRAME, 0));
    ASM_CALL_C(as, native_trap);
    asm_branch(as, W32, IF_NONE_SET, asm_reg(GPR_RESULT), asm_imm(1), leave);
    asm_pop_registers(as, TRAP_REGISTERS);
    asm_leave(as, (RegisterSet){0});
    asm_return(as);
    asm_bind(as, leave);
    asm_leave(as, (RegisterSet){0});
    asm_leave(as, (RegisterSet){0});
    asm_move(as, W32, GPR_RESULT, asm_imm((int64_t)VALUE_EXCEPTION.bits));
    asm_return(as);
}

static void write_quick(Assembler *as, QuickFunction *function) {
    RegisterSet saved = {GPRS_CALLER_SAVED, FPRS_CALLER_SAVED};
    Gpr caller = gpr_argument(3);
    asm_enter(as, saved, 0);
    asm_load(as, W64, caller, address_at(GPR_FRAME, 0));
    asm_move(as, W64, gpr_argument(0), asm_reg(PINNED_CONTEXT));
    asm_load(as, W64, gpr_argument(1), address_at(caller, MACHINE_OPERAND_A));
    asm_load(as, W64, gpr_argument(2), address_at(caller, MACHINE_OPERAND_B));
    ASM_CALL_C(as, function);
    asm_load(as, W64, caller, address_at(GPR_FRAME, 0));
    asm_store(as, W64, address_at(caller, MACHINE_OPERAND_A), asm_reg(GPR_RESULT));
    asm_leave(as, saved);
    asm_return(as);
}

static AsmLabel begin_thunk(Assembler *as) {
    enum { ALIGNMENT = 16 };
    AsmLabel label = asm_new_label(as);
    asm_align(as, ALIGNMENT);
    asm_bind(as, label);
    return label;
}

static bool make_thunks(Assembler *as) {
    static QuickFunction *const functions[QUICK_COUNT] = {quick_barrier, quick_truncate, quick_truthy, quick_equal};
    write_enter(as);
    AsmLabel idle = begin_thunk(as), quick[QUICK_COUNT];
    write_jump_with_frame(as, native_call_elsewhere);
    AsmLabel refuse = begin_thunk(as);
    write_jump_with_frame(as, native_refuse_call);
    AsmLabel trap = begin_thunk(as);
    write_trap(as);
    for (QuickCall call = 0; call < QUICK_COUNT; call++) {
        quick[call] = begin_thunk(as);
        write_quick(as, functions[call]);
    }
    CodePiece piece;
    if (!asm_finish(as, NULL, "(thunks)", &piece)) return false;
    memcpy(&native_thunks.enter, &piece.start, sizeof piece.start);
    native_thunks.idle = piece.start + asm_label_offset(as, idle);
    native_thunks.refuse = piece.start + asm_label_offset(as, refuse);
    native_thunks.trap = piece.start + asm_label_offset(as, trap);
    for (QuickCall call = 0; call < QUICK_COUNT; call++)
        native_thunks.quick[call] = piece.start + asm_label_offset(as, quick[call]);
    return true;
}

const Thunks *thunks_get(void) {
    static Mutex lock;
    static atomic_bool are_made;
    if (atomic_load(&are_made)) return &native_thunks;
    mutex_lock(&lock);
    Assembler *as = !atomic_load(&are_made) && code_memory_is_available() ? asm_new(64 * KIB) : NULL;
    if (as) {
        atomic_store(&are_made, make_thunks(as));
        asm_free(as);
    }
    mutex_unlock(&lock);
    return atomic_load(&are_made) ? &native_thunks : NULL;
}
