/* buffer.c: stores of bytes, and the ArrayBuffers that own them.
 *
 * Invariants:
 *  - A store's bytes never move. A large resizable one reserves its maximum, and commits pages as it grows.
 *  - The bytes between a store's length and its maximum are zero, or not yet committed.
 *  - A buffer's heap is charged `charged_size` for exactly as long as the buffer holds its store, or has lent it.
 *  - Whoever grows a shared store is charged for that until the store is freed: those that hold it, in a buffer or in
 *    an unread message, were charged only for the length that it had then. */
#include "vm/object/buffer.h"

#include "base/machine.h"
#include "base/memory.h"
#include "vm/exec/error.h"
#include "vm/realm/realm.h"
#include "vm/worker/worker.h"

/* A resizable store up to this size takes its maximum at once, which spares the kernel a mapping. */
#define INLINE_RESIZABLE_LIMIT (64 * KIB)

typedef struct GrowthDebt {
    struct GrowthDebt *next;
    Worker *debtor; /* retained */
    size_t size;    /* written only by the debtor, while it holds the store */
} GrowthDebt;

struct BufferStore {
    atomic_size_t references;
    atomic_size_t length; /* of a shared store, only ever grows */
    size_t max_length;
    uint8_t *data;
    void (*release)(void *data, void *user);
    void *user;
    _Atomic(GrowthDebt *) debts;
    bool is_shared, is_mapped;
    _Alignas(16) uint8_t own_data[];
};

static size_t whole_pages(size_t size) { return align_up(size, vmem_page_size()); }
static bool needs_mapping(size_t max_length) {
    return max_length != NOT_RESIZABLE && max_length > INLINE_RESIZABLE_LIMIT;
}

/* Mappings and address space are the whole process's, so a cap has to bound them too. */
static size_t reservation_cost(size_t max_length) { return INLINE_RESIZABLE_LIMIT + max_length / (4 * KIB); }

size_t buffer_cost(size_t length, size_t max_length) {
    if (needs_mapping(max_length)) return sizeof(BufferStore) + whole_pages(length) + reservation_cost(max_length);
    return sizeof(BufferStore) + (max_length == NOT_RESIZABLE ? length : max_length);
}

static size_t mapping_size(const BufferStore *store) {
    return whole_pages(store->max_length == NOT_RESIZABLE ? store->length : store->max_length);
}

BufferStore *buffer_store_new(size_t length, size_t max_length, bool is_shared) {
    /* What `malloc` keeps of freed blocks goes on counting against `ulimit -d`, where heaps and stacks need room too.
     */
    bool is_large_under_limit = max_length == NOT_RESIZABLE && length >= 128 * KIB && machine_data_limit() != SIZE_MAX;
    bool is_mapped = needs_mapping(max_length) || is_large_under_limit;
    BufferStore *store = mem_alloc_zeroed(is_mapped ? sizeof *store : buffer_cost(length, max_length));
    if (!store) return NULL;
    atomic_init(&store->references, 1);
    atomic_init(&store->length, length);
    store->max_length = max_length;
    store->is_shared = is_shared;
    store->data = is_mapped ? (uint8_t *)vmem_reserve(mapping_size(store), 0) : store->own_data;
    store->is_mapped = is_mapped && store->data;
    if (store->data && (!is_mapped || vmem_commit((char *)store->data, whole_pages(length)))) return store;
    buffer_store_release(store);
    return NULL;
}

BufferStore *buffer_store_wrap(void *data, size_t length, bool is_shared, void (*release)(void *data, void *user),
                               void *user) {
    BufferStore *store = buffer_store_new(0, NOT_RESIZABLE, is_shared);
    if (!store) return NULL;
    atomic_init(&store->length, length);
    if (data) store->data = data;
    store->release = release;
    store->user = user;
    return store;
}

BufferStore *buffer_store_retain(BufferStore *store) {
    atomic_fetch_add_explicit(&store->references, 1, memory_order_relaxed);
    return store;
}

void buffer_store_release(BufferStore *store) {
    if (atomic_fetch_sub_explicit(&store->references, 1, memory_order_acq_rel) != 1) return;
    for (GrowthDebt *debt = store->debts, *next; debt; debt = next) {
        next = debt->next;
        gc_remove_external(&debt->debtor->cx.heap, debt->size);
        worker_release(debt->debtor);
        mem_free(debt);
    }
    if (store->is_mapped) vmem_release((char *)store->data, mapping_size(store));
    if (store->release) store->release(store->data == store->own_data ? NULL : store->data, store->user);
    mem_free(store);
}

