/* census.c: Debugger.Memory's takeCensus(), which finds the cells that belong to the debuggees, and sorts them as a
 * breakdown says.
 *
 * A debuggee's objects and scripts are known by their realm. Strings, shapes, environments and the like have none, and
 * count if one of those leads to them without passing through another realm's. Lists of cells are Arrays of internal
 * values, so they are charged to the worker, and safe from a collection at any poll. */
#include "debug/internal.h"

#include "vm/object/collection.h"

static Cell *cell_at(const Array *cells, uint32_t index) { return value_as_cell(array_at(cells, index)); }

/* ---- Finding the cells ---- */

static bool is_root(const Debugger *debugger, const Cell *cell) {
    return cell->kind == KIND_SCRIPT ? debugger_sees(debugger, (const Script *)cell)
                                     : is_debuggee_object(debugger, cell);
}

/* Whether it counts once it has been reached. */
static bool belongs(const Debugger *debugger, const Cell *cell) {
    if (cell->gc_state & GC_STATE_STATIC) return false;
    switch (cell->kind) {
    case KIND_REALM: return debugger_observes(debugger, (const Realm *)cell);
    case KIND_SCRIPT: return debugger_observes(debugger, ((const Script *)cell)->realm);
    case KIND_DEBUG_LIST: return false;
    default: break;
    }
    if (cell->kind < KIND_OBJECT) return true;
    const Object *o = (const Object *)cell;
    return o->shape && object_realm(o) && debugger_observes(debugger, object_realm(o));
}

typedef struct Neighbours {
    EdgeVisitor visitor;
    const Debugger *debugger;
    Tuple *cells;
    uint32_t count; /* which may be more than there was room for */
} Neighbours;

static void note_neighbour(EdgeVisitor *visitor, Cell *target, EdgeKind kind) {
    Neighbours *neighbours = CONTAINER_OF(visitor, Neighbours, visitor);
    if (kind == EDGE_EPHEMERON_KEY || !belongs(neighbours->debugger, target)) return;
    if (neighbours->count < neighbours->cells->cell.count)
        neighbours->cells->items[neighbours->count] = value_from_internal(target);
    neighbours->count++;
}

/* A visitor may not allocate, so it runs again if it had too little room. */
static bool find_neighbours(Context *cx, Neighbours *neighbours, Cell *cell) {
    for (;;) {
        neighbours->count = 0;
        gc_visit_edges(&cx->heap, cell, &neighbours->visitor);
        barrier(cx, &neighbours->cells->cell);
        if (neighbours->count <= neighbours->cells->cell.count) return true;
        TRY_OR(false, neighbours->cells, tuple_new(cx, neighbours->count));
    }
}

static bool add_once(Context *cx, Array *cells, WeakTable *seen, Value cell) {
    if (!value_is_hole(weak_table_get(seen, cell))) return context_poll(cx);
    return weak_table_set(cx, seen, cell, VALUE_TRUE) && list_append(cx, cells, cell);
}

static Array *find_cells(Context *cx, const Debugger *debugger) {
    gc_collect(&cx->heap, GC_MAJOR);
    Tuple *roots;
    TRY_OR(NULL, roots, heap_select(cx, debugger, is_root));
    Array *cells = array_new(cx, 0);
    WeakTable *seen = weak_table_new(cx, KIND_WEAK_MAP, NULL);
    for (uint32_t i = 0; i < roots->cell.count && roots->items[i].bits; i++)
        CHECK_OR(NULL, add_once(cx, cells, seen, roots->items[i]));
    Neighbours neighbours = {.visitor = {note_neighbour}, .debugger = debugger, .cells = tuple_new(cx, 1)};
    for (uint32_t i = 0; i < cells->length; i++) {
        Cell *cell = cell_at(cells, i);
        /* A table of transitions keeps nothing alive, though it is visited as if it did. */
        if (cell->kind < KIND_FIRST_TRACED || cell->kind == KIND_TRANSITION_TABLE) continue;
        CHECK_OR(NULL, find_neighbours(cx, &neighbours, cell));
        for (uint32_t k = 0; k < neighbours.count; k++)
            CHECK_OR(NULL, add_once(cx, cells, seen, neighbours.cells->items[k]));
    }
    return cells;
}

/* ---- Breakdowns ---- */

typedef enum {
    BY_COUNT,
    BY_BUCKET,
    BY_COARSE_TYPE,
    BY_OBJECT_CLASS,
    BY_INTERNAL_TYPE,
    BY_DESCRIPTIVE_TYPE,
    BY_ALLOCATION_STACK,
    BY_FILENAME,
    BY_EACH, /* a list of breakdowns, which has no name */
} Grouping;

