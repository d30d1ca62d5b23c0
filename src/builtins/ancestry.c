/* ancestry.c: the hash table that an Ancestry has once it is deep. */
#include "builtins/ancestry.h"

bool ancestry_grow(Context *cx, Ancestry *ancestry) {
    uint32_t count = ancestry->depth * 4;
    ASSERT((count & (count - 1)) == 0);
    Ancestor **buckets;
    TRY_OR(false, buckets, (Ancestor **)bytes_new(cx, count * sizeof(Ancestor *)));
    ancestry->buckets = buckets;
    ancestry->bucket_count = count;
    for (Ancestor *level = ancestry->innermost; level; level = level->outer) {
        Ancestor **bucket = ancestry_bucket(ancestry, level->object);
        level->next_in_bucket = *bucket;
        *bucket = level;
    }
    return true;
}

void ancestry_unlink(Ancestry *ancestry, const Ancestor *level) {
    Ancestor **link = ancestry_bucket(ancestry, level->object);
    while (*link != level) link = &(*link)->next_in_bucket;
    *link = level->next_in_bucket;
}
