/* debug_hooks.h: the one table through which the VM reaches the debugger.
 *
 * A hook that returns a Value returns a resumption: a hole to carry on, VALUE_EXCEPTION to throw or stop as
 * Context.unwind says, or any other value for the frame to return. */
#pragma once

#include "vm/exec/frame.h"
#include "vm/exec/promise.h"
#include "vm/realm/realm.h"

struct DebugHooks {
    /* A frame has been pushed, or resumed, in a realm that is observed; or a coroutine that the debugger knows has been
     * resumed. The hook may set FRAME_DEBUGGEE. */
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
    /* A promise has been made, or has settled. A failure shows at the next poll. */
    void (*promise_changed)(Context *cx, Promise *promise);
    /* The current frame, a native's, is a call of a reject function, which is about to reject the promise. */
    bool (*reject_called)(Context *cx, Promise *promise, Value reason);
    /* A native is about to be called from a realm that is observed. The resumption is the call's result. */
    Value (*native_call)(Context *cx, Frame *staged);
    bool (*new_realm)(Context *cx, Realm *realm);
    /* For the collector: a KIND_DEBUG_LIST or, with a NULL `list`, the roots. */
    void (*trace)(Marker *marker, Cell *list);
    void (*visit_fields)(Cell *list, FieldVisitor *visitor);
    void (*clear_weak)(Heap *heap, Cell *list);
};

/* For Promise.reject() and the reject functions of promises. Fails if the script is to end. */
MUST_USE static inline bool promise_announce_rejection(Context *cx, Promise *promise, Value reason) {
    return LIKELY(!object_realm(&promise->object)->debuggers) || cx->debug->reject_called(cx, promise, reason);
}

/* For hosts, once a new realm is ready for scripts. */
MUST_USE static inline bool realm_announce(Context *cx, Realm *realm) {
    return !cx->debug || cx->debug->new_realm(cx, realm);
}
