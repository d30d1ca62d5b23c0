/* alloc.c: the allocator's slow paths: the next hole, the next block, and large cells.
 *
 * Invariant: a Region and its remaining holes lie in one block on Heap.young, and their metadata is clear. */
#include "gc/alloc.h"

#include "gc/collect.h"
#include "gc/mark.h"
#include "gc/sweep.h"

#include <unistd.h>

/* A hole is zeroed a slice at a time, so that the allocator then finds it in the L1 cache. */
#define ZEROED_SLICE (4 * KIB)
#define MAX_CELL_SIZE ((size_t)1 << 40)
enum {
    MEDIUM_CELL_SIZE = 256, /* a bigger cell does not make small ones give up their hole */
    RESERVE_WAIT_MS = 5000,
};

static bool region_fits(const Region *region, size_t size) {
    return (uintptr_t)region->end - (uintptr_t)region->cursor >= size;
}

/* Moves on to the first remaining hole of at least `size` bytes. */
static bool region_next_hole(Region *region, size_t size) {
    while (region->holes) {
        char *start = (char *)region->holes;
        Hole hole = hole_read(region->holes);
        region->holes = hole.next;
        if (hole.size < size) continue;
        region->cursor = region->limit = start;
        region->end = start + hole.size;
        return true;
    }
    return false;
}

/* `size` bytes fit. Zeroes them, and more for the fast path unless each allocation is to come this way. */
static Cell *region_place(Heap *heap, Region *region, uint8_t kind, size_t size) {
    char *address = region->cursor;
    region->cursor += size;
    if (region->cursor > region->limit) {
        char *limit = region->cursor;
        if (region == &heap->small && !heap->stress && !heap->watcher)
            limit = MIN((char *)align_up((uintptr_t)limit, ZEROED_SLICE), region->end);
        size_t added = (size_t)(limit - region->limit);
        UNPOISON(region->limit, added);
        memset(region->limit, 0, added);
        region->limit = limit;
        heap_charge(heap, added);
    }
    return cell_place(address, kind, size);
}

static void adopt_block(Heap *heap, Block *block) {
    block_set_owner(block, heap, true);
    list_push_back(block->type == BLOCK_HUGE ? &heap->huge : &heap->young, &block->link);
}

static void region_use_swept(Heap *heap, Region *region, Block *block, size_t size) {
    adopt_block(heap, block);
    region->holes = block->holes;
    UNUSED bool found = region_next_hole(region, size);
    ASSERT(found);
}

static void region_use_new(Heap *heap, Region *region, Block *block) {
    adopt_block(heap, block);
    atomic_fetch_add_explicit(&heap->held, block_size(block), memory_order_relaxed);
    memset(meta_of(block->start), 0, block_size(block) >> GRANULE_SHIFT);
    *region = (Region){block->start, block->start, block->start + block_size(block), NULL};
}

/* Gives the region a block with room for `size` bytes. Returns false if the OS refuses. */
static bool region_refill(Heap *heap, Region *region, size_t size) {
    Block *block = sweep_find_block(heap, size);
    if (block) {
        region_use_swept(heap, region, block, size);
        return true;
    }
    if (region == &heap->small && region_fits(&heap->medium, size)) {
        heap->small = heap->medium;
        heap->medium = (Region){0};
        return true;
    }
    size_t needed = align_up(size, HEAP_PAGE) / HEAP_PAGE;
    size_t doubling = MIN(atomic_load_explicit(&heap->held, memory_order_relaxed) / HEAP_PAGE, (size_t)BLOCK_MAX_PAGES);
    block = pool_take(heap->pool, MAX(needed, doubling));
    if (!block && needed < doubling) block = pool_take(heap->pool, needed);
    if (block) region_use_new(heap, region, block);
    return block != NULL;
}

/* For a cell that is not large. NULL if the OS refuses. */
static Cell *place_in_block(Heap *heap, uint8_t kind, size_t size) {
    Region *region = &heap->small;
    if (size > MEDIUM_CELL_SIZE && !region_fits(region, size)) region = &heap->medium;
    if (!region_fits(region, size) && !region_next_hole(region, size) && !region_refill(heap, region, size))
        return NULL;
    return region_place(heap, region, kind, size);
}

static Cell *place_large(Heap *heap, uint8_t kind, size_t size) {
    /* Pages that this heap has no use for may serve. */
    sweep_some(heap, 1 + size / LARGE_CELL_SIZE / 4);
    if (heap->empty_bytes > heap->nursery_bytes) sweep_release_empty(heap, size);
    size_t pages = align_up(size, HEAP_PAGE) / HEAP_PAGE;
    bool huge = size > HUGE_CELL_SIZE;
    Block *block = huge ? pool_take_huge(heap->pool, pages) : pool_take(heap->pool, pages);
    if (!block) return NULL;
    if (!huge) {
        block->type = BLOCK_LARGE;
        UNPOISON(block->start, block_size(block));
    }
    if (!block->zeroed) memset(block->start, 0, block_size(block));
    block->colour = 0;
    adopt_block(heap, block);
    atomic_fetch_add_explicit(&heap->held, block_size(block), memory_order_relaxed);
    heap_charge(heap, block_size(block));
    Cell *cell = (Cell *)block->start;
    cell->kind = kind;
    cell->gc_state = huge ? GC_STATE_LARGE | GC_STATE_HUGE : GC_STATE_LARGE;
    return cell;
}

