/* conservative.c: treats every word of the machine stack as a possible pointer into a cell.
 *
 * A word keeps a cell only if that cell is in this heap and allocated now. A dead cell that awaits sweeping is never
 * accepted: a major collection has none, and a minor one looks only in blocks that were swept before they were filled.
 */
#include "gc/mark.h"

#define READS_ANY_STACK_WORD __attribute__((noinline, no_sanitize("address", "thread")))

static bool block_contains(const Block *block, uintptr_t address) {
    return address - (uintptr_t)block->start < block_size(block);
}

static Cell *find_in_mixed_block(const Block *block, uintptr_t address) {
    const uint8_t *first = meta_of(block->start), *meta = meta_of((void *)address);
    while (!(*meta & META_START)) {
        if (meta == first) return NULL;
        bool skips_word = (uintptr_t)meta % 8 == 0 && ((const uint64_t *)meta)[-1] == 0;
        meta -= skips_word ? 8 : 1;
        if (*meta & META_END) return NULL;
    }
    return *meta & META_DOOMED ? NULL : (Cell *)(block->start + ((size_t)(meta - first) << GRANULE_SHIFT));
}

Cell *heap_find_cell(Heap *heap, uintptr_t address, bool young_only) {
    Block *block = pool_guess_block(heap->pool, address);
    if (!block) {
        LIST_FOR_EACH (link, &heap->huge) {
            if (block_contains(block_from_link(link), address)) return (Cell *)block_from_link(link)->start;
        }
        return NULL;
    }
    uintptr_t owner = block_owner(block) | (young_only ? 0 : OWNER_YOUNG);
    if (owner != ((uintptr_t)heap | OWNER_YOUNG) || !block_contains(block, address)) return NULL;
    return block->type == BLOCK_MIXED ? find_in_mixed_block(block, address) : (Cell *)block->start;
}

bool gc_contains(Heap *heap, uintptr_t address) {
    const Block *block = pool_guess_block(heap->pool, address);
    if (block) return (block_owner(block) | OWNER_YOUNG) == ((uintptr_t)heap | OWNER_YOUNG);
    return heap_find_cell(heap, address, false) != NULL;
}

Cell *gc_cell_at(Heap *heap, uintptr_t address) {
    Cell *cell = heap_find_cell(heap, address, false);
    return (uintptr_t)cell == address ? cell : NULL;
}

bool gc_owns(Heap *heap, const Cell *cell) {
    if (gc_contains(heap, (uintptr_t)cell)) return true;
    return !pool_guess_block(heap->pool, (uintptr_t)cell) && cell->gc_state == GC_STATE_STATIC;
}

/* ASan pads each local with words that nothing writes. They would keep whatever deeper frames once left there. */
static bool is_padding(UNUSED const uintptr_t *word) {
#ifdef MAYFLY_ASAN
    return __asan_address_is_poisoned(word);
#else
    return false;
#endif
}

static READS_ANY_STACK_WORD size_t visit_range(WordVisitor *visitor, const uintptr_t *start, const uintptr_t *end) {
    for (const uintptr_t *word = start; word < end; word++) {
        uintptr_t address = *word;
        bool may_be_mapped = address >= 64 * KIB && address >> 56 == 0;
        if (may_be_mapped && !is_padding(word)) visitor->visit(visitor, address);
    }
    return (size_t)(end - start) * sizeof *start;
}

/* ASan may keep a function's locals in a "fake frame" elsewhere, which the real frame points to. */
static READS_ANY_STACK_WORD void visit_fake_frames(UNUSED WordVisitor *visitor, UNUSED const uintptr_t *word,
                                                   UNUSED const uintptr_t *end) {
#ifdef MAYFLY_ASAN
    void *fake_stack = __asan_get_current_fake_stack();
    for (; fake_stack && word < end; word++) {
        void *frame_start, *frame_end;
        if (__asan_addr_is_in_fake_stack(fake_stack, (void *)*word, &frame_start, &frame_end)) {
            visit_range(visitor, frame_start, frame_end);
        }
    }
#endif
}

static READS_ANY_STACK_WORD size_t visit_callers(const Heap *heap, WordVisitor *visitor) {
    const uintptr_t *top = __builtin_frame_address(0);
    const uintptr_t *base = (const uintptr_t *)((uintptr_t)heap->stack_base & ~(sizeof(uintptr_t) - 1));
    ASSERT(top < base);
    visit_fake_frames(visitor, top, base);
    return visit_range(visitor, top, base);
}

/* Returns the size of the stack. */
static NOINLINE size_t visit_stack(const Heap *heap, WordVisitor *visitor) {
    if (!heap->stack_base) return 0;
    __builtin_unwind_init(); /* saves every callee-saved register in this frame */
    size_t size = visit_callers(heap, visitor);
    __asm__ volatile("" ::: "memory"); /* a tail call would restore them first */
    return size;
}

void gc_visit_stack_words(Heap *heap, WordVisitor *visitor) { visit_stack(heap, visitor); }

typedef struct StackMarker {
    WordVisitor visitor;
    Marker *marker;
} StackMarker;

void gc_mark_address(Marker *marker, uintptr_t word) {
    gc_mark(marker, heap_find_cell(marker->heap, word, !marker->major));
}

static void mark_word(WordVisitor *visitor, uintptr_t word) {
    gc_mark_address(CONTAINER_OF(visitor, StackMarker, visitor)->marker, word);
}

void mark_machine_stack(Marker *marker) {
    StackMarker stack_marker = {{mark_word}, marker};
    size_t size = visit_stack(marker->heap, &stack_marker.visitor);
    marker->work += size;
}
