/* search.c: the methods of Debugger that scan the heap, and so are the only ones that can show a collection. */
#include "debug/internal.h"

#include "vm/object/collection.h"

typedef struct Selection {
    CellVisitor visitor;
    const Debugger *debugger;
    CellFilter *wants;
    Tuple *cells; /* NULL while they are being counted */
    uint32_t count;
} Selection;

static void select_cell(CellVisitor *visitor, Cell *cell) {
    Selection *selection = CONTAINER_OF(visitor, Selection, visitor);
    if (!selection->wants(selection->debugger, cell)) return;
    if (selection->cells && selection->count < selection->cells->cell.count)
        selection->cells->items[selection->count] = value_from_internal(cell);
    selection->count++;
}

/* A visitor may not allocate, hence two passes. If a collection comes between them, the Tuple ends in zeros. */
Tuple *heap_select(Context *cx, const Debugger *debugger, CellFilter *wants) {
    Selection selection = {{select_cell}, debugger, wants, NULL, 0};
    gc_visit_cells(&cx->heap, &selection.visitor);
    TRY_OR(NULL, selection.cells, tuple_new(cx, selection.count));
    selection.count = 0;
    gc_visit_cells(&cx->heap, &selection.visitor);
    barrier(cx, &selection.cells->cell);
    return selection.cells;
}

