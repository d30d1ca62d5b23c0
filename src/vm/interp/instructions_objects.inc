/* instructions_objects.inc: part of interpret(): properties and literals. */

/* Calls out from the middle of an instruction, whose first operand takes the result unless `flags` discards it. */
#define STAGE(name, callee, receiver, count, frame_flags)                    \
    SLOW(staged, frame_stage(cx, callee, VALUE_UNDEFINED, receiver, count)); \
    staged->result_register = pc[1];                                         \
    staged->caller_length = LENGTH_##name;                                   \
    staged->flags = (frame_flags)

CASE(GET_NAMED) {
    const Object *o = value_as_object(R(2));
    const PropertyCache *cache = CACHE(3);
    if (UNLIKELY(!value_is_object(R(2)) || cache_match(cache, o->shape) != CACHE_OWN)) goto get_named;
    R(1) = o->slots[cache->slot];
    NEXT(GET_NAMED);
}

CASE(GET_METHOD) {
    const Object *o = value_as_object(R(2));
    const PropertyCache *cache = CACHE(3);
    if (UNLIKELY(!value_is_object(R(2)) || cache_match(cache, o->shape) != CACHE_INHERITED ||
                 cache->epoch != cx->prototype_epoch))
        goto get_named;
    R(1) = cache->holder->slots[cache->slot];
    NEXT(GET_METHOD);
}

CASE(GET_LENGTH) {
    Value base = R(2);
    if (LIKELY(value_is_kind(base, KIND_ARRAY)))
        R(1) = value_from_int64(value_as_array(base)->length);
    else if (value_is_string(base))
        R(1) = value_from_int((int32_t)string_length(value_as_string(base)));
    else
        goto get_named;
    NEXT(GET_LENGTH);
}

get_named : {
    Value base = R(2);
    PropertyCache *cache = CACHE(3);
    const Object *o = value_as_object(base);
    if (UNLIKELY(!value_is_object(base))) {
        if (value_is_nullish(base) || !(o = frame->realm->intrinsics[primitive_prototype_id(base)])) goto get_missed;
    }
    uintptr_t kind = cache_match(cache, o->shape);
    if (kind > CACHE_GETTER) {
        const PropertyCache *shared = shared_cache_entry(cx, o->shape, cache->key, CACHE_OWN);
        if (UNLIKELY((kind = cache_match(shared, o->shape)) > CACHE_GETTER || !key_is(shared->key, cache->key)))
            goto get_missed;
        *cache = *shared;
    }
    if (kind == CACHE_OWN) {
        R(1) = o->slots[cache->slot];
        NEXT(GET_NAMED);
    }
    if (UNLIKELY(cache->epoch != cx->prototype_epoch)) goto get_missed;
    if (LIKELY(kind == CACHE_INHERITED)) {
        R(1) = cache->holder->slots[cache->slot];
        NEXT(GET_NAMED);
    }
    Object *getter = ((Accessor *)value_as_cell((cache->holder ? cache->holder : o)->slots[cache->slot]))->getter;
    if (UNLIKELY(!getter)) {
        R(1) = VALUE_UNDEFINED;
        NEXT(GET_NAMED);
    }
    STAGE(GET_NAMED, value_from_object(getter), base, 0, 0);
    goto dispatch_staged;
}

get_missed : SLOW(result, cache_miss_get(cx, frame, operand_32(pc + 3), R(2)));
if (value_is_hole(result)) goto get_named;
R(1) = result;
NEXT(GET_NAMED);

CASE(SET_NAMED) {
    if (UNLIKELY(!value_is_object(R(1)))) goto set_missed;
    Object *o = value_as_object(R(1));
    PropertyCache *cache = CACHE(2);
    uintptr_t kind = cache_match(cache, o->shape);
    if (LIKELY(kind == CACHE_STORE)) {
        object_set_slot(cx, o, cache->slot, R(4));
        NEXT(SET_NAMED);
    }
    if (LIKELY(kind == CACHE_ADD && cache->epoch == cx->prototype_epoch)) {
        if (UNLIKELY(cache->slot >= o->cell.small)) {
            SLOW_CHECK(object_reserve_slots(cx, o, cache->slot + 1));
            goto op_SET_NAMED;
        }
        o->slots[cache->slot] = R(4);
        STORE(cx, o, shape, cache->next_shape);
        NEXT(SET_NAMED);
    }
    if (kind == CACHE_SETTER && cache->epoch == cx->prototype_epoch) {
        Object *setter = ((Accessor *)value_as_cell((cache->holder ? cache->holder : o)->slots[cache->slot]))->setter;
        if (UNLIKELY(!setter)) {
            SLOW_CHECK(value_set(cx, R(1), cache->key, R(4), frame_is_strict(cx, frame)));
            NEXT(SET_NAMED);
        }
        STAGE(SET_NAMED, value_from_object(setter), R(1), 1, FRAME_DISCARD);
        staged->registers[REG_FIRST_PARAMETER] = R(4);
        goto dispatch_staged;
    }
    const PropertyCache *shared = shared_cache_entry(cx, o->shape, cache->key, CACHE_STORE);
    kind = cache_match(shared, o->shape) ^ CACHE_STORE;
    if (kind >= CACHE_STORE || !key_is(shared->key, cache->key) || (kind != 0 && shared->epoch != cx->prototype_epoch))
        goto set_missed;
    *cache = *shared;
    goto op_SET_NAMED;
}

