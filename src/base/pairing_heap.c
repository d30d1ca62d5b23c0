#include "base/pairing_heap.h"

static bool precedes(const PairingNode *a, const PairingNode *b) {
    return a->key != b->key ? a->key < b->key : a->serial < b->serial;
}

/* Both are roots, or NULL. Leaves the result's `before` and `sibling` to the caller. */
static PairingNode *meld(PairingNode *first, PairingNode *second) {
    if (!first || !second) return first ? first : second;
    PairingNode *parent = precedes(second, first) ? second : first, *child = parent == first ? second : first;
    child->sibling = parent->child;
    if (child->sibling) child->sibling->before = child;
    child->before = parent;
    parent->child = child;
    return parent;
}

static PairingNode *meld_siblings(PairingNode *next) {
    PairingNode *pairs = NULL, *root = NULL;
    while (next) {
        PairingNode *first = next, *second = first->sibling;
        next = second ? second->sibling : NULL;
        PairingNode *pair = meld(first, second);
        pair->sibling = pairs;
        pairs = pair;
    }
    for (; pairs; pairs = next) {
        next = pairs->sibling;
        root = meld(root, pairs);
    }
    return root;
}

static void add_tree(PairingHeap *heap, PairingNode *tree) {
    PairingNode *root = heap->anchor.child = meld(heap->anchor.child, tree);
    if (!root) return;
    root->before = &heap->anchor;
    root->sibling = NULL;
}

bool pairing_remove(PairingHeap *heap, PairingNode *node) {
    PairingNode *before = node->before;
    if (!before) return false;
    if (before->child == node)
        before->child = node->sibling;
    else
        before->sibling = node->sibling;
    if (node->sibling) node->sibling->before = before;
    add_tree(heap, meld_siblings(node->child));
    node->child = node->sibling = node->before = NULL;
    return true;
}

void pairing_add(PairingHeap *heap, PairingNode *node, uint64_t key) {
    pairing_remove(heap, node);
    node->key = key;
    node->serial = ++heap->anchor.serial;
    add_tree(heap, node);
}