/* The parts of a BY_COARSE_TYPE; and those of the groupings after it, for cells that have a key and for the rest. */
typedef enum { COARSE_OBJECTS, COARSE_SCRIPTS, COARSE_STRINGS, COARSE_OTHER, COARSE_DOM_NODE, COARSE_COUNT } CoarseType;
enum { PART_THEN, PART_REST };

static const struct {
    const char *name;
    const char *parts[COARSE_COUNT];
} groupings[BY_EACH] = {
    [BY_COUNT] = {"count", {0}},
    [BY_BUCKET] = {"bucket", {0}},
    [BY_COARSE_TYPE] = {"coarseType", {"objects", "scripts", "strings", "other", "domNode"}},
    [BY_OBJECT_CLASS] = {"objectClass", {"then", "other"}},
    [BY_INTERNAL_TYPE] = {"internalType", {"then"}},
    [BY_DESCRIPTIVE_TYPE] = {"descriptiveType", {"then"}},
    [BY_ALLOCATION_STACK] = {"allocationStack", {"then", "noStack"}},
    [BY_FILENAME] = {"filename", {"then", "noFilename"}},
};

/* A breakdown is read whole before the census, since reading it may run script. */
typedef struct Breakdown {
    Cell cell;
    Array *parts; /* of Breakdown */
    Grouping by;
    bool has_count, has_bytes;
} Breakdown;

static const Breakdown *part_of(const Breakdown *breakdown, uint32_t index) {
    return (Breakdown *)cell_at(breakdown->parts, index);
}

static Breakdown *breakdown_new(Context *cx, Grouping by) {
    Breakdown *breakdown = RECORD_NEW(cx, Breakdown, by);
    breakdown->by = by;
    breakdown->has_count = breakdown->has_bytes = true;
    STORE(cx, breakdown, parts, array_new(cx, 0));
    return breakdown;
}

static bool read_flag(Context *cx, Value description, const char *name, bool *flag) {
    Value v;
    TRY_OR(false, v, option_get(cx, description, name));
    if (!value_is_undefined(v)) *flag = value_is_truthy(v);
    return true;
}

static bool read_grouping(Context *cx, Value description, Grouping *by) {
    Value v;
    String *name;
    TRY_OR(false, v, option_get(cx, description, "by"));
    TRY_OR(false, name, value_to_string(cx, v));
    for (*by = 0; *by < BY_EACH; ++*by)
        if (string_equals_ascii(name, groupings[*by].name)) return true;
    return FAIL(false, throw_type_error(cx, "'%S' is not a way to break down a census", name));
}

static Breakdown *read_breakdown(Context *cx, Value description);

static bool add_part(Context *cx, Breakdown *breakdown, Value description) {
    Breakdown *part;
    CHECK_OR(false, description);
    TRY_OR(false, part, read_breakdown(cx, description));
    return list_append(cx, breakdown->parts, value_from_internal(&part->cell));
}

static Breakdown *read_breakdown(Context *cx, Value description) {
    if (value_is_undefined(description)) return breakdown_new(cx, BY_COUNT);
    if (!value_is_object(description)) return FAIL(NULL, throw_type_error(cx, "A breakdown must be an object"));
    CHECK_OR(NULL, context_check_stack(cx));
    Grouping by = BY_EACH;
    if (!value_is_kind(description, KIND_ARRAY)) CHECK_OR(NULL, read_grouping(cx, description, &by));
    Breakdown *breakdown = breakdown_new(cx, by);
    if (by == BY_EACH) {
        Array *list;
        TRY_OR(NULL, list, list_from_array_like(cx, description));
        for (uint32_t i = 0; i < list->length; i++) CHECK_OR(NULL, add_part(cx, breakdown, array_at(list, i)));
        return breakdown;
    }
    if (by == BY_COUNT) {
        CHECK_OR(NULL, read_flag(cx, description, "count", &breakdown->has_count));
        CHECK_OR(NULL, read_flag(cx, description, "bytes", &breakdown->has_bytes));
    }
    for (size_t i = 0; i < COARSE_COUNT && groupings[by].parts[i]; i++)
        CHECK_OR(NULL, add_part(cx, breakdown, option_get(cx, description, groupings[by].parts[i])));
    return breakdown;
}

