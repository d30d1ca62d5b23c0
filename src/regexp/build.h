/* build.h: the memory and the outcome of one compilation, shared by its stages.
 *
 * Failure is sticky: the first one is kept, later operations stay memory-safe but may do nothing, and loops test
 * build_continues(). So no stage has to pass errors up by hand. */
#pragma once

#include "base/arena.h"
#include "regexp/regexp.h"

#include <string.h>

#define BUILD_MAX_MEMORY (256 * MIB)

typedef struct RegExpBuild {
    Arena arena;
    Safepoint *sp;
    RegExpStatus status;
    const char *message;
} RegExpBuild;

static inline void build_fail(RegExpBuild *build, RegExpStatus status, const char *message) {
    if (build->status != REGEXP_OK) return;
    build->status = status;
    build->message = message;
}

/* Polls and checks the stack. */
static inline bool build_continues(RegExpBuild *build) {
    if (build->status != REGEXP_OK) return false;
    if (!safepoint_has_stack(build->sp))
        build_fail(build, REGEXP_TOO_COMPLEX, "Stack overflow");
    else if (!safepoint_poll(build->sp))
        build_fail(build, REGEXP_STOPPED, NULL);
    return build->status == REGEXP_OK;
}

static inline void *build_alloc(RegExpBuild *build, size_t size) {
    if (build->arena.total_size + size > BUILD_MAX_MEMORY) {
        build_fail(build, REGEXP_TOO_COMPLEX, "Regular expression too large");
        return NULL;
    }
    void *block = arena_alloc(&build->arena, size);
    if (!block) build_fail(build, REGEXP_NO_MEMORY, NULL);
    return block;
}

static inline bool build_grow(RegExpBuild *build, void **items, size_t *capacity, size_t count, size_t item_size) {
    size_t grown = MAX(count * 2, 4);
    void *block = build_alloc(build, grown * item_size);
    if (!block) return false;
    if (count) memcpy(block, *items, count * item_size);
    *items = block;
    *capacity = grown;
    return true;
}

/* Appends to a VEC whose items live in the arena. */
#define BUILD_PUSH(build, vec, ...)                                                                          \
    do {                                                                                                     \
        if ((vec)->count < (vec)->capacity ||                                                                \
            build_grow(build, (void **)&(vec)->items, &(vec)->capacity, (vec)->count, sizeof *(vec)->items)) \
            (vec)->items[(vec)->count++] = (__VA_ARGS__);                                                    \
    } while (0)
