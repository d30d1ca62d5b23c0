/* esm.c: loading graphs of ES modules.
 *
 * A module's location is its path, or its data: URL. The registry is keyed by that, plus any query and fragment.
 *
 * CommonJS, JSON and built-in modules appear in a graph as synthetic modules. An importer that names what it wants gets
 * one of its own with just those exports, filled in when its turn comes, so nothing has to guess them from source text.
 * Those that want the whole namespace of a CommonJS module share an open module, which learns its names in its turn.
 * Only if the graph has a cycle, through which they could look at it before then, are its names guessed meanwhile. */
#include "builtins/json/json.h"
#include "node/modules/loader.h"

RealmSlot import_host_slot;
static RealmSlot main_es_module_slot;

typedef struct Target {
    Resolved file;
    String *suffix; /* the query and fragment */
    String *data;   /* the contents of a data: URL, or what a hook has loaded; or NULL */
} Target;

/* ---- Resolution ---- */

static bool has_scheme(Chars specifier) {
    for (uint32_t i = 0; i < specifier.length; i++) {
        uint16_t unit = chars_at(specifier, i);
        if (unit == ':') return i > 0;
        if (digit_value(unit) == 36 && unit != '+' && unit != '-' && unit != '.') break;
    }
    return false;
}

static bool resolve_data_url(Context *cx, String *url, Target *out) {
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

static bool resolve_import(Context *cx, String *specifier, String *location, Target *out) {
    Chars text = string_chars(specifier);
    *out = (Target){.suffix = ATOM(empty)};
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

static String *target_url(Context *cx, const Target *target) {
    String *url = target->file.path;
    if (target->file.format == FORMAT_BUILTIN)
        return has_scheme(string_chars(url)) ? url : string_format(cx, "node:%S", url);
    if (!chars_start_with(string_chars(url), "/")) return url;
    TRY_OR(NULL, url, path_to_url(cx, url));
    return string_length(target->suffix) == 0 ? url : string_format(cx, "%S%S", url, target->suffix);
}

/* `attributes` may be NULL. */
static bool check_target(Context *cx, const Target *target, Object *attributes) {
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

static PropertyKey registry_key(Context *cx, const Target *target) {
    bool is_plain = target->file.format != FORMAT_BUILTIN && string_length(target->suffix) == 0;
    String *name = is_plain ? target->file.path : target_url(cx, target);
    return name ? key_from_string(cx, name) : KEY_NONE;
}

static Module *registered_module(Context *cx, PropertyKey key) {
    Value known = modules_lookup(cx, key);
    return value_is_hole(known) ? NULL : value_as_module(known);
}

/* ---- Synthetic modules ---- */

static bool is_whole_export(const String *name) {
    return name == ATOM(default) || string_equals_ascii(name, "module.exports");
}

/* `importer` is NULL if the module has every name that there is. */
static bool refuse_import(Context *cx, String *specifier, String *name, const Module *importer) {
    throw_syntax_error(cx, "The requested module '%S' does not provide an export named '%S'", specifier, name);
    const ModuleTables *tables = importer ? importer->script->source->unit->module : NULL;
    for (uint32_t i = 0; tables && i < tables->import_count + tables->indirect_export_count; i++) {
        const ModuleEntry *entry =
            i < tables->import_count ? &tables->imports[i] : &tables->indirect_exports[i - tables->import_count];
        if (!entry->import_name || !chars_equal(entry->import_name->chars, string_chars(name)) ||
            !chars_equal(module_request(importer, entry->request)->specifier->chars, string_chars(specifier)))
            continue;
        module_blame_import(cx, importer, entry);
        break;
    }
    return false;
}

static bool fill_exports(Context *cx, Module *module, Value exports, String *specifier, const Module *importer) {
    for (uint32_t i = 0; i < module->export_names->length; i++) {
        String *name = value_as_string(array_at(module->export_names, i));
        Value value = exports;
        CHECK_OR(false, context_poll(cx));
        if (!is_whole_export(name)) {
            Maybe is_there;
            TRY_OR(false, is_there,
                   value_is_object(exports) ? object_has(cx, value_as_object(exports), key_from_atom(name)) : MAYBE_NO);
            if (is_there == MAYBE_NO) return refuse_import(cx, specifier, name, importer);
            value = object_get(cx, value_as_object(exports), key_from_atom(name));
            /* A getter that throws leaves its export undefined. */
            if (FAILED(value)) {
                CHECK_OR(false, error_catch(cx, &value));
                continue;
            }
        }
        env_set(cx, module->env, i, value);
    }
    return true;
}

/* "default", and the enumerable properties of `exports`. */
static Array *all_export_names(Context *cx, Value exports) {
    Array *names = array_from_values(cx, (Value[]){ATOM_VALUE(default)}, 1), *keys;
    if (!value_is_object(exports)) return names;
    TRY_OR(NULL, keys, object_own_keys(cx, value_as_object(exports), KEYS_STRINGS | KEYS_ENUMERABLE));
    for (uint32_t i = 0; i < keys->length; i++) {
        String *name;
        CHECK_OR(NULL, context_poll(cx));
        TRY_OR(NULL, name, atom_from_string(cx, value_as_string(array_at(keys, i))));
        if (name != ATOM(default)) CHECK_OR(NULL, array_push(cx, names, value_from_string(name)));
    }
    return names;
}

enum { FACADE_PATH, FACADE_FORMAT, FACADE_SPECIFIER, FACADE_MODULE, FACADE_IMPORTER };

static Value evaluate_facade(Context *cx, Args args) {
    Resolved file = {value_as_string(args_data(args, FACADE_PATH)),
                     (ModuleFormat)value_as_int(args_data(args, FACADE_FORMAT))};
    Module *module = value_as_module(args_data(args, FACADE_MODULE));
    Value exports;
    TRY(exports, commonjs_load(cx, &file, VALUE_UNDEFINED));
    if (module_is_open(module)) {
        Array *names;
        TRY(names, all_export_names(cx, exports));
        CHECK(module_close(cx, module, names));
    }
    Value importer = args_data(args, FACADE_IMPORTER);
    return result_from_success(fill_exports(cx, module, exports, value_as_string(args_data(args, FACADE_SPECIFIER)),
                                            value_is_undefined(importer) ? NULL : value_as_module(importer)));
}

static Value guess_names(Context *cx, Args args) {
    Value names;
    Array *list, *strings = array_new(cx, 0);
    TRY(names, library_call(cx, "internal/node/loaders/export_names", "guessExportNames", ARGS(args_data(args, 0))));
    TRY(list, list_from_array_like(cx, names));
    for (uint32_t i = 0; i < list->length; i++) {
        if (value_is_string(array_at(list, i))) CHECK(array_push(cx, strings, array_at(list, i)));
    }
    return value_from_array(strings);
}

/* It loads the target when it is evaluated. Without `names` it is open, and exports everything. */
static Module *deferred_facade(Context *cx, const Target *target, String *specifier, Array *names,
                               const Module *importer) {
    static const NativeSpec evaluator = {.call = evaluate_facade, .name = ""},
                            guesser = {.call = guess_names, .name = ""};
    if (target->file.format == FORMAT_BUILTIN) CHECK_OR(NULL, library_require_public(cx, target->file.path));
    Module *module;
    TRY_OR(NULL, module,
           names ? module_new_synthetic(cx, names, VALUE_UNDEFINED) : module_new_open(cx, VALUE_UNDEFINED));
    Object *function = native_closure_new(
        cx, &evaluator,
        ARGS(value_from_string(target->file.path), value_from_int(target->file.format), value_from_string(specifier),
             value_from_module(module), importer ? value_from_module(importer) : VALUE_UNDEFINED));
    STORE(cx, module, evaluator, value_from_object(function));
    if (names) return module;
    function = native_closure_new(cx, &guesser, ARGS(value_from_string(target->file.path)));
    STORE(cx, module, host, value_from_object(function));
    return module;
}

/* For JSON and built-in modules, whose loading no script can observe. */
static Module *immediate_facade(Context *cx, const Target *target) {
    Value exports;
    Array *names;
    Module *module;
    TRY_OR(NULL, exports,
           target->data ? json_parse(cx, target->data, NULL) : commonjs_load(cx, &target->file, VALUE_UNDEFINED));
    TRY_OR(NULL, names, all_export_names(cx, target->file.format == FORMAT_JSON ? VALUE_UNDEFINED : exports));
    TRY_OR(NULL, module, module_new_synthetic(cx, names, VALUE_UNDEFINED));
    return fill_exports(cx, module, exports, target->file.path, NULL) ? module : NULL;
}

static Module *facade_with_everything(Context *cx, const Target *target, PropertyKey key) {
    Module *module = registered_module(cx, key);
    if (module) return module;
    bool is_commonjs = target->file.format != FORMAT_JSON && target->file.format != FORMAT_BUILTIN;
    TRY_OR(NULL, module,
           is_commonjs ? deferred_facade(cx, target, target->file.path, NULL, NULL) : immediate_facade(cx, target));
    return modules_register(cx, key, value_from_module(module)) ? module : NULL;
}

/* Adds the names that `entries` take from request `index`. MAYBE_NO if one wants the whole namespace. */
static Maybe collect_names(Context *cx, const ModuleEntry *entries, uint32_t count, uint32_t index, Array *names) {
    for (const ModuleEntry *entry = entries; count-- > 0; entry++) {
        CHECK_OR(MAYBE_FAILED, context_poll(cx));
        if (entry->request != index) continue;
        if (!entry->import_name) return MAYBE_NO;
        Value name;
        TRY_OR(MAYBE_FAILED, name, result_from_string(atom_from_name(cx, entry->import_name)));
        uint32_t i = 0;
        while (i < names->length && !value_is(array_at(names, i), name)) i++;
        if (i == names->length) CHECK_OR(MAYBE_FAILED, array_push(cx, names, name));
    }
    return MAYBE_YES;
}

static Maybe requested_names(Context *cx, const Module *importer, uint32_t index, Array *names) {
    const ModuleTables *tables = importer->script->source->unit->module;
    Maybe result = collect_names(cx, tables->imports, tables->import_count, index, names);
    if (result == MAYBE_YES)
        result = collect_names(cx, tables->indirect_exports, tables->indirect_export_count, index, names);
    for (uint32_t i = 0; result == MAYBE_YES && i < tables->star_export_count; i++)
        result = maybe_from_bool(tables->star_exports[i].request != index);
    return result;
}

/* ---- Graphs ---- */

/* Takes over `unit`. */
static Module *add_source_module(Context *cx, const Target *target, Unit *unit) {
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
static Maybe resolve_with_hooks(Context *cx, String *specifier, Object *attributes, String *location, Target *out) {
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
    *out = (Target){.suffix = ATOM(empty)};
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
    Target target;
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
    Array *names = array_new(cx, 0);
    Maybe has_names;
    TRY_OR(NULL, has_names, importer ? requested_names(cx, importer, index, names) : MAYBE_NO);
    return has_names == MAYBE_YES ? deferred_facade(cx, &target, specifier, names, importer)
                                  : facade_with_everything(cx, &target, key);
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
    if (!module) TRY(module, add_source_module(cx, &(Target){{path, FORMAT_MODULE}, ATOM(empty), NULL}, unit));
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
    return run_main(cx, add_source_module(cx, &(Target){{path, FORMAT_MODULE}, ATOM(empty), NULL}, unit));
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
    Target target;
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
    Target target = {0};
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
