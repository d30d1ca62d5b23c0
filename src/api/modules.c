/* modules.c: modules, through the host's loader. */
#include "api/api.h"

static Module *module_from_object(Context *cx, Object *exports) {
    Array *names;
    Module *module;
    TRY_OR(NULL, names, object_own_keys(cx, exports, KEYS_STRINGS | KEYS_ENUMERABLE));
    TRY_OR(NULL, module, module_new_synthetic(cx, names, VALUE_UNDEFINED));
    for (uint32_t i = 0; i < names->length; i++) {
        String *name = value_as_string(array_at(module->export_names, i));
        Value value;
        TRY_OR(NULL, value, object_get(cx, exports, key_from_atom(name)));
        module_set_export(cx, module, name, value);
    }
    return module;
}

typedef struct Lookup {
    const char *name, *referrer;
} Lookup;

static mf_value load_task(mf_context *cx, void *lookup) {
    const mf_worker_options *options = &mf_context_worker(cx)->options;
    return options->load_module(cx, ((Lookup *)lookup)->name, options->data);
}

static mf_value resolve_task(mf_context *cx, void *lookup) {
    const mf_worker_options *options = &mf_context_worker(cx)->options;
    return options->resolve_module(cx, ((Lookup *)lookup)->name, ((Lookup *)lookup)->referrer, options->data);
}

static Module *load(Context *cx, String *name, Object *attributes) {
    char *text;
    Value loaded;
    TRY_OR(NULL, text, string_to_utf8(cx, name, NULL));
    TRY_OR(NULL, loaded, api_call_task(cx, load_task, &(Lookup){.name = text}));
    if (value_is_object(loaded)) return module_from_object(cx, value_as_object(loaded));
    if (value_is_string(loaded)) return module_from_text(cx, value_as_string(loaded), name, attributes);
    return FAIL(NULL, throw_error(cx, INTRINSIC_ERROR_PROTOTYPE, "Cannot find module '%S'", name));
}

Module *worker_find_module(Context *cx, String *referrer, String *specifier, Object *attributes) {
    const mf_worker_options *options = &api_worker(cx)->options;
    if (!options->load_module)
        return FAIL(NULL, throw_type_error(cx, "Cannot import '%S': this worker has no module loader", specifier));
    if (options->resolve_module) {
        char *wanted, *importer;
        Value name;
        TRY_OR(NULL, wanted, string_to_utf8(cx, specifier, NULL));
        TRY_OR(NULL, importer, string_to_utf8(cx, referrer, NULL));
        TRY_OR(NULL, name, api_call_task(cx, resolve_task, &(Lookup){wanted, importer}));
        TRY_OR(NULL, specifier, value_to_string(cx, name));
    }
    return module_loader_cached(cx, specifier, attributes, load);
}

mf_value mf_import(mf_context *context, const char *specifier) {
    API_BEGIN(mf_failure());
    String *name = string_from_utf8(cx, specifier, strlen(specifier));
    return name ? public_value(module_loader_import(cx, NULL, name, object_new_with_prototype(cx, NULL)))
                : mf_failure();
}
