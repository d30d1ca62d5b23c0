/* proxy.c: the Proxy constructor. https://tc39.es/ecma262/#sec-proxy-objects */
#include "vm/object/proxy.h"

#include "builtins/builtin.h"

static Value proxy_construct(Context *cx, Args args) {
    CHECK(args_require_new(cx, args));
    return result_from_object(proxy_new(cx, args_get(args, 0), args_get(args, 1)));
}

static Value proxy_revoke(UNUSED Context *cx, Args args) {
    Proxy *proxy = (Proxy *)value_as_object(args_data(args, 0));
    proxy->target = proxy->handler = NULL;
    return VALUE_UNDEFINED;
}

/* Proxy.revocable(target, handler): https://tc39.es/ecma262/#sec-proxy.revocable */
static Value proxy_revocable(Context *cx, Args args) {
    static const NativeSpec revoke_spec = {.call = proxy_revoke, .name = ""};
    Value proxy;
    TRY(proxy, result_from_object(proxy_new(cx, args_get(args, 0), args_get(args, 1))));
    Object *result = object_new(cx), *revoke = native_closure_new(cx, &revoke_spec, ARGS(proxy));
    object_add(cx, result, key_from_ascii(cx, "proxy"), proxy, ATTR_ALL);
    object_add(cx, result, key_from_ascii(cx, "revoke"), value_from_object(revoke), ATTR_ALL);
    return value_from_object(result);
}

static const PropertySpec proxy_statics[] = {METHOD("revocable", 2, proxy_revocable)};

const IntrinsicSpec proxy_constructor_spec = {CONSTRUCTOR("Proxy", 2, proxy_construct), PROPERTIES(proxy_statics)};
