/* call.h: pushing frames, for the interpreter and for calls from C.
 *
 * Any call can be staged: pushed as a native's frame would be, with all its arguments in a row. frame_dispatch() then
 * works out what it really calls, in place. The interpreter skips the staging when the callee is plain. */
#pragma once

#include "vm/exec/script.h"
#include "vm/object/function.h"
#include "vm/realm/realm.h"

/* Kept free at the end of the VM stack, for realm_enter() and for filling registers in groups. */
enum { VM_STACK_RESERVE = 10 * 1024 };
/* The part of that which lib/ may use, so that a script which has all but filled the stack cannot make it overflow half
 * way through a change to its state. */
enum { VM_STACK_LIBRARY_SHARE = 8 * 1024 };

static inline bool frame_fits(const Context *cx, const Value *top) {
    return LIKELY((uintptr_t)top < atomic_load_explicit(&cx->safepoint.frame_limit, memory_order_relaxed));
}
/* When frame_fits() says no: serves any interrupt, and throws if the stack is really full. */
MUST_USE bool frame_make_room(Context *cx, const Value *top);

/* Pushes a frame for a call with `count` arguments, which the caller stores before anything is allocated. */
static inline Frame *frame_stage(Context *cx, Value callee, Value new_target, Value receiver, uint32_t count) {
    Frame *caller = cx->frame, *frame = (Frame *)caller->top;
    Value *top = frame->registers + REG_FIRST_PARAMETER + count;
    if (!frame_fits(cx, top) && !frame_make_room(cx, top)) return NULL;
    *frame = (Frame){.caller = caller, .top = top, .realm = caller->realm, .argument_count = count};
    frame->registers[REG_CALLEE] = callee;
    frame->registers[REG_NEW_TARGET] = new_target;
    frame->registers[REG_THIS] = receiver;
    return cx->frame = frame;
}
/* The same, with the arguments of an array in which holes stand for undefined. */
Frame *frame_stage_list(Context *cx, Value callee, Value new_target, Value receiver, const Array *arguments);

/* Returns a hole if Context.frame is now a script's frame that is ready to run, perhaps with an exception pending in
 * it. Otherwise the call has been made and the frame popped. */
Value frame_dispatch(Context *cx, Frame *frame);

/* The same, once the callee is known to be a Function, and the frame has its realm and its `this`. */
Value frame_enter_function(Context *cx, Frame *frame, bool may_be_native);

enum { MAX_INSTANCE_SLOTS = 64 };
Value construction_result_slow(Context *cx, const Frame *frame, Value result);
/* What a constructor's caller gets. Its frame has been popped, but not overwritten. */
static inline Value construction_result(Context *cx, const Frame *frame, Value result) {
    Value instance = frame->registers[REG_THIS];
    bool is_usual = value_is_undefined(result) && value_is_object(instance) &&
                    !object_has_flag(value_as_object(instance), OBJECT_SLOTS_IN_VECTOR);
    return LIKELY(is_usual) ? instance : construction_result_slow(cx, frame, result);
}

/* Runs the newest frame, and what it calls, until it is popped. */
Value interpret(Context *cx);

/* The `this` of a base constructor, if that takes no lookup; otherwise NULL. */
static inline Object *construct_this_quickly(Context *cx, Value new_target, const Realm *realm) {
    enum { USUAL_SLOT = 2 }; /* after length and name */
    const Function *constructor = (Function *)value_as_object(new_target);
    const Shape *shape = constructor->object.shape;
    if (!value_is_kind(new_target, KIND_FUNCTION) || shape_slot_count(shape) <= USUAL_SLOT ||
        !key_is(shape_entry(shape, USUAL_SLOT)->key, KEY(prototype)))
        return NULL;
    Value prototype = constructor->object.slots[USUAL_SLOT];
    if (!value_is_object(prototype) || !shape_has(value_as_object(prototype)->shape, SHAPE_PROTOTYPE)) return NULL;
    Shape *root = (Shape *)value_as_object(prototype)->shape->transitions;
    if (!root || root->cell.kind != KIND_SHAPE || root->cell.small != 0 || root->cell.flags != 0 ||
        root->realm != realm)
        root = shape_for_prototype(cx, (Realm *)realm, value_as_object(prototype), KIND_OBJECT);
    return object_alloc(cx, KIND_OBJECT, root, sizeof(Object), constructor->script->instance_slots);
}

/* CREATE_ARGUMENTS and CREATE_REST. */
Value arguments_new(Context *cx, Frame *frame, ArgumentsMode mode);
Value rest_arguments_new(Context *cx, Frame *frame);

/* Runs the frame's instruction, one that is too rare to be in interpret() itself and that neither jumps nor pushes a
 * frame. */
MUST_USE bool execute_rare(Context *cx, Frame *frame);

COLD Value throw_not_destructurable(Context *cx, Value v);

/* Makes undefined those of a running or suspended frame's registers that are dead at `pc`. */
void registers_clear_dead(const Script *script, uint32_t pc, Value *registers);

static inline uint32_t operand_32(const uint16_t *operand) {
    uint32_t bits;
    memcpy(&bits, operand, sizeof bits);
    return bits;
}
