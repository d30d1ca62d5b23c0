/* object_operations.c: what is built on the internal methods. https://tc39.es/ecma262/#sec-operations-on-objects */
#include "vm/exec/error.h"
#include "vm/object/array.h"
#include "vm/object/function.h"
#include "vm/realm/realm.h"
#include "vm/value/convert.h"

Value value_get(Context *cx, Value base, PropertyKey key) {
    if (LIKELY(value_is_object(base))) return object_get(cx, value_as_object(base), key);
    if (value_is_nullish(base)) return throw_type_error(cx, "Cannot read properties of %V (reading '%K')", base, key);
    if (value_is_string(base)) {
        String *s = value_as_string(base);
        if (key_is(key, KEY(length))) return value_from_int((int32_t)string_length(s));
        if (key_is_index(key) && key_as_index(key) < string_length(s)) {
            CHECK(string_flatten(cx, s));
            return value_from_string(string_from_unit(cx, chars_at(string_chars(s), key_as_index(key))));
        }
    }
    return object_get_with(cx, primitive_prototype(cx, base), key, base);
}

Value value_get_method(Context *cx, Value base, PropertyKey key) {
    Value method;
    TRY(method, value_get(cx, base, key));
    if (value_is_nullish(method)) return VALUE_UNDEFINED;
    return value_is_callable(method) ? method : throw_type_error(cx, "%Q is not a function", method);
}

bool throw_if_refused(Context *cx, Maybe result, Value target, PropertyKey key) {
    if (LIKELY(result != MAYBE_NO)) return result == MAYBE_YES;
    String *type = typeof_name(value_typeof(target));
    switch (cx->refusal) {
    case REFUSED_READ_ONLY:
        throw_type_error(cx, "Cannot assign to read only property '%K' of %S '%V'", key, type, target);
        break;
    case REFUSED_NO_SETTER:
        throw_type_error(cx, "Cannot set property %K of %V which has only a getter", key, target);
        break;
    case REFUSED_NOT_EXTENSIBLE:
        if (key_is_none(key))
            throw_type_error(cx, "%V is not extensible", target);
        else
            throw_type_error(cx, "Cannot add property %K, object is not extensible", key);
        break;
    case REFUSED_REDEFINITION:
        if (key_is_none(key))
            throw_type_error(cx, "Cannot prevent extensions of %V", target);
        else
            throw_type_error(cx, "Cannot redefine property: %K", key);
        break;
    case REFUSED_DELETION: throw_type_error(cx, "Cannot delete property '%K' of %V", key, target); break;
    case REFUSED_PRIMITIVE: throw_type_error(cx, "Cannot create property '%K' on %S '%V'", key, type, target); break;
    case REFUSED_CYCLE: throw_type_error(cx, "Cyclic __proto__ value"); break;
    case REFUSED_FIXED_PROTOTYPE:
        throw_type_error(cx, "Immutable prototype object '%V' cannot have their prototype set", target);
        break;
    case REFUSED_BY_TRAP:
        if (key_is_none(key))
            throw_type_error(cx, "'%S' on proxy: trap returned falsish", cx->refusing_trap);
        else
            throw_type_error(cx, "'%S' on proxy: trap returned falsish for property '%K'", cx->refusing_trap, key);
        break;
    }
    return false;
}

bool object_set(Context *cx, Object *o, PropertyKey key, Value value) {
    return throw_if_refused(cx, object_set_with(cx, o, key, value, value_from_object(o)), value_from_object(o), key);
}

bool object_define_or_throw(Context *cx, Object *o, PropertyKey key, const Descriptor *descriptor) {
    Maybe result = object_define(cx, o, key, descriptor);
    if (result == MAYBE_NO && cx->refusal == REFUSED_NOT_EXTENSIBLE)
        return FAIL(false, throw_type_error(cx, "Cannot define property %K, object is not extensible", key));
    return throw_if_refused(cx, result, value_from_object(o), key);
}

bool object_create_data(Context *cx, Object *o, PropertyKey key, Value value) {
    if (object_kind(o) == KIND_OBJECT && !key_is_index(key) && !shape_has(o->shape, SHAPE_NOT_EXTENSIBLE) &&
        shape_find(o->shape, key) == SLOT_NOT_FOUND)
        return object_add(cx, o, key, value, ATTR_ALL);
    Descriptor descriptor = descriptor_for_data(value, ATTR_ALL);
    return object_define_or_throw(cx, o, key, &descriptor);
}

bool object_delete_or_throw(Context *cx, Object *o, PropertyKey key) {
    return throw_if_refused(cx, object_delete(cx, o, key), value_from_object(o), key);
}

Value object_get_index(Context *cx, Object *o, uint64_t index) {
    Value element = object_peek_element(o, index);
    return LIKELY(!value_is_hole(element)) ? element : object_get(cx, o, key_from_uint64(cx, index));
}

bool object_set_index(Context *cx, Object *o, uint64_t index, Value value) {
    if (value_is_hole(object_peek_element(o, index)) || object_has_flag(o, OBJECT_ELEMENTS_FROZEN))
        return object_set(cx, o, key_from_uint64(cx, index), value);
    object_set_element(cx, o, (uint32_t)index, value);
    return true;
}

