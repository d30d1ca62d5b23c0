/* listener_table.c: where a target keeps its listeners, in a hidden property.
 *
 * Most targets have one or two, and an idle worker's port should be small, so the table starts as one short list that
 * is searched. When that is full it becomes a Map from each type to a group, until it is empty again. */
#include "features/events/listener_table.h"

#include "vm/object/collection.h"

enum { SHORT_LIST_LIMIT = 8 };

/* A group is an array of these. Removed records stay in its list until they outnumber the others. */
enum { GROUP_LIST, GROUP_BUBBLING, GROUP_CAPTURING, GROUP_FIELD_COUNT }; /* two Maps from callbacks to records */

static Value table_of(Context *cx, Object *target) { return object_peek_own(cx, target, SYMBOL_KEY(listeners)); }
static bool is_short(Value table) { return value_is_kind(table, KIND_ARRAY); }

static void set_table(Context *cx, Object *target, Value table) {
    object_set_slot(cx, target, object_find_slot(cx, target, SYMBOL_KEY(listeners)), table);
}

void listeners_init(Context *cx, Object *target) {
    object_add(cx, target, SYMBOL_KEY(listeners), value_from_array(array_new(cx, 1)), ATTR_WRITABLE);
}

/* ---- Groups ---- */

static Array *find_group(Context *cx, Value table, const String *type) {
    Value group = collection_get(cx, value_as_collection(table), value_from_string(type));
    return value_is_hole(group) ? NULL : value_as_array(group);
}

static Array *group_list(const Array *group) { return value_as_array(array_at(group, GROUP_LIST)); }

static Collection *group_index(const Array *group, int32_t flags) {
    return value_as_collection(array_at(group, flags & LISTENER_CAPTURE ? GROUP_CAPTURING : GROUP_BUBBLING));
}

static uint32_t group_size(const Array *group) {
    return group_index(group, 0)->count + group_index(group, LISTENER_CAPTURE)->count;
}

static Value map_new(Context *cx) { return value_from_collection(collection_new(cx, KIND_MAP, NULL)); }

static bool add_to_group(Context *cx, Value table, Array *record) {
    Value type = array_at(record, LISTENER_TYPE);
    Array *group = find_group(cx, table, value_as_string(type));
    if (!group) {
        const Value fields[GROUP_FIELD_COUNT] = {value_from_array(array_new(cx, 1)), map_new(cx), map_new(cx)};
        TRY_OR(false, group, array_from_values(cx, fields, GROUP_FIELD_COUNT));
        CHECK_OR(false, collection_put(cx, value_as_collection(table), type, value_from_array(group)));
    }
    /* Room first, so that a record is never in the index without being in the list. */
    CHECK_OR(false, array_grow(cx, group_list(group), 1));
    return collection_put(cx, group_index(group, record_flags(record)), array_at(record, LISTENER_CALLBACK),
                          value_from_array(record)) &&
           array_push(cx, group_list(group), value_from_array(record));
}

/* ---- Looking up ---- */

Array *listener_table_list(Context *cx, Object *target, const String *type) {
    Value table = table_of(cx, target);
    if (is_short(table)) return value_as_array(table);
    const Array *group = find_group(cx, table, type);
    return group ? group_list(group) : array_new(cx, 0);
}

Array *listener_table_types(Context *cx, Object *target) {
    Value table = table_of(cx, target), type, group;
    Array *types = array_new(cx, 0);
    for (uint32_t i = 0; is_short(table) && i < value_as_array(table)->length; i++)
        CHECK_OR(NULL, array_push(cx, types, array_at(record_at(value_as_array(table), i), LISTENER_TYPE)));
    if (is_short(table)) return types;
    for (CollectionCursor cursor = {0}; collection_next(value_as_collection(table), &cursor, &type, &group);)
        if (!context_poll(cx) || !array_push(cx, types, type)) return NULL;
    return types;
}

