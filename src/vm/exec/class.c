#include "vm/exec/class.h"

#include "vm/exec/error.h"
#include "vm/interp/cache.h"
#include "vm/realm/realm.h"
#include "vm/value/convert.h"

/* ClassDefinitionEvaluation, steps 7 to 18: https://tc39.es/ecma262/#sec-runtime-semantics-classdefinitionevaluation */
Object *class_new(Context *cx, Script *script, Env *env, Value heritage, Object **prototype) {
    Value inherited =
        value_is_hole(heritage) ? value_from_object(intrinsic(cx, INTRINSIC_OBJECT_PROTOTYPE)) : VALUE_NULL;
    bool has_parent = !value_is_hole(heritage) && !value_is_null(heritage);
    if (has_parent) {
        if (!value_is_constructor(heritage))
            return FAIL(NULL, throw_type_error(cx, "Class extends value %V is not a constructor or null", heritage));
        TRY_OR(NULL, inherited, object_get(cx, value_as_object(heritage), KEY(prototype)));
        if (!value_is_object(inherited) && !value_is_null(inherited))
            return FAIL(
                NULL, throw_type_error(cx, "Class extends value does not have valid prototype property %V", inherited));
    }
    Object *made = object_new_with_prototype(cx, value_is_null(inherited) ? NULL : value_as_object(inherited));
    shape_mark_prototype(cx, made);
    Function *constructor = function_new(cx, script, env);
    constructor->home = made;
    if (has_parent) CHECK_OR(NULL, ordinary_set_prototype(cx, &constructor->object, value_as_object(heritage)));
    object_add(cx, &constructor->object, KEY(prototype), value_from_object(made), ATTR_NONE);
    object_add(cx, made, KEY(constructor), value_from_object(&constructor->object), ATTR_HIDDEN);
    *prototype = made;
    return &constructor->object;
}

bool method_define(Context *cx, Object *home, Value name, Function *method, MethodKind kind, bool is_enumerable) {
    PropertyKey key;
    TRY_OR(false, key, value_to_key(cx, name));
    STORE(cx, method, home, home);
    if (method->script->function->has_computed_name)
        CHECK_OR(false, function_set_name(cx, &method->object, key,
                                          kind == METHOD_GETTER   ? "get "
                                          : kind == METHOD_SETTER ? "set "
                                                                  : ""));
    Attributes attributes = ATTR_HIDDEN | (is_enumerable ? ATTR_ENUMERABLE : 0);
    if (kind == METHOD_PLAIN && !key_is_index(key) && shape_find(home->shape, key) == SLOT_NOT_FOUND)
        return object_add(cx, home, key, value_from_object(&method->object), attributes);
    Descriptor descriptor = kind == METHOD_PLAIN
                                ? descriptor_for_data(value_from_object(&method->object), attributes)
                                : descriptor_for_accessor(&method->object, &method->object, attributes);
    descriptor.has_getter = kind == METHOD_GETTER;
    descriptor.has_setter = kind == METHOD_SETTER;
    return object_define_or_throw(cx, home, key, &descriptor);
}

Value super_get(Context *cx, Value base, Value name, Value receiver) {
    if (value_is_null(base)) return keyed_get(cx, base, name);
    PropertyKey key;
    TRY(key, value_to_key(cx, name));
    return object_get_with(cx, value_as_object(base), key, receiver);
}

bool super_set(Context *cx, Value base, Value name, Value value, Value receiver, bool is_strict) {
    if (value_is_null(base)) return FAIL(false, keyed_set(cx, base, name, value, is_strict));
    PropertyKey key;
    TRY_OR(false, key, value_to_key(cx, name));
    Maybe result = object_set_with(cx, value_as_object(base), key, value, receiver);
    return is_strict ? throw_if_refused(cx, result, receiver, key) : !FAILED(result);
}

Symbol *private_name_new(Context *cx, String *spelling) {
    Symbol *name = symbol_new(cx, spelling);
    name->cell.flags = SYMBOL_IS_PRIVATE;
    return name;
}

void private_name_bind(Context *cx, Symbol *name, Symbol *brand, Object *function, MethodKind kind) {
    Value method = value_from_object(function);
    if (kind != METHOD_PLAIN) {
        const Accessor *other = name->brand ? (Accessor *)value_as_cell(name->method) : &(Accessor){0};
        method = value_from_internal(&accessor_new(cx, kind == METHOD_GETTER ? function : other->getter,
                                                   kind == METHOD_SETTER ? function : other->setter)
                                          ->cell);
    }
    name->brand = brand;
    STORE(cx, name, method, method);
}

static int32_t find_private(Value base, const Symbol *name) {
    return value_is_object(base)
               ? shape_find(value_as_object(base)->shape, key_from_symbol(name->brand ? name->brand : name))
               : SLOT_NOT_FOUND;
}

bool private_define(Context *cx, PropertyCache *cache, Object *o, Symbol *name, Value value) {
    if (find_private(value_from_object(o), name) != SLOT_NOT_FOUND)
        return FAIL(false, throw_type_error(cx, "Cannot initialize %S twice on the same object", name->description));
    Shape *before = o->shape;
    CHECK_OR(false, object_add(cx, o, key_from_symbol(name), value, ATTR_WRITABLE));
    cache_remember_addition(cx, cache, before, o, key_from_symbol(name));
    return true;
}

Value private_get(Context *cx, PropertyCache *cache, Value base, Symbol *name) {
    int32_t slot = find_private(base, name);
    if (slot == SLOT_NOT_FOUND) {
        if (value_is_nullish(base))
            return throw_type_error(cx, "Cannot read properties of %V (reading '%S')", base, name->description);
        return throw_type_error(cx, "Cannot read private member %S from an object whose class did not declare it",
                                name->description);
    }
    if (!name->brand) {
        cache_remember_slot(cx, cache, value_as_object(base), key_from_symbol(name), (uint32_t)slot);
        return value_as_object(base)->slots[slot];
    }
    if (value_is_object(name->method)) return name->method;
    Object *getter = ((Accessor *)value_as_cell(name->method))->getter;
    return getter ? call_function(cx, value_from_object(getter), base, NO_ARGS)
                  : throw_type_error(cx, "'%S' was defined without a getter", name->description);
}

bool private_set(Context *cx, PropertyCache *cache, Value base, Symbol *name, Value value) {
    int32_t slot = find_private(base, name);
    if (slot == SLOT_NOT_FOUND)
        return FAIL(false,
                    throw_type_error(cx, "Cannot write private member %S to an object whose class did not declare it",
                                     name->description));
    if (!name->brand) {
        cache_remember_slot(cx, cache, value_as_object(base), key_from_symbol(name), (uint32_t)slot);
        object_set_slot(cx, value_as_object(base), (uint32_t)slot, value);
        return true;
    }
    if (value_is_object(name->method))
        return FAIL(false, throw_type_error(cx, "Private method '%S' is not writable", name->description));
    Object *setter = ((Accessor *)value_as_cell(name->method))->setter;
    if (!setter) return FAIL(false, throw_type_error(cx, "'%S' was defined without a setter", name->description));
    return !FAILED(call_function(cx, value_from_object(setter), base, ARGS(value)));
}

Maybe private_has(Context *cx, Value base, Symbol *name) {
    if (!value_is_object(base))
        return FAIL(MAYBE_FAILED,
                    throw_type_error(cx, "Cannot use 'in' operator to search for '%S' in %V", name->description, base));
    return maybe_from_bool(find_private(base, name) != SLOT_NOT_FOUND);
}
