/* The cheapest tree for each set of a join graph's relations, and the plans of those trees. */
#include "planner/join_graph.h"

#include "base/settings.h"
#include "cost/selectivity.h"

#include <math.h>

/* Up to this many relations, a set is an index into a table. */
enum { INDEXED_RELATIONS = 10 };

/* Which columns a join must carry is settled only afterwards, so all rows count as equally wide. */
static const double ROW_BYTES = 24;

static PlanSize size_of(const JoinTree *tree) {
    return (PlanSize){tree->rows, tree->rows * ROW_BYTES};
}

static uint64_t set_key(RelationSet set) {
    uint64_t high = (uint64_t)(set >> 64);
    return high ? hash_mix(hash_mix(0, high), (uint64_t)set) : (uint64_t)set;
}

static JoinEntry *find_entry(const JoinGraph *graph, RelationSet set) {
    return graph->by_set ? graph->by_set[(size_t)set] : map_get(&graph->entries, set_key(set));
}

static void add_entry(JoinGraph *graph, JoinEntry *entry) {
    if (graph->by_set) {
        graph->by_set[(size_t)entry->tree.relations] = entry;
    } else {
        map_put(graph->cx, &graph->entries, set_key(entry->tree.relations), entry);
    }
}

void join_graph_start_memo(JoinGraph *graph) {
    Context *cx = graph->cx;
    size_t count = graph->relations.count;
    graph->asks_estimator =
        cx->estimation->estimator != &default_estimator || cx->estimation->injected;
    graph->most_pairs = cx->settings->join_order_budget;
    graph->slack = INFINITY;
    graph->leaves = NEW_ARRAY(cx, JoinEntry, count);
    graph->by_set = count <= INDEXED_RELATIONS ? NEW_ARRAY(cx, JoinEntry *, 1U << count) : nullptr;
    for (size_t i = 0; i < count; i++) {
        JoinEntry *leaf = &graph->leaves[i];
        RelationSet bit = relation_bit(i);
        leaf->tree =
            (JoinTree){.relations = bit, .rows = estimate_rows(cx, graph->relations.items[i])};
        for (size_t c = 0; c < graph->classes.count; c++) {
            RelationSet members = graph->classes.items[c].relations;
            leaf->keyed |= members & bit ? members : 0;
        }
        /* Each relation is an input of some join, which at least streams it past an empty table. */
        Operation least = {
            .kind = NODE_BROADCAST_HASH_JOIN, .inputs = {size_of(&leaf->tree)}, .build = 1};
        leaf->floor =
            cx->planner->enumerator == &bounded_enumerator ? operation_cost(cx, &least) : 0;
        leaf->tree.neighbours = leaf->keyed;
        for (size_t e = 0; e < graph->edges.count; e++) {
            const JoinEdge *edge = &graph->edges.items[e];
            RelationSet linked = edge->uses == edge->dependent ? edge->needs : edge->uses;
            leaf->tree.neighbours |= linked & bit ? linked : 0;
        }
        leaf->tree.neighbours &= ~bit;
        add_entry(graph, leaf);
    }
}

size_t join_graph_size(const JoinGraph *graph) { return graph->relations.count; }

const JoinTree *join_graph_relation(const JoinGraph *graph, size_t index) {
    return index < graph->relations.count ? &graph->leaves[index].tree : nullptr;
}

const JoinTree *join_graph_best(const JoinGraph *graph, RelationSet relations) {
    bool exists = !graph->by_set || !(relations >> graph->relations.count);
    const JoinEntry *entry = exists ? find_entry(graph, relations) : nullptr;
    return entry && entry->tree.cost - entry->floor <= graph->slack ? &entry->tree : nullptr;
}

double join_graph_bound(JoinGraph *graph, const JoinTree *whole) {
    graph->slack = MAX(0, whole->cost * (1 + 1e-9) - ((const JoinEntry *)whole)->floor);
    return graph->slack;
}

int64_t join_graph_budget(const JoinGraph *graph) { return graph->most_pairs - graph->pairs; }

/* Whether the edge runs at the join of these sets: the first that has all it needs. */
static bool runs_at(const JoinEdge *edge, RelationSet left, RelationSet right) {
    return (edge->needs & left) && (edge->needs & right) &&
           relations_within(edge->needs, left | right);
}

static bool is_dependent(const JoinGraph *graph, RelationSet set) {
    return (set & graph->dependents) && !(set & (set - 1));
}

/* What the edges make of a join of two sets. */
typedef struct Junction {
    bool sound, connected, hashable;
    double selectivity;        /* of the edges; the classes are not in it */
    const JoinEdge *dependent; /* if the right set is such a relation */
} Junction;

static Junction junction_of(const JoinGraph *graph, const JoinEntry *left, const JoinEntry *right) {
    RelationSet a = left->tree.relations;
    RelationSet b = right->tree.relations;
    bool keyed = (left->keyed & b) != 0;
    Junction junction = {.sound = true, .connected = keyed, .hashable = keyed, .selectivity = 1};
    if (graph->edges.count == 0) {
        return junction;
    }
    bool dependent = is_dependent(graph, b);
    for (size_t i = 0; i < graph->edges.count; i++) {
        const JoinEdge *edge = &graph->edges.items[i];
        if (runs_at(edge, a, b)) {
            junction.selectivity *= edge->selectivity;
            junction.dependent = edge->dependent ? edge : junction.dependent;
            if (edge->dependent || (!dependent && (edge->uses & a) && (edge->uses & b))) {
                junction.connected = true;
                junction.hashable |= edge->hashable;
            }
        }
    }
    junction.sound = !is_dependent(graph, a) && dependent == (junction.dependent != nullptr);
    return junction;
}

