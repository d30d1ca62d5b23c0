/* sweep.c: lazy and concurrent sweeping, and the destructors of dead cells.
 *
 * Invariants:
 *  - Nothing is unswept while a major collection marks, and an unswept block holds no young cell. So a minor collection
 *    writes no metadata that the sweeper has, and sweeping a block twice does no harm.
 *  - Sweeping reads no cell, and writes only to dead ones. A dead cell with a destructor stays allocated, as doomed.
 *  - A block on Heap.doomed is never given to the sweeper, so its worker can free the doomed cells without a lock. */
#include "gc/sweep.h"

#include "gc/mark.h"

#define CONCURRENT_HEAP_SIZE (4 * MIB) /* a smaller heap is swept before the sweeper would have woken */
enum { SWEEPER_BATCH = 8, FIT_TRIES = 4, POISON_BYTE = 0xDB };

/* The blocks of one heap that either thread may claim. Guarded by Sweeper.lock, but for what is fixed. */
typedef struct SweepJob {
    Link link; /* on Sweeper.jobs while the sweeper may find work here */
    Link unswept, swept;
    bool claimed;      /* the sweeper has some blocks on neither list */
    size_t keep_empty; /* how many more bytes of empty blocks the heap wants; the sweeper's alone */
    Heap *heap;        /* fixed; the sweeper touches only `held` and the safepoint */
    uint8_t colour;    /* fixed */
} SweepJob;

static bool pool_poisons(const HeapPool *pool) { return pool->options.verify || pool->options.stress != 0; }

static void poison_free_space(const HeapPool *pool, char *start, size_t size) {
    if (pool_poisons(pool)) {
        UNPOISON(start, size);
        memset(start, POISON_BYTE, size);
    }
    POISON(start, size);
}

/* Collects a block's holes in address order. A hole is written once its successor is known. */
typedef struct HoleChain {
    const HeapPool *pool;
    Block *block;
    Hole *last;
    size_t last_size;
} HoleChain;

static inline void chain_add(HoleChain *chain, size_t first_granule, size_t end_granule) {
    Block *block = chain->block;
    size_t granules = end_granule - first_granule;
    Hole *hole = (Hole *)(block->start + (first_granule << GRANULE_SHIFT));
    poison_free_space(chain->pool, (char *)hole, granules << GRANULE_SHIFT);
    if (granules == 1) return; /* costs more to visit than it yields */
    if (chain->last)
        hole_write(chain->last, hole, chain->last_size);
    else
        block->holes = hole;
    chain->last = hole;
    chain->last_size = granules << GRANULE_SHIFT;
    block->free_granules += granules;
    block->largest_hole = MAX(block->largest_hole, granules);
}

/* Works on eight granules at once. Adding 1 at a surviving cell's first byte, to a word that is all ones but for the
 * END bits, sends a carry through exactly that cell's bytes; the bits that change are the mask of what survives. */
static void sweep_mixed(const HeapPool *pool, Block *block, uint8_t colour) {
    uint64_t *words = (uint64_t *)meta_of(block->start);
    size_t count = (block_size(block) >> GRANULE_SHIFT) / 8;
    unsigned colour_shift = colour >> 1;
    HoleChain chain = {pool, block, NULL, 0};
    block->holes = NULL;
    block->free_granules = block->largest_hole = 0;
    size_t hole_start = 0;
    uint64_t carry = 0, previous_kept = 0; /* the latter is 1 if the granule before this word survives */
    for (size_t i = 0; i < count; i++) {
        uint64_t word = words[i];
        if (((word & EACH_BYTE(colour | META_FINALIZED)) | previous_kept) == 0) {
            meta_store(&words[i], 0);
            continue;
        }
        uint64_t marked = (word >> colour_shift) & EACH_BYTE(1);
        uint64_t finalized = (word & EACH_BYTE(META_FINALIZED)) / META_FINALIZED;
        if (UNLIKELY(finalized & ~marked)) {
            /* Without its colour, which the major collection after next will use again. */
            word = (word & ~((finalized & ~marked) * META_COLOURS)) | (finalized & ~marked) * META_DOOMED;
            block->has_doomed = true;
        }
        uint64_t inside = ~(word & EACH_BYTE(META_END)), sum;
        carry = __builtin_add_overflow(inside, marked | finalized | carry, &sum);
        uint64_t kept = sum ^ inside;
        meta_store(&words[i], word & kept);

        kept &= EACH_BYTE(1);
        for (uint64_t edges = kept ^ (kept << 8 | previous_kept); edges != 0; edges &= edges - 1) {
            unsigned bit = (unsigned)__builtin_ctzll(edges);
            size_t granule = i * 8 + bit / 8;
            if (!(kept >> bit & 1))
                hole_start = granule;
            else if (granule != hole_start)
                chain_add(&chain, hole_start, granule);
        }
        previous_kept = kept >> 56;
    }
    if (!previous_kept) chain_add(&chain, hole_start, count * 8);
    if (chain.last) hole_write(chain.last, NULL, chain.last_size);
}

