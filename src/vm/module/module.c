/* module.c: making modules, resolving their exports, and linking. */
#include "vm/module/module.h"
#include "vm/exec/call.h"

#include "vm/exec/error.h"
#include "vm/object/array.h"
#include "vm/object/function.h"
#include "vm/realm/realm.h"

static Module *module_alloc(Context *cx, Env *env, uint32_t request_count) {
    Tuple *requested;
    TRY_OR(NULL, requested, tuple_new(cx, request_count));
    Module *module = CELL_NEW(cx, Module, KIND_MODULE);
    module->realm = current_realm(cx);
    module->env = env;
    module->requested = requested;
    module->evaluator = module->host = VALUE_UNDEFINED;
    module->error = VALUE_HOLE;
    return module;
}

static const ModuleTables *tables_of(const Module *module) { return module->script->source->unit->module; }

Module *module_new(Context *cx, Script *script) {
    Env *env;
    Module *module;
    CHECK_OR(NULL, script_prepare(cx, script));
    TRY_OR(NULL, env, env_new(cx, script, 0, NULL));
    TRY_OR(NULL, module, module_alloc(cx, env, script->source->unit->module->request_count));
    module->realm = script->realm;
    module->script = script;
    STORE(cx, script->source, module, module);
    return module;
}

static Env *synthetic_env_new(Context *cx, uint32_t count, Value initial) {
    Env *env;
    TRY_OR(NULL, env, (Env *)cell_new(cx, KIND_ENV, sizeof(Env) + count * sizeof(Value)));
    env->cell.count = count;
    for (uint32_t i = 0; i < count; i++) env->slots[i] = initial;
    return env;
}

static bool declare_exports(Context *cx, Module *module, Array *export_names) {
    uint32_t count = export_names->length;
    if (count > UINT16_MAX)
        return FAIL(false, throw_range_error(cx, "A module may have at most %d exports", UINT16_MAX));
    Array *atoms = array_new(cx, 0);
    for (uint32_t i = 0; i < count; i++) {
        String *atom;
        TRY_OR(false, atom, atom_from_string(cx, value_as_string(array_at(export_names, i))));
        CHECK_OR(false, array_push(cx, atoms, value_from_string(atom)));
    }
    Env *env;
    TRY_OR(false, env, synthetic_env_new(cx, count, VALUE_UNDEFINED));
    STORE(cx, module, env, env);
    STORE(cx, module, export_names, atoms);
    return true;
}

Module *module_new_synthetic(Context *cx, Array *export_names, Value evaluator) {
    Module *module;
    TRY_OR(NULL, module, module_alloc(cx, NULL, 0));
    module->evaluator = evaluator;
    return declare_exports(cx, module, export_names) ? module : NULL;
}

Module *module_new_open(Context *cx, Value evaluator) {
    Module *module;
    TRY_OR(NULL, module, module_new_synthetic(cx, array_new(cx, 0), evaluator));
    Array *dependents = array_new(cx, 0);
    STORE(cx, module, dependents, dependents);
    return module;
}

bool module_add_dependent(Context *cx, Module *module, Module *dependent) {
    Array *list = module->dependents;
    if (!list) return true;
    /* A dependent asks for all its names in a row. Any other repeat costs only time. */
    bool is_repeat = list->length != 0 && value_as_module(array_at(list, list->length - 1)) == dependent;
    return is_repeat || array_push(cx, list, value_from_module(dependent));
}

static bool find_synthetic_export(const Module *module, const String *name, uint32_t *slot) {
    for (*slot = 0; *slot < module->export_names->length; ++*slot) {
        if (value_as_string(array_at(module->export_names, *slot)) == name) return true;
    }
    return false;
}

bool module_set_export(Context *cx, Module *module, String *name, Value value) {
    uint32_t slot;
    if (!find_synthetic_export(module, name, &slot)) return false;
    env_set(cx, module->env, slot, value);
    return true;
}

