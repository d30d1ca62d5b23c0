/* function.h: function objects, and calling from C. */
#pragma once

#include "vm/exec/frame.h"
#include "vm/object/native.h"

/* The most arguments in one call. */
enum { ARGUMENTS_MAX = 1 << 20 };

typedef struct Function {
    Object object;
    Script *script; /* may be a stand-in: see function_script() */
    Env *env;
    Object *home;
    Object *initializer; /* of a class: sets up an instance's fields */
} Function;

typedef struct BoundFunction {
    Object object;
    Object *target;
    Value receiver;
    Array *arguments;
} BoundFunction;

Function *function_new(Context *cx, Script *script, Env *env);
/* In a fork, a function that has never run may have a static, read-only stand-in for its script. That is never
 * prepared, has no source or realm of its own, and is good only for `function`, `kind` and `is_strict`. Its Cell.count
 * is its index among the children of env->script. This replaces it with the real one, and cannot fail. */
Script *function_replace_stand_in(Context *cx, Function *function);
static inline bool function_has_stand_in(const Function *function) {
    return UNLIKELY(((const Cell *)function->script)->gc_state & GC_STATE_STATIC);
}
static inline Script *function_script(Context *cx, Function *function) {
    return function_has_stand_in(function) ? function_replace_stand_in(cx, function) : function->script;
}
/* BoundFunctionCreate, with `length` and `name`. */
Object *function_bind(Context *cx, Object *target, Value receiver, const Value *arguments, uint32_t count);
/* Adds the properties that SHAPE_LAZY_FUNCTION stands for. */
void function_reify(Context *cx, Object *function);
/* SetFunctionName. `prefix` is "", "get " or "set ". */
MUST_USE bool function_set_name(Context *cx, Object *function, PropertyKey key, const char *prefix);
/* For stack traces and messages; perhaps empty. Runs no script. */
String *function_debug_name(Context *cx, Object *function);
/* What Function.prototype.toString gives. */
String *function_source_text(Context *cx, Object *function);
/* GetFunctionRealm. */
Realm *function_realm(Context *cx, Object *function);
/* CreateDynamicFunction. */
Value function_from_text(Context *cx, bool is_async, bool is_generator, Value new_target, const Value *arguments,
                         uint32_t count);

/* Function.prototype[Symbol.hasInstance], which the interpreter recognises. */
NativeCall function_has_instance;

/* Call and Construct. They throw a TypeError if `callee` is not fit, check the stack and poll. The arguments are
 * locals, or a native's own; the _list forms take an array without holes. */
Value call_function(Context *cx, Value callee, Value receiver, uint32_t count, const Value *arguments);
Value call_constructor(Context *cx, Value callee, Value new_target, uint32_t count, const Value *arguments);
Value call_function_list(Context *cx, Value callee, Value receiver, Array *arguments);
Value call_constructor_list(Context *cx, Value callee, Value new_target, Array *arguments);
/* Invoke. */
Value call_method(Context *cx, Value receiver, PropertyKey key, uint32_t count, const Value *arguments);

/* The count and the array for a call: call_function(cx, f, VALUE_UNDEFINED, ARGS(a, b)). */
#define ARGS(...) (uint32_t) COUNT_OF(((const Value[]){__VA_ARGS__})), ((const Value[]){__VA_ARGS__})
#define NO_ARGS 0, NULL
