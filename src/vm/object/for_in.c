/* for_in.c: EnumerateObjectProperties. https://tc39.es/ecma262/#sec-enumerate-object-properties */
#include "vm/object/for_in.h"

#include "vm/heap/layouts.h"
#include "vm/object/array.h"
#include "vm/value/convert.h"

typedef struct ForIn {
    Cell cell; /* count is the next key's index */
    Object *object;
    Shape *shape; /* if not NULL, no key has been deleted while the object has this shape */
    Cell *keys;   /* the shape's Tuple, or an Array */
} ForIn;
CHECK_INTERNAL_LAYOUT(ForIn);

static bool may_have_enumerable(const Object *o) {
    if (object_element_count(o) != 0 || (kind_is_exotic(object_kind(o)) && object_kind(o) != KIND_ARRAY)) return true;
    return shape_slot_count(o->shape) != 0 && (o->shape->table->cell.flags & TABLE_HAS_ENUMERABLE);
}

static bool may_inherit_keys(const Object *o) {
    if (object_kind(o) == KIND_PROXY) return true;
    while ((o = o->shape->prototype)) {
        if (may_have_enumerable(o)) return true;
    }
    return false;
}

static Array *list_with_inherited(Context *cx, Object *o) {
    Array *keys = array_new(cx, 0), *own;
    Object *seen = object_new_with_prototype(cx, NULL);
    shape_begin_edit(cx, seen);
    for (Value holder = value_from_object(o); !value_is_null(holder);) {
        TRY_OR(NULL, own, object_own_keys(cx, value_as_object(holder), KEYS_STRINGS));
        for (uint32_t i = 0; i < own->length; i++) {
            PropertyKey key;
            Descriptor descriptor;
            Maybe found;
            CHECK_OR(NULL, context_poll(cx));
            TRY_OR(NULL, key, value_to_key(cx, array_at(own, i)));
            if (ordinary_get_own(cx, seen, key, NULL)) continue;
            TRY_OR(NULL, found, object_get_own(cx, value_as_object(holder), key, &descriptor));
            if (found) CHECK_OR(NULL, object_add(cx, seen, key, VALUE_TRUE, ATTR_ALL));
            if (found && descriptor.enumerable) CHECK_OR(NULL, array_push(cx, keys, array_at(own, i)));
        }
        TRY_OR(NULL, holder, object_get_prototype(cx, value_as_object(holder)));
        CHECK_OR(NULL, context_poll(cx));
    }
    return keys;
}

Value for_in_open(Context *cx, Value subject) {
    if (value_is_nullish(subject)) return VALUE_UNDEFINED;
    Object *o = value_to_object(cx, subject);
    Shape *shape = NULL;
    Cell *keys;
    if (may_inherit_keys(o))
        TRY(keys, (Cell *)list_with_inherited(cx, o));
    else if (object_element_count(o) != 0 || kind_is_exotic(object_kind(o)) ||
             shape_has(o->shape, SHAPE_UNIQUE | SHAPE_HAS_INDEX_KEYS | SHAPE_LAZY_FUNCTION))
        TRY(keys, (Cell *)object_own_keys(cx, o, KEYS_STRINGS | KEYS_ENUMERABLE));
    else
        TRY(keys, (Cell *)shape_enumerable_keys(cx, shape = o->shape));
    ForIn *loop = CELL_NEW(cx, ForIn, KIND_FOR_IN);
    loop->object = o;
    loop->shape = shape;
    loop->keys = keys;
    return value_from_internal(&loop->cell);
}

Value for_in_next(Context *cx, Value enumeration) {
    if (value_is_undefined(enumeration)) return VALUE_HOLE;
    ForIn *loop = (ForIn *)value_as_cell(enumeration);
    while (loop->cell.count < loop->keys->count) {
        Value name =
            (loop->shape ? ((Tuple *)loop->keys)->items : ((Object *)loop->keys)->elements)[loop->cell.count++];
        if (loop->shape == loop->object->shape || object_kind(loop->object) == KIND_PROXY) return name;
        PropertyKey key;
        Maybe is_present;
        TRY(key, value_to_key(cx, name));
        TRY(is_present, object_has(cx, loop->object, key));
        if (is_present) return name;
        CHECK(context_poll(cx));
    }
    return VALUE_HOLE;
}
