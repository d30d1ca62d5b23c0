/* heap_graph.h: a heap snapshot while it is being made. Private to this folder.
 *
 * From the collection until the graph is complete, the worker does not allocate in its heap or poll, so no cell changes
 * or dies. A node is described once, in the order in which it was found. If memory runs out, everything goes on with
 * meaningless numbers, and `has_failed` is set. */
#pragma once

#include "profile/profile.h"
#include "profile/tables.h"
#include "vm/exec/script.h"
#include "vm/hooks/probe.h"

/* In the order of the format's own lists, which heap_json.c writes. */
typedef enum __attribute__((packed)) {
    NODE_HIDDEN,
    NODE_ARRAY,
    NODE_STRING,
    NODE_OBJECT,
    NODE_CODE,
    NODE_CLOSURE,
    NODE_REGEXP,
    NODE_NUMBER,
    NODE_NATIVE,
    NODE_SYNTHETIC,
    NODE_ROPE,
    NODE_SLICE,
    NODE_SYMBOL,
    NODE_BIGINT,
    NODE_SHAPE,
} NodeType;

typedef enum __attribute__((packed)) {
    LINK_VARIABLE,
    LINK_ELEMENT, /* its name is a number */
    LINK_PROPERTY,
    LINK_INTERNAL,
    LINK_HIDDEN, /* its name is a number */
    LINK_SHORTCUT,
    LINK_WEAK,
} LinkType;

typedef struct HeapNode {
    Cell *cell; /* NULL for a group of roots, or for memory outside the heap */
    size_t size;
    uint32_t name, id, link_count;
    uint32_t last_owner; /* 1 + the latest node to be given a link to it */
    NodeType type;
} HeapNode;

/* An edge of the snapshot. The collector has edges too, which have no names. */
typedef struct HeapLink {
    uint32_t from, to, name;
    LinkType type;
} HeapLink;

typedef struct HeapPlace {
    uint32_t node, source_id;
    SourceLocation location;
} HeapPlace;

struct HeapSnapshot {
    VEC(HeapNode) nodes;
    VEC(HeapLink) links; /* by `from`, once it is complete */
    VEC(HeapPlace) places;
    Texts texts;
};

struct HeapIds {
    Probe probe;
    Context *cx;
    WordMap by_cell; /* of the latest snapshot's cells, which are all old */
    uint32_t last;
};

typedef struct HeapGraph {
    HeapSnapshot *snapshot;
    Context *cx;
    HeapIds *ids;
    size_t most_memory;
    WordMap by_cell; /* to nodes; the first node is no cell's */
    uint32_t owner;  /* the node that links are being added to */
    bool has_failed;
} HeapGraph;

static inline Texts *graph_texts(HeapGraph *graph) { return &graph->snapshot->texts; }
static inline HeapNode *graph_node_at(HeapGraph *graph, uint32_t node) { return &graph->snapshot->nodes.items[node]; }

/* ---- heap_snapshot.c ---- */

/* The cell's node, which is added if it is new. */
uint32_t graph_node(HeapGraph *graph, const Cell *cell);
/* Says that the owner keeps `size` bytes outside the heap. `name` is a text. */
void graph_add_external(HeapGraph *graph, const char *link, uint32_t name, size_t size);
void graph_add_place(HeapGraph *graph, const Script *script);
/* Links the owner to the cell in `target`, if there is one. `name` is a text or a number, as `type` says. */
void graph_link(HeapGraph *graph, LinkType type, uint32_t name, Value target);
/* The same, as LINK_INTERNAL. `target` may be NULL. */
void graph_link_field(HeapGraph *graph, const char *name, const Cell *target);

/* ---- heap_nodes.c ---- */

/* Sets the type and the name of a node that has a cell. */
void graph_name_node(HeapGraph *graph, HeapNode *node);

/* ---- heap_links.c ---- */

/* Adds the owner's links that have names. */
void graph_link_cell(HeapGraph *graph, const Cell *cell);
/* Links the owner to the variables that a frame at `pc` has in its registers. */
void graph_link_registers(HeapGraph *graph, const Script *script, uint32_t pc, const Value *registers);
/* debug_visit_retentions(), as links. */
void graph_link_debuggers(HeapGraph *graph, const Cell *cell);
