/* variables.c: reading and writing the variables of a ScopeView, wherever the VM has them: in an Env, in a register, in
 * an object, or nowhere until a Debugger asks. */
#include "debug/internal.h"

#include "vm/exec/call.h"
#include "vm/exec/names.h"

static const Binding *find_binding(const ScopeView *view, const String *name) {
    return scope_find(view->scope, &(Name){string_chars(name), name->hash});
}

static Value *saved_slot(const ScopeView *view, const Binding *binding) {
    return &view->saved->items[binding - view->scope->bindings];
}
static Value *implicit_slot(const ScopeView *view, Implicit which) {
    return &view->saved->items[view->scope->binding_count + which];
}

/* The binding of a parameter, or NULL for a pattern. */
static const Binding *parameter_binding(const Code *code, uint32_t position) {
    return code->parameter_bindings[position] == NO_BINDING
               ? NULL
               : &code->scopes[0].bindings[code->parameter_bindings[position]];
}

/* The position of the last parameter that has this binding, or UINT32_MAX. */
static uint32_t parameter_position(const Code *code, const Binding *binding) {
    uint32_t position = code->parameter_count;
    while (position-- > 0 && parameter_binding(code, position) != binding) continue;
    return position;
}

/* Where a live frame has a variable that is in no Env, or not yet. NULL if it has no value so far. */
static Value *register_of(const ScopeView *view, const Binding *binding) {
    Value *registers = activation_registers(view->activation);
    if (!binding->in_env && activation_pc(view->activation) >= binding->ready_pc) return &registers[binding->index];
    if (binding->kind == BINDING_CALLEE) return &registers[REG_CALLEE];
    uint32_t position = parameter_position(view->script->code, binding);
    return position == UINT32_MAX ? NULL : &registers[REG_FIRST_PARAMETER + position];
}

/* A jump to a later `case` can skip a declaration, and leave whatever the VM last kept in its register. */
static Value presentable(const Binding *binding, Value value) {
    return value_is_internal(value) && binding->kind != BINDING_PSEUDO ? VALUE_HOLE : value;
}

/* Of a scope that `keeps_registers`, whose code is no longer running. */
static uint32_t kept_slot(const ScopeView *view, const Binding *binding) {
    ASSERT(view->scope->keeps_registers);
    uint32_t slot = 0;
    for (const Binding *other = view->scope->bindings; other < binding; other++) slot += !other->in_env;
    return slot;
}

static Value read_kept(const ScopeView *view, const Binding *binding) {
    Value value = view->env->slots[kept_slot(view, binding)];
    return value_is_hole(value) ? VALUE_OPTIMIZED_OUT : value; /* the code has not reached its end */
}

static Value read_binding(const ScopeView *view, const Binding *binding) {
    if (binding->in_env && view->env) {
        Value value = view->env->slots[binding->index];
        return binding->kind == BINDING_IMPORT && value_is_internal(value) ? import_binding_value(value) : value;
    }
    if (!view->activation) {
        if (view->saved && saved_slot(view, binding)->bits) return *saved_slot(view, binding);
        return view->scope->keeps_registers && view->env && !binding->in_env ? read_kept(view, binding)
                                                                             : VALUE_OPTIMIZED_OUT;
    }
    const Value *place = register_of(view, binding);
    return place ? presentable(binding, *place) : binding->kind == BINDING_VAR ? VALUE_UNDEFINED : VALUE_HOLE;
}

/* ---- What a call has whether or not its code asks ---- */

static Implicit find_implicit(const ScopeView *view, const String *name) {
    static const char *const names[IMPLICIT_COUNT] = {"arguments", "<this>", "<new.target>", "<callee>"};
    if (view->scope->kind == SCOPE_MODULE && name == ATOM(this_variable)) return IMPLICIT_THIS;
    if (!view->is_call || view->function->kind == FUNCTION_ARROW) return IMPLICIT_COUNT;
    Implicit which = 0;
    while (which < IMPLICIT_COUNT && !string_equals_ascii(name, names[which])) which++;
    return which;
}

static Value implicit_in_frame(const ScopeView *view, Implicit which) {
    const Value *registers = activation_registers(view->activation);
    if (which == IMPLICIT_NEW_TARGET)
        return view->function->is_async || view->function->is_generator ? VALUE_UNDEFINED : registers[REG_NEW_TARGET];
    return registers[which == IMPLICIT_THIS ? REG_THIS : REG_CALLEE];
}

