/* named_modules.c: modules that a host hands over by name, as text or as an object, at once or later. */
#include "host/modules.h"

#include "builtins/json/json.h"

Chars source_without_mark(const String *text) {
    Chars chars = string_chars(text);
    return chars_slice(chars, chars.length != 0 && chars_at(chars, 0) == 0xFEFF, chars.length);
}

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

static Module *module_from_text(Context *cx, String *text, String *name, Value type) {
    CHECK_OR(NULL, string_flatten(cx, text));
    TRY_OR(NULL, text,
           string_slice(cx, text, string_length(text) - source_without_mark(text).length, string_length(text)));
    if (value_is_undefined(type)) {
        Script *script =
            script_compile(cx, text, &(CompileOptions){.kind = UNIT_MODULE}, &(SourceOrigin){.name = name});
        return script ? module_new(cx, script) : NULL;
    }
    if (value_strict_equal(cx, type, value_from_string(string_from_ascii(cx, "json"))) != MAYBE_YES)
        return FAIL(NULL, throw_type_error(cx, "Unsupported module type %Q", type));
    Value value;
    Module *module;
    TRY_OR(NULL, value, json_parse(cx, text, NULL));
    TRY_OR(NULL, module,
           module_new_synthetic(cx, array_from_values(cx, (Value[]){ATOM_VALUE(default)}, 1), VALUE_UNDEFINED));
    module_set_export(cx, module, ATOM(default), value);
    return module;
}

/* One name gives a different module for each type. */
static PropertyKey registry_key(Context *cx, String *name, Value type) {
    StringBuilder text = {.cx = cx};
    builder_format(&text, "%d:%S%Q", (int)string_length(name), name, type);
    String *joined = builder_finish(&text);
    return joined ? key_from_string(cx, joined) : KEY_NONE;
}

static Value add_module(Context *cx, String *name, Value type, Value source) {
    if (!value_is_object(source) && !value_is_string(source))
        return throw_error(cx, INTRINSIC_ERROR_PROTOTYPE, "Cannot find module '%S'", name);
    Module *module;
    PropertyKey key;
    TRY(module, value_is_object(source) ? module_from_object(cx, value_as_object(source))
                                        : module_from_text(cx, value_as_string(source), name, type));
    TRY(key, registry_key(cx, name, type));
    CHECK(modules_register(cx, key, value_from_module(module)));
    return value_from_module(module);
}

enum { LOAD_NAME, LOAD_TYPE, LOAD_PROMISE };

static Value finish_load(Context *cx, Job *reaction) {
    Promise *promise = value_as_promise(reaction->data[LOAD_PROMISE]);
    if (reaction_is_rejection(reaction)) return result_from_success(promise_reject(cx, promise, reaction->argument));
    if (FAILED(
            add_module(cx, value_as_string(reaction->data[LOAD_NAME]), reaction->data[LOAD_TYPE], reaction->argument)))
        return promise_reject_caught(cx, promise);
    return result_from_success(promise_resolve(cx, promise, VALUE_UNDEFINED));
}

static Value await_source(Context *cx, PropertyKey key, String *name, Value type, Promise *source) {
    Promise *loaded = promise_new(cx, NULL);
    loaded->is_handled = true; /* an import that has failed for another reason waits for no more */
    Job *reaction = job_new(cx, finish_load);
    reaction->flow = NULL; /* other calls may be waiting for it, though the one that asked is cut short */
    reaction->data[LOAD_NAME] = value_from_string(name);
    reaction->data[LOAD_TYPE] = type;
    reaction->data[LOAD_PROMISE] = value_from_promise(loaded);
    promise_add_reaction(cx, source, reaction);
    return modules_register(cx, key, value_from_promise(loaded)) ? value_from_promise(loaded) : VALUE_EXCEPTION;
}

static Value read_type(Context *cx, Object *attributes) {
    if (!attributes) return VALUE_UNDEFINED;
    Array *keys;
    TRY(keys, object_own_keys(cx, attributes, KEYS_STRINGS));
    for (uint32_t i = 0; i < keys->length; i++) {
        if (!string_equals_ascii(value_as_string(array_at(keys, i)), "type"))
            return throw_syntax_error(cx, "Import attribute %Q is not supported", array_at(keys, i));
    }
    return keys->length == 0 ? VALUE_UNDEFINED : object_peek_own(cx, attributes, key_from_ascii(cx, "type"));
}

Value modules_find_by_name(Context *cx, String *name, Object *attributes, ModuleSource *load) {
    Value type, source;
    PropertyKey key;
    TRY(type, read_type(cx, attributes));
    TRY(key, registry_key(cx, name, type));
    Value known = modules_lookup(cx, key);
    bool has_failed = value_is_object(known) && value_as_promise(known)->state == PROMISE_REJECTED;
    if (!value_is_hole(known) && !has_failed) return known;
    TRY(source, load(cx, name, attributes));
    return value_is_kind(source, KIND_PROMISE) ? await_source(cx, key, name, type, value_as_promise(source))
                                               : add_module(cx, name, type, source);
}
