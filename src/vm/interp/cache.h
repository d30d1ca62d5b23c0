/* cache.h: inline caches, and the property accesses that miss them.
 *
 * An instruction's own cache remembers the last shape that it saw. Behind all of them is one table per worker, by shape
 * and key, which a worker gets only once it has missed often. An entry that looked through a prototype holds only in
 * its epoch: editing such a prototype's shape starts the next. */
#pragma once

#include "vm/exec/script.h"
#include "vm/object/object.h"

/* The low bits of PropertyCache.shape. */
typedef enum {
    CACHE_OWN,       /* get: the receiver's slot */
    CACHE_INHERITED, /* get: the holder's slot; also a property that is absent */
    CACHE_GETTER,
    CACHE_STORE = 4, /* set: the receiver's slot */
    CACHE_ADD,       /* set: a new slot, with `next_shape` */
    CACHE_SETTER,
} CacheKind;

/* A CacheKind if the entry is for this shape, and otherwise something greater. */
static inline uintptr_t cache_match(const PropertyCache *cache, const Shape *shape) {
    return cache->shape ^ (uintptr_t)shape;
}

#define SHARED_CACHE_MULTIPLIER 0x9E3779B97F4A7C15u
enum { SHARED_CACHE_KEY_SHIFT = 5, SHARED_CACHE_HASH_SHIFT = 40 };

/* `access` is CACHE_OWN or CACHE_STORE. */
static inline PropertyCache *shared_cache_entry(const Context *cx, const Shape *shape, PropertyKey key,
                                                CacheKind access) {
    uint64_t mixed = ((uintptr_t)shape + (key.bits << SHARED_CACHE_KEY_SHIFT)) * SHARED_CACHE_MULTIPLIER;
    uint32_t hash = (uint32_t)(mixed >> SHARED_CACHE_HASH_SHIFT);
    return &cx->shared_cache[(hash + access) & cx->shared_cache_mask];
}

void shared_cache_init(Context *cx);
void shared_cache_flush(Context *cx);
/* Gives up the table, until the worker needs one again. */
void shared_cache_release(Context *cx);

/* Each fills cache `index` of the frame's script, and returns a hole for the instruction to try again; or, if the
 * access cannot be cached, carries it out. */
Value cache_miss_get(Context *cx, Frame *frame, uint32_t index, Value base);
Value cache_miss_set(Context *cx, Frame *frame, uint32_t index, Value base, Value value);
Value cache_miss_object_literal(Context *cx, Frame *frame, uint32_t index);

/* Each carries the access out, and fills the cache if it can. */
Value cache_miss_define(Context *cx, Frame *frame, uint32_t index, Object *target, Value value);
Value cache_miss_get_global(Context *cx, Frame *frame, uint32_t index, bool may_be_absent);
Value cache_miss_set_global(Context *cx, Frame *frame, uint32_t index, Value value);
Value cache_miss_instance_of(Context *cx, PropertyCache *cache, Value v, Value target);
/* For an object's own slot. */
void cache_remember_slot(Context *cx, PropertyCache *cache, Object *o, PropertyKey key, uint32_t slot);
void cache_remember_addition(Context *cx, PropertyCache *cache, Shape *before, Object *o, PropertyKey key);

typedef struct Lookup {
    bool is_cacheable;
    Object *holder; /* NULL if the property is absent */
    uint32_t slot;
    Attributes attributes;
} Lookup;

/* Finds a property as a cache would, and watches the prototypes on the way. */
Lookup cache_look_up(Context *cx, Object *o, PropertyKey key);
/* The slot of an initialised global that is plain data with these attributes, or NULL. Its holder is then watched. */
Value *global_slot(Context *cx, const Script *script, PropertyKey key, Attributes required);
/* If `instanceof constructor` only reads its own `prototype`, the slot of that; otherwise SLOT_NOT_FOUND. */
int32_t usual_instance_of_slot(Context *cx, Object *constructor);
/* Where an absent property's value is read from. */
extern const Value cache_undefined_slot;

/* These go through the worker's table. Each gives a hole, having done nothing, if script might have to run; and the
 * second also if a unique shape would have to change. */
Value cache_peek(Context *cx, Object *o, PropertyKey key);
Value cache_put(Context *cx, Object *o, PropertyKey key, Value value, uint32_t shape_limit);
/* An object that gains more properties than this through computed keys is being used as a dictionary. */
enum { KEYED_SHAPE_LIMIT = 20 };

Value keyed_get(Context *cx, Value base, Value key);
Value keyed_set(Context *cx, Value base, Value key, Value value, bool is_strict);
/* PutValue, with `base` as the receiver. */
Value value_set(Context *cx, Value base, PropertyKey key, Value value, bool is_strict);
