/* map_set.c: Map, Set and their iterators.
 * https://tc39.es/ecma262/#sec-map-objects, https://tc39.es/ecma262/#sec-set-objects */
#include "builtins/collection/methods.h"

static Value map_get(Context *cx, Args args) {
    Collection *map;
    TRY(map, this_collection(cx, args, KIND_MAP));
    Value value = collection_get(cx, map, args_get(args, 0));
    return value_is_hole(value) ? VALUE_UNDEFINED : value;
}

/* set() and add(). */
static Value collection_insert(Context *cx, Args args) {
    Collection *c;
    TRY(c, this_collection(cx, args, args_variant(args)));
    CHECK(collection_put(cx, c, args_get(args, 0), args_get(args, 1)));
    return args_this(args);
}

Value collection_has(Context *cx, Args args) {
    Collection *c;
    Value value;
    TRY(c, this_collection(cx, args, args_variant(args)));
    TRY(value, collection_get(cx, c, args_get(args, 0)));
    return value_from_bool(!value_is_hole(value));
}

static Value collection_delete(Context *cx, Args args) {
    Collection *c;
    TRY(c, this_collection(cx, args, args_variant(args)));
    return result_from_maybe(collection_remove(cx, c, args_get(args, 0)));
}

static Value collection_builtin_clear(Context *cx, Args args) {
    Collection *c;
    TRY(c, this_collection(cx, args, args_variant(args)));
    collection_clear(c);
    return VALUE_UNDEFINED;
}

static Value collection_size(Context *cx, Args args) {
    Collection *c;
    TRY(c, this_collection(cx, args, args_variant(args)));
    return value_from_int((int32_t)c->count);
}

static Value collection_for_each(Context *cx, Args args) {
    Collection *c;
    TRY(c, this_collection(cx, args, args_variant(args)));
    CHECK(require_callable(cx, args_get(args, 0)));
    Value key, value;
    for (CollectionCursor cursor = {0}; collection_next(c, &cursor, &key, &value);)
        CHECK(call_function(cx, args.values[0], args_get(args, 1), ARGS(value, key, args_this(args))));
    return VALUE_UNDEFINED;
}

/* getOrInsert() and, if the variant is true, getOrInsertComputed(). */
static Value map_get_or_insert(Context *cx, Args args) {
    Collection *map;
    Value key = canonical_key(args_get(args, 0)), value = args_get(args, 1), found;
    TRY(map, this_collection(cx, args, KIND_MAP));
    if (args_variant(args)) CHECK(require_callable(cx, value));
    found = collection_get(cx, map, key);
    if (!value_is_hole(found)) return found;
    if (args_variant(args)) TRY(value, call_function(cx, value, VALUE_UNDEFINED, ARGS(key)));
    CHECK(collection_put(cx, map, key, value));
    return value;
}

/* ---- Iterators ---- */

static Value iterate(Context *cx, Args args, CellKind kind) {
    Collection *c;
    TRY(c, this_collection(cx, args, kind));
    bool is_map = kind == KIND_MAP;
    Object *prototype = intrinsic(cx, is_map ? INTRINSIC_MAP_ITERATOR_PROTOTYPE : INTRINSIC_SET_ITERATOR_PROTOTYPE);
    CollectionIterator *iterator =
        OBJECT_NEW(cx, CollectionIterator, is_map ? KIND_MAP_ITERATOR : KIND_SET_ITERATOR, prototype);
    iterator->collection = c;
    iterator->kind = args_variant(args);
    return value_from_object(&iterator->object);
}

static Value map_iterate(Context *cx, Args args) { return iterate(cx, args, KIND_MAP); }
static Value set_iterate(Context *cx, Args args) { return iterate(cx, args, KIND_SET); }

static Value collection_iterator_step(Context *cx, Object *o) {
    CollectionIterator *iterator = (CollectionIterator *)o;
    Value pair[2];
    if (!iterator->collection || !collection_next(iterator->collection, &iterator->cursor, &pair[0], &pair[1])) {
        iterator->collection = NULL;
        return VALUE_HOLE;
    }
    if (iterator->kind == ITERATE_ENTRIES) return value_from_array(array_from_values(cx, pair, 2));
    return iterator->kind == ITERATE_KEYS ? pair[0] : pair[1];
}

/* ---- Constructors ---- */

static bool takes_pairs(const Object *target) {
    return object_kind(target) == KIND_MAP || object_kind(target) == KIND_WEAK_MAP;
}

