/* image.c: packs cells, and loads them.
 *
 * Invariant: an image's cells and metadata are as a new heap would leave them after its first major collection: marked
 * with its first colour, and armed if they are traced. */
#include "gc/image.h"

#include "gc/collect.h"
#include "gc/mark.h"

#define SEGMENT_SIZE ((size_t)BLOCK_MAX_PAGES * HEAP_PAGE)
enum { IMAGE_COLOUR = 1, WORDS_PER_MASK = 64, BYTES_PER_MASK = WORDS_PER_MASK * sizeof(uint64_t) };
enum { PIECE = 8 * KIB }; /* small enough to be relocated while it is still in the cache */

static void segment_free(ImageSegment *segment) {
    mem_free(segment->bytes);
    mem_free(segment->references);
    mem_free(segment->relocations);
    mem_free(segment->relocation_counts);
    mem_free(segment->meta);
}

/* `capacity` is a whole number of pages. */
static bool add_segment(HeapImage *image, size_t capacity, bool is_mixed) {
    ImageSegment segment = {.bytes = mem_alloc(capacity),
                            .references = mem_alloc_zeroed(capacity / BYTES_PER_MASK * sizeof(uint64_t)),
                            .meta = is_mixed ? mem_alloc_zeroed(capacity >> GRANULE_SHIFT) : NULL};
    if (segment.bytes && segment.references && (segment.meta || !is_mixed) && VEC_PUSH(&image->segments, segment))
        return true;
    segment_free(&segment);
    return false;
}

bool image_add(HeapImage *image, const Heap *heap, const Cell *cell, size_t size, ImagePlace *place) {
    ASSERT(size <= gc_cell_size(cell));
    bool was_large = cell->gc_state & GC_STATE_LARGE, is_large = was_large && size >= HEAP_PAGE;
    size = align_up(size, is_large ? HEAP_PAGE : CELL_ALIGNMENT);
    if (is_large || !image->open_segment || image->segments.items[image->open_segment - 1].size + size > SEGMENT_SIZE) {
        if (!add_segment(image, is_large ? size : SEGMENT_SIZE, !is_large)) return false;
        if (!is_large) image->open_segment = image->segments.count;
    }
    size_t index = (is_large ? image->segments.count : image->open_segment) - 1;
    ImageSegment *segment = &image->segments.items[index];
    *place = (ImagePlace)index << IMAGE_OFFSET_BITS | segment->size;
    Cell *copy = memcpy(segment->bytes + segment->size, cell, size);
    copy->gc_state = IMAGE_COLOUR | (cell->kind >= heap->client->first_traced_kind ? GC_STATE_ARMED : 0);
    if (is_large) {
        copy->gc_state |= GC_STATE_LARGE | (size > HUGE_CELL_SIZE ? GC_STATE_HUGE : 0);
    } else {
        uint8_t *meta = segment->meta + (segment->size >> GRANULE_SHIFT);
        uint8_t finalized = was_large ? 0 : __atomic_load_n(meta_of(cell), __ATOMIC_RELAXED) & META_FINALIZED;
        meta[0] = META_START | IMAGE_COLOUR | finalized;
        meta[(size >> GRANULE_SHIFT) - 1] |= META_END;
        image->finalized_count += finalized != 0;
    }
    segment->size += size;
    image->cell_bytes += size;
    return true;
}

void image_set_reference(HeapImage *image, ImagePlace field, ImagePlace target) {
    size_t word = (field & IMAGE_OFFSET_MASK) / sizeof(uint64_t);
    uint64_t *masks = image->segments.items[field >> IMAGE_OFFSET_BITS].references;
    masks[word / WORDS_PER_MASK] |= (uint64_t)1 << word % WORDS_PER_MASK;
    memcpy(image_at(image, field), &target, sizeof target);
}

/* A list takes more room than the bitmap, but a fork runs through it without a branch that it cannot predict. */
static bool list_relocations(ImageSegment *segment, Heap *heap, bool (*pause)(Heap *heap)) {
    size_t mask_count = align_up(segment->size, BYTES_PER_MASK) / BYTES_PER_MASK, total = 0;
    for (size_t i = 0; i < mask_count; i++) total += (size_t)__builtin_popcountll(segment->references[i]);
    uint16_t *next = segment->relocations = mem_alloc((total + 1) * sizeof *next);
    segment->relocation_counts = mem_alloc_zeroed((segment->size / PIECE + 1) * sizeof(uint16_t));
    if (!next || !segment->relocation_counts) return false;
    for (size_t i = 0; i < mask_count; i++) {
        size_t offset = i * BYTES_PER_MASK;
        if (offset % PIECE == 0 && !pause(heap)) return false;
        for (uint64_t mask = segment->references[i]; mask != 0; mask &= mask - 1) {
            *next++ = (uint16_t)(offset % PIECE / sizeof(uint64_t) + (size_t)__builtin_ctzll(mask));
            segment->relocation_counts[offset / PIECE]++;
        }
    }
    mem_free(segment->references);
    segment->references = NULL;
    return true;
}

