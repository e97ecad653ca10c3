/* Column pruning. The set of needed columns goes down the plan, and each operator drops what it
 * defines in vain. A pruned plan yields the needed ones of its columns, perhaps others, in their
 * order. */
#include "base/map.h"
#include "optimize/optimize.h"

typedef struct Pruning {
    bool narrows;  /* whether to put projections over inputs that are too wide */
    Map cte_reads; /* for each enclosing CTE's id, which of its columns are needed */
} Pruning;

static Node *prune(Context *cx, Pruning *pruning, Node *plan, ColumnSet needed);

static bool only_selects(const Node *plan) {
    return plan->kind == NODE_PROJECT && all_columns(plan->project.exprs);
}

/* Exactly these columns of the plan, with no needless projection. */
static Node *select_columns(Context *cx, NodeList columns, Node *plan) {
    if (nodes_equal(columns, plan_output(cx, plan))) {
        return plan;
    }
    return make_project(cx, columns, only_selects(plan) ? plan->project.input : plan);
}

/* Whether a rule may find the join needless, if a projection shows that one side isn't read. */
static bool has_unread_side(Context *cx, Node *plan, ColumnSet needed) {
    if (plan->kind != NODE_JOIN) {
        return false;
    }
    JoinKind kind = plan->join.kind;
    Node *side = kind == JOIN_KIND_RIGHT_OUTER ? plan->join.left : plan->join.right;
    bool keeps_other =
        kind == JOIN_KIND_LEFT_OUTER || kind == JOIN_KIND_RIGHT_OUTER ||
        (kind == JOIN_KIND_INNER && plan->join.on.count == 0 && plan_max_rows(cx, side) == 1);
    return keeps_other && !column_set_overlaps(plan_output_set(cx, side), needed) &&
           join_matches_once(cx, plan->join.on, side);
}

/* Prunes the input of an operator that holds or copies whole rows. */
static Node *narrow(Context *cx, Pruning *pruning, Node *input, ColumnSet needed) {
    input = prune(cx, pruning, input, needed);
    if (!(pruning->narrows || has_unread_side(cx, input, needed)) ||
        column_set_within(plan_output_set(cx, input), needed)) {
        return input;
    }
    return make_project(cx, columns_within(cx, plan_output(cx, input), needed), input);
}

/* The items at the positions where `keep` is true. */
static NodeList picked(Context *cx, NodeList items, const bool *keep) {
    NodeList kept = {NEW_UNINITIALIZED(cx, Node *, items.count), 0};
    for (size_t i = 0; i < items.count; i++) {
        if (keep[i]) {
            kept.items[kept.count++] = items.items[i];
        }
    }
    return kept.count == items.count ? items : kept;
}

static bool *mark_needed(bool *keep, NodeList columns, ColumnSet needed) {
    for (size_t i = 0; i < columns.count; i++) {
        keep[i] = keep[i] || column_set_has(needed, columns.items[i]->column.id);
    }
    return keep;
}

/* For an input whose columns count by position. */
static Node *prune_by_position(Context *cx, Pruning *pruning, Node *input, const bool *keep) {
    NodeList columns = picked(cx, plan_output(cx, input), keep);
    return select_columns(cx, columns, prune(cx, pruning, input, column_set_of(cx, columns)));
}

/* The plan with `list` in the field at `old`, which points into it. */
static Node *with_list(Context *cx, Node *plan, const NodeList *old, NodeList list) {
    if (list.count == old->count) {
        return plan;
    }
    Node *draft = node_draft(cx, plan);
    *(NodeList *)((char *)draft + ((const char *)old - (const char *)plan)) = list;
    return node_finish(cx, draft);
}

static Node *keeping_needed(Context *cx, Node *plan, const NodeList *defined, ColumnSet needed) {
    return with_list(cx, plan, defined, columns_within(cx, *defined, needed));
}

static Node *with_input(Context *cx, Node *plan, Node *input) {
    return node_with_inputs(cx, plan, (NodeList){&input, 1});
}

static Node *prune_project(Context *cx, Pruning *pruning, Node *plan, ColumnSet needed) {
    NodeList exprs = columns_within(cx, plan->project.exprs, needed);
    Node *input = prune(cx, pruning, plan->project.input, expr_refs_set(cx, exprs));
    if (only_selects(input)) {
        input = input->project.input;
    }
    if (input != plan->project.input || exprs.count != plan->project.exprs.count) {
        plan = make_project(cx, exprs, input);
    }
    return only_selects(plan) && nodes_equal(exprs, plan_output(cx, input)) ? input : plan;
}

/* An aggregate passes on no input column as such, so it needs only what it reads. */
static Node *prune_aggregate(Context *cx, Pruning *pruning, Node *plan, ColumnSet needed) {
    bool is_plain = plan->kind == NODE_AGGREGATE;
    plan = keeping_needed(cx, plan, is_plain ? &plan->aggregate.aggs : &plan->grouping_sets.aggs,
                          needed);
    NodeList exprs = node_expressions(cx, plan);
    if (is_plain && exprs.count == 0) {
        return make_one_row(cx);
    }
    Node *input = node_inputs(cx, plan).items[0];
    return with_input(cx, plan, narrow(cx, pruning, input, expr_refs_set(cx, exprs)));
}

