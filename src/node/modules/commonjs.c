/* commonjs.c: require() and module objects. lib/module.js adds what few scripts use. */
#include "node/modules/loader.h"

RealmSlot require_cache_slot;
static RealmSlot main_module_slot;

static const char STEPS[] = "internal/node/loaders/commonjs";

enum { REQUIRE_MODULE, REQUIRE_FILENAME, REQUIRE_DIRECTORY, REQUIRE_DATA_COUNT };

static void init_module(Context *cx, Object *module, Value id, Value filename, Value directory, Value parent) {
    object_add(cx, module, key_from_ascii(cx, "id"), id, ATTR_ALL);
    object_add(cx, module, key_from_ascii(cx, "path"), directory, ATTR_ALL);
    object_add(cx, module, key_from_ascii(cx, "exports"), value_from_object(object_new(cx)), ATTR_ALL);
    object_add(cx, module, key_from_ascii(cx, "filename"), filename, ATTR_ALL);
    object_add(cx, module, key_from_ascii(cx, "loaded"), VALUE_FALSE, ATTR_ALL);
    object_add(cx, module, key_from_ascii(cx, "children"), value_from_array(array_new(cx, 0)), ATTR_ALL);
    object_add(cx, module, key_from_ascii(cx, "parent"), parent, ATTR_HIDDEN);
}

Object *commonjs_module_new(Context *cx, String *filename, Value parent) {
    enum { PROPERTY_COUNT = 7 };
    String *directory;
    TRY_OR(NULL, directory, path_directory(cx, filename));
    Shape *shape = shape_for_prototype(cx, current_realm(cx), spec_object(cx, &commonjs_module_spec), KIND_OBJECT);
    Object *module = object_alloc(cx, KIND_OBJECT, shape, sizeof(Object), PROPERTY_COUNT);
    init_module(cx, module, value_from_string(filename), value_from_string(filename), value_from_string(directory),
                parent);
    return module;
}

/* ---- require ---- */

static String *args_specifier(Context *cx, Args args, const char *name) {
    String *specifier;
    TRY_OR(NULL, specifier, args_string(cx, args, 0, name));
    return string_length(specifier) != 0
               ? specifier
               : FAIL(NULL, throw_coded_type_error(cx, "ERR_INVALID_ARG_VALUE",
                                                   "The argument '%s' must be a non-empty string. Received ''", name));
}

static bool resolve_for(Context *cx, const Value *data, String *specifier, Resolved *out) {
    return resolve_module(cx, RESOLVE_REQUIRE, specifier, value_as_string(data[REQUIRE_DIRECTORY]),
                          value_as_string(data[REQUIRE_FILENAME]), out);
}

static Value load_usually(Context *cx, const Resolved *file, Value parent);

/* A module's `require` function calls its `require` method, if scripts could notice that. */
static Value require_for(Context *cx, const Value *data, Args args, bool is_method) {
    String *specifier;
    Resolved file;
    Maybe is_customized;
    TRY(specifier, args_specifier(cx, args, "id"));
    TRY(is_customized, loader_is_customized(cx));
    if (is_customized == MAYBE_YES)
        return is_method ? library_call(cx, STEPS, "loadRequest", ARGS(args.values[0], data[REQUIRE_MODULE]))
                         : call_method(cx, data[REQUIRE_MODULE], key_from_ascii(cx, "require"), ARGS(args.values[0]));
    CHECK(resolve_for(cx, data, specifier, &file));
    return load_usually(cx, &file, data[REQUIRE_MODULE]);
}

static Value require_call(Context *cx, Args args) { return require_for(cx, args_callee(args)->data, args, false); }

static Value resolved_name(Context *cx, const Resolved *file) {
    if (file->format == FORMAT_BUILTIN && !library_has_module(cx, string_chars(file->path)))
        return throw_coded_error(cx, "MODULE_NOT_FOUND", "Cannot find module '%S'", file->path);
    return value_from_string(file->path);
}

