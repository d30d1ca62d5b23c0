/* shape.c: property tables, and the tree of shared shapes. */
#include "vm/object/shape.h"

#include "vm/heap/layouts.h"
#include "vm/hooks/native_hooks.h"
#include "vm/object/function.h"
#include "vm/object/object.h"
#include "vm/realm/realm.h"
#include "vm/worker/interrupt.h"

enum { SMALL_TABLE_LIMIT = 8, POLL_INTERVAL = 4096 };

/* An edge is the Attributes of an added property, or one of these, plus a CellKind or the removed Attributes. */
enum { EDGE_ROOT = 0x100, EDGE_RESTRICTED = 0x200 };

/* Open addressing. Cell.count entries are in use. */
typedef struct TransitionTable {
    Cell cell;
    uint32_t capacity;
    Shape *children[];
} TransitionTable;
CHECK_INTERNAL_LAYOUT(TransitionTable);

static uint32_t bucket_count_for(uint32_t capacity) {
    return capacity <= SMALL_TABLE_LIMIT ? 0 : 1u << (32 - __builtin_clz(capacity - 1));
}

size_t property_table_size(uint32_t capacity) {
    return sizeof(PropertyTable) + (size_t)capacity * sizeof(PropertyEntry) +
           (size_t)bucket_count_for(capacity) * sizeof(uint32_t);
}

void property_table_init(PropertyTable *table, uint32_t capacity) {
    table->capacity = capacity;
    table->bucket_count = bucket_count_for(capacity);
}

void property_table_append(PropertyTable *table, PropertyKey key, Attributes attributes) {
    ASSERT(table->cell.count < table->capacity);
    PropertyEntry *entry = &table->entries[table->cell.count++];
    *entry = (PropertyEntry){key, attributes, 0};
    if (attributes & ATTR_ENUMERABLE) table->cell.flags |= TABLE_HAS_ENUMERABLE;
    if (table->bucket_count == 0 || key_is_none(key)) return;
    uint32_t *bucket = &property_table_buckets(table)[key_hash(key) & (table->bucket_count - 1)];
    entry->next = *bucket;
    *bucket = table->cell.count;
}

static PropertyTable *copy_table(Context *cx, const Shape *shape, uint32_t capacity) {
    PropertyTable *table;
    TRY_OR(NULL, table, (PropertyTable *)cell_new(cx, KIND_PROPERTY_TABLE, property_table_size(capacity)));
    property_table_init(table, capacity);
    for (uint32_t i = 0; i < shape_slot_count(shape); i++) {
        if (UNLIKELY(i % POLL_INTERVAL == POLL_INTERVAL - 1)) CHECK_OR(NULL, context_poll(cx));
        property_table_append(table, shape_entry(shape, i)->key, shape_entry(shape, i)->attributes);
    }
    barrier(cx, &table->cell); /* until now the old table has kept the keys */
    return table;
}

/* ---- Transitions ---- */

static inline uint64_t edge_key(const Shape *child) {
    if (child->edge >= EDGE_ROOT) return (uintptr_t)child->realm;
    return shape_entry(child, shape_slot_count(child) - 1)->key.bits;
}

static inline uint32_t edge_hash(uint64_t key, uint32_t edge) { return key_hash((PropertyKey){key}) + edge; }

static inline Shape *find_child(const Shape *shape, uint64_t key, uint32_t edge) {
    if (!shape->transitions) return NULL;
    if (shape->transitions->kind == KIND_SHAPE) {
        Shape *only = (Shape *)shape->transitions;
        return only->edge == edge && edge_key(only) == key ? only : NULL;
    }
    const TransitionTable *table = (const TransitionTable *)shape->transitions;
    for (uint32_t i = edge_hash(key, edge);; i++) {
        Shape *child = table->children[i & (table->capacity - 1)];
        if (!child || (child->edge == edge && edge_key(child) == key)) return child;
    }
}

static void insert_child(TransitionTable *table, Shape *child) {
    uint32_t i = edge_hash(edge_key(child), child->edge);
    while (table->children[i & (table->capacity - 1)]) i++;
    table->children[i & (table->capacity - 1)] = child;
    table->cell.count++;
}

