/* object.c: the internal methods: which one applies, and the ordinary ones.
 * https://tc39.es/ecma262/#sec-ordinary-object-internal-methods-and-internal-slots */
#include "vm/object/object.h"

#include "vm/exec/error.h"
#include "vm/object/array.h"
#include "vm/object/function.h"
#include "vm/realm/realm.h"
#include "vm/value/convert.h"

static const ExoticMethods *exotic_methods(const Object *o) {
    switch (object_kind(o)) {
    case KIND_ARRAY: return &array_methods;
    case KIND_PROXY: return &proxy_methods;
    case KIND_TYPED_ARRAY: return &typed_array_methods;
    case KIND_STRING_OBJECT: return &string_object_methods;
    case KIND_MAPPED_ARGUMENTS: return &mapped_arguments_methods;
    case KIND_MODULE_NAMESPACE: return &module_namespace_methods;
    case KIND_HOST_EXOTIC: return ((const HostExotic *)o)->methods;
    default: return NULL;
    }
}

static inline const ExoticMethods *interceptor(const Object *o, PropertyKey key) {
    if (LIKELY(!kind_is_exotic(object_kind(o))) || key_is_private(key)) return NULL;
    const ExoticMethods *methods = exotic_methods(o);
    return !methods->intercepts || methods->intercepts(key) ? methods : NULL;
}

const ExoticMethods *object_interceptor(const Object *o, PropertyKey key) { return interceptor(o, key); }

/* A property as it is stored. */
typedef struct Stored {
    Value *place; /* NULL if there is none */
    Attributes attributes;
} Stored;

static inline Stored find_stored(Context *cx, Object *o, PropertyKey key) {
    if (key_is_index(key)) {
        if (!value_is_hole(object_peek_element(o, key_as_index(key))))
            return (Stored){&o->elements[key_as_index(key)], object_element_attributes(o)};
        if (!shape_has(o->shape, SHAPE_HAS_INDEX_KEYS)) return (Stored){0};
    }
    int32_t slot = object_find_slot(cx, o, key);
    return slot == SLOT_NOT_FOUND ? (Stored){0}
                                  : (Stored){&o->slots[slot], shape_entry(o->shape, (uint32_t)slot)->attributes};
}

/* ---- Prototypes and extensibility ---- */

Value object_get_prototype(Context *cx, Object *o) {
    const ExoticMethods *methods = exotic_methods(o);
    return methods && methods->get_prototype ? methods->get_prototype(cx, o)
                                             : value_from_object_or_null(o->shape->prototype);
}

/* Keeps a small object's shape shared, by adding its properties again under the new prototype. */
static Shape *replay_shape(Context *cx, Object *o, Object *prototype) {
    Shape *old = o->shape;
    CellKind kind = shape_has(old, SHAPE_LAZY_FUNCTION) ? KIND_FUNCTION : old->cell.small;
    Shape *shape = shape_for_prototype(cx, old->realm, prototype, kind);
    for (uint32_t i = 0; i < shape_slot_count(old); i++)
        shape = shape_with(cx, shape, shape_entry(old, i)->key, shape_entry(old, i)->attributes);
    return shape;
}

/* An instance that loses its prototype is still shown as one of its class, as in V8. */
static bool remember_class(Context *cx, Object *o) {
    Object *prototype = o->shape->prototype;
    if (object_kind(o) != KIND_OBJECT || prototype == object_realm(prototype)->intrinsics[INTRINSIC_OBJECT_PROTOTYPE])
        return true;
    Value constructor = object_peek_own(cx, prototype, KEY(constructor));
    if (!value_is_kind(constructor, KIND_FUNCTION)) return true;
    String *name = function_debug_name(cx, value_as_object(constructor));
    return name && object_put(cx, o, SYMBOL_KEY(former_class), value_from_string(name), ATTR_WRITABLE);
}

