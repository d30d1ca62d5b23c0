/* reflection.c: the methods of Debugger.Object that use the referent's internal methods. Those that give a completion
 * value may run debuggee code inside a hook; in the others, a proxy's trap would throw DebuggeeWouldRun.
 * Reading happens in the referent's realm, so that no trap is passed an object of the Debugger's. */
#include "debug/internal.h"

static Value get_proto(Context *cx, Args args) {
    THIS(DebugObject, KIND_DEBUG_OBJECT);
    realm_enter(cx, object_realm(self->referent));
    Value prototype = object_get_prototype(cx, self->referent);
    realm_leave(cx);
    return FAILED(prototype) ? throw_copy(cx) : object_mirror_value(cx, self, prototype);
}

/* The variant is a KeyFilter. */
static Value list_keys(Context *cx, Args args) {
    THIS(DebugObject, KIND_DEBUG_OBJECT);
    realm_enter(cx, object_realm(self->referent));
    Array *keys = object_own_keys(cx, self->referent, (KeyFilter)args_variant(args));
    realm_leave(cx);
    return keys ? result_from_array(list_from_array_like(cx, value_from_array(keys))) : throw_copy(cx);
}

static Value count_names(Context *cx, Args args) {
    Value names;
    TRY(names, list_keys(cx, args));
    return value_from_int64(value_as_array(names)->length);
}

/* A private name must not reach a script as a key, so each gets a symbol that stands for it. */
static Value list_private_names(Context *cx, Args args) {
    THIS(DebugObject, KIND_DEBUG_OBJECT);
    WeakTable *mirrors = self->mirror.debugger->mirrors;
    Array *names = array_new(cx, 0);
    for (uint32_t slot = 0; slot < shape_slot_count(self->referent->shape); slot++) {
        PropertyKey key = shape_entry(self->referent->shape, slot)->key;
        String *text = key_is_private(key) ? key_as_symbol(key)->description : NULL;
        if (!text || string_length(text) == 0 || chars_at(string_chars(text), 0) != '#') continue;
        Value name = key_to_value(cx, key), stand_in = weak_table_get(mirrors, name);
        if (value_is_hole(stand_in)) {
            stand_in = value_from_symbol(symbol_new(cx, text));
            CHECK(weak_table_set(cx, mirrors, name, stand_in));
            CHECK(weak_table_set(cx, mirrors, stand_in, name));
        }
        CHECK(list_append(cx, names, stand_in));
    }
    return value_from_array(names);
}

static PropertyKey key_argument(Context *cx, const DebugObject *self, Value v) {
    Value name = value_is_symbol(v) ? weak_table_get(self->mirror.debugger->mirrors, v) : VALUE_HOLE;
    return value_to_key(cx, value_is_hole(name) ? v : name);
}

static Value get_descriptor(Context *cx, Args args) {
    THIS(DebugObject, KIND_DEBUG_OBJECT);
    PropertyKey key;
    Descriptor descriptor;
    TRY(key, key_argument(cx, self, args_get(args, 0)));
    realm_enter(cx, object_realm(self->referent));
    Maybe found = object_get_own(cx, self->referent, key, &descriptor);
    realm_leave(cx);
    if (found != MAYBE_YES) return FAILED(found) ? throw_copy(cx) : VALUE_UNDEFINED;
    Value enumerable = value_from_bool(descriptor.enumerable), configurable = value_from_bool(descriptor.configurable);
    if (!descriptor_is_accessor(&descriptor))
        return OBJECT_OF(cx, {"value", object_mirror_value(cx, self, descriptor.value)},
                         {"writable", value_from_bool(descriptor.writable)}, {"enumerable", enumerable},
                         {"configurable", configurable});
    return OBJECT_OF(cx, {"get", object_mirror_value(cx, self, value_from_object_or_undefined(descriptor.getter))},
                     {"set", object_mirror_value(cx, self, value_from_object_or_undefined(descriptor.setter))},
                     {"enumerable", enumerable}, {"configurable", configurable});
}

