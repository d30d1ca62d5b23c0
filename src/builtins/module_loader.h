/* module_loader.h: a whole loader, for a host that can find a module without waiting for a promise.
 * The host supplies HostHooks.find_module, and uses module_loader_import() as its import_dynamically. */
#pragma once

#include "vm/module/module.h"

/* Source text as a file may hold it, less any byte-order mark. `text` is flat. */
Chars source_without_mark(const String *text);

/* A JavaScript module or, if the attributes say so, a JSON one. `attributes` may be NULL. */
Module *module_from_text(Context *cx, String *text, String *name, Object *attributes);
/* The current realm's module of that name, which `load` makes the first time. */
Module *module_loader_cached(Context *cx, String *name, Object *attributes,
                             Module *(*load)(Context *cx, String *name, Object *attributes));
/* Finds, links and evaluates the whole graph. `module` may be NULL, after a failure. */
Promise *module_loader_run(Context *cx, Module *module);
/* `referrer` may be NULL. */
Value module_loader_import(Context *cx, Source *referrer, String *specifier, Object *attributes);
