/* heap_snapshot.c: copies the graph of a heap, from its roots outwards.
 *
 * heap_links.c names what it knows of a cell, and the collector's own tracing then supplies whatever it has left out.
 * So a new kind of cell or field can lack a name here, but cannot hide a retainer. */
#include "base/machine.h"
#include "profile/heap_graph.h"
#include "profile/names.h"
#include "vm/exec/error.h"
#include "vm/heap/wrapper.h"
#include "vm/realm/realm.h"
#include "vm/worker/interrupt.h"
#include "vm/worker/worker.h"

/* The first nodes. Tools measure distances from what ROOT leads to, other than through GC_ROOTS. */
enum { ROOT, GC_ROOTS, STACK, DEBUGGERS, HANDLES, MACHINE_STACK, GROUP_COUNT };
static const char *const group_names[GROUP_COUNT] = {"",           "(GC roots)",       "(Stack roots)",
                                                     "(Debugger)", "(Global handles)", "(Machine stack)"};

/* Cells have odd ids, as in V8. The memory that one keeps outside the heap has the next. */
static uint32_t group_id(uint32_t group) { return 2 * group + 1; }
static uint32_t fresh_id(HeapGraph *graph) { return group_id(GROUP_COUNT + graph->ids->last++); }

static uint32_t add_node(HeapGraph *graph, HeapNode node) {
    if (VEC_PUSH(&graph->snapshot->nodes, node)) return (uint32_t)graph->snapshot->nodes.count - 1;
    graph->has_failed = true;
    return ROOT;
}

static void add_link(HeapGraph *graph, uint32_t from, LinkType type, uint32_t name, uint32_t to) {
    graph->has_failed |= graph->snapshot->links.count == UINT32_MAX ||
                         !VEC_PUSH(&graph->snapshot->links, (HeapLink){from, to, name, type});
    graph_node_at(graph, from)->link_count++;
    if (from == graph->owner) graph_node_at(graph, to)->last_owner = from + 1;
}

uint32_t graph_node(HeapGraph *graph, const Cell *cell) {
    uint32_t *place = word_map_place(&graph->by_cell, (uintptr_t)cell);
    graph->has_failed |= !place;
    if (!place || *place != 0) return place ? *place : ROOT;
    HeapNode node = {.cell = (Cell *)cell, .id = heap_ids_get(graph->ids, cell)};
    if (node.id == 0) node.id = fresh_id(graph);
    if (!(cell->gc_state & GC_STATE_STATIC)) node.size = gc_cell_size(cell);
    graph_name_node(graph, &node);
    return *place = add_node(graph, node);
}

void graph_add_external(HeapGraph *graph, const char *link, uint32_t name, size_t size) {
    if (size == 0) return;
    HeapNode node = {.type = NODE_NATIVE, .name = name, .size = size, .id = graph_node_at(graph, graph->owner)->id + 1};
    add_link(graph, graph->owner, LINK_INTERNAL, texts_add_ascii(graph_texts(graph), link), add_node(graph, node));
}

void graph_add_place(HeapGraph *graph, const Script *script) {
    if (script->source->is_hidden) return;
    HeapPlace place = {graph->owner, script->source->id, place_of_script(script)};
    graph->has_failed |= !VEC_PUSH(&graph->snapshot->places, place);
}

void graph_link(HeapGraph *graph, LinkType type, uint32_t name, Value target) {
    if (target.bits != 0 && value_is_cell(target))
        add_link(graph, graph->owner, type, name, graph_node(graph, value_as_cell(target)));
}

void graph_link_field(HeapGraph *graph, const char *name, const Cell *target) {
    if (target)
        graph_link(graph, LINK_INTERNAL, texts_add_ascii(graph_texts(graph), name), value_from_internal(target));
}

/* ---- What only the collector knows ---- */

typedef struct Tracer {
    EdgeVisitor visitor;
    HeapGraph *graph;
    uint32_t key; /* of the ephemeron whose value comes next */
    uint32_t count;
} Tracer;

static void append_mention(HeapGraph *graph, const char *before, uint32_t node) {
    Texts *texts = graph_texts(graph);
    texts_append_ascii(texts, before);
    texts_append_text(texts, graph_node_at(graph, node)->name);
    texts_append_ascii(texts, " @");
    texts_append_number(texts, graph_node_at(graph, node)->id);
}

