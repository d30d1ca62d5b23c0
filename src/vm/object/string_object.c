/* string_object.c: String exotic objects. https://tc39.es/ecma262/#sec-string-exotic-objects */
#include "vm/object/array.h"

static String *wrapped_string(const Object *o) { return value_as_string(((const PrimitiveObject *)o)->value); }

static bool is_fixed_key(const Object *o, PropertyKey key) {
    return !key_is_index(key) || key_as_index(key) < string_length(wrapped_string(o));
}

static Maybe string_get_own(Context *cx, Object *o, PropertyKey key, Descriptor *out) {
    if (!is_fixed_key(o, key)) return ordinary_get_own(cx, o, key, out);
    Value value;
    TRY_OR(MAYBE_FAILED, value, value_get(cx, value_from_string(wrapped_string(o)), key));
    *out = descriptor_for_data(value, key_is_index(key) ? ATTR_ENUMERABLE : ATTR_NONE);
    return MAYBE_YES;
}

static Maybe string_define(Context *cx, Object *o, PropertyKey key, const Descriptor *change) {
    if (!is_fixed_key(o, key)) return ordinary_define(cx, o, key, change);
    Descriptor current;
    CHECK_OR(MAYBE_FAILED, string_get_own(cx, o, key, &current));
    cx->refusal = REFUSED_REDEFINITION;
    return descriptor_is_compatible(cx, change, &current);
}

static Array *string_own_keys(Context *cx, Object *o) {
    Array *keys = array_new(cx, 0), *others;
    for (uint32_t i = 0; i < string_length(wrapped_string(o)); i++) {
        CHECK_OR(NULL, array_push(cx, keys, value_from_string(string_from_int(cx, i))));
        CHECK_OR(NULL, context_poll(cx));
    }
    TRY_OR(NULL, others, ordinary_own_keys(cx, o, KEYS_ALL));
    for (uint32_t i = 0; i < others->length; i++) CHECK_OR(NULL, array_push(cx, keys, array_at(others, i)));
    return keys;
}

const ExoticMethods string_object_methods = {.get_own = string_get_own,
                                             .define = string_define,
                                             .own_keys = string_own_keys,
                                             .intercepts = key_is_index_or_length};
