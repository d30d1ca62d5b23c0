/* stack.c: carves stack slots from chunks of address space.
 *
 * Invariants:
 *  - A chunk is PROT_NONE but for the slots that have been used, and holds slots of one size.
 *  - A shallow task needs one page table for its guard markers and its page. A slot of up to 1 + 1 MiB is aligned, and
 *    lies under one. A default slot is twice that, so it is staggered: its origin and its high guard share a page table
 *    with the next slot's low guard, and only a deep task touches the one in between.
 *  - A free slot is warm (it has its pages), cold (it is only accessible) or retired (it is PROT_NONE again, and counts
 *    against no limit). Slots are retired only to make room under a limit.
 *  - Every slot in use has both guards. A cold slot has no guard markers: they would keep its page table alive. */
#include "sched/stack.h"

#include "base/machine.h"
#include "base/memory.h"
#include "base/thread.h"
#include "sched/fiber.h"

#include <errno.h>
#include <sys/mman.h>

#ifndef MADV_GUARD_INSTALL
#define MADV_GUARD_INSTALL 102
#define MADV_GUARD_REMOVE 103
#endif

enum {
    SIZE_CLASSES = 11,
    MAX_WARM = 64,         /* beyond this, the older half goes cold */
    FEW_SLOTS = 256,       /* so few that vm.max_map_count does not matter */
    SPARED_MAPPINGS = 4096 /* left to the heaps, malloc and the host */
};
_Static_assert(STACK_MIN_SIZE << (SIZE_CLASSES - 1) == STACK_MAX_SIZE, "one class for each power of two");
#define LOW_GUARD_SIZE (32 * KIB) /* wider than a frame that does not probe its pages is likely to be */

#define PAGE_TABLE_SPAN (2 * MIB)
#define SHALLOW_DEPTH (64 * KIB) /* of the machine stack */

typedef struct StackChunk {
    struct StackChunk *next;
    char *start;
    size_t used, retired, capacity;
    Stack slots[];
} StackChunk;

typedef struct SizeClass {
    StackChunk *chunks; /* only the first has unused slots */
    Link cold, retired;
} SizeClass;

struct StackPool {
    StackPoolOptions options;
    atomic_bool guard_markers; /* for slots that get their guards from now on */
    Mutex lock;
    Link warm; /* of all sizes, the latest first */
    size_t slot_count, max_map_count;
    StackUsage usage;
    SizeClass classes[SIZE_CLASSES];
};

static Stack *stack_from_link(Link *link) { return link ? CONTAINER_OF(link, Stack, link) : NULL; }
static SizeClass *class_of(StackPool *pool, size_t size) {
    return &pool->classes[__builtin_ctzll(size / STACK_MIN_SIZE)];
}

static size_t low_guard_size(void) { return MAX(LOW_GUARD_SIZE, vmem_page_size()); }
static bool is_staggered(size_t size) { return size == PAGE_TABLE_SPAN; }

size_t stack_round_size(size_t size) {
    if (size == 0) return STACK_DEFAULT_SIZE;
    size_t rounded = STACK_MIN_SIZE;
    while (rounded < MIN(size, STACK_MAX_SIZE)) rounded *= 2;
    return rounded;
}

StackPool *stack_pool_new(const StackPoolOptions *options) {
    StackPool *pool = MEM_NEW(StackPool);
    if (!pool) return NULL;
    pool->options = *options;
    /* Advice for an empty range succeeds exactly if the kernel knows the advice. qemu-user accepts any advice and
     * ignores it, which would leave the stacks unguarded. */
    pool->guard_markers =
        !options->mprotect_guards && madvise(NULL, 0, MADV_GUARD_INSTALL) == 0 && madvise(NULL, 0, -1) != 0;
    list_init(&pool->warm);
    for (size_t i = 0; i < SIZE_CLASSES; i++) {
        list_init(&pool->classes[i].cold);
        list_init(&pool->classes[i].retired);
    }
    return pool;
}