Maybe ordinary_set_prototype(Context *cx, Object *o, Object *prototype) {
    if (prototype == o->shape->prototype) return MAYBE_YES;
    if (o == object_realm(o)->intrinsics[INTRINSIC_OBJECT_PROTOTYPE]) return refuse(cx, REFUSED_FIXED_PROTOTYPE);
    if (shape_has(o->shape, SHAPE_NOT_EXTENSIBLE)) return refuse(cx, REFUSED_NOT_EXTENSIBLE);
    if (prototype == o) return refuse(cx, REFUSED_CYCLE);
    for (Object *p = prototype; p && shape_has(o->shape, SHAPE_PROTOTYPE); p = p->shape->prototype) {
        if (p == o) return refuse(cx, REFUSED_CYCLE);
        CHECK_OR(MAYBE_FAILED, context_poll(cx));
    }
    if (!prototype) CHECK_OR(MAYBE_FAILED, remember_class(cx, o));
    if (!shape_has(o->shape, SHAPE_UNIQUE) && shape_slot_count(o->shape) <= 16) {
        Shape *shape = replay_shape(cx, o, prototype);
        STORE(cx, o, shape, shape);
        return MAYBE_YES;
    }
    if (prototype && !shape_has(prototype->shape, SHAPE_PROTOTYPE)) shape_mark_prototype(cx, prototype);
    Shape *shape = shape_begin_edit(cx, o);
    STORE(cx, shape, prototype, prototype);
    return MAYBE_YES;
}

Maybe object_set_prototype(Context *cx, Object *o, Object *prototype) {
    const ExoticMethods *methods = exotic_methods(o);
    return (methods && methods->set_prototype ? methods->set_prototype : ordinary_set_prototype)(cx, o, prototype);
}

Maybe object_is_extensible(Context *cx, Object *o) {
    const ExoticMethods *methods = exotic_methods(o);
    return methods && methods->is_extensible ? methods->is_extensible(cx, o)
                                             : maybe_from_bool(!shape_has(o->shape, SHAPE_NOT_EXTENSIBLE));
}

bool object_restrict(Context *cx, Object *o, Attributes removed) {
    if (shape_has(o->shape, SHAPE_LAZY_FUNCTION)) function_reify(cx, o);
    Shape *shape = o->shape;
    bool changes = !shape_has(shape, SHAPE_NOT_EXTENSIBLE);
    for (uint32_t i = 0; i < shape_slot_count(shape) && !changes; i++)
        changes = (shape_entry(shape, i)->attributes & removed) && !key_is_private(shape_entry(shape, i)->key);
    if (changes && !shape_has(shape, SHAPE_UNIQUE)) {
        TRY_OR(false, shape, shape_restricted(cx, shape, removed));
        STORE(cx, o, shape, shape);
    } else if (changes) {
        shape = shape_begin_edit(cx, o);
        if (removed) CHECK_OR(false, shape_own_table(cx, shape, 0));
        for (uint32_t i = 0; removed && i < shape_slot_count(shape); i++) {
            if (!key_is_private(shape_entry(shape, i)->key)) shape->table->entries[i].attributes &= ~removed;
        }
        shape->cell.flags |= SHAPE_NOT_EXTENSIBLE;
    }
    if (removed & ATTR_CONFIGURABLE) o->cell.flags |= OBJECT_ELEMENTS_SEALED;
    if (removed & ATTR_WRITABLE) o->cell.flags |= OBJECT_ELEMENTS_FROZEN | OBJECT_FIXED_LENGTH;
    return true;
}

Maybe ordinary_prevent_extensions(Context *cx, Object *o) {
    return object_restrict(cx, o, ATTR_NONE) ? MAYBE_YES : MAYBE_FAILED;
}

Maybe object_prevent_extensions(Context *cx, Object *o) {
    const ExoticMethods *methods = exotic_methods(o);
    return (methods && methods->prevent_extensions ? methods->prevent_extensions : ordinary_prevent_extensions)(cx, o);
}

/* ---- Own properties ---- */

static Descriptor describe(Stored stored) {
    if (!(stored.attributes & ATTR_ACCESSOR)) return descriptor_for_data(*stored.place, stored.attributes);
    const Accessor *accessor = (Accessor *)value_as_cell(*stored.place);
    return descriptor_for_accessor(accessor->getter, accessor->setter, stored.attributes);
}

Maybe ordinary_get_own(Context *cx, Object *o, PropertyKey key, Descriptor *out) {
    Stored stored = find_stored(cx, o, key);
    if (stored.place && out) *out = describe(stored);
    return maybe_from_bool(stored.place != NULL);
}

Maybe object_get_own(Context *cx, Object *o, PropertyKey key, Descriptor *out) {
    const ExoticMethods *methods = interceptor(o, key);
    if (!methods || !methods->get_own) return ordinary_get_own(cx, o, key, out);
    Descriptor unused;
    return methods->get_own(cx, o, key, out ? out : &unused);
}

