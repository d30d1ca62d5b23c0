/* names.h: looking a name up at run time: in the global scope, and through `with` and eval.
 *
 * A reference is an Env (as an internal value), an object that has the name as a property, or undefined. */
#pragma once

#include "vm/exec/script.h"
#include "vm/object/object.h"

/* Only bindings in the environment are found. `name` is an atom. */
const Binding *scope_find_binding(const Scope *scope, const String *name);

/* The object that has a global of this name for `script`, if any has. lib/ does not see the global lets and consts, so
 * that a script's own `class Set` does not break the console. */
Object *global_holder(const Script *script, PropertyKey key);

/* `env` is NULL to search only the global scope. */
Value name_find(Context *cx, const Script *script, Env *env, String *name);
Value name_get(Context *cx, Value reference, String *name, bool is_strict);
MUST_USE bool name_set(Context *cx, Value reference, String *name, Value value, bool is_strict);
MUST_USE bool name_bind_this(Context *cx, Value reference, Value value);
Value name_receiver(Value reference);
Maybe name_delete(Context *cx, Value reference, String *name);

/* Reads an initialised or uninitialised import. */
static inline Value import_binding_value(Value slot) {
    const ImportBinding *binding = (ImportBinding *)value_as_cell(slot);
    return binding->env->slots[binding->cell.count];
}

COLD Value throw_uninitialized(Context *cx, String *name);
COLD Value throw_uninitialized_constant(Context *cx, Script *script, uint32_t name);
COLD Value throw_const_assignment(Context *cx);
COLD Value throw_super_called_twice(Context *cx);
