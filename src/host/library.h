/* web.h: the frame that lib/ plugs into, and the natives that need no operating system. Both the C API and the `mayfly`
 * command are hosts of it, and each supplies the rest in a WebHost. Nothing is set up in a worker before it is used.
 *
 *  - lib/NAME.js is `node:NAME`, and lib/internal/ is for lib/ alone. Each is a CommonJS module that gets `exports`,
 *    `require` (other files of lib/, by name), `module` and `binding`. It is compiled once per process, and run once
 *    per realm that asks for it. lib/internal/core/errors.js has the coded errors and the validators.
 *  - `binding('name')` is an object of natives: define `name_binding`, and add it to WEB_BINDINGS or to a host's list.
 *  - A global that lib/ implements is one LAZY_VALUE line, in globals.h or in a host's table.
 *  - Objects that most workers touch are static tables instead, and run no JavaScript until a LAZY_ member is used. */
#pragma once

#include "builtins/builtin.h"
#include "clone/clone.h"
#include "vm/exec/promise.h"
#include "vm/hooks/host.h"

#define WEB_BINDINGS(X) X(buffer) X(clock) X(cloning) X(errors) X(icu) X(listeners) X(util)

/* One of these, or one that a host has numbered from WEB_OBJECT_COUNT. */
typedef uint32_t NodeObjectId;
enum { NODE_NO_OBJECT, NODE_EVENT_TARGET, NODE_CONSOLE, WEB_OBJECT_COUNT, MAX_OBJECT_COUNT = 9 };

typedef enum { STREAM_STDOUT, STREAM_STDERR, STREAM_COUNT } OutputStream;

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

typedef struct NamedBinding {
    const char *name;
    const NodeBinding *binding;
} NamedBinding;

typedef struct NativeModule {
    const char *name;
    NodeObjectId object;
} NativeModule;

#define NODE_BINDING_DECLARATION(name) extern const NodeBinding name##_binding;
#define NODE_BINDING_ENTRY(name) {#name, &name##_binding},
WEB_BINDINGS(NODE_BINDING_DECLARATION)
extern const NodeObjectSpec node_event_target_spec, node_console_spec;
#define WEB_OBJECT_SPECS [NODE_EVENT_TARGET] = &node_event_target_spec, [NODE_CONSOLE] = &node_console_spec,

/* ---- What a host supplies ---- */

typedef struct LoopState LoopState;

/* A worker that uses this layer has the `hooks` of one of these as its WorkerClient's. */
typedef struct WebHost {
    HostHooks hooks;
    const NamedBinding *bindings; /* WEB_BINDINGS, and its own, among which are `loop` and `stdio` */
    const NativeModule *modules;  /* among which is `process` */
    uint32_t binding_count, module_count;
    const NodeObjectSpec *objects[MAX_OBJECT_COUNT]; /* WEB_OBJECT_SPECS, and its own */
    const StaticLayout **layouts;                    /* room for as many */
    const CloneHost *clone;
    uint64_t (*time_origin)(Context *cx); /* on clock_monotonic() */
    LoopState *(*loop)(Context *cx);
    /* After a callback: reports its failure, and runs the jobs that it left. Fails if the worker is to end. */
    bool (*settle)(Context *cx, bool has_succeeded);
    /* After a failure: treats the exception as uncaught. Fails if the worker is to end. */
    bool (*report_uncaught)(Context *cx);
    /* Whether the console may print a line of strings, and perhaps numbers, without going through lib/. */
    bool (*prints_plainly)(Context *cx, OutputStream stream, bool has_numbers);
    Value (*print)(Context *cx, OutputStream stream, String *text);
    /* The rest are optional. The first is needed if a binding reaches the system. */
    bool (*check_access)(Context *cx, const char *binding);
    void (*listeners_changed)(Context *cx, Object *target, String *type, bool was_added);
    void (*finish_event_target)(Context *cx, Object *prototype);
} WebHost;

