/* retention.c: the rules of lifetime.c in words, so that a heap snapshot can say why a Debugger is alive. */
#include "debug/internal.h"

static void report(RetentionVisitor *visitor, const Object *kept, const char *reason) {
    if (kept) visitor->visit(visitor, (Cell *)&kept->cell, reason);
}

typedef struct HookTexts {
    const char *name, *reason;
} HookTexts;

#define HOOK_TEXTS(ID, name) [HOOK_##ID] = {#name, "Debugger with an " #name " hook"}
static const HookTexts hooks[HOOK_COUNT] = {
    HOOK_TEXTS(DEBUGGER_STATEMENT, onDebuggerStatement),
    HOOK_TEXTS(ENTER_FRAME, onEnterFrame),
    HOOK_TEXTS(EXCEPTION_UNWIND, onExceptionUnwind),
    HOOK_TEXTS(NATIVE_CALL, onNativeCall),
    HOOK_TEXTS(NEW_SCRIPT, onNewScript),
    HOOK_TEXTS(NEW_PROMISE, onNewPromise),
    HOOK_TEXTS(PROMISE_SETTLED, onPromiseSettled),
    HOOK_TEXTS(NEW_GLOBAL, onNewGlobalObject),
};

static void visit_frames(RetentionVisitor *visitor, const Activation *activation) {
    WEAK_LIST_FOR_EACH (DebugFrame, frame, activation->frames) {
        if (frame->on_step) report(visitor, &frame->mirror.object, "Debugger.Frame with an onStep hook");
        if (frame->on_pop) report(visitor, &frame->mirror.object, "Debugger.Frame with an onPop hook");
    }
}

static void visit_realm(RetentionVisitor *visitor, const Realm *realm) {
    WEAK_LIST_FOR_EACH (Debugger, debugger, realm_debuggers(realm)) {
        for (HookId id = 0; id < HOOK_NEW_GLOBAL; id++)
            if (debugger->hooks[id]) report(visitor, &debugger->object, hooks[id].reason);
        if (debugger->memory && debugger->memory->is_tracking)
            report(visitor, &debugger->object, "Debugger that tracks allocations");
    }
}

static void visit_breakpoints(RetentionVisitor *visitor, const Traps *traps) {
    for (const Breakpoint *breakpoint = traps->first; breakpoint; breakpoint = breakpoint->next) {
        if (!breakpoint->debugger) continue;
        report(visitor, &breakpoint->debugger->object, "Debugger with a breakpoint");
        report(visitor, breakpoint->handler, "breakpoint handler");
    }
}

void debug_visit_retentions(Context *cx, const Cell *owner, RetentionVisitor *visitor) {
    const DebugState *state = cx->debug_state;
    if (!state) return;
    if (!owner) {
        for (const Activation *activation = state->stack; activation; activation = activation->older)
            visit_frames(visitor, activation);
        WEAK_LIST_FOR_EACH (Debugger, debugger, state->realm_watchers)
            report(visitor, &debugger->object, hooks[HOOK_NEW_GLOBAL].reason);
        return;
    }
    switch (owner->kind) {
    case KIND_REALM: visit_realm(visitor, (const Realm *)owner); break;
    case KIND_SCRIPT:
        if (((const Script *)owner)->debug) visit_breakpoints(visitor, script_traps((const Script *)owner));
        break;
    case KIND_GENERATOR:
    case KIND_ASYNC_GENERATOR:
    case KIND_ASYNC_CALL: {
        const Activation *activation = (Activation *)((const Coroutine *)owner)->debug_frames;
        if (activation) visit_frames(visitor, activation);
        break;
    }
    case KIND_DEBUGGER:
        for (HookId id = 0; id < HOOK_COUNT; id++)
            report(visitor, ((const Debugger *)owner)->hooks[id], hooks[id].name);
        report(visitor, ((const Debugger *)owner)->uncaught_hook, "uncaughtExceptionHook");
        break;
    case KIND_DEBUG_FRAME:
        report(visitor, ((const DebugFrame *)owner)->on_step, "onStep");
        report(visitor, ((const DebugFrame *)owner)->on_pop, "onPop");
        break;
    default: break;
    }
    if (owner->kind >= KIND_DEBUG_MEMORY && owner->kind <= KIND_DEBUG_SOURCE)
        report(visitor, (Object *)((const Mirror *)owner)->debugger, "debugger");
}
