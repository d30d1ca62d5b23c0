/* eval.c: eval, and GlobalDeclarationInstantiation and EvalDeclarationInstantiation. */
#include "vm/exec/eval.h"

#include "vm/exec/error.h"
#include "vm/exec/names.h"
#include "vm/realm/realm.h"

Script *script_compile_dynamic(Context *cx, String *text, const CompileOptions *options) {
    if (current_realm(cx)->forbids_eval)
        return FAIL(NULL, throw_error(cx, INTRINSIC_EVAL_ERROR_PROTOTYPE,
                                      "Code generation from strings disallowed for this context"));
    SourceOrigin origin = {.name = ATOM(empty),
                           .introduction =
                               options->kind == UNIT_FUNCTION ? INTRODUCED_BY_FUNCTION : INTRODUCED_BY_EVAL};
    return script_compile(cx, text, options, &origin);
}

static uint32_t collect_private_names(const Env *env, Chars *names) {
    uint32_t count = 0;
    for (; env; env = env->parent) {
        const Scope *scope = env->cell.flags & ENV_OBJECT ? NULL : env_scope(env);
        for (uint32_t i = 0; scope && scope->kind == SCOPE_BLOCK && i < scope->binding_count; i++) {
            if (chars_at(scope->bindings[i].name->chars, 0) != '#') continue;
            if (names) names[count] = scope->bindings[i].name->chars;
            count++;
        }
    }
    return count;
}

bool env_list_private_names(Context *cx, const Env *env, CompileOptions *options) {
    options->name_count = collect_private_names(env, NULL);
    if (options->name_count == 0) return true;
    Chars *names;
    TRY_OR(false, names, (Chars *)bytes_new(cx, options->name_count * sizeof *names));
    collect_private_names(env, names);
    options->names = names;
    return true;
}

static Value evaluate(Context *cx, Value text, Env *env, const CompileOptions *options) {
    if (!value_is_string(text)) return text;
    Script *script;
    TRY(script, script_compile_dynamic(cx, value_as_string(text), options));
    return script_run(cx, script, env);
}

Value eval_direct(Context *cx, Value text, Env *env, EvalContext context) {
    CompileOptions options = {.kind = UNIT_DIRECT_EVAL, .eval_context = context};
    CHECK(env_list_private_names(cx, env, &options));
    return evaluate(cx, text, env, &options);
}

Value eval_indirect(Context *cx, Args args) {
    return evaluate(cx, args_get(args, 0), NULL, &(CompileOptions){.kind = UNIT_GLOBAL_EVAL});
}

/* ---- Declarations ---- */

/* Where a var would go, and whether something on the way forbids it. */
typedef struct VarTarget {
    Env *env;               /* NULL for the global object */
    const Binding *binding; /* the var or parameter that it already is */
    bool conflicts;
} VarTarget;

static VarTarget find_var_target(Context *cx, const Frame *frame, String *name) {
    VarTarget target = {0};
    for (Env *env = frame->env; env; env = env->parent) {
        if (env->cell.flags & ENV_HOLDS_VARS) return (VarTarget){env, NULL, target.conflicts};
        if ((env->cell.flags & ENV_OBJECT) || env->script == frame->script) continue;
        const Scope *scope = env_scope(env);
        const Binding *binding = scope_find_binding(scope, name);
        if (binding && binding->kind == BINDING_CALLEE) binding = NULL;
        if (binding &&
            (binding->kind == BINDING_LET || binding->kind == BINDING_CONST || scope->kind == SCOPE_PARAMETERS))
            target.conflicts = true;
        if (scope->has_eval_vars) return (VarTarget){env, binding, target.conflicts};
    }
    Object *lexicals = frame->realm->lexicals;
    target.conflicts |= lexicals && object_find_slot(cx, lexicals, key_from_atom(name)) != SLOT_NOT_FOUND;
    return target;
}

static Object *var_object(Context *cx, const Frame *frame, Env *env) {
    if (!env) return frame->realm->global;
    uint32_t slot = env_size(env) - 1;
    if (!value_is_object(env->slots[slot]))
        env_set(cx, env, slot, value_from_object(object_new_with_prototype(cx, NULL)));
    return value_as_object(env->slots[slot]);
}

static COLD bool throw_redeclared(Context *cx, String *name) {
    return FAIL(false, throw_syntax_error(cx, "Identifier '%S' has already been declared", name));
}

static bool check_conflict(Context *cx, Frame *frame, DeclarationKind kind, String *name) {
    if (kind == DECLARE_BLOCK_FUNCTION) return true;
    if (find_var_target(cx, frame, name).conflicts) return throw_redeclared(cx, name);
    if (kind != DECLARE_LET && kind != DECLARE_CONST) return true;
    Descriptor existing;
    Maybe found = ordinary_get_own(cx, frame->realm->global, key_from_atom(name), &existing);
    return !found || existing.configurable || throw_redeclared(cx, name);
}

