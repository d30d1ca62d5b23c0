/* cell.h: the header of everything in a heap, and the word format in which cells refer to each other. */
#pragma once

#include "base/common.h"

/* Only `gc_state` belongs to the collector; the other fields are the client's. */
typedef struct Cell {
    _Alignas(8) uint8_t kind;
    uint8_t gc_state;
    uint8_t flags;
    uint8_t small;
    uint32_t count;
} Cell;

enum {
    CELL_ALIGNMENT = 16,
    /* The gc_state of a 16-byte-aligned cell outside every heap. It counts as alive, is never traced and never written.
     */
    GC_STATE_STATIC = 0x40,
};

/* A word refers to a cell if it is not 0 and has none of these bits. Its low three bits are then the client's tag. */
#define WORD_NOT_CELL_MASK ((uint64_t)0xFFFE000000000008u)

static inline bool word_is_cell(uint64_t word) { return (word & WORD_NOT_CELL_MASK) == 0; }
static inline Cell *word_as_cell(uint64_t word) { return (Cell *)(uintptr_t)(word & ~(uint64_t)7); }
