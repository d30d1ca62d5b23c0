/* node.h: the frame that the Node-compatible modules plug into. Nothing is set up in a worker before it is used.
 *
 *  - lib/NAME.js is `node:NAME`, and lib/internal/ is for lib/ alone. Each is a CommonJS module that gets `exports`,
 *    `require` (other files of lib/, by name), `module` and `binding`. It is compiled once per process, and run once
 *    per realm that asks for it. lib/internal/errors.js has the coded errors and the validators.
 *  - `binding('name')` is an object of natives: define `name_binding` in a file of its own, and add it to
 * NODE_BINDINGS.
 *  - A global that lib/ implements is one LAZY_VALUE line in globals.c.
 *  - Objects that most workers touch are static tables instead, listed in NODE_OBJECTS, and run no JavaScript until a
 *    LAZY_ member is used.
 *  - Calls that block go through blocking.h. */
#pragma once

#include "builtins/builtin.h"

/* clang-format off */
#define NODE_BINDINGS(X) \
    X(buffer)            \
    X(clock)             \
    X(debugger)          \
    X(errors)            \
    X(fs)                \
    X(icu)               \
    X(listeners)         \
    X(loader)            \
    X(loop)              \
    X(messaging)         \
    X(os)                \
    X(process)           \
    X(stdio)             \
    X(util)              \
    X(vm)                \
    X(vm_module)         \
    X(worker)

#define NODE_OBJECTS(X)                                                                                     \
    X(EVENT_TARGET, event_target) X(MESSAGE_PORT, message_port) X(MESSAGE_CHANNEL, message_channel)         \
    X(MODULE, module) X(PROCESS_PROTOTYPE, process_prototype) X(PROCESS, process) X(CONSOLE, console)       \
    X(WORKER_THREADS, worker_threads)

#define NODE_OBJECT_ID(ID, name) NODE_##ID,
typedef enum { NODE_NO_OBJECT, NODE_OBJECTS(NODE_OBJECT_ID) NODE_OBJECT_COUNT } NodeObjectId;
/* clang-format on */

typedef struct NodeBinding {
    const PropertySpec *properties;
    uint32_t property_count;
    bool reaches_system; /* a sandboxed worker is refused it, and so any module that asks for it as it loads */
} NodeBinding;

typedef struct NodeObjectSpec {
    const PropertySpec *properties;
    uint32_t property_count;
    NodeObjectId parent;           /* Object.prototype if none */
    const NativeSpec *constructor; /* if the object is a class's prototype */
    void (*finish)(Context *cx, Object *object);
} NodeObjectSpec;

#define NODE_BINDING_DECLARATION(name) extern const NodeBinding name##_binding;
#define NODE_OBJECT_DECLARATION(ID, name) extern const NodeObjectSpec node_##name##_spec;
NODE_BINDINGS(NODE_BINDING_DECLARATION)
NODE_OBJECTS(NODE_OBJECT_DECLARATION)

/* ---- What a realm keeps ---- */

typedef enum {
    SLOT_LIBRARY, /* a Tuple of the modules of lib/ that have been loaded, and then of the bindings */
    SLOT_INTERNAL_REQUIRE,
    SLOT_INTERNAL_BINDING,
    SLOT_IMPORT_HOST, /* stands in for Source.host when import() has no referrer */
    /* The rest are used only in a worker's first realm. */
    SLOT_TICKS,
    SLOT_REJECTIONS,
    SLOT_RUN_TIMER,
    SLOT_RUN_IMMEDIATE,
    SLOT_PENDING_JOBS,
    SLOT_REQUIRE_CACHE,
    SLOT_MAIN_MODULE,
    SLOT_ES_MODULES,
    SLOT_MAIN_ES_MODULE,
    SLOT_RESOLVER_REALM,
    SLOT_PARENT_PORT,
    SLOT_WORKER_DATA,
    SLOT_WORKER_SETUP,
    SLOT_WORKER_CLASS,
    SLOT_COUNT,
} NodeSlot;

/* Of the current realm. Undefined at first. */
Value node_slot(Context *cx, NodeSlot slot);
void node_set_slot(Context *cx, NodeSlot slot, Value value);
/* The object without a prototype in a slot, which is made if need be. */
Object *node_slot_table(Context *cx, NodeSlot slot);

/* Once per process, before any worker runs. */
void node_objects_init(void);
/* Of the current realm. Neither fails. */
Object *node_object(Context *cx, NodeObjectId id);
Object *node_constructor(Context *cx, NodeObjectId prototype);

/* ---- lib/ ---- */

/* The exports of a built-in module, such as "events" or "internal/errors". */
Value node_require(Context *cx, const char *name);
/* Calls a function that it exports. */
Value node_call(Context *cx, const char *module, const char *function, uint32_t count, const Value *arguments);
/* Whether scripts can load `specifier`, with or without its "node:", as a built-in module. */
bool node_is_builtin(Chars specifier);
/* Its exports, or ERR_UNKNOWN_BUILTIN_MODULE. */
Value node_require_builtin(Context *cx, String *specifier);
/* The names that need no "node:", and then NULL. `*cursor` starts at 0. */
const char *node_next_builtin(uint32_t *cursor);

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
/* Node's own methods are enumerable. */
#define NODE_METHOD(name, length, ...) METHOD_WITH(ATTR_ALL, name, length, __VA_ARGS__)
/* Defines a function for COMPUTED_PROPERTY. */
#define COMPUTE(function, ...) \
    static Value function(UNUSED Context *cx, UNUSED const PropertySpec *spec) { return __VA_ARGS__; }
/* clang-format on */

/* ---- Errors and small conveniences ---- */

/* An error with a `code`. `prototype` and `format` are as for throw_error(). */
COLD Value throw_coded(Context *cx, IntrinsicId prototype, const char *code, const char *format, ...);
#define throw_coded_error(cx, ...) throw_coded(cx, INTRINSIC_ERROR_PROTOTYPE, __VA_ARGS__)
#define throw_coded_type_error(cx, ...) throw_coded(cx, INTRINSIC_TYPE_ERROR_PROTOTYPE, __VA_ARGS__)
/* ERR_INVALID_ARG_TYPE. `expected` is a type such as "string", or a class's name. */
COLD Value throw_invalid_type(Context *cx, const char *name, const char *expected, Value actual);
COLD Value throw_invalid_this(Context *cx, const char *class_name);
/* The error for libuv's negative `code`, with errno, code, syscall, path and dest. Either path may be NULL. */
COLD Value throw_system_error(Context *cx, int code, const char *syscall, const char *path, const char *destination);
/* Fails with ERR_ACCESS_DENIED in a sandboxed worker. `what` completes "A sandboxed worker cannot use". */
MUST_USE bool node_check_access(Context *cx, const char *what);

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
