/* module_namespace.c: https://tc39.es/ecma262/#sec-module-namespace-exotic-objects */
#include "base/sort.h"
#include "vm/exec/names.h"
#include "vm/heap/layouts.h"
#include "vm/module/module.h"
#include "vm/object/array.h"
#include "vm/realm/realm.h"
#include "vm/value/convert.h"

#include <stdlib.h>

typedef struct Namespace {
    Object object;
    Object *bindings; /* an ImportBinding for each export */
    Array *names;     /* atoms, sorted */
} Namespace;
CHECK_LAYOUT(Namespace);

static bool add_names(Context *cx, const ModuleEntry *entries, uint32_t count, Array *names) {
    for (uint32_t i = 0; i < count; i++) {
        String *name;
        TRY_OR(false, name, atom_from_name(cx, entries[i].export_name));
        CHECK_OR(false, array_push(cx, names, value_from_string(name)));
    }
    return true;
}

/* GetExportedNames, with repeats, and with any `default` behind a star, which resolves to nothing. */
static Array *candidate_names(Context *cx, Module *root) {
    Array *names = array_new(cx, 0), *modules = array_from_values(cx, &(Value){value_from_module(root).bits}, 1);
    for (uint32_t next = 0; next < modules->length; next++) {
        Module *module = value_as_module(array_at(modules, next));
        CHECK_OR(NULL, context_poll(cx));
        CHECK_OR(NULL, module_add_dependent(cx, module, root));
        for (uint32_t i = 0; !module->script && i < module->export_names->length; i++)
            CHECK_OR(NULL, array_push(cx, names, array_at(module->export_names, i)));
        if (!module->script) continue;
        const ModuleTables *tables = module->script->source->unit->module;
        if (!add_names(cx, tables->local_exports, tables->local_export_count, names) ||
            !add_names(cx, tables->indirect_exports, tables->indirect_export_count, names))
            return NULL;
        for (uint32_t i = 0; i < tables->star_export_count; i++) {
            Value starred = module->requested->items[tables->star_exports[i].request];
            uint32_t seen = 0;
            while (seen < modules->length && !value_is(array_at(modules, seen), starred)) seen++;
            if (starred.bits && seen == modules->length) CHECK_OR(NULL, array_push(cx, modules, starred));
        }
    }
    return names;
}

static int compare_names(const void *a, const void *b) {
    return chars_compare(string_chars(value_as_string(*(const Value *)a)),
                         string_chars(value_as_string(*(const Value *)b)));
}

static bool bind_exports(Context *cx, Module *module, Namespace *namespace) {
    Object *bindings = object_new_with_prototype(cx, NULL);
    shape_begin_edit(cx, bindings);
    STORE(cx, namespace, bindings, bindings);
    Array *names;
    STORE(cx, namespace, names, array_new(cx, 0));
    TRY_OR(false, names, candidate_names(cx, module));
    /* The sort may move a name to where the marker has already been, so a copy keeps them all meanwhile. */
    Array *unsorted;
    TRY_OR(false, unsorted, array_from_values(cx, names->object.elements, names->length));
    STORE(cx, namespace, names, unsorted);
    CHECK_OR(false, sort_polling(names->object.elements, names->length, sizeof(Value), compare_names, &cx->safepoint));
    barrier(cx, &names->object.cell);
    STORE(cx, namespace, names, array_new(cx, 0));
    for (uint32_t i = 0; i < names->length; i++) {
        String *name = value_as_string(array_at(names, i));
        ExportResolution found;
        Value binding;
        if (i > 0 && value_is(array_at(names, i - 1), array_at(names, i))) continue;
        CHECK_OR(false, module_resolve_export(cx, module, name, &found));
        if (!found.module) continue;
        TRY_OR(false, binding, module_binding_new(cx, &found));
        if (!object_add(cx, namespace->bindings, key_from_atom(name), binding, ATTR_ALL) ||
            !array_push(cx, namespace->names, value_from_string(name)))
            return false;
    }
    return true;
}