/* ValidateAndApplyPropertyDescriptor. */
Maybe ordinary_define(Context *cx, Object *o, PropertyKey key, const Descriptor *change) {
    Stored stored = find_stored(cx, o, key);
    Descriptor current = descriptor_for_data(VALUE_UNDEFINED, ATTR_NONE);
    if (stored.place) {
        current = describe(stored);
        Maybe compatible = descriptor_is_compatible(cx, change, &current);
        if (compatible != MAYBE_YES) return FAILED(compatible) ? MAYBE_FAILED : refuse(cx, REFUSED_REDEFINITION);
    } else if (shape_has(o->shape, SHAPE_NOT_EXTENSIBLE) && !key_is_private(key)) {
        return refuse(cx, REFUSED_NOT_EXTENSIBLE);
    }
    Attributes attributes = ATTR_NONE;
    if (change->has_enumerable ? change->enumerable : current.enumerable) attributes |= ATTR_ENUMERABLE;
    if (change->has_configurable ? change->configurable : current.configurable) attributes |= ATTR_CONFIGURABLE;
    Value value;
    if (descriptor_is_accessor(change) || (descriptor_is_accessor(&current) && !descriptor_is_data(change))) {
        attributes |= ATTR_ACCESSOR;
        Accessor *accessor = accessor_new(cx, change->has_getter ? change->getter : current.getter,
                                          change->has_setter ? change->setter : current.setter);
        value = value_from_internal(&accessor->cell);
    } else {
        if (change->has_writable ? change->writable : current.writable) attributes |= ATTR_WRITABLE;
        value = change->has_value ? change->value : current.value;
    }
    return (stored.place ? object_put : object_add)(cx, o, key, value, attributes) ? MAYBE_YES : MAYBE_FAILED;
}

Maybe object_define(Context *cx, Object *o, PropertyKey key, const Descriptor *descriptor) {
    const ExoticMethods *methods = interceptor(o, key);
    return (methods && methods->define ? methods->define : ordinary_define)(cx, o, key, descriptor);
}

Maybe ordinary_delete(Context *cx, Object *o, PropertyKey key) {
    Stored stored = find_stored(cx, o, key);
    if (!stored.place) return MAYBE_YES;
    if (!(stored.attributes & ATTR_CONFIGURABLE)) return refuse(cx, REFUSED_DELETION);
    if (key_is_index(key) && !value_is_hole(object_peek_element(o, key_as_index(key))))
        return object_remove_element(cx, o, key_as_index(key)) ? MAYBE_YES : MAYBE_FAILED;
    return object_remove_slot(cx, o, (uint32_t)(stored.place - o->slots)) ? MAYBE_YES : MAYBE_FAILED;
}

Maybe object_delete(Context *cx, Object *o, PropertyKey key) {
    const ExoticMethods *methods = interceptor(o, key);
    if (!methods) return ordinary_delete(cx, o, key);
    if (methods->remove) return methods->remove(cx, o, key);
    Descriptor current;
    Maybe found;
    TRY_OR(MAYBE_FAILED, found, object_get_own(cx, o, key, &current));
    return found && !current.configurable ? refuse(cx, REFUSED_DELETION) : ordinary_delete(cx, o, key);
}

/* ---- Along the prototype chain. Each walk starts at an object whose own exotic method, if any, has had its turn. ----
 */

Maybe ordinary_has(Context *cx, Object *o, PropertyKey key) {
    for (;;) {
        Maybe found = object_get_own(cx, o, key, NULL);
        if (found != MAYBE_NO || !(o = o->shape->prototype)) return found;
        const ExoticMethods *methods = interceptor(o, key);
        if (methods && methods->has) return methods->has(cx, o, key);
    }
}

Maybe object_has(Context *cx, Object *o, PropertyKey key) {
    const ExoticMethods *methods = interceptor(o, key);
    return (methods && methods->has ? methods->has : ordinary_has)(cx, o, key);
}

static Value call_getter(Context *cx, Object *getter, Value receiver) {
    return getter ? call_function(cx, value_from_object(getter), receiver, NO_ARGS) : VALUE_UNDEFINED;
}

static ALWAYS_INLINE Value get_along_chain(Context *cx, Object *o, const ExoticMethods *methods, PropertyKey key,
                                           Value receiver) {
    for (;;) {
        if (methods && methods->get_own) {
            Descriptor own;
            Maybe found;
            TRY(found, methods->get_own(cx, o, key, &own));
            if (found) return descriptor_is_accessor(&own) ? call_getter(cx, own.getter, receiver) : own.value;
        } else {
            Stored stored = find_stored(cx, o, key);
            if (stored.attributes & ATTR_ACCESSOR)
                return call_getter(cx, ((Accessor *)value_as_cell(*stored.place))->getter, receiver);
            if (stored.place) return *stored.place;
        }
        if (!(o = o->shape->prototype)) return VALUE_UNDEFINED;
        methods = interceptor(o, key);
        if (methods && methods->get) return methods->get(cx, o, key, receiver);
    }
}

