/* contexts.c: binding('vm'): making contexts, and compiling and running scripts and functions in them.
 *
 * A context's wrapper holds its realm, and nothing outside the heap holds either, so a context that is dropped is
 * collected. A script's wrapper holds shared code and no realm. Arguments named `host` are for Source.host. */
#include "node/vm/contexts.h"

#include "node/modules/loader.h"
#include "node/signals.h"

#include "base/clock.h"
#include "debug/debug.h"
#include "vm/exec/stack_trace.h"
#include "vm/hooks/debug_hooks.h"
#include "vm/hooks/inspector_hooks.h"
#include "vm/worker/interrupt.h"

static void context_destroy(UNUSED void *data) {}
static const WrapperClass context_class = {.name = "Context", .destroy = context_destroy};

static void script_destroy(void *data) { unit_release(data); }
const WrapperClass vm_script_class = {.name = "Script", .destroy = script_destroy};

Realm *vm_context_realm(Context *cx, Value context) {
    const Wrapper *wrapper = value_as_wrapper(context, &context_class);
    return wrapper ? (Realm *)value_as_cell(wrapper->values[0]) : current_realm(cx);
}

static Value tell_inspector(Context *cx, Args args) { return result_from_success(inspector_note_console(cx, args)); }

/* As in Node, a context's own console writes only to the inspector. */
static void add_silent_console(Context *cx) {
#define SILENT(name_) \
    { .call = tell_inspector, .name = #name_ }
    static const NativeSpec methods[] = {SILENT(assert), SILENT(count),    SILENT(debug), SILENT(dir), SILENT(error),
                                         SILENT(group),  SILENT(groupEnd), SILENT(info),  SILENT(log), SILENT(table),
                                         SILENT(time),   SILENT(timeEnd),  SILENT(trace), SILENT(warn)};
#undef SILENT
    Object *console = object_new(cx);
    for (size_t i = 0; i < COUNT_OF(methods); i++)
        object_put_named(cx, console, methods[i].name, value_from_object(native_new(cx, &methods[i])));
    object_put(cx, current_realm(cx)->global, key_from_ascii(cx, "console"), value_from_object(console), ATTR_HIDDEN);
}

static RealmSlot exposes_gc_slot;

/* exposeGc(isExposed): overrides --expose-gc, for later contexts. */
static Value vm_expose_gc(Context *cx, Args args) {
    slot_set(cx, &exposes_gc_slot, value_from_bool(value_is_truthy(args_get(args, 0))));
    return VALUE_UNDEFINED;
}

static bool exposes_gc(const Context *cx) {
    Value choice = slot_get(cx, &exposes_gc_slot);
    return value_is_undefined(choice) ? node_process.options.exposes_gc : value_is_truthy(choice);
}

/* makeContext(sandbox, allowsEval, hasOwnJobs, host): a wrapper with a `global`, which is ordinary if there is no
 * sandbox. */
static Value vm_make_context(Context *cx, Args args) {
    Value sandbox = args_get(args, 0);
    bool has_gc = exposes_gc(cx);
    Wrapper *wrapper;
    TRY(wrapper, wrapper_new(cx, &context_class, NULL, NULL));
    Realm *realm =
        realm_new(cx, (RealmOptions){.exotic_global = value_is_object(sandbox) ? &sandbox_global_methods : NULL});
    if (value_is_object(sandbox)) STORE(cx, (HostExotic *)realm->global, data[0], sandbox);
    STORE(cx, wrapper, values[0], value_from_internal(&realm->cell));
    realm->forbids_eval = !value_is_truthy(args_get(args, 1));
    if (value_is_truthy(args_get(args, 2))) STORE(cx, realm, jobs, job_queue_new(cx));
    realm_enter(cx, realm);
    add_silent_console(cx);
    bool has_globals = !has_gc || object_put_specs(cx, realm->global, gc_feature.globals, gc_feature.global_count);
    if (!value_is_nullish(args_get(args, 3))) slot_set(cx, &import_host_slot, args.values[3]);
    realm_leave(cx);
    CHECK(has_globals);
    object_put_named(cx, &wrapper->object, "global", value_from_object(realm->global));
    if (value_is_object(sandbox)) CHECK(debug_alias_global(cx, value_as_object(sandbox), realm));
    CHECK(realm_announce(cx, realm));
    return value_from_object(&wrapper->object);
}

static Value run_with_jobs(Context *cx, Realm *realm, VmWork *work, Args args) {
    realm_enter(cx, realm);
    Value result = work(cx, args);
    realm_leave(cx);
    if (cx->unwind != UNWIND_NONE || !job_queue_drain(cx, realm->jobs)) result = VALUE_EXCEPTION;
    /* Jobs that were cut short would otherwise go on after the next script, under its timeout. */
    if (cx->unwind == UNWIND_STOP && realm->jobs) realm->jobs->first = realm->jobs->last = NULL;
    return result;
}

Value vm_run(Context *cx, Realm *realm, VmWork *work, Args args) {
    const uint64_t never = UINT64_MAX / 4;
    Value timeout = args_get(args, VM_TIMEOUT), result = VALUE_EXCEPTION;
    bool has_timeout = value_is_number(timeout), breaks = value_is_truthy(args_get(args, VM_BREAKS_ON_SIGINT));
    if (!has_timeout && !breaks) return run_with_jobs(cx, realm, work, args);

    TimeoutScope scope;
    SigintBreak sigint;
    bool is_interrupted = false;
    CHECK(timeout_begin(cx, &scope, has_timeout ? (uint64_t)value_as_number(timeout) * NS_PER_MS : never));
    if (!breaks || sigint_break_begin(cx, &sigint, &scope)) {
        result = run_with_jobs(cx, realm, work, args);
        is_interrupted = breaks && sigint_break_end(&sigint);
    }
    bool was_cut_short = timeout_end(cx, &scope);
    /* A signal that came just as the work finished is not lost. */
    if (is_interrupted && cx->unwind == UNWIND_NONE)
        return throw_coded_error(cx, "ERR_SCRIPT_EXECUTION_INTERRUPTED",
                                 "Script execution was interrupted by `SIGINT`");
    if (was_cut_short)
        return throw_coded_error(cx, "ERR_SCRIPT_EXECUTION_TIMEOUT", "Script execution timed out after %Vms", timeout);
    return result;
}

static bool read_origin(Context *cx, Args args, uint32_t index, SourceOrigin *origin) {
    *origin = (SourceOrigin){.name = args_string(cx, args, index, "filename")};
    return origin->name && value_to_int32(cx, args_get(args, index + 1), &origin->line_offset) &&
           value_to_int32(cx, args_get(args, index + 2), &origin->column_offset);
}

Unit *vm_compile(Context *cx, Args args, uint32_t index, const CompileOptions *options, SourceOrigin *origin) {
    String *text;
    TRY_OR(NULL, text, args_string(cx, args, index, "code"));
    CHECK_OR(NULL, read_origin(cx, args, index + 1, origin));
    return unit_from_text(cx, string_chars(text), options, origin);
}

/* compileScript(code, filename, lineOffset, columnOffset): a wrapper, with any `sourceMapURL`. */
static Value vm_compile_script(Context *cx, Args args) {
    SourceOrigin origin;
    Unit *unit;
    TRY(unit, vm_compile(cx, args, 0, &(CompileOptions){.kind = UNIT_SCRIPT}, &origin));
    Wrapper *wrapper = wrapper_new(cx, &vm_script_class, NULL, unit);
    if (!wrapper) return FAIL(VALUE_EXCEPTION, unit_release(unit));
    wrapper_set_external_size(cx, wrapper, atomic_load(&unit->size));
    if (unit->source_map_url) {
        String *url;
        TRY(url, string_from_chars(cx, unit->source_map_url->chars));
        object_put_named(cx, &wrapper->object, "sourceMapURL", value_from_string(url));
    }
    return value_from_object(&wrapper->object);
}

/* After a failure: shows the line that threw at the top of an error's stack, unless an inner run has done so. */
static Value show_throw_site(Context *cx) {
    Value error;
    String *excerpt;
    Script *script = cx->throw_script;
    uint32_t pc = cx->throw_pc;
    if (!script || script->source->is_hidden || !value_is_kind(cx->exception, KIND_ERROR)) return VALUE_EXCEPTION;
    CHECK(error_catch(cx, &error));
    TRY(excerpt, script_excerpt(cx, script, pc));
    Value stack = object_get(cx, value_as_object(error), KEY(stack)), ignored;
    bool has_succeeded = !FAILED(stack);
    if (has_succeeded && value_is_string(stack)) {
        CHECK(string_flatten(cx, value_as_string(stack)));
        Chars text = string_chars(value_as_string(stack));
        bool is_shown =
            chars_equal(chars_slice(text, 0, MIN(text.length, string_length(excerpt))), string_chars(excerpt));
        has_succeeded = is_shown || stack_trace_prepend(cx, value_as_object(error), excerpt);
    }
    if (!has_succeeded) CHECK(error_catch(cx, &ignored));
    cx->throw_script = script;
    cx->throw_pc = pc;
    return throw_again(cx, error);
}

enum { RUN_CONTEXT, RUN_SHOWS_ERRORS = VM_BREAKS_ON_SIGINT + 1, RUN_SCRIPT, RUN_HOST, RUN_ORIGIN };

static Value run_script_here(Context *cx, Args args) {
    const Wrapper *wrapper = value_as_wrapper(args_get(args, RUN_SCRIPT), &vm_script_class);
    if (!wrapper || !wrapper_is_usable(wrapper)) return throw_invalid_this(cx, "Script");
    SourceOrigin origin;
    Script *script;
    CHECK(read_origin(cx, args, RUN_ORIGIN, &origin));
    TRY(script, script_from_unit(cx, unit_retain(wrapper->data), &origin));
    STORE(cx, script->source, host, args_get(args, RUN_HOST));
    Value result = script_run(cx, script, NULL);
    return FAILED(result) && value_is_truthy(args_get(args, RUN_SHOWS_ERRORS)) ? show_throw_site(cx) : result;
}

static Value vm_run_script(Context *cx, Args args) {
    return vm_run(cx, vm_context_realm(cx, args_get(args, RUN_CONTEXT)), run_script_here, args);
}

enum { FUNCTION_CONTEXT, FUNCTION_PARAMETERS, FUNCTION_EXTENSIONS, FUNCTION_HOST, FUNCTION_SOURCE };

static Value compile_function_here(Context *cx, Args args) {
    Array *parameters, *extensions;
    Chars *names;
    TRY(parameters, list_from_array_like(cx, args_get(args, FUNCTION_PARAMETERS)));
    TRY(extensions, list_from_array_like(cx, args_get(args, FUNCTION_EXTENSIONS)));
    TRY(names, (Chars *)bytes_new(cx, (parameters->length + 1) * sizeof *names));
    for (uint32_t i = 0; i < parameters->length; i++) {
        String *name;
        TRY(name, value_to_string(cx, array_at(parameters, i)));
        object_set_element(cx, &parameters->object, i, value_from_string(name));
        names[i] = string_chars(name);
    }
    CompileOptions options = {.kind = UNIT_FUNCTION_BODY,
                              .names = names,
                              .name_count = parameters->length,
                              .has_dynamic_scope = extensions->length > 0};
    SourceOrigin origin;
    Script *script;
    Root texts; /* `names` is not traced */
    root_add(cx, &texts, value_from_array(parameters));
    Unit *unit = vm_compile(cx, args, FUNCTION_SOURCE, &options, &origin);
    root_remove(&texts);
    CHECK(unit);
    TRY(script, script_from_unit(cx, unit, &origin));
    STORE(cx, script->source, host, args_get(args, FUNCTION_HOST));
    Env *env = NULL;
    for (uint32_t i = 0; i < extensions->length; i++) {
        Object *bindings;
        TRY(bindings, value_to_object(cx, array_at(extensions, i)));
        TRY(env, env_new_for_object(cx, bindings, ENV_PROVIDES_THIS, env));
    }
    return result_from_object((Object *)function_new(cx, script, env));
}

static Value vm_compile_function(Context *cx, Args args) {
    realm_enter(cx, vm_context_realm(cx, args_get(args, FUNCTION_CONTEXT)));
    Value result = compile_function_here(cx, args);
    realm_leave(cx);
    return result;
}

static const PropertySpec vm_natives[] = {
    METHOD("compileFunction", 8, vm_compile_function),
    METHOD("compileScript", 4, vm_compile_script),
    METHOD("makeContext", 4, vm_make_context),
    METHOD("runScript", 9, vm_run_script),
    METHOD("exposeGc", 1, vm_expose_gc),
};

extern const BindingSpec vm_module_binding;

const Feature vm_feature = {
    .name = "vm",
    .is_safe = true,
    MODULES(LIBRARY_MODULE("vm")),
    BINDINGS(BINDING("vm", vm_natives), &vm_module_binding),
};