uint8_t *buffer_store_data(const BufferStore *store) { return store->data; }
size_t buffer_store_length(const BufferStore *store) { return atomic_load(&store->length); }
size_t buffer_store_max_length(const BufferStore *store) { return store->max_length; }
size_t buffer_store_cost(const BufferStore *store) {
    return buffer_cost(buffer_store_length(store), store->max_length);
}

/* ---- Buffers ---- */

static COLD Value throw_allocation_failed(Context *cx) {
    return throw_range_error(cx, "Array buffer allocation failed");
}

static bool charge(Context *cx, size_t size) {
    /* A script that was given no cap can catch the refusal of a buffer that is too large for the machine. */
    if (cx->has_machine_cap && size > cx->heap.cap) return FAIL(false, throw_allocation_failed(cx));
    return gc_try_add_external(&cx->heap, size) || FAIL(false, throw_out_of_memory(cx));
}

/* A detached buffer. */
static ArrayBuffer *buffer_alloc(Context *cx, CellKind kind, Object *prototype) {
    if (!prototype) {
        prototype = intrinsic(cx, kind == KIND_ARRAY_BUFFER ? INTRINSIC_ARRAY_BUFFER_PROTOTYPE
                                                            : INTRINSIC_SHARED_ARRAY_BUFFER_PROTOTYPE);
    }
    Shape *shape = shape_for_prototype(cx, current_realm(cx), prototype, kind);
    ArrayBuffer *buffer = (ArrayBuffer *)gc_alloc_finalized(&cx->heap, kind, sizeof *buffer);
    buffer->object.shape = shape;
    buffer->object.slots = (Value *)(buffer + 1);
    return buffer;
}

/* What it adds to Context.buffer_bytes. Another worker may grow a shared one at any time. */
static size_t counted_length(const ArrayBuffer *buffer) {
    return buffer->is_resizable && array_buffer_is_shared(buffer) ? 0 : buffer->byte_length;
}

static ArrayBuffer *buffer_attach(Context *cx, ArrayBuffer *buffer, BufferStore *store, size_t charged_size) {
    buffer->store = store;
    buffer->data = store->data;
    buffer->byte_length = buffer_store_length(store);
    buffer->is_resizable = store->max_length != NOT_RESIZABLE;
    buffer->charged_size = charged_size;
    cx->buffer_bytes += counted_length(buffer);
    return buffer;
}

ArrayBuffer *array_buffer_create(Context *cx, CellKind kind, Object *prototype, size_t length, size_t max_length) {
    if (length > (size_t)MAX_SAFE_INTEGER) return FAIL(NULL, throw_allocation_failed(cx));
    ArrayBuffer *buffer = buffer_alloc(cx, kind, prototype);
    size_t cost = buffer_cost(length, max_length);
    CHECK_OR(NULL, charge(cx, cost));
    BufferStore *store = buffer_store_new(length, max_length, kind == KIND_SHARED_ARRAY_BUFFER);
    if (UNLIKELY(!store)) { /* dead buffers, or another worker, may be holding the memory or the address space */
        gc_remove_external(&cx->heap, cost);
        for (bool has_collected = false; !store && gc_recover_from_refusal(&cx->heap, cost, &has_collected);)
            store = buffer_store_new(length, max_length, kind == KIND_SHARED_ARRAY_BUFFER);
        if (!store) return FAIL(NULL, throw_allocation_failed(cx));
        gc_add_external(&cx->heap, cost);
    }
    return buffer_attach(cx, buffer, store, cost);
}

ArrayBuffer *array_buffer_from_store(Context *cx, BufferStore *store) {
    ArrayBuffer *buffer = buffer_alloc(cx, store->is_shared ? KIND_SHARED_ARRAY_BUFFER : KIND_ARRAY_BUFFER, NULL);
    size_t cost = buffer_store_cost(store);
    CHECK_OR(NULL, charge(cx, cost));
    return buffer_attach(cx, buffer, buffer_store_retain(store), cost);
}

void array_buffer_adopt_store(Context *cx, ArrayBuffer *buffer, BufferStore *store) {
    gc_add_external(&cx->heap, buffer_attach(cx, buffer, store, buffer_store_cost(store))->charged_size);
}

static void buffer_refund(Heap *heap, ArrayBuffer *buffer) {
    gc_remove_external(heap, buffer->charged_size);
    buffer->charged_size = 0;
}

BufferStore *array_buffer_lend(ArrayBuffer *buffer) {
    buffer->loans++;
    return buffer_store_retain(buffer->store);
}

