/* object.c: Object. https://tc39.es/ecma262/#sec-object-objects */
#include "builtins/object.h"

static bool value_is_prototype(Value v) { return value_is_object(v) || value_is_null(v); }
static Object *value_as_prototype(Value v) { return value_is_null(v) ? NULL : value_as_object(v); }
static Value throw_bad_prototype(Context *cx, Value v) {
    return throw_type_error(cx, "Object prototype may only be an Object or null: %V", v);
}

/* Whether all its own properties are enumerable data in slots, named by strings, none deleted or lazy. */
static bool object_is_plain(const Object *o) {
    return object_kind(o) == KIND_OBJECT && object_element_count(o) == 0 &&
           !shape_has(o->shape, SHAPE_UNIQUE | SHAPE_NOT_PLAIN | SHAPE_HAS_INDEX_KEYS);
}

/* The value of an own enumerable property, or a hole. */
static Value get_if_enumerable(Context *cx, Object *o, PropertyKey key) {
    Descriptor own;
    Maybe found;
    CHECK(context_poll(cx));
    TRY(found, object_get_own(cx, o, key, &own));
    if (!found || !own.enumerable) return VALUE_HOLE;
    return own.has_value && !kind_is_exotic(object_kind(o)) ? own.value : object_get(cx, o, key);
}

/* Object(value): https://tc39.es/ecma262/#sec-object-value */
static Value object_construct(Context *cx, Args args) {
    Value new_target = args_new_target(args), value = args_get(args, 0);
    if (value_is_object(new_target) && value_as_object(new_target) != &args_callee(args)->object) { /* 1 */
        Object *prototype;
        TRY(prototype, prototype_from_constructor(cx, new_target, INTRINSIC_OBJECT_PROTOTYPE));
        return value_from_object(object_new_with_prototype(cx, prototype));
    }
    return result_from_object(value_is_nullish(value) ? object_new(cx) : value_to_object(cx, value));
}

/* Whether setting the keys of the plain `source` on `target` would only add them. */
static bool assignment_only_adds(Context *cx, const Object *target, const Object *source) {
    Object *prototype = intrinsic(cx, INTRINSIC_OBJECT_PROTOTYPE);
    return object_kind(target) == KIND_OBJECT && shape_slot_count(target->shape) == 0 &&
           !shape_has(target->shape, SHAPE_NOT_EXTENSIBLE | SHAPE_UNIQUE) &&
           (!target->shape->prototype ||
            (target->shape->prototype == prototype && object_has_flag(prototype, OBJECT_UNTOUCHED) &&
             !shape_has(prototype->shape, SHAPE_NOT_EXTENSIBLE) &&
             shape_find(source->shape, KEY(__proto__)) == SLOT_NOT_FOUND));
}

static bool assign_plain(Context *cx, Object *target, Object *source) {
    if (assignment_only_adds(cx, target, source))
        return object_copy_properties(cx, target, value_from_object(source), NULL, 0);
    const Shape *shape = source->shape;
    for (uint32_t i = 0; i < shape_slot_count(shape); i++) {
        PropertyKey key = shape_entry(shape, i)->key;
        Value value; /* a setter may have changed the source */
        TRY_OR(false, value, source->shape == shape ? source->slots[i] : get_if_enumerable(cx, source, key));
        if (!value_is_hole(value)) CHECK_OR(false, object_set(cx, target, key, value));
    }
    return true;
}

/* Object.assign(target, ...sources): https://tc39.es/ecma262/#sec-object.assign */
static Value object_builtin_assign(Context *cx, Args args) {
    Object *target;
    TRY(target, value_to_object(cx, args_get(args, 0)));
    for (uint32_t i = 1; i < args.count; i++) {
        CHECK(context_poll(cx));
        if (value_is_nullish(args.values[i])) continue;
        Object *source = value_to_object(cx, args.values[i]);
        if (object_is_plain(source)) {
            CHECK(assign_plain(cx, target, source));
            continue;
        }
        Array *keys;
        TRY(keys, object_own_keys(cx, source, KEYS_ALL));
        for (uint32_t k = 0; k < keys->length; k++) {
            PropertyKey key;
            Value value;
            TRY(key, value_to_key(cx, array_at(keys, k)));
            TRY(value, get_if_enumerable(cx, source, key));
            if (!value_is_hole(value)) CHECK(object_set(cx, target, key, value));
        }
    }
    return value_from_object(target);
}

