/* format.h: what a Clone holds. It never leaves the process, so numbers are in the machine's form and the reader trusts
 * it.
 *
 * Objects are numbered in the order in which they are met, after the transferred ones; a view comes after its buffer.
 */
#pragma once

#include "clone/clone.h"
#include "vm/object/buffer.h"
#include "vm/worker/worker.h"

typedef enum {
    CLONE_IMMEDIATE,    /* the Value's 64 bits; in an array, a hole too */
    CLONE_LATIN1,       /* 32-bit length, units */
    CLONE_UTF16,        /* 32-bit length, padding to an even offset, units */
    CLONE_BIGINT,       /* sign, 32-bit count, limbs */
    CLONE_REFERENCE,    /* an object's 32-bit number */
    CLONE_OBJECT,       /* properties */
    CLONE_DENSE_ARRAY,  /* 32-bit length, that many values, properties */
    CLONE_SPARSE_ARRAY, /* 32-bit length, properties */
    CLONE_MAP,          /* keys and values, CLONE_END */
    CLONE_SET,          /* values, CLONE_END */
    CLONE_DATE,         /* a number */
    CLONE_REGEXP,       /* the source and the flags */
    CLONE_ERROR,        /* an index into clone_error_types, properties */
    CLONE_WRAPPED,      /* a primitive */
    CLONE_BUFFER,       /* 64-bit length and maximum, bytes */
    CLONE_SHARED,       /* an attachment's 32-bit index */
    CLONE_VIEW,         /* its buffer, kind, element type, 64-bit offset and length */
    CLONE_PLATFORM,     /* the module and the name of its class, and its state */
    CLONE_END,          /* ends properties, which are keys (strings, or indices as numbers) and values */
} CloneTag;

typedef struct CloneErrorType {
    const char *name;
    IntrinsicId prototype;
} CloneErrorType;

enum { CLONE_ERROR_TYPE_COUNT = 7, CLONE_INLINE_SIZE = 128 };
extern const CloneErrorType clone_error_types[CLONE_ERROR_TYPE_COUNT];

/* The array that clone_describe_class() keeps on a prototype. */
enum { PLATFORM_DESCRIBE, PLATFORM_MODULE, PLATFORM_NAME, PLATFORM_DEPART };

/* At most one is set. A transferred one is cleared when it is read. */
typedef struct Attachment {
    BufferStore *store;
    Transferable *object;
} Attachment;

struct Clone {
    atomic_uint references;
    uint32_t transfer_count;
    uint32_t listed_count; /* of those, the first; the rest only carry objects of lib/'s classes */
    Worker *payer;         /* retained */
    const CloneHost *host;
    size_t charge;
    VEC(Attachment) attachments; /* the transfers, and then the shared buffers */
    uint8_t *bytes;
    size_t size, capacity;
    uint8_t own_bytes[CLONE_INLINE_SIZE];
};