static Value require_resolve(Context *cx, Args args) {
    String *specifier;
    Resolved file;
    TRY(specifier, args_specifier(cx, args, "request"));
    Maybe is_customized;
    TRY(is_customized, loader_is_customized(cx));
    if (is_customized == MAYBE_YES)
        return library_call(cx, STEPS, "resolveThroughHooks",
                            ARGS(args.values[0], args_data(args, REQUIRE_MODULE), args_get(args, 1)));
    if (value_is_object(args_get(args, 1)))
        return library_call(cx, "internal/node/modules", "resolveWithOptions",
                            ARGS(args.values[0], args.values[1], args_data(args, REQUIRE_DIRECTORY),
                                 args_data(args, REQUIRE_FILENAME)));
    CHECK(resolve_for(cx, args_callee(args)->data, specifier, &file));
    return resolved_name(cx, &file);
}

static Value require_paths(Context *cx, Args args) {
    return library_call(cx, "internal/node/modules", "searchedPaths", ARGS(args_get(args, 0), args_data(args, 0)));
}

Value commonjs_resolve_from(Context *cx, Args args) {
    String *specifier, *directory, *parent;
    Resolved file;
    TRY(specifier, args_specifier(cx, args, "request"));
    TRY(directory, args_string(cx, args, 1, "directory"));
    TRY(parent, args_string(cx, args, 2, "parent"));
    TRY(directory, path_resolve(cx, ATOM(empty), directory));
    CHECK(resolve_module(cx, RESOLVE_REQUIRE, specifier, directory, parent, &file));
    return resolved_name(cx, &file);
}

static bool read_require_data(Context *cx, Object *module, Value data[REQUIRE_DATA_COUNT]) {
    Value filename;
    String *path;
    TRY_OR(false, filename, object_get_named(cx, module, "filename"));
    TRY_OR(false, path, value_is_string(filename) ? string_flatten(cx, value_as_string(filename)) : ATOM(empty));
    if (!chars_start_with(string_chars(path), "/")) {
        String *directory;
        TRY_OR(false, directory, process_cwd(cx));
        TRY_OR(false, path,
               path_resolve(cx, directory, string_length(path) != 0 ? path : string_from_ascii(cx, "[module]")));
    }
    data[REQUIRE_MODULE] = value_from_object(module);
    data[REQUIRE_FILENAME] = value_from_string(path);
    TRY_OR(false, data[REQUIRE_DIRECTORY], result_from_string(path_directory(cx, path)));
    return true;
}

/* Few modules use it, so it is made when it is first read. */
static Value get_resolve(Context *cx, Args args) {
    static const NativeSpec resolve_spec = {.call = require_resolve, .name = "resolve", .length = 2};
    static const NativeSpec paths_spec = {.call = require_paths, .name = "paths", .length = 1};
    const Value *data = args_callee(args)->data;
    Object *resolve = native_closure_new(cx, &resolve_spec, REQUIRE_DATA_COUNT, data);
    function_reify(cx, resolve);
    object_put_named(cx, resolve, "paths",
                     value_from_object(native_closure_new(cx, &paths_spec, ARGS(data[REQUIRE_DIRECTORY]))));
    if (value_is_object(args_this(args))) {
        Descriptor descriptor = descriptor_for_data(value_from_object(resolve), ATTR_ALL);
        CHECK(object_define(cx, value_as_object(args_this(args)), KEY(resolve), &descriptor));
    }
    return value_from_object(resolve);
}

static Value set_resolve(Context *cx, Args args) {
    Descriptor descriptor = descriptor_for_data(args_get(args, 0), ATTR_ALL);
    if (value_is_object(args_this(args)))
        CHECK(object_define(cx, value_as_object(args_this(args)), KEY(resolve), &descriptor));
    return VALUE_UNDEFINED;
}

static Value extensions_accessor(Context *cx) {
    static const LazySpec getter = {{.call = lazy_call, .name = "get"}, STEPS, "getExtensions"},
                          setter = {{.call = lazy_call, .name = "set"}, STEPS, "setExtensions"};
    static RealmSlot slot;
    if (value_is_undefined(slot_get(cx, &slot))) {
        Object *get = native_new(cx, &getter.native);
        slot_set(cx, &slot, value_from_internal(&accessor_new(cx, get, native_new(cx, &setter.native))->cell));
    }
    return slot_get(cx, &slot);
}

