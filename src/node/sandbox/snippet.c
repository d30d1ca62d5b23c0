#include "node/sandbox/snippet.h"

#include "syntax/snippet.h"
#include "syntax/typescript/strip.h"
#include "vm/exec/eval.h"
#include "vm/exec/names.h"
#include "vm/exec/unit_cache.h"
#include "vm/object/buffer.h"

/* ---- Compiling ---- */

/* A copy whose `*units` may still be changed. */
static String *copy_text(Context *cx, Chars text, uint8_t **units) {
    String *copy;
    TRY_OR(NULL, copy, string_new(cx, text.length, text.is_wide, units));
    return bytes_move(cx, *units, text.latin1, chars_byte_size(text)) ? copy : NULL;
}

static bool refuse_text(Context *cx, Chars text, const SourceOrigin *origin, const CompileError *error) {
    throw_compile_error(cx, error);
    if (error->failure == COMPILE_SYNTAX_ERROR) syntax_error_show_line(cx, text, origin, error);
    return false;
}

/* Types are taken out first, since `new Set<string>(names)` is JavaScript too, with another meaning. If neither reading
 * works, the one that got further is likelier to be the one that was meant. */
static Unit *compile_script(Context *cx, Chars text, const SourceOrigin *origin) {
    uint8_t *units;
    String *stripped;
    CompileError error, types_error;
    TRY_OR(NULL, stripped, copy_text(cx, text, &units));
    StripResult result = typescript_strip(text, units, &cx->safepoint, &types_error);
    if (result != STRIP_DONE && types_error.failure != COMPILE_SYNTAX_ERROR)
        return FAIL(NULL, refuse_text(cx, text, origin, &types_error));
    Unit *unit = unit_cache_compile(cx, result == STRIP_DONE ? string_chars(stripped) : text, &SNIPPET_OPTIONS, &error);
    if (unit) return unit;
    bool blames_types = result != STRIP_DONE && error.failure == COMPILE_SYNTAX_ERROR &&
                        (result == STRIP_UNSUPPORTED || types_error.start > error.start);
    return FAIL(NULL, refuse_text(cx, text, origin, blames_types ? &types_error : &error));
}

/* A keyword has no escapes, so most snippets need not be parsed again to see that they have none. */
static bool mentions_import(Chars text) {
    static const uint16_t wide[] = {'i', 'm', 'p', 'o', 'r', 't'};
    return text.is_wide ? memmem(text.latin1, chars_byte_size(text), wide, sizeof wide) != NULL
                        : memmem(text.latin1, text.length, "import", strlen("import")) != NULL;
}

static bool compile_imports(Context *cx, Chars text, const SourceOrigin *origin, Script **out) {
    uint8_t *units;
    String *imports;
    CompileError error;
    if (!mentions_import(text)) return true;
    TRY_OR(false, imports, copy_text(cx, text, &units));
    ImportsResult result = snippet_keep_imports(text, units, &cx->safepoint, &error);
    if (result == IMPORTS_FAILED) return refuse_text(cx, text, origin, &error);
    return result == IMPORTS_NONE ||
           (*out = script_compile(cx, imports, &(CompileOptions){.kind = UNIT_MODULE}, origin));
}

bool snippet_compile(Context *cx, String *text, const char *name, String *path, Snippet *out) {
    const SourceOrigin origin = {.name = string_from_ascii(cx, name)};
    Unit *unit;
    *out = (Snippet){0};
    CHECK_OR(false, string_flatten(cx, text));
    TRY_OR(false, unit, compile_script(cx, string_chars(text), &origin));
    TRY_OR(false, out->script, script_from_unit(cx, unit, &origin));
    STORE(cx, out->script->source, host, value_from_string(path));
    CHECK_OR(false, compile_imports(cx, unit->source, &origin, &out->imports));
    if (out->imports) STORE(cx, out->imports->source, host, value_from_string(path));
    return true;
}

/* ---- Running ---- */

/* Makes way for a new declaration of a name. A `var` stays for another `var`, as in any script. */
static bool undeclare(Context *cx, PropertyKey key, bool is_lexical) {
    const Realm *realm = current_realm(cx);
    int32_t slot = realm->lexicals ? object_find_slot(cx, realm->lexicals, key) : SLOT_NOT_FOUND;
    if (slot != SLOT_NOT_FOUND) return object_remove_slot(cx, realm->lexicals, (uint32_t)slot);
    slot = is_lexical ? shape_find(realm->global->shape, key) : SLOT_NOT_FOUND;
    bool is_var = slot != SLOT_NOT_FOUND &&
                  shape_entry(realm->global->shape, (uint32_t)slot)->attributes == (ATTR_WRITABLE | ATTR_ENUMERABLE);
    return !is_var || object_remove_slot(cx, realm->global, (uint32_t)slot);
}

