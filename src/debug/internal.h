/* internal.h: what the files of the Debugger API share.
 *
 * Everything here is a heap cell, and lifetime.c says what keeps what. The objects that scripts see (mirrors) belong to
 * one Debugger. The records behind them (Activation, ScopeView, Traps) are shared by all of a worker's Debuggers.
 * In each struct the references come first; vm/heap/layouts.h lists those of the objects.
 */
#pragma once

#include "debug/debug.h"
#include "vm/exec/coroutine.h"
#include "vm/exec/error.h"
#include "vm/heap/weak.h"
#include "vm/hooks/debug_hooks.h"
#include "vm/hooks/native_hooks.h"
#include "vm/object/array.h"
#include "vm/object/function.h"
#include "vm/object/native.h"
#include "vm/realm/realm.h"
#include "vm/value/convert.h"

typedef struct Activation Activation;
typedef struct Debugger Debugger;
typedef struct DebugMemory DebugMemory;
typedef struct ScopeView ScopeView;

/* A Tuple with named fields: those before `first_plain` are traced. */
#define RECORD_NEW(cx, Type, first_plain) ((Type *)record_new(cx, sizeof(Type), offsetof(Type, first_plain)))
static inline Cell *record_new(Context *cx, size_t size, size_t traced_size) {
    Cell *record = cell_new(cx, KIND_TUPLE, size);
    if (record) record->count = (uint32_t)((traced_size - sizeof(Cell)) / sizeof(Value));
    return record;
}

/* ---- lifetime.c ---- */

/* Cells in order of arrival, which the list keeps only as lifetime.c says. One that has gone is NULL. Items never move,
 * so a loop that holds the list may run scripts. NULL is an empty list. */
typedef struct WeakList {
    Cell cell; /* count is the number of items */
    uint32_t capacity;
    Cell *items[];
} WeakList;
typedef enum { KEEP_NONE, KEEP_ALL, KEEP_HOOKED_DEBUGGERS, KEEP_FRAMES } Keeping;

/* Returns the list to use from now on. */
WeakList *weak_list_add(Context *cx, WeakList *list, Keeping keeping, Cell *item);
bool weak_list_has(const WeakList *list, const Cell *item);
void weak_list_remove(WeakList *list, const Cell *item);
/* Visits the items that were there when the loop began, and still are. The body may `continue` or `return`, but not
 * `break`. */