static bool maps_arguments(const ScopeView *view) {
    return !view->function->is_strict && view->scope->kind == SCOPE_FUNCTION;
}

/* An arguments object that the code made as a copy, not expecting to see a parameter change, must see it now. */
static void update_arguments(Context *cx, const ScopeView *view, Value arguments) {
    if (!value_is_kind(arguments, KIND_ARGUMENTS) || !maps_arguments(view)) return;
    const Code *code = view->script->code;
    for (uint32_t i = 0; i < MIN(code->parameter_count, object_element_count(value_as_object(arguments))); i++) {
        const Binding *binding = parameter_binding(code, i);
        Value value = binding ? read_binding(view, binding) : VALUE_HOLE;
        if (!value_is_hole(value) && !value_is(value, VALUE_OPTIMIZED_OUT))
            object_set_element(cx, value_as_object(arguments), i, value);
    }
}

static Value read_arguments(Context *cx, ScopeView *view) {
    Value *place = implicit_slot(view, IMPLICIT_ARGUMENTS), arguments = *place;
    if (!arguments.bits) {
        if (!view->activation || !view->activation->frame) return VALUE_OPTIMIZED_OUT;
        realm_enter(cx, view->realm);
        arguments =
            arguments_new(cx, view->activation->frame, maps_arguments(view) ? ARGUMENTS_COPIED : ARGUMENTS_UNMAPPED);
        realm_leave(cx);
        TRY(*place, arguments);
        barrier(cx, &view->saved->cell);
    }
    update_arguments(cx, view, arguments);
    return arguments;
}

static Value read_implicit(Context *cx, ScopeView *view, Implicit which) {
    if (view->scope->kind == SCOPE_MODULE) return VALUE_UNDEFINED;
    if (!view->saved) return VALUE_OPTIMIZED_OUT;
    if (which == IMPLICIT_ARGUMENTS) return read_arguments(cx, view);
    Value *place = view->activation && which == IMPLICIT_THIS ? &activation_registers(view->activation)[REG_THIS]
                                                              : implicit_slot(view, which);
    Value value = view->activation ? implicit_in_frame(view, which) : *place;
    if (!value.bits) return VALUE_OPTIMIZED_OUT;
    if (which != IMPLICIT_THIS || view->function->is_strict || value_is_object(value)) return value;
    realm_enter(cx, view->realm);
    *place = value = value_from_object(value_is_nullish(value) ? view->realm->global : value_to_object(cx, value));
    realm_leave(cx);
    barrier(cx,
            view->activation && view->activation->coroutine ? (Cell *)view->activation->coroutine : &view->saved->cell);
    return value;
}

void view_save_variables(Context *cx, ScopeView *view) {
    for (const Binding *binding = view->scope->bindings; binding < view->scope->bindings + view->scope->binding_count;
         binding++) {
        if (binding->in_env && view->env) continue;
        /* The pc may have left the scope backwards, so it no longer tells what was initialised. */
        bool was_set = view->scope->kind == SCOPE_BLOCK && !binding->in_env &&
                       activation_pc(view->activation) < view->scope->start_pc;
        *saved_slot(view, binding) = was_set
                                         ? presentable(binding, activation_registers(view->activation)[binding->index])
                                         : read_binding(view, binding);
    }
    for (Implicit which = IMPLICIT_THIS; view->is_call && which < IMPLICIT_COUNT; which++)
        *implicit_slot(view, which) = implicit_in_frame(view, which);
    barrier(cx, &view->saved->cell);
}

/* ---- By name ---- */

/* The object that holds the vars that evals have added, or NULL. */
static Object *added_vars(const ScopeView *view) {
    Value vars = view->scope->has_eval_vars && view->env ? view->env->slots[env_size(view->env) - 1] : VALUE_UNDEFINED;
    return value_is_object(vars) ? value_as_object(vars) : view->object;
}

static Object *holder_of(const ScopeView *view) {
    return view->kind == VIEW_SCOPE            ? added_vars(view)
           : view->kind == VIEW_GLOBAL_LEXICAL ? view->realm->lexicals
                                               : view->object;
}

Maybe view_has(Context *cx, ScopeView *view, String *name) {
    if (view->kind == VIEW_SCOPE && (find_binding(view, name) || find_implicit(view, name) != IMPLICIT_COUNT))
        return MAYBE_YES;
    Object *holder = holder_of(view);
    Maybe found = holder ? object_has(cx, holder, key_from_atom(name)) : MAYBE_NO;
    if (found != MAYBE_YES || view->kind != VIEW_WITH) return found;
    Value unscopables, blocked = VALUE_FALSE;
    TRY_OR(MAYBE_FAILED, unscopables, object_get(cx, holder, SYMBOL_KEY(unscopables)));
    if (value_is_object(unscopables))
        TRY_OR(MAYBE_FAILED, blocked, object_get(cx, value_as_object(unscopables), key_from_atom(name)));
    return maybe_from_bool(!value_is_truthy(blocked));
}