/* ObjectDefineProperties: https://tc39.es/ecma262/#sec-objectdefineproperties */
static Value define_properties(Context *cx, Object *o, Value properties) {
    typedef struct {
        PropertyKey key;
        Descriptor descriptor;
    } Definition;
    Object *source;
    Array *keys, *kept = array_new(cx, 0); /* what the definitions refer to */
    Definition *definitions;
    TRY(source, value_to_object(cx, properties));
    TRY(keys, object_own_keys(cx, source, KEYS_ALL));
    TRY(definitions, (Definition *)bytes_new(cx, (keys->length + (size_t)1) * sizeof *definitions));
    uint32_t count = 0;
    for (uint32_t i = 0; i < keys->length; i++) { /* 4 */
        PropertyKey key;
        Value value;
        Descriptor descriptor;
        TRY(key, value_to_key(cx, array_at(keys, i)));
        TRY(value, get_if_enumerable(cx, source, key));
        if (value_is_hole(value)) continue;
        CHECK(descriptor_from_value(cx, value, &descriptor));
        CHECK(array_push(cx, kept, (Value){key.bits}));
        CHECK(array_push(cx, kept, descriptor.getter ? value_from_object(descriptor.getter) : descriptor.value));
        CHECK(array_push(cx, kept, value_from_object_or_undefined(descriptor.setter)));
        definitions[count++] = (Definition){key, descriptor};
    }
    for (uint32_t i = 0; i < kept->length / 3; i++) { /* 5 */
        Definition definition = definitions[i];
        CHECK(object_define_or_throw(cx, o, definition.key, &definition.descriptor));
        CHECK(context_poll(cx));
    }
    return value_from_object(o);
}

/* Object.create(O, Properties): https://tc39.es/ecma262/#sec-object.create */
static Value object_builtin_create(Context *cx, Args args) {
    Value prototype = args_get(args, 0), properties = args_get(args, 1);
    if (!value_is_prototype(prototype)) return throw_bad_prototype(cx, prototype);
    Object *o = object_new_with_prototype(cx, value_as_prototype(prototype));
    return value_is_undefined(properties) ? value_from_object(o) : define_properties(cx, o, properties);
}

static Value object_builtin_define_properties(Context *cx, Args args) {
    if (!value_is_object(args_get(args, 0)))
        return throw_type_error(cx, "Object.defineProperties called on non-object");
    return define_properties(cx, value_as_object(args.values[0]), args_get(args, 1));
}

/* Object.defineProperty(O, P, Attributes): https://tc39.es/ecma262/#sec-object.defineproperty */
static Value object_builtin_define_property(Context *cx, Args args) {
    Value target = args_get(args, 0);
    if (!value_is_object(target)) return throw_type_error(cx, "Object.defineProperty called on non-object");
    PropertyKey key;
    Descriptor descriptor;
    TRY(key, value_to_key(cx, args_get(args, 1)));
    CHECK(descriptor_from_value(cx, args_get(args, 2), &descriptor));
    CHECK(object_define_or_throw(cx, value_as_object(target), key, &descriptor));
    return target;
}

/* Object.keys(O): https://tc39.es/ecma262/#sec-object.keys */
static Value object_builtin_keys(Context *cx, Args args) {
    Object *o;
    TRY(o, value_to_object(cx, args_get(args, 0)));
    if (!object_is_plain(o)) return result_from_array(object_own_keys(cx, o, KEYS_STRINGS | KEYS_ENUMERABLE));
    Tuple *keys;
    TRY(keys, shape_enumerable_keys(cx, o->shape));
    return result_from_array(array_from_values(cx, keys->items, keys->cell.count));
}

static bool push_property(Context *cx, Array *list, IterationKind kind, Value name, Value value) {
    return array_push(
        cx, list, kind == ITERATE_VALUES ? value : value_from_array(array_from_values(cx, (Value[]){name, value}, 2)));
}

