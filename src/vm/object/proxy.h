/* proxy.h: Proxy objects. https://tc39.es/ecma262/#sec-proxy-object-internal-methods-and-internal-slots */
#pragma once

#include "vm/object/native.h"

/* Has OBJECT_CALLABLE and OBJECT_CONSTRUCTOR if its target does. Its shape has no prototype, and only private keys. */
typedef struct Proxy {
    Object object;
    Object *target, *handler; /* both NULL once it is revoked */
} Proxy;

/* ProxyCreate. */
Object *proxy_new(Context *cx, Value target, Value handler);
/* [[Call]] or, if there is a new.target, [[Construct]]. The callee in `args` is the Proxy. */
NativeCall proxy_call;
