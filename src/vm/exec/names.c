/* names.c: Environment Records, by name. https://tc39.es/ecma262/#sec-environment-records */
#include "vm/exec/names.h"

#include "vm/exec/error.h"
#include "vm/realm/realm.h"
#include "vm/value/convert.h"

Value throw_uninitialized(Context *cx, String *name) {
    if (name == ATOM(this_variable))
        return throw_reference_error(cx, "Must call super constructor in derived class before accessing 'this' or "
                                         "returning from derived constructor");
    return throw_reference_error(cx, "Cannot access '%S' before initialization", name);
}

Value throw_uninitialized_constant(Context *cx, Script *script, uint32_t name) {
    String *atom;
    TRY(atom, script_atom(cx, script, name));
    return throw_uninitialized(cx, atom);
}

Value throw_const_assignment(Context *cx) { return throw_type_error(cx, "Assignment to constant variable."); }
Value throw_super_called_twice(Context *cx) {
    return throw_reference_error(cx, "Super constructor may only be called once");
}
static COLD Value throw_not_defined(Context *cx, String *name) {
    return throw_reference_error(cx, "%S is not defined", name);
}

const Binding *scope_find_binding(const Scope *scope, const String *name) {
    const Binding *binding = scope_find(scope, &(Name){string_chars(name), name->hash});
    return binding && binding->in_env ? binding : NULL;
}

static bool is_pseudo(const String *name) {
    return chars_at(string_chars(name), 0) == '<' || chars_at(string_chars(name), 0) == '#';
}
static bool is_with(const Env *env) {
    return env->cell.flags & ENV_OBJECT ? env->cell.flags & ENV_PROVIDES_THIS : env_scope(env)->kind == SCOPE_WITH;
}
static bool has_binding_object(const Env *env) { return (env->cell.flags & ENV_OBJECT) || is_with(env); }

static Maybe binding_object_has(Context *cx, const Env *env, String *name) {
    if (is_pseudo(name) && !(env->cell.flags & ENV_HAS_PSEUDO)) return MAYBE_NO;
    Object *bindings = value_as_object(env->slots[0]);
    Maybe found = object_has(cx, bindings, key_from_atom(name));
    if (found != MAYBE_YES || !is_with(env)) return found;
    Value unscopables, blocked = VALUE_FALSE;
    TRY_OR(MAYBE_FAILED, unscopables, object_get(cx, bindings, SYMBOL_KEY(unscopables)));
    if (value_is_object(unscopables))
        TRY_OR(MAYBE_FAILED, blocked, object_get(cx, value_as_object(unscopables), key_from_atom(name)));
    return maybe_from_bool(!value_is_truthy(blocked));
}

Object *global_holder(const Script *script, PropertyKey key) {
    Object *lexicals = script->source->is_hidden ? NULL : script->realm->lexicals;
    return lexicals && shape_find(lexicals->shape, key) != SLOT_NOT_FOUND ? lexicals : script->realm->global;
}

Value name_find(Context *cx, const Script *script, Env *env, String *name) {
    PropertyKey key = key_from_atom(name);
    Maybe found;
    for (; env; env = env->parent) {
        if (has_binding_object(env)) {
            TRY(found, binding_object_has(cx, env, name));
        } else {
            Value vars = env_scope(env)->has_eval_vars ? env->slots[env_size(env) - 1] : VALUE_UNDEFINED;
            if (value_is_object(vars) && shape_find(value_as_object(vars)->shape, key) != SLOT_NOT_FOUND) return vars;
            found = maybe_from_bool(scope_find_binding(env_scope(env), name) != NULL);
        }
        if (found) return value_from_internal(&env->cell);
    }
    if (is_pseudo(name)) return VALUE_UNDEFINED;
    Object *holder = global_holder(script, key);
    if (holder != script->realm->global) return value_from_object(holder);
    TRY(found, object_has(cx, holder, key));
    return found ? value_from_object(holder) : VALUE_UNDEFINED;
}