/* Object.values(O) and Object.entries(O): https://tc39.es/ecma262/#sec-enumerableownproperties */
static Value object_builtin_list(Context *cx, Args args) {
    IterationKind kind = args_variant(args);
    Object *o;
    Array *keys, *list;
    TRY(o, value_to_object(cx, args_get(args, 0)));
    if (object_is_plain(o)) {
        TRY(list, array_new(cx, shape_slot_count(o->shape)));
        for (uint32_t i = 0; i < shape_slot_count(o->shape); i++)
            CHECK(push_property(cx, list, kind, (Value){shape_entry(o->shape, i)->key.bits}, o->slots[i]));
        return value_from_array(list);
    }
    TRY(keys, object_own_keys(cx, o, KEYS_STRINGS));
    TRY(list, array_new(cx, keys->length));
    for (uint32_t i = 0; i < keys->length; i++) {
        PropertyKey key;
        Value value;
        TRY(key, value_to_key(cx, array_at(keys, i)));
        TRY(value, get_if_enumerable(cx, o, key));
        if (!value_is_hole(value)) CHECK(push_property(cx, list, kind, array_at(keys, i), value));
    }
    return value_from_array(list);
}

/* Object.getOwnPropertyNames(O) and Object.getOwnPropertySymbols(O). */
static Value object_builtin_own_keys(Context *cx, Args args) {
    Object *o;
    TRY(o, value_to_object(cx, args_get(args, 0)));
    return result_from_array(object_own_keys(cx, o, args_variant(args)));
}

/* Object.freeze(O) and Object.seal(O). */
static Value object_builtin_set_integrity(Context *cx, Args args) {
    Value v = args_get(args, 0);
    if (!value_is_object(v)) return v;
    CHECK(object_set_integrity(cx, value_as_object(v), args_variant(args)));
    return v;
}

/* Object.isFrozen(O) and Object.isSealed(O). */
static Value object_builtin_test_integrity(Context *cx, Args args) {
    Value v = args_get(args, 0);
    return value_is_object(v) ? result_from_maybe(object_test_integrity(cx, value_as_object(v), args_variant(args)))
                              : VALUE_TRUE;
}

static bool add_entry(Context *cx, Object *o, Value entry) {
    if (!value_is_object(entry))
        return FAIL(false, throw_type_error(cx, "Iterator value %V is not an entry object", entry));
    Value name, value;
    PropertyKey key;
    TRY_OR(false, name, object_get_index(cx, value_as_object(entry), 0));
    TRY_OR(false, value, object_get_index(cx, value_as_object(entry), 1));
    TRY_OR(false, key, value_to_key(cx, name));
    return object_put(cx, o, key, value, ATTR_ALL);
}

/* Object.fromEntries(iterable): https://tc39.es/ecma262/#sec-object.fromentries */
static Value object_builtin_from_entries(Context *cx, Args args) {
    Object *o = object_new(cx);
    Iterator iterator;
    CHECK(iterator_open(cx, args_get(args, 0), &iterator));
    for (;;) {
        Value entry;
        TRY(entry, iterator_step(cx, &iterator));
        if (value_is_hole(entry)) return value_from_object(o);
        if (!add_entry(cx, o, entry)) return iterator_abort(cx, &iterator);
    }
}

static Value describe_own(Context *cx, Object *o, PropertyKey key) {
    Descriptor own;
    Maybe found;
    TRY(found, object_get_own(cx, o, key, &own));
    return found ? value_from_object(descriptor_to_object(cx, &own)) : VALUE_UNDEFINED;
}

static Value object_builtin_get_descriptor(Context *cx, Args args) {
    Object *o;
    PropertyKey key;
    TRY(o, value_to_object(cx, args_get(args, 0)));
    TRY(key, value_to_key(cx, args_get(args, 1)));
    return describe_own(cx, o, key);
}

/* Object.getOwnPropertyDescriptors(O): https://tc39.es/ecma262/#sec-object.getownpropertydescriptors */
static Value object_builtin_get_descriptors(Context *cx, Args args) {
    Object *o, *descriptors = object_new(cx);
    Array *keys;
    TRY(o, value_to_object(cx, args_get(args, 0)));
    TRY(keys, object_own_keys(cx, o, KEYS_ALL));
    for (uint32_t i = 0; i < keys->length; i++) {
        PropertyKey key;
        Value descriptor;
        TRY(key, value_to_key(cx, array_at(keys, i)));
        TRY(descriptor, describe_own(cx, o, key));
        if (!value_is_undefined(descriptor)) CHECK(object_put(cx, descriptors, key, descriptor, ATTR_ALL));
        CHECK(context_poll(cx));
    }
    return value_from_object(descriptors);
}

