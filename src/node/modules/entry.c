/* entry.c: running what a worker was started with, and binding('loader'). */
#include "features/console/console.h"
#include "features/typescript/typescript.h"
#include "node/modules/loader.h"
#include "node/read_file.h"

#include <unistd.h>

/* A preload has registered hooks, or replaced a step of require(). */
static bool run_customized(Context *cx, const Resolved *file) {
    bool is_imported =
        file->format == FORMAT_MODULE || (file->format != FORMAT_COMMONJS && loader_has_import_hooks(cx));
    if (!is_imported)
        return !FAILED(library_call(cx, "internal/node/loaders/commonjs", "loadFile",
                                    ARGS(value_from_string(file->path), VALUE_NULL, VALUE_TRUE)));
    String *url = path_to_url(cx, file->path);
    return url && esm_run_main_url(cx, url);
}

static bool run_file(Context *cx, String *path) {
    Resolved file;
    Unit *unit = NULL;
    Maybe is_customized;
    bool only_checks = node_process.options.checks_only;
    CHECK_OR(false, resolve_entry(cx, path, &file));
    TRY_OR(false, is_customized, only_checks ? MAYBE_NO : loader_is_customized(cx));
    if (is_customized == MAYBE_YES) return run_customized(cx, &file);
    if (file.format != FORMAT_JSON) TRY_OR(false, unit, load_unit(cx, &file));
    if (only_checks && unit) unit_release(unit);
    if (only_checks) return true;
    return unit && unit->module ? esm_run_main(cx, file.path, unit) : commonjs_run_main(cx, &file, unit);
}

/* ---- Evaluated text sees a module's variables, and each built-in module, as globals. They lie in an object between
 * the global and its prototype, so that the global keeps its shared table. ---- */

static const char *const variable_names[] = {"module", "exports", "require", "__filename", "__dirname"};
static const StaticLayout *eval_layout;

static Value get_builtin(Context *cx, Args args) {
    return library_require(cx, CONTAINER_OF(args_callee(args)->spec, LazySpec, native)->member);
}

void loader_init(const Host *host) {
    enum { MAX_PROPERTIES = 64 };
    static PropertySpec properties[MAX_PROPERTIES];
    static LazySpec getters[MAX_PROPERTIES], setters[MAX_PROPERTIES];
    uint32_t count = 0;
    for (; count < COUNT_OF(variable_names); count++)
        properties[count] = (PropertySpec){variable_names[count], SPEC_NUMBER, ATTR_HIDDEN, {.number = 0}};
    const char *name;
    for (uint32_t i = 0; (name = library_module_name(host, i)); i++) {
        if (strchr(name, '/') || strcmp(name, "module") == 0) continue;
        if (count == MAX_PROPERTIES) PANIC("the built-in modules have outgrown their table");
        getters[count] = (LazySpec){{.call = get_builtin, .name = "get"}, .member = name};
        setters[count] = (LazySpec){{.call = lazy_set, .name = "set", .length = 1}, .member = name};
        properties[count] = (PropertySpec){name,
                                           SPEC_ACCESSOR,
                                           ATTR_CONFIGURABLE,
                                           {.getter = &getters[count].native, .setter = &setters[count].native}};
        count++;
    }
    eval_layout = static_layout_new(properties, count);
}

static bool expose_variables(Context *cx, String *path, String *name) {
    Object *global = current_realm(cx)->global, *module;
    Value require;
    TRY_OR(false, module, commonjs_module_new(cx, path, VALUE_UNDEFINED));
    TRY_OR(false, require, commonjs_require_new(cx, module));
    const Value values[COUNT_OF(variable_names)] = {value_from_object(module),
                                                    object_peek_own(cx, module, key_from_ascii(cx, "exports")), require,
                                                    value_from_string(name), value_from_ascii(cx, ".")};
    Object *variables = object_new_lazy(cx, eval_layout, global->shape->prototype);
    for (uint32_t i = 0; i < COUNT_OF(values); i++) object_set_slot(cx, variables, i, values[i]);
    return !FAILED(ordinary_set_prototype(cx, global, variables));
}

static Unit *compile_either(Context *cx, String *text, const SourceOrigin *origin) {
    Unit *unit = unit_from_text(cx, string_chars(text), &(CompileOptions){.kind = UNIT_SCRIPT}, origin);
    return unit ? unit : unit_retry_as_module(cx, text, origin);
}

/* As in Node, text that is not JavaScript is tried as TypeScript. If it is not that either, the first error stands. */
static Unit *compile_source(Context *cx, String *text, const SourceOrigin *origin) {
    Value error, other;
    Unit *unit = compile_either(cx, text, origin);
    if (unit || !error_catch(cx, &error)) return unit;
    String *stripped = typescript_to_javascript(cx, text, origin->name);
    if (stripped && (unit = compile_either(cx, stripped, origin))) return unit;
    CHECK_OR(NULL, error_catch(cx, &other));
    Value code =
        value_is_object(other) ? object_peek_own(cx, value_as_object(other), key_from_ascii(cx, "code")) : VALUE_HOLE;
    bool is_unsupported =
        value_is_string(code) && string_equals_ascii(value_as_string(code), "ERR_UNSUPPORTED_TYPESCRIPT_SYNTAX");
    return FAIL(NULL, throw_value(cx, is_unsupported ? other : error));
}

