/* settings.h: the native tier's switches for tests and for finding things out. They hold for the whole process. */
#pragma once

#include "machine/code_memory.h"

typedef struct JitSettings {
    bool is_off;
    bool traces;          /* says on standard error what was compiled, and why it was left */
    bool is_eager;        /* compiles whatever runs, with `warm_heat` calls or turns of feedback */
    bool flushes_at_poll; /* and polls at every turn of a loop */
    uint32_t warm_heat;
    uint32_t exit_period;   /* if not 0, leaves native code at every Nth check */
    uint32_t scramble_seed; /* if not 0, the feedback of other functions stands in for some of a function's own */
} JitSettings;

/* From MAYFLY_JIT, a list of `off`, `eager`, `eager=N`, `exits=N`, `flush`, `scramble=SEED`, `budget=KIB` and `trace`.
 */
const JitSettings *jit_settings(void);
/* For machine code, its tables and feedback. It is the process's, since compiled code may outlive any runtime. */
CodeBudget *jit_budget(void);
/* Before any worker runs. */
void jit_enable_trace(void);
