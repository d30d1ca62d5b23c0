#include "jit/run/helpers.h"

#include "vm/interp/cache.h"
#include "vm/object/collection.h"
#include "vm/object/element_access.h"
#include "vm/realm/realm.h"
#include "vm/value/operators.h"

#include <math.h>

#define HELPER(name, a, b, c) Value name(Context *cx, Value a, UNUSED Value b, UNUSED Value c)

static bool is_plain_primitive(Value v) { return !value_is_cell(v) || value_is_string(v); }

/* ---- Operators ---- */

HELPER(help_concat, a, b, c) { return result_from_string(string_concat(cx, value_as_string(a), value_as_string(b))); }

HELPER(help_add, a, b, c) {
    return is_plain_primitive(a) && is_plain_primitive(b) ? operator_binary(cx, OP_ADD, a, b) : VALUE_HOLE;
}

HELPER(help_to_string, a, b, c) {
    if (value_is_string(a)) return a;
    return is_plain_primitive(a) ? result_from_string(value_to_string_slow(cx, a)) : VALUE_HOLE;
}

HELPER(help_strict_equal, a, b, c) { return result_from_maybe(value_strict_equal(cx, a, b)); }

HELPER(help_loose_equal, a, b, c) {
    return is_plain_primitive(a) && is_plain_primitive(b) ? result_from_maybe(value_loose_equal(cx, a, b)) : VALUE_HOLE;
}

HELPER(help_order, a, b, op) {
    if (!is_plain_primitive(a) || !is_plain_primitive(b)) return VALUE_HOLE;
    return result_from_maybe(operator_relational(cx, (Opcode)value_as_int(op), a, b));
}

HELPER(help_flatten, string, b, c) { return result_from_string(string_flatten(cx, value_as_string(string))); }

HELPER(help_unit_string, unit, b, c) { return result_from_string(string_from_unit(cx, (uint16_t)value_as_int(unit))); }

/* ---- Storage ---- */

HELPER(help_reserve_slot, object, slot, c) {
    return result_from_success(object_reserve_slots(cx, value_as_object(object), (uint32_t)value_as_int(slot) + 1));
}

HELPER(help_make_room, array, position, c) {
    enum { MAX_GAP = 1024 };
    Object *o = value_as_object(array);
    uint32_t index = (uint32_t)value_as_int(position), count = object_element_count(o);
    if (index == count && value_as_array(array)->length <= count)
        return result_from_success(array_grow(cx, value_as_array(array), 1));
    if (index < count || index - count > MAX_GAP) return VALUE_HOLE;
    Maybe is_dense;
    TRY(is_dense, object_extend_elements(cx, o, index + 1, 1));
    if (!is_dense) return VALUE_HOLE;
    if (object_element_count(o) > index + 1 || shape_has(o->shape, SHAPE_HAS_INDEX_KEYS)) return VALUE_HOLE;
    o->cell.count = index;
    return VALUE_UNDEFINED;
}

HELPER(help_trim, array, b, c) { return result_from_success(object_trim_elements(cx, value_as_object(array))); }

HELPER(help_new_array, length, b, c) {
    return value_as_int(length) < 0 ? VALUE_HOLE
                                    : result_from_array(array_create(cx, (uint32_t)value_as_int(length), NULL));
}

HELPER(help_array_like, array, length, c) {
    if (!array_species_is_usual(cx, value_as_object(array)) || value_as_int(length) > ELEMENTS_MAX) return VALUE_HOLE;
    /* A long one is worth its elements only if the original has them too. */
    if (value_as_int(length) > PREALLOCATION_LIMIT &&
        object_element_count(value_as_object(array)) < (uint32_t)value_as_int(length))
        return VALUE_HOLE;
    Array *made = array_new(cx, (uint32_t)value_as_int(length));
    return made && array_resize(cx, made, (uint32_t)value_as_int(length)) ? value_from_array(made) : VALUE_EXCEPTION;
}