/* Both the table and the key lead to the value. DevTools knows such a pair by these words, and counts only one. */
static void link_ephemeron(HeapGraph *graph, uint32_t key, uint32_t value) {
    Texts *texts = graph_texts(graph);
    append_mention(graph, "1 / part of key (", key);
    append_mention(graph, ") -> value (", value);
    texts_append_ascii(texts, ") pair in WeakMap (table @");
    texts_append_number(texts, graph_node_at(graph, graph->owner)->id);
    uint32_t name = texts_add_ascii(texts, ")");
    add_link(graph, graph->owner, LINK_INTERNAL, name, value);
    add_link(graph, key, LINK_INTERNAL, name, value);
}

static void link_traced(EdgeVisitor *visitor, Cell *target, EdgeKind kind) {
    Tracer *tracer = CONTAINER_OF(visitor, Tracer, visitor);
    HeapGraph *graph = tracer->graph;
    uint32_t node = graph_node(graph, target);
    if (kind == EDGE_EPHEMERON_KEY) {
        tracer->key = node;
        add_link(graph, graph->owner, LINK_WEAK, texts_add_ascii(graph_texts(graph), "key"), node);
    } else if (kind == EDGE_EPHEMERON_VALUE) {
        link_ephemeron(graph, tracer->key, node);
    } else if (graph_node_at(graph, node)->last_owner != graph->owner + 1) {
        texts_append_number(graph_texts(graph), tracer->count++);
        /* Outside a major collection, a table of transitions is traced as if it were strong. */
        const Cell *owner = graph_node_at(graph, graph->owner)->cell;
        add_link(graph, graph->owner, owner && owner->kind == KIND_TRANSITION_TABLE ? LINK_WEAK : LINK_INTERNAL,
                 texts_finish(graph_texts(graph)), node);
    }
}

/* For roots that may be another name for one that is in the graph already, or a stale word. */
static void link_if_new(EdgeVisitor *visitor, Cell *target, EdgeKind kind) {
    HeapGraph *graph = CONTAINER_OF(visitor, Tracer, visitor)->graph;
    if (word_map_get(&graph->by_cell, (uintptr_t)target) == 0) link_traced(visitor, target, kind);
}

/* ---- Roots ---- */

static void link_frame(HeapGraph *graph, const Frame *frame, uint32_t depth) {
    Texts *texts = graph_texts(graph);
    texts_append_ascii(texts, "(frame) ");
    uint32_t name = texts_add(texts, name_of_code(frame->script->function));
    uint32_t node = add_node(graph, (HeapNode){.type = NODE_SYNTHETIC, .name = name, .id = fresh_id(graph)});
    add_link(graph, STACK, LINK_ELEMENT, depth, node);
    graph->owner = node;
    if (frame->native) return; /* its values are on the machine stack */
    graph_link_registers(graph, frame->script, frame_pc(frame), frame->registers);
    graph_link_field(graph, "context", (Cell *)frame->env);
}

static void link_roots(HeapGraph *graph) {
    Context *cx = graph->cx;
    for (uint32_t group = GC_ROOTS; group < GROUP_COUNT; group++)
        add_link(graph, group == GC_ROOTS ? ROOT : GC_ROOTS, LINK_ELEMENT, group, group);
    const Realm *realm = worker_realm(context_worker(cx));
    if (realm) {
        graph_link(graph, LINK_SHORTCUT, texts_add_ascii(graph_texts(graph), "global"),
                   value_from_object(realm->global));
        graph_link(graph, LINK_SHORTCUT, texts_add_ascii(graph_texts(graph), "realm"),
                   value_from_internal(&realm->cell));
    }
    uint32_t depth = 0;
    for (const Frame *frame = cx->frame; frame; frame = frame->caller) {
        if (frame->script) link_frame(graph, frame, depth++);
    }
    graph->owner = DEBUGGERS;
    graph_link_debuggers(graph, NULL);
    graph_link_field(graph, "state", (Cell *)cx->debug_state);
    graph->owner = HANDLES;
    uint32_t count = 0;
    LIST_FOR_EACH (link, &cx->roots) graph_link(graph, LINK_ELEMENT, count++, CONTAINER_OF(link, Root, link)->value);
    graph->owner = GC_ROOTS;
    graph_link_field(graph, "jobs", (Cell *)cx->jobs);
    graph_link_field(graph, "symbol registry", (Cell *)cx->symbol_registry);
    graph_link_field(graph, "WeakRef targets of this job", (Cell *)cx->kept);
    graph->owner = STACK; /* what is left is temporaries, and the arguments of built-ins */
    gc_visit_roots(&cx->heap, &(Tracer){.visitor = {link_if_new}, .graph = graph}.visitor);
}

