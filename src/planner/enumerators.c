/* The built-in join enumerators. */
#include "planner/join_graph.h"

#include <math.h>

static RelationSet all_relations(const JoinGraph *graph) {
    return first_relations(join_graph_size(graph));
}

/* ---- Greedy ---- */

typedef struct Forest {
    const JoinTree *trees[MOST_RELATIONS];
    size_t count;
} Forest;

/* Joins the two trees whose result is smallest. */
static bool join_best_pair(JoinGraph *graph, Forest *forest, bool may_cross) {
    const JoinTree *best = nullptr;
    size_t best_i = 0;
    size_t best_j = 0;
    for (size_t i = 0; i < forest->count; i++) {
        const JoinTree *a = forest->trees[i];
        for (size_t j = i + 1; j < forest->count; j++) {
            const JoinTree *b = forest->trees[j];
            const JoinTree *joined = may_cross                      ? join_graph_cross(graph, a, b)
                                     : a->neighbours & b->relations ? join_graph_join(graph, a, b)
                                                                    : nullptr;
            if (joined && (!best || joined->rows < best->rows ||
                           (joined->rows == best->rows && joined->cost < best->cost))) {
                best = joined;
                best_i = i;
                best_j = j;
            }
        }
    }
    if (best) {
        forest->trees[best_i] = best;
        forest->trees[best_j] = forest->trees[--forest->count];
    }
    return best != nullptr;
}

/* The relations that conditions connect with this one. */
static RelationSet component_of(const JoinGraph *graph, size_t index) {
    RelationSet found = relation_bit(index);
    for (RelationSet done = 0; done != found;) {
        size_t next = first_relation(found & ~done);
        done |= relation_bit(next);
        found |= join_graph_relation(graph, next)->neighbours;
    }
    return found;
}

/* Greedy operator ordering. It keeps the tree of any connected part that another has finished. */
static const JoinTree *order_greedily(JoinGraph *graph) {
    Forest forest;
    forest.count = 0;
    for (RelationSet rest = all_relations(graph); rest;) {
        RelationSet part = component_of(graph, first_relation(rest));
        const JoinTree *finished =
            join_graph_budget(graph) > 0 ? join_graph_best(graph, part) : nullptr;
        rest &= ~part;
        for (; part; part = finished ? 0 : part & (part - 1)) {
            forest.trees[forest.count++] =
                finished ? finished : join_graph_relation(graph, first_relation(part));
        }
    }
    while (forest.count > 1 &&
           (join_best_pair(graph, &forest, false) || join_best_pair(graph, &forest, true))) {
        check_cancelled(graph->cx);
    }
    return forest.trees[0];
}

const JoinEnumerator greedy_enumerator = {"greedy", order_greedily};

/* ---- DPhyp (Moerkotte and Neumann, "Dynamic programming strikes back") ----
 * It meets each pair of a connected set and a connected complement once, smaller sets first. A set
 * that holds only a part of a hyperedge has no tree, and is just grown further. */

typedef uint64_t Set;

typedef struct Dphyp {
    JoinGraph *graph;
    Set neighbours[64];
    int64_t steps_left; /* sets with no tree cost time too */
} Dphyp;

static Set neighbours_of(const Dphyp *search, Set set) {
    Set all = 0;
    for (; set; set &= set - 1) {
        all |= search->neighbours[__builtin_ctzll(set)];
    }
    return all;
}

/* The subsets of `set` in rising order: start with 0, and stop when it comes again. */
static Set next_subset(Set subset, Set set) { return (subset - set) & set; }

static bool may_go_on(Dphyp *search) {
    return --search->steps_left > 0 && join_graph_budget(search->graph) > 0;
}

static void grow_complement(Dphyp *search, const JoinTree *left, Set right, Set around,
                            Set excluded) {
    Set border = around & ~excluded;
    for (Set more = 0; (more = next_subset(more, border)) && may_go_on(search);) {
        join_graph_join(search->graph, left, join_graph_best(search->graph, right | more));
    }
    excluded |= border;
    if (!(neighbours_of(search, border) & ~excluded)) {
        return;
    }
    for (Set more = 0; (more = next_subset(more, border)) && may_go_on(search);) {
        grow_complement(search, left, right | more, neighbours_of(search, more), excluded);
    }
}

static void find_complements(Dphyp *search, const JoinTree *left) {
    Set set = (Set)left->relations;
    Set excluded = set | ((set & -set) - 1);
    for (Set border = (Set)left->neighbours & ~excluded; border;) {
        size_t last = 63 - (size_t)__builtin_clzll(border);
        join_graph_join(search->graph, left, join_graph_relation(search->graph, last));
        grow_complement(search, left, (Set)1 << last, search->neighbours[last], excluded | border);
        border &= ~((Set)1 << last);
    }
}

static void grow_set(Dphyp *search, Set set, Set around, Set excluded) {
    Set border = around & ~excluded;
    for (Set more = 0; (more = next_subset(more, border)) && may_go_on(search);) {
        const JoinTree *tree = join_graph_best(search->graph, set | more);
        if (tree) {
            find_complements(search, tree);
        }
    }
    for (Set more = 0; (more = next_subset(more, border)) && may_go_on(search);) {
        grow_set(search, set | more, neighbours_of(search, more), excluded | border);
    }
}

