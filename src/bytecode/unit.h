/* unit.h: builds a Unit from what the parser found. Failures leave through the session. */
#pragma once

#include "bytecode/code.h"
#include "syntax/parse.h"

/* Holds only a copy of `source`. NULL when memory runs out. */
Unit *unit_new(Chars source);
void unit_add_functions(Unit *unit, Session *session, const ParsedUnit *parsed);
/* Once the root has been compiled, which gives the variables their slots. */
void unit_add_module_tables(Unit *unit, Session *session, const ParsedUnit *parsed);
/* The outline that parse_again() needs for `function`. */
Outline *function_code_outline(const FunctionCode *function, Session *session);
