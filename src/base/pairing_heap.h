/* pairing_heap.h: an intrusive priority queue. Adding takes constant time, removing takes amortised logarithmic time,
 * and neither allocates. Nodes with equal keys come out in the order in which they were added. */
#pragma once

#include "base/common.h"

/* A zeroed one is in no heap. */
typedef struct PairingNode {
    uint64_t key, serial;
    struct PairingNode *child, *sibling;
    struct PairingNode *before; /* its previous sibling, or its parent if it is the first child */
} PairingNode;

/* A zeroed one is empty. It must not move unless it is. */
typedef struct PairingHeap {
    PairingNode anchor; /* the root is its child, and its serial is the latest given out */
} PairingHeap;

/* The node with the least key, or NULL. */
static inline PairingNode *pairing_first(const PairingHeap *heap) { return heap->anchor.child; }
/* Adds it, or moves it if it is in this heap already. */
void pairing_add(PairingHeap *heap, PairingNode *node, uint64_t key);
/* Returns whether it was there. */
bool pairing_remove(PairingHeap *heap, PairingNode *node);
