/* pool.c: hands out runs of pages from chunks of address space.
 *
 * A chunk is reserved PROT_NONE and committed upwards, so it costs a fixed number of kernel mappings:
 *
 *     | Chunk | metadata, a byte per granule | a Block per page | pages ... frontier ... |
 *
 * Invariants:
 *  - The runs of a chunk tile [FIRST_PAGE, frontier). A run's descriptor is that of its first page.
 *  - `first_page` is right for every page of a taken run, and for the last page of a free one.
 *  - Adjacent free runs differ in state. Only the descriptor of a heap's block has an owner.
 *  - A retired run is whole pages of the kernel's, and is reserved again. Its metadata stays committed.
 *  - Ordinary requests leave `reserve_pages` committed and free. */
#include "gc/pool.h"

#include "gc/sweep.h"

#define CHUNK_PAGES (CHUNK_SIZE / HEAP_PAGE)
#define DESCRIPTORS_OFFSET (CHUNK_SIZE >> GRANULE_SHIFT)
/* Not aligned to a transparent huge page, so that a small program does not fault one in. */
#define FIRST_PAGE ((DESCRIPTORS_OFFSET + CHUNK_PAGES * sizeof(Block) + MIB) / HEAP_PAGE)
#define COMMIT_PAGES (MIB / HEAP_PAGE)
#define CACHE_PAGES (16 * MIB / HEAP_PAGE)
enum { EXACT_BINS = 32, FIT_TRIES = 8 };

/* Lies where the metadata of the metadata would. */
typedef struct Chunk {
    atomic_uint frontier; /* the first page that is not committed */
    _Atomic(uint16_t) first_page[CHUNK_PAGES];
} Chunk;
_Static_assert(sizeof(Chunk) <= (FIRST_PAGE * HEAP_PAGE) >> GRANULE_SHIFT, "the header overlaps no metadata");

static Chunk *chunk_of(const void *address) { return (Chunk *)((uintptr_t)address & ~(CHUNK_SIZE - 1)); }
static size_t page_of(const void *address) { return ((uintptr_t)address & (CHUNK_SIZE - 1)) / HEAP_PAGE; }
static char *chunk_page(Chunk *chunk, size_t page) { return (char *)chunk + page * HEAP_PAGE; }
static Block *chunk_block(Chunk *chunk, size_t page) { return (Block *)((char *)chunk + DESCRIPTORS_OFFSET) + page; }

static Block *chunk_run_at(Chunk *chunk, size_t page) {
    size_t first = atomic_load_explicit(&chunk->first_page[page], memory_order_relaxed);
    return first == 0 ? NULL : chunk_block(chunk, first);
}

Block *block_containing(const void *address) { return chunk_run_at(chunk_of(address), page_of(address)); }

Block *pool_guess_block(const HeapPool *pool, uintptr_t address) {
    Chunk *chunk = chunk_of((void *)address);
    unsigned count = atomic_load_explicit(&pool->chunk_count, memory_order_acquire);
    for (unsigned i = 0; i < count; i++) {
        if (pool->chunks[i] == chunk) return chunk_run_at(chunk, page_of((void *)address));
    }
    return NULL;
}

/* Points the run's pages, from its `from`th on, at its descriptor. */
static void run_map_pages(Block *run, size_t from) {
    Chunk *chunk = chunk_of(run);
    size_t first = page_of(run->start), end = first + run->pages;
    for (size_t page = first + from; page < end; page++) {
        atomic_store_explicit(&chunk->first_page[page], (uint16_t)first, memory_order_relaxed);
    }
}

static Block *run_describe(char *start, size_t pages) {
    Block *run = chunk_block(chunk_of(start), page_of(start));
    run->start = start;
    run->pages = (uint32_t)pages;
    run->state = RUN_TAKEN;
    return run;
}

static unsigned bin_of(size_t pages) {
    if (pages < EXACT_BINS) return (unsigned)pages;
    return EXACT_BINS + (unsigned)(63 - __builtin_clzll(pages / EXACT_BINS));
}

