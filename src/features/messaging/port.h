/* port.h: MessagePort objects, and cloning as Node does it. */
#pragma once

#include "features/messaging/channel.h"
#include "features/messaging/cloning.h"

/* A port of the current realm. Takes over `endpoint`, also on failure. */
Object *port_new(Context *cx, Endpoint *endpoint);
/* For the port behind a Worker object, which does not keep the loop alive. */
void port_make_silent(Object *port);
/* Delivers a round's worth of what has been sent to a port whose other end has gone. MAYBE_YES if that was all. Fails
 * only if the worker is ending. */
MUST_USE Maybe port_flush(Context *cx, Object *port);
extern const CloneHost port_clone_host;
extern const ObjectSpec message_port_spec, message_channel_spec;
extern const Feature messaging_feature;
NativeCall messaging_receive;
/* A MessageChannel. A NULL `prototype` means the current realm's. */
Value message_channel_new(Context *cx, Object *prototype);
