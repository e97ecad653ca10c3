/* The estimator `true`, which runs each plan that it is asked about and counts the rows. */
#include "planner/state.h"

#include "rewrite/rewriter.h"
#include "tree/properties.h"

#include <math.h>

/* Join ordering also asks about joins that no good plan has. Counting stops here, and the default
 * estimator says how far above it they are. */
static const double MOST_COUNTED = 5e7;

typedef struct Count {
    Node *logical;
    Planner *outer;
    Arena *scratch;
    int64_t rows;
} Count;

/* The plan under the definition of each CTE that it reads, and that they read. */
static Node *with_definitions(Context *cx, Node *plan) {
    Map defined = {};
    for (bool grew = true; grew && node_contains_kind(plan, NODE_CTE_REFERENCE);) {
        grew = false;
        Node *first = nullptr;
        FOR_EACH(node, nodes_descendants(cx, NODES(cx, plan))) {
            if (node->kind == NODE_WITH_CTE) {
                map_put(cx, &defined, (uint64_t)node->with_cte.id, node);
            } else if (node->kind == NODE_CTE_REFERENCE &&
                       !map_get(&defined, (uint64_t)node->cte_reference.id) &&
                       (!first || node->cte_reference.id > first->cte_reference.id)) {
                first = node;
            }
        }
        Node *definition = first ? cte_definition(cx, first->cte_reference.id) : nullptr;
        if (definition) {
            plan = make_with_cte(cx, first->cte_reference.id, first->cte_reference.name, definition,
                                 plan);
            grew = true;
        }
    }
    return plan;
}

/* The run is planned apart, on default estimates. */
static void count_rows(Context *cx, void *argument) {
    Count *count = argument;
    Node *plan = make_limit(cx, (int64_t)MOST_COUNTED, make_project(cx, NO_NODES, count->logical));
    plan = with_definitions(cx, plan);
    cx->planner = NEW(cx, Planner);
    cx->planner->model = &local_cost_model;
    cx->estimation = count->outer->counting;
    cx->trace = nullptr;
    plan = rewrite_batch(cx, "ColumnPruning", plan);
    planner_survey(cx, plan);
    Node *physical = search_best(cx, plan)->node;
    /* What the run derives from `physical` is cached in its arena, and is never read again. */
    Arena *statement = cx->arena;
    cx->arena = count->scratch = arena_child(cx, statement);
    count->rows = count->outer->count_rows(cx, physical);
    cx->arena = statement;
}

static bool keeps_rows(const Node *plan) {
    return plan->kind == NODE_PROJECT || plan->kind == NODE_SORT || plan->kind == NODE_WINDOW ||
           plan->kind == NODE_MARK_JOIN || plan->kind == NODE_UNION || plan->kind == NODE_LIMIT ||
           plan->kind == NODE_WITH_CTE || plan->kind == NODE_REPARTITION;
}

static double true_rows(Context *cx, Node *logical) {
    if (keeps_rows(logical) || node_inputs(cx, logical).count == 0 ||
        plan_free_columns(cx, logical).count) {
        return -1;
    }
    Count count = {.logical = logical, .outer = cx->planner};
    Estimation *estimation = cx->estimation;
    struct Trace *trace = cx->trace;
    if (!count.outer->counting) {
        count.outer->counting = estimation_create(cx, &default_estimator, &local_cost_model);
    }
    /* A part of a query may fail on rows that the whole never shows it. */
    bool counted = try_to(cx, count_rows, &count);
    if (count.scratch) {
        arena_free(count.scratch);
    }
    cx->planner = count.outer;
    cx->estimation = estimation;
    cx->trace = trace;
    if (!counted) {
        return -1;
    }
    double rows = (double)count.rows;
    return rows < MOST_COUNTED ? rows : fmax(rows, default_estimator.rows(cx, logical));
}

const Estimator true_estimator = {"true", true_rows};