/* CanDeclareGlobalVar and CanDeclareGlobalFunction. */
static Maybe global_accepts(Context *cx, Object *global, DeclarationKind kind, String *name) {
    Descriptor existing;
    Maybe found;
    TRY_OR(MAYBE_FAILED, found, object_get_own(cx, global, key_from_atom(name), &existing));
    if (!found) return object_is_extensible(cx, global);
    return maybe_from_bool(kind != DECLARE_FUNCTION || existing.configurable ||
                           (existing.writable && existing.enumerable));
}

static bool check_definable(Context *cx, Frame *frame, DeclarationKind kind, String *name) {
    if ((kind != DECLARE_VAR && kind != DECLARE_FUNCTION) || find_var_target(cx, frame, name).env) return true;
    Maybe accepts;
    TRY_OR(false, accepts, global_accepts(cx, frame->realm->global, kind, name));
    return accepts || FAIL(false, throw_type_error(cx, "Cannot declare global %s '%S'",
                                                   kind == DECLARE_VAR ? "variable" : "function", name));
}

static Attributes var_attributes(const Frame *frame) {
    return frame->script->kind == FUNCTION_EVAL ? ATTR_ALL : ATTR_WRITABLE | ATTR_ENUMERABLE;
}

bool realm_add_lexical(Context *cx, Realm *realm, PropertyKey key, Value value, Attributes attributes) {
    if (!realm->lexicals) {
        Object *lexicals = object_new_with_prototype(cx, NULL);
        shape_begin_edit(cx, lexicals);
        STORE(cx, realm, lexicals, lexicals);
    }
    /* It hides any property of the global object, which caches must now forget. */
    if (shape_find(realm->global->shape, key) != SLOT_NOT_FOUND) shape_begin_edit(cx, realm->global);
    return object_add(cx, realm->lexicals, key, value, attributes);
}

static bool create_binding(Context *cx, Frame *frame, DeclarationKind kind, String *name) {
    PropertyKey key = key_from_atom(name);
    if (kind == DECLARE_LET || kind == DECLARE_CONST)
        return realm_add_lexical(cx, frame->realm, key, VALUE_HOLE, kind == DECLARE_CONST ? ATTR_NONE : ATTR_WRITABLE);
    VarTarget target = find_var_target(cx, frame, name);
    if (target.conflicts || target.binding) return true;
    Object *holder = var_object(cx, frame, target.env);
    Maybe found;
    TRY_OR(false, found, object_get_own(cx, holder, key, NULL));
    Descriptor descriptor = descriptor_for_data(VALUE_UNDEFINED, var_attributes(frame));
    /* Past the methods of an exotic global, which are to hear of a var when it is assigned. */
    return found || !FAILED((target.env ? object_define : ordinary_define)(cx, holder, key, &descriptor));
}

bool declare_names(Context *cx, Frame *frame) {
    static bool (*const passes[])(Context *, Frame *, DeclarationKind, String *) = {check_conflict, check_definable,
                                                                                    create_binding};
    const Code *code = frame->script->code;
    for (size_t pass = 0; pass < COUNT_OF(passes); pass++) {
        for (uint32_t i = 0; i < code->declaration_count; i++) {
            String *name;
            TRY_OR(false, name, script_atom(cx, frame->script, code->declarations[i].name));
            CHECK_OR(false, passes[pass](cx, frame, code->declarations[i].kind, name));
            CHECK_OR(false, context_poll(cx));
        }
    }
    return true;
}

static bool assign_var(Context *cx, const Frame *frame, VarTarget target, String *name, Value value) {
    if (target.binding) {
        env_set(cx, target.env, target.binding->index, value);
        return true;
    }
    Object *holder = var_object(cx, frame, target.env);
    return !FAILED(object_set_with(cx, holder, key_from_atom(name), value, value_from_object(holder)));
}

bool init_declared_function(Context *cx, Frame *frame, String *name, Value function) {
    VarTarget target = find_var_target(cx, frame, name);
    if (target.env) return assign_var(cx, frame, target, name, function);
    Descriptor existing, change = descriptor_for_data(function, var_attributes(frame));
    Maybe found;
    TRY_OR(false, found, object_get_own(cx, frame->realm->global, key_from_atom(name), &existing));
    if (found && !existing.configurable) change = (Descriptor){.value = function, .has_value = true};
    return object_define_or_throw(cx, frame->realm->global, key_from_atom(name), &change);
}

bool set_hoisted_function(Context *cx, Frame *frame, String *name, Value function) {
    VarTarget target = find_var_target(cx, frame, name);
    return target.conflicts || assign_var(cx, frame, target, name, function);
}
