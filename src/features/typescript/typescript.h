/* typescript.h: TypeScript, as Node runs it. */
#pragma once

#include "host/library.h"

/* The text with spaces for its types. A SyntaxError has Node's code, and shows the line of the file `name`. */
String *typescript_to_javascript(Context *cx, String *text, String *name);
