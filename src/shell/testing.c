/* testing.c: the functions that SpiderMonkey's Debugger tests expect of a shell, and controls for the collector. */
#include "shell/shell.h"

#include "debug/debug.h"
#include "vm/exec/error.h"
#include "vm/exec/stack_trace.h"
#include "vm/heap/weak.h"
#include "vm/hooks/debug_hooks.h"
#include "vm/module/module.h"
#include "vm/object/function.h"
#include "vm/realm/realm.h"
#include "vm/value/convert.h"

static Value option(Context *cx, Value options, const char *name) {
    return value_is_object(options) ? object_get(cx, value_as_object(options), key_from_ascii(cx, name))
                                    : VALUE_UNDEFINED;
}

/* Leaves `*out` as it is if the option is undefined; null gives the empty string. */
static bool string_option(Context *cx, Value options, const char *name, String **out) {
    Value v;
    TRY_OR(false, v, option(cx, options, name));
    return value_is_undefined(v) || (*out = value_is_null(v) ? ATOM(empty) : value_to_string(cx, v));
}

Value shell_make_debugger(Context *cx, UNUSED const PropertySpec *spec) {
    return value_from_object_or_undefined(debug_constructor_new(cx)); /* it fails only if the worker is ending */
}

Value shell_new_global(Context *cx, Args args) {
    Value is_apart, is_invisible;
    TRY(is_apart, option(cx, args_get(args, 0), "newCompartment"));
    TRY(is_invisible, option(cx, args_get(args, 0), "invisibleToDebugger"));
    Realm *realm = shell_realm_new(cx);
    if (!value_is_truthy(is_apart)) realm->compartment = current_realm(cx)->compartment;
    realm->is_invisible = value_is_truthy(is_invisible);
    CHECK(realm_announce(cx, realm));
    return value_from_object(realm->global);
}

Value shell_assert_eq(Context *cx, Args args) {
    Maybe is_same = value_same(cx, args_get(args, 0), args_get(args, 1));
    if (is_same != MAYBE_NO) return result_from_success(!FAILED(is_same));
    return throw_error(cx, INTRINSIC_ERROR_PROTOTYPE,
                       args.count > 2 ? "Assertion failed: got %Q, expected %Q: %V"
                                      : "Assertion failed: got %Q, expected %Q",
                       args_get(args, 0), args_get(args, 1), args_get(args, 2));
}

static String *folder_of(Context *cx, String *path) {
    uint32_t end = string_length(path);
    while (end > 0 && chars_at(string_chars(path), end - 1) != '/') end--;
    return string_slice(cx, path, 0, end);
}

Value shell_load_relative(Context *cx, Args args) {
    const Frame *caller = newest_script_frame(cx);
    String *path, *text;
    TRY(path, value_to_string(cx, args_get(args, 0)));
    if (caller) TRY(path, string_concat(cx, folder_of(cx, debug_source_file(caller->script->source)), path));
    CHECK(string_flatten(cx, path));
    TRY(text, shell_read_file(cx, path));
    CHECK(shell_run_text(cx, text, path));
    return VALUE_UNDEFINED;
}

bool shell_define_folders(Context *cx, String *script_path) {
    Object *global = current_realm(cx)->global;
    String *folder = folder_of(cx, script_path), *library;
    TRY_OR(false, library, string_concat(cx, folder, string_from_ascii(cx, "../../lib/")));
    return object_put(cx, global, key_from_ascii(cx, "scriptdir"), value_from_string(folder), ATTR_HIDDEN) &&
           (object_has(cx, global, key_from_ascii(cx, "libdir")) == MAYBE_YES ||
            object_put(cx, global, key_from_ascii(cx, "libdir"), value_from_string(library), ATTR_HIDDEN));
}

Value shell_evaluate(Context *cx, Args args) {
    Value options = args_get(args, 1), global, line, catches;
    String *text, *display_url = NULL, *map_url = NULL;
    SourceOrigin origin = {.name = string_from_ascii(cx, "@evaluate")};
    int32_t line_number = 1;
    TRY(text, value_to_string(cx, args_get(args, 0)));
    CHECK(string_option(cx, options, "fileName", &origin.name));
    CHECK(string_option(cx, options, "displayURL", &display_url));
    CHECK(string_option(cx, options, "sourceMapURL", &map_url));
    TRY(line, option(cx, options, "lineNumber"));
    if (!value_is_undefined(line)) CHECK(value_to_int32(cx, line, &line_number));
    origin.line_offset = MAX(line_number, 0) - 1;
    TRY(global, option(cx, options, "global"));
    TRY(catches, option(cx, options, "catchTermination"));

    realm_enter(cx, value_is_object(global) ? object_realm(value_as_object(global)) : current_realm(cx));
    Script *script = script_compile(cx, text, &(CompileOptions){.kind = UNIT_SCRIPT}, &origin);
    if (script) debug_describe_source(cx, script->source, display_url, map_url);
    Value result = script ? script_run(cx, script, NULL) : VALUE_EXCEPTION;
    realm_leave(cx);
    return FAILED(result) && value_is_truthy(catches) && error_catch_termination(cx)
               ? value_from_string(string_from_ascii(cx, "terminated"))
               : result;
}

Value shell_drain_jobs(Context *cx, UNUSED Args args) { return result_from_success(job_queue_drain(cx, cx->jobs)); }
Value shell_terminate(Context *cx, UNUSED Args args) { return throw_termination(cx); }

Value shell_ignore_rejections(Context *cx, UNUSED Args args) {
    context_shell(cx)->ignores_rejections = true;
    return VALUE_UNDEFINED;
}

