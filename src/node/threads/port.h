/* port.h: MessagePort objects, and cloning as Node does it. */
#pragma once

#include "node/threads/channel.h"

/* A port of the current realm. Takes over `endpoint`, also on failure. */
Object *port_new(Context *cx, Endpoint *endpoint);
/* For the port behind a Worker object, which does not keep the loop alive. */
void port_make_silent(Object *port);
/* Delivers a round's worth of what has been sent to a port whose other end has gone. MAYBE_YES if that was all. Fails
 * only if the worker is ending. */
MUST_USE Maybe port_flush(Context *cx, Object *port);
/* As a worker closes. */
void ports_free_abandoned(NodeWorker *node);
/* `target` may be any EventTarget. */
void port_listeners_changed(Context *cx, Object *target, String *type, bool was_added);

/* To EventTarget.prototype. */
void port_add_inspector(Context *cx, Object *prototype);

extern const CloneHost port_clone_host;
NativeCall messaging_receive;
