/* disposer.h: a stack of resources, for `using` and DisposableStack. */
#pragma once

#include "vm/object/array.h"

typedef struct Disposer {
    Cell cell;
    Array *resources; /* three values each: the receiver, the method and how to call it */
    Value error;      /* a hole, or what DisposeResources has to throw so far */
    bool needs_await, has_awaited;
} Disposer;

Disposer *disposer_new(Context *cx);
/* AddDisposableResource, looking the method up. */
MUST_USE bool disposer_add(Context *cx, Disposer *disposer, Value resource, bool is_async);
/* The same with a given method, which is called with no receiver and no arguments. */
MUST_USE bool disposer_add_callback(Context *cx, Disposer *disposer, Value callback, bool is_async);
/* Disposes of resources, newest first. Returns a value to await before the next step, or a hole when none is left.
 * Fails only when scripts are being stopped. */
Value disposer_step(Context *cx, Disposer *disposer);
/* Records an exception, or the rejection of what a step gave. */
MUST_USE bool disposer_record_error(Context *cx, Disposer *disposer, Value error);