static FreeRuns *runs_in_state(HeapPool *pool, RunState state) {
    return state == RUN_CACHED ? &pool->cached : state == RUN_CLEAN ? &pool->clean : &pool->retired;
}

static void run_unlist(HeapPool *pool, Block *run) {
    FreeRuns *runs = runs_in_state(pool, run->state);
    unsigned bin = bin_of(run->pages);
    list_remove(&run->link);
    if (list_is_empty(&runs->bins[bin])) runs->occupied &= ~((uint64_t)1 << bin);
    runs->pages -= run->pages;
    run->state = RUN_TAKEN;
}

static void run_list(HeapPool *pool, Block *run, RunState state) {
    FreeRuns *runs = runs_in_state(pool, state);
    unsigned bin = bin_of(run->pages);
    run->state = state;
    run_map_pages(run, run->pages - 1);
    list_push_front(&runs->bins[bin], &run->link);
    runs->occupied |= (uint64_t)1 << bin;
    runs->pages += run->pages;
}

/* Frees a run, and returns the free run that it has become part of. */
static Block *run_free(HeapPool *pool, Block *run, RunState state) {
    Chunk *chunk = chunk_of(run);
    size_t first = page_of(run->start), end = first + run->pages;
    if (end < atomic_load_explicit(&chunk->frontier, memory_order_relaxed) && chunk_block(chunk, end)->state == state) {
        Block *after = chunk_block(chunk, end);
        run_unlist(pool, after);
        run->pages += after->pages;
    }
    Block *before = chunk_run_at(chunk, first - 1);
    if (before && before->state == state) {
        run_unlist(pool, before);
        before->pages += run->pages;
        run = before;
    }
    run_list(pool, run, state);
    return run;
}

static Block *runs_find(FreeRuns *runs, size_t pages) {
    unsigned bin = bin_of(pages);
    unsigned tries = 0;
    LIST_FOR_EACH (link, &runs->bins[bin]) {
        if (block_from_link(link)->pages >= pages) return block_from_link(link);
        if (++tries == FIT_TRIES) break;
    }
    uint64_t larger = runs->occupied >> (bin + 1);
    return larger ? block_from_link(runs->bins[bin + 1 + __builtin_ctzll(larger)].next) : NULL;
}

static Block *take_free_run(HeapPool *pool, size_t pages) {
    Block *run = runs_find(&pool->cached, pages);
    if (!run) run = runs_find(&pool->clean, pages);
    if (!run) return NULL;
    RunState state = run->state;
    run_unlist(pool, run);
    if (run->pages > pages) run_list(pool, run_describe(run->start + pages * HEAP_PAGE, run->pages - pages), state);
    run->pages = (uint32_t)pages;
    run_map_pages(run, 0);
    run->zeroed = state == RUN_CLEAN;
    run->has_doomed = run->queued = false;
    run->type = BLOCK_MIXED;
    pool->in_use += block_size(run);
    return run;
}

static char *page_floor(const void *address) { return (char *)((uintptr_t)address & ~(vmem_page_size() - 1)); }
static char *page_ceiling(const void *address) { return (char *)align_up((uintptr_t)address, vmem_page_size()); }

static bool commit_covering(const void *start, const void *end) {
    return vmem_commit(page_floor(start), (size_t)(page_ceiling(end) - page_floor(start)));
}

static Chunk *chunk_add(HeapPool *pool) {
    unsigned count = atomic_load_explicit(&pool->chunk_count, memory_order_relaxed);
    Chunk *chunk = count < MAX_CHUNKS ? (Chunk *)vmem_reserve(CHUNK_SIZE, CHUNK_SIZE) : NULL;
    if (!chunk) return NULL;
    if (!commit_covering(chunk, chunk + 1)) {
        vmem_release((char *)chunk, CHUNK_SIZE);
        return NULL;
    }
    atomic_init(&chunk->frontier, FIRST_PAGE);
    pool->chunks[count] = chunk;
    pool->reserved += CHUNK_SIZE;
    atomic_store_explicit(&pool->chunk_count, count + 1, memory_order_release);
    return chunk;
}

