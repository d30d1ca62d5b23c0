/* properties.c: reading, writing and defining properties. */
#include "api/api.h"

#include "vm/interp/cache.h"

_Static_assert((int)MF_WRITABLE == ATTR_WRITABLE && (int)MF_ENUMERABLE == ATTR_ENUMERABLE &&
                   (int)MF_CONFIGURABLE == ATTR_CONFIGURABLE,
               "the same bits");

PropertyKey api_key(Context *cx, const char *name) {
    PropertyKey symbol = name[0] == '[' ? well_known_symbol_named(name) : KEY_NONE;
    if (!key_is_none(symbol)) return symbol;
    String *text = string_from_utf8(cx, name, strlen(name));
    return text ? key_from_string(cx, text) : KEY_NONE;
}

mf_value mf_get(mf_context *context, mf_value object, const char *name) {
    API_BEGIN(mf_failure(), object);
    PropertyKey key = api_key(cx, name);
    return FAILED(key) ? mf_failure() : public_value(value_get(cx, value_of(object), key));
}

mf_value mf_get_key(mf_context *context, mf_value object, mf_value key) {
    API_BEGIN(mf_failure(), object, key);
    return public_value(keyed_get(cx, value_of(object), value_of(key)));
}

mf_value mf_get_index(mf_context *cx, mf_value object, size_t index) {
    return mf_get_key(cx, object, mf_number((double)index));
}

bool mf_set(mf_context *context, mf_value object, const char *name, mf_value value) {
    API_BEGIN(false, object, value);
    PropertyKey key = api_key(cx, name);
    return !FAILED(key) && !FAILED(value_set(cx, value_of(object), key, value_of(value), true));
}

bool mf_set_key(mf_context *context, mf_value object, mf_value key, mf_value value) {
    API_BEGIN(false, object, key, value);
    return !FAILED(keyed_set(cx, value_of(object), value_of(key), value_of(value), true));
}

bool mf_set_index(mf_context *cx, mf_value object, size_t index, mf_value value) {
    return mf_set_key(cx, object, mf_number((double)index), value);
}

static Object *accept_property(Context *cx, mf_value object, const char *name, PropertyKey *key) {
    Object *o = api_accept_object(cx, object);
    return o && !FAILED(*key = api_key(cx, name)) ? o : NULL;
}

mf_value mf_has(mf_context *context, mf_value object, const char *name) {
    PropertyKey key;
    Object *o = accept_property(context_of(context), object, name, &key);
    return o ? public_value(result_from_maybe(object_has(context_of(context), o, key))) : mf_failure();
}

bool mf_delete(mf_context *context, mf_value object, const char *name) {
    PropertyKey key;
    Object *o = accept_property(context_of(context), object, name, &key);
    return o && object_delete_or_throw(context_of(context), o, key);
}

static bool define(Context *cx, mf_value object, const char *name, Descriptor descriptor) {
    PropertyKey key;
    Object *o = accept_property(cx, object, name, &key);
    return o && object_define_or_throw(cx, o, key, &descriptor);
}

bool mf_define(mf_context *context, mf_value object, const char *name, mf_value value, unsigned attributes) {
    API_BEGIN(false, value);
    return define(cx, object, name, descriptor_for_data(value_of(value), attributes & ATTR_ALL));
}

bool mf_define_accessor(mf_context *context, mf_value object, const char *name, mf_value getter, mf_value setter,
                        unsigned attributes) {
    API_BEGIN(false, getter, setter);
    Object *get = NULL, *set = NULL;
    if (!value_is_undefined(value_of(getter))) TRY_OR(false, get, require_callable(cx, value_of(getter)));
    if (!value_is_undefined(value_of(setter))) TRY_OR(false, set, require_callable(cx, value_of(setter)));
    return define(cx, object, name, descriptor_for_accessor(get, set, attributes & ATTR_ALL));
}

mf_value mf_keys(mf_context *context, mf_value object) {
    Object *o = api_accept_object(context_of(context), object);
    return o ? public_value(result_from_array(object_own_keys(context_of(context), o, KEYS_STRINGS | KEYS_ENUMERABLE)))
             : mf_failure();
}

bool mf_freeze(mf_context *context, mf_value object) {
    Object *o = api_accept_object(context_of(context), object);
    return o && object_set_integrity(context_of(context), o, INTEGRITY_FROZEN);
}
