/* object_storage.c: making objects, and adding and removing their properties. Nothing here runs script or checks
 * attributes. */
#include "vm/exec/error.h"
#include "vm/object/array.h"
#include "vm/object/function.h"
#include "vm/realm/realm.h"
#include "vm/worker/interrupt.h"

/* An element may be added this far past the last one and still be dense. */
enum { MAX_ELEMENT_GAP = 1024 };

Object *object_new_kind(Context *cx, CellKind kind, Object *prototype, size_t size) {
    Shape *shape = shape_for_prototype(cx, current_realm(cx), prototype, kind);
    return object_alloc(cx, kind, shape, size, size % CELL_ALIGNMENT / sizeof(Value));
}

Object *object_new(Context *cx) {
    Shape *shape = realm_shape(cx, MEMO_OBJECT_SHAPE, INTRINSIC_OBJECT_PROTOTYPE, KIND_OBJECT);
    return object_alloc(cx, KIND_OBJECT, shape, sizeof(Object), 4);
}

Object *object_new_with_prototype(Context *cx, Object *prototype) {
    return object_alloc(cx, KIND_OBJECT, shape_for_prototype(cx, current_realm(cx), prototype, KIND_OBJECT),
                        sizeof(Object), 4);
}

Object *object_wrap_primitive(Context *cx, Value primitive, Object *prototype) {
    CellKind kind = value_is_string(primitive)   ? KIND_STRING_OBJECT
                    : value_is_number(primitive) ? KIND_NUMBER_OBJECT
                    : value_is_bool(primitive)   ? KIND_BOOLEAN_OBJECT
                    : value_is_symbol(primitive) ? KIND_SYMBOL_OBJECT
                                                 : KIND_BIGINT_OBJECT;
    PrimitiveObject *wrapper =
        OBJECT_NEW(cx, PrimitiveObject, kind, prototype ? prototype : primitive_prototype(cx, primitive));
    wrapper->value = primitive;
    return &wrapper->object;
}

Accessor *accessor_new(Context *cx, Object *getter, Object *setter) {
    Accessor *accessor = CELL_NEW(cx, Accessor, KIND_ACCESSOR);
    accessor->getter = getter;
    accessor->setter = setter;
    return accessor;
}

int32_t object_find_slot(Context *cx, Object *o, PropertyKey key) {
    if (UNLIKELY(shape_has(o->shape, SHAPE_LAZY_FUNCTION))) {
        if (!key_is(key, KEY(length)) && !key_is(key, KEY(name)) && !key_is(key, KEY(prototype))) return SLOT_NOT_FOUND;
        function_reify(cx, o);
    }
    int32_t slot = shape_find(o->shape, key);
    if (slot != SLOT_NOT_FOUND && UNLIKELY(value_is(o->slots[slot], VALUE_LAZY)))
        intrinsic_materialize(cx, o, (uint32_t)slot);
    return slot;
}

static uint32_t slot_capacity(const Object *o) {
    return object_has_flag(o, OBJECT_SLOTS_IN_VECTOR) ? vector_of(o->slots)->cell.count : o->cell.small;
}

static bool move_slots(Context *cx, Object *o, uint32_t capacity) {
    Vector *vector;
    TRY_OR(false, vector, vector_new(cx, capacity));
    CHECK_OR(false, values_copy(cx, vector->items, o->slots, MIN(shape_slot_count(o->shape), slot_capacity(o))));
    o->cell.small = (uint8_t)MIN(vector->cell.count, UINT8_MAX);
    o->cell.flags |= OBJECT_SLOTS_IN_VECTOR;
    STORE(cx, o, slots, vector->items);
    shape_end_watch(cx, o->shape);
    return true;
}

bool object_reserve_slots(Context *cx, Object *o, uint32_t capacity) {
    uint32_t present = slot_capacity(o);
    return capacity <= present || move_slots(cx, o, MAX(capacity, present + present / 2 + 3));
}

/* It works in place, so that it needs no memory. The object is then in no state for a collection or a timeout to see,
 * so it cannot poll; but it gives other workers their turns. */
