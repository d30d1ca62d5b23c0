/* script.h: a realm's view of shared code, and the environments that it runs in. */
#pragma once

#include "bytecode/compile.h"
#include "vm/exec/frame.h"
#include "vm/object/shape.h"

typedef struct Module Module;

typedef enum { INTRODUCED_BY_HOST, INTRODUCED_BY_EVAL, INTRODUCED_BY_FUNCTION, INTRODUCED_BY_DEBUGGER } Introduction;

/* One evaluation of a Unit. */
typedef struct Source {
    Cell cell;
    Resource *reference; /* to the unit */
    String *name;        /* flat: its path or URL */
    Value host;          /* for the host's hooks; undefined at first */
    Module *module;
    Script *introducer; /* the caller of eval or Function, if it was a script */
    Cell *debug;        /* belongs to the debugger */
    Unit *unit;
    uint32_t id; /* from 1, in the order in which the worker made them */
    uint32_t introducer_pc;
    int32_t line_offset, column_offset; /* the second shifts only the first line */
    Introduction introduction;
    bool is_hidden; /* the host's own library: left out of stack traces and debuggers */
} Source;

/* An inline cache. It holds nothing alive: what it names is kept through minor collections, and a major one flushes it.
 */
struct PropertyCache {
    uintptr_t shape; /* the receiver's, plus a CacheKind */
    union {
        Object *holder; /* NULL if the receiver is */
        Shape *next_shape;
    };
    PropertyKey key; /* KEY_NONE until the first miss */
    uint32_t slot, epoch;
};

/* What a function needs from its first call on: Cell.count values, which are its children's scripts and then its
 * constants in reverse order, each 0 until used; and straight after them, its caches. */
typedef struct ScriptData {
    Cell cell;
    uint32_t cache_count;
    Value values[];
} ScriptData;

/* One function of a Source. */
struct Script {
    Cell cell;
    Cell *debug; /* belongs to the debugger */
    Source *source;
    ScriptData *data; /* NULL until script_prepare(), like `bytecode`, `caches` and `code` */
    Realm *realm;
    LinkTable *links; /* a list. The one for calls, if there is one, comes first. */
    uint16_t register_count, parameter_count;
    uint8_t needs_general_call; /* it has no data yet, or is a class constructor */
    uint8_t instance_slots;     /* the most that objects constructed for it have needed */
    uint8_t kind;               /* FunctionKind */
    bool is_strict;
    int16_t countdown;        /* calls and turns of loops until the native tier is next asked about it */
    uint16_t dispatch_offset; /* OP_COUNT while it is being profiled, and otherwise 0 */
    uint16_t turns;           /* of its loops since it was last called, once it is hot */
    uint8_t batch;            /* what `countdown` started from */
    uint8_t closure_count;    /* up to 2 */
    const uint16_t *bytecode; /* the shared one, or a debugger's copy */
    PropertyCache *caches;
    FunctionCode *function;
    const Code *code;
};

static inline bool script_is_class(const Script *script) {
    return script->kind == FUNCTION_BASE_CONSTRUCTOR || script->kind == FUNCTION_DERIVED_CONSTRUCTOR;
}

typedef enum {
    ENV_OBJECT = 1 << 0,        /* has no scope: its bindings are the properties of the object in slot 0 */
    ENV_PROVIDES_THIS = 1 << 1, /* and that object is the receiver of calls, and has unscopables, as in `with` */
    ENV_HAS_PSEUDO = 1 << 2,    /* and it is asked for pseudo-variables too */
    ENV_HOLDS_VARS = 1 << 3,    /* and a sloppy eval declares its vars there */
} EnvFlag;

struct Env {
    Cell cell; /* count holds the scope's index above the number of slots */
    Env *parent;
    Script *script;
    Value slots[];
};

/* What the slot of a BINDING_IMPORT holds once its module is linked. Cell.count is the exporter's slot. */
typedef struct ImportBinding {
    Cell cell;
    Env *env;
} ImportBinding;

static inline uint32_t env_size(const Env *env) { return env->cell.count & UINT16_MAX; }
static inline const Scope *env_scope(const Env *env) { return &env->script->code->scopes[env->cell.count >> 16]; }
static inline void env_set(Context *cx, Env *env, uint32_t slot, Value value) {
    env->slots[slot] = value;
    barrier_for(cx, &env->cell, env_size(env), value);
}

