/* shape.h: maps property keys to slots, and names an object's prototype and realm.
 *
 * Invariants:
 *  - A shared shape never changes once an object uses it, so an inline cache can guard with one pointer comparison. A
 *    child has its parent's slots, in order, plus one, and may extend the parent's table in place.
 *  - A unique shape has one owner (a prototype, a built-in, or an object used as a dictionary) and is edited in place.
 *    Once a cache has seen it, the next edit replaces it with a fresh cell.
 *  - Only a unique shape has deleted entries, and only its object has VALUE_LAZY in a slot. */
#pragma once

#include "vm/heap/fields.h"
#include "vm/value/atom.h"

typedef enum {
    ATTR_NONE = 0,
    ATTR_WRITABLE = 1 << 0,
    ATTR_ENUMERABLE = 1 << 1,
    ATTR_CONFIGURABLE = 1 << 2,
    ATTR_ACCESSOR = 1 << 3, /* the slot holds an Accessor */
    ATTR_ALL = ATTR_WRITABLE | ATTR_ENUMERABLE | ATTR_CONFIGURABLE,
    ATTR_HIDDEN = ATTR_WRITABLE | ATTR_CONFIGURABLE, /* as a built-in method has */
} Attributes;

typedef struct PropertyEntry {
    PropertyKey key; /* KEY_NONE if deleted */
    Attributes attributes;
    uint32_t next; /* 1 + the next entry in the same bucket, or 0 */
} PropertyEntry;

typedef enum {
    TABLE_OWNED = 1 << 0, /* by one unique shape */
    TABLE_HAS_ENUMERABLE = 1 << 1,
} TableFlag;

/* Entry i describes slot i. Cell.count entries are in use. The buckets follow the entries. */
typedef struct PropertyTable {
    _Alignas(CELL_ALIGNMENT) Cell cell;
    uint32_t capacity;
    uint32_t bucket_count; /* a power of two, or 0 in a small table, which is searched in order */
    PropertyEntry entries[];
} PropertyTable;

typedef enum {
    SHAPE_UNIQUE = 1 << 0,
    SHAPE_CACHED = 1 << 1,  /* a cache has seen this unique shape */
    SHAPE_WATCHED = 1 << 2, /* a cache has looked through this prototype or global in the current epoch */
    SHAPE_NOT_EXTENSIBLE = 1 << 3,
    SHAPE_HAS_INDEX_KEYS = 1 << 4,
    SHAPE_LAZY_FUNCTION = 1 << 5, /* length, name and prototype have not been added yet */
    SHAPE_PROTOTYPE = 1 << 6,
    SHAPE_NOT_PLAIN =
        1 << 7, /* may have an accessor, or a property that is not enumerable or has a symbol as its key */
} ShapeFlag;

struct Shape {
    Cell cell; /* count is the number of slots; small is the CellKind of an exotic object, or else 0 */
    PropertyTable *table;
    Object *prototype;
    Realm *realm;
    Tuple *key_cache;  /* a shared shape's enumerable string keys, once they have been listed */
    Cell *transitions; /* weak: one child, or a TransitionTable. A prototype's lead to the first shapes of its heirs. */
    union {
        Shape *parent;                     /* shared */
        const struct StaticLayout *layout; /* unique: says what its lazy slots stand for */
    };
    uint32_t deleted_count;
    uint32_t edge; /* with its last key, tells it from its parent's other children */
};

enum { SLOT_NOT_FOUND = -1 };

static inline uint32_t shape_slot_count(const Shape *shape) { return shape->cell.count; }
static inline bool shape_has(const Shape *shape, ShapeFlag flags) { return shape->cell.flags & flags; }
static inline const PropertyEntry *shape_entry(const Shape *shape, uint32_t slot) {
    return &shape->table->entries[slot];
}
static inline uint32_t key_hash(PropertyKey key) { return (uint32_t)((key.bits * 0x9E3779B97F4A7C15u) >> 32); }
static inline uint32_t *property_table_buckets(const PropertyTable *table) {
    return (uint32_t *)(table->entries + table->capacity);
}

static inline int32_t shape_find(const Shape *shape, PropertyKey key) {
    uint32_t count = shape_slot_count(shape);
    if (count == 0) return SLOT_NOT_FOUND;
    const PropertyTable *table = shape->table;
    if (table->bucket_count == 0) {
        for (uint32_t i = 0; i < count; i++) {
            if (key_is(table->entries[i].key, key)) return (int32_t)i;
        }
        return SLOT_NOT_FOUND;
    }
    uint32_t link = property_table_buckets(table)[key_hash(key) & (table->bucket_count - 1)];
    for (; link != 0; link = table->entries[link - 1].next) {
        if (key_is(table->entries[link - 1].key, key)) return link <= count ? (int32_t)link - 1 : SLOT_NOT_FOUND;
    }
    return SLOT_NOT_FOUND;
}

size_t property_table_size(uint32_t capacity);
void property_table_init(PropertyTable *table, uint32_t capacity);
void property_table_append(PropertyTable *table, PropertyKey key, Attributes attributes);

/* The empty shape for objects of `kind` in `realm` with this prototype, which may be NULL. */
Shape *shape_for_prototype(Context *cx, Realm *realm, Object *prototype, CellKind kind);
/* The shared shape that adds one property to the shared `shape`, which has fewer than SHAPE_SHARED_LIMIT. */
Shape *shape_with(Context *cx, Shape *shape, PropertyKey key, Attributes attributes);
/* The same, or NULL if no object has needed it yet. */
Shape *shape_find_transition(const Shape *shape, PropertyKey key, Attributes attributes);
/* The shared shape that is `shape` made non-extensible, with `removed` taken from each public property's attributes. */
Shape *shape_restricted(Context *cx, Shape *shape, Attributes removed);
/* The shape that the shared `shape` added its last property to, or NULL if it came about some other way. */
Shape *shape_without_last(const Shape *shape);
/* A unique shape over a static table. */
Shape *shape_new_static(Context *cx, Realm *realm, Object *prototype, PropertyTable *table);
enum { SHAPE_SHARED_LIMIT = 128 };

/* If the shape is watched, starts the next epoch. Native code keeps the addresses of a watched object's slots. */
void shape_end_watch(Context *cx, Shape *shape);
/* Gives `object` a unique shape that the caller may edit, and invalidates the caches that depend on its layout. */
Shape *shape_begin_edit(Context *cx, Object *object);
/* On a shape from shape_begin_edit(), before changing its entries: makes the table its own, with room for `extra` more.
 */
MUST_USE bool shape_own_table(Context *cx, Shape *shape, uint32_t extra);
/* The same, with exactly this capacity, which covers the entries that it has. */
MUST_USE bool shape_resize_table(Context *cx, Shape *shape, uint32_t capacity);
void shape_append(Context *cx, Shape *shape, PropertyKey key, Attributes attributes);
void shape_set_attributes(Shape *shape, uint32_t slot, Attributes attributes);
void shape_remove(Shape *shape, uint32_t slot);
void shape_mark_prototype(Context *cx, Object *object);
/* After their keys have moved. `scratch` is as large as the table's cell. They fail as context_share_carrier() does. */
MUST_USE bool property_table_rehash(Context *cx, PropertyTable *table);
MUST_USE bool transition_table_rehash(Context *cx, Cell *table, void *scratch);
void transition_table_trace(Marker *marker, Cell *table);
/* These two leave out what layouts.h lists. The second also takes a TransitionTable. */
void shape_trace(Marker *marker, Shape *shape);
void shape_visit_fields(Cell *cell, FieldVisitor *visitor);
void shape_clear_weak(Heap *heap, Cell *cell);