/* If the table cannot grow, the child goes unrecorded, which only costs sharing; the worker ends at its next poll. */
static void add_child(Context *cx, Shape *shape, Shape *child) {
    if (!shape->transitions) {
        STORE(cx, shape, transitions, &child->cell);
        return;
    }
    TransitionTable *table = shape->transitions->kind == KIND_SHAPE ? NULL : (TransitionTable *)shape->transitions;
    if (!table || table->cell.count * 2 >= table->capacity) {
        uint32_t capacity = table ? table->capacity * 2 : 8;
        size_t size = sizeof(TransitionTable) + capacity * sizeof(Shape *);
        TransitionTable *grown =
            (TransitionTable *)(size <= GC_SMALL_LIMIT ? gc_alloc(&cx->heap, KIND_TRANSITION_TABLE, size)
                                                       : gc_try_alloc(&cx->heap, KIND_TRANSITION_TABLE, size));
        if (!grown) return;
        grown->capacity = capacity;
        for (uint32_t i = 0; table && i < table->capacity; i++) {
            if (table->children[i]) insert_child(grown, table->children[i]);
        }
        if (!table && shape->transitions) insert_child(grown, (Shape *)shape->transitions);
        table = grown;
        STORE(cx, shape, transitions, &table->cell);
    }
    insert_child(table, child);
    barrier_for(cx, &table->cell, table->capacity, value_from_internal(&child->cell));
}

static Shape *clone_shape(Context *cx, const Shape *shape) {
    Shape *copy = CELL_NEW(cx, Shape, KIND_SHAPE);
    copy->cell.flags = shape->cell.flags;
    copy->cell.small = shape->cell.small;
    copy->cell.count = shape->cell.count;
    copy->table = shape->table;
    copy->prototype = shape->prototype;
    copy->realm = shape->realm;
    return copy;
}

static ShapeFlag flags_for_property(PropertyKey key, Attributes attributes) {
    bool is_plain = (attributes & (ATTR_ENUMERABLE | ATTR_ACCESSOR)) == ATTR_ENUMERABLE && !key_is_symbol(key);
    return (is_plain ? 0 : SHAPE_NOT_PLAIN) | (key_is_index(key) ? SHAPE_HAS_INDEX_KEYS : 0);
}

Shape *shape_find_transition(const Shape *shape, PropertyKey key, Attributes attributes) {
    return find_child(shape, key.bits, attributes);
}

Shape *shape_with(Context *cx, Shape *shape, PropertyKey key, Attributes attributes) {
    ASSERT(!shape_has(shape, SHAPE_UNIQUE | SHAPE_LAZY_FUNCTION));
    Shape *child = find_child(shape, key.bits, attributes);
    if (child) return child;
    uint32_t count = shape_slot_count(shape);
    PropertyTable *table = shape->table;
    if (!table || table->cell.count != count || table->capacity == count) {
        /* 48 entries is the most that a small allocation holds, and object_add() promises not to fail below 30. */
        uint32_t capacity = count < 4 ? 4 : count < 8 ? 8 : count < 32 ? MIN(count * 2, 46) : count + count / 2;
        TRY_OR(NULL, table, copy_table(cx, shape, capacity));
    }
    property_table_append(table, key, attributes);
    barrier(cx, &table->cell);
    child = clone_shape(cx, shape);
    child->cell.count = count + 1;
    child->cell.flags |= flags_for_property(key, attributes);
    child->table = table;
    child->parent = shape;
    child->edge = attributes;
    add_child(cx, shape, child);
    return child;
}

Shape *shape_restricted(Context *cx, Shape *shape, Attributes removed) {
    Shape *child = find_child(shape, (uintptr_t)shape->realm, EDGE_RESTRICTED | removed);
    if (child) return child;
    PropertyTable *table;
    TRY_OR(NULL, table, copy_table(cx, shape, shape_slot_count(shape)));
    for (uint32_t i = 0; i < table->cell.count; i++) {
        if (!key_is_private(table->entries[i].key)) table->entries[i].attributes &= ~removed;
    }
    child = clone_shape(cx, shape);
    child->cell.flags |= SHAPE_NOT_EXTENSIBLE;
    child->table = table;
    child->parent = shape;
    child->edge = EDGE_RESTRICTED | removed;
    add_child(cx, shape, child);
    return child;
}

Shape *shape_without_last(const Shape *shape) { return shape->edge < EDGE_ROOT ? shape->parent : NULL; }

