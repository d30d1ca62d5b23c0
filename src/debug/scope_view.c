/* scope_view.c: rebuilds the chain of environments that the language defines from the VM's, which has only the scopes
 * with captured variables, and from the compiler's scope tables.
 *
 * A view of a running scope reads the frame's registers. Traps on the instructions outside the scope show when it is
 * left; the view then keeps a copy of its variables, and the next entry to the scope gets a new view. */
#include "debug/internal.h"

static const Code *function_code(const FunctionCode *function) {
    return atomic_load_explicit(&function->code, memory_order_acquire);
}
static uint32_t env_index(const Env *env) { return env->cell.count >> 16; }
static bool env_is_of(const Env *env, const Script *script) { return env && env->script == script; }

/* The scope of a function's parameters, which only that of its own name can enclose; NO_SCOPE in top-level code. */
static uint32_t call_scope(const FunctionCode *function) {
    return function->kind >= FUNCTION_SCRIPT ? NO_SCOPE : function_code(function)->scopes[0].kind == SCOPE_BLOCK;
}

static ScopeView *find_view(const Context *cx, const Cell *key) {
    Value view = weak_table_get(cx->debug_state->views, value_from_internal(key));
    return value_is_hole(view) ? NULL : (ScopeView *)value_as_cell(view);
}

static ScopeView *remember(Context *cx, const Cell *key, ScopeView *view) {
    return view && weak_table_set(cx, cx->debug_state->views, value_from_internal(key),
                                  value_from_internal(&view->cell))
               ? view
               : NULL;
}

static ScopeView *view_new(Context *cx, ViewKind kind, Realm *realm, Object *object, ScopeView *parent) {
    ScopeView *view = RECORD_NEW(cx, ScopeView, function);
    view->kind = kind;
    view->realm = realm;
    view->object = object;
    view->parent = parent;
    return view;
}

/* `inner` is any script of the same source. */
static ScopeView *scope_view_new(Context *cx, const Script *inner, const FunctionCode *function, uint32_t index,
                                 Env *env, ScopeView *parent) {
    const Scope *scope = &function_code(function)->scopes[index];
    bool is_with = scope->kind == SCOPE_WITH;
    ScopeView *view = view_new(cx, is_with ? VIEW_WITH : VIEW_SCOPE, inner->realm,
                               is_with ? value_as_object(env->slots[0]) : NULL, parent);
    view->source = inner->source;
    view->script = env ? env->script : NULL;
    view->env = env;
    view->function = function;
    view->scope = scope;
    view->is_call = index == call_scope(function);
    return env ? remember(cx, &env->cell, view) : view;
}

ScopeView *view_of_realm(Context *cx, Realm *realm) {
    ScopeView *view = find_view(cx, &realm->cell);
    return view ? view
                : remember(cx, &realm->cell,
                           view_new(cx, VIEW_GLOBAL_LEXICAL, realm, NULL,
                                    view_new(cx, VIEW_OBJECT, realm, realm->global, NULL)));
}

static ScopeView *view_of_env(Context *cx, Env *env, Realm *realm);

/* The view of a scope, or with NO_SCOPE of the one around the function, given the innermost Env from there out. */
static ScopeView *view_of_scope(Context *cx, const Script *inner, const FunctionCode *function, uint32_t index,
                                Env *env) {
    CHECK_OR(NULL, context_check_stack(cx));
    for (; index == NO_SCOPE; function = function->parent) {
        if (!function->parent) return view_of_env(cx, env, inner->realm);
        index = function_code(function->parent)->sites[function->index].scope;
    }
    const Scope *scope = &function_code(function)->scopes[index];
    ScopeView *known = scope->has_env ? find_view(cx, &env->cell) : NULL, *parent;
    if (known) return known;
    TRY_OR(NULL, parent, view_of_scope(cx, inner, function, scope->parent, scope->has_env ? env->parent : env));
    return scope_view_new(cx, inner, function, index, scope->has_env ? env : NULL, parent);
}