static inline Env *env_new(Context *cx, Script *script, uint32_t scope_index, Env *parent) {
    const Scope *scope = &script->code->scopes[scope_index];
    uint32_t size = scope->env_size, hole_count = scope->hole_count;
    Env *env;
    TRY_OR(NULL, env, (Env *)cell_new(cx, KIND_ENV, sizeof(Env) + size * sizeof(Value)));
    env->cell.count = scope_index << 16 | size;
    env->parent = parent;
    env->script = script;
    for (uint32_t i = 0; i < size; i++) env->slots[i] = i < hole_count ? VALUE_HOLE : VALUE_UNDEFINED;
    return env;
}
static inline Env *env_copy(Context *cx, const Env *old) {
    Env *env;
    TRY_OR(NULL, env, (Env *)cell_new(cx, KIND_ENV, sizeof(Env) + env_size(old) * sizeof(Value)));
    env->cell.count = old->cell.count;
    env->parent = old->parent;
    env->script = old->script;
    for (uint32_t i = 0; i < env_size(old); i++) env->slots[i] = old->slots[i];
    return env;
}
/* `flags` is what it has besides ENV_OBJECT. */
Env *env_new_for_object(Context *cx, Object *bindings, EnvFlag flags, Env *parent);

/* Where text came from. */
typedef struct SourceOrigin {
    String *name; /* flat */
    int32_t line_offset, column_offset;
    Introduction introduction;
    bool is_hidden;
    bool is_unannounced; /* no debugger's onNewScript hears of it */
} SourceOrigin;

/* Compiles, or finds in the runtime's cache, and returns one reference. A SyntaxError's stack shows the place. */
Unit *unit_from_text(Context *cx, Chars text, const CompileOptions *options, const SourceOrigin *origin);
void throw_compile_error(Context *cx, const CompileError *error);
/* Puts the line at fault before the stack of the pending exception. */
void syntax_error_show_line(Context *cx, Chars text, const SourceOrigin *origin, const CompileError *error);
/* The script of the unit's top level in the current realm. Takes over one reference to `unit`. Fails only if a debugger
 * has stopped the worker. */
Script *script_from_unit(Context *cx, Unit *unit, const SourceOrigin *origin);
/* Both of the above. */
Script *script_compile(Context *cx, String *text, const CompileOptions *options, const SourceOrigin *origin);
/* Runs a script's or an eval's top level in `env`, which is NULL for the global one. Returns its completion value. */
Value script_run(Context *cx, Script *script, Env *env);

MUST_USE bool script_prepare_slow(Context *cx, Script *script);
MUST_USE static inline bool script_prepare(Context *cx, Script *script) {
    return LIKELY(script->data) || script_prepare_slow(cx, script);
}

/* The rest need a prepared script. */

Script *script_make_child(Context *cx, Script *script, uint32_t index);
static inline Script *script_child(Context *cx, Script *script, uint32_t index) {
    Value child = script->data->values[index];
    return LIKELY(child.bits) ? (Script *)value_as_object(child) : script_make_child(cx, script, index);
}

static inline Value *constant_place(PropertyCache *caches, uint32_t index) { return (Value *)caches - 1 - index; }
/* An atom, a BigInt or a template object. */
Value script_constant(Context *cx, Script *script, uint32_t index);
String *script_atom(Context *cx, Script *script, uint32_t index);
PropertyKey script_key(Context *cx, Script *script, uint32_t index);
static inline String *atom_from_name(Context *cx, const Name *name) {
    return atom_from_chars(cx, name->chars, name->hash);
}

static inline uint32_t frame_pc(const Frame *frame) { return (uint32_t)(frame->pc - frame->script->bytecode); }
static inline bool frame_is_strict(const Context *cx, const Frame *frame) {
    return frame->script->is_strict || frame->pc == cx->strict_pc;
}
/* Argument `index`, which was passed. A parameter's register may have been assigned since. */
static inline Value *frame_argument(Frame *frame, uint32_t index) {
    uint32_t parameter_count = frame->script->parameter_count;
    return &frame->registers[index < parameter_count ? REG_FIRST_PARAMETER + index
                                                     : frame->script->register_count + index - parameter_count];
}
/* How many arguments it has beyond its parameters. */
static inline uint32_t frame_extra_count(const Frame *frame) {
    uint32_t parameter_count = frame->script->parameter_count;
    return frame->argument_count > parameter_count ? frame->argument_count - parameter_count : 0;
}
/* The newest frame that runs a script, or NULL. */
Frame *newest_script_frame(const Context *cx);

/* From 1, with the source's offsets applied. */
typedef struct SourceLocation {
    int32_t line, column;
} SourceLocation;

SourceLocation source_location(const Source *source, uint32_t offset);
/* "name:line", the line's text, and carets under `start` to `end`. */
String *source_excerpt(Context *cx, Chars text, const SourceOrigin *origin, uint32_t start, uint32_t end);
/* The source text that the current instruction calls, iterates or destructures, for a message; NULL if there is none.
 */
String *current_subject_text(Context *cx);