Value ordinary_get(Context *cx, Object *o, PropertyKey key, Value receiver) {
    return get_along_chain(cx, o, interceptor(o, key), key, receiver);
}

Value object_get_with(Context *cx, Object *o, PropertyKey key, Value receiver) {
    const ExoticMethods *methods = interceptor(o, key);
    return methods && methods->get ? methods->get(cx, o, key, receiver)
                                   : get_along_chain(cx, o, methods, key, receiver);
}

/* The end of OrdinarySetWithOwnDescriptor, once nothing on the chain has objected. */
static Maybe set_on_receiver(Context *cx, PropertyKey key, Value value, Value receiver) {
    if (!value_is_object(receiver)) return refuse(cx, REFUSED_PRIMITIVE);
    Descriptor existing;
    Maybe found;
    TRY_OR(MAYBE_FAILED, found, object_get_own(cx, value_as_object(receiver), key, &existing));
    if (found && !existing.writable)
        return refuse(cx, descriptor_is_accessor(&existing) ? REFUSED_REDEFINITION : REFUSED_READ_ONLY);
    Descriptor change = found ? (Descriptor){.value = value, .has_value = true} : descriptor_for_data(value, ATTR_ALL);
    return object_define(cx, value_as_object(receiver), key, &change);
}

Maybe ordinary_set(Context *cx, Object *o, PropertyKey key, Value value, Value receiver) {
    bool is_direct = value_is(receiver, value_from_object(o)) && !interceptor(o, key);
    if (is_direct) {
        Stored stored = find_stored(cx, o, key);
        if (stored.attributes & ATTR_WRITABLE) {
            *stored.place = value;
            o->cell.flags &= ~OBJECT_UNTOUCHED;
            barrier_for(cx, &o->cell, shape_slot_count(o->shape) + object_element_count(o), value);
            return MAYBE_YES;
        }
    }
    for (Object *holder = o; holder; holder = holder->shape->prototype) {
        const ExoticMethods *methods = interceptor(holder, key);
        if (holder != o && methods && methods->set) return methods->set(cx, holder, key, value, receiver);
        Descriptor own;
        Maybe found;
        TRY_OR(MAYBE_FAILED, found, object_get_own(cx, holder, key, &own));
        if (!found) continue;
        if (own.writable) break;
        if (!descriptor_is_accessor(&own)) return refuse(cx, REFUSED_READ_ONLY);
        if (!own.setter) return refuse(cx, REFUSED_NO_SETTER);
        return FAILED(call_function(cx, value_from_object(own.setter), receiver, ARGS(value))) ? MAYBE_FAILED
                                                                                               : MAYBE_YES;
    }
    if (!is_direct) return set_on_receiver(cx, key, value, receiver);
    if (shape_has(o->shape, SHAPE_NOT_EXTENSIBLE)) return refuse(cx, REFUSED_NOT_EXTENSIBLE);
    return object_add(cx, o, key, value, ATTR_ALL) ? MAYBE_YES : MAYBE_FAILED;
}

Maybe object_set_with(Context *cx, Object *o, PropertyKey key, Value value, Value receiver) {
    const ExoticMethods *methods = interceptor(o, key);
    return (methods && methods->set ? methods->set : ordinary_set)(cx, o, key, value, receiver);
}

/* ---- Keys ---- */

/* A radix sort, because qsort() cannot poll. `spare` is as long as `indices`. */
static bool sort_indices(Context *cx, uint32_t *indices, uint32_t *spare, uint32_t count) {
    enum { DIGIT_BITS = 4, DIGITS = 1 << DIGIT_BITS };
    uint32_t *from = indices, *to = spare;
    for (uint32_t shift = 0; shift < 32; shift += DIGIT_BITS) { /* an even number of passes ends in `indices` */
        uint32_t starts[DIGITS + 1] = {0};
        for (uint32_t i = 0; i < count; i++) starts[(from[i] >> shift) % DIGITS + 1]++;
        for (uint32_t digit = 1; digit < DIGITS; digit++) starts[digit] += starts[digit - 1];
        for (uint32_t i = 0; i < count; i++) {
            to[starts[(from[i] >> shift) % DIGITS]++] = from[i];
            CHECK_OR(false, context_poll(cx));
        }
        uint32_t *sorted = to;
        to = from;
        from = sorted;
    }
    return true;
}

