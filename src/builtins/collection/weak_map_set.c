/* weak_map_set.c: WeakMap and WeakSet.
 * https://tc39.es/ecma262/#sec-weakmap-objects, https://tc39.es/ecma262/#sec-weakset-objects */
#include "builtins/collection/methods.h"
#include "vm/heap/weak.h"

static WeakTable *this_table(Context *cx, Args args, CellKind kind) {
    return (WeakTable *)this_of_kind(cx, args, kind);
}

static bool require_key(Context *cx, const WeakTable *table, Value key) {
    if (LIKELY(value_can_be_weak(key))) return true;
    const char *place = object_kind(&table->object) == KIND_WEAK_MAP ? "as weak map key" : "in weak set";
    return FAIL(false, throw_type_error(cx, "Invalid value used %s", place));
}

/* A hole if it is absent. */
static Value lookup(const WeakTable *table, Value key) {
    return value_can_be_weak(key) ? weak_table_get(table, key) : VALUE_HOLE;
}

static Value weak_construct(Context *cx, Args args) {
    CellKind kind = args_variant(args);
    Object *prototype;
    CHECK(args_require_new(cx, args));
    IntrinsicId usual = kind == KIND_WEAK_MAP ? INTRINSIC_WEAK_MAP_PROTOTYPE : INTRINSIC_WEAK_SET_PROTOTYPE;
    TRY(prototype, prototype_from_constructor(cx, args_new_target(args), usual));
    return collection_fill(cx, &weak_table_new(cx, kind, prototype)->object, args_get(args, 0));
}

static Value weak_map_get(Context *cx, Args args) {
    WeakTable *table;
    TRY(table, this_table(cx, args, KIND_WEAK_MAP));
    Value value = lookup(table, args_get(args, 0));
    return value_is_hole(value) ? VALUE_UNDEFINED : value;
}

static Value weak_has(Context *cx, Args args) {
    WeakTable *table;
    TRY(table, this_table(cx, args, args_variant(args)));
    return value_from_bool(!value_is_hole(lookup(table, args_get(args, 0))));
}

/* set() and add(). */
static Value weak_insert(Context *cx, Args args) {
    WeakTable *table;
    TRY(table, this_table(cx, args, args_variant(args)));
    CHECK(require_key(cx, table, args_get(args, 0)));
    CHECK(weak_table_set(cx, table, args.values[0],
                         args_variant(args) == KIND_WEAK_MAP ? args_get(args, 1) : VALUE_TRUE));
    return args_this(args);
}

static Value weak_delete(Context *cx, Args args) {
    WeakTable *table;
    TRY(table, this_table(cx, args, args_variant(args)));
    if (!value_can_be_weak(args_get(args, 0)) || !weak_table_remove(table, args.values[0])) return VALUE_FALSE;
    CHECK(weak_table_trim(cx, table));
    return VALUE_TRUE;
}

/* getOrInsert() and, if the variant is true, getOrInsertComputed(). */
static Value weak_map_get_or_insert(Context *cx, Args args) {
    WeakTable *table;
    Value key = args_get(args, 0), value = args_get(args, 1);
    TRY(table, this_table(cx, args, KIND_WEAK_MAP));
    CHECK(require_key(cx, table, key));
    if (args_variant(args)) CHECK(require_callable(cx, value));
    Value found = weak_table_get(table, key);
    if (!value_is_hole(found)) return found;
    if (args_variant(args)) TRY(value, call_function(cx, value, VALUE_UNDEFINED, ARGS(key)));
    CHECK(weak_table_set(cx, table, key, value));
    return value;
}

static const PropertySpec weak_map_statics[] = {PROTOTYPE_PROPERTY(INTRINSIC_WEAK_MAP_PROTOTYPE)};

static const PropertySpec weak_map_methods[] = {
    CONSTRUCTOR_PROPERTY(INTRINSIC_WEAK_MAP),
    METHOD("delete", 1, weak_delete, .variant = KIND_WEAK_MAP),
    METHOD("get", 1, weak_map_get),
    METHOD("set", 2, weak_insert, .variant = KIND_WEAK_MAP),
    METHOD("has", 1, weak_has, .variant = KIND_WEAK_MAP),
    METHOD("getOrInsert", 2, weak_map_get_or_insert),
    METHOD("getOrInsertComputed", 2, weak_map_get_or_insert, .variant = true),
    TO_STRING_TAG("WeakMap"),
};

static const PropertySpec weak_set_statics[] = {PROTOTYPE_PROPERTY(INTRINSIC_WEAK_SET_PROTOTYPE)};

static const PropertySpec weak_set_methods[] = {
    CONSTRUCTOR_PROPERTY(INTRINSIC_WEAK_SET),
    METHOD("delete", 1, weak_delete, .variant = KIND_WEAK_SET),
    METHOD("has", 1, weak_has, .variant = KIND_WEAK_SET),
    METHOD("add", 1, weak_insert, .variant = KIND_WEAK_SET),
    TO_STRING_TAG("WeakSet"),
};

const IntrinsicSpec weak_map_constructor_spec = {CONSTRUCTOR("WeakMap", 0, weak_construct, .variant = KIND_WEAK_MAP),
                                                 PROPERTIES(weak_map_statics)};
const IntrinsicSpec weak_map_prototype_spec = {PROPERTIES(weak_map_methods)};
const IntrinsicSpec weak_set_constructor_spec = {CONSTRUCTOR("WeakSet", 0, weak_construct, .variant = KIND_WEAK_SET),
                                                 PROPERTIES(weak_set_statics)};
const IntrinsicSpec weak_set_prototype_spec = {PROPERTIES(weak_set_methods)};