static void sweep_block(const HeapPool *pool, Block *block, uint8_t colour) {
    if (block->type == BLOCK_MIXED)
        sweep_mixed(pool, block, colour);
    else if (block->type == BLOCK_LARGE && block->colour != colour)
        poison_free_space(pool, block->start, block_size(block));
}

static bool block_is_empty(const Block *block) {
    return block->type == BLOCK_MIXED && (size_t)block->free_granules << GRANULE_SHIFT == block_size(block);
}

static bool block_is_dead_large(const Block *block, uint8_t colour) {
    return block->type != BLOCK_MIXED && block->colour != colour;
}

/* Nearly full blocks are left alone: they would be swept again after each minor collection, for little. */
static bool block_is_usable(const Block *block) {
    return block->type == BLOCK_MIXED && (size_t)block->free_granules << GRANULE_SHIFT >= block_size(block) / 16;
}

static bool block_fits(const Block *block, size_t size) {
    return block_is_usable(block) && (size_t)block->largest_hole << GRANULE_SHIFT >= size;
}

static void release_block(Heap *heap, Block *block) {
    Link one;
    list_init(&one);
    list_push_back(&one, &block->link);
    atomic_fetch_sub_explicit(&heap->held, block_size(block), memory_order_relaxed);
    pool_give(heap->pool, &one);
}

/* What the heap expects to fill before its next major collection. */
static size_t empty_bytes_wanted(const Heap *heap) {
    return heap->nursery_bytes + (heap->major_at > heap->old_bytes ? heap->major_at - heap->old_bytes : 0);
}

static void queue_if_doomed(Heap *heap, Block *block) {
    if (!block->has_doomed || block->queued) return;
    block->queued = true;
    block->next_doomed = heap->doomed;
    heap->doomed = block;
    safepoint_raise(heap->safepoint, INTERRUPT_COLLECTOR);
}

/* Puts a swept block where it belongs. */
static void file_block(Heap *heap, Block *block) {
    queue_if_doomed(heap, block);
    if (block_is_dead_large(block, heap->marker.colour)) {
        release_block(heap, block);
    } else if (!block_is_empty(block)) {
        list_push_front(block_is_usable(block) ? &heap->available : &heap->full, &block->link);
    } else if (heap->empty_bytes < empty_bytes_wanted(heap)) {
        heap->empty_bytes += block_size(block);
        list_push_front(&heap->empty, &block->link);
    } else {
        release_block(heap, block);
    }
}

/* ---- The background sweeper ---- */

/* Sweeps `batch`, and leaves on it the blocks that the heap keeps. */
static void sweeper_sweep(HeapPool *pool, SweepJob *job, Link *batch) {
    Link surplus;
    list_init(&surplus);
    LIST_FOR_EACH (link, batch) {
        Block *block = block_from_link(link);
        sweep_block(pool, block, job->colour);
        atomic_fetch_add_explicit(&pool->swept_concurrently, 1, memory_order_relaxed);
        if (block_is_empty(block) && job->keep_empty >= block_size(block)) {
            job->keep_empty -= block_size(block);
        } else if (block_is_empty(block) || block_is_dead_large(block, job->colour)) {
            atomic_fetch_sub_explicit(&job->heap->held, block_size(block), memory_order_relaxed);
            list_remove(link);
            list_push_back(&surplus, link);
        }
    }
    pool_give(pool, &surplus);
}

