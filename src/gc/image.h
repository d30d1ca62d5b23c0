/* image.h: cells that are packed outside every heap, to be copied into any number of new ones.
 *
 * An image is a list of segments, each of which becomes one block. A list says which of a segment's words refer to a
 * place in the image, and those hold an ImagePlace until they are loaded. So the blocks may lie anywhere. */
#pragma once

#include "gc/heap.h"

/* A segment's index above an offset in it. Adding to one moves along its cell, or tags it. */
typedef uint64_t ImagePlace;
enum { IMAGE_OFFSET_BITS = 41 };
#define IMAGE_OFFSET_MASK (((uint64_t)1 << IMAGE_OFFSET_BITS) - 1)

typedef struct ImageSegment {
    char *bytes;
    uint64_t *references;        /* a bit for each word, until the image is finished; then these two instead */
    uint16_t *relocations;       /* for each piece in turn, the indices of its words that are references */
    uint16_t *relocation_counts; /* by piece */
    uint8_t *meta;               /* NULL if it is one large cell */
    size_t size;
} ImageSegment;

/* A zeroed one is empty. Once it is complete, any number of threads may load it at once. */
typedef struct HeapImage {
    VEC(ImageSegment) segments;
    size_t open_segment; /* 1 + the one that takes small cells, or 0 */
    size_t cell_bytes, finalized_count;
} HeapImage;

/* Copies the first `size` bytes of a cell of `heap`, with its destructor if it has one. Its references are still to be
 * set. Returns false if memory runs out. */
MUST_USE bool image_add(HeapImage *image, const Heap *heap, const Cell *cell, size_t size, ImagePlace *place);
static inline void *image_at(const HeapImage *image, ImagePlace place) {
    return image->segments.items[place >> IMAGE_OFFSET_BITS].bytes + (place & IMAGE_OFFSET_MASK);
}
/* Makes the word at `field` refer to `target` in each heap that loads the image. */
void image_set_reference(HeapImage *image, ImagePlace field, ImagePlace target);
/* Once every reference is set. `pause` is as for image_load(). Fails if it says no, or memory runs out. */
MUST_USE bool image_finish(HeapImage *image, Heap *heap, bool (*pause)(Heap *heap));
void image_free(HeapImage *image);

/* Copies it into a heap that has no cell yet, as old cells, and fills `starts` with the address of each segment.
 * `extra` more bytes must fit under the cap too. `pause` is called between pieces of the work, must not touch the heap,
 * and returns whether to go on. Fails, and leaves the heap empty, if it says no, or as gc_try_alloc() does. */
MUST_USE bool image_load(const HeapImage *image, Heap *heap, size_t extra, char **starts, bool (*pause)(Heap *heap));
static inline void *image_loaded_at(char *const *starts, ImagePlace place) {
    return starts[place >> IMAGE_OFFSET_BITS] + (place & IMAGE_OFFSET_MASK);
}

/* Whether HeapPoolOptions.verify is set. */
bool gc_is_verifying(const Heap *heap);
/* Whether the address is in the pool's pages, but not in this heap's. */
bool gc_is_foreign(const Heap *heap, const void *address);
