/* Finding the subqueries of an operator that are the same but for their ids. */
#include "base/map.h"
#include "optimize/optimize.h"

static bool are_twins(Context *cx, Node *a, Node *b) {
    return a->kind == b->kind && nodes_equal(node_expressions(cx, a), node_expressions(cx, b)) &&
           plans_equivalent(cx, node_inputs(cx, a).items[0], node_inputs(cx, b).items[0]);
}

/* Twins have the same shape and the same operands, and use the same outer columns. */
static uint64_t twin_hash(Context *cx, Node *subquery) {
    Node *query = node_inputs(cx, subquery).items[0];
    uint64_t hash = hash_mix(subquery->kind, node_hash_renamed(cx, query));
    NodeList outside =
        nodes_concat(cx, node_expressions(cx, subquery), plan_free_columns(cx, query));
    FOR_EACH(used, outside) { hash = hash_mix(hash, node_hash(used)); }
    return hash;
}

static Node *first_twin(Context *cx, Node *node, void *by_hash) {
    if (!node_contains_subquery(node)) {
        return node;
    }
    if (!is_subquery(node)) {
        return nullptr;
    }
    node = node_transform_expressions(cx, node, first_twin, by_hash);
    if (!deterministic(node)) {
        return node;
    }
    uint64_t hash = twin_hash(cx, node);
    Node *first = map_get(by_hash, hash);
    if (!first) {
        map_put(cx, by_hash, hash, node);
    }
    return first && are_twins(cx, first, node) ? first : node;
}

Node *subqueries_merge_twins(Context *cx, Node *plan) {
    return node_transform_expressions(cx, plan, first_twin, &(Map){});
}
