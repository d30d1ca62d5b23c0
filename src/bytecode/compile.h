/* compile.h: from source text to code. Any thread may call these, also for the same function at once. */
#pragma once

#include "base/safepoint.h"
#include "bytecode/code.h"
#include "syntax/options.h"

#include <stdio.h>

/* Copies `source`, checks all of it, and compiles its top level. Returns one reference, or NULL with `*error` set. */
Unit *unit_compile(Chars source, const CompileOptions *options, Safepoint *safepoint, CompileError *error);

/* Returns the function's code, compiling it if no one has. NULL, with `*error` set, is never a syntax error. */
const Code *function_code_compile(FunctionCode *function, Safepoint *safepoint, CompileError *error);

void code_disassemble(const Code *code, FILE *out);
const char *opcode_name(Opcode op);