static Value prototype_of(Context *cx, Value v) {
    Object *o;
    TRY(o, value_to_object(cx, v));
    return object_get_prototype(cx, o);
}

static Value object_builtin_get_prototype(Context *cx, Args args) { return prototype_of(cx, args_get(args, 0)); }

static bool add_to_group(Context *cx, Object *groups, Value callback, Value value, int64_t index) {
    Value name;
    PropertyKey key;
    TRY_OR(false, name, call_function(cx, callback, VALUE_UNDEFINED, ARGS(value, value_from_int64(index))));
    TRY_OR(false, key, value_to_key(cx, name));
    Value group = object_peek_own(cx, groups, key);
    return value_is_hole(group)
               ? object_add(cx, groups, key, value_from_array(array_from_values(cx, &value, 1)), ATTR_ALL)
               : array_push(cx, value_as_array(group), value);
}

/* Object.groupBy(items, callback): https://tc39.es/ecma262/#sec-object.groupby */
static Value object_builtin_group_by(Context *cx, Args args) {
    if (value_is_nullish(args_get(args, 0))) return throw_type_error(cx, "Object.groupBy called on null or undefined");
    CHECK(require_callable(cx, args_get(args, 1)));
    Object *groups = object_new_with_prototype(cx, NULL);
    Iterator iterator;
    CHECK(iterator_open(cx, args.values[0], &iterator));
    for (int64_t index = 0;; index++) {
        Value value;
        TRY(value, iterator_step(cx, &iterator));
        if (value_is_hole(value)) return value_from_object(groups);
        if (!add_to_group(cx, groups, args.values[1], value, index)) return iterator_abort(cx, &iterator);
    }
}

static Value has_own(Context *cx, Object *o, PropertyKey key) {
    if (object_kind(o) == KIND_OBJECT && !key_is_index(key))
        return value_from_bool(shape_find(o->shape, key) != SLOT_NOT_FOUND);
    return result_from_maybe(object_get_own(cx, o, key, NULL));
}

/* Object.hasOwn(O, P): https://tc39.es/ecma262/#sec-object.hasown */
static Value object_builtin_has_own(Context *cx, Args args) {
    Object *o;
    PropertyKey key;
    TRY(o, value_to_object(cx, args_get(args, 0)));
    TRY(key, value_to_key(cx, args_get(args, 1)));
    return has_own(cx, o, key);
}

static Value object_builtin_is(Context *cx, Args args) {
    return result_from_maybe(value_same(cx, args_get(args, 0), args_get(args, 1)));
}

static Value object_builtin_is_extensible(Context *cx, Args args) {
    Value v = args_get(args, 0);
    return value_is_object(v) ? result_from_maybe(object_is_extensible(cx, value_as_object(v))) : VALUE_FALSE;
}

static Value object_builtin_prevent_extensions(Context *cx, Args args) {
    Value v = args_get(args, 0);
    if (value_is_object(v)) CHECK(throw_if_refused(cx, object_prevent_extensions(cx, value_as_object(v)), v, KEY_NONE));
    return v;
}

static bool set_prototype_or_throw(Context *cx, Value target, Value prototype) {
    return !value_is_object(target) ||
           throw_if_refused(cx, object_set_prototype(cx, value_as_object(target), value_as_prototype(prototype)),
                            target, KEY_NONE);
}

/* Object.setPrototypeOf(O, proto): https://tc39.es/ecma262/#sec-object.setprototypeof */
static Value object_builtin_set_prototype(Context *cx, Args args) {
    Value target = args_get(args, 0), prototype = args_get(args, 1);
    if (value_is_nullish(target)) return throw_type_error(cx, "Object.setPrototypeOf called on null or undefined");
    if (!value_is_prototype(prototype)) return throw_bad_prototype(cx, prototype);
    CHECK(set_prototype_or_throw(cx, target, prototype));
    return target;
}

/* ---- Object.prototype: https://tc39.es/ecma262/#sec-properties-of-the-object-prototype-object ---- */

static Value object_has_own_property(Context *cx, Args args) {
    Object *o;
    PropertyKey key;
    TRY(key, value_to_key(cx, args_get(args, 0)));
    TRY(o, value_to_object(cx, args_this(args)));
    return has_own(cx, o, key);
}

