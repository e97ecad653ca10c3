/* What a node knows of the tree below it, gathered as it is made. rulec writes a function for each
 * kind that adds the children one by one, stores the summary, and hashes the other fields. */
#ifndef PLANLAB_TREE_SUMMARY_H
#define PLANLAB_TREE_SUMMARY_H

#include "base/cpu.h"
#include "base/map.h"
#include "tree/fields.h"
#include "tree/typing.h"

typedef struct Summary {
    KindSet kinds;
    uint64_t hash, size;
    uint16_t depth;
    uint8_t effects;
    bool resolved;
} Summary;

ALWAYS_INLINE Summary summary_start(const Node *node) {
    return (Summary){.hash = node->kind, .size = 1, .resolved = true};
}

ALWAYS_INLINE void summary_add(Summary *summary, const Node *child) {
    summary->hash = hash_mix(summary->hash, child->hash);
    summary->size += child->size;
    summary->depth = MAX(summary->depth, child->depth);
    summary->effects |= child->effects;
    summary->resolved &= child->resolved;
#pragma GCC unroll 4
    for (int word = 0; word < KIND_WORDS; word++) {
        summary->kinds.words[word] |= child->kinds.words[word];
    }
}

ALWAYS_INLINE void summary_add_all(Summary *summary, NodeList children) {
    summary->hash += children.count;
    for (size_t i = 0; i < children.count; i++) {
        summary_add(summary, children.items[i]);
    }
}

/* Adds what the node itself brings: its kind, and its type and effects. */
void node_derive_own(Context *cx, Node *node);

ALWAYS_INLINE void summary_store(Context *cx, Node *node, Summary summary) {
    node->kinds = summary.kinds;
    node->hash = summary.hash;
    node->size = (uint32_t)MIN(summary.size, UINT32_MAX);
    node->depth = summary.depth + 1;
    node->effects = summary.effects;
    node->resolved = summary.resolved;
    node_derive_own(cx, node);
}

#endif