Object *module_namespace(Context *cx, Module *module) {
    if (module->namespace) return module->namespace;
    CHECK_OR(NULL, context_check_stack(cx));
    Namespace *namespace = (Namespace *)object_alloc(
        cx, KIND_MODULE_NAMESPACE, shape_for_prototype(cx, module->realm, NULL, KIND_MODULE_NAMESPACE),
        sizeof *namespace, 2);
    object_add(cx, &namespace->object, SYMBOL_KEY(toStringTag), value_from_string(string_from_ascii(cx, "Module")),
               ATTR_NONE);
    CHECK_OR(NULL, ordinary_prevent_extensions(cx, &namespace->object));
    STORE(cx, module, namespace, &namespace->object); /* first, as it may export itself */
    if (!bind_exports(cx, module, namespace)) module->namespace = NULL;
    return module->namespace;
}

bool module_rebind_namespace(Context *cx, Module *module) {
    return !module->namespace || bind_exports(cx, module, (Namespace *)module->namespace);
}

static Maybe namespace_has(Context *cx, Object *o, PropertyKey key) {
    return ordinary_get_own(cx, ((Namespace *)o)->bindings, key, NULL);
}

static Value namespace_get(Context *cx, Object *o, PropertyKey key, UNUSED Value receiver) {
    Value binding = object_peek_own(cx, ((Namespace *)o)->bindings, key);
    if (value_is_hole(binding)) return VALUE_UNDEFINED;
    Value value = import_binding_value(binding);
    return value_is_hole(value) ? throw_uninitialized(cx, value_as_string(key_to_value(cx, key))) : value;
}

static Maybe namespace_get_own(Context *cx, Object *o, PropertyKey key, Descriptor *out) {
    if (!namespace_has(cx, o, key)) return MAYBE_NO;
    Value value;
    TRY_OR(MAYBE_FAILED, value, namespace_get(cx, o, key, VALUE_UNDEFINED));
    *out = descriptor_for_data(value, ATTR_WRITABLE | ATTR_ENUMERABLE);
    return MAYBE_YES;
}

static Maybe namespace_define(Context *cx, Object *o, PropertyKey key, const Descriptor *change) {
    Descriptor current;
    Maybe found;
    TRY_OR(MAYBE_FAILED, found, namespace_get_own(cx, o, key, &current));
    cx->refusal = found ? REFUSED_REDEFINITION : REFUSED_NOT_EXTENSIBLE;
    if (!found || (change->has_writable && !change->writable) || !descriptor_is_compatible(cx, change, &current))
        return MAYBE_NO;
    return change->has_value ? value_same(cx, change->value, current.value) : MAYBE_YES;
}

static Maybe namespace_set(Context *cx, Object *o, PropertyKey key, UNUSED Value value, UNUSED Value receiver) {
    return refuse(cx, namespace_has(cx, o, key) ? REFUSED_READ_ONLY : REFUSED_NOT_EXTENSIBLE);
}

static Maybe namespace_delete(Context *cx, Object *o, PropertyKey key) {
    return namespace_has(cx, o, key) ? refuse(cx, REFUSED_DELETION) : MAYBE_YES;
}

static Array *namespace_own_keys(Context *cx, Object *o) {
    const Array *names = ((Namespace *)o)->names;
    Array *keys;
    TRY_OR(NULL, keys, array_from_values(cx, names->object.elements, names->length));
    return array_push(cx, keys, (Value){SYMBOL_KEY(toStringTag).bits}) ? keys : NULL;
}

static bool is_string_key(PropertyKey key) { return !key_is_symbol(key); }

const ExoticMethods module_namespace_methods = {
    .get_own = namespace_get_own,
    .define = namespace_define,
    .has = namespace_has,
    .get = namespace_get,
    .set = namespace_set,
    .remove = namespace_delete,
    .own_keys = namespace_own_keys,
    .intercepts = is_string_key,
};
