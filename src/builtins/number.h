/* number.h: what Number and BigInt share. */
#pragma once

#include "builtins/builtin.h"

/* The argument of toString(): 10 if it is undefined, and a RangeError unless it is from 2 to 36. */
MUST_USE bool value_to_radix(Context *cx, Value v, unsigned *radix);
