/* heap_nodes.c: what a heap snapshot calls each cell. Where V8 has a like thing the name is V8's, since tools group and
 * count by it. */
#include "profile/heap_graph.h"
#include "profile/names.h"

static const struct {
    NodeType type;
    const char *name;
} internals[KIND_OBJECT] = {
    [KIND_BYTES] = {NODE_HIDDEN, "system / Bytes"},
    [KIND_BIGINT] = {NODE_BIGINT, "bigint"},
    [KIND_VECTOR] = {NODE_ARRAY, "(object storage)"},
    [KIND_RESOURCE] = {NODE_CODE, "system / Resource"},
    [KIND_SHAPE] = {NODE_SHAPE, "system / Map"},
    [KIND_PROPERTY_TABLE] = {NODE_SHAPE, "system / DescriptorArray"},
    [KIND_TRANSITION_TABLE] = {NODE_SHAPE, "system / TransitionArray"},
    [KIND_ACCESSOR] = {NODE_HIDDEN, "system / AccessorPair"},
    [KIND_ENV] = {NODE_OBJECT, "system / Context"},
    [KIND_SCRIPT_DATA] = {NODE_CODE, "(constants and caches)"},
    [KIND_LINK_TABLE] = {NODE_CODE, "(link table)"},
    [KIND_REALM] = {NODE_OBJECT, "system / Realm"},
    [KIND_MODULE] = {NODE_OBJECT, "system / Module"},
    [KIND_IMPORT_BINDING] = {NODE_HIDDEN, "system / ImportBinding"},
    [KIND_JOB] = {NODE_HIDDEN, "system / Job"},
    [KIND_JOB_QUEUE] = {NODE_HIDDEN, "system / JobQueue"},
    [KIND_FOR_IN] = {NODE_HIDDEN, "system / ForIn"},
    [KIND_DISPOSER] = {NODE_HIDDEN, "system / Disposer"},
    [KIND_DEBUG_LIST] = {NODE_HIDDEN, "system / DebuggerList"},
    [KIND_TUPLE] = {NODE_ARRAY, "(table)"},
};

static Chars describe_object(const Object *o, NodeType *type) {
    bool is_function = o->cell.kind >= KIND_FUNCTION && o->cell.kind <= KIND_BOUND_FUNCTION;
    *type = is_function ? NODE_CLOSURE : NODE_OBJECT;
    if (!o->shape) return chars_from_ascii(kind_class_name(object_kind(o)));
    return is_function ? name_of_function(o) : name_of_class(o);
}

static Chars describe(const Cell *cell, NodeType *type) {
    switch (cell->kind) {
    case KIND_STRING:
    case KIND_LINKED_STRING:
        *type = string_is_flat((const String *)cell) ? NODE_STRING : NODE_ROPE;
        return *type == NODE_STRING ? string_chars((const String *)cell) : chars_from_ascii("(concatenated string)");
    case KIND_SYMBOL: {
        const String *description = ((const Symbol *)cell)->description;
        *type = NODE_SYMBOL;
        return description ? string_chars(description) : chars_from_ascii("symbol");
    }
    case KIND_SOURCE: *type = NODE_CODE; return name_of_source((const Source *)cell);
    case KIND_SCRIPT: *type = NODE_CODE; return name_of_code(((const Script *)cell)->function);
    default:
        if (cell->kind >= KIND_OBJECT) return describe_object((const Object *)cell, type);
        *type = internals[cell->kind].type;
        return chars_from_ascii(internals[cell->kind].name ? internals[cell->kind].name : kind_name(cell->kind));
    }
}

void graph_name_node(HeapGraph *graph, HeapNode *node) {
    node->name = texts_add(graph_texts(graph), describe(node->cell, &node->type));
}
