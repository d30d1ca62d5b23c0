/* slots.h: what the layers above the VM keep in each realm: single values, and objects that tables describe. Nothing
 * lists them, and a realm has room only for those that the process has used. */
#pragma once

#include "vm/object/native.h"
#include "vm/realm/realm.h"

/* Names one value in every realm. Define it as a zeroed static. */
typedef struct RealmSlot {
    atomic_uint number; /* 0 until some realm sets it */
} RealmSlot;

enum { SLOTS_PER_PAGE = 8 };

/* Of the current realm. Undefined at first. Any cell may be kept, not only a value of the language. */
static inline Value slot_get(const Context *cx, RealmSlot *slot) {
    uint32_t number = atomic_load_explicit(&slot->number, memory_order_relaxed);
    const Tuple *pages = (Tuple *)current_realm(cx)->memos[MEMO_SLOTS];
    if (!pages || number / SLOTS_PER_PAGE >= pages->cell.count) return VALUE_UNDEFINED;
    const Tuple *page = (Tuple *)value_as_cell(pages->items[number / SLOTS_PER_PAGE]);
    return page && page->items[number % SLOTS_PER_PAGE].bits ? page->items[number % SLOTS_PER_PAGE] : VALUE_UNDEFINED;
}
/* None of these fails. */
void slot_set(Context *cx, RealmSlot *slot, Value value);
/* The object without a prototype in a slot, or the function there, which is made if need be. */
Object *slot_table(Context *cx, RealmSlot *slot);
Value slot_function(Context *cx, RealmSlot *slot, const NativeSpec *spec);

typedef struct ObjectState {
    RealmSlot object, constructor;
    const StaticLayout *layout;
} ObjectState;

/* An object of which each realm makes one when it is first wanted: a namespace, or the prototype of a class. Write it
 * as {OBJECT_SPEC(properties), ...}. */
typedef struct ObjectSpec {
    const PropertySpec *properties;
    uint32_t property_count;
    ObjectState *state;
    const struct ObjectSpec *parent;
    IntrinsicId intrinsic_parent;  /* if there is no `parent` */
    const NativeSpec *constructor; /* if it is a class's prototype */
    const PropertySpec *statics;   /* the constructor's properties */
    uint32_t static_count;
    void (*finish)(Context *cx, Object *object); /* optional; runs no script */
} ObjectSpec;

#define OBJECT_SPEC(table) PROPERTIES(table), .state = (&(ObjectState){.layout = NULL})
#define STATICS(table) .statics = (table), .static_count = COUNT_OF(table)

/* Before any worker runs, for an object that most workers touch. Its table is then shared, as an intrinsic's is, and
 * its properties are made when they are first read. That costs each start of the process a little. */
void object_spec_share(const ObjectSpec *spec);
/* Of the current realm. Neither fails. */
Object *spec_object(Context *cx, const ObjectSpec *spec);
Object *spec_constructor(Context *cx, const ObjectSpec *spec);
/* As prototype_from_constructor(). */
Object *spec_prototype_for(Context *cx, Value new_target, const ObjectSpec *fallback);

/* Defines a function for COMPUTED_PROPERTY. */
#define COMPUTE(function, ...) \
    static Value function(UNUSED Context *cx, UNUSED const PropertySpec *spec) { return __VA_ARGS__; }

/* An object of a class that is written in C, whose state is all values, so that it needs no destructor. */
typedef struct Instance {
    Object object;
    const ObjectSpec *type;
    uint32_t count;
    Value fields[];
} Instance;

/* Its fields are undefined. A NULL `prototype` means the current realm's for that type. Does not fail. */
Instance *instance_new(Context *cx, const ObjectSpec *type, Object *prototype, uint32_t field_count);
/* NULL unless `v` is one of that type. */
static inline Instance *value_as_instance(Value v, const ObjectSpec *type) {
    return value_is_kind(v, KIND_INSTANCE) && ((Instance *)value_as_object(v))->type == type
               ? (Instance *)value_as_object(v)
               : NULL;
}
static inline void instance_set(Context *cx, Instance *instance, uint32_t field, Value value) {
    ASSERT(field < instance->count);
    STORE(cx, instance, fields[field], value);
}