static Node *prune_union(Context *cx, Pruning *pruning, Node *plan, ColumnSet needed) {
    NodeList columns = plan->union_.columns;
    const bool *keep = mark_needed(NEW_ARRAY(cx, bool, columns.count), columns, needed);
    NodeList inputs = nodes_copy(cx, plan->union_.inputs.items, plan->union_.inputs.count);
    for (size_t i = 0; i < inputs.count; i++) {
        inputs.items[i] = prune_by_position(cx, pruning, inputs.items[i], keep);
    }
    plan = node_with_inputs(cx, plan, inputs);
    return with_list(cx, plan, &plan->union_.columns, picked(cx, columns, keep));
}

static Node *prune_reference(Context *cx, Node *reference, void *keep) {
    const NodeList *columns = &reference->cte_reference.columns;
    return with_list(cx, reference, columns, picked(cx, *columns, keep));
}

/* A shared definition keeps each column that any of its readers needs. */
static Node *prune_cte(Context *cx, Pruning *pruning, Node *plan, ColumnSet needed) {
    int64_t id = plan->with_cte.id;
    bool *keep = NEW_ARRAY(cx, bool, plan_output(cx, plan->with_cte.definition).count + 1);
    map_put(cx, &pruning->cte_reads, (uint64_t)id, keep);
    Node *body = prune(cx, pruning, plan->with_cte.body, needed);
    if (cte_uses(cx, id, body).count == 0) {
        return body;
    }
    body = cte_map_references(cx, id, body, prune_reference, keep);
    Node *definition = prune_by_position(cx, pruning, plan->with_cte.definition, keep);
    return node_with_inputs(cx, plan, NODES(cx, definition, body));
}

/* For an operator that passes its inputs' columns on. */
static Node *prune_inputs(Context *cx, Pruning *pruning, Node *plan, ColumnSet needed) {
    needed = column_set_union(cx, needed, expr_refs_set(cx, node_expressions(cx, plan)));
    NodeList old = node_inputs(cx, plan);
    Node *inputs[2];
    /* These stay together, as one operator runs them; the lowest narrows its own input. */
    bool is_top_rows = (plan->kind == NODE_LIMIT || plan->kind == NODE_OFFSET) &&
                       (old.items[0]->kind == NODE_OFFSET || old.items[0]->kind == NODE_SORT);
    bool streams = plan->kind == NODE_FILTER || is_top_rows;
    for (size_t i = 0; i < old.count; i++) {
        inputs[i] = streams ? prune(cx, pruning, old.items[i], needed)
                            : narrow(cx, pruning, old.items[i], needed);
    }
    return node_with_inputs(cx, plan, (NodeList){inputs, old.count});
}

static Node *prune(Context *cx, Pruning *pruning, Node *plan, ColumnSet needed) {
    check_stack(cx);
    switch (plan->kind) {
    case NODE_PROJECT:
        return prune_project(cx, pruning, plan, needed);
    case NODE_AGGREGATE:
    case NODE_GROUPING_SETS:
        return prune_aggregate(cx, pruning, plan, needed);
    case NODE_UNION:
        return prune_union(cx, pruning, plan, needed);
    case NODE_WITH_CTE:
        return prune_cte(cx, pruning, plan, needed);
    case NODE_CTE_REFERENCE: {
        bool *keep = map_get(&pruning->cte_reads, (uint64_t)plan->cte_reference.id);
        if (keep) {
            mark_needed(keep, plan->cte_reference.columns, needed);
        }
        return plan;
    }
    case NODE_EMPTY:
        return keeping_needed(cx, plan, &plan->empty.columns, needed);
    case NODE_WINDOW:
        plan = keeping_needed(cx, plan, &plan->window.funcs, needed);
        return plan->window.funcs.count == 0 ? prune(cx, pruning, plan->window.input, needed)
                                             : prune_inputs(cx, pruning, plan, needed);
    case NODE_MARK_JOIN:
        return column_set_has(needed, plan->mark_join.mark->column.id)
                   ? prune_inputs(cx, pruning, plan, needed)
                   : prune(cx, pruning, plan->mark_join.left, needed);
    case NODE_JOIN:
    case NODE_FILTER:
    case NODE_SORT:
    case NODE_LIMIT:
    case NODE_OFFSET:
    case NODE_EXPLODE:
    case NODE_REPARTITION:
    case NODE_SUBQUERY_ALIAS:
        return prune_inputs(cx, pruning, plan, needed);
    default: { /* any other operator may need all the columns of its inputs */
        NodeList inputs = node_inputs(cx, plan);
        inputs = nodes_copy(cx, inputs.items, inputs.count);
        for (size_t i = 0; i < inputs.count; i++) {
            inputs.items[i] =
                prune(cx, pruning, inputs.items[i], plan_output_set(cx, inputs.items[i]));
        }
        return node_with_inputs(cx, plan, inputs);
    }
    }
}

/* Unnesting has run, so no operator reads a column from beside or above it. */
static Node *prune_root(Context *cx, Node *root, bool narrows) {
    if (node_contains_subquery(root)) {
        return root;
    }
    return prune(cx, &(Pruning){.narrows = narrows}, root, plan_output_set(cx, root));
}

Node *drop_unused_definitions(Context *cx, Node *root) { return prune_root(cx, root, false); }
Node *prune_columns(Context *cx, Node *root) { return prune_root(cx, root, true); }
