/* proxy.c: the internal methods of proxies. Each looks up its trap, calls it, and checks the answer against the target.
 * https://tc39.es/ecma262/#sec-proxy-object-internal-methods-and-internal-slots */
#include "vm/object/proxy.h"

#include "vm/exec/error.h"
#include "vm/object/array.h"
#include "vm/object/function.h"
#include "vm/value/convert.h"

Object *proxy_new(Context *cx, Value target, Value handler) {
    if (!value_is_object(target) || !value_is_object(handler))
        return FAIL(NULL, throw_type_error(cx, "Cannot create proxy with a non-object as target or handler"));
    Proxy *proxy = OBJECT_NEW(cx, Proxy, KIND_PROXY, NULL);
    proxy->target = value_as_object(target);
    proxy->handler = value_as_object(handler);
    proxy->object.cell.flags |= proxy->target->cell.flags & (OBJECT_CALLABLE | OBJECT_CONSTRUCTOR);
    return &proxy->object;
}

/* Holds the target and handler, since looking the trap up may revoke the proxy. */
typedef struct Trap {
    String *name;
    Object *target;
    Value handler, function;
    bool exists;
} Trap;

static bool trap_find(Context *cx, Object *o, String *name, Trap *trap) {
    const Proxy *proxy = (Proxy *)o;
    CHECK_OR(false, context_check_stack(cx));
    CHECK_OR(false, context_poll(cx));
    if (!proxy->handler)
        return FAIL(false, throw_type_error(cx, "Cannot perform '%S' on a proxy that has been revoked", name));
    *trap = (Trap){.name = name, .target = proxy->target, .handler = value_from_object(proxy->handler)};
    TRY_OR(false, trap->function, value_get_method(cx, trap->handler, key_from_atom(name)));
    trap->exists = !value_is_undefined(trap->function);
    return true;
}

