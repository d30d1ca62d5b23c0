/* cache.c: filling inline caches. */
#include "vm/interp/cache.h"

#include "base/memory.h"
#include "vm/exec/error.h"
#include "vm/exec/names.h"
#include "vm/object/array.h"
#include "vm/object/function.h"
#include "vm/realm/realm.h"
#include "vm/value/convert.h"

enum { MAX_SHARED_ENTRIES = 16384 };

static const PropertyCache no_entry;
const Value cache_undefined_slot = {0x9};
static const Object absent_holder = {.cell = {.kind = KIND_OBJECT, .gc_state = GC_STATE_STATIC},
                                     .slots = (Value *)&cache_undefined_slot};

void shared_cache_init(Context *cx) {
    cx->shared_cache = (PropertyCache *)&no_entry;
    cx->shared_cache_mask = cx->cache_misses = 0;
}

static size_t shared_cache_size(const Context *cx) {
    return cx->shared_cache_mask ? (cx->shared_cache_mask + 1) * sizeof(PropertyCache) : 0;
}

void shared_cache_flush(Context *cx) {
    if (cx->shared_cache_mask) memset(cx->shared_cache, 0, shared_cache_size(cx));
    cx->cache_misses = 0;
}

void shared_cache_release(Context *cx) {
    if (cx->shared_cache_mask) mem_free(cx->shared_cache);
    gc_remove_external(&cx->heap, shared_cache_size(cx));
    shared_cache_init(cx);
}

/* The table grows when misses show it to be too small. Without memory for that, the worker is only slower. */
static void share(Context *cx, const PropertyCache *entry, const Shape *shape, CacheKind access) {
    uint32_t count = cx->shared_cache_mask + 1;
    if (++cx->cache_misses > MAX(count, 64) && count < MAX_SHARED_ENTRIES) {
        count = MAX(count * 4, 64);
        PropertyCache *table = mem_alloc_zeroed(count * sizeof *table);
        if (!table) return;
        shared_cache_release(cx);
        cx->shared_cache = table;
        cx->shared_cache_mask = count - 1;
        gc_add_external(&cx->heap, shared_cache_size(cx));
    }
    if (cx->shared_cache_mask) *shared_cache_entry(cx, shape, entry->key, access) = *entry;
}

static void fill(Context *cx, PropertyCache *cache, Shape *shape, CacheKind kind, PropertyKey key, Cell *holder,
                 uint32_t slot) {
    if (shape_has(shape, SHAPE_UNIQUE)) shape->cell.flags |= SHAPE_CACHED;
    gc_shade(&cx->heap, &shape->cell);
    gc_shade(&cx->heap, holder);
    gc_shade(&cx->heap, value_as_cell((Value){key.bits}));
    *cache = (PropertyCache){.shape = (uintptr_t)shape + kind,
                             .holder = (Object *)holder,
                             .key = key,
                             .slot = slot,
                             .epoch = cx->prototype_epoch};
}

static inline Lookup look_up(Context *cx, Object *o, PropertyKey key) {
    for (Object *holder = o; holder; holder = holder->shape->prototype) {
        if (kind_is_exotic(object_kind(holder)) && object_interceptor(holder, key)) return (Lookup){0};
        int32_t slot = object_find_slot(cx, holder, key);
        if (holder != o) holder->shape->cell.flags |= SHAPE_WATCHED;
        if (slot != SLOT_NOT_FOUND)
            return (Lookup){true, holder, (uint32_t)slot, shape_entry(holder->shape, (uint32_t)slot)->attributes};
    }
    return (Lookup){.is_cacheable = true};
}

Lookup cache_look_up(Context *cx, Object *o, PropertyKey key) { return look_up(cx, o, key); }

static bool fill_for_get(Context *cx, PropertyCache *cache, Object *o, PropertyKey key) {
    Lookup found = look_up(cx, o, key);
    if (!found.is_cacheable) return false;
    Object *holder = !found.holder ? (Object *)&absent_holder : found.holder == o ? NULL : found.holder;
    fill(cx, cache, o->shape,
         found.attributes & ATTR_ACCESSOR ? CACHE_GETTER
         : holder                         ? CACHE_INHERITED
                                          : CACHE_OWN,
         key, (Cell *)holder, found.slot);
    return true;
}

