/* esm.c: loading graphs of ES modules.
 *
 * A module's location is its path, or its data: URL. The registry is keyed by that, plus any query and fragment. */
#include "node/modules/facades.h"

RealmSlot import_host_slot;
static RealmSlot main_es_module_slot;

/* ---- Resolution ---- */

static bool has_scheme(Chars specifier) {
    for (uint32_t i = 0; i < specifier.length; i++) {
        uint16_t unit = chars_at(specifier, i);
        if (unit == ':') return i > 0;
        if (digit_value(unit) == 36 && unit != '+' && unit != '-' && unit != '.') break;
    }
    return false;
}

static bool resolve_data_url(Context *cx, String *url, ImportTarget *out) {
    Value parts;
    TRY_OR(false, parts, library_call(cx, "internal/node/modules", "parseDataUrl", ARGS(value_from_string(url))));
    out->file = (Resolved){url, value_is_truthy(array_at(value_as_array(parts), 0)) ? FORMAT_JSON : FORMAT_MODULE};
    TRY_OR(false, out->data, value_to_string(cx, array_at(value_as_array(parts), 1)));
    return true;
}

/* Takes the query and fragment off a path or a file: URL, and decodes the rest. */
static String *split_url(Context *cx, String *specifier, String **suffix) {
    static const char *const prefixes[] = {"file://localhost/", "file:///", "file:/"};
    Chars text = string_chars(specifier);
    uint32_t start = 0, end = 0;
    for (size_t i = 0; i < COUNT_OF(prefixes) && start == 0; i++)
        start = chars_start_with(text, prefixes[i]) ? (uint32_t)strlen(prefixes[i]) - 1 : 0;
    while (end < text.length && chars_at(text, end) != '?' && chars_at(text, end) != '#') end++;
    TRY_OR(NULL, *suffix, string_slice(cx, specifier, end, text.length));
    TRY_OR(NULL, specifier, string_slice(cx, specifier, start, end));
    return path_from_url_path(cx, specifier);
}

static bool resolve_import(Context *cx, String *specifier, String *location, ImportTarget *out) {
    Chars text = string_chars(specifier);
    *out = (ImportTarget){.suffix = ATOM(empty)};
    if (chars_start_with(text, "data:")) return resolve_data_url(cx, specifier, out);
    bool is_file_url = chars_start_with(text, "file:/"), is_builtin = specifier_names_builtin(cx, text);
    if (!is_file_url && !is_builtin) {
        if (has_scheme(text))
            return FAIL(false, throw_coded_error(cx, "ERR_UNSUPPORTED_ESM_URL_SCHEME",
                                                 "Only URLs with a scheme in: file, data, and node are supported by "
                                                 "the default ESM loader. Received '%S'",
                                                 specifier));
        if (!chars_start_with(string_chars(location), "/"))
            return FAIL(false, throw_coded_type_error(cx, "ERR_UNSUPPORTED_RESOLVE_REQUEST",
                                                      "Failed to resolve module specifier \"%S\" from \"%S\": Invalid "
                                                      "relative URL or base scheme is not hierarchical.",
                                                      specifier, location));
    }
    if (is_file_url || specifier_is_path(text)) TRY_OR(false, specifier, split_url(cx, specifier, &out->suffix));
    String *directory;
    bool depends_on_importer = !(is_file_url || is_builtin) || node_worker(cx)->files;
    TRY_OR(false, directory, depends_on_importer ? path_directory(cx, location) : ATOM(empty));
    return resolve_module(cx, RESOLVE_IMPORT, specifier, directory, location, &out->file);
}

static String *target_url(Context *cx, const ImportTarget *target) {
    String *url = target->file.path;
    if (target->file.format == FORMAT_BUILTIN)
        return has_scheme(string_chars(url)) ? url : string_format(cx, "node:%S", url);
    if (!chars_start_with(string_chars(url), "/")) return url;
    TRY_OR(NULL, url, path_to_url(cx, url));
    return string_length(target->suffix) == 0 ? url : string_format(cx, "%S%S", url, target->suffix);
}

