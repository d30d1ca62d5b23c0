/* realm.c: realms, and making their intrinsics on first use. */
#include "vm/realm/realm.h"

#include "base/memory.h"
#include "vm/exec/error.h"
#include "vm/object/array.h"
#include "vm/object/function.h"
#include "vm/object/native.h"

#define INTRINSIC_SPEC(ID, name) [INTRINSIC_##ID] = &name##_spec,
static const IntrinsicSpec *const specs[INTRINSIC_COUNT] = {INTRINSICS(INTRINSIC_SPEC)};

static StaticLayout layouts[INTRINSIC_COUNT];

/* Layouts are made before any worker runs and never freed, so they come from static storage and cannot fail. */
static void *layout_storage(size_t size) {
    static _Alignas(CELL_ALIGNMENT) char storage[256 * KIB]; /* only the pages that are used take memory */
    static size_t used;
    size = align_up(size, CELL_ALIGNMENT);
    if (size > sizeof storage - used) PANIC("the built-ins have outgrown their static storage");
    if (used == 0) vmem_prefault(storage, 32 * KIB); /* about what a host takes */
    used += size;
    return storage + used - size;
}

/* So that making its object cannot fail. */
#define STATIC_LAYOUT_MAX (GC_SMALL_LIMIT / sizeof(Value) - 2)

static void layout_begin(StaticLayout *layout, uint32_t count) {
    if (count > STATIC_LAYOUT_MAX) PANIC("a static table has too many properties");
    layout->table = layout_storage(property_table_size(count));
    layout->specs = layout_storage(count * sizeof *layout->specs);
    layout->table->cell = (Cell){.kind = KIND_PROPERTY_TABLE, .gc_state = GC_STATE_STATIC};
    property_table_init(layout->table, count);
}

void static_layout_add(StaticLayout *layout, const PropertySpec *properties, uint32_t count) {
    for (const PropertySpec *spec = properties; count-- > 0; spec++) {
        layout->specs[layout->table->cell.count] = spec;
        property_table_append(layout->table, key_from_static_name(spec->name), property_spec_attributes(spec));
    }
}

void intrinsics_init(void) {
    for (IntrinsicId id = 0; id < INTRINSIC_COUNT; id++) {
        const IntrinsicSpec *spec = specs[id];
        if (!spec) continue;
        layout_begin(&layouts[id], spec->property_count + (spec->function ? 2 : 0));
        if (spec->function) {
            property_table_append(layouts[id].table, KEY(length), ATTR_CONFIGURABLE);
            property_table_append(layouts[id].table, KEY(name), ATTR_CONFIGURABLE);
        }
        static_layout_add(&layouts[id], spec->properties, spec->property_count);
    }
}

StaticLayout *global_layout_new(uint32_t count) {
    StaticLayout *layout = layout_storage(sizeof *layout);
    layout_begin(layout, global_spec.property_count + count);
    static_layout_add(layout, global_spec.properties, global_spec.property_count);
    return layout;
}

bool global_add_lazy(Context *cx, Object *global, const StaticLayout *layout, const PropertySpec *spec) {
    ASSERT(shape_has(global->shape, SHAPE_UNIQUE));
    global->shape->layout = layout;
    return object_add(cx, global, key_from_ascii(cx, spec->name), VALUE_LAZY, property_spec_attributes(spec));
}

static Object *make_from_layout(Context *cx, Realm *realm, const StaticLayout *layout, CellKind kind, Object *parent,
                                size_t size) {
    Shape *shape = shape_new_static(cx, realm, parent, layout->table);
    shape->layout = layout;
    shape->cell.small = kind_is_exotic(kind) ? kind : 0;
    uint32_t count = shape_slot_count(shape);
    ASSERT(count <= STATIC_LAYOUT_MAX);
    Vector *slots = count > UINT8_MAX / 2 ? vector_new(cx, count) : NULL;
    Object *o = object_alloc(cx, kind, shape, size, slots ? 0 : count);
    if (slots) {
        o->slots = slots->items;
        o->cell.small = (uint8_t)MIN(slots->cell.count, UINT8_MAX);
        o->cell.flags |= OBJECT_SLOTS_IN_VECTOR;
    }
    for (uint32_t i = 0; i < count; i++) o->slots[i] = VALUE_LAZY;
    o->cell.flags |= OBJECT_UNTOUCHED;
    return o;
}

