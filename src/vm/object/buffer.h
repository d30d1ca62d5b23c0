/* buffer.h: ArrayBuffers, and the views of them. Their bytes are off-heap, reference-counted and charged to the heap.
 */
#pragma once

#include "vm/object/object.h"
#include "vm/realm/intrinsics.h"

typedef struct BufferStore BufferStore;

/* KIND_ARRAY_BUFFER or KIND_SHARED_ARRAY_BUFFER. */
typedef struct ArrayBuffer {
    Object object;
    uint8_t *data;
    size_t byte_length; /* 0 if detached; may lag behind a shared buffer that another worker has grown */
    BufferStore *store; /* NULL if detached */
    size_t charged_size;
    uint32_t loans;    /* see array_buffer_lend() */
    bool is_resizable; /* or growable; stays set once it is detached */
    bool is_pinned;    /* a host has forbidden detaching it */
} ArrayBuffer;

typedef enum {
    ELEMENT_INT8,
    ELEMENT_UINT8,
    ELEMENT_UINT8_CLAMPED,
    ELEMENT_INT16,
    ELEMENT_UINT16,
    ELEMENT_INT32,
    ELEMENT_UINT32,
    ELEMENT_FLOAT16,
    ELEMENT_FLOAT32,
    ELEMENT_FLOAT64,
    ELEMENT_BIGINT64,
    ELEMENT_BIGUINT64,
    ELEMENT_TYPE_COUNT,
} ElementType;

/* KIND_TYPED_ARRAY or KIND_DATA_VIEW. The interpreter touches element i at once if i < fixed_length and
 * byte_end <= buffer->byte_length, and otherwise goes through the internal methods. */
typedef struct BufferView {
    Object object;
    ArrayBuffer *buffer;
    size_t byte_offset, byte_end; /* equal if it tracks the buffer's length */
    size_t fixed_length;          /* in elements; 0 if it tracks the buffer's length */
    ElementType type;
    bool tracks_length;
} BufferView;

/* ---- Stores. Any thread. Their bytes never move. ---- */

#define NOT_RESIZABLE SIZE_MAX

/* Zeroed, with one reference, and charged to no heap. NULL if memory is refused. */
BufferStore *buffer_store_new(size_t length, size_t max_length, bool is_shared);
/* Over a host's memory, which is aligned for any view that is made of it. `release` may be NULL; it is called on
 * whichever thread drops the last reference, and not at all if this returns NULL. */
BufferStore *buffer_store_wrap(void *data, size_t length, bool is_shared, void (*release)(void *data, void *user),
                               void *user);
BufferStore *buffer_store_retain(BufferStore *store);
void buffer_store_release(BufferStore *store);
uint8_t *buffer_store_data(const BufferStore *store);
size_t buffer_store_length(const BufferStore *store);
size_t buffer_store_max_length(const BufferStore *store); /* or NOT_RESIZABLE */
/* What a worker is charged for holding such a store. */
size_t buffer_cost(size_t length, size_t max_length);
size_t buffer_store_cost(const BufferStore *store);

/* ---- Buffers. A NULL `prototype` means the current realm's. ---- */

static inline bool value_is_buffer(Value v) {
    return value_is_kind(v, KIND_ARRAY_BUFFER) || value_is_kind(v, KIND_SHARED_ARRAY_BUFFER);
}
static inline ArrayBuffer *value_as_buffer(Value v) { return (ArrayBuffer *)value_as_object(v); }
static inline bool array_buffer_is_shared(const ArrayBuffer *buffer) {
    return object_kind(&buffer->object) == KIND_SHARED_ARRAY_BUFFER;
}
static inline bool array_buffer_is_detached(const ArrayBuffer *buffer) { return !buffer->store; }
/* Up to date, unlike the field. */
static inline size_t array_buffer_length(ArrayBuffer *buffer) {
    if (UNLIKELY(buffer->is_resizable) && buffer->store) buffer->byte_length = buffer_store_length(buffer->store);
    return buffer->byte_length;
}

/* Zeroed. A RangeError if the OS refuses; going over the worker's cap ends the worker. */
ArrayBuffer *array_buffer_create(Context *cx, CellKind kind, Object *prototype, size_t length, size_t max_length);
static inline ArrayBuffer *array_buffer_new(Context *cx, size_t length) {
    return array_buffer_create(cx, KIND_ARRAY_BUFFER, NULL, length, NOT_RESIZABLE);
}
/* Shared if the store is. Takes a reference of its own. A store that is not shared serves one buffer at a time. */
ArrayBuffer *array_buffer_from_store(Context *cx, BufferStore *store);
/* Detaches a buffer that is neither shared nor detached, and gives the caller its reference to the store. */
BufferStore *array_buffer_take_store(Context *cx, ArrayBuffer *buffer);
/* For a buffer that is not shared. */
void array_buffer_detach(Context *cx, ArrayBuffer *buffer);
/* For a resizable buffer, and a length up to its maximum. MAYBE_NO if it is shared and already longer. */
Maybe array_buffer_resize(Context *cx, ArrayBuffer *buffer, size_t length);
/* Gives another thread a reference to the store of a buffer that is not detached. Until each loan has ended, or the
 * buffer has died, its heap is charged for the store even if it is detached. */