/* `attributes` may be NULL. */
static bool check_target(Context *cx, const ImportTarget *target, Object *attributes) {
    String *path = target->file.path, *type = NULL;
    if (target->file.format == FORMAT_UNKNOWN)
        return FAIL(false,
                    throw_coded_type_error(cx, "ERR_UNKNOWN_FILE_EXTENSION", "Unknown file extension for %S", path));
    if (attributes) {
        Array *keys;
        TRY_OR(false, keys, object_own_keys(cx, attributes, KEYS_STRINGS));
        for (uint32_t i = 0; i < keys->length; i++) {
            if (!string_equals_ascii(value_as_string(array_at(keys, i)), "type"))
                return FAIL(false, throw_coded_type_error(cx, "ERR_IMPORT_ATTRIBUTE_UNSUPPORTED",
                                                          "Import attribute %Q is not supported", array_at(keys, i)));
            TRY_OR(false, type, value_to_string(cx, object_peek_own(cx, attributes, key_from_ascii(cx, "type"))));
        }
    }
    if (type && !string_equals_ascii(type, "json"))
        return FAIL(false,
                    throw_coded_type_error(cx, "ERR_IMPORT_ATTRIBUTE_UNSUPPORTED",
                                           "Import attribute \"type\" with value \"%S\" is not supported", type));
    if (type && target->file.format != FORMAT_JSON)
        return FAIL(false, throw_coded_type_error(cx, "ERR_IMPORT_ATTRIBUTE_TYPE_INCOMPATIBLE",
                                                  "Module \"%S\" is not of type \"json\"", path));
    if (!type && target->file.format == FORMAT_JSON)
        return FAIL(false, throw_coded_type_error(cx, "ERR_IMPORT_ATTRIBUTE_MISSING",
                                                  "Module \"%S\" needs an import attribute of \"type: json\"", path));
    return true;
}

static PropertyKey registry_key(Context *cx, const ImportTarget *target) {
    bool is_plain = target->file.format != FORMAT_BUILTIN && string_length(target->suffix) == 0;
    String *name = is_plain ? target->file.path : target_url(cx, target);
    return name ? key_from_string(cx, name) : KEY_NONE;
}

/* ---- Graphs ---- */

/* Takes over `unit`. */
static Module *add_source_module(Context *cx, const ImportTarget *target, Unit *unit) {
    SourceOrigin origin = {.name = target_url(cx, target)};
    if (!origin.name) return FAIL(NULL, unit_release(unit));
    Script *script;
    Module *module;
    PropertyKey key;
    TRY_OR(NULL, script, script_from_unit(cx, unit, &origin));
    STORE(cx, script->source, host, value_from_string(target->file.path));
    CHECK_OR(NULL, loader_note_source_map(cx, script->source));
    TRY_OR(NULL, module, module_new(cx, script));
    TRY_OR(NULL, key, registry_key(cx, target));
    return modules_register(cx, key, value_from_module(module)) ? module : NULL;
}