static ScopeView *view_of_env(Context *cx, Env *env, Realm *realm) {
    if (!env) return view_of_realm(cx, realm);
    if (!(env->cell.flags & ENV_OBJECT))
        return view_of_scope(cx, env->script, env->script->function, env_index(env), env);
    ScopeView *view = find_view(cx, &env->cell), *parent;
    if (view) return view;
    CHECK_OR(NULL, context_check_stack(cx));
    TRY_OR(NULL, parent, view_of_env(cx, env->parent, realm));
    return remember(cx, &env->cell,
                    view_new(cx, env->cell.flags & ENV_PROVIDES_THIS ? VIEW_WITH : VIEW_OBJECT, realm,
                             value_as_object(env->slots[0]), parent));
}

ScopeView *view_of_function(Context *cx, Function *function) {
    ScopeView *view = find_view(cx, &function->object.cell);
    return view ? view
                : remember(cx, &function->object.cell,
                           view_of_scope(cx, function_script(cx, function), function->script->function, NO_SCOPE,
                                         function->env));
}

/* ---- The scopes of a live frame ---- */

static ScopeView *open_view(const Activation *activation, uint32_t index) {
    return activation->views ? (ScopeView *)value_as_cell(activation->views->items[index]) : NULL;
}

static void close_view(Context *cx, Activation *activation, uint32_t index) {
    ScopeView *view = open_view(activation, index);
    view_save_variables(cx, view);
    view->activation = NULL;
    activation->views->items[index].bits = 0;
}

/* The Env that the frame has for a scope, or NULL. */
static Env *own_env(const Activation *activation, uint32_t index) {
    Env *env = activation_env(activation);
    while (env_is_of(env, activation->script) && env_index(env) > index) env = env->parent;
    return env_is_of(env, activation->script) && env_index(env) == index ? env : NULL;
}

static ScopeView *view_outside(Context *cx, const Activation *activation) {
    if (script_is_function(activation->script))
        return view_of_function(cx, (Function *)value_as_object(activation_registers(activation)[REG_CALLEE]));
    Env *env = activation_env(activation);
    while (env_is_of(env, activation->script)) env = env->parent;
    return view_of_env(cx, env, activation->script->realm);
}

static bool attach(Context *cx, ScopeView *view, Activation *activation, uint32_t index) {
    Tuple *tuple;
    if (!activation->views) {
        TRY_OR(false, tuple, tuple_new(cx, activation->script->code->scope_count));
        STORE(cx, activation, views, tuple);
    }
    TRY_OR(false, tuple, tuple_new(cx, view->scope->binding_count + IMPLICIT_COUNT));
    view->script = activation->script;
    view->activation = activation;
    STORE(cx, view, saved, tuple);
    tuple_set(cx, activation->views, index, value_from_internal(&view->cell));
    return true;
}

static ScopeView *view_in_frame(Context *cx, Activation *activation, uint32_t index) {
    if (index == NO_SCOPE) return view_outside(cx, activation);
    CHECK_OR(NULL, context_check_stack(cx));
    const Script *script = activation->script;
    const Scope *scope = &script->code->scopes[index];
    ScopeView *parent, *view = open_view(activation, index);
    TRY_OR(NULL, parent, view_in_frame(cx, activation, scope->parent));
    /* A call's scopes are there before its prologue makes their Envs. Others have gone once a `break` has left theirs.
     */
    Env *env = own_env(activation, index);
    if (scope->has_env && !env && !(script_is_function(script) && index <= call_scope(script->function))) return parent;
    if (view && view->env && view->env != env) {
        close_view(cx, activation, index);
        view = NULL;
    }
    if (view) return view->env == env || view_refresh(cx, view) ? view : NULL;
    if (env) view = find_view(cx, &env->cell);
    if (!view) TRY_OR(NULL, view, scope_view_new(cx, script, script->function, index, env, parent));
    STORE(cx, view, parent, parent);
    return attach(cx, view, activation, index) ? view : NULL;
}

static bool scope_contains(const Scope *scope, uint32_t pc) { return pc >= scope->start_pc && pc < scope->end_pc; }

