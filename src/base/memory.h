/* memory.h: the C heap and virtual memory, behind fault injection. Every request can fail. */
#pragma once

#include "base/safepoint.h"

MUST_USE void *mem_alloc(size_t size);
MUST_USE void *mem_alloc_zeroed(size_t size);
/* On failure the old block is left as it was. */
MUST_USE void *mem_resize(void *block, size_t size);
/* The same without injected faults, for a library that does not survive them. */
MUST_USE void *mem_resize_for_library(void *block, size_t size);
MUST_USE char *mem_copy_string(const char *text);
/* As mem_resize(), and charges `payer` for the `growth` of the block. Whoever frees the block refunds that. */
MUST_USE void *mem_resize_charged(Safepoint *payer, void *block, size_t size, size_t growth);
void mem_free(void *block);
/* Gives the C heap's free pages back to the OS. Slow. */
void mem_trim(void);
#define MEM_NEW(Type) ((Type *)mem_alloc_zeroed(sizeof(Type)))

size_t vmem_page_size(void);
/* Reserves address space as PROT_NONE. `alignment` is a power of two, or 0 for a page. */
MUST_USE char *vmem_reserve(size_t size, size_t alignment);
/* Makes reserved pages readable and writable. */
MUST_USE bool vmem_commit(char *start, size_t size);
/* Gives pages back to the kernel, if it will take them: an old one keeps those that the host has locked. They stay
 * accessible. Returns whether it did, and so whether they read as zero. */
bool vmem_discard(char *start, size_t size);
/* The same, but they read as zero in any case. */
void vmem_zero(char *start, size_t size);
/* Makes pages reserved again, so that they no longer count against `ulimit -d`. Their contents stay unless discarded.
 */
MUST_USE bool vmem_decommit(char *start, size_t size);
/* For pages that are about to be written: one call costs less than a fault for each. Only a hint. */
void vmem_prefault(void *start, size_t size);
/* Makes accessible pages read-only. */
MUST_USE bool vmem_seal(char *start, size_t size);
void vmem_release(char *start, size_t size);

/* Called when the C library has refused `size` bytes, on any thread and under any lock. Returns whether to try again.
 */
typedef bool MemoryRelief(size_t size);
void mem_set_relief(MemoryRelief *relief);