static bool push_index_key(Context *cx, Array *keys, uint32_t index) {
    return context_poll(cx) && array_push(cx, keys, value_from_string(string_from_int(cx, index)));
}

static bool push_index_keys(Context *cx, Array *keys, Object *o, Attributes required) {
    uint32_t *sparse = NULL, sparse_count = 0, next = 0;
    if (shape_has(o->shape, SHAPE_HAS_INDEX_KEYS)) {
        TRY_OR(false, sparse, (uint32_t *)bytes_new(cx, shape_slot_count(o->shape) * sizeof *sparse * 2));
        bool is_sorted = true;
        for (uint32_t i = 0; i < shape_slot_count(o->shape); i++) {
            const PropertyEntry *entry = shape_entry(o->shape, i);
            if (!key_is_index(entry->key) || (entry->attributes & required) != required) continue;
            is_sorted &= sparse_count == 0 || sparse[sparse_count - 1] < key_as_index(entry->key);
            sparse[sparse_count++] = key_as_index(entry->key);
        }
        if (!is_sorted) CHECK_OR(false, sort_indices(cx, sparse, sparse + sparse_count, sparse_count));
    }
    for (uint32_t i = 0; i < object_element_count(o); i++) {
        bool is_sparse = next < sparse_count && sparse[next] == i;
        next += is_sparse;
        if (is_sparse || !value_is_hole(o->elements[i])) CHECK_OR(false, push_index_key(cx, keys, i));
    }
    for (; next < sparse_count; next++) CHECK_OR(false, push_index_key(cx, keys, sparse[next]));
    return true;
}

static bool push_named_keys(Context *cx, Array *keys, Object *o, bool symbols, Attributes required) {
    for (uint32_t i = 0; i < shape_slot_count(o->shape); i++) {
        const PropertyEntry *entry = shape_entry(o->shape, i);
        bool is_wanted = symbols ? key_is_symbol(entry->key) && !key_is_private(entry->key) : key_is_atom(entry->key);
        if (is_wanted && (entry->attributes & required) == required)
            CHECK_OR(false, array_push(cx, keys, (Value){entry->key.bits}));
        CHECK_OR(false, context_poll(cx));
    }
    return true;
}

Array *ordinary_own_keys(Context *cx, Object *o, KeyFilter filter) {
    Attributes required = filter & KEYS_ENUMERABLE ? ATTR_ENUMERABLE : ATTR_NONE;
    if (shape_has(o->shape, SHAPE_LAZY_FUNCTION) && !required) function_reify(cx, o);
    Array *keys;
    TRY_OR(NULL, keys, array_new(cx, filter & KEYS_STRINGS ? shape_slot_count(o->shape) + object_element_count(o) : 0));
    if (filter & KEYS_STRINGS) {
        CHECK_OR(NULL, push_index_keys(cx, keys, o, required));
        bool has_length = object_kind(o) == KIND_ARRAY || object_kind(o) == KIND_STRING_OBJECT;
        if (has_length && !required) CHECK_OR(NULL, array_push(cx, keys, ATOM_VALUE(length)));
        CHECK_OR(NULL, push_named_keys(cx, keys, o, false, required));
    }
    if ((filter & KEYS_SYMBOLS) && shape_has(o->shape, SHAPE_NOT_PLAIN))
        CHECK_OR(NULL, push_named_keys(cx, keys, o, true, required));
    return keys;
}

Array *object_own_keys(Context *cx, Object *o, KeyFilter filter) {
    const ExoticMethods *methods = exotic_methods(o);
    if (!methods || !methods->own_keys) return ordinary_own_keys(cx, o, filter);
    Array *all, *keys = array_new(cx, 0);
    TRY_OR(NULL, all, methods->own_keys(cx, o));
    if (filter == KEYS_ALL) return all;
    for (uint32_t i = 0; i < all->length; i++) {
        Value name = array_at(all, i);
        CHECK_OR(NULL, context_poll(cx));
        if (!(filter & (value_is_string(name) ? KEYS_STRINGS : KEYS_SYMBOLS))) continue;
        if (filter & KEYS_ENUMERABLE) {
            PropertyKey key;
            Descriptor own;
            Maybe found;
            TRY_OR(NULL, key, value_to_key(cx, name));
            TRY_OR(NULL, found, object_get_own(cx, o, key, &own));
            if (!found || !own.enumerable) continue;
        }
        CHECK_OR(NULL, array_push(cx, keys, name));
    }
    return keys;
}