#define WEAK_LIST_FOR_EACH(Type, item, list)                                                                     \
    for (WeakListCursor item##_at = weak_list_begin(list); item##_at.index < item##_at.count; item##_at.index++) \
        for (Type *item = (Type *)item##_at.items[item##_at.index]; item;                                        \
             item = NULL) /* NOLINT(bugprone-macro-parentheses) */
typedef struct WeakListCursor {
    Cell *const *items;
    uint32_t index, count;
} WeakListCursor;
static inline WeakListCursor weak_list_begin(const WeakList *list) {
    return list ? (WeakListCursor){list->items, 0, list->cell.count} : (WeakListCursor){0};
}
static inline WeakList *realm_debuggers(const Realm *realm) { return (WeakList *)realm->debuggers; }

void debug_trace(Marker *marker, Cell *list);
void debug_visit_fields(Cell *list, FieldVisitor *visitor);
void debug_clear_weak(Heap *heap, Cell *list);

/* While a Debugger's hook runs, its debuggees may not. Lives on the machine stack. */
typedef struct Lock {
    struct Lock *outer;
    Debugger *debugger;
    bool is_open; /* for a call of eval(), call() or the like */
} Lock;

/* One for each worker that has had a Debugger. */
typedef struct DebugState {
    Cell cell;
    Activation *stack;        /* those on the stack, newest first */
    WeakList *debuggers;      /* all of them */
    WeakList *realm_watchers; /* the Debuggers with onNewGlobalObject */
    WeakList *trackers;       /* the Debuggers that track allocations */
    WeakTable *views;         /* ScopeViews, by Env, function or realm */
    WeakTable *rethrown;      /* a set: the stack overflows that a debuggee has caught and thrown again */
    Tuple *throw_stack;       /* where the latest exception was thrown, if a Debugger may ask */
    Tuple *allocation_stack;  /* and the same for `allocated` */
    Cell *allocated;          /* an object that is still to be logged. A root, so it is stored without a barrier. */
    Lock *lock;
    Debugger *evaluator;  /* whose eval() or call() is under way; the machine stack keeps it */
    const Frame *refused; /* a frame that is being popped without having run, because of a lock */
    uint64_t promise_count;
    bool is_logging;
} DebugState;

/* ---- debugger.c ---- */

typedef enum {
    HOOK_DEBUGGER_STATEMENT,
    HOOK_ENTER_FRAME,
    HOOK_EXCEPTION_UNWIND,
    HOOK_NATIVE_CALL,
    HOOK_NEW_SCRIPT,
    HOOK_NEW_PROMISE,
    HOOK_PROMISE_SETTLED,
    HOOK_NEW_GLOBAL, /* the one that no debuggee sets off */
    HOOK_COUNT,
} HookId;

typedef enum {
    CLASS_DEBUGGER,
    CLASS_FRAME,
    CLASS_SCRIPT,
    CLASS_SOURCE,
    CLASS_OBJECT,
    CLASS_ENVIRONMENT,
    CLASS_MEMORY,
    CLASS_WOULD_RUN,
    CLASS_COUNT
} ClassId;

/* Code that a Debugger may let run unseen. Mayfly runs asm.js as it does all JavaScript, and has no WebAssembly. */
typedef enum { UNOBSERVED_ASM_JS, UNOBSERVED_WASM, UNOBSERVED_COUNT } Unobserved;

struct Debugger {
    Object object;
    Object *hooks[HOOK_COUNT]; /* NULL if unset */
    Object *uncaught_hook;
    Tuple *prototypes; /* by ClassId */
    WeakList *debuggees;
    WeakTable *mirrors;   /* by referent */
    WeakTable *scripts;   /* a set: those in which it has had breakpoints */
    WeakTable *suspended; /* a set: its frames that have been suspended */
    WeakTable *promises;  /* what it has seen happen to each */
    WeakTable *sites;     /* the stack at which each object was allocated */
    WeakTable *coverage;  /* by script: how often each instruction has run; NULL unless it collects that */
    DebugMemory *memory;

    bool allows_unobserved[UNOBSERVED_COUNT];
};

/* How each of a Debugger's objects begins. */
typedef struct Mirror {
    Object object;
    Debugger *debugger;
} Mirror;

typedef struct ClassSpec {
    const PropertySpec *properties;
    uint32_t property_count;
} ClassSpec;
extern const ClassSpec debugger_class, frame_class, script_class, script_offsets_class, source_class, object_class,
    object_reflection_class, promise_class, environment_class, memory_class, search_class;
/* Declares `self`, which is `this`, or returns a TypeError. */
#define THIS(Type, kind)                                 \
    Type *self; /* NOLINT(bugprone-macro-parentheses) */ \
    TRY(self, (Type *)args_this_kind(cx, args, kind))

static inline Realm *debugger_realm(const Debugger *debugger) { return object_realm(&debugger->object); }
static inline Object *debugger_prototype(const Debugger *debugger, ClassId id) {
    return value_as_object(debugger->prototypes->items[id]);
}
static inline bool debugger_observes(const Debugger *debugger, const Realm *realm) {
    return weak_list_has(realm_debuggers(realm), &debugger->object.cell);
}
static inline bool debugger_sees(const Debugger *debugger, const Script *script) {
    return !script->source->is_hidden && debugger_observes(debugger, script->realm);
}
MUST_USE bool debugger_add(Context *cx, Debugger *debugger, Realm *realm);
/* The realm of an object, or of what one of this Debugger's Debugger.Objects stands for. */
Realm *debugger_realm_argument(Context *cx, Debugger *debugger, Value v);
/* A TypeError if the call has none. */
MUST_USE bool require_argument(Context *cx, Args args);
/* A setter's argument: a function, or NULL for `none`. */
MUST_USE bool hook_argument(Context *cx, Args args, Value none, Object **hook);

/* ---- classes.c ---- */

Mirror *mirror_new(Context *cx, Debugger *debugger, CellKind kind, Object *prototype, size_t size);
/* The same, for a mirror that is the only one of `referent`. If it is new, the field after `debugger` is the referent.
 */
Mirror *mirror_of(Context *cx, Debugger *debugger, Cell *referent, CellKind kind, ClassId id, size_t size);
/* An object of the current realm, from names and values. Fails if a value is VALUE_EXCEPTION; leaves out holes. */
typedef struct Field {
    const char *name;
    Value value;
} Field;
Value object_from_fields(Context *cx, const Field *fields, size_t count);
#define OBJECT_OF(cx, ...) \
    object_from_fields(cx, (const Field[]){__VA_ARGS__}, COUNT_OF(((const Field[]){__VA_ARGS__})))
/* A property of an options object; undefined if `options` is no object. */
Value option_get(Context *cx, Value options, const char *name);
/* Fails if `value` is VALUE_EXCEPTION. */
MUST_USE static inline bool list_append(Context *cx, Array *list, Value value) {
    return !FAILED(value) && array_push(cx, list, value) && context_poll(cx);
}
static inline Value text_value(Context *cx, const char *text) { return value_from_string(string_from_ascii(cx, text)); }
#define throw_plain_error(cx, ...) throw_error(cx, INTRINSIC_ERROR_PROTOTYPE, __VA_ARGS__)

/* ---- completion.c: running the debugger's code from the debuggee's, and the other way round ---- */

typedef enum {
    COMPLETION_NONE, /* as a resumption: carry on */
    COMPLETION_RETURN,
    COMPLETION_THROW,
    COMPLETION_TERMINATE,
    COMPLETION_STOP, /* the host is stopping scripts: Context.unwind stays set */
} CompletionKind;
typedef struct Completion {
    CompletionKind kind;
    Value value;
} Completion;

/* Takes over any unwinding that `result` stands for. */
Completion completion_from_result(Context *cx, Value result);
/* The reverse. COMPLETION_NONE gives a hole, and leaves any unwinding as it is. */
Value completion_to_result(Context *cx, Completion completion);
/* A completion value, as a script sees it. */
Value completion_to_value(Context *cx, Debugger *debugger, Completion completion, uint32_t compartment);

/* One call of a hook. Between hook_begin() and hook_end(), the Debugger's realm is current, its debuggees are locked,
 * and the pending exception and jobs are set aside. */
typedef struct HookCall {
    Lock lock;
    Frame *frame; /* what a resumption value applies to; NULL if the hook may give none */
    JobQueue *jobs;
    Debugger *evaluator;
    Unwind unwind;
    Value exception;
    Script *throw_script;
    uint32_t throw_pc;
    Tuple *throw_stack;
} HookCall;
void hook_begin(Context *cx, HookCall *call, Debugger *debugger, Frame *frame);
/* `result` is what the hook returned, or VALUE_EXCEPTION. */
Completion hook_end(Context *cx, HookCall *call, Value result);

/* One run of debuggee code at a Debugger's request, in `realm`. */
typedef struct Invocation {
    Debugger *debugger, *outer_evaluator;
    Lock *opened;
} Invocation;
Invocation invocation_begin(Context *cx, Debugger *debugger, Realm *realm);
/* Returns the completion value for `result`. */
Value invocation_end(Context *cx, Invocation invocation, Value result, uint32_t compartment);
/* The innermost lock that keeps `realm` from running, or NULL. */
Lock *lock_on(const Context *cx, const Realm *realm);
/* Makes the VM report the frames and native calls of the Debugger's debuggees, until it is seen that none cares. */
void debugger_watch_calls(Context *cx, const Debugger *debugger);

/* ---- events.c ---- */

extern const DebugHooks debug_hooks;

/* ---- activation.c ---- */

typedef struct DebugFrame {
    Mirror mirror;
    Activation *activation; /* NULL once it is known to be dead */
    Object *on_step, *on_pop;
    Object *arguments;
} DebugFrame;

/* One call of a script, from the first time that a Debugger looks at it to its end. It is on DebugState.stack while it
 * runs, and is its coroutine's `debug_frames` once it has been suspended. */
struct Activation {
    Cell cell;
    Activation *older;
    Script *script;
    Coroutine *coroutine;
    WeakList *frames;     /* of DebugFrame */
    Tuple *views;         /* by scope: the ScopeViews that read its registers */
    Frame *frame;         /* NULL while it is off the stack */
    int64_t shown_offset; /* stands in for the pc while it is being entered or resumed; otherwise negative */
    uint32_t stepped_pc;  /* of its latest step */
};

/* An offset, as scripts see it, is 1 + a pc. 0 is the moment of entry, and 2 + a call's pc that of its return. */
enum { ENTRY_OFFSET = 0 };
static inline uint32_t offset_from_pc(uint32_t pc) { return pc + 1; }
static inline uint32_t offset_after_call(uint32_t pc) { return pc + 2; }
static inline bool opcode_is_call(Opcode opcode) { return opcode >= OP_CALL && opcode <= OP_CONSTRUCT_SPREAD; }
/* The offset of an instruction's second stop, which lies inside the instruction: see Position. */
static inline uint32_t offset_of_second_stop(const Code *code, uint32_t pc) {
    return opcode_is_call(code->bytecode[pc]) ? offset_after_call(pc) + 1 : offset_from_pc(pc) + 1;
}
/* The instruction that has the trap for a breakpoint. */
uint32_t breakpoint_offset_to_pc(const Code *code, uint32_t offset);
/* The offset at which a breakpoint for a valid one stands. */
uint32_t offset_for_breakpoint(const Code *code, uint32_t offset);

/* NULL if it has none. `newer`, if not NULL, is one further up the stack, from which to search. */
Activation *activation_find(const Context *cx, const Frame *frame, Activation *newer);
Activation *activation_of(Context *cx, Frame *frame, Activation *newer);
/* The newest frame's coroutine has been resumed. */
Activation *activation_resume(Context *cx, Frame *frame);
/* The newest frame is being popped, for good or to be suspended. */
MUST_USE bool activation_leave(Context *cx, Activation *activation, bool is_suspending);
static inline bool activation_is_live(const Activation *activation) {
    return activation && (activation->frame || (activation->coroutine && activation->coroutine->debug_frames));
}
bool activation_is_stepping(const Activation *activation);
/* These need a live one. */
static inline Value *activation_registers(const Activation *a) {
    return a->frame ? a->frame->registers : a->coroutine->registers->items;
}
static inline uint32_t activation_pc(const Activation *a) { return a->frame ? frame_pc(a->frame) : a->coroutine->pc; }
static inline Env *activation_env(const Activation *a) { return a->frame ? a->frame->env : a->coroutine->env; }
/* The same for a suspended coroutine. */
Activation *activation_of_coroutine(Context *cx, Coroutine *coroutine);

/* The Debugger's one Debugger.Frame for it. */
Value frame_mirror(Context *cx, Debugger *debugger, Activation *activation);
/* The same for the newest frame from `frame` down that the Debugger sees, or null. */
Value frame_mirror_from(Context *cx, Debugger *debugger, Frame *frame, Activation *newer);
/* Kills the Debugger's frames in `realm`. */
void frames_detach(Context *cx, Debugger *debugger, const Realm *realm);

/* ---- traps.c ---- */

typedef struct Breakpoint {
    Cell cell;
    struct Breakpoint *next;
    Debugger *debugger; /* NULL once it is cleared */
    Object *handler;
    uint32_t offset, pc;
} Breakpoint;

/* Script.debug: the script's breakpoints, and its private bytecode. */
typedef struct Traps {
    Cell cell;
    Breakpoint *first, *last;
    uint32_t free_start, free_end; /* every instruction outside these pcs has a trap */
    bool is_stale;                 /* it may have traps that nothing needs */
    bool is_counting;              /* every instruction needs one, for coverage */
    uint16_t bytecode[];
} Traps;
static inline Traps *script_traps(const Script *script) { return (Traps *)script->debug; }

/* Adds the traps that a running activation needs, for stepping and to see scopes end. */
MUST_USE bool traps_cover(Context *cx, const Activation *activation);
/* Says that some may no longer be needed. The next one to be hit removes them. */
static inline void traps_release(const Script *script) {
    if (script->debug) script_traps(script)->is_stale = true;
}
void traps_rebuild(Context *cx, Script *script);
MUST_USE bool breakpoint_add(Context *cx, Debugger *debugger, Script *script, uint32_t offset, Object *handler);
/* These clear the Debugger's own. A NULL `handler` or `realm` stands for any. */
#define ANY_OFFSET UINT32_MAX
void breakpoints_clear(Context *cx, const Debugger *debugger, Script *script, const Object *handler, uint32_t offset);
void breakpoints_clear_in(Context *cx, const Debugger *debugger, const Realm *realm, const Object *handler);
/* A TypeError unless it is an object. */
Object *breakpoint_handler_argument(Context *cx, Value v);
/* Puts a trap on every instruction, until `is_counting` is cleared. */
MUST_USE bool traps_count(Context *cx, Script *script);

/* ---- coverage.c ---- */

/* A frame of the script is being entered or resumed. */
MUST_USE bool coverage_enter(Context *cx, Script *script);
/* At each trap of a script that `is_counting`. */
void coverage_count(const Script *script, uint32_t pc);
NativeCall debugger_get_collects_coverage, debugger_set_collects_coverage, script_get_coverage;

/* ---- scope_view.c and variables.c ---- */

/* A VIEW_FUNCTION_LEXICAL is known only to environment.c. */
typedef enum { VIEW_SCOPE, VIEW_WITH, VIEW_OBJECT, VIEW_GLOBAL_LEXICAL, VIEW_FUNCTION_LEXICAL } ViewKind;
/* What a call has even if its code has no variable for it. */
typedef enum { IMPLICIT_ARGUMENTS, IMPLICIT_THIS, IMPLICIT_NEW_TARGET, IMPLICIT_CALLEE, IMPLICIT_COUNT } Implicit;

/* One environment, as the language defines them. The VM has an Env for it only if a variable is captured. */
struct ScopeView {
    Cell cell;
    ScopeView *parent;
    Realm *realm;
    Source *source; /* keeps `function` */
    Script *script; /* NULL if it is known only from the code of a function inside it */
    Env *env;
    Activation *activation;  /* while its registers are there */
    Tuple *saved;            /* by binding, then by Implicit: values since it left them; 0 where unknown */
    Object *object;          /* holds its bindings; or in a VIEW_SCOPE, the vars that a Debugger has added */
    ScopeView *lexical_part; /* NULL, or its VIEW_FUNCTION_LEXICAL */
    const FunctionCode *function;
    const Scope *scope;
    ViewKind kind;
    bool is_call; /* the scope of a function's parameters */
};

/* A variable's value if the code kept it nowhere. A hole means that it is uninitialised. */
#define VALUE_OPTIMIZED_OUT VALUE_LAZY

/* The innermost view of a live activation; or that of its parameters, or else the first outside it. */
ScopeView *view_of_activation(Context *cx, Activation *activation);
ScopeView *view_of_call(Context *cx, Activation *activation);
ScopeView *view_of_function(Context *cx, Function *function);
ScopeView *view_of_realm(Context *cx, Realm *realm);
/* Connects it to the frame that it belongs to, if that is running, and to any Env that the frame has made since. */
MUST_USE bool view_refresh(Context *cx, ScopeView *view);
/* Saves the variables of the scopes that do not contain `pc`; of all, for UINT32_MAX. Allocates nothing. */
void views_close_outside(Context *cx, Activation *activation, uint32_t pc);
/* Narrows a range of pcs to that in which no view of the activation's registers ends. */
void views_narrow(const Activation *activation, uint32_t *start, uint32_t *end);
/* An environment in which code sees what `view` does. `*env` is NULL for the global one. */
MUST_USE bool view_to_env(Context *cx, ScopeView *view, Env **env);

/* `name` is an atom. */
Maybe view_has(Context *cx, ScopeView *view, String *name);
/* These two need a name that it has. */
Value view_get(Context *cx, ScopeView *view, String *name);
MUST_USE bool view_set(Context *cx, ScopeView *view, String *name, Value value);
/* Its names, among other keys. */
Array *view_keys(Context *cx, ScopeView *view);
void view_save_variables(Context *cx, ScopeView *view);
/* A HostExotic whose properties are the variables of a VIEW_SCOPE. */
Object *view_binding_object(Context *cx, ScopeView *view);
Value activation_this(Context *cx, Activation *activation);
/* The present value of an argument that was passed. */
Value activation_argument(Context *cx, Activation *activation, uint32_t index);

/* ---- The other mirrors ---- */

typedef struct DebugObject {
    Mirror mirror;
    Object *referent;
    struct DebugObject *next; /* the same referent, seen from another compartment */
    uint32_t compartment;     /* from which it is seen */
} DebugObject;

typedef struct DebugScript {
    Mirror mirror;
    Script *script;
} DebugScript;

typedef struct DebugSource {
    Mirror mirror;
    Source *source;
    Realm *realm;
} DebugSource;

struct DebugMemory {
    Mirror mirror;
    Array *log;     /* LOG_SIZE values for each allocation; NULL if empty */
    WeakTable *ids; /* by cell, for censuses; NULL until one needs them */

    int64_t id_count;
    double probability;
    uint64_t random_state;
    uint32_t max_log_length;
    bool is_tracking, has_overflowed;
};

/* A debuggee value: `v` as code in that compartment sees it. Passes on VALUE_EXCEPTION, and gives markers for
 * uninitialised and optimised-out variables. */
Value debuggee_value(Context *cx, Debugger *debugger, Value v, uint32_t compartment);
/* What a debuggee value stands for. */
Value debuggee_value_unwrap(Context *cx, const Debugger *debugger, Value v);
/* A value that `self` leads to. */
static inline Value object_mirror_value(Context *cx, const DebugObject *self, Value v) {
    return debuggee_value(cx, self->mirror.debugger, v, self->compartment);
}
static inline Value global_mirror(Context *cx, Debugger *debugger, const Realm *realm) {
    return debuggee_value(cx, debugger, value_from_object(realm->global), realm->compartment);
}
/* The realm whose global it stands for, or a TypeError. */
Realm *object_mirror_realm(Context *cx, const DebugObject *self);
const char *object_class_name(const Object *o);
/* After a failure: replaces an Error of another compartment with a copy in the current realm. Returns VALUE_EXCEPTION.
 */
Value throw_copy(Context *cx);

Value script_mirror(Context *cx, Debugger *debugger, Script *script);
Value source_mirror(Context *cx, Debugger *debugger, Source *source, Realm *realm);
/* The innermost environment that code in `view` sees; null for a NULL `view`. */
Value environment_mirror(Context *cx, Debugger *debugger, ScopeView *view);
/* The same for a live frame, which its prologue has not yet put in the environment of its top-level lets. */
Value environment_mirror_of_frame(Context *cx, Debugger *debugger, Activation *activation);
Value memory_mirror(Context *cx, Debugger *debugger);
/* Logs the latest allocation, if that is still to be done. */
MUST_USE bool allocations_flush(Context *cx);
NativeCall object_create_source, object_allocation_site, memory_take_census;

static inline bool script_is_function(const Script *script) { return script->kind < FUNCTION_SCRIPT; }
/* Undefined if it has none. */
Value script_display_name(Context *cx, const Script *script);
Value script_parameter_names(Context *cx, Script *script);
/* The first and last lines of a function of `source`. */
int32_t function_start_line(const Source *source, const FunctionCode *function);
int32_t function_end_line(const Source *source, const FunctionCode *function);
bool function_covers(const Source *source, const FunctionCode *function, SourceLocation place);
/* An offset argument, which must be valid. Prepares the script. */
MUST_USE bool offset_argument(Context *cx, Script *script, Value v, uint32_t *offset);
/* Null or a string. */
Value source_display_url(Context *cx, const Source *source);

/* evaluate.c: eval() or executeInGlobal(), or with a variant of 1, their WithBindings forms. `activation` is NULL for
 * the global scope. */
Value debug_evaluate(Context *cx, Debugger *debugger, Realm *realm, Activation *activation, Args args);

/* saved_stack.c: the stack as it is now, holding no script alive; and that as a chain of objects, or null. */
Tuple *saved_stack_new(Context *cx);
Value saved_stack_mirror(Context *cx, Debugger *debugger, Tuple *stack);
/* A string that is equal for equal stacks. */
Value saved_stack_text(Context *cx, const Tuple *stack);

/* promise.c: where the Debugger saw it made, or NULL. */
Tuple *promise_allocation_stack(const Debugger *debugger, const Promise *promise);
/* Records the time and the stack at which it was made or has settled. */
MUST_USE bool promise_note(Context *cx, Debugger *debugger, Promise *promise);

/* search.c: a Tuple of the heap's cells for which `wants` holds. */
typedef bool CellFilter(const Debugger *debugger, const Cell *cell);
Tuple *heap_select(Context *cx, const Debugger *debugger, CellFilter *wants);
/* Objects of its debuggees that a script could hold. */
CellFilter is_debuggee_object;
