/* builtin.h: the parts of the VM that nearly every built-in uses. */
#pragma once

#include "vm/exec/error.h"
#include "vm/object/array.h"
#include "vm/object/function.h"
#include "vm/object/iterator.h"
#include "vm/object/native.h"
#include "vm/realm/realm.h"
#include "vm/value/convert.h"

/* The primitive in `this`, which is one or wraps one as `wrapper_kind` does; otherwise a TypeError. */
Value this_primitive(Context *cx, Args args, CellKind wrapper_kind);
/* The TypeError for call() or apply() on something that is no function. */
COLD Value throw_cannot_forward(Context *cx, const char *method, Value target);
