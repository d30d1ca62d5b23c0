/* object.h: objects and their internal methods.
 *
 * Named properties are in `slots`, as the shape says. Indexed ones are in `elements`, with holes, while they are plain
 * data and reasonably dense; the others are in the shape under index keys. No index is in both. */
#pragma once

#include "vm/object/shape.h"

typedef enum {
    OBJECT_SLOTS_IN_VECTOR = 1 << 0, /* otherwise they are inside the object */
    OBJECT_ELEMENTS_IN_VECTOR = 1 << 1,
    OBJECT_ELEMENTS_SEALED = 1 << 2, /* none is configurable, and none may be added */
    OBJECT_ELEMENTS_FROZEN = 1 << 3, /* and none is writable */
    OBJECT_CALLABLE = 1 << 4,
    OBJECT_CONSTRUCTOR = 1 << 5,
    OBJECT_UNTOUCHED = 1 << 6,    /* an intrinsic on which nothing has been set, defined or deleted */
    OBJECT_FIXED_LENGTH = 1 << 7, /* an array whose length is read-only */
} ObjectFlag;

struct Object {
    Cell cell; /* count is the number of elements, holes included; small is the slots' capacity, up to 255 */
    Shape *shape;
    Value *slots;
    Value *elements; /* the 32 bits before the first are their capacity */
};

/* A Boolean, Number, String, Symbol or BigInt object. */
typedef struct PrimitiveObject {
    Object object;
    Value value;
} PrimitiveObject;

typedef struct Accessor {
    Cell cell;
    Object *getter, *setter; /* NULL for undefined. Never changed: a redefinition makes a new cell. */
} Accessor;

typedef struct Descriptor {
    Value value;
    Object *getter, *setter; /* NULL for undefined */
    bool writable, enumerable, configurable;
    bool has_value, has_writable, has_getter, has_setter, has_enumerable, has_configurable;
} Descriptor;

static inline bool descriptor_is_accessor(const Descriptor *d) { return d->has_getter || d->has_setter; }
static inline bool descriptor_is_data(const Descriptor *d) { return d->has_value || d->has_writable; }
Descriptor descriptor_for_data(Value value, Attributes attributes);
Descriptor descriptor_for_accessor(Object *getter, Object *setter, Attributes attributes);
/* ToPropertyDescriptor and FromPropertyDescriptor. */
MUST_USE bool descriptor_from_value(Context *cx, Value value, Descriptor *out);
Object *descriptor_to_object(Context *cx, const Descriptor *descriptor);
/* IsCompatiblePropertyDescriptor, for an existing property. */
Maybe descriptor_is_compatible(Context *cx, const Descriptor *change, const Descriptor *current);

static inline CellKind object_kind(const Object *o) { return o->cell.kind; }
static inline bool object_has_flag(const Object *o, ObjectFlag flags) { return o->cell.flags & flags; }
static inline uint32_t object_element_count(const Object *o) { return o->cell.count; }
static inline Realm *object_realm(const Object *o) { return o->shape->realm; }
static inline bool value_is_kind(Value v, CellKind kind) {
    return value_is_object(v) && object_kind(value_as_object(v)) == kind;
}
static inline bool value_is_callable(Value v) {
    return value_is_object(v) && object_has_flag(value_as_object(v), OBJECT_CALLABLE);
}
static inline bool value_is_constructor(Value v) {
    return value_is_object(v) && object_has_flag(value_as_object(v), OBJECT_CONSTRUCTOR);
}

static inline void object_set_slot(Context *cx, Object *o, uint32_t slot, Value value) {
    o->slots[slot] = value;
    if (UNLIKELY(gc_is_armed(&o->cell))) barrier_for(cx, &o->cell, shape_slot_count(o->shape) + o->cell.count, value);
}
static inline void object_set_element(Context *cx, Object *o, uint32_t index, Value value) {
    ASSERT(index < object_element_count(o));
    o->elements[index] = value;
    barrier_for(cx, &o->cell, o->cell.count + o->cell.small * 2, value);
}
/* The element, or a hole if a full lookup is needed. */
static inline Value object_peek_element(const Object *o, uint64_t index) {
    return index < object_element_count(o) ? o->elements[index] : VALUE_HOLE;
}