const StaticLayout *static_layout_new(const PropertySpec *properties, uint32_t count) {
    StaticLayout *layout = layout_storage(sizeof *layout);
    layout_begin(layout, count);
    static_layout_add(layout, properties, count);
    return layout;
}

Object *object_new_lazy(Context *cx, const StaticLayout *layout, Object *prototype) {
    return make_from_layout(cx, current_realm(cx), layout, KIND_OBJECT, prototype, sizeof(Object));
}

Object *realm_make_intrinsic(Context *cx, Realm *realm, IntrinsicId id) {
    const IntrinsicSpec *spec = specs[id];
    bool is_callable = spec->function != NULL;
    IntrinsicId parent_id = spec->parent != INTRINSIC_USUAL ? spec->parent
                            : is_callable                   ? INTRINSIC_FUNCTION_PROTOTYPE
                                                            : INTRINSIC_OBJECT_PROTOTYPE;
    Object *parent = parent_id == INTRINSIC_NULL ? NULL : realm_intrinsic(cx, realm, parent_id);
    CellKind kind = is_callable ? KIND_NATIVE_FUNCTION : spec->kind ? spec->kind : KIND_OBJECT;
    size_t size = is_callable           ? sizeof(NativeFunction)
                  : kind == KIND_OBJECT ? sizeof(Object)
                  : kind == KIND_ARRAY  ? sizeof(Array)
                                        : sizeof(PrimitiveObject);
    Object *o = make_from_layout(cx, realm, &layouts[id], kind, parent, size);
    if (is_callable) {
        ((NativeFunction *)o)->spec = spec->function;
        o->cell.flags |= OBJECT_CALLABLE | (spec->function->is_constructor ? OBJECT_CONSTRUCTOR : 0);
    } else if (kind == KIND_ARRAY) {
        o->elements = ((Array *)o)->own_elements; /* native code reads any array's capacity */
    } else if (kind != KIND_OBJECT) {
        ((PrimitiveObject *)o)->value = kind == KIND_STRING_OBJECT   ? ATOM_VALUE(empty)
                                        : kind == KIND_NUMBER_OBJECT ? value_from_int(0)
                                                                     : VALUE_FALSE;
    }
    tuple_set(cx, realm_intrinsics(realm), id, value_from_object(o));
    if (spec->finish) {
        realm_enter(cx, realm);
        spec->finish(cx, o);
        realm_leave(cx);
    }
    return o;
}

/* NULL for a function's length and name. */
static const PropertySpec *original_spec(const StaticLayout *layout, PropertyKey key) {
    const Shape original = {.cell.count = layout->table->cell.count, .table = layout->table};
    int32_t index = shape_find(&original, key);
    return index == SLOT_NOT_FOUND ? NULL : layout->specs[index];
}

void intrinsic_materialize(Context *cx, Object *o, uint32_t slot) {
    PropertyKey key = shape_entry(o->shape, slot)->key;
    const PropertySpec *spec = original_spec(o->shape->layout, key);
    Value value;
    if (spec) {
        realm_enter(cx, object_realm(o));
        value = property_spec_instantiate(cx, spec);
        realm_leave(cx);
    } else {
        const NativeSpec *function = ((NativeFunction *)o)->spec;
        value = key_is(key, KEY(length)) ? value_from_int(function->length)
                                         : value_from_string(string_from_ascii(cx, function->name));
    }
    object_set_slot(cx, o, slot, value);
}

const NativeSpec *intrinsic_peek_constructor(const Object *o, uint32_t slot) {
    const PropertySpec *spec = original_spec(o->shape->layout, shape_entry(o->shape, slot)->key);
    return spec && spec->kind == SPEC_INTRINSIC ? specs[spec->intrinsic]->function : NULL;
}

static bool is_made_from(const Object *function, const NativeSpec *spec) {
    return function ? object_kind(function) == KIND_NATIVE_FUNCTION && ((const NativeFunction *)function)->spec == spec
                    : !spec;
}

