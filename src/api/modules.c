/* modules.c: modules, through the host's loader. */
#include "api/api.h"

#include "features/typescript/typescript.h"

/* While a callback of the loader runs. */
static RealmSlot current_attributes;

typedef struct Lookup {
    const char *name, *referrer;
} Lookup;

static mf_value load_task(mf_context *cx, void *lookup) {
    const KeptOptions *options = &mf_context_worker(cx)->options;
    return options->load_module(cx, ((Lookup *)lookup)->name, options->data);
}

static mf_value resolve_task(mf_context *cx, void *lookup) {
    const KeptOptions *options = &mf_context_worker(cx)->options;
    return options->resolve_module(cx, ((Lookup *)lookup)->name, ((Lookup *)lookup)->referrer, options->data);
}

static Value ask_host(Context *cx, mf_task *task, Lookup lookup, Object *attributes) {
    Value outer = slot_get(cx, &current_attributes);
    slot_set(cx, &current_attributes, value_from_object_or_undefined(attributes));
    Value answer = api_call_task(cx, task, &lookup);
    slot_set(cx, &current_attributes, outer);
    return answer;
}

mf_value mf_import_attributes(mf_context *context) {
    API_BEGIN(mf_failure());
    Value attributes = slot_get(cx, &current_attributes);
    return public_value(value_is_object(attributes) ? attributes
                                                    : value_from_object(object_new_with_prototype(cx, NULL)));
}

static Value load(Context *cx, String *name, Object *attributes) {
    char *text;
    TRY(text, string_to_utf8(cx, name, NULL));
    return ask_host(cx, load_task, (Lookup){.name = text}, attributes);
}

static Value load_builtin(Context *cx, String *name, UNUSED Object *attributes) {
    Value exports;
    TRY(exports, library_require_public(cx, name));
    return library_call(cx, "internal/core/lazy", "withDefault", ARGS(exports));
}

Value worker_find_module(Context *cx, const ModuleQuery *query) {
    const KeptOptions *options = &api_worker(cx)->options;
    String *name = query->specifier;
    Chars text = string_chars(name);
    if ((features_granted(cx) & GRANT_NODE_MODULES) && library_has_module(cx, text)) {
        if (!chars_start_with(text, "node:")) TRY(name, string_format(cx, "node:%S", name));
        return modules_find_by_name(cx, name, query->attributes, load_builtin);
    }
    if (!options->load_module)
        return throw_type_error(cx, "Cannot import '%S': this worker has no module loader", name);
    if (options->resolve_module) {
        char *wanted, *importer;
        Value resolved;
        TRY(wanted, string_to_utf8(cx, query->specifier, NULL));
        TRY(importer, string_to_utf8(cx, query->location, NULL));
        TRY(resolved, ask_host(cx, resolve_task, (Lookup){wanted, importer}, query->attributes));
        TRY(name, value_to_string(cx, resolved));
    }
    return modules_find_by_name(cx, name, query->attributes, load);
}

typedef struct Meta {
    mf_value object;
    const char *name;
} Meta;

static mf_value meta_task(mf_context *cx, void *meta) {
    const KeptOptions *options = &mf_context_worker(cx)->options;
    bool has_succeeded = options->init_import_meta(cx, ((Meta *)meta)->object, ((Meta *)meta)->name, options->data);
    return has_succeeded ? mf_undefined() : mf_failure();
}

bool worker_init_import_meta(Context *cx, Module *module, Object *meta) {
    String *name = module->script->source->name;
    object_put_named(cx, meta, "url", value_from_string(name));
    if (!api_worker(cx)->options.init_import_meta) return true;
    const char *text = string_to_utf8(cx, name, NULL);
    return text && !FAILED(api_call_task(cx, meta_task, &(Meta){public_value(value_from_object(meta)), text}));
}

mf_value mf_import(mf_context *context, const char *specifier) {
    API_BEGIN(mf_failure());
    String *name = string_from_utf8(cx, specifier, strlen(specifier));
    return name ? public_value(modules_import_from(cx, NULL, name, NULL)) : mf_failure();
}

mf_value mf_strip_types(mf_context *context, mf_value text, const char *name) {
    API_BEGIN(mf_failure(), text);
    String *source, *file;
    TRY_OR(mf_failure(), source, value_to_string(cx, value_of(text)));
    TRY_OR(mf_failure(), file, name ? string_from_utf8(cx, name, strlen(name)) : ATOM(empty));
    return public_value(result_from_string(typescript_to_javascript(cx, source, file)));
}