/* It has no prototype, from which a script could add to it. */
static Value describe_grouping(Context *cx, Grouping by) {
    Object *description = object_new_with_prototype(cx, NULL);
    CHECK(object_add(cx, description, key_from_ascii(cx, "by"), text_value(cx, groupings[by].name), ATTR_ALL));
    return value_from_object(description);
}

static Value describe_default(Context *cx) {
    static const Grouping parts[COARSE_COUNT] = {
        [COARSE_OBJECTS] = BY_OBJECT_CLASS, [COARSE_OTHER] = BY_INTERNAL_TYPE, [COARSE_DOM_NODE] = BY_DESCRIPTIVE_TYPE};
    Value description, part;
    TRY(description, describe_grouping(cx, BY_COARSE_TYPE));
    for (size_t i = 0; i < COARSE_COUNT; i++) {
        TRY(part, describe_grouping(cx, parts[i]));
        CHECK(object_add(cx, value_as_object(description), key_from_ascii(cx, groupings[BY_COARSE_TYPE].parts[i]), part,
                         ATTR_ALL));
    }
    return description;
}

/* ---- Reports ---- */

static Value report(Context *cx, Debugger *debugger, const Breakdown *breakdown, const Array *cells);

static Value report_count(Context *cx, const Breakdown *breakdown, const Array *cells) {
    int64_t bytes = 0;
    for (uint32_t i = 0; breakdown->has_bytes && i < cells->length; i++) {
        bytes += (int64_t)gc_cell_size(cell_at(cells, i));
        CHECK(context_poll(cx));
    }
    return OBJECT_OF(cx, {"count", breakdown->has_count ? value_from_int64(cells->length) : VALUE_HOLE},
                     {"bytes", breakdown->has_bytes ? value_from_int64(bytes) : VALUE_HOLE});
}

/* A cell keeps its id from one census to the next. Its address would serve, but must not reach a script. */
static Value report_bucket(Context *cx, Debugger *debugger, const Array *cells) {
    DebugMemory *memory = debugger->memory;
    if (!memory->ids) STORE(cx, memory, ids, weak_table_new(cx, KIND_WEAK_MAP, NULL));
    Array *ids = array_new(cx, 0);
    for (uint32_t i = 0; i < cells->length; i++) {
        Value id = weak_table_get(memory->ids, array_at(cells, i));
        if (value_is_hole(id)) {
            id = value_from_int64(++memory->id_count);
            CHECK(weak_table_set(cx, memory->ids, array_at(cells, i), id));
        }
        CHECK(list_append(cx, ids, id));
    }
    return value_from_array(ids);
}

static Value report_each(Context *cx, Debugger *debugger, const Breakdown *breakdown, const Array *cells) {
    Array *reports = array_new(cx, 0);
    for (uint32_t i = 0; i < breakdown->parts->length; i++)
        CHECK(list_append(cx, reports, report(cx, debugger, part_of(breakdown, i), cells)));
    return value_from_array(reports);
}

static CoarseType coarse_type(const Cell *cell) {
    switch (cell->kind) {
    case KIND_STRING:
    case KIND_LINKED_STRING: return COARSE_STRINGS;
    case KIND_SOURCE:
    case KIND_SCRIPT:
    case KIND_LINK_TABLE:
    case KIND_SCRIPT_DATA: return COARSE_SCRIPTS;
    default: return debug_is_script_object(cell) ? COARSE_OBJECTS : COARSE_OTHER;
    }
}

static Value report_coarse(Context *cx, Debugger *debugger, const Breakdown *breakdown, const Array *cells) {
    Array *groups[COARSE_COUNT];
    for (size_t type = 0; type < COARSE_COUNT; type++) groups[type] = array_new(cx, 0);
    for (uint32_t i = 0; i < cells->length; i++)
        CHECK(list_append(cx, groups[coarse_type(cell_at(cells, i))], array_at(cells, i)));
    Field fields[COARSE_COUNT];
    for (uint32_t type = 0; type < COARSE_COUNT; type++) {
        fields[type].name = groupings[BY_COARSE_TYPE].parts[type];
        TRY(fields[type].value, report(cx, debugger, part_of(breakdown, type), groups[type]));
    }
    return object_from_fields(cx, fields, COARSE_COUNT);
}

/* NULL if it is not known. */
static Tuple *allocation_stack(const Debugger *debugger, const Cell *cell) {
    Value stack = cell->kind < KIND_OBJECT ? VALUE_HOLE
                                           : weak_table_get(debugger->sites, value_from_object((const Object *)cell));
    return value_is_hole(stack) ? NULL : (Tuple *)value_as_cell(stack);
}

