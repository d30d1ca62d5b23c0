/* sandbox.c: the global object of a context, which forwards to its sandbox.
 *
 * The sandbox is asked first. Behind it lie the global's own properties: the built-ins, declared vars, and copies of
 * what was defined through the global. Those are kept up to date, so that a var outlives its deletion from the sandbox.
 * A sandbox may itself be such a global, so each method checks the stack. */
#include "node/vm/contexts.h"

static Object *sandbox_of(const Object *global) { return value_as_object(((const HostExotic *)global)->data[0]); }

static Maybe sandbox_get_own(Context *cx, Object *global, PropertyKey key, Descriptor *out) {
    CHECK_OR(MAYBE_FAILED, context_check_stack(cx));
    Maybe found = object_get_own(cx, sandbox_of(global), key, out);
    return found == MAYBE_NO ? ordinary_get_own(cx, global, key, out) : found;
}

static Maybe sandbox_define(Context *cx, Object *global, PropertyKey key, const Descriptor *descriptor) {
    Descriptor own, change = *descriptor;
    Maybe is_in_sandbox, is_own, result;
    CHECK_OR(MAYBE_FAILED, context_check_stack(cx));
    TRY_OR(MAYBE_FAILED, is_in_sandbox, object_get_own(cx, sandbox_of(global), key, NULL));
    TRY_OR(MAYBE_FAILED, is_own, ordinary_get_own(cx, global, key, &own));
    if (is_own && !is_in_sandbox) {
        /* The sandbox takes the property over, so it needs the whole of it. */
        result = ordinary_define(cx, global, key, descriptor);
        if (result != MAYBE_YES) return result;
        CHECK_OR(MAYBE_FAILED, ordinary_get_own(cx, global, key, &change));
        if (!descriptor->has_configurable) change.configurable = true;
        return object_define(cx, sandbox_of(global), key, &change);
    }
    result = object_define(cx, sandbox_of(global), key, descriptor);
    if (result == MAYBE_YES) CHECK_OR(MAYBE_FAILED, ordinary_define(cx, global, key, descriptor));
    return result;
}

static Maybe sandbox_has(Context *cx, Object *global, PropertyKey key) {
    CHECK_OR(MAYBE_FAILED, context_check_stack(cx));
    Object *sandbox = sandbox_of(global);
    Maybe found = object_has(cx, sandbox, key);
    if (found == MAYBE_NO) found = ordinary_get_own(cx, global, key, NULL);
    if (found == MAYBE_NO && global->shape->prototype) found = object_has(cx, global->shape->prototype, key);
    if (found != MAYBE_NO || object_kind(sandbox) != KIND_PROXY) return found;
    /* A proxy may supply names with a `get` trap alone. */
    Value value;
    TRY_OR(MAYBE_FAILED, value, object_get(cx, sandbox, key));
    return maybe_from_bool(!value_is_undefined(value));
}

static Value sandbox_get(Context *cx, Object *global, PropertyKey key, Value receiver) {
    Value value;
    Maybe found;
    CHECK(context_check_stack(cx));
    TRY(value, object_get(cx, sandbox_of(global), key));
    if (value_is(value, value_from_object(sandbox_of(global)))) return value_from_object(global);
    if (!value_is_undefined(value)) return value;
    TRY(found, object_has(cx, sandbox_of(global), key));
    return found ? value : ordinary_get(cx, global, key, receiver);
}

static Maybe sandbox_set(Context *cx, Object *global, PropertyKey key, Value value, Value receiver) {
    Object *sandbox = sandbox_of(global);
    Descriptor own;
    Maybe is_own, result;
    CHECK_OR(MAYBE_FAILED, context_check_stack(cx));
    if (!value_is(receiver, value_from_object(global))) return ordinary_set(cx, global, key, value, receiver);
    TRY_OR(MAYBE_FAILED, is_own, ordinary_get_own(cx, global, key, &own));
    if (is_own && !own.writable && (descriptor_is_accessor(&own) || !own.configurable))
        return ordinary_set(cx, global, key, value, receiver);
    result = object_set_with(cx, sandbox, key, value, value_from_object(sandbox));
    if (result == MAYBE_NO && !is_own && cx->refusal == REFUSED_READ_ONLY) return refuse(cx, REFUSED_REDEFINITION);
    if (result == MAYBE_YES && is_own && own.writable)
        CHECK_OR(MAYBE_FAILED, ordinary_define(cx, global, key, &(Descriptor){.value = value, .has_value = true}));
    return result;
}

static Maybe sandbox_remove(Context *cx, Object *global, PropertyKey key) {
    CHECK_OR(MAYBE_FAILED, context_check_stack(cx));
    Maybe result = object_delete(cx, sandbox_of(global), key);
    return result == MAYBE_YES ? ordinary_delete(cx, global, key) : result;
}

static Array *sandbox_own_keys(Context *cx, Object *global) {
    Array *own, *forwarded;
    CHECK_OR(NULL, context_check_stack(cx));
    TRY_OR(NULL, forwarded, object_own_keys(cx, sandbox_of(global), KEYS_ALL));
    TRY_OR(NULL, own, ordinary_own_keys(cx, global, KEYS_ALL));
    /* An ordinary object takes out the duplicates, and puts indices first and symbols last. */
    Object *merged = object_new_with_prototype(cx, NULL);
    for (uint32_t i = 0; i < own->length + forwarded->length; i++) {
        PropertyKey key;
        TRY_OR(NULL, key, value_to_key(cx, i < own->length ? array_at(own, i) : array_at(forwarded, i - own->length)));
        CHECK_OR(NULL, object_put(cx, merged, key, VALUE_NULL, ATTR_ALL));
        CHECK_OR(NULL, context_poll(cx));
    }
    return ordinary_own_keys(cx, merged, KEYS_ALL);
}

/* The sandbox could always gain a property. */
static Maybe sandbox_prevent_extensions(Context *cx, UNUSED Object *global) {
    return refuse(cx, REFUSED_NOT_EXTENSIBLE);
}

const ExoticMethods sandbox_global_methods = {
    .prevent_extensions = sandbox_prevent_extensions,
    .get_own = sandbox_get_own,
    .define = sandbox_define,
    .has = sandbox_has,
    .get = sandbox_get,
    .set = sandbox_set,
    .remove = sandbox_remove,
    .own_keys = sandbox_own_keys,
};