/* The environment that a reference names, if that holds its bindings in slots. */
static Env *declarative_env(Value reference) {
    Env *env = value_is_internal(reference) ? (Env *)value_as_cell(reference) : NULL;
    return env && !has_binding_object(env) ? env : NULL;
}

static Object *binding_object(Value reference) {
    return value_as_object(value_is_internal(reference) ? ((Env *)value_as_cell(reference))->slots[0] : reference);
}

Value name_get(Context *cx, Value reference, String *name, bool is_strict) {
    if (value_is_undefined(reference))
        return name == ATOM(this_variable) ? value_from_object(current_realm(cx)->global) : throw_not_defined(cx, name);
    Env *env = declarative_env(reference);
    Value value;
    if (env) {
        const Binding *binding = scope_find_binding(env_scope(env), name);
        value = binding->kind == BINDING_IMPORT ? import_binding_value(env->slots[binding->index])
                                                : env->slots[binding->index];
    } else {
        Maybe is_still_there = MAYBE_YES;
        if (value_is_internal(reference))
            TRY(is_still_there, object_has(cx, binding_object(reference), key_from_atom(name)));
        if (!is_still_there) return is_strict ? throw_not_defined(cx, name) : VALUE_UNDEFINED;
        value = object_get(cx, binding_object(reference), key_from_atom(name));
    }
    return value_is_hole(value) ? throw_uninitialized(cx, name) : value;
}

static bool assign_slot(Context *cx, Env *env, String *name, Value value, bool is_strict) {
    const Binding *binding = scope_find_binding(env_scope(env), name);
    if (value_is_hole(env->slots[binding->index])) return FAIL(false, throw_uninitialized(cx, name));
    if (binding->kind == BINDING_CALLEE && !is_strict) return true;
    if (binding->kind == BINDING_CALLEE || binding->kind == BINDING_CONST || binding->kind == BINDING_IMPORT)
        return FAIL(false, throw_const_assignment(cx));
    env_set(cx, env, binding->index, value);
    return true;
}

bool name_set(Context *cx, Value reference, String *name, Value value, bool is_strict) {
    if (declarative_env(reference)) return assign_slot(cx, declarative_env(reference), name, value, is_strict);
    const Realm *realm = current_realm(cx);
    PropertyKey key = key_from_atom(name);
    Object *holder = value_is_undefined(reference) ? realm->global : binding_object(reference);
    if (holder == realm->lexicals) {
        if (value_is_hole(holder->slots[shape_find(holder->shape, key)]))
            return FAIL(false, throw_uninitialized(cx, name));
        return ordinary_set(cx, holder, key, value, reference) == MAYBE_YES || FAIL(false, throw_const_assignment(cx));
    }
    Maybe exists = MAYBE_NO;
    if (!value_is_undefined(reference)) TRY_OR(false, exists, object_has(cx, holder, key));
    if (!exists && is_strict) return FAIL(false, throw_not_defined(cx, name));
    Maybe result = object_set_with(cx, holder, key, value, value_from_object(holder));
    return is_strict ? throw_if_refused(cx, result, value_from_object(holder), key) : !FAILED(result);
}

bool name_bind_this(Context *cx, Value reference, Value value) {
    Env *env = declarative_env(reference);
    if (!env) return name_set(cx, reference, ATOM(this_variable), value, true);
    uint32_t slot = scope_find_binding(env_scope(env), ATOM(this_variable))->index;
    if (!value_is_hole(env->slots[slot])) return FAIL(false, throw_super_called_twice(cx));
    env_set(cx, env, slot, value);
    return true;
}

Value name_receiver(Value reference) {
    return value_is_internal(reference) && is_with((Env *)value_as_cell(reference))
               ? value_from_object(binding_object(reference))
               : VALUE_UNDEFINED;
}

Maybe name_delete(Context *cx, Value reference, String *name) {
    if (value_is_undefined(reference)) return MAYBE_YES;
    return declarative_env(reference) ? MAYBE_NO : object_delete(cx, binding_object(reference), key_from_atom(name));
}