static bool recommit(HeapPool *pool, Block *run, size_t pages) {
    if (!vmem_commit(run->start, pages * HEAP_PAGE)) return false;
    run_unlist(pool, run);
    if (run->pages > pages)
        run_list(pool, run_describe(run->start + pages * HEAP_PAGE, run->pages - pages), RUN_RETIRED);
    run->pages = (uint32_t)pages;
    pool->committed += block_size(run);
    run_free(pool, run, RUN_CLEAN);
    return true;
}

/* Commits a run of at least `pages` pages. */
static bool pool_grow(HeapPool *pool, size_t pages) {
    pages = align_up(pages, COMMIT_PAGES);
    Block *retired = runs_find(&pool->retired, pages);
    if (retired) return recommit(pool, retired, pages);
    unsigned count = atomic_load_explicit(&pool->chunk_count, memory_order_relaxed);
    Chunk *chunk = count ? pool->chunks[count - 1] : NULL;
    if (!chunk || chunk->frontier + pages > CHUNK_PAGES) chunk = chunk_add(pool);
    if (!chunk) return false;
    size_t first = chunk->frontier, size = pages * HEAP_PAGE;
    char *start = chunk_page(chunk, first);
    if (!commit_covering(meta_of(start), meta_of(start) + (size >> GRANULE_SHIFT)) ||
        !commit_covering(chunk_block(chunk, first), chunk_block(chunk, first + pages)) || !vmem_commit(start, size)) {
        return false;
    }
    chunk->frontier = (unsigned)(first + pages);
    pool->committed += size;
    run_free(pool, run_describe(start, pages), RUN_CLEAN);
    return true;
}

/* Discards the kernel pages that meet [start, end) and lie within [low, high). */
static void discard_within(const void *start, const void *end, const void *low, const void *high) {
    char *from = MAX(page_floor(start), page_ceiling(low)), *to = MIN(page_ceiling(end), page_floor(high));
    if (from < to) vmem_discard(from, (size_t)(to - from));
}

/* Makes a range read as zero, also where it shares a kernel page with another run. */
static void discard_exactly(char *start, char *end) {
    char *from = MIN(page_ceiling(start), end), *to = MAX(page_floor(end), from);
    UNPOISON(start, (size_t)(end - start));
    memset(start, 0, (size_t)(from - start));
    memset(to, 0, (size_t)(end - to));
    if (from < to) vmem_zero(from, (size_t)(to - from));
    POISON(start, (size_t)(end - start));
}

/* Gives cached runs back to the kernel, largest first, until `keep` pages are left. Drops the lock meanwhile. */
static void pool_trim(HeapPool *pool, size_t keep) {
    while (pool->cached.pages > keep) {
        Block *run = block_from_link(pool->cached.bins[63 - __builtin_clzll(pool->cached.occupied)].prev);
        size_t surplus = MAX(pool->cached.pages - keep, COMMIT_PAGES);
        run_unlist(pool, run);
        if (run->pages > surplus) {
            run->pages -= (uint32_t)surplus;
            run_list(pool, run, RUN_CACHED);
            run = run_describe(run->start + block_size(run), surplus);
        }
        run_map_pages(run, run->pages - 1);
        char *start = run->start;
        size_t pages = run->pages;
        mutex_unlock(&pool->lock);
        discard_exactly(start, start + pages * HEAP_PAGE);
        mutex_lock(&pool->lock);
        Block *merged = run_free(pool, run, RUN_CLEAN);
        uint8_t *meta = meta_of(start), *merged_meta = meta_of(merged->start);
        discard_within(meta, meta + ((pages * HEAP_PAGE) >> GRANULE_SHIFT), merged_meta,
                       merged_meta + (block_size(merged) >> GRANULE_SHIFT));
        discard_within(run, run + pages + 1, merged + 1, merged + merged->pages);
    }
}

