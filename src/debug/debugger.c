/* debugger.c: Debugger.prototype: hooks and debuggees. A realm is on a Debugger's list if and only if the Debugger is
 * on the realm's, and "debugs" never leads from a compartment back to itself. */
#include "debug/internal.h"

bool require_argument(Context *cx, Args args) {
    return args.count != 0 || FAIL(false, throw_type_error(cx, "%s needs an argument", args_callee(args)->spec->name));
}

bool hook_argument(Context *cx, Args args, Value none, Object **hook) {
    Value v = args_get(args, 0);
    if (args.count == 0 || !(value_is(v, none) || value_is_callable(v)))
        return FAIL(false, throw_type_error(cx, "%s must be a function or %V",
                                            args_callee(args)->spec->name + strlen("set "), none));
    *hook = value_is(v, none) ? NULL : value_as_object(v);
    return true;
}

static Value get_hook(Context *cx, Args args) {
    THIS(Debugger, KIND_DEBUGGER);
    return value_from_object_or_undefined(self->hooks[args_variant(args)]);
}

static Value set_hook(Context *cx, Args args) {
    THIS(Debugger, KIND_DEBUGGER);
    HookId id = (HookId)args_variant(args);
    Object *hook;
    CHECK(hook_argument(cx, args, VALUE_UNDEFINED, &hook));
    DebugState *state = cx->debug_state;
    if (id == HOOK_NEW_GLOBAL && !hook) {
        weak_list_remove(state->realm_watchers, &self->object.cell);
    } else if (id == HOOK_NEW_GLOBAL && !self->hooks[id]) {
        WeakList *watchers;
        TRY(watchers, weak_list_add(cx, state->realm_watchers, KEEP_ALL, &self->object.cell));
        STORE(cx, state, realm_watchers, watchers);
    }
    STORE(cx, self, hooks[id], hook);
    WEAK_LIST_FOR_EACH (Realm, realm, self->debuggees) barrier(cx, realm->debuggers);
    if (hook && (id == HOOK_ENTER_FRAME || id == HOOK_NATIVE_CALL)) debugger_watch_calls(cx, self);
    return VALUE_UNDEFINED;
}

static Value get_uncaught_hook(Context *cx, Args args) {
    THIS(Debugger, KIND_DEBUGGER);
    return value_from_object_or_null(self->uncaught_hook);
}

static Value set_uncaught_hook(Context *cx, Args args) {
    THIS(Debugger, KIND_DEBUGGER);
    Object *hook;
    CHECK(hook_argument(cx, args, VALUE_NULL, &hook));
    STORE(cx, self, uncaught_hook, hook);
    return VALUE_UNDEFINED;
}

static Value get_allows_unobserved(Context *cx, Args args) {
    THIS(Debugger, KIND_DEBUGGER);
    return value_from_bool(self->allows_unobserved[args_variant(args)]);
}

static Value set_allows_unobserved(Context *cx, Args args) {
    THIS(Debugger, KIND_DEBUGGER);
    CHECK(require_argument(cx, args));
    self->allows_unobserved[args_variant(args)] = value_is_truthy(args.values[0]);
    return VALUE_UNDEFINED;
}

bool debug_alias_global(Context *cx, Object *alias, const Realm *realm) {
    return object_put(cx, alias, SYMBOL_KEY(global), value_from_object(realm->global), ATTR_NONE);
}

static Value throw_not_global(Context *cx, Value v) { return throw_type_error(cx, "%Q is not a global object", v); }

/* The object itself, or what it stands for as a Debugger.Object or as an alias. */
static Object *designated_object(Context *cx, const Debugger *debugger, Value v) {
    if (!value_is_object(v)) return FAIL(NULL, throw_not_global(cx, v));
    if (value_is_kind(v, KIND_DEBUG_OBJECT)) TRY_OR(NULL, v, debuggee_value_unwrap(cx, debugger, v));
    Value global = object_peek_own(cx, value_as_object(v), SYMBOL_KEY(global));
    return value_as_object(value_is_object(global) ? global : v);
}

Realm *debugger_realm_argument(Context *cx, Debugger *debugger, Value v) {
    const Object *o = designated_object(cx, debugger, v);
    return o ? object_realm(o) : NULL;
}

/* Whether `realm` is in the compartment, or is debugged from it at any remove. */
static Maybe is_under(Context *cx, const Realm *realm, uint32_t compartment) {
    if (realm->compartment == compartment) return MAYBE_YES;
    if (!context_check_stack(cx) || !context_poll(cx)) return MAYBE_FAILED;
    WEAK_LIST_FOR_EACH (Debugger, debugger, realm_debuggers(realm)) {
        Maybe found = is_under(cx, debugger_realm(debugger), compartment);
        if (found != MAYBE_NO) return found;
    }
    return MAYBE_NO;
}

