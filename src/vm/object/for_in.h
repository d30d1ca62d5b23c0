/* for_in.h: the keys that a for-in loop visits. */
#pragma once

#include "vm/object/object.h"

/* An internal value. */
Value for_in_open(Context *cx, Value subject);
/* The next key that is still there, or a hole. */
Value for_in_next(Context *cx, Value enumeration);