Value shell_settle_promise(Context *cx, Args args) {
    Promise *promise = value_as_promise(args_get(args, 0));
    if (!value_is_kind(args_get(args, 0), KIND_PROMISE) || promise->state != PROMISE_PENDING)
        return throw_type_error(cx, "%Q is not a pending promise", args_get(args, 0));
    promise->reactions = NULL;
    return result_from_success(promise_resolve(cx, promise, VALUE_UNDEFINED));
}

static Value link_module(Context *cx, Args args) {
    return result_from_success(module_link(cx, value_as_module(args_data(args, 0))));
}

static Value evaluate_module(Context *cx, Args args) {
    CHECK(link_module(cx, args));
    return result_from_object((Object *)module_evaluate(cx, value_as_module(args_data(args, 0))));
}

Value shell_parse_module(Context *cx, Args args) {
    static const NativeSpec methods[] = {{.call = link_module, .name = "declarationInstantiation"},
                                         {.call = evaluate_module, .name = "evaluation"}};
    String *text;
    Script *script;
    Module *module;
    TRY(text, value_to_string(cx, args_get(args, 0)));
    TRY(script, script_compile(cx, text, &(CompileOptions){.kind = UNIT_MODULE}, &(SourceOrigin){.name = ATOM(empty)}));
    TRY(module, module_new(cx, script));
    if (module_request_count(module) != 0) return throw_type_error(cx, "parseModule does not load imports");
    Object *o = object_new(cx);
    for (size_t i = 0; i < COUNT_OF(methods); i++)
        CHECK(object_add(cx, o, key_from_ascii(cx, methods[i].name),
                         value_from_object(native_closure_new(cx, &methods[i], ARGS(value_from_module(module)))),
                         ATTR_HIDDEN));
    return value_from_object(o);
}

/* ---- The collector ---- */

static void count_finalized(void *shell) { ((Shell *)shell)->finalized_count++; }

Value shell_make_finalize_observer(Context *cx, UNUSED Args args) {
    Object *observer = object_new(cx);
    CHECK(object_add(
        cx, observer, SYMBOL_KEY(host_mark),
        value_from_internal(&resource_new(cx, context_shell(cx), count_finalized, 0, RESOURCE_PRIVATE)->cell),
        ATTR_NONE));
    return value_from_object(observer);
}

Value shell_finalize_count(Context *cx, UNUSED Args args) {
    return value_from_int64(context_shell(cx)->finalized_count);
}

Value shell_weak_map_keys(Context *cx, Args args) {
    if (!value_is_kind(args_get(args, 0), KIND_WEAK_MAP))
        return throw_type_error(cx, "%Q is not a WeakMap", args_get(args, 0));
    return result_from_array(weak_table_keys(cx, (WeakTable *)value_as_object(args.values[0])));
}

/* Whether machine code has made this call. */
Value shell_in_jit(Context *cx, UNUSED Args args) { return value_from_bool(cx->frame->caller->native != 0); }

Value shell_minor_gc(Context *cx, UNUSED Args args) {
    const char *base = shell_begin_collection(cx);
    gc_collect(&cx->heap, GC_MINOR);
    cx->heap.stack_base = base;
    gc_finish_sweeping(&cx->heap);
    return VALUE_UNDEFINED;
}

Value shell_gc_slice(Context *cx, Args args) {
    uint64_t bytes;
    CHECK(value_to_length(cx, args_get(args, 0), &bytes));
    const char *base = shell_begin_collection(cx);
    gc_start_marking(&cx->heap);
    bool is_done = gc_step_marking(&cx->heap, bytes);
    cx->heap.stack_base = base;
    if (!is_done) return VALUE_FALSE;
    gc_finish_sweeping(&cx->heap);
    return VALUE_TRUE;
}

Value shell_set_automatic_gc(Context *cx, Args args) {
    gc_set_automatic(&cx->heap, value_is_truthy(args_get(args, 0)));
    return VALUE_UNDEFINED;
}

/* ---- Error.prototype.lineNumber and .fileName ---- */

enum { ERROR_LINE, ERROR_FILE };

static Value get_error_place(Context *cx, Args args) {
    CallSite site;
    if (!value_is_kind(args_this(args), KIND_ERROR) || !stack_trace_top(cx, value_as_object(args_this(args)), &site))
        return VALUE_UNDEFINED;
    return args_variant(args) == ERROR_LINE ? value_from_int(call_site_location(&site).line)
                                            : value_from_string(debug_source_file(site.script->source));
}

static Value shadow_error_place(Context *cx, Args args) {
    PropertyKey key = key_from_ascii(cx, args_variant(args) == ERROR_LINE ? "lineNumber" : "fileName");
    return value_is_object(args_this(args))
               ? result_from_success(object_create_data(cx, value_as_object(args_this(args)), key, args_get(args, 0)))
               : VALUE_UNDEFINED;
}

static const PropertySpec error_properties[] = {
    ACCESSOR_OF("lineNumber", get_error_place, shadow_error_place, ERROR_LINE),
    ACCESSOR_OF("fileName", get_error_place, shadow_error_place, ERROR_FILE),
};

void shell_extend_realm(Context *cx, Realm *realm) {
    realm_enter(cx, realm);
    if (!object_put_specs(cx, intrinsic(cx, INTRINSIC_ERROR_PROTOTYPE), error_properties, COUNT_OF(error_properties)))
        UNREACHABLE(); /* it is small */
    realm_leave(cx);
}