Value view_get(Context *cx, ScopeView *view, String *name) {
    CHECK(view_refresh(cx, view));
    if (view->kind == VIEW_SCOPE) {
        const Binding *binding = find_binding(view, name);
        Implicit which = find_implicit(view, name);
        /* Until the prologue has run, the frame has these and their variables do not. */
        bool is_early = view->activation && activation_pc(view->activation) < view->script->code->main_pc && binding &&
                        binding->kind != BINDING_PARAMETER &&
                        (which == IMPLICIT_ARGUMENTS ? !value_is_object(read_binding(view, binding))
                                                     : view->function->kind != FUNCTION_DERIVED_CONSTRUCTOR);
        if (which != IMPLICIT_COUNT && (!binding || is_early)) return read_implicit(cx, view, which);
        if (binding) return read_binding(view, binding);
    }
    return object_get(cx, holder_of(view), key_from_atom(name));
}

static bool write_binding(Context *cx, ScopeView *view, const Binding *binding, String *name, Value value) {
    Value old = read_binding(view, binding);
    if (value_is(old, VALUE_OPTIMIZED_OUT))
        return FAIL(false, throw_reference_error(cx, "Variable '%S' has been optimized out", name));
    if (value_is_hole(old) && binding->kind != BINDING_PSEUDO) return FAIL(false, throw_uninitialized(cx, name));
    if (binding->kind == BINDING_CONST || binding->kind == BINDING_CALLEE || binding->kind == BINDING_IMPORT)
        return FAIL(false, throw_const_assignment(cx));
    if (binding->in_env && view->env) {
        env_set(cx, view->env, binding->index, value);
    } else if (view->activation) {
        Value *place = register_of(view, binding);
        if (!place) return FAIL(false, throw_uninitialized(cx, name));
        *place = value;
        if (view->activation->coroutine) barrier(cx, (Cell *)view->activation->coroutine);
    } else if (!view->saved) {
        env_set(cx, view->env, kept_slot(view, binding), value);
    } else {
        *saved_slot(view, binding) = value;
        barrier(cx, &view->saved->cell);
    }
    const Binding *arguments = binding->kind == BINDING_PARAMETER ? find_binding(view, ATOM(arguments)) : NULL;
    if (arguments && arguments->kind == BINDING_VAR) update_arguments(cx, view, read_binding(view, arguments));
    return true;
}

bool view_set(Context *cx, ScopeView *view, String *name, Value value) {
    CHECK_OR(false, view_refresh(cx, view));
    if (view->kind == VIEW_SCOPE && find_binding(view, name))
        return write_binding(cx, view, find_binding(view, name), name, value);
    if (view->kind == VIEW_SCOPE && find_implicit(view, name) != IMPLICIT_COUNT) {
        if (name != ATOM(arguments) || !view->saved)
            return FAIL(false, throw_reference_error(cx, "Variable '%S' has been optimized out", name));
        *implicit_slot(view, IMPLICIT_ARGUMENTS) = value;
        barrier(cx, &view->saved->cell);
        return true;
    }
    Object *holder = holder_of(view);
    if (view->kind == VIEW_GLOBAL_LEXICAL && value_is_hole(object_get(cx, holder, key_from_atom(name))))
        return FAIL(false, throw_uninitialized(cx, name));
    return object_set(cx, holder, key_from_atom(name), value);
}

Array *view_keys(Context *cx, ScopeView *view) {
    Array *keys = array_new(cx, 0), *own;
    if (view->kind == VIEW_SCOPE) {
        if (find_implicit(view, ATOM(arguments)) != IMPLICIT_COUNT)
            CHECK_OR(NULL, array_push(cx, keys, ATOM_VALUE(arguments)));
        for (uint32_t i = 0; i < view->scope->binding_count; i++)
            CHECK_OR(NULL,
                     list_append(cx, keys, result_from_string(atom_from_name(cx, view->scope->bindings[i].name))));
    }
    for (Value holder = value_from_object_or_null(holder_of(view)); value_is_object(holder);) {
        TRY_OR(NULL, own, object_own_keys(cx, value_as_object(holder), KEYS_STRINGS));
        for (uint32_t i = 0; i < own->length; i++) CHECK_OR(NULL, list_append(cx, keys, array_at(own, i)));
        CHECK_OR(NULL, context_poll(cx));
        TRY_OR(NULL, holder, object_get_prototype(cx, value_as_object(holder)));
    }
    return keys;
}

