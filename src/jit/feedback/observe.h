/* observe.h: recording what an interpreted instruction is about to do. */
#pragma once

#include "vm/exec/script.h"

/* NativeHooks.observe. It runs no script, and changes nothing that a script could notice. */
bool observe_instruction(Context *cx, Frame *frame);

/* Longer strings are compared by a call that can poll. */
enum { QUICK_STRING_LIMIT = 1024 };

/* A timeout tells lib/ from a user's code by the newest frame that has been published. */
static inline bool script_may_inline(const Script *caller, const Script *callee) {
    return callee->realm == caller->realm && callee->source->is_hidden == caller->source->is_hidden && !callee->debug;
}