static size_t free_pages(const HeapPool *pool) { return pool->cached.pages + pool->clean.pages; }

/* Retires up to `most` pages from the middle of a clean run. Returns false if that comes to nothing. */
static bool retire_run(HeapPool *pool, Block *run, size_t most) {
    char *end = run->start + block_size(run), *from = page_ceiling(run->start);
    size_t room = from < end ? (size_t)(end - from) / HEAP_PAGE : 0;
    size_t pages = MIN(room, most) / COMMIT_PAGES * COMMIT_PAGES;
    if (pages == 0 || !vmem_decommit(from, pages * HEAP_PAGE)) return false;
    char *to = from + pages * HEAP_PAGE;
    run_unlist(pool, run);
    if (to < end) run_list(pool, run_describe(to, (size_t)(end - to) / HEAP_PAGE), RUN_CLEAN);
    if (run->start < from) run_list(pool, run_describe(run->start, (size_t)(from - run->start) / HEAP_PAGE), RUN_CLEAN);
    run_free(pool, run_describe(from, pages), RUN_RETIRED);
    pool->committed -= pages * HEAP_PAGE;
    return true;
}

bool heap_pool_retire(HeapPool *pool) {
    mutex_lock(&pool->lock);
    pool_trim(pool, 0);
    size_t before = pool->committed, kept = pool->reserve_pages + COMMIT_PAGES;
    while (pool->clean.pages > kept) {
        Block *largest = block_from_link(pool->clean.bins[63 - __builtin_clzll(pool->clean.occupied)].next);
        if (!retire_run(pool, largest, pool->clean.pages - kept)) break;
    }
    bool has_retired = pool->committed < before;
    mutex_unlock(&pool->lock);
    return has_retired;
}

/* Makes sure that `pages` can be taken with the reserve left whole. */
static bool pool_make_room(HeapPool *pool, size_t pages) {
    size_t wanted = pool->reserve_pages + pages;
    return free_pages(pool) >= wanted || pool_grow(pool, wanted - free_pages(pool));
}

Block *pool_take(HeapPool *pool, size_t pages) {
    Block *block = NULL;
    mutex_lock(&pool->lock);
    if (pool_make_room(pool, pages)) {
        block = take_free_run(pool, pages);
        if (!block) {
            if (!pool_grow(pool, pages)) pool_trim(pool, 0); /* cached and clean neighbours then merge */
            block = take_free_run(pool, pages);
        }
    }
    mutex_unlock(&pool->lock);
    return block;
}

Block *pool_take_reserve(HeapPool *pool) {
    mutex_lock(&pool->lock);
    Block *block = take_free_run(pool, 1);
    mutex_unlock(&pool->lock);
    return block;
}

bool pool_restore_reserve(HeapPool *pool) {
    mutex_lock(&pool->lock);
    bool whole = pool_make_room(pool, BLOCK_MAX_PAGES);
    mutex_unlock(&pool->lock);
    return whole;
}

static size_t huge_mapping_size(size_t pages) { return align_up(sizeof(Block) + pages * HEAP_PAGE, vmem_page_size()); }

Block *pool_take_huge(HeapPool *pool, size_t pages) {
    size_t size = huge_mapping_size(pages);
    char *mapping = vmem_reserve(size, 0);
    if (!mapping) return NULL;
    if (!vmem_commit(mapping, size)) {
        vmem_release(mapping, size);
        return NULL;
    }
    Block *block = (Block *)mapping;
    block->start = (char *)(block + 1);
    block->pages = (uint32_t)pages;
    block->type = BLOCK_HUGE;
    block->zeroed = true;
    mutex_lock(&pool->lock);
    pool->reserved += size;
    pool->committed += size;
    pool->in_use += size;
    mutex_unlock(&pool->lock);
    return block;
}