static void sweeper_main(Thread *thread) {
    HeapPool *pool = CONTAINER_OF(thread, HeapPool, sweeper.thread);
    Sweeper *sweeper = &pool->sweeper;
    mutex_lock(&sweeper->lock);
    while (!sweeper->stopping) {
        if (sweeper->held || list_is_empty(&sweeper->jobs)) {
            cond_wait(&sweeper->work, &sweeper->lock);
            continue;
        }
        SweepJob *job = CONTAINER_OF(list_pop_front(&sweeper->jobs), SweepJob, link);
        Link batch;
        list_init(&batch);
        for (size_t i = 0; i < SWEEPER_BATCH && !list_is_empty(&job->unswept); i++) {
            list_push_back(&batch, list_pop_front(&job->unswept));
        }
        if (!list_is_empty(&job->unswept)) list_push_back(&sweeper->jobs, &job->link);
        job->claimed = sweeper->busy = true;
        mutex_unlock(&sweeper->lock);

        sweeper_sweep(pool, job, &batch);
        bool found_doomed = false;
        LIST_FOR_EACH (link, &batch) found_doomed |= block_from_link(link)->has_doomed;

        mutex_lock(&sweeper->lock);
        blocks_splice(&job->swept, &batch);
        if (found_doomed) safepoint_raise(job->heap->safepoint, INTERRUPT_COLLECTOR);
        job->claimed = sweeper->busy = false;
        cond_broadcast(&sweeper->returned);
    }
    mutex_unlock(&sweeper->lock);
}

void sweeper_stop(HeapPool *pool) {
    Sweeper *sweeper = &pool->sweeper;
    mutex_lock(&sweeper->lock);
    sweeper->stopping = true;
    cond_signal(&sweeper->work);
    mutex_unlock(&sweeper->lock);
    if (sweeper->started) thread_join(&sweeper->thread);
}

void heap_pool_hold_sweeper(HeapPool *pool, bool held) {
    Sweeper *sweeper = &pool->sweeper;
    mutex_lock(&sweeper->lock);
    sweeper->held = held;
    while (sweeper->held && sweeper->busy) cond_wait(&sweeper->returned, &sweeper->lock);
    cond_signal(&sweeper->work);
    mutex_unlock(&sweeper->lock);
}

/* Offers the unswept blocks to the sweeper. Without a job or a thread, lazy sweeping does it all. */
static void job_start(Heap *heap) {
    SweepJob *job = MEM_NEW(SweepJob);
    if (!job) return;
    job->heap = heap;
    job->colour = heap->marker.colour;
    job->keep_empty = empty_bytes_wanted(heap) - MIN(heap->empty_bytes, empty_bytes_wanted(heap));
    list_init(&job->unswept);
    list_init(&job->swept);
    blocks_splice(&job->unswept, &heap->unswept);
    for (Block *block = heap->doomed; block; block = block->next_doomed) {
        list_remove(&block->link);
        list_push_back(&heap->unswept, &block->link);
    }
    heap->sweep_job = job;

    Sweeper *sweeper = &heap->pool->sweeper;
    mutex_lock(&sweeper->lock);
    if (!sweeper->started)
        sweeper->started = thread_start(&sweeper->thread, "mayfly-sweeper", THREAD_INTERNAL, sweeper_main);
    list_push_back(&sweeper->jobs, &job->link);
    cond_signal(&sweeper->work);
    mutex_unlock(&sweeper->lock);
}

typedef enum { CLAIM_NONE, CLAIM_ONE, CLAIM_ALL } Claim;

/* Files what the sweeper has swept, moves claimed blocks to Heap.unswept, and ends the job if it is over. CLAIM_ONE
 * claims a block only if the sweeper has delivered none. Returns false if it got no block of either sort. */
