/* A join enumerator that starts from the smallest relation, and adds the one that keeps the result
 * smallest. The graph refuses each join that would be unsound or a cross product.
 *
 *     planlab explain --plugin join_order.c --join-order smallest-first QUERY */
#include "planner/plugin.h"

static const JoinTree *smaller(const JoinTree *a, const JoinTree *b) {
    return !a || (b && b->rows < a->rows) ? b : a;
}

static const JoinTree *smallest_first(JoinGraph *graph) {
    size_t count = join_graph_size(graph);
    const JoinTree *tree = nullptr;
    for (size_t i = 0; i < count; i++) {
        tree = smaller(tree, join_graph_relation(graph, i));
    }
    for (size_t joined = 1; tree && joined < count; joined++) {
        const JoinTree *best = nullptr;
        for (size_t i = 0; i < count; i++) {
            best = smaller(best, join_graph_join(graph, tree, join_graph_relation(graph, i)));
        }
        tree = best;
    }
    return tree; /* if it is NULL, greedy takes over */
}

const JoinEnumerator planlab_join_enumerator = {.name = "smallest-first", .order = smallest_first};
