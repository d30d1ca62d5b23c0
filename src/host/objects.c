/* objects.c: what a realm keeps for this layer: its slots, and the objects that static tables describe. */
#include "host/library.h"

enum {
    FIRST_OBJECT = MAX_SLOT_COUNT,
    FIRST_CONSTRUCTOR = FIRST_OBJECT + MAX_OBJECT_COUNT,
    STATE_SIZE = FIRST_CONSTRUCTOR + MAX_OBJECT_COUNT
};

void node_objects_init(const WebHost *host) {
    for (NodeObjectId id = 0; id < MAX_OBJECT_COUNT; id++) {
        const NodeObjectSpec *spec = host->objects[id];
        if (spec) host->layouts[id] = static_layout_new(spec->properties, spec->property_count);
    }
}

static Tuple *realm_state(Context *cx) {
    Realm *realm = current_realm(cx);
    if (UNLIKELY(!realm->memos[MEMO_HOST])) STORE(cx, realm, memos[MEMO_HOST], &tuple_new(cx, STATE_SIZE)->cell);
    return (Tuple *)realm->memos[MEMO_HOST];
}

Value node_slot(Context *cx, NodeSlot slot) {
    Value value = realm_state(cx)->items[slot];
    return value.bits ? value : VALUE_UNDEFINED;
}

void node_set_slot(Context *cx, NodeSlot slot, Value value) { tuple_set(cx, realm_state(cx), slot, value); }

Object *node_slot_table(Context *cx, NodeSlot slot) {
    if (value_is_undefined(node_slot(cx, slot)))
        node_set_slot(cx, slot, value_from_object(object_new_with_prototype(cx, NULL)));
    return value_as_object(node_slot(cx, slot));
}

Object *node_object(Context *cx, NodeObjectId id) {
    Tuple *state = realm_state(cx);
    Object *o = value_as_object(state->items[FIRST_OBJECT + id]);
    if (o) return o;
    const NodeObjectSpec *spec = web_host(cx)->objects[id];
    o = object_new_lazy(cx, web_host(cx)->layouts[id],
                        spec->parent ? node_object(cx, spec->parent) : intrinsic(cx, INTRINSIC_OBJECT_PROTOTYPE));
    tuple_set(cx, state, FIRST_OBJECT + id, value_from_object(o));
    if (spec->finish) spec->finish(cx, o);
    return o;
}

Object *node_constructor(Context *cx, NodeObjectId prototype) {
    Tuple *state = realm_state(cx);
    Object *constructor = value_as_object(state->items[FIRST_CONSTRUCTOR + prototype]);
    if (constructor) return constructor;
    const NodeObjectSpec *spec = web_host(cx)->objects[prototype];
    constructor = native_new(cx, spec->constructor);
    function_reify(cx, constructor);
    object_put(cx, constructor, KEY(prototype), value_from_object(node_object(cx, prototype)), ATTR_NONE);
    if (spec->parent) ordinary_set_prototype(cx, constructor, node_constructor(cx, spec->parent));
    tuple_set(cx, state, FIRST_CONSTRUCTOR + prototype, value_from_object(constructor));
    return constructor;
}