/* Asks the hooks of module.registerHooks(), and has them load what is new. MAYBE_NO if there are none. */
static Maybe resolve_with_hooks(Context *cx, String *specifier, Object *attributes, String *location,
                                ImportTarget *out) {
    static const char hooks[] = "internal/node/loaders/hooks";
    if (LIKELY(!loader_has_import_hooks(cx))) return MAYBE_NO;
    Value given = value_from_object_or_undefined(attributes), url, loaded;
    TRY_OR(MAYBE_FAILED, url,
           library_call(cx, hooks, "resolveImport",
                        ARGS(value_from_string(specifier), value_from_string(location), given)));
    if (!value_is_string(url)) return MAYBE_NO;
    String *name;
    PropertyKey key;
    TRY_OR(MAYBE_FAILED, name, string_flatten(cx, value_as_string(url)));
    *out = (ImportTarget){.suffix = ATOM(empty)};
    if (chars_start_with(string_chars(name), "file:/")) TRY_OR(MAYBE_FAILED, name, split_url(cx, name, &out->suffix));
    out->file = (Resolved){name, FORMAT_COMMONJS};
    TRY_OR(MAYBE_FAILED, key, registry_key(cx, out));
    const Module *known = registered_module(cx, key);
    if (known && known->script) return MAYBE_YES;
    TRY_OR(MAYBE_FAILED, loaded, library_call(cx, hooks, "loadImport", ARGS(url, value_from_string(name), given)));
    out->file.format = (ModuleFormat)value_as_int(array_at(value_as_array(loaded), 0));
    if (out->file.format != FORMAT_BUILTIN)
        TRY_OR(MAYBE_FAILED, out->data, value_to_string(cx, array_at(value_as_array(loaded), 1)));
    return MAYBE_YES;
}

/* The module for request `index` of `importer`, or with no importer, for import(). Its own requests are left alone. */
static Module *load_one(Context *cx, String *specifier, Object *attributes, String *location, const Module *importer,
                        uint32_t index) {
    ImportTarget target;
    PropertyKey key;
    Maybe is_hooked;
    TRY_OR(NULL, is_hooked, resolve_with_hooks(cx, specifier, attributes, location, &target));
    if (is_hooked == MAYBE_NO) {
        CHECK_OR(NULL, resolve_import(cx, specifier, location, &target));
        CHECK_OR(NULL, check_target(cx, &target, attributes));
    }
    TRY_OR(NULL, key, registry_key(cx, &target));
    Module *known = registered_module(cx, key);
    if (known && (known->script || target.file.format == FORMAT_JSON || !importer)) return known;
    if (target.file.format == FORMAT_JSON) return facade_with_everything(cx, &target, key);
    if (target.file.format == FORMAT_MODULE || target.file.format == FORMAT_DETECT) {
        Unit *unit;
        TRY_OR(NULL, unit,
               target.data ? compile_module_text(cx, target.data, target.file.path, target.file.format)
                           : load_unit(cx, &target.file));
        if (unit->module) return add_source_module(cx, &target, unit);
        unit_release(unit);
    }
    return facade_for_request(cx, &target, key, specifier, importer, index);
}

Value esm_find_module(Context *cx, const ModuleQuery *query) {
    Module *module = load_one(cx, query->specifier, query->attributes, query->location, query->importer, query->index);
    return module ? value_from_module(module) : VALUE_EXCEPTION;
}

/* ---- require() ---- */

/* A namespace that also has __esModule, which is how code compiled from ES modules recognises a default export. */
static Value namespace_with_marker(Context *cx, Module *module) {
    static const char text[] = "export * from 'm'; export { default } from 'm'; export const __esModule = true;";
    Script *script;
    Module *marked;
    TRY(script, script_compile(cx, string_from_ascii(cx, text), &(CompileOptions){.kind = UNIT_MODULE},
                               &(SourceOrigin){.name = ATOM(empty), .is_hidden = true}));
    TRY(marked, module_new(cx, script));
    module_set_requested(cx, marked, 0, module);
    CHECK(modules_evaluate(cx, marked));
    return result_from_object(module_namespace(cx, marked));
}

static bool imports_running_facade(const Module *module) {
    for (uint32_t i = 0; i < module_request_count(module); i++) {
        const Module *requested = module_requested(module, i);
        if (module_is_open(requested) && requested->status == MODULE_EVALUATING) return true;
    }
    return false;
}