static inline Attributes object_element_attributes(const Object *o) {
    return object_has_flag(o, OBJECT_ELEMENTS_FROZEN)   ? ATTR_ENUMERABLE
           : object_has_flag(o, OBJECT_ELEMENTS_SEALED) ? ATTR_ENUMERABLE | ATTR_WRITABLE
                                                        : ATTR_ALL;
}

bool prototypes_have_indexed_properties(const Object *o);
/* Whether none of its prototypes has an indexed property. */
static inline bool object_holes_are_undefined(const Context *cx, const Object *o) {
    return LIKELY(!cx->has_indexed_prototypes) || !prototypes_have_indexed_properties(o);
}

/* ---- Making objects. None of these fails. ---- */

/* `size` bytes of C struct, then room for `slot_capacity` slots (at most 100), which covers the shape's. The caller
 * fills the shape's slots before the object is used. */
static inline Object *object_alloc(Context *cx, CellKind kind, Shape *shape, size_t size, uint32_t slot_capacity) {
    Object *o = (Object *)gc_alloc(&cx->heap, kind, size + slot_capacity * sizeof(Value));
    o->cell.small = (uint8_t)slot_capacity;
    o->shape = shape;
    o->slots = (Value *)((char *)o + size);
    return o;
}
/* An object of the current realm whose C struct has `size` bytes, zeroed. `prototype` may be NULL. */
Object *object_new_kind(Context *cx, CellKind kind, Object *prototype, size_t size);
#define OBJECT_NEW(cx, Type, kind, prototype) ((Type *)object_new_kind(cx, kind, prototype, sizeof(Type)))
Object *object_new(Context *cx); /* {} */
Object *object_new_with_prototype(Context *cx, Object *prototype);
/* For a Boolean, Number, String, Symbol or BigInt. With a NULL `prototype`, the current realm's usual one. */
Object *object_wrap_primitive(Context *cx, Value primitive, Object *prototype);
Accessor *accessor_new(Context *cx, Object *getter, Object *setter);

/* ---- The internal methods. MAYBE_NO from one that changes the object sets Context.refusal. ---- */

typedef enum {
    KEYS_STRINGS = 1 << 0,
    KEYS_SYMBOLS = 1 << 1,
    KEYS_ALL = KEYS_STRINGS | KEYS_SYMBOLS,
    KEYS_ENUMERABLE = 1 << 2, /* only those; asks a proxy for each descriptor */
} KeyFilter;

static inline Maybe refuse(Context *cx, Refusal why) {
    cx->refusal = why;
    return MAYBE_NO;
}

Value object_get_prototype(Context *cx, Object *o); /* an object or null */
Maybe object_set_prototype(Context *cx, Object *o, Object *prototype);
Maybe object_is_extensible(Context *cx, Object *o);
Maybe object_prevent_extensions(Context *cx, Object *o);
Maybe object_get_own(Context *cx, Object *o, PropertyKey key, Descriptor *out); /* `out` may be NULL */
Maybe object_define(Context *cx, Object *o, PropertyKey key, const Descriptor *descriptor);
Maybe object_has(Context *cx, Object *o, PropertyKey key);
Value object_get_with(Context *cx, Object *o, PropertyKey key, Value receiver);
Maybe object_set_with(Context *cx, Object *o, PropertyKey key, Value value, Value receiver);
Maybe object_delete(Context *cx, Object *o, PropertyKey key);
/* A new array of flat strings and symbols. */
Array *object_own_keys(Context *cx, Object *o, KeyFilter filter);

/* An exotic kind's internal methods. NULL means the ordinary one, which goes through the others where the
 * specification's does. Private keys never get here. */
typedef struct ExoticMethods {
    Value (*get_prototype)(Context *cx, Object *o);
    Maybe (*set_prototype)(Context *cx, Object *o, Object *prototype);
    Maybe (*is_extensible)(Context *cx, Object *o);
    Maybe (*prevent_extensions)(Context *cx, Object *o);
    Maybe (*get_own)(Context *cx, Object *o, PropertyKey key, Descriptor *out); /* `out` is not NULL */
    Maybe (*define)(Context *cx, Object *o, PropertyKey key, const Descriptor *descriptor);
    Maybe (*has)(Context *cx, Object *o, PropertyKey key);
    Value (*get)(Context *cx, Object *o, PropertyKey key, Value receiver);
    Maybe (*set)(Context *cx, Object *o, PropertyKey key, Value value, Value receiver);
    Maybe (*remove)(Context *cx, Object *o, PropertyKey key);
    Array *(*own_keys)(Context *cx, Object *o); /* all of them */
    /* Whether it treats this key specially; for any other, the object is ordinary, and caches may say so. NULL: all. */
    bool (*intercepts)(PropertyKey key);
} ExoticMethods;