Shape *shape_for_prototype(Context *cx, Realm *realm, Object *prototype, CellKind kind) {
    bool is_function = kind == KIND_FUNCTION || kind == KIND_NATIVE_FUNCTION;
    uint32_t edge = EDGE_ROOT | (is_function ? KIND_FUNCTION : kind_is_exotic(kind) ? kind : 0);
    Shape *parent;
    if (prototype) {
        if (UNLIKELY(!shape_has(prototype->shape, SHAPE_PROTOTYPE))) shape_mark_prototype(cx, prototype);
        parent = prototype->shape;
    } else {
        if (!realm->memos[MEMO_NULL_SHAPE])
            STORE(cx, realm, memos[MEMO_NULL_SHAPE], &shape_new_static(cx, realm, NULL, NULL)->cell);
        parent = (Shape *)realm->memos[MEMO_NULL_SHAPE];
    }
    Shape *root = find_child(parent, (uintptr_t)realm, edge);
    if (LIKELY(root)) return root;
    root = CELL_NEW(cx, Shape, KIND_SHAPE);
    root->cell.flags = is_function ? SHAPE_LAZY_FUNCTION : 0;
    root->cell.small = kind_is_exotic(kind) ? kind : 0;
    root->prototype = prototype;
    root->realm = realm;
    root->edge = edge;
    add_child(cx, parent, root);
    return root;
}

/* ---- Unique shapes ---- */

Shape *shape_new_static(Context *cx, Realm *realm, Object *prototype, PropertyTable *table) {
    if (prototype && !shape_has(prototype->shape, SHAPE_PROTOTYPE)) shape_mark_prototype(cx, prototype);
    Shape *shape = CELL_NEW(cx, Shape, KIND_SHAPE);
    shape->cell.flags = SHAPE_UNIQUE | SHAPE_NOT_PLAIN;
    shape->cell.count = table ? table->cell.count : 0;
    shape->table = table;
    shape->prototype = prototype;
    shape->realm = realm;
    return shape;
}

static void make_fresh_unique(Context *cx, Object *object) {
    if (shape_has(object->shape, SHAPE_LAZY_FUNCTION)) function_reify(cx, object);
    Shape *old = object->shape, *shape = clone_shape(cx, old);
    if (shape_has(old, SHAPE_UNIQUE)) {
        shape->transitions = old->transitions;
        shape->layout = old->layout;
        shape->deleted_count = old->deleted_count;
    }
    shape->cell.flags = (shape->cell.flags | SHAPE_UNIQUE) & ~SHAPE_CACHED;
    STORE(cx, object, shape, shape);
}

void shape_end_watch(Context *cx, Shape *shape) {
    if (!shape_has(shape, SHAPE_WATCHED)) return;
    shape->cell.flags &= ~SHAPE_WATCHED;
    native_flush(cx);
    /* A major collection flushes every cache, so no epoch is ever mistaken for an earlier one. */
    if (++cx->prototype_epoch == 0) gc_collect(&cx->heap, GC_MAJOR);
}

Shape *shape_begin_edit(Context *cx, Object *object) {
    object->cell.flags &= ~OBJECT_UNTOUCHED;
    if ((object->shape->cell.flags & (SHAPE_UNIQUE | SHAPE_CACHED)) != SHAPE_UNIQUE) make_fresh_unique(cx, object);
    shape_end_watch(cx, object->shape);
    return object->shape;
}

static bool may_have_indexed_properties(const Object *o) {
    if (object_element_count(o) != 0 || shape_has(o->shape, SHAPE_HAS_INDEX_KEYS)) return true;
    if (object_kind(o) == KIND_STRING_OBJECT)
        return string_length(value_as_string(((const PrimitiveObject *)o)->value)) != 0;
    return kind_is_exotic(object_kind(o)) && object_kind(o) != KIND_ARRAY;
}

bool prototypes_have_indexed_properties(const Object *o) {
    while ((o = o->shape->prototype)) {
        if (may_have_indexed_properties(o)) return true;
    }
    return false;
}

void shape_mark_prototype(Context *cx, Object *object) {
    if (!shape_has(object->shape, SHAPE_UNIQUE)) make_fresh_unique(cx, object);
    object->shape->cell.flags |= SHAPE_PROTOTYPE;
    if (may_have_indexed_properties(object)) cx->has_indexed_prototypes = true;
}

bool shape_own_table(Context *cx, Shape *shape, uint32_t extra) {
    ASSERT(shape_has(shape, SHAPE_UNIQUE));
    uint32_t needed = shape_slot_count(shape) + extra;
    PropertyTable *table = shape->table;
    if (table && (table->cell.flags & TABLE_OWNED) && needed <= table->capacity) return true;
    uint32_t capacity = extra == 0     ? needed
                        : needed <= 4  ? 4
                        : needed <= 8  ? 8
                        : needed <= 32 ? MIN(needed * 2, 46)
                                       : needed + needed / 2;
    return shape_resize_table(cx, shape, capacity);
}

bool shape_resize_table(Context *cx, Shape *shape, uint32_t capacity) {
    PropertyTable *table;
    TRY_OR(false, table, copy_table(cx, shape, capacity));
    table->cell.flags |= TABLE_OWNED;
    STORE(cx, shape, table, table);
    return true;
}