bool object_set_integrity(Context *cx, Object *o, IntegrityLevel level) {
    if (!kind_is_exotic(object_kind(o)) || object_kind(o) == KIND_ARRAY)
        return object_restrict(cx, o,
                               level == INTEGRITY_FROZEN ? ATTR_CONFIGURABLE | ATTR_WRITABLE : ATTR_CONFIGURABLE);
    CHECK_OR(false, throw_if_refused(cx, object_prevent_extensions(cx, o), value_from_object(o), KEY_NONE));
    Array *keys;
    TRY_OR(false, keys, object_own_keys(cx, o, KEYS_ALL));
    for (uint32_t i = 0; i < keys->length; i++) {
        PropertyKey key;
        TRY_OR(false, key, value_to_key(cx, array_at(keys, i)));
        Descriptor current, change = {.value = VALUE_UNDEFINED, .has_configurable = true};
        if (level == INTEGRITY_FROZEN) {
            Maybe found;
            TRY_OR(false, found, object_get_own(cx, o, key, &current));
            if (!found) continue;
            change.has_writable = !descriptor_is_accessor(&current);
        }
        CHECK_OR(false, object_define_or_throw(cx, o, key, &change));
        CHECK_OR(false, context_poll(cx));
    }
    return true;
}

Maybe object_test_integrity(Context *cx, Object *o, IntegrityLevel level) {
    Maybe is_extensible;
    TRY_OR(MAYBE_FAILED, is_extensible, object_is_extensible(cx, o));
    if (is_extensible) return MAYBE_NO;
    if (object_has_flag(o, OBJECT_ELEMENTS_FROZEN)) return MAYBE_YES;
    Array *keys;
    TRY_OR(MAYBE_FAILED, keys, object_own_keys(cx, o, KEYS_ALL));
    for (uint32_t i = 0; i < keys->length; i++) {
        PropertyKey key;
        Descriptor current;
        Maybe found;
        TRY_OR(MAYBE_FAILED, key, value_to_key(cx, array_at(keys, i)));
        TRY_OR(MAYBE_FAILED, found, object_get_own(cx, o, key, &current));
        if (found && (current.configurable || (level == INTEGRITY_FROZEN && current.writable))) return MAYBE_NO;
        CHECK_OR(MAYBE_FAILED, context_poll(cx));
    }
    return MAYBE_YES;
}

static bool is_excluded(PropertyKey key, const PropertyKey *excluded, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        if (key_is(key, excluded[i])) return true;
    }
    return false;
}

/* Copies from an object with only enumerable data properties, named by strings. */
static bool copy_plain(Context *cx, Object *target, Object *source, const PropertyKey *excluded,
                       uint32_t excluded_count) {
    Shape *shape = source->shape, *root = shape;
    uint32_t count = shape_slot_count(shape);
    if (excluded_count == 0 && shape_slot_count(target->shape) == 0) {
        while (root->edge == ATTR_ALL) root = root->parent;
        if (root == target->shape) {
            CHECK_OR(false, object_reserve_slots(cx, target, count));
            memcpy(target->slots, source->slots, count * sizeof(Value));
            STORE(cx, target, shape, shape);
            return true;
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        PropertyKey key = shape_entry(shape, i)->key;
        if (!is_excluded(key, excluded, excluded_count))
            CHECK_OR(false, object_put(cx, target, key, source->slots[i], ATTR_ALL));
    }
    return true;
}

bool object_copy_properties(Context *cx, Object *target, Value source, const PropertyKey *excluded,
                            uint32_t excluded_count) {
    if (value_is_nullish(source)) return true;
    Object *from = value_to_object(cx, source);
    if (object_kind(from) == KIND_OBJECT && object_element_count(from) == 0 &&
        !shape_has(from->shape, SHAPE_UNIQUE | SHAPE_NOT_PLAIN))
        return copy_plain(cx, target, from, excluded, excluded_count);
    Array *keys;
    TRY_OR(false, keys, object_own_keys(cx, from, KEYS_ALL));
    for (uint32_t i = 0; i < keys->length; i++) {
        PropertyKey key;
        Descriptor own;
        Maybe found;
        Value value;
        CHECK_OR(false, context_poll(cx));
        TRY_OR(false, key, value_to_key(cx, array_at(keys, i)));
        if (is_excluded(key, excluded, excluded_count)) continue;
        TRY_OR(false, found, object_get_own(cx, from, key, &own));
        if (!found || !own.enumerable) continue;
        TRY_OR(false, value, object_get(cx, from, key));
        CHECK_OR(false, object_put(cx, target, key, value, ATTR_ALL));
    }
    return true;
}

String *object_constructor_name(Context *cx, Object *o) {
    Value constructor = object_peek(cx, o, KEY(constructor));
    if (value_is_callable(constructor)) {
        String *name = function_debug_name(cx, value_as_object(constructor));
        if (!name || string_length(name) != 0) return name;
    }
    Value former = o->shape->prototype ? VALUE_HOLE : object_peek_own(cx, o, SYMBOL_KEY(former_class));
    if (value_is_string(former) && string_length(value_as_string(former)) != 0) return value_as_string(former);
    return string_from_ascii(cx, object_kind(o) == KIND_PROXY ? "Object" : kind_class_name(object_kind(o)));
}
