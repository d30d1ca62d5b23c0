/* object_elements.c: keeps the memory of an object's indexed properties in proportion to their number.
 *
 * They are elements while they are dense, and go to the shape, as index keys, while they are sparse. Nothing counts the
 * holes, since that would slow every store. Instead they are looked at when the Vector has to grow, and after a number
 * of deletions in proportion to its size, either of which pays for the look.
 *
 * A timeout may strike at any poll, so at each one every index is in exactly one of the two places. */
#include "vm/object/array.h"

enum {
    /* Elements with more places than this for each value go to the shape, and come back only when they would have
     * half as many, so that an object does not go to and fro. */
    SPARSE_RATIO = 24,
    DENSE_RATIO = SPARSE_RATIO / 2,
    /* A look after every 1/32 of the places comes before the last 1/24 of them have been deleted. */
    LOOKS_PER_VECTOR = 32,
    /* So few places stay dense whatever they hold: tables by character code, and arrays that are filled from the end.
     */
    SMALL_OBJECT = 256,
    SMALL_ARRAY = 1024,
    PIECE = 1 << 14, /* places between polls */
};

bool object_move_elements(Context *cx, Object *o, uint32_t front_room, uint32_t capacity) {
    ASSERT(capacity >= object_element_count(o));
    Vector *vector;
    TRY_OR(false, vector, vector_new(cx, front_room + capacity));
    CHECK_OR(false, values_copy(cx, vector->items + front_room, o->elements, object_element_count(o)));
    o->cell.flags |= OBJECT_ELEMENTS_IN_VECTOR;
    STORE(cx, o, elements, vector->items);
    if (front_room != 0) object_set_front_room(o, front_room);
    return true;
}

bool object_pad_elements(Context *cx, Object *o, uint32_t count) {
    ASSERT(count <= object_element_capacity(o));
    for (uint32_t start = object_element_count(o); start < count; start += PIECE) {
        Value *elements = o->elements;
        for (uint32_t i = start, end = MIN(count, start + PIECE); i < end; i++) elements[i] = VALUE_HOLE;
        if (start + PIECE < count) CHECK_OR(false, context_poll(cx));
    }
    o->cell.count = count;
    return true;
}

bool object_trim_elements_slow(Context *cx, Object *o) {
    uint32_t count = object_element_count(o);
    if (count == 0) {
        o->cell.flags &= ~OBJECT_ELEMENTS_IN_VECTOR;
        o->elements = object_kind(o) == KIND_ARRAY ? ((Array *)o)->own_elements : NULL;
        return true;
    }
    uint32_t capacity = count + count / 2;
    return !gc_has_room(&cx->heap, capacity * sizeof(Value)) || object_move_elements(cx, o, 0, capacity);
}

/* ---- From dense to sparse ---- */

static uint32_t small_count(const Object *o) { return object_kind(o) == KIND_ARRAY ? SMALL_ARRAY : SMALL_OBJECT; }

/* Counts the elements that are no holes, but may stop once it has found `enough`. */
static bool count_values(Context *cx, const Object *o, uint32_t enough, uint32_t *found) {
    enum { STEP = 256 };
    uint32_t count = object_element_count(o);
    *found = 0;
    for (uint32_t start = 0; start < count && *found < enough; start += STEP) {
        if (start % PIECE == PIECE - STEP) CHECK_OR(false, context_poll(cx));
        for (uint32_t i = start, end = MIN(count, start + STEP); i < end; i++) *found += !value_is_hole(o->elements[i]);
    }
    return true;
}

/* Moves all the elements, which are `value_count` values and otherwise holes, to the shape. */
static bool sparsify(Context *cx, Object *o, uint32_t value_count) {
    ASSERT(object_element_attributes(o) == ATTR_ALL);
    if (value_count != 0) {
        Shape *shape = shape_begin_edit(cx, o);
        CHECK_OR(false, object_reserve_slots(cx, o, shape_slot_count(shape) + value_count));
        CHECK_OR(false, shape_own_table(cx, shape, value_count));
        for (uint32_t i = 0; i < object_element_count(o); i++) {
            if (i % PIECE == PIECE - 1) CHECK_OR(false, context_poll(cx));
            if (value_is_hole(o->elements[i])) continue;
            shape_append(cx, shape, key_from_index(i), ATTR_ALL);
            object_set_slot(cx, o, shape_slot_count(shape) - 1, o->elements[i]);
            o->elements[i] = VALUE_HOLE;
        }
    }
    o->cell.count = 0;
    return object_trim_elements_slow(cx, o);
}

/* Whether `count` places would be dense enough for the values that are there and `expected` more. If not, and it took a
 * search to tell, the values have gone to the shape, so that the next addition need not search again. */
