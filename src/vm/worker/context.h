/* context.h: the state of one worker's VM, and the allocation, barrier and poll that everything above it uses.
 *
 * Rules for C code:
 *  - Locals are roots, and cells never move. Memory from malloc is no root unless it holds a Root.
 *  - Any allocation may collect. Those up to GC_SMALL_LIMIT cannot fail.
 *  - Every store of a reference into a cell is followed by a barrier, unless nothing has been allocated since the cell
 * was.
 *  - A pointer into a Vector keeps the Vector but not the values in it: go through the owner after any allocation. */
#pragma once

#include "base/list.h"
#include "gc/heap.h"
#include "vm/heap/kinds.h"

typedef struct Frame Frame;
typedef struct JobQueue JobQueue;
typedef struct Runtime Runtime;
typedef struct HostHooks HostHooks;
typedef struct DebugHooks DebugHooks;
typedef struct InspectorHooks InspectorHooks;
typedef struct LinkTable LinkTable;
typedef struct NativeHooks NativeHooks;
typedef struct PropertyCache PropertyCache;
typedef struct Script Script;
typedef struct Task Task;
typedef struct Template Template;
typedef struct TimeoutScope TimeoutScope;
typedef struct Wrapper Wrapper;

typedef enum {
    UNWIND_NONE,
    UNWIND_THROW, /* Context.exception is being thrown */
    UNWIND_STOP,  /* no script may see this: the worker is ending, a timeout has expired, or a debugger said so */
} Unwind;

/* Why a worker has to end. */
typedef enum { STOP_NONE, STOP_EXIT, STOP_TERMINATED, STOP_OUT_OF_MEMORY, STOP_OUT_OF_CPU } StopReason;

/* Why an internal method last returned MAYBE_NO, for the message if that becomes a TypeError. */
typedef enum {
    REFUSED_READ_ONLY,
    REFUSED_NO_SETTER,
    REFUSED_NOT_EXTENSIBLE,
    REFUSED_REDEFINITION,
    REFUSED_DELETION,
    REFUSED_PRIMITIVE,
    REFUSED_CYCLE,
    REFUSED_FIXED_PROTOTYPE,
    REFUSED_BY_TRAP,
} Refusal;

typedef struct AtomTable {
    String **entries;
    uint32_t count, capacity;
    struct Tuple *spilled; /* a list, of an atom and the rest: those that were made when `entries` could not grow */
    const struct AtomTable *inherited; /* in a fork: the template's, which are static */
} AtomTable;

/* Keeps a value from outside the heap. A weak one becomes undefined when its value is collected. */
typedef struct Root {
    Link link;
    Value value;
} Root;