/* The cell counts at its old size until it is next marked, which is before the cap can refuse anything. */
bool gc_try_truncate(Heap *heap, Cell *cell, size_t size) {
    if (!(cell->gc_state & GC_STATE_LARGE) || size <= LARGE_CELL_SIZE) return false;
    Block *block = block_of_large(cell);
    if (heap->sweep_job && block->type != BLOCK_HUGE && !block_is_young(block)) return false;
    size_t pages = align_up(size, HEAP_PAGE) / HEAP_PAGE;
    if (pages >= block->pages) return true;
    atomic_fetch_sub_explicit(&heap->held, (block->pages - pages) * HEAP_PAGE, memory_order_relaxed);
    pool_truncate(heap->pool, block, pages);
    return true;
}

/* Collects, then carries on in the same hole: what has just died stays poisoned rather than being reused at once. */
static COLD void stress(Heap *heap) {
    if (heap->manual || ++heap->stress_clock % heap->stress != 0) return;
    Region before = heap->small;
    collect_stress(heap);
    if (heap->small.end || heap->sweep_job || !region_fits(&before, MEDIUM_CELL_SIZE)) return;
    Block *block = pool_guess_block(heap->pool, (uintptr_t)before.cursor);
    if (!block || block_owner(block) != (uintptr_t)heap) return;
    if ((size_t)(before.cursor - block->start) >= block_size(block)) return;
    if ((size_t)block->free_granules << GRANULE_SHIFT == block_size(block)) heap->empty_bytes -= block_size(block);
    list_remove(&block->link);
    adopt_block(heap, block);
    heap->small = (Region){before.cursor, before.cursor, before.end, NULL};
}

static void before_allocation(Heap *heap) {
    if (UNLIKELY(heap->stress)) stress(heap);
    if (UNLIKELY(heap->young_bytes >= heap->next_step)) collect_step(heap);
}

/* The OS has refused a small cell. The reserve carries the worker to its next poll, where it recovers or ends. */
static COLD Cell *place_despite_refusal(Heap *heap, uint8_t kind, size_t size) {
    if (!heap->on_reserve) {
        collect_everything(heap, KEEPS_THREAD);
        Cell *cell = place_in_block(heap, kind, size);
        if (cell) return cell;
    }
    heap->on_reserve = true;
    safepoint_raise(heap->safepoint, INTERRUPT_MEMORY);
    Block *block;
    /* If other workers have used up the reserve, they are about to end and give it back. */
    for (unsigned waited = 0; !(block = pool_take_reserve(heap->pool)); waited++) {
        if (waited == RESERVE_WAIT_MS) PANIC("the heap's reserve ran out between two polls");
        usleep(1000);
    }
    region_use_new(heap, &heap->small, block);
    return region_place(heap, &heap->small, kind, size);
}

Cell *gc_alloc_slow(Heap *heap, uint8_t kind, size_t size) {
    Cell **watched = UNLIKELY(heap->watcher) ? heap->watcher(heap, kind) : NULL;
    before_allocation(heap);
    Cell *cell = place_in_block(heap, kind, size);
    if (UNLIKELY(!cell)) cell = place_despite_refusal(heap, kind, size);
    if (watched) *watched = cell;
    return cell;
}

Cell *gc_alloc_from_holes(Heap *heap, uint8_t kind, size_t size) {
    if (heap->watcher || heap->stress || heap->young_bytes >= heap->next_step || size > MEDIUM_CELL_SIZE) return NULL;
    Region *region = &heap->small;
    return region_fits(region, size) || region_next_hole(region, size) ? region_place(heap, region, kind, size) : NULL;
}

void gc_set_watcher(Heap *heap, CellWatcher *watcher) {
    heap->watcher = watcher;
    heap->small.limit = heap->small.cursor;
}

Cell *gc_alloc_finalized(Heap *heap, uint8_t kind, size_t size) {
    Cell *cell = gc_alloc(heap, kind, size);
    *meta_of(cell) |= META_FINALIZED;
    heap->finalized_count++;
    return cell;
}

static Cell *place_any(Heap *heap, uint8_t kind, size_t size) {
    return size > LARGE_CELL_SIZE ? place_large(heap, kind, size) : place_in_block(heap, kind, size);
}

Cell *gc_try_alloc(Heap *heap, uint8_t kind, size_t size) {
    if (size <= GC_SMALL_LIMIT) return gc_alloc(heap, kind, size);
    if (size <= MAX_CELL_SIZE) {
        size = align_up(size, CELL_ALIGNMENT);
        before_allocation(heap);
        Cell *cell = heap_fits_cap(heap, size) ? place_any(heap, kind, size) : NULL;
        if (cell) return cell;
        collect_everything(heap, SHARES_TIME);
        /* Destructors that have yet to run may free external memory. The next poll runs them, and checks the cap. */
        bool may_fit = heap->doomed && heap->old_bytes + size <= heap->cap;
        if (may_fit || heap_fits_cap(heap, size)) {
            do cell = place_any(heap, kind, size);
            while (!cell && heap_await_memory(heap, size));
        }
        if (cell) return cell;
    }
    bool capped = heap->cap != SIZE_MAX && !heap_fits_cap(heap, size);
    heap_refuse(heap, capped ? HEAP_FAILURE_CAP : HEAP_FAILURE_OS);
    return NULL;
}