/* ---- The walk ---- */

/* It is in proportion to the heap, but for a large one could still leave the machine nothing. Links are sorted into a
 * copy. */
static bool is_too_large(const HeapGraph *graph) {
    const HeapSnapshot *snapshot = graph->snapshot;
    size_t size = snapshot->nodes.count * sizeof(HeapNode) + 2 * snapshot->links.count * sizeof(HeapLink) +
                  graph->by_cell.capacity * sizeof *graph->by_cell.entries + snapshot->texts.bytes.count;
    return size > graph->most_memory;
}

/* Describes the nodes from `*next` on, and those that they lead to. */
static void describe_nodes(HeapGraph *graph, uint32_t *next) {
    for (; *next < graph->snapshot->nodes.count && !graph->has_failed; ++*next) {
        Cell *cell = graph_node_at(graph, graph->owner = *next)->cell;
        if (!cell || (cell->gc_state & GC_STATE_STATIC)) continue;
        graph_link_cell(graph, cell);
        gc_visit_edges(&graph->cx->heap, cell, &(Tracer){.visitor = {link_traced}, .graph = graph}.visitor);
        graph->has_failed |= !context_share_carrier(graph->cx) || is_too_large(graph);
    }
}

/* A counting sort, which keeps the order of each node's links. */
static bool sort_links(Context *cx, HeapSnapshot *snapshot) {
    HeapLink *sorted = mem_alloc(snapshot->links.count * sizeof *sorted);
    if (!sorted) return false;
    HeapNode *nodes = snapshot->nodes.items;
    for (uint32_t i = 0, start = 0; i < snapshot->nodes.count; start += nodes[i++].link_count)
        nodes[i].last_owner = start;
    bool goes_on = true;
    for (size_t i = 0; goes_on && i < snapshot->links.count; i++) {
        sorted[nodes[snapshot->links.items[i].from].last_owner++] = snapshot->links.items[i];
        goes_on = context_share_carrier(cx);
    }
    mem_free(snapshot->links.items);
    snapshot->links.items = sorted;
    snapshot->links.capacity = snapshot->links.count;
    return goes_on;
}

static void remember_ids(HeapGraph *graph) {
    for (size_t i = 0; i < graph->by_cell.capacity; i++) {
        struct WordEntry *entry = &graph->by_cell.entries[i];
        if (entry->key != 0) entry->number = graph_node_at(graph, entry->number)->id;
    }
    WordMap old = graph->ids->by_cell;
    graph->ids->by_cell = graph->by_cell;
    graph->by_cell = old;
}

static bool build(HeapGraph *graph) {
    for (uint32_t group = 0; group < GROUP_COUNT; group++) {
        uint32_t name = texts_add_ascii(graph_texts(graph), group_names[group]);
        add_node(graph, (HeapNode){.type = NODE_SYNTHETIC, .name = name, .id = group_id(group)});
    }
    if (graph->has_failed) return false;
    uint32_t next = GROUP_COUNT;
    link_roots(graph);
    describe_nodes(graph, &next);
    graph->owner = MACHINE_STACK;
    gc_visit_machine_stack(&graph->cx->heap, &(Tracer){.visitor = {link_if_new}, .graph = graph}.visitor);
    describe_nodes(graph, &next);
    if (graph->has_failed || graph_texts(graph)->has_failed || !sort_links(graph->cx, graph->snapshot)) return false;
    remember_ids(graph);
    return true;
}

HeapSnapshot *heap_snapshot_take(Context *cx, HeapIds *ids) {
    collect_and_finalize(cx);
    gc_collect(&cx->heap, GC_MAJOR); /* for what destructors have let go, and so that every cell is old */
    HeapGraph graph = {.snapshot = MEM_NEW(HeapSnapshot), .cx = cx, .ids = ids, .most_memory = machine_memory() / 2};
    bool is_complete = graph.snapshot && build(&graph);
    word_map_free(&graph.by_cell);
    if (is_complete) return graph.snapshot;
    if (graph.snapshot) heap_snapshot_free(graph.snapshot);
    if (context_poll(cx)) throw_range_error(cx, "Not enough memory for a heap snapshot");
    return NULL;
}

void heap_snapshot_free(HeapSnapshot *snapshot) {
    VEC_FREE(&snapshot->nodes);
    VEC_FREE(&snapshot->links);
    VEC_FREE(&snapshot->places);
    texts_free(&snapshot->texts);
    mem_free(snapshot);
}
