/* layout.h: the bits and addresses that the heap's inline fast paths need. Private to the collector. */
#pragma once

#include "gc/cell.h"

/* Cell.gc_state. A young cell has neither colour. An old one keeps the colour it was last marked with. */
enum {
    GC_STATE_COLOURS = 0x03,
    GC_STATE_ARMED = 0x04, /* traced, and not queued to be traced again */
    GC_STATE_LARGE = 0x08, /* alone in its block, which holds its size and a copy of its colour */
    GC_STATE_HUGE = 0x10,  /* large, and in a mapping of its own */
    GC_STATE_KEY = 0x20,   /* unmarked, and ephemerons wait for it */
    GC_STATE_WEAK = 0x80,  /* asked for clear_weak when the list of such cells could not grow */
};

/* One metadata byte per granule. It is 0 in free space and inside a cell. */
enum {
    META_COLOURS = 0x03, /* a copy of the header's, so that sweeping reads no cell */
    META_START = 0x04,
    META_FINALIZED = 0x08,
    META_DOOMED = 0x10, /* dead, and allocated only until its destructor has run */
    META_END = 0x80,    /* on a cell's last granule; the other bits are on its first */
};

enum { GRANULE_SHIFT = 4 };
/* Chunks are aligned to their size, and begin with the metadata of all their granules. */
#define CHUNK_SIZE (256 * MIB)

static inline uint8_t *meta_of(const void *address) {
    uintptr_t offset = (uintptr_t)address & (CHUNK_SIZE - 1);
    return (uint8_t *)((uintptr_t)address - offset + (offset >> GRANULE_SHIFT));
}

/* Makes a cell in zeroed memory whose metadata is clear. `size` is a whole number of granules. */
static ALWAYS_INLINE Cell *cell_place(char *address, uint8_t kind, size_t size) {
    uint8_t *meta = meta_of(address);
    meta[0] = META_START;
    meta[(size >> GRANULE_SHIFT) - 1] = size == CELL_ALIGNMENT ? META_START | META_END : META_END;
    Cell *cell = (Cell *)address;
    cell->kind = kind;
    return cell;
}
