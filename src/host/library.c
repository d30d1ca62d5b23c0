/* library.c: loading the built-in modules and the bindings, and the properties that load them on first use. */
#include "host/library.h"
#include "host/library_files.h"
#include "vm/exec/script.h"

enum { NOT_FOUND = -1 };

static int32_t find_file(Chars name) {
    bool is_common = !chars_start_with(name, "internal/inspector/");
    uint32_t low = is_common ? 0 : library_common_count, high = is_common ? library_common_count : library_file_count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        int order = chars_compare(name, chars_from_ascii(library_files[middle].name));
        if (order == 0) return (int32_t)middle;
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return NOT_FOUND;
}

static NodeObjectId find_native_module(const WebHost *host, Chars name) {
    for (size_t i = 0; i < host->module_count; i++) {
        if (chars_equal(name, chars_from_ascii(host->modules[i].name))) return host->modules[i].object;
    }
    return NODE_NO_OBJECT;
}

static Tuple *loaded_parts(Context *cx) {
    if (value_is_undefined(node_slot(cx, SLOT_LIBRARY))) {
        Tuple *parts;
        uint32_t file_count = current_realm(cx)->is_invisible ? library_file_count : library_common_count;
        TRY_OR(NULL, parts, tuple_new(cx, web_host(cx)->binding_count + file_count));
        node_set_slot(cx, SLOT_LIBRARY, value_from_internal(&parts->cell));
    }
    return (Tuple *)value_as_cell(node_slot(cx, SLOT_LIBRARY));
}

static Value internal_binding(Context *cx, Args args) {
    const WebHost *host = web_host(cx);
    String *name;
    Tuple *parts;
    TRY(name, args_string(cx, args, 0, "name"));
    TRY(parts, loaded_parts(cx));
    for (uint32_t i = 0; i < host->binding_count; i++) {
        if (!string_equals_ascii(name, host->bindings[i].name)) continue;
        if (parts->items[i].bits) return parts->items[i];
        const NodeBinding *binding = host->bindings[i].binding;
        if (binding->reaches_system) CHECK(host->check_access(cx, host->bindings[i].name));
        Object *natives = object_new_with_prototype(cx, NULL);
        CHECK(object_put_specs(cx, natives, binding->properties, binding->property_count));
        tuple_set(cx, parts, i, value_from_object(natives));
        return value_from_object(natives);
    }
    return throw_type_error(cx, "No such binding: %S", name);
}

static Value require_by_name(Context *cx, Chars name);

static Value internal_require(Context *cx, Args args) {
    String *name;
    TRY(name, args_string(cx, args, 0, "id"));
    return require_by_name(cx, string_chars(name));
}

static Value shared_native(Context *cx, NodeSlot slot, const NativeSpec *spec) {
    if (value_is_undefined(node_slot(cx, slot))) node_set_slot(cx, slot, value_from_object(native_new(cx, spec)));
    return node_slot(cx, slot);
}

static Unit *file_unit(Context *cx, uint32_t index, const SourceOrigin *origin) {
    Unit *unit = atomic_load_explicit(&library_units[index], memory_order_acquire), *earlier = NULL;
    if (unit) return unit_retain(unit);
    const Chars names[] = {chars_from_ascii("exports"), chars_from_ascii("require"), chars_from_ascii("module"),
                           chars_from_ascii("binding")};
    CompileOptions options = {.kind = UNIT_FUNCTION_BODY, .names = names, .name_count = COUNT_OF(names)};
    String *text;
    TRY_OR(NULL, text, string_from_utf8(cx, library_files[index].text, library_files[index].size));
    TRY_OR(NULL, unit, unit_from_text(cx, string_chars(text), &options, origin));
    return atomic_compare_exchange_strong(&library_units[index], &earlier, unit) ? unit_retain(unit) : unit;
}

static Value run_file(Context *cx, uint32_t index, Object *module, Value exports) {
    static const NativeSpec require_spec = {.call = internal_require, .name = "require", .length = 1};
    static const NativeSpec binding_spec = {.call = internal_binding, .name = "binding", .length = 1};
    SourceOrigin origin = {.is_hidden = true};
    Unit *unit;
    Script *script;
    TRY(origin.name, string_format(cx, "node:%s", library_files[index].name));
    TRY(unit, file_unit(cx, index, &origin));
    TRY(script, script_from_unit(cx, unit, &origin));
    Value body = value_from_object(&function_new(cx, script, NULL)->object);
    Value require = shared_native(cx, SLOT_INTERNAL_REQUIRE, &require_spec),
          binding = shared_native(cx, SLOT_INTERNAL_BINDING, &binding_spec);
    return call_function(cx, body, exports, ARGS(exports, require, value_from_object(module), binding));
}

static Value require_by_name(Context *cx, Chars name) {
    NodeObjectId native = find_native_module(web_host(cx), name);
    if (native) return value_from_object(node_object(cx, native));
    int32_t index = find_file(name);
    if (index == NOT_FOUND)
        return throw_coded_error(cx, "ERR_UNKNOWN_BUILTIN_MODULE", "No such built-in module: node:%S",
                                 string_from_chars(cx, name));
    Tuple *parts;
    TRY(parts, loaded_parts(cx));
    uint32_t place = web_host(cx)->binding_count + (uint32_t)index;
    ASSERT(place < parts->cell.count);
    Object *module = value_as_object(parts->items[place]);
    if (!module) {
        module = object_new_with_prototype(cx, NULL);
        Value exports = value_from_object(object_new(cx));
        object_put_named(cx, module, "exports", exports);
        tuple_set(cx, parts, place, value_from_object(module));
        cx->library_loads++;
        Value result = run_file(cx, index, module, exports);
        cx->library_loads--;
        if (FAILED(result)) {
            parts->items[place] = (Value){0};
            return VALUE_EXCEPTION;
        }
    }
    return object_get_named(cx, module, "exports");
}

