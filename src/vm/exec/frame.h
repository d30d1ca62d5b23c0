/* frame.h: the VM stack, which grows upwards.
 *
 *   Frame | callee, new.target, this | parameters | variables and temporaries | arguments beyond the parameters | top
 *
 * A native function's frame has no script, and all its arguments are parameters. C code enters a realm by pushing a
 * frame without a callee. */
#pragma once

#include "bytecode/opcodes.h"
#include "vm/worker/context.h"

typedef struct Env Env;

/* What happens to a frame's result, beyond being put in the caller's `result_register`. */
typedef enum {
    FRAME_ENTRY = 1 << 0,     /* it is returned to C */
    FRAME_CONSTRUCT = 1 << 1, /* `this` stands in for a primitive */
    FRAME_DISCARD = 1 << 2,   /* the frame of a setter or of field initializers */
    FRAME_ITER_STEP = 1 << 3, /* the caller is at an ITER_STEP, which takes it apart */
    FRAME_COROUTINE = 1 << 4, /* REG_NEW_TARGET holds the coroutine, which is told */
    FRAME_DEBUGGEE = 1 << 5,  /* the debugger is told */
    FRAME_RETURNED = 1 << 6,  /* native code has just handed it to the interpreter, which is not to enter it afresh */
} FrameFlag;

/* The low bits of Frame.native. A frame that native code runs has a header without `env`, its callee and `this`,
 * and what these say. The rest of its values are in machine registers and on the machine stack. */
typedef enum {
    NATIVE_INLINED = 1 << 0,
    NATIVE_OUTERMOST =
        1 << 1, /* it has new.target and its arguments. The other bits are the low ones of its machine frame. */
} NativeFrameFlag;

struct Frame {
    Frame *caller;
    Value *top;
    Realm *realm;
    Script *script;
    Env *env;
    const uint16_t *pc; /* the instruction under way; stale while the interpreter runs one that cannot call out */
    uint32_t argument_count;
    uint16_t result_register;
    uint16_t flags;         /* a set of FrameFlag */
    uint32_t caller_length; /* of the caller's instruction, in units */
    uint32_t native;        /* 0 unless native code is running it */
    Value registers[];
};

static inline Realm *current_realm(const Context *cx) { return cx->frame->realm; }

/* Makes `realm` current until realm_leave(). Needs only the VM stack's reserve, so it cannot fail; but the same C
 * function must not enter twice without a call or a check of the stack between. */
void realm_enter(Context *cx, Realm *realm);
static inline void realm_leave(Context *cx) { cx->frame = cx->frame->caller; }