bool snippet_undeclare(Context *cx, const char *name) { return undeclare(cx, key_from_ascii(cx, name), true); }

static Value run_script(Context *cx, Script *script) {
    CHECK(script_prepare(cx, script));
    for (uint32_t i = 0; i < script->code->declaration_count; i++) {
        DeclarationKind kind = script->code->declarations[i].kind;
        String *name;
        CHECK(context_poll(cx));
        TRY(name, script_atom(cx, script, script->code->declarations[i].name));
        if (kind != DECLARE_BLOCK_FUNCTION)
            CHECK(undeclare(cx, key_from_atom(name), kind == DECLARE_LET || kind == DECLARE_CONST));
    }
    return script_run(cx, script, NULL);
}

static Value read_import(UNUSED Context *cx, Args args) { return import_binding_value(args_data(args, 0)); }

/* Whether the module that exports it could assign to it. A built-in or CommonJS module's exports are set once. */
static bool may_change(Value slot) {
    const ImportBinding *import = (ImportBinding *)value_as_cell(slot);
    const Scope *scope = import->env->script ? env_scope(import->env) : NULL;
    for (uint32_t i = 0; scope && i < scope->binding_count; i++) {
        const Binding *binding = &scope->bindings[i];
        if (binding->in_env && binding->index == import->cell.count) return binding->kind != BINDING_CONST;
    }
    return false;
}

/* It becomes a global constant. One that may change gets a getter instead of a value, which is slower to read. */
static bool bind_import(Context *cx, const Module *module, const Binding *binding) {
    static const NativeSpec getter_spec = {.call = read_import, .name = ""};
    String *name;
    TRY_OR(false, name, atom_from_name(cx, binding->name));
    Value slot = module->env->slots[binding->index];
    Value value = binding->kind == BINDING_IMPORT ? import_binding_value(slot) : slot;
    if (value_is_hole(value)) return FAIL(false, throw_uninitialized(cx, name));
    bool is_live = binding->kind == BINDING_IMPORT && may_change(slot);
    if (is_live)
        value = value_from_internal(&accessor_new(cx, native_closure_new(cx, &getter_spec, ARGS(slot)), NULL)->cell);
    return undeclare(cx, key_from_atom(name), true) &&
           realm_add_lexical(cx, current_realm(cx), key_from_atom(name), value, is_live ? ATTR_ACCESSOR : ATTR_NONE);
}

static bool bind_imports(Context *cx, const Module *module) {
    const Scope *scope = env_scope(module->env);
    for (const Binding *binding = scope->bindings; binding < scope->bindings + scope->binding_count; binding++) {
        CHECK_OR(false, context_poll(cx));
        if (binding->in_env) CHECK_OR(false, bind_import(cx, module, binding));
    }
    return true;
}

enum { JOB_MODULE, JOB_SCRIPT, JOB_PROMISE };

static Value run_after_imports(Context *cx, Job *job) {
    Promise *promise = value_as_promise(job->data[JOB_PROMISE]);
    if (reaction_is_rejection(job)) return result_from_success(promise_reject(cx, promise, job->argument));
    Value value = bind_imports(cx, value_as_module(job->data[JOB_MODULE]))
                      ? run_script(cx, (Script *)value_as_cell(job->data[JOB_SCRIPT]))
                      : VALUE_EXCEPTION;
    return FAILED(value) ? promise_reject_caught(cx, promise)
                         : result_from_success(promise_resolve(cx, promise, value));
}

Value snippet_run(Context *cx, const Snippet *snippet) {
    if (!snippet->imports) return run_script(cx, snippet->script);
    Module *module;
    Value evaluation;
    TRY(module, module_new(cx, snippet->imports));
    CHECK(modules_load_graph(cx, module, NULL));
    TRY(evaluation, modules_evaluate(cx, module));
    Value promise = value_from_promise(promise_new(cx, NULL));
    Job *job = job_new(cx, run_after_imports);
    job->data[JOB_MODULE] = value_from_module(module);
    job->data[JOB_SCRIPT] = value_from_internal(&snippet->script->cell);
    job->data[JOB_PROMISE] = promise;
    promise_add_reaction(cx, value_as_promise(evaluation), job);
    return promise;
}