void stack_pool_free(StackPool *pool) {
    ASSERT(pool->usage.slots_in_use == 0);
    LIST_FOR_EACH (link, &pool->warm) fiber_forget_stack(stack_from_link(link));
    for (size_t i = 0; i < SIZE_CLASSES; i++) {
        for (StackChunk *chunk = pool->classes[i].chunks, *next; chunk; chunk = next) {
            next = chunk->next;
            vmem_release(chunk->start, STACK_CHUNK_SIZE);
            mem_free(chunk);
        }
    }
    mem_free(pool);
}

static size_t read_max_map_count(void) {
    enum { KERNEL_DEFAULT = 65530 }; /* for when /proc is not mounted */
    uint64_t count[2];
    machine_read_numbers("/proc/sys/vm/max_map_count", count);
    return count[0] ? count[0] : KERNEL_DEFAULT;
}

/* Stops short of the OS's limits: running into one would make other workers' allocations fail. */
static StackFailure check_limits(StackPool *pool, size_t size, StackShare share) {
    if (pool->slot_count == 0) return STACK_FAILURE_NONE;
    if (pool->slot_count == pool->options.max_slots) return STACK_FAILURE_MAX_SLOTS;
    if (pool->usage.committed + 2 * size > machine_data_limit() / 8 * (share == STACK_SHARE_MOST ? 6 : 1)) {
        return STACK_FAILURE_DATA_LIMIT;
    }
    if (pool->guard_markers || pool->slot_count < FEW_SLOTS) return STACK_FAILURE_NONE;
    if (pool->max_map_count == 0) pool->max_map_count = read_max_map_count();
    size_t spared = share == STACK_SHARE_MOST ? SPARED_MAPPINGS : SPARED_MAPPINGS + FEW_SLOTS;
    return 2 * pool->slot_count + spared > pool->max_map_count ? STACK_FAILURE_MAPPINGS : STACK_FAILURE_NONE;
}

static StackFailure add_chunk(StackPool *pool, size_t size) {
    size_t capacity = STACK_CHUNK_SIZE / (2 * size) - is_staggered(size);
    StackChunk *chunk = mem_alloc(sizeof *chunk + capacity * sizeof(Stack));
    if (!chunk) return STACK_FAILURE_MEMORY;
    char *start = vmem_reserve(STACK_CHUNK_SIZE, 2 * size);
    if (!start) {
        mem_free(chunk);
        return STACK_FAILURE_ADDRESS_SPACE;
    }
    madvise(start, STACK_CHUNK_SIZE, MADV_NOHUGEPAGE); /* a kernel that refuses has no huge pages */
    *chunk = (StackChunk){.next = class_of(pool, size)->chunks, .start = start, .capacity = capacity};
    class_of(pool, size)->chunks = chunk;
    pool->usage.reserved += STACK_CHUNK_SIZE;
    return STACK_FAILURE_NONE;
}

/* Puts a slot that has never been used on the retired list. */
static StackFailure carve_slot(StackPool *pool, size_t size) {
    SizeClass *class = class_of(pool, size);
    bool is_full = !class->chunks || class->chunks->used == class->chunks->capacity;
    StackFailure failure = is_full ? add_chunk(pool, size) : STACK_FAILURE_NONE;
    if (failure) return failure;
    StackChunk *chunk = class->chunks;
    char *start = chunk->start + chunk->used * 2 * size;
    size_t page = vmem_page_size(), middle = size;
    if (is_staggered(size)) {
        start += PAGE_TABLE_SPAN - low_guard_size();
        middle += low_guard_size() + SHALLOW_DEPTH;
    }
    Stack *stack = &chunk->slots[chunk->used++];
    /* The origin is inside a page, so that a shallow task touches only that one. */
    *stack = (Stack){.start = start,
                     .low = start + low_guard_size(),
                     .origin = start + middle + page / 4 * 3,
                     .high = start + 2 * size - page,
                     .size = size,
                     .chunk = chunk};
    chunk->retired++;
    list_push_front(&class->retired, &stack->link);
    return STACK_FAILURE_NONE;
}