Object *module_request_attributes(Context *cx, const ModuleRequest *request) {
    Object *attributes = object_new_with_prototype(cx, NULL);
    for (uint32_t i = 0; i < request->attribute_count; i++) {
        String *key, *value;
        TRY_OR(NULL, key, atom_from_name(cx, request->attributes[i].key));
        TRY_OR(NULL, value, atom_from_name(cx, request->attributes[i].value));
        CHECK_OR(NULL, object_put(cx, attributes, key_from_atom(key), value_from_string(value), ATTR_ALL));
    }
    return attributes;
}

/* ---- ResolveExport: https://tc39.es/ecma262/#sec-resolveexport ---- */

static const ModuleEntry *find_export(const ModuleEntry *entries, uint32_t count, const String *name) {
    for (uint32_t i = 0; i < count; i++) {
        if (entries[i].export_name->hash == name->hash &&
            chars_equal(entries[i].export_name->chars, string_chars(name)))
            return &entries[i];
    }
    return NULL;
}

/* The search for one name. */
typedef struct Search {
    Module *asker;
    Array *seen; /* pairs of a module and a name */
    bool has_met_open_module;
} Search;

static bool resolve(Context *cx, Module *module, String *name, Search *search, ExportResolution *out);

static bool resolve_entry(Context *cx, Module *module, const ModuleEntry *entry, Search *search,
                          ExportResolution *out) {
    Module *imported = module_requested(module, entry->request);
    *out = (ExportResolution){.module = imported, .slot = EXPORT_NAMESPACE};
    if (!entry->import_name) return true;
    String *name;
    TRY_OR(false, name, atom_from_name(cx, entry->import_name));
    return resolve(cx, imported, name, search, out);
}

static bool resolve_through_stars(Context *cx, Module *module, String *name, Search *search, ExportResolution *out) {
    const ModuleTables *tables = tables_of(module);
    for (uint32_t i = 0; i < tables->star_export_count; i++) {
        ExportResolution found;
        CHECK_OR(false, resolve(cx, module_requested(module, tables->star_exports[i].request), name, search, &found));
        if (found.is_ambiguous ||
            (found.module && out->module && (found.module != out->module || found.slot != out->slot))) {
            *out = (ExportResolution){.is_ambiguous = true};
            break;
        }
        if (found.module) *out = found;
    }
    return true;
}

static bool resolve(Context *cx, Module *module, String *name, Search *search, ExportResolution *out) {
    *out = (ExportResolution){0};
    if (!module) return true;
    if (!module->script) {
        if (find_synthetic_export(module, name, &out->slot)) out->module = module;
        search->has_met_open_module |= module_is_open(module);
        return module_add_dependent(cx, module, search->asker);
    }
    const ModuleTables *tables = tables_of(module);
    const ModuleEntry *local = find_export(tables->local_exports, tables->local_export_count, name);
    if (local) {
        *out = (ExportResolution){.module = module, .slot = local->slot};
        return true;
    }
    if (!context_check_stack(cx) || !context_poll(cx)) return false;
    Array *seen = search->seen;
    for (uint32_t i = 0; i < seen->length; i += 2) {
        if (value_as_module(array_at(seen, i)) == module && value_as_string(array_at(seen, i + 1)) == name) return true;
    }
    if (!array_push(cx, seen, value_from_module(module)) || !array_push(cx, seen, value_from_string(name)))
        return false;
    const ModuleEntry *indirect = find_export(tables->indirect_exports, tables->indirect_export_count, name);
    if (indirect) return resolve_entry(cx, module, indirect, search, out);
    return name == ATOM(default) || resolve_through_stars(cx, module, name, search, out);
}

bool module_resolve_export(Context *cx, Module *module, String *name, ExportResolution *out) {
    return resolve(cx, module, name, &(Search){.asker = module, .seen = array_new(cx, 0)}, out);
}

