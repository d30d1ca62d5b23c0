/* modules.h: each realm's registry of ES modules, and the loading of their graphs. A host says only what one specifier
 * stands for. */
#pragma once

#include "vm/module/module.h"

typedef struct ModuleQuery {
    String *specifier;
    Object *attributes; /* an object of strings without a prototype, or NULL */
    /* Where it is asked from: the Source.host of the importer if that is a string, and otherwise its name. */
    String *location;
    const Module *importer; /* NULL for import(); otherwise this is its request number `index` */
    uint32_t index;
} ModuleQuery;

/* ---- The registry, whose keys the host chooses ---- */

/* A Module, a promise while it is being loaded, or a hole. */
Value modules_lookup(Context *cx, PropertyKey key);
MUST_USE bool modules_register(Context *cx, PropertyKey key, Value module);

/* For a host whose modules are known by a name and a `type` attribute. The first time, `load` gives source text, an
 * object whose properties are the exports, or a promise of either. Returns what Host.find_module does. */
typedef Value ModuleSource(Context *cx, String *name, Object *attributes);
Value modules_find_by_name(Context *cx, String *name, Object *attributes, ModuleSource *load);
/* Source text as a file may hold it, less any byte-order mark. `text` is flat. */
Chars source_without_mark(const String *text);

/* ---- Graphs ---- */

/* Finds what each module under `root` requests, and lists those of source text that have not been evaluated. Promises
 * that the host has answered with are added to `awaited`, which may be NULL if it never does. */
Array *modules_load_graph(Context *cx, Module *root, Array *awaited);
/* Links a graph that has been loaded, and returns the promise of its evaluation. */
Value modules_evaluate(Context *cx, Module *root);
/* import(), in a job of `realm`. Returns a promise for the namespace. */
Value modules_import(Context *cx, Realm *realm, String *location, String *specifier, Object *attributes);
/* HostHooks.import_dynamically. */
Value modules_import_from(Context *cx, Source *referrer, String *specifier, Object *attributes);
