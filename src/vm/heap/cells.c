/* cells.c: the plain containers that context.h declares. */
#include "vm/worker/context.h"

#include "base/memory.h"
#include "base/safepoint.h"

Cell *cell_new_large(Context *cx, CellKind kind, size_t size) {
    Cell *cell = gc_try_alloc(&cx->heap, kind, size);
    if (!cell) throw_out_of_memory(cx);
    return cell;
}

static Cell *cell_with_values(Context *cx, CellKind kind, uint32_t count) {
    Cell *cell = cell_new(cx, kind, sizeof(Cell) + (size_t)count * sizeof(Value));
    if (cell) cell->count = count;
    return cell;
}

/* An odd capacity fills the last granule. */
Vector *vector_new(Context *cx, uint32_t capacity) { return (Vector *)cell_with_values(cx, KIND_VECTOR, capacity | 1); }

bool values_copy(Context *cx, Value *to, const Value *from, size_t count) {
    enum { PIECE = 1 << 15 };
    for (; UNLIKELY(count > PIECE); to += PIECE, from += PIECE, count -= PIECE) {
        memcpy(to, from, PIECE * sizeof(Value));
        CHECK_OR(false, context_poll(cx));
    }
    if (count != 0) memcpy(to, from, count * sizeof(Value));
    return true;
}

Tuple *tuple_new(Context *cx, uint32_t count) { return (Tuple *)cell_with_values(cx, KIND_TUPLE, count); }

void *bytes_new(Context *cx, size_t size) {
    /* The extra byte keeps a pointer to the end inside the cell. */
    Cell *cell = cell_new(cx, KIND_BYTES, sizeof(Cell) + size + 1);
    return cell ? cell + 1 : NULL;
}

Resource *resource_new(Context *cx, void *data, void (*release)(void *data), size_t external_size,
                       ResourceSharing sharing) {
    Resource *resource = (Resource *)gc_alloc_finalized(&cx->heap, KIND_RESOURCE, sizeof(Resource));
    resource->cell.small = sharing;
    resource->data = data;
    resource->release = release;
    resource->external_size = external_size;
    gc_add_external(&cx->heap, external_size);
    return resource;
}

typedef struct ResourceShare {
    atomic_size_t references;
    void *data;
    void (*release)(void *data);
} ResourceShare;

void resource_finalize(Resource *resource) {
    if (resource->cell.small == RESOURCE_SHARED)
        resource_share_release(resource->share);
    else if (resource->cell.small != RESOURCE_BORROWED)
        resource->release(resource->data);
}

ResourceShare *resource_retain(Resource *resource) {
    if (resource->cell.small == RESOURCE_IMMUTABLE) {
        ResourceShare *share = MEM_NEW(ResourceShare);
        if (!share) return NULL;
        *share = (ResourceShare){1, resource->data, resource->release};
        resource->share = share;
        resource->cell.small = RESOURCE_SHARED;
    }
    ASSERT(resource->cell.small == RESOURCE_SHARED);
    atomic_fetch_add_explicit(&resource->share->references, 1, memory_order_relaxed);
    return resource->share;
}

void resource_share_release(ResourceShare *share) {
    if (atomic_fetch_sub_explicit(&share->references, 1, memory_order_acq_rel) != 1) return;
    share->release(share->data);
    mem_free(share);
}