/* ---- Properties ---- */

HELPER(help_look_up, object, atom, c) {
    return cache_peek(cx, value_as_object(object), key_from_atom(value_as_string(atom)));
}

HELPER(help_put, object, atom, value) {
    return cache_put(cx, value_as_object(object), key_from_atom(value_as_string(atom)), value, SHAPE_SHARED_LIMIT);
}

static PropertyKey key_of_primitive(Context *cx, Value name) {
    bool is_atom = value_is_string(name) && string_is_atom(value_as_string(name));
    return is_atom ? key_from_atom(value_as_string(name)) : value_to_key(cx, name);
}

HELPER(help_get_keyed, base, name, c) {
    if (!value_is_object(base) || value_is_object(name)) return VALUE_HOLE;
    Object *o = value_as_object(base);
    PropertyKey key;
    TRY(key, key_of_primitive(cx, name));
    if (key_is_index(key)) {
        Value element = object_peek_element(o, key_as_index(key));
        if (value_is_hole(element)) element = missing_element_get_quickly(cx, o, (int32_t)key_as_index(key));
        if (!value_is_hole(element) || cx->has_indexed_prototypes) return element;
    } else if (!shape_has(o->shape, SHAPE_UNIQUE)) {
        return cache_peek(cx, o, key);
    }
    for (; o; o = o->shape->prototype) {
        if (kind_is_exotic(object_kind(o)) && object_kind(o) != KIND_ARRAY) return VALUE_HOLE;
        if (object_kind(o) == KIND_ARRAY && key_is(key, KEY(length))) return value_from_int64(((Array *)o)->length);
        int32_t slot = object_find_slot(cx, o, key);
        if (slot != SLOT_NOT_FOUND)
            return shape_entry(o->shape, (uint32_t)slot)->attributes & ATTR_ACCESSOR ? VALUE_HOLE : o->slots[slot];
    }
    return VALUE_UNDEFINED;
}

HELPER(help_has_own, base, name, c) {
    if (!value_is_object(base) || value_is_object(name)) return VALUE_HOLE;
    Object *o = value_as_object(base);
    if (kind_is_exotic(object_kind(o)) && object_kind(o) != KIND_ARRAY) return VALUE_HOLE;
    PropertyKey key;
    TRY(key, key_of_primitive(cx, name));
    return result_from_maybe(object_get_own(cx, o, key, NULL));
}

/* ---- Maps and Sets ---- */

HELPER(help_collection_get, map, key, c) {
    Value value = collection_get(cx, value_as_collection(map), key);
    return value_is_hole(value) ? VALUE_UNDEFINED : value;
}

HELPER(help_collection_has, collection, key, c) {
    Value value;
    TRY(value, collection_get(cx, value_as_collection(collection), key));
    return value_from_bool(!value_is_hole(value));
}

HELPER(help_collection_put, collection, key, value) {
    return result_from_success(collection_put(cx, value_as_collection(collection), key, value));
}

/* ---- Leaves ---- */

int32_t leaf_switch_index(Value value, int32_t low, int32_t count) {
    if (!value_is_number(value)) return count;
    double index = value_as_number(value) - low;
    bool is_whole = trunc(value_as_number(value)) == value_as_number(value);
    return is_whole && index >= 0 && index < count ? (int32_t)index : count;
}

Value leaf_typeof(Value value) { return value_from_string(typeof_name(value_typeof(value))); }

double leaf_remainder(double dividend, double divisor) {
    return value_as_number(operator_binary(NULL, OP_MOD, value_from_double(dividend), value_from_double(divisor)));
}

int32_t leaf_clamp(double number) { return (int32_t)element_from_number(ELEMENT_UINT8_CLAMPED, number); }

double leaf_max_of_tied(double a, double b) { return a != b ? NAN : signbit(a) ? b : a; }
double leaf_min_of_tied(double a, double b) { return a != b ? NAN : signbit(a) ? a : b; }
