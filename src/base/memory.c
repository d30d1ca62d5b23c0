#include "base/memory.h"

#include "base/fault.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifndef MADV_DONTNEED_LOCKED
#define MADV_DONTNEED_LOCKED 24
#endif

static _Atomic(MemoryRelief *) relief;

void mem_set_relief(MemoryRelief *given) { relief = given; }

static COLD bool is_relieved(size_t size) {
    MemoryRelief *relieve = relief;
    return relieve && relieve(size);
}

void *mem_alloc(size_t size) {
    if (fault_strikes(FAULT_MALLOC)) return NULL;
    void *block = malloc(size ? size : 1);
    return LIKELY(block) || !is_relieved(size) ? block : malloc(size ? size : 1);
}

void *mem_alloc_zeroed(size_t size) {
    if (fault_strikes(FAULT_MALLOC)) return NULL;
    void *block = calloc(1, size ? size : 1);
    return LIKELY(block) || !is_relieved(size) ? block : calloc(1, size ? size : 1);
}

void *mem_resize_for_library(void *block, size_t size) {
    void *resized = realloc(block, size ? size : 1);
    if (resized) return resized;
    return is_relieved(size) ? realloc(block, size ? size : 1) : NULL;
}

void *mem_resize(void *block, size_t size) {
    return fault_strikes(FAULT_MALLOC) ? NULL : mem_resize_for_library(block, size);
}

void *mem_resize_charged(Safepoint *payer, void *block, size_t size, size_t growth) {
    if (!safepoint_charge(payer, growth)) return NULL;
    void *resized = mem_resize(block, size);
    if (!resized) safepoint_refund(payer, growth);
    return resized;
}

char *mem_copy_string(const char *text) {
    size_t size = strlen(text) + 1;
    char *copy = mem_alloc(size);
    return copy ? memcpy(copy, text, size) : NULL;
}

void mem_free(void *block) { free(block); }

void mem_trim(void) { malloc_trim(0); }

size_t vmem_page_size(void) { return (size_t)getpagesize(); }

char *vmem_reserve(size_t size, size_t alignment) {
    if (fault_strikes(FAULT_MMAP)) return NULL;
    size_t slack = alignment > vmem_page_size() ? alignment : 0;
    char *mapped = mmap(NULL, size + slack, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapped == MAP_FAILED) return NULL;
    if (slack == 0) return mapped;
    size_t head = align_up((uintptr_t)mapped, alignment) - (uintptr_t)mapped;
    if (head != 0) vmem_release(mapped, head);
    vmem_release(mapped + head + size, slack - head);
    return mapped + head;
}

bool vmem_commit(char *start, size_t size) {
    if (size == 0) return true; /* which qemu-user would refuse */
    return !fault_strikes(FAULT_MPROTECT) && mprotect(start, size, PROT_READ | PROT_WRITE) == 0;
}

bool vmem_discard(char *start, size_t size) {
    return madvise(start, size, MADV_DONTNEED) == 0 || madvise(start, size, MADV_DONTNEED_LOCKED) == 0;
}

void vmem_zero(char *start, size_t size) {
    if (!vmem_discard(start, size)) memset(start, 0, size);
}

bool vmem_decommit(char *start, size_t size) { return mprotect(start, size, PROT_NONE) == 0; }

/* Unmapping fails only if it would split a mapping at vm.max_map_count. Then only the address space is lost. */
void vmem_prefault(void *start, size_t size) {
    enum { POPULATE_WRITE = 23 }; /* Linux 5.14, which older headers lack */
    size_t lead = (uintptr_t)start % vmem_page_size();
    (void)madvise((char *)start - lead, lead + size, POPULATE_WRITE);
}

bool vmem_seal(char *start, size_t size) { return mprotect(start, size, PROT_READ) == 0; }

void vmem_release(char *start, size_t size) {
    if (munmap(start, size) != 0) vmem_discard(start, size);
}
