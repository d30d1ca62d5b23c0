/* signals.h: work that Ctrl-C cuts short. While there is any, a SIGINT goes to the newest, and to no listener. */
#pragma once

#include "node/worker.h"
#include "vm/worker/timeout.h"

typedef struct SigintBreak {
    struct SigintBreak *older;
    TimeoutScope *scope;
    bool has_come;
} SigintBreak;

/* Until sigint_break_end(), SIGINT expires `scope`. A sandboxed worker is refused. */
MUST_USE bool sigint_break_begin(Context *cx, SigintBreak *work, TimeoutScope *scope);
/* Call it before the scope ends. Returns whether the signal has come. */
bool sigint_break_end(SigintBreak *work);
