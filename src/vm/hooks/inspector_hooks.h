/* inspector_hooks.h: the one table through which the VM and its hosts reach a worker's inspector. */
#pragma once

#include "vm/object/native.h"

/* It begins a block of `malloc` memory, which any thread may put in Context.inspector, once, and which is freed with
 * the worker. */
struct InspectorHooks {
    /* Serves INTERRUPT_DEBUGGER, which stays pending until this takes it. The newest frame is between instructions. */
    bool (*at_boundary)(Context *cx);
    bool (*console_called)(Context *cx, const char *method, Args args);
    bool (*uncaught)(Context *cx, Value error, bool is_rejection);
    /* The worker is ending. No script can run. */
    void (*closing)(Context *cx);
};

/* Context.inspector of a worker that has ended without one. */
extern InspectorHooks inspector_never_attached;

/* For a method of a console, which is the callee. */
MUST_USE static inline bool inspector_note_console(Context *cx, Args args) {
    const InspectorHooks *inspector = cx->inspector;
    return !inspector || inspector->console_called(cx, args_callee(args)->spec->name, args);
}

/* For an exception, already taken, that no script has caught, or the reason of a promise that none has handled. */
MUST_USE static inline bool inspector_note_uncaught(Context *cx, Value error, bool is_rejection) {
    const InspectorHooks *inspector = cx->inspector;
    return !inspector || inspector->uncaught(cx, error, is_rejection);
}