struct Context {
    Safepoint safepoint;
    Frame *frame;             /* the newest, or NULL between jobs */
    uint32_t prototype_epoch; /* caches that looked through a prototype hold while this stays the same */
    uint32_t shared_cache_mask;
    PropertyCache *shared_cache; /* by shape and key, for instructions that see many shapes */
    /* VALUE_INT_TAG and VALUE_TAG_MASK, which native code reads more cheaply than it can spell them. */
    uint64_t int_tag, tag_mask;
    uintptr_t native_stack_limit; /* below this, calls are interpreted, which takes no machine stack */
    bool has_indexed_prototypes;  /* some prototype has an indexed property, or is exotic */
    /* A caller that cannot fail was refused memory, or another worker needs it: the next poll ends this one. */
    atomic_bool is_out_of_memory;
    bool has_machine_cap;    /* its cap was not chosen, but stands for what the machine can give */
    bool is_mapping_stack;   /* HostHooks.map_place is running */
    bool is_preparing_stack; /* Error.prepareStackTrace is running */
    StopReason stop_reason;  /* once it is set, every poll fails */
    Unwind unwind;
    Refusal refusal;
    uint32_t cache_misses;
    Value exception;
    const struct Job *reaction;  /* the `then` whose handler is running, which is on the machine stack too; or NULL */
    const String *refusing_trap; /* for REFUSED_BY_TRAP: a static atom */
    Script *throw_script;        /* where the latest exception first met a script; may be NULL */
    uint32_t throw_pc;
    Heap heap;
    const uint16_t *strict_pc; /* the instruction after the last ENTER_STRICT */
    char *vm_stack, *vm_stack_end;
    Task *task;
    TimeoutScope *timeout; /* the innermost, or NULL */
    Runtime *runtime;
    const HostHooks *host;
    const NativeHooks *native;       /* NULL if it only interprets */
    LinkTable *active_links;         /* those that have been used since the last flush */
    const uint16_t *observed_branch; /* the last instruction that was profiled, if it may jump; never read through */
    const DebugHooks *debug;         /* NULL until a Debugger is made */
    struct DebugState *debug_state;  /* likewise */
    _Atomic(InspectorHooks *) inspector; /* NULL until a session is attached, by any thread */
    struct Probe *probes;                /* NULL unless it is being profiled */
    uint32_t compartment_count, source_count;
    AtomTable atoms;
    Object *symbol_registry;
    JobQueue *jobs; /* for realms that have no queue of their own */
    /* What the running work carries on to the jobs that it makes, or NULL. Only the host looks inside. */
    struct Tuple *flow;
    Array *kept;           /* WeakRef targets that must outlive this job */
    Link roots;            /* of Root */
    Link weak_roots;       /* of Root */
    Link dead_realms;      /* of RealmRecord: found dead, and still to be ended */
    uint64_t module_clock; /* orders the modules whose evaluation is asynchronous */
    Link realms;           /* of RealmRecord */
    uint64_t random_state[2];
    uint64_t slice_credit;           /* in bytes: how much string_slice() may still copy rather than share */
    size_t buffer_bytes;             /* the length of all its ArrayBuffers, but for shared ones that can grow */
    struct Ancestry *joining;        /* the arrays that are being joined; NULL if there is none */
    struct Tuple *intl;              /* Intl's caches; NULL until they are needed */
    struct LocalDefaults *defaults;  /* its own locale and time zone, as plain data from malloc; or NULL */
    struct WeakTable *sparse_tables; /* a chain of those that the last major collection left nearly empty; untraced */
    Template *origin;                /* what it is a fork of, retained until its heap has gone; or NULL */
    Root due_registries;       /* FinalizationRegistries with dead targets; 0, and off `roots`, while there is none */
    uint16_t library_loads;    /* files of lib/ that are being loaded */
    uint32_t timed_wait_count; /* calls of Atomics.waitAsync() with a timeout whose promises are still pending */
    uint32_t native_kib;       /* of machine code and feedback that it has had made, for all to share */
    bool may_have_native_frames;
    bool cannot_block; /* set by a host: Atomics.wait() throws a TypeError */
};

static inline Context *heap_context(const Heap *heap) { return CONTAINER_OF(heap, Context, heap); }

/* A zeroed cell of a small, fixed size. */
#define CELL_NEW(cx, Type, kind) ((Type *)gc_alloc(&(cx)->heap, kind, sizeof(Type)))

Cell *cell_new_large(Context *cx, CellKind kind, size_t size);
/* A zeroed cell of any size. */
static inline Cell *cell_new(Context *cx, CellKind kind, size_t size) {
    return LIKELY(size <= GC_SMALL_LIMIT) ? gc_alloc(&cx->heap, kind, size) : cell_new_large(cx, kind, size);
}

/* After storing any references into a cell that is quick to trace. */
static inline void barrier(Context *cx, Cell *owner) { gc_barrier(&cx->heap, owner); }

/* After storing `value` into a cell, or a Vector of its, that holds `owner_size` references. */
static inline void barrier_for(Context *cx, Cell *owner, uint32_t owner_size, Value value) {
    if (LIKELY(!gc_is_armed(owner)) || !value_is_cell(value)) return;
    if (owner_size > 256)
        gc_barrier_shade(&cx->heap, owner, value_as_cell(value));
    else
        barrier(cx, owner);
}

