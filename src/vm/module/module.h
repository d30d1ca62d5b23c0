/* module.h: linking and evaluating modules. https://tc39.es/ecma262/#sec-cyclic-module-records
 * Loading is the host's job: it fills in what each request resolves to, for the whole graph, before linking. */
#pragma once

#include "vm/exec/promise.h"
#include "vm/exec/script.h"

typedef enum {
    MODULE_UNLINKED,
    MODULE_LINKING,
    MODULE_LINKED,
    MODULE_EVALUATING,
    MODULE_EVALUATING_ASYNC,
    MODULE_EVALUATED
} ModuleStatus;

struct Module {
    Cell cell;
    Realm *realm;
    Script *script;      /* NULL in a synthetic module */
    Env *env;            /* a synthetic module's has one slot per export */
    Tuple *requested;    /* by request: a Module, as an internal value, or 0 */
    Array *export_names; /* of a synthetic module: atoms */
    Value evaluator;     /* of a synthetic module: a function to call with `host` as this, or undefined */
    Value host;          /* for the host; undefined at first */
    Object *namespace, *meta;
    Value error; /* a hole unless evaluation has failed */
    Module *cycle_root;
    Promise *promise; /* from module_evaluate() */
    Array *async_parents;
    Array *dependents;   /* not NULL while it is open: the modules whose imports or namespace have looked into it */
    ModuleStatus status; /* the first field that is no reference */
    uint32_t dfs_index, dfs_ancestor_index, pending_dependencies;
    bool has_provisional_imports; /* an open module had a say in them */
    uint64_t async_order;         /* not 0 while its evaluation is asynchronous and unfinished */
};

static inline Value value_from_module(const Module *module) { return value_from_internal(&module->cell); }
static inline Module *value_as_module(Value v) { return (Module *)value_as_cell(v); }

/* For a script compiled as UNIT_MODULE. */
Module *module_new(Context *cx, Script *script);
/* `export_names` is a list of distinct strings. Each export is undefined at first. */
Module *module_new_synthetic(Context *cx, Array *export_names, Value evaluator);
/* An open module is a synthetic one that learns the names of its exports only when it runs. Until its evaluator closes
 * it, an import that it might yet supply is uninitialized rather than an error. Only a cycle lets a script see that. So
 * if its graph has one, and its `host` is a function, that is called for a list of names to export meanwhile. */
Module *module_new_open(Context *cx, Value evaluator);
static inline bool module_is_open(const Module *module) { return module->dependents != NULL; }
/* Gives it its exports, each undefined at first, and binds whatever was waiting for them. */
MUST_USE bool module_close(Context *cx, Module *module, Array *export_names);
/* Returns false, and throws nothing, if it has no such export. `name` is an atom. */
bool module_set_export(Context *cx, Module *module, String *name, Value value);

static inline uint32_t module_request_count(const Module *module) { return module->requested->cell.count; }
static inline const ModuleRequest *module_request(const Module *module, uint32_t index) {
    return &module->script->source->unit->module->requests[index];
}
/* NULL until it has been set. */
static inline Module *module_requested(const Module *module, uint32_t index) {
    return value_as_module(module->requested->items[index]);
}
static inline void module_set_requested(Context *cx, Module *module, uint32_t index, Module *requested) {
    tuple_set(cx, module->requested, index, value_from_module(requested));
}
/* An object of strings without a prototype. */
Object *module_request_attributes(Context *cx, const ModuleRequest *request);

MUST_USE bool module_link(Context *cx, Module *module);
/* Fails only when scripts are being stopped. The promise has already settled if nothing in the graph awaits. */
Promise *module_evaluate(Context *cx, Module *module);
/* Of a linked module. */
Object *module_namespace(Context *cx, Module *module);

/* IMPORT and IMPORT_META. */
Value module_import_dynamically(Context *cx, Source *referrer, Value specifier, Value options);
Value module_import_meta(Context *cx, Module *module);

/* ---- Shared by the files that implement this ---- */

/* ResolveExport. */
typedef struct ExportResolution {
    Module *module; /* NULL if there is none */
    uint32_t slot;  /* in its environment, or EXPORT_NAMESPACE */
    bool is_ambiguous;
} ExportResolution;
#define EXPORT_NAMESPACE UINT32_MAX

MUST_USE bool module_resolve_export(Context *cx, Module *module, String *name, ExportResolution *out);
/* If `module` is open, has `dependent` bound again when it is closed. */
MUST_USE bool module_add_dependent(Context *cx, Module *module, Module *dependent);
/* Just before a module runs: throws what linking would have, had the open modules been closed by then. */
MUST_USE bool module_confirm_imports(Context *cx, Module *module);
/* Brings the namespace of a module up to date, if it has one. */
MUST_USE bool module_rebind_namespace(Context *cx, Module *module);
/* An ImportBinding, as an internal value. */
Value module_binding_new(Context *cx, const ExportResolution *resolution);
/* Shows the line of that import in the stack of the pending exception. */
void module_blame_import(Context *cx, const Module *importer, const ModuleEntry *entry);
