/* code.h: compiled source. It is immutable once published, holds no heap pointer, and is shared by every worker.
 *
 * A Unit is one source text and owns everything below it. Each function in it has a FunctionCode from the start, and a
 * Code from its first call. A `pc` here is an offset into the bytecode in units; an `offset` is one into the source. */
#pragma once

#include "base/arena.h"
#include "base/chars.h"
#include "bytecode/opcodes.h"
#include "syntax/kinds.h"

#include <stdatomic.h>

typedef struct Unit Unit;
typedef struct FunctionCode FunctionCode;

#define NO_CONSTANT UINT32_MAX
#define NO_BINDING UINT32_MAX
enum { NO_SCOPE = UINT16_MAX };

/* Text that is as narrow as it can be, with its chars_hash(). */
typedef struct Name {
    Chars chars;
    uint32_t hash;
} Name;

typedef enum { CONSTANT_STRING, CONSTANT_BIGINT, CONSTANT_REGEXP, CONSTANT_TEMPLATE, CONSTANT_KEYS } ConstantKind;

typedef struct Constant {
    ConstantKind kind;
    uint32_t count; /* of `parts` */
    union {
        const Name *name; /* a string; or a BigInt's digits, with any 0x, 0o or 0b but no separators and no n */
        /* Indices of string constants. A regexp has its pattern and flags. A template has a cooked string (or
         * NO_CONSTANT) and a raw one for each piece. Keys are distinct, and none is an array index. */
        const uint32_t *parts;
    };
} Constant;

typedef struct Binding {
    const Name *name;
    uint32_t ready_pc;               /* a register holds nothing meaningful before this */
    uint32_t ready_start, ready_end; /* a closure made at these offsets never finds it uninitialised */
    uint16_t index;                  /* a slot or a register */
    uint8_t kind;                    /* BindingKind */
    bool in_env;
} Binding;

typedef struct Scope {
    const Binding *bindings;
    const uint32_t *lookup; /* for scope_find() */
    uint32_t binding_count, lookup_size;
    uint32_t start_pc, end_pc; /* while its environment, if any, is the current one or an ancestor */
    uint16_t parent;           /* within this function, or NO_SCOPE */
    uint16_t env_size;
    uint16_t hole_count; /* this many slots, from the first, start as holes, and the rest as undefined */
    uint16_t env_depth;  /* how many environments this function has entered inside this scope, its own included */
    uint8_t kind;        /* ScopeKind */
    bool has_env;
    /* A sloppy direct eval declares its vars here, in an object that the VM keeps in the environment's last slot. */
    bool has_eval_vars;
    /* The top scope of eval code that has functions. Its first slots are not bindings, but hold a copy of each binding
     * that is in a register, in order, from when the code ends. Only a debugger reads them. */
    bool keeps_registers;
} Scope;

/* NULL if the scope has no binding of that name. Quick for a scope of any size. */
const Binding *scope_find(const Scope *scope, const Name *name);

typedef enum { HANDLER_CATCH, HANDLER_FINALLY, HANDLER_CLEANUP } HandlerKind;

/* An exception from start_pc up to end_pc leaves environments down to `env_depth`, is put in `reg` and goes to
 * `target_pc`. The first handler that covers the pc is the innermost. */
typedef struct Handler {
    uint32_t start_pc, end_pc, target_pc;
    uint16_t reg, env_depth;
    HandlerKind kind;
} Handler;

typedef enum { DECLARE_VAR, DECLARE_FUNCTION, DECLARE_BLOCK_FUNCTION, DECLARE_LET, DECLARE_CONST } DeclarationKind;

/* A name that a script or a sloppy eval binds outside itself, listed once, as the first of let, const, function, var
 * and block function (Annex B) that applies. Functions are in the order in which they are to be created. */
typedef struct Declaration {
    uint32_t name; /* a string constant */
    DeclarationKind kind;
} Declaration;

