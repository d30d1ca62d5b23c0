/* reflect.c: Reflect. https://tc39.es/ecma262/#sec-reflect-object */
#include "builtins/builtin.h"

/* The first argument and, if `key` is not NULL, the second as a key. */
static Object *read_target(Context *cx, Args args, PropertyKey *key) {
    if (!value_is_object(args_get(args, 0)))
        return FAIL(NULL, throw_type_error(cx, "Reflect.%s called on non-object", args_callee(args)->spec->name));
    if (key) TRY_OR(NULL, *key, value_to_key(cx, args_get(args, 1)));
    return value_as_object(args.values[0]);
}

static Value reflect_apply(Context *cx, Args args) {
    Value target = args_get(args, 0);
    if (!value_is_callable(target)) return throw_cannot_forward(cx, "apply", target);
    Array *list;
    TRY(list, list_from_array_like(cx, args_get(args, 2)));
    return call_function_list(cx, target, args_get(args, 1), list);
}

static Value reflect_construct(Context *cx, Args args) {
    Value target = args_get(args, 0), new_target = args.count > 2 ? args.values[2] : target;
    if (!value_is_constructor(target)) return throw_type_error(cx, "%V is not a constructor", target);
    if (!value_is_constructor(new_target)) return throw_type_error(cx, "%V is not a constructor", new_target);
    Array *list;
    TRY(list, list_from_array_like(cx, args_get(args, 1)));
    return call_constructor_list(cx, target, new_target, list);
}

static Value reflect_define_property(Context *cx, Args args) {
    Object *target;
    PropertyKey key;
    Descriptor descriptor;
    TRY(target, read_target(cx, args, &key));
    CHECK(descriptor_from_value(cx, args_get(args, 2), &descriptor));
    return result_from_maybe(object_define(cx, target, key, &descriptor));
}

static Value reflect_delete_property(Context *cx, Args args) {
    Object *target;
    PropertyKey key;
    TRY(target, read_target(cx, args, &key));
    return result_from_maybe(object_delete(cx, target, key));
}

static Value reflect_get(Context *cx, Args args) {
    Object *target;
    PropertyKey key;
    TRY(target, read_target(cx, args, &key));
    return object_get_with(cx, target, key, args.values[args.count > 2 ? 2 : 0]);
}

static Value reflect_get_descriptor(Context *cx, Args args) {
    Object *target;
    PropertyKey key;
    Descriptor own;
    Maybe found;
    TRY(target, read_target(cx, args, &key));
    TRY(found, object_get_own(cx, target, key, &own));
    return found ? value_from_object(descriptor_to_object(cx, &own)) : VALUE_UNDEFINED;
}

static Value reflect_get_prototype(Context *cx, Args args) {
    Object *target;
    TRY(target, read_target(cx, args, NULL));
    return object_get_prototype(cx, target);
}

static Value reflect_has(Context *cx, Args args) {
    Object *target;
    PropertyKey key;
    TRY(target, read_target(cx, args, &key));
    return result_from_maybe(object_has(cx, target, key));
}

static Value reflect_is_extensible(Context *cx, Args args) {
    Object *target;
    TRY(target, read_target(cx, args, NULL));
    return result_from_maybe(object_is_extensible(cx, target));
}

static Value reflect_own_keys(Context *cx, Args args) {
    Object *target;
    TRY(target, read_target(cx, args, NULL));
    return result_from_array(object_own_keys(cx, target, KEYS_ALL));
}

static Value reflect_prevent_extensions(Context *cx, Args args) {
    Object *target;
    TRY(target, read_target(cx, args, NULL));
    return result_from_maybe(object_prevent_extensions(cx, target));
}

static Value reflect_set(Context *cx, Args args) {
    Object *target;
    PropertyKey key;
    TRY(target, read_target(cx, args, &key));
    return result_from_maybe(object_set_with(cx, target, key, args_get(args, 2), args.values[args.count > 3 ? 3 : 0]));
}

static Value reflect_set_prototype(Context *cx, Args args) {
    Object *target;
    TRY(target, read_target(cx, args, NULL));
    Value prototype = args_get(args, 1);
    if (!value_is_object(prototype) && !value_is_null(prototype))
        return throw_type_error(cx, "Object prototype may only be an Object or null: %V", prototype);
    return result_from_maybe(
        object_set_prototype(cx, target, value_is_null(prototype) ? NULL : value_as_object(prototype)));
}

static const PropertySpec reflect_properties[] = {
    METHOD("defineProperty", 3, reflect_define_property),
    METHOD("deleteProperty", 2, reflect_delete_property),
    METHOD("apply", 3, reflect_apply),
    METHOD("construct", 2, reflect_construct),
    METHOD("get", 2, reflect_get),
    METHOD("getOwnPropertyDescriptor", 2, reflect_get_descriptor),
    METHOD("getPrototypeOf", 1, reflect_get_prototype),
    METHOD("has", 2, reflect_has),
    METHOD("isExtensible", 1, reflect_is_extensible),
    METHOD("ownKeys", 1, reflect_own_keys),
    METHOD("preventExtensions", 1, reflect_prevent_extensions),
    METHOD("set", 3, reflect_set),
    METHOD("setPrototypeOf", 2, reflect_set_prototype),
    TO_STRING_TAG("Reflect"),
};

const IntrinsicSpec reflect_spec = {PROPERTIES(reflect_properties)};
