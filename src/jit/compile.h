/* compile.h: from a function's profile to a new version of its machine code. */
#pragma once

#include "jit/code.h"

/* It runs on the worker that asks, and gives other workers their turns, but allocates nothing in its heap. If it
 * returns NULL, `*why` says what stands in the way of this function, or is NULL if the worker has to stop. */
NativeCode *compile_version(Context *cx, Profile *profile, Entry *entry, uint32_t version, const char **why);
/* For traces and the perf map. */
void describe_function(char *text, size_t size, const FunctionCode *function, uint32_t entry_pc);
