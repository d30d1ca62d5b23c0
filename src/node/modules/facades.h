/* facades.h: what esm.c needs to put CommonJS, JSON and built-in modules in a graph. */
#pragma once

#include "node/modules/loader.h"

/* What an import has been resolved to. */
typedef struct ImportTarget {
    Resolved file;
    String *suffix; /* the query and fragment */
    String *data;   /* the contents of a data: URL, or what a hook has loaded; or NULL */
} ImportTarget;

/* NULL if there is none. */
static inline Module *registered_module(Context *cx, PropertyKey key) {
    Value known = modules_lookup(cx, key);
    return value_is_hole(known) ? NULL : value_as_module(known);
}

/* The one that has all of the target's exports, which is registered under `key`. */
Module *facade_with_everything(Context *cx, const ImportTarget *target, PropertyKey key);
/* For request `index` of `importer`, or with no importer, for import(). */
Module *facade_for_request(Context *cx, const ImportTarget *target, PropertyKey key, String *specifier,
                           const Module *importer, uint32_t index);