/* Makes one more slot accessible, and puts it on the cold list. */
static StackFailure add_slot(StackPool *pool, size_t size, StackShare share) {
    SizeClass *class = class_of(pool, size);
    StackFailure failure = check_limits(pool, size, share);
    if (!failure && list_is_empty(&class->retired)) failure = carve_slot(pool, size);
    if (failure) return failure;

    Stack *stack = stack_from_link(class->retired.next);
    stack->guards = pool->guard_markers ? GUARDS_NONE : GUARDS_PROTECTED;
    if (!(stack->guards == GUARDS_NONE ? vmem_commit(stack->start, 2 * size)
                                       : vmem_commit(stack->low, (size_t)(stack->high - stack->low)))) {
        return machine_data_limit() != SIZE_MAX ? STACK_FAILURE_DATA_LIMIT : STACK_FAILURE_MEMORY;
    }
    stack->chunk->retired--;
    pool->slot_count++;
    pool->usage.committed += 2 * size;
    list_remove(&stack->link);
    list_push_front(&class->cold, &stack->link);
    return STACK_FAILURE_NONE;
}

static void make_cold(Stack *stack) {
    fiber_forget_stack(stack);
    if (stack->guards == GUARDS_MARKERS && madvise(stack->start, 2 * stack->size, MADV_GUARD_REMOVE) == 0)
        stack->guards = GUARDS_NONE;
    vmem_discard(stack->start, 2 * stack->size); /* if it fails, the next task finds old words, as in a warm slot */
}

/* The kernel frees a page table only when all that it covers is discarded at once. So whichever of two staggered
 * neighbours goes cold last does that for the one that they share. The pool is locked, so neither can be taken. */
static void note_cold(Stack *stack) {
    stack->may_have_pages = false;
    if (!is_staggered(stack->size)) return;
    const Stack *first = stack->chunk->slots, *last = first + stack->chunk->used - 1;
    if (stack == first || !stack[-1].may_have_pages) vmem_discard(stack->low - PAGE_TABLE_SPAN, PAGE_TABLE_SPAN);
    if (stack == last || !stack[1].may_have_pages) vmem_discard(stack->low + PAGE_TABLE_SPAN, PAGE_TABLE_SPAN);
}

static void remove_chunk(StackPool *pool, SizeClass *class, StackChunk *chunk) {
    for (size_t i = 0; i < chunk->used; i++) list_remove(&chunk->slots[i].link);
    StackChunk **link = &class->chunks;
    while (*link != chunk) link = &(*link)->next;
    *link = chunk->next;
    pool->usage.reserved -= STACK_CHUNK_SIZE;
    vmem_release(chunk->start, STACK_CHUNK_SIZE);
    mem_free(chunk);
}

/* Retires the largest cold slot, or else the oldest warm one. Returns false if none is free. */
static bool retire_slot(StackPool *pool) {
    Link *link = NULL;
    for (size_t i = SIZE_CLASSES; i-- > 0 && !link;) link = list_pop_front(&pool->classes[i].cold);
    if (!link) {
        if (list_is_empty(&pool->warm)) return false;
        list_remove(link = pool->warm.prev);
        pool->usage.warm_slots--;
        make_cold(stack_from_link(link));
        note_cold(stack_from_link(link));
    }
    Stack *stack = stack_from_link(link);
    SizeClass *class = class_of(pool, stack->size);
    bool is_retired = vmem_decommit(stack->start, 2 * stack->size);
    list_push_front(is_retired ? &class->retired : &class->cold, link);
    if (!is_retired) return false;
    pool->slot_count--;
    pool->usage.committed -= 2 * stack->size;
    if (++stack->chunk->retired == stack->chunk->used) remove_chunk(pool, class, stack->chunk);
    return true;
}

bool stack_pool_retire(StackPool *pool) {
    bool has_retired = false;
    mutex_lock(&pool->lock);
    while (retire_slot(pool)) has_retired = true;
    mutex_unlock(&pool->lock);
    return has_retired;
}

static Stack *take_warm(StackPool *pool, size_t size) {
    LIST_FOR_EACH (link, &pool->warm) {
        if (stack_from_link(link)->size != size) continue;
        list_remove(link);
        pool->usage.warm_slots--;
        return stack_from_link(link);
    }
    return NULL;
}

static void count_in_use(StackPool *pool, const Stack *stack, int change) {
    pool->usage.slots_in_use += (size_t)change;
    pool->usage.in_use += (size_t)change * 2 * stack->size;
}

