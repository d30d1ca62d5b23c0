/* eval.h: code that scripts make from strings, and the names that scripts and evals declare. */
#pragma once

#include "vm/exec/script.h"
#include "vm/object/native.h"

/* As script_compile(), if the realm allows it. */
Script *script_compile_dynamic(Context *cx, String *text, const CompileOptions *options);
/* PerformEval, in `env`. */
Value eval_direct(Context *cx, Value text, Env *env, EvalContext context);
/* The private names that code in `env` can see, in memory from bytes_new(). */
MUST_USE bool env_list_private_names(Context *cx, const Env *env, CompileOptions *options);
/* The global function. */
NativeCall eval_indirect;

/* Adds a name to the realm's global lets and consts. It must not have that one yet. */
MUST_USE bool realm_add_lexical(Context *cx, Realm *realm, PropertyKey key, Value value, Attributes attributes);

/* DECLARE, INIT_DECLARED and SET_HOISTED. */
MUST_USE bool declare_names(Context *cx, Frame *frame);
MUST_USE bool init_declared_function(Context *cx, Frame *frame, String *name, Value function);
MUST_USE bool set_hoisted_function(Context *cx, Frame *frame, String *name, Value function);