static Value require_new(Context *cx, const Value data[REQUIRE_DATA_COUNT]) {
    static const NativeSpec require_spec = {.call = require_call, .name = "require", .length = 1};
    static const NativeSpec getter = {.call = get_resolve, .name = "get"},
                            setter = {.call = set_resolve, .name = "set"};
    static RealmSlot setter_slot;
    const Attributes lazy = ATTR_ACCESSOR | ATTR_CONFIGURABLE | ATTR_ENUMERABLE;
    Object *require = native_closure_new(cx, &require_spec, REQUIRE_DATA_COUNT, data);
    Object *get = native_closure_new(cx, &getter, REQUIRE_DATA_COUNT, data);
    function_reify(cx, require);
    Accessor *resolve = accessor_new(cx, get, value_as_object(slot_function(cx, &setter_slot, &setter)));
    object_add(cx, require, KEY(resolve), value_from_internal(&resolve->cell), lazy);
    object_add(cx, require, key_from_ascii(cx, "main"), slot_get(cx, &main_module_slot), ATTR_ALL);
    object_add(cx, require, key_from_ascii(cx, "extensions"), extensions_accessor(cx), lazy);
    object_add(cx, require, key_from_ascii(cx, "cache"), value_from_object(slot_table(cx, &require_cache_slot)),
               ATTR_ALL);
    return value_from_object(require);
}

Value commonjs_require_new(Context *cx, Object *module) {
    Value data[REQUIRE_DATA_COUNT];
    CHECK(read_require_data(cx, module, data));
    return require_new(cx, data);
}

/* ---- Loading ---- */

static Value run_body(Context *cx, Object *module, String *path, Value directory, Unit *unit) {
    Script *script;
    TRY(script, script_from_unit(cx, unit, &(SourceOrigin){.name = path}));
    STORE(cx, script->source, host, value_from_string(path));
    CHECK(loader_note_source_map(cx, script->source));
    Value exports;
    TRY(exports, object_get_named(cx, module, "exports"));
    const Value data[] = {value_from_object(module), value_from_string(path), directory};
    Value require = require_new(cx, data), body = value_from_object(&function_new(cx, script, NULL)->object);
    return call_function(cx, body, exports,
                         ARGS(exports, require, data[REQUIRE_MODULE], data[REQUIRE_FILENAME], data[REQUIRE_DIRECTORY]));
}

static Value refuse_addon(Context *cx, String *path) {
    return throw_coded_error(cx, "ERR_DLOPEN_DISABLED", "Cannot load native addon %S: Mayfly does not support them",
                             path);
}

Value commonjs_refuse_addon(Context *cx, Args args) {
    String *path;
    TRY(path, args_string(cx, args, 0, "filename"));
    return refuse_addon(cx, path);
}

/* compile(module, text, filename, format) */
Value commonjs_compile(Context *cx, Args args) {
    String *text, *path, *directory;
    Unit *unit;
    Value exports;
    if (!value_is_object(args_get(args, 0))) return throw_invalid_this(cx, "Module");
    Object *module = value_as_object(args.values[0]);
    TRY(text, args_string(cx, args, 1, "content"));
    TRY(path, args_string(cx, args, 2, "filename"));
    TRY(directory, chars_start_with(string_chars(path), "/") ? path_directory(cx, path) : process_cwd(cx));
    TRY(unit, compile_module_text(cx, text, path, (ModuleFormat)value_as_int(args_get(args, 3))));
    if (!unit->module) return run_body(cx, module, path, value_from_string(directory), unit);
    TRY(exports, esm_require(cx, path, unit));
    return result_from_success(
        !FAILED(object_set_with(cx, module, key_from_ascii(cx, "exports"), exports, args.values[0])));
}

/* `unit` is NULL unless it has been loaded already. */
static bool evaluate(Context *cx, Object *module, const Resolved *file, Unit *unit) {
    Value exports;
    if (file->format == FORMAT_JSON) {
        TRY_OR(false, exports, load_json(cx, file->path));
    } else {
        if (chars_end_with(string_chars(file->path), ".node")) return FAIL(false, refuse_addon(cx, file->path));
        if (!unit) TRY_OR(false, unit, load_unit(cx, file));
        if (!unit->module)
            return !FAILED(
                run_body(cx, module, file->path, object_peek_own(cx, module, key_from_ascii(cx, "path")), unit));
        TRY_OR(false, exports, esm_require(cx, file->path, unit));
    }
    object_put_named(cx, module, "exports", exports);
    return true;
}

