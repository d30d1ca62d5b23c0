/* traps.h: what happens when native code calls for help, or has to leave. */
#pragma once

#include "vm/exec/frame.h"

/* For the trap thunk. Returns whether the code can go on; if not, Context.frame is for the interpreter to finish. */
bool native_trap(uint64_t *saved, char *machine);
/* NativeHooks.trace and .withdraw. */
void native_trace(Marker *marker);
void native_withdraw_all(Context *cx);