extern const ExoticMethods array_methods, proxy_methods, typed_array_methods, string_object_methods,
    mapped_arguments_methods, module_namespace_methods;

/* An object whose behaviour a layer above the VM supplies, such as the global of a node:vm context. */
typedef struct HostExotic {
    Object object;
    Value data[2];
    const ExoticMethods *methods;
} HostExotic;

/* NULL if `o` is ordinary where `key` is concerned. */
const ExoticMethods *object_interceptor(const Object *o, PropertyKey key);

Maybe ordinary_set_prototype(Context *cx, Object *o, Object *prototype);
Maybe ordinary_prevent_extensions(Context *cx, Object *o);
Maybe ordinary_get_own(Context *cx, Object *o, PropertyKey key, Descriptor *out);
Maybe ordinary_define(Context *cx, Object *o, PropertyKey key, const Descriptor *descriptor);
Maybe ordinary_has(Context *cx, Object *o, PropertyKey key);
Value ordinary_get(Context *cx, Object *o, PropertyKey key, Value receiver);
Maybe ordinary_set(Context *cx, Object *o, PropertyKey key, Value value, Value receiver);
Maybe ordinary_delete(Context *cx, Object *o, PropertyKey key);
Array *ordinary_own_keys(Context *cx, Object *o, KeyFilter filter);

/* ---- Operations on objects. Those that return bool throw a TypeError if refused. ---- */

static inline Value object_get(Context *cx, Object *o, PropertyKey key) {
    return object_get_with(cx, o, key, value_from_object(o));
}
/* GetV: also for primitives, and a TypeError for null and undefined. */
Value value_get(Context *cx, Value base, PropertyKey key);
/* GetMethod: undefined, or something callable. */
Value value_get_method(Context *cx, Value base, PropertyKey key);
MUST_USE bool object_set(Context *cx, Object *o, PropertyKey key, Value value);
MUST_USE bool object_define_or_throw(Context *cx, Object *o, PropertyKey key, const Descriptor *descriptor);
MUST_USE bool object_create_data(Context *cx, Object *o, PropertyKey key, Value value);
MUST_USE bool object_delete_or_throw(Context *cx, Object *o, PropertyKey key);
Value object_get_index(Context *cx, Object *o, uint64_t index);
MUST_USE bool object_set_index(Context *cx, Object *o, uint64_t index, Value value);
/* Turns MAYBE_NO into the TypeError that Context.refusal calls for. `key` may be KEY_NONE. */
MUST_USE bool throw_if_refused(Context *cx, Maybe result, Value target, PropertyKey key);

typedef enum { INTEGRITY_SEALED, INTEGRITY_FROZEN } IntegrityLevel;
MUST_USE bool object_set_integrity(Context *cx, Object *o, IntegrityLevel level);
Maybe object_test_integrity(Context *cx, Object *o, IntegrityLevel level);
/* CopyDataProperties into an ordinary, extensible object. */
MUST_USE bool object_copy_properties(Context *cx, Object *target, Value source, const PropertyKey *excluded,
                                     uint32_t excluded_count);
/* The name of its constructor, for messages. Runs no script. */
String *object_constructor_name(Context *cx, Object *o);

/* ---- Storage: own properties with no checks and no script. ---- */

/* The slot of a property in the shape, after making it if it was lazy; or SLOT_NOT_FOUND. */
int32_t object_find_slot(Context *cx, Object *o, PropertyKey key);
/* Adds a property that is not there. With ATTR_ACCESSOR, `value` is an Accessor. Cannot fail below 30 properties. */
bool object_add(Context *cx, Object *o, PropertyKey key, Value value, Attributes attributes);
/* The same, but never as an element. */
bool object_add_to_shape(Context *cx, Object *o, PropertyKey key, Value value, Attributes attributes);
/* Adds or replaces. */
bool object_put(Context *cx, Object *o, PropertyKey key, Value value, Attributes attributes);
MUST_USE bool object_remove_slot(Context *cx, Object *o, uint32_t slot);
/* Makes it non-extensible, and takes `removed` from every property's attributes. */
MUST_USE bool object_restrict(Context *cx, Object *o, Attributes removed);
MUST_USE bool object_reserve_slots(Context *cx, Object *o, uint32_t capacity);
/* After a unique shape has lost entries: closes them up, and gives back the room that is left over. */
MUST_USE bool object_compact_slots(Context *cx, Object *o);
/* The value of a data property of `o` or its prototypes, or a hole if there is none or script would have to run. */
Value object_peek(Context *cx, Object *o, PropertyKey key);
/* The same, for an own property. */
Value object_peek_own(Context *cx, Object *o, PropertyKey key);
/* The enumerable string keys of a shared shape without index keys, in order. */
Tuple *shape_enumerable_keys(Context *cx, Shape *shape);