/* A string that is equal for the cells of one group, or a hole for a cell that has no key. */
static Value key_of(Context *cx, const Debugger *debugger, Grouping by, const Cell *cell) {
    switch (by) {
    case BY_OBJECT_CLASS:
        return debug_is_script_object(cell) ? text_value(cx, object_class_name((const Object *)cell)) : VALUE_HOLE;
    case BY_ALLOCATION_STACK:
        return allocation_stack(debugger, cell) ? saved_stack_text(cx, allocation_stack(debugger, cell)) : VALUE_HOLE;
    case BY_FILENAME:
        return cell->kind == KIND_SCRIPT ? value_from_string(debug_source_file(((const Script *)cell)->source))
                                         : VALUE_HOLE;
    default: return text_value(cx, kind_name(cell->kind));
    }
}

/* Fills `groups` with a list of cells for each key, and `rest` with the cells that have none. */
static bool group_by_key(Context *cx, const Debugger *debugger, Grouping by, const Array *cells, Collection *groups,
                         Array *rest) {
    for (uint32_t i = 0; i < cells->length; i++) {
        Value key, group = value_from_array(rest);
        TRY_OR(false, key, key_of(cx, debugger, by, cell_at(cells, i)));
        if (!value_is_hole(key)) TRY_OR(false, group, collection_get(cx, groups, key));
        if (value_is_hole(group)) {
            group = value_from_array(array_new(cx, 0));
            CHECK_OR(false, collection_put(cx, groups, key, group));
        }
        CHECK_OR(false, list_append(cx, value_as_array(group), array_at(cells, i)));
    }
    return true;
}

/* `result` is a Map or a plain object. Fails if `key` or `value` is VALUE_EXCEPTION. */
static bool put_entry(Context *cx, Object *result, Value key, Value value) {
    CHECK_OR(false, key);
    CHECK_OR(false, value);
    if (object_kind(result) == KIND_MAP) return collection_put(cx, (Collection *)result, key, value);
    PropertyKey name;
    TRY_OR(false, name, value_to_key(cx, key));
    return object_create_data(cx, result, name, value);
}

static Value report_by_key(Context *cx, Debugger *debugger, const Breakdown *breakdown, const Array *cells) {
    Collection *groups = collection_new(cx, KIND_MAP, NULL);
    Array *rest = array_new(cx, 0);
    CHECK(group_by_key(cx, debugger, breakdown->by, cells, groups, rest));
    bool is_by_stack = breakdown->by == BY_ALLOCATION_STACK;
    Object *result = is_by_stack ? &collection_new(cx, KIND_MAP, NULL)->object : object_new_with_prototype(cx, NULL);
    Value key, group;
    for (CollectionCursor cursor = {0}; collection_next(groups, &cursor, &key, &group);) {
        const Array *members = value_as_array(group);
        if (is_by_stack) TRY(key, saved_stack_mirror(cx, debugger, allocation_stack(debugger, cell_at(members, 0))));
        CHECK(put_entry(cx, result, key, report(cx, debugger, part_of(breakdown, PART_THEN), members)));
    }
    if (rest->length != 0)
        CHECK(put_entry(cx, result, text_value(cx, groupings[breakdown->by].parts[PART_REST]),
                        report(cx, debugger, part_of(breakdown, PART_REST), rest)));
    return value_from_object(result);
}

static Value report(Context *cx, Debugger *debugger, const Breakdown *breakdown, const Array *cells) {
    if (!context_check_stack(cx) || !context_poll(cx)) return VALUE_EXCEPTION;
    switch (breakdown->by) {
    case BY_COUNT: return report_count(cx, breakdown, cells);
    case BY_BUCKET: return report_bucket(cx, debugger, cells);
    case BY_COARSE_TYPE: return report_coarse(cx, debugger, breakdown, cells);
    case BY_EACH: return report_each(cx, debugger, breakdown, cells);
    default: return report_by_key(cx, debugger, breakdown, cells);
    }
}

Value memory_take_census(Context *cx, Args args) {
    THIS(DebugMemory, KIND_DEBUG_MEMORY);
    Value description;
    const Breakdown *breakdown;
    const Array *cells;
    TRY(description, option_get(cx, args_get(args, 0), "breakdown"));
    if (value_is_undefined(description)) TRY(description, describe_default(cx));
    TRY(breakdown, read_breakdown(cx, description));
    CHECK(allocations_flush(cx));
    TRY(cells, find_cells(cx, self->mirror.debugger));
    return report(cx, self->mirror.debugger, breakdown, cells);
}
