#include "base/memory.h"

#include "base/fault.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

void *mem_alloc(size_t size) { return fault_strikes(FAULT_MALLOC) ? NULL : malloc(size ? size : 1); }

void *mem_alloc_zeroed(size_t size) { return fault_strikes(FAULT_MALLOC) ? NULL : calloc(1, size ? size : 1); }

void *mem_resize(void *block, size_t size) {
    return fault_strikes(FAULT_MALLOC) ? NULL : realloc(block, size ? size : 1);
}

void *mem_resize_charged(Safepoint *payer, void *block, size_t size, size_t growth) {
    if (!safepoint_charge(payer, growth)) return NULL;
    void *resized = mem_resize(block, size);
    if (!resized) safepoint_refund(payer, growth);
    return resized;
}

char *mem_copy_string(const char *text) { return fault_strikes(FAULT_MALLOC) ? NULL : strdup(text); }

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
    if (head != 0) munmap(mapped, head);
    munmap(mapped + head + size, slack - head);
    return mapped + head;
}

bool vmem_commit(char *start, size_t size) {
    if (size == 0) return true; /* which qemu-user would refuse */
    return !fault_strikes(FAULT_MPROTECT) && mprotect(start, size, PROT_READ | PROT_WRITE) == 0;
}

void vmem_discard(char *start, size_t size) { madvise(start, size, MADV_DONTNEED); }

void vmem_release(char *start, size_t size) { munmap(start, size); }