/* ---- Elements: see object_elements.c ---- */

static inline uint32_t object_element_capacity(const Object *o) {
    return o->elements ? ((const uint32_t *)o->elements)[-1] : 0;
}

/* Elements may start some way into their Vector, so that an array can change at its front in constant time. The word
 * before them is then no cell header: it holds ELEMENTS_MOVED, how far they have moved (28 bits) and their capacity. */
enum { ELEMENTS_MOVED = 1 << 3, ELEMENTS_MOVED_SHIFT = 4 };
_Static_assert((KIND_VECTOR & ELEMENTS_MOVED) == 0 && (WORD_NOT_CELL_MASK & ELEMENTS_MOVED) != 0,
               "the mark is taken for neither a Vector's header nor a reference");

/* The unused places before the elements. */
static inline uint32_t object_front_room(const Object *o) {
    if (!object_has_flag(o, OBJECT_ELEMENTS_IN_VECTOR)) return 0;
    uint32_t mark = (uint32_t)o->elements[-1].bits;
    return mark & ELEMENTS_MOVED ? mark >> ELEMENTS_MOVED_SHIFT : 0;
}
/* The cell that holds the elements of an object with OBJECT_ELEMENTS_IN_VECTOR. */
static inline Vector *object_element_vector(const Object *o) { return vector_of(o->elements - object_front_room(o)); }
/* Makes the elements start `room` places into their Vector. Moves no value, and leaves the count to the caller. */
static inline void object_set_front_room(Object *o, uint32_t room) {
    Vector *vector = object_element_vector(o);
    ASSERT(room < vector->cell.count && room < 1u << (32 - ELEMENTS_MOVED_SHIFT));
    uint64_t capacity = vector->cell.count - room;
    o->elements = vector->items + room;
    if (room != 0) o->elements[-1].bits = capacity << 32 | room << ELEMENTS_MOVED_SHIFT | ELEMENTS_MOVED;
}

/* Copies the elements to a new Vector, with `front_room` places before them and `capacity` from their start. */
MUST_USE bool object_move_elements(Context *cx, Object *o, uint32_t front_room, uint32_t capacity);
MUST_USE static inline bool object_reserve_elements(Context *cx, Object *o, uint32_t capacity) {
    return capacity <= object_element_capacity(o) || object_move_elements(cx, o, 0, capacity);
}
/* Adds holes until there are `count` elements. They must fit the capacity. */
MUST_USE bool object_pad_elements(Context *cx, Object *o, uint32_t count);
/* Adds holes until there are at least `count` elements, unless that would leave them too sparse. `expected` is how many
 * of the holes the caller is about to fill. */
Maybe object_extend_elements(Context *cx, Object *o, uint32_t count, uint32_t expected);
MUST_USE bool object_remove_element(Context *cx, Object *o, uint32_t index);
/* Moves plain indexed properties out of a unique shape that is being edited, if they have become dense enough. */
MUST_USE bool object_densify(Context *cx, Object *o);

MUST_USE bool object_trim_elements_slow(Context *cx, Object *o);
/* After the count of elements has fallen: gives back their Vector if three quarters of it are unused. */
MUST_USE static inline bool object_trim_elements(Context *cx, Object *o) {
    enum { SMALL_VECTOR = 128 }; /* not worth replacing */
    if (!object_has_flag(o, OBJECT_ELEMENTS_IN_VECTOR)) return true;
    uint32_t size = object_element_vector(o)->cell.count;
    return LIKELY(size <= SMALL_VECTOR || object_element_count(o) >= size / 4) || object_trim_elements_slow(cx, o);
}