/* An ordinary descriptor object, from one whose values are debuggee values of the referent's compartment. */
static Value unwrap_descriptor(Context *cx, const DebugObject *self, Value wrapped) {
    if (!value_is_object(wrapped)) return throw_type_error(cx, "Property description must be an object: %V", wrapped);
    const PropertyKey keys[] = {KEY(enumerable), KEY(configurable), KEY(writable), KEY(value), KEY(get), KEY(set)};
    enum { FIRST_VALUE = 3 };
    Object *plain = object_new_with_prototype(cx, NULL);
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        Maybe found;
        Value v;
        TRY(found, object_has(cx, value_as_object(wrapped), keys[i]));
        if (!found) continue;
        TRY(v, object_get(cx, value_as_object(wrapped), keys[i]));
        if (value_is_kind(v, KIND_DEBUG_OBJECT) &&
            ((DebugObject *)value_as_object(v))->compartment != self->compartment)
            return throw_type_error(cx, "The descriptor's %K is a debuggee value of another compartment", keys[i]);
        if (i >= FIRST_VALUE) TRY(v, debuggee_value_unwrap(cx, self->mirror.debugger, v));
        CHECK(object_add(cx, plain, keys[i], v, ATTR_ALL));
    }
    Descriptor checked;
    return descriptor_from_value(cx, value_from_object(plain), &checked) ? value_from_object(plain) : VALUE_EXCEPTION;
}

static Value define_unwrapped(Context *cx, const DebugObject *self, PropertyKey key, Value plain) {
    Descriptor descriptor;
    CHECK(plain);
    CHECK(descriptor_from_value(cx, plain, &descriptor));
    return object_define_or_throw(cx, self->referent, key, &descriptor) ? VALUE_UNDEFINED : throw_copy(cx);
}

static Value define_property(Context *cx, Args args) {
    THIS(DebugObject, KIND_DEBUG_OBJECT);
    PropertyKey key;
    TRY(key, value_to_key(cx, args_get(args, 0)));
    return define_unwrapped(cx, self, key, unwrap_descriptor(cx, self, args_get(args, 1)));
}

static Value define_properties(Context *cx, Args args) {
    THIS(DebugObject, KIND_DEBUG_OBJECT);
    Object *all;
    Array *keys, *descriptors = array_new(cx, 0);
    PropertyKey key;
    TRY(all, value_to_object(cx, args_get(args, 0)));
    TRY(keys, object_own_keys(cx, all, KEYS_ALL | KEYS_ENUMERABLE));
    for (uint32_t i = 0; i < keys->length; i++) {
        Value wrapped;
        TRY(key, value_to_key(cx, array_at(keys, i)));
        TRY(wrapped, object_get(cx, all, key));
        CHECK(list_append(cx, descriptors, unwrap_descriptor(cx, self, wrapped)));
    }
    for (uint32_t i = 0; i < keys->length; i++) {
        TRY(key, value_to_key(cx, array_at(keys, i)));
        CHECK(define_unwrapped(cx, self, key, array_at(descriptors, i)));
        CHECK(context_poll(cx));
    }
    return VALUE_UNDEFINED;
}

static Value answer(Context *cx, Maybe result) {
    return FAILED(result) ? throw_copy(cx) : value_from_bool(result == MAYBE_YES);
}

static Value delete_property(Context *cx, Args args) {
    THIS(DebugObject, KIND_DEBUG_OBJECT);
    PropertyKey key;
    TRY(key, value_to_key(cx, args_get(args, 0)));
    return answer(cx, object_delete(cx, self->referent, key));
}

static Value is_extensible(Context *cx, Args args) {
    THIS(DebugObject, KIND_DEBUG_OBJECT);
    return answer(cx, object_is_extensible(cx, self->referent));
}

static Value prevent_extensions(Context *cx, Args args) {
    THIS(DebugObject, KIND_DEBUG_OBJECT);
    return throw_if_refused(cx, object_prevent_extensions(cx, self->referent), value_from_object(self->referent),
                            KEY_NONE)
               ? VALUE_UNDEFINED
               : throw_copy(cx);
}

static Value test_integrity(Context *cx, Args args) {
    THIS(DebugObject, KIND_DEBUG_OBJECT);
    return answer(cx, object_test_integrity(cx, self->referent, (IntegrityLevel)args_variant(args)));
}

static Value set_integrity(Context *cx, Args args) {
    THIS(DebugObject, KIND_DEBUG_OBJECT);
    return object_set_integrity(cx, self->referent, (IntegrityLevel)args_variant(args)) ? args_this(args)
                                                                                        : throw_copy(cx);
}

/* ---- Those that run debuggee code ---- */

static Invocation begin(Context *cx, const DebugObject *self) {
    return invocation_begin(cx, self->mirror.debugger, object_realm(self->referent));
}

static Value receiver_argument(Context *cx, const DebugObject *self, Args args, uint32_t index) {
    return index < args.count ? debuggee_value_unwrap(cx, self->mirror.debugger, args.values[index])
                              : value_from_object(self->referent);
}