static double entry_rows(JoinGraph *graph, const JoinEntry *entry, const Junction *junction) {
    if (graph->asks_estimator) {
        return estimate_rows(graph->cx, join_graph_plan(graph, &entry->tree));
    }
    const JoinTree *left = entry->tree.left;
    const JoinTree *right = entry->tree.right;
    double rows = left->rows * junction->selectivity;
    if (!junction->dependent) {
        rows *= right->rows * key_selectivity(graph, left->relations, right->relations);
    }
    return rows < 1 ? 1 : MIN(rows, MOST_ROWS);
}

static const JoinTree *try_join(JoinGraph *graph, const JoinTree *a, const JoinTree *b,
                                bool may_cross) {
    if (!a || !b || (a->relations & b->relations)) {
        return nullptr;
    }
    graph->pairs++;
    bool swap = !is_dependent(graph, b->relations) &&
                (is_dependent(graph, a->relations) || a->rows < b->rows);
    const JoinEntry *left = (const JoinEntry *)(swap ? b : a);
    const JoinEntry *right = (const JoinEntry *)(swap ? a : b);
    Junction junction = junction_of(graph, left, right);
    if (!junction.sound || !(junction.connected || may_cross)) {
        return nullptr;
    }
    RelationSet set = a->relations | b->relations;
    JoinEntry *entry = find_entry(graph, set);
    bool is_new = !entry;
    if (is_new) {
        entry = NEW_UNINITIALIZED(graph->cx, JoinEntry, 1);
        *entry =
            (JoinEntry){.keyed = left->keyed | right->keyed, .floor = left->floor + right->floor};
        entry->tree = (JoinTree){
            set, (a->neighbours | b->neighbours) & ~set, 0, 0, &left->tree, &right->tree};
        entry->tree.rows = entry_rows(graph, entry, &junction);
        add_entry(graph, entry);
    } else if (a->cost + b->cost >= entry->tree.cost) {
        return &entry->tree;
    }
    Operation join = {
        .kind = junction.hashable ? NODE_BROADCAST_HASH_JOIN : NODE_BROADCAST_NESTED_LOOP_JOIN,
        .output = size_of(&entry->tree),
        .inputs = {size_of(&left->tree), size_of(&right->tree)},
        .build = right->tree.rows <= left->tree.rows,
    };
    double cost = a->cost + b->cost + operation_cost(graph->cx, &join);
    if (is_new || cost < entry->tree.cost) {
        entry->tree.cost = cost;
        entry->tree.left = &left->tree;
        entry->tree.right = &right->tree;
    }
    return &entry->tree;
}

const JoinTree *join_graph_join(JoinGraph *graph, const JoinTree *a, const JoinTree *b) {
    return try_join(graph, a, b, false);
}

const JoinTree *join_graph_cross(JoinGraph *graph, const JoinTree *a, const JoinTree *b) {
    return try_join(graph, a, b, true);
}

/* ---- Plans ---- */

/* Of the largest relation, which a runtime filter from the other side helps most. */
static Node *key_column(const KeyClass *class, RelationSet set) {
    const KeyMember *best = nullptr;
    for (size_t i = 0; i < class->members.count; i++) {
        const KeyMember *member = &class->members.items[i];
        best = (member->relation & set) && (!best || member->rows > best->rows) ? member : best;
    }
    return best ? best->column : nullptr;
}

Node *join_graph_plan(JoinGraph *graph, const JoinTree *tree) {
    Context *cx = graph->cx;
    if (!tree->left) {
        return graph->relations.items[first_relation(tree->relations)];
    }
    RelationSet a = tree->left->relations;
    RelationSet b = tree->right->relations;
    NodeBuilder conds = {};
    for (size_t i = 0; i < graph->classes.count; i++) {
        const KeyClass *class = &graph->classes.items[i];
        if ((class->relations & a) && (class->relations & b)) {
            PUSH(cx, conds, make_equal_to(cx, key_column(class, a), key_column(class, b)));
        }
    }
    const JoinEdge *dependent = nullptr;
    for (size_t i = 0; i < graph->edges.count; i++) {
        const JoinEdge *edge = &graph->edges.items[i];
        if (runs_at(edge, a, b) && edge->dependent) {
            dependent = edge;
        } else if (runs_at(edge, a, b)) {
            PUSH(cx, conds, edge->conds.items[0]);
        }
    }
    Node *left = join_graph_plan(graph, tree->left);
    Node *right = join_graph_plan(graph, tree->right);
    if (dependent) {
        return make_filter(cx, node_list(conds),
                           make_join(cx, dependent->kind, dependent->conds, left, right));
    }
    if (!graph->asks_estimator) {
        remember_selectivity(cx, node_list(conds),
                             tree->rows / MAX(tree->left->rows * tree->right->rows, 1));
    }
    return make_join(cx, JOIN_KIND_INNER, node_list(conds), left, right);
}