/* Assigns to a reference field of any small cell, with the barrier. */
#define STORE(cx, owner, field, ...) ((owner)->field = (__VA_ARGS__), barrier(cx, (Cell *)(owner)))

/* For every loop whose length a script controls. Fails if the caller must stop. Runs no script, but may
 * collect. */
MUST_USE static inline bool context_poll(Context *cx) { return safepoint_poll(&cx->safepoint); }

COLD Value throw_stack_overflow(Context *cx);
/* For every recursive function. Fails with a RangeError. */
MUST_USE static ALWAYS_INLINE bool context_check_stack(Context *cx) {
    if (LIKELY(safepoint_has_stack(&cx->safepoint))) return true;
    throw_stack_overflow(cx);
    return false; /* if this depended on that cold call, gcc would take all that follows for cold too */
}

/* The C heap or the OS has refused memory: ends the worker. Returns VALUE_EXCEPTION. */
COLD Value throw_out_of_memory(Context *cx);

static inline void root_add(Context *cx, Root *root, Value value) {
    root->value = value;
    list_push_back(&cx->roots, &root->link);
}
static inline void root_add_weak(Context *cx, Root *root, Value value) {
    root->value = value;
    list_push_back(&cx->weak_roots, &root->link);
}
static inline void root_remove(Root *root) { list_remove(&root->link); }

/* Values that belong to one owner, which traces them and takes the barrier. Cell.count is the capacity. */
typedef struct Vector {
    Cell cell;
    Value items[];
} Vector;

Vector *vector_new(Context *cx, uint32_t capacity);
static inline Vector *vector_of(const Value *items) { return CONTAINER_OF(items, Vector, items); }

/* For filling a new Vector. Polls if there are very many values. */
MUST_USE bool values_copy(Context *cx, Value *to, const Value *from, size_t count);

/* A fixed number (Cell.count) of values, 0 at first, that traces itself. */
typedef struct Tuple {
    Cell cell;
    Value items[];
} Tuple;

Tuple *tuple_new(Context *cx, uint32_t count);
static inline void tuple_set(Context *cx, Tuple *tuple, uint32_t index, Value value) {
    ASSERT(index < tuple->cell.count);
    tuple->items[index] = value;
    barrier_for(cx, &tuple->cell, tuple->cell.count, value);
}

/* Scratch memory that needs no freeing, so TRY is safe across it: zeroed, 8-byte aligned, never traced, and kept by any
 * local that points into it. */
void *bytes_new(Context *cx, size_t size);

/* What becomes of a Resource when its worker is made a template. */
typedef enum {
    RESOURCE_PRIVATE,   /* the worker is refused */
    RESOURCE_IMMUTABLE, /* forks use the same data, from any thread */
    RESOURCE_REMADE,    /* in a fork, references to it are 0 */
    RESOURCE_OF_CALL,   /* the same, if the host agrees */
    /* What an immutable one turns into. */
    RESOURCE_SHARED,   /* with templates, through `share` */
    RESOURCE_BORROWED, /* from Context.origin */
} ResourceSharing;

/* Holds a reference to something off-heap that needs no realm, such as code. `release` runs once, after the cell dies.
 */
typedef struct Resource {
    Cell cell; /* small is its ResourceSharing */
    void *data;
    union {
        void (*release)(void *data);
        struct ResourceShare *share;
    };
    size_t external_size;
} Resource;

Resource *resource_new(Context *cx, void *data, void (*release)(void *data), size_t external_size,
                       ResourceSharing sharing);
/* The destructor. */
void resource_finalize(Resource *resource);
/* One more reference to the data of an immutable or shared one, which any thread may release. NULL if memory runs out.
 */
struct ResourceShare *resource_retain(Resource *resource);
void resource_share_release(struct ResourceShare *share);
