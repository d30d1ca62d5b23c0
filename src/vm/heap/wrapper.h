/* wrapper.h: collected objects that own a native resource, and the ending of realms.
 *
 * Marking clears weak references at once, but a dead wrapper's destructor may run much later, even after its realm has
 * gone. So a wrapper never points at its realm's record. It owns a node on the record's list, which holds that pointer
 * and a weak reference back; ending the realm empties the list and clears the pointers. */
#pragma once

#include "vm/realm/realm.h"

/* The off-heap part of a realm, freed when the realm ends. */
struct RealmRecord {
    Link link;
    Context *cx;
    Realm *realm;  /* weak */
    Link wrappers; /* of WrapperNode, newest first */
    Link hooks;    /* of CleanupHook, newest first */
    void *host;    /* for the layer that made the realm */
    bool is_ending;
};

/* Both callbacks run on the owning worker, and neither may touch the heap, unless `clean` has been called by
 * realm_end() or wrapper_release(). */
typedef struct WrapperClass {
    const char *name;
    /* Optional. At most once, and only with a record that has not been freed. */
    void (*clean)(RealmRecord *realm, void *data);
    /* Exactly once, after any `clean`. */
    void (*destroy)(void *data);
    /* Optional. Marks what `data` refers to; call barrier() on the wrapper after changing that. */
    void (*trace)(Marker *marker, void *data);
    /* Optional, and only without `trace`. Gives new data for a template or a fork, or NULL if memory runs out. Several
     * threads may copy the same data at once. Without this, a live wrapper keeps its worker from becoming a template.
     */
    void *(*copy)(void *data);
    /* Optional, for a class that has both. Whether `copy` works for this data, for which `trace` then marks nothing. */
    bool (*can_copy)(const void *data);
    /* Optional. What to call one in a message, if not `name`. */
    const char *(*name_of)(const void *data);
} WrapperClass;

typedef struct WrapperNode {
    Link link;
    RealmRecord *realm; /* NULL once it is off the list */
    Wrapper *wrapper;   /* weak */
    bool is_old;        /* it has been through a collection */
} WrapperNode;

struct Wrapper {
    Object object;
    Value values[2]; /* for its class; undefined at first */
    const WrapperClass *type;
    void *data;
    WrapperNode *node; /* NULL once it has been destroyed */
    size_t external_size;
};

typedef struct CleanupHook {
    Link link; /* list_remove() cancels the hook */
    void (*run)(struct CleanupHook *hook, RealmRecord *realm);
} CleanupHook;

/* Makes the record if need be. Fails with a TypeError if the realm has ended. */
RealmRecord *realm_record(Context *cx, Realm *realm);
/* Runs cleanup hooks and cleans live wrappers until there are none, frees the record, and marks the realm closed. */
void realm_end(Context *cx, Realm *realm);

/* A wrapper of the current realm. On failure `data` is still the caller's. */
Wrapper *wrapper_new(Context *cx, const WrapperClass *type, Object *prototype, void *data);
/* Gives `data` to a wrapper that has a class but no node, as one of `realm`. On failure it is still the caller's. */
MUST_USE bool wrapper_attach(Context *cx, Wrapper *wrapper, Realm *realm, void *data);
/* NULL unless `v` is a wrapper of that class. */
static inline Wrapper *value_as_wrapper(Value v, const WrapperClass *type) {
    return value_is_kind(v, KIND_WRAPPER) && ((Wrapper *)value_as_object(v))->type == type
               ? (Wrapper *)value_as_object(v)
               : NULL;
}
/* Whether it has been neither cleaned nor destroyed. */
static inline bool wrapper_is_usable(const Wrapper *wrapper) { return wrapper->node && wrapper->node->realm; }
/* Of one that has not been destroyed. */
static inline const char *wrapper_name(const Wrapper *wrapper) {
    return wrapper->type->name_of ? wrapper->type->name_of(wrapper->data) : wrapper->type->name;
}
/* Declares the off-heap memory that it keeps, which counts towards the cap and the next collection. */
void wrapper_set_external_size(Context *cx, Wrapper *wrapper, size_t size);
/* The destructor, which may also be called early, and again. */
void wrapper_release(Context *cx, Wrapper *wrapper);

/* A full collection, after which dead realms have ended and dead wrappers have been destroyed. */
void collect_and_finalize(Context *cx);

/* ---- For the collector and the worker ---- */

void realms_clear_weak(Context *cx, GcKind kind);
/* Ends the realms that the collector has found dead; or every one. */
void realms_end_dead(Context *cx);
void realms_end_all(Context *cx);
