/* weak.h: WeakMap, WeakSet, WeakRef and FinalizationRegistry objects, for scripts, hosts and the collector. */
#pragma once

#include "vm/exec/promise.h"
#include "vm/object/object.h"

/* CanBeHeldWeakly. */
static inline bool value_can_be_weak(Value v) {
    return value_is_object(v) || (value_is_symbol(v) && !(value_as_symbol(v)->cell.flags & SYMBOL_IS_REGISTERED));
}

/* ---- Tables. From C, a key may be any cell, an internal one too; keys are compared by identity. ---- */

/* KIND_WEAK_MAP or KIND_WEAK_SET. */
typedef struct WeakTable {
    Object object;
    struct WeakEntries *entries; /* NULL until there is one */
    uint32_t count, used;        /* `used` includes entries that have been removed */
    bool is_rehashing;           /* it holds its keys strongly for the moment */
    uint32_t listed_after;       /* 1 + the major collections before the last that put it on Context.sparse_tables */
    struct WeakTable *next_sparse;
} WeakTable;

/* `prototype` may be NULL, for a table that no script sees. Cannot fail. */
WeakTable *weak_table_new(Context *cx, CellKind kind, Object *prototype);
/* A hole if there is no such key. */
Value weak_table_get(const WeakTable *table, Value key);
MUST_USE bool weak_table_set(Context *cx, WeakTable *table, Value key, Value value);
/* Returns whether the key was there. */
bool weak_table_remove(WeakTable *table, Value key);
/* Gives back most of a table that is nearly empty. For a cursor, this counts as an insertion. */
MUST_USE bool weak_table_trim(Context *cx, WeakTable *table);
/* Finds the next entry from `*cursor`, which starts at 0. Collections and removals may come between calls, but no
 * insertions. Allocates nothing and marks nothing, so a trace hook may use it. */
bool weak_table_next(const WeakTable *table, uint32_t *cursor, Value *key, Value *value);
/* In a fork, whose keys have moved. `scratch` is as large as the cell of its entries. Fails as
 * context_share_carrier() does. */
MUST_USE bool weak_table_rehash_moved(Context *cx, WeakTable *table, void *scratch);
/* A new list of the keys that have not been found dead. */
Array *weak_table_keys(Context *cx, WeakTable *table);

/* ---- WeakRef ---- */

typedef struct WeakRef {
    Object object;
    Value target;        /* undefined once it is dead */
    uint32_t kept_index; /* where the target was last put in Context.kept */
} WeakRef;

/* Both keep the target until weak_clear_kept(). */
WeakRef *weak_ref_new(Context *cx, Object *prototype, Value target);
Value weak_ref_deref(Context *cx, WeakRef *ref);
/* ClearKeptObjects: for hosts, between turns. */
static inline void weak_clear_kept(Context *cx) { cx->kept = NULL; }

/* ---- FinalizationRegistry ---- */

typedef struct Registry Registry;

Registry *registry_new(Context *cx, Object *prototype, Object *callback);
/* `token` may be undefined. */
MUST_USE bool registry_register(Context *cx, Registry *registry, Value target, Value held, Value token);
Maybe registry_unregister(Context *cx, Registry *registry, Value token);

/* Whether a collection has left callbacks to run, or tables to trim. */
static inline bool weak_has_cleanups(const Context *cx) {
    return cx->due_registries.value.bits != 0 || cx->sparse_tables;
}
/* For hosts, between turns, with a realm entered. Gives a job for the next callback, or NULL if none is left. */
MUST_USE bool weak_take_cleanup(Context *cx, Job **out);

/* ---- For the collector ---- */

/* These two deal with what layouts.h does not list: a table's entries, a registry's records, a WeakRef's target. */
void weak_object_trace(Marker *marker, Object *o);
void weak_object_visit_fields(Object *o, FieldVisitor *visitor);
void weak_object_clear(Heap *heap, Object *o);