static void close_up_slots(Context *cx, Object *o) {
    enum { PIECE = 1 << 14 };
    Shape *shape = o->shape;
    PropertyTable *table = shape->table;
    uint32_t count = shape_slot_count(shape);
    memset(property_table_buckets(table), 0, table->bucket_count * sizeof(uint32_t));
    table->cell.count = shape->cell.count = shape->deleted_count = 0;
    shape->cell.flags &= ~SHAPE_HAS_INDEX_KEYS;
    bool goes_on = true;
    for (uint32_t i = 0; i < count; i++) {
        if (goes_on && i % PIECE == PIECE - 1) goes_on = context_share_carrier(cx);
        PropertyEntry entry = table->entries[i];
        if (key_is_none(entry.key)) continue;
        o->slots[shape_slot_count(shape)] = o->slots[i];
        shape_append(cx, shape, entry.key, entry.attributes);
    }
    barrier(cx, &o->cell);
}

bool object_compact_slots(Context *cx, Object *o) {
    enum { SMALL_TABLE = 64 }; /* not worth replacing */
    close_up_slots(cx, o);
    Shape *shape = o->shape;
    uint32_t count = shape_slot_count(shape), capacity = count + count / 2 + 4;
    bool is_wasteful = shape->table->capacity > SMALL_TABLE && count < shape->table->capacity / 4;
    if (!is_wasteful || !gc_has_room(&cx->heap, property_table_size(capacity) + capacity * sizeof(Value))) return true;
    return shape_resize_table(cx, shape, capacity) &&
           (!object_has_flag(o, OBJECT_SLOTS_IN_VECTOR) || move_slots(cx, o, capacity));
}

bool object_add_to_shape(Context *cx, Object *o, PropertyKey key, Value value, Attributes attributes) {
    if (UNLIKELY(shape_has(o->shape, SHAPE_LAZY_FUNCTION))) function_reify(cx, o);
    uint32_t slot = shape_slot_count(o->shape);
    if (slot >= o->cell.small) CHECK_OR(false, object_reserve_slots(cx, o, slot + 1));
    bool is_sparse = key_is_index(key) && object_kind(o) != KIND_MAPPED_ARGUMENTS;
    if (!shape_has(o->shape, SHAPE_UNIQUE) && slot < SHAPE_SHARED_LIMIT && !is_sparse) {
        Shape *shape;
        TRY_OR(false, shape, shape_with(cx, o->shape, key, attributes));
        o->slots[slot] = value;
        STORE(cx, o, shape, shape);
        return true;
    }
    Shape *shape = shape_begin_edit(cx, o);
    CHECK_OR(false, shape_own_table(cx, shape, 1));
    shape_append(cx, shape, key, attributes);
    object_set_slot(cx, o, slot, value);
    bool has_doubled = slot >= 16 && (slot & (slot - 1)) == 0;
    return !is_sparse || !has_doubled || object_kind(o) == KIND_HOST_EXOTIC ||
           object_has_flag(o, OBJECT_ELEMENTS_SEALED) || object_densify(cx, o);
}

bool object_add(Context *cx, Object *o, PropertyKey key, Value value, Attributes attributes) {
    if (!key_is_index(key)) return object_add_to_shape(cx, o, key, value, attributes);
    uint32_t index = key_as_index(key), count = object_element_count(o);
    if (shape_has(o->shape, SHAPE_PROTOTYPE)) cx->has_indexed_prototypes = true;
    Maybe is_dense = MAYBE_NO;
    if (attributes == ATTR_ALL && index <= count + MAX_ELEMENT_GAP && object_kind(o) != KIND_HOST_EXOTIC)
        TRY_OR(false, is_dense, object_extend_elements(cx, o, index + 1, 1));
    if (!is_dense) return object_add_to_shape(cx, o, key, value, attributes);
    object_set_element(cx, o, index, value);
    return true;
}