#define FOR_EACH_SELECTED(Type, item, cells)                                            \
    for (uint32_t item##_index = 0; item##_index < (cells)->cell.count; item##_index++) \
        for (Type *item = (Type *)value_as_cell((cells)->items[item##_index]); item;    \
             item = NULL) /* NOLINT(bugprone-macro-parentheses) */

/* ---- Globals ---- */

static bool is_visible_realm(UNUSED const Debugger *debugger, const Cell *cell) {
    const Realm *realm = (const Realm *)cell;
    return cell->kind == KIND_REALM && realm->global && !realm->is_invisible && !realm->is_closed;
}

enum { GLOBALS_FIND, GLOBALS_ADD };

static Value visit_globals(Context *cx, Args args) {
    THIS(Debugger, KIND_DEBUGGER);
    Tuple *realms;
    TRY(realms, heap_select(cx, self, is_visible_realm));
    Array *globals = array_new(cx, 0);
    FOR_EACH_SELECTED (Realm, realm, realms) {
        if (args_variant(args) == GLOBALS_FIND)
            CHECK(list_append(cx, globals, global_mirror(cx, self, realm)));
        else if (realm->compartment != debugger_realm(self)->compartment)
            CHECK(debugger_add(cx, self, realm));
    }
    return args_variant(args) == GLOBALS_FIND ? value_from_array(globals) : VALUE_UNDEFINED;
}

/* ---- Objects ---- */

/* The VM uses some objects and arrays for its own cells. */
static bool holds_internals(const Object *o) {
    for (uint32_t i = 0; i < object_element_count(o); i++)
        if (!o->elements[i].bits || value_is_internal(o->elements[i])) return true;
    for (uint32_t i = 0; i < shape_slot_count(o->shape); i++) {
        const PropertyEntry *entry = shape_entry(o->shape, i);
        if (value_is_internal(o->slots[i]) && !(entry->attributes & ATTR_ACCESSOR) && !key_is_private(entry->key))
            return true;
    }
    return false;
}

bool debug_is_script_object(const Cell *cell) {
    const Object *o = (const Object *)cell;
    if (cell->kind < KIND_OBJECT || cell->kind == KIND_ASYNC_CALL || cell->kind == KIND_ASYNC_FROM_SYNC_ITERATOR ||
        !o->shape)
        return false;
    if (!object_realm(o) || o == object_realm(o)->lexicals) return false;
    if ((cell->kind == KIND_WEAK_MAP || cell->kind == KIND_HOST_EXOTIC) && !o->shape->prototype) return false;
    if (cell->kind == KIND_FUNCTION && ((const Function *)o)->script->kind == FUNCTION_INITIALIZER) return false;
    return !holds_internals(o);
}

bool is_debuggee_object(const Debugger *debugger, const Cell *cell) {
    return debug_is_script_object(cell) && debugger_observes(debugger, object_realm((const Object *)cell));
}

static bool check_query(Context *cx, Args args) {
    return args.count == 0 || value_is_object(args.values[0]) ||
           FAIL(false, throw_type_error(cx, "The query must be an object"));
}

/* A flat string, or NULL without failing if it is undefined. */
static bool string_option(Context *cx, Value query, const char *name, String **out) {
    Value v;
    TRY_OR(false, v, option_get(cx, query, name));
    *out = NULL;
    if (value_is_string(v)) return (*out = value_to_string(cx, v)) != NULL;
    return value_is_undefined(v) || FAIL(false, throw_type_error(cx, "The query's '%s' must be a string", name));
}

static Value find_objects(Context *cx, Args args) {
    THIS(Debugger, KIND_DEBUGGER);
    String *class_name;
    CHECK(check_query(cx, args));
    CHECK(string_option(cx, args_get(args, 0), "class", &class_name));
    gc_collect(&cx->heap, GC_MAJOR);
    Tuple *objects;
    TRY(objects, heap_select(cx, self, is_debuggee_object));
    Array *found = array_new(cx, 0);
    FOR_EACH_SELECTED (Object, o, objects) {
        if (!class_name || string_equals_ascii(class_name, object_class_name(o)))
            CHECK(list_append(cx, found, debuggee_value(cx, self, value_from_object(o), object_realm(o)->compartment)));
    }
    return value_from_array(found);
}

/* ---- Scripts and sources ---- */

typedef struct ScriptQuery {
    Realm *realm; /* these four are NULL for any */
    Source *source;
    String *url, *display_url;
    int32_t line, column; /* from 1; 0 for any */
    bool is_innermost;
} ScriptQuery;

static bool read_column(Context *cx, Value options, ScriptQuery *query) {
    Value v;
    TRY_OR(false, v, option_get(cx, options, "column"));
    if (value_is_undefined(v)) return true;
    if (query->line == 0) return FAIL(false, throw_type_error(cx, "The query's 'column' needs a 'line'"));
    int32_t column = value_is_number(v) ? double_to_int32(value_as_number(v)) : -1;
    if (column < 0 || column == INT32_MAX || column != value_as_number(v))
        return FAIL(false, throw_type_error(cx, "%Q is not a column number", v));
    query->column = column + 1;
    return true;
}

static bool read_script_query(Context *cx, Debugger *debugger, Value options, ScriptQuery *query) {
    Value global, source, line, innermost;
    TRY_OR(false, global, option_get(cx, options, "global"));
    if (!value_is_undefined(global)) TRY_OR(false, query->realm, debugger_realm_argument(cx, debugger, global));
    CHECK_OR(false, string_option(cx, options, "url", &query->url));
    TRY_OR(false, source, option_get(cx, options, "source"));
    if (!value_is_undefined(source)) {
        const DebugSource *mirror = (DebugSource *)value_as_object(source);
        if (!value_is_kind(source, KIND_DEBUG_SOURCE) || mirror->mirror.debugger != debugger)
            return FAIL(false, throw_type_error(cx, "The query's 'source' must be one of this Debugger's sources"));
        query->source = mirror->source;
    }
    CHECK_OR(false, string_option(cx, options, "displayURL", &query->display_url));
    TRY_OR(false, line, option_get(cx, options, "line"));
    if (!value_is_undefined(line)) {
        if (!query->url && !query->source && !query->display_url)
            return FAIL(false, throw_type_error(cx, "The query's 'line' needs a 'url', 'displayURL' or 'source'"));
        query->line = value_is_number(line) ? double_to_int32(value_as_number(line)) : 0;
        if (query->line <= 0 || query->line != value_as_number(line))
            return FAIL(false, throw_type_error(cx, "%Q is not a line number", line));
    }
    CHECK_OR(false, read_column(cx, options, query));
    TRY_OR(false, innermost, option_get(cx, options, "innermost"));
    query->is_innermost = value_is_truthy(innermost);
    return !query->is_innermost || query->line != 0 ||
           FAIL(false, throw_type_error(cx, "The query's 'innermost' needs a 'line'"));
}

static Maybe script_matches(Context *cx, const ScriptQuery *query, const Script *script) {
    const Source *source = script->source;
    if ((query->realm && script->realm != query->realm) || (query->source && source != query->source)) return MAYBE_NO;
    if (query->url && !chars_equal(string_chars(query->url), string_chars(debug_source_file(source)))) return MAYBE_NO;
    if (query->line && (query->line < function_start_line(source, script->function) ||
                        query->line > function_end_line(source, script->function)))
        return MAYBE_NO;
    if (query->column && !function_covers(source, script->function, (SourceLocation){query->line, query->column}))
        return MAYBE_NO;
    if (!query->display_url) return MAYBE_YES;
    Value display_url;
    TRY_OR(MAYBE_FAILED, display_url, source_display_url(cx, source));
    return value_strict_equal(cx, display_url, value_from_string(query->display_url));
}

static bool is_debuggee_script(const Debugger *debugger, const Cell *cell) {
    return cell->kind == KIND_SCRIPT && debugger_sees(debugger, (const Script *)cell);
}

/* Adds the mirror of a script that matches to the set, with those of its descendants, which may never have run. */
static bool gather(Context *cx, Debugger *debugger, const ScriptQuery *query, Script *script, Collection *found) {
    Maybe matches = script_matches(cx, query, script);
    if (matches != MAYBE_YES) return !FAILED(matches);
    Value mirror;
    TRY_OR(false, mirror, script_mirror(cx, debugger, script));
    if (!value_is_hole(collection_get(cx, found, mirror))) return true;
    CHECK_OR(false, collection_put(cx, found, mirror, mirror));
    if (!context_poll(cx) || !context_check_stack(cx)) return false;
    if (script->function->child_count != 0) CHECK_OR(false, script_prepare(cx, script));
    for (uint32_t i = 0; i < script->function->child_count; i++)
        CHECK_OR(false, gather(cx, debugger, query, script_child(cx, script, i), found));
    return true;
}

static uint32_t depth_of(Value mirror) {
    uint32_t depth = 0;
    for (const FunctionCode *function = ((DebugScript *)value_as_object(mirror))->script->function; function;
         function = function->parent)
        depth++;
    return depth;
}

/* From each global to its deepest script in the set. */
static Collection *innermost_of(Context *cx, const Collection *scripts) {
    Collection *deepest = collection_new(cx, KIND_MAP, NULL);
    Value mirror;
    for (CollectionCursor cursor = {0}; collection_next(scripts, &cursor, &mirror, &mirror);) {
        Value global = value_from_object(((DebugScript *)value_as_object(mirror))->script->realm->global),
              rival = collection_get(cx, deepest, global);
        if (value_is_hole(rival) || depth_of(mirror) > depth_of(rival))
            CHECK_OR(NULL, collection_put(cx, deepest, global, mirror));
    }
    return deepest;
}

static Value values_of(Context *cx, const Collection *collection) {
    CHECK(collection);
    Array *values = array_new(cx, 0);
    Value key, value;
    for (CollectionCursor cursor = {0}; collection_next(collection, &cursor, &key, &value);)
        CHECK(list_append(cx, values, value));
    return value_from_array(values);
}

static Value find_scripts(Context *cx, Args args) {
    THIS(Debugger, KIND_DEBUGGER);
    ScriptQuery query = {0};
    Tuple *scripts;
    CHECK(check_query(cx, args));
    CHECK(read_script_query(cx, self, args_get(args, 0), &query));
    TRY(scripts, heap_select(cx, self, is_debuggee_script));
    Collection *found = collection_new(cx, KIND_SET, NULL);
    FOR_EACH_SELECTED (Script, script, scripts) CHECK(gather(cx, self, &query, script, found));
    return values_of(cx, query.is_innermost ? innermost_of(cx, found) : found);
}

static Value find_sources(Context *cx, Args args) {
    THIS(Debugger, KIND_DEBUGGER);
    Tuple *scripts;
    TRY(scripts, heap_select(cx, self, is_debuggee_script));
    Collection *found = collection_new(cx, KIND_SET, NULL);
    FOR_EACH_SELECTED (Script, script, scripts) {
        Value mirror;
        TRY(mirror, source_mirror(cx, self, script->source, script->realm));
        CHECK(collection_put(cx, found, mirror, mirror));
        CHECK(context_poll(cx));
    }
    return values_of(cx, found);
}

static Value find_source_urls(Context *cx, Args args) {
    Value sources;
    TRY(sources, find_sources(cx, args));
    Array *urls = array_new(cx, 0);
    for (uint32_t i = 0; i < value_as_array(sources)->length; i++) {
        const Source *source = debug_source_referent(array_at(value_as_array(sources), i));
        if (string_length(source->name) != 0) CHECK(list_append(cx, urls, value_from_string(source->name)));
    }
    return value_from_array(urls);
}

static const PropertySpec properties[] = {
    METHOD("findAllGlobals", 0, visit_globals, .variant = GLOBALS_FIND),
    METHOD("addAllGlobalsAsDebuggees", 0, visit_globals, .variant = GLOBALS_ADD),
    METHOD("findObjects", 1, find_objects),
    METHOD("findScripts", 1, find_scripts),
    METHOD("findSources", 1, find_sources),
    METHOD("findSourceURLs", 0, find_source_urls),
};
const ClassSpec search_class = {PROPERTIES(properties)};
