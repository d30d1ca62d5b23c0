/* feature.h: a feature is one constant descriptor of something that scripts can use beyond the language. Nothing of it
 * is set up in a worker before it is used. CONTRIBUTING.md shows how to add one. */
#pragma once

#include "vm/realm/slots.h"

typedef struct HostWorker HostWorker;

/* What a C host asks for. mf_grants has the same. */
typedef enum {
    GRANT_TIMERS = 1 << 0,
    GRANT_CONSOLE = 1 << 1,
    GRANT_WEB = 1 << 2,
    GRANT_MESSAGING = 1 << 3,
    GRANT_NODE_MODULES = 1 << 4
} Grant;

/* What `binding(name)` gives the JavaScript of lib/: an object of natives. */
typedef struct BindingSpec {
    const char *name;
    const PropertySpec *properties;
    uint32_t property_count;
    RealmSlot *slot;
} BindingSpec;

/* `node:NAME`, or `mayfly:NAME` for "mayfly/NAME". */
typedef struct ModuleSpec {
    const char *name;
    const ObjectSpec *object; /* its exports; NULL for those of lib/NAME.js */
} ModuleSpec;

/* Each list may be NULL, and otherwise ends with a zeroed entry, which these macros add. */
#define BINDING(name_, table) (&(const BindingSpec){.name = (name_), PROPERTIES(table), .slot = &(RealmSlot){0}})
/* NAME_binding, for a feature whose descriptor is in another file. */
#define DEFINE_BINDING(name_, table) \
    const BindingSpec name_##_binding = {.name = #name_, PROPERTIES(table), .slot = &(RealmSlot){0}}
#define BINDINGS(...) .bindings = ((const BindingSpec *const[]){__VA_ARGS__, NULL})
#define MODULES(...) .modules = ((const ModuleSpec[]){__VA_ARGS__, {0}})
#define LIBRARY_MODULE(name_) \
    { .name = (name_) }
#define SHARED_OBJECTS(...) .shared_objects = ((const ObjectSpec *const[]){__VA_ARGS__, NULL})
#define GLOBALS(table) .globals = (table), .global_count = COUNT_OF(table)

typedef struct Feature {
    const char *name; /* completes "A sandboxed worker cannot use" */
    /* It reaches nothing outside its worker, or calls host_check_access() wherever it does. A sandboxed worker is
     * refused the modules and bindings of any other. */
    bool is_safe;
    unsigned grants; /* a set of Grant, any of which gives a realm its globals */

    const PropertySpec *globals;
    uint32_t global_count;
    const ModuleSpec *modules;
    const BindingSpec *const *bindings;
    const ObjectSpec *const *shared_objects; /* for object_spec_share() */

    /* Its state in each worker, which feature_state() makes. The callbacks are optional, and run no script. */
    size_t state_size;
    void (*open)(Context *cx, void *state);
    /* As the worker closes, newest first. The state's memory lasts until the worker's wrappers have been destroyed. */
    void (*close)(Context *cx, void *state);
    /* A call has been cut short, or a realm has been freed: let go of whatever flow_is_over() or a closed realm would
     * keep from running. */
    void (*prune)(Context *cx, void *state);

    /* A worker that has opened the state becomes a template only if this is set. Its forks open theirs afresh. */
    bool can_fork;
    /* What stands in the way just now, such as "a pending timer"; or NULL. */
    const char *(*find_obstacle)(Context *cx, const void *state);
    /* Carries plain data over to a fork's new state, from a copy of the bytes that the template's worker had. */
    void (*fork)(void *state, const void *original);
} Feature;

/* Zeroed and opened on first use, and charged to the worker. */
void *feature_state(Context *cx, const Feature *feature);
/* NULL if it has not been made. Throws nothing. */
void *feature_state_if_open(const Context *cx, const Feature *feature);
/* Calls each open feature's `prune`. */
void features_prune(Context *cx);
/* Defines the globals of the features that these grants stand for in the current realm, unless it has had them. */
MUST_USE bool features_grant(Context *cx, unsigned grants);
/* What the current realm has been granted. */
unsigned features_granted(const Context *cx);

/* ---- For the files of this folder ---- */

struct FeatureState;

/* What keeps the worker's features from being part of a template, or NULL. */
const char *features_find_obstacle(Context *cx);
/* Copies the states that have a `fork` callback to `*saved`, which is NULL at first. Free that after a failure too. */
MUST_USE bool features_save(Context *cx, struct FeatureState **saved);
MUST_USE bool features_restore(Context *cx, const struct FeatureState *saved);
void features_free_saved(struct FeatureState *saved);
void features_close(HostWorker *worker);
void features_free(HostWorker *worker);
