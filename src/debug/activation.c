/* activation.c: the identity of frames. A VM frame has FRAME_DEBUGGEE if and only if it has an Activation, which
 * outlives it while its coroutine is suspended. */
#include "debug/internal.h"

Activation *activation_find(const Context *cx, const Frame *frame, Activation *newer) {
    if (!(frame->flags & FRAME_DEBUGGEE)) return NULL;
    Activation *activation = newer ? newer : cx->debug_state->stack;
    while (activation && activation->frame > frame) activation = activation->older;
    return activation && activation->frame == frame ? activation : NULL;
}

static void put_on_stack(Context *cx, Activation *activation, Frame *frame, Activation *newer) {
    DebugState *state = cx->debug_state;
    Activation *older = newer ? newer->older : state->stack;
    for (; older && older->frame > frame; older = older->older) newer = older;
    activation->frame = frame;
    frame->flags |= FRAME_DEBUGGEE;
    STORE(cx, activation, older, older);
    if (newer)
        STORE(cx, newer, older, activation);
    else
        STORE(cx, state, stack, activation);
}

static Activation *activation_new(Context *cx, Script *script) {
    Activation *activation = RECORD_NEW(cx, Activation, frame);
    activation->script = script;
    activation->shown_offset = -1;
    return activation;
}

Activation *activation_of(Context *cx, Frame *frame, Activation *newer) {
    Activation *activation = activation_find(cx, frame, newer);
    if (activation) return activation;
    if (frame->native) native_withdraw(cx);
    activation = activation_new(cx, frame->script);
    put_on_stack(cx, activation, frame, newer);
    return activation;
}

static void link_coroutine(Context *cx, Activation *activation, Coroutine *coroutine) {
    STORE(cx, activation, coroutine, coroutine);
    STORE(cx, coroutine, debug_frames, &activation->cell);
}

Activation *activation_of_coroutine(Context *cx, Coroutine *coroutine) {
    for (Frame *frame = cx->frame; frame; frame = frame->caller)
        if ((frame->flags & FRAME_COROUTINE) && frame_coroutine(frame) == coroutine)
            return activation_of(cx, frame, NULL);
    if (!coroutine->debug_frames) link_coroutine(cx, activation_new(cx, coroutine->script), coroutine);
    return (Activation *)coroutine->debug_frames;
}

Activation *activation_resume(Context *cx, Frame *frame) {
    Activation *activation = (Activation *)frame_coroutine(frame)->debug_frames;
    put_on_stack(cx, activation, frame, NULL);
    return activation;
}

static bool note_suspended(Context *cx, DebugFrame *mirror) {
    return weak_table_set(cx, mirror->mirror.debugger->suspended, value_from_object(&mirror->mirror.object),
                          VALUE_TRUE);
}

bool activation_leave(Context *cx, Activation *activation, bool is_suspending) {
    Frame *frame = activation->frame;
    ASSERT(activation == cx->debug_state->stack);
    bool is_first_suspension = is_suspending && !activation->coroutine;
    if (is_first_suspension) link_coroutine(cx, activation, frame_coroutine(frame));
    if (!is_suspending) {
        views_close_outside(cx, activation, UINT32_MAX);
        WEAK_LIST_FOR_EACH (DebugFrame, mirror, activation->frames) mirror->activation = NULL;
        if (activation->coroutine) activation->coroutine->debug_frames = NULL;
        activation->coroutine = NULL;
        activation->frames = NULL;
    }
    STORE(cx, cx->debug_state, stack, activation->older);
    activation->older = NULL;
    activation->frame = NULL;
    frame->flags &= ~FRAME_DEBUGGEE;
    if (activation->script->debug &&
        script_traps(activation->script)->free_end - script_traps(activation->script)->free_start != UINT32_MAX)
        traps_release(activation->script);
    if (is_first_suspension)
        WEAK_LIST_FOR_EACH (DebugFrame, mirror, activation->frames) CHECK_OR(false, note_suspended(cx, mirror));
    return true;
}

bool activation_is_stepping(const Activation *activation) {
    WEAK_LIST_FOR_EACH (DebugFrame, mirror, activation->frames)
        if (mirror->on_step) return true;
    return false;
}

Value frame_mirror(Context *cx, Debugger *debugger, Activation *activation) {
    WEAK_LIST_FOR_EACH (DebugFrame, known, activation->frames)
        if (known->mirror.debugger == debugger) return value_from_object(&known->mirror.object);
    DebugFrame *mirror = (DebugFrame *)mirror_new(cx, debugger, KIND_DEBUG_FRAME,
                                                  debugger_prototype(debugger, CLASS_FRAME), sizeof *mirror);
    mirror->activation = activation;
    WeakList *frames;
    TRY(frames, weak_list_add(cx, activation->frames, KEEP_FRAMES, (Cell *)mirror));
    STORE(cx, activation, frames, frames);
    if (activation->coroutine) CHECK(note_suspended(cx, mirror));
    return value_from_object(&mirror->mirror.object);
}

Value frame_mirror_from(Context *cx, Debugger *debugger, Frame *frame, Activation *newer) {
    while (frame && !(frame->script && debugger_sees(debugger, frame->script))) frame = frame->caller;
    return frame ? frame_mirror(cx, debugger, activation_of(cx, frame, newer)) : VALUE_NULL;
}

static void detach_if_in(DebugFrame *mirror, const Realm *realm) {
    if (!mirror->activation || mirror->activation->script->realm != realm) return;
    traps_release(mirror->activation->script);
    weak_list_remove(mirror->activation->frames, (Cell *)mirror);
    mirror->activation = NULL;
}

void frames_detach(Context *cx, Debugger *debugger, const Realm *realm) {
    for (const Activation *activation = cx->debug_state->stack; activation; activation = activation->older)
        WEAK_LIST_FOR_EACH (DebugFrame, mirror, activation->frames)
            if (mirror->mirror.debugger == debugger) detach_if_in(mirror, realm);
    Value mirror, unused;
    for (uint32_t cursor = 0; weak_table_next(debugger->suspended, &cursor, &mirror, &unused);)
        detach_if_in((DebugFrame *)value_as_object(mirror), realm);
}
