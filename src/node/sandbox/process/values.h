/* values.h: values as the protocol carries them. What JSON can hold goes as it is, through C alone. The rest is tagged
 * by clients/node/wire.js, which a snippet can tamper with, so what that gives is still only JSON. */
#pragma once

#include "node/node.h"
#include "node/sandbox/json_text.h"

/* An absent one is undefined. */
Value wire_read(Context *cx, JsonText text);
/* In memory from bytes_new(). Fails with a DataCloneError for what structuredClone() refuses. */
MUST_USE bool wire_write(Context *cx, Value value, JsonText *out);