/* The kernel refuses markers in memory that the host has locked, which it may do at any time. */
static bool install_guards(StackPool *pool, Stack *stack) {
    size_t low_size = (size_t)(stack->low - stack->start), high_size = vmem_page_size();
    if (pool->guard_markers) {
        if (madvise(stack->start, low_size, MADV_GUARD_INSTALL) == 0 &&
            madvise(stack->high, high_size, MADV_GUARD_INSTALL) == 0) {
            stack->guards = GUARDS_MARKERS;
            return true;
        }
        if (errno == ENOMEM) return false;
        pool->guard_markers = false;
    }
    if (!vmem_decommit(stack->start, low_size) || !vmem_decommit(stack->high, high_size)) return false;
    stack->guards = GUARDS_PROTECTED;
    return true;
}

Stack *stack_acquire(StackPool *pool, size_t size, StackShare share, StackFailure *failure) {
    size = stack_round_size(size);
    Link *cold = &class_of(pool, size)->cold;
    *failure = STACK_FAILURE_NONE;
    mutex_lock(&pool->lock);
    Stack *stack = take_warm(pool, size);
    if (!stack) {
        /* Any free slots are of other sizes, and must not use up a limit. */
        while (list_is_empty(cold) && (*failure = add_slot(pool, size, share)) && retire_slot(pool)) continue;
        stack = stack_from_link(list_pop_front(cold));
    }
    if (stack) {
        stack->may_have_pages = true;
        count_in_use(pool, stack, 1);
    }
    mutex_unlock(&pool->lock);
    if (!stack || stack->guards != GUARDS_NONE || install_guards(pool, stack)) return stack;

    mutex_lock(&pool->lock);
    count_in_use(pool, stack, -1);
    note_cold(stack);
    list_push_front(cold, &stack->link);
    mutex_unlock(&pool->lock);
    *failure = STACK_FAILURE_MEMORY;
    return NULL;
}

void stack_pool_trim(StackPool *pool, size_t keep) {
    Link batch;
    list_init(&batch);
    mutex_lock(&pool->lock);
    for (; pool->usage.warm_slots > keep; pool->usage.warm_slots--) {
        Link *oldest = pool->warm.prev;
        list_remove(oldest);
        list_push_back(&batch, oldest);
    }
    mutex_unlock(&pool->lock);

    LIST_FOR_EACH (link, &batch) make_cold(stack_from_link(link));

    mutex_lock(&pool->lock);
    for (Stack *stack; (stack = stack_from_link(list_pop_front(&batch)));) {
        note_cold(stack);
        list_push_front(&class_of(pool, stack->size)->cold, &stack->link);
    }
    mutex_unlock(&pool->lock);
}

size_t stack_release(StackPool *pool, Stack *stack) {
    mutex_lock(&pool->lock);
    list_push_front(&pool->warm, &stack->link);
    count_in_use(pool, stack, -1);
    size_t warm = ++pool->usage.warm_slots;
    mutex_unlock(&pool->lock);
    if (warm <= MAX_WARM) return warm;
    stack_pool_trim(pool, MAX_WARM / 2);
    return MAX_WARM / 2;
}

StackUsage stack_pool_usage(StackPool *pool) {
    mutex_lock(&pool->lock);
    StackUsage usage = pool->usage;
    usage.guard_markers = pool->guard_markers;
    mutex_unlock(&pool->lock);
    return usage;
}

const char *stack_failure_text(StackFailure failure) {
    switch (failure) {
    case STACK_FAILURE_NONE: return "no failure";
    case STACK_FAILURE_ADDRESS_SPACE: return "no stack is free, and address space has run out (ulimit -v)";
    case STACK_FAILURE_DATA_LIMIT: return "no stack is free within the data segment limit (ulimit -d)";
    case STACK_FAILURE_MAPPINGS: return "no stack is free within the limit on mappings (vm.max_map_count)";
    case STACK_FAILURE_MEMORY: return "no stack is free, and the OS refuses more memory (vm.overcommit_memory)";
    case STACK_FAILURE_MAX_SLOTS: return "no stack is free within the runtime's limit on stacks";
    }
    UNREACHABLE();
}