bool intrinsic_still_has(Context *cx, IntrinsicId id, PropertyKey key) {
    const Realm *realm = current_realm(cx);
    const Object *o = realm->intrinsics[id];
    const PropertySpec *spec = original_spec(&layouts[id], key);
    int32_t slot = shape_find(o->shape, key);
    if (!spec || slot == SLOT_NOT_FOUND) return !spec && slot == SLOT_NOT_FOUND;
    Value value = o->slots[slot];
    if (value_is(value, VALUE_LAZY)) return true;
    if (spec->kind == SPEC_ACCESSOR)
        return value_is_internal(value) && is_made_from(((Accessor *)value_as_cell(value))->getter, spec->getter);
    if (!value_is_object(value)) return false;
    if (spec->kind == SPEC_INTRINSIC) return value_as_object(value) == realm->intrinsics[spec->intrinsic];
    return spec->kind == SPEC_METHOD && is_made_from(value_as_object(value), spec->method) &&
           object_realm(value_as_object(value)) == realm;
}

Realm *realm_new(Context *cx, RealmOptions options) {
    _Static_assert(sizeof(Tuple) + INTRINSIC_COUNT * sizeof(Value) <= GC_SMALL_LIMIT, "making a realm must not fail");
    Tuple *intrinsics = tuple_new(cx, INTRINSIC_COUNT);
    Realm *realm = CELL_NEW(cx, Realm, KIND_REALM);
    realm->intrinsics = (Object **)intrinsics->items;
    realm->compartment = ++cx->compartment_count;
    const StaticLayout *layout = options.global_layout ? options.global_layout : &layouts[INTRINSIC_GLOBAL];
    Object *parent = realm_intrinsic(cx, realm, INTRINSIC_OBJECT_PROTOTYPE);
    Object *global = make_from_layout(cx, realm, layout, options.exotic_global ? KIND_HOST_EXOTIC : KIND_OBJECT, parent,
                                      options.exotic_global ? sizeof(HostExotic) : sizeof(Object));
    if (options.exotic_global) ((HostExotic *)global)->methods = options.exotic_global;
    tuple_set(cx, intrinsics, INTRINSIC_GLOBAL, value_from_object(global));
    STORE(cx, realm, global, global);
    return realm;
}

Shape *realm_make_shape(Context *cx, MemoId memo, IntrinsicId prototype, CellKind kind) {
    Realm *realm = current_realm(cx);
    Shape *shape = shape_for_prototype(cx, realm, intrinsic(cx, prototype), kind);
    STORE(cx, realm, memos[memo], &shape->cell);
    return shape;
}

void realm_enter(Context *cx, Realm *realm) {
    Frame *frame = (Frame *)(cx->frame ? (char *)cx->frame->top : cx->vm_stack);
    ASSERT((char *)(frame + 1) <= cx->vm_stack_end);
    *frame = (Frame){.caller = cx->frame, .top = frame->registers, .realm = realm};
    cx->frame = frame;
}

Object *prototype_from_constructor(Context *cx, Value new_target, IntrinsicId fallback) {
    if (value_is_undefined(new_target)) return intrinsic(cx, fallback);
    Value prototype;
    TRY_OR(NULL, prototype, object_get(cx, value_as_object(new_target), KEY(prototype)));
    if (value_is_object(prototype)) return value_as_object(prototype);
    Realm *realm = function_realm(cx, value_as_object(new_target));
    return realm ? realm_intrinsic(cx, realm, fallback) : NULL;
}

Object *species_constructor(Context *cx, Object *o, IntrinsicId fallback) {
    Value constructor, species;
    TRY_OR(NULL, constructor, object_get(cx, o, KEY(constructor)));
    if (value_is_undefined(constructor)) return intrinsic(cx, fallback);
    if (!value_is_object(constructor))
        return FAIL(NULL, throw_type_error(cx, "The .constructor property is not an object"));
    if (value_as_object(constructor) == current_realm(cx)->intrinsics[fallback] &&
        intrinsic_is_original(cx, fallback, SYMBOL_KEY(species)))
        return value_as_object(constructor);
    TRY_OR(NULL, species, object_get(cx, value_as_object(constructor), SYMBOL_KEY(species)));
    if (value_is_nullish(species)) return intrinsic(cx, fallback);
    if (value_is_constructor(species)) return value_as_object(species);
    return FAIL(NULL, throw_type_error(cx, "object.constructor[Symbol.species] is not a constructor"));
}
