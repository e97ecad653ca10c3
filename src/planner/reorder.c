/* The rule ReorderJoins: hands each block of joins to the enumerator, and records its graph. */
#include "planner/join_graph.h"

#include "tree/properties.h"
#include "types/table.h"

Node *reorder_joins(Context *cx, Node *root);

static const char *relation_name(Context *cx, Node *relation) {
    while (relation->kind == NODE_FILTER || relation->kind == NODE_PROJECT) {
        relation = node_inputs(cx, relation).items[0];
    }
    return relation->kind == NODE_RELATION        ? relation->relation.table->name
           : relation->kind == NODE_CTE_REFERENCE ? relation->cte_reference.name
                                                  : node_name(relation);
}

/* The edges as the query has them, before the classes absorb any. */
static JoinGraphRecord describe(Context *cx, const JoinGraph *graph) {
    size_t count = graph->relations.count;
    JoinGraphRecord record = {.relations = node_list(graph->relations)};
    record.names = (StringList){NEW_ARRAY(cx, const char *, count), count};
    for (size_t i = 0; i < count; i++) {
        record.names.items[i] = relation_name(cx, graph->relations.items[i]);
    }
    record.edges = NEW_ARRAY(cx, JoinGraphEdge, graph->edges.count);
    for (size_t i = 0; i < graph->edges.count; i++) {
        JoinEdge edge = graph->edges.items[i];
        RelationSet ends = edge.uses == edge.dependent ? edge.needs : edge.uses;
        RelationSet right = edge.dependent ? edge.dependent : ends & (ends - 1);
        if (right && !(ends >> 64)) {
            join_edge_estimate(graph, &edge);
            record.edges[record.edge_count++] =
                (JoinGraphEdge){(uint64_t)(ends & ~right), (uint64_t)right, edge.kind, edge.conds,
                                edge.selectivity};
        }
    }
    return record;
}

/* Relations that share a column can't be told apart by what a condition names. */
static bool outputs_are_disjoint(Context *cx, const JoinGraph *graph) {
    ColumnSet seen = {};
    for (size_t i = 0; i < graph->outputs.count; i++) {
        if (column_set_overlaps(seen, graph->outputs.items[i])) {
            return false;
        }
        column_set_add_all(cx, &seen, graph->outputs.items[i]);
    }
    return true;
}

/* Only a tree that the graph has made is known to be sound. */
static bool is_whole(const JoinGraph *graph, const JoinTree *tree) {
    return tree && tree == join_graph_best(graph, first_relations(graph->relations.count));
}

/* NULL if the order as written stays. */
static Node *order_block(Context *cx, JoinGraph *graph, JoinGraphRecord *record) {
    const JoinEnumerator *enumerator = cx->planner->enumerator;
    record->enumerator = enumerator->name;
    if (graph->relations.count < 3 || !outputs_are_disjoint(cx, graph) ||
        (enumerator == &as_written_enumerator && !graph->has_cross_product)) {
        return nullptr;
    }
    join_graph_estimate(graph);
    const JoinTree *tree = enumerator->order(graph);
    if (!is_whole(graph, tree)) {
        record->enumerator = greedy_enumerator.name;
        tree = greedy_enumerator.order(graph);
    }
    record->pairs = graph->pairs;
    return is_whole(graph, tree) ? join_graph_plan(graph, tree) : nullptr;
}

/* The block as written, over its relations as they have been reordered within. */
static Node *keep_block(Context *cx, Node *plan, void *argument) {
    const JoinGraph *graph = argument;
    for (size_t i = 0; i < graph->relations.count; i++) {
        if (graph->written.items[i] == plan) {
            return graph->relations.items[i];
        }
    }
    return node_map_inputs(cx, plan, keep_block, argument);
}

static Node *reorder_below(Context *cx, Node *plan, void *unused) {
    if (!node_contains_kind(plan, NODE_JOIN)) {
        return plan;
    }
    if (plan->kind == NODE_PROJECT || !join_block_starts(plan)) {
        if (plan->kind == NODE_WITH_CTE) {
            /* References are estimated from the definition in its new order. */
            Node *definition = reorder_below(cx, plan->with_cte.definition, unused);
            estimation_define_cte(cx, plan->with_cte.id, definition);
            Node *body = reorder_below(cx, plan->with_cte.body, unused);
            return node_with_inputs(cx, plan, NODES(cx, definition, body));
        }
        return node_map_inputs(cx, plan, reorder_below, unused);
    }
    JoinGraph *graph = join_graph_extract(cx, plan, reorder_below);
    JoinGraphRecord record = cx->trace ? describe(cx, graph) : (JoinGraphRecord){};
    Node *ordered = order_block(cx, graph, &record);
    NodeList columns = plan_output(cx, plan);
    if (!ordered || node_equal(ordered, plan)) {
        ordered = keep_block(cx, plan, graph);
    } else {
        ordered = make_project(cx, columns, ordered);
    }
    if (cx->trace) {
        record.result = ordered;
        PUSH(cx, cx->planner->record.join_graphs, record);
    }
    return ordered;
}

Node *reorder_joins(Context *cx, Node *root) {
    if (!cx->planner || !node_contains_kind(root, NODE_JOIN) ||
        node_contains_kind(root, NODE_DEPENDENT_JOIN)) {
        return root;
    }
    planner_survey(cx, root);
    return reorder_below(cx, root, nullptr);
}
