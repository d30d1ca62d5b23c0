/* debug_hooks.h: the one table through which the VM reaches the debugger.
 *
 * A hook that returns a Value returns a resumption: a hole to carry on, VALUE_EXCEPTION to throw or stop as
 * Context.unwind says, or any other value for the frame to return. */
#pragma once

#include "vm/frame.h"

struct DebugHooks {
    /* A frame has been pushed, or resumed, in a realm that is observed. The hook may set FRAME_DEBUGGEE. */
    Value (*enter_frame)(Context *cx, Frame *frame);
    /* A frame with FRAME_DEBUGGEE is about to be popped with `result`, which may be VALUE_EXCEPTION. Returns the result
     * to use. If it is suspending, its coroutine is no longer running, and stays suspended unless the hook finishes it.
     */
    Value (*leave_frame)(Context *cx, Frame *frame, Value result);
    Value (*trap)(Context *cx, Frame *frame);
    /* The rest are called for realms that have debuggers. */
    Value (*debugger_statement)(Context *cx, Frame *frame);
    /* An exception has reached this frame. Carrying on means throwing it. */
    Value (*exception)(Context *cx, Frame *frame);
    bool (*new_script)(Context *cx, Script *script);
    /* Marks what the debugger keeps through a cell of the VM's: a realm, a script or a coroutine with its `debug` field
     * set, or, with a NULL `owner`, the roots. */
    void (*trace)(Marker *marker, Cell *owner);
};