static Value object_is_prototype_of(Context *cx, Args args) {
    Value v = args_get(args, 0);
    if (!value_is_object(v)) return VALUE_FALSE;
    Object *o;
    TRY(o, value_to_object(cx, args_this(args)));
    for (;;) {
        TRY(v, object_get_prototype(cx, value_as_object(v)));
        if (value_is_null(v)) return VALUE_FALSE;
        if (value_as_object(v) == o) return VALUE_TRUE;
        CHECK(context_poll(cx));
    }
}

static Value object_property_is_enumerable(Context *cx, Args args) {
    Object *o;
    PropertyKey key;
    Descriptor own;
    Maybe found;
    TRY(key, value_to_key(cx, args_get(args, 0)));
    TRY(o, value_to_object(cx, args_this(args)));
    TRY(found, object_get_own(cx, o, key, &own));
    return value_from_bool(found && own.enumerable);
}

static Value object_to_locale_string(Context *cx, Args args) {
    if (value_is_nullish(args_this(args)))
        return throw_type_error(cx, "Object.prototype.toLocaleString called on null or undefined");
    return call_method(cx, args_this(args), KEY(toString), NO_ARGS);
}

static const char *untagged_text(const Object *o) {
    if (object_has_flag(o, OBJECT_CALLABLE)) return "[object Function]";
    switch (object_kind(o)) {
    case KIND_ARGUMENTS:
    case KIND_MAPPED_ARGUMENTS: return "[object Arguments]";
    case KIND_ERROR: return "[object Error]";
    case KIND_BOOLEAN_OBJECT: return "[object Boolean]";
    case KIND_NUMBER_OBJECT: return "[object Number]";
    case KIND_STRING_OBJECT: return "[object String]";
    case KIND_DATE: return "[object Date]";
    case KIND_REGEXP: return "[object RegExp]";
    default: return "[object Object]";
    }
}

/* https://tc39.es/ecma262/#sec-object.prototype.tostring */
Value object_prototype_to_string(Context *cx, Value v) {
    if (value_is_nullish(v))
        return value_from_string(string_from_ascii(cx, value_is_null(v) ? "[object Null]" : "[object Undefined]"));
    Object *o = value_to_object(cx, v);
    Maybe is_array;
    Value tag;
    TRY(is_array, value_is_array(cx, v));                 /* 4 */
    TRY(tag, object_get(cx, o, SYMBOL_KEY(toStringTag))); /* 15 */
    if (!value_is_string(tag))
        return value_from_string(string_from_ascii(cx, is_array ? "[object Array]" : untagged_text(o)));
    StringBuilder builder = {.cx = cx};
    builder_format(&builder, "[object %S]", value_as_string(tag));
    return result_from_string(builder_finish(&builder));
}

static Value object_to_string(Context *cx, Args args) { return object_prototype_to_string(cx, args_this(args)); }
static Value object_value_of(Context *cx, Args args) {
    return result_from_object(value_to_object(cx, args_this(args)));
}
static Value object_get_proto(Context *cx, Args args) { return prototype_of(cx, args_this(args)); }

static Value object_set_proto(Context *cx, Args args) {
    if (value_is_nullish(args_this(args)))
        return throw_type_error(cx, "set Object.prototype.__proto__ called on null or undefined");
    if (value_is_prototype(args_get(args, 0))) CHECK(set_prototype_or_throw(cx, args_this(args), args.values[0]));
    return VALUE_UNDEFINED;
}

enum { HALF_GETTER, HALF_SETTER };

/* __defineGetter__(P, getter) and __defineSetter__(P, setter). */
static Value object_define_half(Context *cx, Args args) {
    Object *o;
    PropertyKey key;
    TRY(o, value_to_object(cx, args_this(args)));
    if (!value_is_callable(args_get(args, 1)))
        return throw_type_error(cx, "Object.prototype.%s: Expecting function", args_callee(args)->spec->name);
    TRY(key, value_to_key(cx, args.values[0]));
    Object *function = value_as_object(args.values[1]);
    bool is_getter = args_variant(args) == HALF_GETTER;
    Descriptor descriptor = descriptor_for_accessor(is_getter ? function : NULL, is_getter ? NULL : function, ATTR_ALL);
    descriptor.has_getter = is_getter;
    descriptor.has_setter = !is_getter;
    return result_from_success(object_define_or_throw(cx, o, key, &descriptor));
}