static Maybe fill_for_set(Context *cx, PropertyCache *cache, Object *o, PropertyKey key, uint32_t shape_limit) {
    if (shape_has(o->shape, SHAPE_LAZY_FUNCTION)) function_reify(cx, o);
    Lookup found = look_up(cx, o, key);
    if (found.attributes & ATTR_ACCESSOR) {
        fill(cx, cache, o->shape, CACHE_SETTER, key, found.holder == o ? NULL : &found.holder->cell, found.slot);
        return MAYBE_YES;
    }
    if (!found.is_cacheable || (found.holder && !(found.attributes & ATTR_WRITABLE))) return MAYBE_NO;
    if (found.holder == o) {
        o->cell.flags &= ~OBJECT_UNTOUCHED;
        fill(cx, cache, o->shape, CACHE_STORE, key, NULL, found.slot);
        return MAYBE_YES;
    }
    if (shape_has(o->shape, SHAPE_UNIQUE | SHAPE_NOT_EXTENSIBLE)) return MAYBE_NO;
    if (shape_slot_count(o->shape) >= shape_limit && !shape_find_transition(o->shape, key, ATTR_ALL)) {
        shape_begin_edit(cx, o);
        return MAYBE_NO;
    }
    Shape *next;
    TRY_OR(MAYBE_FAILED, next, shape_with(cx, o->shape, key, ATTR_ALL));
    CHECK_OR(MAYBE_FAILED, object_reserve_slots(cx, o, shape_slot_count(next)));
    fill(cx, cache, o->shape, CACHE_ADD, key, &next->cell, shape_slot_count(o->shape));
    return MAYBE_YES;
}

static inline PropertyKey cache_key(Context *cx, Script *script, uint32_t index) {
    PropertyKey key = script->caches[index].key;
    return key_is_none(key) ? script_key(cx, script, script->code->cache_keys[index]) : key;
}

Value cache_miss_get(Context *cx, Frame *frame, uint32_t index, Value base) {
    PropertyCache *cache = &frame->script->caches[index];
    PropertyKey key;
    TRY(key, cache_key(cx, frame->script, index));
    if (value_is_nullish(base)) return value_get(cx, base, key);
    Object *o = value_is_object(base) ? value_as_object(base) : primitive_prototype(cx, base);
    bool was_filled = cache->shape != 0;
    if (!fill_for_get(cx, cache, o, key)) return value_get(cx, base, key);
    if (was_filled) share(cx, cache, o->shape, CACHE_OWN);
    return VALUE_HOLE;
}

Value value_set(Context *cx, Value base, PropertyKey key, Value value, bool is_strict) {
    if (value_is_nullish(base)) return throw_type_error(cx, "Cannot set properties of %V (setting '%K')", base, key);
    Maybe result = object_set_with(cx, value_to_object(cx, base), key, value, base);
    return result_from_success(is_strict ? throw_if_refused(cx, result, base, key) : !FAILED(result));
}

Value cache_miss_set(Context *cx, Frame *frame, uint32_t index, Value base, Value value) {
    PropertyCache *cache = &frame->script->caches[index];
    PropertyKey key;
    TRY(key, cache_key(cx, frame->script, index));
    Maybe is_filled = MAYBE_NO;
    bool was_filled = cache->shape != 0;
    if (value_is_object(base)) TRY(is_filled, fill_for_set(cx, cache, value_as_object(base), key, SHAPE_SHARED_LIMIT));
    if (!is_filled) return value_set(cx, base, key, value, frame_is_strict(cx, frame));
    if (was_filled) share(cx, cache, value_as_object(base)->shape, CACHE_STORE);
    return VALUE_HOLE;
}

void cache_remember_slot(Context *cx, PropertyCache *cache, Object *o, PropertyKey key, uint32_t slot) {
    fill(cx, cache, o->shape, CACHE_OWN, key, NULL, slot);
}

void cache_remember_addition(Context *cx, PropertyCache *cache, Shape *before, Object *o, PropertyKey key) {
    if (!shape_has(o->shape, SHAPE_UNIQUE) && shape_without_last(o->shape) == before)
        fill(cx, cache, before, CACHE_ADD, key, &o->shape->cell, shape_slot_count(before));
}