static Maybe keep_dense(Context *cx, Object *o, uint32_t count, uint32_t expected) {
    uint32_t enough = count / SPARSE_RATIO, found;
    /* A mapped arguments object gives the index keys in its shape a meaning of its own. */
    if (count <= small_count(o) || expected >= enough || object_kind(o) == KIND_MAPPED_ARGUMENTS) return MAYBE_YES;
    if (object_element_count(o) + expected < enough) return MAYBE_NO;
    CHECK_OR(MAYBE_FAILED, count_values(cx, o, enough - expected, &found));
    if (found + expected >= enough) return MAYBE_YES;
    return sparsify(cx, o, found) ? MAYBE_NO : MAYBE_FAILED;
}

/* Makes room for `count` elements, which `value_count` values would fill, and adds the holes. */
static bool grow_to(Context *cx, Object *o, uint32_t count, uint32_t value_count) {
    uint32_t old_count = object_element_count(o), roomy = old_count + old_count / 2 + 4;
    /* An array whose length was given beforehand needs no more than that, and is simple again once it has it all. */
    uint32_t length = object_kind(o) == KIND_ARRAY ? ((Array *)o)->length : 0;
    if (length > count && length <= ELEMENTS_MAX && length / DENSE_RATIO <= value_count) count = roomy = length;
    if (count > object_element_capacity(o))
        CHECK_OR(false, object_move_elements(cx, o, 0, MIN(MAX(count, roomy), ELEMENTS_MAX)));
    return object_pad_elements(cx, o, count);
}

Maybe object_extend_elements(Context *cx, Object *o, uint32_t count, uint32_t expected) {
    if (count <= object_element_count(o)) return MAYBE_YES;
    if (count <= object_element_capacity(o)) return object_pad_elements(cx, o, count) ? MAYBE_YES : MAYBE_FAILED;
    if (count > ELEMENTS_MAX) return MAYBE_NO;
    Maybe is_dense = keep_dense(cx, o, count, expected);
    if (is_dense != MAYBE_YES) return is_dense;
    uint32_t found = 0;
    if (object_kind(o) == KIND_ARRAY && ((Array *)o)->length > count)
        CHECK_OR(MAYBE_FAILED, count_values(cx, o, ((Array *)o)->length / DENSE_RATIO, &found));
    return grow_to(cx, o, count, found + expected) ? MAYBE_YES : MAYBE_FAILED;
}

/* Counts a deletion in the two bytes of the Vector's header that it has no other use for. Returns true, and starts
 * again, when there have been `period`. */
static bool tally_deletion(Vector *vector, uint32_t period) {
    uint32_t tally = (uint32_t)(vector->cell.flags << 8 | vector->cell.small) + 1;
    if (tally >= MIN(period, UINT16_MAX)) tally = 0;
    vector->cell.flags = (uint8_t)(tally >> 8);
    vector->cell.small = (uint8_t)tally;
    return tally == 0;
}

bool object_remove_element(Context *cx, Object *o, uint32_t index) {
    uint32_t count = object_element_count(o);
    o->elements[index] = VALUE_HOLE;
    if (count <= small_count(o) || !object_has_flag(o, OBJECT_ELEMENTS_IN_VECTOR)) return true;
    return !tally_deletion(object_element_vector(o), count / LOOKS_PER_VECTOR) || !FAILED(keep_dense(cx, o, count, 0));
}

/* ---- From sparse to dense, as when an array is filled from the end ---- */

static bool may_be_element(const PropertyEntry *entry) {
    return key_is_index(entry->key) && entry->attributes == ATTR_ALL;
}

/* Moves every key that may be an element out of a shape that is being edited. There are holes for them all. */
static bool absorb_index_keys(Context *cx, Object *o) {
    Shape *shape = o->shape;
    for (uint32_t i = 0; i < shape_slot_count(shape); i++) {
        if (i % PIECE == PIECE - 1) CHECK_OR(false, context_poll(cx));
        if (!may_be_element(shape_entry(shape, i))) continue;
        object_set_element(cx, o, key_as_index(shape_entry(shape, i)->key), o->slots[i]);
        shape_remove(shape, i);
    }
    return object_compact_slots(cx, o);
}

bool object_densify(Context *cx, Object *o) {
    Shape *shape = o->shape;
    uint32_t found = 0, end = object_element_count(o);
    for (uint32_t i = 0; i < shape_slot_count(shape); i++) {
        if (i % PIECE == PIECE - 1) CHECK_OR(false, context_poll(cx));
        if (!may_be_element(shape_entry(shape, i))) continue;
        found++;
        end = MAX(end, key_as_index(shape_entry(shape, i)->key) + 1);
    }
    bool is_far_out = end - object_element_count(o) > (uint64_t)found * DENSE_RATIO;
    if (found == 0 || end > ELEMENTS_MAX || is_far_out) return true;
    return grow_to(cx, o, end, found) && absorb_index_keys(cx, o);
}

bool array_make_dense(Context *cx, Array *a) {
    Object *o = &a->object;
    if (shape_has(o->shape, SHAPE_NOT_EXTENSIBLE)) return true;
    CHECK_OR(false, grow_to(cx, o, a->length, 0));
    if (!shape_has(o->shape, SHAPE_HAS_INDEX_KEYS)) return true;
    return shape_own_table(cx, shape_begin_edit(cx, o), 0) && absorb_index_keys(cx, o);
}
