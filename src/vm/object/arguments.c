/* arguments.c: arguments objects and rest parameters. https://tc39.es/ecma262/#sec-arguments-exotic-objects */
#include "vm/exec/call.h"
#include "vm/heap/layouts.h"
#include "vm/object/array.h"

/* A mapped index is kept in the shape, not as an element, so that no fast path reads it; its value is in `env`. */
typedef struct MappedArguments {
    Object object;
    Env *env;
    Tuple *slots; /* by index: the parameter's slot in `env`, or 0 once it is unmapped */
} MappedArguments;
CHECK_LAYOUT(MappedArguments);

enum { SLOT_LENGTH, SLOT_CALLEE, SLOT_ITERATOR, SLOT_COUNT, OWN_ELEMENTS_LIMIT = 32 };

static Shape *arguments_shape(Context *cx, ArgumentsMode mode) {
    Realm *realm = current_realm(cx);
    MemoId memo = mode == ARGUMENTS_UNMAPPED ? MEMO_STRICT_ARGUMENTS_SHAPE
                  : mode == ARGUMENTS_COPIED ? MEMO_SLOPPY_ARGUMENTS_SHAPE
                                             : MEMO_MAPPED_ARGUMENTS_SHAPE;
    if (LIKELY(realm->memos[memo])) return (Shape *)realm->memos[memo];
    Shape *shape = shape_for_prototype(cx, realm, intrinsic(cx, INTRINSIC_OBJECT_PROTOTYPE),
                                       mode == ARGUMENTS_MAPPED ? KIND_MAPPED_ARGUMENTS : KIND_ARGUMENTS);
    shape = shape_with(cx, shape, KEY(length), ATTR_HIDDEN);
    shape = shape_with(cx, shape, KEY(callee), mode == ARGUMENTS_UNMAPPED ? ATTR_ACCESSOR : ATTR_HIDDEN);
    shape = shape_with(cx, shape, SYMBOL_KEY(iterator), ATTR_HIDDEN);
    STORE(cx, realm, memos[memo], &shape->cell);
    return shape;
}

static Value thrower_accessor(Context *cx) {
    Realm *realm = current_realm(cx);
    if (!realm->memos[MEMO_THROWER]) {
        Object *thrower = intrinsic(cx, INTRINSIC_THROW_TYPE_ERROR);
        STORE(cx, realm, memos[MEMO_THROWER], &accessor_new(cx, thrower, thrower)->cell);
    }
    return value_from_internal(realm->memos[MEMO_THROWER]);
}

static bool map_parameters(Context *cx, MappedArguments *arguments, const Frame *frame) {
    Tuple *slots;
    TRY_OR(false, slots, tuple_new(cx, MIN(frame->argument_count, frame->script->parameter_count)));
    arguments->env = frame->env;
    STORE(cx, arguments, slots, slots);
    for (uint32_t i = 0; i < slots->cell.count; i++) {
        uint16_t slot = frame->script->code->parameter_slots[i];
        if (slot == UINT16_MAX) continue;
        slots->items[i] = value_from_int(slot);
        arguments->object.elements[i] = VALUE_HOLE;
        CHECK_OR(false, object_add_to_shape(cx, &arguments->object, key_from_index(i), VALUE_UNDEFINED, ATTR_ALL));
    }
    return true;
}

Value arguments_new(Context *cx, Frame *frame, ArgumentsMode mode) {
    uint32_t count = frame->argument_count;
    Value callee = mode == ARGUMENTS_UNMAPPED ? thrower_accessor(cx) : frame->registers[REG_CALLEE];
    Object *values = intrinsic(cx, INTRINSIC_ARRAY_VALUES);
    bool is_mapped = mode == ARGUMENTS_MAPPED;
    uint32_t own = count <= OWN_ELEMENTS_LIMIT ? count : 0;
    /* The elements follow the slots, after a word that holds their capacity. */
    Object *o = object_alloc(cx, is_mapped ? KIND_MAPPED_ARGUMENTS : KIND_ARGUMENTS, arguments_shape(cx, mode),
                             is_mapped ? sizeof(MappedArguments) : sizeof(Object), SLOT_COUNT + 1 + own);
    o->cell.small = SLOT_COUNT;
    o->slots[SLOT_LENGTH] = value_from_int((int32_t)count);
    o->slots[SLOT_CALLEE] = callee;
    o->slots[SLOT_ITERATOR] = value_from_object(values);
    o->slots[SLOT_COUNT].bits = (uint64_t)own << 32;
    o->elements = o->slots + SLOT_COUNT + 1;
    if (count > own) CHECK(object_reserve_elements(cx, o, count));
    for (uint32_t i = 0; i < count; i++) o->elements[i] = *frame_argument(frame, i);
    o->cell.count = count;
    if (is_mapped) CHECK(map_parameters(cx, (MappedArguments *)o, frame));
    return value_from_object(o);
}

Value rest_arguments_new(Context *cx, Frame *frame) {
    return result_from_array(
        array_from_values(cx, frame->registers + frame->script->register_count, frame_extra_count(frame)));
}

/* The entry of `slots`, if the index is still mapped. */
static Value *mapping_of(Object *o, PropertyKey key) {
    Tuple *slots = ((MappedArguments *)o)->slots;
    return key_as_index(key) < slots->cell.count && slots->items[key_as_index(key)].bits
               ? &slots->items[key_as_index(key)]
               : NULL;
}

static Maybe mapped_get_own(Context *cx, Object *o, PropertyKey key, Descriptor *out) {
    Maybe found = ordinary_get_own(cx, o, key, out);
    if (mapping_of(o, key)) out->value = ((MappedArguments *)o)->env->slots[value_as_int(*mapping_of(o, key))];
    return found;
}

static Maybe mapped_define(Context *cx, Object *o, PropertyKey key, const Descriptor *change) {
    Value *mapping = mapping_of(o, key);
    if (!mapping) return ordinary_define(cx, o, key, change);
    Env *env = ((MappedArguments *)o)->env;
    uint32_t slot = (uint32_t)value_as_int(*mapping);
    object_set_slot(cx, o, (uint32_t)shape_find(o->shape, key), env->slots[slot]);
    Maybe defined = ordinary_define(cx, o, key, change);
    if (defined != MAYBE_YES) return defined;
    if (change->has_value) env_set(cx, env, slot, change->value);
    if (descriptor_is_accessor(change) || (change->has_writable && !change->writable)) mapping->bits = 0;
    return MAYBE_YES;
}

static Maybe mapped_delete(Context *cx, Object *o, PropertyKey key) {
    Maybe deleted = ordinary_delete(cx, o, key);
    if (deleted == MAYBE_YES && mapping_of(o, key)) mapping_of(o, key)->bits = 0;
    return deleted;
}

const ExoticMethods mapped_arguments_methods = {
    .get_own = mapped_get_own, .define = mapped_define, .remove = mapped_delete, .intercepts = key_is_index};
