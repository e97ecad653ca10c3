/* A small logical plan goes to the reference evaluator, which shows what the tree means as it
 * stands. A large one goes to the engine with the built-in rules alone, so that a user's faulty
 * rule can't spoil the rows from before it fired. */
#include "session/subplan.h"

#include "base/settings.h"
#include "reference/reference.h"
#include "render/outline.h"
#include "rewrite/rewriter.h"
#include "session/phases.h"
#include "storage/statistics.h"
#include "tree/properties.h"

#include <math.h>

enum { MOST_COMBINATIONS = 100000 }; /* of rows, that the reference evaluator is given */

/* Nodes cache their properties in the current arena, so those of another call are copied. */
static Node *copy_of(Context *cx, Node *node, void *copies) {
    Node *copy = map_get(copies, (uintptr_t)node);
    if (!copy) {
        copy = node_map(cx, node, copy_of, copies);
        copy = copy == node ? node_finish(cx, node_draft(cx, node)) : copy;
        map_put(cx, copies, (uintptr_t)node, copy);
    }
    return copy;
}

/* ---- What the subplan shares with the rest ---- */

static int64_t id_of(const Node *plan) {
    return *(int64_t *)node_field(plan, node_field_named(plan->kind, "id"));
}

static bool is_with(const Node *plan) {
    return plan->kind == NODE_WITH_CTE || plan->kind == NODE_WITH_CTE_EXEC;
}

static bool lacks_cte(Context *cx, Node *plan, int64_t id) {
    bool is_read = false;
    bool is_defined = false;
    FOR_EACH(each, all_operators(cx, plan)) {
        bool reads = each->kind == NODE_CTE_REFERENCE || each->kind == NODE_CTE_SCAN;
        is_read |= reads && id_of(each) == id;
        is_defined |= is_with(each) && id_of(each) == id;
    }
    return is_read && !is_defined;
}

/* Inner definitions go on first, as they may read outer ones. */
static Node *with_its_ctes(Context *cx, NodeList operators, Node *plan) {
    for (size_t i = operators.count; i-- > 0;) {
        Node *with = operators.items[i];
        if (is_with(with) && lacks_cte(cx, plan, id_of(with))) {
            plan = node_with_inputs(cx, with, NODES(cx, node_inputs(cx, with).items[0], plan));
        }
    }
    return plan;
}

/* A reused exchange becomes the one that it reads, under its own columns. */
static Node *without_reuse(Context *cx, Node *node, void *operators) {
    FOR_EACH(source, node->kind == NODE_REUSED_EXCHANGE ? *(NodeList *)operators : NO_NODES) {
        if (is_exchange(source) && id_of(source) == id_of(node)) {
            NodeBuilder renamed = {};
            FOR_EACH(column, node->reused_exchange.columns) {
                PUSH(cx, renamed,
                     make_alias(cx, plan_output(cx, source).items[renamed.count],
                                column->column.name, column->column.id));
            }
            return make_project_exec(cx, node_list(renamed),
                                     node_transform(cx, source, without_reuse, operators));
        }
    }
    return nullptr;
}

/* ---- Running ---- */

/* A rough bound on the rows that the reference evaluator may come to hold. */
static double combinations(Context *cx, Node *plan) {
    double product = 1;
    FOR_EACH(each, all_operators(cx, plan)) {
        double rows = 1;
        if (each->kind == NODE_RELATION) {
            rows = table_rows(cx, each->relation.table);
        } else if (each->kind == NODE_RANGE) {
            rows = ((double)each->range.end - (double)each->range.start) / (double)each->range.step;
        } else if (each->kind == NODE_LOCAL_RELATION) {
            rows = (double)each->local_relation.rows.count;
        } else if (each->kind == NODE_CTE_REFERENCE || each->kind == NODE_EXPLODE) {
            rows = product;
        }
        product *= fmax(rows, 1);
    }
    return product;
}

static Node *evaluated(Context *cx, Node *plan, size_t most) {
    ReferenceResult result = reference_run(cx, plan);
    NodeBuilder rows = {};
    for (size_t i = 0; i < MIN(result.rows.count, most); i++) {
        NodeBuilder values = {};
        FOR_EACH(column, result.columns) {
            PUSH(cx, values,
                 make_literal(cx, result.rows.items[i].values[values.count], column->type));
        }
        PUSH(cx, rows, make_row(cx, node_list(values)));
    }
    return make_local_relation(cx, result.columns, node_list(rows));
}

void subplan_run(Context *cx, Node *root, Node *subplan, size_t most, RowSink *sink) {
    if (!node_resolved(subplan)) {
        raise_error(cx, "PLAN_NOT_SELF_CONTAINED",
                    "This operator has no rows yet, as a name or a type in it is not resolved.");
    }
    Map copies = {};
    NodeList operators = all_operators(cx, copy_of(cx, root, &copies));
    Node *plan = copy_of(cx, subplan, &copies);
    plan = plan->kind == NODE_ADAPTIVE_SPARK_PLAN ? plan->adaptive_spark_plan.input : plan;
    plan = with_its_ctes(cx, operators, node_transform(cx, plan, without_reuse, &operators));
    NodeList outside = is_physical(plan) ? NO_NODES : plan_free_columns(cx, plan);
    if (outside.count) {
        raise_error(cx, "PLAN_NOT_SELF_CONTAINED",
                    "This operator's rows depend on `%s`, which comes from an enclosing query.",
                    outside.items[0]->column.name);
    }

    Settings *settings = NEW(cx, Settings);
    *settings = *cx->settings;
    settings->excluded_rules = "";
    cx->settings = settings;
    cx->rewriter = rewriter_create(cx);
    int64_t limit = (int64_t)MIN(most, (size_t)INT32_MAX);
    Journey journey = {.analyzed = plan};
    if (is_physical(plan)) {
        journey.optimized = plan;
        journey.physical = make_collect_limit(cx, limit, 0, plan);
    } else {
        journey.analyzed = combinations(cx, plan) <= MOST_COMBINATIONS
                               ? evaluated(cx, plan, most)
                               : make_limit(cx, limit, plan);
    }
    journey_run(cx, &journey, sink);
}