/* Where a function makes the closures of one of its children. */
typedef struct ClosureSite {
    uint32_t offset;
    uint16_t scope; /* or NO_SCOPE */
} ClosureSite;

typedef struct Code {
    const uint16_t *bytecode;
    uint32_t length;
    uint16_t register_count;  /* REG_CALLEE and the parameters included */
    uint16_t parameter_count; /* a rest parameter excluded */
    const Constant *constants;
    /* Each cache's key: a constant, or NO_CONSTANT. Instructions share a cache only if they have the same opcode and
     * key, and read the same global or reach through the same variable (or `this`). */
    const uint32_t *cache_keys;
    const Scope *scopes; /* parents before their children */
    const Handler *handlers;
    const Declaration *declarations;
    const uint16_t *parameter_slots; /* for ARGUMENTS_MAPPED; UINT16_MAX where a later parameter has the same name */
    /* By parameter: its binding, counted from the first scope's first, or NO_BINDING for a pattern. */
    const uint32_t *parameter_bindings;
    uint32_t constant_count, cache_count, scope_count, handler_count, declaration_count;
    uint32_t main_pc;         /* where the prologue ends */
    const ClosureSite *sites; /* one for each child */

    /* Read through the functions at the end of this file */
    const uint8_t *positions;
    const struct PositionCheckpoint *checkpoints;
    const uint32_t *live_pcs;
    const uint16_t *live_counts;
    uint32_t position_size, checkpoint_count, live_count;
} Code;

/* NULL if an exception at `pc` leaves the function. */
static inline const Handler *code_find_handler(const Code *code, uint32_t pc) {
    for (uint32_t i = 0; i < code->handler_count; i++)
        if (pc >= code->handlers[i].start_pc && pc < code->handlers[i].end_pc) return &code->handlers[i];
    return NULL;
}

/* What the native tier keeps about a function, for as long as its unit lives. */
typedef struct Attachment {
    void (*release)(struct Attachment *self);
} Attachment;

struct FunctionCode {
    _Atomic(const Code *) code; /* NULL until function_code_compile(); top-level code has one from the start */
    Unit *unit;
    const Name *name;         /* its `name` property, "get x" included; NULL for "" or if computed */
    const Name *display_name; /* NULL, or a guess for a function without a name, such as `a.f` */
    FunctionCode **children;  /* in source order */
    uint32_t child_count;
    uint32_t start, end;       /* the text that toString() gives: for a constructor, the whole class */
    uint32_t parameters_start; /* the offset of the opening parenthesis, or of an arrow's one parameter */
    uint16_t length;           /* its `length` property */
    uint8_t kind;              /* FunctionKind */
    bool is_strict, is_generator;
    bool is_async; /* also a module with a top-level await */
    bool has_computed_name;
    FunctionCode *parent; /* NULL for the root */
    uint32_t index;       /* among its parent's children */
    atomic_uint heat;     /* roughly, its calls and the turns of its loops, in all workers */
    _Atomic(Attachment *) attachment;

    /* For the compiler */
    FunctionTraits traits;
    const Name **free_names; /* those that it assigns to come first */
    const Piece *pieces;
    uint32_t free_name_count, assigned_name_count, piece_count;
};

/* Whether its closures are constructors. */
static inline bool function_code_constructs(const FunctionCode *function) {
    if (function->kind == FUNCTION_NORMAL) return !function->is_async && !function->is_generator;
    return function->kind == FUNCTION_BASE_CONSTRUCTOR || function->kind == FUNCTION_DERIVED_CONSTRUCTOR;
}

typedef struct ImportAttribute {
    const Name *key, *value;
} ImportAttribute;

typedef struct ModuleRequest {
    const Name *specifier;
    const ImportAttribute *attributes; /* sorted by key */
    uint32_t attribute_count;
    uint32_t offset;
} ModuleRequest;

