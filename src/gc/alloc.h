/* alloc.h: for an allocator's caller to which being ready for a collection costs something. */
#pragma once

#include "gc/heap.h"

/* As gc_alloc_slow(), but gives NULL where that might collect, sweep or tell a watcher. */
Cell *gc_alloc_from_holes(Heap *heap, uint8_t kind, size_t size);