static Value binding_new(Context *cx, Env *env, uint32_t slot) {
    ImportBinding *binding = CELL_NEW(cx, ImportBinding, KIND_IMPORT_BINDING);
    binding->cell.count = slot;
    binding->env = env;
    return value_from_internal(&binding->cell);
}

Value module_binding_new(Context *cx, const ExportResolution *resolution) {
    Env *env = resolution->module->env;
    uint32_t slot = resolution->slot;
    if (slot == EXPORT_NAMESPACE) {
        Object *namespace;
        TRY(namespace, module_namespace(cx, resolution->module));
        env = env_new_for_object(cx, namespace, 0, NULL);
        slot = 0;
    }
    return binding_new(cx, env, slot);
}

/* ---- Link: https://tc39.es/ecma262/#sec-moduledeclarationlinking ---- */

void module_blame_import(Context *cx, const Module *importer, const ModuleEntry *entry) {
    const Source *source = importer->script->source;
    CompileError place = {.start = entry->offset, .end = entry->offset + entry->import_name->chars.length};
    syntax_error_show_line(cx, source->unit->source,
                           &(SourceOrigin){.name = source->name, .line_offset = source->line_offset}, &place);
}

/* What to do about an import that nothing supplies, or ever will. */
typedef enum { MISSING_THROWS, MISSING_STAYS_UNINITIALIZED } MissingImport;

static bool resolve_import(Context *cx, Module *module, const ModuleEntry *entry, MissingImport missing,
                           ExportResolution *out) {
    Search search = {.asker = module, .seen = array_new(cx, 0)};
    CHECK_OR(false, resolve_entry(cx, module, entry, &search, out));
    module->has_provisional_imports |= search.has_met_open_module;
    bool may_yet_come = search.has_met_open_module && !out->is_ambiguous;
    if (out->module || may_yet_come || missing == MISSING_STAYS_UNINITIALIZED) return true;
    throw_syntax_error(cx,
                       out->is_ambiguous ? "The requested module '%S' contains conflicting star exports for name '%S'"
                                         : "The requested module '%S' does not provide an export named '%S'",
                       atom_from_name(cx, module_request(module, entry->request)->specifier),
                       atom_from_name(cx, entry->import_name));
    module_blame_import(cx, module, entry);
    return false;
}

static Value import_value(Context *cx, const ModuleEntry *entry, const ExportResolution *found) {
    if (!entry->import_name) return result_from_object(module_namespace(cx, found->module));
    if (found->module) return module_binding_new(cx, found);
    Env *uninitialized;
    TRY(uninitialized, synthetic_env_new(cx, 1, VALUE_HOLE));
    return binding_new(cx, uninitialized, 0);
}

static bool bind_imports(Context *cx, Module *module, MissingImport missing) {
    const ModuleTables *tables = tables_of(module);
    ExportResolution found;
    for (uint32_t i = 0; i < tables->indirect_export_count; i++)
        CHECK_OR(false, resolve_import(cx, module, &tables->indirect_exports[i], missing, &found));
    for (uint32_t i = 0; i < tables->import_count; i++) {
        const ModuleEntry *entry = &tables->imports[i];
        Value value;
        CHECK_OR(false, resolve_import(cx, module, entry, missing, &found));
        TRY_OR(false, value, import_value(cx, entry, &found));
        env_set(cx, module->env, entry->slot, value);
    }
    return true;
}

bool module_confirm_imports(Context *cx, Module *module) {
    return !module->has_provisional_imports || bind_imports(cx, module, MISSING_THROWS);
}

static bool rebind_dependents(Context *cx, const Array *dependents) {
    for (uint32_t i = 0; i < dependents->length; i++) {
        Module *dependent = value_as_module(array_at(dependents, i));
        CHECK_OR(false, context_poll(cx));
        /* A missing name is the importer's failure, not this module's. */
        if (dependent->has_provisional_imports)
            CHECK_OR(false, bind_imports(cx, dependent, MISSING_STAYS_UNINITIALIZED));
        CHECK_OR(false, module_rebind_namespace(cx, dependent));
    }
    return true;
}

