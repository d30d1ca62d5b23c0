/* builtin.h: the parts of the VM that nearly every built-in uses. */
#pragma once

#include "vm/array.h"
#include "vm/convert.h"
#include "vm/error.h"
#include "vm/function.h"
#include "vm/iterator.h"
#include "vm/native.h"
#include "vm/realm.h"

/* The primitive in `this`, which is one or wraps one as `wrapper_kind` does; otherwise a TypeError. */
Value this_primitive(Context *cx, Args args, CellKind wrapper_kind);
/* The TypeError for call() or apply() on something that is no function. */
COLD Value throw_cannot_forward(Context *cx, const char *method, Value target);
