/* library.h: the JavaScript under lib/, and what the natives of a feature commonly need.
 *
 * lib/NAME.js is `node:NAME` if a feature lists it, and lib/internal/ is for lib/ alone. Each is a CommonJS module that
 * gets `exports`, `require` (other files of lib/, by name), `module` and `binding`, which gives undefined for one that
 * the host lacks. It is compiled once per process, and run once per realm that asks for it.
 * lib/internal/core/errors.js has the coded errors and the validators. */
#pragma once

#include "builtins/builtin.h"
#include "host/host.h"

/* For host_init(). */
void library_index_modules(Host *host);
/* The exports of a built-in module, such as "events" or "internal/core/errors". */
Value library_require(Context *cx, const char *name);
/* Calls a function that it exports. */
Value library_call(Context *cx, const char *module, const char *function, uint32_t count, const Value *arguments);
/* Whether scripts can load `specifier`, with or without its "node:", as a built-in module. */
bool library_has_module(Context *cx, Chars specifier);
/* Its exports, or ERR_UNKNOWN_BUILTIN_MODULE. */
Value library_require_public(Context *cx, String *specifier);
/* The name of the host's built-in module number `index`, among those that need no "node:"; NULL past the last. */
const char *library_module_name(const Host *host, uint32_t index);

typedef struct LazySpec {
    NativeSpec native;
    const char *module, *member;
} LazySpec;

NativeCall lazy_get, lazy_set, lazy_call;

/* clang-format off */
#define LAZY_NATIVE(name_, length_, call_, module_, member_) \
    (&(const LazySpec){{.name = name_, .length = length_, .call = call_}, module_, member_}.native)
/* An accessor that turns into a data property, holding a module's export of the same name, when it is first used. */
#define LAZY_VALUE(name, module, enumerable) \
    {name, SPEC_ACCESSOR, ATTR_CONFIGURABLE | (enumerable), \
     {.getter = LAZY_NATIVE("get " name, 0, lazy_get, module, name), .setter = LAZY_NATIVE("set " name, 1, lazy_set, module, name)}}
/* A method, or an accessor, that passes `this` and its arguments on to a module's exports. */
#define LAZY_METHOD(name, length, module) {name, SPEC_METHOD, ATTR_ALL, {.method = LAZY_NATIVE(name, length, lazy_call, module, name)}}
#define LAZY_ACCESSOR(name, module, get, set) \
    {name, SPEC_ACCESSOR, ATTR_CONFIGURABLE | ATTR_ENUMERABLE, \
     {.getter = LAZY_NATIVE("get " name, 0, lazy_call, module, get), .setter = LAZY_NATIVE("set " name, 1, lazy_call, module, set)}}
/* The web's methods, and Node's, are enumerable. */
#define ENUMERABLE_METHOD(name, length, ...) METHOD_WITH(ATTR_ALL, name, length, __VA_ARGS__)
/* clang-format on */

/* ---- Errors and small conveniences ---- */

/* An error with a `code`. `prototype` and `format` are as for throw_error(). */
COLD Value throw_coded(Context *cx, IntrinsicId prototype, const char *code, const char *format, ...);
#define throw_coded_error(cx, ...) throw_coded(cx, INTRINSIC_ERROR_PROTOTYPE, __VA_ARGS__)
#define throw_coded_type_error(cx, ...) throw_coded(cx, INTRINSIC_TYPE_ERROR_PROTOTYPE, __VA_ARGS__)
/* ERR_INVALID_ARG_TYPE. `expected` is a type such as "string", or a class's name. */
COLD Value throw_invalid_type(Context *cx, const char *name, const char *expected, Value actual);
COLD Value throw_invalid_this(Context *cx, const char *class_name);
/* The constructor of a class that scripts cannot construct. */
NativeCall illegal_constructor;

/* Argument `index` as a flat string, or ERR_INVALID_ARG_TYPE. */
String *args_string(Context *cx, Args args, uint32_t index, const char *name);
/* By a format as throw_error() takes it. */
String *string_format(Context *cx, const char *format, ...);
static inline Value value_from_ascii(Context *cx, const char *text) {
    return value_from_string(string_from_ascii(cx, text));
}
static inline Value value_from_utf8(Context *cx, const char *text) {
    return result_from_string(string_from_utf8(cx, text, strlen(text)));
}
static inline Value object_get_named(Context *cx, Object *o, const char *name) {
    return object_get(cx, o, key_from_ascii(cx, name));
}
/* Adds or replaces an ordinary property of a small object. */
static inline void object_put_named(Context *cx, Object *o, const char *name, Value value) {
    object_put(cx, o, key_from_ascii(cx, name), value, ATTR_ALL);
}
static inline bool chars_start_with(Chars text, const char *prefix) {
    Chars wanted = chars_from_ascii(prefix);
    return text.length >= wanted.length && chars_equal(chars_slice(text, 0, wanted.length), wanted);
}
static inline bool chars_end_with(Chars text, const char *suffix) {
    Chars wanted = chars_from_ascii(suffix);
    return text.length >= wanted.length &&
           chars_equal(chars_slice(text, text.length - wanted.length, text.length), wanted);
}