void shape_append(Context *cx, Shape *shape, PropertyKey key, Attributes attributes) {
    property_table_append(shape->table, key, attributes);
    barrier_for(cx, &shape->table->cell, shape->table->cell.count, (Value){key.bits});
    shape->cell.count++;
    shape->cell.flags |= flags_for_property(key, attributes);
}

void shape_set_attributes(Shape *shape, uint32_t slot, Attributes attributes) {
    PropertyEntry *entry = &shape->table->entries[slot];
    entry->attributes = attributes;
    shape->cell.flags |= flags_for_property(entry->key, attributes);
    if (attributes & ATTR_ENUMERABLE) shape->table->cell.flags |= TABLE_HAS_ENUMERABLE;
}

void shape_remove(Shape *shape, uint32_t slot) {
    PropertyTable *table = shape->table;
    PropertyEntry *entry = &table->entries[slot];
    if (table->bucket_count != 0) {
        uint32_t *link = &property_table_buckets(table)[key_hash(entry->key) & (table->bucket_count - 1)];
        while (*link != slot + 1) link = &table->entries[*link - 1].next;
        *link = entry->next;
    }
    *entry = (PropertyEntry){0};
    shape->deleted_count++;
}

/* ---- Rehashing ---- */

bool property_table_rehash(Context *cx, PropertyTable *table) {
    uint32_t count = table->cell.count;
    memset(property_table_buckets(table), 0, table->bucket_count * sizeof(uint32_t));
    table->cell.count = 0;
    for (uint32_t i = 0; i < count && context_share_carrier(cx); i++)
        property_table_append(table, table->entries[i].key, table->entries[i].attributes);
    return table->cell.count == count;
}

bool transition_table_rehash(Context *cx, Cell *cell, void *scratch) {
    TransitionTable *table = (TransitionTable *)cell;
    Shape **children = memcpy(scratch, table->children, table->capacity * sizeof(Shape *));
    memset(table->children, 0, table->capacity * sizeof(Shape *));
    table->cell.count = 0;
    for (uint32_t i = 0; i < table->capacity; i++) {
        if (!children[i]) continue;
        CHECK_OR(false, context_share_carrier(cx));
        insert_child(table, children[i]);
    }
    return true;
}

/* ---- Collection. Transitions are weak in a major collection only, which keeps minor ones short. ---- */

void shape_trace(Marker *marker, Shape *shape) {
    if (!shape_has(shape, SHAPE_UNIQUE)) gc_mark(marker, (Cell *)shape->parent);
    if (shape->transitions && shape->transitions->kind == KIND_SHAPE && marker_is_major(marker))
        gc_defer_weak(marker, &shape->cell);
    else
        gc_mark(marker, shape->transitions);
}

void transition_table_trace(Marker *marker, Cell *cell) {
    TransitionTable *table = (TransitionTable *)cell;
    if (marker_is_major(marker))
        gc_defer_weak(marker, cell);
    else
        gc_mark_words(marker, (const uint64_t *)table->children, table->capacity);
}

void shape_visit_fields(Cell *cell, FieldVisitor *visitor) {
    if (cell->kind == KIND_TRANSITION_TABLE) {
        TransitionTable *table = (TransitionTable *)cell;
        fields_report(visitor, FIELD_WEAK, table->children, table->capacity, 1);
        return;
    }
    Shape *shape = (Shape *)cell;
    if (!shape_has(shape, SHAPE_UNIQUE)) fields_report(visitor, FIELD_STRONG, &shape->parent, 1, 1);
    bool has_table = shape->transitions && shape->transitions->kind == KIND_TRANSITION_TABLE;
    fields_report(visitor, has_table ? FIELD_STRONG : FIELD_WEAK, &shape->transitions, 1, 1);
}

void shape_clear_weak(Heap *heap, Cell *cell) {
    if (cell->kind == KIND_SHAPE) {
        Shape *shape = (Shape *)cell;
        if (shape->transitions && !gc_is_alive(heap, shape->transitions)) shape->transitions = NULL;
        return;
    }
    TransitionTable *table = (TransitionTable *)cell;
    uint32_t start = 0;
    while (table->children[start]) start++;
    for (uint32_t step = 1; step < table->capacity; step++) {
        Shape **place = &table->children[(start + step) & (table->capacity - 1)], *child = *place;
        if (!child) continue;
        *place = NULL;
        table->cell.count--;
        if (gc_is_alive(heap, &child->cell)) insert_child(table, child);
    }
}
