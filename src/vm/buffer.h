/* buffer.h: ArrayBuffers, and the views of them. Their bytes are off-heap, reference-counted and charged to the heap.
 */
#pragma once

#include "vm/object.h"

typedef struct BufferStore BufferStore;

/* KIND_ARRAY_BUFFER or KIND_SHARED_ARRAY_BUFFER. */
typedef struct ArrayBuffer {
    Object object;
    uint8_t *data;
    size_t byte_length; /* 0 if detached; may lag behind a shared buffer that another worker has grown */
    BufferStore *store; /* NULL if detached */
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
    size_t byte_offset, byte_end;
    size_t fixed_length; /* in elements; 0 if it tracks the buffer's length */
    ElementType type;
    bool tracks_length;
} BufferView;

/* The destructor of an ArrayBuffer. */
void array_buffer_finalize(Heap *heap, ArrayBuffer *buffer);
