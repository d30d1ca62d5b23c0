/* snippet.h: running one snippet in the current realm, as syntax/snippet.h describes. */
#pragma once

#include "node/node.h"

typedef struct Snippet {
    Script *script;
    Script *imports; /* a module's; NULL if it has no import declaration */
} Snippet;

/* `name` is what stacks show, and `path` is what its imports are relative to. `text` is JavaScript or TypeScript. */
MUST_USE bool snippet_compile(Context *cx, String *text, const char *name, String *path, Snippet *out);
/* Its completion value, or a promise for that. What it declares replaces what earlier snippets have. */
Value snippet_run(Context *cx, const Snippet *snippet);
/* Takes back an earlier snippet's declaration of a name, so that a global of that name is seen again. */
MUST_USE bool snippet_undeclare(Context *cx, const char *name);
