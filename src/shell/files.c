/* files.c: reading and running the shell's scripts and modules. A specifier is a path, relative to its importer. */
#include "shell/shell.h"

#include "builtins/builtin.h"
#include "builtins/json/json.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

static COLD Value throw_unreadable(Context *cx, String *path) {
    return throw_error(cx, INTRINSIC_ERROR_PROTOTYPE, "Cannot read '%S': %s", path, strerror(errno));
}

String *shell_read_file(Context *cx, String *path) {
    char *name, *bytes;
    struct stat status;
    TRY_OR(NULL, name, string_to_utf8(cx, path, NULL));
    if (stat(name, &status) != 0) return FAIL(NULL, throw_unreadable(cx, path));
    TRY_OR(NULL, bytes, (char *)bytes_new(cx, (size_t)status.st_size));
    FILE *file = fopen(name, "rb");
    if (!file) return FAIL(NULL, throw_unreadable(cx, path));
    size_t size = fread(bytes, 1, (size_t)status.st_size, file);
    bool has_failed = ferror(file);
    fclose(file);
    if (has_failed) return FAIL(NULL, throw_unreadable(cx, path));
    size_t mark = strncmp(bytes, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    return string_from_utf8(cx, bytes + mark, size - mark);
}

Value shell_run_text(Context *cx, String *text, String *name) {
    Script *script;
    TRY(script, script_compile(cx, text, &(CompileOptions){.kind = UNIT_SCRIPT}, &(SourceOrigin){.name = name}));
    return script_run(cx, script, NULL);
}

static String *resolve_path(Context *cx, String *importer, String *specifier) {
    StringBuilder joined = {.cx = cx};
    uint32_t directory =
        string_length(specifier) != 0 && chars_at(string_chars(specifier), 0) == '/' ? 0 : string_length(importer);
    while (directory > 0 && chars_at(string_chars(importer), directory - 1) != '/') directory--;
    builder_format(&joined, "%S%S", string_slice(cx, importer, 0, directory), specifier);
    String *path;
    char *name, real[PATH_MAX];
    TRY_OR(NULL, path, builder_finish(&joined));
    TRY_OR(NULL, name, string_to_utf8(cx, path, NULL));
    return realpath(name, real) ? string_from_utf8(cx, real, strlen(real)) : FAIL(NULL, throw_unreadable(cx, path));
}

static Module *make_module(Context *cx, String *path, Object *attributes) {
    String *text;
    TRY_OR(NULL, text, shell_read_file(cx, path));
    Value type = attributes ? object_peek_own(cx, attributes, key_from_ascii(cx, "type")) : VALUE_HOLE, value;
    if (value_is_hole(type)) {
        Script *script =
            script_compile(cx, text, &(CompileOptions){.kind = UNIT_MODULE}, &(SourceOrigin){.name = path});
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

static Module *find_module(Context *cx, String *importer, String *specifier, Object *attributes) {
    Root *modules = &context_shell(cx)->modules;
    if (value_is_undefined(modules->value)) modules->value = value_from_object(object_new_with_prototype(cx, NULL));
    String *path;
    PropertyKey key;
    Module *module;
    TRY_OR(NULL, path, resolve_path(cx, importer, specifier));
    TRY_OR(NULL, key, key_from_string(cx, path));
    Value known = object_peek_own(cx, value_as_object(modules->value), key);
    if (!value_is_hole(known)) return value_as_module(known);
    TRY_OR(NULL, module, make_module(cx, path, attributes));
    return object_add(cx, value_as_object(modules->value), key, value_from_module(module), ATTR_ALL) ? module : NULL;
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
        TRY_OR(false, requested, find_module(cx, module->script->source->name, specifier, attributes));
        module_set_requested(cx, module, i, requested);
        if (load_requests(cx, requested)) continue;
        module->requested->items[i].bits = 0;
        return false;
    }
    return true;
}

static Promise *start_module(Context *cx, Module *module) {
    return module && load_requests(cx, module) && module_link(cx, module) ? module_evaluate(cx, module) : NULL;
}

Value shell_run_module(Context *cx, String *path) {
    return result_from_object((Object *)start_module(cx, find_module(cx, ATOM(empty), path, NULL)));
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
    Module *module =
        find_module(cx, value_as_string(job->data[1]), value_as_string(job->data[2]), value_as_object(job->argument));
    Promise *evaluation = start_module(cx, module);
    if (!evaluation) return promise_reject_caught(cx, value_as_promise(job->data[0]));
    Job *reaction = job_new(cx, finish_import);
    reaction->data[0] = job->data[0];
    reaction->data[1] = value_from_module(module);
    promise_add_reaction(cx, evaluation, reaction);
    return VALUE_UNDEFINED;
}

Value shell_import_dynamically(Context *cx, Source *referrer, String *specifier, Object *attributes) {
    Promise *promise = promise_new(cx, NULL);
    Job *job = job_new(cx, begin_import);
    job->data[0] = value_from_promise(promise);
    job->data[1] = value_from_string(referrer->name);
    job->data[2] = value_from_string(specifier);
    job->argument = value_from_object(attributes);
    job_enqueue(cx, job);
    return value_from_promise(promise);
}