static bool adds_directly(const Object *target, Value adder) {
    return value_is_native(adder, collection_insert) &&
           ((NativeFunction *)value_as_object(adder))->spec->variant == (int32_t)object_kind(target);
}

static bool add_item(Context *cx, Object *target, Value adder, Value item) {
    Value arguments[] = {item, VALUE_UNDEFINED};
    if (takes_pairs(target)) {
        if (!value_is_object(item))
            return FAIL(false, throw_type_error(cx, "Iterator value %V is not an entry object", item));
        TRY_OR(false, arguments[0], object_get_index(cx, value_as_object(item), 0));
        TRY_OR(false, arguments[1], object_get_index(cx, value_as_object(item), 1));
    }
    if (adds_directly(target, adder)) return collection_put(cx, (Collection *)target, arguments[0], arguments[1]);
    return !FAILED(call_function(cx, adder, value_from_object(target), takes_pairs(target) ? 2 : 1, arguments));
}

/* https://tc39.es/ecma262/#sec-add-entries-from-iterable */
Value collection_fill(Context *cx, Object *target, Value iterable) {
    if (value_is_nullish(iterable)) return value_from_object(target);
    PropertyKey name = takes_pairs(target) ? KEY(set) : KEY(add);
    Value adder, item;
    TRY(adder, object_get(cx, target, name));
    if (!value_is_callable(adder)) {
        return throw_type_error(cx, "'%V' returned for property '%K' of object '%V' is not a function", adder, name,
                                value_from_object(target));
    }
    Iterator iterator;
    CHECK(iterator_open(cx, iterable, &iterator));
    for (;;) {
        TRY(item, iterator_step(cx, &iterator));
        if (value_is_hole(item)) return value_from_object(target);
        if (!add_item(cx, target, adder, item)) return iterator_abort(cx, &iterator);
    }
}

static Value collection_construct(Context *cx, Args args) {
    CellKind kind = args_variant(args);
    Object *prototype;
    CHECK(args_require_new(cx, args));
    TRY(prototype, prototype_from_constructor(cx, args_new_target(args),
                                              kind == KIND_MAP ? INTRINSIC_MAP_PROTOTYPE : INTRINSIC_SET_PROTOTYPE));
    return collection_fill(cx, &collection_new(cx, kind, prototype)->object, args_get(args, 0));
}

static bool add_to_group(Context *cx, Collection *groups, Value callback, Value item, int64_t index) {
    Value key, group;
    TRY_OR(false, key, call_function(cx, callback, VALUE_UNDEFINED, ARGS(item, value_from_int64(index))));
    TRY_OR(false, group, collection_get(cx, groups, key));
    return value_is_hole(group) ? collection_put(cx, groups, key, value_from_array(array_from_values(cx, &item, 1)))
                                : array_push(cx, value_as_array(group), item);
}

/* https://tc39.es/ecma262/#sec-map.groupby */
static Value map_group_by(Context *cx, Args args) {
    if (value_is_nullish(args_get(args, 0))) return throw_type_error(cx, "Map.groupBy called on null or undefined");
    CHECK(require_callable(cx, args_get(args, 1)));
    Collection *groups = collection_new(cx, KIND_MAP, NULL);
    Iterator iterator;
    CHECK(iterator_open(cx, args.values[0], &iterator));
    for (int64_t index = 0;; index++) {
        Value item;
        TRY(item, iterator_step(cx, &iterator));
        if (value_is_hole(item)) return value_from_collection(groups);
        if (!add_to_group(cx, groups, args.values[1], item, index)) return iterator_abort(cx, &iterator);
    }
}

static const PropertySpec map_statics[] = {
    PROTOTYPE_PROPERTY(INTRINSIC_MAP_PROTOTYPE),
    METHOD("groupBy", 2, map_group_by),
    SPECIES_GETTER,
};