static bool job_collect(Heap *heap, Claim claim) {
    SweepJob *job = heap->sweep_job;
    if (!job) return false;
    Sweeper *sweeper = &heap->pool->sweeper;
    Link swept, claimed;
    list_init(&swept);
    list_init(&claimed);
    mutex_lock(&sweeper->lock);
    if (claim == CLAIM_ALL) {
        blocks_splice(&claimed, &job->unswept);
        while (job->claimed) cond_wait(&sweeper->returned, &sweeper->lock);
    } else if (claim == CLAIM_ONE && list_is_empty(&job->swept) && !list_is_empty(&job->unswept)) {
        list_push_back(&claimed, list_pop_front(&job->unswept));
    }
    blocks_splice(&swept, &job->swept);
    bool over = list_is_empty(&job->unswept) && !job->claimed;
    if (over) list_remove(&job->link);
    mutex_unlock(&sweeper->lock);

    if (over) {
        mem_free(job);
        heap->sweep_job = NULL;
    }
    bool got_any = !list_is_empty(&swept) || !list_is_empty(&claimed);
    blocks_splice(&heap->unswept, &claimed);
    for (Block *block; (block = block_from_link(list_pop_front(&swept)));) file_block(heap, block);
    return got_any;
}

/* ---- Lazy sweeping ---- */

/* Sweeps the next of the heap's own unswept blocks, and returns it on no list. */
static Block *sweep_next(Heap *heap) {
    Block *block = block_from_link(list_pop_front(&heap->unswept));
    if (!block) return NULL;
    sweep_block(heap->pool, block, heap->marker.colour);
    queue_if_doomed(heap, block);
    atomic_fetch_add_explicit(&heap->pool->swept_lazily, 1, memory_order_relaxed);
    return block;
}

/* Tries the first few blocks of a list, and moves those that do not fit to its end. */
static Block *take_fitting(Link *blocks, size_t size) {
    for (size_t i = 0; i < FIT_TRIES && !list_is_empty(blocks); i++) {
        Block *block = block_from_link(list_pop_front(blocks));
        if (block_fits(block, size)) return block;
        list_push_back(blocks, &block->link);
    }
    return NULL;
}

Block *sweep_find_block(Heap *heap, size_t size) {
    /* Growing by one block is better than a long pause among blocks that are full. */
    size_t patience = 256;
    do {
        /* These first: after a minor collection they are the nursery, which is still in the cache. */
        for (Block *block; patience > 0 && (block = sweep_next(heap)); patience--) {
            if (block_fits(block, size)) return block;
            file_block(heap, block);
        }
        Block *block = take_fitting(&heap->available, size);
        if (block) return block;
        block = take_fitting(&heap->empty, size);
        if (block) {
            heap->empty_bytes -= block_size(block);
            return block;
        }
    } while (patience > 0 && job_collect(heap, CLAIM_ONE));
    return NULL;
}

bool sweep_some(Heap *heap, size_t count) {
    while (count > 0) {
        Block *block = sweep_next(heap);
        if (block)
            file_block(heap, block);
        else if (!job_collect(heap, CLAIM_ONE))
            return true;
        count--;
    }
    return false;
}

void sweep_local(Heap *heap) {
    for (Block *block; (block = sweep_next(heap));) file_block(heap, block);
}

void sweep_all(Heap *heap) {
    job_collect(heap, CLAIM_ALL);
    sweep_local(heap);
}

void sweep_release_empty(Heap *heap, size_t size) {
    for (size_t released = 0; released < size && !list_is_empty(&heap->empty);) {
        Block *block = block_from_link(heap->empty.prev);
        list_remove(&block->link);
        released += block_size(block);
        heap->empty_bytes -= block_size(block);
        release_block(heap, block);
    }
}

/* Splits `block` around the first hole that holds enough whole pages, and leaves the parts unswept. */
static void trim_block(Heap *heap, Block *block) {
    size_t worthwhile = heap->held < MIB ? 1 : BLOCK_MAX_PAGES / 4;
    for (Hole *hole = block->holes; hole; hole = hole_read(hole).next) {
        size_t offset = (size_t)((char *)hole - block->start);
        size_t first = align_up(offset, HEAP_PAGE) / HEAP_PAGE, end = (offset + hole_read(hole).size) / HEAP_PAGE;
        if (end < first + worthwhile) continue;
        list_remove(&block->link);
        if (end < block->pages) list_push_back(&heap->unswept, &pool_split(heap->pool, block, end)->link);
        if (first > 0) list_push_back(&heap->unswept, &pool_split(heap->pool, block, first)->link);
        list_push_back(&heap->unswept, &block->link);
        return;
    }
}