/* Drops the lock meanwhile. */
static void give_huge(HeapPool *pool, Block *block) {
    size_t size = huge_mapping_size(block->pages);
    pool->reserved -= size;
    pool->committed -= size;
    pool->in_use -= size;
    mutex_unlock(&pool->lock);
    vmem_release((char *)block, size);
    mutex_lock(&pool->lock);
}

void pool_give(HeapPool *pool, Link *blocks) {
    if (list_is_empty(blocks)) return;
    mutex_lock(&pool->lock);
    for (Block *block; (block = block_from_link(list_pop_front(blocks)));) {
        if (block->type == BLOCK_HUGE) {
            give_huge(pool, block);
            continue;
        }
        block_set_owner(block, NULL, false);
        POISON(block->start, block_size(block));
        pool->in_use -= block_size(block);
        run_free(pool, block, RUN_CACHED);
    }
    size_t limit = CACHE_PAGES + pool->in_use / HEAP_PAGE / 32;
    if (pool->cached.pages > limit) pool_trim(pool, limit - 2 * COMMIT_PAGES);
    mutex_unlock(&pool->lock);
}

Block *pool_split(HeapPool *pool, Block *block, size_t pages) {
    mutex_lock(&pool->lock);
    Block *rest = run_describe(block->start + pages * HEAP_PAGE, block->pages - pages);
    block->pages = (uint32_t)pages;
    run_map_pages(rest, 0);
    rest->type = block->type;
    rest->has_doomed = rest->queued = false;
    atomic_store_explicit(&rest->owner, block_owner(block), memory_order_relaxed);
    mutex_unlock(&pool->lock);
    return rest;
}

void pool_truncate(HeapPool *pool, Block *block, size_t pages) {
    if (block->type != BLOCK_HUGE) {
        Link rest;
        list_init(&rest);
        list_push_back(&rest, &pool_split(pool, block, pages)->link);
        pool_give(pool, &rest);
        return;
    }
    size_t kept = huge_mapping_size(pages), size = huge_mapping_size(block->pages) - kept;
    block->pages = (uint32_t)pages;
    if (size != 0) vmem_release((char *)block + kept, size);
    mutex_lock(&pool->lock);
    pool->reserved -= size;
    pool->committed -= size;
    pool->in_use -= size;
    mutex_unlock(&pool->lock);
}

HeapPool *heap_pool_new(const HeapPoolOptions *options) {
    HeapPool *pool = MEM_NEW(HeapPool);
    if (!pool) return NULL;
    if (options) pool->options = *options;
    pool->reserve_pages = 4 * MIB / HEAP_PAGE;
    for (size_t i = 0; i < FREE_BINS; i++) {
        list_init(&pool->cached.bins[i]);
        list_init(&pool->clean.bins[i]);
        list_init(&pool->retired.bins[i]);
    }
    list_init(&pool->sweeper.jobs);
    if (pool_make_room(pool, 1)) return pool;
    heap_pool_free(pool);
    return NULL;
}

void heap_pool_free(HeapPool *pool) {
    ASSERT(pool->in_use == 0);
    sweeper_stop(pool);
    for (unsigned i = 0; i < pool->chunk_count; i++) {
        UNPOISON(pool->chunks[i], (size_t)pool->chunks[i]->frontier * HEAP_PAGE);
        vmem_release((char *)pool->chunks[i], CHUNK_SIZE);
    }
    mem_free(pool);
}

HeapPoolUsage heap_pool_usage(HeapPool *pool) {
    mutex_lock(&pool->lock);
    HeapPoolUsage usage = {
        .reserved = pool->reserved,
        .committed = pool->committed,
        .in_use = pool->in_use,
        .cached = pool->cached.pages * HEAP_PAGE,
        .swept_concurrently = pool->swept_concurrently,
        .swept_lazily = pool->swept_lazily,
    };
    mutex_unlock(&pool->lock);
    return usage;
}