/* __lookupGetter__(P) and __lookupSetter__(P). */
static Value object_lookup_half(Context *cx, Args args) {
    Value holder;
    PropertyKey key;
    TRY(holder, object_value_of(cx, args));
    TRY(key, value_to_key(cx, args_get(args, 0)));
    while (!value_is_null(holder)) {
        Descriptor own;
        Maybe found;
        TRY(found, object_get_own(cx, value_as_object(holder), key, &own));
        if (found) return value_from_object_or_undefined(args_variant(args) == HALF_GETTER ? own.getter : own.setter);
        TRY(holder, object_get_prototype(cx, value_as_object(holder)));
        CHECK(context_poll(cx));
    }
    return VALUE_UNDEFINED;
}

static const PropertySpec object_statics[] = {
    PROTOTYPE_PROPERTY(INTRINSIC_OBJECT_PROTOTYPE),
    METHOD("assign", 2, object_builtin_assign),
    METHOD("getOwnPropertyDescriptor", 2, object_builtin_get_descriptor),
    METHOD("getOwnPropertyDescriptors", 1, object_builtin_get_descriptors),
    METHOD("getOwnPropertyNames", 1, object_builtin_own_keys, .variant = KEYS_STRINGS),
    METHOD("getOwnPropertySymbols", 1, object_builtin_own_keys, .variant = KEYS_SYMBOLS),
    METHOD("hasOwn", 2, object_builtin_has_own),
    METHOD("is", 2, object_builtin_is, .shortcut = SHORTCUT_QUIET),
    METHOD("preventExtensions", 1, object_builtin_prevent_extensions),
    METHOD("seal", 1, object_builtin_set_integrity, .variant = INTEGRITY_SEALED),
    METHOD("create", 2, object_builtin_create),
    METHOD("defineProperties", 2, object_builtin_define_properties),
    METHOD("defineProperty", 3, object_builtin_define_property),
    METHOD("freeze", 1, object_builtin_set_integrity, .variant = INTEGRITY_FROZEN),
    METHOD("getPrototypeOf", 1, object_builtin_get_prototype),
    METHOD("setPrototypeOf", 2, object_builtin_set_prototype),
    METHOD("isExtensible", 1, object_builtin_is_extensible),
    METHOD("isFrozen", 1, object_builtin_test_integrity, .variant = INTEGRITY_FROZEN),
    METHOD("isSealed", 1, object_builtin_test_integrity, .variant = INTEGRITY_SEALED),
    METHOD("keys", 1, object_builtin_keys),
    METHOD("entries", 1, object_builtin_list, .variant = ITERATE_ENTRIES),
    METHOD("fromEntries", 1, object_builtin_from_entries),
    METHOD("values", 1, object_builtin_list, .variant = ITERATE_VALUES),
    METHOD("groupBy", 2, object_builtin_group_by),
};

static const PropertySpec object_methods[] = {
    CONSTRUCTOR_PROPERTY(INTRINSIC_OBJECT),
    METHOD("__defineGetter__", 2, object_define_half, .variant = HALF_GETTER),
    METHOD("__defineSetter__", 2, object_define_half, .variant = HALF_SETTER),
    METHOD("hasOwnProperty", 1, object_has_own_property, .shortcut = SHORTCUT_HAS_OWN_PROPERTY),
    METHOD("__lookupGetter__", 1, object_lookup_half, .variant = HALF_GETTER),
    METHOD("__lookupSetter__", 1, object_lookup_half, .variant = HALF_SETTER),
    METHOD("isPrototypeOf", 1, object_is_prototype_of),
    METHOD("propertyIsEnumerable", 1, object_property_is_enumerable),
    METHOD("toString", 0, object_to_string),
    METHOD("valueOf", 0, object_value_of),
    ACCESSOR("__proto__", object_get_proto, object_set_proto),
    METHOD("toLocaleString", 0, object_to_locale_string),
};

const IntrinsicSpec object_constructor_spec = {CONSTRUCTOR("Object", 1, object_construct), PROPERTIES(object_statics)};
const IntrinsicSpec object_prototype_spec = {.parent = INTRINSIC_NULL, PROPERTIES(object_methods)};