bool object_put(Context *cx, Object *o, PropertyKey key, Value value, Attributes attributes) {
    if (key_is_index(key) && !value_is_hole(object_peek_element(o, key_as_index(key)))) {
        if (attributes == object_element_attributes(o)) {
            object_set_element(cx, o, key_as_index(key), value);
            return true;
        }
        /* A timeout may strike before or after the key is added, and must leave it in exactly one place. */
        bool goes_on = object_add_to_shape(cx, o, key, value, attributes);
        if (shape_find(o->shape, key) != SLOT_NOT_FOUND) o->elements[key_as_index(key)] = VALUE_HOLE;
        return goes_on;
    }
    int32_t slot = object_find_slot(cx, o, key);
    if (slot == SLOT_NOT_FOUND) return object_add(cx, o, key, value, attributes);
    if (shape_entry(o->shape, (uint32_t)slot)->attributes != attributes) {
        Shape *shape = shape_begin_edit(cx, o);
        CHECK_OR(false, shape_own_table(cx, shape, 0));
        shape_set_attributes(shape, (uint32_t)slot, attributes);
    }
    o->cell.flags &= ~OBJECT_UNTOUCHED;
    object_set_slot(cx, o, (uint32_t)slot, value);
    return true;
}

bool object_remove_slot(Context *cx, Object *o, uint32_t slot) {
    if (!shape_has(o->shape, SHAPE_UNIQUE) && slot + 1 == shape_slot_count(o->shape) && shape_without_last(o->shape)) {
        STORE(cx, o, shape, shape_without_last(o->shape));
        return true;
    }
    Shape *shape = shape_begin_edit(cx, o);
    CHECK_OR(false, shape_own_table(cx, shape, 0));
    shape_remove(shape, slot);
    o->slots[slot] = VALUE_UNDEFINED;
    /* Compacting clears every bucket, so it waits for a number of deletions in proportion to them. */
    bool is_due = shape->deleted_count >= 8 && shape->deleted_count * 2 > shape_slot_count(shape) &&
                  shape->deleted_count * 16 > shape->table->bucket_count;
    return !is_due || object_compact_slots(cx, o);
}

static Value peek(Context *cx, Object *o, PropertyKey key, bool *is_absent) {
    *is_absent = false;
    if (object_kind(o) == KIND_PROXY && !key_is_private(key)) return VALUE_HOLE;
    if (key_is_index(key) && !value_is_hole(object_peek_element(o, key_as_index(key))))
        return o->elements[key_as_index(key)];
    int32_t slot = object_find_slot(cx, o, key);
    *is_absent = slot == SLOT_NOT_FOUND;
    return *is_absent || (shape_entry(o->shape, (uint32_t)slot)->attributes & ATTR_ACCESSOR) ? VALUE_HOLE
                                                                                             : o->slots[slot];
}

Value object_peek_own(Context *cx, Object *o, PropertyKey key) {
    bool is_absent;
    return peek(cx, o, key, &is_absent);
}

Value object_peek(Context *cx, Object *o, PropertyKey key) {
    for (; o; o = o->shape->prototype) {
        bool is_absent;
        Value value = peek(cx, o, key, &is_absent);
        if (!is_absent) return value;
    }
    return VALUE_HOLE;
}

Tuple *shape_enumerable_keys(Context *cx, Shape *shape) {
    ASSERT(!shape_has(shape, SHAPE_UNIQUE | SHAPE_HAS_INDEX_KEYS | SHAPE_LAZY_FUNCTION));
    if (shape->key_cache) return shape->key_cache;
    Tuple *keys;
    TRY_OR(NULL, keys, tuple_new(cx, shape_slot_count(shape)));
    keys->cell.count = 0;
    for (uint32_t i = 0; i < shape_slot_count(shape); i++) {
        const PropertyEntry *entry = shape_entry(shape, i);
        if (key_is_atom(entry->key) && (entry->attributes & ATTR_ENUMERABLE))
            keys->items[keys->cell.count++] = (Value){entry->key.bits};
    }
    STORE(cx, shape, key_cache, keys);
    return keys;
}
