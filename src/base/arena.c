#include "base/arena.h"

#include "base/memory.h"

struct ArenaChunk {
    ArenaChunk *previous;
    char bytes[];
};

void *arena_alloc_slow(Arena *arena, size_t size) {
    size_t capacity = MAX(size, MIN(MAX(arena->total_size, 2 * KIB), 64 * KIB));
    ArenaChunk *chunk = mem_resize_charged(arena->payer, NULL, sizeof *chunk + capacity, capacity);
    if (!chunk) return NULL;
    chunk->previous = arena->chunk;
    *arena = (Arena){chunk, chunk->bytes + size, chunk->bytes + capacity, arena->total_size + capacity, arena->payer};
    return chunk->bytes;
}

void arena_rewind(Arena *arena, Arena mark) {
    while (arena->chunk != mark.chunk) {
        ArenaChunk *chunk = arena->chunk;
        arena->chunk = chunk->previous;
        mem_free(chunk);
    }
    safepoint_refund(arena->payer, arena->total_size - mark.total_size);
    *arena = mark;
}
