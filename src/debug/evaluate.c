/* evaluate.c: running a Debugger's source text in a frame or a global scope. */
#include "debug/internal.h"

#include "vm/exec/eval.h"

static bool read_origin(Context *cx, Value options, SourceOrigin *origin) {
    Value url, line;
    int32_t line_number = 1;
    *origin =
        (SourceOrigin){.name = string_from_ascii(cx, "debugger eval code"), .introduction = INTRODUCED_BY_DEBUGGER};
    TRY_OR(false, url, option_get(cx, options, "url"));
    if (!value_is_undefined(url)) TRY_OR(false, origin->name, value_to_string(cx, url));
    TRY_OR(false, line, option_get(cx, options, "lineNumber"));
    if (!value_is_undefined(line)) CHECK_OR(false, value_to_int32(cx, line, &line_number));
    origin->line_offset = MAX(line_number, 0) - 1;
    Value is_hidden;
    TRY_OR(false, is_hidden, option_get(cx, options, "hideFromDebugger"));
    origin->is_hidden = value_is_truthy(is_hidden);
    return true;
}

/* An object of `realm` with the values that the own enumerable properties of `bindings` stand for. */
static Object *unwrap_bindings(Context *cx, const Debugger *debugger, Realm *realm, Value bindings) {
    if (!value_is_object(bindings)) return FAIL(NULL, throw_type_error(cx, "The bindings must be an object"));
    realm_enter(cx, realm);
    Object *variables = object_new_with_prototype(cx, NULL);
    realm_leave(cx);
    Array *names;
    TRY_OR(NULL, names, object_own_keys(cx, value_as_object(bindings), KEYS_STRINGS | KEYS_ENUMERABLE));
    for (uint32_t i = 0; i < names->length; i++) {
        PropertyKey key;
        Value value;
        TRY_OR(NULL, key, value_to_key(cx, array_at(names, i)));
        TRY_OR(NULL, value, object_get(cx, value_as_object(bindings), key));
        TRY_OR(NULL, value, debuggee_value_unwrap(cx, debugger, value));
        CHECK_OR(NULL, object_create_data(cx, variables, key, value));
    }
    return variables;
}

static Value run(Context *cx, String *text, const SourceOrigin *origin, Activation *activation, Object *variables) {
    CompileOptions options = {.kind = UNIT_SCRIPT, .has_dynamic_scope = variables != NULL};
    Env *env = NULL;
    if (activation) {
        const FunctionCode *function = activation->script->function;
        options = (CompileOptions){.kind = UNIT_DIRECT_EVAL,
                                   .eval_context = function->traits.context | (function->is_strict ? EVAL_STRICT : 0)};
        ScopeView *view;
        TRY(view, view_of_activation(cx, activation));
        CHECK(view_to_env(cx, view, &env));
        CHECK(env_list_private_names(cx, activation_env(activation), &options));
    }
    if (variables) env = env_new_for_object(cx, variables, 0, env);
    Script *script;
    TRY(script, script_compile(cx, text, &options, origin));
    return script_run(cx, script, env);
}

Value debug_evaluate(Context *cx, Debugger *debugger, Realm *realm, Activation *activation, Args args) {
    bool has_bindings = args_variant(args);
    if (!value_is_string(args_get(args, 0)))
        return throw_type_error(cx, "%s needs a string of source text", args_callee(args)->spec->name);
    Object *variables = NULL;
    SourceOrigin origin;
    if (has_bindings) TRY(variables, unwrap_bindings(cx, debugger, realm, args_get(args, 1)));
    CHECK(read_origin(cx, args_get(args, 1 + has_bindings), &origin));
    Invocation invocation = invocation_begin(cx, debugger, realm);
    return invocation_end(cx, invocation, run(cx, value_as_string(args.values[0]), &origin, activation, variables),
                          realm->compartment);
}
