/* commonjs.c: require() and module objects. lib/module.js adds what few scripts use. */
#include "node/modules/loader.h"

RealmSlot require_cache_slot;
static RealmSlot main_module_slot;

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

static Value require_for(Context *cx, const Value *data, Args args) {
    String *specifier;
    Resolved file;
    TRY(specifier, args_specifier(cx, args, "id"));
    CHECK(resolve_for(cx, data, specifier, &file));
    return commonjs_load(cx, &file, data[REQUIRE_MODULE]);
}

static Value require_call(Context *cx, Args args) { return require_for(cx, args_callee(args)->data, args); }

static Value resolved_name(Context *cx, const Resolved *file) {
    if (file->format == FORMAT_BUILTIN && !library_has_module(cx, string_chars(file->path)))
        return throw_coded_error(cx, "MODULE_NOT_FOUND", "Cannot find module '%S'", file->path);
    return value_from_string(file->path);
}

static Value require_resolve(Context *cx, Args args) {
    String *specifier;
    Resolved file;
    TRY(specifier, args_specifier(cx, args, "request"));
    if (value_is_object(args_get(args, 1)))
        return library_call(cx, "internal/node/modules", "resolveWithOptions",
                            ARGS(args.values[0], args.values[1], args_data(args, REQUIRE_DIRECTORY),
                                 args_data(args, REQUIRE_FILENAME)));
    CHECK(resolve_for(cx, args_callee(args)->data, specifier, &file));
    return resolved_name(cx, &file);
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

static Value require_new(Context *cx, const Value data[REQUIRE_DATA_COUNT]) {
    static const NativeSpec require_spec = {.call = require_call, .name = "require", .length = 1};
    static const NativeSpec resolve_spec = {.call = require_resolve, .name = "resolve", .length = 2};
    Object *require = native_closure_new(cx, &require_spec, REQUIRE_DATA_COUNT, data);
    function_reify(cx, require);
    object_add(cx, require, KEY(resolve),
               value_from_object(native_closure_new(cx, &resolve_spec, REQUIRE_DATA_COUNT, data)), ATTR_ALL);
    object_add(cx, require, key_from_ascii(cx, "main"), slot_get(cx, &main_module_slot), ATTR_ALL);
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

static Value run_body(Context *cx, Object *module, String *path, Unit *unit) {
    Script *script;
    TRY(script, script_from_unit(cx, unit, &(SourceOrigin){.name = path}));
    STORE(cx, script->source, host, value_from_string(path));
    Value exports = object_peek_own(cx, module, key_from_ascii(cx, "exports"));
    const Value data[] = {value_from_object(module), value_from_string(path),
                          object_peek_own(cx, module, key_from_ascii(cx, "path"))};
    Value require = require_new(cx, data), body = value_from_object(&function_new(cx, script, NULL)->object);
    return call_function(cx, body, exports,
                         ARGS(exports, require, data[REQUIRE_MODULE], data[REQUIRE_FILENAME], data[REQUIRE_DIRECTORY]));
}

/* `unit` is NULL unless it has been loaded already. */
static bool evaluate(Context *cx, Object *module, const Resolved *file, Unit *unit) {
    Value exports;
    if (file->format == FORMAT_JSON) {
        TRY_OR(false, exports, load_json(cx, file->path));
    } else {
        if (chars_end_with(string_chars(file->path), ".node"))
            return FAIL(false,
                        throw_coded_error(cx, "ERR_DLOPEN_DISABLED",
                                          "Cannot load native addon %S: Mayfly does not support them", file->path));
        if (!unit) TRY_OR(false, unit, load_unit(cx, file));
        if (!unit->module) return !FAILED(run_body(cx, module, file->path, unit));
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

Value commonjs_load(Context *cx, const Resolved *file, Value parent) {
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

bool commonjs_run_main(Context *cx, const Resolved *file, Unit *unit) {
    PropertyKey key = key_from_string(cx, file->path);
    Object *module = FAILED(key) ? NULL : commonjs_module_new(cx, file->path, VALUE_NULL);
    if (!module) {
        if (unit) unit_release(unit);
        return false;
    }
    object_put_named(cx, module, "id", value_from_ascii(cx, "."));
    slot_set(cx, &main_module_slot, value_from_object(module));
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
    return require_for(cx, data, args);
}

COMPUTE(make_constructor, value_from_object(spec_constructor(cx, &commonjs_module_spec)))

static const PropertySpec module_properties[] = {
    COMPUTED_PROPERTY("constructor", make_constructor, ATTR_HIDDEN),
    METHOD("require", 1, module_require),
    LAZY_ACCESSOR("paths", "internal/node/modules", "getPaths", "setPaths"),
};
const ObjectSpec commonjs_module_spec = {OBJECT_SPEC(module_properties),
                                         .constructor = CONSTRUCTOR("Module", 0, module_construct)};
