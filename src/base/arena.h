/* arena.h: bump allocation of blocks that are freed together. A zeroed Arena is empty. */
#pragma once

#include "base/safepoint.h"

typedef struct ArenaChunk ArenaChunk;

typedef struct Arena {
    ArenaChunk *chunk;
    char *next, *end;
    size_t total_size; /* of all chunks */
    Safepoint *payer;  /* is charged for them; may be NULL */
} Arena;

void *arena_alloc_slow(Arena *arena, size_t size);

/* Uninitialised and 8-byte aligned, or NULL when memory runs out. */
MUST_USE static inline void *arena_alloc(Arena *arena, size_t size) {
    size = align_up(size, 8);
    if (UNLIKELY(size >= (size_t)(arena->end - arena->next))) return arena_alloc_slow(arena, size);
    char *block = arena->next;
    arena->next += size;
    return block;
}

/* Frees what was allocated since `mark`, an earlier copy of the arena. */
void arena_rewind(Arena *arena, Arena mark);
static inline void arena_free(Arena *arena) { arena_rewind(arena, (Arena){0}); }
