/* pool.h: blocks, and the pool that all of a runtime's heaps take them from. Private to the collector. */
#pragma once

#include "base/thread.h"
#include "gc/heap.h"

#include <string.h>

#ifdef MAYFLY_ASAN
#include <sanitizer/asan_interface.h>
#define POISON(start, size) __asan_poison_memory_region(start, size)
#define UNPOISON(start, size) __asan_unpoison_memory_region(start, size)
#else
#define POISON(start, size) ((void)(start), (void)(size))
#define UNPOISON(start, size) ((void)(start), (void)(size))
#endif

enum {
    HEAP_PAGE = 4096, /* the unit of blocks, whatever the kernel's page size */
    BLOCK_MAX_PAGES = 16,
    MAX_CHUNKS = 1024,
    FREE_BINS = 64,
    OWNER_YOUNG = 1,
};
#define LARGE_CELL_SIZE (16 * KIB) /* a bigger cell has a block to itself */
#define HUGE_CELL_SIZE (16 * MIB)  /* a bigger cell has a mapping to itself */

/* Heads a run of free granules in a swept block. */
typedef struct Hole {
    struct Hole *next;
    size_t size;
} Hole;

typedef enum { RUN_TAKEN, RUN_CACHED, RUN_CLEAN, RUN_RETIRED } RunState;
typedef enum { BLOCK_MIXED, BLOCK_LARGE, BLOCK_HUGE } BlockType;

/* A run of pages. `state` belongs to the pool's lock, as do `start` and `pages` for writing. The other fields belong to
 * whoever has the block on a list, or has claimed it for sweeping. */
typedef struct Block {
    Link link;
    /* Its Heap or 0, plus OWNER_YOUNG. The conservative scan of any heap may read this, and reads on only if it
     * matches. */
    _Atomic(uintptr_t) owner;
    char *start;
    Hole *holes;
    struct Block *next_doomed;
    uint32_t pages;
    uint16_t free_granules, largest_hole; /* in granules, as of the last sweep */
    uint8_t state;                        /* RunState */
    uint8_t type;                         /* BlockType */
    uint8_t colour;                       /* of a large cell */
    bool zeroed;                          /* when it was taken */
    bool has_doomed;
    bool queued; /* on Heap.doomed */
} Block;
_Static_assert(sizeof(Block) == 64, "a descriptor is one cache line, and keeps a huge cell aligned");

/* Free runs by size: one bin for each small number of pages, then one for each power of two. */
typedef struct FreeRuns {
    uint64_t occupied;
    size_t pages;
    Link bins[FREE_BINS];
} FreeRuns;

typedef struct Sweeper {
    Mutex lock;    /* guards this and every SweepJob; never held with another lock */
    Cond work;     /* the sweeper waits for a job */
    Cond returned; /* a heap waits for claimed blocks */
    Link jobs;
    Thread thread;
    bool started, stopping, held, busy;
} Sweeper;

struct HeapPool {
    HeapPoolOptions options;
    size_t reserve_pages;
    atomic_uint chunk_count;
    Mutex lock;
    FreeRuns cached;  /* resident, with any contents */
    FreeRuns clean;   /* not resident, and so zero */
    FreeRuns retired; /* zero, and PROT_NONE again */
    size_t reserved, committed, in_use;
    Sweeper sweeper;
    _Atomic(uint64_t) swept_concurrently, swept_lazily;
    struct Chunk *chunks[MAX_CHUNKS]; /* only appended to, before `chunk_count` grows */
};

static inline Block *block_from_link(Link *link) { return link ? CONTAINER_OF(link, Block, link) : NULL; }
static inline size_t block_size(const Block *block) { return (size_t)block->pages * HEAP_PAGE; }
static inline uintptr_t block_owner(const Block *block) {
    return atomic_load_explicit(&block->owner, memory_order_relaxed);
}
static inline void block_set_owner(Block *block, const Heap *heap, bool young) {
    atomic_store_explicit(&block->owner, (uintptr_t)heap | (young ? OWNER_YOUNG : 0), memory_order_relaxed);
}
static inline bool block_is_young(const Block *block) { return (block_owner(block) & OWNER_YOUNG) != 0; }

/* Moves all of `from` to the front of `to`. */
static inline void blocks_splice(Link *to, Link *from) {
    if (list_is_empty(from)) return;
    from->prev->next = to->next;
    to->next->prev = from->prev;
    to->next = from->next;
    from->next->prev = to;
    list_init(from);
}

/* Metadata is read a word at a time. Aligned words never straddle two blocks. */
#define EACH_BYTE(bits) (0x0101010101010101u * (uint64_t)(bits))
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a lower granule is a lower byte of a metadata word");

/* A worker may ask the size of an old cell while the sweeper rewrites that word, with the cell's own bytes unchanged.
 */
static inline uint64_t meta_load(const uint64_t *word) { return __atomic_load_n(word, __ATOMIC_RELAXED); }
static inline void meta_store(uint64_t *word, uint64_t bits) { __atomic_store_n(word, bits, __ATOMIC_RELAXED); }

/* The number of granules in the cell whose first metadata byte is `meta`. */
static inline size_t meta_granules(const uint8_t *meta) {
    size_t skipped = (uintptr_t)meta & 7;
    const uint64_t *word = (const uint64_t *)(meta - skipped);
    uint64_t ends = (meta_load(word) & EACH_BYTE(META_END)) >> (skipped * 8);
    if (LIKELY(ends != 0)) return (size_t)__builtin_ctzll(ends) / 8 + 1;
    do ends = meta_load(++word) & EACH_BYTE(META_END);
    while (ends == 0);
    return (size_t)((const uint8_t *)word - meta) + (size_t)__builtin_ctzll(ends) / 8 + 1;
}

/* The block of an address in a chunk's taken run. */
Block *block_containing(const void *address);
static inline Block *block_of_large(const Cell *cell) {
    return cell->gc_state & GC_STATE_HUGE ? (Block *)cell - 1 : block_containing(cell);
}

/* For any word. NULL unless it is in a chunk; otherwise a descriptor that is right if `address` is in a taken run. */
Block *pool_guess_block(const HeapPool *pool, uintptr_t address);

/* Both return NULL rather than use the reserve. The block has no owner, and stale metadata. */
Block *pool_take(HeapPool *pool, size_t pages);
Block *pool_take_huge(HeapPool *pool, size_t pages);
/* One page, or NULL if even the reserve is gone. */
Block *pool_take_reserve(HeapPool *pool);
/* Whether the reserve is whole, or can be made so. */
bool pool_restore_reserve(HeapPool *pool);
/* Takes back, and empties, a list of blocks. */
void pool_give(HeapPool *pool, Link *blocks);
/* Leaves `block` its first `pages` pages, and returns the rest as a block of the same owner and type. */
Block *pool_split(HeapPool *pool, Block *block, size_t pages);
/* Takes back all but the first `pages` pages of a block, which may be huge. */
void pool_truncate(HeapPool *pool, Block *block, size_t pages);