BufferStore *array_buffer_lend(ArrayBuffer *buffer);
void array_buffer_end_loan(Context *cx, ArrayBuffer *buffer);
/* Gives a detached buffer a store that is not shared, with the caller's reference, and charges for it. Never collects.
 */
void array_buffer_adopt_store(Context *cx, ArrayBuffer *buffer, BufferStore *store);
/* The destructor of an ArrayBuffer. */
void array_buffer_finalize(Heap *heap, ArrayBuffer *buffer);

/* How many bytes a loop over a buffer handles between polls. */
#define BUFFER_CHUNK_SIZE (256 * KIB)
/* memmove(), with polls. */
MUST_USE bool bytes_move(Context *cx, uint8_t *to, const uint8_t *from, size_t size);

/* ---- Elements ---- */

static inline unsigned element_shift(ElementType type) {
    static const uint8_t shifts[ELEMENT_TYPE_COUNT] = {0, 0, 0, 1, 1, 2, 2, 1, 2, 3, 3, 3};
    return shifts[type];
}
static inline size_t element_size(ElementType type) { return (size_t)1 << element_shift(type); }
static inline bool element_is_bigint(ElementType type) { return type >= ELEMENT_BIGINT64; }
static inline bool element_is_float(ElementType type) { return type >= ELEMENT_FLOAT16 && type <= ELEMENT_FLOAT64; }
static inline IntrinsicId element_constructor_id(ElementType type) { return INTRINSIC_INT8_ARRAY + 2 * type; }
static inline IntrinsicId element_prototype_id(ElementType type) { return element_constructor_id(type) + 1; }
/* "Int8Array" and so on. */
const char *element_array_name(ElementType type);

/* An element's bits lie in the low end of a word. `place` need not be aligned. */
static ALWAYS_INLINE uint64_t element_read(unsigned shift, const uint8_t *place) {
    uint64_t bits = 0;
    switch (shift) {
    case 0: return *place;
    case 1: memcpy(&bits, place, 2); return bits;
    case 2: memcpy(&bits, place, 4); return bits;
    default: memcpy(&bits, place, 8); return bits;
    }
}
static ALWAYS_INLINE void element_write(unsigned shift, uint8_t *place, uint64_t bits) {
    switch (shift) {
    case 0: *place = (uint8_t)bits; break;
    case 1: memcpy(place, &bits, 2); break;
    case 2: memcpy(place, &bits, 4); break;
    default: memcpy(place, &bits, 8); break;
    }
}
/* These two are not for BigInt types. */
double element_to_number(ElementType type, uint64_t bits);
uint64_t element_from_number(ElementType type, double number);
/* Cannot fail. */
Value element_to_value(Context *cx, ElementType type, uint64_t bits);
/* May run script. The bits above the element's are unspecified. */
MUST_USE bool element_from_value(Context *cx, ElementType type, Value v, uint64_t *bits);

/* ---- Views. A DataView's type is ELEMENT_UINT8. ---- */

#define TRACKS_LENGTH SIZE_MAX

static inline bool value_is_view(Value v) {
    return value_is_kind(v, KIND_TYPED_ARRAY) || value_is_kind(v, KIND_DATA_VIEW);
}
static inline BufferView *value_as_view(Value v) { return (BufferView *)value_as_object(v); }
/* True too if its buffer is detached. */
static inline bool view_is_out_of_bounds(const BufferView *view) {
    return array_buffer_is_detached(view->buffer) || view->byte_end > array_buffer_length(view->buffer);
}
/* In elements; 0 if it is out of bounds. */
static inline size_t view_length(const BufferView *view) {
    size_t available = array_buffer_length(view->buffer);
    if (view->byte_end > available) return 0;
    return view->tracks_length ? (available - view->byte_offset) >> element_shift(view->type) : view->fixed_length;
}
static inline size_t view_byte_length(const BufferView *view) { return view_length(view) << element_shift(view->type); }
/* Of a view that is in bounds. The pointer does not keep the buffer alive, and is stale once script has run. */
static inline uint8_t *view_data(const BufferView *view) { return view->buffer->data + view->byte_offset; }

/* `length` is in elements, or TRACKS_LENGTH. The caller has checked range and alignment. Cannot fail. */
BufferView *view_new(Context *cx, CellKind kind, ElementType type, Object *prototype, ArrayBuffer *buffer,
                     size_t byte_offset, size_t length);
/* With a new, zeroed buffer. */
BufferView *typed_array_new(Context *cx, ElementType type, Object *prototype, uint64_t length);
/* A TypeError if it is detached or out of bounds. */
MUST_USE bool typed_array_checked_length(Context *cx, BufferView *view, size_t *length);
/* Undefined if there is no such element. Cannot fail. */
Value typed_array_get(Context *cx, const BufferView *view, size_t index);
/* Converts the value, and then stores it if there is such an element. */
MUST_USE bool typed_array_set(Context *cx, const BufferView *view, size_t index, Value value);
