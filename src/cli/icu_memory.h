/* icu_memory.h: ICU may crash if `malloc` fails, so it gets the relief that our own allocations have. Its allocator
 * belongs to the whole process, which is why the library leaves it alone. */
#pragma once

/* Before any use of ICU. */
void icu_memory_install(void);
