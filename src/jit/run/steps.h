/* steps.h: doing one instruction in C, on a frame in which native code has stored the registers that it reads.
 * This is how every opcode can be compiled, whatever its operands turn out to be. */
#pragma once

#include "jit/types.h"
#include "vm/exec/frame.h"

/* Returns true to take the instruction's jump, false to go on, or VALUE_EXCEPTION. */
typedef Value Step(Context *cx, Frame *frame);

typedef struct StepSpec {
    Step *run;
    TypeSet type;  /* of what it writes */
    bool uses_env; /* Frame.env */
    bool is_quiet; /* it runs no script, and changes nothing that exists */
} StepSpec;

StepSpec step_for(Opcode op);
