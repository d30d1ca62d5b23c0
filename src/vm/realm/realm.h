/* realm.h: a global object and its intrinsics. */
#pragma once

#include "vm/exec/frame.h"
#include "vm/object/object.h"
#include "vm/realm/intrinsics.h"

typedef struct RealmRecord RealmRecord;

/* Things that a realm makes once and keeps. Each starts as 0. */
typedef enum {
    MEMO_OBJECT_SHAPE,
    MEMO_NULL_SHAPE,
    MEMO_ARRAY_SHAPE,
    MEMO_ITER_RESULT_SHAPE,
    MEMO_SLOPPY_ARGUMENTS_SHAPE,
    MEMO_MAPPED_ARGUMENTS_SHAPE,
    MEMO_STRICT_ARGUMENTS_SHAPE,
    MEMO_THROWER,
    MEMO_FUNCTION_SHAPE, /* four: plain, generator, async and async generator */
    MEMO_STACK_ACCESSOR = MEMO_FUNCTION_SHAPE + 4,
    MEMO_PROMISE_SHAPE,

    MEMO_REGEXP_SHAPE,
    MEMO_REGEXP_RESULT_SHAPE,
    MEMO_REGEXP_STATICS,

    MEMO_SLOTS, /* for slots.h */
    MEMO_COUNT,
} MemoId;

struct Realm {
    Cell cell;
    Object *global;
    Object *lexicals; /* the global lets, consts and classes; NULL until there is one */
    JobQueue *jobs;   /* NULL if it shares the worker's */
    Cell *debuggers;  /* belongs to the debugger; NULL unless this is a debuggee */
    Cell *memos[MEMO_COUNT];
    Object **intrinsics;  /* the items of a Tuple, by IntrinsicId */
    RealmRecord *record;  /* NULL until it has a wrapper or a cleanup hook, and once it is closed */
    uint32_t compartment; /* its own at first. A Debugger can debug only realms of other compartments. */
    bool is_closed;
    uint8_t is_observed; /* the debugger wants to hear of its frames */
    bool forbids_eval;   /* eval and the Function constructors throw an EvalError */
    bool is_invisible;   /* to debuggers */
};

/* Once per process. */
void intrinsics_init(void);

/* The constant part of a built-in object, which all realms share: entry i of the table stands for specs[i]. */
typedef struct StaticLayout {
    PropertyTable *table;
    const struct PropertySpec **specs; /* NULL for a function's length and name */
} StaticLayout;

/* Before any worker runs: the layout of a global, with the language's properties and room for `count` of a host's. */
StaticLayout *global_layout_new(uint32_t count);
void static_layout_add(StaticLayout *layout, const struct PropertySpec *specs, uint32_t count);
/* Gives a global a property of such a layout, which it lacks. It is made when it is first touched. */
MUST_USE bool global_add_lazy(Context *cx, Object *global, const StaticLayout *layout, const struct PropertySpec *spec);

/* The same for any other object of a host's. */
const StaticLayout *static_layout_new(const struct PropertySpec *specs, uint32_t count);
/* An object of the current realm whose properties are made when they are first touched. Does not fail. */
Object *object_new_lazy(Context *cx, const StaticLayout *layout, Object *prototype);

typedef struct RealmOptions {
    const StaticLayout *global_layout;  /* NULL for the language alone */
    const ExoticMethods *exotic_global; /* if not NULL, the global is a HostExotic with these methods */
} RealmOptions;

/* Does not fail. */
Realm *realm_new(Context *cx, RealmOptions options);

static inline Tuple *realm_intrinsics(const Realm *realm) { return CONTAINER_OF(realm->intrinsics, Tuple, items); }
Object *realm_make_intrinsic(Context *cx, Realm *realm, IntrinsicId id);
/* Does not fail. */
static inline Object *realm_intrinsic(Context *cx, Realm *realm, IntrinsicId id) {
    Object *made = realm->intrinsics[id];
    return LIKELY(made) ? made : realm_make_intrinsic(cx, realm, id);
}
static inline Object *intrinsic(Context *cx, IntrinsicId id) { return realm_intrinsic(cx, current_realm(cx), id); }

/* Where the properties of a primitive other than null and undefined come from. */
static inline IntrinsicId primitive_prototype_id(Value v) {
    return value_is_string(v)   ? INTRINSIC_STRING_PROTOTYPE
           : value_is_number(v) ? INTRINSIC_NUMBER_PROTOTYPE
           : value_is_bool(v)   ? INTRINSIC_BOOLEAN_PROTOTYPE
           : value_is_symbol(v) ? INTRINSIC_SYMBOL_PROTOTYPE
                                : INTRINSIC_BIGINT_PROTOTYPE;
}
static inline Object *primitive_prototype(Context *cx, Value v) { return intrinsic(cx, primitive_prototype_id(v)); }

bool intrinsic_still_has(Context *cx, IntrinsicId id, PropertyKey key);
/* Whether the current realm's intrinsic still has the method, accessor or intrinsic that it started with under `key`:
 * the guard for a fast path that skips the lookup. */
static inline bool intrinsic_is_original(Context *cx, IntrinsicId id, PropertyKey key) {
    const Object *made = current_realm(cx)->intrinsics[id];
    return !made || object_has_flag(made, OBJECT_UNTOUCHED) || intrinsic_still_has(cx, id, key);
}
/* Fills a lazy slot. */
void intrinsic_materialize(Context *cx, Object *o, uint32_t slot);
/* The built-in constructor that a lazy slot stands for, or NULL if it stands for something else. Allocates nothing. */
const struct NativeSpec *intrinsic_peek_constructor(const Object *o, uint32_t slot);

Shape *realm_make_shape(Context *cx, MemoId memo, IntrinsicId prototype, CellKind kind);
/* The current realm's empty shape for `kind` and `prototype`, kept in `memo`. */
static inline Shape *realm_shape(Context *cx, MemoId memo, IntrinsicId prototype, CellKind kind) {
    Shape *shape = (Shape *)current_realm(cx)->memos[memo];
    return LIKELY(shape) ? shape : realm_make_shape(cx, memo, prototype, kind);
}

/* GetPrototypeFromConstructor. An undefined `new_target` gives the current realm's `fallback`. */
Object *prototype_from_constructor(Context *cx, Value new_target, IntrinsicId fallback);
/* SpeciesConstructor. */
Object *species_constructor(Context *cx, Object *o, IntrinsicId fallback);
