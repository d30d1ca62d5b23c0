/* snippet.h: a snippet is a script that may also await, return, import and export at its top level. It runs in two
 * parts: a module that has only its import declarations, and then the whole text as a script, which passes over them.
 */
#pragma once

#include "base/safepoint.h"
#include "syntax/options.h"

#define SNIPPET_OPTIONS ((CompileOptions){.kind = UNIT_SCRIPT, .allows_await = true, .is_snippet = true})

typedef enum { IMPORTS_NONE, IMPORTS_FOUND, IMPORTS_FAILED } ImportsResult;

/* `copy` holds the units of `source`, in the same width. If there are import declarations, all else in it becomes
 * spaces and line ends, so that each keeps its place. */
ImportsResult snippet_keep_imports(Chars source, void *copy, Safepoint *safepoint, CompileError *error);