Value cache_miss_define(Context *cx, Frame *frame, uint32_t index, Object *target, Value value) {
    PropertyKey key;
    TRY(key, cache_key(cx, frame->script, index));
    Shape *before = target->shape;
    CHECK(object_create_data(cx, target, key, value));
    if (!object_interceptor(target, key))
        cache_remember_addition(cx, &frame->script->caches[index], before, target, key);
    return VALUE_UNDEFINED;
}

Value cache_miss_object_literal(Context *cx, Frame *frame, uint32_t index) {
    Script *script = frame->script;
    const Constant *keys = &script->code->constants[script->code->cache_keys[index]];
    Shape *shape = realm_shape(cx, MEMO_OBJECT_SHAPE, INTRINSIC_OBJECT_PROTOTYPE, KIND_OBJECT);
    for (uint32_t i = 0; i < keys->count; i++) {
        PropertyKey key;
        TRY(key, script_key(cx, script, keys->parts[i]));
        TRY(shape, shape_with(cx, shape, key, ATTR_ALL));
    }
    fill(cx, &script->caches[index], shape, CACHE_OWN, KEY_NONE, NULL, 0);
    return VALUE_HOLE;
}

/* Caches an initialised data property of the global object or of the global lexical scope. */
static void fill_for_global(Context *cx, PropertyCache *cache, Value reference, PropertyKey key, Attributes required) {
    if (!value_is_object(reference) || object_kind(value_as_object(reference)) != KIND_OBJECT) return;
    Object *holder = value_as_object(reference);
    int32_t slot = object_find_slot(cx, holder, key);
    if (slot == SLOT_NOT_FOUND || value_is_hole(holder->slots[slot])) return;
    if ((shape_entry(holder->shape, (uint32_t)slot)->attributes & (required | ATTR_ACCESSOR)) == required)
        fill(cx, cache, holder->shape, CACHE_OWN, key, &holder->cell, (uint32_t)slot);
}

Value *global_slot(Context *cx, const Script *script, PropertyKey key, Attributes required) {
    Object *holder = global_holder(script, key);
    if (object_kind(holder) != KIND_OBJECT || !shape_has(holder->shape, SHAPE_UNIQUE)) return NULL;
    int32_t slot = object_find_slot(cx, holder, key);
    if (slot == SLOT_NOT_FOUND || value_is_hole(holder->slots[slot])) return NULL;
    if ((shape_entry(holder->shape, (uint32_t)slot)->attributes & (required | ATTR_ACCESSOR)) != required) return NULL;
    holder->shape->cell.flags |= SHAPE_WATCHED;
    return &holder->slots[slot];
}

static Value find_global(Context *cx, Frame *frame, uint32_t index, Attributes required, String **name) {
    PropertyKey key;
    Value reference;
    TRY(key, cache_key(cx, frame->script, index));
    TRY(reference, name_find(cx, frame->script, NULL, *name = key_as_atom(key)));
    fill_for_global(cx, &frame->script->caches[index], reference, key, required);
    return reference;
}

Value cache_miss_get_global(Context *cx, Frame *frame, uint32_t index, bool may_be_absent) {
    String *name;
    Value reference;
    TRY(reference, find_global(cx, frame, index, ATTR_NONE, &name));
    return may_be_absent && value_is_undefined(reference) ? reference : name_get(cx, reference, name, false);
}

Value cache_miss_set_global(Context *cx, Frame *frame, uint32_t index, Value value) {
    String *name;
    Value reference;
    TRY(reference, find_global(cx, frame, index, ATTR_WRITABLE, &name));
    return result_from_success(name_set(cx, reference, name, value, frame_is_strict(cx, frame)));
}

int32_t usual_instance_of_slot(Context *cx, Object *constructor) {
    if (object_kind(constructor) != KIND_FUNCTION && object_kind(constructor) != KIND_NATIVE_FUNCTION)
        return SLOT_NOT_FOUND;
    Lookup prototype = look_up(cx, constructor, KEY(prototype)),
           method = look_up(cx, constructor, SYMBOL_KEY(hasInstance));
    bool is_usual = method.holder && method.holder != constructor && method.attributes == ATTR_NONE &&
                    value_is_native(method.holder->slots[method.slot], function_has_instance);
    bool has_prototype = prototype.holder == constructor && !(prototype.attributes & ATTR_ACCESSOR);
    return is_usual && has_prototype ? (int32_t)prototype.slot : SLOT_NOT_FOUND;
}