static Value load_into(Context *cx, Object *module, PropertyKey key, const Resolved *file, Unit *unit) {
    Object *cache = slot_table(cx, &require_cache_slot);
    if (!object_put(cx, cache, key, value_from_object(module), ATTR_ALL)) {
        if (unit) unit_release(unit);
        return VALUE_EXCEPTION;
    }
    if (!evaluate(cx, module, file, unit)) {
        ordinary_delete(cx, cache, key);
        return VALUE_EXCEPTION;
    }
    CHECK(object_set_with(cx, module, key_from_ascii(cx, "loaded"), VALUE_TRUE, value_from_object(module)));
    return object_get_named(cx, module, "exports");
}

static Value load_usually(Context *cx, const Resolved *file, Value parent) {
    if (file->format == FORMAT_BUILTIN) return library_require_public(cx, file->path);
    PropertyKey key;
    Value known, exports;
    Object *module;
    TRY(key, key_from_string(cx, file->path));
    TRY(known, object_get(cx, slot_table(cx, &require_cache_slot), key));
    if (value_is_object(known)) return object_get_named(cx, value_as_object(known), "exports");
    TRY(module, commonjs_module_new(cx, file->path, parent));
    TRY(exports, load_into(cx, module, key, file, NULL));
    Value siblings = value_is_object(parent)
                         ? object_peek_own(cx, value_as_object(parent), key_from_ascii(cx, "children"))
                         : VALUE_HOLE;
    if (value_is_kind(siblings, KIND_ARRAY) && array_is_simple(cx, value_as_array(siblings)))
        CHECK(array_push(cx, value_as_array(siblings), value_from_object(module)));
    return exports;
}

Value commonjs_load(Context *cx, const Resolved *file, Value parent) {
    Maybe is_customized;
    TRY(is_customized, file->format == FORMAT_BUILTIN ? MAYBE_NO : loader_is_customized(cx));
    return is_customized == MAYBE_YES ? library_call(cx, STEPS, "loadFile", ARGS(value_from_string(file->path), parent))
                                      : load_usually(cx, file, parent);
}

static void become_main(Context *cx, Object *module) {
    object_put_named(cx, module, "id", value_from_ascii(cx, "."));
    slot_set(cx, &main_module_slot, value_from_object(module));
}

Value commonjs_become_main(Context *cx, Args args) {
    if (value_is_kind(args_get(args, 0), KIND_OBJECT)) become_main(cx, value_as_object(args.values[0]));
    return VALUE_UNDEFINED;
}

bool commonjs_run_main(Context *cx, const Resolved *file, Unit *unit) {
    PropertyKey key = key_from_string(cx, file->path);
    Object *module = FAILED(key) ? NULL : commonjs_module_new(cx, file->path, VALUE_NULL);
    if (!module) {
        if (unit) unit_release(unit);
        return false;
    }
    become_main(cx, module);
    return !FAILED(load_into(cx, module, key, file, unit));
}

/* ---- Module ---- */

static Value module_construct(Context *cx, Args args) {
    CHECK(args_require_new(cx, args));
    Value prototype;
    String *id, *directory;
    TRY(prototype, value_get(cx, args_new_target(args), KEY(prototype)));
    TRY(id, value_is_undefined(args_get(args, 0)) ? ATOM(empty) : value_to_string(cx, args_get(args, 0)));
    TRY(directory, path_directory(cx, id));
    Object *module = object_new_with_prototype(cx, value_is_object(prototype) ? value_as_object(prototype)
                                                                              : spec_object(cx, &commonjs_module_spec));
    init_module(cx, module, value_from_string(id), VALUE_NULL, value_from_string(directory), args_get(args, 1));
    return value_from_object(module);
}

static Value module_require(Context *cx, Args args) {
    if (!value_is_object(args_this(args))) return throw_invalid_this(cx, "Module");
    Value data[REQUIRE_DATA_COUNT];
    CHECK(read_require_data(cx, value_as_object(args_this(args)), data));
    return require_for(cx, data, args, true);
}

COMPUTE(make_constructor, value_from_object(spec_constructor(cx, &commonjs_module_spec)))

static const PropertySpec module_properties[] = {
    COMPUTED_PROPERTY("constructor", make_constructor, ATTR_HIDDEN),
    METHOD("require", 1, module_require),
    LAZY_METHOD("_compile", 2, "internal/node/loaders/commonjs"),
    LAZY_ACCESSOR("paths", "internal/node/modules", "getPaths", "setPaths"),
};
const ObjectSpec commonjs_module_spec = {OBJECT_SPEC(module_properties),
                                         .constructor = CONSTRUCTOR("Module", 0, module_construct)};