static Value get_property(Context *cx, Args args) {
    THIS(DebugObject, KIND_DEBUG_OBJECT);
    PropertyKey key;
    Value receiver;
    TRY(key, key_argument(cx, self, args_get(args, 0)));
    TRY(receiver, receiver_argument(cx, self, args, 1));
    Invocation invocation = begin(cx, self);
    return invocation_end(cx, invocation, object_get_with(cx, self->referent, key, receiver), self->compartment);
}

static Value set_property(Context *cx, Args args) {
    THIS(DebugObject, KIND_DEBUG_OBJECT);
    PropertyKey key;
    Value value, receiver;
    TRY(key, value_to_key(cx, args_get(args, 0)));
    TRY(value, debuggee_value_unwrap(cx, self->mirror.debugger, args_get(args, 1)));
    TRY(receiver, receiver_argument(cx, self, args, 2));
    Invocation invocation = begin(cx, self);
    return invocation_end(cx, invocation, result_from_maybe(object_set_with(cx, self->referent, key, value, receiver)),
                          self->compartment);
}

/* Whether a call's `this` is `{asConstructor: true}`. */
static Maybe asks_to_construct(Context *cx, Value receiver) {
    if (value_is_kind(receiver, KIND_DEBUG_OBJECT)) return MAYBE_NO;
    Value flag;
    TRY_OR(MAYBE_FAILED, flag, option_get(cx, receiver, "asConstructor"));
    return maybe_from_bool(value_is(flag, VALUE_TRUE));
}

/* `arguments` is a new list of debuggee values. */
static Value call_referent(Context *cx, const DebugObject *self, Value receiver, Array *arguments) {
    CHECK(arguments);
    if (!object_has_flag(self->referent, OBJECT_CALLABLE))
        return throw_type_error(cx, "The Debugger.Object does not stand for a function");
    Value callee = value_from_object(self->referent);
    Maybe constructs;
    TRY(constructs, asks_to_construct(cx, receiver));
    if (!constructs)
        TRY(receiver, debuggee_value_unwrap(cx, self->mirror.debugger, receiver));
    else if (!value_is_constructor(callee))
        return throw_type_error(cx, "The Debugger.Object does not stand for a constructor");
    for (uint32_t i = 0; i < arguments->length; i++) {
        Value argument;
        TRY(argument, debuggee_value_unwrap(cx, self->mirror.debugger, array_at(arguments, i)));
        object_set_element(cx, &arguments->object, i, argument);
    }
    Invocation invocation = begin(cx, self);
    Value result = constructs ? call_constructor_list(cx, callee, callee, arguments)
                              : call_function_list(cx, callee, receiver, arguments);
    return invocation_end(cx, invocation, result, self->compartment);
}

static Value call(Context *cx, Args args) {
    THIS(DebugObject, KIND_DEBUG_OBJECT);
    return call_referent(cx, self, args_get(args, 0), array_from_values(cx, args.values + 1, MAX(args.count, 1) - 1));
}

static Value apply(Context *cx, Args args) {
    THIS(DebugObject, KIND_DEBUG_OBJECT);
    return call_referent(cx, self, args_get(args, 0),
                         value_is_nullish(args_get(args, 1)) ? array_new(cx, 0)
                                                             : list_from_array_like(cx, args.values[1]));
}

static const PropertySpec properties[] = {
    GETTER("proto", get_proto),
    METHOD("getOwnPropertyNames", 0, list_keys, .variant = KEYS_STRINGS),
    METHOD("getOwnPropertySymbols", 0, list_keys, .variant = KEYS_SYMBOLS),
    METHOD("getOwnPropertyNamesLength", 0, count_names, .variant = KEYS_STRINGS),
    METHOD("getOwnPrivateProperties", 0, list_private_names),
    METHOD("getOwnPropertyDescriptor", 1, get_descriptor),
    METHOD("defineProperty", 2, define_property),
    METHOD("defineProperties", 1, define_properties),
    METHOD("deleteProperty", 1, delete_property),
    METHOD("isExtensible", 0, is_extensible),
    METHOD("preventExtensions", 0, prevent_extensions),
    METHOD("isSealed", 0, test_integrity, .variant = INTEGRITY_SEALED),
    METHOD("isFrozen", 0, test_integrity, .variant = INTEGRITY_FROZEN),
    METHOD("seal", 0, set_integrity, .variant = INTEGRITY_SEALED),
    METHOD("freeze", 0, set_integrity, .variant = INTEGRITY_FROZEN),
    METHOD("getProperty", 0, get_property),
    METHOD("setProperty", 0, set_property),
    METHOD("call", 0, call),
    METHOD("apply", 0, apply),
};
const ClassSpec object_reflection_class = {PROPERTIES(properties)};