Value cache_miss_instance_of(Context *cx, PropertyCache *cache, Value v, Value target) {
    int32_t slot = value_is_object(target) ? usual_instance_of_slot(cx, value_as_object(target)) : SLOT_NOT_FOUND;
    if (slot == SLOT_NOT_FOUND) return result_from_maybe(value_instance_of(cx, v, target));
    fill(cx, cache, value_as_object(target)->shape, CACHE_OWN, KEY_NONE, NULL, (uint32_t)slot);
    return result_from_maybe(ordinary_has_instance(cx, target, v));
}

/* ---- Computed keys, which have only the shared table ---- */

static inline PropertyKey quick_key(Context *cx, Value v) {
    return value_is_string(v) && string_is_atom(value_as_string(v)) ? key_from_atom(value_as_string(v))
                                                                    : value_to_key(cx, v);
}

Value cache_peek(Context *cx, Object *o, PropertyKey key) {
    const PropertyCache *entry = shared_cache_entry(cx, o->shape, key, CACHE_OWN);
    if (key_is(entry->key, key)) {
        if (cache_match(entry, o->shape) == CACHE_OWN) return o->slots[entry->slot];
        if (cache_match(entry, o->shape) == CACHE_INHERITED && entry->epoch == cx->prototype_epoch)
            return entry->holder->slots[entry->slot];
    }
    PropertyCache fresh;
    if (!fill_for_get(cx, &fresh, o, key) || cache_match(&fresh, o->shape) == CACHE_GETTER) return VALUE_HOLE;
    share(cx, &fresh, o->shape, CACHE_OWN);
    return (fresh.holder ? fresh.holder : o)->slots[fresh.slot];
}

Value keyed_get(Context *cx, Value base, Value name) {
    if (value_is_nullish(base) && value_is_object(name))
        return throw_type_error(cx, "Cannot read properties of %V", base);
    PropertyKey key;
    TRY(key, quick_key(cx, name));
    if (!value_is_object(base) || key_is_index(key) || shape_has(value_as_object(base)->shape, SHAPE_UNIQUE))
        return value_get(cx, base, key);
    Value value = cache_peek(cx, value_as_object(base), key);
    return value_is_hole(value) ? object_get(cx, value_as_object(base), key) : value;
}

static bool try_shared_set(Context *cx, const PropertyCache *entry, Object *o, Value value) {
    if (cache_match(entry, o->shape) == CACHE_ADD && entry->epoch == cx->prototype_epoch && entry->slot < o->cell.small)
        STORE(cx, o, shape, entry->next_shape);
    else if (cache_match(entry, o->shape) != CACHE_STORE)
        return false;
    object_set_slot(cx, o, entry->slot, value);
    return true;
}

Value cache_put(Context *cx, Object *o, PropertyKey key, Value value, uint32_t shape_limit) {
    const PropertyCache *entry = shared_cache_entry(cx, o->shape, key, CACHE_STORE);
    if (key_is(entry->key, key) && try_shared_set(cx, entry, o, value)) return VALUE_UNDEFINED;
    PropertyCache fresh;
    Maybe is_filled;
    TRY(is_filled, fill_for_set(cx, &fresh, o, key, shape_limit));
    if (is_filled) share(cx, &fresh, o->shape, CACHE_STORE);
    return is_filled && try_shared_set(cx, &fresh, o, value) ? VALUE_UNDEFINED : VALUE_HOLE;
}

Value keyed_set(Context *cx, Value base, Value name, Value value, bool is_strict) {
    if (value_is_nullish(base) && value_is_object(name))
        return throw_type_error(cx, "Cannot set properties of %V", base);
    PropertyKey key;
    TRY(key, quick_key(cx, name));
    if (!value_is_object(base)) return value_set(cx, base, key, value, is_strict);
    Object *o = value_as_object(base);
    if (key_is_index(key)) {
        Array *a = (Array *)o;
        if (object_kind(o) == KIND_ARRAY && key_as_index(key) == a->length && array_is_simple(cx, a))
            return result_from_success(array_push(cx, a, value));
    } else if (!shape_has(o->shape, SHAPE_UNIQUE)) {
        Value result = cache_put(cx, o, key, value, KEYED_SHAPE_LIMIT);
        if (!value_is_hole(result)) return result;
    }
    return value_set(cx, base, key, value, is_strict);
}