Value node_require(Context *cx, const char *name) { return require_by_name(cx, chars_from_ascii(name)); }

static Value module_member(Context *cx, const char *module, const char *member) {
    Value exports;
    TRY(exports, node_require(cx, module));
    return value_get(cx, exports, key_from_ascii(cx, member));
}

Value node_call(Context *cx, const char *module, const char *function, uint32_t count, const Value *arguments) {
    Value callee;
    TRY(callee, module_member(cx, module, function));
    return call_function(cx, callee, VALUE_UNDEFINED, count, arguments);
}

/* ---- What scripts see ---- */

/* lib/mayfly/NAME.js is "mayfly:NAME". */
static const char OWN_FOLDER[] = "mayfly/", OWN_SCHEME[] = "mayfly:";
enum { OWN_PREFIX_LENGTH = sizeof OWN_FOLDER - 1, LONGEST_NAME = 64 };

static bool is_private_name(Chars name) {
    return chars_start_with(name, "internal/") || chars_start_with(name, OWN_FOLDER);
}

/* The name in lib/ that `specifier` would stand for, which is empty if there can be none. */
static Chars public_name(Chars specifier, uint8_t storage[LONGEST_NAME]) {
    if (specifier.length > LONGEST_NAME || !chars_fit_latin1(specifier)) return chars_from_ascii("");
    if (chars_start_with(specifier, OWN_SCHEME)) {
        chars_copy_to_latin1(storage, specifier);
        storage[OWN_PREFIX_LENGTH - 1] = '/';
        return chars_latin1(storage, specifier.length);
    }
    Chars name =
        chars_start_with(specifier, "node:") ? chars_slice(specifier, sizeof "node:" - 1, specifier.length) : specifier;
    return is_private_name(name) ? chars_from_ascii("") : name;
}

bool node_is_builtin(Context *cx, Chars specifier) {
    if (specifier.length == 0 || chars_at(specifier, 0) == '.' || chars_at(specifier, 0) == '/') return false;
    uint8_t storage[LONGEST_NAME];
    Chars name = public_name(specifier, storage);
    return find_native_module(web_host(cx), name) || find_file(name) != NOT_FOUND;
}

Value node_require_builtin(Context *cx, String *specifier) {
    if (!node_is_builtin(cx, string_chars(specifier)))
        return throw_coded_error(cx, "ERR_UNKNOWN_BUILTIN_MODULE", "No such built-in module: %S", specifier);
    uint8_t storage[LONGEST_NAME];
    return require_by_name(cx, public_name(string_chars(specifier), storage));
}

const char *node_next_builtin(const WebHost *host, uint32_t *cursor) {
    if (*cursor < host->module_count) return host->modules[(*cursor)++].name;
    while (*cursor < host->module_count + library_file_count) {
        const char *name = library_files[(*cursor)++ - host->module_count].name;
        if (!is_private_name(chars_from_ascii(name))) return name;
    }
    return NULL;
}

/* ---- Lazy properties ---- */

static const LazySpec *args_lazy_spec(Args args) { return CONTAINER_OF(args_callee(args)->spec, LazySpec, native); }

/* Replaces the accessor that is running, if the receiver has it and may be changed. */
static Maybe replace_accessor(Context *cx, Args args, Value value) {
    Object *o = value_is_object(args_this(args)) ? value_as_object(args_this(args)) : current_realm(cx)->global;
    const Object *callee = &args_callee(args)->object;
    PropertyKey key = key_from_ascii(cx, args_lazy_spec(args)->member);
    Descriptor old;
    Maybe is_own = object_get_own(cx, o, key, &old);
    if (is_own != MAYBE_YES) return is_own;
    if (!descriptor_is_accessor(&old) || (old.getter != callee && old.setter != callee)) return MAYBE_NO;
    Descriptor data = descriptor_for_data(value, old.enumerable ? ATTR_ALL : ATTR_HIDDEN);
    return object_define(cx, o, key, &data);
}

Value lazy_get(Context *cx, Args args) {
    Value value;
    TRY(value, module_member(cx, args_lazy_spec(args)->module, args_lazy_spec(args)->member));
    CHECK(replace_accessor(cx, args, value));
    return value;
}

Value lazy_set(Context *cx, Args args) {
    Maybe is_replaced;
    TRY(is_replaced, replace_accessor(cx, args, args_get(args, 0)));
    if (is_replaced == MAYBE_YES || !value_is_object(args_this(args))) return VALUE_UNDEFINED;
    return result_from_success(object_create_data(cx, value_as_object(args_this(args)),
                                                  key_from_ascii(cx, args_lazy_spec(args)->member), args_get(args, 0)));
}

Value lazy_call(Context *cx, Args args) {
    Value callee;
    TRY(callee, module_member(cx, args_lazy_spec(args)->module, args_lazy_spec(args)->member));
    return call_function(cx, callee, args_this(args), args.count, args.values);
}
