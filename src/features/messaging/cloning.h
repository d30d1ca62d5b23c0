/* cloning.h: structuredClone(), and the arguments and errors of any postMessage(). */
#pragma once

#include "clone/clone.h"
#include "host/library.h"

COLD Value throw_data_clone_error(Context *cx, String *message);
/* CloneHost.revive. */
Value messaging_revive(Context *cx, String *module, String *name, Value state);
/* `transfers` is what postMessage() takes: a list, an object that has one as `transfer`, or undefined. Leaves `*out`
 * NULL if there are none. */
MUST_USE bool messaging_read_transfers(Context *cx, Value transfers, Array **out);
Clone *messaging_write(Context *cx, Value value, Value transfers);
/* Releases `clone`. */
Value messaging_read(Context *cx, Clone *clone);
NativeCall messaging_structured_clone;

extern const BindingSpec cloning_binding;
