/* gmp_scratch.c: https://gmplib.org/manual/Custom-Allocation
 *
 * GMP's allocator belongs to the process, and the host may use GMP too. So ours serves only a thread that is between
 * gmp_scratch_begin() and gmp_scratch_end(), and passes every other request to the allocator that was there before.
 *
 * The bounds are twice the most that GMP 6.2 was seen to take, over random sizes up to BIGINT_MAX_BITS. It frees its
 * blocks newest first. */
#include "vm/value/gmp_scratch.h"

#include "base/memory.h"
#include "sched/sched.h"
#include "vm/exec/error.h"

#include <gmp.h>
#include <pthread.h>

enum { HEAP_BASE = 4 * KIB, STACK_PER_LIMB = 24 * 8, STACK_MOST = 288 * KIB };

static _Thread_local GmpScratch *current;
static void *(*others_allocate)(size_t size);
static void *(*others_resize)(void *block, size_t old_size, size_t size);
static void (*others_free)(void *block, size_t size);

static void *allocate(size_t size) {
    GmpScratch *scratch = current;
    size_t rounded = align_up(size, 16);
    if (!scratch || rounded > (size_t)(scratch->end - scratch->top)) return others_allocate(size);
    scratch->top += rounded;
    return scratch->top - rounded;
}

static void release(void *block, size_t size) {
    GmpScratch *scratch = current;
    bool is_ours = scratch && (uintptr_t)block - (uintptr_t)scratch->start < (size_t)(scratch->end - scratch->start);
    if (!is_ours)
        others_free(block, size);
    else if ((char *)block + align_up(size, 16) == scratch->top)
        scratch->top = block;
}

/* The functions that we call never resize a block. */
static void install_allocator(void) {
    mp_get_memory_functions(&others_allocate, &others_resize, &others_free);
    mp_set_memory_functions(allocate, others_resize, release);
}

/* GMP may outlast a library that the host unloads. */
__attribute__((destructor)) static void remove_allocator(void) {
    void *(*installed)(size_t size);
    mp_get_memory_functions(&installed, NULL, NULL);
    if (installed == allocate) mp_set_memory_functions(others_allocate, others_resize, others_free);
}

/* Not inlined, so that the thread-local's address is never kept across a switch. */
static NOINLINE void make_current(GmpScratch *scratch) { current = scratch; }

bool gmp_scratch_begin(Context *cx, GmpScratch *scratch, GmpWork work, size_t limbs) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install_allocator);
    uintptr_t stack_end = cx->safepoint.stack_limit - TASK_STACK_MARGIN / 2;
    if ((uintptr_t)__builtin_frame_address(0) < stack_end + MIN(limbs * STACK_PER_LIMB, (size_t)STACK_MOST))
        return FAIL(false, throw_stack_overflow(cx));
    size_t size = limbs * sizeof(mp_limb_t) * (work == GMP_CHANGE_OF_RADIX ? 14 : 7) + HEAP_BASE;
    scratch->start = size <= sizeof scratch->own ? scratch->own : mem_resize_charged(&cx->safepoint, NULL, size, size);
    if (!scratch->start) return FAIL(false, throw_out_of_memory(cx));
    scratch->top = scratch->start;
    scratch->end = scratch->start + size;
    make_current(scratch);
    return true;
}

void gmp_scratch_end(Context *cx, GmpScratch *scratch) {
    make_current(NULL);
    if (scratch->start == scratch->own) return;
    safepoint_refund(&cx->safepoint, (size_t)(scratch->end - scratch->start));
    mem_free(scratch->start);
}