set_missed : SLOW(result, cache_miss_set(cx, frame, operand_32(pc + 2), R(1), R(4)));
if (value_is_hole(result)) goto op_SET_NAMED;
NEXT(SET_NAMED);

#define KEYED_LOAD(name, key)                                                                        \
    CASE(name) {                                                                                     \
        Value base = R(2), index = (key), value;                                                     \
        if (LIKELY(value_is_int(index))) {                                                           \
            if (LIKELY(value_is_object(base))) {                                                     \
                value = object_peek_element(value_as_object(base), (uint32_t)value_as_int(index));   \
                if (LIKELY(!value_is_hole(value))) {                                                 \
                    R(1) = value;                                                                    \
                    NEXT(name);                                                                      \
                }                                                                                    \
                value = missing_element_get_quickly(cx, value_as_object(base), value_as_int(index)); \
                if (LIKELY(!value_is_hole(value))) {                                                 \
                    R(1) = value;                                                                    \
                    NEXT(name);                                                                      \
                }                                                                                    \
            } else if (value_is_string(base)) {                                                      \
                const String *s = value_as_string(base);                                             \
                if (LIKELY((uint32_t)value_as_int(index) < string_length(s) && string_is_flat(s))) { \
                    uint16_t unit = chars_at(string_chars(s), (uint32_t)value_as_int(index));        \
                    if (LIKELY(unit <= 0xFF)) {                                                      \
                        R(1) = value_from_string(&static_unit_atoms[unit]);                          \
                        NEXT(name);                                                                  \
                    }                                                                                \
                }                                                                                    \
            }                                                                                        \
        }                                                                                            \
        SLOW_RESULT(name, keyed_get(cx, base, index));                                               \
    }
KEYED_LOAD(GET_KEYED, R(3))
KEYED_LOAD(GET_INDEX, value_from_int(pc[3]))

CASE(SET_KEYED) {
    Value base = R(1), index = R(2), value = R(3);
    if (LIKELY(value_is_int(index) && value_is_object(base)) &&
        LIKELY(element_set_quickly(cx, value_as_object(base), value_as_int(index), value)))
        NEXT(SET_KEYED);
    SLOW_CHECK(keyed_set(cx, base, index, value, frame_is_strict(cx, frame)));
    NEXT(SET_KEYED);
}

CASE(INSTANCEOF) {
    Value v = R(2), target = R(3);
    PropertyCache *cache = CACHE(4);
    if (LIKELY(value_is_object(target) && cache_match(cache, value_as_object(target)->shape) == CACHE_OWN &&
               cache->epoch == cx->prototype_epoch)) {
        Value prototype = value_as_object(target)->slots[cache->slot];
        const Object *o = value_is_object(v) ? value_as_object(v) : NULL;
        while (o && object_kind(o) != KIND_PROXY && o->shape->prototype != value_as_object(prototype))
            o = o->shape->prototype;
        if (LIKELY(value_is_object(prototype) && value_is_callable(target) && (!o || object_kind(o) != KIND_PROXY))) {
            R(1) = value_from_bool(o != NULL);
            NEXT(INSTANCEOF);
        }
    }
    SLOW_RESULT(INSTANCEOF, cache_miss_instance_of(cx, cache, v, target));
}

/* ---- super, and private names ---- */

LOAD(SUPER_BASE, value_from_object_or_null(((Function *)value_as_object(R(2)))->home->shape->prototype))
LOAD(SUPER_CONSTRUCTOR, value_from_object_or_null(value_as_object(R(2))->shape->prototype))
CASE(GET_SUPER) SLOW_RESULT(GET_SUPER, super_get(cx, R(2), R(3), R(4)));

#define PRIVATE_IS_CACHED(base, name, kind)                                                       \
    LIKELY(value_is_object(base) && cache_match(cache, value_as_object(base)->shape) == (kind) && \
           cache->key.bits == (name).bits)

