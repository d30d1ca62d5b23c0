/* compile.h: from a function's profile to a new version of its machine code. */
#pragma once

#include "jit/code.h"
#include "jit/ir.h"

/* It runs on the worker that asks, and gives other workers their turns, but allocates nothing in its heap. If it
 * returns NULL, it has set `*refusal`. */
NativeCode *compile_version(Context *cx, Profile *profile, Entry *entry, uint32_t version, CompilerRefusal *refusal);
/* For traces and the perf map. */
void describe_function(char *text, size_t size, const FunctionCode *function, uint32_t entry_pc);
