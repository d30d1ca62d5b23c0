#include "jit/run/entering.h"

#include "vm/exec/call.h"
#include "vm/hooks/probe.h"

static void complete_header(Context *cx, Frame *staged) {
    staged->top = staged->registers + REG_FIRST_PARAMETER + staged->argument_count;
    staged->realm = staged->caller->realm;
    staged->script = NULL;
    staged->native = 0;
    cx->frame = staged;
}

static void complete_for_function(Context *cx, Frame *staged) {
    complete_header(cx, staged);
    staged->realm = function_script(cx, (Function *)value_as_object(staged->registers[REG_CALLEE]))->realm;
}

static Value finish(Context *cx, Value result) { return value_is_hole(result) ? interpret(cx) : result; }

Value native_dispatch(Context *cx, Frame *staged) {
    complete_header(cx, staged);
    return finish(cx, frame_dispatch(cx, staged));
}

Value native_call_elsewhere(Context *cx, Frame *staged) {
    if (!value_is_kind(staged->registers[REG_CALLEE], KIND_FUNCTION)) return native_dispatch(cx, staged);
    complete_for_function(cx, staged);
    return finish(cx, frame_enter_function(cx, staged, true));
}

Value native_apply_arguments(Context *cx, Frame *staged) {
    Frame *caller = cx->frame = staged->caller;
    const Value *top = staged->registers + REG_FIRST_PARAMETER + caller->argument_count;
    Value callee = staged->registers[REG_CALLEE], receiver = staged->registers[REG_THIS];
    if (!frame_fits(cx, top)) CHECK(frame_make_room(cx, top));
    *staged = (Frame){.caller = caller, .argument_count = caller->argument_count, .flags = FRAME_ENTRY};
    staged->registers[REG_CALLEE] = callee;
    staged->registers[REG_NEW_TARGET] = VALUE_UNDEFINED;
    staged->registers[REG_THIS] = receiver;
    for (uint32_t i = 0; i < caller->argument_count; i++)
        staged->registers[REG_FIRST_PARAMETER + i] = *frame_argument(caller, i);
    return native_call_elsewhere(cx, staged);
}

/* A sample is taken once the frame is there, or a function without loops would never be seen. */
Value native_refuse_call(Context *cx, Frame *staged) {
    bool is_sampled = atomic_fetch_and(&cx->safepoint.pending, ~(unsigned)INTERRUPT_SAMPLE) & INTERRUPT_SAMPLE;
    complete_for_function(cx, staged);
    if (value_is_hole(frame_enter_function(cx, staged, false)) && is_sampled) probes_sample(cx);
    return VALUE_EXCEPTION;
}