static Value throw_invisible(Context *cx) { return throw_type_error(cx, "That global is invisible to debuggers"); }

bool debugger_add(Context *cx, Debugger *debugger, Realm *realm) {
    if (debugger_observes(debugger, realm)) return true;
    if (realm->is_closed || debugger_realm(debugger)->is_closed)
        return FAIL(false, throw_type_error(cx, "The realm has been freed"));
    if (realm->is_invisible) return FAIL(false, throw_invisible(cx));
    if (realm->compartment == debugger_realm(debugger)->compartment)
        return FAIL(false, throw_type_error(cx, "A debugger and its debuggee must be in different compartments"));
    Maybe is_cycle = is_under(cx, debugger_realm(debugger), realm->compartment);
    if (is_cycle == MAYBE_YES) {
        gc_collect(&cx->heap, GC_MAJOR); /* the answer must not depend on whether a dead Debugger has been collected */
        is_cycle = is_under(cx, debugger_realm(debugger), realm->compartment);
    }
    CHECK_OR(false, is_cycle);
    if (is_cycle) return FAIL(false, throw_type_error(cx, "Debuggers may not debug each other in a cycle"));

    WeakList *debuggees, *debuggers;
    TRY_OR(false, debuggees, weak_list_add(cx, debugger->debuggees, KEEP_NONE, &realm->cell));
    STORE(cx, debugger, debuggees, debuggees);
    TRY_OR(false, debuggers, weak_list_add(cx, realm_debuggers(realm), KEEP_HOOKED_DEBUGGERS, &debugger->object.cell));
    STORE(cx, realm, debuggers, &debuggers->cell);
    realm->is_observed = true; /* until the next call shows whether that is needed */
    native_withdraw(cx);
    return true;
}

static void debugger_remove(Context *cx, Debugger *debugger, Realm *realm) {
    frames_detach(cx, debugger, realm);
    breakpoints_clear_in(cx, debugger, realm, NULL);
    weak_list_remove(debugger->debuggees, &realm->cell);
    weak_list_remove(realm_debuggers(realm), &debugger->object.cell);
}

void debug_forget_realm(Context *cx, Realm *realm) {
    WEAK_LIST_FOR_EACH (Debugger, debugger, realm_debuggers(realm)) debugger_remove(cx, debugger, realm);
    WEAK_LIST_FOR_EACH (Debugger, debugger, cx->debug ? cx->debug_state->debuggers : NULL) {
        if (debugger_realm(debugger) != realm) continue;
        WEAK_LIST_FOR_EACH (Realm, debuggee, debugger->debuggees) debugger_remove(cx, debugger, debuggee);
        weak_list_remove(cx->debug_state->realm_watchers, &debugger->object.cell);
    }
}

typedef enum { DEBUGGEE_ADD, DEBUGGEE_REMOVE, DEBUGGEE_TEST, DEBUGGEE_REFER } DebuggeeAction;

static Value act_on_debuggee(Context *cx, Args args) {
    THIS(Debugger, KIND_DEBUGGER);
    const Object *global;
    TRY(global, designated_object(cx, self, args_get(args, 0)));
    Realm *realm = object_realm(global);
    if (global != realm->global) return throw_not_global(cx, args.values[0]);
    switch ((DebuggeeAction)args_variant(args)) {
    case DEBUGGEE_TEST: return value_from_bool(debugger_observes(self, realm));
    case DEBUGGEE_REMOVE: debugger_remove(cx, self, realm); return VALUE_UNDEFINED;
    case DEBUGGEE_ADD: CHECK(debugger_add(cx, self, realm)); break;
    case DEBUGGEE_REFER: break;
    }
    return realm->is_invisible ? throw_invisible(cx) : global_mirror(cx, self, realm);
}

static Value remove_all_debuggees(Context *cx, Args args) {
    THIS(Debugger, KIND_DEBUGGER);
    WEAK_LIST_FOR_EACH (Realm, realm, self->debuggees) debugger_remove(cx, self, realm);
    return VALUE_UNDEFINED;
}

static Value get_debuggees(Context *cx, Args args) {
    THIS(Debugger, KIND_DEBUGGER);
    Array *globals = array_new(cx, 0);
    WEAK_LIST_FOR_EACH (Realm, realm, self->debuggees) CHECK(list_append(cx, globals, global_mirror(cx, self, realm)));
    return value_from_array(globals);
}

static Value get_newest_frame(Context *cx, Args args) {
    THIS(Debugger, KIND_DEBUGGER);
    return frame_mirror_from(cx, self, cx->frame, NULL);
}

static Value clear_all_breakpoints(Context *cx, Args args) {
    THIS(Debugger, KIND_DEBUGGER);
    breakpoints_clear_in(cx, self, NULL, NULL);
    return VALUE_UNDEFINED;
}