Array *listener_table_find(Context *cx, Object *target, const String *type, Value callback, int32_t flags) {
    Value table = table_of(cx, target);
    if (!is_short(table)) {
        const Array *group = value_is_object(callback) ? find_group(cx, table, type) : NULL;
        Value record = group ? collection_get(cx, group_index(group, flags), callback) : VALUE_HOLE;
        return value_is_hole(record) ? NULL : value_as_array(record);
    }
    for (uint32_t i = 0; i < value_as_array(table)->length; i++) {
        Array *record = record_at(value_as_array(table), i);
        if (record_listens_to(record, type) && value_is(array_at(record, LISTENER_CALLBACK), callback) &&
            !((record_flags(record) ^ flags) & LISTENER_CAPTURE))
            return record;
    }
    return NULL;
}

uint32_t listeners_count(Context *cx, Object *target, const String *type) {
    Value table = table_of(cx, target);
    if (!is_short(table)) {
        const Array *group = find_group(cx, table, type);
        return group ? group_size(group) : 0;
    }
    uint32_t count = 0;
    for (uint32_t i = 0; i < value_as_array(table)->length; i++)
        count += record_listens_to(record_at(value_as_array(table), i), type);
    return count;
}

bool listeners_exist(Context *cx, Object *target) {
    Value table = table_of(cx, target);
    return !is_short(table) || value_as_array(table)->length != 0;
}

/* ---- Changing ---- */

bool listener_table_add(Context *cx, Object *target, Array *record) {
    Value table = table_of(cx, target);
    if (is_short(table)) {
        Array *list = value_as_array(table);
        if (list->length < SHORT_LIST_LIMIT) return array_push(cx, list, value_from_array(record));
        table = map_new(cx);
        for (uint32_t i = 0; i < list->length; i++) CHECK_OR(false, add_to_group(cx, table, record_at(list, i)));
        set_table(cx, target, table);
    }
    return add_to_group(cx, table, record);
}

/* A new list of the `count` records that stay once `leaving` has gone. */
static Array *list_without(Context *cx, const Array *list, const Array *leaving, uint32_t count) {
    Array *rest;
    TRY_OR(NULL, rest, array_new(cx, MAX(count, 1)));
    for (uint32_t i = 0; i < list->length; i++) {
        if (list->length > SHORT_LIST_LIMIT) CHECK_OR(NULL, context_poll(cx));
        const Array *record = record_at(list, i);
        if (record != leaving && !(record_flags(record) & LISTENER_REMOVED))
            CHECK_OR(NULL, array_push(cx, rest, array_at(list, i)));
    }
    return rest;
}

static bool remove_from_group(Context *cx, Object *target, Value table, const Array *record) {
    Value type = array_at(record, LISTENER_TYPE);
    Array *group = find_group(cx, table, value_as_string(type)), *list = group_list(group);
    uint32_t count = group_size(group) - 1;
    if (count == 0 && value_as_collection(table)->count == 1) {
        set_table(cx, target, value_from_array(array_new(cx, 1)));
        return true;
    }
    if (count == 0) return !FAILED(collection_remove(cx, value_as_collection(table), type));
    if (list->length > 2 * count) TRY_OR(false, list, list_without(cx, list, record, count));
    CHECK_OR(false,
             collection_remove(cx, group_index(group, record_flags(record)), array_at(record, LISTENER_CALLBACK)));
    object_set_element(cx, &group->object, GROUP_LIST, value_from_array(list));
    return true;
}

bool listener_table_remove(Context *cx, Object *target, Array *record) {
    ASSERT(!(record_flags(record) & LISTENER_REMOVED));
    Value table = table_of(cx, target);
    if (is_short(table)) {
        Array *rest;
        TRY_OR(false, rest, list_without(cx, value_as_array(table), record, value_as_array(table)->length - 1));
        set_table(cx, target, value_from_array(rest));
    } else {
        CHECK_OR(false, remove_from_group(cx, target, table, record));
    }
    object_set_element(cx, &record->object, LISTENER_FLAGS, value_from_int(record_flags(record) | LISTENER_REMOVED));
    object_set_element(cx, &record->object, LISTENER_CALLBACK, VALUE_UNDEFINED);
    object_set_element(cx, &record->object, LISTENER_CLEANUP, VALUE_UNDEFINED);
    return true;
}
