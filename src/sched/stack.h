/* stack.h: the pool of stack slots. Any thread may call these.
 *
 *     | guard | <- machine stack | VM stack -> | guard |
 *     start   low            origin          high      start + 2 * size
 */
#pragma once

#include "base/list.h"

#define STACK_CHUNK_SIZE (512 * MIB)
#define STACK_DEFAULT_SIZE (2 * MIB)
#define STACK_MIN_SIZE (256 * KIB)
#define STACK_MAX_SIZE (256 * MIB)

typedef struct StackPool StackPool;

typedef struct StackPoolOptions {
    bool mprotect_guards; /* even if the kernel has MADV_GUARD_INSTALL */
    size_t max_slots;     /* 0 for as many as the OS allows */
} StackPoolOptions;

typedef enum { GUARDS_NONE, GUARDS_MARKERS, GUARDS_PROTECTED } StackGuards;

typedef struct Stack {
    char *start, *low, *origin, *high;
    size_t size; /* of each half, guards included */
    StackGuards guards;
    bool may_have_pages; /* it is in use or warm; under the pool's lock */
    struct StackChunk *chunk;
    Link link;
    void *sanitizer_fiber;
} Stack;

typedef enum {
    STACK_FAILURE_NONE,
    STACK_FAILURE_ADDRESS_SPACE,
    STACK_FAILURE_DATA_LIMIT,
    STACK_FAILURE_MAPPINGS,
    STACK_FAILURE_MEMORY,
    STACK_FAILURE_MAX_SLOTS,
} StackFailure;

/* How much of a limit that the heaps need too, such as `ulimit -d`, the pool may take. */
typedef enum { STACK_SHARE_MODEST, STACK_SHARE_MOST } StackShare;

typedef struct StackUsage {
    size_t reserved, committed, in_use; /* bytes of address space */
    size_t slots_in_use;
    size_t warm_slots; /* free, and still holding their pages */
    bool guard_markers;
} StackUsage;

StackPool *stack_pool_new(const StackPoolOptions *options);
void stack_pool_free(StackPool *pool);
/* The size of the slot that a request for `size` gets. */
size_t stack_round_size(size_t size);
/* Returns NULL and sets `*failure` if there is none to be had. */
Stack *stack_acquire(StackPool *pool, size_t size, StackShare share, StackFailure *failure);
/* Returns the number of warm slots. */
size_t stack_release(StackPool *pool, Stack *stack);
/* Gives back the pages of all but the `keep` most recently freed slots. */
void stack_pool_trim(StackPool *pool, size_t keep);
/* Gives back all that the free slots take from the limits of the OS. Returns whether there were any. */
bool stack_pool_retire(StackPool *pool);
StackUsage stack_pool_usage(StackPool *pool);
/* A phrase that names the limit. */
const char *stack_failure_text(StackFailure failure);
