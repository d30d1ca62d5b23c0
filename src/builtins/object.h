/* object.h: what other built-ins need of Object. */
#pragma once

#include "builtins/builtin.h"

/* What the original Object.prototype.toString gives for `v`. */
Value object_prototype_to_string(Context *cx, Value v);