static const PropertySpec map_methods[] = {
    CONSTRUCTOR_PROPERTY(INTRINSIC_MAP),
    METHOD("get", 1, map_get, .shortcut = SHORTCUT_MAP_GET),
    METHOD("set", 2, collection_insert, .variant = KIND_MAP, .shortcut = SHORTCUT_MAP_SET),
    METHOD("has", 1, collection_has, .variant = KIND_MAP, .shortcut = SHORTCUT_MAP_HAS),
    METHOD("delete", 1, collection_delete, .variant = KIND_MAP),
    METHOD("clear", 0, collection_builtin_clear, .variant = KIND_MAP),
    INTRINSIC_PROPERTY("entries", INTRINSIC_MAP_ENTRIES, ATTR_HIDDEN),
    METHOD("forEach", 1, collection_for_each, .variant = KIND_MAP),
    METHOD("keys", 0, map_iterate, .variant = ITERATE_KEYS),
    GETTER("size", collection_size, .variant = KIND_MAP, .shortcut = SHORTCUT_MAP_SIZE),
    METHOD("values", 0, map_iterate, .variant = ITERATE_VALUES),
    METHOD("getOrInsert", 2, map_get_or_insert),
    METHOD("getOrInsertComputed", 2, map_get_or_insert, .variant = true),
    TO_STRING_TAG("Map"),
    INTRINSIC_PROPERTY("[Symbol.iterator]", INTRINSIC_MAP_ENTRIES, ATTR_HIDDEN),
};

static const PropertySpec set_statics[] = {PROTOTYPE_PROPERTY(INTRINSIC_SET_PROTOTYPE), SPECIES_GETTER};

static const PropertySpec set_methods[] = {
    CONSTRUCTOR_PROPERTY(INTRINSIC_SET),
    METHOD("has", 1, collection_has, .variant = KIND_SET, .shortcut = SHORTCUT_SET_HAS),
    METHOD("add", 1, collection_insert, .variant = KIND_SET, .shortcut = SHORTCUT_SET_ADD),
    METHOD("delete", 1, collection_delete, .variant = KIND_SET),
    METHOD("clear", 0, collection_builtin_clear, .variant = KIND_SET),
    METHOD("entries", 0, set_iterate, .variant = ITERATE_ENTRIES),
    METHOD("forEach", 1, collection_for_each, .variant = KIND_SET),
    GETTER("size", collection_size, .variant = KIND_SET, .shortcut = SHORTCUT_SET_SIZE),
    INTRINSIC_PROPERTY("values", INTRINSIC_SET_VALUES, ATTR_HIDDEN),
    INTRINSIC_PROPERTY("keys", INTRINSIC_SET_VALUES, ATTR_HIDDEN),
    METHOD("union", 1, set_union),
    METHOD("intersection", 1, set_intersection),
    METHOD("difference", 1, set_difference),
    METHOD("symmetricDifference", 1, set_symmetric_difference),
    METHOD("isSubsetOf", 1, set_is_subset_of),
    METHOD("isSupersetOf", 1, set_is_superset_of),
    METHOD("isDisjointFrom", 1, set_is_disjoint_from),
    TO_STRING_TAG("Set"),
    INTRINSIC_PROPERTY("[Symbol.iterator]", INTRINSIC_SET_VALUES, ATTR_HIDDEN),
};

static const PropertySpec map_iterator_methods[] = {ITERATOR_NEXT(KIND_MAP_ITERATOR, collection_iterator_step),
                                                    TO_STRING_TAG("Map Iterator")};
static const PropertySpec set_iterator_methods[] = {ITERATOR_NEXT(KIND_SET_ITERATOR, collection_iterator_step),
                                                    TO_STRING_TAG("Set Iterator")};

const IntrinsicSpec map_constructor_spec = {CONSTRUCTOR("Map", 0, collection_construct, .variant = KIND_MAP),
                                            PROPERTIES(map_statics)};
const IntrinsicSpec map_prototype_spec = {PROPERTIES(map_methods)};
const IntrinsicSpec map_entries_spec = {.function = NATIVE("entries", 0, map_iterate, .variant = ITERATE_ENTRIES)};
const IntrinsicSpec map_iterator_prototype_spec = {.parent = INTRINSIC_ITERATOR_PROTOTYPE,
                                                   PROPERTIES(map_iterator_methods)};

const IntrinsicSpec set_constructor_spec = {CONSTRUCTOR("Set", 0, collection_construct, .variant = KIND_SET),
                                            PROPERTIES(set_statics)};
const IntrinsicSpec set_prototype_spec = {PROPERTIES(set_methods)};
const IntrinsicSpec set_values_spec = {.function = NATIVE("values", 0, set_iterate, .variant = ITERATE_VALUES)};
const IntrinsicSpec set_iterator_prototype_spec = {.parent = INTRINSIC_ITERATOR_PROTOTYPE,
                                                   PROPERTIES(set_iterator_methods)};