Value esm_require(Context *cx, String *path, Unit *unit) {
    PropertyKey key = key_from_string(cx, path);
    Module *module = FAILED(key) ? NULL : registered_module(cx, key);
    if (module && !module->script) module = NULL; /* the file was CommonJS when it was imported */
    if (FAILED(key) || module) unit_release(unit);
    CHECK(key);
    if (!module) TRY(module, add_source_module(cx, &(ImportTarget){{path, FORMAT_MODULE}, ATOM(empty), NULL}, unit));
    Array *graph;
    TRY(graph, modules_load_graph(cx, module, NULL));
    for (uint32_t i = 0; i < graph->length; i++) {
        const Module *part = value_as_module(array_at(graph, i));
        if (part->script->function->is_async)
            return throw_coded_error(
                cx, "ERR_REQUIRE_ASYNC_MODULE",
                "require() cannot be used on an ESM graph with top-level await. Use import() instead.\n  Requiring %S",
                path);
        if (part->status == MODULE_EVALUATING || imports_running_facade(part))
            return throw_coded_error(cx, "ERR_REQUIRE_CYCLE_MODULE", "Cannot require() ES Module %S in a cycle.", path);
    }
    Value evaluation;
    TRY(evaluation, modules_evaluate(cx, module));
    value_as_promise(evaluation)->is_handled = true;
    if (value_as_promise(evaluation)->state == PROMISE_REJECTED)
        return throw_again(cx, value_as_promise(evaluation)->result);
    Object *namespace;
    TRY(namespace, module_namespace(cx, module));
    PropertyKey whole = key_from_ascii(cx, "module.exports");
    if (object_has(cx, namespace, whole) == MAYBE_YES) return object_get(cx, namespace, whole);
    bool needs_marker = object_has(cx, namespace, KEY(default)) == MAYBE_YES &&
                        object_has(cx, namespace, key_from_ascii(cx, "__esModule")) == MAYBE_NO;
    return needs_marker ? namespace_with_marker(cx, module) : value_from_object(namespace);
}

/* ---- The main module ---- */

static Value finish_main(Context *cx, Job *reaction) {
    node_worker(cx)->exit.awaits_entry = false;
    if (!reaction_is_rejection(reaction)) return VALUE_UNDEFINED;
    return value_is_object(reaction->argument) ? throw_value(cx, reaction->argument)
                                               : throw_again(cx, reaction->argument);
}

static Value evaluate_main(Context *cx, Job *job) {
    Value evaluation;
    TRY(evaluation, modules_evaluate(cx, value_as_module(job->data[0])));
    Promise *promise = value_as_promise(evaluation);
    if (promise->state == PROMISE_REJECTED) {
        promise->is_handled = true;
        return throw_again(cx, promise->result);
    }
    node_worker(cx)->exit.awaits_entry = true;
    promise_add_reaction(cx, promise, job_new(cx, finish_main));
    return VALUE_UNDEFINED;
}

/* As in Node, it runs as a microtask, so the microtasks that it queues come before its ticks. */
static bool run_main(Context *cx, Module *module) {
    CHECK_OR(false, module);
    CHECK_OR(false, modules_load_graph(cx, module, NULL));
    slot_set(cx, &main_es_module_slot, value_from_module(module));
    Job *job = job_new(cx, evaluate_main);
    job->data[0] = value_from_module(module);
    job_enqueue(cx, job);
    return true;
}

bool esm_run_main(Context *cx, String *path, Unit *unit) {
    return run_main(cx, add_source_module(cx, &(ImportTarget){{path, FORMAT_MODULE}, ATOM(empty), NULL}, unit));
}

bool esm_run_main_url(Context *cx, String *url) {
    String *location = chars_start_with(string_chars(url), "file:") ? ATOM(empty) : url;
    return run_main(cx, load_one(cx, url, NULL, location, NULL, 0));
}

/* ---- import() and import.meta ---- */