bool image_finish(HeapImage *image, Heap *heap, bool (*pause)(Heap *heap)) {
    for (size_t i = 0; i < image->segments.count; i++) {
        if (!list_relocations(&image->segments.items[i], heap, pause)) return false;
    }
    return true;
}

void image_free(HeapImage *image) {
    for (size_t i = 0; i < image->segments.count; i++) segment_free(&image->segments.items[i]);
    VEC_FREE(&image->segments);
}

/* ---- Loading ---- */

/* With its metadata, and no owner yet. NULL if the OS refuses. */
static Block *take_block(Heap *heap, const ImageSegment *segment) {
    size_t pages = align_up(segment->size, HEAP_PAGE) / HEAP_PAGE;
    bool is_huge = segment->size > HUGE_CELL_SIZE;
    Block *block;
    do block = is_huge ? pool_take_huge(heap->pool, pages) : pool_take(heap->pool, pages);
    while (!block && heap_await_memory(heap, segment->size));
    if (!block) return NULL;
    if (!is_huge) UNPOISON(block->start, segment->size);
    if (segment->meta) {
        memcpy(meta_of(block->start), segment->meta, block_size(block) >> GRANULE_SHIFT);
        block->holes = NULL;
        block->free_granules = block->largest_hole = 0;
    } else {
        block->type = is_huge ? BLOCK_HUGE : BLOCK_LARGE;
        block->colour = IMAGE_COLOUR;
    }
    return block;
}

static bool copy_segment(const ImageSegment *segment, char *start, char *const *starts, Heap *heap,
                         bool (*pause)(Heap *heap)) {
    const uint16_t *next = segment->relocations;
    for (size_t from = 0; from < segment->size; from += PIECE) {
        if (!pause(heap)) return false;
        const uint64_t *source = (const uint64_t *)(segment->bytes + from);
        uint64_t *words = memcpy(start + from, source, MIN(PIECE, segment->size - from));
#pragma GCC unroll 4
        for (const uint16_t *end = next + segment->relocation_counts[from / PIECE]; next < end; next++)
            words[*next] = (uintptr_t)image_loaded_at(starts, source[*next]);
    }
    return true;
}

static bool fill_blocks(const HeapImage *image, Heap *heap, Link *blocks, char **starts, bool (*pause)(Heap *heap)) {
    for (size_t i = 0; i < image->segments.count; i++) {
        Block *block = take_block(heap, &image->segments.items[i]);
        if (!block) {
            heap_refuse(heap, HEAP_FAILURE_OS);
            return false;
        }
        list_push_back(blocks, &block->link);
        starts[i] = block->start;
    }
    for (size_t i = 0; i < image->segments.count; i++) {
        if (!copy_segment(&image->segments.items[i], starts[i], starts, heap, pause)) return false;
    }
    return true;
}

bool image_load(const HeapImage *image, Heap *heap, size_t extra, char **starts, bool (*pause)(Heap *heap)) {
    ASSERT(heap->held == 0 && !gc_is_marking(heap));
    if (!heap_fits_cap(heap, image->cell_bytes + extra)) {
        heap_refuse(heap, HEAP_FAILURE_CAP);
        return false;
    }
    Link blocks;
    list_init(&blocks);
    if (!fill_blocks(image, heap, &blocks, starts, pause)) {
        pool_give(heap->pool, &blocks);
        return false;
    }
    if (heap->marker.colour != IMAGE_COLOUR) mark_flip(&heap->marker); /* it has been collected while empty */
    for (Block *block; (block = block_from_link(list_pop_front(&blocks)));) {
        block_set_owner(block, heap, false);
        list_push_back(block->type == BLOCK_HUGE ? &heap->huge : &heap->full, &block->link);
        atomic_fetch_add_explicit(&heap->held, block_size(block), memory_order_relaxed);
    }
    heap->finalized_count = image->finalized_count;
    heap_charge_as_old(heap, image->cell_bytes);
    return true;
}

bool gc_is_verifying(const Heap *heap) { return heap->pool->options.verify; }

bool gc_is_foreign(const Heap *heap, const void *address) {
    const Block *block = pool_guess_block(heap->pool, (uintptr_t)address);
    return block && (block_owner(block) | OWNER_YOUNG) != ((uintptr_t)heap | OWNER_YOUNG);
}
