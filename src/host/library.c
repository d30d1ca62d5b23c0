/* library.c: loading the built-in modules and the bindings, and the properties that load them on first use. */
#include "host/library.h"
#include "host/library_files.h"
#include "vm/exec/script.h"

enum { NOT_FOUND = -1 };

static int32_t find_file(Chars name) {
    for (uint32_t low = 0, high = library_file_count; low < high;) {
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

static bool is_named(Chars text, const char *name) {
    return text.length != 0 && chars_at(text, 0) == name[0] && chars_equal(text, chars_from_ascii(name));
}

static uint32_t home_of(Chars name) {
    return (name.length * 37 + chars_at(name, 0) * 11 + chars_at(name, name.length - 1)) % MODULE_TABLE_SIZE;
}

void library_index_modules(Host *host) {
    for (uint32_t i = 0, count = 0; host->features[i]; i++) {
        const ModuleSpec *modules = host->features[i]->modules;
        for (uint32_t j = 0; modules && modules[j].name; j++) {
            if (++count > MODULE_TABLE_SIZE / 2) PANIC("the built-in modules have outgrown their table");
            uint32_t place = home_of(chars_from_ascii(modules[j].name));
            while (host->module_table[place][0]) place = (place + 1) % MODULE_TABLE_SIZE;
            host->module_table[place][0] = (uint8_t)(i + 1);
            host->module_table[place][1] = (uint8_t)j;
        }
    }
}

static const ModuleSpec *find_module(const Host *host, Chars name, const Feature **owner) {
    if (name.length == 0) return NULL;
    for (uint32_t place = home_of(name); host->module_table[place][0]; place = (place + 1) % MODULE_TABLE_SIZE) {
        *owner = host->features[host->module_table[place][0] - 1];
        const ModuleSpec *module = &(*owner)->modules[host->module_table[place][1]];
        if (is_named(name, module->name)) return module;
    }
    return NULL;
}

static bool check_feature(Context *cx, const Feature *feature) {
    return feature->is_safe || host_check_access(cx, feature->name);
}

static Value make_binding(Context *cx, const Feature *feature, const BindingSpec *binding) {
    if (!value_is_undefined(slot_get(cx, binding->slot))) return slot_get(cx, binding->slot);
    CHECK(check_feature(cx, feature));
    Object *natives = object_new_with_prototype(cx, NULL);
    CHECK(object_put_specs(cx, natives, binding->properties, binding->property_count));
    slot_set(cx, binding->slot, value_from_object(natives));
    return value_from_object(natives);
}

static Value internal_binding(Context *cx, Args args) {
    String *name;
    TRY(name, args_string(cx, args, 0, "name"));
    for (const Feature *const *feature = host_of(cx)->features; *feature; feature++) {
        for (const BindingSpec *const *binding = (*feature)->bindings; binding && *binding; binding++) {
            if (is_named(string_chars(name), (*binding)->name)) return make_binding(cx, *feature, *binding);
        }
    }
    return VALUE_UNDEFINED;
}

static Value require_by_name(Context *cx, Chars name);

static Value internal_require(Context *cx, Args args) {
    String *name;
    TRY(name, args_string(cx, args, 0, "id"));
    return require_by_name(cx, string_chars(name));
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
    static RealmSlot require_slot, binding_slot;
    Value require = slot_function(cx, &require_slot, &require_spec),
          binding = slot_function(cx, &binding_slot, &binding_spec);
    return call_function(cx, body, exports, ARGS(exports, require, value_from_object(module), binding));
}

static Value require_by_name(Context *cx, Chars name) {
    int32_t index = find_file(name);
    Value module = index == NOT_FOUND ? VALUE_UNDEFINED : slot_get(cx, &library_slots[index]);
    if (value_is_object(module)) return object_get_named(cx, value_as_object(module), "exports");
    const Feature *feature;
    const ModuleSpec *spec = find_module(host_of(cx), name, &feature);
    if (spec) CHECK(check_feature(cx, feature));
    if (spec && spec->object) return value_from_object(spec_object(cx, spec->object));
    if (index == NOT_FOUND)
        return throw_coded_error(cx, "ERR_UNKNOWN_BUILTIN_MODULE", "No such built-in module: node:%S",
                                 string_from_chars(cx, name));
    Object *fresh = object_new_with_prototype(cx, NULL);
    Value exports = value_from_object(object_new(cx));
    object_put_named(cx, fresh, "exports", exports);
    slot_set(cx, &library_slots[index], value_from_object(fresh));
    cx->library_loads++;
    Value result = run_file(cx, index, fresh, exports);
    cx->library_loads--;
    if (!FAILED(result)) return object_get_named(cx, fresh, "exports");
    slot_set(cx, &library_slots[index], VALUE_UNDEFINED);
    return VALUE_EXCEPTION;
}

Value library_require(Context *cx, const char *name) { return require_by_name(cx, chars_from_ascii(name)); }

static Value module_member(Context *cx, const char *module, const char *member) {
    Value exports;
    TRY(exports, library_require(cx, module));
    return value_get(cx, exports, key_from_ascii(cx, member));
}

Value library_call(Context *cx, const char *module, const char *function, uint32_t count, const Value *arguments) {
    Value callee;
    TRY(callee, module_member(cx, module, function));
    return call_function(cx, callee, VALUE_UNDEFINED, count, arguments);
}

/* ---- What scripts see ---- */

/* lib/mayfly/NAME.js is "mayfly:NAME". */
static const char OWN_FOLDER[] = "mayfly/", OWN_SCHEME[] = "mayfly:";
enum { OWN_PREFIX_LENGTH = sizeof OWN_FOLDER - 1, LONGEST_NAME = 64 };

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
    return chars_start_with(name, OWN_FOLDER) ? chars_from_ascii("") : name;
}

bool library_has_module(Context *cx, Chars specifier) {
    if (specifier.length == 0 || chars_at(specifier, 0) == '.' || chars_at(specifier, 0) == '/') return false;
    uint8_t storage[LONGEST_NAME];
    const Feature *owner;
    return find_module(host_of(cx), public_name(specifier, storage), &owner);
}

Value library_require_public(Context *cx, String *specifier) {
    if (!library_has_module(cx, string_chars(specifier)))
        return throw_coded_error(cx, "ERR_UNKNOWN_BUILTIN_MODULE", "No such built-in module: %S", specifier);
    uint8_t storage[LONGEST_NAME];
    return require_by_name(cx, public_name(string_chars(specifier), storage));
}

const char *library_module_name(const Host *host, uint32_t index) {
    for (const Feature *const *feature = host->features; *feature; feature++) {
        for (const ModuleSpec *module = (*feature)->modules; module && module->name; module++) {
            if (strncmp(module->name, OWN_FOLDER, OWN_PREFIX_LENGTH) != 0 && index-- == 0) return module->name;
        }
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
