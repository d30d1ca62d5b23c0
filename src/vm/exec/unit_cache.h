/* unit_cache.h: a runtime's compiled units, by source text and options, so that each is compiled once for all workers.
 */
#pragma once

#include "bytecode/compile.h"
#include "vm/worker/context.h"

typedef struct UnitCache UnitCache;

UnitCache *unit_cache_new(void);
void unit_cache_free(UnitCache *cache);
/* As unit_compile(). While another worker is compiling the same text, this one waits for it. */
Unit *unit_cache_compile(Context *cx, Chars text, const CompileOptions *options, CompileError *error);
/* How many units have been compiled rather than found. Any thread. */
uint64_t unit_cache_compile_count(UnitCache *cache);