void array_buffer_end_loan(Context *cx, ArrayBuffer *buffer) {
    ASSERT(buffer->loans > 0);
    if (--buffer->loans == 0 && !buffer->store) buffer_refund(&cx->heap, buffer);
}

static BufferStore *buffer_give_up_store(Heap *heap, ArrayBuffer *buffer) {
    BufferStore *store = buffer->store;
    if (buffer->loans == 0) buffer_refund(heap, buffer);
    CONTAINER_OF(heap, Context, heap)->buffer_bytes -= counted_length(buffer);
    buffer->store = NULL;
    buffer->data = NULL;
    buffer->byte_length = 0;
    return store;
}

BufferStore *array_buffer_take_store(Context *cx, ArrayBuffer *buffer) {
    ASSERT(buffer->store && !array_buffer_is_shared(buffer));
    return buffer_give_up_store(&cx->heap, buffer);
}

void array_buffer_detach(Context *cx, ArrayBuffer *buffer) {
    if (buffer->store) buffer_store_release(array_buffer_take_store(cx, buffer));
}

void array_buffer_finalize(Heap *heap, ArrayBuffer *buffer) {
    if (buffer->store) buffer_store_release(buffer_give_up_store(heap, buffer));
    if (buffer->loans != 0) buffer_refund(heap, buffer);
}

static void store_clear_tail(BufferStore *store, size_t start, size_t end) {
    size_t boundary = store->is_mapped ? MIN(whole_pages(start), end) : end;
    memset(store->data + start, 0, boundary - start);
    if (boundary < end) vmem_zero((char *)store->data + boundary, whole_pages(end) - boundary);
}

/* Charges for `growth`, and makes the first `length` bytes accessible. */
static bool commit_growth(Context *cx, BufferStore *store, size_t length, size_t growth) {
    CHECK_OR(false, charge(cx, growth));
    for (bool has_collected = false; !vmem_commit((char *)store->data, whole_pages(length));) {
        if (gc_recover_from_refusal(&cx->heap, 0, &has_collected)) continue;
        gc_remove_external(&cx->heap, growth);
        return FAIL(false, throw_allocation_failed(cx));
    }
    return true;
}

static GrowthDebt *own_debt(Context *cx, BufferStore *store) {
    GrowthDebt *debt = store->debts;
    while (debt && debt->debtor != context_worker(cx)) debt = debt->next;
    if (debt) return debt;
    debt = MEM_NEW(GrowthDebt);
    if (!debt) return FAIL(NULL, throw_out_of_memory(cx));
    debt->debtor = worker_retain(context_worker(cx));
    debt->next = store->debts;
    while (!atomic_compare_exchange_weak(&store->debts, &debt->next, debt)) continue;
    return debt;
}

Maybe array_buffer_resize(Context *cx, ArrayBuffer *buffer, size_t length) {
    BufferStore *store = buffer->store;
    size_t old_length = buffer_store_length(store), cost = buffer_cost(length, store->max_length);
    if (length < old_length) {
        if (store->is_shared) return MAYBE_NO;
        store_clear_tail(store, length, old_length);
    }
    size_t old_cost = store->is_shared ? buffer_cost(old_length, store->max_length) : buffer->charged_size;
    if (cost > old_cost) {
        size_t *account = &buffer->charged_size;
        if (store->is_shared) {
            GrowthDebt *debt;
            TRY_OR(MAYBE_FAILED, debt, own_debt(cx, store));
            account = &debt->size;
        }
        CHECK_OR(MAYBE_FAILED, commit_growth(cx, store, length, cost - old_cost));
        *account += cost - old_cost;
    } else {
        gc_remove_external(&cx->heap, old_cost - cost);
        buffer->charged_size -= old_cost - cost;
    }
    while (!atomic_compare_exchange_weak(&store->length, &old_length, length)) {
        if (store->is_shared && length < old_length) return MAYBE_NO;
    }
    if (!store->is_shared) cx->buffer_bytes += length - old_length;
    buffer->byte_length = length;
    return MAYBE_YES;
}

bool bytes_move(Context *cx, uint8_t *to, const uint8_t *from, size_t size) {
    bool is_backwards = (uintptr_t)to - (uintptr_t)from < size;
    for (size_t done = 0; done < size;) {
        if (done > 0) CHECK_OR(false, context_poll(cx));
        size_t piece = MIN(size - done, BUFFER_CHUNK_SIZE), at = is_backwards ? size - done - piece : done;
        memmove(to + at, from + at, piece);
        done += piece;
    }
    return true;
}