/* The target is the first argument of every trap. */
#define TRAP_CALL(cx, trap, ...) \
    call_function(cx, (trap).function, (trap).handler, ARGS(value_from_object((trap).target), ##__VA_ARGS__))

static Maybe trap_refuse(Context *cx, const Trap *trap) {
    cx->refusing_trap = trap->name;
    return refuse(cx, REFUSED_BY_TRAP);
}

/* Throws for a broken invariant. `format` is as for throw_type_error(). */
static COLD Maybe trap_violation(Context *cx, const Trap *trap, const char *format, ...) {
    StringBuilder builder = {.cx = cx};
    va_list arguments;
    va_start(arguments, format);
    builder_format_list(&builder, format, arguments);
    va_end(arguments);
    const String *detail = builder_finish(&builder);
    if (detail) throw_type_error(cx, "'%S' on proxy: %S", trap->name, detail);
    return MAYBE_FAILED;
}

static Value proxy_get_prototype(Context *cx, Object *o) {
    Trap trap;
    CHECK(trap_find(cx, o, ATOM(getPrototypeOf), &trap));
    if (!trap.exists) return object_get_prototype(cx, trap.target);
    Value answer, actual;
    Maybe is_extensible;
    TRY(answer, TRAP_CALL(cx, trap));
    if (!value_is_object(answer) && !value_is_null(answer))
        return FAIL(VALUE_EXCEPTION, trap_violation(cx, &trap, "trap returned neither object nor null"));
    TRY(is_extensible, object_is_extensible(cx, trap.target));
    if (is_extensible) return answer;
    TRY(actual, object_get_prototype(cx, trap.target));
    if (value_is(answer, actual)) return answer;
    return FAIL(
        VALUE_EXCEPTION,
        trap_violation(cx, &trap, "proxy target is non-extensible but the trap did not return its actual prototype"));
}

static Maybe proxy_set_prototype(Context *cx, Object *o, Object *prototype) {
    Trap trap;
    CHECK_OR(MAYBE_FAILED, trap_find(cx, o, ATOM(setPrototypeOf), &trap));
    if (!trap.exists) return object_set_prototype(cx, trap.target, prototype);
    Value answer, actual, wanted = value_from_object_or_null(prototype);
    Maybe is_extensible;
    TRY_OR(MAYBE_FAILED, answer, TRAP_CALL(cx, trap, wanted));
    if (!value_is_truthy(answer)) return trap_refuse(cx, &trap);
    TRY_OR(MAYBE_FAILED, is_extensible, object_is_extensible(cx, trap.target));
    if (is_extensible) return MAYBE_YES;
    TRY_OR(MAYBE_FAILED, actual, object_get_prototype(cx, trap.target));
    if (value_is(wanted, actual)) return MAYBE_YES;
    return trap_violation(cx, &trap,
                          "trap returned truish for setting a new prototype on the non-extensible proxy target");
}

static Maybe proxy_is_extensible(Context *cx, Object *o) {
    Trap trap;
    CHECK_OR(MAYBE_FAILED, trap_find(cx, o, ATOM(isExtensible), &trap));
    if (!trap.exists) return object_is_extensible(cx, trap.target);
    Value answer;
    Maybe actual;
    TRY_OR(MAYBE_FAILED, answer, TRAP_CALL(cx, trap));
    TRY_OR(MAYBE_FAILED, actual, object_is_extensible(cx, trap.target));
    if (maybe_from_bool(value_is_truthy(answer)) == actual) return actual;
    return trap_violation(cx, &trap, "trap result does not reflect extensibility of proxy target (which is '%V')",
                          result_from_maybe(actual));
}

static Maybe proxy_prevent_extensions(Context *cx, Object *o) {
    Trap trap;
    CHECK_OR(MAYBE_FAILED, trap_find(cx, o, ATOM(preventExtensions), &trap));
    if (!trap.exists) return object_prevent_extensions(cx, trap.target);
    Value answer;
    Maybe is_extensible;
    TRY_OR(MAYBE_FAILED, answer, TRAP_CALL(cx, trap));
    if (!value_is_truthy(answer)) return trap_refuse(cx, &trap);
    TRY_OR(MAYBE_FAILED, is_extensible, object_is_extensible(cx, trap.target));
    return is_extensible ? trap_violation(cx, &trap, "trap returned truish but the proxy target is extensible")
                         : MAYBE_YES;
}

/* For a trap that has said the target's existing property is absent. */
static Maybe check_may_hide(Context *cx, const Trap *trap, const char *answer, PropertyKey key,
                            const Descriptor *actual) {
    if (!actual->configurable)
        return trap_violation(
            cx, trap, "trap returned %s for property '%K' which is non-configurable in the proxy target", answer, key);
    Maybe is_extensible;
    TRY_OR(MAYBE_FAILED, is_extensible, object_is_extensible(cx, trap->target));
    if (is_extensible) return MAYBE_YES;
    return trap_violation(cx, trap, "trap returned %s for property '%K' but the proxy target is not extensible", answer,
                          key);
}

/* CompletePropertyDescriptor. Absent fields already hold their defaults. */
static void descriptor_complete(Descriptor *d) {
    if (descriptor_is_accessor(d))
        d->has_getter = d->has_setter = true;
    else
        d->has_value = d->has_writable = true;
    d->has_enumerable = d->has_configurable = true;
}

/* For a trap that has reported or accepted `claim`. `actual` is NULL if the target has no such property. */
static Maybe check_claim(Context *cx, const Trap *trap, PropertyKey key, const Descriptor *claim,
                         const Descriptor *actual, Maybe is_extensible) {
    Maybe is_compatible;
    TRY_OR(MAYBE_FAILED, is_compatible, actual ? descriptor_is_compatible(cx, claim, actual) : is_extensible);
    if (!is_compatible)
        return trap_violation(cx, trap,
                              "trap returned descriptor for property '%K' that is incompatible with the existing "
                              "property in the proxy target",
                              key);
    if (claim->has_configurable && !claim->configurable && (!actual || actual->configurable))
        return trap_violation(cx, trap,
                              "trap reported non-configurability for property '%K' which is either non-existent or "
                              "configurable in the proxy target",
                              key);
    if (actual && !actual->configurable && actual->writable && claim->has_writable && !claim->writable)
        return trap_violation(cx, trap,
                              "trap reported non-configurable and non-writable for property '%K' which is "
                              "non-configurable, writable in the proxy target",
                              key);
    return MAYBE_YES;
}

static Maybe proxy_get_own(Context *cx, Object *o, PropertyKey key, Descriptor *out) {
    Trap trap;
    CHECK_OR(MAYBE_FAILED, trap_find(cx, o, ATOM(getOwnPropertyDescriptor), &trap));
    if (!trap.exists) return object_get_own(cx, trap.target, key, out);
    Value answer;
    Descriptor actual;
    Maybe found, is_extensible;
    TRY_OR(MAYBE_FAILED, answer, TRAP_CALL(cx, trap, key_to_value(cx, key)));
    if (!value_is_object(answer) && !value_is_undefined(answer))
        return trap_violation(cx, &trap, "trap returned neither object nor undefined for property '%K'", key);
    TRY_OR(MAYBE_FAILED, found, object_get_own(cx, trap.target, key, &actual));
    if (value_is_undefined(answer)) {
        if (found) CHECK_OR(MAYBE_FAILED, check_may_hide(cx, &trap, "undefined", key, &actual));
        return MAYBE_NO;
    }
    TRY_OR(MAYBE_FAILED, is_extensible, object_is_extensible(cx, trap.target));
    CHECK_OR(MAYBE_FAILED, descriptor_from_value(cx, answer, out));
    descriptor_complete(out);
    return check_claim(cx, &trap, key, out, found ? &actual : NULL, is_extensible);
}

static Maybe proxy_define(Context *cx, Object *o, PropertyKey key, const Descriptor *descriptor) {
    Trap trap;
    CHECK_OR(MAYBE_FAILED, trap_find(cx, o, ATOM(defineProperty), &trap));
    if (!trap.exists) return object_define(cx, trap.target, key, descriptor);
    Value answer, described = value_from_object(descriptor_to_object(cx, descriptor));
    Descriptor actual;
    Maybe found, is_extensible;
    TRY_OR(MAYBE_FAILED, answer, TRAP_CALL(cx, trap, key_to_value(cx, key), described));
    if (!value_is_truthy(answer)) return trap_refuse(cx, &trap);
    TRY_OR(MAYBE_FAILED, found, object_get_own(cx, trap.target, key, &actual));
    TRY_OR(MAYBE_FAILED, is_extensible, object_is_extensible(cx, trap.target));
    return check_claim(cx, &trap, key, descriptor, found ? &actual : NULL, is_extensible);
}

static Maybe proxy_has(Context *cx, Object *o, PropertyKey key) {
    Trap trap;
    CHECK_OR(MAYBE_FAILED, trap_find(cx, o, ATOM(has), &trap));
    if (!trap.exists) return object_has(cx, trap.target, key);
    Value answer;
    Descriptor actual;
    Maybe found;
    TRY_OR(MAYBE_FAILED, answer, TRAP_CALL(cx, trap, key_to_value(cx, key)));
    if (value_is_truthy(answer)) return MAYBE_YES;
    TRY_OR(MAYBE_FAILED, found, object_get_own(cx, trap.target, key, &actual));
    if (found) CHECK_OR(MAYBE_FAILED, check_may_hide(cx, &trap, "falsish", key, &actual));
    return MAYBE_NO;
}

static Value proxy_get(Context *cx, Object *o, PropertyKey key, Value receiver) {
    Trap trap;
    CHECK(trap_find(cx, o, ATOM(get), &trap));
    if (!trap.exists) return object_get_with(cx, trap.target, key, receiver);
    Value answer;
    Descriptor actual;
    Maybe found, is_same;
    TRY(answer, TRAP_CALL(cx, trap, key_to_value(cx, key), receiver));
    TRY(found, object_get_own(cx, trap.target, key, &actual));
    if (!found || actual.configurable || actual.writable || actual.getter) return answer;
    TRY(is_same, value_same(cx, answer, actual.value));
    if (is_same) return answer;
    if (descriptor_is_accessor(&actual))
        trap_violation(cx, &trap,
                       "property '%K' is a non-configurable accessor property on the proxy target and does not have a "
                       "getter function, but the trap did not return 'undefined' (got '%V')",
                       key, answer);
    else
        trap_violation(cx, &trap,
                       "property '%K' is a read-only and non-configurable data property on the proxy target but the "
                       "proxy did not return its actual value (expected '%V' but got '%V')",
                       key, actual.value, answer);
    return VALUE_EXCEPTION;
}

static Maybe proxy_set(Context *cx, Object *o, PropertyKey key, Value value, Value receiver) {
    Trap trap;
    CHECK_OR(MAYBE_FAILED, trap_find(cx, o, ATOM(set), &trap));
    if (!trap.exists) return object_set_with(cx, trap.target, key, value, receiver);
    Value answer;
    Descriptor actual;
    Maybe found;
    TRY_OR(MAYBE_FAILED, answer, TRAP_CALL(cx, trap, key_to_value(cx, key), value, receiver));
    if (!value_is_truthy(answer)) return trap_refuse(cx, &trap);
    TRY_OR(MAYBE_FAILED, found, object_get_own(cx, trap.target, key, &actual));
    if (!found || actual.configurable || actual.writable || actual.setter) return MAYBE_YES;
    if (descriptor_is_accessor(&actual))
        return trap_violation(cx, &trap,
                              "trap returned truish for property '%K' which exists in the proxy target as a "
                              "non-configurable and non-writable accessor property without a setter",
                              key);
    Maybe is_same = value_same(cx, value, actual.value);
    if (is_same != MAYBE_NO) return is_same;
    return trap_violation(cx, &trap,
                          "trap returned truish for property '%K' which exists in the proxy target as a "
                          "non-configurable and non-writable data property with a different value",
                          key);
}

static Maybe proxy_delete(Context *cx, Object *o, PropertyKey key) {
    Trap trap;
    CHECK_OR(MAYBE_FAILED, trap_find(cx, o, ATOM(deleteProperty), &trap));
    if (!trap.exists) return object_delete(cx, trap.target, key);
    Value answer;
    Descriptor actual;
    Maybe found;
    TRY_OR(MAYBE_FAILED, answer, TRAP_CALL(cx, trap, key_to_value(cx, key)));
    if (!value_is_truthy(answer)) return trap_refuse(cx, &trap);
    TRY_OR(MAYBE_FAILED, found, object_get_own(cx, trap.target, key, &actual));
    return found ? check_may_hide(cx, &trap, "truish", key, &actual) : MAYBE_YES;
}

/* CreateListFromArrayLike, for property keys. */
static Array *list_of_keys(Context *cx, Value v) {
    if (!value_is_object(v)) return FAIL(NULL, throw_type_error(cx, "CreateListFromArrayLike called on non-object"));
    uint64_t length;
    CHECK_OR(NULL, length_of_array_like(cx, value_as_object(v), &length));
    Array *keys = array_new(cx, 0);
    for (uint64_t i = 0; i < length; i++) {
        Value name;
        TRY_OR(NULL, name, object_get_index(cx, value_as_object(v), i));
        if (value_is_string(name))
            CHECK_OR(NULL, string_flatten(cx, value_as_string(name)));
        else if (!value_is_symbol(name))
            return FAIL(NULL, throw_type_error(cx, "%V is not a valid property name", name));
        CHECK_OR(NULL, array_push(cx, keys, name));
        CHECK_OR(NULL, context_poll(cx));
    }
    return keys;
}

static Maybe check_own_keys(Context *cx, const Trap *trap, const Array *keys) {
    Object *listed = object_new_with_prototype(cx, NULL);
    PropertyKey key, missing = KEY_NONE;
    for (uint32_t i = 0; i < keys->length; i++) { /* 9 */
        TRY_OR(MAYBE_FAILED, key, value_to_key(cx, array_at(keys, i)));
        if (ordinary_get_own(cx, listed, key, NULL)) return trap_violation(cx, trap, "trap returned duplicate entries");
        CHECK_OR(MAYBE_FAILED, object_add(cx, listed, key, VALUE_TRUE, ATTR_ALL));
        CHECK_OR(MAYBE_FAILED, context_poll(cx));
    }
    Maybe is_extensible, found;
    Array *actual_keys;
    TRY_OR(MAYBE_FAILED, is_extensible, object_is_extensible(cx, trap->target));    /* 10 */
    TRY_OR(MAYBE_FAILED, actual_keys, object_own_keys(cx, trap->target, KEYS_ALL)); /* 11 */
    for (uint32_t i = 0; i < actual_keys->length; i++) {                            /* 16 to 21 */
        Descriptor actual;
        TRY_OR(MAYBE_FAILED, key, value_to_key(cx, array_at(actual_keys, i)));
        TRY_OR(MAYBE_FAILED, found, object_get_own(cx, trap->target, key, &actual));
        bool is_required = !is_extensible || (found && !actual.configurable);
        if (is_required && key_is_none(missing) && !ordinary_get_own(cx, listed, key, NULL)) missing = key;
        CHECK_OR(MAYBE_FAILED, context_poll(cx));
    }
    if (!key_is_none(missing)) return trap_violation(cx, trap, "trap result did not include '%K'", missing);
    if (is_extensible || keys->length == actual_keys->length) return MAYBE_YES;
    return trap_violation(cx, trap, "trap returned extra keys but proxy target is non-extensible");
}

static Array *proxy_own_keys(Context *cx, Object *o) {
    Trap trap;
    CHECK_OR(NULL, trap_find(cx, o, ATOM(ownKeys), &trap));
    if (!trap.exists) return object_own_keys(cx, trap.target, KEYS_ALL);
    Value answer;
    Array *keys;
    TRY_OR(NULL, answer, TRAP_CALL(cx, trap));
    TRY_OR(NULL, keys, list_of_keys(cx, answer));
    CHECK_OR(NULL, check_own_keys(cx, &trap, keys));
    return keys;
}

Value proxy_call(Context *cx, Args args) {
    Value new_target = args_new_target(args), result;
    bool is_construct = !value_is_undefined(new_target);
    Trap trap;
    CHECK(trap_find(cx, &args_callee(args)->object, is_construct ? ATOM(construct) : ATOM(apply), &trap));
    if (!trap.exists) {
        Value target = value_from_object(trap.target);
        return is_construct ? call_constructor(cx, target, new_target, args.count, args.values)
                            : call_function(cx, target, args_this(args), args.count, args.values);
    }
    Array *list;
    TRY(list, array_from_values(cx, args.values, args.count));
    if (!is_construct) return TRAP_CALL(cx, trap, args_this(args), value_from_array(list));
    TRY(result, TRAP_CALL(cx, trap, value_from_array(list), new_target));
    return value_is_object(result) ? result : throw_type_error(cx, "proxy [[Construct]] must return an object");
}

const ExoticMethods proxy_methods = {
    .get_prototype = proxy_get_prototype,
    .set_prototype = proxy_set_prototype,
    .is_extensible = proxy_is_extensible,
    .prevent_extensions = proxy_prevent_extensions,
    .get_own = proxy_get_own,
    .define = proxy_define,
    .has = proxy_has,
    .get = proxy_get,
    .set = proxy_set,
    .remove = proxy_delete,
    .own_keys = proxy_own_keys,
};
