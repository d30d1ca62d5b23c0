/* globals.c: the functions that each of the shell's realms has, and test262's $262. */
#include "shell/shell.h"

#include "base/clock.h"
#include "builtins/builtin.h"
#include "vm/heap/wrapper.h"
#include "vm/worker/interrupt.h"

Realm *shell_realm_new(Context *cx) {
    Realm *realm = realm_new(cx, (RealmOptions){.global_layout = host_of(cx)->global_layout});
    shell_extend_realm(cx, realm);
    return realm;
}

static Value shell_print(Context *cx, Args args) {
    for (uint32_t i = 0; i < args.count; i++) {
        String *text;
        char *bytes;
        size_t size;
        TRY(text, value_is_symbol(args.values[i]) ? symbol_to_string(cx, value_as_symbol(args.values[i]))
                                                  : value_to_string(cx, args.values[i]));
        TRY(bytes, string_to_utf8(cx, text, &size));
        if (i != 0) putchar(' ');
        fwrite(bytes, 1, size, stdout);
    }
    putchar('\n');
    fflush(stdout);
    return VALUE_UNDEFINED;
}

static Value shell_read(Context *cx, Args args) {
    String *path;
    TRY(path, value_to_string(cx, args_get(args, 0)));
    return result_from_string(shell_read_file(cx, path));
}

static Value shell_load(Context *cx, Args args) {
    String *path, *text;
    TRY(path, value_to_string(cx, args_get(args, 0)));
    TRY(text, shell_read_file(cx, path));
    CHECK(shell_run_text(cx, text, path));
    return VALUE_UNDEFINED;
}

/* Whether a timer's callback, whose `this` is the timer, has called the running native with no other C code between
 * them. */
static bool is_called_straight_from_timer(const Context *cx) {
    const Frame *frame = cx->frame->caller;
    while (frame->script && !(frame->flags & FRAME_ENTRY)) frame = frame->caller;
    return frame->script && !frame->caller->caller && value_is_kind(frame->registers[REG_THIS], KIND_INSTANCE);
}

const char *shell_begin_collection(Context *cx) {
    const char *base = cx->heap.stack_base;
    if (is_called_straight_from_timer(cx)) cx->heap.stack_base = NULL;
    return base;
}

static Value shell_gc(Context *cx, UNUSED Args args) {
    const char *base = shell_begin_collection(cx);
    collect_and_finalize(cx);
    cx->heap.stack_base = base;
    return VALUE_UNDEFINED;
}

static Value shell_quit(Context *cx, Args args) {
    int32_t status;
    CHECK(value_to_int32(cx, args_get(args, 0), &status));
    context_shell(cx)->status = status;
    return context_stop(cx, STOP_EXIT);
}

Value shell_now(UNUSED Context *cx, UNUSED Args args) {
    return value_from_double((double)clock_monotonic() / (double)NS_PER_MS);
}

static Value shell_eval_script(Context *cx, Args args) {
    String *text;
    TRY(text, value_to_string(cx, args_get(args, 0)));
    return shell_run_text(cx, text, ATOM(empty));
}

static Value shell_create_realm(Context *cx, UNUSED Args args) {
    return object_get(cx, shell_realm_new(cx)->global, key_from_ascii(cx, "$262"));
}

static Value current_global(Context *cx, UNUSED const PropertySpec *spec) {
    return value_from_object(current_realm(cx)->global);
}

Value shell_make_object(Context *cx, const PropertySpec *specs, size_t count) {
    Object *o = object_new(cx);
    if (!object_put_specs(cx, o, specs, count)) UNREACHABLE(); /* it is small */
    return value_from_object(o);
}

static Value make_262(Context *cx, UNUSED const PropertySpec *spec);
static Value make_console(Context *cx, UNUSED const PropertySpec *spec);
static Value make_performance(Context *cx, UNUSED const PropertySpec *spec);

static const PropertySpec test262_properties[] = {
    COMPUTED_PROPERTY("global", current_global, ATTR_HIDDEN),
    METHOD("createRealm", 0, shell_create_realm),
    METHOD("detachArrayBuffer", 1, shell_detach_array_buffer),
    COMPUTED_PROPERTY("agent", shell_make_agent, ATTR_HIDDEN),
    METHOD("evalScript", 1, shell_eval_script),
    METHOD("gc", 0, shell_gc),
};
static const PropertySpec console_properties[] = {METHOD("log", 0, shell_print)};
static const PropertySpec performance_properties[] = {METHOD("now", 0, shell_now)};

static Value make_262(Context *cx, UNUSED const PropertySpec *spec) {
    return shell_make_object(cx, test262_properties, COUNT_OF(test262_properties));
}
static Value make_console(Context *cx, UNUSED const PropertySpec *spec) {
    return shell_make_object(cx, console_properties, COUNT_OF(console_properties));
}
static Value make_performance(Context *cx, UNUSED const PropertySpec *spec) {
    return shell_make_object(cx, performance_properties, COUNT_OF(performance_properties));
}

static const PropertySpec globals[] = {
    METHOD("print", 0, shell_print),
    METHOD("read", 1, shell_read),
    METHOD("load", 1, shell_load),
    METHOD("gc", 0, shell_gc),
    METHOD("quit", 0, shell_quit),
    METHOD("newGlobal", 1, shell_new_global),
    METHOD("assertEq", 2, shell_assert_eq),
    METHOD("loadRelativeToScript", 1, shell_load_relative),
    METHOD("evaluate", 2, shell_evaluate),
    METHOD("drainJobQueue", 0, shell_drain_jobs),
    METHOD("terminate", 0, shell_terminate),
    METHOD("ignoreUnhandledRejections", 0, shell_ignore_rejections),
    METHOD("settlePromiseNow", 1, shell_settle_promise),
    METHOD("parseModule", 1, shell_parse_module),
    METHOD("makeFinalizeObserver", 0, shell_make_finalize_observer),
    METHOD("finalizeCount", 0, shell_finalize_count),
    METHOD("nondeterministicGetWeakMapKeys", 1, shell_weak_map_keys),
    METHOD("inJit", 0, shell_in_jit),
    METHOD("minorgc", 0, shell_minor_gc),
    METHOD("gcslice", 1, shell_gc_slice),
    METHOD("setAutomaticGC", 1, shell_set_automatic_gc),
    COMPUTED_PROPERTY("Debugger", shell_make_debugger, ATTR_HIDDEN),
    TO_STRING_TAG("global"),
    COMPUTED_PROPERTY("$262", make_262, ATTR_HIDDEN),
    COMPUTED_PROPERTY("console", make_console, ATTR_HIDDEN),
    COMPUTED_PROPERTY("performance", make_performance, ATTR_HIDDEN),
};

const Feature shell_feature = {.name = "the shell", GLOBALS(globals)};
