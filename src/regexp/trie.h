/* trie.h: an index of a large choice's alternatives by the text that each must start with, its keys.
 *
 * The trie is only a filter. It names the alternatives that are worth trying at a position, and the matcher runs their
 * own code, in their own order. So groups and assertions need no care here, and a key may be cut short anywhere. */
#pragma once

#include "regexp/tree.h"

/* A text: its parent's, and one more character. Links are indices of nodes, and 0, which is the root's, is none.
 *
 * A node's children form a digital search tree: each bit of a character, from the lowest, picks a side. That needs no
 * balancing, and is never deeper than a character has bits. */
typedef struct TrieNode {
    uint32_t character; /* canonical; a code point under u or v, and otherwise a unit */
    uint32_t child, sides[2];
    uint32_t first_end, end_count; /* a run of Trie.ends: the alternatives that have this text as a key, in order */
} TrieNode;

typedef struct Trie {
    VEC(TrieNode) nodes;
    uint32_t *ends; /* positions in the choice */
    uint32_t end_count;
} Trie;

/* False if the choice is too small, or has too few keys, to gain by one. Going backwards, keys are read from the end.
 */
bool trie_make(RegExpBuild *build, const Tree *tree, const Term *choice, bool is_backward, Trie *trie);

/* The link to the child of `parent` for `character`, or where that would go. */
static ALWAYS_INLINE const uint32_t *trie_link(const TrieNode *nodes, uint32_t parent, uint32_t character) {
    const uint32_t *link = &nodes[parent].child;
    for (uint32_t bits = character; *link && nodes[*link].character != character; bits >>= 1)
        link = &nodes[*link].sides[bits & 1];
    return link;
}