Value activation_this(Context *cx, Activation *activation) {
    ScopeView *view;
    TRY(view, view_of_call(cx, activation));
    for (; view; view = view->parent)
        if (view->kind == VIEW_SCOPE && view_has(cx, view, ATOM(this_variable)) == MAYBE_YES)
            return view_get(cx, view, ATOM(this_variable));
    return value_from_object(activation->script->realm->global);
}

Value activation_argument(Context *cx, Activation *activation, uint32_t index) {
    const Code *code = activation->script->code;
    ScopeView *view;
    TRY(view, view_of_call(cx, activation));
    const Binding *binding = index < code->parameter_count ? parameter_binding(code, index) : NULL;
    Value value = VALUE_HOLE;
    if (binding && parameter_position(code, binding) == index) {
        value = read_binding(view, binding);
    } else if (maps_arguments(view) && (binding = find_binding(view, ATOM(arguments)))) {
        Value arguments = read_binding(view, binding);
        if (value_is_kind(arguments, KIND_ARGUMENTS) || value_is_kind(arguments, KIND_MAPPED_ARGUMENTS))
            value = object_peek_element(value_as_object(arguments), index);
    }
    return value_is_hole(value) ? *frame_argument(activation->frame, index) : value;
}

/* ---- As an object, for code that a Debugger evaluates. No script gets hold of it, and its keys are atoms. ---- */

static ScopeView *view_behind(const Object *o) { return (ScopeView *)value_as_cell(((const HostExotic *)o)->data[0]); }

static Maybe bindings_has(Context *cx, Object *o, PropertyKey key) {
    return view_has(cx, view_behind(o), key_as_atom(key));
}

static Maybe bindings_get_own(Context *cx, Object *o, PropertyKey key, Descriptor *out) {
    *out = descriptor_for_data(VALUE_UNDEFINED, ATTR_WRITABLE); /* declarations ask only whether it is there */
    return bindings_has(cx, o, key);
}

static Value bindings_get(Context *cx, Object *o, PropertyKey key, UNUSED Value receiver) {
    Value value = view_get(cx, view_behind(o), key_as_atom(key));
    return value_is(value, VALUE_OPTIMIZED_OUT) ? throw_reference_error(cx, "Variable '%K' has been optimized out", key)
                                                : value;
}

static Maybe bindings_define(Context *cx, Object *o, PropertyKey key, const Descriptor *descriptor) {
    ScopeView *view = view_behind(o);
    CHECK_OR(MAYBE_FAILED, view_refresh(cx, view));
    if (!added_vars(view)) {
        STORE(cx, view, object, object_new_with_prototype(cx, NULL));
        if (view->scope->has_eval_vars && view->env)
            env_set(cx, view->env, env_size(view->env) - 1, value_from_object(view->object));
    }
    return object_define(cx, added_vars(view), key, descriptor);
}

static Maybe bindings_set(Context *cx, Object *o, PropertyKey key, Value value, UNUSED Value receiver) {
    if (bindings_has(cx, o, key) == MAYBE_YES)
        return view_set(cx, view_behind(o), key_as_atom(key), value) ? MAYBE_YES : MAYBE_FAILED;
    Descriptor descriptor = descriptor_for_data(value, ATTR_ALL);
    return bindings_define(cx, o, key, &descriptor);
}

static Maybe bindings_remove(Context *cx, Object *o, PropertyKey key) {
    Object *vars = added_vars(view_behind(o));
    return vars && object_has(cx, vars, key) == MAYBE_YES ? object_delete(cx, vars, key) : refuse(cx, REFUSED_DELETION);
}

Object *view_binding_object(Context *cx, ScopeView *view) {
    static const ExoticMethods methods = {.get_own = bindings_get_own,
                                          .define = bindings_define,
                                          .has = bindings_has,
                                          .get = bindings_get,
                                          .set = bindings_set,
                                          .remove = bindings_remove,
                                          .intercepts = key_is_atom};
    HostExotic *bindings = OBJECT_NEW(cx, HostExotic, KIND_HOST_EXOTIC, NULL);
    bindings->data[0] = value_from_internal(&view->cell);
    bindings->methods = &methods;
    return &bindings->object;
}