static inline const WebHost *web_host(const Context *cx) { return (const WebHost *)cx->host; }

/* ---- What a realm keeps ---- */

/* One of these, or one that a host has numbered from WEB_SLOT_COUNT. */
typedef uint32_t NodeSlot;
enum {
    SLOT_LIBRARY, /* a Tuple of the bindings that have been loaded, and then of the modules of lib/ */
    SLOT_INTERNAL_REQUIRE,
    SLOT_INTERNAL_BINDING,
    SLOT_RUN_TIMER, /* these two are what lib/timers.js gives to the host's loop, in a worker's first realm */
    SLOT_RUN_IMMEDIATE,
    WEB_SLOT_COUNT,
    MAX_SLOT_COUNT = 18,
};

/* Of the current realm. Undefined at first. */
Value node_slot(Context *cx, NodeSlot slot);
void node_set_slot(Context *cx, NodeSlot slot, Value value);
/* The object without a prototype in a slot, which is made if need be. */
Object *node_slot_table(Context *cx, NodeSlot slot);

/* Once per process, before any worker runs. */
void node_objects_init(const WebHost *host);
/* Of the current realm. Neither fails. */
Object *node_object(Context *cx, NodeObjectId id);
Object *node_constructor(Context *cx, NodeObjectId prototype);

/* ---- lib/ ---- */

/* The exports of a built-in module, such as "events" or "internal/core/errors". */
Value node_require(Context *cx, const char *name);
/* Calls a function that it exports. */
Value node_call(Context *cx, const char *module, const char *function, uint32_t count, const Value *arguments);
/* Whether scripts can load `specifier`, with or without its "node:", as a built-in module. */
bool node_is_builtin(Context *cx, Chars specifier);
/* Its exports, or ERR_UNKNOWN_BUILTIN_MODULE. */
Value node_require_builtin(Context *cx, String *specifier);
/* The names that need no "node:", and then NULL. `*cursor` starts at 0. */
const char *node_next_builtin(const WebHost *host, uint32_t *cursor);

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

/* ---- Jobs, the clock and cloning ---- */

/* A job that calls `callback`, which is checked. `arguments` may be NULL. */
Job *callback_job_new(Context *cx, Value callback, Array *arguments);
Job *throwing_job_new(Context *cx, Value error);
/* clock_elapsed() gives the milliseconds since the host's time origin. */
NativeCall loop_queue_microtask, clock_elapsed, messaging_structured_clone;
/* A time by clock_elapsed() as one on clock_monotonic(), or 0 if it never comes. */
MUST_USE bool clock_to_deadline(Context *cx, Value time, uint64_t *deadline);

COLD Value throw_data_clone_error(Context *cx, String *message);
/* CloneHost.revive. */
Value messaging_revive(Context *cx, String *module, String *name, Value state);
/* `transfers` is what postMessage() takes: a list, an object that has one as `transfer`, or undefined. Leaves `*out`
 * NULL if there are none. */
MUST_USE bool messaging_read_transfers(Context *cx, Value transfers, Array **out);
Clone *messaging_write(Context *cx, Value value, Value transfers);
/* Releases `clone`. */
Value messaging_read(Context *cx, Clone *clone);

/* ---- Errors and small conveniences ---- */

/* An error with a `code`. `prototype` and `format` are as for throw_error(). */
COLD Value throw_coded(Context *cx, IntrinsicId prototype, const char *code, const char *format, ...);
#define throw_coded_error(cx, ...) throw_coded(cx, INTRINSIC_ERROR_PROTOTYPE, __VA_ARGS__)
#define throw_coded_type_error(cx, ...) throw_coded(cx, INTRINSIC_TYPE_ERROR_PROTOTYPE, __VA_ARGS__)
/* ERR_INVALID_ARG_TYPE. `expected` is a type such as "string", or a class's name. */
COLD Value throw_invalid_type(Context *cx, const char *name, const char *expected, Value actual);
COLD Value throw_invalid_this(Context *cx, const char *class_name);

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