void sweep_trim_blocks(Heap *heap) {
    for (bool split = true; split;) {
        LIST_FOR_EACH (link, &heap->available) {
            if (!block_from_link(link)->queued) trim_block(heap, block_from_link(link));
        }
        split = !list_is_empty(&heap->unswept);
        sweep_local(heap);
    }
}

void sweep_begin(Heap *heap, GcKind kind) {
    uint8_t colour = heap->marker.colour;
    heap->small = heap->medium = (Region){0};
    LIST_FOR_EACH (link, &heap->huge) {
        Block *block = block_from_link(link);
        if (block->colour == colour) continue;
        list_remove(link);
        release_block(heap, block);
    }
    LIST_FOR_EACH (link, &heap->young) {
        Block *block = block_from_link(link);
        block_set_owner(block, heap, false);
        if (block->type == BLOCK_MIXED || kind == GC_MAJOR) continue;
        list_remove(link);
        sweep_block(heap->pool, block, colour);
        file_block(heap, block);
    }
    if (kind == GC_MAJOR) {
        blocks_splice(&heap->unswept, &heap->full);
        blocks_splice(&heap->unswept, &heap->available);
    }
    blocks_splice(&heap->unswept, &heap->young);
    if (kind == GC_MINOR) return;
    sweep_release_empty(heap, heap->empty_bytes - MIN(heap->empty_bytes, empty_bytes_wanted(heap)));
    if (heap->held >= CONCURRENT_HEAP_SIZE && !heap->pool->options.no_concurrent_sweep) job_start(heap);
}

/* ---- Destructors ---- */

/* Runs the destructor of each cell in `block` that has the metadata bit `which`, and frees the cell. */
static void finalize_cells(Heap *heap, Block *block, uint8_t which) {
    uint8_t *meta = meta_of(block->start);
    size_t granules = block_size(block) >> GRANULE_SHIFT;
    for (size_t base = 0; base < granules; base += 8) {
        for (uint64_t hits = *(uint64_t *)(meta + base) & EACH_BYTE(which); hits != 0; hits &= hits - 1) {
            size_t granule = base + (size_t)__builtin_ctzll(hits) / 8;
            size_t length = meta_granules(meta + granule);
            char *address = block->start + (granule << GRANULE_SHIFT);
            heap->client->finalize(heap, (Cell *)address);
            heap->finalized_count--;
            meta[granule] = meta[granule + length - 1] = 0;
            poison_free_space(heap->pool, address, length << GRANULE_SHIFT);
        }
    }
}

void gc_run_finalizers(Heap *heap) {
    job_collect(heap, CLAIM_NONE);
    while (heap->doomed) {
        Block *block = heap->doomed;
        heap->doomed = block->next_doomed;
        block->queued = block->has_doomed = false;
        finalize_cells(heap, block, META_DOOMED);
        if (block_is_young(block) || gc_is_marking(heap)) continue;
        list_remove(&block->link); /* to be swept again, for the space that has just come free */
        list_push_back(&heap->unswept, &block->link);
    }
}

void gc_finish_sweeping(Heap *heap) {
    sweep_all(heap);
    gc_run_finalizers(heap);
    sweep_local(heap);
}

void heap_destroy(Heap *heap) {
    job_collect(heap, CLAIM_ALL);
    Link blocks;
    list_init(&blocks);
    Link *lists[] = {&heap->empty, &heap->huge, &heap->full, &heap->available, &heap->unswept, &heap->young};
    for (size_t i = 0; i < COUNT_OF(lists); i++) blocks_splice(&blocks, lists[i]);
    for (Link *link = blocks.next; heap->finalized_count > 0 && link != &blocks; link = link->next) {
        if (block_from_link(link)->type == BLOCK_MIXED) finalize_cells(heap, block_from_link(link), META_FINALIZED);
    }
    ASSERT(heap->finalized_count == 0);
    pool_give(heap->pool, &blocks);
    marker_free_tables(&heap->marker);
    heap->small = heap->medium = (Region){0};
    heap->doomed = NULL;
    atomic_store_explicit(&heap->used, 0, memory_order_relaxed);
    atomic_store_explicit(&heap->held, 0, memory_order_relaxed);
}
