/* regexp_literal.h: the one thing that the interpreter needs of the RegExp built-in, which defines it. */
#pragma once

#include "vm/object/object.h"

/* Evaluates a literal. `*site` is 0 the first time; the cell that this leaves there comes back the next time, and the
 * caller takes the barrier for it. */
Object *regexp_from_literal(Context *cx, String *pattern, String *flags, Value *site);