CASE(GET_PRIVATE) {
    PropertyCache *cache = CACHE(4);
    if (PRIVATE_IS_CACHED(R(2), R(3), CACHE_OWN))
        R(1) = value_as_object(R(2))->slots[cache->slot];
    else
        SLOW_RESULT(GET_PRIVATE, private_get(cx, cache, R(2), value_as_symbol(R(3))));
    NEXT(GET_PRIVATE);
}

CASE(SET_PRIVATE) {
    PropertyCache *cache = CACHE(4);
    if (PRIVATE_IS_CACHED(R(1), R(2), CACHE_OWN))
        object_set_slot(cx, value_as_object(R(1)), cache->slot, R(3));
    else
        SLOW_CHECK(private_set(cx, cache, R(1), value_as_symbol(R(2)), R(3)));
    NEXT(SET_PRIVATE);
}

CASE(DEFINE_PRIVATE) {
    PropertyCache *cache = CACHE(4);
    Object *o = value_as_object(R(1));
    if (PRIVATE_IS_CACHED(R(1), R(2), CACHE_ADD) && cache->slot < o->cell.small) {
        o->slots[cache->slot] = R(3);
        STORE(cx, o, shape, cache->next_shape);
    } else {
        SLOW_CHECK(private_define(cx, cache, o, value_as_symbol(R(2)), R(3)));
    }
    NEXT(DEFINE_PRIVATE);
}

CASE(INIT_FIELDS) {
    Object *initializer = ((Function *)value_as_object(R(2)))->initializer;
    if (!initializer) NEXT(INIT_FIELDS);
    STAGE(INIT_FIELDS, value_from_object(initializer), R(1), 0, FRAME_DISCARD);
    goto dispatch_staged;
}

/* ---- Literals ---- */

CASE(NEW_OBJECT) {
    SAVE();
    Shape *shape = realm_shape(cx, MEMO_OBJECT_SHAPE, INTRINSIC_OBJECT_PROTOTYPE, KIND_OBJECT);
    R(1) = value_from_object(object_alloc(cx, KIND_OBJECT, shape, sizeof(Object), MIN(MAX((pc[2] + 1u) & ~1u, 4), 64)));
    NEXT(NEW_OBJECT);
}

CASE(OBJECT_LITERAL) {
    if (UNLIKELY(!CACHE(2)->shape)) SLOW_CHECK(cache_miss_object_literal(cx, frame, operand_32(pc + 2)));
    SAVE();
    uint32_t count = pc[4];
    Object *o = object_alloc(cx, KIND_OBJECT, (Shape *)CACHE(2)->shape, sizeof(Object), (count + 1) & ~1u);
    for (uint32_t i = 0; i < count; i++) ((Value *)(o + 1))[i] = R(LENGTH_OBJECT_LITERAL + i);
    R(1) = value_from_object(o);
    pc += LENGTH_OBJECT_LITERAL + count;
    DISPATCH();
}

CASE(DEFINE_NAMED) {
    Object *o = value_as_object(R(1));
    const PropertyCache *cache = CACHE(2);
    if (LIKELY(cache_match(cache, o->shape) == CACHE_ADD && cache->slot < o->cell.small)) {
        o->slots[cache->slot] = R(4);
        STORE(cx, o, shape, cache->next_shape);
    } else {
        SLOW_CHECK(cache_miss_define(cx, frame, operand_32(pc + 2), o, R(4)));
    }
    NEXT(DEFINE_NAMED);
}

CASE(NEW_ARRAY) {
    uint32_t count = pc[2];
    Array *a;
    SLOW(a, array_new(cx, count));
    for (uint32_t i = 0; i < count; i++) a->object.elements[i] = R(LENGTH_NEW_ARRAY + i);
    a->object.cell.count = a->length = count;
    R(1) = value_from_array(a);
    pc += LENGTH_NEW_ARRAY + count;
    DISPATCH();
}

CASE(ARRAY_APPEND) {
    SLOW_CHECK(array_push(cx, value_as_array(R(1)), R(2)));
    NEXT(ARRAY_APPEND);
}

CASE(CLOSURE) {
    SAVE();
    R(1) =
        value_from_object(&function_new(cx, script_child(cx, frame->script, operand_32(pc + 2)), frame->env)->object);
    NEXT(CLOSURE);
}

CASE(CHECK_DESTRUCTURABLE) {
    if (UNLIKELY(value_is_nullish(R(1)))) THROW(throw_not_destructurable(cx, R(1)));
    NEXT(CHECK_DESTRUCTURABLE);
}
