/* class.h: classes, methods, super and private names at run time. */
#pragma once

#include "vm/exec/script.h"
#include "vm/object/function.h"

/* NEW_CLASS. `heritage` is a hole if there is none. */
Object *class_new(Context *cx, Script *constructor, Env *env, Value heritage, Object **prototype);
MUST_USE bool method_define(Context *cx, Object *home, Value name, Function *method, MethodKind kind,
                            bool is_enumerable);
Value super_get(Context *cx, Value base, Value name, Value receiver);
MUST_USE bool super_set(Context *cx, Value base, Value name, Value value, Value receiver, bool is_strict);

/* A field is a property whose key is its private name. A method lives on the name, and its objects carry only a brand.
 */
Symbol *private_name_new(Context *cx, String *spelling);
void private_name_bind(Context *cx, Symbol *name, Symbol *brand, Object *function, MethodKind kind);
MUST_USE bool private_define(Context *cx, PropertyCache *cache, Object *o, Symbol *name, Value value);
Value private_get(Context *cx, PropertyCache *cache, Value base, Symbol *name);
MUST_USE bool private_set(Context *cx, PropertyCache *cache, Value base, Symbol *name, Value value);
Maybe private_has(Context *cx, Value base, Symbol *name);