/* Returns its completion value. */
static Value run_source(Context *cx, String *text, const char *name) {
    SourceOrigin origin = {.name = string_from_ascii(cx, name)};
    String *path;
    Script *script;
    TRY(path, process_cwd(cx));
    TRY(path, path_resolve(cx, path, origin.name));
    CHECK(expose_variables(cx, path, origin.name));
    Unit *unit;
    TRY(unit, compile_source(cx, text, &origin));
    if (node_process.options.checks_only) return FAIL(VALUE_UNDEFINED, unit_release(unit));
    if (unit->module) return result_from_success(esm_run_main(cx, path, unit));
    TRY(script, script_from_unit(cx, unit, &origin));
    STORE(cx, script->source, host, value_from_string(path));
    return script_run(cx, script, NULL);
}

bool loader_run_entry(Context *cx, EntryKind kind, String *entry) {
    switch (kind) {
    case ENTRY_FILE: return run_file(cx, entry);
    case ENTRY_SOURCE: return !FAILED(run_source(cx, entry, "[worker eval]"));
    case ENTRY_URL: return esm_run_main_url(cx, entry);
    }
    UNREACHABLE();
}

bool loader_run_main(Context *cx, const NodeOptions *options) {
    Value text, result;
    if (options->file) {
        String *directory = ATOM(empty), *path;
        TRY_OR(false, text, value_from_utf8(cx, options->file));
        if (options->file[0] != '/') TRY_OR(false, directory, process_cwd(cx));
        TRY_OR(false, path, path_resolve(cx, directory, value_as_string(text)));
        return run_file(cx, path);
    }
    if (options->is_interactive && !options->source) {
        String *directory, *path;
        TRY_OR(false, directory, process_cwd(cx));
        TRY_OR(false, path, path_resolve(cx, directory, string_from_ascii(cx, "<repl>")));
        CHECK_OR(false, expose_variables(cx, path, string_from_ascii(cx, "<repl>")));
    } else {
        TRY_OR(false, text,
               options->source ? value_from_utf8(cx, options->source)
                               : read_file(cx, NULL, STDIN_FILENO, READ_SOURCE, NULL));
        TRY_OR(false, result, run_source(cx, value_as_string(text), options->source ? "[eval]" : "[stdin]"));
        if (options->prints_result)
            CHECK_OR(false, call_method(cx, value_from_object(spec_object(cx, &console_spec)),
                                        key_from_ascii(cx, "log"), ARGS(result)));
    }
    return !options->is_interactive || !FAILED(library_call(cx, "internal/node/repl", "start", NO_ARGS));
}

/* ---- binding('loader') ---- */

/* createRequire(absolutePath) */
static Value loader_create_require(Context *cx, Args args) {
    String *path;
    Object *module;
    TRY(path, args_string(cx, args, 0, "filename"));
    TRY(module, commonjs_module_new(cx, path, VALUE_UNDEFINED));
    return commonjs_require_new(cx, module);
}

/* resolvePath(directory, path) */
static Value loader_resolve_path(Context *cx, Args args) {
    String *directory, *path;
    TRY(directory, args_string(cx, args, 0, "directory"));
    TRY(path, args_string(cx, args, 1, "path"));
    return result_from_string(path_resolve(cx, directory, path));
}

static Value loader_is_builtin(Context *cx, Args args) {
    String *name;
    TRY(name, value_to_string(cx, args_get(args, 0)));
    return value_from_bool(library_has_module(cx, string_chars(name)));
}

static Value loader_names_builtin(Context *cx, Args args) {
    String *specifier;
    TRY(specifier, args_string(cx, args, 0, "specifier"));
    return value_from_bool(specifier_names_builtin(cx, string_chars(specifier)));
}

static Value loader_builtin_names(Context *cx, UNUSED Args args) {
    Array *names = array_new(cx, 0);
    const char *name;
    for (uint32_t i = 0; (name = library_module_name(host_of(cx), i)); i++)
        CHECK(array_push(cx, names, value_from_ascii(cx, name)));
    return value_from_array(names);
}

COMPUTE(make_module, value_from_object(spec_constructor(cx, &commonjs_module_spec)))
COMPUTE(make_cache, value_from_object(slot_table(cx, &require_cache_slot)))

static const PropertySpec loader_natives[] = {
    METHOD("probe", 1, resolve_probe),
    METHOD("readPackage", 1, resolve_read_package),
    METHOD("resolveFrom", 3, commonjs_resolve_from),
    METHOD("resolveImport", 2, esm_resolve_import),
    METHOD("importFrom", 2, esm_import_from),
    METHOD("formatOf", 1, resolve_format_of),
    METHOD("compile", 4, commonjs_compile),
    METHOD("becomeMain", 1, commonjs_become_main),
    METHOD("refuseAddon", 1, commonjs_refuse_addon),
    METHOD("readSource", 1, customizing_read_source),
    METHOD("stripFile", 2, customizing_strip_file),
    METHOD("requireBuiltin", 1, customizing_require_builtin),
    METHOD("askBeforeLoading", 1, customizing_set, .variant = SETTING_ASKER),
    METHOD("hookImports", 0, customizing_set, .variant = SETTING_IMPORT_HOOKS),
    METHOD("noteSourceMapsIn", 1, customizing_set, .variant = SETTING_SOURCE_MAPS),
    METHOD("resolvePath", 2, loader_resolve_path),
    METHOD("createRequire", 1, loader_create_require),
    METHOD("isBuiltin", 1, loader_is_builtin),
    METHOD("namesBuiltin", 1, loader_names_builtin),
    METHOD("builtinNames", 0, loader_builtin_names),
    COMPUTED_PROPERTY("Module", make_module, ATTR_ALL),
    COMPUTED_PROPERTY("cache", make_cache, ATTR_ALL),
};

const Feature loader_feature = {
    .name = "modules",
    .is_safe = true,
    MODULES(LIBRARY_MODULE("module")),
    SHARED_OBJECTS(&commonjs_module_spec),
    BINDINGS(BINDING("loader", loader_natives)),
};