typedef struct ModuleEntry {
    const Name *import_name; /* in the requested module; NULL for its namespace */
    const Name *export_name;
    uint32_t request;
    uint32_t slot; /* in the module's environment */
    uint32_t offset;
} ModuleEntry;

typedef struct HoistedFunction {
    uint32_t child, slot;
} HoistedFunction;

typedef struct ModuleTables {
    const ModuleRequest *requests;       /* distinct, in source order */
    const ModuleEntry *imports;          /* request, import_name and slot */
    const ModuleEntry *local_exports;    /* export_name and slot */
    const ModuleEntry *indirect_exports; /* export_name, request and import_name; also re-exported imports */
    const ModuleEntry *star_exports;     /* request */
    const HoistedFunction *functions;    /* top-level declarations, which the VM creates when linking */
    uint32_t request_count, import_count, local_export_count, indirect_export_count, star_export_count, function_count;
} ModuleTables;

struct Unit {
    atomic_size_t references;
    atomic_size_t size; /* the bytes that it owns; grows as functions are compiled */
    Chars source;
    FunctionCode *root;
    const ModuleTables *module;              /* NULL unless it is one */
    const Name *source_url, *source_map_url; /* from //# comments, or NULL */
    /* The same as SpiderMonkey's Debugger finds them, which is also anywhere inside a block comment. */
    const Name *debugger_url, *debugger_map_url;
    uint32_t parameters_end; /* in text that the Function constructor has put together; otherwise 0 */
    uint32_t function_count;
    FunctionCode *functions; /* all of them, parents before their children */
    bool has_dynamic_scope;  /* its free names go through FIND_NAME */
    bool is_function_body;   /* the text of its root has no head and no braces */

    Arena arena;
    _Atomic(uint32_t *) lines; /* NULL, or a count and then the offset at which each line starts */
};

Unit *unit_retain(Unit *unit);
/* For a caller that has no reference, but keeps the unit's attachments from being released. Fails if it is dying. */
MUST_USE bool unit_try_retain(Unit *unit);
void unit_release(Unit *unit);

typedef struct LineColumn {
    uint32_t line, column; /* both from 0 */
    uint32_t line_start;   /* an offset */
} LineColumn;

/* Quick after the first call. Any thread. */
LineColumn unit_locate(Unit *unit, uint32_t offset);
/* The same by scanning, for text that has no unit, as after a syntax error. */
LineColumn source_locate(Chars source, uint32_t offset);

/* Holds from its pc up to the next one's, except that the flags are about its own pc. Pc 0 always has one. */
typedef struct Position {
    uint32_t pc;
    uint32_t offset; /* where V8's stack traces would point */
    /* The text that an error names: a callee, or what is iterated or destructured. Empty if there is none. */
    uint32_t subject_start, subject_end;
    uint32_t step_offset; /* where SpiderMonkey's debugger would say that it is */
    bool is_breakpoint;   /* a debugger may stop here: a statement, a call, a loop's parts, a closing brace */
    bool is_step_start;   /* and stepping should */
    bool is_entry; /* control arrives at step_offset here: a breakpoint, a loop's next turn, try, catch or finally */
    /* A statement that is one instruction, as `f(x)` and `return x` are for locals, has a second breakpoint in it: at
     * the call, or at the function's closing brace. Spending an instruction on that would slow all code. */
    bool has_second_stop;
    uint32_t second_offset;
} Position;

typedef struct PositionIterator {
    const uint8_t *next, *end;
    Position position;
} PositionIterator;

/* In order of pc. */
PositionIterator code_positions(const Code *code);
bool position_iterator_next(PositionIterator *iterator);
Position code_position_at(const Code *code, uint32_t pc);

/* While the instruction at `pc` is about to run or is running, the registers from this one up hold nothing that will be
 * read, and no variable in scope. The collector clears them. The instruction's own operands are all below it. */
uint32_t code_live_registers(const Code *code, uint32_t pc);
