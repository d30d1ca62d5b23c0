#include "builtins/module_loader.h"

#include "builtins/json/json.h"
#include "vm/hooks/host.h"

Chars source_without_mark(const String *text) {
    Chars chars = string_chars(text);
    return chars_slice(chars, chars.length != 0 && chars_at(chars, 0) == 0xFEFF, chars.length);
}

Module *module_from_text(Context *cx, String *text, String *name, Object *attributes) {
    CHECK_OR(NULL, string_flatten(cx, text));
    TRY_OR(NULL, text,
           string_slice(cx, text, string_length(text) - source_without_mark(text).length, string_length(text)));
    Value type = attributes ? object_peek_own(cx, attributes, key_from_ascii(cx, "type")) : VALUE_HOLE, value;
    if (value_is_hole(type)) {
        Script *script =
            script_compile(cx, text, &(CompileOptions){.kind = UNIT_MODULE}, &(SourceOrigin){.name = name});
        return script ? module_new(cx, script) : NULL;
    }
    if (value_strict_equal(cx, type, value_from_string(string_from_ascii(cx, "json"))) != MAYBE_YES)
        return FAIL(NULL, throw_type_error(cx, "Unsupported module type %Q", type));
    Module *module;
    TRY_OR(NULL, value, json_parse(cx, text, NULL));
    TRY_OR(NULL, module,
           module_new_synthetic(cx, array_from_values(cx, &(Value){ATOM_VALUE(default).bits}, 1), VALUE_UNDEFINED));
    module_set_export(cx, module, ATOM(default), value);
    return module;
}

/* One name gives a different module for each type. */
static PropertyKey registry_key(Context *cx, String *name, Object *attributes) {
    StringBuilder text = {.cx = cx};
    Value type = VALUE_UNDEFINED;
    Array *keys;
    TRY_OR(KEY_NONE, keys, attributes ? object_own_keys(cx, attributes, KEYS_STRINGS) : array_new(cx, 0));
    for (uint32_t i = 0; i < keys->length; i++) {
        if (!string_equals_ascii(value_as_string(array_at(keys, i)), "type"))
            return FAIL(KEY_NONE, throw_syntax_error(cx, "Import attribute %Q is not supported", array_at(keys, i)));
        type = object_peek_own(cx, attributes, key_from_ascii(cx, "type"));
    }
    builder_format(&text, "%d:%S%Q", (int)string_length(name), name, type);
    String *joined = builder_finish(&text);
    return joined ? key_from_string(cx, joined) : KEY_NONE;
}

Module *module_loader_cached(Context *cx, String *name, Object *attributes,
                             Module *(*load)(Context *cx, String *name, Object *attributes)) {
    Realm *realm = current_realm(cx);
    if (!realm->memos[MEMO_MODULES]) STORE(cx, realm, memos[MEMO_MODULES], &object_new_with_prototype(cx, NULL)->cell);
    Object *modules = (Object *)realm->memos[MEMO_MODULES];
    PropertyKey key;
    Module *module;
    TRY_OR(NULL, key, registry_key(cx, name, attributes));
    Value known = object_peek_own(cx, modules, key);
    if (!value_is_hole(known)) return value_as_module(known);
    TRY_OR(NULL, module, load(cx, name, attributes));
    return object_put(cx, modules, key, value_from_module(module), ATTR_ALL) ? module : NULL;
}

static bool load_requests(Context *cx, Module *module) {
    CHECK_OR(false, context_check_stack(cx));
    for (uint32_t i = 0; i < module_request_count(module); i++) {
        if (module_requested(module, i)) continue;
        String *specifier;
        Object *attributes;
        Module *requested;
        TRY_OR(false, specifier, atom_from_name(cx, module_request(module, i)->specifier));
        TRY_OR(false, attributes, module_request_attributes(cx, module_request(module, i)));
        TRY_OR(false, requested, cx->host->find_module(cx, module->script->source->name, specifier, attributes));
        module_set_requested(cx, module, i, requested);
        if (load_requests(cx, requested)) continue;
        module->requested->items[i].bits = 0;
        return false;
    }
    return true;
}

Promise *module_loader_run(Context *cx, Module *module) {
    return module && load_requests(cx, module) && module_link(cx, module) ? module_evaluate(cx, module) : NULL;
}

/* The data are the import's promise and the module. */
static Value finish_import(Context *cx, Job *job) {
    Promise *promise = value_as_promise(job->data[0]);
    if (reaction_is_rejection(job)) return result_from_success(promise_reject(cx, promise, job->argument));
    Object *namespace = module_namespace(cx, value_as_module(job->data[1]));
    return namespace ? result_from_success(promise_resolve(cx, promise, value_from_object(namespace)))
                     : promise_reject_caught(cx, promise);
}

/* The data are the import's promise, the importer's name and the specifier; the argument is the attributes. */
static Value begin_import(Context *cx, Job *job) {
    Module *module = cx->host->find_module(cx, value_as_string(job->data[1]), value_as_string(job->data[2]),
                                           value_as_object(job->argument));
    Promise *evaluation = module_loader_run(cx, module);
    if (!evaluation) return promise_reject_caught(cx, value_as_promise(job->data[0]));
    Job *reaction = job_new(cx, finish_import);
    reaction->data[0] = job->data[0];
    reaction->data[1] = value_from_module(module);
    promise_add_reaction(cx, evaluation, reaction);
    return VALUE_UNDEFINED;
}

Value module_loader_import(Context *cx, Source *referrer, String *specifier, Object *attributes) {
    Promise *promise = promise_new(cx, NULL);
    Job *job = job_new(cx, begin_import);
    job->data[0] = value_from_promise(promise);
    job->data[1] = referrer ? value_from_string(referrer->name) : ATOM_VALUE(empty);
    job->data[2] = value_from_string(specifier);
    job->argument = value_from_object(attributes);
    job_enqueue(cx, job);
    return value_from_promise(promise);
}
