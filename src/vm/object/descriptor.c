/* descriptor.c: property descriptors. https://tc39.es/ecma262/#sec-property-descriptor-specification-type */
#include "vm/exec/error.h"
#include "vm/value/convert.h"

Descriptor descriptor_for_data(Value value, Attributes attributes) {
    return (Descriptor){.value = value,
                        .writable = attributes & ATTR_WRITABLE,
                        .enumerable = attributes & ATTR_ENUMERABLE,
                        .configurable = attributes & ATTR_CONFIGURABLE,
                        .has_value = true,
                        .has_writable = true,
                        .has_enumerable = true,
                        .has_configurable = true};
}

Descriptor descriptor_for_accessor(Object *getter, Object *setter, Attributes attributes) {
    return (Descriptor){.value = VALUE_UNDEFINED,
                        .getter = getter,
                        .setter = setter,
                        .enumerable = attributes & ATTR_ENUMERABLE,
                        .configurable = attributes & ATTR_CONFIGURABLE,
                        .has_getter = true,
                        .has_setter = true,
                        .has_enumerable = true,
                        .has_configurable = true};
}

/* Undefined if it is absent. */
static Value read_field(Context *cx, Object *o, PropertyKey key, bool *is_present) {
    Maybe has;
    TRY(has, object_has(cx, o, key));
    *is_present = has;
    return has ? object_get(cx, o, key) : VALUE_UNDEFINED;
}

static bool read_flag(Context *cx, Object *o, PropertyKey key, bool *is_present, bool *flag) {
    Value field;
    TRY_OR(false, field, read_field(cx, o, key, is_present));
    *flag = value_is_truthy(field);
    return true;
}

static bool read_function(Context *cx, Object *o, PropertyKey key, const char *role, bool *is_present,
                          Object **function) {
    Value field;
    TRY_OR(false, field, read_field(cx, o, key, is_present));
    if (value_is_undefined(field)) return true;
    if (!value_is_callable(field)) return FAIL(false, throw_type_error(cx, "%s must be a function: %V", role, field));
    *function = value_as_object(field);
    return true;
}

bool descriptor_from_value(Context *cx, Value value, Descriptor *out) {
    if (!value_is_object(value))
        return FAIL(false, throw_type_error(cx, "Property description must be an object: %V", value));
    Object *o = value_as_object(value);
    *out = (Descriptor){.value = VALUE_UNDEFINED};
    CHECK_OR(false, read_flag(cx, o, KEY(enumerable), &out->has_enumerable, &out->enumerable));
    CHECK_OR(false, read_flag(cx, o, KEY(configurable), &out->has_configurable, &out->configurable));
    TRY_OR(false, out->value, read_field(cx, o, KEY(value), &out->has_value));
    CHECK_OR(false, read_flag(cx, o, KEY(writable), &out->has_writable, &out->writable));
    CHECK_OR(false, read_function(cx, o, KEY(get), "Getter", &out->has_getter, &out->getter));
    CHECK_OR(false, read_function(cx, o, KEY(set), "Setter", &out->has_setter, &out->setter));
    if (descriptor_is_accessor(out) && descriptor_is_data(out))
        return FAIL(
            false,
            throw_type_error(
                cx, "Invalid property descriptor. Cannot both specify accessors and a value or writable attribute"));
    return true;
}

Object *descriptor_to_object(Context *cx, const Descriptor *d) {
    Object *o = object_new(cx);
    if (d->has_value) object_add(cx, o, KEY(value), d->value, ATTR_ALL);
    if (d->has_writable) object_add(cx, o, KEY(writable), value_from_bool(d->writable), ATTR_ALL);
    if (d->has_getter) object_add(cx, o, KEY(get), value_from_object_or_undefined(d->getter), ATTR_ALL);
    if (d->has_setter) object_add(cx, o, KEY(set), value_from_object_or_undefined(d->setter), ATTR_ALL);
    if (d->has_enumerable) object_add(cx, o, KEY(enumerable), value_from_bool(d->enumerable), ATTR_ALL);
    if (d->has_configurable) object_add(cx, o, KEY(configurable), value_from_bool(d->configurable), ATTR_ALL);
    return o;
}

Maybe descriptor_is_compatible(Context *cx, const Descriptor *change, const Descriptor *current) {
    if (current->configurable) return MAYBE_YES;
    if (change->has_configurable && change->configurable) return MAYBE_NO;
    if (change->has_enumerable && change->enumerable != current->enumerable) return MAYBE_NO;
    if (descriptor_is_accessor(current)) {
        return maybe_from_bool(!descriptor_is_data(change) &&
                               (!change->has_getter || change->getter == current->getter) &&
                               (!change->has_setter || change->setter == current->setter));
    }
    if (descriptor_is_accessor(change)) return MAYBE_NO;
    if (current->writable) return MAYBE_YES;
    if (change->has_writable && change->writable) return MAYBE_NO;
    return change->has_value ? value_same(cx, change->value, current->value) : MAYBE_YES;
}