Value esm_import_dynamically(Context *cx, Source *referrer, String *specifier, Object *attributes) {
    while (referrer && value_is_undefined(referrer->host))
        referrer = referrer->introducer ? referrer->introducer->source : NULL;
    Value host = referrer ? referrer->host : slot_get(cx, &import_host_slot);
    if (value_is_nullish(host))
        return throw_coded_type_error(cx, "ERR_VM_DYNAMIC_IMPORT_CALLBACK_MISSING",
                                      "A dynamic import callback was not specified.");
    if (!value_is_string(host))
        return call_function(cx, host, VALUE_UNDEFINED,
                             ARGS(value_from_string(specifier), value_from_object(attributes)));
    return modules_import(cx, worker_realm(context_worker(cx)), value_as_string(host), specifier, attributes);
}

/* resolveImport(specifier, location): a URL. */
Value esm_resolve_import(Context *cx, Args args) {
    String *specifier, *location;
    ImportTarget target;
    TRY(specifier, args_string(cx, args, 0, "specifier"));
    TRY(location, args_string(cx, args, 1, "location"));
    Chars text = string_chars(specifier);
    if (has_scheme(text) && !chars_start_with(text, "file:")) return value_from_string(specifier);
    return resolve_import(cx, specifier, location, &target) ? result_from_string(target_url(cx, &target))
                                                            : VALUE_EXCEPTION;
}

/* importFrom(specifier, location) */
Value esm_import_from(Context *cx, Args args) {
    String *specifier, *location;
    TRY(specifier, args_string(cx, args, 0, "specifier"));
    TRY(location, args_string(cx, args, 1, "location"));
    return modules_import(cx, current_realm(cx), location, specifier, NULL);
}

static Value meta_resolve(Context *cx, Args args) {
    String *specifier, *location = value_as_string(args_data(args, 0)), *directory;
    ImportTarget target = {0};
    TRY(specifier, value_to_string(cx, args_get(args, 0)));
    if (loader_has_import_hooks(cx)) {
        Value url = library_call(cx, "internal/node/loaders/hooks", "resolveImport",
                                 ARGS(value_from_string(specifier), args_data(args, 0)));
        if (!value_is_undefined(url)) return url;
    }
    if (has_scheme(string_chars(specifier))) return value_from_string(specifier);
    if (!specifier_is_path(string_chars(specifier)) || !chars_start_with(string_chars(location), "/")) {
        CHECK(resolve_import(cx, specifier, location, &target));
        return result_from_string(target_url(cx, &target));
    }
    /* A path need not name a file that exists. */
    TRY(specifier, split_url(cx, specifier, &target.suffix));
    TRY(directory, path_directory(cx, location));
    TRY(target.file.path, path_resolve(cx, directory, specifier));
    Chars text = string_chars(specifier);
    bool names_directory = chars_end_with(text, "/") || chars_end_with(text, "/.") || chars_end_with(text, "/..") ||
                           (text.length <= 2 && chars_start_with(text, "."));
    if (names_directory && string_length(target.file.path) > 1)
        TRY(target.file.path, string_format(cx, "%S/", target.file.path));
    return result_from_string(target_url(cx, &target));
}

bool esm_init_import_meta(Context *cx, Module *module, Object *meta) {
    static const NativeSpec resolve_spec = {.call = meta_resolve, .name = "resolve", .length = 1};
    const Source *source = module->script->source;
    if (value_is_callable(module->host))
        return !FAILED(call_function(cx, module->host, VALUE_UNDEFINED, ARGS(value_from_object(meta))));
    if (!value_is_string(source->host) || module->realm != worker_realm(context_worker(cx))) return true;
    String *location = value_as_string(source->host), *directory;
    if (chars_start_with(string_chars(location), "/")) {
        TRY_OR(false, directory, path_directory(cx, location));
        object_put_named(cx, meta, "dirname", value_from_string(directory));
        object_put_named(cx, meta, "filename", source->host);
    }
    object_put_named(cx, meta, "main",
                     value_from_bool(value_is(slot_get(cx, &main_es_module_slot), value_from_module(module))));
    object_put_named(cx, meta, "resolve", value_from_object(native_closure_new(cx, &resolve_spec, ARGS(source->host))));
    object_put_named(cx, meta, "url", value_from_string(source->name));
    return true;
}