static Value clear_breakpoint(Context *cx, Args args) {
    THIS(Debugger, KIND_DEBUGGER);
    const Object *handler;
    TRY(handler, breakpoint_handler_argument(cx, args_get(args, 0)));
    breakpoints_clear_in(cx, self, NULL, handler);
    return VALUE_UNDEFINED;
}

static Value get_memory(Context *cx, Args args) {
    THIS(Debugger, KIND_DEBUGGER);
    return memory_mirror(cx, self);
}

static Value adopt_value(Context *cx, Args args) {
    THIS(Debugger, KIND_DEBUGGER);
    CHECK(require_argument(cx, args));
    Value v = args.values[0];
    if (!value_is_object(v)) return v;
    if (!value_is_kind(v, KIND_DEBUG_OBJECT)) return throw_type_error(cx, "%V is not a Debugger.Object", v);
    const DebugObject *other = (DebugObject *)value_as_object(v);
    return debuggee_value(cx, self, value_from_object(other->referent), other->compartment);
}

static Value adopt_frame(Context *cx, Args args) {
    THIS(Debugger, KIND_DEBUGGER);
    if (!value_is_kind(args_get(args, 0), KIND_DEBUG_FRAME))
        return throw_type_error(cx, "%Q is not a Debugger.Frame", args_get(args, 0));
    Activation *activation = ((DebugFrame *)value_as_object(args.values[0]))->activation;
    if (!activation_is_live(activation))
        return value_from_object(
            &mirror_new(cx, self, KIND_DEBUG_FRAME, debugger_prototype(self, CLASS_FRAME), sizeof(DebugFrame))->object);
    if (!debugger_sees(self, activation->script)) return throw_plain_error(cx, "The frame is not in a debuggee");
    return frame_mirror(cx, self, activation);
}

static Value adopt_source(Context *cx, Args args) {
    THIS(Debugger, KIND_DEBUGGER);
    if (!value_is_kind(args_get(args, 0), KIND_DEBUG_SOURCE))
        return throw_type_error(cx, "%Q is not a Debugger.Source", args_get(args, 0));
    const DebugSource *other = (DebugSource *)value_as_object(args.values[0]);
    return source_mirror(cx, self, other->source, other->realm);
}

static const PropertySpec properties[] = {
    ACCESSOR_OF("onDebuggerStatement", get_hook, set_hook, HOOK_DEBUGGER_STATEMENT),
    ACCESSOR_OF("onEnterFrame", get_hook, set_hook, HOOK_ENTER_FRAME),
    ACCESSOR_OF("onExceptionUnwind", get_hook, set_hook, HOOK_EXCEPTION_UNWIND),
    ACCESSOR_OF("onNativeCall", get_hook, set_hook, HOOK_NATIVE_CALL),
    ACCESSOR_OF("onNewScript", get_hook, set_hook, HOOK_NEW_SCRIPT),
    ACCESSOR_OF("onNewPromise", get_hook, set_hook, HOOK_NEW_PROMISE),
    ACCESSOR_OF("onPromiseSettled", get_hook, set_hook, HOOK_PROMISE_SETTLED),
    ACCESSOR_OF("onNewGlobalObject", get_hook, set_hook, HOOK_NEW_GLOBAL),
    ACCESSOR("uncaughtExceptionHook", get_uncaught_hook, set_uncaught_hook),
    ACCESSOR_OF("allowUnobservedAsmJS", get_allows_unobserved, set_allows_unobserved, UNOBSERVED_ASM_JS),
    ACCESSOR_OF("allowUnobservedWasm", get_allows_unobserved, set_allows_unobserved, UNOBSERVED_WASM),
    ACCESSOR("collectCoverageInfo", debugger_get_collects_coverage, debugger_set_collects_coverage),
    GETTER("memory", get_memory),
    METHOD("addDebuggee", 1, act_on_debuggee, .variant = DEBUGGEE_ADD),
    METHOD("removeDebuggee", 1, act_on_debuggee, .variant = DEBUGGEE_REMOVE),
    METHOD("hasDebuggee", 1, act_on_debuggee, .variant = DEBUGGEE_TEST),
    METHOD("makeGlobalObjectReference", 1, act_on_debuggee, .variant = DEBUGGEE_REFER),
    METHOD("removeAllDebuggees", 0, remove_all_debuggees),
    METHOD("getDebuggees", 0, get_debuggees),
    METHOD("getNewestFrame", 0, get_newest_frame),
    METHOD("clearBreakpoint", 1, clear_breakpoint),
    METHOD("clearAllBreakpoints", 0, clear_all_breakpoints),
    METHOD("adoptDebuggeeValue", 1, adopt_value),
    METHOD("adoptFrame", 1, adopt_frame),
    METHOD("adoptSource", 1, adopt_source),
    TO_STRING_TAG("Debugger"),
};
const ClassSpec debugger_class = {PROPERTIES(properties)};
