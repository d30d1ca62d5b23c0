#include "cli/icu_memory.h"

#include "base/memory.h"

#include <unicode/uclean.h>

static void *allocate(UNUSED const void *context, size_t size) { return mem_resize_for_library(NULL, size); }
static void *resize(UNUSED const void *context, void *block, size_t size) {
    return mem_resize_for_library(block, size);
}
static void release(UNUSED const void *context, void *block) { mem_free(block); }

void icu_memory_install(void) { u_setMemoryFunctions(NULL, allocate, resize, release, &(UErrorCode){U_ZERO_ERROR}); }
