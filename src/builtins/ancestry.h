/* ancestry.h: the objects that a recursive walk is inside of, for finding cycles in constant time at any depth.
 *
 * Each level keeps its Ancestor on the machine stack, which keeps the objects and the buckets alive. Levels are left in
 * the reverse of the order in which they were entered, whether they succeed or not. */
#pragma once

#include "vm/object/object.h"

typedef struct Ancestor {
    Object *object;
    struct Ancestor *outer;
    struct Ancestor *next_in_bucket;
} Ancestor;

/* Start with {0}. */
typedef struct Ancestry {
    Ancestor *innermost;
    Ancestor **buckets; /* NULL while it is so shallow that searching in order is quicker */
    uint32_t depth, bucket_count;
} Ancestry;

static inline Ancestor **ancestry_bucket(const Ancestry *ancestry, const Object *o) {
    return &ancestry->buckets[key_hash((PropertyKey){(uintptr_t)o}) & (ancestry->bucket_count - 1)];
}

/* The level that is inside `o`, or NULL. */
static inline Ancestor *ancestry_find(const Ancestry *ancestry, const Object *o) {
    bool is_hashed = UNLIKELY(ancestry->buckets != NULL);
    Ancestor *level = is_hashed ? *ancestry_bucket(ancestry, o) : ancestry->innermost;
    while (level && level->object != o) level = is_hashed ? level->next_in_bucket : level->outer;
    return level;
}

MUST_USE bool ancestry_grow(Context *cx, Ancestry *ancestry);

/* `o` is not in it. If this fails, the level has not been entered. */
MUST_USE static inline bool ancestry_enter(Context *cx, Ancestry *ancestry, Ancestor *level, Object *o) {
    enum { SHALLOW = 16 };
    if (UNLIKELY(ancestry->depth >= MAX(ancestry->bucket_count, SHALLOW))) CHECK_OR(false, ancestry_grow(cx, ancestry));
    *level = (Ancestor){.object = o, .outer = ancestry->innermost};
    if (UNLIKELY(ancestry->buckets != NULL)) {
        level->next_in_bucket = *ancestry_bucket(ancestry, o);
        *ancestry_bucket(ancestry, o) = level;
    }
    ancestry->innermost = level;
    ancestry->depth++;
    return true;
}

void ancestry_unlink(Ancestry *ancestry, const Ancestor *level);

static inline void ancestry_leave(Ancestry *ancestry) {
    const Ancestor *level = ancestry->innermost;
    if (UNLIKELY(ancestry->buckets != NULL)) ancestry_unlink(ancestry, level);
    ancestry->innermost = level->outer;
    ancestry->depth--;
}
