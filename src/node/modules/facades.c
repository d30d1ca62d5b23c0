/* facades.c: the stand-ins for modules that are not ES modules.
 *
 * CommonJS, JSON and built-in modules appear in a graph as synthetic modules. An importer that names what it wants gets
 * one of its own with just those exports, filled in when its turn comes, so nothing has to guess them from source text.
 * Those that want the whole namespace of a CommonJS module share an open module, which learns its names in its turn.
 * Only if the graph has a cycle, through which they could look at it before then, are its names guessed meanwhile. */
#include "node/modules/facades.h"

#include "builtins/json/json.h"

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
static Module *deferred_facade(Context *cx, const ImportTarget *target, String *specifier, Array *names,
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
static Module *immediate_facade(Context *cx, const ImportTarget *target) {
    Value exports;
    Array *names;
    Module *module;
    TRY_OR(NULL, exports,
           target->data ? json_parse(cx, target->data, NULL) : commonjs_load(cx, &target->file, VALUE_UNDEFINED));
    TRY_OR(NULL, names, all_export_names(cx, target->file.format == FORMAT_JSON ? VALUE_UNDEFINED : exports));
    TRY_OR(NULL, module, module_new_synthetic(cx, names, VALUE_UNDEFINED));
    return fill_exports(cx, module, exports, target->file.path, NULL) ? module : NULL;
}

Module *facade_with_everything(Context *cx, const ImportTarget *target, PropertyKey key) {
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

Module *facade_for_request(Context *cx, const ImportTarget *target, PropertyKey key, String *specifier,
                           const Module *importer, uint32_t index) {
    Array *names = array_new(cx, 0);
    Maybe has_names;
    TRY_OR(NULL, has_names, importer ? requested_names(cx, importer, index, names) : MAYBE_NO);
    return has_names == MAYBE_YES ? deferred_facade(cx, target, specifier, names, importer)
                                  : facade_with_everything(cx, target, key);
}
