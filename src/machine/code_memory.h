/* code_memory.h: where machine code lives. Any thread may call any of this.
 *
 * The process has one region, reserved on first use: a memfd that is mapped to read and execute, and filled with
 * pwrite(). So no mapping of code is ever writable. A piece is written once, and is never patched. After fork(),
 * neither process can change the code that the other runs. */
#pragma once

#include "base/common.h"

#include <stdatomic.h>

enum { CODE_ALIGNMENT = 64 }; /* of every piece */

/* What one owner, such as a runtime, may hold. It must outlive its pieces. */
typedef struct CodeBudget {
    size_t limit;
    atomic_size_t used;
} CodeBudget;

/* A zeroed one is no code. */
typedef struct CodePiece {
    const uint8_t *start;
    uint32_t size;
    uint32_t epoch;     /* fork_epoch() when it was made */
    CodeBudget *budget; /* may be NULL */
} CodePiece;

/* Reserves the region if need be. False means that the system refuses executable memory. */
MUST_USE bool code_memory_is_available(void);
/* Whether `target` is less than `reach` bytes from every address in the region, which must be available. */
bool code_memory_is_near(const void *target, size_t reach);

/* Finds room for `size` bytes. Fails if the budget or the region is full, or the system refuses. */
MUST_USE bool code_memory_allocate(CodePiece *piece, size_t size, CodeBudget *budget);
/* Fills a new piece with `piece->size` bytes. After that any thread may run it, once it has got the address through a
 * release and an acquire. `name` is for the perf map, and may be NULL. On failure the piece is freed. */
MUST_USE bool code_memory_write(CodePiece *piece, const void *bytes, const char *name);
/* No thread may be in the piece, or return to it. Leaves it zeroed, and accepts a zeroed one. */
void code_memory_free(CodePiece *piece);

/* In the whole process. */
size_t code_memory_bytes_in_use(void);
/* From now on, each named piece gets a line in /tmp/perf-PID.map, where `perf report` looks for it. */
void code_memory_enable_perf_map(void);
bool code_memory_has_perf_map(void);