bool module_close(Context *cx, Module *module, Array *export_names) {
    Array *dependents = module->dependents;
    ASSERT(dependents);
    CHECK_OR(false, declare_exports(cx, module, export_names));
    module->dependents = NULL;
    return rebind_dependents(cx, dependents);
}

/* This comes after linking, so that a wrong guess cannot make that fail. */
static bool guess_exports(Context *cx, Module *module) {
    Value names;
    Array *list, *dependents;
    TRY_OR(false, names, call_function(cx, module->host, VALUE_UNDEFINED, NO_ARGS));
    if (!module_is_open(module)) return true; /* a script has run meanwhile */
    TRY_OR(false, list, list_from_array_like(cx, names));
    CHECK_OR(false, declare_exports(cx, module, list));
    /* A copy, since binding them adds to the list. */
    TRY_OR(false, dependents, array_from_values(cx, module->dependents->object.elements, module->dependents->length));
    return rebind_dependents(cx, dependents);
}

static bool initialize_environment(Context *cx, Module *module) {
    const ModuleTables *tables = tables_of(module);
    CHECK_OR(false, bind_imports(cx, module, MISSING_THROWS));
    realm_enter(cx, module->realm);
    for (uint32_t i = 0; i < tables->function_count; i++) {
        Function *function =
            function_new(cx, script_child(cx, module->script, tables->functions[i].child), module->env);
        env_set(cx, module->env, tables->functions[i].slot, value_from_object(&function->object));
    }
    realm_leave(cx);
    return true;
}

typedef struct Linking {
    Array *stack;
    Array *guessable; /* the open modules that can guess their names */
    uint32_t index;
    bool has_cycle;
} Linking;

static bool link_inner(Context *cx, Module *module, Linking *linking) {
    if (module->status != MODULE_UNLINKED) return true;
    if (!context_check_stack(cx) || !context_poll(cx) || !array_push(cx, linking->stack, value_from_module(module)))
        return false;
    if (module_is_open(module) && value_is_callable(module->host))
        CHECK_OR(false, array_push(cx, linking->guessable, value_from_module(module)));
    module->status = MODULE_LINKING;
    module->dfs_index = module->dfs_ancestor_index = linking->index++;
    for (uint32_t i = 0; i < module_request_count(module); i++) {
        Module *required = module_requested(module, i);
        if (!required)
            return FAIL(false, throw_error(cx, INTRINSIC_ERROR_PROTOTYPE, "The request for '%S' has not been resolved",
                                           atom_from_name(cx, module_request(module, i)->specifier)));
        CHECK_OR(false, link_inner(cx, required, linking));
        if (required->status != MODULE_LINKING) continue;
        module->dfs_ancestor_index = MIN(module->dfs_ancestor_index, required->dfs_ancestor_index);
        linking->has_cycle = true;
    }
    if (module->script) CHECK_OR(false, initialize_environment(cx, module));
    for (Module *done = NULL; module->dfs_ancestor_index == module->dfs_index && done != module;) {
        done = value_as_module(array_pop(linking->stack));
        done->status = MODULE_LINKED;
    }
    return true;
}

bool module_link(Context *cx, Module *module) {
    Linking linking = {.stack = array_new(cx, 0), .guessable = array_new(cx, 0)};
    if (!link_inner(cx, module, &linking)) {
        while (linking.stack->length != 0) value_as_module(array_pop(linking.stack))->status = MODULE_UNLINKED;
        return false;
    }
    for (uint32_t i = 0; linking.has_cycle && i < linking.guessable->length; i++)
        CHECK_OR(false, guess_exports(cx, value_as_module(array_at(linking.guessable, i))));
    return true;
}