ScopeView *view_of_call(Context *cx, Activation *activation) {
    return view_in_frame(cx, activation,
                         activation->script->kind == FUNCTION_MODULE ? 0 : call_scope(activation->script->function));
}

ScopeView *view_of_activation(Context *cx, Activation *activation) {
    const Code *code = activation->script->code;
    uint32_t innermost = call_scope(activation->script->function), pc = activation_pc(activation);
    for (uint32_t i = innermost == NO_SCOPE ? 0 : innermost; i < code->scope_count; i++)
        if (scope_contains(&code->scopes[i], pc)) innermost = i;
    ScopeView *view = view_in_frame(cx, activation, innermost);
    return view && traps_cover(cx, activation) ? view : NULL;
}

bool view_refresh(Context *cx, ScopeView *view) {
    if (view->kind != VIEW_SCOPE) return true;
    if (view->activation && !activation_is_live(view->activation)) view->activation = NULL; /* a generator was closed */
    uint32_t index = (uint32_t)(view->scope - function_code(view->function)->scopes);
    if (view->activation && !view->env && own_env(view->activation, index)) {
        STORE(cx, view, env, own_env(view->activation, index));
        return remember(cx, &view->env->cell, view) != NULL;
    }
    for (Frame *frame = cx->frame; frame && view->env && !view->saved; frame = frame->caller) {
        if (frame->script == view->script && frame->native) native_withdraw(cx);
        const Env *env = frame->script == view->script ? frame->env : NULL;
        while (env_is_of(env, view->script) && env != view->env) env = env->parent;
        if (env == view->env) return view_of_activation(cx, activation_of(cx, frame, NULL)) != NULL;
    }
    return true;
}

/* Whether the view ends before its frame does, and nothing but a trap can show that. */
static bool needs_watching(const ScopeView *view) {
    if (!view || view->scope->kind != SCOPE_BLOCK ||
        (view->scope->parent == NO_SCOPE && view->function->kind < FUNCTION_SCRIPT))
        return false;
    for (uint32_t i = 0; i < view->scope->binding_count; i++)
        if (!view->scope->bindings[i].in_env) return true;
    return false;
}

void views_close_outside(Context *cx, Activation *activation, uint32_t pc) {
    for (uint32_t i = activation->views ? activation->views->cell.count : 0; i-- > 0;) {
        ScopeView *view = open_view(activation, i);
        if (!view || (pc != UINT32_MAX && (scope_contains(view->scope, pc) || !needs_watching(view)))) continue;
        if (!view->env) STORE(cx, view, env, own_env(activation, i));
        close_view(cx, activation, i);
        traps_release(activation->script);
    }
}

void views_narrow(const Activation *activation, uint32_t *start, uint32_t *end) {
    for (uint32_t i = 0; activation->views && i < activation->views->cell.count; i++) {
        const ScopeView *view = open_view(activation, i);
        if (!needs_watching(view)) continue;
        *start = MAX(*start, view->scope->start_pc);
        *end = MIN(*end, view->scope->end_pc);
    }
}

bool view_to_env(Context *cx, ScopeView *view, Env **env) {
    *env = NULL;
    if (view->kind == VIEW_GLOBAL_LEXICAL) return true;
    CHECK_OR(false, context_check_stack(cx));
    CHECK_OR(false, view_to_env(cx, view->parent, env));
    if (view->kind == VIEW_SCOPE) {
        bool holds_vars =
            view->function->kind < FUNCTION_SCRIPT && (view->is_call || view->scope->kind == SCOPE_FUNCTION);
        *env = env_new_for_object(cx, view_binding_object(cx, view), ENV_HAS_PSEUDO | (holds_vars ? ENV_HOLDS_VARS : 0),
                                  *env);
    } else {
        *env = env_new_for_object(cx, view->object, view->kind == VIEW_WITH ? ENV_PROVIDES_THIS : 0, *env);
    }
    return remember(cx, &(*env)->cell, view) != NULL;
}
