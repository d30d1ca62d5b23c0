/* collection.h: the ordered hash table that is a Map or a Set. Keys are compared by SameValueZero. No function here
 * runs script. */
#pragma once

#include "vm/object/iterator.h"

/* KIND_MAP or KIND_SET. */
typedef struct Collection {
    Object object;
    Tuple *entries;          /* NULL while it has no capacity */
    struct Buckets *buckets; /* the same */
    struct Serials *serials; /* of the entries that the last compaction kept; NULL if there is none */
    uint64_t serial_base;    /* plus its index, the serial number of any later entry */
    uint32_t count;          /* its size */
    uint32_t used, first;    /* the entries, with those that were removed; none before `first` is live */
} Collection;

/* A place in the order of insertion, which stays right whatever is done to the collection. Start with {0}. */
typedef struct CollectionCursor {
    uint64_t serial;      /* the next entry has at least this one */
    uint64_t serial_base; /* `index` holds for as long as the collection's is the same */
    uint32_t index;
} CollectionCursor;

static inline Collection *value_as_collection(Value v) { return (Collection *)value_as_object(v); }
static inline Value value_from_collection(const Collection *c) { return value_from_object(&c->object); }

/* A NULL `prototype` means the current realm's. Cannot fail. */
Collection *collection_new(Context *cx, CellKind kind, Object *prototype);
/* With the same entries, and the current realm's prototype. */
Collection *collection_copy(Context *cx, const Collection *source);
/* The value, which in a Set is the key; or a hole. */
Value collection_get(Context *cx, const Collection *c, Value key);
/* A Set ignores `value`. */
MUST_USE bool collection_put(Context *cx, Collection *c, Value key, Value value);
Maybe collection_remove(Context *cx, Collection *c, Value key);
void collection_clear(Collection *c);
/* Returns false at the end. In a Set, the value is the key. */
bool collection_next(const Collection *c, CollectionCursor *cursor, Value *key, Value *value);

/* Whether some key is hashed by its address; and hashing those again, after they have moved. */
bool collection_hashes_addresses(const Collection *c);
/* Fails as context_share_carrier() does. */
MUST_USE bool collection_rehash_moved(Context *cx, Collection *c);

/* KIND_MAP_ITERATOR or KIND_SET_ITERATOR. */
typedef struct CollectionIterator {
    Object object;
    Collection *collection; /* NULL once it has ended */
    CollectionCursor cursor;
    IterationKind kind;
} CollectionIterator;
