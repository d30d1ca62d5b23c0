/* slots.c: slots are numbered in the order in which the process first sets them, so the common ones share a few pages.
 */
#include "vm/realm/slots.h"

#include "vm/object/function.h"

static uint32_t slot_number(RealmSlot *slot) {
    static atomic_uint last_number;
    unsigned number = slot->number;
    if (number != 0) return number;
    unsigned fresh = ++last_number;
    if (sizeof(Tuple) + (fresh / SLOTS_PER_PAGE + 2) * sizeof(Value) > GC_SMALL_LIMIT) PANIC("too many realm slots");
    return atomic_compare_exchange_strong(&slot->number, &number, fresh) ? fresh : number;
}

void slot_set(Context *cx, RealmSlot *slot, Value value) {
    Realm *realm = current_realm(cx);
    uint32_t number = slot_number(slot), index = number / SLOTS_PER_PAGE;
    Tuple *pages = (Tuple *)realm->memos[MEMO_SLOTS];
    if (!pages || index >= pages->cell.count) {
        Tuple *longer = tuple_new(cx, (index + 1) | 1);
        if (pages) memcpy(longer->items, pages->items, pages->cell.count * sizeof(Value));
        STORE(cx, realm, memos[MEMO_SLOTS], &(pages = longer)->cell);
    }
    if (!pages->items[index].bits)
        tuple_set(cx, pages, index, value_from_internal(&tuple_new(cx, SLOTS_PER_PAGE)->cell));
    tuple_set(cx, (Tuple *)value_as_cell(pages->items[index]), number % SLOTS_PER_PAGE, value);
}

Object *slot_table(Context *cx, RealmSlot *slot) {
    if (value_is_undefined(slot_get(cx, slot)))
        slot_set(cx, slot, value_from_object(object_new_with_prototype(cx, NULL)));
    return value_as_object(slot_get(cx, slot));
}

Value slot_function(Context *cx, RealmSlot *slot, const NativeSpec *spec) {
    if (value_is_undefined(slot_get(cx, slot))) slot_set(cx, slot, value_from_object(native_new(cx, spec)));
    return slot_get(cx, slot);
}

void object_spec_share(const ObjectSpec *spec) {
    if (!spec->state->layout) spec->state->layout = static_layout_new(spec->properties, spec->property_count);
}

/* A table of some size can be refused memory. The worker is then ending, and the object need not be whole. */
static void add_properties(Context *cx, Object *o, const PropertySpec *properties, uint32_t count) {
    if (!object_put_specs(cx, o, properties, count)) ASSERT(cx->unwind == UNWIND_STOP);
}

Object *spec_object(Context *cx, const ObjectSpec *spec) {
    Value made = slot_get(cx, &spec->state->object);
    if (LIKELY(value_is_object(made))) return value_as_object(made);
    Object *parent = spec->parent                                ? spec_object(cx, spec->parent)
                     : spec->intrinsic_parent == INTRINSIC_USUAL ? intrinsic(cx, INTRINSIC_OBJECT_PROTOTYPE)
                                                                 : intrinsic(cx, spec->intrinsic_parent);
    const StaticLayout *layout = spec->state->layout;
    Object *o = layout ? object_new_lazy(cx, layout, parent) : object_new_with_prototype(cx, parent);
    slot_set(cx, &spec->state->object, value_from_object(o));
    if (!layout) add_properties(cx, o, spec->properties, spec->property_count);
    if (spec->finish) spec->finish(cx, o);
    return o;
}

Object *spec_constructor(Context *cx, const ObjectSpec *spec) {
    Object *prototype = spec_object(cx, spec); /* which may ask for the constructor in its turn */
    Value made = slot_get(cx, &spec->state->constructor);
    if (value_is_object(made)) return value_as_object(made);
    Object *constructor = native_new(cx, spec->constructor);
    slot_set(cx, &spec->state->constructor, value_from_object(constructor));
    function_reify(cx, constructor);
    object_put(cx, constructor, KEY(prototype), value_from_object(prototype), ATTR_NONE);
    if (spec->parent) ordinary_set_prototype(cx, constructor, spec_constructor(cx, spec->parent));
    add_properties(cx, constructor, spec->statics, spec->static_count);
    return constructor;
}

Object *spec_prototype_for(Context *cx, Value new_target, const ObjectSpec *fallback) {
    if (value_is_undefined(new_target)) return spec_object(cx, fallback);
    Value prototype;
    Realm *realm;
    TRY_OR(NULL, prototype, object_get(cx, value_as_object(new_target), KEY(prototype)));
    if (value_is_object(prototype)) return value_as_object(prototype);
    TRY_OR(NULL, realm, function_realm(cx, value_as_object(new_target)));
    realm_enter(cx, realm);
    Object *own = spec_object(cx, fallback);
    realm_leave(cx);
    return own;
}

Instance *instance_new(Context *cx, const ObjectSpec *type, Object *prototype, uint32_t field_count) {
    Instance *instance = (Instance *)object_new_kind(cx, KIND_INSTANCE, prototype ? prototype : spec_object(cx, type),
                                                     sizeof *instance + field_count * sizeof(Value));
    instance->type = type;
    instance->count = field_count;
    for (uint32_t i = 0; i < field_count; i++) instance->fields[i] = VALUE_UNDEFINED;
    return instance;
}