/* A lower bound of the pairs: a class is a clique, and each relation is the centre of a star. */
static double least_pairs(const JoinGraph *graph) {
    double pairs = 0;
    for (size_t i = 0; i < graph->classes.count; i++) {
        const KeyClass *class = &graph->classes.items[i];
        RelationSet around = 0;
        for (RelationSet rest = class->relations; rest; rest &= rest - 1) {
            around |= graph->leaves[first_relation(rest)].keyed;
        }
        int members = (int)class->members.count;
        int others = __builtin_popcountll((Set)(around & ~class->relations));
        pairs = fmax(pairs, ldexp((pow(3, members) - ldexp(2, members) + 1) / 2, others / 2));
    }
    for (size_t i = 0; i < join_graph_size(graph); i++) {
        int degree = __builtin_popcountll((Set)graph->leaves[i].keyed) - 1;
        pairs = fmax(pairs, ldexp(degree, degree - 1));
    }
    return pairs;
}

/* Whether it finished. It doesn't start if `share` of the pairs would be over the budget. */
static bool search_dphyp(JoinGraph *graph, double share) {
    size_t count = join_graph_size(graph);
    int64_t budget = join_graph_budget(graph);
    if (count > 64 || (count > 7 && least_pairs(graph) * share > (double)budget)) {
        return false;
    }
    Dphyp search = {.graph = graph, .steps_left = MIN(budget, INT64_MAX / 8) * 8};
    for (size_t i = 0; i < count; i++) {
        search.neighbours[i] = (Set)join_graph_relation(graph, i)->neighbours;
    }
    for (size_t i = count; i-- > 0;) {
        Set bit = (Set)1 << i;
        find_complements(&search, join_graph_relation(graph, i));
        grow_set(&search, bit, search.neighbours[i], bit | (bit - 1));
        check_cancelled(graph->cx);
    }
    return may_go_on(&search);
}

static const JoinTree *order_by_dphyp(JoinGraph *graph) {
    return search_dphyp(graph, 1) ? join_graph_best(graph, all_relations(graph)) : nullptr;
}

const JoinEnumerator dphyp_enumerator = {"dphyp", order_by_dphyp};

/* ---- DPhyp within the bound of a greedy plan ---- */

/* Greedy goes first. Its cost rules out most sets, and limits what the search could gain; the
 * search spends no more than a share of that. */
static const JoinTree *order_bounded(JoinGraph *graph) {
    enum { ALWAYS_EXHAUSTIVE = 5, LEAST_PAIRS = 100 };
    const double pairs_for_a_millisecond = 300;
    const double unpruned_share = 0.5;
    if (join_graph_size(graph) <= ALWAYS_EXHAUSTIVE) {
        return order_by_dphyp(graph);
    }
    const JoinTree *whole = order_greedily(graph);
    double gain = join_graph_bound(graph, whole);
    if (graph->cx->planner->model == &local_cost_model) {
        double worth = LEAST_PAIRS + gain * pairs_for_a_millisecond;
        graph->most_pairs = (int64_t)fmin((double)graph->most_pairs, (double)graph->pairs + worth);
    }
    search_dphyp(graph, unpruned_share);
    return whole;
}

const JoinEnumerator bounded_enumerator = {"bounded", order_bounded};

/* ---- Left-deep dynamic programming, as in System R ---- */

static const JoinTree *order_left_deep(JoinGraph *graph) {
    ARRAY(const JoinTree *) queue = {};
    for (size_t i = 0; i < join_graph_size(graph); i++) {
        PUSH(graph->cx, queue, join_graph_relation(graph, i));
    }
    /* The queue is in order of size, so a tree is final by the time that it is extended. */
    for (size_t next = 0; next < queue.count; next++) {
        const JoinTree *tree = queue.items[next];
        for (RelationSet rest = tree->neighbours; rest; rest &= rest - 1) {
            const JoinTree *relation = join_graph_relation(graph, first_relation(rest));
            bool known = join_graph_best(graph, tree->relations | relation->relations) != nullptr;
            const JoinTree *joined = join_graph_join(graph, tree, relation);
            if (joined && !known) {
                PUSH(graph->cx, queue, joined);
            }
        }
        check_cancelled(graph->cx);
        if (join_graph_budget(graph) <= 0) {
            return nullptr;
        }
    }
    return join_graph_best(graph, all_relations(graph));
}

const JoinEnumerator left_deep_enumerator = {"left-deep", order_left_deep};

/* ---- As written ---- */

/* As Spark does: the next relation is the first that a condition joins to those so far. */
static const JoinTree *order_as_written(JoinGraph *graph) {
    const JoinTree *tree = join_graph_relation(graph, 0);
    for (size_t joined = 1; tree && joined < join_graph_size(graph); joined++) {
        const JoinTree *next = nullptr;
        for (RelationSet rest = tree->neighbours; rest && !next; rest &= rest - 1) {
            next = join_graph_join(graph, tree, join_graph_relation(graph, first_relation(rest)));
        }
        for (RelationSet rest = all_relations(graph) & ~tree->relations; rest && !next;
             rest &= rest - 1) {
            next = join_graph_cross(graph, tree, join_graph_relation(graph, first_relation(rest)));
        }
        tree = next;
    }
    return tree;
}

const JoinEnumerator as_written_enumerator = {"as-written", order_as_written};
