/* toy.h: a small client of the heap, for its tests. */
#pragma once

#include "../unit.h"
#include "gc/heap.h"

typedef enum {
    TOY_BYTES = 1, /* a leaf */
    TOY_NODE,      /* `count` strong words */
    TOY_WEAK,      /* one weak word */
    TOY_EPHEMERON, /* a key and a value */
    TOY_WRAPPER,   /* a node with a destructor, which gives back `external` bytes */
} ToyKind;

typedef struct Node {
    Cell cell;
    uint64_t id;
    uint64_t words[];
} Node;

enum { TOY_ROOTS = 64 };

typedef struct Toy {
    Heap heap;
    Safepoint safepoint;
    HeapPool *pool;
    Node *roots[TOY_ROOTS];
    Node *watched;      /* a weak reference from outside the heap */
    uint8_t *finalized; /* if set, counts destructor calls by id */
    size_t finalized_total, external, traced;
} Toy;

/* Collection is exact until the test sets `heap.stack_base`. */
Toy *toy_open(HeapPoolOptions options);
void toy_close(Toy *toy);
/* For further heaps on one pool. `toy` is zeroed. */
void toy_init(Toy *toy, HeapPool *pool);

/* NULL if refused. */
Node *toy_new(Toy *toy, ToyKind kind, uint32_t count, uint64_t id);
void toy_store(Toy *toy, Node *owner, size_t index, const Node *target);
static inline Node *toy_load(const Node *owner, size_t index) { return (Node *)word_as_cell(owner->words[index]); }
/* Prepends `count` nodes of 32 bytes, numbered from 1, to the list at a root. */
void toy_grow_list(Toy *toy, size_t root, size_t count);
void toy_check_list(const Toy *toy, size_t root, size_t count);
void toy_make_garbage(Toy *toy, size_t bytes);
size_t toy_count_cells(Toy *toy);
/* Takes one pending interrupt. */
bool toy_take(Toy *toy, Interrupt interrupt);
uint32_t toy_random(uint64_t *seed);
